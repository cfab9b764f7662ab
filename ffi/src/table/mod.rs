//! Tables: rows, columns and bulk access.

mod operations;

pub use operations::*;

use std::ffi::c_char;

use keel_core::base::{Result, Shared};
use keel_core::refuse;
use keel_core::table::{ColumnId, ColumnType, Table, TableHost, TableRef};

use crate::KeelArray;
use crate::abi::{
    Array, Buffer, KeelStatus, Object, Out, OutStruct, Outcome, Registry, TextBuffer, chosen_rows, growable, guard,
    text,
};

/// Rows with stable ids, and typed columns. Provinces, countries and agents are tables too.
pub type KeelTable = u64;

pub(crate) static TABLES: Registry<TableRef> = Registry::new(0x02, "table");

impl Object for TableRef {
    fn has_ended(&self) -> bool {
        TableRef::has_ended(self)
    }

    fn is_poisoned(&self) -> bool {
        TableRef::is_poisoned(self)
    }

    fn end(&self) -> Result<()> {
        self.own()?.end_alone()
    }
}

/// The handle of a map's or a population's table: the same each time, and stale when its host ends.
pub(crate) fn table_handle<T: TableHost>(host: &Shared<T>, slot: u32) -> Outcome<KeelTable> {
    TABLES.insert_part((host.identity(), slot), || TableRef::of(host, slot))
}

/// 32-bit integers.
pub const KEEL_COLUMN_INT32: u32 = 1;
/// 64-bit integers.
pub const KEEL_COLUMN_INT64: u32 = 2;
/// Fixed point.
pub const KEEL_COLUMN_FIXED: u32 = 3;
/// Ids of beings, which a save keeps by name.
pub const KEEL_COLUMN_BEING: u32 = 4;
/// Ids of rows, usually of another table.
pub const KEEL_COLUMN_ROW: u32 = 5;
/// `float` signals for state machines. Operations write them but never read them.
pub const KEEL_COLUMN_SIGNAL: u32 = 6;

const COLUMN_TYPES: [(u32, ColumnType); 6] = [
    (KEEL_COLUMN_INT32, ColumnType::Int32),
    (KEEL_COLUMN_INT64, ColumnType::Int64),
    (KEEL_COLUMN_FIXED, ColumnType::Fixed),
    (KEEL_COLUMN_BEING, ColumnType::Being),
    (KEEL_COLUMN_ROW, ColumnType::Row),
    (KEEL_COLUMN_SIGNAL, ColumnType::Signal),
];

/// The size of a table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelTableInfo {
    /// `sizeof(KeelTableInfo)`.
    pub struct_size: u32,
    /// How many rows there are.
    pub row_count: u32,
    /// How many columns there are; their ids run from 1 to this.
    pub column_count: u32,
}

/// What a column holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelColumnInfo {
    /// `sizeof(KeelColumnInfo)`.
    pub struct_size: u32,
    /// A `KEEL_COLUMN_*`.
    pub column_type: u32,
    /// 1 for a map's or a population's own data, which table calls only read.
    pub built_in: u32,
}
growable!(KeelTableInfo, KeelColumnInfo);

/// Makes an empty table, which the caller destroys unless a world adopts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_create(table: *mut KeelTable) -> KeelStatus {
    guard(|| Out::new(table, "table")?.set(TABLES.insert(TableRef::new(Shared::new(Table::default())))?))
}

/// Destroys a table. `KEEL_ERROR_WRONG_STATE` if it belongs to a world, a map or a population.
#[unsafe(no_mangle)]
pub extern "C" fn keel_table_destroy(table: KeelTable) -> KeelStatus {
    TABLES.destroy(table)
}

/// The numbers of rows and columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_info(table: KeelTable, info: *mut KeelTableInfo) -> KeelStatus {
    TABLES.with(table, |table| {
        let (rows, columns) = table.inspect(|table| Ok((table.ids().len(), table.column_count())))?;
        OutStruct::new(info, "info")?.set(KeelTableInfo {
            row_count: rows as u32,
            column_count: columns as u32,
            ..Default::default()
        })
    })
}

/// Adds a column of zeros of a `KEEL_COLUMN_*` type and gives its id, or the id of the column that
/// has this name and type already. `KEEL_ERROR_ALREADY_EXISTS` if the name has another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_add_column(
    table: KeelTable,
    name: *const c_char,
    name_length: usize,
    column_type: u32,
    column: *mut u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (name, column) = (text(name, name_length, "name")?, Out::new(column, "column")?);
        match COLUMN_TYPES.iter().find(|known| known.0 == column_type) {
            Some(known) => column.set(table.add_column(name, known.1)?.0),
            None => refuse!(InvalidArgument, "{column_type} is no KEEL_COLUMN_*"),
        }
    })
}

/// The id of a column, which outlasts loads and rollbacks. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_find_column(
    table: KeelTable,
    name: *const c_char,
    name_length: usize,
    column: *mut u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (name, column) = (text(name, name_length, "name")?, Out::new(column, "column")?);
        column.set(table.inspect(|table| table.find_column(name))?.0)
    })
}

/// The type of a column, and whether it is built in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_column_info(
    table: KeelTable,
    column: u32,
    info: *mut KeelColumnInfo,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let id = ColumnId(column);
        let (found, built_in) = table.inspect(|table| Ok((table.column_type(id)?, table.is_built_in(id)?)))?;
        let column_type = COLUMN_TYPES.iter().find(|known| known.1 == found).map_or(0, |known| known.0);
        OutStruct::new(info, "info")?.set(KeelColumnInfo {
            column_type,
            built_in: built_in.into(),
            ..Default::default()
        })
    })
}

/// The name of a column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_column_name(
    table: KeelTable,
    column: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        table.inspect(|table| Ok(buffer.set(table.column_name(ColumnId(column))?)))?
    })
}

/// Appends `count` rows of zeros, whose ids are `first_row`, which may be null, and those that follow it.
/// Ids are never reused. `KEEL_ERROR_WRONG_STATE` for the table of a map or a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_add_rows(table: KeelTable, count: usize, first_row: *mut u32) -> KeelStatus {
    TABLES.with(table, |table| Out::optional(first_row).set(table.add_rows(count)?.start))
}

/// Removes some rows, or `KEEL_ALL_ROWS`; none if one is refused. The last row in storage order takes the
/// place of each. `KEEL_ERROR_WRONG_STATE` for the table of a map or a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_remove_rows(table: KeelTable, rows: *const u32, row_count: usize) -> KeelStatus {
    TABLES.with(table, |table| match chosen_rows(rows, row_count, "rows")? {
        Some(rows) => Ok(table.remove_rows(rows)?),
        None => Ok(table.remove_rows(&table.inspect(|table| Ok(table.ids().to_vec()))?)?),
    })
}

/// The ids of all rows, in storage order: the order of a read or a write of a whole column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_list_rows(
    table: KeelTable,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let buffer = Buffer::new(buffer, capacity, needed)?;
        table.inspect(|table| Ok(buffer.set(table.ids())))?
    })
}

/// Reads the cells of `rows`, or of `KEEL_ALL_ROWS` in storage order.
/// `KEEL_ERROR_WRONG_TYPE` if the column cannot be read as the array's type, and
/// `KEEL_ERROR_OVERFLOW` if a cell does not fit it. `needed` gets the number of cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_read(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    values: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let values = Array::new(values, "values")?;
        let rows = chosen_rows(rows, row_count, "rows")?;
        table.read_with(|reader| {
            values.write(reader.count(rows), &Out::optional(needed), |out| {
                Ok(reader.read(ColumnId(column), rows, out).map(drop)?)
            })
        })?
    })
}

/// Writes the cells of `rows`, or of `KEEL_ALL_ROWS` in storage order.
/// `KEEL_ERROR_WRONG_TYPE` if the column does not take the array's type (floats go only into
/// signals), and `KEEL_ERROR_OVERFLOW` if a value does not fit the column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_write(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    values: *const KeelArray,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let values = Array::new(values, "values")?;
        let rows = chosen_rows(rows, row_count, "rows")?;
        values.read(|values| Ok(table.write(ColumnId(column), rows, values)?))
    })
}
