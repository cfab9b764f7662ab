//! A dictionary of options, in which a misspelt key is refused.

use godot::prelude::*;
use keel_core::base::{Result, names};
use keel_core::refuse;

use super::{Any, Given, narrow};

pub struct Options(Vec<(String, Any)>);

impl Options {
    pub fn new(given: &Given, known: &[&str]) -> Result<Self> {
        Self::of(&Any(given.0.to_variant()), known)
    }

    /// From a value that should be a dictionary.
    pub fn of(given: &Any, known: &[&str]) -> Result<Self> {
        let entries = given.entries().ok_or_else(|| given.mismatch("the options", "a Dictionary"))?;
        let read = |(key, value): (Any, Any)| {
            let name = key.as_text().ok_or_else(|| key.mismatch("an option's key", "a string"))?;
            if !known.contains(&name.as_str()) {
                refuse!(InvalidArgument, "there is no option `{name}`{}", names::hint(&name, known.iter().copied()));
            }
            Ok((name, value))
        };
        entries.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn any(&self, key: &str) -> Option<&Any> {
        self.0.iter().find(|(name, value)| name == key && !value.0.is_nil()).map(|(_, value)| value)
    }

    fn read<T>(&self, key: &str, wanted: &str, convert: impl FnOnce(&Any) -> Option<T>) -> Result<Option<T>> {
        let read = |value| convert(value).ok_or_else(|| Any::mismatch(value, &format!("the option `{key}`"), wanted));
        self.any(key).map(read).transpose()
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, "a bool", |value| value.0.try_to().ok())
    }

    pub fn int<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, "an int", |value| value.0.try_to().ok())?.map(|value| narrow(value, key)).transpose()
    }

    pub fn float(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, "a number", Any::as_float)
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, "a string", Any::as_text)
    }

    pub fn size(&self, key: &str) -> Result<Option<Vector2i>> {
        self.read(key, "a Vector2i", |value| value.0.try_to().ok())
    }

    /// One number stands for both axes.
    pub fn vector(&self, key: &str) -> Result<Option<Vector2>> {
        self.read(key, "a Vector2 or a number", |value| match value.0.get_type() {
            VariantType::VECTOR2 => Some(value.0.to()),
            VariantType::VECTOR2I => Some(value.0.to::<Vector2i>().to_vector2()),
            _ => value.as_float().map(|both| Vector2::splat(both as real)),
        })
    }

    pub fn object<T: GodotClass>(&self, key: &str) -> Result<Option<Gd<T>>> {
        self.read(key, &format!("a {}", T::class_id()), |value| value.0.try_to().ok())
    }
}
