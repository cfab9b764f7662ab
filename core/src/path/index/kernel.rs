//! The min-plus arithmetic that the hierarchy spends its time in: AVX2 where the processor has it.

use bytemuck::{Pod, Zeroable};

/// The distance of what is out of reach. No value is higher, so a sum of two never wraps.
pub(super) const FAR: u32 = i32::MAX as u32;

pub(super) const LANES: usize = 8;

/// Eight distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Block(pub [u32; LANES]);

impl Block {
    pub const FAR: Self = Self([FAR; LANES]);
}

#[inline]
pub(super) fn lanes(blocks: &[Block]) -> &[u32] {
    bytemuck::cast_slice(blocks)
}

#[inline]
pub(super) fn lanes_mut(blocks: &mut [Block]) -> &mut [u32] {
    bytemuck::cast_slice_mut(blocks)
}

/// Lowers each of `best` to the least `weight + row` over the weights and the rows of `matrix`, which
/// are as long as `best`.
#[inline]
pub(super) fn lower(best: &mut [Block], matrix: &[Block], weights: impl Iterator<Item = u32> + Clone) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[expect(unsafe_code, reason = "a vector kernel")]
        // SAFETY: the processor has AVX2, as was just checked.
        return unsafe { avx2::lower(best, matrix, weights) };
    }
    lower_portably(best, matrix, weights);
}

/// Asks the processor to start loading an item, which need not exist.
#[inline]
pub(in crate::path) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "a processor hint")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

fn lower_portably(best: &mut [Block], matrix: &[Block], weights: impl Iterator<Item = u32>) {
    for (row, weight) in matrix.chunks_exact(best.len().max(1)).zip(weights) {
        for (best, &distance) in lanes_mut(best).iter_mut().zip(lanes(row)) {
            *best = (*best).min(distance + weight);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_add_epi32, _mm256_min_epu32, _mm256_set1_epi32};

    use super::Block;

    /// Goes down the matrix in strips of columns whose minima stay in registers.
    #[target_feature(enable = "avx2")]
    pub fn lower(best: &mut [Block], matrix: &[Block], weights: impl Iterator<Item = u32> + Clone) {
        let mut column = 0;
        while column < best.len() {
            let weights = weights.clone();
            column += match best.len() - column {
                1 => strip::<1>(best, column, matrix, weights),
                2 => strip::<2>(best, column, matrix, weights),
                3 => strip::<3>(best, column, matrix, weights),
                4 => strip::<4>(best, column, matrix, weights),
                5 => strip::<5>(best, column, matrix, weights),
                6 => strip::<6>(best, column, matrix, weights),
                7 => strip::<7>(best, column, matrix, weights),
                _ => strip::<8>(best, column, matrix, weights),
            };
        }
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn strip<const WIDTH: usize>(
        best: &mut [Block],
        column: usize,
        mut matrix: &[Block],
        weights: impl Iterator<Item = u32>,
    ) -> usize {
        let stride = best.len();
        let best = &mut best[column..column + WIDTH];
        let mut least: [__m256i; WIDTH] = std::array::from_fn(|at| bytemuck::cast(best[at]));
        for weight in weights {
            let Some((row, rest)) = matrix.split_at_checked(stride) else { break };
            let weight = _mm256_set1_epi32(weight as i32);
            for (least, &block) in least.iter_mut().zip(&row[column..column + WIDTH]) {
                *least = _mm256_min_epu32(*least, _mm256_add_epi32(bytemuck::cast(block), weight));
            }
            matrix = rest;
        }
        best.iter_mut().zip(least).for_each(|(best, least)| *best = bytemuck::cast(least));
        WIDTH
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn the_chosen_kernel_equals_the_portable_one_at_every_width() {
        let mut random = Random::new(1);
        let mut draw = || if random.below(4) == 0 { FAR } else { random.below(FAR.into()) as u32 };
        for (width, rows) in (0..20).flat_map(|width| [(width, 0), (width, 1), (width, 5)]) {
            let weights: Vec<u32> = (0..rows).map(|_| draw()).collect();
            let blocks: Vec<Block> = (0..width * (rows + 1)).map(|_| Block([(); LANES].map(|()| draw()))).collect();
            let (mut chosen, mut portable) = (blocks[..width].to_vec(), blocks[..width].to_vec());
            lower(&mut chosen, &blocks[width..], weights.iter().copied());
            lower_portably(&mut portable, &blocks[width..], weights.iter().copied());
            assert_eq!(chosen, portable);
        }
    }
}
