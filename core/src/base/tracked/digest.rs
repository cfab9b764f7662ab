//! The hash of an array: a sum with one term for each word, so that a write changes it by two terms.
//!
//! Ticks' hashes depend on it, so it never changes. It guards against accidents, not against forgery.

use crate::base::cpu;

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
const SALT: u64 = 0xD6E8_FEB8_6659_FD93;

/// What the word at an index adds to the sum.
#[inline]
pub fn term(place: usize, word: u64) -> u64 {
    scramble(word ^ (place as u64 + 1).wrapping_mul(GOLDEN))
}

/// The sum of all terms.
pub fn sum(words: &[u64]) -> u64 {
    cpu::with_wide_vectors(
        #[inline(always)]
        || {
            let (mut sum, mut key) = (0u64, 0u64);
            for word in words {
                key = key.wrapping_add(GOLDEN);
                sum = sum.wrapping_add(scramble(word ^ key));
            }
            sum
        },
    )
}

/// Two rounds of a 32-bit product, which every vector unit has. One would let small opposite changes cancel.
#[inline(always)]
fn scramble(bits: u64) -> u64 {
    let round = |bits: u64| ((bits & 0xFFFF_FFFF) * (bits >> 32)).wrapping_add(bits.rotate_left(32));
    round(round(bits) ^ SALT)
}
