use keel_core::base::Fixed;
use keel_core::path::{Options, Request, Route, Status};

use crate::KeelFixed;
use crate::abi::{Outcome, flag, growable, slice};

/// What is asked of a path query. Each query says which of `start` and `goal` it reads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathRequest {
    /// `sizeof(KeelPathRequest)`.
    pub struct_size: u32,
    /// The province that the route starts in. Nothing is charged for it, so it may be blocked or forbidden.
    pub start: u32,
    /// The province that the route ends in.
    pub goal: u32,
    /// The profile. With 0, a step costs its edge's length and nothing crosses `impassable`.
    pub profile: u32,
    /// Neither reads nor fills the cache. A request that forbids or avoids provinces never does.
    pub skip_cache: u32,
    /// Whether `max_cost` applies.
    pub has_max_cost: u32,
    /// The most that a route may cost.
    pub max_cost: KeelFixed,
    /// How many times dearer an avoided province is: at least 1. Zero means 10.
    pub avoid_factor: KeelFixed,
    /// Provinces that cannot be entered.
    pub forbidden: *const u32,
    /// How many there are.
    pub forbidden_count: usize,
    /// Provinces that cost more to enter.
    pub avoided: *const u32,
    /// How many there are.
    pub avoided_count: usize,
}

/// The route is the best there is.
pub const KEEL_PATH_FOUND: u32 = 1;
/// No route leads to the goal.
pub const KEEL_PATH_NO_ROUTE: u32 = 2;
/// The map has no such start.
pub const KEEL_PATH_INVALID_START: u32 = 3;
/// The map has no such goal.
pub const KEEL_PATH_INVALID_GOAL: u32 = 4;
/// No route is within `max_cost`. Whether there is a dearer one is not looked into.
pub const KEEL_PATH_OVER_BUDGET: u32 = 5;
/// There is a route, but its cost does not fit a `KeelFixed`.
pub const KEEL_PATH_OVERFLOW: u32 = 6;
/// The cost callback stopped the search.
pub const KEEL_PATH_ABORTED: u32 = 7;

/// The answer to a request for a route.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathResult {
    /// `sizeof(KeelPathResult)`.
    pub struct_size: u32,
    /// A `KEEL_PATH_*`, none of which is an error. Unless it is `KEEL_PATH_FOUND`, `cost`, `length` and `goal` are 0.
    pub status: u32,
    /// The cost of the whole route.
    pub cost: KeelFixed,
    /// The index in the output arrays at which the route starts: 0, except in a batch.
    pub first: u64,
    /// How many provinces the route has, with its start and its goal.
    pub length: u32,
    /// The province that the route ends in.
    pub goal: u32,
    /// How many provinces the search expanded. It varies from run to run: keep it out of game state.
    pub explored: u32,
    /// 1 if the cache answered. Keep it out of game state.
    pub cached: u32,
}
growable!(KeelPathRequest, KeelPathResult);

impl KeelPathRequest {
    /// The lists are the caller's, and last until the call returns.
    pub(super) unsafe fn checked<'a>(self) -> Outcome<Request<'a>> {
        let options = Options {
            profile: self.profile,
            forbidden: slice(self.forbidden, self.forbidden_count, "request->forbidden")?,
            avoided: slice(self.avoided, self.avoided_count, "request->avoided")?,
            avoid_factor: (self.avoid_factor != 0).then_some(Fixed::from_bits(self.avoid_factor)),
            max_cost: flag(self.has_max_cost).then_some(Fixed::from_bits(self.max_cost)),
            skip_cache: flag(self.skip_cache),
        };
        Ok(Request { start: self.start, goal: self.goal, options })
    }
}

impl KeelPathResult {
    pub(super) fn of(route: &Route, first: usize) -> Self {
        Self {
            status: match route.status {
                Status::Found => KEEL_PATH_FOUND,
                Status::NoRoute => KEEL_PATH_NO_ROUTE,
                Status::InvalidStart => KEEL_PATH_INVALID_START,
                Status::InvalidGoal => KEEL_PATH_INVALID_GOAL,
                Status::OverBudget => KEEL_PATH_OVER_BUDGET,
                Status::Overflow => KEEL_PATH_OVERFLOW,
                Status::Aborted => KEEL_PATH_ABORTED,
            },
            cost: route.cost.to_bits(),
            first: first as u64,
            length: route.provinces.len() as u32,
            goal: route.provinces.last().copied().unwrap_or(0),
            explored: route.explored,
            cached: route.cached.into(),
            ..Self::default()
        }
    }
}

/// Refuses arrays that share a capacity, if it is less than `count`.
pub(super) fn require_capacity(count: usize, capacity: usize) -> Outcome {
    if count > capacity {
        let message = format!("the arrays have room for {capacity} of {count} provinces");
        return Err(crate::abi::Refusal::new(crate::KEEL_ERROR_BUFFER_TOO_SMALL, message));
    }
    Ok(())
}
