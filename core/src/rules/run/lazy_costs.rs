//! The costs of a map's route that has an argument, worked out only for the provinces that a search comes to.
//!
//! Each country has costs of its own, any conquest may change them all, and most searches stay near home. A search that
//! goes far runs out of its allowance, and is made again with all the costs. The answer is the same either way.

use std::sync::Arc;

use super::Vm;
use super::routes::{Costs, entry_cost};
use crate::base::Fixed;

/// Working out one province by itself takes about as long as so many on blocks.
const BLOCK_GAIN: usize = 8;

/// What is known of one route.
#[derive(Default)]
pub struct LazyCosts {
    /// By argument, so that asking for them allocates nothing.
    handles: foldhash::HashMap<i64, Arc<Costs>>,
    /// By province, a cost that holds while its stamp is `epoch`.
    known: Vec<(u64, Fixed)>,
    epoch: u64,
    /// The argument and the route's version that the epoch stands for.
    key: Option<(i64, u64)>,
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
        if let Costs::Lazy(route, _) = *costs {
            let count = self.data.tables[self.program.routes[route].places].ids().len();
            self.scratch.routes[route].lazy.allowance = count / BLOCK_GAIN + 2;
        }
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

    fn lazy_cost(&mut self, index: usize, argument: i64, province: usize) -> Option<Fixed> {
        let (route, lazy) = (&self.program.routes[index], &mut self.scratch.routes[index].lazy);
        let (ids, key) = (self.data.tables[route.places].ids(), (argument, self.data.versions[route.column]));
        if lazy.key.replace(key) != Some(key) {
            lazy.epoch += 1;
            lazy.known.resize(ids.len(), (0, Fixed::ZERO));
        }
        if lazy.allowance > 0 && lazy.known[province].0 == lazy.epoch {
            return Some(lazy.known[province].1);
        }
        lazy.allowance = lazy.allowance.checked_sub(1)?;
        let (held, outer) = (self.held_faults, std::mem::replace(&mut self.dice.row, ids[province]));
        let cost = entry_cost(self.run_apart(&self.program.bodies[route.body], self.dice.row.into(), argument));
        self.dice.row = outer;
        if self.held_faults == held {
            let lazy = &mut self.scratch.routes[index].lazy;
            lazy.known[province] = (lazy.epoch, cost);
        }
        Some(cost)
    }
}
