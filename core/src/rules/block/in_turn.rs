//! Runs a rule whose rows depend on each other, such as those that take from a shared stock.
//!
//! Only the instructions between its reads and its writes of shared cells go row by row. Those before and after them
//! run on the whole block. A block that meets a fault is taken back, and given to the interpreter.

use std::ops::Range;

use super::Job;
use super::kernels::{Kernels, Lanes, each_set};
use super::lanes::{BLOCK, Machine, Rows};
use super::plan::{Code, Instruction, Plan, TRUE};
use super::worker::Refresh;
use crate::rules::Backend;
use crate::rules::arithmetic::{mul_div, toward};
use crate::rules::run::{Vm, lane};
use crate::table::Cells;

/// A column, an index, and what was there.
pub type Undo = (usize, usize, i64);

impl Plan {
    /// Puts the instructions in three runs, of which the second goes row by row. Returns false if it cannot.
    pub fn split(&mut self) -> bool {
        let is_shared = |code| matches!(code, Code::ReadInTurn(..) | Code::WriteInTurn(_));
        let (count, all) = (self.instructions.len(), &mut self.instructions);
        let (mut is_late, mut is_needed) = (vec![false; count], vec![false; count]);
        for (at, instruction) in all.iter().enumerate() {
            is_late[at] = is_shared(instruction.code) || instruction.operands.iter().any(|&value| is_late[value]);
        }
        for (at, instruction) in all.iter().enumerate().rev() {
            is_needed[at] |= is_shared(instruction.code);
            if is_needed[at] {
                instruction.operands.iter().for_each(|&value| is_needed[value] = true);
            }
        }
        let run = |at: usize| if is_late[at] { 2 - usize::from(is_needed[at]) } else { 0 };
        let (mut order, mut places) = (Vec::from_iter(0..count), vec![0; count]);
        order.sort_by_key(|&at| run(at));
        order.iter().enumerate().for_each(|(place, &at)| places[at] = place);
        let moved = |&at: &usize| {
            let Instruction { operands, mask, .. } = all[at];
            // With a mask that is not known yet, a fault in any row counts.
            let mask = if run(at) == 1 || run(mask) > run(at) { TRUE } else { places[mask] };
            Instruction { operands: operands.map(|value| places[value]), mask, ..all[at] }
        };
        *all = order.iter().map(moved).collect();
        let [start, end] = [1, 2].map(|first| order.partition_point(|&at| run(at) < first));
        self.in_turn = Some(start..end);
        self.outputs().for_each(|value| *value = places[*value]);
        self.instructions[start..end].iter().all(|instruction| {
            use Code::*;
            is_shared(instruction.code)
                || matches!(instruction.code, Math(_) | MulDiv | Toward | Select | And | AndNot | Lookup(_))
        })
    }
}

impl Vm<'_> {
    /// Returns false, having done nothing, if the rule is only for the interpreter.
    pub fn run_in_turn(&mut self, rule: usize, table: usize) -> bool {
        let is_wanted = self.uses_blocks(self.data.tables[table].ids().len());
        let Some(plan) = is_wanted.then(|| self.plan_for(Job::InTurn(rule), |it| it.rule_in_turn(rule))).flatten()
        else {
            return false;
        };
        let (uniforms, (mut team, _)) = (self.prepare(&plan, Refresh::All), self.team(&plan, 0, 0));
        let (mut picked, order) = (self.scratch.spare_ids.pop().unwrap_or_default(), self.data.order(table));
        let (end, is_stored_so) = (order.ids.len(), order.is_stored_so);
        for run in (0..end).step_by(BLOCK).map(|first| first..end.min(first + BLOCK)) {
            picked.clear();
            let ids = self.data.orders[table].ids[run.clone()].iter().filter(|_| !is_stored_so);
            picked.extend(ids.filter_map(|&id| self.data.tables[table].index_of(id)).map(|index| index as u32));
            let rows = if is_stored_so { Rows::Run(run.clone()) } else { Rows::Picked(&picked) };
            if !self.block_in_turn(&plan, &uniforms, &mut team[0].machine, &rows)
                && !run
                    .into_iter()
                    .all(|at| self.turn(self.program.rules[rule].body, table, self.data.orders[table].ids[at]))
            {
                break;
            }
        }
        self.scratch.spare_ids.push(picked);
        self.scratch.blocks.give_back(uniforms, team);
        true
    }

    fn block_in_turn(&mut self, plan: &Plan, uniforms: &[Option<i64>], machine: &mut Machine, rows: &Rows<'_>) -> bool {
        let (Range { start, end }, shared) = (plan.in_turn.clone().unwrap_or_default(), self.shared(plan, uniforms));
        machine.begin(plan);
        machine.run_part(&shared, rows, 0..start, (&[], 0));
        if machine.has_left {
            return false;
        }
        for instruction in &plan.instructions[start..end] {
            instruction.operands.iter().for_each(|&register| machine.buffer(&shared, rows, register));
            machine.buffer(&shared, rows, instruction.register);
        }
        let mut undo = std::mem::take(&mut self.scratch.blocks.undo);
        let has_no_fault =
            self.take_rows(plan, &plan.instructions[start..end], &mut machine.buffers, rows.len(), &mut undo);
        let shared = self.shared(plan, uniforms);
        machine.run_part(&shared, rows, end..plan.instructions.len(), (&[], 0));
        let is_done = has_no_fault && !machine.has_left;
        plan.stores.iter().map(|store| store.1).chain([plan.mask]).for_each(|it| machine.buffer(&shared, rows, it));
        for &(column, value) in plan.stores.iter().filter(|_| is_done) {
            self.store_block(column, rows, &machine.buffers[value], &machine.buffers[plan.mask]);
        }
        let wrong = undo.drain(..).rev().take_while(|_| !is_done);
        wrong.for_each(|(column, index, before)| self.data.write(self.program, column, index, before));
        self.scratch.blocks.undo = undo;
        is_done
    }

    /// Runs some instructions for one row after another. Returns false at a fault that is still to be reported.
    #[expect(clippy::needless_range_loop, reason = "a row is a lane of every buffer")]
    fn take_rows(
        &mut self,
        plan: &Plan,
        instructions: &[Instruction],
        buffers: &mut [Vec<i64>],
        rows: usize,
        undo: &mut Vec<Undo>,
    ) -> bool {
        for row in 0..rows {
            for instruction in instructions {
                let operand = |at: usize| buffers[instruction.operands[at]][row];
                let a = operand(0);
                let outcome = match instruction.code {
                    Code::ReadInTurn(..) if a < 0 => Ok(0),
                    Code::ReadInTurn(column, _) => Ok(lane(self.data.cells(column), a as usize)),
                    Code::Math(math) => math.apply(a, operand(1)),
                    Code::WriteInTurn(column) => {
                        if a >= 0 && operand(2) != 0 {
                            undo.push((
                                column,
                                a as usize,
                                self.data.replace(self.program, column, a as usize, operand(1)),
                            ));
                        }
                        continue;
                    }
                    Code::MulDiv => mul_div(a, operand(1), operand(2)),
                    Code::Toward => Ok(toward(a, operand(1), operand(2))),
                    Code::Select => Ok(operand(if a != 0 { 1 } else { 2 })),
                    Code::And => Ok(a & operand(1) & 1),
                    Code::AndNot => Ok(a & !operand(1) & 1),
                    Code::Lookup(lookup) => Ok(plan.lookups[lookup].get(a)),
                    _ => unreachable!("`split` has refused the others"),
                };
                buffers[instruction.register][row] = match outcome {
                    Ok(value) => value,
                    Err(undefined) if self.out.reported.contains(&instruction.span) => undefined.value(),
                    Err(_) => return false,
                };
            }
        }
        true
    }

    fn store_block(&mut self, column: usize, rows: &Rows<'_>, values: &[i64], mask: &[i64]) {
        let (kernels, mask) = (Kernels { is_wide: self.backend == Backend::Blocks }, Lanes::Many(&mask[..rows.len()]));
        match (rows, self.data.cells_mut(column)) {
            (Rows::Run(run), Cells::Wide(cells)) if !self.program.columns[column].is_watched => {
                kernels.store(&mut cells.edit()[run.clone()], Lanes::Many(values), mask, |lane| lane);
            }
            _ => each_set(mask, rows.len(), |at| self.data.write(self.program, column, rows.index(at), values[at])),
        }
    }
}
