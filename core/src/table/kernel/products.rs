//! Fixed-point products on x86-64, built from 32-bit halves.
//!
//! Each function multiplies a group of lanes at a time, stops at a group with a negative factor or a product near the
//! end of the range, and returns how many lanes it has done.

use std::arch::x86_64::*;

use bytemuck::cast;

/// The vectors that share one check of their sizes.
const GROUP: usize = 4;
/// The overflow check: the product of a group's integer parts, each with its lowest bit set, must have none of these
/// bits. The product of the parts rounded up is then at most 2^31.
const TOO_LARGE: i64 = -1 << 29;

#[target_feature(enable = "avx2")]
pub fn by_avx2(lanes: &mut [i64], rights: &[i64]) -> usize {
    let mut done = with_a_rate(lanes, rights, |left, right| (left, right));
    done += with_a_rate(&mut lanes[done..], &rights[done..], |left, right| (right, left));
    done + with_any_factors(&mut lanes[done..], &rights[done..])
}

/// Most factors in an economy are rates, below 2, and those need half the multiplications. `amount_and_rate` says
/// which side is which.
#[target_feature(enable = "avx2")]
fn with_a_rate(
    lanes: &mut [i64],
    rights: &[i64],
    amount_and_rate: impl Fn(__m256i, __m256i) -> (__m256i, __m256i),
) -> usize {
    let whole_in_both_halves = |bits| _mm256_shuffle_epi32::<0b11_11_01_01>(bits);
    let multiply = |(lanes, rights): (&mut [i64; GROUP * 4], &[i64; GROUP * 4])| {
        let (lanes, rights) = (lanes.as_chunks_mut::<4>().0, rights.as_chunks::<4>().0);
        let (mut any_amount, mut any_rate) = (_mm256_setzero_si256(), _mm256_setzero_si256());
        for (&left, &right) in lanes.iter().zip(rights) {
            let (amount, rate) = amount_and_rate(cast(left), cast(right));
            (any_amount, any_rate) = (_mm256_or_si256(any_amount, amount), _mm256_or_si256(any_rate, rate));
        }
        let excess = _mm256_or_si256(_mm256_srli_epi64::<62>(any_amount), _mm256_srli_epi64::<33>(any_rate));
        (_mm256_testz_si256(excess, excess) != 0).then_some(())?;
        for (lane, &right) in lanes.iter_mut().zip(rights) {
            let (amount, rate) = amount_and_rate(cast(*lane), cast(right));
            let once = _mm256_sign_epi32(amount, whole_in_both_halves(rate));
            let most = _mm256_add_epi64(once, _mm256_mul_epu32(whole_in_both_halves(amount), rate));
            *lane = cast(_mm256_add_epi64(most, _mm256_srli_epi64::<32>(_mm256_mul_epu32(amount, rate))));
        }
        Some(())
    };
    GROUP * 4 * lanes.as_chunks_mut().0.iter_mut().zip(rights.as_chunks().0).map_while(multiply).count()
}

#[target_feature(enable = "avx2")]
fn with_any_factors(lanes: &mut [i64], rights: &[i64]) -> usize {
    let whole = |bits| _mm256_srli_epi64::<32>(bits);
    let multiply = |(lanes, rights): (&mut [i64; GROUP * 4], &[i64; GROUP * 4])| {
        let (lanes, rights) = (lanes.as_chunks_mut::<4>().0, rights.as_chunks::<4>().0);
        let (mut any_left, mut any_right) = (_mm256_set1_epi64x(1 << 32), _mm256_set1_epi64x(1 << 32));
        for (&left, &right) in lanes.iter().zip(rights) {
            (any_left, any_right) = (_mm256_or_si256(any_left, cast(left)), _mm256_or_si256(any_right, cast(right)));
        }
        let size = _mm256_mul_epu32(whole(any_left), whole(any_right));
        (_mm256_testz_si256(size, _mm256_set1_epi64x(TOO_LARGE)) != 0).then_some(())?;
        for (lane, &right) in lanes.iter_mut().zip(rights) {
            let (left, right) = (cast(*lane), cast(right));
            let wholes = _mm256_slli_epi64::<32>(_mm256_mul_epu32(whole(left), whole(right)));
            let crossed = _mm256_add_epi64(_mm256_mul_epu32(whole(left), right), _mm256_mul_epu32(left, whole(right)));
            *lane = cast(_mm256_add_epi64(_mm256_add_epi64(wholes, crossed), whole(_mm256_mul_epu32(left, right))));
        }
        Some(())
    };
    GROUP * 4 * lanes.as_chunks_mut().0.iter_mut().zip(rights.as_chunks().0).map_while(multiply).count()
}

#[target_feature(enable = "avx512f,avx512dq")]
pub fn by_avx512(lanes: &mut [i64], rights: &[i64]) -> usize {
    let whole = |bits| _mm512_srli_epi64::<32>(bits);
    let multiply = |(lanes, rights): (&mut [i64; GROUP * 8], &[i64; GROUP * 8])| {
        let (lanes, rights) = (lanes.as_chunks_mut::<8>().0, rights.as_chunks::<8>().0);
        let (mut any_left, mut any_right) = (_mm512_set1_epi64(1 << 32), _mm512_set1_epi64(1 << 32));
        for (&left, &right) in lanes.iter().zip(rights) {
            (any_left, any_right) = (_mm512_or_si512(any_left, cast(left)), _mm512_or_si512(any_right, cast(right)));
        }
        let size = _mm512_mul_epu32(whole(any_left), whole(any_right));
        (_mm512_test_epi64_mask(size, _mm512_set1_epi64(TOO_LARGE)) == 0).then_some(())?;
        for (lane, &right) in lanes.iter_mut().zip(rights) {
            let (left, right) = (cast(*lane), cast(right));
            let most = _mm512_add_epi64(_mm512_mullo_epi64(whole(left), right), _mm512_mul_epu32(left, whole(right)));
            *lane = cast(_mm512_add_epi64(most, whole(_mm512_mul_epu32(left, right))));
        }
        Some(())
    };
    GROUP * 8 * lanes.as_chunks_mut().0.iter_mut().zip(rights.as_chunks().0).map_while(multiply).count()
}
