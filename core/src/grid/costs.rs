//! The cost of entering each cell.

use std::sync::OnceLock;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::layout::{Layout, Point};
use super::regions::Regions;
use super::shape::Shape;
use super::uniform::DeadEnds;
use crate::base::Fixed;
use crate::base::tracked::{Follower, Image, Tracked};

/// The cost of a cell that cannot be entered, though it can be left. Every negative cost is stored as this.
pub const BLOCKED: Fixed = Fixed::from_int(-1);

/// The bits of the highest cost. Sums stop there.
pub(super) const MOST: u64 = i64::MAX as u64;
/// The bits of the square root of 2, rounded down.
const ROOT_TWO: u128 = 6_074_000_999;

/// The cost of entering each cell of a grid, and the queries on them.
#[derive(Debug)]
pub struct Costs {
    pub(super) shape: Shape,
    pub(super) cells: Tracked<Fixed>,
    /// Empty from when the last of the cheapest cells is changed until the next query.
    cheapest: OnceLock<Cheapest>,
    open_count: usize,
    /// What a step adds to a cell away from the edges, for even and odd lines of hexes.
    pub(super) strides: [[i32; 8]; 2],
    pub(super) regions: RwLock<Regions>,
    pub(super) dead_ends: RwLock<DeadEnds>,
    /// The writes of a restore: each cell, the write's turn, and the cost before it.
    restored: Vec<(u32, usize, Fixed)>,
}

/// The least cost of an open cell, and how many have it.
#[derive(Clone, Copy, Debug)]
struct Cheapest {
    bits: u64,
    count: usize,
}

impl Costs {
    /// A grid whose cells all cost the same.
    pub fn new(shape: Shape, cost: Fixed) -> Self {
        let mut cells = Tracked::zeroed(shape.cell_count());
        cells.edit().fill(stored(cost));
        let (layout, mut strides) = (shape.layout(), [[0; 8]; 2]);
        for (line, strides) in (0..).zip(&mut strides) {
            let from = layout.point(line, line);
            for (stride, step) in strides.iter_mut().zip(layout.steps()) {
                let (x, y) = layout.coordinates((from.0 + step.0, from.1 + step.1));
                *stride = (y - line) * shape.width() as i32 + x - line;
            }
        }
        let open_count = if cost < Fixed::ZERO { 0 } else { cells.len() };
        let cheapest = Cheapest { bits: (stored(cost).to_bits() as u64).min(MOST), count: open_count }.into();
        let (regions, dead_ends, restored) = Default::default();
        Self { shape, cells, cheapest, open_count, strides, regions, dead_ends, restored }
    }

    /// The grid's size and layout.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The cost of each cell.
    #[inline]
    pub fn cells(&self) -> &[Fixed] {
        &self.cells
    }

    /// Whether a cell can be entered.
    #[inline]
    pub fn is_open(&self, cell: u32) -> bool {
        self.cells[cell as usize] >= Fixed::ZERO
    }

    /// Sets the cost of entering a cell. A negative one blocks it.
    #[inline]
    pub fn set(&mut self, cell: u32, cost: Fixed) {
        let (before, after) = (self.cells[cell as usize], stored(cost));
        if before != after {
            self.cells.set(cell as usize, after);
            self.note_change(cell, before, after);
        }
    }

    /// Sets every cost, given one for each cell.
    pub fn fill(&mut self, costs: &[Fixed]) {
        const CHUNK: usize = 32;
        assert_eq!(costs.len(), self.cells.len(), "a grid takes one cost for each cell");
        for (first, chunk) in (0..).step_by(CHUNK).zip(costs.chunks(CHUNK)) {
            let pairs = chunk.iter().zip(&self.cells[first..]);
            if pairs.fold(0, |any, (&new, old)| any | (stored(new).to_bits() ^ old.to_bits())) != 0 {
                (first as u32..).zip(chunk).for_each(|(cell, &cost)| self.set(cell, cost));
            }
        }
    }

    /// What searches count for one step, or `None` if the cells are no neighbours or the step is blocked.
    #[inline(always)]
    pub fn step_cost(&self, from: u32, to: u32) -> Option<Fixed> {
        let (apart, width) = (from.abs_diff(to), self.shape.width());
        let is_straight = (apart == width) | ((apart == 1) & (self.shape.xy(from.max(to)).0 != 0));
        if is_straight && matches!(self.shape.layout(), Layout::Square4 | Layout::Square8) {
            return self.is_open(to).then(|| self.cells[to as usize]);
        }
        self.any_step_cost(from, to)
    }

    fn any_step_cost(&self, from: u32, to: u32) -> Option<Fixed> {
        let direction = self.direction(from, to).filter(|_| self.is_open(to))?;
        Some(fixed(self.priced(self.bits(to), direction)))
    }

    /// The direction of the step between two cells, if there would be one with `to` open.
    #[inline]
    pub(super) fn direction(&self, from: u32, to: u32) -> Option<u8> {
        let start = self.shape.point(from);
        let offset = self.shape.offset(start, self.shape.point(to));
        let [(first, firsts), (second, seconds)] = self.shape.layout().legs(offset);
        let direction = if firsts == 1 { first } else { second };
        (firsts + seconds == 1 && (!self.is_diagonal(direction) || self.has_room(start, offset))).then_some(direction)
    }

    /// Whether both cells beside a diagonal step are open.
    #[inline]
    fn has_room(&self, (x, y): Point, step: Point) -> bool {
        [(x + step.0, y), (x, y + step.1)]
            .iter()
            .all(|&side| self.shape.at(side).is_some_and(|side| self.is_open(side)))
    }

    #[inline]
    pub(super) fn is_diagonal(&self, direction: u8) -> bool {
        direction >= 4 && self.shape.layout() == Layout::Square8
    }

    /// The cost of a step into a cell of cost `bits`.
    #[inline]
    pub(super) fn priced(&self, bits: u64, direction: u8) -> u64 {
        if self.is_diagonal(direction) { diagonal(bits) } else { bits }
    }

    /// A cell's cost, which is above [`MOST`] if it is blocked.
    #[inline]
    pub(super) fn bits(&self, cell: u32) -> u64 {
        self.cells[cell as usize].to_bits() as u64
    }

    /// The cell in each of the `N` first directions. Past an edge it is `cell` itself.
    #[inline(always)]
    pub(super) fn around<const N: usize>(&self, cell: u32) -> [u32; N] {
        let (x, y) = self.shape.xy(cell);
        let margin = if N == 6 { 2 } else { 1 };
        if x >= margin && y >= margin && x + margin < self.shape.width() && y + margin < self.shape.height() {
            let line = if self.shape.layout().is_in_columns() { x } else { y };
            let strides = &self.strides[if N == 6 { line as usize & 1 } else { 0 }];
            let mut around = [cell; N];
            for direction in 0..N {
                around[direction] = cell.wrapping_add_signed(strides[direction]);
            }
            return around;
        }
        self.around_edge(cell)
    }

    #[cold]
    fn around_edge<const N: usize>(&self, cell: u32) -> [u32; N] {
        std::array::from_fn(|direction| self.beside(cell, direction as u8).unwrap_or(cell))
    }

    /// The cell in one direction.
    #[inline]
    pub(super) fn beside(&self, cell: u32, direction: u8) -> Option<u32> {
        let (from, step) = (self.shape.point(cell), self.shape.layout().steps()[usize::from(direction)]);
        self.shape.at((from.0 + step.0, from.1 + step.1))
    }

    /// A bit for each of up to 32 cells from `first` on, which is set if the cell is open.
    #[inline]
    pub(super) fn open_bits(&self, first: u32, count: u32) -> u32 {
        let cells = &self.cells[first as usize..][..count as usize];
        let Some(cells) = cells.first_chunk::<32>() else {
            return cells.iter().rev().fold(0, |bits, &cost| bits << 1 | u32::from(cost >= Fixed::ZERO));
        };
        // With a known length, the loop is unrolled.
        let mut blocked = 0;
        for (at, cost) in cells.iter().enumerate() {
            blocked |= cost.to_bits() as u64 >> 63 << at;
        }
        !blocked as u32
    }

    /// The least cost of an open cell, or 0 if there is none.
    #[inline]
    pub(super) fn least(&self) -> u64 {
        if self.open_count == 0 { 0 } else { self.cheapest().bits }
    }

    /// The cost of the open cells, if they all have the same.
    #[inline]
    pub(super) fn only_cost(&self) -> Option<u64> {
        (self.cheapest().count == self.open_count).then(|| self.least())
    }

    #[inline]
    fn cheapest(&self) -> &Cheapest {
        self.cheapest.get_or_init(|| {
            let all = self.cells.iter().map(|cost| cost.to_bits() as u64);
            let bits = all.clone().fold(MOST, u64::min);
            Cheapest { bits, count: all.filter(|&other| other == bits).count() }
        })
    }

    /// Becomes a snapshot's costs, and visits the cells that change. False if it cannot tell which they are.
    pub(super) fn restore(&mut self, image: &Image, mut visit: impl FnMut(u32)) -> bool {
        let mut writes = std::mem::take(&mut self.restored);
        self.cells.edits(Follower(0), |_, _| {});
        self.cells.restore(image);
        let is_logged = self.cells.edits(Follower(0), |cell, before| writes.push((cell as u32, writes.len(), before)));
        self.cells.unfollow(Follower(0));
        // A cell may be written several times on the way, and only its first value counts.
        writes.sort_unstable();
        writes.dedup_by_key(|write| write.0);
        for (cell, _, before) in writes.drain(..) {
            if before != self.cells[cell as usize] {
                self.note_change(cell, before, self.cells[cell as usize]);
                visit(cell);
            }
        }
        self.restored = writes;
        if !is_logged {
            (self.cheapest, self.regions, self.dead_ends) = Default::default();
            self.open_count = self.cells.iter().filter(|&&cost| cost != BLOCKED).count();
        }
        is_logged
    }

    /// Brings up to date what is derived from the costs.
    fn note_change(&mut self, cell: u32, before: Fixed, after: Fixed) {
        if let Some(cheapest) = self.cheapest.get_mut() {
            let (old, new) = (before.to_bits() as u64, after.to_bits() as u64);
            if new < cheapest.bits {
                *cheapest = Cheapest { bits: new, count: 1 };
            } else if new == cheapest.bits {
                cheapest.count += 1;
            } else if old == cheapest.bits {
                cheapest.count -= 1;
            }
            if cheapest.count == 0 {
                self.cheapest.take();
            }
        }
        if before == BLOCKED || after == BLOCKED {
            self.open_count = self.open_count + usize::from(before == BLOCKED) - usize::from(after == BLOCKED);
            self.regions.get_mut().note_change(&self.shape, cell);
            self.dead_ends.get_mut().note_change(cell);
        }
    }
}

/// A clone works out its regions and dead ends anew.
impl Clone for Costs {
    fn clone(&self) -> Self {
        let (regions, dead_ends, restored) = Default::default();
        Self { cells: self.cells.clone(), cheapest: self.cheapest.clone(), regions, dead_ends, restored, ..*self }
    }
}

/// Reads something that is derived from the costs, after the first reader since an edit has repaired it.
#[inline]
pub(super) fn up_to_date<T>(
    lock: &RwLock<T>,
    is_current: fn(&T) -> bool,
    repair: impl FnOnce(&mut T),
) -> RwLockReadGuard<'_, T> {
    let derived = lock.read();
    if is_current(&derived) {
        return derived;
    }
    drop(derived);
    let mut derived = lock.write();
    if !is_current(&derived) {
        repair(&mut derived);
    }
    RwLockWriteGuard::downgrade(derived)
}

#[inline]
fn stored(cost: Fixed) -> Fixed {
    if cost < Fixed::ZERO { BLOCKED } else { cost }
}

/// The cost of a diagonal step into an open cell.
#[inline]
pub(super) fn diagonal(bits: u64) -> u64 {
    (((u128::from(bits) * ROOT_TWO) >> 32) as u64).min(MOST)
}

#[inline]
pub(super) fn fixed(bits: u64) -> Fixed {
    Fixed::from_bits(bits.min(MOST) as i64)
}
