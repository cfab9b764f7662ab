//! Connected regions, and statistics of the adjacency.

use super::{Crossing, EdgeKind, Map, ProvinceField};
use crate::base::Result;
use crate::refuse;

/// What joins two provinces into one region. An edge in either direction will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionRule {
    /// The edges that count.
    pub crossing: Crossing,
    /// A field that the two must share, such as the owner.
    pub same_field: Option<ProvinceField>,
    /// Flags on which the two must agree. [`WATER`](super::WATER) parts land masses from seas.
    pub same_flags: u8,
}

/// Figures about a map's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AdjacencyStatistics {
    /// Provinces.
    pub provinces: u32,
    /// One-way edges.
    pub edges: u32,
    /// Edges that are closed.
    pub closed_edges: u32,
    /// Edges of the kind `impassable`.
    pub impassable_edges: u32,
    /// Pairs of provinces with an edge between them, in either direction.
    pub pairs: u32,
    /// Provinces that no edge leaves or enters.
    pub isolated: u32,
    /// The fewest neighbours that a province has.
    pub fewest_neighbours: u32,
    /// The most neighbours that a province has.
    pub most_neighbours: u32,
    /// Regions that passable edges connect.
    pub regions: u32,
}

impl Map {
    /// Writes each province's region to `labels`, by index, and returns how many regions there are.
    /// They count from 1, in order of their lowest province.
    pub fn label_regions(&self, rule: RegionRule, labels: &mut [u32]) -> Result<u32> {
        if labels.len() != self.province_count() {
            refuse!(InvalidArgument, "{} labels cannot cover {} provinces", labels.len(), self.province_count());
        }
        // A forest in which every parent is lower than its child, so one ascending pass can label it.
        labels.iter_mut().zip(0..).for_each(|(parent, index)| *parent = index);
        let (adjacency, flags) = (self.adjacency(), self.province_flags());
        for (edge, (&a, &b)) in adjacency.sources().iter().zip(adjacency.targets()).enumerate() {
            if self.crosses(edge, rule.crossing)
                && (flags[a as usize] ^ flags[b as usize]) & rule.same_flags == 0
                && rule.same_field.is_none_or(|field| self.field_at(field, a) == self.field_at(field, b))
            {
                let (a, b) = (root(labels, a), root(labels, b));
                labels[a.max(b) as usize] = a.min(b);
            }
        }
        let mut count = 0;
        for index in 0..labels.len() {
            let parent = labels[index] as usize;
            count += u32::from(parent == index);
            labels[index] = if parent == index { count } else { labels[parent] };
        }
        Ok(count)
    }

    /// Counts over the whole map.
    pub fn statistics(&self) -> AdjacencyStatistics {
        let (adjacency, provinces) = (self.adjacency(), self.province_count() as u32);
        let mut figures = AdjacencyStatistics {
            provinces,
            edges: self.edge_count() as u32,
            closed_edges: self.edges_open().iter().filter(|&&open| !open).count() as u32,
            impassable_edges: adjacency.kinds().iter().filter(|&&kind| kind == EdgeKind::IMPASSABLE).count() as u32,
            fewest_neighbours: u32::MAX,
            regions: self.label_regions(RegionRule::default(), &mut vec![0; provinces as usize]).unwrap_or_default(),
            ..AdjacencyStatistics::default()
        };
        for province in 0..provinces {
            let neighbours = self.neighbours_at(province, Crossing::Any);
            let count = neighbours.clone().count() as u32;
            let is_new = |&other: &u32| province < other || adjacency.between(other, province).next().is_none();
            figures.pairs += neighbours.filter(is_new).count() as u32;
            figures.isolated += u32::from(count == 0 && adjacency.incoming(province).is_empty());
            figures.fewest_neighbours = figures.fewest_neighbours.min(count);
            figures.most_neighbours = figures.most_neighbours.max(count);
        }
        figures
    }
}

fn root(parents: &mut [u32], mut at: u32) -> u32 {
    while parents[at as usize] != at {
        parents[at as usize] = parents[parents[at as usize] as usize];
        at = parents[at as usize];
    }
    at
}
