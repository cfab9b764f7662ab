//! What a query takes and gives.

use super::charges::Charge;
use super::costs::HIGHEST;
use super::profiles::ProfileId;
use crate::base::{Fixed, Result};
use crate::map::{EdgeId, EdgeKind, ProvinceId};
use crate::refuse;

const USUAL_AVOID_FACTOR: Fixed = Fixed::from_int(10);

/// How steps are priced, for any kind of query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options<'a> {
    /// The profile, or 0 for the default.
    pub profile: ProfileId,
    /// Provinces that cannot be entered. A route may start in one.
    pub forbidden: &'a [ProvinceId],
    /// Provinces that cost more to enter.
    pub avoided: &'a [ProvinceId],
    /// How many times more: at least 1, and 10 if not given.
    pub avoid_factor: Option<Fixed>,
    /// The most that a route may cost.
    pub max_cost: Option<Fixed>,
    /// Neither reads nor fills the cache.
    pub skip_cache: bool,
}

impl Options<'_> {
    /// A profile and nothing more.
    pub fn profile(profile: ProfileId) -> Self {
        Self { profile, ..Self::default() }
    }

    /// The highest cost allowed.
    pub(super) fn limit(&self) -> Result<u64> {
        match self.max_cost {
            Some(cost) if cost < Fixed::ZERO => {
                refuse!(InvalidArgument, "a maximum cost cannot be negative, and {cost} is")
            }
            cost => Ok(cost.map_or(HIGHEST, |cost| cost.to_bits() as u64)),
        }
    }

    pub(super) fn penalty(&self) -> Result<Charge> {
        match self.avoid_factor.unwrap_or(USUAL_AVOID_FACTOR) {
            factor if factor < Fixed::ONE => {
                refuse!(InvalidArgument, "an avoid factor is at least 1, and {factor} is not")
            }
            factor => Charge::times(factor),
        }
    }

    pub(super) fn marks_provinces(&self) -> bool {
        !self.forbidden.is_empty() || !self.avoided.is_empty()
    }
}

/// A request for one route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request<'a> {
    /// Where it starts.
    pub start: ProvinceId,
    /// Where it ends.
    pub goal: ProvinceId,
    /// How its steps are priced.
    pub options: Options<'a>,
}

impl Request<'_> {
    /// A route under a profile, or under the default for 0.
    pub fn new(start: ProvinceId, goal: ProvinceId, profile: ProfileId) -> Self {
        Self { start, goal, options: Options::profile(profile) }
    }
}

/// How a request for a route ended. None of these is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// The route is the best there is.
    Found,
    /// No route leads to the goal.
    #[default]
    NoRoute,
    /// The map has no such start.
    InvalidStart,
    /// The map has no such goal.
    InvalidGoal,
    /// No route is within the maximum cost. Whether there is a dearer one is not looked into.
    OverBudget,
    /// There is a route, but its cost does not fit fixed point.
    Overflow,
    /// The cost callback stopped the search.
    Aborted,
}

/// The answer to a request. Use one again, and queries do not allocate.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// How the request ended. Unless it is [`Found`](Status::Found), the cost is 0 and the lists are empty.
    pub status: Status,
    /// The sum of `leg_costs`.
    pub cost: Fixed,
    /// From the start to the goal, both included.
    pub provinces: Vec<ProvinceId>,
    /// The cost of each step: one fewer than `provinces`.
    pub leg_costs: Vec<Fixed>,
    /// How many provinces the search expanded. It varies with the index, so keep it out of game state.
    pub explored: u32,
    /// Whether the cache answered. Keep it out of game state.
    pub cached: bool,
}

impl Route {
    pub(super) fn clear(&mut self, status: Status) {
        self.provinces.clear();
        self.leg_costs.clear();
        (self.status, self.cost, self.explored, self.cached) = (status, Fixed::ZERO, 0, false);
    }

    /// Copies the answer of another route, reusing this one's memory.
    pub(super) fn copy_answer(&mut self, other: &Self) {
        self.provinces.clone_from(&other.provinces);
        self.leg_costs.clone_from(&other.leg_costs);
        (self.status, self.cost) = (other.status, other.cost);
    }
}

/// Routes are equal when their answers are, however they were found.
impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        (self.status, self.cost, &self.provinces, &self.leg_costs)
            == (other.status, other.cost, &other.provinces, &other.leg_costs)
    }
}

/// A step that a cost callback is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PricedStep {
    /// Its edge.
    pub edge: EdgeId,
    /// The edge's kind.
    pub kind: EdgeKind,
    /// The province that it leaves.
    pub from: ProvinceId,
    /// The province that it enters.
    pub to: ProvinceId,
    /// What the request's profile makes it cost, saturated.
    pub cost: Fixed,
}

/// A cost callback's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The step costs this, before any penalty for an avoided province.
    Cost(Fixed),
    /// The step cannot be taken.
    Block,
    /// Stop the search.
    Abort,
}
