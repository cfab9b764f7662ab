//! A* from the goals back to the start. It lists the edges that tie, and leaves the choice to [`ties`](super::ties).
//!
//! Going backwards, all the edges of an expansion enter the same province, so its toll is worked out once and the edges
//! are priced without a branch. Nodes whose keys are close are expanded in batches, so that the processor works on
//! several at once.
//!
//! The queue is only nearly in order, and bounds need not be consistent, so a node is expanded again when a cheaper way
//! from it turns up. The search ends once nothing in the queue can match the start's cost. By then every node on any
//! cheapest path has its exact cost.

use super::bounds::Bounds;
use super::buckets::BucketQueue;
use super::costs::{BLOCKED, Costs, HIGHEST, ONE, TOO_HIGH, product};
use super::cut_off::{CutOffCheck, Side};
use super::layout::ROW;
use super::query::Query;
use super::search_graph::SearchGraph;
use crate::map::Map;

/// The most nodes in a batch, so that one word has a bit for each of their edges.
const BATCH: usize = 64 / ROW;
/// A batch takes nodes from this many buckets past the lowest. More would expand nodes that need not be.
const BATCH_BUCKETS: usize = 24;

/// A link's flag: its node has been expanded.
const EXPANDED: u32 = 1 << 31;
/// A link's flag: several edges give the node its cost, and the lower bits are the index of a [`TiedEdge`]. Without it,
/// they are the next node.
const TIED: u32 = 1 << 30;

/// One of several edges that give a node the same cost.
#[derive(Clone, Copy, Debug)]
struct TiedEdge {
    to: u32,
    /// The link to the rest.
    others: u32,
}

/// How a search ended.
pub(super) enum Outcome {
    Found,
    /// No goal is within the limit. If `hit_limit`, there may be one beyond it.
    NotFound {
        hit_limit: bool,
    },
    /// It has expanded as many provinces as it was allowed to.
    GaveUp,
}

/// The memory of a search, which the next one uses again.
#[derive(Debug, Default)]
pub(super) struct AStar {
    /// By node, the complement of its least cost to a goal so far. So untouched zero pages read as [`BLOCKED`].
    labels: Vec<u64>,
    /// By node, [`EXPANDED`] and the link to the next nodes.
    links: Vec<u32>,
    queue: BucketQueue,
    tied_edges: Vec<TiedEdge>,
    batch: Batch,
    start: u32,
    /// How many times the last search expanded a node.
    pub expanded: u32,
}

/// A search in progress.
struct Run<'a, G, C, B> {
    map: &'a Map,
    graph: G,
    costs: &'a mut C,
    bounds: &'a mut B,
    labels: &'a mut [u64],
    links: &'a mut [u32],
    queue: &'a mut BucketQueue,
    tied_edges: &'a mut Vec<TiedEdge>,
    start: u32,
    /// The query's limit, and then the start's cost.
    limit: u64,
    /// The bucket of `limit`.
    last_bucket: usize,
    hit_limit: bool,
    expanded: u32,
    /// Expansions of nodes that had been expanded before, since the queue's base last moved.
    repeats: usize,
}

/// What the stages of one batch pass on. The long arrays have [`ROW`] edges for each node.
#[derive(Debug)]
struct Batch {
    /// Each with its cost when it was queued.
    nodes: [(u32, u64); BATCH],
    tolls: [u64; BATCH],
    sources: [u32; 64],
    /// The cost from each source over its edge.
    totals: [u64; 64],
    /// That cost plus the source's bound, and the bucket of that.
    keys: [(u64, usize); 64],
}

impl Default for Batch {
    fn default() -> Self {
        Self { nodes: [(0, 0); BATCH], tolls: [0; BATCH], sources: [0; 64], totals: [0; 64], keys: [(0, 0); 64] }
    }
}

/// The indexes of a word's set bits.
#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(bit as usize)
    })
}

impl<G: SearchGraph, C: Costs, B: Bounds> Run<'_, G, C, B> {
    /// Expands a batch of nodes. Returns false if the search is over.
    ///
    /// Each stage is a loop of its own, whose turns do not depend on each other, so that their slow loads overlap.
    #[inline(always)]
    fn advance(&mut self, batch: &mut Batch) -> bool {
        let count = self.queue.pop_batch(BATCH_BUCKETS, self.last_bucket, &mut batch.nodes);
        let mut live = 0;
        for (at, &(node, cost)) in batch.nodes[..count].iter().enumerate() {
            batch.tolls[at] = self.costs.toll(self.graph.province(node));
            live |= u64::from((self.labels[node as usize] == !cost) & (batch.tolls[at] != BLOCKED)) << at;
        }
        let mut promising = 0;
        for at in set_bits(live) {
            promising |= self.scan(batch, at % BATCH) << (at * ROW);
        }
        for at in set_bits(promising) {
            batch.keys[at] = self.key(batch.sources[at], batch.totals[at]);
        }
        for at in set_bits(promising) {
            self.relax(batch.sources[at], batch.nodes[at / ROW].0, batch.totals[at], batch.keys[at]);
        }
        count > 0
    }

    /// Prices the edges into one node of a batch. Gives a bit for each that may improve or match its source's cost.
    #[inline(always)]
    fn scan(&mut self, batch: &mut Batch, at: usize) -> u64 {
        let (graph, (node, cost), toll) = (self.graph, batch.nodes[at], batch.tolls[at]);
        let link = &mut self.links[node as usize];
        self.repeats += usize::from(*link & EXPANDED != 0);
        *link |= EXPANDED;
        self.expanded += 1;

        let Some(edges) = graph.plain_edges(node, self.costs, toll) else {
            self.expand_on_map(node, cost, toll);
            return 0;
        };
        // The few nodes with more edges than a row holds follow the others at once.
        for (source, step) in (ROW..edges.len()).map(|rank| edges.get(rank)) {
            if source != node && cost + step <= !self.labels[source as usize] {
                self.relax_alone(source, node, cost + step);
            }
        }
        edges.scan(cost, self.labels, &mut batch.sources.as_chunks_mut().0[at], &mut batch.totals.as_chunks_mut().0[at])
    }

    /// Expands a node that has no plain edges in a layout.
    #[inline(always)]
    fn expand_on_map(&mut self, node: u32, cost: u64, toll: u64) {
        let (adjacency, least_factor) = (self.map.adjacency(), self.costs.least_factor(toll));
        for edge in adjacency.incoming(self.graph.province(node)).iter().map(|&edge| edge as usize) {
            let source = self.graph.node(adjacency.sources()[edge]);
            let length = if self.costs.uses_lengths() { self.map.edge_lengths()[edge].to_bits() as u64 } else { ONE };
            if cost + product(length, least_factor) <= !self.labels[source as usize] {
                let step = self.costs.step(edge, toll);
                if step != BLOCKED {
                    self.relax_alone(source, node, (cost + step).min(TOO_HIGH));
                }
            }
        }
    }

    #[inline(always)]
    fn key(&mut self, node: u32, cost: u64) -> (u64, usize) {
        self.graph.prefetch(node);
        let key = cost + self.bounds.bound(self.graph.place(node));
        (key, self.queue.bucket(key.min(HIGHEST)))
    }

    #[inline(always)]
    fn relax_alone(&mut self, from: u32, to: u32, cost: u64) {
        let key = self.key(from, cost);
        self.relax(from, to, cost, key);
    }

    /// Offers `from` a way to a goal at `cost`, whose next node is `to`.
    #[inline(always)]
    fn relax(&mut self, from: u32, to: u32, cost: u64, (key, bucket): (u64, usize)) {
        let (label, link) = (&mut self.labels[from as usize], &mut self.links[from as usize]);
        if key > self.limit {
            self.hit_limit |= cost < !*label;
        } else if cost < !*label {
            (*label, *link) = (!cost, *link & EXPANDED | to);
            if from == self.start {
                (self.limit, self.last_bucket) = (cost, bucket);
            } else {
                self.queue.push(bucket, from, cost);
            }
        } else if cost == !*label && from != to {
            self.tied_edges.push(TiedEdge { to, others: *link & !EXPANDED });
            *link = *link & EXPANDED | TIED | (self.tied_edges.len() - 1) as u32;
        }
    }

    /// Moves the queue's base up to its lowest key, which narrows the buckets there and so stops repeated expansions.
    #[inline(always)]
    fn rebase(&mut self) {
        let (graph, bounds) = (self.graph, &mut *self.bounds);
        self.queue.rebase(|node, cost| cost + bounds.bound(graph.place(node)));
        (self.repeats, self.last_bucket) = (0, self.queue.bucket(self.limit));
    }
}

impl AStar {
    pub fn run(
        &mut self,
        query: &Query<'_>,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        cut_off: &mut CutOffCheck,
        most_expansions: u32,
    ) -> Outcome {
        let goals = query.goals.iter().map(|&goal| graph.node(goal));
        goals.clone().for_each(|goal| graph.prefetch(goal));
        self.reset(query.map.province_count(), graph.node(query.start));
        let base = goals.clone().map(|goal| bounds.bound(graph.place(goal))).min().unwrap_or(0);
        // Any one step tells the scale of the costs well enough.
        let (goal, toll) = (graph.node(query.goals[0]), costs.toll(query.goals[0]));
        self.queue.restart(base, graph.plain_edges(goal, costs, toll).map_or(0, |edges| edges.get(0).1));
        let mut run = Run {
            map: query.map,
            graph,
            costs,
            bounds,
            labels: &mut self.labels,
            links: &mut self.links,
            queue: &mut self.queue,
            tied_edges: &mut self.tied_edges,
            start: self.start,
            limit: query.limit,
            last_bucket: usize::MAX,
            hit_limit: false,
            expanded: 0,
            repeats: 0,
        };
        goals.for_each(|goal| run.relax_alone(goal, goal, 0));

        let mut next_check = CutOffCheck::PERIOD;
        let outcome = loop {
            if !run.advance(&mut self.batch) {
                let is_found = run.labels[run.start as usize] != 0;
                break if is_found { Outcome::Found } else { Outcome::NotFound { hit_limit: run.hit_limit } };
            }
            // One batch may add every edge of the map to the ties.
            if run.expanded > most_expansions || run.tied_edges.len() + query.map.edge_count() >= TIED as usize {
                break Outcome::GaveUp;
            }
            if run.expanded >= next_check {
                let labels = &*run.labels;
                let is_reached = move |province: u32| labels[graph.node(province) as usize] != 0;
                if !is_reached(query.start) && cut_off.proves(query, Side::Start, run.costs, next_check, is_reached) {
                    break Outcome::NotFound { hit_limit: false };
                }
                if run.repeats > 16 + run.queue.len() / 4 {
                    run.rebase();
                }
                next_check += CutOffCheck::PERIOD;
            }
        };
        self.expanded = run.expanded;
        outcome
    }

    /// Forgets the last search.
    #[inline]
    fn reset(&mut self, provinces: usize, start: u32) {
        if self.labels.len() < provinces {
            (self.labels, self.links) = (vec![0; provinces], vec![0; provinces]);
        }
        let (labels, links) = (&mut self.labels[..], &mut self.links[..]);
        let mut forget = |node: u32| (labels[node as usize], links[node as usize]) = (0, 0);
        self.queue.ever_queued().for_each(&mut forget);
        forget(std::mem::replace(&mut self.start, start));
        self.tied_edges.clear();
    }

    /// The cost to a goal from a node on a cheapest path.
    #[inline]
    pub fn cost(&self, node: u32) -> u64 {
        !self.labels[node as usize]
    }

    /// The nodes that a cheapest path can go on to from a node. A goal is among its own.
    #[inline]
    pub fn successors(&self, node: u32) -> impl Iterator<Item = u32> {
        let mut next = Some(self.links[node as usize] & !EXPANDED);
        std::iter::from_fn(move || {
            let link = next.take()?;
            if link & TIED == 0 {
                return Some(link);
            }
            let TiedEdge { to, others } = self.tied_edges[(link & !TIED) as usize];
            next = Some(others);
            Some(to)
        })
    }
}
