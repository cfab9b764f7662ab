//! Queries for routes: to one goal, to the nearest of many, under a callback, and in batches.

use std::ops::ControlFlow::{Break, Continue};

use super::bounds::{CentreBounds, NoBounds};
use super::costs::{BLOCKED, Costs, HIGHEST};
use super::index::{IndexBounds, Sweep};
use super::pathfinder::Scratch;
use super::pricing::Pricing;
use super::profiles::Profile;
use super::query::{Query, Searches};
use super::request::{Options, PricedStep, Request, Route, Status, Verdict};
use super::search_graph::{MapGraph, SearchGraph};
use super::{Acceleration, Pathfinder};
use crate::base::{Fixed, Result, threads};
use crate::error;
use crate::map::{Map, ProvinceField, ProvinceId};

/// With more goals than this, one of them is near, and a plain search from the start is the quickest.
const MOST_GOALS: usize = 32;
/// A goal within about this many edges, as the crow flies, is tried without the index, which takes longer to set up
/// than such a search takes.
const NEAR_EDGES: f64 = 11.0;
/// How many provinces that try may expand.
const NEAR_EXPANSIONS: u32 = 384;
/// On a map with no centres, a request is tried without the index if the last route had at most this many steps.
const SHORT_STEPS: usize = 4;
/// How many provinces that try may expand. On a map no larger, the index is as quick.
const SHORT_EXPANSIONS: u32 = 64;

/// What one query leaves for the next, to save time.
#[derive(Debug, Default)]
pub(super) struct Hints {
    last_steps: usize,
    /// The map's least cost of movement, and the revision of the terrains that it is for.
    least_move_cost: (f64, u64),
}

impl Hints {
    #[inline]
    fn least_move_cost(&mut self, map: &Map) -> f64 {
        let revision = map.field_revision(ProvinceField::Terrain);
        if self.least_move_cost.1 != revision {
            self.least_move_cost = (map.least_move_cost().to_f64(), revision);
        }
        self.least_move_cost.0
    }
}

/// What the search for a checked request works with.
struct Context<'a> {
    profile: &'a Profile,
    pricing: Pricing<'a>,
    searches: &'a mut Searches,
    sweep: &'a mut Sweep,
    hints: &'a mut Hints,
}

impl Pathfinder {
    /// Finds the best route. An unknown start or goal is a [`Status`]; bad options are refused.
    pub fn find_path(&self, request: &Request<'_>, route: &mut Route) -> Result<()> {
        let Request { start, goal, options } = request;
        let profile = self.profiles.get(options.profile)?;
        let cacheable = !options.skip_cache && !options.marks_provinces() && self.settings().cache_capacity > 0;
        if !cacheable {
            return self.find_nearest(*start, &[*goal], options, route);
        }
        options.penalty()?;
        let limit = options.limit()?;
        if self.cache.lock().fetch(&self.map, profile, request, route) {
            let too_dear =
                matches!(route.status, Status::NoRoute | Status::Overflow) || route.cost.to_bits() as u64 > limit;
            if options.max_cost.is_some() && too_dear {
                route.clear(Status::OverBudget);
            }
            (route.explored, route.cached) = (0, true);
            return Ok(());
        }
        self.find_nearest(*start, &[*goal], options, route)?;
        if matches!(route.status, Status::Found | Status::NoRoute | Status::Overflow) {
            self.cache.lock().store(&self.map, profile, request, route);
        }
        Ok(())
    }

    /// Finds the best route to the nearest of some goals, and of equally near ones the lowest id.
    pub fn find_nearest(
        &self,
        start: ProvinceId,
        goals: &[ProvinceId],
        options: &Options<'_>,
        route: &mut Route,
    ) -> Result<()> {
        self.with_query(start, goals, options, route, |query, context, route| {
            if self.settings().acceleration == Acceleration::Off || query.goals.len() > MOST_GOALS {
                query.by_dijkstra(context.searches, &mut context.pricing, route);
                self.index.record_unguided(&self.map, route);
            } else if let Some(layout) = self.index.layout(&self.map) {
                self.search(query, layout, context, route);
            } else {
                self.search(query, MapGraph::new(&self.map), context, route);
            }
            Ok(())
        })
    }

    /// Fills `route` by the quickest search that there is for the query.
    fn search(&self, query: &Query<'_>, graph: impl SearchGraph, context: &mut Context<'_>, route: &mut Route) {
        let Context { profile, pricing, searches, sweep, hints } = context;
        let terrain = if profile.model.options.terrain_costs { hints.least_move_cost(&self.map) } else { 1.0 };
        let least_factor = terrain * profile.model.summary().least_factor;
        let mut centres = CentreBounds::new(&self.map, query.start, least_factor, pricing.uses_lengths());
        let is_answered = match &mut centres {
            Some(centres) => {
                query.goals.iter().any(|&goal| centres.is_within(graph.place(graph.node(goal)), NEAR_EDGES))
                    && query.try_astar(searches, graph, pricing, centres, NEAR_EXPANSIONS, route)
            }
            None => {
                (1..=SHORT_STEPS).contains(&hints.last_steps)
                    && query.goals.len() == 1
                    && self.map.province_count() > SHORT_EXPANSIONS as usize
                    && query.try_astar(searches, graph, pricing, &mut NoBounds, SHORT_EXPANSIONS, route)
            }
        };
        if is_answered {
            self.index.record_unguided(&self.map, route);
        } else {
            let usage = self.index.with_bounds(&self.map, profile, query.start, sweep, |bounds| match bounds {
                IndexBounds::Hierarchy(bounds) => query.by_hierarchy(searches, pricing, bounds, route),
                IndexBounds::Landmarks(mut bounds) => query.by_astar(searches, graph, pricing, &mut bounds, route),
                IndexBounds::None => query.by_centres(searches, graph, pricing, centres, route),
            });
            self.index.record(&self.map, profile, usage, route);
        }
        hints.last_steps = route.leg_costs.len();
    }

    /// Like [`find_nearest`](Self::find_nearest), with `price` having the last word on each step that
    /// the options allow. It runs on this thread, and neither the cache nor the index is used.
    pub fn find_priced(
        &self,
        start: ProvinceId,
        goals: &[ProvinceId],
        options: &Options<'_>,
        mut price: impl FnMut(PricedStep) -> Verdict,
        route: &mut Route,
    ) -> Result<()> {
        self.with_query(start, goals, options, route, |query, Context { pricing, searches, .. }, route| {
            let (adjacency, ids) = (self.map.adjacency(), self.map.province_ids());
            let reprice = |edge: usize, cost: u64| {
                let (target, kind) = (adjacency.targets()[edge], adjacency.kinds()[edge]);
                let (from, to) = (ids[adjacency.sources()[edge] as usize], ids[target as usize]);
                let cost = Fixed::from_bits(cost.min(HIGHEST) as i64);
                match price(PricedStep { edge: edge as u32 + 1, kind, from, to, cost }) {
                    Verdict::Cost(cost) if cost < Fixed::ZERO => Break(Some(error!(
                        InvalidArgument,
                        "the cost callback gave the negative cost {cost} for the step from {from} to {to}"
                    ))),
                    Verdict::Cost(cost) => Continue(pricing.with_penalty(cost.to_bits() as u64, target)),
                    Verdict::Block => Continue(BLOCKED),
                    Verdict::Abort => Break(None),
                }
            };
            if let Break(stop) = query.by_repricing(searches, &mut pricing.without_penalty(), reprice, route) {
                route.clear(Status::Aborted);
                return stop.map_or(Ok(()), Err);
            }
            Ok(())
        })
    }

    /// Answers `request(index)` into each of `routes`, on as many threads as are allowed. If one
    /// request is refused, none is answered.
    pub fn find_paths<'a>(&self, request: impl Fn(usize) -> Request<'a> + Sync, routes: &mut [Route]) -> Result<()> {
        for index in 0..routes.len() {
            self.check_options(&request(index).options)
                .map_err(|refusal| refusal.within(format!("request {index}")))?;
        }
        threads::for_each(routes, |index, route| {
            let answered = self.find_path(&request(index), route);
            debug_assert!(answered.is_ok(), "the options were checked");
        });
        Ok(())
    }

    pub(super) fn check_options(&self, options: &Options<'_>) -> Result<()> {
        self.profiles.get(options.profile)?;
        options.limit()?;
        options.penalty()?;
        options.forbidden.iter().chain(options.avoided).try_for_each(|&id| self.map.province_index(id).map(drop))
    }

    /// Checks a request, and hands it to `work` unless its answer needs no search.
    fn with_query(
        &self,
        start: ProvinceId,
        goal_ids: &[ProvinceId],
        options: &Options<'_>,
        route: &mut Route,
        work: impl FnOnce(&Query<'_>, &mut Context<'_>, &mut Route) -> Result<()>,
    ) -> Result<()> {
        let (profile, limit, penalty) = (self.profiles.get(options.profile)?, options.limit()?, options.penalty()?);
        self.with_scratch(|Scratch { marks, goals, searches, sweep, hints }| {
            marks.set(&self.map, options.forbidden, options.avoided)?;
            goals.clear();
            goals.extend(goal_ids.iter().filter_map(|&id| self.map.find_province(id)));
            let start = self.map.find_province(start);
            let Some(start) = start.filter(|_| goals.len() == goal_ids.len()) else {
                route.clear(if start.is_none() { Status::InvalidStart } else { Status::InvalidGoal });
                return Ok(());
            };
            let pricing = Pricing::new(&self.map, &profile.model).with_marks(marks, penalty);
            goals.retain(|&goal| goal == start || pricing.toll_of(goal) != BLOCKED);
            goals.sort_unstable();
            goals.dedup();
            let query = Query { map: &self.map, start, goals, limit, has_budget: options.max_cost.is_some() };
            if goals.is_empty() {
                route.clear(query.failure());
                return Ok(());
            }
            work(&query, &mut Context { profile, pricing, searches, sweep, hints }, route)?;
            let ids = self.map.province_ids();
            route.provinces.iter_mut().for_each(|province| *province = ids[*province as usize]);
            Ok(())
        })
    }
}
