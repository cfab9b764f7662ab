//! Dijkstra's algorithm under the order of paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::costs::{BLOCKED, Costs};
use super::index::prefetch;
use super::labels::Labels;
use super::order::{Tie, tie_break};
use crate::map::Map;

/// What a search knows of one province.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Label {
    /// Of the best path so far, or [`BLOCKED`] while there is none.
    pub cost: u64,
    /// That path's sum of tie-breaks, and the province's neighbour on it.
    pub tie: Tie,
    toll: u64,
    /// The search's round once the label is in use, and one more once it is final.
    round: u64,
}

/// The memory of a search, which the next one uses again.
#[derive(Debug, Default)]
pub(super) struct DijkstraScratch {
    labels: Labels<Label>,
    queue: BinaryHeap<Reverse<u128>>,
    /// The targets of steps that would have passed the limit.
    cut_off: Vec<u32>,
}

impl DijkstraScratch {
    /// Lists the best path between the last search's start and a province that it settled, and returns its cost.
    pub fn trace(&mut self, start: u32, end: u32, path: &mut Vec<u32>) -> u64 {
        let labels = self.labels.all_mut();
        path.clear();
        path.extend(std::iter::successors(Some(end), |&at| (at != start).then(|| labels[at as usize].tie.province())));
        path.reverse();
        labels[end as usize].cost
    }
}

/// A search in progress, from a start or back from a goal.
pub(super) struct Dijkstra<'a, C> {
    map: &'a Map,
    costs: &'a mut C,
    labels: &'a mut [Label],
    queue: &'a mut BinaryHeap<Reverse<u128>>,
    cut_off: &'a mut Vec<u32>,
    round: u64,
    limit: u64,
    pub settled: u32,
}

impl<'a, C: Costs> Dijkstra<'a, C> {
    /// Starts at `origin`, and follows no path that would cost more than `limit`.
    pub fn new(scratch: &'a mut DijkstraScratch, map: &'a Map, costs: &'a mut C, origin: u32, limit: u64) -> Self {
        let DijkstraScratch { labels, queue, cut_off } = scratch;
        let round = labels.next_round(map.province_count()).into();
        queue.clear();
        cut_off.clear();
        let mut search = Self { map, costs, labels: labels.all_mut(), queue, cut_off, round, limit, settled: 0 };
        search.touch(origin);
        search.improve(origin, 0, Tie::new(0, origin));
        search
    }

    #[inline]
    pub fn label(&self, province: u32) -> &Label {
        &self.labels[province as usize]
    }

    #[inline]
    pub fn is_settled(&self, province: u32) -> bool {
        self.label(province).round == self.round + 1
    }

    /// The costs, and a test of whether a path to a province has been found.
    pub fn costs_and_reached(&mut self) -> (&mut C, impl Fn(u32) -> bool) {
        let (labels, round) = (&*self.labels, self.round);
        (self.costs, move |at: u32| labels[at as usize].round >= round && labels[at as usize].cost != BLOCKED)
    }

    /// Whether the limit alone kept some province out. Holds once the queue is empty.
    pub fn was_cut_short(&self) -> bool {
        self.cut_off.iter().any(|&province| !self.is_settled(province))
    }

    /// Takes the next province, whose label is now final.
    #[inline]
    pub fn settle(&mut self) -> Option<u32> {
        loop {
            let province = Tie(self.queue.pop()?.0 as u64).province();
            let label = &mut self.labels[province as usize];
            if label.round == self.round {
                label.round += 1;
                self.settled += 1;
                return Some(province);
            }
        }
    }

    #[inline]
    fn touch(&mut self, province: u32) {
        if self.label(province).round < self.round {
            self.prefetch_edges(province);
            let toll = self.costs.toll(province);
            self.labels[province as usize] = Label { cost: BLOCKED, tie: Tie(u64::MAX), toll, round: self.round };
        }
    }

    /// Starts to fetch the edges out of a province, so that they are in the cache once it is settled.
    #[inline]
    fn prefetch_edges(&self, province: u32) {
        let (adjacency, edges) = (self.map.adjacency(), self.map.adjacency().outgoing(province));
        prefetch(adjacency.targets(), edges.start);
        prefetch(adjacency.kinds(), edges.start);
        prefetch(self.map.edges_open(), edges.start);
        prefetch(self.map.edge_lengths(), edges.start);
        prefetch(self.map.edge_lengths(), edges.end);
    }

    #[inline]
    fn improve(&mut self, province: u32, cost: u64, tie: Tie) {
        if cost > self.limit {
            self.cut_off.push(province);
        } else {
            let label = &mut self.labels[province as usize];
            (label.cost, label.tie) = (cost, tie);
            self.queue.push(Reverse(u128::from(cost) << 64 | u128::from(Tie::new(tie.sum(), province).0)));
        }
    }

    /// Follows the edges out of a settled province. `reprice` has the last word on each open step,
    /// given its edge and cost: another cost, [`BLOCKED`], or a break.
    #[inline]
    pub fn expand<Stop>(
        &mut self,
        from: u32,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
    ) -> ControlFlow<Stop> {
        let (adjacency, here) = (self.map.adjacency(), *self.label(from));
        let edges = adjacency.outgoing(from);
        for (first, targets) in edges.clone().step_by(32).zip(adjacency.targets()[edges].chunks(32)) {
            // Filtering first, with no branch, lets the processor wait for all the neighbours' memory at once.
            let mut unsettled = targets.iter().rev().fold(0u32, |bits, &to| bits * 2 + u32::from(!self.is_settled(to)));
            while unsettled != 0 {
                let bit = unsettled.trailing_zeros() as usize;
                unsettled &= unsettled - 1;
                self.relax(from, &here, first + bit, targets[bit], &mut reprice)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn relax<Stop>(
        &mut self,
        from: u32,
        here: &Label,
        edge: usize,
        to: u32,
        reprice: &mut impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
    ) -> ControlFlow<Stop> {
        self.touch(to);
        let step = match self.costs.step(edge, self.label(to).toll) {
            BLOCKED => BLOCKED,
            step => reprice(edge, step)?,
        };
        let (there, cost) = (self.label(to), here.cost.wrapping_add(step));
        if step != BLOCKED && cost <= there.cost {
            let tie = Tie::new(here.tie.sum() + self.tie_break(from, to), from);
            // Between equal sums the lower predecessor wins, which is the order's last rule.
            if cost < there.cost || tie < there.tie {
                self.improve(to, cost, tie);
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn tie_break(&self, from: u32, to: u32) -> u64 {
        let ids = self.map.province_ids();
        tie_break(ids[from as usize], ids[to as usize]).into()
    }

    /// Settles the next province and follows the edges out of it.
    #[inline]
    pub fn advance(&mut self) -> Option<u32> {
        let province = self.settle()?;
        let _ = self.expand(province, |_, step| ControlFlow::<(), _>::Continue(step));
        Some(province)
    }

    /// Settles the next province and follows the edges into it, for a search that began at a goal.
    pub fn retreat(&mut self) -> Option<u32> {
        let to = self.settle()?;
        let (adjacency, here) = (self.map.adjacency(), *self.label(to));
        for &edge in adjacency.incoming(to) {
            let from = adjacency.sources()[edge as usize];
            if self.is_settled(from) {
                continue;
            }
            let step = self.costs.step(edge as usize, here.toll);
            if step == BLOCKED {
                continue;
            }
            self.touch(from);
            let (there, cost) = (self.label(from), here.cost + step);
            if cost <= there.cost {
                let sum = here.tie.sum() + self.tie_break(from, to);
                let order = (cost, sum).cmp(&(there.cost, there.tie.sum()));
                if order.is_lt() || order.is_eq() && self.wins_last_rule(from, to, there.tie.province()) {
                    self.improve(from, cost, Tie::new(sum, to));
                }
            }
        }
        Some(to)
    }

    /// Whether going on from `fork` by `new` beats going on by `old`. Read from the goal, the two paths
    /// first differ just before they join.
    #[cold]
    fn wins_last_rule(&self, fork: u32, new: u32, old: u32) -> bool {
        let remaining = |province: u32| (self.label(province).cost, self.label(province).tie.sum());
        let (mut new, mut old) = ((fork, new), (fork, old));
        while new.1 != old.1 {
            let further = if remaining(new.1) > remaining(old.1) { &mut new } else { &mut old };
            *further = (further.1, self.label(further.1).tie.province());
        }
        new.0 < old.0
    }
}
