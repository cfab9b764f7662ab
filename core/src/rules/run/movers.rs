//! Moves the rows that have a goal along their routes.

use std::sync::Arc;

use super::Vm;
use super::routes::Costs;
use crate::rules::program::Mover;

impl Vm<'_> {
    /// Assigns a goal. With `is_lost`, none raises `stuck` at the next move.
    pub(super) fn set_goal(&mut self, mover: usize, row: i64, goal: i64, is_lost: bool) {
        let mover = &self.program.movers[mover];
        let Some(index) = self.data.index_of(mover.table, row) else { return };
        if goal == 0 || self.data.cells(mover.goal).lane(index) != goal {
            self.set(mover.goal, row, goal, self.program.columns[mover.goal].span);
            self.drop_plan(mover, index);
        }
        self.data.write(self.program, mover.is_lost, index, (is_lost && goal == 0).into());
    }

    fn drop_plan(&mut self, mover: &Mover, index: usize) {
        [mover.next, mover.progress, mover.planned]
            .into_iter()
            .for_each(|column| self.data.write(self.program, column, index, 0));
        if !self.data.lists(mover.plan).lanes(index).is_empty() {
            self.data.edit(self.program, mover.plan, index, |plans| plans.set(index, &[]));
        }
    }

    /// Moves every row once. Those that arrive or get stuck are left in the scratch.
    pub(super) fn step_movers(&mut self, number: usize) {
        let (program, mover) = (self.program, &self.program.movers[number]);
        self.begin_stage(&program.tables[mover.table].name);
        // Speeds and costs are those of this moment, so the order of the rows decides nothing.
        self.derive_all(mover.speed);
        let mut moving = std::mem::take(&mut self.scratch.moving);
        let (mut known, count) = (None::<(i64, Arc<Costs>)>, self.data.tables[mover.table].ids().len());
        for index in 0..count {
            if self.data.cells(mover.goal).lane(index) != 0 {
                if self.costs_of_row(mover, index, &mut known) {
                    moving.costs.extend(known.as_ref().map(|known| Arc::clone(&known.1)));
                }
                moving.rows.push((
                    index as u32,
                    moving.costs.len() as u32 - 1,
                    self.data.caches[mover.speed].values[index],
                ));
            } else if self.data.cells(mover.is_lost).lane(index) != 0 {
                self.end_move(number, index, false);
            } else if self.data.cells(mover.planned).lane(index) != 0 {
                // The host has taken its goal away.
                self.drop_plan(mover, index);
            }
        }
        for (index, costs, speed) in moving.rows.drain(..) {
            if let Some(has_arrived) = self.advance(mover, &moving.costs[costs as usize], index as usize, speed) {
                self.end_move(number, index as usize, has_arrived);
            }
        }
        moving.costs.clear();
        self.scratch.moving = moving;
    }

    /// Makes `known` the argument and the costs of a row's route. Returns whether it was another.
    #[inline]
    pub fn costs_of_row(&mut self, mover: &Mover, index: usize, known: &mut Option<(i64, Arc<Costs>)>) -> bool {
        let is_plain = self.program.columns[self.program.routes[mover.route].column].is_cached();
        self.dice.row = self.data.tables[mover.table].ids()[index];
        let argument = if is_plain { 0 } else { self.derived(mover.argument, self.dice.row.into()) };
        let is_other = known.as_ref().is_none_or(|known| known.0 != argument);
        if is_other {
            *known = Some((argument, self.costs(mover.route, argument)));
        }
        is_other
    }

    fn end_move(&mut self, number: usize, index: usize, has_arrived: bool) {
        let id = self.data.tables[self.program.movers[number].table].ids()[index];
        self.set_goal(number, id.into(), 0, false);
        self.scratch.ended[number][usize::from(has_arrived)].push(id);
    }

    /// Moves one row. Returns whether it has arrived, if its journey is over.
    #[inline]
    fn advance(&mut self, mover: &Mover, costs: &Costs, index: usize, speed: i64) -> Option<bool> {
        let (program, places) = (self.program, self.program.routes[mover.route].places);
        let [goal, mut place, planned] =
            [mover.goal, mover.place, mover.planned].map(|column| self.data.cells(column).lane(index));
        if planned != goal && planned != 0 {
            self.drop_plan(mover, index);
        }
        let mut progress = self.data.cells(mover.progress).lane(index).saturating_add(speed.max(0));
        let mut has_planned = false;
        while place != goal {
            let [from, to] =
                [place, self.data.cells(mover.next).lane(index)].map(|place| self.data.index_of(places, place));
            match from.zip(to).and_then(|(from, to)| self.step_cost(costs, from as u32, to as u32)) {
                Some(cost) if cost.to_bits() > progress => {
                    self.data.write(program, mover.progress, index, progress);
                    return None;
                }
                Some(cost) => {
                    (progress, place) = (progress - cost.to_bits(), self.data.cells(mover.next).lane(index));
                    self.data.write(program, mover.place, index, place);
                    self.take_next(mover, index);
                }
                None if !std::mem::replace(&mut has_planned, true) && self.plan(mover, costs, index, place, goal) => {}
                None => return Some(false),
            }
        }
        Some(true)
    }

    fn take_next(&mut self, mover: &Mover, index: usize) {
        let next = self.data.edit(self.program, mover.plan, index, |plans| plans.pop(index));
        self.data.write(self.program, mover.next, index, next.unwrap_or(0));
    }

    fn plan(&mut self, mover: &Mover, costs: &Costs, index: usize, place: i64, goal: i64) -> bool {
        let (places, span) = (self.program.routes[mover.route].places, self.program.columns[mover.goal].span);
        let Some((from, to)) = self.data.index_of(places, place).zip(self.data.index_of(places, goal)) else {
            return false;
        };
        let mut steps = self.heap.blank();
        let take = |vm: &Self, path: &[u32]| {
            steps
                .lanes
                .extend(path[1..].iter().take(crate::table::MOST_ITEMS).rev().map(|&place| vm.place_id(places, place)))
        };
        let is_found = self.find_path(costs, from as u32, to as u32, span, take).is_some();
        let has_room = self.data.lists(mover.plan).has_room(1, 8 * steps.lanes.len());
        if is_found && has_room {
            self.data.edit(self.program, mover.plan, index, |plans| {
                plans.splice(index, 0..plans.lanes(index).len(), &steps.lanes)
            });
            self.data.write(self.program, mover.planned, index, goal);
            self.take_next(mover, index);
        }
        self.heap.recycle(steps);
        is_found && has_room
    }
}

/// The rows that move in one step: the index of each, of its costs, and its speed.
#[derive(Default)]
pub struct Moving {
    rows: Vec<(u32, u32, i64)>,
    costs: Vec<Arc<Costs>>,
}
