//! The distances from one query's start under a metric: up the hierarchy from the start, and then down
//! into only those cells that the query comes to.

use super::graph::NONE;
use super::hierarchy::Hierarchy;
use super::kernel::{Block, FAR, LANES, lanes, lanes_mut, lower, prefetch};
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
    front: Vec<Block>,
}

impl Sweep {
    /// Bounds on the distance from `start`.
    pub(super) fn bounds_from<'a>(
        &'a mut self,
        start: u32,
        metric: &'a Metric,
        graph: LayoutGraph<'a>,
        weights: &'a [u32],
        shift: u32,
    ) -> MetricBounds<'a> {
        let hierarchy = &*metric.hierarchy;
        self.begin(hierarchy);
        let slot = hierarchy.slots[graph.node(start) as usize];
        let lowest = hierarchy.cells.get(hierarchy.cell_of_slot(slot) as usize);
        let ancestors = std::iter::successors(lowest, |cell| hierarchy.cells.get(cell.parent as usize));
        for cell in ancestors.clone() {
            prefetch_start(&metric.matrices[cell.to_members()]);
            self.rounds[cell.first_block as usize] = self.round;
            self.distances[cell.blocks()].fill(Block::FAR);
        }
        lanes_mut(&mut self.distances)[slot as usize] = 0;
        for cell in ancestors {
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
    }
}

/// One step of the path that the bounds point along.
#[derive(Clone, Copy, Debug)]
pub(in crate::path) struct Hop {
    /// The node that it enters.
    pub node: u32,
    /// Its place among the edges into that node.
    pub rank: u32,
    /// No way from the start that enters the node by another edge costs less.
    pub otherwise: u64,
}

/// Starts to fetch the first lines of a matrix. The processor fetches the rest by itself once it sees them read in order.
#[inline]
fn prefetch_start(matrix: &[Block]) {
    (0..16).for_each(|line| prefetch(matrix, 2 * line));
}

/// The two lightest of some items, each with its weight in the high half of a word.
struct LeastTwo(u64, u64);

impl LeastTwo {
    const NONE: Self = Self(u64::MAX, u64::MAX);

    #[inline]
    fn offer(&mut self, weight: u32, item: u32) {
        let offered = u64::from(weight) << 32 | u64::from(item);
        *self = Self(self.0.min(offered), self.1.min(self.0.max(offered)));
    }

    /// The least weight, and its item.
    #[inline]
    fn first(&self) -> (u32, u32) {
        ((self.0 >> 32) as u32, self.0 as u32)
    }

    #[inline]
    fn second_weight(&self) -> u64 {
        self.1 >> 32
    }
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
    /// The node of the nearest goal, and the least that any other can cost. `None` if none can be reached.
    pub fn nearest(&mut self, goals: &[u32]) -> Option<(u32, u64)> {
        let mut least = LeastTwo::NONE;
        for &goal in goals {
            let node = self.graph.node(goal);
            least.offer(self.distance(self.hierarchy.slots[node as usize]), node);
        }
        let (distance, node) = least.first();
        (distance < FAR || !self.metric.far_means_cut_off).then(|| (node, least.second_weight() << self.shift))
    }

    /// Lists the steps of the lightest way from `start` to `goal`, last first. Returns false at an edge that weighs
    /// nothing, which might loop.
    pub fn descend(&mut self, goal: u32, start: u32, hops: &mut Vec<Hop>) -> bool {
        let hierarchy = self.hierarchy;
        let (mut slot, end) = (hierarchy.slots[goal as usize], hierarchy.slots[start as usize]);
        let mut left = self.distance(slot);
        hops.clear();
        while slot != end {
            let (node, arcs, mut least) = (hierarchy.nodes[slot as usize], hierarchy.outgoing(slot), LeastTwo::NONE);
            self.graph.prefetch(node);
            let (weights, targets) = (&self.weights[arcs.clone()], &hierarchy.target_slots[arcs]);
            for ((&weight, &target), rank) in weights.iter().zip(targets).zip(0..) {
                least.offer(weight + self.distance(target), rank);
            }
            let (distance, rank) = least.first();
            if distance != left || left == FAR || weights[rank as usize] == 0 {
                return false;
            }
            hops.push(Hop { node, rank, otherwise: least.second_weight() << self.shift });
            (left, slot) = (left - weights[rank as usize], targets[rank as usize]);
        }
        true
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
        prefetch_start(&self.metric.matrices[cell.to_boundary()]);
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
