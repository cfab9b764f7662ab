//! The best-first search under every query, and its scratch space.

use super::costs::{Costs, MOST, diagonal};
use super::flood::Reached;
use super::queue::Queue;
use super::sight::Beam;

/// Marks a cell whose cost is final, beside the direction in which it was entered.
const SETTLED: u8 = 0x80;

/// Working memory for queries. One serves any number of grids, and no answer depends on what it served before.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) search: Search,
    pub(super) directions: Vec<u8>,
    pub(super) cells: Vec<u32>,
    pub(super) reached: Vec<Reached>,
    /// Whether each cell is a goal. All are false between queries.
    pub(super) goals: Vec<bool>,
    pub(super) beams: Vec<Beam>,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    /// The complement of the best cost to each cell, so that untouched zero pages mean "not reached".
    best: Vec<u64>,
    marks: Vec<u8>,
    touched: Vec<u32>,
    queue: Queue,
}

/// Calls a method that is generic over the count of a cell's neighbours.
macro_rules! by_layout {
    ($costs:ident.$method:ident($($argument:expr),*)) => {
        match $costs.shape.layout() {
            $crate::grid::Layout::Square4 => $costs.$method::<4>($($argument),*),
            $crate::grid::Layout::Square8 => $costs.$method::<8>($($argument),*),
            _ => $costs.$method::<6>($($argument),*),
        }
    };
}
pub(super) use by_layout;

impl Search {
    /// Forgets the last search, and starts from a cell whose estimate is `key`.
    #[inline]
    pub fn start(&mut self, costs: &Costs, cell: u32, key: u64) {
        self.touched.drain(..).for_each(|cell| self.best[cell as usize] = 0);
        if self.best.len() < costs.cells.len() {
            (self.best, self.marks) = (vec![0; costs.cells.len()], vec![0; costs.cells.len()]);
        }
        let unit = if costs.least() == 0 { 1 << 32 } else { costs.least() };
        self.queue.restart((key, cell), unit / 32);
        self.record(cell, 0, 0);
    }

    /// Notes a better way to a cell.
    #[inline(always)]
    pub fn improve(&mut self, cell: u32, cost: u64, direction: u8, estimate: u64) {
        self.record(cell, cost, direction);
        self.queue.push(((cost + estimate).min(MOST), cell));
    }

    #[inline(always)]
    fn record(&mut self, cell: u32, cost: u64, direction: u8) {
        self.best[cell as usize] = !cost;
        self.marks[cell as usize] = direction;
        self.touched.push(cell);
    }

    /// The next cell whose cost is final, after its key.
    #[inline(always)]
    pub fn settle(&mut self) -> Option<(u64, u32)> {
        loop {
            let (key, cell) = self.queue.pop()?;
            let mark = &mut self.marks[cell as usize];
            if *mark & SETTLED == 0 {
                *mark |= SETTLED;
                return Some((key, cell));
            }
        }
    }

    /// The best cost so far, which is above [`MOST`] for a cell not reached.
    #[inline(always)]
    pub fn cost(&self, cell: u32) -> u64 {
        !self.best[cell as usize]
    }

    /// The direction of the step that reached a cell.
    #[inline]
    pub fn direction(&self, cell: u32) -> u8 {
        self.marks[cell as usize] & !SETTLED
    }

    /// Tries every step out of a settled cell, or with `INWARD` every step into it from an open cell.
    #[inline(always)]
    pub fn expand<const N: usize, const INWARD: bool>(
        &mut self,
        costs: &Costs,
        cell: u32,
        estimate: impl Fn(u32) -> u64,
    ) {
        let (around, so_far) = (costs.around::<N>(cell), self.cost(cell));
        let entries = around.map(|next| costs.bits(next));
        // All directions are judged without a branch, since which of them improve cannot be predicted.
        let (mut totals, mut better) = ([0; N], 0u32);
        for direction in 0..N {
            let (mut step, mut shut) = (if INWARD { costs.bits(cell) } else { entries[direction] }, entries[direction]);
            if N == 8 && direction >= 4 {
                shut |= entries[direction - 4] | entries[(direction - 3) % 4];
                step = diagonal(step);
            }
            totals[direction] = so_far.wrapping_add(step).min(MOST);
            better |= u32::from((shut <= MOST) & (totals[direction] < self.cost(around[direction]))) << direction;
        }
        while better != 0 {
            let direction = better.trailing_zeros() as usize;
            better &= better - 1;
            self.improve(around[direction], totals[direction], direction as u8, estimate(around[direction]));
        }
    }
}
