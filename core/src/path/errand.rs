//! Finds one route whose request has been checked.

use std::ops::ControlFlow::{self, Continue};

use super::flood::Flood;
use super::index::{Corridor, Guidance, Stride};
use super::pricing::{BLOCKED, Pricing};
use super::request::{Route, Status};
use super::search::{Blind, Bounds, Search, Workspace};
use crate::base::{Error, Fixed};

/// The flood takes a turn each time this many provinces are settled.
const FLOOD_EVERY: u32 = 128;
/// How many provinces it floods in a turn.
const FLOOD_TURN: usize = 16;

/// Why a cost callback ended a search: an abort, or an answer that is refused.
pub(super) type Stop = Option<Error>;

/// One route to be found, in checked indexes.
#[derive(Clone, Copy)]
pub(super) struct Errand<'a> {
    pub pricing: Pricing<'a>,
    pub start: u32,
    /// Ascending.
    pub goals: &'a [u32],
    pub limit: u64,
    pub has_budget: bool,
}

impl Errand<'_> {
    pub fn failure(&self) -> Status {
        if self.has_budget { Status::OverBudget } else { Status::NoRoute }
    }

    /// Fills `route`. [`Status::Overflow`] here only means that it may be so.
    fn search(
        &self,
        Searchers { space, flood }: &mut Searchers,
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

    /// Fills `route`. `reprice` has the last word on each open step.
    pub fn run(
        &self,
        searchers: &mut Searchers,
        bounds: impl Bounds,
        mut reprice: impl FnMut(usize, u64) -> ControlFlow<Stop, u64>,
        route: &mut Route,
    ) -> ControlFlow<Stop> {
        self.search(searchers, bounds, &mut reprice, route)?;
        if route.status == Status::Overflow {
            // With every open step free, the search tells a route that is too dear from none at all.
            let free = |edge, cost| reprice(edge, cost).map_continue(|cost| if cost == BLOCKED { BLOCKED } else { 0 });
            self.search(searchers, Blind, free, route)?;
            route.clear(if route.status == Status::Found { Status::Overflow } else { Status::NoRoute });
        }
        Continue(())
    }

    /// Fills `route`, with whatever bounds the index has.
    pub fn run_guided(
        &self,
        searchers: &mut Searchers,
        strides: &mut Vec<Stride>,
        guidance: Guidance<'_>,
        route: &mut Route,
    ) {
        let keep = |_, cost| Continue(cost);
        let _ = match guidance {
            Guidance::None => self.run(searchers, Blind, keep, route),
            Guidance::Landmarks(bounds) => self.run(searchers, bounds, keep, route),
            Guidance::Hierarchy(mut bounds) => {
                if bounds.proves_cut_off(self.start) {
                    return route.clear(self.failure());
                }
                let onward = bounds.descend(self.start, strides);
                match onward.and_then(|onward| self.price(strides, onward, route)) {
                    Some((cost, rival)) if cost < rival => return,
                    // Only rounding keeps the bounds from this cost, so few other paths come into question.
                    Some((cost, _))
                        if cost >> bounds.shift() <= u64::from(bounds.bound(self.start)) + strides.len() as u64 =>
                    {
                        Self { limit: cost, ..*self }.run(searchers, Corridor(bounds), keep, route)
                    }
                    Some((cost, _)) => Self { limit: cost, ..*self }.run(searchers, bounds, keep, route),
                    None => self.run(searchers, bounds, keep, route),
                }
            }
        };
    }

    /// Makes a route of the path that the bounds point along, if it is open, ends at a goal and is within
    /// the limit. Returns its cost and the least that any other path can cost. If it is cheaper than
    /// that, there is no tie to break, and no search is needed.
    fn price(&self, strides: &[Stride], onward: u64, route: &mut Route) -> Option<(u64, u64)> {
        let (targets, ids) = (self.pricing.map.adjacency().targets(), self.pricing.map.province_ids());
        let (mut cost, mut rival, mut province) = (0u64, u64::MAX, self.start);
        route.clear(Status::Found);
        route.provinces.push(ids[province as usize]);
        // Fetched apart from their use, so that the processor waits for them all at once.
        route.provinces.extend(strides.iter().map(|stride| {
            self.pricing.warm(stride.edge as usize);
            targets[stride.edge as usize]
        }));
        for (stride, entered) in strides.iter().zip(&mut route.provinces[1..]) {
            province = *entered;
            let step = self.pricing.step(stride.edge as usize, self.pricing.toll(province));
            rival = rival.min(cost.saturating_add(stride.otherwise));
            cost = cost.saturating_add(step);
            *entered = ids[province as usize];
            route.leg_costs.push(Fixed::from_bits(step as i64));
        }
        (route.cost, route.explored) = (Fixed::from_bits(cost as i64), route.provinces.len() as u32);
        (cost <= self.limit && self.goals.binary_search(&province).is_ok())
            .then_some((cost, rival.min(cost.saturating_add(onward))))
    }
}

/// The memory that the searches of one query work in.
#[derive(Debug, Default)]
pub(super) struct Searchers {
    pub space: Workspace,
    flood: Flood,
}
