//! The core's answers in Godot's types.

use godot::meta::PackedElement;
use godot::prelude::*;
use keel_core::base::Fixed;

/// Ids and integers are all returned as 64 bits, which every one of them fits.
pub fn ints<T: Into<i64>>(values: impl IntoIterator<Item = T>) -> PackedInt64Array {
    values.into_iter().map(Into::into).collect::<Vec<i64>>().as_slice().into()
}

/// Fills a packed array in place, which saves a copy.
pub fn packed<T: PackedElement>(values: impl ExactSizeIterator<Item = T>) -> PackedArray<T> {
    let mut array = PackedArray::new();
    array.resize(values.len());
    array.as_mut_slice().iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    array
}

pub fn floats(values: impl IntoIterator<Item = Fixed>) -> PackedFloat64Array {
    values.into_iter().map(Fixed::to_f64).collect::<Vec<f64>>().as_slice().into()
}

pub fn strings(values: impl IntoIterator<Item = impl AsRef<str>>) -> PackedStringArray {
    values.into_iter().map(text).collect()
}

/// A Godot string ends at a NUL, so one is replaced to keep what follows it.
pub fn text(value: impl AsRef<str>) -> GString {
    match value.as_ref() {
        plain if !plain.contains('\0') => plain.into(),
        other => other.replace('\0', "\u{FFFD}").as_str().into(),
    }
}

/// Emits the signals of an object that any handler may free.
#[derive(Clone, Copy)]
pub struct Emitter(pub InstanceId);

impl Emitter {
    pub fn emit(self, signal: &str, arguments: &[Variant]) {
        if let Ok(mut object) = Gd::<Object>::try_from_instance_id(self.0) {
            object.emit_signal(signal, arguments);
        }
    }
}
