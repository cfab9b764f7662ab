//! The total order on paths. Replays depend on it, so it never changes.
//!
//! Of two paths with the same ends, the better has:
//! 1. the lower cost;
//! 2. then the lower sum of [`tie_break`] over its steps;
//! 3. then, reading both from the goal backwards, the lower province id where they first differ.
//!
//! No tie-break is zero, so the best path never loops, even over free edges. Each part of a best path
//! is itself a best path, which is what lets searches in either direction agree.

use crate::base::hash::mix;
use crate::map::{ProvinceId, limits};

const TIE_BREAK_BITS: u32 = 20;
const INDEX_BITS: u32 = 64 - TIE_BREAK_BITS - 22;

// A path has fewer steps than the map has provinces, so a sum and an index share one word.
const _: () = assert!(limits::PROVINCES <= 1 << INDEX_BITS && limits::PROVINCES <= 1 << 22);

/// A step's weight among paths of equal cost: from 1 to 2^20.
#[inline]
pub fn tie_break(from: ProvinceId, to: ProvinceId) -> u32 {
    1 + (mix(u64::from(from) << 32 | u64::from(to)) >> (64 - TIE_BREAK_BITS)) as u32
}

/// A sum of tie-breaks and a province's index, ordered by the sum first. Indexes ascend with ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Tie(pub u64);

impl Tie {
    #[inline]
    pub fn new(sum: u64, province: u32) -> Self {
        Self(sum << INDEX_BITS | u64::from(province))
    }

    #[inline]
    pub fn sum(self) -> u64 {
        self.0 >> INDEX_BITS
    }

    #[inline]
    pub fn province(self) -> u32 {
        self.0 as u32 & ((1 << INDEX_BITS) - 1)
    }
}
