//! A copy of the map's graph in which neighbours lie near each other in memory.
//!
//! Authors number provinces in any order, so a search over the map's own arrays spends most of its time waiting for
//! memory. Here provinces are numbered cluster by cluster, and the edges into each fill one cache line.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::costs::{Costs, ONE};
use super::index::prefetch;
use super::search_graph::{MapGraph, Place, SearchGraph};
use crate::map::{Adjacency, EdgeKind, Map};

/// The edges in a row.
pub(super) const ROW: usize = 8;
/// The most provinces in a cluster.
const CLUSTER: usize = 64;
const UNNUMBERED: u32 = u32::MAX;
/// The first word of a node's row, if an edge into it is closed, very long, or no plain border.
const NOT_PLAIN: u64 = u64::MAX;
/// The first word of a node's row, if its edges need several. Those come after the nodes' own rows, and the next two
/// words are their range.
const SEVERAL_ROWS: u64 = u64::MAX - 1;
/// A node with more edges than this counts as not plain, which bounds the work of one edit.
const MOST_EDGES: usize = 8 * ROW;

#[derive(Clone, Copy, Debug)]
struct Node {
    province: u32,
    point: [f32; 2],
}

/// Edges into a node, in the map's order and padded with loops. Each word has the source's node in its low bits,
/// and the length above that. They are atomic so that queries can bring them up to date without a lock.
#[derive(Debug, Default)]
#[repr(align(64))]
struct Row([AtomicU64; ROW]);

#[derive(Debug)]
pub(super) struct Layout {
    /// By province.
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    rows: Vec<Row>,
    /// How many bits of a row's word hold the node.
    node_bits: u32,
    /// The map's revision that the rows are of.
    revision: AtomicU64,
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

/// The rows that a province needs besides its own.
fn further_rows(map: &Map, province: u32) -> usize {
    let edges = map.adjacency().incoming(province).len();
    if edges > ROW && edges <= MOST_EDGES { edges.div_ceil(ROW) } else { 0 }
}

fn row_count(map: &Map) -> usize {
    (0..map.province_count() as u32).map(|province| 1 + further_rows(map, province)).sum()
}

/// The rows that hold a node's edges, if its own row is too short.
#[inline]
fn several_rows<'a>(rows: &'a [Row], own: &Row) -> &'a [Row] {
    &rows[own.0[1].load(Relaxed) as usize..own.0[2].load(Relaxed) as usize]
}

impl Layout {
    pub fn new(map: &Map) -> Self {
        let (node_of, order) = cluster_order(map.adjacency(), map.province_count());
        let point = |province| MapGraph::new(map).place(province).point.map(|coordinate| coordinate as f32);
        let mut layout = Self {
            node_of,
            nodes: order.iter().map(|&province| Node { province, point: point(province) }).collect(),
            rows: Vec::new(),
            // At least 16, which leaves lengths and tolls the same range.
            node_bits: order.len().next_power_of_two().ilog2().max(16),
            revision: map.edge_revision(true).into(),
        };
        layout.rows.reserve_exact(row_count(map));
        layout.rows.resize_with(order.len(), Row::default);
        for (node, &province) in order.iter().enumerate() {
            let (first, count) = (layout.rows.len(), further_rows(map, province));
            layout.rows.resize_with(first + count, Row::default);
            layout.rows[node].0[1..3]
                .iter_mut()
                .zip([first, first + count])
                .for_each(|(word, at)| *word.get_mut() = at as u64);
            layout.write_edges_into(map, province);
        }
        layout
    }

    /// The memory that a layout of this map will take.
    pub fn bytes_for(map: &Map) -> usize {
        map.province_count() * (size_of::<u32>() + size_of::<Node>()) + row_count(map) * size_of::<Row>()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.node_of[..]) + size_of_val(&self.nodes[..]) + size_of_val(&self.rows[..])
    }

    /// Writes each word once, and with its final value, since other threads may be reading the same values there.
    fn write_edges_into(&self, map: &Map, province: u32) {
        let (adjacency, node) = (map.adjacency(), self.node_of[province as usize]);
        let (edges, own) = (adjacency.incoming(province).iter().map(|&edge| edge as usize), &self.rows[node as usize]);
        let length = |edge: usize| map.edge_lengths()[edge].to_bits() as u64;
        let is_plain = |edge: usize| {
            map.edges_open()[edge]
                && adjacency.kinds()[edge] == EdgeKind::BORDER
                && length(edge) < u64::MAX >> self.node_bits
        };
        if edges.len() > MOST_EDGES || !edges.clone().all(is_plain) {
            return own.0[0].store(NOT_PLAIN, Relaxed);
        }
        let rows = if edges.len() > ROW {
            own.0[0].store(SEVERAL_ROWS, Relaxed);
            several_rows(&self.rows, own)
        } else {
            std::slice::from_ref(own)
        };
        let mut arcs = edges.map(|edge| (length(edge), self.node_of[adjacency.sources()[edge] as usize]));
        for word in rows.iter().flat_map(|row| &row.0) {
            let (length, source) = arcs.next().unwrap_or((ONE, node));
            word.store(length << self.node_bits | u64::from(source), Relaxed);
        }
    }

    /// The graph of the map as it is now.
    #[inline]
    pub fn graph(&self, map: &Map) -> LayoutGraph<'_> {
        let known = self.revision.load(Acquire);
        if known != map.edge_revision(true) {
            self.catch_up(map, known);
        }
        LayoutGraph { node_of: &self.node_of, nodes: &self.nodes, rows: &self.rows, node_bits: self.node_bits }
    }

    /// The map cannot change during a query, so threads that do this at once all write the same values.
    #[cold]
    fn catch_up(&self, map: &Map, known: u64) {
        let provinces = map.edges_changed_since(known).map(|edge| map.adjacency().targets()[edge as usize]);
        provinces.for_each(|province| self.write_edges_into(map, province));
        self.revision.store(map.edge_revision(true), Release);
    }
}

impl Clone for Layout {
    fn clone(&self) -> Self {
        // The revision is read first, so that the rows are at least as new.
        let revision = self.revision.load(Acquire).into();
        let rows = self.rows.iter().map(|row| Row(row.0.each_ref().map(|word| word.load(Relaxed).into()))).collect();
        Self { node_of: self.node_of.clone(), nodes: self.nodes.clone(), rows, node_bits: self.node_bits, revision }
    }
}

/// The edges into a node, with what turns their lengths into costs.
pub(super) struct PricedEdges<'a> {
    rows: &'a [Row],
    node_mask: u64,
    /// The toll, shifted so that the high half of its product with a word's length is the cost. 0 if lengths are ignored.
    factor: u64,
    /// The toll if lengths are ignored, and else 0.
    flat_cost: u64,
}

impl PricedEdges<'_> {
    /// How many there are, with the padding: a multiple of [`ROW`].
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.len() * ROW
    }

    /// The source of an edge, and its cost, which is below 2^62.
    #[inline(always)]
    pub fn get(&self, rank: usize) -> (u32, u64) {
        let (source, by_length) = unpack(&self.rows[rank / ROW].0[rank % ROW], self.node_mask, self.factor);
        (source, by_length + self.flat_cost)
    }

    /// Writes the sources of the first [`ROW`] edges, and each one's cost plus `cost`. Gives a bit for each whose total
    /// is no more than the complement of its source's label.
    #[inline(always)]
    pub fn scan(&self, cost: u64, labels: &[u64], sources: &mut [u32; ROW], totals: &mut [u64; ROW]) -> u64 {
        scan_row(&self.rows[0], (self.node_mask, self.factor), cost + self.flat_cost, labels, sources, totals)
    }
}

#[inline(always)]
fn unpack(word: &AtomicU64, node_mask: u64, factor: u64) -> (u32, u64) {
    let word = word.load(Relaxed);
    ((word & node_mask) as u32, ((u128::from(word & !node_mask) * u128::from(factor)) >> 64) as u64)
}

/// It is not inlined, since inside the search it runs out of registers and takes twice the instructions.
#[inline(never)]
fn scan_row(
    row: &Row,
    (node_mask, factor): (u64, u64),
    cost: u64,
    labels: &[u64],
    sources: &mut [u32; ROW],
    totals: &mut [u64; ROW],
) -> u64 {
    let mut too_dear = 0u64;
    for rank in (0..ROW).rev() {
        let (source, step) = unpack(&row.0[rank], node_mask, factor);
        (sources[rank], totals[rank]) = (source, cost + step);
        // A sum with a complement carries if the total is the higher, and the carry is shifted in by one instruction.
        too_dear = too_dear * 2 + u64::from((cost + step).overflowing_add(labels[source as usize]).1);
    }
    too_dear ^ ((1 << ROW) - 1)
}

#[derive(Clone, Copy)]
pub(super) struct LayoutGraph<'a> {
    node_of: &'a [u32],
    nodes: &'a [Node],
    rows: &'a [Row],
    node_bits: u32,
}

impl LayoutGraph<'_> {
    pub fn node_count(self) -> u32 {
        self.node_of.len() as u32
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
        let Node { province, point } = self.nodes[node as usize];
        Place { node, province, point: point.map(f64::from) }
    }

    #[inline(always)]
    fn plain_edges(&self, node: u32, costs: &impl Costs, toll: u64) -> Option<PricedEdges<'_>> {
        let own = &self.rows[node as usize];
        let rows = match own.0[0].load(Relaxed) {
            NOT_PLAIN => return None,
            SEVERAL_ROWS => several_rows(self.rows, own),
            _ => std::slice::from_ref(own),
        };
        (costs.borders_cost_toll() && toll >> (30 + self.node_bits) == 0).then(|| {
            let (factor, flat_cost) = if costs.uses_lengths() { (toll << (32 - self.node_bits), 0) } else { (0, toll) };
            PricedEdges { rows, node_mask: (1 << self.node_bits) - 1, factor, flat_cost }
        })
    }

    #[inline]
    fn prefetch(self, node: u32) {
        prefetch(self.rows, node as usize);
    }
}
