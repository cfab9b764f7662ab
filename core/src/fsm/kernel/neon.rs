//! Lanes in two NEON registers.

use std::arch::aarch64::*;

use super::lanes::{LANES, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Neon([uint32x4_t; 2]);

// SAFETY, for every block below: this module is built only for targets that have NEON, and each
// load or transmutation covers exactly the words that it is given.
impl Neon {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(uint32x4_t, uint32x4_t) -> uint32x4_t) -> Self {
        Self([combine(self.0[0], other.0[0]), combine(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn zip_floats(self, other: Self, combine: impl Fn(float32x4_t, float32x4_t) -> uint32x4_t) -> Self {
        self.zip(other, |a, b| unsafe { combine(vreinterpretq_f32_u32(a), vreinterpretq_f32_u32(b)) })
    }
}

impl Lanes for Neon {
    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch cannot fault.
        unsafe { std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, preserves_flags, readonly)) }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self::from_words([word; LANES])
    }

    #[inline(always)]
    fn from_words(words: [u32; LANES]) -> Self {
        Self(unsafe { [vld1q_u32(words.as_ptr()), vld1q_u32(words[4..].as_ptr())] })
    }

    #[inline(always)]
    fn to_words(self) -> [u32; LANES] {
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| unsafe { vandq_u32(a, b) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| unsafe { vorrq_u32(a, b) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| unsafe { vaddq_u32(a, b) })
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self {
        self.zip(other, |a, b| unsafe { vcltq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b)) })
    }

    #[inline(always)]
    fn has(self, bit: u32) -> Self {
        self.zip(Self::splat(bit), |a, b| unsafe { vtstq_u32(a, b) })
    }

    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self([0, 1].map(|half| unsafe { vbslq_u32(self.0[half], if_set.0[half], if_clear.0[half]) }))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        let [low, high] = self.and(Self::from_words([1, 2, 4, 8, 16, 32, 64, 128])).0;
        unsafe { vaddvq_u32(vorrq_u32(low, high)) }
    }

    #[inline(always)]
    fn order_key(self) -> Self {
        Self(self.0.map(|half| unsafe { veorq_u32(half, vshrq_n_u32::<1>(vcltzq_s32(vreinterpretq_s32_u32(half)))) }))
    }

    #[inline(always)]
    fn float_add(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| unsafe { vreinterpretq_u32_f32(vaddq_f32(a, b)) })
    }

    #[inline(always)]
    fn float_multiply(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| unsafe { vreinterpretq_u32_f32(vmulq_f32(a, b)) })
    }

    #[inline(always)]
    fn float_greater(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| unsafe { vcgtq_f32(a, b) })
    }

    #[inline(always)]
    fn float_at_least(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| unsafe { vcgeq_f32(a, b) })
    }

    #[inline(always)]
    fn float_equal(self, other: Self) -> Self {
        self.zip_floats(other, |a, b| unsafe { vceqq_f32(a, b) })
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let low = |a: Self, b: Self| a.zip(b, |a, b| unsafe { vzip1q_u32(a, b) });
        let high = |a: Self, b: Self| a.zip(b, |a, b| unsafe { vzip2q_u32(a, b) });
        let (low_ac, low_bd, high_ac, high_bd) = (low(a, c), low(b, d), high(a, c), high(b, d));
        [low(low_ac, low_bd), high(low_ac, low_bd), low(high_ac, high_bd), high(high_ac, high_bd)]
    }

    #[inline(always)]
    fn pick(self, words: &[u32; 4]) -> Self {
        let bytes = unsafe { vld1q_u8(words.as_ptr().cast()) };
        Self(self.0.map(|control| unsafe { vreinterpretq_u32_u8(vqtbl1q_u8(bytes, vreinterpretq_u8_u32(control))) }))
    }
}
