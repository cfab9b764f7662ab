//! Edges as hosts see them, and the part of them that changes.

use std::sync::Arc;

use super::bit_set::BitSet;
use super::straight_line::Shortcuts;
use super::{EdgeId, EdgeKind, Map, ProvinceId, Shape, events};
use crate::base::codec::Memo;
use crate::base::{Fixed, Result};
use crate::refuse;

/// One one-way edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Its id.
    pub id: EdgeId,
    /// The province that it leaves.
    pub from: ProvinceId,
    /// The province that it enters.
    pub to: ProvinceId,
    /// Its kind.
    pub kind: EdgeKind,
    /// Its length now.
    pub length: Fixed,
    /// Whether it is open.
    pub open: bool,
}

/// Which edges a question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crossing {
    /// Those that are open and not `impassable`.
    #[default]
    Passable,
    /// All of them.
    Any,
}

#[derive(Clone, Debug)]
pub(super) struct Edges {
    pub built_lengths: Arc<[Fixed]>,
    /// The same memory as `built_lengths`, until a length changes.
    pub lengths: Arc<[Fixed]>,
    pub open: Vec<bool>,
    /// The edges that are not as they were built. Only they are saved and hashed.
    pub altered: BitSet,
    pub shortcuts: Shortcuts,
    pub written: Memo,
}

impl Edges {
    pub fn new(shape: &Shape, lengths: Vec<Fixed>) -> Self {
        let (count, lengths) = (lengths.len(), Arc::<[Fixed]>::from(lengths));
        Self {
            shortcuts: Shortcuts::new(&shape.plane, &shape.adjacency, &lengths),
            built_lengths: Arc::clone(&lengths),
            lengths,
            open: vec![true; count],
            altered: BitSet::new(count),
            written: Memo::default(),
        }
    }
}

pub(super) fn check_length(length: Fixed) -> Result<Fixed> {
    if length < Fixed::ZERO {
        refuse!(InvalidArgument, "a length cannot be negative, and {length} is");
    }
    Ok(length)
}

impl Map {
    /// How many one-way edges there are. Their ids run from 1 to this.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.edges.open.len()
    }

    /// The edges' lengths, by index. None is negative.
    #[inline]
    pub fn edge_lengths(&self) -> &[Fixed] {
        &self.edges.lengths
    }

    /// Whether each edge is open, by index.
    #[inline]
    pub fn edges_open(&self) -> &[bool] {
        &self.edges.open
    }

    /// An edge's index. An unknown id is refused.
    #[inline]
    pub fn edge_index(&self, id: EdgeId) -> Result<usize> {
        if id == 0 || id as usize > self.edge_count() {
            refuse!(NotFound, "the map has no edge {id}");
        }
        Ok(id as usize - 1)
    }

    /// One edge.
    #[inline]
    pub fn edge(&self, id: EdgeId) -> Result<Edge> {
        self.edge_index(id).map(|index| self.edge_at(index))
    }

    /// Every edge, in order of id.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge> + Clone {
        (0..self.edge_count()).map(|index| self.edge_at(index))
    }

    /// The edges that leave a province, in ascending order of the province they enter.
    pub fn edges_from(&self, province: ProvinceId) -> Result<impl ExactSizeIterator<Item = Edge> + Clone> {
        Ok(self.adjacency().outgoing(self.province_index(province)?).map(|index| self.edge_at(index)))
    }

    /// The first edge from one province to another, in constant time.
    #[inline]
    pub fn find_edge(&self, from: ProvinceId, to: ProvinceId, crossing: Crossing) -> Result<Option<EdgeId>> {
        let mut edges = self.adjacency().between(self.province_index(from)?, self.province_index(to)?);
        Ok(edges.find(|&edge| self.crosses(edge, crossing)).map(|edge| edge as u32 + 1))
    }

    /// The provinces one step away, ascending and each once.
    pub fn neighbours(&self, of: ProvinceId, crossing: Crossing) -> Result<impl Iterator<Item = ProvinceId> + Clone> {
        let targets = self.neighbours_at(self.province_index(of)?, crossing);
        Ok(targets.map(|target| self.province_ids()[target as usize]))
    }

    /// The province that a strait passes through, as `adjacencies.csv` gives it, or 0.
    pub fn passes_through(&self, id: EdgeId) -> Result<ProvinceId> {
        Ok(self.shape.through.get(&(self.edge_index(id)? as u32)).copied().unwrap_or_default())
    }

    /// Opens or closes one edge. Its reverse is another edge.
    pub fn set_edge_open(&mut self, id: EdgeId, open: bool) -> Result<()> {
        self.set_edges_open(std::iter::once((id, open)))
    }

    /// Gives one edge another length.
    pub fn set_edge_length(&mut self, id: EdgeId, length: Fixed) -> Result<()> {
        self.set_edge_lengths(std::iter::once((id, length)))
    }

    /// Opens or closes edges: all of them, or none if one is refused.
    pub fn set_edges_open(&mut self, writes: impl Iterator<Item = (EdgeId, bool)> + Clone) -> Result<()> {
        writes.clone().try_for_each(|(id, _)| self.edge_index(id).map(drop))?;
        for (id, open) in writes {
            let index = id as usize - 1;
            if self.store_edge(index, self.edges.lengths[index], open) {
                self.announce(events::EDGE_OPEN_CHANGED, id, !open, open);
            }
        }
        Ok(())
    }

    /// Gives edges other lengths: all of them, or none if one is refused.
    pub fn set_edge_lengths(&mut self, writes: impl Iterator<Item = (EdgeId, Fixed)> + Clone) -> Result<()> {
        for (id, length) in writes.clone() {
            self.edge_index(id)?;
            check_length(length).map_err(|refusal| refusal.within(format!("edge {id}")))?;
        }
        for (id, length) in writes {
            let index = id as usize - 1;
            let before = self.edges.lengths[index];
            if self.store_edge(index, length, self.edges.open[index]) {
                self.announce(events::EDGE_LENGTH_CHANGED, id, before.to_bits(), length.to_bits());
            }
        }
        Ok(())
    }

    /// Opens or closes every edge between two provinces, in both directions.
    pub fn set_border_open(&mut self, one: ProvinceId, other: ProvinceId, open: bool) -> Result<()> {
        let (a, b, shape) = (self.province_index(one)?, self.province_index(other)?, Arc::clone(&self.shape));
        let edges = shape.adjacency.between(a, b).chain(shape.adjacency.between(b, a));
        if edges.clone().next().is_none() {
            refuse!(NotFound, "no edge joins provinces {one} and {other}");
        }
        self.set_edges_open(edges.map(|edge| (edge as u32 + 1, open)))
    }

    #[inline]
    pub(crate) fn crosses(&self, edge: usize, crossing: Crossing) -> bool {
        crossing == Crossing::Any || self.edges.open[edge] && self.adjacency().kinds()[edge] != EdgeKind::IMPASSABLE
    }

    /// The indexes of the provinces one step from the one at an index, ascending and each once.
    pub fn neighbours_at(&self, province: u32, crossing: Crossing) -> impl Iterator<Item = u32> + Clone {
        let mut last = None;
        let edges = self.adjacency().outgoing(province).filter(move |&edge| self.crosses(edge, crossing));
        edges.map(|edge| self.adjacency().targets()[edge]).filter(move |&target| last.replace(target) != Some(target))
    }

    /// Stores an edge's length and whether it is open. Returns whether either changed.
    pub(super) fn store_edge(&mut self, index: usize, length: Fixed, open: bool) -> bool {
        let edges = &mut self.edges;
        let (resized, toggled) = (edges.lengths[index] != length, edges.open[index] != open);
        if resized {
            let before = std::mem::replace(&mut Arc::make_mut(&mut edges.lengths)[index], length);
            edges.shortcuts.count(&self.shape.plane, &self.shape.adjacency, index, before, -1);
            edges.shortcuts.count(&self.shape.plane, &self.shape.adjacency, index, length, 1);
        } else if !toggled {
            return false;
        }
        edges.open[index] = open;
        edges.altered.set(index, !open || length != edges.built_lengths[index]);
        edges.written.forget();
        self.changes.edge(index, toggled);
        true
    }

    #[inline]
    fn edge_at(&self, index: usize) -> Edge {
        let (adjacency, ids) = (self.adjacency(), self.province_ids());
        Edge {
            id: index as u32 + 1,
            from: ids[adjacency.sources()[index] as usize],
            to: ids[adjacency.targets()[index] as usize],
            kind: adjacency.kinds()[index],
            length: self.edges.lengths[index],
            open: self.edges.open[index],
        }
    }
}
