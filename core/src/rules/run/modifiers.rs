//! Applies and lifts modifiers, and adds up those of a row.

use smallvec::SmallVec;

use super::{TraceEntry, Vm};
use crate::rules::arithmetic::{Math, ONE, narrow};
use crate::rules::expr::{Expr, SELF};
use crate::rules::program::{Amount, Applied, Total};
use crate::rules::types::Type;
use crate::syntax::Span;

/// What a total of `times` holds when there are several, each of which rounds.
pub const SEVERAL: i64 = i64::MIN;

/// A modifier of a row, and where it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub being: i64,
    /// The row that has it, which may be one that a link brings.
    pub table: usize,
    pub row: i64,
    /// The column of the `modified by` that names it, or else its row among the applied ones.
    pub by: Result<usize, u32>,
}

impl Vm<'_> {
    /// The ids of a being's stacks on a row, oldest first.
    pub(super) fn stacks(&mut self, table: usize, row: i64, being: i64) -> impl Iterator<Item = i64> {
        let found = self.program.tables[table].applied.zip(self.data.index_of(table, row));
        found.into_iter().for_each(|(applied, index)| _ = self.data.linked(self.program, applied.row, index));
        let data = &*self.data;
        found.into_iter().flat_map(move |(applied, index)| {
            data.links[applied.row]
                .rows(index)
                .iter()
                .map(|&id| i64::from(id))
                .filter(move |&id| data.read(applied.being, id) == being)
        })
    }

    pub(super) fn apply(&mut self, table: usize, row: i64, being: i64, ticks: i64, span: Span) {
        let Some(applied) = self.program.tables[table].applied.filter(|_| being != 0 && self.alive(table, row) != 0)
        else {
            return;
        };
        self.traced(|_| TraceEntry::Apply { table, row, being, ticks });
        let until = if ticks == 0 { 0 } else { self.time.tick.saturating_add(ticks) };
        let most = self.program.stacking.as_ref().map_or(0, |most| most.get(being)).max(1) as usize;
        let all = self.data.index_of(table, row).map_or(0, |it| self.data.linked(self.program, applied.row, it).len());
        let stacks: SmallVec<[_; 8]> =
            if all < most { SmallVec::new() } else { self.stacks(table, row, being).collect() };
        let is_full = stacks.len() >= most;
        // One that lasts has 0, which becomes the latest.
        let first = stacks
            .iter()
            .copied()
            .filter(|_| is_full)
            .min_by_key(|&id| (self.data.read(applied.until, id) as u64).wrapping_sub(1));
        let trace = self.trace.take();
        let id = first.unwrap_or_else(|| self.add_row(applied.table, &[], 0, span));
        for (column, value) in [(applied.row, row), (applied.being, being), (applied.until, until)] {
            self.set(column, id, value, span);
        }
        self.trace = trace;
        if first.is_none() && id != 0 {
            self.restat(applied, row, being, 1);
        }
    }

    pub(super) fn lift(&mut self, table: usize, row: i64, being: i64) {
        let stacks: SmallVec<[_; 8]> = self.stacks(table, row, being).collect();
        if !stacks.is_empty() {
            self.traced(|_| TraceEntry::Lift { table, row, being });
        }
        let applied = self.program.tables[table].applied;
        applied.into_iter().for_each(|applied| stacks.iter().for_each(|&id| self.lapse(applied, id)));
    }

    pub(super) fn lapse(&mut self, applied: Applied, id: i64) {
        let [row, being] = [applied.row, applied.being].map(|column| self.data.read(column, id));
        self.drop_hidden(applied.table, id);
        self.restat(applied, row, being, -1);
    }

    /// Gives `take` each modifier of a row whose being is `wanted`.
    #[inline]
    pub fn modifiers(
        &mut self,
        table: usize,
        row: i64,
        wanted: impl Fn(i64) -> bool,
        mut take: impl FnMut(&mut Self, Origin),
    ) {
        let (program, mut at) = (self.program, 0);
        let mut rows = SmallVec::<[(usize, i64); 8]>::from_slice(&[(table, row)]);
        while let Some(&(table, row)) = rows.get(at) {
            at += 1;
            let Some(index) = self.data.index_of(table, row) else { continue };
            if let Some(applied) = program.tables[table].applied {
                for at in 0..self.data.linked(program, applied.row, index).len() {
                    let id = self.data.links[applied.row].rows(index)[at];
                    let being = self.data.read(applied.being, id.into());
                    if wanted(being) {
                        take(self, Origin { being, table, row, by: Err(id) });
                    }
                }
            }
            for line in program.tables[table].modified_by.iter().filter(|line| line.constant.is_none_or(&wanted)) {
                if line.condition.is_some_and(|condition| self.derived(condition, row) == 0) {
                    continue;
                }
                let (ty, value) = (&program.columns[line.value].ty, self.value(line.value, row));
                let is_list = matches!(ty, Type::List(_));
                for at in 0..if is_list { self.lanes(value).len() } else { 1 } {
                    match (if is_list { self.lanes(value)[at] } else { value }, ty.links()[0]) {
                        (linked, Some(table))
                            if linked != 0
                                && self.step(rows.len() as u64 / 8, program.columns[line.value].span)
                                && !rows.contains(&(table, linked)) =>
                        {
                            rows.push((table, linked))
                        }
                        (being, None) if wanted(being) => take(self, Origin { being, table, row, by: Ok(line.value) }),
                        _ => {}
                    }
                }
            }
        }
    }

    /// The same for those that a total has an amount for.
    #[inline]
    pub fn modifiers_of(&mut self, total: &Total, row: i64, take: impl FnMut(&mut Self, Origin)) {
        self.modifiers(self.program.columns[total.column].table, row, |being| total.beings.get(being) != 0, take);
    }

    /// What one modifier gives a row.
    #[inline]
    pub fn amount(&mut self, total: &Total, being: i64, row: i64) -> i64 {
        match total.amounts[total.beings.get(being) as usize - 1] {
            Amount::Number(number) => number,
            Amount::Formula(column) => self.derived(column, row),
        }
    }

    #[inline(never)]
    pub(super) fn total(&mut self, index: usize, span: Span) -> i64 {
        let (total, row) = (&self.program.totals[index], self.stack[self.base + SELF]);
        if let Some(sum) = self.total_with_others(index, row) {
            return sum;
        }
        let (mut sum, mut count) = (0i128, 0);
        self.modifiers_of(total, row, |vm, origin| {
            (sum, count) = (sum + i128::from(vm.amount(total, origin.being, row)), count + 1)
        });
        match count {
            0 if total.is_product => ONE,
            2.. if total.is_product => SEVERAL,
            _ => self.checked(narrow(sum), span),
        }
    }

    pub(super) fn times(&mut self, total: usize, expr: &Expr) -> i64 {
        let [value, factor] = self.operands(expr);
        if factor != SEVERAL {
            return self.checked(Math::MultiplyFixed.apply(value, factor), expr.span);
        }
        let (total, row, mut beings) = (&self.program.totals[total], self.stack[self.base + SELF], self.heap.blank());
        self.modifiers_of(total, row, |_, origin| beings.lanes.push(origin.being));
        beings.lanes.sort_unstable();
        let product = beings.lanes.iter().fold(value, |value, &being| {
            let factor = self.amount(total, being, row);
            self.checked(Math::MultiplyFixed.apply(value, factor), expr.span)
        });
        self.heap.recycle(beings);
        product
    }
}
