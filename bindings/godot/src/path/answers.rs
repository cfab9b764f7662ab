//! What queries give back.

use std::cell::OnceCell;
use std::collections::HashMap;

use godot::prelude::*;
use keel_core::path::{self, Reached, Route};

use crate::bridge::enums::script_enum;
use crate::bridge::{floats, ints};

script_enum!(KeelRoute.Status: path::Status {
    /// No route leads to the goal.
    STATUS_NO_ROUTE = 0 => path::Status::NoRoute,
    /// The route is the best there is.
    STATUS_FOUND = 1 => path::Status::Found,
    /// The map has no such start.
    STATUS_INVALID_START = 2 => path::Status::InvalidStart,
    /// The map has no such goal.
    STATUS_INVALID_GOAL = 3 => path::Status::InvalidGoal,
    /// No route is within the maximum cost.
    STATUS_OVER_BUDGET = 4 => path::Status::OverBudget,
    /// There is a route, but its cost does not fit fixed point.
    STATUS_OVERFLOW = 5 => path::Status::Overflow,
    /// The cost callable stopped the search.
    STATUS_ABORTED = 6 => path::Status::Aborted,
});

/// The answer to a request for a path. Unless one was found, the cost is 0 and the arrays are empty.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelRoute {
    /// How the request ended. None of these is an error.
    #[var(no_set)]
    status: Status,
    /// The sum of `leg_costs`.
    #[var(no_set)]
    cost: f64,
    /// From the start to the goal, both included.
    #[var(no_set)]
    provinces: PackedInt64Array,
    /// The cost of each step: one fewer than `provinces`.
    #[var(no_set)]
    leg_costs: PackedFloat64Array,
    route: Route,
}

impl KeelRoute {
    pub fn wrap(route: Route) -> Gd<Self> {
        Gd::from_object(Self {
            status: Status::of(route.status),
            cost: route.cost.to_f64(),
            provinces: ints(route.provinces.iter().copied()),
            leg_costs: floats(route.leg_costs.iter().copied()),
            route,
        })
    }
}

#[godot_api]
impl KeelRoute {
    /// Whether a route was found.
    #[func]
    fn is_found(&self) -> bool {
        self.status == Status::STATUS_FOUND
    }

    /// `cost` in the bits of [KeelFixed].
    #[func]
    fn get_cost_bits(&self) -> i64 {
        self.route.cost.to_bits()
    }

    /// `leg_costs` in the bits of [KeelFixed].
    #[func]
    fn get_leg_cost_bits(&self) -> PackedInt64Array {
        ints(self.route.leg_costs.iter().map(|cost| cost.to_bits()))
    }
}

/// A range or a flow field: provinces by ascending cost and then id. The arrays run side by side.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelArea {
    /// The provinces that were reached.
    #[var(no_set)]
    provinces: PackedInt64Array,
    /// The cost of each one's route.
    #[var(no_set)]
    costs: PackedFloat64Array,
    /// For each, the province before it in a range, and the next step in a flow field. 0 for the start or the goal.
    #[var(no_set)]
    via: PackedInt64Array,
    reached: Vec<Reached>,
    by_province: OnceCell<HashMap<i64, Reached>>,
}

impl KeelArea {
    pub fn wrap(reached: Vec<Reached>) -> Gd<Self> {
        Gd::from_object(Self {
            provinces: ints(reached.iter().map(|one| one.province)),
            costs: floats(reached.iter().map(|one| one.cost)),
            via: ints(reached.iter().map(|one| one.via)),
            reached,
            by_province: OnceCell::new(),
        })
    }

    fn find(&self, province: i64) -> Option<&Reached> {
        self.by_province
            .get_or_init(|| self.reached.iter().map(|&one| (one.province.into(), one)).collect())
            .get(&province)
    }
}

#[godot_api]
impl KeelArea {
    /// Whether a province was reached.
    #[func]
    fn has(&self, province: i64) -> bool {
        self.find(province).is_some()
    }

    /// The cost of a province's route, or `INF` if it was not reached.
    #[func]
    fn get_cost_of(&self, province: i64) -> f64 {
        self.find(province).map_or(f64::INFINITY, |one| one.cost.to_f64())
    }

    /// A province's entry in `via`, or 0 if it was not reached.
    #[func]
    fn get_via_of(&self, province: i64) -> i64 {
        self.find(province).map_or(0, |one| one.via.into())
    }

    /// `costs` in the bits of [KeelFixed].
    #[func]
    fn get_cost_bits(&self) -> PackedInt64Array {
        ints(self.reached.iter().map(|one| one.cost.to_bits()))
    }
}
