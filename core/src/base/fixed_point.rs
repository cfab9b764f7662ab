use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use fixed::types::I32F32;

use super::{Error, Result};
use crate::{error, refuse};

/// Q32.32 fixed point. Arithmetic saturates, and products and quotients round down.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fixed(i64);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(1 << 32);
    /// The lowest value, -2^31.
    pub const MIN: Self = Self(i64::MIN);
    /// The highest value, just under 2^31.
    pub const MAX: Self = Self(i64::MAX);

    /// The value `bits / 2^32`.
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self(bits)
    }

    /// The value times 2^32, as it crosses the C ABI.
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    /// A whole number, saturated.
    #[inline]
    pub const fn from_int(value: i64) -> Self {
        Self(value.saturating_mul(1 << 32))
    }

    /// The nearest value, or `None` for NaN and anything out of range.
    pub fn from_f64(value: f64) -> Option<Self> {
        I32F32::checked_from_num(value).map(Self::wrap)
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }

    /// The nearest `f32`. Scaling by a power of two is exact, so this rounds once.
    #[inline]
    pub fn to_f32(self) -> f32 {
        self.0 as f32 / Self::ONE.0 as f32
    }

    /// The greatest whole number that is not above the value.
    #[inline]
    pub const fn floor(self) -> i64 {
        self.0 >> 32
    }

    /// The nearest whole number, halves away from zero.
    #[inline]
    pub const fn round(self) -> i64 {
        let size = ((self.0.unsigned_abs() + (1 << 31)) >> 32) as i64;
        if self.0 < 0 { -size } else { size }
    }

    /// The sum, or `None` where `+` would saturate.
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    /// The product, or `None` where `*` would saturate.
    #[inline]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        self.inner().checked_mul(other.inner()).map(Self::wrap)
    }

    /// The quotient. A zero divisor is refused.
    pub fn divide(self, divisor: Self) -> Result<Self> {
        self.mul_div(Self::ONE, divisor)
    }

    /// `self * factor / divisor` with a 128-bit product, so it rounds and saturates once.
    pub fn mul_div(self, factor: Self, divisor: Self) -> Result<Self> {
        if divisor == Self::ZERO {
            refuse!(DivisionByZero, "cannot divide by zero");
        }
        let divisor = i128::from(divisor.0);
        let product = i128::from(self.0) * i128::from(factor.0) * divisor.signum();
        let quotient = product.div_euclid(divisor.abs());
        Ok(Self(quotient.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
    }

    /// The square root, rounded down. A negative value is refused.
    pub fn sqrt(self) -> Result<Self> {
        match u128::try_from(self.0) {
            Ok(bits) => Ok(Self((bits << 32).isqrt() as i64)),
            Err(_) => refuse!(InvalidArgument, "{self} is negative and has no square root"),
        }
    }

    #[inline]
    fn inner(self) -> I32F32 {
        I32F32::from_bits(self.0)
    }

    #[inline]
    fn wrap(value: I32F32) -> Self {
        Self(value.to_bits())
    }
}

impl Add for Fixed {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Fixed {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul for Fixed {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::wrap(self.inner().saturating_mul(other.inner()))
    }
}

impl Neg for Fixed {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Fixed {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fixed {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// The shortest decimal that parses back to the same bits; `{:.6}` rounds to six places.
impl fmt::Display for Fixed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.inner(), out)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Parses a decimal to the nearest value, without passing through a float.
impl FromStr for Fixed {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        match I32F32::overflowing_from_str(text) {
            Ok((value, false)) => Ok(Self::wrap(value)),
            Ok((_, true)) => Err(error!(Overflow, "{text} is outside fixed point's range of ±2147483648")),
            Err(_) => Err(error!(InvalidArgument, "`{text}` is not a decimal number")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{ErrorKind, Random};

    fn number(text: &str) -> Fixed {
        text.parse().unwrap()
    }

    #[test]
    fn arithmetic_saturates() {
        assert_eq!(Fixed::MAX + Fixed::ONE, Fixed::MAX);
        assert_eq!(Fixed::MIN - Fixed::ONE, Fixed::MIN);
        assert_eq!(Fixed::MAX * number("-2"), Fixed::MIN);
        assert_eq!(-Fixed::MIN, Fixed::MAX);
        assert_eq!(Fixed::from_int(1 << 40), Fixed::MAX);
        assert_eq!(Fixed::MAX.divide(number("0.5")), Ok(Fixed::MAX));
    }

    #[test]
    fn products_and_quotients_round_down() {
        let step = Fixed::from_bits(1);
        assert_eq!(step * number("0.5"), Fixed::ZERO);
        assert_eq!(-step * number("0.5"), -step);
        assert_eq!(step.divide(number("-2")), Ok(-step));
        assert_eq!((-step).divide(number("-2")), Ok(Fixed::ZERO));
    }

    #[test]
    fn multiply_divide_keeps_the_wide_product() {
        let big = number("2000000000");
        assert_eq!(big.mul_div(big, big), Ok(big));
        assert_eq!(big.divide(Fixed::ZERO).unwrap_err().kind(), ErrorKind::DivisionByZero);
    }

    #[test]
    fn rounding_and_roots() {
        assert_eq!([number("2.5").round(), number("-2.5").round(), number("-2.25").floor()], [3, -3, -3]);
        assert_eq!(number("6.25").sqrt(), Ok(number("2.5")));
        assert_eq!(number("-1").sqrt().unwrap_err().kind(), ErrorKind::InvalidArgument);
    }

    #[test]
    fn text_and_floats_agree_with_the_exact_value() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let value = Fixed::from_bits(random.next_u64() as i64 >> random.below(64));
            assert_eq!(number(&value.to_string()), value);
            assert_eq!(value.to_f32(), value.inner().to_num::<f32>());
        }
        assert_eq!("3e9".parse::<Fixed>().unwrap_err().kind(), ErrorKind::Overflow);
        assert_eq!(Fixed::from_f64(f64::NAN), None);
    }
}
