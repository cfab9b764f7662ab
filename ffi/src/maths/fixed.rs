//! Q32.32 arithmetic. What cannot fail returns its value in place of a status, so that calls nest.

use std::ffi::c_char;
use std::fmt::Write;

use keel_core::base::{Fixed, Result};
use keel_core::refuse;

use crate::KeelFixed;
use crate::abi::{KeelStatus, Out, TextBuffer, guard, text};

/// As the decimals of `keel_fixed_format`, asks for the fewest that parse back to the same bits.
pub const KEEL_FIXED_SHORTEST: u32 = 0xFFFF_FFFF;

/// This many decimals show any value exactly.
const MOST_DECIMALS: u32 = 32;

/// The body of an export that returns a value in place of a status.
#[inline]
fn infallible<T: Default>(work: impl FnOnce() -> T) -> T {
    let mut value = T::default();
    guard(|| {
        value = work();
        Ok(())
    });
    value
}

/// The body of an export that gives one number or is refused.
#[inline]
unsafe fn fallible(result: *mut KeelFixed, work: impl FnOnce() -> Result<Fixed>) -> KeelStatus {
    guard(|| Out::new(result, "result")?.set(work()?.to_bits()))
}

/// A whole number as fixed point, saturated.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_from_int(whole: i64) -> KeelFixed {
    infallible(|| Fixed::from_int(whole).to_bits())
}

/// The nearest fixed-point number. `KEEL_ERROR_INVALID_ARGUMENT` for NaN, and `KEEL_ERROR_OVERFLOW`
/// outside ±2^31. Exact for a constant, but a computed `double` may differ between machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_from_double(value: f64, result: *mut KeelFixed) -> KeelStatus {
    fallible(result, || match Fixed::from_f64(value) {
        Some(nearest) => Ok(nearest),
        None if value.is_nan() => refuse!(InvalidArgument, "NaN has no value in fixed point"),
        None => refuse!(Overflow, "{value:e} is outside fixed point's range of ±2147483648"),
    })
}

/// The nearest `double`, for display.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_to_double(value: KeelFixed) -> f64 {
    infallible(|| Fixed::from_bits(value).to_f64())
}

/// The greatest whole number that is not above the value, as a plain integer.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_floor_to_int(value: KeelFixed) -> i64 {
    infallible(|| Fixed::from_bits(value).floor())
}

/// The nearest whole number, halves away from zero, as a plain integer.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_round_to_int(value: KeelFixed) -> i64 {
    infallible(|| Fixed::from_bits(value).round())
}

/// `a + b`, saturated.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_add(a: KeelFixed, b: KeelFixed) -> KeelFixed {
    infallible(|| (Fixed::from_bits(a) + Fixed::from_bits(b)).to_bits())
}

/// `a - b`, saturated.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_subtract(a: KeelFixed, b: KeelFixed) -> KeelFixed {
    infallible(|| (Fixed::from_bits(a) - Fixed::from_bits(b)).to_bits())
}

/// `a * b`, rounded down and saturated.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fixed_multiply(a: KeelFixed, b: KeelFixed) -> KeelFixed {
    infallible(|| (Fixed::from_bits(a) * Fixed::from_bits(b)).to_bits())
}

/// `value / divisor`, rounded down and saturated. Two plain integers give their ratio as fixed point.
/// `KEEL_ERROR_DIVISION_BY_ZERO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_divide(value: KeelFixed, divisor: KeelFixed, result: *mut KeelFixed) -> KeelStatus {
    fallible(result, || Fixed::from_bits(value).divide(Fixed::from_bits(divisor)))
}

/// `value * factor / divisor` by a 128-bit product, so it rounds down and saturates only once. `factor`
/// and `divisor` may as well both be plain integers. `KEEL_ERROR_DIVISION_BY_ZERO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_multiply_divide(
    value: KeelFixed,
    factor: KeelFixed,
    divisor: KeelFixed,
    result: *mut KeelFixed,
) -> KeelStatus {
    fallible(result, || Fixed::from_bits(value).mul_div(Fixed::from_bits(factor), Fixed::from_bits(divisor)))
}

/// The square root, rounded down. `KEEL_ERROR_INVALID_ARGUMENT` for a negative value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_sqrt(value: KeelFixed, result: *mut KeelFixed) -> KeelStatus {
    fallible(result, || Fixed::from_bits(value).sqrt())
}

/// Reads a decimal such as `-12.5` or `1e-3` to the nearest value, in any locale and with no float on the
/// way. `KEEL_ERROR_INVALID_ARGUMENT` if it is no decimal, and `KEEL_ERROR_OVERFLOW` outside ±2^31.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_parse(
    decimal: *const c_char,
    decimal_length: usize,
    result: *mut KeelFixed,
) -> KeelStatus {
    guard(|| Out::new(result, "result")?.set(text(decimal, decimal_length, "decimal")?.parse::<Fixed>()?.to_bits()))
}

/// Writes a value with 0 to 32 decimals (halves go to the even digit) or `KEEL_FIXED_SHORTEST`, and a
/// point in any locale. 48 bytes hold any result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_fixed_format(
    value: KeelFixed,
    decimals: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    let value = Fixed::from_bits(value);
    guard(|| {
        TextBuffer::new(buffer, capacity, needed)?.compose(|out| {
            match decimals {
                KEEL_FIXED_SHORTEST => write!(out, "{value}"),
                0..=MOST_DECIMALS => write!(out, "{value:.*}", decimals as usize),
                _ => refuse!(InvalidArgument, "decimals run from 0 to {MOST_DECIMALS}, so {decimals} cannot be shown"),
            }
            .expect("writing to a string cannot fail");
            Ok(())
        })
    })
}
