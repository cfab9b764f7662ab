//! Finds the route for a request that has been checked. Every way of finding it gives the same answer.
//!
//! The routes here list provinces by index.

use std::ops::ControlFlow::{self, Continue};

use super::astar::{AStar, Outcome};
use super::bounds::{Bounds, CentreBounds, NoBounds};
use super::costs::{BLOCKED, Costs};
use super::dijkstra::{Dijkstra, DijkstraScratch};
use super::flood::Flood;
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
    flood: Flood,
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
        Searches { dijkstra, flood, .. }: &mut Searches,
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
            if search.settled.is_multiple_of(Flood::PERIOD) {
                let (costs, is_reached) = search.costs_and_reached();
                if flood.proves_cut_off(self, costs, route.explored, is_reached) {
                    return Continue(());
                }
            }
        }
        match nearest {
            Some(goal) => {
                let previous = |&at: &u32| (at != self.start).then(|| search.label(at).tie.province());
                route.provinces.extend(std::iter::successors(Some(goal), previous));
                finish(route, |province| search.label(province).cost);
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
            None => self.by_astar(searches, graph, costs, &mut NoBounds, route),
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
        Searches { astar, ties, flood, .. }: &mut Searches,
        graph: impl SearchGraph,
        costs: &mut impl Costs,
        bounds: &mut impl Bounds,
        most_expansions: u32,
        route: &mut Route,
    ) -> bool {
        let outcome = astar.run(self, graph, costs, bounds, flood, most_expansions);
        route.clear(self.failure());
        route.explored = astar.expanded;
        let goal = match outcome {
            Outcome::Found(goal) => graph.node(goal),
            // Only Dijkstra's algorithm tells an overflow from no route.
            Outcome::NotFound { hit_limit } => return self.has_budget || !hit_limit,
            Outcome::GaveUp => return false,
        };
        let is_traced = ties.trace(astar, self.map, graph, graph.node(self.start), goal, &mut route.provinces);
        if is_traced {
            finish(route, |node| astar.cost(node));
            route.provinces.iter_mut().for_each(|node| *node = graph.province(*node));
        }
        is_traced
    }

    /// Follows the hierarchy's distances to a goal, and searches only if another path might be as cheap.
    pub fn by_hierarchy(
        &self,
        searches: &mut Searches,
        pricing: &mut Pricing<'_>,
        mut bounds: MetricBounds<'_>,
        route: &mut Route,
    ) {
        let graph = bounds.graph;
        if bounds.proves_cut_off(graph.node(self.start)) {
            return route.clear(self.failure());
        }
        let onward = bounds.descend(graph.node(self.start), &mut searches.hops);
        let limit = match onward.and_then(|onward| self.price(graph, pricing, &searches.hops, onward, route)) {
            Some((cost, rival)) if cost < rival => return,
            Some((cost, _)) => cost,
            None => self.limit,
        };
        Self { limit, ..*self }.by_astar(searches, graph, pricing, &mut bounds, route);
    }

    /// Makes a route of the path that the bounds point along, if it is open, ends at a goal and is within the limit.
    /// Returns its cost and the least that any other path can cost.
    fn price(
        &self,
        graph: LayoutGraph<'_>,
        pricing: &Pricing<'_>,
        hops: &[Hop],
        onward: u64,
        route: &mut Route,
    ) -> Option<(u64, u64)> {
        let (mut cost, mut rival) = (0u64, u64::MAX);
        route.clear(Status::Found);
        route.provinces.push(self.start);
        // Fetched apart from their use, so that the processor waits for them all at once.
        route.provinces.extend(hops.iter().map(|hop| graph.province(graph.target(hop.arc as usize))));
        for (hop, &entered) in hops.iter().zip(&route.provinces[1..]) {
            let step = graph.step(pricing, hop.arc as usize, pricing.toll_of(entered));
            rival = rival.min(cost.saturating_add(hop.otherwise));
            cost = Some(cost.saturating_add(step)).filter(|&cost| cost <= self.limit)?;
            route.leg_costs.push(Fixed::from_bits(step as i64));
        }
        (route.cost, route.explored) = (Fixed::from_bits(cost as i64), route.provinces.len() as u32);
        let is_goal = self.goals.binary_search(&route.provinces[hops.len()]).is_ok();
        is_goal.then_some((cost, rival.min(cost.saturating_add(onward))))
    }
}

/// Completes a route whose list runs from the goal back to the start, given the cost of reaching each entry.
#[inline]
fn finish(route: &mut Route, cost: impl Fn(u32) -> u64) {
    (route.status, route.cost) = (Status::Found, Fixed::from_bits(cost(route.provinces[0]) as i64));
    route.provinces.reverse();
    let legs = route.provinces.windows(2).map(|leg| Fixed::from_bits((cost(leg[1]) - cost(leg[0])) as i64));
    route.leg_costs.extend(legs);
}
