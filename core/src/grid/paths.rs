//! Shortest paths between two cells.

use super::costs::{Costs, MOST, diagonal, fixed};
use super::layout::hex_steps;
use super::search::{Scratch, Search, by_layout};
use crate::base::Fixed;

/// A shortest path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path<'a> {
    /// Its cells, with both ends.
    pub cells: &'a [u32],
    /// The sum of its steps. Like all sums it stops at [`Fixed::MAX`].
    pub cost: Fixed,
}

impl Costs {
    /// A shortest path, or `None` if there is no way.
    pub fn path<'a>(&self, scratch: &'a mut Scratch, from: u32, to: u32) -> Option<Path<'a>> {
        let cost = by_layout!(self.find(scratch, from, to, true))?;
        Some(Path { cells: &scratch.cells, cost: fixed(cost) })
    }

    /// The cost of [`path`](Self::path).
    pub fn cost(&self, scratch: &mut Scratch, from: u32, to: u32) -> Option<Fixed> {
        by_layout!(self.find(scratch, from, to, false)).map(fixed)
    }

    /// As [`path`](Self::path), but if `to` is blocked it ends on the nearest cell from which `to` could be entered
    /// if it were open.
    pub fn approach<'a>(&self, scratch: &'a mut Scratch, from: u32, to: u32) -> Option<Path<'a>> {
        if from == to || self.is_open(to) {
            return self.path(scratch, from, to);
        }
        let cost = by_layout!(self.find_beside(scratch, from, to))?;
        Some(Path { cells: &scratch.cells, cost: fixed(cost) })
    }

    fn find<const N: usize>(&self, scratch: &mut Scratch, from: u32, to: u32, wants_cells: bool) -> Option<u64> {
        scratch.cells.clear();
        scratch.cells.push(from);
        if from == to || !self.is_open(to) {
            return (from == to).then_some(0);
        }
        let straight = self.walk::<N>(from, to, self.bits(to), &mut scratch.cells);
        if straight.is_some() && self.bits(to) == self.least() {
            return straight;
        }
        if let Some(unit) = self.uniform_cost().filter(|_| N != 6 && self.is_open(from)) {
            return self.find_uniform::<N>(scratch, from, to, unit);
        }
        let bound = straight.unwrap_or(u64::MAX);
        let Scratch { search, levels, cells, directions, .. } = scratch;
        let has_levels = N == 4 && self.shape.is_plain();
        let found = match has_levels {
            true => levels.search(self, from, to, bound),
            false => self.a_star::<N>(search, from, &[to], self.estimator::<N>(to), bound).map(|_| search.cost(to)),
        };
        if found.is_some() && wants_cells {
            let direction = |cell| if has_levels { levels.direction(cell) } else { search.direction(cell) };
            self.trace::<N>(from, to, direction, cells, directions);
        }
        found.or(straight)
    }

    fn find_beside<const N: usize>(&self, scratch: &mut Scratch, from: u32, to: u32) -> Option<u64> {
        let is_end = |&cell: &u32| (cell == from || self.is_open(cell)) && self.direction(cell, to).is_some();
        let ends: smallvec::SmallVec<[u32; 8]> = self.shape.neighbours(to).iter().copied().filter(is_end).collect();
        let estimate = self.estimator::<N>(to);
        let last_step = ends.iter().map(|&end| estimate(end)).max()?;
        let estimate = |cell| estimate(cell).saturating_sub(last_step);
        let end = self.a_star::<N>(&mut scratch.search, from, &ends, estimate, u64::MAX)?;
        let cost = scratch.search.cost(end);
        scratch.cells.clear();
        scratch.cells.push(from);
        if !self.is_open(end) || self.walk::<N>(from, end, self.bits(end), &mut scratch.cells) != Some(cost) {
            self.trace::<N>(
                from,
                end,
                |cell| scratch.search.direction(cell),
                &mut scratch.cells,
                &mut scratch.directions,
            );
        }
        Some(cost)
    }

    /// What estimates count for a straight step: the least cost, capped so that no product overflows.
    #[inline]
    pub(super) fn estimated_step(&self) -> u64 {
        self.least().min(MOST >> 17)
    }

    /// The range of keys that a queue's buckets should cover: 16 of the cheapest steps.
    #[inline]
    pub(super) fn queue_span(&self) -> u64 {
        if self.least() == 0 { 16 << 32 } else { self.least().saturating_mul(16) }
    }

    /// What the way from a cell to `to` would cost if all cells were open and as cheap as the cheapest.
    #[inline]
    pub(super) fn estimator<const N: usize>(&self, to: u32) -> impl Fn(u32) -> u64 + Copy {
        let (shape, goal, straight) = (self.shape, self.shape.point(to), self.estimated_step());
        let extra = diagonal(straight) - straight;
        move |cell| {
            let (x, y) = shape.xy(cell);
            let (u, v) = shape.offset(if N == 6 { shape.point(cell) } else { (x as i32, y as i32) }, goal);
            let (across, down) = (u64::from(u.unsigned_abs()), u64::from(v.unsigned_abs()));
            match N {
                4 => (across + down) * straight,
                8 => across.max(down) * straight + across.min(down) * extra,
                _ => hex_steps((u, v)) as u64 * straight,
            }
        }
    }

    /// The nearest of `ends`, if it costs less than `bound`.
    #[inline]
    fn a_star<const N: usize>(
        &self,
        search: &mut Search,
        from: u32,
        ends: &[u32],
        estimate: impl Fn(u32) -> u64 + Copy,
        bound: u64,
    ) -> Option<u32> {
        search.start(self, from, estimate(from));
        let mut settled = 0;
        loop {
            let (key, cell) = search.settle().filter(|&(key, _)| key < bound)?;
            if ends.contains(&cell) {
                return Some(cell);
            }
            // Keys that stop at the highest cost are in no order, so cells would be improved again and again.
            if key == MOST {
                search.saturate(cell);
            }
            settled += 1;
            if !self.may_go_on(settled..settled + 1, from, ends) {
                return None;
            }
            search.expand::<N, false>(self, cell, estimate);
        }
    }

    /// Fills `cells` with the path that a search found, given the direction of the step into each cell.
    fn trace<const N: usize>(
        &self,
        from: u32,
        to: u32,
        direction_into: impl Fn(u32) -> u8,
        cells: &mut Vec<u32>,
        directions: &mut Vec<u8>,
    ) {
        cells.clear();
        directions.clear();
        let mut cell = to;
        while cell != from {
            let direction = direction_into(cell);
            cells.push(cell);
            directions.push(direction);
            cell = self.around::<N>(cell)[usize::from(self.shape.layout().opposite(direction))];
        }
        cells.push(from);
        cells.reverse();
        directions.reverse();
        self.straighten::<N>(cells, directions);
    }
}
