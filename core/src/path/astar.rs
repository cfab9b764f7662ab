//! A* for the least cost to a goal. It notes where paths tie, and leaves it to [`dijkstra`](super::dijkstra) to
//! choose among them.
//!
//! The queue is only nearly in order, and bounds need not be consistent, so a province is expanded again when a
//! cheaper way to it turns up. The search ends once nothing in the queue can match the best goal. By then every
//! province on any cheapest path has its exact cost.

use bytemuck::{Pod, Zeroable};

use super::bounds::Bounds;
use super::buckets::BucketQueue;
use super::costs::{BLOCKED, Costs, ONE};
use super::flood::Flood;
use super::labels::Labels;
use super::query::Query;
use crate::map::Map;

/// A label's flag: it waits in the queue.
const OPEN: u32 = 1 << 31;
/// A label's flag: it has been expanded.
const EXPANDED: u32 = 1 << 30;
/// A label's flag: more than one edge gives it its cost.
const TIED: u32 = 1 << 29;
/// The bits of a label's `link` that hold the province before it.
const PREVIOUS: u32 = TIED - 1;

/// What the search knows of one province.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Label {
    /// Of the cheapest path so far, or [`BLOCKED`] while there is none.
    cost: u64,
    toll: u64,
    bound: u64,
    /// The flags and [`PREVIOUS`].
    link: u32,
    /// The label is in use if this is the search's round.
    round: u32,
}

/// How a search ended.
pub(super) enum Outcome {
    /// The nearest goal, and of equally near ones the lowest.
    Found(u32),
    /// No goal is within the limit. If `hit_limit`, there may be one beyond it.
    NotFound { hit_limit: bool },
    /// It has expanded as many provinces as it was allowed to.
    GaveUp,
}

/// The memory of a search, which the next one uses again.
#[derive(Debug, Default)]
pub(super) struct AStar {
    labels: Labels<Label>,
    queue: BucketQueue,
    waiting: Vec<u32>,
    /// How many times the last search expanded a province.
    pub expanded: u32,
}

impl AStar {
    pub fn run<C: Costs>(
        &mut self,
        query: &Query<'_>,
        costs: &mut C,
        bounds: &mut impl Bounds,
        flood: &mut Flood,
        most_expansions: u32,
    ) -> Outcome {
        let Query { map, start, goals, mut limit, .. } = *query;
        let (adjacency, lengths) = (map.adjacency(), map.edge_lengths());
        let round = self.labels.next_round(map.province_count());
        let (labels, queue) = (self.labels.all_mut(), &mut self.queue);
        let bound = bounds.bound(start);
        labels[start as usize] = Label { cost: 0, toll: BLOCKED, bound, link: OPEN | start, round };
        queue.restart(bound);
        queue.push(bound, start);

        let (mut nearest, mut hit_limit, mut last_bucket) = (None, false, usize::MAX);
        let (mut expanded, mut repeats) = (0, 0);
        let outcome = loop {
            let Some(from) = queue.pop(last_bucket) else {
                break nearest.map_or(Outcome::NotFound { hit_limit }, Outcome::Found);
            };
            let here = labels[from as usize];
            if here.link & OPEN == 0 {
                continue;
            } else if here.cost + here.bound > limit {
                hit_limit = true;
                continue;
            } else if expanded == most_expansions {
                break Outcome::GaveUp;
            }
            labels[from as usize].link = here.link & !OPEN | EXPANDED;
            expanded += 1;
            repeats += usize::from(here.link & EXPANDED != 0);

            if let Ok(rank) = goals.binary_search(&from) {
                if nearest.is_none_or(|goal| (here.cost, from) < (limit, goal)) {
                    (nearest, limit, last_bucket) = (Some(from), here.cost, queue.bucket(here.cost));
                }
                // Beyond any other goal, free edges may lead to one with a lower id.
                if rank == 0 {
                    continue;
                }
            }

            let edges = adjacency.outgoing(from);
            for first in edges.clone().step_by(32) {
                let chunk = first..edges.end.min(first + 32);
                let (targets, lengths) = (&adjacency.targets()[chunk.clone()], &lengths[chunk]);
                // Most edges improve nothing. Ruling them out without a branch avoids a misprediction for each.
                let mut promising = 0u32;
                for (&to, length) in targets.iter().zip(lengths).rev() {
                    let there = &labels[to as usize];
                    let length = if costs.uses_lengths() { length.to_bits() as u64 } else { ONE };
                    // Both rounding and wrapping only make this lower.
                    let least = (length >> 16).wrapping_mul(costs.least_factor(there.toll) >> 16);
                    let may_match = (there.round != round) | (here.cost.wrapping_add(least) <= there.cost);
                    promising = promising * 2 + u32::from(may_match);
                }
                while promising != 0 {
                    let at = promising.trailing_zeros() as usize;
                    promising &= promising - 1;
                    let to = targets[at];
                    let there = &mut labels[to as usize];
                    if there.round != round {
                        let toll = costs.toll(to);
                        let bound = if toll == BLOCKED { 0 } else { bounds.bound(to) };
                        *there = Label { cost: BLOCKED, toll, bound, link: 0, round };
                    }
                    let step = costs.step(first + at, there.toll);
                    let cost = here.cost.wrapping_add(step);
                    if step == BLOCKED || cost > there.cost {
                        continue;
                    }
                    if cost.saturating_add(there.bound) > limit {
                        hit_limit = true;
                    } else if cost == there.cost {
                        there.link |= TIED;
                    } else {
                        (there.cost, there.link) = (cost, there.link & EXPANDED | OPEN | from);
                        queue.push(cost + there.bound, to);
                    }
                }
            }

            if expanded.is_multiple_of(Flood::PERIOD) {
                let is_reached = |province: u32| labels[province as usize].cost_in(round).is_some();
                if nearest.is_none() && flood.proves_cut_off(query, costs, expanded, is_reached) {
                    break Outcome::NotFound { hit_limit: false };
                }
                if repeats > 16 + queue.len() / 4 {
                    rebase(queue, labels, &mut self.waiting);
                    (repeats, last_bucket) = (0, queue.bucket(limit));
                }
            }
        };
        self.expanded = expanded;
        outcome
    }

    /// The cost of a province on a cheapest path.
    #[inline]
    pub fn cost(&self, province: u32) -> u64 {
        self.labels.all()[province as usize].cost
    }

    /// The province before one on a cheapest path, unless there may be several.
    #[inline]
    pub fn only_previous(&self, province: u32) -> Option<u32> {
        let link = self.labels.all()[province as usize].link;
        (link & TIED == 0).then_some(link & PREVIOUS)
    }

    /// The same costs, with every edge blocked that is on no cheapest path from the start.
    pub fn cheapest_edges<'a, C: Costs>(&'a self, map: &'a Map, costs: &'a C) -> impl Costs + 'a {
        CheapestEdges { map, costs, labels: self.labels.all(), round: self.labels.round() }
    }
}

impl Label {
    #[inline]
    fn cost_in(&self, round: u32) -> Option<u64> {
        (self.round == round && self.cost != BLOCKED).then_some(self.cost)
    }
}

/// Moves the queue's base up to its lowest key, which narrows the buckets there and so stops repeated expansions.
#[cold]
fn rebase(queue: &mut BucketQueue, labels: &[Label], waiting: &mut Vec<u32>) {
    let key = |province: u32| labels[province as usize].cost + labels[province as usize].bound;
    waiting.clear();
    waiting.extend(std::iter::from_fn(|| queue.pop(usize::MAX)).filter(|&at| labels[at as usize].link & OPEN != 0));
    queue.restart(waiting.iter().map(|&province| key(province)).min().unwrap_or(0));
    waiting.iter().for_each(|&province| queue.push(key(province), province));
}

struct CheapestEdges<'a, C> {
    map: &'a Map,
    costs: &'a C,
    labels: &'a [Label],
    round: u32,
}

impl<C: Costs> Costs for CheapestEdges<'_, C> {
    #[inline]
    fn toll(&mut self, province: u32) -> u64 {
        self.labels[province as usize].toll
    }

    #[inline]
    fn step(&self, edge: usize, toll: u64) -> u64 {
        let [from, to] = [self.map.adjacency().sources(), self.map.adjacency().targets()].map(|ends| ends[edge]);
        let before = self.labels[from as usize].cost_in(self.round);
        let gap = before.and_then(|before| self.labels[to as usize].cost.checked_sub(before));
        gap.filter(|&gap| gap == self.costs.step(edge, toll)).unwrap_or(BLOCKED)
    }
}
