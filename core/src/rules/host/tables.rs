//! The rules' tables as a debugger shows them: their columns, and a page of rows at a time.

use crate::base::Result;
use crate::refuse;
use crate::rules::check::HostCode;
use crate::rules::engine::Engine;
use crate::rules::limits::MOST_PAGE_ROWS;
use crate::rules::program::{ColumnKind, Program};
use crate::rules::run::{Time, Vm};
use crate::rules::value::Value;
use crate::table::Store;

impl Program {
    /// The columns of a table that rules can name, but for `id`.
    fn shown_columns(&self, table: usize) -> impl Iterator<Item = usize> + Clone {
        self.tables[table].columns.iter().copied().filter(|&column| {
            let own = &self.columns[column];
            !own.is_hidden() && own.kind != ColumnKind::Marker
        })
    }
}

impl Engine {
    /// Each table with its count of rows, and the name, type and kind of each column.
    pub fn describe_tables(&mut self, store: &Store, time: &Time) -> Result<Value> {
        self.enter(store, time, |vm| {
            let program = vm.program;
            let describe_column = |column: usize| {
                let own = &program.columns[column];
                let is_stat = program.stats.iter().any(|stat| stat.column == column);
                let kind = if own.has_cells() {
                    "stored"
                } else if is_stat {
                    "stat"
                } else {
                    "derived"
                };
                let ty = program.spell(vm.knowledge, &own.ty);
                Value::record([("name", Value::from(&*own.name)), ("type", ty.into()), ("kind", kind.into())])
            };
            let tables = program.tables.iter().enumerate().filter(|(_, table)| !table.is_hidden).map(|(index, own)| {
                Value::record([
                    ("name", Value::from(&*own.name)),
                    ("row_count", Value::Int(vm.data.tables[index].ids().len() as i64)),
                    ("columns", Value::List(program.shown_columns(index).map(describe_column).collect())),
                ])
            });
            Value::List(tables.collect())
        })
    }

    /// Up to `count` of the rows that pass a filter, in order of id and after the first `offset`.
    pub fn read_rows(
        &mut self,
        store: &Store,
        time: &Time,
        table: &str,
        filter: &str,
        [offset, count]: [usize; 2],
    ) -> Result<Value> {
        if count > MOST_PAGE_ROWS {
            refuse!(LimitExceeded, "a page has at most {MOST_PAGE_ROWS} rows");
        }
        let table = self.find_table(table)?;
        let filter = (!filter.trim().is_empty()).then(|| self.compile(filter, &[], HostCode::Filter(table)));
        let filter = filter.transpose()?;
        self.enter(store, time, |vm| {
            vm.begin_stage("");
            let (mut passes, mut total) = (vm.heap.blank(), vm.data.tables[table].ids().len());
            if let Some(filter) = &filter {
                passes.lanes.resize(total, 0);
                vm.evaluate_filter(filter, &mut passes.lanes);
                total = passes.lanes.iter().filter(|&&passes| passes != 0).count();
            }
            vm.data.order(table);
            let (order, rows) = (&vm.data.orders[table], &vm.data.tables[table]);
            let is_shown = |&(at, &id): &(usize, &u32)| {
                let index = if order.is_stored_so { Some(at) } else { rows.index_of(id) };
                index.is_some_and(|index| passes.lanes.get(index) != Some(&0))
            };
            let ids: Vec<_> =
                order.ids.iter().enumerate().filter(is_shown).skip(offset).take(count).map(|it| *it.1).collect();
            vm.heap.recycle(passes);
            vm.check_not_stopped().map(|()| vm.page(table, &ids, total))
        })?
    }
}

impl Vm<'_> {
    fn page(&mut self, table: usize, ids: &[u32], total: usize) -> Value {
        let (program, mut rows, mut texts) = (self.program, Vec::new(), Vec::new());
        for &id in ids {
            self.begin_stage("");
            self.begin_turn(id);
            let cell = |column| {
                let value = self.value(column, id.into());
                self.export(value, &program.columns[column].ty)
            };
            let cells: Vec<_> = program.shown_columns(table).map(cell).collect();
            let show = |cell: &Value| cell.shown(self.knowledge, &self.time.calendar).to_string().into();
            texts.push(Value::List(cells.iter().map(show).collect()));
            rows.push(Value::List(cells));
        }
        let names = program.shown_columns(table).map(|column| Value::from(&*program.columns[column].name));
        Value::record([
            ("total", Value::Int(total as i64)),
            ("ids", Value::List(ids.iter().copied().map(Value::Row).collect())),
            ("columns", Value::List(names.collect())),
            ("rows", Value::List(rows)),
            ("texts", Value::List(texts)),
        ])
    }
}
