//! Queries for routes: to one goal, to the nearest of many, under a callback, and in batches.

use std::ops::ControlFlow::{Break, Continue};

use super::Pathfinder;
use super::errand::{Errand, Searchers};
use super::index::{Stride, Sweep};
use super::pathfinder::Scratch;
use super::pricing::{BLOCKED, HIGHEST, Pricing};
use super::profiles::Profile;
use super::request::{Options, PricedStep, Request, Route, Status, Verdict};
use super::search::Blind;
use crate::base::{Fixed, Result, threads};
use crate::error;
use crate::map::ProvinceId;

/// What the work on a checked request has at hand.
struct Tools<'a> {
    profile: &'a Profile,
    searchers: &'a mut Searchers,
    sweep: &'a mut Sweep,
    strides: &'a mut Vec<Stride>,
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
        self.with_errand(start, goals, options, route, |errand, Tools { profile, searchers, sweep, strides }, route| {
            let served = self.index.guide(&self.map, profile, errand.goals, sweep, |guidance| {
                errand.run_guided(searchers, strides, guidance, route);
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
        mut price: impl FnMut(PricedStep) -> Verdict,
        route: &mut Route,
    ) -> Result<()> {
        self.with_errand(start, goals, options, route, |errand, tools, route| {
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
                    Verdict::Cost(cost) => Continue(errand.pricing.with_penalty(cost.to_bits() as u64, target)),
                    Verdict::Block => Continue(BLOCKED),
                    Verdict::Abort => Break(None),
                }
            };
            let unpenalised = Errand { pricing: errand.pricing.without_penalty(), ..*errand };
            if let Break(stop) = unpenalised.run(tools.searchers, Blind, reprice, route) {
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
        work: impl FnOnce(&Errand<'_>, Tools<'_>, &mut Route) -> Result<()>,
    ) -> Result<()> {
        let (profile, limit, penalty) = (self.profiles.get(options.profile)?, options.limit()?, options.penalty()?);
        self.with_scratch(|Scratch { marks, goals, searchers, sweep, strides }| {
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
            work(&errand, Tools { profile, searchers, sweep, strides }, route)
        })
    }
}
