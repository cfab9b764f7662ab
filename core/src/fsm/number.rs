//! A number that keeps its own type, so that it compares and prints without rounding.

use std::fmt;

use crate::base::Fixed;
use crate::knowledge::Value;

/// A threshold, or the value of a signal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is named after its type")]
pub enum Number {
    Int(i64),
    Fixed(Fixed),
    Float(f64),
}

impl Number {
    /// A number in data, as rules would read it.
    pub(super) fn written(value: Value<'_>) -> Option<Self> {
        let fixed = || value.as_fixed().map(Self::Fixed);
        value.as_int().map(Self::Int).or_else(fixed).or_else(|| value.as_float().map(Self::Float))
    }

    /// The number times 2^32. It saturates far beyond the range of an int.
    pub(super) fn scaled(self) -> i128 {
        match self {
            Self::Int(whole) => i128::from(whole) << 32,
            Self::Fixed(fixed) => fixed.to_bits().into(),
            Self::Float(float) => (float.clamp(-1e20, 1e20) * (1u64 << 32) as f64) as i128,
        }
    }
}

impl From<f32> for Number {
    fn from(float: f32) -> Self {
        Self::Float(float.into())
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(whole) => whole as f64,
            Number::Fixed(fixed) => fixed.to_f64(),
            Number::Float(float) => float,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(whole) => whole.fmt(out),
            Self::Fixed(fixed) => fixed.fmt(out),
            // An `f32` prints as one, without the digits that widening adds.
            Self::Float(float) if f64::from(float as f32) == float => (float as f32).fmt(out),
            Self::Float(float) => float.fmt(out),
        }
    }
}
