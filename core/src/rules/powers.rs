//! Powers and logarithms in integer arithmetic, so that every machine gives the same bits.

use super::arithmetic::{ONE, Outcome, Undefined, divide, narrow};

/// The bits below the point in what is worked out here.
const POINT: u32 = 62;
/// The natural logarithm of 2, with that many bits.
const LN_2: u128 = 0x2C5C_85FD_F473_DE6B;

/// The logarithm to base 2 of a positive number with so many bits below its point.
fn log2(x: u64, fraction_bits: u32) -> i128 {
    let highest = x.ilog2();
    let (mut rest, mut result) = (u128::from(x) << (63 - highest), i128::from(highest) - i128::from(fraction_bits));
    for _ in 0..POINT {
        rest = (rest * rest) >> 63;
        result = 2 * result + (rest >> 64) as i128;
        let carry = rest >> 64;
        rest >>= carry;
    }
    result
}

/// The natural logarithm if `base` is the lowest lane, and else that to a fixed base. It is rounded to nearest.
pub fn log(x: i64, fraction_bits: u32, base: i64) -> Outcome {
    if x <= 0 || base == ONE || (base <= 0 && base != i64::MIN) {
        return Err(Undefined::NoResult);
    }
    let log = log2(x as u64, fraction_bits);
    let twice = match base {
        i64::MIN => narrow(((log >> 8) * LN_2 as i128) >> (2 * POINT - 8 - 33)),
        _ => divide(log << 33, log2(base as u64, 32)),
    };
    twice.map(|twice| (twice >> 1) + (twice & 1))
}

pub fn of_ints(base: i64, exponent: i64) -> Outcome {
    let is_negative = base < 0 && exponent % 2 != 0;
    match base {
        _ if exponent == 0 => Ok(1),
        -1 | 1 => Ok(if is_negative { -1 } else { 1 }),
        _ if exponent < 0 => Err(Undefined::NoResult),
        _ => base.checked_pow(exponent.min(64) as u32).ok_or(Undefined::Overflow(!is_negative)),
    }
}

/// Rounded to nearest, so that a result which a fixed can hold comes out exactly.
pub fn of_fixed(base: i64, exponent: i64) -> Outcome {
    if exponent == 0 {
        return Ok(ONE);
    } else if base == 0 {
        return if exponent > 0 { Ok(0) } else { Err(Undefined::ZeroDivisor) };
    } else if base < 0 && exponent % ONE != 0 {
        return Err(Undefined::NoResult);
    }
    let sign: i128 = if base < 0 && exponent & ONE != 0 { -1 } else { 1 };
    let log = log2(base.unsigned_abs(), 32).saturating_mul(exponent.into()) >> 32;
    let (whole, fraction) = (log >> POINT, log as u128 & ((1 << POINT) - 1));
    if !(-40..32).contains(&whole) {
        return if whole < 0 { Ok(0) } else { Err(Undefined::Overflow(sign > 0)) };
    }
    // The series of e to the power of x, for x below the logarithm of 2.
    let (x, mut term, mut sum) = ((fraction * LN_2) >> POINT, 1u128 << POINT, 0);
    for index in 1..24 {
        sum += term;
        term = ((term * x) >> POINT) / index;
    }
    let twice = (sum << 32) >> (i128::from(POINT) - 1 - whole);
    narrow(sign * twice.div_ceil(2) as i128)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Fixed, Random};

    #[test]
    fn powers_and_logarithms_are_those_of_floats() {
        let (mut random, float) = (Random::new(3), |bits| Fixed::from_bits(bits).to_f64());
        for _ in 0..2000 {
            let (x, y) = (random.between(1, 50 * ONE).unwrap(), random.between(-ONE, 3 * ONE).unwrap());
            assert!((float(of_fixed(x, y).unwrap()) - float(x).powf(float(y))).abs() < 3e-10);
            assert!((float(log(x, 32, i64::MIN).unwrap()) - float(x).ln()).abs() < 2e-10);
        }
        assert_eq!([of_fixed(9 * ONE, ONE / 2), of_fixed(-3 * ONE, 3 * ONE)], [Ok(3 * ONE), Ok(-27 * ONE)]);
        assert_eq!(log(1000, 0, 10 * ONE), Ok(3 * ONE));
    }
}
