//! Arguments as scripts give them, checked and narrowed to what the core takes.

use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::{error, refuse};

/// A script's integer as a narrower one.
#[inline]
pub fn narrow<T: TryFrom<i64>>(value: i64, what: &str) -> Result<T> {
    T::try_from(value).map_err(|_| error!(InvalidArgument, "{value} is out of range for {what}"))
}

/// A script's float as the nearest fixed-point number.
#[inline]
pub fn fixed(value: f64) -> Result<Fixed> {
    Fixed::from_f64(value).ok_or_else(|| error!(Overflow, "{value:?} is outside fixed point's range of ±2147483648"))
}

/// A width and a height.
pub fn sides(size: Vector2i) -> Result<[u32; 2]> {
    Ok([narrow(size.x.into(), "a width")?, narrow(size.y.into(), "a height")?])
}

/// A frame's `delta`.
pub fn nanoseconds(seconds: f64) -> Result<u64> {
    if !(seconds.is_finite() && seconds >= 0.0) {
        refuse!(InvalidArgument, "a delta is a number of seconds that is not negative, and not {seconds:?}");
    }
    Ok((seconds * 1e9).round() as u64)
}

/// An object that may not be null.
pub fn required<T: GodotClass>(object: Option<Gd<T>>) -> Result<Gd<T>> {
    object.ok_or_else(|| error!(InvalidArgument, "a {} is needed, and null was given", T::class_id()))
}

/// What a value is, for a message. It never prints the value, which could run a script's `_to_string`.
pub fn type_name(value: &Variant) -> String {
    match value.get_type() {
        VariantType::NIL => "null".into(),
        VariantType::OBJECT => {
            value.try_to::<Gd<Object>>().map_or("a freed object".into(), |object| object.get_class().to_string())
        }
        other => godot::global::type_string(other.ord().into()).to_string(),
    }
}
