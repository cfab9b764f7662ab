//! Which provinces an edge joins, as compressed rows of indexes.

use std::ops::Range;

use foldhash::HashMap;

use super::limits;
use crate::base::Result;
use crate::base::names::NameTable;
use crate::{error, refuse};

/// Up to this many edges fill one cache line, and are quicker to walk than to hash.
const WALKED: usize = 16;

/// The id of a kind of edge, such as a strait. Past the two built in, each map numbers its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeKind(pub u8);

impl EdgeKind {
    /// `border`: a plain one.
    pub const BORDER: Self = Self(1);
    /// `impassable`: nothing crosses it, unless a profile says so.
    pub const IMPASSABLE: Self = Self(2);
}

/// The names of a map's kinds of edge.
#[derive(Clone, Debug)]
pub(super) struct KindNames(NameTable);

impl Default for KindNames {
    fn default() -> Self {
        let mut names = NameTable::default();
        names.intern("border");
        names.intern("impassable");
        Self(names)
    }
}

impl KindNames {
    pub fn intern(&mut self, name: &str) -> Result<EdgeKind> {
        if name.is_empty() {
            refuse!(InvalidArgument, "a kind of edge needs a name");
        } else if self.0.find(name).is_none() {
            limits::check(self.0.len() + 1, limits::EDGE_KINDS, "kinds of edge")?;
        }
        Ok(EdgeKind(self.0.intern(name).0 as u8 + 1))
    }

    pub fn get(&self, kind: EdgeKind) -> Result<&str> {
        let name = kind.0.checked_sub(1).and_then(|index| self.0.get(index.into()));
        name.ok_or_else(|| error!(NotFound, "the map has no kind of edge {}", kind.0))
    }
}

/// The one-way edges of a map, in ascending order of source, then target. There are no self-loops,
/// and parallel edges lie side by side. Every number here is an index, not an id.
#[derive(Debug)]
pub struct Adjacency {
    first_out: Vec<u32>,
    sources: Vec<u32>,
    targets: Vec<u32>,
    kinds: Vec<EdgeKind>,
    first_in: Vec<u32>,
    incoming: Vec<u32>,
    /// The first edge of each pair whose source has too many edges to walk.
    of_hubs: HashMap<(u32, u32), u32>,
    kind_names: KindNames,
}

impl Adjacency {
    /// The three lists have an item for each edge, and are already sorted by source and target.
    pub(super) fn new(
        provinces: usize,
        sources: Vec<u32>,
        targets: Vec<u32>,
        kinds: Vec<EdgeKind>,
        kind_names: KindNames,
    ) -> Self {
        let [first_out, first_in] = [&sources, &targets].map(|ends| row_starts(provinces, ends.iter().copied()));
        let (mut incoming, mut next_in) = (vec![0; targets.len()], first_in.clone());
        let mut of_hubs = HashMap::default();
        for ((&source, &target), edge) in sources.iter().zip(&targets).zip(0..) {
            incoming[next_in[target as usize] as usize] = edge;
            next_in[target as usize] += 1;
            if row(&first_out, source).len() > WALKED {
                of_hubs.entry((source, target)).or_insert(edge);
            }
        }
        Self { first_out, sources, targets, kinds, first_in, incoming, of_hubs, kind_names }
    }

    /// How many edges there are.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The edges that leave a province.
    #[inline]
    pub fn outgoing(&self, province: u32) -> Range<usize> {
        row(&self.first_out, province)
    }

    /// The edges that enter a province, ascending.
    #[inline]
    pub fn incoming(&self, province: u32) -> &[u32] {
        &self.incoming[row(&self.first_in, province)]
    }

    /// The index of each province's first outgoing edge, followed by the total number of edges.
    #[inline]
    pub fn first_out(&self) -> &[u32] {
        &self.first_out
    }

    /// By edge, the province that it leaves.
    #[inline]
    pub fn sources(&self) -> &[u32] {
        &self.sources
    }

    /// By edge, the province that it enters.
    #[inline]
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// By edge, its kind.
    #[inline]
    pub fn kinds(&self) -> &[EdgeKind] {
        &self.kinds
    }

    /// The edges from one province to another. The first is found in constant time.
    #[inline]
    pub fn between(&self, source: u32, target: u32) -> impl Iterator<Item = usize> + Clone {
        let row = self.outgoing(source);
        let first = if row.len() > WALKED {
            self.of_hubs.get(&(source, target)).map_or(row.end, |&edge| edge as usize)
        } else {
            row.start + self.targets[row.clone()].iter().filter(|&&other| other < target).count()
        };
        (first..row.end).take_while(move |&edge| self.targets[edge] == target)
    }

    /// The names of the kinds of edge, from kind 1 on.
    pub fn kind_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.kind_names.0.iter()
    }

    /// A kind's name.
    pub fn kind_name(&self, kind: EdgeKind) -> Result<&str> {
        self.kind_names.get(kind)
    }

    /// The kind of that name.
    pub fn kind_named(&self, name: &str) -> Result<EdgeKind> {
        let missing = || {
            error!(NotFound, "the map has no kind of edge `{name}`").suggesting(name, self.kind_names.0.candidates())
        };
        self.find_kind(name).ok_or_else(missing)
    }

    pub(crate) fn find_kind(&self, name: &str) -> Option<EdgeKind> {
        self.kind_names.0.find(name).map(|index| EdgeKind(index as u8 + 1))
    }
}

#[inline]
fn row(starts: &[u32], province: u32) -> Range<usize> {
    starts[province as usize] as usize..starts[province as usize + 1] as usize
}

/// Where each province's edges start once they are sorted by `ends`, followed by the total number of edges.
pub(super) fn row_starts(provinces: usize, ends: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0; provinces + 1];
    ends.for_each(|province| starts[province as usize + 1] += 1);
    (0..provinces).for_each(|province| starts[province + 1] += starts[province]);
    starts
}
