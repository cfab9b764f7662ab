//! Lanes in plain Rust, for any processor.

use std::array::from_fn;

use super::guard::order_key;
use super::lanes::{LANES, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Portable([u32; LANES]);

impl Portable {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self(from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn zip_floats(self, other: Self, combine: impl Fn(f32, f32) -> u32) -> Self {
        self.zip(other, |a, b| combine(f32::from_bits(a), f32::from_bits(b)))
    }
}

#[inline(always)]
fn mask(set: bool) -> u32 {
    u32::from(set).wrapping_neg()
}

impl Lanes for Portable {
    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([word; LANES])
    }

    #[inline(always)]
    fn from_words(words: [u32; LANES]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn to_words(self) -> [u32; LANES] {
        self.0
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, u32::wrapping_add)
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self {
        self.zip(other, |a, b| mask(a.cast_signed() < b.cast_signed()))
    }

    #[inline(always)]
    fn has(self, bit: u32) -> Self {
        Self(self.0.map(|word| mask(word & bit != 0)))
    }

    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        self.and(if_set).or(self.zip(if_clear, |mask, word| !mask & word))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        (0..LANES).fold(0, |bits, lane| bits | (self.0[lane] & (1 << lane)))
    }

    #[inline(always)]
    fn order_key(self) -> Self {
        Self(self.0.map(order_key))
    }

    #[inline(always)]
    fn float_add(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| (a + b).to_bits())
    }

    #[inline(always)]
    fn float_multiply(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| (a * b).to_bits())
    }

    #[inline(always)]
    fn float_greater(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| mask(a > b))
    }

    #[inline(always)]
    fn float_at_least(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| mask(a >= b))
    }

    #[inline(always)]
    fn float_equal(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| mask(a == b))
    }

    #[inline(always)]
    fn transpose(inputs: [Self; 4]) -> [Self; 4] {
        from_fn(|output| Self(from_fn(|lane| inputs[lane % 4].0[lane / 4 * 4 + output])))
    }

    #[inline(always)]
    fn pick(self, words: &[u32; 4]) -> Self {
        Self(self.0.map(|control| words[(control as usize >> 2) % 4] & mask(control.cast_signed() >= 0)))
    }
}
