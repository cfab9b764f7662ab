//! Straight walks. They answer most requests on open ground with no search, and straighten what searches find.

use super::costs::{Costs, MOST};
use crate::base::Fixed;

impl Costs {
    /// Walks to `to` in the fewest steps, over cells that all cost `bits`, and as near to the straight line as they
    /// allow. It never turns back, so it may fail where there is such a walk. Appends the cells after `from`, and
    /// gives the cost.
    #[inline]
    pub(super) fn walk<const N: usize>(&self, from: u32, to: u32, bits: u64, cells: &mut Vec<u32>) -> Option<u64> {
        let offset = self.shape.offset(self.shape.point(from), self.shape.point(to));
        let [(first, firsts), (second, seconds)] = self.shape.layout().legs(offset);
        let (mut cell, mut left, mut lean) = (from, [firsts, seconds], seconds - firsts);
        let (costs, directions) = (self.cells(), [first, second, second % 4, (second + 1) % 4].map(usize::from));
        // Between two squares of a grid that does not wrap, no step can leave the grid.
        let strides = (N != 6 && self.shape.is_plain()).then(|| directions.map(|to| self.strides[0][to]));
        cells.reserve((firsts + seconds) as usize);
        for _ in 0..firsts + seconds {
            let toward = |which: usize| match strides {
                Some(strides) => cell.wrapping_add_signed(strides[which]),
                None => self.around::<N>(cell)[directions[which]],
            };
            let try_leg = |leg: usize| {
                let has_room = || N != 8 || leg == 0 || (2..4).all(|side| costs[toward(side) as usize] >= Fixed::ZERO);
                Some(toward(leg)).filter(|&next| {
                    left[leg] > 0 && next != cell && costs[next as usize].to_bits() as u64 == bits && has_room()
                })
            };
            let nearer = usize::from(lean > 0);
            let (leg, next) =
                try_leg(nearer).map(|next| (nearer, next)).or_else(|| Some((1 - nearer, try_leg(1 - nearer)?)))?;
            (cell, lean) = (next, lean + 2 * [seconds, -firsts][leg]);
            left[leg] -= 1;
            cells.push(cell);
        }
        let cost = |direction, count: i32| self.priced(bits, direction).saturating_mul(count as u64).min(MOST);
        Some((cost(first, firsts) + cost(second, seconds)).min(MOST))
    }

    /// Straightens each stretch of a shortest path that keeps to two directions and one cost. `directions` has the
    /// last steps of the path, and only those are changed.
    pub(super) fn straighten<const N: usize>(&self, cells: &mut Vec<u32>, directions: &[u8]) {
        let (first, mut start) = (cells.len() - 1 - directions.len(), 0);
        while start < directions.len() {
            let (bits, mut used, mut end) = (self.bits(cells[first + start + 1]), 0u32, start);
            while end < directions.len()
                && self.bits(cells[first + end + 1]) == bits
                && are_adjacent::<N>(used | 1 << directions[end])
            {
                used |= 1 << directions[end];
                end += 1;
            }
            // Over cells that cost nothing, a new stretch could cross the rest of the path.
            if !used.is_power_of_two() && bits > 0 {
                self.straighten_stretch::<N>(cells, first + start, first + end, bits);
            }
            start = end;
        }
    }

    fn straighten_stretch<const N: usize>(&self, cells: &mut Vec<u32>, start: usize, end: usize, bits: u64) {
        if end - start < 4 {
            return;
        }
        let length = cells.len();
        let is_straight =
            self.walk::<N>(cells[start], cells[end], bits, cells).is_some() && cells.len() - length == end - start;
        if is_straight {
            cells.copy_within(length.., start + 1);
        }
        cells.truncate(length);
        if !is_straight {
            let middle = start.midpoint(end);
            self.straighten_stretch::<N>(cells, start, middle, bits);
            self.straighten_stretch::<N>(cells, middle, end, bits);
        }
    }
}

/// Whether a set of directions has one member, or two that lie side by side.
#[inline]
fn are_adjacent<const N: usize>(set: u32) -> bool {
    let (low, high) = (set.trailing_zeros() as usize, set.ilog2() as usize);
    let are_neighbours =
        if N == 8 { low < 4 && high >= 4 && (low + 8 - high) % 4 <= 1 } else { high - low == 1 || high - low == N - 1 };
    low == high || (set == 1 << low | 1 << high && are_neighbours)
}
