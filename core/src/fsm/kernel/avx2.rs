//! Lanes in one AVX2 register.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::lanes::{LANES, Lanes};
use super::{Batch, Report};

/// Private, so that it is used only by the functions here that enable AVX2.
#[derive(Clone, Copy)]
struct Avx2(__m256i);

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2")]
pub(super) fn state_range(batch: &Batch<'_>) -> (u32, u32) {
    batch.state_range()
}

#[target_feature(enable = "avx2")]
pub(super) fn step_by_lookup(batch: &Batch<'_>, table: &super::lookup::Lookup, elapsed: u32, report: Report<'_>) {
    table.step::<Avx2>(batch, elapsed, report);
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn step_sliced(batch: &Batch<'_>, circuit: &super::circuit::Circuit, elapsed: u32, report: Report<'_>) {
    super::sliced::step::<super::planes::ByLanes<Avx2>>(batch, circuit, elapsed, report);
}

#[target_feature(enable = "avx2")]
pub(super) fn step_grouped(batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
    super::grouped::step::<Avx2>(batch, elapsed, report);
}

// SAFETY, for every block below: the intrinsics cannot fault, and AVX2 is there.
impl Avx2 {
    /// Each lane saturated to a signed byte.
    #[inline(always)]
    fn bytes_by_halves([a, b, c, d]: [Self; 4]) -> __m256i {
        unsafe { _mm256_packs_epi16(_mm256_packs_epi32(a.0, b.0), _mm256_packs_epi32(c.0, d.0)) }
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn from_lanes(words: [u32; LANES]) -> Self {
        let [a, b, c, d, e, f, g, h] = words.map(u32::cast_signed);
        Self(unsafe { _mm256_setr_epi32(a, b, c, d, e, f, g, h) })
    }

    #[inline(always)]
    fn from_halves(low: [u32; 4], high: [u32; 4]) -> Self {
        Self(unsafe { _mm256_set_m128i(cast(high), cast(low)) })
    }

    #[inline(always)]
    fn to_halves(self) -> [[u32; 4]; 2] {
        unsafe { [cast(_mm256_castsi256_si128(self.0)), cast(_mm256_extracti128_si256::<1>(self.0))] }
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self::from_words([word; LANES])
    }

    #[inline(always)]
    fn from_words(words: [u32; LANES]) -> Self {
        Self(cast(words))
    }

    #[inline(always)]
    fn to_words(self) -> [u32; LANES] {
        cast(self.0)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self(unsafe { _mm256_cmpgt_epi32(other.0, self.0) })
    }

    #[inline(always)]
    fn has(self, bit: u32) -> Self {
        Self(unsafe { _mm256_cmpeq_epi32(self.and(Self::splat(bit)).0, Self::splat(bit).0) })
    }

    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self(cast(unsafe { _mm256_blendv_ps(cast(if_clear.0), cast(if_set.0), cast(self.0)) }))
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        unsafe { _mm256_movemask_ps(cast(self.0)) }.cast_unsigned()
    }

    #[inline(always)]
    fn bits_by_halves(masks: [Self; 4]) -> u32 {
        unsafe { _mm256_movemask_epi8(Self::bytes_by_halves(masks)) }.cast_unsigned()
    }

    #[inline(always)]
    fn bit_by_halves(values: [Self; 4], bit: u32) -> u32 {
        let to_the_top = unsafe { _mm_cvtsi32_si128(7 - bit.cast_signed()) };
        unsafe { _mm256_movemask_epi8(_mm256_sll_epi16(Self::bytes_by_halves(values), to_the_top)) }.cast_unsigned()
    }

    #[inline(always)]
    fn order_key(self) -> Self {
        Self(unsafe { _mm256_xor_si256(self.0, _mm256_srli_epi32::<1>(_mm256_srai_epi32::<31>(self.0))) })
    }

    #[inline(always)]
    fn float_add(self, other: Self) -> Self {
        Self(cast(unsafe { _mm256_add_ps(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn float_multiply(self, other: Self) -> Self {
        Self(cast(unsafe { _mm256_mul_ps(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn float_greater(self, other: Self) -> Self {
        Self(cast(unsafe { _mm256_cmp_ps::<_CMP_GT_OQ>(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn float_at_least(self, other: Self) -> Self {
        Self(cast(unsafe { _mm256_cmp_ps::<_CMP_GE_OQ>(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn float_equal(self, other: Self) -> Self {
        Self(cast(unsafe { _mm256_cmp_ps::<_CMP_EQ_OQ>(cast(self.0), cast(other.0)) }))
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        unsafe {
            let (low_ab, high_ab) = (_mm256_unpacklo_epi32(a.0, b.0), _mm256_unpackhi_epi32(a.0, b.0));
            let (low_cd, high_cd) = (_mm256_unpacklo_epi32(c.0, d.0), _mm256_unpackhi_epi32(c.0, d.0));
            [
                Self(_mm256_unpacklo_epi64(low_ab, low_cd)),
                Self(_mm256_unpackhi_epi64(low_ab, low_cd)),
                Self(_mm256_unpacklo_epi64(high_ab, high_cd)),
                Self(_mm256_unpackhi_epi64(high_ab, high_cd)),
            ]
        }
    }

    #[inline(always)]
    fn pick(self, words: &[u32; 4]) -> Self {
        Self(unsafe { _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(*words)), self.0) })
    }
}
