//! The costs of a map's route that has an argument, worked out only for the provinces that a search comes to.
//!
//! Each country has costs of its own, any conquest may change them all, and most searches stay near home. A search that
//! goes far runs out of its allowance, and is made again with all the costs. The answer is the same either way.

use std::sync::Arc;

use super::Vm;
use super::memo::{Key, Memo, key_of};
use super::routes::{Costs, entry_cost};
use super::ways::Ways;
use crate::base::Fixed;
use crate::rules::program::EDGES;

/// Working out one province by itself takes about as long as so many on blocks.
const BLOCK_GAIN: usize = 8;
const MOST_KNOWN: usize = 1 << 13;

/// What is known of one route.
#[derive(Default)]
pub struct LazyCosts {
    /// By argument, so that asking for them allocates nothing.
    handles: foldhash::HashMap<i64, Arc<Costs>>,
    known: Memo<Fixed>,
    /// The version of all that the route reads and the keys of `known` lack.
    version: Option<u64>,
    pub ways: Ways,
    /// How many more provinces the search that is under way may work out.
    allowance: usize,
}

impl LazyCosts {
    pub fn handle(&mut self, route: usize, argument: i64) -> Arc<Costs> {
        if self.handles.len() >= 1 << 12 {
            self.handles.clear();
        }
        Arc::clone(self.handles.entry(argument).or_insert_with(|| Arc::new(Costs::Lazy(route, argument))))
    }
}

impl Vm<'_> {
    pub(super) fn begin_search(&mut self, costs: &Costs) {
        let Costs::Lazy(index, _) = *costs else { return };
        let (route, lazy) = (&self.program.routes[index], &mut self.scratch.routes[index].lazy);
        let count = self.data.tables[route.places].ids().len();
        let version = route.lazy.iter().flat_map(|it| &it.others).map(|&column| self.data.versions[column]).sum();
        if lazy.version.replace(version) != Some(version) {
            lazy.known.restart(MOST_KNOWN.min(4 * count));
        }
        lazy.allowance = count / BLOCK_GAIN + 2;
    }

    /// What the [`Ways`] of a route hold for.
    pub(super) fn ways_version(&self, route: usize) -> u64 {
        self.data.versions[self.program.routes[route].column] + self.data.versions[EDGES]
    }

    pub(super) fn has_run_out(&self, costs: &Costs) -> bool {
        matches!(*costs, Costs::Lazy(route, _) if self.scratch.routes[route].lazy.allowance == 0)
    }

    /// The costs to search again with, if the search has run out.
    pub(super) fn costs_for_retry(&mut self, costs: &Costs) -> Option<Arc<Costs>> {
        let &Costs::Lazy(route, argument) = costs else { return None };
        self.has_run_out(costs).then(|| self.all_costs(route, argument))
    }

    /// The cost of entering the province at an index. Nothing if it is blocked, as all are once the search has run out.
    #[inline]
    pub(super) fn province_cost(&mut self, costs: &Costs, province: u32) -> Option<Fixed> {
        let cost = match *costs {
            Costs::Map(ref costs, _) => costs[province as usize],
            Costs::Lazy(route, argument) => self.lazy_cost(route, argument, province as usize)?,
            Costs::Grid(_) => unreachable!("a grid has no provinces"),
        };
        Some(cost).filter(|&cost| cost >= Fixed::ZERO)
    }

    #[inline]
    fn lazy_cost(&mut self, index: usize, argument: i64, province: usize) -> Option<Fixed> {
        let route = &self.program.routes[index];
        let key = match route.lazy.as_ref().and_then(|it| it.inputs.as_ref()) {
            Some(inputs) => key_of(self.data, inputs, province, argument),
            None => {
                std::array::from_fn(|at| if at == 0 { argument } else { self.place_id(route.places, province as u32) })
            }
        };
        let lazy = &self.scratch.routes[index].lazy;
        lazy.known.get(&key).filter(|_| lazy.allowance > 0).or_else(|| self.work_out_cost(index, key, province))
    }

    #[inline(never)]
    fn work_out_cost(&mut self, index: usize, key: Key, province: usize) -> Option<Fixed> {
        let (route, lazy) = (&self.program.routes[index], &mut self.scratch.routes[index].lazy);
        lazy.allowance = lazy.allowance.checked_sub(1)?;
        let (id, held) = (self.data.tables[route.places].ids()[province], self.held_faults);
        let outer = std::mem::replace(&mut self.dice.row, id);
        let cost = entry_cost(self.run_apart(&self.program.bodies[route.body], id.into(), key[0]));
        self.dice.row = outer;
        if self.held_faults == held {
            self.scratch.routes[index].lazy.known.put(key, cost);
        }
        Some(cost)
    }
}
