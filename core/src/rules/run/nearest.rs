//! `nearest`: a flood from the place that asks, or territories once many have asked for the same goals.

use super::routes::{Costs, Search};
use super::{Flow, Vm};
use crate::grid::Territories;
use crate::rules::Backend;
use crate::rules::expr::{Expr, Op};

/// What is asked for: a route, a cached column that says which rows are goals, and their link to a place.
pub type Question = (usize, usize, Option<usize>);

/// What is known about one question. None of it is the game's state.
#[derive(Default)]
pub struct Goals {
    /// In cells: what floods have cost, or territories have saved, less what those have cost.
    credit: usize,
    territories: Option<Territories>,
    /// By cell, the lowest row there that passes.
    rows: Vec<u32>,
    /// What a flood takes when the goals are spread evenly.
    usual_flood: usize,
    /// The sum of the versions of all that the territories were made from.
    version: u64,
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
        let (map, mut rows, mut lowest, mut visited) = (self.map, self.heap.blank(), None, 0);
        // The search asks about each place up to the least cost of a goal, so every row that passes is as near as any.
        let mut is_goal = |place: u32| {
            rows.lanes.clear();
            match link {
                Some(link) => self.rows_at(link, place, &mut rows.lanes),
                None => rows.lanes.push(self.place_id(places, place)),
            }
            let passes = |&row: &i64| {
                if let Some((_, column, _)) = question {
                    return self.derived(column, row) != 0;
                }
                let mark = self.heap.mark();
                self.stack[self.base + slot] = row;
                let passes = !self.step(1, expr.span) || self.operand(test) != 0;
                self.heap.release(mark);
                passes
            };
            let found = rows.lanes.iter().copied().find(passes);
            (lowest, visited) = (lowest.into_iter().chain(found).min(), visited + 1);
            found.is_some()
        };
        match (costs, map) {
            (Costs::Grid(costs), _) => _ = costs.all_nearest(&mut search.grid, from, &mut is_goal),
            (Costs::Map(costs, _), Some(map)) => {
                _ = search.map.nearest(map, super::routes::open(costs), from, &mut is_goal)
            }
            (Costs::Map(..), None) => {}
        }
        self.heap.recycle(rows);
        question.into_iter().for_each(|question| self.scratch.goals.entry(question).or_default().credit += visited);
        lowest.filter(|_| self.flow == Flow::Go).unwrap_or(0)
    }

    /// The answer, if territories have paid their way so far.
    fn by_territory(&mut self, question: Question, costs: &Costs, from: u32) -> Option<u32> {
        let (program, (route, column, link)) = (self.program, question);
        let (route, own) = (&program.routes[route], &program.columns[column]);
        let (Costs::Grid(costs), true) = (costs, program.columns[route.column].is_cached()) else { return None };
        let (cells, goals) = (costs.cells().len(), self.scratch.goals.get(&question)?);
        if self.backend == Backend::Plain || (goals.territories.is_none() && goals.credit < 4 * cells) {
            return None;
        }
        let cache = &self.data.caches[column];
        let mut work = (cache.values.len() - cache.fresh).min(cache.values.len() / 16);
        self.refresh(column, true);
        let (data, goals) = (&*self.data, self.scratch.goals.get_mut(&question)?);
        let read = [route.column, column, program.tables[own.table].members].into_iter().chain(link);
        let (version, cache) = (read.map(|column| data.versions[column]).sum(), &data.caches[column]);
        // A row whose fault is still to be reported must be met by a flood.
        let is_known = cache.is_whole() && data.caches[route.column].is_whole();
        if is_known && (std::mem::replace(&mut goals.version, version) != version || goals.territories.is_none()) {
            let passing = data.tables[own.table].ids().iter().zip(&cache.values);
            goals.rows.clear();
            if let Some(link) = link {
                goals.rows.resize(cells, 0);
                for (index, (&id, _)) in passing.enumerate().filter(|(_, (_, passes))| **passes != 0) {
                    let row = goals.rows.get_mut((data.cells(link).lane(index) as usize).wrapping_sub(1));
                    row.into_iter().for_each(|row| *row = if *row == 0 { id } else { id.min(*row) });
                }
            } else {
                goals.rows.extend(passing.map(|(&id, &passes)| id * passes as u32));
            }
            goals.usual_flood = cells / goals.rows.iter().map(|&row| u32::from(row != 0)).sum::<u32>().max(1) as usize;
            work += goals.territories.get_or_insert_default().update(costs, &goals.rows) + cells / 128;
        }
        let found = goals.territories.as_ref().filter(|_| is_known).and_then(|territories| territories.goal(from));
        goals.credit = (goals.credit + found.map_or(0, |_| goals.usual_flood)).saturating_sub(work).min(16 * cells);
        if goals.credit == 0 || !is_known {
            *goals = Goals::default();
        }
        found
    }
}
