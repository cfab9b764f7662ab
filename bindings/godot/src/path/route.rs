use godot::prelude::*;
use keel_core::path::Route;

use crate::bridge::{floats, ints};
use crate::enums::route::Status;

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

    /// How many provinces the search settled. It varies with the index, so keep it out of the game's state.
    #[func]
    fn get_explored_count(&self) -> i64 {
        self.route.explored.into()
    }

    /// Whether the cache answered. Keep it out of the game's state.
    #[func]
    fn is_cached(&self) -> bool {
        self.route.cached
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
