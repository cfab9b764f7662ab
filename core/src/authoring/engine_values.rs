//! The one JSON form of the value types that Unity and Godot share.

use super::json::Json;
use crate::base::Result;
use crate::{error, refuse};

/// A value type of an engine. It is stored as an object with a number for each component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineType {
    /// `x`, `y`.
    Vector2,
    /// `x`, `y`, `z`.
    Vector3,
    /// `x`, `y`, `z`, `w`. A quaternion is one too.
    Vector4,
    /// `r`, `g`, `b`, `a`, where 1 is full.
    Colour,
    /// `x`, `y` of the least corner, `width`, `height`.
    Rectangle,
    /// `x`, `y`, `z` of the least corner, `width`, `height`, `depth`.
    Bounds,
}

impl EngineType {
    /// The keys, in order.
    pub fn components(self) -> &'static [&'static str] {
        match self {
            Self::Vector2 => &["x", "y"],
            Self::Vector3 => &["x", "y", "z"],
            Self::Vector4 => &["x", "y", "z", "w"],
            Self::Colour => &["r", "g", "b", "a"],
            Self::Rectangle => &["x", "y", "width", "height"],
            Self::Bounds => &["x", "y", "z", "width", "height", "depth"],
        }
    }

    /// The type whose components are exactly an object's members, for a host that has no declared type to go by.
    pub fn of(value: &Json) -> Option<Self> {
        let all = [Self::Vector2, Self::Vector3, Self::Vector4, Self::Colour, Self::Rectangle, Self::Bounds];
        let is_number = |key: &&str| matches!(value.get(key), Some(Json::Number(_)));
        all.into_iter()
            .find(|ty| ty.components().len() == value.members().len() && ty.components().iter().all(is_number))
    }

    /// Writes a value of floats.
    pub fn write_floats(self, components: &[f32]) -> Result<Json> {
        self.write(components.iter().map(|&component| Json::from_f32(component)).collect::<Result<_>>()?)
    }

    /// Writes a value of integers.
    pub fn write_ints(self, components: &[i32]) -> Result<Json> {
        self.write(components.iter().map(|&component| i64::from(component).into()).collect())
    }

    /// Reads a value of floats. A missing component is 0, but a missing alpha is 1.
    pub fn read_floats(self, value: &Json) -> Result<Vec<f32>> {
        self.read(value, "a number that fits a 32-bit float", |component| match component {
            Json::Number(number) => number.as_str().parse().ok().filter(|float: &f32| float.is_finite()),
            _ => None,
        })
    }

    /// Reads a value of integers.
    pub fn read_ints(self, value: &Json) -> Result<Vec<i32>> {
        self.read(value, "a whole number that fits 32 bits", |component| component.as_i64()?.try_into().ok())
    }

    fn write(self, components: Vec<Json>) -> Result<Json> {
        let keys = self.components();
        if components.len() != keys.len() {
            refuse!(InvalidArgument, "a {self:?} has {} components, not {}", keys.len(), components.len());
        }
        Ok(Json::object(keys.iter().copied().zip(components)))
    }

    fn read<T>(self, value: &Json, wanted: &str, convert: impl Fn(&Json) -> Option<T>) -> Result<Vec<T>> {
        if !matches!(value, Json::Object(_)) {
            refuse!(WrongType, "expected an object of `{}`, not {}", self.components().join("`, `"), value.kind());
        }
        let component = |&key: &&str| {
            let absent = Json::from(i64::from(key == "a"));
            convert(value.get(key).unwrap_or(&absent)).ok_or_else(|| error!(WrongType, "`{key}` should be {wanted}"))
        };
        self.components().iter().map(component).collect()
    }
}
