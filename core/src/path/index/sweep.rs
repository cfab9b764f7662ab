//! The distances to one query's goals under a metric: up the hierarchy from the goals, and then down
//! into only those cells that the query comes to.

use super::graph::NONE;
use super::hierarchy::Hierarchy;
use super::kernel::{Block, FAR, LANES, lanes, lanes_mut, lower};
use super::metric::Metric;
use crate::path::bounds::Bounds;
use crate::path::layout::LayoutGraph;
use crate::path::search_graph::{Place, SearchGraph};

/// The memory of one query's distances.
#[derive(Debug, Default)]
pub(in crate::path) struct Sweep {
    /// By slot.
    distances: Vec<Block>,
    /// By block: `round` once it holds distances inside its cell's region, and one more once they are final.
    rounds: Vec<u32>,
    round: u32,
    above_goals: Vec<u32>,
    front: Vec<Block>,
}

impl Sweep {
    /// Bounds on the distance to the nearest of `goals`.
    pub(super) fn towards<'a>(
        &'a mut self,
        goals: &[u32],
        metric: &'a Metric,
        graph: LayoutGraph<'a>,
        weights: &'a [u32],
        shift: u32,
    ) -> MetricBounds<'a> {
        let hierarchy = &*metric.hierarchy;
        self.begin(hierarchy);
        goals.iter().for_each(|&goal| self.add_goal(hierarchy, hierarchy.slots[graph.node(goal) as usize]));
        self.above_goals.sort_unstable();
        for &index in &self.above_goals {
            let cell = &hierarchy.cells[index as usize];
            self.front.clear();
            self.front.resize(cell.width(), Block::FAR);
            let from_members = lanes(&self.distances[cell.blocks()]).iter().copied();
            lower(&mut self.front, &metric.matrices[cell.to_members()], from_members);
            let (members, boundary) = self.front.split_at(cell.member_blocks());
            self.distances[cell.blocks()].copy_from_slice(members);
            let distances = lanes_mut(&mut self.distances);
            for (&slot, &distance) in hierarchy.boundary(cell).iter().zip(lanes(boundary)) {
                distances[slot as usize] = distances[slot as usize].min(distance);
            }
        }
        let Self { distances, rounds, round, .. } = self;
        MetricBounds { graph, metric, hierarchy, weights, distances, rounds, round: *round, shift }
    }

    fn begin(&mut self, hierarchy: &Hierarchy) {
        if self.round >= u32::MAX - 2 {
            *self = Self::default();
        }
        self.distances.resize(hierarchy.cell_of_block.len(), Block::FAR);
        self.rounds.resize(hierarchy.cell_of_block.len(), 0);
        self.round += 2;
        self.above_goals.clear();
    }

    fn add_goal(&mut self, hierarchy: &Hierarchy, slot: u32) {
        let mut index = hierarchy.cell_of_slot(slot);
        while let Some(cell) = hierarchy.cells.get(index as usize)
            && std::mem::replace(&mut self.rounds[cell.first_block as usize], self.round) != self.round
        {
            self.distances[cell.blocks()].fill(Block::FAR);
            self.above_goals.push(index);
            index = cell.parent;
        }
        lanes_mut(&mut self.distances)[slot as usize] = 0;
    }
}

/// One step of the path that the bounds point along.
#[derive(Clone, Copy, Debug)]
pub(in crate::path) struct Hop {
    pub arc: u32,
    /// No way to a goal that starts with another edge out of the same province costs less.
    pub otherwise: u64,
}

/// Exact distances under the metric's weights.
pub(in crate::path) struct MetricBounds<'a> {
    pub graph: LayoutGraph<'a>,
    metric: &'a Metric,
    hierarchy: &'a Hierarchy,
    weights: &'a [u32],
    distances: &'a mut [Block],
    rounds: &'a mut [u32],
    round: u32,
    shift: u32,
}

impl MetricBounds<'_> {
    /// Whether no goal can be reached from a node.
    pub fn proves_cut_off(&mut self, node: u32) -> bool {
        self.metric.far_means_cut_off && self.distance(self.hierarchy.slots[node as usize]) == FAR
    }

    /// Follows the lightest way from `start` until the distance left is zero, and returns the least that
    /// going on from there to a goal can cost. Gives up at an edge that weighs nothing, which might loop.
    pub fn descend(&mut self, start: u32, hops: &mut Vec<Hop>) -> Option<u64> {
        let hierarchy = self.hierarchy;
        let mut slot = hierarchy.slots[start as usize];
        let mut left = Some(self.distance(slot)).filter(|&distance| distance < FAR)?;
        hops.clear();
        loop {
            // The lightest two, each with its weight in the high half and its arc in the low.
            let (mut best, mut second, edges) = (u64::MAX, u64::MAX, hierarchy.outgoing(slot));
            let ways = self.weights[edges.clone()].iter().zip(&hierarchy.target_slots[edges.clone()]);
            for ((&weight, &target), edge) in ways.zip(edges) {
                let way = u64::from(weight + self.distance(target)) << 32 | edge as u64;
                (best, second) = (best.min(way), second.min(best.max(way)));
            }
            if left == 0 {
                return Some(best >> 32 << self.shift);
            }
            let edge = best as u32;
            left -= self.weights.get(edge as usize).filter(|&&weight| weight > 0 && best >> 32 == u64::from(left))?;
            hops.push(Hop { arc: edge, otherwise: second >> 32 << self.shift });
            slot = hierarchy.target_slots[edge as usize];
        }
    }

    #[inline]
    fn distance(&mut self, slot: u32) -> u32 {
        if self.rounds[slot as usize / LANES] <= self.round {
            self.finish(self.hierarchy.cell_of_slot(slot));
        }
        lanes(self.distances)[slot as usize]
    }

    /// Recurses no deeper than the hierarchy, whose regions shrink by a third at each level.
    #[inline(never)]
    fn finish(&mut self, index: u32) {
        let cell = &self.hierarchy.cells[index as usize];
        if cell.parent != NONE
            && self.rounds[self.hierarchy.cells[cell.parent as usize].first_block as usize] <= self.round
        {
            self.finish(cell.parent);
        }
        let (own, above) = self.distances.split_at_mut(cell.blocks().end);
        let (first_above, own, above) = (own.len() * LANES, &mut own[cell.blocks().start..], lanes(above));
        if self.rounds[cell.first_block as usize] != self.round {
            own.fill(Block::FAR);
        }
        self.rounds[cell.blocks()].fill(self.round + 1);
        let from_boundary = self.hierarchy.boundary(cell).iter().map(|&slot| above[slot as usize - first_above]);
        lower(own, &self.metric.matrices[cell.to_boundary()], from_boundary);
    }
}

impl Bounds for MetricBounds<'_> {
    #[inline]
    fn bound(&mut self, place: Place) -> u64 {
        u64::from(self.distance(self.hierarchy.slots[place.node as usize])) << self.shift
    }
}
