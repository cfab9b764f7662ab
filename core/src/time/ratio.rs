use std::cmp::Ordering;
use std::fmt;

use crate::base::{Fixed, Result};
use crate::refuse;

/// An exact fraction that is not negative, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: u32,
    denominator: u32,
}

impl Ratio {
    /// 1.
    pub const ONE: Self = Self::whole(1);

    /// `numerator / denominator`. A zero denominator is refused.
    pub fn new(numerator: u32, denominator: u32) -> Result<Self> {
        if denominator == 0 {
            refuse!(DivisionByZero, "the fraction {numerator}/0 divides by zero");
        }
        let common = greatest_common_divisor(numerator.into(), denominator.into()) as u32;
        Ok(Self { numerator: numerator / common, denominator: denominator / common })
    }

    /// A whole number.
    pub const fn whole(value: u32) -> Self {
        Self { numerator: value, denominator: 1 }
    }

    /// The numerator.
    pub fn numerator(self) -> u32 {
        self.numerator
    }

    /// The denominator, never zero.
    pub fn denominator(self) -> u32 {
        self.denominator
    }

    /// The value for display: rounded down and saturated.
    pub fn to_fixed(self) -> Fixed {
        let bits = (u64::from(self.numerator) << 32) / u64::from(self.denominator);
        i64::try_from(bits).map_or(Fixed::MAX, Fixed::from_bits)
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u64::from(a.numerator) * u64::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.numerator, self.denominator)
    }
}

pub(super) fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
