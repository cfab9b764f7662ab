//! The graph that A* walks: the map itself, or its [`Layout`](super::layout::Layout).

use std::ops::Range;

use super::costs::Costs;
use super::index::prefetch;
use crate::base::Fixed;
use crate::map::{Map, Plane};

/// A province, with all that its lower bound may be looked up by.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: u32,
    pub province: u32,
    /// Its centre in the map's [`Plane`], or zeros.
    pub point: [f64; 2],
}

/// A map's provinces as *nodes* and its edges as *arcs*, in a numbering of the graph's own.
pub(super) trait SearchGraph: Copy {
    fn node(self, province: u32) -> u32;

    fn province(self, node: u32) -> u32;

    fn place(self, node: u32) -> Place;

    /// The arcs that leave a node.
    fn arcs(self, node: u32) -> Range<usize>;

    /// Each arc's target, and a length that is no more than its own.
    fn scan(self, arcs: Range<usize>) -> impl Iterator<Item = (u32, u64)>;

    fn target(self, arc: usize) -> u32;

    /// The cost of an arc whose target has this toll.
    fn step(self, costs: &impl Costs, arc: usize, toll: u64) -> u64;

    /// Starts to fetch the arcs of a node that will soon be expanded.
    fn prefetch(self, node: u32);

    /// Starts to fetch what [`place`](Self::place) reads.
    fn prefetch_place(self, _node: u32) {}
}

/// The map, where nodes are provinces and arcs are edges.
#[derive(Clone, Copy)]
pub(super) struct MapGraph<'a> {
    first_out: &'a [u32],
    targets: &'a [u32],
    lengths: &'a [Fixed],
    plane: Option<&'a Plane>,
}

impl<'a> MapGraph<'a> {
    #[inline]
    pub fn new(map: &'a Map) -> Self {
        let (adjacency, plane) = (map.adjacency(), map.plane());
        Self { first_out: adjacency.first_out(), targets: adjacency.targets(), lengths: map.edge_lengths(), plane }
    }
}

impl SearchGraph for MapGraph<'_> {
    #[inline]
    fn node(self, province: u32) -> u32 {
        province
    }

    #[inline]
    fn province(self, node: u32) -> u32 {
        node
    }

    #[inline]
    fn place(self, node: u32) -> Place {
        Place { node, province: node, point: self.plane.map_or([0.0; 2], |plane| plane.point(node)) }
    }

    #[inline]
    fn arcs(self, node: u32) -> Range<usize> {
        self.first_out[node as usize] as usize..self.first_out[node as usize + 1] as usize
    }

    #[inline]
    fn scan(self, arcs: Range<usize>) -> impl Iterator<Item = (u32, u64)> {
        let lengths = self.lengths[arcs.clone()].iter().map(|length| length.to_bits() as u64);
        self.targets[arcs].iter().copied().zip(lengths)
    }

    #[inline]
    fn target(self, arc: usize) -> u32 {
        self.targets[arc]
    }

    #[inline]
    fn step(self, costs: &impl Costs, arc: usize, toll: u64) -> u64 {
        costs.step(arc, toll)
    }

    #[inline]
    fn prefetch(self, node: u32) {
        let first = self.first_out[node as usize] as usize;
        prefetch(self.targets, first);
        prefetch(self.lengths, first);
    }
}
