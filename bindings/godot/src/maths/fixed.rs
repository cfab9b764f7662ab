use godot::prelude::*;
use keel_core::base::Fixed;

use crate::bridge::{Answer, fixed, text};

/// Q32.32 fixed point, which gives the same result on every host.
///
/// Everywhere in Keel a fixed-point number is a plain `float`, rounded to the nearest 1/2^32 on its way in. Below
/// `EXACT_LIMIT` a float holds it exactly, and so `+`, `-` and comparisons are exact too. Use `mul` and `div` in
/// place of `*` and `/`, and `snap` on a literal such as `0.1`, to get the very bits that C and C# get.
///
/// For exact work beyond that limit, the calls whose names end in `bits` take and give the value times 2^32 as an `int`.
#[derive(GodotClass)]
#[class(tool, no_init, base = Object)]
pub struct KeelFixed;

const fn raw(bits: i64) -> Fixed {
    Fixed::from_bits(bits)
}

#[godot_api]
impl KeelFixed {
    /// Every fixed-point number from minus this to this is exactly a float.
    #[constant]
    const EXACT_LIMIT: i64 = 2097152;

    /// The bits of 1.
    #[constant]
    const ONE_BITS: i64 = 4294967296;

    /// The nearest fixed-point number.
    #[func]
    fn snap(value: f64) -> Answer<f64> {
        Ok(fixed(value)?.to_f64())
    }

    /// The product, rounded down and saturated.
    #[func]
    fn mul(a: f64, b: f64) -> Answer<f64> {
        Ok((fixed(a)? * fixed(b)?).to_f64())
    }

    /// The quotient, rounded down and saturated. A zero divisor is refused.
    #[func]
    fn div(a: f64, b: f64) -> Answer<f64> {
        Ok(fixed(a)?.divide(fixed(b)?)?.to_f64())
    }

    /// `a * b / divisor`, rounded and saturated once.
    #[func]
    fn mul_div(a: f64, b: f64, divisor: f64) -> Answer<f64> {
        Ok(fixed(a)?.mul_div(fixed(b)?, fixed(divisor)?)?.to_f64())
    }

    /// The square root, rounded down. A negative value is refused.
    #[func]
    fn sqrt(value: f64) -> Answer<f64> {
        Ok(fixed(value)?.sqrt()?.to_f64())
    }

    /// The bits of the nearest fixed-point number.
    #[func]
    fn to_bits(value: f64) -> Answer<i64> {
        Ok(fixed(value)?.to_bits())
    }

    /// The nearest float to the number with these bits.
    #[func]
    fn from_bits(bits: i64) -> f64 {
        raw(bits).to_f64()
    }

    /// The saturated sum, in bits.
    #[func]
    fn add_bits(a: i64, b: i64) -> i64 {
        (raw(a) + raw(b)).to_bits()
    }

    /// The saturated difference, in bits.
    #[func]
    fn sub_bits(a: i64, b: i64) -> i64 {
        (raw(a) - raw(b)).to_bits()
    }

    /// As `mul`, in bits.
    #[func]
    fn mul_bits(a: i64, b: i64) -> i64 {
        (raw(a) * raw(b)).to_bits()
    }

    /// As `div`, in bits.
    #[func]
    fn div_bits(a: i64, b: i64) -> Answer<i64> {
        Ok(raw(a).divide(raw(b))?.to_bits())
    }

    /// As `mul_div`, in bits.
    #[func]
    fn mul_div_bits(a: i64, b: i64, divisor: i64) -> Answer<i64> {
        Ok(raw(a).mul_div(raw(b), raw(divisor))?.to_bits())
    }

    /// As `sqrt`, in bits.
    #[func]
    fn sqrt_bits(bits: i64) -> Answer<i64> {
        Ok(raw(bits).sqrt()?.to_bits())
    }

    /// The bits of a decimal such as `12345678.1`, rounded to the nearest.
    #[func]
    fn parse_bits(decimal: GString) -> Answer<i64> {
        Ok(decimal.to_string().parse::<Fixed>()?.to_bits())
    }

    /// The shortest decimal that `parse_bits` reads back as these bits.
    #[func]
    fn format_bits(bits: i64) -> GString {
        text(raw(bits).to_string())
    }
}
