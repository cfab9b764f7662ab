//! A map from a list of edges.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::adjacency::{KindNames, row_starts};
use super::changes::Changes;
use super::countries::Countries;
use super::edges::{Edges, check_length};
use super::province_ids::ProvinceIds;
use super::provinces::Provinces;
use super::tables::Tables;
use super::terrains::Terrains;
use super::{Adjacency, EdgeKind, Map, MapOptions, Plane, Point, ProvinceId, Shape, events, limits};
use crate::base::codec::Memo;
use crate::base::events::EventQueue;
use crate::base::hash::Hasher;
use crate::base::{Diagnostics, Error, Fixed, Result};
use crate::{error, refuse};

/// One edge of an [`EdgeList`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NewEdge {
    /// The province that it leaves.
    pub from: ProvinceId,
    /// The province that it enters.
    pub to: ProvinceId,
    /// One of the two built in, or from [`EdgeList::kind`].
    pub kind: EdgeKind,
    /// `None` stands for 1, or for the distance between the centres if the list says so.
    pub length: Option<Fixed>,
}

impl NewEdge {
    /// A plain border of the default length.
    pub fn border(from: ProvinceId, to: ProvinceId) -> Self {
        Self { from, to, kind: EdgeKind::BORDER, length: None }
    }

    /// The same edge with a given length.
    #[must_use]
    pub fn with_length(self, length: Fixed) -> Self {
        Self { length: Some(length), ..self }
    }
}

/// The provinces and edges of a map to be built. Their order does not matter.
#[derive(Clone, Debug, Default)]
pub struct EdgeList {
    /// Every province. If this is empty, the provinces are the ends of the edges.
    pub provinces: Vec<ProvinceId>,
    /// The centre of each of `provinces`, or nothing.
    pub centres: Vec<Point>,
    /// One-way edges. Self-loops are dropped, and parallel edges kept.
    pub edges: Vec<NewEdge>,
    /// Whether an edge with no length is as long as its ends' centres are apart.
    pub lengths_from_centres: bool,
    pub(super) kind_names: KindNames,
    /// The width at which distances wrap.
    pub(super) wrap: Option<Fixed>,
}

/// An edge between province indexes, ordered as edges are stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IndexedEdge {
    source: u32,
    target: u32,
    kind: EdgeKind,
    length: Fixed,
}

impl EdgeList {
    /// One-way borders as `(from, to, length)`.
    pub fn one_way(edges: impl IntoIterator<Item = (ProvinceId, ProvinceId, Fixed)>) -> Self {
        let edges = edges.into_iter().map(|(from, to, length)| NewEdge::border(from, to).with_length(length));
        Self { edges: edges.collect(), ..Self::default() }
    }

    /// Adds an edge and its reverse.
    pub fn both_ways(&mut self, edge: NewEdge) {
        self.edges.extend([edge, NewEdge { from: edge.to, to: edge.from, ..edge }]);
    }

    /// The kind of that name, which is added if it is new.
    pub fn kind(&mut self, name: &str) -> Result<EdgeKind> {
        self.kind_names.intern(name)
    }

    /// Builds a map with no terrains or countries.
    pub fn build(self) -> Result<Map> {
        Map::from_edges(self, &MapOptions::default(), &mut Diagnostics::default())
    }

    pub(super) fn into_shape(self) -> Result<(Shape, Vec<Fixed>)> {
        limits::check(self.edges.len(), limits::EDGES, "edges")?;
        let ids = ProvinceIds::new(self.ascending_ids()?);
        let centres = self.centres_by_index(&ids)?;
        let mut placed = Vec::with_capacity(self.edges.len());
        for edge in &self.edges {
            let within = |refusal: Error| refusal.within(format!("the edge {} to {}", edge.from, edge.to));
            placed.push(self.place(edge, &ids, &centres).map_err(within)?);
        }
        placed.retain(|edge| edge.source != edge.target);
        let placed = sorted(&placed, ids.as_slice().len());
        let adjacency = Adjacency::new(
            ids.as_slice().len(),
            placed.iter().map(|edge| edge.source).collect(),
            placed.iter().map(|edge| edge.target).collect(),
            placed.iter().map(|edge| edge.kind).collect(),
            self.kind_names,
        );
        let mut hasher = Hasher::new();
        for numbers in [ids.as_slice(), adjacency.first_out(), adjacency.targets()] {
            hasher.update(bytemuck::cast_slice(numbers));
        }
        let lengths: Vec<Fixed> = placed.iter().map(|edge| edge.length).collect();
        let shape = Shape {
            plane: Plane::new(&centres, self.wrap, &adjacency, &lengths),
            wrap: self.wrap,
            ids,
            adjacency,
            centres,
            picture: None,
            by_name: OnceLock::new(),
            through: BTreeMap::new(),
            written_edges: Memo::default(),
            fingerprint: hasher.digest(),
        };
        Ok((shape, lengths))
    }

    fn ascending_ids(&self) -> Result<Vec<ProvinceId>> {
        let mut ids = self.provinces.clone();
        if ids.is_empty() {
            ids.extend(self.edges.iter().flat_map(|edge| [edge.from, edge.to]));
            ids.sort_unstable();
            ids.dedup();
            ids.shrink_to_fit();
        } else {
            ids.sort_unstable();
        }
        limits::check(ids.len(), limits::PROVINCES, "provinces")?;
        match (ids.first(), ids.windows(2).find(|pair| pair[0] == pair[1])) {
            (None, _) => refuse!(InvalidArgument, "a map needs at least one province"),
            (Some(0), _) => refuse!(InvalidArgument, "province ids count from 1, since 0 means none"),
            (_, Some(twice)) => refuse!(AlreadyExists, "province {} is given twice", twice[0]),
            _ => Ok(ids),
        }
    }

    fn centres_by_index(&self, ids: &ProvinceIds) -> Result<Vec<Point>> {
        let (centres, provinces) = (self.centres.len(), self.provinces.len());
        if centres == 0 && self.lengths_from_centres {
            refuse!(InvalidArgument, "lengths cannot be measured between centres, since no centres are given");
        } else if centres != 0 && centres != provinces {
            refuse!(InvalidArgument, "{centres} centres are given for {provinces} provinces");
        }
        let mut by_index = vec![Point::default(); centres];
        for (&id, &centre) in self.provinces.iter().zip(&self.centres) {
            by_index[ids.index(id)? as usize] = centre;
        }
        Ok(by_index)
    }

    fn place(&self, edge: &NewEdge, ids: &ProvinceIds, centres: &[Point]) -> Result<IndexedEdge> {
        let (source, target) = (ids.index(edge.from)?, ids.index(edge.to)?);
        self.kind_names.get(edge.kind)?;
        let length = match edge.length {
            Some(length) => check_length(length)?,
            None if self.lengths_from_centres => centres[source as usize]
                .distance(centres[target as usize], self.wrap)
                .ok_or_else(|| error!(Overflow, "its ends are too far apart for a length"))?,
            None => Fixed::ONE,
        };
        Ok(IndexedEdge { source, target, kind: edge.kind, length })
    }
}

/// Sorts by source with a counting sort, and then sorts the few edges of each province.
fn sorted(edges: &[IndexedEdge], provinces: usize) -> Vec<IndexedEdge> {
    let (mut next, mut dealt) = (row_starts(provinces, edges.iter().map(|edge| edge.source)), edges.to_vec());
    for edge in edges {
        dealt[next[edge.source as usize] as usize] = *edge;
        next[edge.source as usize] += 1;
    }
    dealt.chunk_by_mut(|one, other| one.source == other.source).for_each(<[_]>::sort_unstable);
    dealt
}

impl Map {
    pub(super) fn of_shape(shape: Shape, lengths: Vec<Fixed>) -> Result<Self> {
        let count = shape.ids.as_slice().len();
        let mut map = Self {
            tables: Tables::new(shape.ids.as_slice())?,
            provinces: Provinces::new(count),
            changes: Changes::new(count, lengths.len()),
            edges: Edges::new(&shape, lengths),
            shape: Arc::new(shape),
            countries: Countries::default(),
            terrains: Terrains::default(),
            keeps_ids: false,
            renumbered: None,
            // Room for a write to every field of every province.
            events: EventQueue::new((count * 5).max(1 << 16)).into(),
        };
        map.announce(events::PROVINCES_LOADED, 0, 0, count as i64);
        Ok(map)
    }
}
