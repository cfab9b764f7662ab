//! Moves the rows that have a goal along their routes.
//!
//! [`Vm::advance`] is the definition. Most rows only add their speed, or take one step of their plan, and the quick
//! passes of [`legs`](super::legs) do that first.

use std::sync::Arc;

use super::Vm;
use super::legs::Moving;
use super::routes::Costs;
use crate::rules::Backend;
use crate::rules::program::Mover;
use crate::syntax::Span;
use crate::table::MOST_ITEMS;

impl Vm<'_> {
    /// Assigns a goal. With `is_lost`, none raises `stuck` at the next move.
    pub(super) fn set_goal(&mut self, mover: usize, row: i64, goal: i64, is_lost: bool, span: Span) {
        let mover = &self.program.movers[mover];
        let Some(index) = self.data.index_of(mover.table, row) else { return };
        if goal == 0 || self.data.cells(mover.goal).lane(index) != goal {
            self.set(mover.goal, row, goal, span);
            self.drop_plan(mover, index);
        }
        self.data.write(self.program, mover.is_lost, index, (is_lost && goal == 0).into());
    }

    fn drop_plan(&mut self, mover: &Mover, index: usize) {
        for column in [mover.next, mover.progress, mover.planned, mover.ahead] {
            self.data.write(self.program, column, index, 0);
        }
        if !self.data.lists(mover.plan).lanes(index).is_empty() {
            self.data.edit(self.program, mover.plan, index, |plans| plans.set(index, &[]));
        }
    }

    /// The costs of the route of the row at an index.
    pub(super) fn costs_of_row(&mut self, mover: &Mover, index: usize) -> Arc<Costs> {
        self.dice.row = self.data.tables[mover.table].ids()[index];
        let argument = self.derived(mover.argument, self.dice.row.into());
        self.costs(mover.route, argument)
    }

    /// Moves every row once. Those that arrive or get stuck are left in the scratch.
    pub(super) fn step_movers(&mut self, number: usize) {
        let (program, mover) = (self.program, &self.program.movers[number]);
        self.begin_stage(&program.tables[mover.table].name);
        // Speeds and costs are those of this moment, so the order of the rows decides nothing.
        self.derive_all(mover.speed);
        let mut moving = self.legs(number);
        self.find_busy(mover, &mut moving);
        let (is_shared, mut busy) =
            (program.columns[program.routes[mover.route].column].is_cached(), std::mem::take(&mut moving.busy));
        for &index in &busy[..if is_shared { busy.len().min(1) } else { busy.len() }] {
            moving.costs.push(self.costs_of_row(mover, index as usize));
        }
        moving.redirected.drain(..).for_each(|index| self.drop_plan(mover, index as usize));
        self.add_speeds(mover);
        if is_shared && !busy.is_empty() && self.backend != Backend::Plain {
            self.take_single_steps(mover, &mut moving, &mut busy);
        }
        for (at, index) in busy.iter().map(|&index| index as usize).enumerate() {
            let costs = &moving.costs[if is_shared { 0 } else { at }];
            if let Some(has_arrived) = self.advance(mover, costs, index) {
                let id = self.data.tables[mover.table].ids()[index];
                self.set_goal(number, id.into(), 0, false, program.columns[mover.goal].span);
                self.scratch.ended[number][usize::from(has_arrived)].push(id);
            }
            self.update_leg(mover, costs, &mut moving.legs, index);
        }
        moving.costs.clear();
        self.scratch.moving[number] = Moving { busy, ..moving };
    }

    /// Takes the steps that a row's progress pays for. Returns whether it has arrived, if its journey is over.
    fn advance(&mut self, mover: &Mover, costs: &Costs, index: usize) -> Option<bool> {
        let (program, places, mut has_planned) = (self.program, self.program.routes[mover.route].places, false);
        let cell = |column| self.data.cells(column).lane(index);
        let (goal, mut place, mut progress) = (cell(mover.goal), cell(mover.place), cell(mover.progress));
        if goal == 0 {
            return (cell(mover.is_lost) != 0).then_some(false);
        }
        self.data.write(program, mover.is_lost, index, 0);
        while place != goal {
            let next = self.data.cells(mover.next).lane(index);
            match self.step_cost(costs, places, place as u32, next as u32) {
                ..0 if !std::mem::replace(&mut has_planned, true) && self.plan(mover, costs, index, place, goal) => {}
                ..0 => return Some(false),
                cost if cost > progress => {
                    self.data.write(program, mover.progress, index, progress);
                    return None;
                }
                cost => {
                    (progress, place) = (progress - cost, next);
                    self.data.write(program, mover.place, index, place);
                    self.take_next(mover, costs, index, place);
                }
            }
        }
        Some(true)
    }

    /// Makes `next` the place that follows `place` in a row's plan.
    fn take_next(&mut self, mover: &Mover, costs: &Costs, index: usize, place: i64) {
        let Costs::Grid(costs) = costs else {
            let next = self.pop_plan(mover, index);
            return self.data.write(self.program, mover.next, index, next);
        };
        let step = |word| costs.unpack(place as u32 - 1, word).map(|(cell, ahead)| (i64::from(cell) + 1, ahead));
        let (next, ahead) = step(self.data.cells(mover.ahead).lane(index))
            .or_else(|| step(self.pop_plan(mover, index)))
            .unwrap_or_default();
        self.data.write(self.program, mover.next, index, next);
        self.data.write(self.program, mover.ahead, index, ahead);
    }

    fn pop_plan(&mut self, mover: &Mover, index: usize) -> i64 {
        let Some((&last, others)) = self.data.lists(mover.plan).lanes(index).split_last() else { return 0 };
        let at = others.len();
        self.data.edit(self.program, mover.plan, index, |plans| plans.splice(index, at..at + 1, &[]));
        last
    }

    fn plan(&mut self, mover: &Mover, costs: &Costs, index: usize, place: i64, goal: i64) -> bool {
        let (places, span) = (self.program.routes[mover.route].places, self.program.columns[mover.goal].span);
        let Some((from, to)) = self.data.index_of(places, place).zip(self.data.index_of(places, goal)) else {
            return false;
        };
        let (mut plan, mut ahead) = (self.heap.blank(), 0);
        let take = |vm: &Self, path: &[u32]| match (costs, &path[..path.len().min(MOST_ITEMS)]) {
            (Costs::Grid(costs), path) => {
                costs.pack(path, &mut plan.lanes);
                ahead = plan.lanes.pop().unwrap_or(0);
            }
            (_, path) => plan.lanes.extend(path[1..].iter().rev().map(|&it| vm.place_id(places, it))),
        };
        let is_found = self.find_path(costs, from as u32, to as u32, span, take).is_some()
            && self.data.lists(mover.plan).has_room(1, 8 * plan.lanes.len());
        if is_found {
            let old = self.data.lists(mover.plan).lanes(index).len();
            if old + plan.lanes.len() > 0 {
                self.data.edit(self.program, mover.plan, index, |plans| plans.splice(index, 0..old, &plan.lanes));
            }
            self.data.write(self.program, mover.planned, index, goal);
            self.data.write(self.program, mover.ahead, index, ahead);
            self.take_next(mover, costs, index, place);
        }
        self.heap.recycle(plan);
        is_found
    }
}
