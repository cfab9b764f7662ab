//! Runs a `for` that gives each entry of a map a new value, such as a decay of opinions, on blocks of entries.

use super::Job;
use super::lanes::{BLOCK, Rows};
use super::worker::Refresh;
use crate::rules::expr::{Expr, Loop, Op};
use crate::rules::run::{Flow, Vm};

impl Vm<'_> {
    /// Returns false, having changed nothing, if the interpreter must do it.
    pub fn rewrite_entries(&mut self, each: &Loop, expr: &Expr) -> bool {
        let (Op::Cell(column), Some(slot)) = (&expr.args[3].op, expr.args[3].args.first().and_then(Expr::slot)) else {
            return false;
        };
        let Some(index) = self.data.table_of(*column).index_of(self.stack[self.base + slot] as u32) else {
            return false;
        };
        let len = self.data.lists(*column).lanes(index).len();
        if !self.uses_blocks(len / 2) || self.flow != Flow::Go {
            return false;
        }
        let Some(plan) = self.plan_for(Job::of_loop(each), |compiler| compiler.entries(each, expr)) else {
            return false;
        };
        let uniforms = self.prepare(&plan, Refresh::Nothing);
        let (mut team, _) = self.team(&plan, 0, 0);
        let mut values = self.heap.blank();
        let (shared, machine) = (self.shared(&plan, &uniforms), &mut team[0].machine);
        let is_done = self.data.lists(*column).lanes(index).as_chunks().0.chunks(BLOCK).all(|entries| {
            let rows = Rows::Entries(entries);
            machine.run(&shared, &rows, &[], 0);
            match machine.lanes(&shared, &rows, plan.results[0]) {
                super::kernels::Lanes::One(value) => values.lanes.resize(values.lanes.len() + entries.len(), value),
                super::kernels::Lanes::Many(lanes) => values.lanes.extend_from_slice(lanes),
            }
            !machine.has_left
        });
        // It counts the steps that the interpreter would have: its copy, each entry, and closing up after each zero.
        let has_zero = values.lanes.iter().fold(false, |any, &value| any | (value == 0));
        let dropped = values.lanes.iter().enumerate().filter(|(_, value)| has_zero && **value == 0);
        let steps = len / 16 + len / 2 + if has_zero { dropped.map(|(at, _)| (len - 2 * at) / 16).sum() } else { 0 };
        let is_done = is_done && self.has_steps_left(steps as u64) && self.step(steps as u64, expr.span);
        if is_done {
            self.data.edit(self.program, *column, index, |lists| {
                lists.rewrite(index, |lanes| {
                    let entries = lanes.as_chunks_mut::<2>().0;
                    if !has_zero {
                        entries.iter_mut().zip(&values.lanes).for_each(|(entry, &value)| entry[1] = value);
                        return len;
                    }
                    let keep = |kept: usize, (at, &value): (usize, &i64)| {
                        entries[kept] = [entries[at][0], value];
                        kept + usize::from(value != 0)
                    };
                    2 * values.lanes.iter().enumerate().fold(0, keep)
                });
            });
        }
        self.heap.recycle(values);
        self.scratch.blocks.give_back(uniforms, team);
        is_done
    }
}
