//! Queries for routes: to one goal, to the nearest of many, under a callback, and in batches.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Atlas;
use super::atlas::Scratch;
use super::flood::Flood;
use super::index::Guidance;
use super::pricing::{BLOCKED, HIGHEST, Pricing};
use super::profiles::Profile;
use super::request::{Options, Request, Route, Status, Step, Verdict};
use super::search::{Blind, Bounds, Search, Workspace};
use crate::base::{Error, Fixed, Result, threads};
use crate::error;
use crate::map::ProvinceId;

/// The flood takes a turn after this many provinces are settled. Most guided searches end sooner.
const FLOOD_EVERY: u32 = 256;
/// How many provinces it floods in a turn.
const FLOOD_TURN: usize = 64;

/// Why a cost callback ended a search: an abort, or an answer that is refused.
type Stop = Option<Error>;

/// One route to be found, in checked indexes.
struct Errand<'a> {
    pricing: Pricing<'a>,
    start: u32,
    /// Ascending.
    goals: &'a [u32],
    limit: u64,
    has_budget: bool,
}

impl Errand<'_> {
    fn failure(&self) -> Status {
        if self.has_budget { Status::OverBudget } else { Status::NoRoute }
    }

    /// Fills `route`. [`Status::Overflow`] here only means that it may be so.
    fn search(
        &self,
        space: &mut Workspace,
        flood: &mut Flood,
        bounds: impl Bounds,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
        route: &mut Route,
    ) -> ControlFlow<Stop> {
        let mut search = Search::new(space, self.pricing, bounds, self.start, self.limit);
        let mut nearest: Option<u32> = None;
        route.clear(self.failure());
        while let Some(province) = search.settle() {
            route.explored = search.settled;
            if nearest.is_some_and(|goal| search.estimate(province) > search.label(goal).cost) {
                break;
            } else if let Ok(rank) = self.goals.binary_search(&province) {
                // A goal with a lower id may be just as near.
                nearest = Some(nearest.map_or(province, |goal| goal.min(province)));
                if rank == 0 {
                    break;
                }
            }
            search.expand(province, &mut reprice)?;
            if search.settled.is_multiple_of(FLOOD_EVERY) {
                if search.settled == FLOOD_EVERY {
                    flood.start(self.pricing.map.province_count(), self.goals);
                }
                if flood.runs_dry(FLOOD_TURN, &self.pricing, |province| search.is_reached(province)) {
                    return Continue(());
                }
            }
        }
        match nearest {
            Some(goal) => self.trace(&search, goal, route),
            None if !self.has_budget && search.was_cut_short() => route.status = Status::Overflow,
            None => {}
        }
        Continue(())
    }

    fn trace(&self, search: &Search<'_, impl Bounds>, goal: u32, route: &mut Route) {
        let ids = self.pricing.map.province_ids();
        (route.status, route.cost) = (Status::Found, Fixed::from_bits(search.label(goal).cost as i64));
        let mut province = goal;
        route.provinces.push(ids[goal as usize]);
        while province != self.start {
            let (label, before) = (search.label(province), search.label(province).tie.province());
            route.leg_costs.push(Fixed::from_bits((label.cost - search.label(before).cost) as i64));
            route.provinces.push(ids[before as usize]);
            province = before;
        }
        route.provinces.reverse();
        route.leg_costs.reverse();
    }

    fn run(
        &self,
        space: &mut Workspace,
        flood: &mut Flood,
        bounds: impl Bounds,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
        route: &mut Route,
    ) -> ControlFlow<Stop> {
        self.search(space, flood, bounds, &mut reprice, route)?;
        if route.status == Status::Overflow {
            // With every open step free, the search tells a route that is too dear from none at all.
            let free = |edge, cost| reprice(edge, cost).map_continue(|cost| if cost == BLOCKED { BLOCKED } else { 0 });
            self.search(space, flood, Blind, free, route)?;
            route.clear(if route.status == Status::Found { Status::Overflow } else { Status::NoRoute });
        }
        Continue(())
    }
}

impl Atlas {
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
        self.with_errand(start, goals, options, route, |errand, profile, scratch, route| {
            let Searchers { space, flood, sweep } = scratch;
            let keep = |_, cost| Continue(cost);
            let served = self.index.guide(&self.map, profile, errand.goals, sweep, |guidance| {
                let _ = match guidance {
                    Guidance::Hierarchy(mut bounds) => {
                        if bounds.proves_cut_off(errand.start) {
                            return route.clear(errand.failure());
                        }
                        let (corridor, highest) = bounds.corridor(errand.start);
                        let hopeful = Errand { limit: errand.limit.min(highest), ..*errand };
                        let _ = hopeful.search(space, flood, corridor, keep, route);
                        if route.status == Status::Found {
                            return;
                        }
                        errand.run(space, flood, bounds, keep, route)
                    }
                    Guidance::Landmarks(bounds) => errand.run(space, flood, bounds, keep, route),
                    Guidance::None => errand.run(space, flood, Blind, keep, route),
                };
            });
            self.index.settle_up(&self.map, profile, served, route);
            Ok(())
        })
    }

    /// Like [`find_nearest`](Self::find_nearest), with `price` having the last word on each step that
    /// the options allow. It runs on this thread, and neither the cache nor the index is used.
    pub fn find_priced(
        &self,
        start: ProvinceId,
        goals: &[ProvinceId],
        options: &Options<'_>,
        mut price: impl FnMut(Step) -> Verdict,
        route: &mut Route,
    ) -> Result<()> {
        self.with_errand(start, goals, options, route, |errand, _, scratch, route| {
            let (adjacency, ids) = (self.map.adjacency(), self.map.province_ids());
            let reprice = |edge: usize, cost: u64| {
                let (target, kind) = (adjacency.targets()[edge], adjacency.kinds()[edge]);
                let (from, to) = (ids[adjacency.sources()[edge] as usize], ids[target as usize]);
                let cost = Fixed::from_bits(cost.min(HIGHEST) as i64);
                match price(Step { edge: edge as u32 + 1, kind, from, to, cost }) {
                    Verdict::Cost(cost) if cost < Fixed::ZERO => Break(Some(error!(
                        InvalidArgument,
                        "the cost callback gave the negative cost {cost} for the step from {from} to {to}"
                    ))),
                    Verdict::Cost(cost) => Continue(errand.pricing.with_penalty(cost.to_bits() as u64, target)),
                    Verdict::Block => Continue(BLOCKED),
                    Verdict::Abort => Break(None),
                }
            };
            let unpenalised = Errand { pricing: errand.pricing.without_penalty(), ..*errand };
            if let Break(stop) = unpenalised.run(&mut scratch.space, &mut scratch.flood, Blind, reprice, route) {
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
    fn with_errand(
        &self,
        start: ProvinceId,
        goal_ids: &[ProvinceId],
        options: &Options<'_>,
        route: &mut Route,
        work: impl FnOnce(&Errand<'_>, &Profile, &mut Searchers, &mut Route) -> Result<()>,
    ) -> Result<()> {
        let (profile, limit, penalty) = (self.profiles.get(options.profile)?, options.limit()?, options.penalty()?);
        self.with_scratch(|Scratch { marks, provinces: goals, searchers }| {
            marks.set(&self.map, options.forbidden, options.avoided)?;
            goals.clear();
            goals.extend(goal_ids.iter().filter_map(|&id| self.map.find_province(id)));
            let start = self.map.find_province(start);
            let Some(start) = start.filter(|_| goals.len() == goal_ids.len()) else {
                route.clear(if start.is_none() { Status::InvalidStart } else { Status::InvalidGoal });
                return Ok(());
            };
            let pricing = Pricing::new(&self.map, &profile.rules).with_marks(marks, penalty);
            goals.retain(|&goal| goal == start || pricing.toll(goal) != BLOCKED);
            goals.sort_unstable();
            goals.dedup();
            let errand = Errand { pricing, start, goals, limit, has_budget: options.max_cost.is_some() };
            if goals.is_empty() {
                route.clear(errand.failure());
                return Ok(());
            }
            work(&errand, profile, searchers, route)
        })
    }
}

/// The memory that the searches of one query work in.
#[derive(Debug, Default)]
pub(super) struct Searchers {
    pub space: Workspace,
    flood: Flood,
    sweep: super::index::Sweep,
}
