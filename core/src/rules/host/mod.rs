//! What a host asks of the rules: formulas, actions, explanations and what it draws.

mod actions;
mod drawing;
mod formulas;
mod pages;
mod previews;
mod stats;
mod watching;
mod why;
mod words;

pub use actions::ACTION_COMMAND;
pub use drawing::Drawing;
pub(super) use formulas::Formulas;
pub use pages::Page;
pub use watching::CellWrites;
pub(super) use words::Words;

use super::block::FEWEST_ROWS;
use super::engine::Engine;
use super::program::{HOST, Program};
use super::run::{Profile, Time, Vm};
use super::stack::{is_deep, with_stack};
use super::value::ValueType;
use crate::base::{Place, Result, names};
use crate::syntax::Span;
use crate::table::Store;
use crate::{error, refuse};

/// What one rule has cost since the profile was last cleared. A hook counts for the rule that raised it.
#[derive(Clone, Debug)]
pub struct RuleProfile {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub place: Place,
    /// How often it ran.
    pub runs: u64,
    /// How many rows it was given in all.
    pub rows: u64,
    /// How many of those went one by one, and not on blocks.
    pub rows_one_by_one: u64,
    /// Its time, while rules were timed.
    pub nanoseconds: u64,
    /// Whether it runs on blocks, for at least some of its rows.
    pub is_on_blocks: bool,
    /// Why it does not, or why some rows do not. Empty if all can.
    pub reason: String,
}

impl Engine {
    fn find_column(&self, table: &str, name: &str) -> Result<usize> {
        let own = &self.program.tables[self.find_table(table)?];
        own.names.find(name, HOST).ok_or_else(|| {
            error!(NotFound, "`{}` has no column `{name}`{}", own.name, names::hint(name, own.names.visible(HOST)))
        })
    }

    /// Gives `take` the values of a column of numbers or ids, stored or derived, in the order that its rows lie in.
    pub fn read_column<R>(
        &mut self,
        store: &Store,
        time: &Time,
        table: &str,
        name: &str,
        take: impl FnOnce(ValueType, &[i64]) -> R,
    ) -> Result<R> {
        let column = self.find_column(table, name)?;
        let ty = &self.program.columns[column].ty;
        let value_type = if let super::types::Type::State(_) = ty { ValueType::Int } else { ty.value_type() };
        if matches!(value_type, ValueType::Text | ValueType::List | ValueType::Map) {
            refuse!(WrongType, "`{name}` holds no numbers or ids; ask for it with a formula");
        }
        let depth = self.program.columns[column].formula().map_or(0, |body| self.program.bodies[body].effects.depth);
        self.lend_tables(store, time, |vm| {
            vm.begin_stage("");
            match is_deep(depth) {
                true => take(value_type, &with_stack(depth, || vm.with_column(column, <[i64]>::to_vec))),
                false => vm.with_column(column, |values| take(value_type, values)),
            }
        })
    }

    /// Times the rules by a clock that counts nanoseconds, or stops doing so. Either clears the profile.
    pub fn set_timer(&mut self, timer: Option<fn() -> u64>) {
        self.scratch.timer = timer;
        self.scratch.profiles.fill(Default::default());
    }

    /// Each rule that is no hook, in the order that they run, and then the steps of each machine and of each
    /// table's movers.
    pub fn profile(&mut self, time: &Time) -> Vec<RuleProfile> {
        with_stack(self.depth, || self.list_profiles(time))
    }

    fn list_profiles(&mut self, time: &Time) -> Vec<RuleProfile> {
        let (program, knowledge, scratch) = (&*self.program, &*self.knowledge, &mut self.scratch);
        let entry = |index: usize| {
            let Profile { runs, rows, rows_one_by_one, nanoseconds } = scratch.profiles[index];
            let is_rule = index < program.rules.len();
            let verdict = if is_rule { scratch.blocks.verdict(program, knowledge, time, index) } else { (true, None) };
            let (is_on_blocks, reason) = match verdict {
                (true, _) if rows > 0 && rows_one_by_one == rows && rows < runs * FEWEST_ROWS as u64 => {
                    (false, format!("its table has fewer than {FEWEST_ROWS} rows"))
                }
                (is_on_blocks, Some((why, span))) => match knowledge.span_place(span) {
                    place if place.line > 0 => (is_on_blocks, format!("{why} ({place:#})")),
                    _ => (is_on_blocks, why),
                },
                (_, None) if rows_one_by_one > 0 => {
                    (true, format!("it met a new fault, or its table had fewer than {FEWEST_ROWS} rows"))
                }
                (_, None) => (true, String::new()),
            };
            let (_, name, span) = program.job(index);
            let place = knowledge.span_place(span);
            RuleProfile { name, place, runs, rows, rows_one_by_one, nanoseconds, is_on_blocks, reason }
        };
        let steps = (program.rules.len()..).take(program.machines.len() + program.movers.len());
        program.order.iter().copied().chain(steps).map(entry).collect()
    }
}

impl Program {
    /// The kind, the name and the declaration of a rule, a machine or a mover, by its index among the profiles.
    fn job(&self, index: usize) -> (&'static str, String, Span) {
        let Some(step) = index.checked_sub(self.rules.len()) else {
            let body = &self.bodies[self.rules[index].body];
            return ("rule", body.key.name.clone(), body.span);
        };
        let (kind, column, name) = match self.machines.get(step) {
            Some(machine) => ("machine", machine.memory[0], &*self.columns[machine.memory[0]].name),
            None => ("move", self.movers[step - self.machines.len()].place, "moves"),
        };
        let column = &self.columns[column];
        (kind, format!("{}.{name}", self.tables[column.table].name), column.span)
    }
}

impl Vm<'_> {
    fn with_column<R>(&mut self, column: usize, take: impl FnOnce(&[i64]) -> R) -> R {
        let own = &self.program.columns[column];
        if own.is_cached() {
            self.derive_all(column);
            return take(&self.data.caches[column].values);
        }
        let mut list = self.heap.blank();
        list.lanes.resize(self.data.tables[own.table].ids().len(), 0);
        match own.formula() {
            Some(body) => self.evaluate_all(body, 0, &mut list.lanes),
            None => self.data.cells(column).load(0, &mut list.lanes),
        }
        let result = take(&list.lanes);
        self.heap.recycle(list);
        result
    }

    /// Refuses a row that is not there.
    fn require_row(&self, table: usize, row: u32) -> Result<i64> {
        match self.alive(table, row.into()) {
            0 => refuse!(NotFound, "`{}` has no row {row}", self.program.tables[table].name),
            row => Ok(row),
        }
    }
}
