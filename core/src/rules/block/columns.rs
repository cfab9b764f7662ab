//! Works out a whole derived column on blocks, or the costs of a route.

use smallvec::smallvec;

use super::Job;
use super::kernels::{Lanes, each_set};
use super::lanes::{BLOCK, Rows, Stretch};
use super::plan::Plan;
use super::worker::{self, Finished, Found, Refresh};
use crate::rules::expr::{Expr, Loop, LoopKind, Op, SELF, Source};
use crate::rules::program::GLOBALS;
use crate::rules::run::{Flow, Vm};

fn copy_results(block: &Finished<'_>, stretches: &mut [Stretch<'_>], _: &mut Found) {
    if let ([Stretch::Wide(cells)], Rows::Run(run)) = (stretches, block.rows) {
        let cells = &mut cells[run.start - block.start..run.end - block.start];
        match block.lanes(block.shared.plan.results[0]) {
            Lanes::One(value) => cells.fill(value),
            Lanes::Many(values) => cells.copy_from_slice(values),
        }
    }
}

fn tally(kind: LoopKind, block: &Finished<'_>, found: &mut Found) {
    let [values, targets] = block.shared.plan.results.map(|register| block.lanes(register));
    let (is_sum, len) = (matches!(kind, LoopKind::Sum | LoopKind::Average | LoopKind::Count), block.rows.len());
    match (values, targets) {
        (Lanes::Many(values), Lanes::Many(targets)) if is_sum && block.shared.kernels.count(block.mask, len) == len => {
            values
                .iter()
                .zip(targets)
                .for_each(|(&value, &target)| found.tallies[target as usize].add(LoopKind::Sum, value));
        }
        (Lanes::Many(values), Lanes::One(target)) if block.shared.kernels.count(block.mask, len) == len => {
            found.tallies[target as usize].add_all(kind, values);
        }
        _ => each_set(block.mask, len, |lane| found.tallies[targets.at(lane) as usize].add(kind, values.at(lane))),
    }
}

impl Vm<'_> {
    /// Fills `out` with a formula's value for each row, and gives `take_left` the index of each that it has not.
    fn fill(
        &mut self,
        plan: &Plan,
        argument: i64,
        out: &mut [i64],
        mut take_left: impl FnMut(&mut Self, &mut [i64], usize),
    ) {
        let (base, outer) = (self.reserve(2), self.base);
        (self.base, self.stack[base + 1]) = (base, argument);
        let uniforms = self.prepare(plan, Refresh::All);
        (self.base, self.top) = (outer, base);
        let (mut team, count) = self.team(plan, out.len(), 0);
        worker::run(&self.shared(plan, &uniforms), &mut team[..count], smallvec![Stretch::Wide(out)], &copy_results);
        team[..count]
            .iter()
            .flat_map(|worker| &worker.found.left)
            .for_each(|&index| take_left(self, out, index as usize));
        self.scratch.blocks.give_back(uniforms, team);
    }

    /// Makes a cached column fresh, but for the rows that are left over. Returns false if it is not for blocks.
    pub fn fill_on_blocks(&mut self, column: usize) -> bool {
        let (own, Some(index), Flow::Go) =
            (&self.program.columns[column], self.program.columns[column].formula(), self.flow)
        else {
            return false;
        };
        if let (Op::Loop(each), expr) = (&self.program.bodies[index].expr.op, &self.program.bodies[index].expr) {
            return self.total_on_blocks(column, each, expr);
        }
        let is_wanted = self.uses_blocks(self.data.tables[own.table].ids().len());
        let Some(plan) =
            is_wanted.then(|| self.plan_for(Job::Column(column), |compiler| compiler.formula(index))).flatten()
        else {
            return false;
        };
        // The rows that it left over would lose the values that they have.
        if plan.obstacle.is_some() && self.data.caches[column].fresh > 0 {
            return false;
        }
        let (mut values, mut left) =
            (std::mem::take(&mut self.data.caches[column].values), self.scratch.spare_ids.pop().unwrap_or_default());
        left.clear();
        self.fill(&plan, 0, &mut values, |_, _, index| left.push(index as u32));
        self.data.caches[column].values = values;
        self.data.refilled(self.program, column, &left);
        self.scratch.spare_ids.push(left);
        true
    }

    /// Makes the listed stale values of a cached column fresh, but for those that are left over.
    pub fn patch_on_blocks(&mut self, column: usize) {
        let (own, cache) = (&self.program.columns[column], &self.data.caches[column]);
        let is_wanted = cache.is_listed && self.uses_blocks(2 * cache.stale.len()) && self.flow == Flow::Go;
        let body = own.formula().filter(|&body| is_wanted && !self.program.bodies[body].effects.has_loop);
        let Some(plan) = body.and_then(|body| self.plan_for(Job::Column(column), |it| it.formula(body))) else {
            return;
        };
        let (uniforms, (mut team, _)) = (self.prepare(&plan, Refresh::Few), self.team(&plan, 0, 0));
        let (mut indexes, machine) = (self.scratch.spare_ids.pop().unwrap_or_default(), &mut team[0].machine);
        let (stale, table) = (&self.data.caches[column].stale, &self.data.tables[own.table]);
        indexes.clear();
        indexes.extend(stale.iter().filter_map(|&id| table.index_of(id)).map(|index| index as u32));
        for indexes in indexes.chunks(BLOCK) {
            let (shared, rows) = (self.shared(&plan, &uniforms), Rows::Picked(indexes));
            machine.run(&shared, &rows, &[], 0);
            machine.buffer(&shared, &rows, plan.results[0]);
            let found = indexes.iter().zip(&machine.buffers[plan.results[0]]).zip(&machine.left);
            for ((&index, &value), _) in found.filter(|(_, is_left)| **is_left == 0) {
                self.data.caches[column].put(index as usize, value);
            }
        }
        self.scratch.spare_ids.push(indexes);
        self.scratch.blocks.give_back(uniforms, team);
    }

    /// One pass over the rows that a total goes over.
    fn total_on_blocks(&mut self, column: usize, each: &Loop, expr: &Expr) -> bool {
        use LoopKind::*;
        let table = self.program.columns[column].table;
        let source = match each.source {
            Source::Table(source) if table == GLOBALS => source,
            Source::Linked(link) if expr.args[3].slot() == Some(SELF) => self.program.columns[link].table,
            _ => return false,
        };
        let (rows, targets) = (self.data.tables[source].ids().len(), self.data.tables[table].ids().len());
        let is_wanted = self.uses_blocks(rows) && matches!(each.kind, Sum | Average | Min | Max | Any | All | Count);
        let Some(plan) =
            is_wanted.then(|| self.plan_for(Job::Column(column), |compiler| compiler.total(each, expr))).flatten()
        else {
            return false;
        };
        let uniforms = self.prepare(&plan, Refresh::All);
        let (mut team, count) = self.team(&plan, rows, targets);
        worker::run(&self.shared(&plan, &uniforms), &mut team[..count], Default::default(), &|block, _, found| {
            tally(each.kind, block, found)
        });
        let mut left = self.scratch.spare_ids.pop().unwrap_or_default();
        left.clear();
        for &index in team[..count].iter().flat_map(|worker| &worker.found.left) {
            let target =
                if let Source::Linked(link) = each.source { self.data.cells(link).lane(index as usize) } else { 1 };
            left.extend(self.data.index_of(table, target).map(|target| target as u32));
        }
        for target in 0..targets {
            let mut total = team[0].found.tallies[target];
            team[1..count].iter().for_each(|worker| total.merge(each.kind, worker.found.tallies[target]));
            match total.result(each) {
                Ok(value) => self.data.caches[column].values[target] = value,
                Err(_) => left.push(target as u32),
            }
        }
        self.data.refilled(self.program, column, &left);
        self.scratch.spare_ids.push(left);
        self.scratch.blocks.give_back(uniforms, team);
        true
    }

    /// The value of a host's condition for each row of its table. The rows share the limits of one turn.
    pub fn evaluate_filter(&mut self, body: &crate::rules::program::Body, out: &mut [i64]) {
        let one = |vm: &mut Self, out: &mut [i64], index: usize| {
            vm.dice.row = vm.data.tables[body.table.unwrap_or(GLOBALS)].ids()[index];
            out[index] = if vm.flow == Flow::Go { vm.run_for(body, vm.dice.row.into()) } else { 0 };
        };
        let compile = || super::Compiler::new(self.program, self.knowledge, self.time).formula_of(body).ok();
        match self.uses_blocks(out.len()).then(compile).flatten() {
            Some(plan) => self.fill(&plan, 0, out, one),
            None => (0..out.len()).for_each(|index| one(self, out, index)),
        }
    }

    /// The value of a body for each row of its table, with any faults reported.
    pub fn evaluate_all(&mut self, body: usize, argument: i64, out: &mut [i64]) {
        let (own, outer) = (&self.program.bodies[body], self.dice.row);
        let one = |vm: &mut Self, out: &mut [i64], index: usize| {
            vm.dice.row = vm.data.tables[own.table.unwrap_or(GLOBALS)].ids()[index];
            out[index] = vm.run_apart(own, vm.dice.row.into(), argument);
        };
        match (self.uses_blocks(out.len()) && self.flow == Flow::Go)
            .then(|| self.plan_for(Job::Body(body), |compiler| compiler.formula(body)))
            .flatten()
        {
            Some(plan) => self.fill(&plan, argument, out, one),
            None => (0..out.len()).for_each(|index| one(self, out, index)),
        }
        self.dice.row = outer;
    }
}
