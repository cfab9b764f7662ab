//! The step that each mover is taking, and the quick passes over all movers that go by it.

use std::sync::Arc;

use super::routes::{Costs, grid_step_cost};
use super::{Data, Vm};
use crate::base::cpu::with_wide_vectors;
use crate::rules::Backend;
use crate::rules::program::Mover;
use crate::table::Cells;

/// So many rows are compared, or judged, at a time.
const CHUNK: usize = 64;

/// By row index, the step that it is taking. One holds while its row has that `place` and `next`.
#[derive(Default)]
pub struct Legs {
    pub places: Vec<u32>,
    pub nexts: Vec<u32>,
    /// Below zero if there is no such step.
    pub costs: Vec<i64>,
}

/// What a mover keeps between ticks. None of it is the game's state.
#[derive(Default)]
pub struct Moving {
    pub legs: Legs,
    /// The version of the route's costs that they were worked out by.
    pub(super) version: u64,
    /// The indexes of the rows that need more than their speed added.
    pub(super) busy: Vec<u32>,
    pub(super) redirected: Vec<u32>,
    /// Each that has stepped, with its `place` and `next` before, while something follows those columns.
    pub(super) stepped: Vec<(u32, [u32; 2])>,
    /// By busy row, the costs of its route.
    pub(super) costs: Vec<Arc<Costs>>,
}

fn ids(cells: &Cells) -> &[u32] {
    if let Cells::Ids(cells) = cells { cells } else { unreachable!("the column is a link") }
}

impl Vm<'_> {
    pub(super) fn update_leg(&mut self, mover: &Mover, costs: &Costs, legs: &mut Legs, index: usize) {
        let (place, next) = (ids(self.data.cells(mover.place))[index], ids(self.data.cells(mover.next))[index]);
        (legs.places[index], legs.nexts[index]) = (place, next);
        legs.costs[index] = self.step_cost(costs, self.program.routes[mover.route].places, place, next);
    }

    /// Takes a mover's memory, with each row's leg as it is now. Put it back afterwards.
    pub fn legs(&mut self, number: usize) -> Moving {
        let (mover, mut moving) = (&self.program.movers[number], std::mem::take(&mut self.scratch.moving[number]));
        let (route, count) = (&self.program.routes[mover.route], self.data.tables[mover.table].ids().len());
        let is_moving = ids(self.data.cells(mover.next)).iter().any(|&next| next != 0);
        let shared = (self.program.columns[route.column].is_cached() && is_moving).then(|| self.costs(mover.route, 0));
        let (version, legs) = (self.data.versions[route.column], &mut moving.legs);
        let is_known = std::mem::replace(&mut moving.version, version) == version;
        legs.places.resize(count, 0);
        legs.nexts.resize(count, 0);
        legs.costs.resize(count, -1);
        let (places, nexts) = (ids(self.data.cells(mover.place)), ids(self.data.cells(mover.next)));
        let Some(Costs::Grid(costs)) = shared.as_deref() else {
            legs.places.copy_from_slice(places);
            legs.nexts.copy_from_slice(nexts);
            legs.costs.fill(-1);
            for index in (0..count).filter(|&index| legs.nexts[index] != 0) {
                let costs = shared.clone().unwrap_or_else(|| self.costs_of_row(mover, index));
                legs.costs[index] = self.step_cost(&costs, route.places, legs.places[index], legs.nexts[index]);
            }
            return moving;
        };
        for rows in (0..count).step_by(CHUNK).map(|first| first..count.min(first + CHUNK)) {
            let is_same = |known: &[u32], now: &[u32]| known[rows.clone()] == now[rows.clone()];
            if !(is_known && is_same(&legs.places, places) && is_same(&legs.nexts, nexts)) {
                for index in rows {
                    (legs.places[index], legs.nexts[index]) = (places[index], nexts[index]);
                    legs.costs[index] = grid_step_cost(costs, places[index], nexts[index]);
                }
            }
        }
        moving
    }

    pub(super) fn find_busy(&self, mover: &Mover, moving: &mut Moving) {
        let (goals, planned) = (ids(self.data.cells(mover.goal)), ids(self.data.cells(mover.planned)));
        let (Cells::Wide(progress), Cells::Bools(lost)) =
            (self.data.cells(mover.progress), self.data.cells(mover.is_lost))
        else {
            unreachable!("the columns are a fixed and a bool")
        };
        let (speeds, is_plain) = (&self.data.caches[mover.speed].values, self.backend == Backend::Plain);
        moving.busy.clear();
        for first in (0..goals.len()).step_by(CHUNK) {
            let len = CHUNK.min(goals.len() - first);
            let (goals, planned, lost) = (&goals[first..][..len], &planned[first..][..len], &lost[first..][..len]);
            let (places, costs) = (&moving.legs.places[first..][..len], &moving.legs.costs[first..][..len]);
            let (progress, speeds) = (&progress[first..][..len], &speeds[first..][..len]);
            // With no branch, since no processor could predict it.
            let (mut busy, mut redirected) = with_wide_vectors(
                #[inline(always)]
                || {
                    (0..len).fold((0u64, 0u64), |(busy, redirected), at| {
                        let is_paid = costs[at].wrapping_sub(speeds[at].max(0)) <= progress[at];
                        let can_step = is_paid | (costs[at] < 0) | (places[at] == goals[at]) | is_plain;
                        let is_new = goals[at] != planned[at];
                        let is_busy = is_new | (lost[at] != 0) | ((goals[at] != 0) & can_step);
                        // The host has changed such a goal, which a rule's assignment would have seen to.
                        (busy | u64::from(is_busy) << at, redirected | u64::from(is_new & (planned[at] != 0)) << at)
                    })
                },
            );
            for (bits, list) in [(&mut busy, &mut moving.busy), (&mut redirected, &mut moving.redirected)] {
                list.extend((0..bits.count_ones()).map(|_| {
                    let at = bits.trailing_zeros();
                    *bits &= *bits - 1;
                    first as u32 + at
                }));
            }
        }
    }

    pub(super) fn add_speeds(&mut self, mover: &Mover) {
        if ids(self.data.cells(mover.goal)).iter().all(|&goal| goal == 0) {
            return;
        }
        let Cells::Wide(mut progress) = std::mem::replace(self.data.cells_mut(mover.progress), Cells::BuiltIn(0))
        else {
            unreachable!("the column is a fixed")
        };
        let (goals, speeds) = (ids(self.data.cells(mover.goal)), &self.data.caches[mover.speed].values);
        let rows = progress.edit().iter_mut().zip(goals).zip(speeds);
        with_wide_vectors(
            #[inline(always)]
            || {
                for ((progress, &goal), &speed) in rows {
                    *progress = progress.saturating_add(if goal == 0 { 0 } else { speed.max(0) });
                }
            },
        );
        *self.data.cells_mut(mover.progress) = Cells::Wide(progress);
        self.data.written_anywhere(self.program, mover.progress);
    }

    /// Sees to the busy rows that take just one step on a grid, and leaves the others in the list.
    pub(super) fn take_single_steps(&mut self, mover: &Mover, moving: &mut Moving, busy: &mut Vec<u32>) {
        let Costs::Grid(costs) = &*moving.costs[0] else { return };
        let (program, columns) = (self.program, [mover.place, mover.next, mover.progress, mover.ahead]);
        let [Cells::Ids(mut places), Cells::Ids(mut nexts), Cells::Wide(mut progress), Cells::Wide(mut ahead)] =
            columns.map(|column| std::mem::replace(self.data.cells_mut(column), Cells::BuiltIn(0)))
        else {
            unreachable!("the columns are two links and two numbers")
        };
        let is_followed = program.columns[mover.place].is_watched || program.columns[mover.next].is_watched;
        let (legs, count, mut kept) = (&mut moving.legs, places.len(), 0);
        let (goals, planned) =
            (&ids(self.data.cells(mover.goal))[..count], &ids(self.data.cells(mover.planned))[..count]);
        let Cells::Bools(lost) = self.data.cells(mover.is_lost) else { unreachable!("the column is a bool") };
        let (place_cells, next_cells, lost) = (places.edit(), &mut nexts.edit()[..count], &lost[..count]);
        let (progress_cells, ahead_cells) = (&mut progress.edit()[..count], &mut ahead.edit()[..count]);
        let (leg_places, leg_nexts, leg_costs) =
            (&mut legs.places[..count], &mut legs.nexts[..count], &mut legs.costs[..count]);
        for turn in 0..busy.len() {
            let at = busy[turn] as usize;
            let (goal, place, next, cost) = (goals[at], place_cells[at], next_cells[at], leg_costs[at]);
            let (left, is_on_way) = (progress_cells[at].wrapping_sub(cost), (goal != place) & (goal != next));
            let is_planned = (goal == planned[at]) & (goal != 0) & (lost[at] == 0);
            if is_planned & is_on_way & (0..=progress_cells[at]).contains(&cost)
                && let Some((after, rest)) = costs.unpack(next - 1, ahead_cells[at])
                && let Some(cost) = costs.step_cost(next - 1, after).map(|it| it.to_bits()).filter(|&it| left < it)
            {
                (place_cells[at], next_cells[at], progress_cells[at], ahead_cells[at]) = (next, after + 1, left, rest);
                (leg_places[at], leg_nexts[at], leg_costs[at]) = (next, after + 1, cost);
                if is_followed {
                    moving.stepped.push((at as u32, [place, next]));
                }
            } else {
                (busy[kept], kept) = (at as u32, kept + 1);
            }
        }
        busy.truncate(kept);
        let cells = [Cells::Ids(places), Cells::Ids(nexts), Cells::Wide(progress), Cells::Wide(ahead)];
        columns.into_iter().zip(cells).for_each(|(column, cells)| *self.data.cells_mut(column) = cells);
        for follow in [Data::relink, Data::written] {
            for &(index, ends) in &moving.stepped {
                (0..2).for_each(|end| follow(self.data, program, columns[end], index as usize, ends[end].into()));
            }
        }
        moving.stepped.clear();
    }
}
