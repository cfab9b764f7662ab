//! Lines of sight, and fields of view.
//!
//! A line takes the fewest steps, and rounds to the nearest cell at each. Where it runs exactly between two cells,
//! it is enough that the line just to one side is clear. That makes sight the same from both ends.

use super::costs::Costs;
use super::layout::{Layout, Point};
use super::search::Scratch;
use crate::base::Fixed;

/// A fraction: how many of a line's steps go in the second of its two directions.
type Slope = (i64, i64);

/// The lines between two slopes, which are clear up to a count of steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    depth: i64,
    low: Slope,
    high: Slope,
}

impl Costs {
    /// Whether no cell between two is blocked. The two themselves may be.
    pub fn sees(&self, a: u32, b: u32) -> bool {
        let (layout, from) = (self.sight_layout(), self.shape.point(a));
        let legs = layout.legs(self.shape.offset(from, self.shape.point(b)));
        let steps = legs.map(|(direction, _)| layout.steps()[usize::from(direction)]);
        let (seconds, depth) = (legs[1].1 as i64, (legs[0].1 + legs[1].1) as i64);
        let is_clear = |tie: i64| {
            (1..depth).all(|at| self.is_clear(from, along(steps, at, (2 * at * seconds + depth - tie) / (2 * depth))))
        };
        is_clear(0) || is_clear(1)
    }

    /// The cells within `radius` that `from` [`sees`](Self::sees), lowest first.
    pub fn field_of_view<'a>(&self, scratch: &'a mut Scratch, from: u32, radius: Fixed) -> &'a [u32] {
        scratch.cells.clear();
        scratch.cells.extend((radius >= Fixed::ZERO).then_some(from));
        let steps = self.sight_layout().steps();
        for sector in 0..steps.len() {
            let pair = match steps.len() {
                8 => [sector.div_ceil(2) % 4, 4 + sector / 2],
                _ => [sector, (sector + 1) % 6],
            };
            self.cast_shadows(scratch, self.shape.point(from), pair.map(|direction| steps[direction]), radius);
        }
        scratch.cells.sort_unstable();
        scratch.cells.dedup();
        &scratch.cells
    }

    /// Adds the cells that are seen between two adjacent directions.
    fn cast_shadows(&self, scratch: &mut Scratch, from: Point, steps: [Point; 2], radius: Fixed) {
        let is_below = |a: Slope, b: Slope| a.0 * b.1 < b.0 * a.1;
        scratch.beams.push(Beam { depth: 1, low: (0, 1), high: (1, 1) });
        while let Some(Beam { depth, low, high }) = scratch.beams.pop() {
            if depth > radius.floor() {
                continue;
            }
            let mut pass =
                |low, high| scratch.beams.extend(is_below(low, high).then_some(Beam { depth: depth + 1, low, high }));
            let nearest = |(over, under): Slope, tie: i64| (2 * depth * over + under - tie) / (2 * under);
            let mut start = low;
            for seconds in nearest(low, 0)..=nearest(high, 1) {
                let offset = along(steps, depth, seconds);
                if !is_below((seconds, depth), low)
                    && !is_below(high, (seconds, depth))
                    && self.shape.spans(offset, radius)
                {
                    // On a grid that wraps, only the shorter way round is a line of sight.
                    let cell = self.shape.at((from.0 + offset.0, from.1 + offset.1));
                    scratch
                        .cells
                        .extend(cell.filter(|&cell| self.shape.offset(from, self.shape.point(cell)) == offset));
                }
                if !self.is_clear(from, offset) {
                    pass(start, (2 * seconds - 1, 2 * depth));
                    start = (2 * seconds + 1, 2 * depth);
                }
            }
            pass(start, high);
        }
    }

    /// Sight goes diagonally even where steps do not.
    fn sight_layout(&self) -> Layout {
        if self.shape.layout().is_hex() { self.shape.layout() } else { Layout::Square8 }
    }

    /// Whether sight passes a place. A line may graze the jagged edge of hexes, so the rim outside is clear too.
    #[inline]
    fn is_clear(&self, from: Point, offset: Point) -> bool {
        let (x, y) = self.shape.layout().coordinates((from.0 + offset.0, from.1 + offset.1));
        let is_near = |at: i32, size: u32, wraps: bool| wraps || (-2..size as i32 + 2).contains(&at);
        let [wraps_x, wraps_y] = self.shape.wraps();
        !self.shape.overshoots(offset)
            && match self.shape.cell(x.into(), y.into()) {
                Some(cell) => self.is_open(cell),
                None => is_near(x, self.shape.width(), wraps_x) && is_near(y, self.shape.height(), wraps_y),
            }
    }
}

/// The offset after `depth` steps, of which `seconds` go in the second direction.
#[inline]
fn along([first, second]: [Point; 2], depth: i64, seconds: i64) -> Point {
    let (firsts, seconds) = ((depth - seconds) as i32, seconds as i32);
    (first.0 * firsts + second.0 * seconds, first.1 * firsts + second.1 * seconds)
}
