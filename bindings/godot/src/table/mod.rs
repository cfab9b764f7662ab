//! Tables: rows, columns and cells.

mod cells;
mod operations;

use std::cell::RefCell;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{self, ColumnId, Shared, Table, TableRef};

use crate::bridge::{Answer, Any, ints, narrow, strings};
use crate::enums::table::ColumnType;

#[derive(Clone, Copy)]
struct Column {
    id: ColumnId,
    kind: table::ColumnType,
}

/// Rows with stable ids, and typed columns.
///
/// Keep a game's state in tables, and a world that adopts them saves, hashes, rolls back and diffs it. Provinces,
/// countries and agents are tables too. Where a call takes `rows`, null stands for all, in the order of `get_rows`.
/// The column operations do for every row at once what would be a slow loop in a script.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelTable {
    #[init(val = TableRef::new(Shared::new(Table::default())))]
    table: TableRef,
    /// The spellings met so far, sorted by address, so that a name costs as little as an id.
    known: RefCell<Vec<(StringName, Column)>>,
}

impl KeelTable {
    pub fn wrap(table: TableRef) -> Gd<Self> {
        Gd::from_object(Self { table, known: RefCell::default() })
    }

    pub fn table(&self) -> Result<&TableRef> {
        if self.table.has_ended() {
            refuse!(WrongState, "this table ended with the world that adopted it");
        }
        Ok(&self.table)
    }

    fn column(&self, name: &StringName) -> Result<Column> {
        let mut known = self.known.borrow_mut();
        let place = match known.binary_search_by(|(other, _)| other.transient_ord().cmp(&name.transient_ord())) {
            Ok(index) => return Ok(known[index].1),
            Err(place) => place,
        };
        let column = self.table()?.inspect(|table| {
            let id = table.find_column(&name.to_string())?;
            Ok(Column { id, kind: table.column_type(id)? })
        })?;
        known.insert(place, (name.clone(), column));
        Ok(column)
    }
}

#[godot_api]
impl KeelTable {
    /// Adds a column of zeros, unless one has this name and type already.
    #[func]
    fn add_column(&self, name: StringName, column_type: ColumnType) -> Answer {
        self.table()?.add_column(&name.to_string(), column_type.get()?)?;
        Ok(())
    }

    /// Whether there is such a column.
    #[func]
    fn has_column(&self, name: StringName) -> bool {
        self.column(&name).is_ok()
    }

    /// The names of the columns, built-in ones included.
    #[func]
    fn get_column_names(&self) -> Answer<PackedStringArray> {
        Ok(self.table()?.inspect(|table| {
            Ok(strings((1..=table.column_count() as u32).filter_map(|id| table.column_name(ColumnId(id)).ok())))
        })?)
    }

    /// A column's type.
    #[func]
    fn get_column_type(&self, name: StringName) -> Answer<ColumnType> {
        Ok(ColumnType::of(self.column(&name)?.kind))
    }

    /// Appends a row of zeros, and returns its id. Ids are never used again.
    #[func]
    fn add_row(&self) -> Answer<i64> {
        Ok(self.table()?.add_rows(1)?.start.into())
    }

    /// Appends rows of zeros, and returns their ids.
    #[func]
    fn add_rows(&self, count: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.table()?.add_rows(narrow(count, "a count of rows")?)?))
    }

    /// Removes one row or several: all of them or none. The last rows take their places.
    #[func]
    fn remove_rows(&self, rows: Any) -> Answer {
        Ok(self.table()?.remove_rows(&rows.ids("the rows")?)?)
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
