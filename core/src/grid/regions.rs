//! Which cells are joined by any way at all.
//!
//! The grid is cut into blocks, and the open cells of each block into connected pieces. An edit labels one block
//! again, and then the pieces are joined anew, which costs far less than a flood. Nothing is done until it is asked.

use std::ops::Range;

use super::costs::{Costs, up_to_date};
use super::shape::Shape;

const SIDE: u32 = 32;
/// A search asks the regions whether there is any way at all once it has settled this many cells: the first number if
/// they are up to date, and else the second. Short searches thus never pay for a repair.
const ASK_AFTER: [u32; 2] = [128, 4096];
const NO_PIECE: u16 = u16::MAX;

#[derive(Debug, Default)]
pub(super) struct Regions {
    /// Each cell's piece within its block.
    pieces: Vec<u16>,
    blocks: Vec<Block>,
    /// For each piece of the grid, the piece that stands for its region.
    roots: Vec<u32>,
    /// The lowest cell of each piece of the grid. That of a root is the lowest of its region.
    lowest: Vec<u32>,
    is_current: bool,
    /// Cells whose neighbours are still to be labelled. On squares, each is a row of the block and bits in it.
    stack: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, Default)]
struct Block {
    is_current: bool,
    /// The number of its first piece among those of the grid.
    first: u32,
    /// The lowest cell of each piece.
    lowest: Vec<u32>,
    /// Pieces, each with an open cell outside the block that it touches.
    links: Vec<(u16, u32)>,
}

impl Costs {
    /// The lowest of the open cells that are joined to this one, or `None` if it is blocked.
    pub fn region(&self, cell: u32) -> Option<u32> {
        self.is_open(cell).then(|| self.current_regions().of(&self.shape, cell))
    }

    /// Whether there is a path.
    pub fn connected(&self, from: u32, to: u32) -> bool {
        if from == to || !self.is_open(to) {
            return from == to;
        }
        let regions = self.current_regions();
        let is_joined = |cell: u32| self.is_open(cell) && regions.of(&self.shape, cell) == regions.of(&self.shape, to);
        if self.is_open(from) {
            return is_joined(from);
        }
        self.shape.neighbours(from).iter().any(|&next| is_joined(next) && self.step_cost(from, next).is_some())
    }

    /// False if a search is known to have no way to any of its ends. Its count of settled cells has just gone through
    /// `settled`.
    #[inline]
    pub(super) fn may_go_on(&self, settled: Range<u32>, from: u32, ends: &[u32]) -> bool {
        let asks = settled.contains(&ASK_AFTER[1]) || settled.contains(&ASK_AFTER[0]) && self.regions.read().is_current;
        !asks || ends.iter().any(|&end| self.connected(from, end))
    }

    fn current_regions(&self) -> impl std::ops::Deref<Target = Regions> {
        up_to_date(&self.regions, |regions| regions.is_current, |regions| regions.refresh(self))
    }
}

impl Regions {
    /// Notes that a cell was opened or blocked.
    #[inline]
    pub fn note_change(&mut self, shape: &Shape, cell: u32) {
        if !self.blocks.is_empty() {
            self.is_current = false;
            for &cell in shape.neighbours(cell).iter().chain([&cell]) {
                self.blocks[block_of(shape, cell)].is_current = false;
            }
        }
    }

    fn of(&self, shape: &Shape, cell: u32) -> u32 {
        self.lowest[self.roots[self.piece(shape, cell) as usize] as usize]
    }

    #[inline]
    fn piece(&self, shape: &Shape, cell: u32) -> u32 {
        self.blocks[block_of(shape, cell)].first + u32::from(self.pieces[cell as usize])
    }

    fn refresh(&mut self, costs: &Costs) {
        let shape = &costs.shape;
        self.pieces.resize(shape.cell_count(), 0);
        self.blocks.resize((shape.width().div_ceil(SIDE) * shape.height().div_ceil(SIDE)) as usize, Block::default());
        self.lowest.clear();
        for index in 0..self.blocks.len() {
            if !self.blocks[index].is_current {
                self.label(costs, index);
            }
            self.blocks[index].first = self.lowest.len() as u32;
            self.lowest.extend_from_slice(&self.blocks[index].lowest);
        }
        self.roots.clear();
        self.roots.extend(0..self.lowest.len() as u32);
        for block in &self.blocks {
            for &(piece, cell) in &block.links {
                let ends = [block.first + u32::from(piece), self.piece(shape, cell)];
                let [a, b] = ends.map(|piece| root(&mut self.roots, piece));
                let (kept, joined) = if self.lowest[a] < self.lowest[b] { (a, b) } else { (b, a) };
                self.roots[joined] = kept as u32;
            }
        }
        for piece in 0..self.roots.len() {
            self.roots[piece] = root(&mut self.roots, piece as u32) as u32;
        }
        self.is_current = true;
    }

    /// Finds the pieces of a block, and their links.
    fn label(&mut self, costs: &Costs, index: usize) {
        let (shape, block) = (&costs.shape, &mut self.blocks[index]);
        let across = shape.width().div_ceil(SIDE);
        let (left, top) = (index as u32 % across * SIDE, index as u32 / across * SIDE);
        let (corner, size) =
            (top * shape.width() + left, (SIDE.min(shape.width() - left), SIDE.min(shape.height() - top)));
        block.lowest.clear();
        block.links.clear();
        block.is_current = true;
        if shape.layout().is_hex() {
            self.label_hexes(costs, index, corner, size);
        } else {
            self.label_squares(costs, index, corner, size);
        }
    }

    /// Floods a run of cells at a time. A diagonal step needs the cells beside it open, so it joins nothing more.
    fn label_squares(&mut self, costs: &Costs, index: usize, corner: u32, (wide, tall): (u32, u32)) {
        let (width, block) = (costs.shape.width(), &mut self.blocks[index]);
        // The cells that have no piece yet, with an empty row before and after.
        let mut left = [0; SIDE as usize + 2];
        (1..=tall).for_each(|row| left[row as usize] = costs.open_bits(corner + (row - 1) * width, wide));
        for top in 1..=tall {
            while left[top as usize] != 0 {
                let (piece, first) = (block.lowest.len() as u16, left[top as usize].trailing_zeros());
                block.lowest.push(corner + (top - 1) * width + first);
                self.stack.push((top, 1 << first));
                while let Some((row, seeds)) = self.stack.pop() {
                    while let seeds @ 1.. = seeds & left[row as usize] {
                        let start = 32 - (!left[row as usize] & ((1 << seeds.trailing_zeros()) - 1)).leading_zeros();
                        let length = (left[row as usize] >> start).trailing_ones();
                        let run = u32::MAX >> (32 - length) << start;
                        left[row as usize] &= !run;
                        self.pieces[(corner + (row - 1) * width + start) as usize..][..length as usize].fill(piece);
                        self.stack.extend(
                            [row - 1, row + 1]
                                .into_iter()
                                .filter(|&row| left[row as usize] & run != 0)
                                .map(|row| (row, run)),
                        );
                    }
                }
            }
        }
        // The right edge, and the bottom one. One link serves for a whole opening.
        for (direction, first, stride, count) in
            [(0, corner + wide - 1, width, tall), (1, corner + (tall - 1) * width, 1, wide)]
        {
            let Some(outside) = costs.beside(first, direction) else { continue };
            let mut was_open = false;
            for (cell, next) in (0..count).map(|at| (first + at * stride, outside + at * stride)) {
                let is_open = costs.is_open(cell) & costs.is_open(next);
                block.links.extend((is_open & !was_open).then(|| (self.pieces[cell as usize], next)));
                was_open = is_open;
            }
        }
    }

    fn label_hexes(&mut self, costs: &Costs, index: usize, corner: u32, (wide, tall): (u32, u32)) {
        let (shape, block) = (&costs.shape, &mut self.blocks[index]);
        let cells = (0..tall).map(|row| corner + row * shape.width()).flat_map(|first| first..first + wide);
        cells.clone().for_each(|cell| self.pieces[cell as usize] = NO_PIECE);
        for seed in cells.filter(|&cell| costs.is_open(cell)) {
            if self.pieces[seed as usize] != NO_PIECE {
                continue;
            }
            let piece = block.lowest.len() as u16;
            block.lowest.push(seed);
            self.pieces[seed as usize] = piece;
            self.stack.push((seed, 0));
            while let Some((cell, _)) = self.stack.pop() {
                for next in costs.around::<6>(cell).into_iter().filter(|&next| costs.is_open(next)) {
                    let other = block_of(shape, next);
                    if other > index {
                        block.links.push((piece, next));
                    } else if other == index && self.pieces[next as usize] == NO_PIECE {
                        self.pieces[next as usize] = piece;
                        self.stack.push((next, 0));
                    }
                }
            }
        }
        // One link serves for a row of cells that touch each other in the other block.
        block.links.sort_unstable_by_key(|&(piece, cell)| (piece, block_of(shape, cell), cell));
        let mut last = None;
        block.links.retain(|&(piece, cell)| {
            !last.replace((piece, cell)).is_some_and(|(last_piece, last_cell)| {
                let is_alike = last_piece == piece && block_of(shape, last_cell) == block_of(shape, cell);
                is_alike && (last_cell == cell || costs.around::<6>(cell).contains(&last_cell))
            })
        });
    }
}

#[inline]
fn block_of(shape: &Shape, cell: u32) -> usize {
    let (x, y) = shape.xy(cell);
    (y / SIDE * shape.width().div_ceil(SIDE) + x / SIDE) as usize
}

/// The root of a piece's tree, whose path it halves on the way.
#[inline]
fn root(roots: &mut [u32], mut piece: u32) -> usize {
    while roots[piece as usize] != piece {
        roots[piece as usize] = roots[roots[piece as usize] as usize];
        piece = roots[piece as usize];
    }
    piece as usize
}
