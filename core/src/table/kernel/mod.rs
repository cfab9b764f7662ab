//! The vector loops of the column operations.
#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "vector instructions"))]

mod places;
#[cfg(target_arch = "x86_64")]
mod products;

pub(super) use places::{add_up, fetch};

use super::arithmetic::{Operation, Scales, apply_exactly, each, is_rounded};

/// Computes `lanes[i] = lanes[i] operation rights[i]`. No divisor may be zero.
///
/// The fast loops are for the common mixes of scales. [`apply_exactly`] is their reference, and does the rest.
pub(super) fn apply(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
    #[cfg(target_arch = "x86_64")]
    if crate::base::cpu::has_avx512() {
        // SAFETY: the processor has AVX-512.
        return unsafe { x86::by_avx512(operation, lanes, rights, scales) };
    } else if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { x86::by_avx2(operation, lanes, rights, scales) };
    }
    apply_in_64_bits(operation, lanes, rights, scales);
}

/// Sets each cell from a value, in the widest loop that the compiler can make of `convert`.
pub(super) fn convert<T: Copy, C>(cells: &mut [C], values: &[T], convert: impl Fn(T) -> C) {
    #[inline(always)]
    fn each<T: Copy, C>(cells: &mut [C], values: &[T], convert: impl Fn(T) -> C) {
        cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell = convert(value));
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn by_avx2<T: Copy, C>(cells: &mut [C], values: &[T], convert: impl Fn(T) -> C) {
            each(cells, values, convert);
        }
        // SAFETY: the processor has AVX2.
        return unsafe { by_avx2(cells, values, convert) };
    }
    each(cells, values, convert);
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
        Operation::Multiply if scales == COUNT_BY_FACTOR && are_small(lanes) => each(lanes, rights, scale_count),
        Operation::Multiply if scales == FACTOR_BY_COUNT && are_small(rights) => {
            each(lanes, rights, |factor, count| scale_count(count, factor));
        }
        _ => apply_exactly(operation, lanes, rights, scales),
    }
}

const COUNT_BY_FACTOR: Scales = Scales { left: 0, right: 32, result: 0 };
const FACTOR_BY_COUNT: Scales = Scales { left: 32, right: 0, result: 0 };

/// Whether every count fits 32 bits with its sign.
#[inline(always)]
fn are_small(counts: &[i64]) -> bool {
    counts.iter().fold(0, |any, &count| any | count.wrapping_add(1 << 31)) >> 32 == 0
}

/// A count of 32 bits times a fixed-point factor, as a whole number. Neither half of the product can overflow.
#[inline(always)]
fn scale_count(count: i64, factor: i64) -> i64 {
    let count = i64::from(count as i32);
    let allowance = if is_rounded(factor, 32) { (count.abs() - 1).max(0) } else { 0 };
    count * (factor >> 32) + ((count * i64::from(factor as u32) + allowance) >> 32)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Operation, Scales, apply_exactly, apply_in_64_bits, products};

    const FIXED_PRODUCT: (Operation, Scales) = (Operation::Multiply, Scales { left: 32, right: 32, result: 32 });

    #[target_feature(enable = "avx2")]
    pub fn by_avx2(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
        if (operation, scales) != FIXED_PRODUCT {
            return apply_in_64_bits(operation, lanes, rights, scales);
        }
        let done = products::by_avx2(lanes, rights);
        apply_exactly(operation, &mut lanes[done..], &rights[done..], scales);
    }

    #[target_feature(enable = "avx512f,avx512dq")]
    pub fn by_avx512(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
        if (operation, scales) != FIXED_PRODUCT {
            return apply_in_64_bits(operation, lanes, rights, scales);
        }
        let done = products::by_avx512(lanes, rights);
        apply_exactly(operation, &mut lanes[done..], &rights[done..], scales);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    type KernelFn = fn(Operation, &mut [i64], &[i64], Scales);

    /// The implementations that this processor can run.
    fn ways() -> Vec<KernelFn> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            let narrow: KernelFn =
                |operation, lanes, rights, scales| unsafe { x86::by_avx2(operation, lanes, rights, scales) };
            return vec![apply, apply_in_64_bits, narrow];
        }
        vec![apply, apply_in_64_bits]
    }

    #[test]
    fn every_loop_equals_the_exact_one_at_every_size_of_number() {
        use Operation::*;
        let mut random = Random::new(5);
        let sizes = (0..64).flat_map(|left| (0..64).map(move |right| (left, right)));
        for (round, (left_shift, right_shift)) in sizes.enumerate() {
            let mut draw = |shift: u32| -> Vec<i64> {
                let mut lanes: Vec<i64> = (0..70).map(|_| (random.next_u64() >> shift) as i64 | 1).collect();
                if random.below(4) == 0 {
                    let lane = &mut lanes[random.below(70) as usize];
                    *lane = [-*lane, i64::MIN, i64::MAX][random.below(3) as usize];
                }
                lanes
            };
            let (lefts, rights) = (draw(left_shift), draw(right_shift));
            let bit = |at: usize| (round >> at & 1) as u32 * 32;
            let mixed = Scales { left: bit(0), right: bit(1), result: bit(2) };
            for scales in [Scales { left: 32, right: 32, result: 32 }, COUNT_BY_FACTOR, FACTOR_BY_COUNT, mixed] {
                for operation in [Copy, Add, Subtract, Multiply, Divide, Min, Max, IsLess, IsEqual] {
                    let run = |way: KernelFn| {
                        let mut lanes = lefts.clone();
                        way(operation, &mut lanes, &rights, scales);
                        lanes
                    };
                    let exact = run(apply_exactly);
                    assert!(
                        ways().into_iter().all(|way| run(way) == exact),
                        "{operation:?} {scales:?} {lefts:?} {rights:?}"
                    );
                }
            }
        }
    }
}
