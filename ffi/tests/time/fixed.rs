use keel::maths::*;
use keel::*;
use proptest::prelude::*;

use crate::{output, text};

const ONE: KeelFixed = 1 << 32;

fn parse(decimal: &str) -> Result<KeelFixed, KeelStatus> {
    output(|out| unsafe { keel_fixed_parse(decimal.as_ptr().cast(), decimal.len(), out) })
}

fn format(value: KeelFixed, decimals: u32) -> Result<String, KeelStatus> {
    text(|buffer, capacity, needed| unsafe { keel_fixed_format(value, decimals, buffer, capacity, needed) })
}

fn saturated(wide: i128) -> i64 {
    wide.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn rounded_down(dividend: i128, divisor: i128) -> Result<i64, KeelStatus> {
    let towards_zero = dividend.checked_div(divisor).ok_or(KEEL_ERROR_DIVISION_BY_ZERO)?;
    Ok(saturated(towards_zero - i128::from(dividend % divisor != 0 && (dividend < 0) != (divisor < 0))))
}

#[test]
fn numbers_convert() {
    assert_eq!([3, i64::MIN].map(|whole| keel_fixed_from_int(whole)), [3 * ONE, i64::MIN]);
    let value = -5 * ONE / 2;
    assert_eq!((keel_fixed_to_double(value), keel_fixed_floor_to_int(-value)), (-2.5, 2));
    assert_eq!([value, -value].map(|value| keel_fixed_round_to_int(value)), [-3, 3]);
    assert_eq!(
        [-2.5, f64::NAN, f64::INFINITY, 3e9].map(|double| output(|out| unsafe { keel_fixed_from_double(double, out) })),
        [Ok(value), Err(KEEL_ERROR_INVALID_ARGUMENT), Err(KEEL_ERROR_OVERFLOW), Err(KEEL_ERROR_OVERFLOW)]
    );
}

#[test]
fn decimals_parse_or_are_refused() {
    assert_eq!(["-12.5", "+.5", "25e-2", "1e-999999999"].map(parse), [-25 * ONE / 2, ONE / 2, ONE / 4, 0].map(Ok));
    assert_eq!(["", "1,5", "NaN", "1.2.3"].map(parse), [Err(KEEL_ERROR_INVALID_ARGUMENT); 4]);
    assert_eq!(["2147483648", "1e999999999"].map(parse), [Err(KEEL_ERROR_OVERFLOW); 2]);
}

#[test]
fn decimals_are_shown_as_asked() {
    assert_eq!(format(parse("0.1").unwrap(), KEEL_FIXED_SHORTEST).unwrap(), "0.1");
    assert_eq!(
        [format(ONE / 8, 2), format(3 * ONE / 8, 2), format(-ONE, 0)].map(Result::unwrap),
        ["0.12", "0.38", "-1"]
    );
    assert_eq!(format(i64::MIN + 1, 32).unwrap(), "-2147483647.99999999976716935634613037109375");
    assert_eq!([format(0, 33).err(), format(0, u32::MAX - 1).err()], [Some(KEEL_ERROR_INVALID_ARGUMENT); 2]);
}

fn any_fixed() -> impl Strategy<Value = KeelFixed> {
    prop_oneof![4 => (any::<i64>(), 0..64u32).prop_map(|(bits, shift)| bits >> shift), 1 => Just(i64::MIN), 1 => Just(0)]
}

proptest! {
    #[test]
    fn arithmetic_agrees_with_wide_integers(a in any_fixed(), b in any_fixed(), c in any_fixed()) {
        let [wide_a, wide_b, wide_c, one] = [a, b, c, ONE].map(i128::from);
        prop_assert_eq!(keel_fixed_add(a, b), saturated(wide_a + wide_b));
        prop_assert_eq!(keel_fixed_subtract(a, b), saturated(wide_a - wide_b));
        prop_assert_eq!(Ok(keel_fixed_multiply(a, b)), rounded_down(wide_a * wide_b, one));
        prop_assert_eq!(output(|out| unsafe { keel_fixed_divide(a, b, out) }), rounded_down(wide_a * one, wide_b));
        let scaled = output(|out| unsafe { keel_fixed_multiply_divide(a, b, c, out) });
        prop_assert_eq!(scaled, rounded_down(wide_a * wide_b, wide_c));
        match output(|out| unsafe { keel_fixed_sqrt(a, out) }).map(i128::from) {
            Ok(root) => prop_assert!((root * root..(root + 1) * (root + 1)).contains(&(wide_a * one))),
            Err(status) => prop_assert!(a < 0 && status == KEEL_ERROR_INVALID_ARGUMENT),
        }
    }

    #[test]
    fn text_reads_back_to_the_same_bits(value in any_fixed()) {
        for decimals in [KEEL_FIXED_SHORTEST, 10, 32] {
            prop_assert_eq!(parse(&format(value, decimals).unwrap()), Ok(value));
        }
    }
}
