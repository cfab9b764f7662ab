//! A map's edges. Each goes one way, so a border is two of them.

use godot::prelude::*;
use keel_core::map::{Crossing, Edge};

use super::KeelMap;
use crate::bridge::{Answer, Any, fixed, ints, narrow, strings, text};

fn crossing(any_edge: bool) -> Crossing {
    if any_edge { Crossing::Any } else { Crossing::Passable }
}

impl KeelMap {
    fn edge(&self, edge: i64) -> Answer<Edge> {
        Ok(self.finder()?.map.edge(narrow(edge, "an edge")?)?)
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// The provinces one step away, ascending. With `any_edge`, closed and `impassable` edges count too.
    #[func]
    fn get_neighbors(&self, province: i64, #[opt(default = false)] any_edge: bool) -> Answer<PackedInt64Array> {
        Ok(ints(self.finder()?.map.neighbours(narrow(province, "a province")?, crossing(any_edge))?))
    }

    /// The first edge from one province to another, or 0. With `any_edge`, closed and `impassable` ones count too.
    #[func]
    fn find_edge(&self, from: i64, to: i64, #[opt(default = false)] any_edge: bool) -> Answer<i64> {
        let (from, to) = (narrow(from, "a province")?, narrow(to, "a province")?);
        Ok(self.finder()?.map.find_edge(from, to, crossing(any_edge))?.unwrap_or(0).into())
    }

    /// How many one-way edges there are. Their ids run from 1 to this.
    #[func]
    fn get_edge_count(&self) -> Answer<i64> {
        Ok(self.finder()?.map.edge_count() as i64)
    }

    /// The edges that leave a province.
    #[func]
    fn get_edges_from(&self, province: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.finder()?.map.edges_from(narrow(province, "a province")?)?.map(|edge| edge.id)))
    }

    /// The province that an edge leaves.
    #[func]
    fn get_edge_source(&self, edge: i64) -> Answer<i64> {
        Ok(self.edge(edge)?.from.into())
    }

    /// The province that an edge enters.
    #[func]
    fn get_edge_target(&self, edge: i64) -> Answer<i64> {
        Ok(self.edge(edge)?.to.into())
    }

    /// The province that a strait passes through, or 0.
    #[func]
    fn get_edge_through(&self, edge: i64) -> Answer<i64> {
        Ok(self.finder()?.map.passes_through(narrow(edge, "an edge")?)?.into())
    }

    /// An edge's kind, such as `border` or `strait`.
    #[func]
    fn get_edge_kind(&self, edge: i64) -> Answer<StringName> {
        let kind = self.edge(edge)?.kind;
        Ok((&text(self.finder()?.map.adjacency().kind_name(kind)?)).into())
    }

    /// The names of the kinds of edge that this map knows.
    #[func]
    fn get_edge_kind_names(&self) -> Answer<PackedStringArray> {
        Ok(strings(self.finder()?.map.adjacency().kind_names()))
    }

    /// An edge's length.
    #[func]
    fn get_edge_length(&self, edge: i64) -> Answer<f64> {
        Ok(self.edge(edge)?.length.to_f64())
    }

    /// Gives one edge or several another length, or each its own from an array: all of them or none.
    #[func(gd_self)]
    fn set_edge_lengths(this: Gd<Self>, edges: Any, lengths: Any) -> Answer {
        let edges = edges.ids("the edges")?;
        let lengths = lengths.one_for_each(edges.len(), "the lengths", fixed)?;
        Self::edit(&this, |map| map.set_edge_lengths(edges.iter().copied().zip(lengths.iter().copied())))
    }

    /// Whether an edge is open.
    #[func]
    fn is_edge_open(&self, edge: i64) -> Answer<bool> {
        Ok(self.edge(edge)?.open)
    }

    /// Opens or closes one edge or several: all of them or none. An edge's reverse is another edge.
    #[func(gd_self)]
    fn set_edges_open(this: Gd<Self>, edges: Any, open: bool) -> Answer {
        let edges = edges.ids("the edges")?;
        Self::edit(&this, |map| map.set_edges_open(edges.iter().map(|&edge| (edge, open))))
    }

    /// Opens or closes every edge between two provinces, in both directions.
    #[func(gd_self)]
    fn set_border_open(this: Gd<Self>, one: i64, other: i64, open: bool) -> Answer {
        Self::edit(&this, |map| map.set_border_open(narrow(one, "a province")?, narrow(other, "a province")?, open))
    }

    /// The edges that were opened, closed or given another length since `get_revision` gave `revision`, ascending.
    #[func]
    fn get_changed_edges(&self, revision: i64) -> Answer<PackedInt64Array> {
        let mut changed: Vec<_> = self.finder()?.map.edges_changed_since(narrow(revision, "a revision")?).collect();
        changed.sort_unstable();
        Ok(ints(changed.into_iter().map(|index| index + 1)))
    }

    /// Counts over the whole map: `provinces`, `edges`, `closed_edges`, `impassable_edges`, `pairs`, `isolated`,
    /// `fewest_neighbors`, `most_neighbors` and `regions`.
    #[func]
    fn get_statistics(&self) -> Answer<VarDictionary> {
        let counts = self.finder()?.map.statistics();
        Ok(vdict! {
            "provinces" => counts.provinces,
            "edges" => counts.edges,
            "closed_edges" => counts.closed_edges,
            "impassable_edges" => counts.impassable_edges,
            "pairs" => counts.pairs,
            "isolated" => counts.isolated,
            "fewest_neighbors" => counts.fewest_neighbours,
            "most_neighbors" => counts.most_neighbours,
            "regions" => counts.regions,
        })
    }
}
