//! Runs a rule that must go row by row, with blocks to pass over the rows that its `where` refuses.
//!
//! What a block has found holds until a turn writes something. The rest of the block is then judged again.

use std::ops::Range;

use super::Job;
use super::lanes::{BLOCK, Rows};
use super::plan::Plan;
use super::worker::Refresh;
use crate::rules::run::{Flow, Vm};

/// With more rows than this still to pass in a block, judging it again after each would gain nothing.
const FEW: usize = 4;

impl Vm<'_> {
    /// Returns how many rows had a turn, or nothing if blocks cannot judge the rule's `where`.
    pub fn run_sieved(&mut self, rule: usize, table: usize) -> Option<usize> {
        let (body, end) = (self.program.rules[rule].body, self.data.order(table).ids.len());
        let plan = self.uses_blocks(end).then(|| self.plan_for(Job::Sieve(rule), |it| it.condition(body))).flatten()?;
        let (mut passing, mut start, mut turns) = (self.scratch.spare_ids.pop().unwrap_or_default(), 0, 0);
        let mut turn = |vm: &mut Self, at: usize| {
            turns += 1;
            vm.turn(body, table, vm.data.orders[table].ids[at])
        };
        while start < end && self.flow == Flow::Go {
            let run = start..end.min(start + BLOCK);
            self.sieve(&plan, run.clone(), &mut passing);
            start = run.end;
            let had_written = std::mem::take(&mut self.data.has_written);
            let writer = passing.iter().position(|&at| !turn(self, at as usize) || self.data.has_written);
            self.data.has_written |= had_written;
            match writer.filter(|_| self.flow == Flow::Go).map(|it| (passing[it] as usize + 1, passing.len() - it)) {
                Some((next, ..=FEW)) => start = next,
                Some((next, _)) => _ = (next..run.end).all(|at| turn(self, at)),
                None => {}
            }
        }
        self.scratch.spare_ids.push(passing);
        Some(turns)
    }

    /// Of some positions in the table's order, lists those whose rows pass or are left over.
    fn sieve(&mut self, plan: &Plan, run: Range<usize>, passing: &mut Vec<u32>) {
        let uniforms = self.prepare(plan, if run.start == 0 { Refresh::All } else { Refresh::Nothing });
        let (mut team, _) = self.team(plan, 0, 0);
        let (table, order, mut indexes) = (&self.data.tables[plan.table], &self.data.orders[plan.table], [0; BLOCK]);
        passing.clear();
        let rows = if order.is_stored_so {
            passing.extend(run.start as u32..run.end as u32);
            Rows::Run(run)
        } else {
            for (at, index) in run.filter_map(|at| Some((at, table.index_of(order.ids[at])?))) {
                indexes[passing.len()] = index as u32;
                passing.push(at as u32);
            }
            Rows::Picked(&indexes[..passing.len()])
        };
        if !passing.is_empty() {
            let (shared, machine) = (self.shared(plan, &uniforms), &mut team[0].machine);
            machine.run(&shared, &rows, &[], 0);
            machine.buffer(&shared, &rows, plan.results[0]);
            let mut verdicts = machine.buffers[plan.results[0]].iter().zip(&machine.left);
            passing.retain(|_| verdicts.next().is_some_and(|(passes, is_left)| passes | is_left != 0));
        }
        self.scratch.blocks.give_back(uniforms, team);
    }
}
