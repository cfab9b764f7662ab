//! Runs a rule on blocks: its own rows' cells first, and then, in order of id, all that must keep its order.

use std::sync::Arc;

use smallvec::SmallVec;

use super::kernels::{Lanes, each_set};
use super::lanes::{Rows, Shared, Stretch};
use super::plan::{Deferred, Plan};
use super::worker::{self, Finished, Found, Refresh, Stretches, Worker, Writes};
use crate::rules::arithmetic::Math;
use crate::rules::run::{Flow, Vm};
use crate::table::Cells;

/// Up to one change in so many rows is logged by itself, so that hashes, snapshots and caches cost only those.
const FEW: usize = 24;

/// A rule's columns as they were, and what waits for its turn.
#[derive(Default)]
pub struct Backup {
    ids: Vec<u32>,
    cells: Vec<i64>,
    /// Each row's id, the number of its write or else that it is left over, the row written and the value.
    turns: Vec<(u32, u32, u32, i64)>,
}

const LEFT_OVER: u32 = u32::MAX;

fn store<T: Copy + Into<i64>>(
    block: &Finished<'_>,
    cells: &mut [T],
    values: Lanes<'_>,
    found: &mut (bool, Vec<(u32, i64)>),
    narrow: impl Fn(i64) -> T,
) {
    let kernels = block.shared.kernels;
    if let Rows::Run(run) = block.rows {
        let cells = &mut cells[run.start - block.start..run.end - block.start];
        match if found.0 { cells.len() } else { kernels.changes(cells, values, block.mask) } {
            0 => return,
            changes if found.0 || changes * FEW > cells.len() => {
                found.0 = true;
                return kernels.store(cells, values, block.mask, narrow);
            }
            _ => {}
        }
    }
    each_set(block.mask, block.rows.len(), |lane| {
        let (index, value) = (block.rows.index(lane), values.at(lane));
        if cells[index - block.start].into() != value {
            found.1.push((index as u32, value));
        }
    });
}

fn sink(block: &Finished<'_>, stretches: &mut [Stretch<'_>], found: &mut Found) {
    let (plan, len) = (block.shared.plan, block.rows.len());
    for ((&(_, value), stretch), found) in plan.stores.iter().zip(stretches).zip(&mut found.stores) {
        match stretch {
            Stretch::Wide(cells) => store(block, cells, block.lanes(value), found, |lane| lane),
            Stretch::Ids(cells) => store(block, cells, block.lanes(value), found, |lane| lane as u32),
            Stretch::Bools(cells) => store(block, cells, block.lanes(value), found, |lane| lane as u8),
        }
    }
    for (write, found) in plan.deferred.iter().zip(&mut found.deferred) {
        let ([mask, targets, values], ids) =
            ([write.mask, write.row, write.value].map(|register| block.lanes(register)), block.shared.ids());
        match (block.rows, targets, values) {
            (Rows::Run(run), Lanes::Many(targets), Lanes::Many(values))
                if block.shared.kernels.count(block.mask, len) > len / 4 =>
            {
                // A row that does not get there writes through none.
                let start = found.targets.len();
                found.ids.extend_from_slice(&ids[run.clone()]);
                found.values.extend_from_slice(values);
                found.targets.extend(targets.iter().map(|&target| target as u32));
                for mask in [block.mask, mask] {
                    match mask {
                        Lanes::One(0) => found.targets[start..].fill(0),
                        Lanes::One(_) => {}
                        Lanes::Many(mask) => found.targets[start..]
                            .iter_mut()
                            .zip(mask)
                            .for_each(|(target, &is_set)| *target &= (is_set as u32).wrapping_neg()),
                    }
                }
            }
            _ => each_set(block.mask, len, |lane| {
                if mask.at(lane) != 0 {
                    found.ids.push(ids[block.rows.index(lane)]);
                    found.targets.push(targets.at(lane) as u32);
                    found.values.push(values.at(lane));
                }
            }),
        }
    }
}

impl Writes {
    fn iter(&self) -> impl Iterator<Item = (u32, u32, i64)> {
        self.ids
            .iter()
            .zip(&self.targets)
            .zip(&self.values)
            .map(|((&id, &target), &value)| (id, target, value))
            .filter(|write| write.1 != 0)
    }
}

impl Vm<'_> {
    /// Returns how many rows were left over, or nothing if the rule is not for blocks.
    pub fn run_on_blocks(&mut self, rule: usize) -> Option<usize> {
        let index = self.program.rules[rule].body;
        let body = &self.program.bodies[index];
        let (rows, watched) = (self.data.tables[body.table?].ids().len(), self.watched_rows(&body.effects));
        if !(self.uses_blocks(rows) || (watched.is_some() && self.gains_by_blocks(rows))) {
            return None;
        }
        let plan = Arc::clone(self.scratch.blocks.rule(self.program, self.knowledge, self.time, rule).as_ref().ok()?);
        let trace = self.trace.take();
        let uniforms = self.prepare(&plan, Refresh::All);
        self.trace = trace;
        let mut backup = self.scratch.blocks.backups.pop().unwrap_or_default();
        if body.effects.can_stop {
            self.back_up(&plan, &mut backup);
        }
        let (mut team, count) = self.team(&plan, rows, 0);
        let mut cells: SmallVec<[_; 16]> = plan
            .stores
            .iter()
            .map(|store| std::mem::replace(self.data.cells_mut(store.0), Cells::BuiltIn(0)))
            .collect();
        let stretches = cells.iter_mut().map(|cells| match cells {
            Cells::Wide(cells) => Stretch::Wide(cells.unlogged()),
            Cells::Ids(cells) => Stretch::Ids(cells.unlogged()),
            Cells::Bools(cells) => Stretch::Bools(cells.unlogged()),
            _ => unreachable!("rules store numbers in no other cells"),
        });
        let shared = Shared { watched: watched.as_deref().unwrap_or_default(), ..self.shared(&plan, &uniforms) };
        worker::run(&shared, &mut team[..count], Stretches::from_iter(stretches), &sink);
        plan.stores.iter().zip(cells).for_each(|(store, cells)| *self.data.cells_mut(store.0) = cells);
        self.commit(&plan, &team[..count]);
        let left = self.take_turns(index, &plan, &team[..count], &mut backup);
        self.scratch.blocks.give_back(uniforms, team);
        self.scratch.blocks.backups.push(backup);
        Some(left)
    }

    /// A limit ends a run at its row, and the later rows must then be as they were.
    fn back_up(&mut self, plan: &Plan, backup: &mut Backup) {
        let ids = if plan.stores.is_empty() { &[] } else { self.data.tables[plan.table].ids() };
        ids.clone_into(&mut backup.ids);
        backup.cells.resize(ids.len() * plan.stores.len(), 0);
        plan.stores
            .iter()
            .zip(backup.cells.chunks_mut(ids.len().max(1)))
            .for_each(|(store, cells)| self.data.cells(store.0).load(0, cells));
    }

    fn commit(&mut self, plan: &Plan, team: &[Worker]) {
        let stores = || {
            plan.stores
                .iter()
                .enumerate()
                .map(|(at, store)| (store.0, team.iter().map(move |worker| &worker.found.stores[at])))
        };
        // Indexes and caches must know of every rewrite before a single write follows them.
        stores()
            .filter(|(_, found)| found.clone().any(|found| found.0))
            .for_each(|(column, _)| self.data.rewritten(self.program, column));
        for (column, found) in stores() {
            found
                .flat_map(|found| &found.1)
                .for_each(|&(index, value)| self.data.write(self.program, column, index as usize, value));
        }
    }

    /// Makes the deferred writes, and gives the rows that are left over their turns. Returns how many those were.
    fn take_turns(&mut self, body: usize, plan: &Plan, team: &[Worker], backup: &mut Backup) -> usize {
        let (ids, left) = (self.data.tables[plan.table].ids(), team.iter().flat_map(|worker| &worker.found.left));
        backup.turns.clear();
        backup.turns.extend(left.map(|&index| (ids[index as usize], LEFT_OVER, 0, 0)));
        let left = backup.turns.len();
        for (at, write) in plan.deferred.iter().enumerate() {
            let is_alone = plan.deferred.iter().filter(|other| other.column == write.column).count() == 1;
            let found = team.iter().map(|worker| &worker.found.deferred[at]);
            if !(left == 0 && is_alone && self.add_up(write, found.clone())) {
                backup
                    .turns
                    .extend(found.flat_map(Writes::iter).map(|(id, target, value)| (id, at as u32, target, value)));
            }
        }
        backup.turns.sort_unstable_by_key(|turn| (turn.0, turn.1));
        for &(id, at, target, value) in &backup.turns {
            let Some(write) = plan.deferred.get(at as usize) else {
                if self.turn(body, plan.table, id) {
                    continue;
                }
                self.restore_after(id, plan, backup);
                break;
            };
            self.begin_turn(id);
            match write.math {
                Some(math) => self.update(write.column, math, target.into(), value, write.span),
                None => self.set(write.column, target.into(), value, write.span),
            }
        }
        left
    }

    fn restore_after(&mut self, last: u32, plan: &Plan, backup: &Backup) {
        debug_assert!(self.flow == Flow::Stop);
        for (store, cells) in plan.stores.iter().zip(backup.cells.chunks(backup.ids.len().max(1))) {
            for (&id, &value) in backup.ids.iter().zip(cells).filter(|(id, _)| **id > last) {
                self.data
                    .index_of(plan.table, id.into())
                    .into_iter()
                    .for_each(|index| self.data.write(self.program, store.0, index, value));
            }
        }
    }

    /// Makes many `+=` or `-=` in any order, if no sum on the way could pass a limit in any. Returns whether it did.
    fn add_up<'w>(&mut self, write: &Deferred, found: impl Iterator<Item = &'w Writes> + Clone) -> bool {
        let (own, count) =
            (&self.program.columns[write.column], found.clone().map(|found| found.ids.len()).sum::<usize>());
        let (table, is_stored) =
            (&self.data.tables[own.table], matches!(own.kind, crate::rules::program::ColumnKind::Stored { .. }));
        let (Some(math @ (Math::Add | Math::Subtract)), Some(indexes), true) =
            (write.math, table.direct_index(), is_stored && count >= table.ids().len())
        else {
            return false;
        };
        // By id: the sum, and a bound of the sum of sizes in units that cannot overflow.
        const UNIT: u32 = 26;
        let mut sums = self.heap.blank();
        sums.lanes.resize(2 * indexes.len(), 0);
        let by_id = sums.lanes.as_chunks_mut::<2>().0;
        for found in found {
            for (&target, &value) in found.targets.iter().zip(&found.values) {
                if let Some(sum) = by_id.get_mut(target as usize) {
                    *sum = [sum[0].wrapping_add(value), sum[1] + (value.unsigned_abs() >> UNIT) as i64];
                }
            }
        }
        let (cells, room) = (self.data.cells(write.column), (i64::MAX >> UNIT) - count as i64 - 1);
        let fits = table
            .ids()
            .iter()
            .enumerate()
            .all(|(index, &id)| (cells.lane(index).unsigned_abs() >> UNIT) as i64 + by_id[id as usize][1] < room);
        for index in (0..table.ids().len()).filter(|_| fits) {
            let (sum, before) = (
                by_id[self.data.tables[own.table].ids()[index] as usize][0],
                self.data.cells(write.column).lane(index),
            );
            self.data.write(
                self.program,
                write.column,
                index,
                if math == Math::Add { before + sum } else { before - sum },
            );
        }
        self.heap.recycle(sums);
        fits
    }
}
