//! The size and layout of a grid: all that can be asked without its costs.

use std::ops::Deref;

use super::layout::{Layout, Point, hex_steps};
use crate::base::{Fixed, Result};
use crate::refuse;

/// The greatest width or height.
pub const MOST_SIDE: u32 = 1 << 14;
/// The most cells in a grid.
pub const MOST_CELLS: u32 = 1 << 24;

/// The distance between two lines of hexes whose centres are 1 apart: half the square root of 3.
const HEX_PITCH: Fixed = Fixed::from_bits(3_719_550_786);
const RECIPROCAL_BITS: u32 = 40;

/// The size and layout of a grid. Methods that take a cell expect one of this grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    width: u32,
    height: u32,
    layout: Layout,
    wraps: [bool; 2],
    /// After how many units each axis of the lattice repeats, or 0.
    period: Point,
    /// The reciprocal of the width, which turns a division into a multiplication.
    reciprocal: u64,
}

/// The cells next to one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbours {
    cells: [u32; 8],
    count: usize,
}

impl Deref for Neighbours {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.cells[..self.count]
    }
}

impl Shape {
    /// A grid whose edges do not wrap.
    pub fn new(width: u32, height: u32, layout: Layout) -> Result<Self> {
        if width == 0 || height == 0 {
            refuse!(InvalidArgument, "a grid of {width} x {height} has no cells");
        }
        if width.max(height) > MOST_SIDE || width * height > MOST_CELLS {
            refuse!(
                LimitExceeded,
                "a grid of {width} x {height} is too large: the limits are {MOST_SIDE} a side and {MOST_CELLS} cells"
            );
        }
        let reciprocal = (1u64 << RECIPROCAL_BITS).div_ceil(width.into());
        Ok(Self { width, height, layout, wraps: [false; 2], period: (0, 0), reciprocal })
    }

    /// The same grid, with its left edge joined to its right if `x`, and its top to its bottom if `y`.
    pub fn wrapping(self, x: bool, y: bool) -> Result<Self> {
        if self.layout.is_slanted() && (x || y) {
            refuse!(InvalidArgument, "hexes laid out as stairs or a diamond cannot wrap");
        }
        let mut axes = [(x, self.width, "width"), (y, self.height, "height")];
        if self.layout.is_in_columns() {
            axes.reverse();
        }
        if let Some((_, size, name)) = axes.into_iter().find(|&(wraps, size, _)| wraps && size < 3) {
            refuse!(InvalidArgument, "a grid that wraps needs a {name} of 3 or more, not {size}");
        }
        if let (true, size, name) = axes[1]
            && self.layout.is_hex()
            && size % 2 == 1
        {
            refuse!(InvalidArgument, "these hexes need an even {name} to wrap, not {size}");
        }
        let [u, v] = axes.map(|(wraps, size, _)| if wraps { size as i32 } else { 0 });
        Ok(Self { wraps: [x, y], period: (u << u8::from(self.layout.is_hex()), v), ..self })
    }

    /// The cells in a row.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The form of the cells.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether x wraps, and whether y does.
    #[inline]
    pub fn wraps(&self) -> [bool; 2] {
        self.wraps
    }

    /// How many cells there are.
    #[inline]
    pub fn cell_count(&self) -> usize {
        (self.width * self.height) as usize
    }

    /// The cell at a column and a row, or `None` outside. An axis that wraps has no outside.
    #[inline]
    pub fn cell(&self, x: i64, y: i64) -> Option<u32> {
        let inside = |at: i64, size: u32, wraps: bool| match at {
            _ if (at as u64) < u64::from(size) => Some(at as u32),
            _ => wraps.then(|| at.rem_euclid(size.into()) as u32),
        };
        Some(inside(y, self.height, self.wraps[1])? * self.width + inside(x, self.width, self.wraps[0])?)
    }

    /// The column and the row of a cell.
    #[inline]
    pub fn xy(&self, cell: u32) -> (u32, u32) {
        let y = ((u64::from(cell) * self.reciprocal) >> RECIPROCAL_BITS) as u32;
        (cell - y * self.width, y)
    }

    /// The cells next to one, in order of direction.
    pub fn neighbours(&self, cell: u32) -> Neighbours {
        let (from, mut found) = (self.point(cell), Neighbours::default());
        for next in self.layout.steps().iter().filter_map(|step| self.at((from.0 + step.0, from.1 + step.1))) {
            found.cells[found.count] = next;
            found.count += 1;
        }
        found
    }

    /// The cells next to one, lowest first.
    pub fn sorted_neighbours(&self, cell: u32) -> Neighbours {
        let mut found = self.neighbours(cell);
        found.cells[..found.count].sort_unstable();
        found
    }

    /// The distance as the crow flies, rounded down, or in steps on hexes.
    pub fn distance(&self, a: u32, b: u32) -> Fixed {
        let offset = self.offset(self.point(a), self.point(b));
        if self.layout.is_hex() {
            return Fixed::from_int(hex_steps(offset).into());
        }
        Fixed::from_bits((u128::from(squared(offset)) << 64).isqrt() as i64)
    }

    /// Whether [`distance`](Self::distance) is at most `radius`. It takes no square root.
    #[inline]
    pub fn is_within(&self, a: u32, b: u32, radius: Fixed) -> bool {
        self.spans(self.offset(self.point(a), self.point(b)), radius)
    }

    /// The cells whose [`distance`](Self::distance) from `cell` is at most `radius`, lowest first.
    pub fn within(&self, cell: u32, radius: Fixed) -> impl Iterator<Item = u32> + use<> {
        let (shape, (x, y), centre) = (*self, self.xy(cell), self.point(cell));
        // A step on slanted hexes can change a coordinate by 2.
        let reach = (radius.floor().clamp(0, 4 * i64::from(MOST_SIDE)) as u32) << u8::from(self.layout.is_slanted());
        let columns = around(x, reach, self.width, self.wraps[0]);
        around(y, reach, self.height, self.wraps[1]).flat_map(move |y| {
            let is_near =
                move |&x: &u32| shape.spans(shape.offset(centre, shape.layout.point(x as i32, y as i32)), radius);
            columns.clone().filter(is_near).map(move |x| y * shape.width + x)
        })
    }

    /// Where to draw a cell, with y down. Neighbours in line are 1 apart, and square `(0, 0)` has its centre at
    /// `(0.5, 0.5)`.
    #[inline]
    pub fn centre(&self, cell: u32) -> [Fixed; 2] {
        let (u, v) = self.point(cell);
        let halves = |count: i32| Fixed::from_bits(i64::from(count) << 31);
        if !self.layout.is_hex() {
            return [halves(2 * u + 1), halves(2 * v + 1)];
        }
        // A hex is 4/3 of the pitch from point to point, so the first line's centres lie 2/3 of it from the edge.
        let (along, across) = (halves(u + 1), Fixed::from_bits(HEX_PITCH.to_bits() * i64::from(3 * v + 2) / 3));
        if self.layout.is_in_columns() { [across, along] } else { [along, across] }
    }

    /// Whether the cells are squares, and no edge wraps.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        !self.layout.is_hex() && self.wraps == [false; 2]
    }

    #[inline]
    pub(super) fn point(&self, cell: u32) -> Point {
        let (x, y) = self.xy(cell);
        self.layout.point(x as i32, y as i32)
    }

    #[inline]
    pub(super) fn at(&self, point: Point) -> Option<u32> {
        let (x, y) = self.layout.coordinates(point);
        self.cell(x.into(), y.into())
    }

    /// The shortest offset between the points of two cells. Swapping them negates it.
    #[inline]
    pub(super) fn offset(&self, from: Point, to: Point) -> Point {
        let direct = (to.0 - from.0, to.1 - from.1);
        if self.period == (0, 0) {
            return direct;
        }
        let shorter = |by: i32, period: i32| if 2 * by.abs() > period { by - by.signum() * period } else { by };
        (shorter(direct.0, self.period.0), shorter(direct.1, self.period.1))
    }

    /// Whether an offset goes more than half way round an axis that wraps.
    pub(super) fn overshoots(&self, (u, v): Point) -> bool {
        [(u, self.period.0), (v, self.period.1)].iter().any(|&(by, period)| period > 0 && 2 * by.abs() > period + 4)
    }

    /// Whether an offset is no longer than `radius`.
    #[inline]
    pub(super) fn spans(&self, offset: Point, radius: Fixed) -> bool {
        if self.layout.is_hex() {
            return i64::from(hex_steps(offset)) <= radius.floor();
        }
        // Distances round down, so the exact one must be below the next value after the radius.
        u128::try_from(radius.to_bits()).is_ok_and(|bits| u128::from(squared(offset)) << 64 < (bits + 1).pow(2))
    }
}

#[inline]
fn squared((x, y): Point) -> u32 {
    (x * x + y * y) as u32
}

/// The coordinates up to `reach` from `centre` on one axis, ascending.
fn around(centre: u32, reach: u32, size: u32, wraps: bool) -> impl Iterator<Item = u32> + Clone {
    let (start, end) = (centre.saturating_sub(reach), size.min(centre + reach + 1));
    let (past_end, before_start) = ((centre + reach + 1).saturating_sub(size), reach.saturating_sub(centre));
    let (low, high) = if wraps { (past_end.min(start), end.max(size.saturating_sub(before_start))) } else { (0, size) };
    (0..low).chain(start..end).chain(high..size)
}
