//! Finds the route for a request that has been checked. Every way of finding it gives the same answer.
//!
//! The routes here list provinces by index.

use std::ops::ControlFlow::{self, Continue};

use super::astar::{AStar, Outcome};
use super::bounds::{Bounds, CentreBounds, NoBounds};
use super::costs::{BLOCKED, Costs};
use super::cut_off::{CutOffCheck, Side};
use super::dijkstra::{Dijkstra, DijkstraScratch};
use super::index::{Hop, MetricBounds};
use super::layout::LayoutGraph;
use super::pricing::Pricing;
use super::request::{Route, Status};
use super::search_graph::SearchGraph;
use super::ties::TieBreaker;
use crate::base::{Error, Fixed};
use crate::map::Map;

/// Why a cost callback ended a search: an abort, or an answer that is refused.
pub(super) type Stop = Option<Error>;

/// The memory that the searches of one query work in.
#[derive(Debug, Default)]
pub(super) struct Searches {
    pub dijkstra: DijkstraScratch,
    astar: AStar,
    ties: TieBreaker,
    cut_off: CutOffCheck,
    hops: Vec<Hop>,
}

/// One route to be found.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub map: &'a Map,
    pub start: u32,
    /// Ascending.
    pub goals: &'a [u32],
    /// The most that the route may cost.
    pub limit: u64,
    /// Whether the request set that limit.
    pub has_budget: bool,
}

impl Query<'_> {
    pub fn failure(&self) -> Status {
        if self.has_budget { Status::OverBudget } else { Status::NoRoute }
    }

    pub fn by_dijkstra(&self, searches: &mut Searches, costs: &mut impl Costs, route: &mut Route) {
        let _ = self.by_repricing(searches, costs, |_, cost| Continue(cost), route);
    }

    /// Dijkstra's algorithm, where `reprice` has the last word on each open step.
    pub fn by_repricing(
        &self,
        searches: &mut Searches,
        costs: &mut impl Costs,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
        route: &mut Route,
    ) -> ControlFlow<Stop> {
        self.run_dijkstra(searches, costs, &mut reprice, route)?;
        if route.status == Status::Overflow {
            // With every open step free, the search tells a route that costs too much from none at all.
            let free = |edge, cost| reprice(edge, cost).map_continue(|cost| if cost == BLOCKED { BLOCKED } else { 0 });
            self.run_dijkstra(searches, costs, free, route)?;
            route.clear(if route.status == Status::Found { Status::Overflow } else { Status::NoRoute });
        }
        Continue(())
    }

    /// [`Status::Overflow`] here only means that it may be so.
    fn run_dijkstra(
        &self,
        Searches { dijkstra, cut_off, .. }: &mut Searches,
        costs: &mut impl Costs,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
        route: &mut Route,
    ) -> ControlFlow<Stop> {
        let mut search = Dijkstra::new(dijkstra, self.map, costs, self.start, self.limit);
        let mut nearest: Option<u32> = None;
        route.clear(self.failure());
        while let Some(province) = search.settle() {
            route.explored = search.settled;
            if nearest.is_some_and(|goal| search.label(province).cost > search.label(goal).cost) {
                break;
            } else if let Ok(rank) = self.goals.binary_search(&province) {
                // A goal with a lower id may be just as near.
                nearest = Some(nearest.map_or(province, |goal| goal.min(province)));
                if rank == 0 {
                    break;
                }
            }
            search.expand(province, &mut reprice)?;
            if search.settled.is_multiple_of(CutOffCheck::PERIOD) {
                let (costs, is_reached) = search.costs_and_reached();
                if cut_off.proves(self, Side::Goals, costs, route.explored, is_reached) {
                    return Continue(());
                }
            }
        }
        match nearest {
            Some(goal) => {
                let previous = |&at: &u32| (at != self.start).then(|| search.label(at).tie.province());
                route.provinces.extend(std::iter::successors(Some(goal), previous));
                route.provinces.reverse();
                finish(route, |from, to| search.label(to).cost - search.label(from).cost);
            }
            None if !self.has_budget && search.was_cut_short() => route.status = Status::Overflow,
            None => {}
        }
        Continue(())
    }

    /// A*, steered by the centres if there are any.
    pub fn by_centres(
        &self,
        searches: &mut Searches,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        centres: Option<CentreBounds<'_>>,
        route: &mut Route,
    ) {
        match centres {
            Some(mut centres) => self.by_astar(searches, graph, costs, &mut centres, route),
            None if self.goals.len() == 1 => self.by_astar(searches, graph, costs, &mut NoBounds, route),
            // With no bounds, A* would spread from every goal, where this spreads from the start alone.
            None => self.by_dijkstra(searches, costs, route),
        }
    }

    pub fn by_astar(
        &self,
        searches: &mut Searches,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        route: &mut Route,
    ) {
        // A* may expand a province many times, and Dijkstra's algorithm bounds the work where it does.
        if !self.try_astar(searches, graph, costs, bounds, 3 * self.map.province_count() as u32, route) {
            self.by_dijkstra(searches, costs, route);
        }
    }

    /// Returns whether A* had the answer within `most_expansions`.
    pub fn try_astar(
        &self,
        Searches { astar, ties, cut_off, .. }: &mut Searches,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        most_expansions: u32,
        route: &mut Route,
    ) -> bool {
        let outcome = astar.run(self, graph, costs, bounds, cut_off, most_expansions);
        route.clear(self.failure());
        route.explored = astar.expanded;
        match outcome {
            Outcome::Found => {}
            // Only Dijkstra's algorithm tells an overflow from no route.
            Outcome::NotFound { hit_limit } => return self.has_budget || !hit_limit,
            Outcome::GaveUp => return false,
        }
        let is_traced = ties.trace(astar, self.map, graph, graph.node(self.start), &mut route.provinces);
        if is_traced {
            finish(route, |from, to| astar.cost(from) - astar.cost(to));
            route.provinces.iter_mut().for_each(|node| *node = graph.province(*node));
        }
        is_traced
    }

    /// Follows the hierarchy's distances back from the nearest goal, and searches only if another path might be as cheap.
    pub fn by_hierarchy(
        &self,
        searches: &mut Searches,
        pricing: &mut Pricing<'_>,
        mut bounds: MetricBounds<'_>,
        route: &mut Route,
    ) {
        let graph = bounds.graph;
        let Some((goal, other_goals)) = bounds.nearest(self.goals) else { return route.clear(self.failure()) };
        let is_traced = bounds.descend(goal, graph.node(self.start), &mut searches.hops);
        let limit = match is_traced.then(|| self.price(graph, pricing, &searches.hops, route)).flatten() {
            Some((cost, rival)) if cost < rival.min(other_goals) => return,
            Some((cost, _)) => cost,
            None => self.limit,
        };
        Self { limit, ..*self }.by_astar(searches, graph, pricing, &mut bounds, route);
    }

    /// Makes a route of the hops, if they are open and within the limit. Returns its cost, and the least that any other
    /// path to the same goal can cost.
    fn price(
        &self,
        graph: LayoutGraph<'_>,
        pricing: &Pricing<'_>,
        hops: &[Hop],
        route: &mut Route,
    ) -> Option<(u64, u64)> {
        let (mut cost, mut rival) = (0u64, u64::MAX);
        route.clear(Status::Found);
        // Fetched apart from their use, so that the processor waits for them all at once.
        route.provinces.extend(hops.iter().map(|hop| graph.province(hop.node)));
        for (hop, &entered) in hops.iter().zip(&route.provinces) {
            let (toll, rank) = (pricing.toll_of(entered), hop.rank as usize);
            let step = match graph.plain_edges(hop.node, pricing, toll) {
                Some(edges) => edges.get(rank).1,
                None => pricing.step(self.map.adjacency().incoming(entered)[rank] as usize, toll),
            };
            rival = rival.min(cost.saturating_add(hop.otherwise));
            cost = Some(cost.saturating_add(step)).filter(|&cost| cost <= self.limit)?;
            route.leg_costs.push(Fixed::from_bits(step as i64));
        }
        route.provinces.push(self.start);
        route.provinces.reverse();
        route.leg_costs.reverse();
        (route.cost, route.explored) = (Fixed::from_bits(cost as i64), route.provinces.len() as u32);
        Some((cost, rival))
    }
}

/// Completes a route whose list is filled, given the cost of the step between two entries.
#[inline]
fn finish(route: &mut Route, step: impl Fn(u32, u32) -> u64) {
    route.leg_costs.extend(route.provinces.windows(2).map(|leg| Fixed::from_bits(step(leg[0], leg[1]) as i64)));
    (route.status, route.cost) =
        (Status::Found, Fixed::from_bits(route.leg_costs.iter().map(|leg| leg.to_bits()).sum()));
}
