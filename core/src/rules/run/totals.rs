//! The quick ways to a stat's totals: adding one modifier to what is known, and adding up many totals at once.
//!
//! [`Vm::total`] is the definition.

use foldhash::HashMap;

use super::{Flow, Vm};
use crate::rules::Backend;
use crate::rules::expr::Op;
use crate::rules::program::{Amount, Applied, Program};

/// The index of a marker's dependent, and the amount that is added to the row's own total, if that is all.
type Touch = (usize, Option<i64>);

/// What the totals keep between runs.
#[derive(Default)]
pub struct Gifts {
    /// By a table's marker and a being: what its coming changes.
    touched: HashMap<(usize, i64), Vec<Touch>>,
    sums: Vec<i64>,
}

fn touched(program: &Program, marker: usize, being: i64) -> Vec<Touch> {
    let dependents = &program.columns[marker].dependents;
    let touch = |(at, dependent): (usize, &crate::rules::program::Dependent)| {
        let formula = program.columns[dependent.column].formula().map(|body| &program.bodies[body].expr.op);
        let total = match formula {
            Some(&Op::Total(total)) if !program.totals[total].counts_stacks => &program.totals[total],
            _ => return Some((at, None)),
        };
        let is_own = dependent.steps.as_ref().is_some_and(Vec::is_empty) && !dependents[..at].contains(dependent);
        match total.amounts[usize::try_from(total.beings.get(being) - 1).ok()?] {
            Amount::Number(amount) if is_own && !total.is_product => Some((at, Some(amount))),
            _ => Some((at, None)),
        }
    };
    dependents.iter().enumerate().filter_map(touch).collect()
}

impl Vm<'_> {
    /// Follows a being's coming to a row, with a sign of 1, or its going, with -1.
    pub(super) fn restat(&mut self, applied: Applied, row: i64, being: i64, sign: i64) {
        let (program, marker, data) = (self.program, applied.marker, &mut *self.data);
        let Some(index) = data.table_of(marker).index_of(row as u32) else { return };
        data.versions[marker] += 1;
        let list = self.scratch.gifts.touched.entry((marker, being)).or_insert_with(|| touched(program, marker, being));
        for &(at, amount) in &*list {
            let dependent = &program.columns[marker].dependents[at];
            // A total at a limit may stand for a sum beyond it.
            let known = amount.and_then(|_| data.caches[dependent.column].get(index));
            let known = known.filter(|&it| it != i64::MIN && it != i64::MAX);
            match known.zip(amount).and_then(|(known, amount)| known.checked_add(amount.checked_mul(sign)?)) {
                Some(total) => {
                    data.caches[dependent.column].values[index] = total;
                    data.spread(program, dependent.column, index, 0);
                }
                None => data.reach(program, marker, dependent, index, 0),
            }
        }
    }

    /// Adds up all the plain totals of a row, and returns the one that is wanted if it is among them.
    pub(super) fn total_with_others(&mut self, wanted: usize, row: i64) -> Option<i64> {
        let program = self.program;
        let table = program.columns[program.totals[wanted].column].table;
        let (own, index) = (&program.tables[table], self.data.index_of(table, row)?);
        let at = own.plain_totals.binary_search(&wanted).ok();
        let at = at.filter(|_| self.backend != Backend::Plain && !self.is_in_prior && self.flow == Flow::Go)?;
        let (mut sums, mut fits) = (std::mem::take(&mut self.scratch.gifts.sums), true);
        sums.clear();
        sums.resize(own.plain_totals.len(), 0);
        // A fault or a limit is left to the totals that really meet it.
        let (held, spent) = (self.held_faults.replace(0), self.spent);
        self.modifiers(
            table,
            row,
            |_| true,
            |_, origin| {
                for &(at, amount) in own.gifts.get(&origin.being).into_iter().flatten() {
                    let (sum, overflows) = sums[at].overflowing_add(amount);
                    (sums[at], fits) = (sum, fits && !overflows);
                }
            },
        );
        let is_right = fits && self.held_faults == Some(0) && self.flow == Flow::Go;
        (self.held_faults, self.spent, self.flow) = (held, spent, Flow::Go);
        for (&total, &sum) in own.plain_totals.iter().zip(&sums).filter(|_| is_right) {
            self.data.caches[program.totals[total].column].put(index, sum);
        }
        let found = is_right.then_some(sums[at]);
        self.scratch.gifts.sums = sums;
        found
    }
}
