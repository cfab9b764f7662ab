//! The best-first search that serves any grid, and the scratch space of all queries.

use super::costs::{Costs, MOST, diagonal};
use super::flood::Reached;
use super::layout::SQUARE_STEPS;
use super::levels::Levels;
use super::queue::Queue;
use super::shape::Shape;
use super::sight::Beam;
use super::uniform::Jumps;
use crate::base::Fixed;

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

    /// The slot of a square that is not on the grid's edge, and how many slots there are from one row to the next.
    #[inline(always)]
    fn slot_and_stride(&mut self, cell: u32, width: u32) -> (u32, u32) {
        if let Some((x, y)) = self.window.as_ref().map(|window| window.place(cell)) {
            if x.wrapping_sub(1).max(y.wrapping_sub(1)) < WINDOW - 2 {
                return (y * WINDOW + x, WINDOW);
            }
            self.leave_window();
        }
        (WINDOW_SLOTS + cell, width)
    }

    /// Tries every step out of a settled cell, or with `INWARD` every step into it from an open cell.
    #[inline(always)]
    pub fn expand<const N: usize, const INWARD: bool>(
        &mut self,
        costs: &Costs,
        cell: u32,
        estimate: impl Fn(u32) -> u64,
    ) {
        let (cells, (x, y), width) = (costs.cells(), costs.shape.xy(cell), costs.shape.width());
        let own = cells[cell as usize];
        if N != 6 && x > 0 && y > 0 && x + 1 < width && y + 1 < costs.shape.height() {
            let (slot, stride) = self.slot_and_stride(cell, width);
            let (entries, best) = (values_around(cells, cell, width), values_around(&self.best, slot, stride));
            let neighbour = |direction: usize| {
                let (right, down) = SQUARE_STEPS[direction];
                let moved = |at: u32, stride: u32| at.wrapping_add_signed(down * stride as i32 + right);
                (moved(cell, width), moved(slot, stride))
            };
            self.relax::<N, INWARD>((slot, own), entries, best, neighbour, estimate);
        } else {
            if self.window.is_some() {
                self.leave_window();
            }
            let (around, mut entries, mut best) = (costs.around::<N>(cell), [own; N], [0; N]);
            for (direction, &next) in around.iter().enumerate() {
                (entries[direction], best[direction]) =
                    (cells[next as usize], self.best[(WINDOW_SLOTS + next) as usize]);
            }
            let neighbour = |direction: usize| (around[direction], WINDOW_SLOTS + around[direction]);
            self.relax::<N, INWARD>((WINDOW_SLOTS + cell, own), entries, best, neighbour, estimate);
        }
    }

    /// Takes a cell's slot and entry cost, and by direction its neighbours' entry costs, their items of `best`, and
    /// their cells and slots.
    #[inline(always)]
    fn relax<const N: usize, const INWARD: bool>(
        &mut self,
        (slot, own): (u32, Fixed),
        entries: [Fixed; N],
        best: [u64; N],
        neighbour: impl Fn(usize) -> (u32, u32),
        estimate: impl Fn(u32) -> u64,
    ) {
        // All directions are judged without a branch, since which of them improve cannot be predicted.
        let (so_far, mut totals, mut better) = (!self.best[slot as usize], [0; N], 0u32);
        for direction in (0..N).rev() {
            let mut step = if INWARD { own } else { entries[direction] }.to_bits() as u64;
            let mut shut = entries[direction].to_bits();
            if N == 8 && direction >= 4 {
                shut |= entries[direction - 4].to_bits() | entries[(direction - 3) % 4].to_bits();
                step = diagonal(step);
            }
            totals[direction] = so_far.wrapping_add(step) | (shut >> 63) as u64;
            better = better * 2 + u32::from(totals[direction] < !best[direction]);
        }
        while better != 0 {
            let direction = better.trailing_zeros() as usize % N;
            let ((next, slot), total) = (neighbour(direction), totals[direction].min(MOST));
            better &= better - 1;
            (self.best[slot as usize], self.marks[slot as usize]) = (!total, direction as u8);
            self.touched.push(slot);
            self.queue.push(((total + estimate(next)).min(MOST), next));
        }
    }
}

/// By direction, the values next to one in a table whose rows are `stride` long. It must not be on the table's edge.
#[inline(always)]
fn values_around<T: Copy, const N: usize>(values: &[T], at: u32, stride: u32) -> [T; N] {
    let row = |middle: u32| &values[middle as usize - 1..middle as usize + 2];
    let rows = [row(at - stride), row(at), row(at + stride)];
    let mut around = [rows[1][1]; N];
    for (value, (right, down)) in around.iter_mut().zip(SQUARE_STEPS) {
        *value = rows[(1 + down) as usize][(1 + right) as usize];
    }
    around
}
