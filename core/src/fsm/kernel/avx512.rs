//! The sliced kernel in AVX-512, whose comparisons produce bit masks directly. The other kernels gain nothing from it.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_mut};

use super::batch::CHUNK;
use super::circuit::{Circuit, Test};
use super::planes::{BLOCK, Movers, Plane, Slicer, WORDS};
use super::{Batch, Report};
use crate::fsm::definition::Operator;

const LANES: usize = 16;
/// This many vectors stay in registers for all the tests of an input, since an unaligned load costs as much as two.
const HELD: usize = 16;

/// Private, so that it is used only by the function here that enables AVX-512.
struct Avx512;

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi1,bmi2,popcnt")]
pub(super) fn step_sliced(batch: &Batch<'_>, circuit: &Circuit, elapsed: u32, report: Report<'_>) {
    super::sliced::step::<Avx512>(batch, circuit, elapsed, report);
}

// SAFETY, for every block below that says no more: the intrinsics cannot fault, and AVX-512 is there.
impl Slicer for Avx512 {
    #[inline(always)]
    unsafe fn run_tests(tests: &[(Test, usize)], values: *const [u32; BLOCK], count: usize, planes: &mut [Plane]) {
        for group in 0..count.min(BLOCK).div_ceil(HELD * LANES) {
            // SAFETY: the group lies within the block.
            let held = unsafe { values.cast::<[__m512i; HELD]>().add(group).read_unaligned() };
            for &(test, plane) in tests {
                let masks = &mut cast_mut::<_, [[u16; HELD]; BLOCK / HELD / LANES]>(&mut planes[plane].0)[group];
                macro_rules! each {
                    ($compare:expr, $word:expr) => {{
                        let other = unsafe { _mm512_set1_epi32($word.cast_signed()) };
                        for (mask, value) in masks.iter_mut().zip(held) {
                            // Volatile, since the compiler would otherwise gather the masks in a vector, which is
                            // slower.
                            unsafe { std::ptr::write_volatile(mask, $compare(cast(value), cast(other))) };
                        }
                    }};
                }
                match test {
                    Test::Has(bit) => each!(_mm512_test_epi32_mask, bit),
                    Test::AtLeast(least) => each!(_mm512_cmpge_epu32_mask, least),
                    Test::Compare(operator, threshold) => match (operator, threshold.to_bits()) {
                        (Operator::Less, word) => each!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>, word),
                        (Operator::LessOrEqual, word) => each!(_mm512_cmp_ps_mask::<_CMP_LE_OQ>, word),
                        (Operator::Greater, word) => each!(_mm512_cmp_ps_mask::<_CMP_GT_OQ>, word),
                        (Operator::GreaterOrEqual, word) => each!(_mm512_cmp_ps_mask::<_CMP_GE_OQ>, word),
                        (Operator::Equal, word) => each!(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>, word),
                        (Operator::NotEqual, word) => each!(_mm512_cmp_ps_mask::<_CMP_NEQ_OQ>, word),
                    },
                }
            }
        }
    }

    #[inline(always)]
    fn put_in_order(_: &mut Plane) {}

    #[inline(always)]
    fn list(moving: &Plane, choices: &[Plane], movers: &mut Movers) -> usize {
        /// Most words have at most this many moving agents, and a short store is much cheaper than a full one.
        const FEW: usize = 16;
        let in_turn: __m512i = cast::<[u8; CHUNK], _>(std::array::from_fn(|position| position as u8));
        let mut spelt = [unsafe { _mm512_setzero_si512() }; WORDS];
        for (bit, plane) in choices.iter().enumerate() {
            let bit = unsafe { _mm512_set1_epi8(1 << bit) };
            for (bytes, word) in spelt.iter_mut().zip(&plane.0) {
                // Volatile, so that the word goes straight into a mask and not by way of a vector.
                *bytes = unsafe { _mm512_mask_add_epi8(*bytes, std::ptr::read_volatile(word), *bytes, bit) };
            }
        }
        let mut count = 0;
        for ((first, &bits), bytes) in (0..).step_by(CHUNK).zip(&moving.0).zip(spelt) {
            let end = count + bits.count_ones() as usize;
            let choices: [[u8; FEW]; 4] = cast(unsafe { _mm512_maskz_compress_epi8(bits, bytes) });
            let offsets: [__m128i; 4] = cast(unsafe { _mm512_maskz_compress_epi8(bits, in_turn) });
            for (choices, offsets) in choices.into_iter().zip(offsets) {
                let positions = unsafe { _mm256_add_epi16(_mm256_cvtepu8_epi16(offsets), _mm256_set1_epi16(first)) };
                movers.positions[count..count + FEW].copy_from_slice(&cast::<_, [u16; FEW]>(positions));
                movers.choices[count..count + FEW].copy_from_slice(&choices);
                count += FEW;
                if count >= end {
                    break;
                }
            }
            count = end;
        }
        count
    }
}
