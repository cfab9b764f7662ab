//! Paths on squares that all cost the same, and do not wrap.

mod bits;
mod dead_ends;
mod jumps;

pub(super) use dead_ends::DeadEnds;
pub(super) use jumps::Jumps;

use super::costs::{Costs, MOST, up_to_date};
use super::search::Scratch;
use jumps::JumpSearch;

/// Expanding a corner takes about as long as settling this many cells in a plain search.
const CELLS_PER_CORNER: u32 = 8;

impl Costs {
    /// The cost of every open cell, if [`find_uniform`](Self::find_uniform) can be used. No sum of it may overflow,
    /// and a diagonal must cost more than one straight step and less than two.
    #[inline]
    pub(super) fn uniform_cost(&self) -> Option<u64> {
        self.only_cost().filter(|bits| self.shape.is_plain() && (4..MOST >> 26).contains(bits))
    }

    /// Leaves a shortest path between two open cells in the scratch, and gives its cost.
    pub(super) fn find_uniform<const N: usize>(
        &self,
        scratch: &mut Scratch,
        from: u32,
        to: u32,
        unit: u64,
    ) -> Option<u64> {
        let core = up_to_date(&self.dead_ends, DeadEnds::is_current, |dead_ends| dead_ends.repair(self));
        let Scratch { cells, ending, directions, jumps, .. } = scratch;
        for (cell, cells) in [(from, &mut *cells), (to, &mut *ending)] {
            cells.clear();
            core.climb(cell, self.shape.width(), cells);
        }
        // If both ends are in one tree, their ways meet on the way up.
        let shared = cells.iter().rev().zip(ending.iter().rev()).take_while(|(a, b)| a == b).count();
        cells.truncate(cells.len() - shared.saturating_sub(1));
        ending.truncate(ending.len() - shared.saturating_sub(1));
        let (start, goal) = (cells[cells.len() - 1], ending.pop()?);
        let mut cost = unit * (cells.len() - 1 + ending.len()) as u64;
        if start != goal {
            if core.is_peeled(start) || core.is_peeled(goal) {
                return None;
            }
            let estimate = self.estimator::<N>(goal);
            let search = JumpSearch::<N, _> {
                costs: self,
                core: &core,
                memory: jumps,
                goal: self.shape.xy(goal),
                estimate,
                unit,
            };
            let may_go_on =
                |count| self.may_go_on(count * CELLS_PER_CORNER..(count + 1) * CELLS_PER_CORNER, from, &[to]);
            cost += search.run(start, cells, directions, may_go_on)?;
        }
        cells.extend(ending.iter().rev());
        Some(cost)
    }
}
