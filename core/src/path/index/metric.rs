//! A hierarchy's distances under one set of edge weights, and the lower bounds that they give.

use std::sync::Arc;

use super::graph::NONE;
use super::hierarchy::{Cell, Hierarchy};
use super::job::Work;
use super::kernel::{Block, FAR, LANES, lanes, lanes_mut, lower};
use crate::path::search::Bounds;

#[derive(Debug)]
pub(super) struct Metric {
    hierarchy: Arc<Hierarchy>,
    /// Each cell's [`to_members`](Cell::to_members) and [`to_rim`](Cell::to_rim), over paths inside its region.
    matrices: Vec<Block>,
    /// For each unit, the distances across its region: a row for each province of the rim, from each other.
    crossings: Vec<u32>,
    /// By cell, whether its unit must be customized again.
    outdated: Vec<bool>,
    /// No earlier cell is outdated.
    first_outdated: usize,
    pending: Work,
    /// By cell, the highest distance in its front short of [`FAR`].
    highest: Vec<u32>,
    /// Whether no distance is so long that it could be mistaken for [`FAR`].
    far_means_cut_off: bool,
}

/// The memory that customizing works in.
#[derive(Debug, Default)]
pub(super) struct Bench {
    front: Vec<Block>,
    row: Vec<Block>,
    crossings: Vec<u32>,
}

impl Metric {
    /// Every cell starts outdated. Memory is filled as the cells are customized.
    pub fn new(hierarchy: Arc<Hierarchy>) -> Self {
        Self {
            matrices: Vec::with_capacity(hierarchy.matrix_blocks),
            crossings: vec![0; hierarchy.kept_crossings],
            outdated: vec![true; hierarchy.cells.len()],
            first_outdated: 0,
            pending: hierarchy.work,
            highest: vec![0; hierarchy.cells.len()],
            far_means_cut_off: false,
            hierarchy,
        }
    }

    pub fn bytes(hierarchy: &Hierarchy) -> usize {
        hierarchy.matrix_blocks * size_of::<Block>() + hierarchy.kept_crossings * 4 + hierarchy.cells.len() * 5
    }

    pub fn pending(&self) -> Work {
        self.pending
    }

    /// Notes that an edge between two provinces has another weight.
    pub fn outdate(&mut self, from: u32, to: u32) {
        let cells = &self.hierarchy.cells;
        let mut unit = cells[self.hierarchy.cell_between(from, to) as usize].unit;
        self.first_outdated = self.first_outdated.min(unit as usize);
        while unit != NONE && !std::mem::replace(&mut self.outdated[unit as usize], true) {
            self.pending += cells[unit as usize].work;
            unit = cells[unit as usize].parent;
        }
    }

    /// Customizes outdated units, lowest first, until about `work` is done.
    pub fn advance(&mut self, weights: &[u32], work: Work, bench: &mut Bench) {
        let hierarchy = Arc::clone(&self.hierarchy);
        bench.crossings.resize(hierarchy.scratch_crossings, 0);
        let goal = self.pending.saturating_sub(work);
        while self.pending > goal {
            let (index, cell) = (self.first_outdated, &hierarchy.cells[self.first_outdated]);
            self.first_outdated += 1;
            if std::mem::take(&mut self.outdated[index]) && cell.unit as usize == index {
                let is_whole = index > 0 && hierarchy.cells[index - 1].unit as usize == index;
                let first = if is_whole { cell.first_descendant as usize } else { index };
                (first..=index).for_each(|part| self.customize(&hierarchy, part, weights, bench));
                self.pending -= cell.work;
            }
        }
        if self.pending == 0 {
            // A best path is at most one distance from each front on the way up, and one on the way down.
            let highest = self.highest.iter().copied().max().unwrap_or(0);
            self.far_means_cut_off = u64::from(highest) * u64::from(2 * hierarchy.depth + 2) < u64::from(FAR);
        }
    }

    /// Fills a front with its own edges and its children's crossings. A row holds the distances *to* its province.
    fn assemble(&self, hierarchy: &Hierarchy, index: usize, weights: &[u32], bench: &mut Bench) {
        let cell = &hierarchy.cells[index];
        let side = cell.width() * LANES;
        bench.front.clear();
        bench.front.resize(side * cell.width(), Block::FAR);
        let front = lanes_mut(&mut bench.front);
        for child in hierarchy.children(index) {
            let is_unit = hierarchy.cells[child].unit as usize == child;
            let child = &hierarchy.cells[child];
            let (places, crossings) =
                (hierarchy.rim_places(child), if is_unit { &self.crossings } else { &bench.crossings });
            for (&to, distances) in places.iter().zip(crossings[child.crossings..].chunks_exact(places.len())) {
                let row = &mut front[usize::from(to) * side..][..side];
                for (&from, &distance) in places.iter().zip(distances) {
                    row[usize::from(from)] = row[usize::from(from)].min(distance);
                }
            }
        }
        for edge in hierarchy.edges(cell) {
            let distance = &mut front[usize::from(edge.to) * side + usize::from(edge.from)];
            *distance = (*distance).min(weights[edge.edge as usize]);
        }
        (0..cell.members as usize).for_each(|member| front[member * side + member] = 0);
    }

    /// Lets the paths of a front pass through its members.
    fn customize(&mut self, hierarchy: &Hierarchy, index: usize, weights: &[u32], bench: &mut Bench) {
        self.assemble(hierarchy, index, weights, bench);
        let cell = &hierarchy.cells[index];
        let (members, width, member_blocks) = (cell.members as usize, cell.width(), cell.member_blocks());
        let (member_rows, rim_rows) = bench.front.split_at_mut(member_blocks * LANES * width);
        let member_rows = &mut member_rows[..members * width];
        close(member_rows, width, &mut bench.row);
        if self.matrices.len() < cell.to_rim().end {
            self.matrices.resize(cell.to_rim().end, Block::FAR);
        }
        self.matrices[cell.to_members()].copy_from_slice(member_rows);

        let crossings = if cell.unit as usize == index { &mut self.crossings } else { &mut bench.crossings };
        let crossings = crossings[cell.crossings..].chunks_exact_mut(cell.rim_len().max(1));
        let to_rim = self.matrices[cell.to_rim()].chunks_exact_mut(member_blocks);
        for ((row, to_rim), crossings) in rim_rows.chunks_exact_mut(width).zip(to_rim).zip(crossings) {
            to_rim.copy_from_slice(&row[..member_blocks]);
            lower(row, member_rows, lanes(to_rim)[..members].iter().copied());
            to_rim.copy_from_slice(&row[..member_blocks]);
            crossings.copy_from_slice(&lanes(&row[member_blocks..])[..crossings.len()]);
        }
        // Adding one turns `FAR` into the lowest signed number.
        let highest = lanes(&bench.front).iter().fold(0, |highest, &distance| highest.max((distance + 1) as i32));
        self.highest[index] = highest as u32;
    }

    /// Bounds on the distance to the nearest of `goals`.
    pub fn towards<'a>(&'a self, goals: &[u32], weights: &'a [u32], shift: u32, sweep: &'a mut Sweep) -> MetricBounds<'a> {
        let hierarchy = &*self.hierarchy;
        sweep.begin(hierarchy);
        for &goal in goals {
            let slot = hierarchy.slots[goal as usize];
            let mut index = hierarchy.cell_of_slot(slot);
            while index != NONE && std::mem::replace(&mut sweep.rounds[index as usize], sweep.round) != sweep.round {
                sweep.distances[hierarchy.cells[index as usize].blocks()].fill(Block::FAR);
                sweep.above_goals.push(index);
                index = hierarchy.cells[index as usize].parent;
            }
            lanes_mut(&mut sweep.distances)[slot as usize] = 0;
        }
        sweep.above_goals.sort_unstable();
        for &index in &sweep.above_goals {
            let cell = &hierarchy.cells[index as usize];
            sweep.front.clear();
            sweep.front.resize(cell.width(), Block::FAR);
            lower(
                &mut sweep.front,
                &self.matrices[cell.to_members()],
                lanes(&sweep.distances[cell.blocks()]).iter().copied(),
            );
            let (members, rim) = sweep.front.split_at(cell.member_blocks());
            sweep.distances[cell.blocks()].copy_from_slice(members);
            let distances = lanes_mut(&mut sweep.distances);
            for (&slot, &distance) in hierarchy.rim(cell).iter().zip(lanes(rim)) {
                distances[slot as usize] = distances[slot as usize].min(distance);
            }
        }
        MetricBounds { metric: self, hierarchy, weights, sweep, shift }
    }
}

/// Closes the members' rows over paths through members, by elimination and back substitution.
fn close(rows: &mut [Block], width: usize, before: &mut Vec<Block>) {
    let members = rows.len() / width;
    for next in 1..members {
        // The earlier rows are closed among themselves. Close the next over them, then them over it.
        let (earlier, later) = rows.split_at_mut(next * width);
        let row = &mut later[..width];
        before.clear();
        before.extend_from_slice(&row[..next.div_ceil(LANES)]);
        lower(row, earlier, lanes(before)[..next].iter().copied());
        for other in earlier.chunks_exact_mut(width) {
            let through = lanes(other)[next];
            lower(other, row, std::iter::once(through));
        }
    }
}

/// The memory of one query's distances.
#[derive(Debug, Default)]
pub(in crate::path) struct Sweep {
    /// By slot.
    distances: Vec<Block>,
    /// By cell: `round` once it holds the distances inside its region, and one more once they are final.
    rounds: Vec<u32>,
    round: u32,
    above_goals: Vec<u32>,
    front: Vec<Block>,
}

impl Sweep {
    fn begin(&mut self, hierarchy: &Hierarchy) {
        if self.round >= u32::MAX - 2 {
            *self = Self::default();
        }
        self.distances.resize(hierarchy.cell_of_block.len(), Block::FAR);
        self.rounds.resize(hierarchy.cells.len(), 0);
        self.round += 2;
        self.above_goals.clear();
    }
}

/// Exact distances under the metric's weights, worked out a cell at a time as the search gets there.
pub(in crate::path) struct MetricBounds<'a> {
    metric: &'a Metric,
    hierarchy: &'a Hierarchy,
    weights: &'a [u32],
    sweep: &'a mut Sweep,
    shift: u32,
}

impl<'a> MetricBounds<'a> {
    /// Whether no goal can be reached from a province.
    pub fn proves_cut_off(&mut self, province: u32) -> bool {
        self.metric.far_means_cut_off && self.bound(province) == FAR
    }

    /// The narrow band of paths that the best one from `start` lies in if the bounds are tight, and the
    /// cost that no path in it passes. Each step's weight was rounded down by less than one unit.
    pub fn corridor<'b>(&'b mut self, start: u32) -> (Corridor<'b, 'a>, u64) {
        let likely_steps = 64 + 4 * self.hierarchy.slots.len().isqrt() as u64;
        let highest = (u64::from(self.bound(start)) + likely_steps) << self.shift;
        (Corridor(self), highest)
    }

    /// Recurses no deeper than the hierarchy, whose regions shrink by a third at each level.
    fn finish(&mut self, index: u32) {
        let cell: &Cell = &self.hierarchy.cells[index as usize];
        if cell.parent != NONE && self.sweep.rounds[cell.parent as usize] <= self.sweep.round {
            self.finish(cell.parent);
        }
        let (own, above) = self.sweep.distances.split_at_mut(cell.blocks().end);
        let (first_above, own, above) = (own.len() * LANES, &mut own[cell.blocks().start..], lanes(above));
        if std::mem::replace(&mut self.sweep.rounds[index as usize], self.sweep.round + 1) != self.sweep.round {
            own.fill(Block::FAR);
        }
        let from_rim = self.hierarchy.rim(cell).iter().map(|&slot| above[slot as usize - first_above]);
        lower(own, &self.metric.matrices[cell.to_rim()], from_rim);
    }
}

impl Bounds for MetricBounds<'_> {
    #[inline]
    fn bound(&mut self, province: u32) -> u32 {
        let slot = self.hierarchy.slots[province as usize];
        let cell = self.hierarchy.cell_of_slot(slot);
        if self.sweep.rounds[cell as usize] <= self.sweep.round {
            self.finish(cell);
        }
        lanes(&self.sweep.distances)[slot as usize]
    }

    #[inline]
    fn shift(&self) -> u32 {
        self.shift
    }
}

/// The same bounds, for a search whose limit is so low that most edges can be ruled out by their weight.
pub(in crate::path) struct Corridor<'b, 'a>(&'b mut MetricBounds<'a>);

impl Bounds for Corridor<'_, '_> {
    #[inline]
    fn bound(&mut self, province: u32) -> u32 {
        self.0.bound(province)
    }

    #[inline]
    fn shift(&self) -> u32 {
        self.0.shift
    }

    #[inline]
    fn bound_by(&mut self, edge: usize, target: u32) -> Option<u64> {
        Some(u64::from(self.0.weights[edge] + self.0.bound(target)) << self.0.shift)
    }
}
