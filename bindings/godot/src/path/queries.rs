//! The queries: routes, ranges, flow fields and cost tables.

use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::path::{NO_ROUTE, Request, Route, Verdict};
use keel_core::refuse;

use super::area::KeelArea;
use super::query::{Pricing, ask, budget};
use super::route::KeelRoute;
use crate::bridge::{Answer, Any, narrow};
use crate::map::KeelMap;

const MOST_TABLE_CELLS: usize = 1 << 26;
const MOST_REQUESTS: usize = 1 << 20;

/// Maps a number that cannot be an id to 0, so that it gets the status of a province that is not on the map.
fn endpoint(province: i64) -> u32 {
    province.try_into().unwrap_or(0)
}

fn endpoints(provinces: &Any, what: &str) -> Result<Vec<u32>> {
    Ok(provinces.ints(what)?.into_iter().map(endpoint).collect())
}

impl KeelMap {
    fn route(this: &Gd<Self>, start: u32, goals: &[u32], how: &Any) -> Answer<Gd<KeelRoute>> {
        let finder = this.bind().part()?.lend();
        let (pricing, mut route, mut fault) = (Pricing::new(&finder, how)?, Route::default(), None);
        let options = pricing.options();
        match (&pricing.callable, goals) {
            (None, &[goal]) => finder.find_path(&Request { start, goal, options }, &mut route)?,
            (None, _) => finder.find_nearest(start, goals, &options, &mut route)?,
            (Some(callable), _) => {
                let price = |step| ask(callable, step).map_err(|error| fault = Some(error)).unwrap_or(Verdict::Abort);
                finder.find_priced(start, goals, &options, price, &mut route)?;
            }
        }
        fault.map_or_else(|| Ok(KeelRoute::wrap(route)), |error| Err(error.into()))
    }

    fn area(&self, origin: i64, max_cost: f64, how: &Any, flows: bool) -> Answer<Gd<KeelArea>> {
        let (finder, origin, mut reached) = (self.finder()?, narrow(origin, "a province")?, Vec::new());
        let pricing = Pricing::without_callable(&finder, how)?;
        let mut options = pricing.options();
        options.max_cost = budget(max_cost)?.into_iter().chain(options.max_cost).min();
        match flows {
            true => finder.flow_field(origin, &options, &mut reached)?,
            false => finder.range(origin, &options, &mut reached)?,
        }
        Ok(KeelArea::wrap(reached))
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// The shortest route, and among equal ones the same on every host. Here and in the other queries, `how` is a
    /// profile's id or name, a [KeelPathQuery], or null for steps that cost their edge's length.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        from: i64,
        to: i64,
        #[opt(default = Any::default())] how: Any,
    ) -> Answer<Gd<KeelRoute>> {
        Self::route(&this, endpoint(from), &[endpoint(to)], &how)
    }

    /// The route to the nearest of some goals, and of equally near ones the lowest id.
    #[func(gd_self)]
    fn find_nearest(
        this: Gd<Self>,
        from: i64,
        goals: Any,
        #[opt(default = Any::default())] how: Any,
    ) -> Answer<Gd<KeelRoute>> {
        Self::route(&this, endpoint(from), &endpoints(&goals, "the goals")?, &how)
    }

    /// A route from each start to the goal beside it, found on several threads. `how` may be an array with one for each.
    #[func]
    fn find_paths(
        &self,
        starts: Any,
        goals: Any,
        #[opt(default = Any::default())] how: Any,
    ) -> Answer<Array<Gd<KeelRoute>>> {
        let (finder, starts, goals) =
            (self.finder()?, endpoints(&starts, "the starts")?, endpoints(&goals, "the goals")?);
        let each = how.items();
        if goals.len() != starts.len() || each.as_ref().is_some_and(|each| each.len() != starts.len()) {
            refuse!(
                InvalidArgument,
                "each of {} starts needs a goal, and an entry in `how` if that is an array",
                starts.len()
            );
        }
        if starts.len() > MOST_REQUESTS {
            refuse!(LimitExceeded, "a batch has at most {MOST_REQUESTS} requests");
        }
        let pricings = each.unwrap_or_else(|| vec![how]);
        let pricings =
            pricings.iter().map(|how| Pricing::without_callable(&finder, how)).collect::<Result<Vec<_>>>()?;
        let options: Vec<_> = pricings.iter().map(Pricing::options).collect();
        let mut routes = vec![Route::default(); starts.len()];
        let request = |index: usize| Request {
            start: starts[index],
            goal: goals[index],
            options: options[index % options.len()],
        };
        finder.find_paths(request, &mut routes)?;
        Ok(routes.into_iter().map(KeelRoute::wrap).collect())
    }

    /// Every province that can be reached from one within a cost, which may be `INF`.
    #[func]
    fn find_range(&self, from: i64, max_cost: f64, #[opt(default = Any::default())] how: Any) -> Answer<Gd<KeelArea>> {
        self.area(from, max_cost, &how, false)
    }

    /// Every province from which one can be reached, with its next step: one query for a whole crowd.
    #[func]
    fn find_flow_field(&self, to: i64, #[opt(default = Any::default())] how: Any) -> Answer<Gd<KeelArea>> {
        self.area(to, f64::INFINITY, &how, true)
    }

    /// The cost from each start to each goal, at `start_index * goals.size() + goal_index`, or `INF` for no route.
    #[func]
    fn find_costs(
        &self,
        starts: Any,
        goals: Any,
        #[opt(default = Any::default())] how: Any,
    ) -> Answer<PackedFloat64Array> {
        let (finder, starts, goals) = (self.finder()?, starts.ids("the starts")?, goals.ids("the goals")?);
        if starts.len().saturating_mul(goals.len()) > MOST_TABLE_CELLS {
            refuse!(LimitExceeded, "a table of costs has at most {MOST_TABLE_CELLS} cells");
        }
        let mut costs = vec![Fixed::ZERO; starts.len() * goals.len()];
        finder.cost_table(&starts, &goals, &Pricing::without_callable(&finder, &how)?.options(), &mut costs)?;
        Ok(costs.into_iter().map(|cost| if cost == NO_ROUTE { f64::INFINITY } else { cost.to_f64() }).collect())
    }
}
