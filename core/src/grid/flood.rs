//! Queries that spread outwards: the nearest goal, all within a budget, and flow fields.

use super::costs::{BLOCKED, Costs, MOST, fixed};
use super::search::{Scratch, Search, by_layout};
use crate::base::Fixed;

/// A cell, and the least cost of getting there. They sort nearest first, and then by cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    /// The least cost.
    pub cost: Fixed,
    /// The cell.
    pub cell: u32,
}

/// The way from every cell to the nearest of some goals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    /// The cost from each cell, or [`BLOCKED`] if there is no way.
    pub costs: Vec<Fixed>,
    /// The cell to step to from each cell. It is the cell itself at a goal, and where there is no way.
    pub next: Vec<u32>,
}

impl Flow {
    /// [`next`](Self::next) as hosts see it: ids, with 0 where there is no step to take.
    pub fn next_ids(&self) -> impl ExactSizeIterator<Item = u32> {
        self.next.iter().enumerate().map(|(cell, &next)| if next as usize == cell { 0 } else { next + 1 })
    }
}

impl Costs {
    /// The goal that is cheapest to reach, which may be `from`. Ties go to the lowest cell.
    #[inline]
    pub fn nearest(&self, scratch: &mut Scratch, from: u32, is_goal: impl FnMut(u32) -> bool) -> Option<Reached> {
        self.all_nearest(scratch, from, is_goal).first().copied()
    }

    /// All the goals that tie as the cheapest to reach, lowest first. No cell is tested twice, and none that is
    /// dearer than the answer.
    pub fn all_nearest<'a>(
        &self,
        scratch: &'a mut Scratch,
        from: u32,
        mut is_goal: impl FnMut(u32) -> bool,
    ) -> &'a [Reached] {
        self.collect(scratch, from, MOST, |cell, cost, budget| {
            let is_goal = is_goal(cell);
            *budget = if is_goal { cost } else { *budget };
            is_goal
        })
    }

    /// The cells that cost at most `budget` to reach, `from` among them: nearest first, and then by cell.
    pub fn reach<'a>(&self, scratch: &'a mut Scratch, from: u32, budget: Fixed) -> &'a [Reached] {
        u64::try_from(budget.to_bits()).map_or(&[], |budget| self.collect(scratch, from, budget, |_, _, _| true))
    }

    /// Fills `flow` with the way from every cell to its nearest goal. A blocked goal is reached from nowhere else.
    pub fn flow(&self, scratch: &mut Scratch, goals: &[u32], flow: &mut Flow) {
        let search = &mut scratch.search;
        flow.costs.clear();
        flow.costs.resize(self.cells.len(), BLOCKED);
        flow.next.clear();
        flow.next.extend(0..self.cells.len() as u32);
        // Sorted, so that the order of the goals decides no tie.
        scratch.cells.clear();
        scratch.cells.extend(goals.iter().filter(|&&goal| self.is_open(goal)));
        scratch.cells.sort_unstable();
        goals.iter().for_each(|&goal| flow.costs[goal as usize] = Fixed::ZERO);
        if let Some((&first, others)) = scratch.cells.split_first() {
            search.start(self, first, 0);
            search.leave_window();
            others.iter().for_each(|&goal| search.start_too(goal));
            by_layout!(self.spread_inward(search, flow));
        }
    }

    fn spread_inward<const N: usize>(&self, search: &mut Search, flow: &mut Flow) {
        while let Some((cost, cell)) = search.settle() {
            if flow.costs[cell as usize] == BLOCKED {
                flow.costs[cell as usize] = fixed(cost);
                flow.next[cell as usize] =
                    self.around::<N>(cell)[usize::from(self.shape.layout().opposite(search.direction(cell)))];
            }
            search.expand::<N, true>(self, cell, |_| 0);
        }
        for cell in (0..self.cells.len() as u32).filter(|&cell| !self.is_open(cell)) {
            let exits = self.around::<N>(cell).into_iter().filter(|&next| search.cost(next) <= MOST);
            let ways = exits.filter_map(|next| Some((self.step_cost(cell, next)? + fixed(search.cost(next)), next)));
            if let Some(way) = ways.min().filter(|_| flow.costs[cell as usize] == BLOCKED) {
                (flow.costs[cell as usize], flow.next[cell as usize]) = way;
            }
        }
    }

    /// The cells within the budget that `keep` accepts, sorted. It is given a cell, its cost, and the budget to lower.
    #[inline]
    fn collect<'a>(
        &self,
        scratch: &'a mut Scratch,
        from: u32,
        budget: u64,
        keep: impl FnMut(u32, u64, &mut u64) -> bool,
    ) -> &'a [Reached] {
        scratch.reached.clear();
        scratch.search.start(self, from, 0);
        by_layout!(self.spread(scratch, budget, keep));
        scratch.reached.sort_unstable();
        &scratch.reached
    }

    fn spread<const N: usize>(
        &self,
        scratch: &mut Scratch,
        mut budget: u64,
        mut keep: impl FnMut(u32, u64, &mut u64) -> bool,
    ) {
        let least = self.least();
        while let Some((cost, cell)) = scratch.search.settle().filter(|&(cost, _)| cost <= budget) {
            if keep(cell, cost, &mut budget) {
                scratch.reached.push(Reached { cost: fixed(cost), cell });
            }
            if (cost + least).min(MOST) <= budget {
                scratch.search.expand::<N, false>(self, cell, |_| 0);
            }
        }
    }
}
