//! Tables as the editors' tools show them: filtered, sorted, and a page at a time.

use crate::base::Result;
use crate::refuse;
use crate::rules::check::HostCode;
use crate::rules::engine::Engine;
use crate::rules::limits::MOST_PAGE_ROWS;
use crate::rules::program::{Body, ColumnKind, Program};
use crate::rules::run::{Time, Vm};
use crate::rules::types::Type;
use crate::rules::value::Value;
use crate::table::Store;

/// The letters that are kept of a cell's text.
const LONGEST_CELL: usize = 200;

/// Which rows of a table a tool shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page<'a> {
    /// A condition about a row, as after a rule's `where`. A blank one lets every row through.
    pub filter: &'a str,
    /// The column to sort by, with a `-` before it for the highest first. Ties, and an empty name, go by id.
    pub order: &'a str,
    /// How many rows to pass over. Past the end, the last page is given.
    pub first: usize,
    /// The most rows to give.
    pub count: usize,
}

fn shown_columns(program: &Program, table: usize) -> impl Iterator<Item = usize> {
    program.tables[table].columns.iter().copied().filter(|&column| !program.columns[column].is_hidden())
}

impl Engine {
    pub fn list_tables(&mut self, store: &Store, time: &Time) -> Result<Value> {
        self.enter(store, time, |vm| {
            let shown = vm.program.tables.iter().enumerate().filter(|(_, table)| !table.is_hidden);
            let entries = shown.map(|(index, table)| {
                let rows = Value::Int(vm.data.tables[index].ids().len() as i64);
                let columns = vm.describe_columns(index);
                Value::record([("name", Value::from(&*table.name)), ("rows", rows), ("columns", columns)])
            });
            Value::List(entries.collect())
        })
    }

    pub fn read_page(&mut self, store: &Store, time: &Time, table: &str, page: &Page<'_>) -> Result<Value> {
        if page.count > MOST_PAGE_ROWS {
            refuse!(LimitExceeded, "a page has at most {MOST_PAGE_ROWS} rows");
        }
        let (name, is_descending) = page.order.strip_prefix('-').map_or((page.order, false), |name| (name, true));
        let order = (!name.is_empty()).then(|| self.find_column(table, name)).transpose()?;
        let table = self.find_table(table)?;
        let has_filter = !page.filter.trim().is_empty();
        let filter = has_filter.then(|| self.compile(page.filter, &[], HostCode::Filter(table))).transpose()?;
        let depth = filter.as_ref().map_or(0, |filter| filter.effects.depth).max(self.depth);
        self.enter_at_depth(depth, store, time, |vm| {
            vm.begin_stage("");
            let mut rows = vm.keyed_rows(table, order);
            if let Some(filter) = &filter {
                rows = vm.matching(rows, filter);
            }
            if is_descending {
                rows.iter_mut().for_each(|row| row.0 = !row.0);
            }
            let (matches, count) = (rows.len(), page.count.min(rows.len()));
            let first = page.first.min(matches - count);
            let rows = sorted_part(&mut rows, first, count)
                .iter()
                .map(|&(_, row)| Value::record([("id", Value::Int(row.into())), ("cells", vm.cell_texts(table, row))]));
            let found = Value::record([
                ("rows", Value::List(rows.collect())),
                ("matches", Value::Int(matches as i64)),
                ("first", Value::Int(first as i64)),
            ]);
            vm.check_not_stopped().map(|()| found)
        })?
    }

    pub fn read_row(&mut self, store: &Store, time: &Time, table: &str, row: u32) -> Result<Value> {
        let table = self.find_table(table)?;
        self.enter(store, time, |vm| {
            vm.begin_stage("");
            vm.require_row(table, row)?;
            let cells = vm.cell_texts(table, row);
            vm.check_not_stopped().map(|()| cells)
        })?
    }
}

/// What a full sort would put at those places, without the cost of one.
fn sorted_part<T: Ord>(items: &mut [T], first: usize, count: usize) -> &[T] {
    if first < items.len() {
        items.select_nth_unstable(first);
    }
    let rest = &mut items[first..];
    if count < rest.len() {
        rest.select_nth_unstable(count);
    }
    rest[..count].sort_unstable();
    &rest[..count]
}

impl Vm<'_> {
    /// In storage order, the number that each row sorts by, and its id.
    fn keyed_rows(&mut self, table: usize, order: Option<usize>) -> Vec<(i64, u32)> {
        let mut rows: Vec<_> = self.data.tables[table].ids().iter().map(|&row| (i64::from(row), row)).collect();
        let Some(column) = order else { return rows };
        let ty = &self.program.columns[column].ty;
        if *ty == Type::Text {
            let mut texts: Vec<_> =
                rows.iter().map(|row| self.cell_text(column, row.1).to_lowercase()).zip(0..).collect();
            texts.sort_unstable();
            for (equal, rank) in texts.chunk_by(|a, b| a.0 == b.0).zip(0..) {
                equal.iter().for_each(|&(_, index): &(_, usize)| rows[index].0 = rank);
            }
        } else if ty.is_on_heap() {
            for (key, row) in &mut rows {
                self.begin_turn(*row);
                let list = self.value(column, (*row).into());
                *key = self.lanes(list).len() as i64;
            }
        } else {
            self.with_column(column, |values| rows.iter_mut().zip(values).for_each(|(row, &value)| row.0 = value));
        }
        rows
    }

    /// All rows share the steps of one turn, so that a filter which loops for each row is refused and hangs no game.
    fn matching(&mut self, rows: Vec<(i64, u32)>, filter: &Body) -> Vec<(i64, u32)> {
        let mut passes = vec![0; rows.len()];
        self.begin_turn(0);
        self.evaluate_filter(filter, &mut passes);
        rows.into_iter().zip(passes).filter(|&(_, passes)| passes != 0).map(|(row, _)| row).collect()
    }

    fn cell_text(&mut self, column: usize, row: u32) -> String {
        self.begin_turn(row);
        let value = self.value(column, row.into());
        let value = self.export(value, &self.program.columns[column].ty);
        let mut text = value.shown(self.knowledge, &self.time.calendar).to_string();
        if let Some((end, _)) = text.char_indices().nth(LONGEST_CELL) {
            text.replace_range(end.., "…");
        }
        text
    }

    fn cell_texts(&mut self, table: usize, row: u32) -> Value {
        Value::List(shown_columns(self.program, table).map(|column| self.cell_text(column, row).into()).collect())
    }

    fn describe_columns(&self, table: usize) -> Value {
        let describe = |column: usize| {
            let own = &self.program.columns[column];
            let kind = match own.kind {
                _ if matches!(own.ty, Type::State(_)) => "machine",
                _ if self.program.stats.iter().any(|stat| stat.column == column) => "stat",
                ColumnKind::Derived { .. } => "derived",
                _ => "stored",
            };
            let spelling = self.program.spell(self.knowledge, &own.ty);
            Value::record([("name", Value::from(&*own.name)), ("type", spelling.into()), ("kind", kind.into())])
        };
        Value::List(shown_columns(self.program, table).map(describe).collect())
    }
}
