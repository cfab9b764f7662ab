use std::cell::OnceCell;
use std::collections::HashMap;

use godot::prelude::*;
use keel_core::path::Reached;

use crate::bridge::{floats, ints};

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
