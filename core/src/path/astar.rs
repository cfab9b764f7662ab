//! A* for the least cost to a goal. It lists the edges that tie, and leaves the choice to [`ties`](super::ties).
//!
//! Nodes whose keys are close are expanded in batches, so that the processor works on several at once.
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
use super::search_graph::SearchGraph;

/// The most nodes in a batch.
const BATCH: usize = 8;
/// A batch takes nodes from this many buckets past the lowest. More would expand nodes that need not be.
const BATCH_BUCKETS: usize = 6;

/// A label's flag: it waits in the queue.
const OPEN: u32 = 1 << 31;
/// A label's flag: it has been expanded.
const EXPANDED: u32 = 1 << 30;
/// A flag of a *link*: several edges give the node its cost, and the lower bits are the index of a [`TiedEdge`].
/// Without it, they are the previous node.
const TIED: u32 = 1 << 29;
/// The bits of a label's `link` that are not its own flags.
const LINK: u32 = EXPANDED - 1;

/// What the search knows of one node.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Label {
    /// Of the cheapest path so far, or [`BLOCKED`] while there is none.
    cost: u64,
    toll: u64,
    bound: u64,
    /// [`OPEN`], [`EXPANDED`] and the link to the previous nodes.
    link: u32,
    /// The label is in use if this is the search's round.
    round: u32,
}

/// One of several edges that give a node the same cost.
#[derive(Clone, Copy, Debug)]
struct TiedEdge {
    from: u32,
    /// The link to the rest.
    others: u32,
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

/// An arc that may lead to its target as cheaply as any other.
#[derive(Clone, Copy, Debug, Default)]
struct Candidate {
    /// Of reaching `from`.
    cost: u64,
    from: u32,
    arc: u32,
}

/// The memory of a search, which the next one uses again.
#[derive(Debug, Default)]
pub(super) struct AStar {
    labels: Labels<Label>,
    queue: BucketQueue,
    candidates: Vec<Candidate>,
    tied_edges: Vec<TiedEdge>,
    waiting: Vec<u32>,
    /// How many times the last search expanded a node.
    pub expanded: u32,
}

/// A search in progress.
struct Run<'a, G> {
    graph: G,
    goals: &'a [u32],
    labels: &'a mut [Label],
    round: u32,
    queue: &'a mut BucketQueue,
    /// The query's limit, and then the cost of `nearest`.
    limit: u64,
    /// The bucket of `limit`.
    last_bucket: usize,
    hit_limit: bool,
    nearest: Option<u32>,
    expanded: u32,
    /// Expansions of nodes that had been expanded before, since the queue's base last moved.
    repeats: usize,
}

impl<G: SearchGraph> Run<'_, G> {
    /// Takes a batch of nodes from the queue, and lists their arcs that may improve or match a label. Returns how many
    /// arcs those are, or `None` if the search is over.
    #[inline(always)]
    fn expand(&mut self, costs: &impl Costs, candidates: &mut Vec<Candidate>) -> Option<usize> {
        let lowest = self.queue.lowest_bucket().filter(|&lowest| lowest <= self.last_bucket)?;
        let (last_bucket, uses_lengths) = (self.last_bucket.min(lowest + BATCH_BUCKETS), costs.uses_lengths());
        let mut count = 0;
        for _ in 0..BATCH {
            let Some(from) = self.queue.pop(last_bucket) else { break };
            let Label { cost, bound, link, .. } = self.labels[from as usize];
            if link & OPEN == 0 || cost + bound > self.limit {
                continue;
            }
            self.labels[from as usize].link = link & !OPEN | EXPANDED;
            self.expanded += 1;
            self.repeats += usize::from(link & EXPANDED != 0);

            let arcs = self.graph.arcs(from);
            if candidates.len() < count + arcs.len() {
                candidates.resize(count + arcs.len(), Candidate::default());
            }
            let candidates = &mut candidates[..];
            // Most arcs improve nothing. Ruling them out without a branch avoids a misprediction for each.
            for ((to, length), arc) in self.graph.scan(arcs.clone()).zip(arcs) {
                self.graph.prefetch_place(to);
                let there = &self.labels[to as usize];
                let length = if uses_lengths { length } else { ONE };
                // Both rounding and wrapping only make this lower.
                let least = (length >> 16).wrapping_mul(costs.least_factor(there.toll) >> 16);
                candidates[count] = Candidate { cost, from, arc: arc as u32 };
                count += usize::from((there.round != self.round) | (cost.wrapping_add(least) <= there.cost));
            }
        }
        Some(count)
    }

    #[inline(always)]
    fn relax(
        &mut self,
        Candidate { cost, from, arc }: Candidate,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        tied_edges: &mut Vec<TiedEdge>,
    ) {
        let (to, round) = (self.graph.target(arc as usize), self.round);
        let there = &mut self.labels[to as usize];
        if there.round != round {
            let place = self.graph.place(to);
            let toll = costs.toll(place.province);
            if toll == BLOCKED {
                // A cost of 0 lets `expand` rule it out from now on.
                *there = Label { cost: 0, toll, bound: 0, link: 0, round };
                return;
            }
            *there = Label { cost: BLOCKED, toll, bound: bounds.bound(place), link: 0, round };
        }
        let step = self.graph.step(costs, arc as usize, there.toll);
        let cost = cost.wrapping_add(step);
        if step == BLOCKED || cost > there.cost {
            return;
        }
        if cost.saturating_add(there.bound) > self.limit {
            self.hit_limit = true;
        } else if cost < there.cost {
            (there.cost, there.link) = (cost, there.link & EXPANDED | OPEN | from);
            let bound = there.bound;
            self.open(to, cost, bound);
        } else {
            tied_edges.push(TiedEdge { from, others: there.link & LINK });
            there.link = there.link & !LINK | TIED | (tied_edges.len() - 1) as u32;
        }
    }

    /// Queues a node that has been given a lower cost.
    #[inline(always)]
    fn open(&mut self, node: u32, cost: u64, bound: u64) {
        // A goal's bound is 0.
        if bound == 0 {
            let province = self.graph.province(node);
            if let Ok(rank) = self.goals.binary_search(&province) {
                if self.nearest.is_none_or(|goal| (cost, province) < (self.limit, goal)) {
                    (self.nearest, self.limit, self.last_bucket) = (Some(province), cost, self.queue.bucket(cost));
                }
                // Beyond any other goal, free edges may lead to one with a lower id.
                if rank == 0 {
                    return;
                }
            }
        }
        self.queue.push(cost + bound, node);
        self.graph.prefetch(node);
    }
}

impl AStar {
    pub fn run(
        &mut self,
        query: &Query<'_>,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        flood: &mut Flood,
        most_expansions: u32,
    ) -> Outcome {
        let Self { labels, queue, candidates, tied_edges, waiting, .. } = self;
        let (start, round) = (graph.node(query.start), labels.next_round(query.map.province_count()));
        let labels = labels.all_mut();
        graph.prefetch(start);
        let bound = bounds.bound(graph.place(start));
        labels[start as usize] = Label { cost: 0, toll: BLOCKED, bound, link: OPEN | start, round };
        queue.restart(bound);
        tied_edges.clear();
        let mut run = Run {
            graph,
            goals: query.goals,
            labels,
            round,
            queue,
            limit: query.limit,
            last_bucket: usize::MAX,
            hit_limit: bound > query.limit,
            nearest: None,
            expanded: 0,
            repeats: 0,
        };
        run.open(start, 0, bound);

        let mut next_check = Flood::PERIOD;
        let outcome = loop {
            let Some(count) = run.expand(costs, candidates) else {
                break run.nearest.map_or(Outcome::NotFound { hit_limit: run.hit_limit }, Outcome::Found);
            };
            if run.expanded > most_expansions || tied_edges.len() + count >= TIED as usize {
                break Outcome::GaveUp;
            }
            for &candidate in &candidates[..count] {
                run.relax(candidate, costs, bounds, tied_edges);
            }
            if run.expanded >= next_check {
                let labels = &*run.labels;
                let is_reached = move |province: u32| {
                    let label = &labels[graph.node(province) as usize];
                    province == query.start || label.round == round && label.cost != BLOCKED && label.toll != BLOCKED
                };
                if run.nearest.is_none() && flood.proves_cut_off(query, costs, next_check, is_reached) {
                    break Outcome::NotFound { hit_limit: false };
                }
                if run.repeats > 16 + run.queue.len() / 4 {
                    rebase(run.queue, labels, waiting);
                    (run.repeats, run.last_bucket) = (0, run.queue.bucket(run.limit));
                }
                next_check += Flood::PERIOD;
            }
        };
        self.expanded = run.expanded;
        outcome
    }

    /// The cost of a node on a cheapest path.
    #[inline]
    pub fn cost(&self, node: u32) -> u64 {
        self.labels.all()[node as usize].cost
    }

    /// The nodes that a cheapest path can come to a node from. For the start, that is itself.
    #[inline]
    pub fn previous(&self, node: u32) -> impl Iterator<Item = u32> {
        let mut next = Some(self.labels.all()[node as usize].link & LINK);
        std::iter::from_fn(move || {
            let link = next.take()?;
            if link & TIED == 0 {
                return Some(link);
            }
            let TiedEdge { from, others } = self.tied_edges[(link & !TIED) as usize];
            next = Some(others);
            Some(from)
        })
    }
}

/// Moves the queue's base up to its lowest key, which narrows the buckets there and so stops repeated expansions.
#[cold]
fn rebase(queue: &mut BucketQueue, labels: &[Label], waiting: &mut Vec<u32>) {
    let key = |node: u32| labels[node as usize].cost + labels[node as usize].bound;
    waiting.clear();
    waiting.extend(std::iter::from_fn(|| queue.pop(usize::MAX)).filter(|&at| labels[at as usize].link & OPEN != 0));
    queue.restart(waiting.iter().map(|&node| key(node)).min().unwrap_or(0));
    waiting.iter().for_each(|&node| queue.push(key(node), node));
}
