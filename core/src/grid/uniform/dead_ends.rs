//! The dead ends of a grid of squares, which no search needs to enter.
//!
//! Open cells with at most one open neighbour are peeled off, again and again. The peeled cells form trees, in which
//! there is only one way. The rest, the *core*, is the same in whatever order that was done.

use super::bits::Bits;
use crate::grid::Costs;
use crate::grid::layout::SQUARE_STEPS;

/// As a peeled cell's exit: it is the last of a tree that touches no core.
const ROOT: u8 = 5;

#[derive(Debug, Default)]
pub struct DeadEnds {
    /// The core, by rows and by columns.
    pub rows: Bits,
    pub columns: Bits,
    /// For a peeled cell, 1 plus the direction towards the core. Otherwise 0. It is empty until the first repair.
    exits: Vec<u8>,
    /// The cells that were opened or blocked since the last repair.
    edited: Vec<u32>,
    /// Cells of the core that may have become dead ends.
    suspects: Vec<(u32, u32)>,
}

impl DeadEnds {
    pub fn is_current(&self) -> bool {
        !self.exits.is_empty() && self.edited.is_empty()
    }

    /// Notes that a cell was opened or blocked.
    #[inline]
    pub fn note_change(&mut self, cell: u32) {
        if self.edited.len() > self.exits.len() / 16 {
            *self = Self::default();
        } else if !self.exits.is_empty() {
            self.edited.push(cell);
        }
    }

    /// Appends the cells from one up to the core, or to the root of its tree.
    #[inline]
    pub fn climb(&self, mut cell: u32, width: u32, cells: &mut Vec<u32>) {
        let strides = [0, 1, width, u32::MAX, width.wrapping_neg(), 0, 0, 0];
        loop {
            cells.push(cell);
            match strides[usize::from(self.exits[cell as usize] % 8)] {
                0 => return,
                stride => cell = cell.wrapping_add(stride),
            }
        }
    }

    pub fn is_peeled(&self, cell: u32) -> bool {
        self.exits[cell as usize] != 0
    }

    pub fn repair(&mut self, costs: &Costs) {
        if self.exits.is_empty() {
            return self.build(costs);
        }
        let mut edited = std::mem::take(&mut self.edited);
        edited.iter().filter(|&&cell| !costs.is_open(cell)).for_each(|&cell| self.block(costs, cell));
        edited.drain(..).filter(|&cell| costs.is_open(cell)).for_each(|cell| self.open(costs, cell));
        self.edited = edited;
        while let Some((x, y)) = self.suspects.pop() {
            self.peel(x, y, costs.shape.width());
        }
    }

    fn build(&mut self, costs: &Costs) {
        let (width, height) = (costs.shape.width(), costs.shape.height());
        (self.rows, self.columns) = (Bits::new(height, width), Bits::new(width, height));
        self.exits = vec![0; costs.cells.len()];
        for y in 0..height {
            for x in (0..width).step_by(32) {
                let bytes = costs.open_bits(y * width + x, 32.min(width - x)).to_le_bytes();
                (x..width).step_by(8).zip(bytes).for_each(|(x, byte)| *self.rows.byte(y, x) = byte);
            }
        }
        for (y, x) in (0..height).step_by(8).flat_map(|y| (0..width).step_by(8).map(move |x| (y, x))) {
            let tile = (y..height.min(y + 8)).rev().fold(0, |tile, y| tile << 8 | u64::from(*self.rows.byte(y, x)));
            // The product gathers the lowest bit of each byte.
            let column =
                |at: u32| ((tile >> at & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            (x..width.min(x + 8)).for_each(|at| *self.columns.byte(at, y) = column(at - x));
        }
        for (y, x) in (0..height).flat_map(|y| (0..width).step_by(32).map(move |x| (y, x))) {
            let (place, stride) = (self.rows.place(y, x), self.rows.stride);
            let [a, b, c, d] = [place - 1, place + 1, place - stride, place + stride].map(|at| self.rows.word(at));
            let two_exits = a & b | c & d | (a | b) & (c | d);
            let mut ends = self.rows.word(place) & !two_exits & ((1 << 32.min(width - x)) - 1);
            while ends != 0 {
                self.peel(x + ends.trailing_zeros(), y, width);
                ends &= ends - 1;
            }
        }
    }

    fn block(&mut self, costs: &Costs, cell: u32) {
        let (x, y) = costs.shape.xy(cell);
        self.exits[cell as usize] = 0;
        if self.rows.get(self.rows.place(y, x)) {
            self.flip(x, y);
        }
        for (direction, next) in (0..).zip(costs.around::<4>(cell)) {
            if self.exits[next as usize] == 1 + (direction ^ 2) {
                self.exits[next as usize] = ROOT;
            }
            self.suspects.push(costs.shape.xy(next));
        }
    }

    /// Puts the cell into the core, with the ways from its neighbours, since it may close a loop of them.
    fn open(&mut self, costs: &Costs, cell: u32) {
        let (x, y) = costs.shape.xy(cell);
        if self.is_peeled(cell) || self.rows.get(self.rows.place(y, x)) {
            return;
        }
        self.flip(x, y);
        self.suspects.push((x, y));
        for next in costs.around::<4>(cell) {
            let (mut x, mut y) = costs.shape.xy(next);
            while let exit @ 1.. = std::mem::take(&mut self.exits[(y * costs.shape.width() + x) as usize]) {
                self.flip(x, y);
                match exit {
                    ROOT => self.suspects.push((x, y)),
                    _ => (x, y) = step(x, y, exit - 1),
                }
            }
        }
    }

    /// Peels a cell if it is a dead end of the core, and then those that this makes dead ends.
    #[inline]
    fn peel(&mut self, mut x: u32, mut y: u32, width: u32) {
        let mut goes_on = self.rows.get(self.rows.place(y, x));
        while goes_on {
            let exits = self.rows.exits(self.rows.place(y, x));
            if exits & exits.wrapping_sub(1) != 0 {
                return;
            }
            let direction = (exits | 1 << (ROOT - 1)).trailing_zeros() as u8;
            self.flip(x, y);
            self.exits[(y * width + x) as usize] = 1 + direction;
            ((x, y), goes_on) = (step(x, y, direction), exits != 0);
        }
    }

    #[inline(always)]
    fn flip(&mut self, x: u32, y: u32) {
        self.rows.flip(self.rows.place(y, x));
        self.columns.flip(self.columns.place(x, y));
    }
}

#[inline(always)]
pub fn step(x: u32, y: u32, direction: u8) -> (u32, u32) {
    let (right, down) = SQUARE_STEPS[usize::from(direction % 8)];
    (x.wrapping_add_signed(right), y.wrapping_add_signed(down))
}
