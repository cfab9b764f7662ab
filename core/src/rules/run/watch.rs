//! Watches stored cells, and notes each change with its cause.
//!
//! A change is found by comparing a cell with its last known value. The interpreter asks for that after each statement
//! that may write and at the end of each cause, so a write on any fast path still counts for the right rule.

use std::collections::VecDeque;
use std::sync::Arc;

use super::heap::cell_handle;
use super::{Vm, entry};
use crate::rules::Value;
use crate::rules::analysis::{Access, Effects, Use};
use crate::rules::program::ColumnKind;
use crate::syntax::Span;

/// The most items of lists and maps that the kept writes hold together.
const MOST_ITEMS: usize = 1 << 22;

/// A stored cell, or one key of a stored map. Its row need not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchedCell {
    /// The formula that named it.
    pub label: String,
    pub column: usize,
    pub row: i64,
    pub key: Option<i64>,
}

/// What is running when a cell changes.
#[derive(Clone, Debug)]
pub enum Cause {
    /// A rule, a machine or a mover, by its index among the profiles.
    Job(usize),
    Action(usize),
    /// A scheduled call of this body.
    Call(usize),
    /// The deadline of a choice.
    Deadline(usize),
    /// A host's statements.
    Execute(Arc<str>),
}

#[derive(Debug)]
pub struct Write {
    /// The index among the watched cells.
    pub cell: usize,
    pub tick: i64,
    /// The outermost and the innermost cause, if there are that many. The host's own write has none.
    pub via: Option<Cause>,
    pub cause: Option<Cause>,
    /// The statement, if one is known.
    pub span: Option<Span>,
    /// `Nothing` stands for a row that is not there.
    pub before: Value,
    pub after: Value,
}

#[derive(Debug, Default)]
pub struct Watch {
    /// Each with its last known value.
    pub cells: Vec<(WatchedCell, Value)>,
    /// The tick of the last run. A write by the host since then counts for that tick.
    pub tick: i64,
    /// How many writes are kept. Older ones are only counted, in `omitted`.
    pub capacity: usize,
    pub omitted: u64,
    writes: VecDeque<Write>,
    items: usize,
    /// Outermost first, each with whether the run was traced when it began.
    causes: Vec<(Cause, bool)>,
}

impl Write {
    fn items(&self) -> usize {
        let count = |value: &Value| match value {
            Value::List(items) => items.len(),
            Value::Map(entries) => 2 * entries.len(),
            Value::Text(text) => text.len() / size_of::<Value>(),
            _ => 0,
        };
        count(&self.before) + count(&self.after)
    }
}

impl Watch {
    pub fn take_writes(&mut self) -> VecDeque<Write> {
        self.items = 0;
        std::mem::take(&mut self.writes)
    }

    fn keep(&mut self, write: Write) {
        self.items += write.items();
        while (self.writes.len() >= self.capacity || self.items > MOST_ITEMS)
            && let Some(oldest) = self.writes.pop_front()
        {
            (self.items, self.omitted) = (self.items - oldest.items(), self.omitted + 1);
        }
        self.writes.push_back(write);
    }
}

impl Vm<'_> {
    /// A watched run is traced too, which keeps it off the fast paths. Only a preview keeps the trace.
    pub fn is_previewing(&self) -> bool {
        self.trace.is_some() && self.watch.is_none()
    }

    /// Begins a run that changes the game, and notes what the host has written since the last.
    #[inline]
    pub fn begin_watching(&mut self) {
        if self.scratch.watch.is_some() {
            (self.watch, self.trace) = (self.scratch.watch.take(), Some(Vec::new()));
            self.compare(None, None);
            self.watch.iter_mut().for_each(|watch| watch.tick = self.time.tick);
        }
    }

    #[inline]
    pub fn end_watching(&mut self) {
        if self.watch.is_some() {
            self.compare(None, None);
            (self.scratch.watch, self.trace) = (self.watch.take(), None);
        }
    }

    /// Counts the writes from here to [`end_cause`](Self::end_cause) for a cause.
    #[inline(always)]
    pub fn begin_cause(&mut self, cause: impl FnOnce() -> Cause) {
        if self.watch.is_some() {
            self.push_cause(cause());
        }
    }

    #[inline(always)]
    pub fn end_cause(&mut self) {
        if self.watch.is_some() {
            self.pop_cause();
        }
    }

    /// Follows a statement that may have changed any cell.
    #[inline(always)]
    pub fn observe(&mut self, span: Span) {
        if self.watch.is_some() {
            self.compare(None, Some(span));
        }
    }

    /// Follows a write to one cell.
    #[inline(always)]
    pub fn observe_cell(&mut self, column: usize, row: i64, span: Span) {
        if self.watch.is_some() {
            self.compare(Some((column, row)), Some(span));
        }
    }

    /// The indexes of the watched rows that a rule may write, if each can be written only in its own turn.
    pub fn watched_rows(&self, effects: &Effects) -> Option<Vec<usize>> {
        let mut rows = Vec::new();
        for (cell, _) in &self.watch.as_ref()?.cells {
            let table = self.program.columns[cell.column].table;
            let is_by_another = |access: &Access| access.kind == Use::Write && !access.is_own();
            if effects.of(cell.column).iter().any(is_by_another) || effects.writes(self.program.tables[table].members) {
                return None;
            }
            rows.extend(self.data.index_of(table, cell.row).filter(|_| effects.writes(cell.column)));
        }
        Some(rows)
    }

    /// It leaves the heap and the limits of the run alone, so that watching cannot change the game.
    pub fn watched_value(&self, &WatchedCell { column, row, key, .. }: &WatchedCell) -> Value {
        let own = &self.program.columns[column];
        let Some(index) = self.data.index_of(own.table, row) else { return Value::Nothing };
        let handle = cell_handle(column, index);
        match key {
            Some(key) => self.export(entry(self.lanes(handle), key), &own.ty.lanes()[1]),
            None if own.ty.is_nested() => {
                let texts = serde_json::from_slice::<Vec<String>>(self.bytes(handle)).unwrap_or_default();
                Value::List(texts.into_iter().map(Value::Text).collect())
            }
            None if own.ty.is_on_heap() => self.export(handle, &own.ty),
            None => self.export(self.data.read(column, row), &own.ty),
        }
    }

    #[cold]
    #[inline(never)]
    fn push_cause(&mut self, cause: Cause) {
        let (program, Some(watch)) = (self.program, &mut self.watch) else { return };
        // A rule that cannot touch a watched cell keeps its speed, and so do machines and movers.
        let is_traced = match cause {
            Cause::Job(index) => program.rules.get(index).is_some_and(|rule| {
                let effects = &program.bodies[rule.body].effects;
                let members = |column: usize| program.tables[program.columns[column].table].members;
                watch.cells.iter().any(|(cell, _)| effects.writes(cell.column) || effects.writes(members(cell.column)))
            }),
            _ => true,
        };
        watch.causes.push((cause, self.trace.is_some()));
        self.trace = is_traced.then(Vec::new);
    }

    #[cold]
    #[inline(never)]
    fn pop_cause(&mut self) {
        self.compare(None, None);
        if let Some((_, was_traced)) = self.watch.as_mut().and_then(|watch| watch.causes.pop()) {
            self.trace = was_traced.then(Vec::new);
        }
    }

    /// Notes the watched cells that have changed: all of them, or `only` that of a column and a row.
    #[cold]
    #[inline(never)]
    fn compare(&mut self, only: Option<(usize, i64)>, span: Option<Span>) {
        let Some(mut watch) = self.watch.take() else { return };
        for index in 0..watch.cells.len() {
            let (cell, known) = &mut watch.cells[index];
            // A write to a province's owner may change its controller too.
            let is_of_map = matches!(self.program.columns[cell.column].kind, ColumnKind::MapField(_));
            if only.is_some_and(|(column, row)| row != cell.row || (column != cell.column && !is_of_map)) {
                continue;
            }
            let after = self.watched_value(cell);
            if after != *known {
                let before = std::mem::replace(known, after.clone());
                let [via, cause] = [watch.causes.first().filter(|_| watch.causes.len() > 1), watch.causes.last()]
                    .map(|found| found.map(|(cause, _)| cause.clone()));
                watch.keep(Write { cell: index, tick: watch.tick, via, cause, span, before, after });
            }
        }
        self.watch = Some(watch);
    }
}
