//! Which cells are joined by any way at all.
//!
//! The grid is cut into blocks, and the open cells of each block into connected pieces. An edit labels one block
//! again, and then the pieces are joined anew, which costs far less than a flood. Nothing is done until it is asked.

use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use super::costs::Costs;
use super::shape::Shape;

const SIDE: u32 = 32;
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
    stack: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Block {
    is_current: bool,
    /// The number of its first piece among those of the grid.
    first: u32,
    /// The lowest cell of each piece.
    lowest: Vec<u32>,
    /// Pieces, each with an open cell of a later block that it touches.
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

    fn current_regions(&self) -> RwLockReadGuard<'_, Regions> {
        let regions = self.regions.read();
        if regions.is_current {
            return regions;
        }
        drop(regions);
        let mut regions = self.regions.write();
        if !regions.is_current {
            regions.refresh(self);
        }
        RwLockWriteGuard::downgrade(regions)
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
        self.pieces.resize(shape.cell_count(), NO_PIECE);
        self.blocks.resize((shape.width().div_ceil(SIDE) * shape.height().div_ceil(SIDE)) as usize, Block::default());
        self.lowest.clear();
        for index in 0..self.blocks.len() {
            match self.blocks[index].is_current {
                true => {}
                false if shape.layout().is_hex() => self.label::<6>(costs, index),
                // A diagonal step needs the cells beside it open, so it joins nothing that straight steps do not.
                false => self.label::<4>(costs, index),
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
    fn label<const N: usize>(&mut self, costs: &Costs, index: usize) {
        let (shape, block) = (&costs.shape, &mut self.blocks[index]);
        let across = shape.width().div_ceil(SIDE);
        let (left, top) = (index as u32 % across * SIDE, index as u32 / across * SIDE);
        let rows = (top..shape.height().min(top + SIDE)).map(|y| y * shape.width());
        let cells = rows.flat_map(|row| row + left..row + shape.width().min(left + SIDE));
        cells.clone().for_each(|cell| self.pieces[cell as usize] = NO_PIECE);
        block.lowest.clear();
        block.links.clear();
        for seed in cells.filter(|&cell| costs.is_open(cell)) {
            if self.pieces[seed as usize] != NO_PIECE {
                continue;
            }
            let piece = block.lowest.len() as u16;
            block.lowest.push(seed);
            self.pieces[seed as usize] = piece;
            self.stack.push(seed);
            while let Some(cell) = self.stack.pop() {
                for next in costs.around::<N>(cell).into_iter().filter(|&next| costs.is_open(next)) {
                    let other = block_of(shape, next);
                    if other > index {
                        block.links.push((piece, next));
                    } else if other == index && self.pieces[next as usize] == NO_PIECE {
                        self.pieces[next as usize] = piece;
                        self.stack.push(next);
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
                is_alike && (last_cell == cell || costs.around::<N>(cell).contains(&last_cell))
            })
        });
        block.is_current = true;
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
