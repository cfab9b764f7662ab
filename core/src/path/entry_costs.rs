//! Searches whose caller gives the cost of entering each province. They need no profile, cache or lock.
//!
//! Provinces are given and returned by index. An entry cost of `None`, or a negative one, shuts a province, though it
//! can still be left. A step costs the entry cost times its edge's length, rounded down. Closed and impassable edges
//! block. Of equally cheap paths the first in the [order](super::order) wins, so an answer depends only on the map,
//! the costs and the request.
//!
//! [`Map::neighbours_at`] and [`Map::distance_at`] give a province's neighbours and the distance between centres.

use super::bounds::CentreBounds;
use super::costs::{BLOCKED, Costs, HIGHEST, product};
use super::dijkstra::Dijkstra;
use super::layout::Layout;
use super::query::{Query, Searches};
use super::request::{Route, Status};
use super::search_graph::MapGraph;
use crate::base::{Error, Fixed, Result};
use crate::error;
use crate::map::{Crossing, Map};

/// The memory of these searches. Keep one, for any maps, and steady use allocates nothing.
///
/// A search asks for entry costs only as it comes to their provinces, and may ask for one several times. Once the
/// searches for paths on one map have expanded as many provinces as it has, they get a [`Layout`] of it.
#[derive(Debug, Default)]
pub struct EntrySearch {
    searches: Searches,
    /// The history id of the map that the next two fields are about.
    history: u64,
    explored: usize,
    layout: Option<Layout>,
    route: Route,
    goals: Vec<u32>,
    reached: Vec<(u32, Fixed)>,
}

struct EntryCosts<'a, F> {
    map: &'a Map,
    entry_cost: F,
}

impl<F: FnMut(u32) -> Option<Fixed>> Costs for EntryCosts<'_, F> {
    #[inline]
    fn toll(&mut self, province: u32) -> u64 {
        (self.entry_cost)(province).and_then(|cost| u64::try_from(cost.to_bits()).ok()).unwrap_or(BLOCKED)
    }

    #[inline]
    fn step(&self, edge: usize, toll: u64) -> u64 {
        let is_open = toll != BLOCKED && self.map.crosses(edge, Crossing::Passable);
        if is_open { product(self.map.edge_lengths()[edge].to_bits() as u64, toll) } else { BLOCKED }
    }

    #[inline]
    fn least_factor(&self, toll: u64) -> u64 {
        toll
    }
}

fn overflow(map: &Map, from: u32) -> Error {
    error!(Overflow, "a route from province {} costs more than fixed point holds", map.province_ids()[from as usize])
}

impl EntrySearch {
    /// The cost of one step over the cheapest open edge, given the entry cost of `to`. `None` if there is no such step.
    pub fn step_cost(map: &Map, from: u32, to: u32, entry_cost: Option<Fixed>) -> Result<Option<Fixed>> {
        let mut costs = EntryCosts { map, entry_cost: |_| entry_cost };
        let toll = costs.toll(to);
        let steps = map.adjacency().between(from, to).map(|edge| costs.step(edge, toll));
        let cheapest = steps.min().filter(|&cost| cost != BLOCKED);
        cheapest.map(|cost| i64::try_from(cost).map(Fixed::from_bits).map_err(|_| overflow(map, from))).transpose()
    }

    /// The cost of the best path and its provinces, both ends included. `None` if there is no way.
    ///
    /// No entry cost may be below `least_cost`. 0 is always right, and the true least is quickest.
    pub fn path(
        &mut self,
        map: &Map,
        entry_cost: impl FnMut(u32) -> Option<Fixed>,
        least_cost: Fixed,
        from: u32,
        to: u32,
    ) -> Result<Option<(Fixed, &[u32])>> {
        let mut costs = EntryCosts { map, entry_cost };
        if from != to && costs.toll(to) == BLOCKED {
            return Ok(None);
        }
        let query = Query { map, start: from, goals: &[to], limit: HIGHEST, has_budget: false };
        let centres = CentreBounds::new(map, from, least_cost.to_f64(), true).filter(|_| least_cost > Fixed::ZERO);
        if self.history != map.history_id() {
            (self.history, self.explored, self.layout) = (map.history_id(), 0, None);
        }
        if let Some(layout) = &self.layout {
            query.by_centres(&mut self.searches, layout.graph(map), &mut costs, centres, &mut self.route);
        } else {
            query.by_centres(&mut self.searches, MapGraph::new(map), &mut costs, centres, &mut self.route);
            self.explored += self.route.explored as usize;
            self.layout = (self.explored >= map.province_count()).then(|| Layout::new(map));
        }
        match self.route.status {
            Status::Found => Ok(Some((self.route.cost, &self.route.provinces))),
            Status::Overflow => Err(overflow(map, from)),
            _ => Ok(None),
        }
    }

    /// The least cost to a goal, and every goal at that cost, ascending. `None` if no goal can be reached.
    ///
    /// `is_goal` is asked once about each province up to that cost, nearest first, starting with `from`.
    pub fn nearest(
        &mut self,
        map: &Map,
        entry_cost: impl FnMut(u32) -> Option<Fixed>,
        from: u32,
        mut is_goal: impl FnMut(u32) -> bool,
    ) -> Result<Option<(Fixed, &[u32])>> {
        let mut costs = EntryCosts { map, entry_cost };
        let mut search = Dijkstra::new(&mut self.searches.dijkstra, map, &mut costs, from, HIGHEST);
        let mut least = HIGHEST;
        self.goals.clear();
        while let Some(province) = search.advance().filter(|&province| search.label(province).cost <= least) {
            if is_goal(province) {
                least = search.label(province).cost;
                self.goals.push(province);
            }
        }
        if self.goals.is_empty() {
            return if search.was_cut_short() { Err(overflow(map, from)) } else { Ok(None) };
        }
        self.goals.sort_unstable();
        Ok(Some((Fixed::from_bits(least as i64), &self.goals)))
    }

    /// What [`path`](Self::path) would give, for a goal that [`nearest`](Self::nearest) has just found from `from`.
    pub fn way_to_nearest(&mut self, from: u32, goal: u32) -> (Fixed, &[u32]) {
        let cost = self.searches.dijkstra.trace(from, goal, &mut self.route.provinces);
        (Fixed::from_bits(cost as i64), &self.route.provinces)
    }

    /// Every province within `budget` of `from`, with its cost, by ascending cost and then index. `from` is among them
    /// unless the budget is negative.
    pub fn reach(
        &mut self,
        map: &Map,
        entry_cost: impl FnMut(u32) -> Option<Fixed>,
        from: u32,
        budget: Fixed,
    ) -> &[(u32, Fixed)] {
        self.reached.clear();
        if let Ok(limit) = u64::try_from(budget.to_bits()) {
            let mut costs = EntryCosts { map, entry_cost };
            let mut search = Dijkstra::new(&mut self.searches.dijkstra, map, &mut costs, from, limit);
            while let Some(province) = search.advance() {
                self.reached.push((province, Fixed::from_bits(search.label(province).cost as i64)));
            }
            self.reached.chunk_by_mut(|a, b| a.1 == b.1).for_each(<[_]>::sort_unstable);
        }
        &self.reached
    }
}
