//! The best-first search that serves any grid, and the scratch space of all queries.

use super::costs::{Costs, MOST, diagonal};
use super::flood::Reached;
use super::layout::SQUARE_STEPS;
use super::levels::Levels;
use super::queue::Queue;
use super::shape::Shape;
use super::sight::Beam;
use super::uniform::Jumps;

/// Marks a cell whose cost is final, beside the direction in which it was entered.
const SETTLED: u8 = 0x80;
/// The side of a [`Window`]. It is no power of two, so that its rows do not compete for the same cache sets.
const WINDOW: u32 = 104;
const WINDOW_SLOTS: u32 = WINDOW * WINDOW;

/// Working memory for queries. One serves any number of grids, and no answer depends on what it served before.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) search: Search,
    pub(super) levels: Levels,
    pub(super) directions: Vec<u8>,
    pub(super) jumps: Jumps,
    pub(super) cells: Vec<u32>,
    /// The last cells of a path, from its end backwards.
    pub(super) ending: Vec<u32>,
    pub(super) reached: Vec<Reached>,
    /// Whether each cell is a goal. All are false between queries.
    pub(super) goals: Vec<bool>,
    pub(super) beams: Vec<Beam>,
}

/// What is known of each cell lies in a *slot*: one of the window's, or else one of those that follow them.
#[derive(Debug, Default)]
pub(super) struct Search {
    /// The complement of the best cost, so that untouched zero pages mean "not reached".
    best: Vec<u64>,
    marks: Vec<u8>,
    touched: Vec<u32>,
    queue: Queue,
    window: Option<Window>,
}

/// The cells round the start of a search on a large grid of squares. All searches use the same slots for them until
/// they reach the rim, so short ones work in memory that is already in the cache.
#[derive(Clone, Copy, Debug)]
struct Window {
    shape: Shape,
    /// It wraps below zero.
    corner: (u32, u32),
}

impl Window {
    #[inline(always)]
    fn place(&self, cell: u32) -> (u32, u32) {
        let (x, y) = self.shape.xy(cell);
        (x.wrapping_sub(self.corner.0), y.wrapping_sub(self.corner.1))
    }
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
        let best = self.best.as_mut_slice();
        self.touched.drain(..).for_each(|cell| best[cell as usize] = 0);
        let (shape, slots) = (costs.shape, WINDOW_SLOTS as usize + costs.cells.len());
        if self.best.len() < slots {
            (self.best, self.marks) = (vec![0; slots], vec![0; slots]);
        }
        let (x, y) = shape.xy(cell);
        let corner = (x.wrapping_sub(WINDOW / 2), y.wrapping_sub(WINDOW / 2));
        self.window = (shape.is_plain() && slots > 4 * WINDOW_SLOTS as usize).then_some(Window { shape, corner });
        self.queue.restart((key, cell), costs.queue_span());
        self.record_start(cell);
    }

    /// Adds another cell to start from, in a search that has no estimates and has left its window.
    pub fn start_too(&mut self, cell: u32) {
        self.record_start(cell);
        self.queue.push((0, cell));
    }

    /// Gives every cell a slot of its own.
    pub fn leave_window(&mut self) {
        let Some(Window { shape, corner }) = self.window.take() else { return };
        for slot in &mut self.touched {
            let (x, y) = (corner.0.wrapping_add(*slot % WINDOW), corner.1.wrapping_add(*slot / WINDOW));
            let old = std::mem::replace(slot, WINDOW_SLOTS + y * shape.width() + x) as usize;
            if self.best[old] != 0 {
                self.best[*slot as usize] = std::mem::take(&mut self.best[old]);
                self.marks[*slot as usize] = self.marks[old];
            }
        }
    }

    #[inline]
    fn record_start(&mut self, cell: u32) {
        let slot = self.slot(cell);
        (self.best[slot], self.marks[slot]) = (!0, 0);
        self.touched.push(slot as u32);
    }

    #[inline(always)]
    fn slot(&self, cell: u32) -> usize {
        self.window.as_ref().map(|window| window.place(cell)).map_or(WINDOW_SLOTS + cell, |(x, y)| y * WINDOW + x)
            as usize
    }

    /// The next cell whose cost is final, after its key.
    #[inline(always)]
    pub fn settle(&mut self) -> Option<(u64, u32)> {
        loop {
            let (key, cell) = self.queue.pop()?;
            let slot = self.slot(cell);
            if self.marks[slot] & SETTLED == 0 {
                self.marks[slot] |= SETTLED;
                return Some((key, cell));
            }
        }
    }

    /// The best cost so far. Once the window is left, it may be asked of a cell not reached, and is above [`MOST`].
    #[inline(always)]
    pub fn cost(&self, cell: u32) -> u64 {
        !self.best[self.slot(cell)]
    }

    /// Gives a settled cell the highest cost.
    pub fn saturate(&mut self, cell: u32) {
        let slot = self.slot(cell);
        self.best[slot] = !MOST;
    }

    /// The direction of the step that reached a cell.
    #[inline]
    pub fn direction(&self, cell: u32) -> u8 {
        self.marks[self.slot(cell)] & !SETTLED
    }

    /// The slots of a cell, and of those around it.
    #[inline(always)]
    fn slots<const N: usize>(&mut self, cell: u32, around: &[u32; N]) -> (u32, [u32; N]) {
        let mut slots = *around;
        if let Some((x, y)) = self.window.as_ref().map(|window| window.place(cell)) {
            if x.wrapping_sub(1).max(y.wrapping_sub(1)) < WINDOW - 2 {
                let own = y * WINDOW + x;
                for (slot, (right, down)) in slots.iter_mut().zip(SQUARE_STEPS) {
                    *slot = if *slot == cell { own } else { own.wrapping_add_signed(down * WINDOW as i32 + right) };
                }
                return (own, slots);
            }
            self.leave_window();
        }
        slots.iter_mut().for_each(|slot| *slot += WINDOW_SLOTS);
        (cell + WINDOW_SLOTS, slots)
    }

    /// Tries every step out of a settled cell, or with `INWARD` every step into it from an open cell.
    #[inline(always)]
    pub fn expand<const N: usize, const INWARD: bool>(
        &mut self,
        costs: &Costs,
        cell: u32,
        estimate: impl Fn(u32) -> u64,
    ) {
        let (around, cells) = (costs.around::<N>(cell), costs.cells());
        let ((slot, slots), best) = (self.slots(cell, &around), self.best.as_mut_slice());
        let (so_far, own) = (!best[slot as usize], cells[cell as usize].to_bits());
        // All directions are judged without a branch, since which of them improve cannot be predicted.
        let (mut entries, mut totals, mut better) = ([0; N], [0; N], 0u32);
        for direction in 0..N {
            entries[direction] = cells[around[direction] as usize].to_bits();
            let (mut step, mut shut) = (if INWARD { own } else { entries[direction] } as u64, entries[direction]);
            if N == 8 && direction >= 4 {
                shut |= entries[direction - 4] | entries[(direction - 3) % 4];
                step = diagonal(step);
            }
            totals[direction] = so_far.wrapping_add(step) | (shut >> 63) as u64;
            better |= u32::from(totals[direction] < !best[slots[direction] as usize]) << direction;
        }
        while better != 0 {
            let direction = better.trailing_zeros() as usize % N;
            let (next, slot, total) = (around[direction], slots[direction], totals[direction].min(MOST));
            better &= better - 1;
            (best[slot as usize], self.marks[slot as usize]) = (!total, direction as u8);
            self.touched.push(slot);
            self.queue.push(((total + estimate(next)).min(MOST), next));
        }
    }
}
