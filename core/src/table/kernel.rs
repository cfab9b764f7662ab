//! Vector loops for operands and results of one scale. [`apply_exactly`] is their plain twin, and does the rest.

use super::arithmetic::{Operation, Scales, apply_exactly, each};

/// Replaces each of `lanes` by `itself operation right`. No divisor is zero.
pub(super) fn apply(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[expect(unsafe_code, reason = "a vector kernel")]
        // SAFETY: the processor has AVX2, as was just checked.
        return unsafe { avx2::apply(operation, lanes, rights, scales) };
    }
    apply_in_64_bits(operation, lanes, rights, scales);
}

/// Loops that the compiler vectorises, for whichever instructions the caller has.
#[inline(always)]
fn apply_in_64_bits(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
    let (alike, one) = (scales.left == scales.right, 1 << scales.result);
    let keeps_scale = alike && scales.left == scales.result;
    match operation {
        Operation::Copy if keeps_scale => {}
        Operation::Add if keeps_scale => each(lanes, rights, i64::saturating_add),
        Operation::Subtract if keeps_scale => each(lanes, rights, i64::saturating_sub),
        Operation::Min if keeps_scale => each(lanes, rights, i64::min),
        Operation::Max if keeps_scale => each(lanes, rights, i64::max),
        Operation::IsLess if alike => each(lanes, rights, |left, right| if left < right { one } else { 0 }),
        Operation::IsEqual if alike => each(lanes, rights, |left, right| if left == right { one } else { 0 }),
        _ => apply_exactly(operation, lanes, rights, scales),
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Operation, Scales, apply_exactly, apply_in_64_bits};

    const ALL_FIXED: Scales = Scales { left: 32, right: 32, result: 32 };
    /// The lanes that share one check for overflow.
    const GROUP: usize = 16;

    #[target_feature(enable = "avx2")]
    pub fn apply(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
        if (operation, scales) != (Operation::Multiply, ALL_FIXED) {
            return apply_in_64_bits(operation, lanes, rights, scales);
        }
        let groups = lanes.as_chunks_mut().0.iter_mut().zip(rights.as_chunks().0);
        let done = GROUP * groups.map_while(|(lanes, rights)| multiply(lanes, rights)).count();
        apply_exactly(operation, &mut lanes[done..], &rights[done..], scales);
    }

    /// Multiplies by halves of 32 bits, unless a factor is negative or a factor or a product is huge.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn multiply(lanes: &mut [i64; GROUP], rights: &[i64; GROUP]) -> Option<()> {
        let (mut products, rights): ([__m256i; GROUP / 4], [__m256i; GROUP / 4]) = (cast(*lanes), cast(*rights));
        let (mut below_2_62, mut below_2_30) = (_mm256_setzero_si256(), _mm256_setzero_si256());
        for (product, right) in products.iter_mut().zip(rights) {
            let left = *product;
            let (left_whole, right_whole) = (_mm256_srli_epi64::<32>(left), _mm256_srli_epi64::<32>(right));
            let wholes = _mm256_mul_epu32(left_whole, right_whole);
            let crossed = _mm256_add_epi64(_mm256_mul_epu32(left_whole, right), _mm256_mul_epu32(left, right_whole));
            let rest = _mm256_add_epi64(crossed, _mm256_srli_epi64::<32>(_mm256_mul_epu32(left, right)));
            *product = _mm256_add_epi64(_mm256_slli_epi64::<32>(wholes), rest);
            below_2_62 = _mm256_or_si256(below_2_62, _mm256_or_si256(rest, _mm256_or_si256(left, right)));
            below_2_30 = _mm256_or_si256(below_2_30, wholes);
        }
        let excess = _mm256_or_si256(_mm256_srli_epi64::<62>(below_2_62), _mm256_srli_epi64::<30>(below_2_30));
        (_mm256_testz_si256(excess, excess) != 0).then(|| *lanes = cast(products))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn every_loop_equals_the_exact_one_at_every_size_of_number() {
        use Operation::*;
        let mut random = Random::new(5);
        let sizes = (0..64).flat_map(|left| (0..64).step_by(3).map(move |right| (left, (left + right) % 64)));
        for (round, (left_shift, right_shift)) in sizes.enumerate() {
            let mut draw = |shift: u32| -> Vec<i64> {
                let mut lanes: Vec<i64> = (0..37).map(|_| (random.next_u64() >> shift) as i64 | 1).collect();
                if random.below(4) == 0 {
                    let lane = &mut lanes[random.below(37) as usize];
                    *lane = [-*lane, i64::MIN, i64::MAX][random.below(3) as usize];
                }
                lanes
            };
            let (lefts, rights) = (draw(left_shift), draw(right_shift));
            let bit = |at: usize| (round >> at & 1) as u32 * 32;
            let mixed = Scales { left: bit(0), right: bit(1), result: bit(2) };
            for scales in [Scales { left: 32, right: 32, result: 32 }, mixed] {
                for operation in [Copy, Add, Subtract, Multiply, Divide, Min, Max, IsLess, IsEqual] {
                    let [exact, chosen, portable] = [apply_exactly, apply, apply_in_64_bits].map(|way| {
                        let mut lanes = lefts.clone();
                        way(operation, &mut lanes, &rights, scales);
                        lanes
                    });
                    assert!(chosen == exact && portable == exact, "{operation:?} {scales:?} {lefts:?} {rights:?}");
                }
            }
        }
    }
}
