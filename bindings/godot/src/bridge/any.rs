//! Arguments that take more than one type.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use keel_core::base::{Error, Result};
use keel_core::{error, refuse};

use super::{narrow, type_name};

/// An argument that takes several types, and is null by default.
#[derive(Clone, Debug, Default)]
pub struct Any(pub Variant);

/// A script's list of numbers.
pub enum Numbers {
    Ints(Vec<i64>),
    Floats(Vec<f64>),
}

impl Any {
    pub fn mismatch(&self, what: &str, wanted: &str) -> Error {
        error!(WrongType, "{what} must be {wanted}, not {}", type_name(&self.0))
    }

    pub fn as_text(&self) -> Option<String> {
        matches!(self.0.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| self.0.to_string())
    }

    /// `try_to` cannot test for a packed array, since it turns any other value into an empty one.
    pub fn as_bytes(&self) -> Option<PackedByteArray> {
        (self.0.get_type() == VariantType::PACKED_BYTE_ARRAY).then(|| self.0.to())
    }

    pub fn as_float(&self) -> Option<f64> {
        self.0.try_to::<f64>().ok().or_else(|| self.0.try_to::<i64>().ok().map(|whole| whole as f64))
    }

    /// An id, or a name that `find` turns into one.
    #[inline]
    pub fn id<T: TryFrom<i64>>(&self, what: &str, find: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        if self.0.get_type() == VariantType::INT {
            return narrow(self.0.to(), what);
        }
        find(&self.as_text().ok_or_else(|| self.mismatch(what, "an id or a name"))?)
    }

    /// The items of an array, typed or not.
    pub fn items(&self) -> Option<Vec<Self>> {
        Some(self.0.try_to::<AnyArray>().ok()?.iter_shared().map(Self).collect())
    }

    /// The entries of a dictionary, typed or not.
    pub fn entries(&self) -> Option<Vec<(Self, Self)>> {
        let entries = self.0.try_to::<AnyDictionary>().ok()?;
        Some(entries.iter_shared().map(|(key, value)| (Self(key), Self(value))).collect())
    }

    /// One number, or any array of them. They are floats if one of them is.
    pub fn numbers(&self, what: &str) -> Result<Numbers> {
        fn widen<T: Copy + Into<U>, U>(values: &[T]) -> Vec<U> {
            values.iter().map(|&value| value.into()).collect()
        }
        let value = &self.0;
        Ok(match value.get_type() {
            VariantType::INT => Numbers::Ints(vec![value.to()]),
            VariantType::FLOAT => Numbers::Floats(vec![value.to()]),
            VariantType::PACKED_BYTE_ARRAY => Numbers::Ints(widen(value.to::<PackedByteArray>().as_slice())),
            VariantType::PACKED_INT32_ARRAY => Numbers::Ints(widen(value.to::<PackedInt32Array>().as_slice())),
            VariantType::PACKED_INT64_ARRAY => Numbers::Ints(value.to::<PackedInt64Array>().to_vec()),
            VariantType::PACKED_FLOAT32_ARRAY => Numbers::Floats(widen(value.to::<PackedFloat32Array>().as_slice())),
            VariantType::PACKED_FLOAT64_ARRAY => Numbers::Floats(value.to::<PackedFloat64Array>().to_vec()),
            _ => {
                let items = self.items().ok_or_else(|| self.mismatch(what, "a number or an array of numbers"))?;
                match items.iter().map(|item| item.0.try_to().ok()).collect() {
                    Some(ints) => Numbers::Ints(ints),
                    None => {
                        let float = |item: &Self| item.as_float().ok_or_else(|| item.mismatch(what, "numbers"));
                        Numbers::Floats(items.iter().map(float).collect::<Result<_>>()?)
                    }
                }
            }
        })
    }

    /// `count` values, from an array of so many numbers or from one number for all.
    pub fn one_for_each<T: Clone>(&self, count: usize, what: &str, read: fn(f64) -> Result<T>) -> Result<Vec<T>> {
        if let Some(number) = self.as_float() {
            return Ok(vec![read(number)?; count]);
        }
        let numbers = match self.numbers(what)? {
            Numbers::Ints(ints) => ints.into_iter().map(|whole| whole as f64).collect(),
            Numbers::Floats(floats) => floats,
        };
        if numbers.len() != count {
            refuse!(InvalidArgument, "{what} must be one number or {count}, not {}", numbers.len());
        }
        numbers.into_iter().map(read).collect()
    }

    /// One integer, or any array of them.
    pub fn ints(&self, what: &str) -> Result<Vec<i64>> {
        match self.numbers(what)? {
            Numbers::Ints(ints) => Ok(ints),
            Numbers::Floats(_) => refuse!(WrongType, "{what} must be integers, not floats"),
        }
    }

    /// One id, or any array of them.
    pub fn ids(&self, what: &str) -> Result<Vec<u32>> {
        self.ints(what)?.into_iter().map(|id| narrow(id, what)).collect()
    }

    /// As [`ids`](Self::ids), where null stands for all.
    pub fn ids_or_all(&self, what: &str) -> Result<Option<Vec<u32>>> {
        (!self.0.is_nil()).then(|| self.ids(what)).transpose()
    }

    /// One text, or any array of them.
    pub fn texts(&self, what: &str) -> Result<Vec<String>> {
        if self.0.get_type() == VariantType::PACKED_STRING_ARRAY {
            return Ok(self.0.to::<PackedStringArray>().as_slice().iter().map(GString::to_string).collect());
        }
        let text = |item: &Self| item.as_text().ok_or_else(|| item.mismatch(what, "a string or an array of strings"));
        self.items().unwrap_or_else(|| vec![self.clone()]).iter().map(text).collect()
    }
}

impl GodotConvert for Any {
    type Via = Variant;
    fn godot_shape() -> GodotShape {
        GodotShape::Variant
    }
}

impl FromGodot for Any {
    fn try_from_godot(via: Variant) -> Result<Self, ConvertError> {
        Ok(Self(via))
    }
}

impl ToGodot for Any {
    type Pass = ByValue;
    fn to_godot(&self) -> Variant {
        self.0.clone()
    }
}

#[expect(unsafe_code, reason = "the only default that is ever given is null, which cannot change")]
unsafe impl GodotImmutable for Any {}
