//! The arithmetic of the language, on lanes. A result is exact and then rounded down once.

use super::powers;
use crate::base::Fixed;

pub const ONE: i64 = 1 << 32;

/// Why a result is not what was asked for. The game goes on with another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It gives 0.
    ZeroDivisor,
    /// It gives 0.
    NoResult,
    /// It gives the highest value, or else the lowest.
    Overflow(bool),
}

impl Undefined {
    pub fn value(self) -> i64 {
        match self {
            Self::ZeroDivisor | Self::NoResult => 0,
            Self::Overflow(true) => i64::MAX,
            Self::Overflow(false) => i64::MIN,
        }
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::ZeroDivisor => "this divides by zero, which gives 0",
            Self::NoResult => "this has no result, and gives 0",
            Self::Overflow(_) => "this is too large for its type, and stops at the limit",
        }
    }
}

pub type Outcome = Result<i64, Undefined>;

/// A function of one lane or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Add,
    Subtract,
    /// Of two ints, or of an int and a fixed.
    Multiply,
    MultiplyFixed,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    /// An int as fixed.
    Widen,
    /// The same where saturating is no fault, since it is then compared.
    WidenQuietly,
    Mod,
    /// Of an int and a fixed, or the other way round if the flag is false.
    AddMixed(bool),
    SubtractMixed(bool),
    /// The sign of that difference.
    CompareMixed(bool),
    IntOverFixed,
    /// The flag says that the operand is an int.
    Sqrt(bool),
    Log(bool),
    PowInt,
    PowFixed,
}

#[inline(always)]
pub fn narrow(wide: i128) -> Outcome {
    i64::try_from(wide).map_err(|_| Undefined::Overflow(wide > 0))
}

#[inline(always)]
fn mixed(a: i64, b: i64, is_int_first: bool) -> (i128, i128) {
    let (a, b) = (i128::from(a), i128::from(b));
    if is_int_first { (a << 32, b) } else { (a, b << 32) }
}

impl Math {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Outcome {
        match self {
            Self::Add => a.checked_add(b).ok_or(Undefined::Overflow(a >= 0)),
            Self::Subtract => a.checked_sub(b).ok_or(Undefined::Overflow(a >= 0)),
            Self::Multiply => a.checked_mul(b).ok_or(Undefined::Overflow((a < 0) == (b < 0))),
            Self::MultiplyFixed => narrow((i128::from(a) * i128::from(b)) >> 32),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
            Self::Equal => Ok((a == b).into()),
            Self::Unequal => Ok((a != b).into()),
            Self::Less => Ok((a < b).into()),
            Self::AtMost => Ok((a <= b).into()),
            Self::Greater => Ok((a > b).into()),
            Self::AtLeast => Ok((a >= b).into()),
            Self::Not => Ok(a ^ 1),
            Self::Floor => Ok(a >> 32),
            Self::Round => Ok(Fixed::from_bits(a).round()),
            Self::Widen => narrow(i128::from(a) << 32),
            _ => self.apply_rare(a, b),
        }
    }

    #[inline(never)]
    fn apply_rare(self, a: i64, b: i64) -> Outcome {
        let difference = |is_int_first| {
            let (a, b) = mixed(a, b, is_int_first);
            a - b
        };
        match self {
            Self::Abs => a.checked_abs().ok_or(Undefined::Overflow(true)),
            Self::Ceil => Ok((a >> 32) + i64::from(a as u32 != 0)),
            Self::WidenQuietly => Ok(a.saturating_mul(ONE)),
            Self::Mod if b == 0 => Err(Undefined::ZeroDivisor),
            Self::Mod => Ok(match a.wrapping_rem(b) {
                rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
                rest => rest,
            }),
            Self::AddMixed(is_int_first) => {
                let (a, b) = mixed(a, b, is_int_first);
                narrow(a + b)
            }
            Self::SubtractMixed(is_int_first) => narrow(difference(is_int_first)),
            Self::CompareMixed(is_int_first) => Ok(difference(is_int_first).signum() as i64),
            Self::IntOverFixed => divide(i128::from(a) << 64, b.into()),
            Self::Sqrt(is_int) => match u128::try_from(a) {
                Ok(a) => narrow((a << if is_int { 64 } else { 32 }).isqrt() as i128),
                Err(_) => Err(Undefined::NoResult),
            },
            Self::Log(is_int) => powers::log(a, if is_int { 0 } else { 32 }, b),
            Self::PowInt => powers::of_ints(a, b),
            Self::PowFixed => powers::of_fixed(a, b),
            _ => unreachable!("`apply` has the others"),
        }
    }

    /// Whether some operands give a fault.
    pub fn can_fail(self) -> bool {
        use Math::*;
        !matches!(
            self,
            Min | Max
                | Equal
                | Unequal
                | Less
                | AtMost
                | Greater
                | AtLeast
                | Not
                | Floor
                | Ceil
                | Round
                | WidenQuietly
                | CompareMixed(_)
        )
    }
}

/// The nearest float, by the bits of its two halves, since most vector units cannot convert 64 bits.
#[inline(always)]
pub fn float(value: i64) -> f64 {
    let high = f64::from_bits((value as u64 >> 32) ^ 0x4530_0000_8000_0000) - f64::from_bits(0x4530_0000_8010_0000);
    high + f64::from_bits((value as u64 & 0xFFFF_FFFF) | 0x4330_0000_0000_0000)
}

pub fn divide(dividend: i128, divisor: i128) -> Outcome {
    let Some(quotient) = dividend.checked_div(divisor) else {
        return Err(if divisor == 0 { Undefined::ZeroDivisor } else { Undefined::Overflow(true) });
    };
    narrow(quotient - i128::from((dividend < 0) != (divisor < 0) && quotient * divisor != dividend))
}

/// `a * b / c`, rounded down.
#[inline]
pub fn mul_div(a: i64, b: i64, c: i64) -> Outcome {
    // A float's guess is off by less than one here, and the remainder says which way. The result is exact.
    let guess = a as f64 * b as f64 / c as f64;
    if (1..1 << 61).contains(&c) && guess.abs() < (1u64 << 49) as f64 {
        let guess = guess as i64;
        let rest = a.wrapping_mul(b).wrapping_sub(guess.wrapping_mul(c));
        return Ok(guess + i64::from(rest >= c) - i64::from(rest < 0) - i64::from(rest < -c));
    }
    divide(i128::from(a) * i128::from(b), c.into())
}

/// The decimal `numerator / denominator`, divided by a number with so many bits below its point.
pub fn decimal_over(numerator: i64, denominator: i64, x: i64, fraction_bits: u32) -> Outcome {
    divide(i128::from(numerator) << (32 + fraction_bits), i128::from(denominator) * i128::from(x))
}

/// The fixed nearest to a decimal.
pub fn nearest(numerator: i64, denominator: i64) -> i64 {
    let (size, denominator) = (i128::from(numerator.unsigned_abs()), i128::from(denominator));
    narrow((((size << 33) + denominator) / (2 * denominator)) * i128::from(numerator.signum()))
        .unwrap_or_else(Undefined::value)
}

/// A negative step counts as its size.
#[inline(always)]
pub fn toward(x: i64, target: i64, step: i64) -> i64 {
    let step = step.unsigned_abs().min(x.abs_diff(target));
    if x < target { x.wrapping_add_unsigned(step) } else { x.wrapping_sub_unsigned(step) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn the_quick_division_is_the_wide_one() {
        let mut random = Random::new(1);
        let mut number = || random.next_u64() as i64 >> random.below(64);
        for _ in 0..200_000 {
            let (a, b, c) = (number(), number(), number());
            let near_whole = a.wrapping_mul(c).wrapping_add(b % 2);
            for (a, b) in [(a, b), (near_whole, 1), (a, ONE)] {
                assert_eq!(mul_div(a, b, c), divide(i128::from(a) * i128::from(b), c.into()), "{a} * {b} / {c}");
            }
        }
    }
}
