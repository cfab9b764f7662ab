//! Keeps the costs of each route up to date, and searches by them.

use std::sync::Arc;

use super::Vm;
use super::lazy_costs::LazyCosts;
use super::memo::Memo;
use crate::base::Fixed;
use crate::grid::{self, BLOCKED};
use crate::path::EntrySearch;
use crate::rules::Backend;
use crate::rules::expr::{Expr, RouteQuery};
use crate::syntax::Span;

/// How many costs a route with an argument keeps, over all its arguments.
const MOST_KEPT_COSTS: usize = 1 << 23;

/// The cost of entering each place, by index.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "it lives in an `Arc`")]
pub enum Costs {
    Grid(grid::Costs),
    /// The costs, and a bound that none is below.
    Map(Vec<Fixed>, Fixed),
    /// A map's route and its argument, whose costs are [worked out as needed](super::lazy_costs).
    Lazy(usize, i64),
}

#[derive(Default)]
pub struct Kept {
    /// A route's costs for each argument, with the version of what they were made from.
    all: foldhash::HashMap<i64, (u64, Arc<Costs>)>,
    pub(super) lazy: LazyCosts,
}

#[derive(Default)]
pub struct Search {
    pub grid: grid::Scratch,
    pub map: EntrySearch,
    /// What the condition of a `nearest` has given, and the steps that it took.
    pub(super) judged: Memo<(bool, u64)>,
    all: Vec<Fixed>,
}

pub fn entry_cost(lane: i64) -> Fixed {
    if lane < 0 || lane == i64::MAX { BLOCKED } else { Fixed::from_bits(lane) }
}

fn open(costs: &[Fixed]) -> impl Fn(u32) -> Option<Fixed> {
    |place| Some(costs[place as usize]).filter(|&cost| cost >= Fixed::ZERO)
}

/// As [`Vm::step_cost`].
#[inline(always)]
pub fn grid_step_cost(costs: &grid::Costs, from: u32, to: u32) -> i64 {
    let (from, to) = (from.wrapping_sub(1), to.wrapping_sub(1));
    let cost = if (from.max(to) as usize) < costs.cells().len() { costs.step_cost(from, to) } else { None };
    if let Some(cost) = cost { cost.to_bits() } else { -1 }
}

impl Costs {
    fn set(&mut self, place: usize, cost: Fixed) {
        match self {
            Self::Grid(costs) => costs.set(place as u32, cost),
            Self::Lazy(..) => unreachable!("those are not kept"),
            Self::Map(costs, least) => {
                costs[place] = cost;
                *least = if cost >= Fixed::ZERO { cost.min(*least) } else { *least };
            }
        }
    }

    fn fill(&mut self, all: &[Fixed]) {
        match self {
            Self::Grid(costs) => costs.fill(all),
            Self::Lazy(..) => unreachable!("those are not kept"),
            Self::Map(costs, least) => {
                all.clone_into(costs);
                *least = all.iter().copied().filter(|&cost| cost >= Fixed::ZERO).min().unwrap_or(Fixed::MAX);
            }
        }
    }
}

impl Vm<'_> {
    /// A route's costs as they are now.
    pub fn costs(&mut self, index: usize, argument: i64) -> Arc<Costs> {
        let (route, kept) = (&self.program.routes[index], &mut self.scratch.routes[index]);
        let is_kept = |kept: &Kept| kept.all.get(&argument).is_some_and(|it| it.0 == self.data.versions[route.column]);
        if route.lazy.is_some() && self.backend != Backend::Plain && !is_kept(kept) {
            return kept.lazy.handle(index, argument);
        }
        self.all_costs(index, argument)
    }

    pub(super) fn all_costs(&mut self, index: usize, argument: i64) -> Arc<Costs> {
        let (route, kept) = (&self.program.routes[index], &mut self.scratch.routes[index].all);
        let (is_column, count) =
            (self.program.columns[route.column].is_cached(), self.data.tables[route.places].ids().len());
        let (version, cache) = (self.data.versions[route.column], &self.data.caches[route.column]);
        let is_right = |made_at| if is_column { cache.is_whole() } else { made_at == version };
        if let Some((_, costs)) = kept.get(&argument).filter(|kept| is_right(kept.0) && self.backend != Backend::Plain)
        {
            return Arc::clone(costs);
        }
        let (old, held) = (kept.remove(&argument).map(|old| old.1), self.held_faults);
        if kept.len() * count > MOST_KEPT_COSTS {
            kept.clear();
        }
        let is_patched = is_column && cache.is_listed && old.is_some();
        let mut costs =
            old.unwrap_or_else(|| {
                Arc::new(self.shape(route.places).map_or(Costs::Map(Vec::new(), Fixed::ZERO), |shape| {
                    Costs::Grid(grid::Costs::new(shape, Fixed::ONE))
                }))
            });
        let (own, mut search) = (Arc::make_mut(&mut costs), self.scratch.searches.pop().unwrap_or_default());
        if is_patched {
            self.derive_stale(route.column, |place, cost| own.set(place, entry_cost(cost)));
        } else {
            search.all.clear();
            if is_column {
                self.derive_all(route.column);
                search.all.extend(self.data.caches[route.column].values.iter().copied().map(entry_cost));
            } else {
                search.all.resize(count, Fixed::ZERO);
                self.evaluate_all(route.body, argument, bytemuck::cast_slice_mut(&mut search.all));
                search.all.iter_mut().for_each(|cost| *cost = entry_cost(cost.to_bits()));
            }
            own.fill(&search.all);
        }
        self.scratch.searches.push(search);
        if self.held_faults == held {
            self.scratch.routes[index].all.insert(argument, (version, Arc::clone(&costs)));
        }
        costs
    }

    /// What one step costs, between the places with two ids. It is below zero if there is no such step.
    #[inline]
    pub(super) fn step_cost(&mut self, costs: &Costs, places: usize, from: u32, to: u32) -> i64 {
        if let Costs::Grid(costs) = costs {
            return grid_step_cost(costs, from, to);
        }
        let table = &self.data.tables[places];
        let Some(((from, to), map)) = table.index_of(from).zip(table.index_of(to)).zip(self.map) else { return -1 };
        self.begin_search(costs);
        let cost = EntrySearch::step_cost(map, from as u32, to as u32, self.province_cost(costs, to as u32));
        cost.ok().flatten().map_or(-1, Fixed::to_bits)
    }

    /// Gives `take` the indexes of the best path, with both ends, and returns its cost.
    pub(super) fn find_path(
        &mut self,
        costs: &Costs,
        from: u32,
        to: u32,
        span: Span,
        take: impl FnOnce(&Self, &[u32]),
    ) -> Option<Fixed> {
        if let Costs::Lazy(route, argument) = *costs
            && let Some((cost, way)) =
                self.scratch.routes[route].lazy.ways.get(self.ways_version(route), (argument, from, to))
        {
            take(self, way);
            return Some(cost);
        }
        let (mut search, held) = (self.scratch.searches.pop().unwrap_or_default(), self.held_faults);
        let found = match (costs, self.map) {
            (Costs::Grid(costs), _) => Ok(costs.path(&mut search.grid, from, to).map(|path| (path.cost, path.cells))),
            (Costs::Map(costs, least), Some(map)) => search.map.path(map, open(costs), *least, from, to),
            (Costs::Lazy(..), Some(map)) => {
                self.begin_search(costs);
                search.map.path(map, |place| self.province_cost(costs, place), Fixed::ZERO, from, to)
            }
            (_, None) => Ok(None),
        };
        if let Some(costs) = self.costs_for_retry(costs) {
            self.scratch.searches.push(search);
            return self.find_path(&costs, from, to, span, take);
        }
        let found = found.unwrap_or_else(|cause| {
            self.fault(span, &format_args!("{cause}, so there is no way"));
            None
        });
        let cost = found.map(|(cost, places)| {
            if self.held_faults == held {
                self.keep_way(costs, (cost, places));
            }
            take(self, places);
            cost
        });
        self.scratch.searches.push(search);
        cost
    }

    pub(super) fn keep_way(&mut self, costs: &Costs, found: (Fixed, &[u32])) {
        if let (&Costs::Lazy(route, argument), &[from, .., to]) = (costs, found.1) {
            let version = self.ways_version(route);
            self.scratch.routes[route].lazy.ways.put(version, (argument, from, to), found);
        }
    }

    pub(super) fn route_query(&mut self, route: usize, query: RouteQuery, expr: &Expr) -> i64 {
        let (places, span, [argument, from]) = (self.program.routes[route].places, expr.span, self.operands(expr));
        let last = if matches!(query, RouteQuery::Nearest(..)) { 0 } else { self.operand(&expr.args[2]) };
        let [from, to] = [from, last].map(|place| self.data.index_of(places, place).map(|index| index as u32));
        let no_way = if query == RouteQuery::Cost { i64::MAX } else { 0 };
        // A search counts as a short loop. What it really takes may depend on what earlier ones have left.
        let Some(from) = from.filter(|_| self.step(256, span)) else { return no_way };
        let costs = match query {
            RouteQuery::Reach => self.all_costs(route, argument),
            _ => self.costs(route, argument),
        };
        let (mut search, mut list) = (self.scratch.searches.pop().unwrap_or_default(), self.heap.blank());
        let found = match (query, &*costs, to) {
            (RouteQuery::Nearest(slot, link), ..) => {
                self.nearest((route, &costs), &mut search, from, (slot, link), expr)
            }
            (RouteQuery::Reach, Costs::Grid(costs), _) => {
                list.lanes.extend(
                    costs.reach(&mut search.grid, from, Fixed::from_bits(last)).iter().map(|it| i64::from(it.cell) + 1),
                );
                0
            }
            (RouteQuery::Reach, Costs::Map(costs, _), _) => {
                let reached = self.map.map(|map| search.map.reach(map, open(costs), from, Fixed::from_bits(last)));
                list.lanes.extend(reached.into_iter().flatten().map(|it| self.place_id(places, it.0)));
                0
            }
            (_, _, None) => no_way,
            (RouteQuery::Sees, Costs::Grid(costs), Some(to)) => costs.sees(from, to).into(),
            (RouteQuery::Beside, Costs::Grid(costs), Some(to)) => {
                let end = costs.approach(&mut search.grid, from, to).and_then(|path| path.cells.last());
                end.map_or(0, |&cell| i64::from(cell) + 1)
            }
            (RouteQuery::Cost, Costs::Grid(costs), Some(to)) => {
                costs.cost(&mut search.grid, from, to).map_or(no_way, Fixed::to_bits)
            }
            (_, _, Some(to)) => {
                let take =
                    |vm: &Self, path: &[u32]| list.lanes.extend(path.iter().map(|&place| vm.place_id(places, place)));
                self.find_path(&costs, from, to, span, take).map_or(no_way, Fixed::to_bits)
            }
        };
        self.scratch.searches.push(search);
        if matches!(query, RouteQuery::Path | RouteQuery::Reach) {
            self.has_room(list.lanes.len(), span);
            self.step(list.lanes.len() as u64, span);
            return self.keep(list, span);
        }
        self.heap.recycle(list);
        found
    }
}
