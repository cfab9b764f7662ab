//! Matches saved edges with the game's, by their ends.

use std::ops::Range;

use crate::base::codec::{Losses, StateReader, StateWriter};
use crate::base::{Fixed, Result};
use crate::map::{EdgeKind, Map, ProvinceId};
use crate::refuse;

/// The edges of the map that was saved, by index.
struct SavedEdges<'a> {
    /// The ids of the provinces that each leaves and enters, ascending.
    ends: Vec<(ProvinceId, ProvinceId)>,
    /// Indexes into `kind_names`.
    kinds: Vec<u8>,
    kind_names: Vec<&'a str>,
    /// As built. It is known only where it is needed, to tell parallel edges apart.
    lengths: Vec<Option<Fixed>>,
}

fn is_parallel<T: Eq>(ends: impl Fn(usize) -> T, edge: usize, count: usize) -> bool {
    edge > 0 && ends(edge - 1) == ends(edge) || edge + 1 < count && ends(edge + 1) == ends(edge)
}

impl<'a> SavedEdges<'a> {
    fn read(saved: StateReader<'a>, provinces: &[ProvinceId], count: usize) -> Result<Self> {
        let degrees = saved.exactly::<u32>("outgoing", provinces.len())?;
        let (targets, kinds) = (saved.exactly::<u32>("to", count)?, saved.exactly::<u8>("kind", count)?);
        let kind_names: Vec<_> = saved.texts("kind_names")?.collect();
        let sources = provinces.iter().zip(degrees.iter()).flat_map(|(&id, edges)| (0..edges).map(move |_| id));
        let ends: Vec<_> = targets.iter().zip(sources).map(|(to, from)| (from, to)).collect();
        let kinds: Vec<_> = kinds.iter().map(|kind| kind.wrapping_sub(1)).collect();
        if ends.len() != count || !ends.is_sorted() || kinds.iter().any(|&kind| usize::from(kind) >= kind_names.len()) {
            refuse!(Corrupt, "the saved map is damaged: its edges are out of order, or of an unknown kind");
        }
        let mut known = saved.values::<Fixed>("parallel_lengths")?.iter();
        let length = |edge| if is_parallel(|at| ends[at], edge, count) { known.next() } else { None };
        Ok(Self { lengths: (0..count).map(length).collect(), ends, kinds, kind_names })
    }
}

impl Map {
    /// Writes what a later map needs to find these edges among its own.
    pub(in crate::map) fn write_edge_list(&self, out: &mut StateWriter<'_>) {
        let (adjacency, count) = (self.adjacency(), self.edge_count());
        out.values_from("outgoing", adjacency.first_out().windows(2).map(|row| row[1] - row[0]));
        out.values_from("to", adjacency.targets().iter().map(|&target| self.province_ids()[target as usize]));
        out.values_from("kind", adjacency.kinds().iter().map(|kind| kind.0));
        out.names("kind_names", adjacency.kind_names());
        let ends = |edge: usize| (adjacency.sources()[edge], adjacency.targets()[edge]);
        let parallel = (0..count).filter(|&edge| is_parallel(ends, edge, count));
        out.values("parallel_lengths", &parallel.map(|edge| self.edges.built_lengths[edge]).collect::<Vec<_>>());
    }

    /// For each saved edge, its index now. An edge that only one side has is listed.
    pub(super) fn match_edges(
        &self,
        list: StateReader<'_>,
        provinces: &[ProvinceId],
        count: usize,
        losses: &mut Losses,
    ) -> Result<Vec<Option<u32>>> {
        let saved = SavedEdges::read(list, provinces, count)?;
        let kinds: Vec<_> = saved.kind_names.iter().map(|name| self.adjacency().find_kind(name)).collect();
        let (mut matches, mut taken, mut start) = (vec![None; count], vec![false; self.edge_count()], 0);
        for group in saved.ends.chunk_by(|a, b| a == b) {
            let (theirs, ours) = (start..start + group.len(), self.edges_between(group[0]));
            start = theirs.end;
            // Parallel edges are matched by kind and length, then by kind alone, and then in order.
            for strictness in (0..3).rev() {
                let key = |kind: Option<EdgeKind>, length: Option<Fixed>| {
                    (kind.filter(|_| strictness > 0), length.filter(|_| strictness > 1))
                };
                let their_key = |edge: usize| key(kinds[usize::from(saved.kinds[edge])], saved.lengths[edge]);
                let our_key =
                    |edge: usize| key(Some(self.adjacency().kinds()[edge]), Some(self.edges.built_lengths[edge]));
                pair_off(theirs.clone(), their_key, ours.clone(), our_key, &mut matches, &mut taken);
            }
        }
        let name = |(from, to), kind: &str| format!("{kind} from {from} to {to}");
        for edge in (0..count).filter(|&edge| matches[edge].is_none()) {
            losses.missing("edge", &name(saved.ends[edge], saved.kind_names[usize::from(saved.kinds[edge])]));
        }
        for edge in self.edges().filter(|edge| !taken[edge.id as usize - 1]) {
            losses.added("edge", &name((edge.from, edge.to), self.adjacency().kind_name(edge.kind)?));
        }
        Ok(matches)
    }

    fn edges_between(&self, (from, to): (ProvinceId, ProvinceId)) -> Range<usize> {
        let Some((source, target)) = self.find_province(from).zip(self.find_province(to)) else { return 0..0 };
        let mut edges = self.adjacency().between(source, target);
        edges.next().map_or(0..0, |first| first..first + 1 + edges.count())
    }
}

/// Matches the unmatched edges that have equal keys, in order. The game's edges must be sorted by key.
fn pair_off<K: Ord>(
    theirs: Range<usize>,
    their_key: impl Fn(usize) -> K,
    ours: Range<usize>,
    our_key: impl Fn(usize) -> K,
    matches: &mut [Option<u32>],
    taken: &mut [bool],
) {
    let mut theirs: smallvec::SmallVec<[usize; 4]> = theirs.filter(|&edge| matches[edge].is_none()).collect();
    theirs.sort_by_key(|&edge| their_key(edge));
    let mut ours = ours.peekable();
    for edge in theirs {
        while ours.next_if(|&other| taken[other] || our_key(other) < their_key(edge)).is_some() {}
        if let Some(other) = ours.next_if(|&other| our_key(other) == their_key(edge)) {
            (matches[edge], taken[other]) = (Some(other as u32), true);
        }
    }
}
