//! The graph that A* walks: the map itself, or its [`Layout`](super::layout::Layout).

use super::costs::Costs;
use super::layout::PricedEdges;
use crate::map::{Map, Plane};

/// A province, with all that its lower bound may be looked up by.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: u32,
    pub province: u32,
    /// Its centre in the map's [`Plane`], or zeros.
    pub point: [f64; 2],
}

/// A map's provinces as *nodes*, in a numbering of the graph's own.
pub(super) trait SearchGraph: Copy {
    fn node(self, province: u32) -> u32;

    fn province(self, node: u32) -> u32;

    fn place(self, node: u32) -> Place;

    /// The edges into a node that has this toll, if each costs its length times the toll. Otherwise ask the map.
    #[inline]
    fn plain_edges(&self, _node: u32, _costs: &impl Costs, _toll: u64) -> Option<PricedEdges<'_>> {
        None
    }

    /// Starts to fetch the edges of a node that will soon be expanded.
    #[inline]
    fn prefetch(self, _node: u32) {}
}

/// The map, where nodes are provinces.
#[derive(Clone, Copy)]
pub(super) struct MapGraph<'a> {
    plane: Option<&'a Plane>,
}

impl<'a> MapGraph<'a> {
    #[inline]
    pub fn new(map: &'a Map) -> Self {
        Self { plane: map.plane() }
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
}
