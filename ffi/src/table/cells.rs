//! Reading and writing cells in bulk, and asking which have changed.

use keel_core::table::ColumnId;

use super::{KEEL_ROWS_ONE_VALUE, KeelTable, TABLES, selection};
use crate::KeelArray;
use crate::abi::{Array, Buffer, KeelStatus, Out, OutStruct, growable};

/// What `keel_table_list_changes` says beside its rows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelChangesInfo {
    /// `sizeof(KeelChangesInfo)`.
    pub struct_size: u32,
    /// 1 if `since` was 0 or too old, so that every row is listed, and any other has been removed.
    pub everything: u32,
    /// The revision to ask with next time.
    pub revision: u64,
    /// How many of the listed rows were added or changed. They come first.
    pub changed_count: u32,
    /// How many were removed. They come last.
    pub removed_count: u32,
}
growable!(KeelChangesInfo);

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
    keel_table_read_with(table, column, rows, row_count, 0, values, needed)
}

/// As `keel_table_read`, with `KEEL_ROWS_SKIP_GONE` or 0 for `flags`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_read_with(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    flags: u32,
    values: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let values = Array::new(values, "values")?;
        let rows = selection(rows, row_count, flags)?;
        table.read_with(|reader| {
            values.write(reader.count(rows.ids), &Out::optional(needed), |out| {
                Ok(reader.read_selected(ColumnId(column), rows, out).map(drop)?)
            })
        })?
    })
}

/// Writes the cells of `rows`, or of `KEEL_ALL_ROWS` in storage order.
/// `KEEL_ERROR_WRONG_TYPE` if the column does not take the array's type (floats go only into
/// signals), `KEEL_ERROR_OVERFLOW` if a value does not fit the column, and `KEEL_ERROR_NOT_FOUND` for the id of
/// no row or being.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_write(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    values: *const KeelArray,
) -> KeelStatus {
    keel_table_write_with(table, column, rows, row_count, 0, values)
}

/// As `keel_table_write`, with any of `KEEL_ROWS_SKIP_GONE` and `KEEL_ROWS_ONE_VALUE` for `flags`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_write_with(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    flags: u32,
    values: *const KeelArray,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let values = Array::new(values, "values")?;
        let rows = selection(rows, row_count, flags & !KEEL_ROWS_ONE_VALUE)?;
        values.read(|values| match flags & KEEL_ROWS_ONE_VALUE {
            0 => Ok(table.write_selected(ColumnId(column), rows, values)?),
            _ => Ok(table.fill(ColumnId(column), rows, values)?),
        })
    })
}

/// The rows that were added or whose cell in a column differs since the revision `since`, ascending, and then those
/// that were removed. Start with 0, and go on with the revision in `info`. Each column has its own revisions, which
/// are no part of the state. The first call for a column makes the table keep a copy of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_list_changes(
    table: KeelTable,
    column: u32,
    since: u64,
    info: *mut KeelChangesInfo,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (info, buffer) = (OutStruct::new(info, "info")?, Buffer::new(buffer, capacity, needed)?);
        table.read_with(|reader| {
            reader.changes(ColumnId(column), since, |changes| {
                let mut out = buffer.claim(changes.changed.len() + changes.removed.len())?;
                out.copy(0, changes.changed);
                out.copy(changes.changed.len(), changes.removed);
                info.set(KeelChangesInfo {
                    everything: changes.everything.into(),
                    revision: changes.revision,
                    changed_count: changes.changed.len() as u32,
                    removed_count: changes.removed.len() as u32,
                    ..Default::default()
                })
            })
        })??
    })
}
