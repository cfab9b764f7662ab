//! Takes a plan over all the rows of its table, on one thread or several.

use std::ops::Range;

use smallvec::SmallVec;

use super::kernels::{Kernels, Lanes, each_set};
use super::lanes::{BLOCK, Ending, Machine, Rows, Shared, Stretch};
use super::plan::Plan;
use crate::base::threads;
use crate::rules::Backend;
use crate::rules::run::{Flow, Tally, Vm};

/// More threads than this gain nothing, since memory is the limit by then.
const MOST_WORKERS: usize = 16;

/// Which of the cached columns that a plan reads are made fresh before it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    All,
    /// Those with few stale values, for a run over few rows.
    Few,
    Nothing,
}

/// What one thread works with, and what it finds.
#[derive(Default)]
pub struct Worker {
    pub machine: Machine,
    picked: Vec<u32>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    /// The indexes of the rows that are left over.
    pub left: Vec<u32>,
    /// For each store: whether it has been written in place, and the few other changes by index.
    pub stores: Vec<(bool, Vec<(u32, i64)>)>,
    /// For each deferred write.
    pub deferred: Vec<Writes>,
    /// By the row that a total is for.
    pub tallies: Vec<Tally>,
}

/// The ids of the rows that make a write, of those that it is to, and the values.
#[derive(Default)]
pub struct Writes {
    pub ids: Vec<u32>,
    pub targets: Vec<u32>,
    pub values: Vec<i64>,
}

/// A block whose plan has run.
pub struct Finished<'a> {
    pub shared: &'a Shared<'a>,
    pub rows: &'a Rows<'a>,
    machine: &'a Machine,
    /// The lanes that have passed every filter, and are not left over.
    pub mask: Lanes<'a>,
    /// The index of the first row of this thread's stretches.
    pub start: usize,
}

impl<'a> Finished<'a> {
    pub fn lanes(&self, register: usize) -> Lanes<'a> {
        self.machine.lanes(self.shared, self.rows, register)
    }
}

pub type Stretches<'a> = SmallVec<[Stretch<'a>; 16]>;
/// What becomes of a finished block.
pub type Sink<'a> = &'a (dyn Fn(&Finished<'_>, &mut [Stretch<'_>], &mut Found) + Sync);

impl<'a> Stretch<'a> {
    fn split_off(&mut self, count: usize) -> Self {
        match self {
            Self::Wide(cells) => Self::Wide(cells.split_off_mut(..count).unwrap_or_default()),
            Self::Ids(cells) => Self::Ids(cells.split_off_mut(..count).unwrap_or_default()),
            Self::Bools(cells) => Self::Bools(cells.split_off_mut(..count).unwrap_or_default()),
        }
    }
}

impl Worker {
    fn run(&mut self, shared: &Shared<'_>, range: Range<usize>, stretches: &mut [Stretch<'_>], sink: Sink<'_>) {
        let mut picked = std::mem::take(&mut self.picked);
        for first in range.clone().step_by(BLOCK) {
            self.block(
                shared,
                &Rows::Run(first..range.end.min(first + BLOCK)),
                (stretches, range.start),
                sink,
                &mut picked,
            );
            while picked.len() >= BLOCK || (first + BLOCK >= range.end && !picked.is_empty()) {
                let count = picked.len().min(BLOCK);
                self.block(shared, &Rows::Picked(&picked[..count]), (stretches, range.start), sink, &mut Vec::new());
                picked.drain(..count);
            }
        }
        self.picked = picked;
    }

    fn block(
        &mut self,
        shared: &Shared<'_>,
        rows: &Rows<'_>,
        (stretches, start): (&mut [Stretch<'_>], usize),
        sink: Sink<'_>,
        picked: &mut Vec<u32>,
    ) {
        let ending = self.machine.run(shared, rows, stretches, start);
        if matches!(ending, Ending::Done) && !shared.watched.is_empty() {
            for lane in (0..rows.len()).filter(|&lane| shared.watched.contains(&rows.index(lane))) {
                (self.machine.left[lane], self.machine.has_left) = (1, true);
            }
        }
        if self.machine.has_left {
            each_set(Lanes::Many(&self.machine.left[..rows.len()]), rows.len(), |lane| {
                self.found.left.push(rows.index(lane) as u32)
            });
        }
        let mask = match ending {
            Ending::Empty => return,
            Ending::Thin(mask) => mask,
            Ending::Done => shared.plan.mask,
        };
        let mask = self.machine.staying(shared, rows, mask);
        let (machine, mask) = (&self.machine, self.machine.lanes(shared, rows, mask));
        match ending {
            Ending::Done => sink(&Finished { shared, rows, machine, mask, start }, stretches, &mut self.found),
            _ => each_set(mask, rows.len(), |lane| picked.push(rows.index(lane) as u32)),
        }
    }
}

impl Vm<'_> {
    /// Works out what a plan reads and does not work out itself. Faults are left for the rows that really meet them.
    pub(super) fn prepare(&mut self, plan: &Plan, refresh: Refresh) -> Vec<Option<i64>> {
        let mut uniforms = self.scratch.blocks.uniforms.pop().unwrap_or_default();
        let (outer, was_prior) = (self.held_faults, self.is_in_prior);
        let go_to = |vm: &mut Self, is_prior: bool| {
            if vm.is_in_prior != (is_prior || was_prior) {
                vm.swap_with_prior();
            }
        };
        uniforms.clear();
        for (formula, is_prior) in &plan.uniforms {
            go_to(self, *is_prior);
            self.held_faults = Some(0);
            let value = self.operand(formula);
            uniforms.push((self.held_faults == Some(0)).then_some(value));
        }
        for &(input, is_read_by_all) in plan.cached.iter().filter(|_| refresh != Refresh::Nothing) {
            go_to(self, input.is_prior);
            let is_cheap = self.program.columns[input.index]
                .formula()
                .is_some_and(|body| !self.program.bodies[body].effects.has_loop);
            if refresh == Refresh::All || self.data.caches[input.index].has_few_stale() {
                self.refresh(input.index, is_read_by_all || is_cheap);
            }
        }
        go_to(self, false);
        self.held_faults = outer;
        debug_assert!(self.flow == Flow::Go);
        uniforms
    }

    pub(super) fn shared<'s>(&'s self, plan: &'s Plan, uniforms: &'s [Option<i64>]) -> Shared<'s> {
        Shared {
            program: self.program,
            plan,
            data: [self.data, if self.is_in_prior { self.data } else { self.prior }],
            uniforms,
            reported: &self.out.reported,
            shapes: &self.record.shapes,
            dice: self.dice.key,
            watched: &[],
            kernels: Kernels { is_wide: self.backend == Backend::Blocks },
        }
    }

    /// As many workers as a run over so many rows is worth, which have found nothing yet. Any others follow them.
    pub(super) fn team(&mut self, plan: &Plan, rows: usize, tallies: usize) -> (Vec<Worker>, usize) {
        let blocks = &mut self.scratch.blocks;
        let most = (rows / blocks.rows_per_thread.max(tallies)).min(MOST_WORKERS);
        let (mut team, count) =
            (blocks.teams.pop().unwrap_or_default(), if most > 1 { most.min(threads::count()) } else { 1 });
        team.resize_with(team.len().max(count), Worker::default);
        for Worker { found, .. } in &mut team[..count] {
            found.left.clear();
            found.stores.resize_with(found.stores.len().max(plan.stores.len()), Default::default);
            found.stores[..plan.stores.len()]
                .iter_mut()
                .for_each(|(is_dense, changes)| (*is_dense, _) = (false, changes.clear()));
            found.deferred.resize_with(found.deferred.len().max(plan.deferred.len()), Default::default);
            found.deferred[..plan.deferred.len()]
                .iter_mut()
                .for_each(|it| _ = (it.ids.clear(), it.targets.clear(), it.values.clear()));
            found.tallies.clear();
            found.tallies.resize(tallies, Tally::default());
        }
        (team, count)
    }
}

/// Shares the rows among workers, in order. `columns` are what the sink writes, with a cell for each row.
pub fn run(shared: &Shared<'_>, workers: &mut [Worker], mut columns: Stretches<'_>, sink: Sink<'_>) {
    let rows = shared.ids().len();
    if let [only] = workers {
        return only.run(shared, 0..rows, &mut columns, sink);
    }
    let share = rows.div_ceil(workers.len()).next_multiple_of(BLOCK);
    let mut tasks = SmallVec::<[_; MOST_WORKERS]>::new();
    for (worker, start) in workers.iter_mut().zip((0..rows).step_by(share)) {
        let range = start..rows.min(start + share);
        tasks.push((
            worker,
            Stretches::from_iter(columns.iter_mut().map(|column| column.split_off(range.len()))),
            range,
        ));
    }
    threads::for_each(&mut tasks, |_, (worker, stretches, range)| worker.run(shared, range.clone(), stretches, sink));
}
