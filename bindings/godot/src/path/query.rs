use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::path::{DEFAULT_PROFILE, Options, Pathfinder, PricedStep, ProfileId, Verdict};
use keel_core::refuse;

use crate::bridge::{Any, fixed, narrow};
use crate::engine;

/// How a path query of [KeelMap] prices its steps, when a profile alone does not say it all.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelPathQuery {
    /// The name of a profile, or nothing for the default, under which a step costs its edge's length.
    #[var]
    profile: StringName,
    /// Provinces that cannot be entered. A route may start in one.
    #[var]
    forbidden: PackedInt64Array,
    /// Provinces that cost more to enter.
    #[var]
    avoided: PackedInt64Array,
    /// How many times more an avoided province costs: at least 1.
    #[var]
    #[init(val = 10.0)]
    avoid_factor: f64,
    /// The most that a route may cost.
    #[var]
    #[init(val = f64::INFINITY)]
    max_cost: f64,
    /// Whether the cache of routes is neither read nor filled.
    #[var]
    skip_cache: bool,
    /// `func(from: int, to: int, cost: float, edge: int) -> float`, which has the last word on each step's cost in
    /// `find_path` and `find_nearest`. It returns `INF` to block the step and `NAN` to stop the search. It may read
    /// the map but not change it. Give it a context with `bind`. A profile is far faster.
    #[var]
    #[init(val = Callable::invalid())]
    cost_callable: Callable,
}

/// A query's `how` argument, copied so that a cost callable may change the original.
#[derive(Default)]
pub struct Pricing {
    plain: Options<'static>,
    forbidden: Vec<u32>,
    avoided: Vec<u32>,
    pub callable: Option<Callable>,
}

pub fn profile_id(finder: &Pathfinder, profile: &Any) -> Result<ProfileId> {
    if profile.0.is_nil() {
        return Ok(DEFAULT_PROFILE);
    }
    profile.id("a profile", |name| if name.is_empty() { Ok(DEFAULT_PROFILE) } else { finder.profile_named(name) })
}

/// A maximum cost, where `INF` is none.
pub fn budget(max_cost: f64) -> Result<Option<Fixed>> {
    (max_cost != f64::INFINITY).then(|| fixed(max_cost)).transpose()
}

impl Pricing {
    pub fn new(finder: &Pathfinder, how: &Any) -> Result<Self> {
        if how.0.get_type() != VariantType::OBJECT {
            return Ok(Self { plain: Options::profile(profile_id(finder, how)?), ..Self::default() });
        }
        let query =
            how.0.try_to::<Gd<KeelPathQuery>>().map_err(|_| how.mismatch("`how`", "a profile or a KeelPathQuery"))?;
        let query = query.bind();
        let ids =
            |ids: &PackedInt64Array| ids.as_slice().iter().map(|&id| narrow(id, "a province")).collect::<Result<_>>();
        Ok(Self {
            plain: Options {
                avoid_factor: (query.avoid_factor != 10.0).then(|| fixed(query.avoid_factor)).transpose()?,
                max_cost: budget(query.max_cost)?,
                skip_cache: query.skip_cache,
                ..Options::profile(profile_id(finder, &Any(query.profile.to_variant()))?)
            },
            forbidden: ids(&query.forbidden)?,
            avoided: ids(&query.avoided)?,
            callable: Some(query.cost_callable.clone()).filter(|callable| !callable.is_null()),
        })
    }

    /// For the queries that take no callable.
    pub fn without_callable(finder: &Pathfinder, how: &Any) -> Result<Self> {
        let pricing = Self::new(finder, how)?;
        if pricing.callable.is_some() {
            refuse!(InvalidArgument, "only `find_path` and `find_nearest` take a cost callable");
        }
        Ok(pricing)
    }

    pub fn options(&self) -> Options<'_> {
        Options { forbidden: &self.forbidden, avoided: &self.avoided, ..self.plain }
    }
}

pub fn ask(callable: &Callable, step: PricedStep) -> Result<Verdict> {
    if !callable.is_valid() {
        refuse!(WrongState, "the cost callable has been freed");
    }
    let signature = "from: int, to: int, cost: float, edge: int";
    let answer = Any(engine::call(callable, vslice![step.from, step.to, step.cost.to_f64(), step.edge], signature)?);
    Ok(match answer.as_float().ok_or_else(|| answer.mismatch("what the cost callable returns", "a number"))? {
        f64::INFINITY => Verdict::Block,
        cost if cost.is_nan() => Verdict::Abort,
        cost => Verdict::Cost(fixed(cost)?),
    })
}
