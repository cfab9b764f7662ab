//! The one search: Dijkstra's algorithm under the order of paths, steered by lower bounds if it has any.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::order::{Tie, tie_break};
use super::pricing::{BLOCKED, Pricing};

/// Lower bounds on the cost from a province to the goal. They must be consistent: no step may cost
/// less than the bound falls along it. The search then settles provinces with their best paths.
pub(super) trait Bounds {
    /// In units of `2^shift`, and below 2^31.
    fn bound(&mut self, province: u32) -> u32;
    /// At most 32.
    fn shift(&self) -> u32;
    /// A bound on the cost to the goal by way of an edge, if that is quicker to get than the edge's cost.
    #[inline]
    fn bound_by(&mut self, _edge: usize) -> Option<u64> {
        None
    }
}

/// No bounds, which makes the search plain Dijkstra.
pub(super) struct Blind;

impl Bounds for Blind {
    #[inline]
    fn bound(&mut self, _: u32) -> u32 {
        0
    }

    #[inline]
    fn shift(&self) -> u32 {
        0
    }
}

/// What a search knows of one province.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Label {
    /// Of the best path so far, or [`BLOCKED`] while there is none.
    pub cost: u64,
    /// That path's sum of tie-breaks, and the province's neighbour on it.
    pub tie: Tie,
    toll: u64,
    bound: u32,
    /// The search's round once the label is in use, and one more once it is final.
    round: u32,
}

/// The memory of a search, which the next one uses again without clearing it.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// Labels. As plain words, the system hands them over untouched, so a short search on a large map
    /// pays only for the pages that it uses.
    words: Vec<u64>,
    queue: BinaryHeap<Reverse<u128>>,
    round: u32,
    /// The targets of steps that would have passed the limit.
    cut_off: Vec<u32>,
}

/// A search in progress, from a start or back from a goal.
pub(super) struct Search<'a, B> {
    pricing: Pricing<'a>,
    ids: &'a [u32],
    bounds: B,
    labels: &'a mut [Label],
    queue: &'a mut BinaryHeap<Reverse<u128>>,
    cut_off: &'a mut Vec<u32>,
    round: u32,
    limit: u64,
    pub settled: u32,
}

impl<'a, B: Bounds> Search<'a, B> {
    /// Starts at `origin`, and follows no path that would cost more than `limit`.
    pub fn new(space: &'a mut Workspace, pricing: Pricing<'a>, bounds: B, origin: u32, limit: u64) -> Self {
        let words = (pricing.map.province_count() + 1) * size_of::<Label>() / size_of::<u64>();
        if space.words.len() != words || space.round >= u32::MAX - 2 {
            (space.words, space.round) = (vec![0; words], 0);
        }
        space.round += 2;
        space.queue.clear();
        space.cut_off.clear();
        let Workspace { words, queue, round, cut_off } = space;
        let labels = bytemuck::pod_align_to_mut(words).1;
        let ids = pricing.map.province_ids();
        let mut search = Self { pricing, ids, bounds, labels, queue, cut_off, round: *round, limit, settled: 0 };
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

    #[inline]
    pub fn is_reached(&self, province: u32) -> bool {
        self.label(province).round >= self.round && self.label(province).cost != BLOCKED
    }

    /// Whether the limit alone kept some province out. Holds once the search has run dry.
    pub fn was_cut_short(&self) -> bool {
        self.cut_off.iter().any(|&province| !self.is_settled(province))
    }

    /// The least that a path through a reached province can cost.
    #[inline]
    pub fn estimate(&self, province: u32) -> u64 {
        self.label(province).cost + (u64::from(self.label(province).bound) << self.bounds.shift())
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
            let toll = self.pricing.toll(province);
            let bound = self.bounds.bound(province);
            self.labels[province as usize] =
                Label { cost: BLOCKED, tie: Tie(u64::MAX), toll, bound, round: self.round };
        }
    }

    #[inline]
    fn improve(&mut self, province: u32, cost: u64, tie: Tie) {
        let label = &mut self.labels[province as usize];
        let estimate = cost.saturating_add(u64::from(label.bound) << self.bounds.shift());
        if estimate > self.limit {
            self.cut_off.push(province);
        } else {
            (label.cost, label.tie) = (cost, tie);
            self.queue.push(Reverse(u128::from(estimate) << 64 | u128::from(Tie::new(tie.sum(), province).0)));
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
        let (adjacency, here) = (self.pricing.map.adjacency(), *self.label(from));
        let edges = adjacency.outgoing(from);
        self.pricing.warm(edges.start);
        for (first, targets) in edges.clone().step_by(32).zip(adjacency.targets()[edges].chunks(32)) {
            // Sifting first, with no branch, lets the processor wait for all the neighbours' memory at once.
            let mut promising = 0u32;
            for (bit, &to) in targets.iter().enumerate() {
                let is_worth_a_look = match self.bounds.bound_by(first + bit) {
                    Some(bound) => bound <= self.limit - here.cost,
                    None => !self.is_settled(to),
                };
                promising |= u32::from(is_worth_a_look) << bit;
            }
            while promising != 0 {
                let bit = promising.trailing_zeros() as usize;
                promising &= promising - 1;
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
        let step = match self.pricing.step(edge, self.label(to).toll) {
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
        tie_break(self.ids[from as usize], self.ids[to as usize]).into()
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
        let (adjacency, here) = (self.pricing.map.adjacency(), *self.label(to));
        for &edge in adjacency.incoming(to) {
            let from = adjacency.sources()[edge as usize];
            if self.is_settled(from) {
                continue;
            }
            self.touch(from);
            let step = self.pricing.step(edge as usize, here.toll);
            let (there, cost) = (self.label(from), here.cost.wrapping_add(step));
            if step != BLOCKED && cost <= there.cost {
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
