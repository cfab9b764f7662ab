//! The arithmetic and the dice of rules, as one would write them by hand for speed.

use keel_core::base::hash::{hash_bytes, mix};

pub const ONE: i64 = 1 << 32;
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline(always)]
fn saturated(wide: i128) -> i64 {
    i64::try_from(wide).unwrap_or(if wide < 0 { i64::MIN } else { i64::MAX })
}

#[inline(always)]
pub fn mul(a: i64, b: i64) -> i64 {
    saturated((i128::from(a) * i128::from(b)) >> 32)
}

/// `a * b / c`, rounded down. A float's guess and the exact remainder beat a division of 128 bits.
#[inline(always)]
pub fn mul_div(a: i64, b: i64, c: i64) -> i64 {
    let guess = a as f64 * b as f64 / c as f64;
    if (1..1 << 61).contains(&c) && guess.abs() < (1u64 << 49) as f64 {
        let guess = guess as i64;
        let rest = a.wrapping_mul(b).wrapping_sub(guess.wrapping_mul(c));
        return guess + i64::from(rest >= c) - i64::from(rest < 0) - i64::from(rest < -c);
    }
    if c == 0 {
        0
    } else {
        saturated((i128::from(a) * i128::from(b) * i128::from(c.signum())).div_euclid(i128::from(c).abs()))
    }
}

/// What a rule's draws go by in a tick. Its name is in lower case.
pub fn dice(rule: &str, tick: u64) -> u64 {
    mix(mix(mix(crate::game::SEED) ^ hash_bytes(rule.as_bytes())).wrapping_add(tick.wrapping_mul(GOLDEN)))
}

/// Whether a row's first draw comes up.
#[inline(always)]
pub fn chance(dice: u64, row: usize, probability: i64) -> bool {
    ((mix(dice.wrapping_add(((row as u64) << 32 | 1).wrapping_mul(GOLDEN))) >> 32) as i64) < probability
}
