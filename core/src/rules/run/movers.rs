//! Moves the rows that have a goal along their routes.
//!
//! [`Vm::advance`] is the definition. Most rows only add their speed, or take one step of their plan, and two quick
//! passes do that first.

use std::sync::Arc;

use super::Vm;
use super::routes::Costs;
use crate::base::tracked::Tracked;
use crate::rules::Backend;
use crate::rules::program::Mover;
use crate::table::Cells;

/// The step that a row is taking. It holds while the row has that `place` and `next`, and its route those costs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leg {
    pub ends: [u32; 2],
    /// Below zero if there is no such step.
    pub cost: i64,
}

/// What a mover keeps between ticks. None of it is the game's state.
#[derive(Default)]
pub struct Moving {
    /// By row index.
    pub legs: Vec<Leg>,
    /// The version of the route's costs that they were worked out by.
    version: u64,
    /// The indexes of the rows that need more than their speed added.
    busy: Vec<u32>,
    redirected: Vec<u32>,
    /// Each that has stepped, with its `place` and `next` before, while something follows those columns.
    stepped: Vec<(u32, [u32; 2])>,
    /// By busy row, the costs of its route.
    costs: Vec<Arc<Costs>>,
}

fn ids(cells: &Cells) -> &[u32] {
    if let Cells::Ids(cells) = cells { cells } else { unreachable!("the column is a link") }
}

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
        [mover.next, mover.progress, mover.planned, mover.step]
            .into_iter()
            .for_each(|column| self.data.write(self.program, column, index, 0));
        if !self.data.lists(mover.plan).lanes(index).is_empty() {
            self.data.edit(self.program, mover.plan, index, |plans| plans.set(index, &[]));
        }
    }

    /// The costs of the route of the row at an index.
    fn costs_of_row(&mut self, mover: &Mover, index: usize) -> Arc<Costs> {
        self.dice.row = self.data.tables[mover.table].ids()[index];
        let argument = self.derived(mover.argument, self.dice.row.into());
        self.costs(mover.route, argument)
    }

    #[inline(always)]
    fn leg(&self, costs: &Costs, places: usize, ends: [u32; 2]) -> Leg {
        let table = &self.data.tables[places];
        let cost = match costs {
            Costs::Grid(costs)
                if (ends[0].wrapping_sub(1).max(ends[1].wrapping_sub(1)) as usize) < table.ids().len() =>
            {
                costs.step_cost(ends[0] - 1, ends[1] - 1)
            }
            _ => match (table.index_of(ends[0]), table.index_of(ends[1])) {
                (Some(from), Some(to)) => self.step_cost(costs, from as u32, to as u32),
                _ => None,
            },
        };
        Leg { ends, cost: if let Some(cost) = cost { cost.to_bits() } else { -1 } }
    }

    /// Takes a mover's memory, with each row's leg as it is now. Put it back afterwards.
    pub fn legs(&mut self, number: usize) -> Moving {
        let (mover, mut moving) = (&self.program.movers[number], std::mem::take(&mut self.scratch.moving[number]));
        let (route, count) = (&self.program.routes[mover.route], self.data.tables[mover.table].ids().len());
        let is_moving = ids(self.data.cells(mover.next)).iter().fold(0, |any, next| any | next) != 0;
        let shared = (self.program.columns[route.column].is_cached() && is_moving).then(|| self.costs(mover.route, 0));
        if std::mem::replace(&mut moving.version, self.data.versions[route.column]) != moving.version
            || shared.is_none()
        {
            moving.legs.clear();
        }
        moving.legs.resize(count, Leg { ends: [0; 2], cost: -1 });
        let ends = ids(self.data.cells(mover.place)).iter().zip(ids(self.data.cells(mover.next)));
        if let Some(costs) = &shared {
            for (leg, (&place, &next)) in
                moving.legs.iter_mut().zip(ends).filter(|(leg, (place, next))| leg.ends != [**place, **next])
            {
                *leg = self.leg(costs, route.places, [place, next]);
            }
            return moving;
        }
        for (index, leg) in moving.legs.iter_mut().enumerate() {
            leg.ends = [mover.place, mover.next].map(|column| ids(self.data.cells(column))[index]);
            if leg.ends[1] != 0 {
                let costs = self.costs_of_row(mover, index);
                *leg = self.leg(&costs, route.places, leg.ends);
            }
        }
        moving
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
            if let Some(has_arrived) = self.advance(mover, &moving.costs[if is_shared { 0 } else { at }], index) {
                let id = self.data.tables[mover.table].ids()[index];
                self.set_goal(number, id.into(), 0, false);
                self.scratch.ended[number][usize::from(has_arrived)].push(id);
            }
        }
        moving.costs.clear();
        self.scratch.moving[number] = Moving { busy, ..moving };
    }

    fn find_busy(&self, mover: &Mover, moving: &mut Moving) {
        let (count, is_plain) = (moving.legs.len(), self.backend == Backend::Plain);
        let [goals, planned] = [mover.goal, mover.planned].map(|column| &ids(self.data.cells(column))[..count]);
        let (Cells::Wide(progress), Cells::Bools(lost)) =
            (self.data.cells(mover.progress), self.data.cells(mover.is_lost))
        else {
            return;
        };
        let (progress, lost, speeds, mut found) =
            (&progress[..count], &lost[..count], &self.data.caches[mover.speed].values[..count], 0);
        moving.busy.resize(count, 0);
        // With no branch, since no processor could predict it.
        for (index, leg) in moving.legs.iter().enumerate() {
            let can_step = (leg.cost.wrapping_sub(speeds[index].max(0)) <= progress[index])
                | (leg.cost < 0)
                | (leg.ends[0] == goals[index])
                | is_plain;
            moving.busy[found] = index as u32;
            found +=
                usize::from((goals[index] != planned[index]) | (lost[index] != 0) | ((goals[index] != 0) & can_step));
        }
        moving.busy.truncate(found);
        // The host has changed these goals, which a rule's assignment would have seen to.
        let is_redirected =
            |index: &&u32| planned[**index as usize] != goals[**index as usize] && planned[**index as usize] != 0;
        moving.redirected.extend(moving.busy.iter().filter(is_redirected));
    }

    fn add_speeds(&mut self, mover: &Mover) {
        if ids(self.data.cells(mover.goal)).iter().any(|&goal| goal != 0) {
            let Cells::Wide(mut progress) = std::mem::replace(self.data.cells_mut(mover.progress), Cells::BuiltIn(0))
            else {
                return;
            };
            let rows = progress
                .edit()
                .iter_mut()
                .zip(ids(self.data.cells(mover.goal)))
                .zip(&self.data.caches[mover.speed].values);
            crate::base::cpu::with_wide_vectors(
                #[inline(always)]
                || {
                    rows.for_each(|((progress, &goal), &speed)| {
                        *progress = progress.saturating_add(if goal == 0 { 0 } else { speed.max(0) })
                    })
                },
            );
            *self.data.cells_mut(mover.progress) = Cells::Wide(progress);
            self.data.written_anywhere(self.program, mover.progress);
        }
    }

    /// Sees to the busy rows that take just one step of their plan, and leaves the others in the list.
    fn take_single_steps(&mut self, mover: &Mover, moving: &mut Moving, busy: &mut Vec<u32>) {
        let (program, columns) = (self.program, [mover.place, mover.next, mover.progress, mover.step]);
        let [Cells::Ids(mut places), Cells::Ids(mut nexts), Cells::Wide(mut progress), Cells::Wide(mut steps)] =
            columns.map(|column| std::mem::replace(self.data.cells_mut(column), Cells::BuiltIn(0)))
        else {
            unreachable!("the columns are two links and two numbers")
        };
        let is_followed = program.columns[mover.place].is_watched || program.columns[mover.next].is_watched;
        let [goals, planned] = [mover.goal, mover.planned].map(|column| ids(self.data.cells(column)));
        let Cells::Bools(lost) = self.data.cells(mover.is_lost) else { unreachable!("the column is a bool") };
        let (plans, table) = (self.data.lists(mover.plan), program.routes[mover.route].places);
        let ([place_cells, next_cells], [progress_cells, step_cells]) =
            ([&mut places, &mut nexts].map(Tracked::edit), [&mut progress, &mut steps].map(Tracked::edit));
        // A pass of its own waits for many plans' cache misses at once.
        let after = |index: usize, steps: &[i64]| {
            plans.lanes(index).get(steps[index] as usize).map_or(0, |&place| place as u32)
        };
        std::hint::black_box(busy.iter().fold(0, |any, &index| any | after(index as usize, step_cells)));
        busy.retain(|&index| {
            let (at, goal) = (index as usize, goals[index as usize]);
            let Leg { ends, cost } = moving.legs[at];
            let (next, left) = (
                self.leg(&moving.costs[0], table, [ends[1], after(at, step_cells)]),
                progress_cells[at].wrapping_sub(cost),
            );
            let is_single = goal == planned[at]
                && goal != 0
                && lost[at] == 0
                && !ends.contains(&goal)
                && (0..=progress_cells[at]).contains(&cost)
                && left < next.cost;
            if is_single {
                ([place_cells[at], next_cells[at]], progress_cells[at], moving.legs[at]) = (next.ends, left, next);
                step_cells[at] += 1;
                moving.stepped.extend(is_followed.then_some((index, ends)));
            }
            !is_single
        });
        let cells = [Cells::Ids(places), Cells::Ids(nexts), Cells::Wide(progress), Cells::Wide(steps)];
        columns.into_iter().zip(cells).for_each(|(column, cells)| *self.data.cells_mut(column) = cells);
        for follow in [super::Data::relink, super::Data::written] {
            for &(index, ends) in &moving.stepped {
                (0..2).for_each(|end| follow(self.data, program, columns[end], index as usize, ends[end].into()));
            }
        }
        moving.stepped.clear();
    }

    /// Takes the steps that a row's progress pays for. Returns whether it has arrived, if its journey is over.
    fn advance(&mut self, mover: &Mover, costs: &Costs, index: usize) -> Option<bool> {
        let (program, places, mut has_planned) = (self.program, self.program.routes[mover.route].places, false);
        let [goal, mut place, mut progress] =
            [mover.goal, mover.place, mover.progress].map(|column| self.data.cells(column).lane(index));
        if goal == 0 {
            return (self.data.cells(mover.is_lost).lane(index) != 0).then_some(false);
        }
        self.data.write(program, mover.is_lost, index, 0);
        while place != goal {
            let next = self.data.cells(mover.next).lane(index);
            match self.leg(costs, places, [place as u32, next as u32]).cost {
                ..0 if !std::mem::replace(&mut has_planned, true) && self.plan(mover, costs, index, place, goal) => {}
                ..0 => return Some(false),
                cost if cost > progress => {
                    self.data.write(program, mover.progress, index, progress);
                    return None;
                }
                cost => {
                    (progress, place) = (progress - cost, next);
                    self.data.write(program, mover.place, index, place);
                    self.take_next(mover, index, self.data.cells(mover.step).lane(index));
                }
            }
        }
        Some(true)
    }

    fn take_next(&mut self, mover: &Mover, index: usize, step: i64) {
        let next = self.data.lists(mover.plan).lanes(index).get(step as usize).copied();
        self.data.write(self.program, mover.next, index, next.unwrap_or(0));
        self.data.write(self.program, mover.step, index, step.saturating_add(1));
    }

    fn plan(&mut self, mover: &Mover, costs: &Costs, index: usize, place: i64, goal: i64) -> bool {
        let (places, span) = (self.program.routes[mover.route].places, self.program.columns[mover.goal].span);
        let Some((from, to)) = self.data.index_of(places, place).zip(self.data.index_of(places, goal)) else {
            return false;
        };
        let mut steps = self.heap.blank();
        let take = |vm: &Self, path: &[u32]| {
            steps.lanes.extend(path[1..].iter().take(crate::table::MOST_ITEMS).map(|&place| vm.place_id(places, place)))
        };
        let is_found = self.find_path(costs, from as u32, to as u32, span, take).is_some()
            && self.data.lists(mover.plan).has_room(1, 8 * steps.lanes.len());
        if is_found {
            self.data.edit(self.program, mover.plan, index, |plans| {
                plans.splice(index, 0..plans.lanes(index).len(), &steps.lanes)
            });
            self.data.write(self.program, mover.planned, index, goal);
            self.take_next(mover, index, 0);
        }
        self.heap.recycle(steps);
        is_found
    }
}
