//! `nearest`: a flood from the place that asks, or territories once many have asked for the same goals.

use std::cell::RefCell;

use super::memo::{Key, Memo, key_of};
use super::routes::{Costs, Search};
use super::{Flow, Vm};
use crate::grid::Territories;
use crate::rules::Backend;
use crate::rules::analysis::inputs_of;
use crate::rules::expr::{Expr, Op};

/// After so many places, a search judges those that are alike only once.
const WORTH_A_MEMO: usize = 4;

/// What is asked for: a route, a cached column that says which rows are goals, and their link to a place.
pub type Question = (usize, usize, Option<usize>);

/// What is known about one question. None of it is the game's state.
#[derive(Default)]
pub struct Goals {
    /// In cells: what floods have cost, or territories have saved, less what those have cost.
    credit: usize,
    territories: Option<Box<Territories>>,
    /// By cell, the lowest row there that passes.
    rows: Vec<u32>,
    /// The versions that the territories were made from: of the costs, of the cached column, and of all else.
    versions: [u64; 3],
}

impl Vm<'_> {
    pub(super) fn nearest(
        &mut self,
        (route, costs): (usize, &Costs),
        search: &mut Search,
        from: u32,
        (slot, link): (usize, Option<usize>),
        expr: &Expr,
    ) -> i64 {
        let (places, test) = (self.program.routes[route].places, &expr.args[2]);
        let question = match test.op {
            Op::Derived(column) if self.program.columns[column].is_cached() && test.args[0].slot() == Some(slot) => {
                Some((route, column, link))
            }
            _ => None,
        };
        if let Some(found) = question.and_then(|question| self.by_territory(question, costs, from)) {
            return found.into();
        }
        let (mut rows, mut lowest, mut visited, spent) = (self.heap.blank(), None, 0, self.spent);
        let (held, judged, mut inputs) = (self.held_faults, &mut search.judged, None);
        self.begin_search(costs);
        let (map, vm) = (self.map, RefCell::new(&mut *self));
        // The search asks about each place up to the least cost of a goal, so every row that passes is as near as any.
        let mut is_goal = |place: u32| {
            let vm = &mut **vm.borrow_mut();
            if vm.has_run_out(costs) {
                return true;
            }
            rows.lanes.clear();
            match link {
                Some(link) => vm.rows_at(link, place, &mut rows.lanes),
                None => rows.lanes.push(vm.place_id(places, place)),
            }
            if visited == WORTH_A_MEMO && link.is_none() && question.is_none() && vm.backend != Backend::Plain {
                inputs = inputs_of(vm.program, test, slot);
                judged.restart(256);
            }
            let passes = |&row: &i64| match (question, &inputs) {
                (Some((_, column, _)), _) => vm.derived(column, row) != 0,
                (_, Some(inputs)) => {
                    vm.judge_once(expr, (slot, row), judged, key_of(vm.data, inputs, place as usize, 0))
                }
                _ => vm.judge(expr, (slot, row)),
            };
            let found = rows.lanes.iter().copied().find(passes).map(|row| (row, place));
            (lowest, visited) = (lowest.into_iter().chain(found).min(), visited + 1);
            found.is_some()
        };
        match (costs, map) {
            (Costs::Grid(costs), _) => _ = costs.all_nearest(&mut search.grid, from, &mut is_goal),
            (_, Some(map)) => {
                _ = search.map.nearest(map, |place| vm.borrow_mut().province_cost(costs, place), from, &mut is_goal)
            }
            (_, None) => {}
        }
        self.heap.recycle(rows);
        if let Some(costs) = self.costs_for_retry(costs) {
            self.spent = spent;
            return self.nearest((route, &costs), search, from, (slot, link), expr);
        }
        question.into_iter().for_each(|question| self.scratch.goals.entry(question).or_default().credit += visited);
        let Some((row, place)) = lowest.filter(|_| self.flow == Flow::Go) else { return 0 };
        if matches!(costs, Costs::Lazy(..)) && self.held_faults == held {
            self.keep_way(costs, search.map.way_to_nearest(from, place));
        }
        row
    }

    /// Whether a row passes the condition of a `nearest`. So does any once a limit has ended the run.
    fn judge(&mut self, expr: &Expr, (slot, row): (usize, i64)) -> bool {
        let mark = self.heap.mark();
        self.stack[self.base + slot] = row;
        let passes = !self.step(1, expr.span) || self.operand(&expr.args[2]) != 0;
        self.heap.release(mark);
        passes
    }

    /// The same, with one judgement for all the rows that have a key. Each counts the steps of its own.
    #[inline]
    fn judge_once(&mut self, expr: &Expr, item: (usize, i64), judged: &mut Memo<(bool, u64)>, key: Key) -> bool {
        if let Some((passes, steps)) = judged.get(&key).filter(|known| self.has_steps_left(known.1)) {
            return !self.step(steps, expr.span) || passes;
        }
        let (before, passes) = (self.spent, self.judge(expr, item));
        if self.spent.range_steps == before.range_steps {
            judged.put(key, (passes, self.spent.steps - before.steps));
        }
        passes
    }

    /// The answer, if territories have paid their way so far.
    fn by_territory(&mut self, question: Question, costs: &Costs, from: u32) -> Option<u32> {
        let (program, (route, column, link)) = (self.program, question);
        let (route, own) = (&program.routes[route], &program.columns[column]);
        let (Costs::Grid(costs), true) = (costs, program.columns[route.column].is_cached()) else { return None };
        let (cells, goals) = (costs.cells().len(), self.scratch.goals.get(&question)?);
        let is_worth_it = goals.territories.is_some() || goals.credit >= 4 * cells;
        if !is_worth_it || self.backend == Backend::Plain || self.is_in_prior {
            return None;
        }
        let mut goals = std::mem::take(self.scratch.goals.get_mut(&question)?);
        let (is_new, mut territories) = (goals.territories.is_none(), goals.territories.take().unwrap_or_default());
        let (cache, others) = (&self.data.caches[column], [program.tables[own.table].members].into_iter().chain(link));
        let (stale, others) = (cache.values.len() - cache.fresh, others.map(|it| self.data.versions[it]).sum());
        let versions = [self.data.versions[route.column], self.data.versions[column], others];
        // Each value that goes stale raises the version by one, so this many stale ones are all that has changed.
        let knows_changes = !is_new && others == goals.versions[2] && versions[1] == goals.versions[1] + stale as u64;
        let mut work = stale.min(cache.values.len() / 16);
        if knows_changes && (stale == 0 || (link.is_none() && cache.is_listed && cache.has_few_stale())) {
            let held = self.held_faults.replace(0);
            if stale > 0 {
                self.derive_stale(column, |cell, passes| {
                    territories.set_goal(cell as u32, (cell as u32 + 1) * passes as u32)
                });
            }
            self.held_faults = held;
            if versions[0] != goals.versions[0] {
                territories.follow_costs(costs);
            }
        } else {
            self.refresh(column, true);
            self.list_goals(question, cells, &mut goals.rows);
            territories.follow(costs, &goals.rows);
            work += cells / 128;
        }
        // A row whose fault is still to be reported must be met by a flood.
        if !(self.data.caches[column].is_whole() && self.data.caches[route.column].is_whole()) {
            return None;
        }
        work += territories.repair(costs);
        let (found, usual_flood) = (territories.goal(from), cells / territories.goal_count().max(1));
        let credit = (goals.credit + found.map_or(0, |_| usual_flood)).saturating_sub(work).min(16 * cells);
        if credit > 0 {
            self.scratch.goals.insert(question, Goals { credit, territories: Some(territories), versions, ..goals });
        }
        found
    }

    /// Gives each cell the lowest row there that passes, or 0.
    fn list_goals(&self, (_, column, link): Question, cells: usize, rows: &mut Vec<u32>) {
        let passing = self.data.table_of(column).ids().iter().zip(&self.data.caches[column].values);
        rows.clear();
        let Some(link) = link else { return rows.extend(passing.map(|(&id, &passes)| id * u32::from(passes != 0))) };
        rows.resize(cells, 0);
        for (index, (&id, _)) in passing.enumerate().filter(|(_, (_, passes))| **passes != 0) {
            let row = rows.get_mut((self.data.cells(link).lane(index) as usize).wrapping_sub(1));
            row.into_iter().for_each(|row| *row = if *row == 0 { id } else { id.min(*row) });
        }
    }
}
