//! A copy of the map's graph in which neighbours lie near each other in memory.
//!
//! Authors number provinces in any order, so a search over the map's own arrays spends most of its time waiting for
//! memory. Here provinces are numbered cluster by cluster, and all that a step reads of an edge is in one record.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::costs::Costs;
use super::index::prefetch;
use super::search_graph::{MapGraph, Place, SearchGraph};
use crate::map::{Adjacency, EdgeKind, Map};

/// The most provinces in a cluster.
const CLUSTER: usize = 64;
const UNNUMBERED: u32 = u32::MAX;
/// A flag in an arc's length: the edge is closed, or no plain border.
const SPECIAL: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    first_arc: u32,
    province: u32,
    point: [f32; 2],
}

#[derive(Debug)]
struct ArcRecord {
    /// With [`SPECIAL`]. Atomic, so that queries can bring it up to date without a lock.
    length: AtomicU64,
    target: u32,
    edge: u32,
}

#[derive(Debug)]
pub(super) struct Layout {
    /// By province.
    node_of: Vec<u32>,
    /// One more than there are provinces, which ends the last one's arcs.
    nodes: Vec<Node>,
    arcs: Vec<ArcRecord>,
    /// The map's revision that the lengths are of.
    revision: AtomicU64,
}

fn flagged_length(map: &Map, edge: usize) -> u64 {
    let is_plain = map.edges_open()[edge] && map.adjacency().kinds()[edge] == EdgeKind::BORDER;
    map.edge_lengths()[edge].to_bits() as u64 | if is_plain { 0 } else { SPECIAL }
}

/// Numbers the provinces in clusters, each grown breadth first from the edge of an earlier one. Gives each province's
/// number, and the provinces in that order.
fn cluster_order(adjacency: &Adjacency, count: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut order) = (vec![UNNUMBERED; count], Vec::with_capacity(count));
    let (mut seeds, mut unvisited) = (VecDeque::new(), 0..count as u32);
    while let Some(seed) = seeds.pop_front().or_else(|| unvisited.next()) {
        if numbers[seed as usize] != UNNUMBERED {
            continue;
        }
        let first = order.len();
        numbers[seed as usize] = first as u32;
        order.push(seed);
        let mut done = first;
        while let Some(&province) = order.get(done) {
            done += 1;
            for &next in &adjacency.targets()[adjacency.outgoing(province)] {
                if numbers[next as usize] != UNNUMBERED {
                    continue;
                }
                if order.len() < first + CLUSTER {
                    numbers[next as usize] = order.len() as u32;
                    order.push(next);
                } else {
                    seeds.push_back(next);
                }
            }
        }
    }
    (numbers, order)
}

impl Layout {
    pub fn new(map: &Map) -> Self {
        let (adjacency, plain) = (map.adjacency(), MapGraph::new(map));
        let (node_of, order) = cluster_order(adjacency, map.province_count());
        let (mut nodes, mut arcs) = (Vec::with_capacity(order.len() + 1), Vec::with_capacity(map.edge_count()));
        for province in order {
            let point = plain.place(province).point.map(|coordinate| coordinate as f32);
            nodes.push(Node { first_arc: arcs.len() as u32, province, point });
            arcs.extend(adjacency.outgoing(province).map(|edge| ArcRecord {
                length: flagged_length(map, edge).into(),
                target: node_of[adjacency.targets()[edge] as usize],
                edge: edge as u32,
            }));
        }
        nodes.push(Node { first_arc: arcs.len() as u32, ..Node::default() });
        Self { node_of, nodes, arcs, revision: map.edge_revision(true).into() }
    }

    pub fn bytes(map: &Map) -> usize {
        (map.province_count() + 1) * (size_of::<u32>() + size_of::<Node>()) + map.edge_count() * size_of::<ArcRecord>()
    }

    /// The graph of the map as it is now.
    #[inline]
    pub fn graph(&self, map: &Map) -> LayoutGraph<'_> {
        let graph = LayoutGraph { node_of: &self.node_of, nodes: &self.nodes, arcs: &self.arcs };
        let known = self.revision.load(Acquire);
        if known != map.edge_revision(true) {
            // The map cannot change during a query, so threads that do this at once all write the same values.
            for edge in map.edges_changed_since(known).map(|edge| edge as usize) {
                self.arcs[graph.arc_of(map.adjacency(), edge)].length.store(flagged_length(map, edge), Relaxed);
            }
            self.revision.store(map.edge_revision(true), Release);
        }
        graph
    }
}

impl Clone for Layout {
    fn clone(&self) -> Self {
        // The revision is read first, so that the lengths are at least as new.
        let revision = self.revision.load(Acquire).into();
        let arcs = self.arcs.iter().map(|arc| ArcRecord { length: arc.length.load(Relaxed).into(), ..*arc }).collect();
        Self { node_of: self.node_of.clone(), nodes: self.nodes.clone(), arcs, revision }
    }
}

#[derive(Clone, Copy)]
pub(super) struct LayoutGraph<'a> {
    node_of: &'a [u32],
    nodes: &'a [Node],
    arcs: &'a [ArcRecord],
}

impl LayoutGraph<'_> {
    pub fn node_count(self) -> u32 {
        self.node_of.len() as u32
    }

    #[inline]
    pub fn arc_of(self, adjacency: &Adjacency, edge: usize) -> usize {
        let source = adjacency.sources()[edge];
        self.arcs(self.node(source)).start + edge - adjacency.outgoing(source).start
    }
}

impl SearchGraph for LayoutGraph<'_> {
    #[inline]
    fn node(self, province: u32) -> u32 {
        self.node_of[province as usize]
    }

    #[inline]
    fn province(self, node: u32) -> u32 {
        self.nodes[node as usize].province
    }

    #[inline]
    fn place(self, node: u32) -> Place {
        let Node { province, point, .. } = self.nodes[node as usize];
        Place { node, province, point: point.map(f64::from) }
    }

    #[inline]
    fn arcs(self, node: u32) -> Range<usize> {
        self.nodes[node as usize].first_arc as usize..self.nodes[node as usize + 1].first_arc as usize
    }

    #[inline]
    fn scan(self, arcs: Range<usize>) -> impl Iterator<Item = (u32, u64)> {
        self.arcs[arcs].iter().map(|arc| (arc.target, arc.length.load(Relaxed) & !SPECIAL))
    }

    #[inline]
    fn target(self, arc: usize) -> u32 {
        self.arcs[arc].target
    }

    #[inline]
    fn step(self, costs: &impl Costs, arc: usize, toll: u64) -> u64 {
        let (length, edge) = (self.arcs[arc].length.load(Relaxed), self.arcs[arc].edge as usize);
        if length & SPECIAL == 0 { costs.border_step(edge, length, toll) } else { costs.step(edge, toll) }
    }

    #[inline]
    fn prefetch_place(self, node: u32) {
        prefetch(self.nodes, node as usize);
    }

    #[inline]
    fn prefetch(self, node: u32) {
        let first = self.nodes[node as usize].first_arc as usize;
        prefetch(self.arcs, first);
        prefetch(self.arcs, first + 4);
    }
}
