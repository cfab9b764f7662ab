//! What a host asks of the rules: formulas, actions, explanations and what it draws.

mod actions;
mod drawing;
mod formulas;
mod previews;
mod stats;
mod why;
mod words;

pub use actions::ACTION_COMMAND;
pub use drawing::Drawing;
pub(super) use formulas::Formulas;
pub(super) use words::Words;

use super::engine::Engine;
use super::program::HOST;
use super::run::{Profile, Time, Vm};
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
        self.enter(store, time, |vm| {
            vm.begin_stage("");
            vm.with_column(column, |values| take(value_type, values))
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
        let (program, knowledge, scratch) = (&*self.program, &*self.knowledge, &mut self.scratch);
        let entry = |index: usize, name, span, (is_on_blocks, obstacle): (bool, Option<(String, Span)>)| {
            let line = |span| {
                Some(knowledge.span_place(span))
                    .filter(|place| place.line > 0)
                    .map_or(String::new(), |place| format!(" ({place:#})"))
            };
            let reason = obstacle.map_or(String::new(), |(why, span)| format!("{why}{}", line(span)));
            let Profile { runs, rows, rows_one_by_one, nanoseconds } = scratch.profiles[index];
            let place = knowledge.span_place(span);
            RuleProfile { name, place, runs, rows, rows_one_by_one, nanoseconds, is_on_blocks, reason }
        };
        let rules = program.order.iter().map(|&rule| {
            let body = &program.bodies[program.rules[rule].body];
            entry(rule, body.key.name.clone(), body.span, scratch.blocks.verdict(program, knowledge, time, rule))
        });
        let machines = program.machines.iter().map(|machine| (machine.memory[0], None));
        let movers = program.movers.iter().map(|mover| (mover.place, Some("moves")));
        let steps = machines.chain(movers).zip(program.rules.len()..).map(|((column, name), index)| {
            let own = &program.columns[column];
            let name = format!("{}.{}", program.tables[own.table].name, name.unwrap_or(&own.name));
            entry(index, name, own.span, (true, None))
        });
        rules.chain(steps).collect()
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
