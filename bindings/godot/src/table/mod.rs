//! Tables: rows, columns and cells.

mod cells;
mod changes;
mod collections;
mod columns;
mod context;
mod operations;
mod values;

pub use changes::KeelRowChanges;
pub use context::Context;
pub use values::Buffer;

use std::cell::RefCell;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{self, ColumnId, Selection, Shared, Table, TableRef};

use crate::bridge::{Answer, Any, ints, narrow};

#[derive(Clone, Copy)]
pub struct Column {
    pub id: ColumnId,
    pub kind: table::ColumnType,
    /// The type of a list's items or a map's values, and otherwise `kind`.
    item: table::ColumnType,
    /// The type of a map's keys, likewise.
    key: table::ColumnType,
}

/// Rows with stable ids, and typed columns.
///
/// Keep a game's state in tables, and a world that adopts them saves, hashes, rolls back and diffs it. Provinces,
/// countries and agents are tables too. Where a call takes `rows`, null stands for all, in the order of `get_rows`.
/// An id that names no row refuses the call, unless `skip_gone` passes over it, and then it reads as zero.
/// The column operations do for every row at once what would be a slow loop in a script.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelTable {
    #[init(val = TableRef::new(Shared::new(Table::default())))]
    table: TableRef,
    /// A cache of column names, sorted by the address of their interned text, so that a name is as fast as an id.
    known: RefCell<Vec<(StringName, Column)>>,
    context: RefCell<Context>,
}

impl KeelTable {
    pub fn wrap(table: TableRef) -> Gd<Self> {
        Gd::from_object(Self { table, known: RefCell::default(), context: RefCell::default() })
    }

    pub fn table(&self) -> Result<&TableRef> {
        if self.table.has_ended() {
            refuse!(WrongState, "this table ended with the world that adopted it");
        }
        Ok(&self.table)
    }

    pub fn column(&self, name: &StringName) -> Result<Column> {
        let mut known = self.known.borrow_mut();
        let place = match known.binary_search_by(|(other, _)| other.transient_ord().cmp(&name.transient_ord())) {
            Ok(index) => return Ok(known[index].1),
            Err(place) => place,
        };
        let column = self.table()?.inspect(|table| {
            let id = table.find_column(&name.to_string())?;
            let spec = table.column_spec(id)?;
            let (kind, item) = (spec.column_type, spec.item.scalar);
            Ok(Column { id, kind, item, key: spec.key.as_ref().map_or(kind, |key| key.scalar) })
        })?;
        known.insert(place, (name.clone(), column));
        Ok(column)
    }

    fn holding(&self, name: &StringName, wanted: table::ColumnType) -> Result<Column> {
        match self.column(name)? {
            column if column.kind == wanted => Ok(column),
            column => refuse!(WrongType, "column `{name}` holds {}, not {wanted}", column.kind),
        }
    }
}

#[godot_api]
impl KeelTable {
    /// Appends a row of first values, and returns its id. Ids are never used again.
    #[func]
    fn add_row(&self) -> Answer<i64> {
        Ok(self.table()?.add_rows(1)?.start.into())
    }

    /// Appends rows of first values, and returns their ids.
    #[func]
    fn add_rows(&self, count: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.table()?.add_rows(narrow(count, "a count of rows")?)?))
    }

    /// Removes one row or several: all of them or none. The last rows take their places. Links to them become 0, or
    /// take their own rows along. Any `on remove` rules run first.
    #[func]
    fn remove_rows(&self, rows: Any, #[opt(default = false)] skip_gone: bool) -> Answer {
        let (table, ids, world) = (self.table()?, rows.ids("the rows")?, self.context.borrow().world.clone());
        let rows = Selection { ids: Some(&ids), skip_gone };
        Ok(match world.filter(|_| table.has_remove_hooks()) {
            Some(world) => world.ask(|world| world.remove_rows(table, rows)),
            None => table.remove_selected(rows),
        }?)
    }

    /// Whether there is such a row.
    #[func]
    fn has_row(&self, row: i64) -> Answer<bool> {
        Ok(self.table()?.inspect(|table| Ok(u32::try_from(row).is_ok_and(|row| table.index_of(row).is_some())))?)
    }

    /// The ids of the rows, in storage order.
    #[func]
    fn get_rows(&self) -> Answer<PackedInt64Array> {
        Ok(self.table()?.inspect(|table| Ok(ints(table.ids().iter().copied())))?)
    }

    /// How many rows there are.
    #[func]
    fn get_row_count(&self) -> Answer<i64> {
        Ok(self.table()?.inspect(|table| Ok(table.ids().len() as i64))?)
    }
}
