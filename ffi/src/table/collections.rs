//! Cells of text, lists and maps.

use std::ffi::c_char;

use keel_core::refuse;
use keel_core::table::{ColumnId, ListEdit, MapEdit};

use super::{KeelTable, TABLES, selection};
use crate::KeelArray;
use crate::abi::{Array, KeelStatus, Out, TextBuffer, text};

/// The list becomes these items.
pub const KEEL_LIST_REPLACE: u32 = 1;
/// The items are added at the list's end.
pub const KEEL_LIST_APPEND: u32 = 2;
/// For each item, the first equal one in the list goes, if there is one.
pub const KEEL_LIST_REMOVE: u32 = 3;

/// The map becomes these entries.
pub const KEEL_ENTRIES_REPLACE: u32 = 1;
/// These keys get these values.
pub const KEEL_ENTRIES_SET: u32 = 2;
/// The values are added to those of these keys, and saturate.
pub const KEEL_ENTRIES_ADD: u32 = 3;

/// The text in one row of a column of text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_read_text(
    table: KeelTable,
    column: u32,
    row: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        table.read_with(|reader| buffer.set(reader.text(ColumnId(column), row)?))?
    })
}

/// Gives `rows`, or `KEEL_ALL_ROWS`, one text. `flags` is `KEEL_ROWS_SKIP_GONE` or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_write_text(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    flags: u32,
    value: *const c_char,
    value_length: usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        Ok(table.write_text(
            ColumnId(column),
            selection(rows, row_count, flags)?,
            text(value, value_length, "value")?,
        )?)
    })
}

/// The items of one row's list, or the values of its map in order of key. `needed` gets their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_read_items(
    table: KeelTable,
    column: u32,
    row: u32,
    items: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (items, column) = (Array::new(items, "items")?, ColumnId(column));
        table.read_with(|reader| {
            items.write(reader.item_count(column, row)?, &Out::optional(needed), |out| {
                Ok(reader.read_items(column, row, out).map(drop)?)
            })
        })?
    })
}

/// Changes the list of each of `rows`, or of `KEEL_ALL_ROWS`, by a `KEEL_LIST_*`. `flags` is `KEEL_ROWS_SKIP_GONE` or 0.
/// A being or a link that is added must name one, so 0 is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_edit_list(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    flags: u32,
    edit: u32,
    items: *const KeelArray,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let edit = match edit {
            KEEL_LIST_REPLACE => ListEdit::Replace,
            KEEL_LIST_APPEND => ListEdit::Append,
            KEEL_LIST_REMOVE => ListEdit::Remove,
            _ => refuse!(InvalidArgument, "{edit} is no KEEL_LIST_*"),
        };
        let rows = selection(rows, row_count, flags)?;
        Array::new(items, "items")?.read(|items| Ok(table.edit_list(ColumnId(column), rows, edit, items)?))
    })
}

/// The keys of one row's map, ascending, and their values. `needed` gets their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_read_entries(
    table: KeelTable,
    column: u32,
    row: u32,
    keys: *const KeelArray,
    values: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (keys, values, column) = (Array::new(keys, "keys")?, Array::new(values, "values")?, ColumnId(column));
        table.read_with(|reader| {
            let (count, needed) = (reader.item_count(column, row)?, Out::optional(needed));
            keys.write(count, &needed, |keys| {
                values.write(count, &needed, |values| Ok(reader.read_entries(column, row, keys, values).map(drop)?))
            })
        })?
    })
}

/// The value of each of `keys` in one row's map: zero for a key that it lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_look_up(
    table: KeelTable,
    column: u32,
    row: u32,
    keys: *const KeelArray,
    values: *const KeelArray,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (keys, values) = (Array::new(keys, "keys")?, Array::new(values, "values")?);
        values.write(keys.count(), &Out::optional(std::ptr::null_mut()), |out| {
            keys.read(|keys| {
                Ok(table.read_with(|reader| reader.look_up(ColumnId(column), row, keys, out))?.map(drop)?)
            })
        })
    })
}

/// Changes the map of each of `rows`, or of `KEEL_ALL_ROWS`, by a `KEEL_ENTRIES_*`, with one value for each key. An
/// entry that becomes zero is gone. `flags` is `KEEL_ROWS_SKIP_GONE` or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_edit_entries(
    table: KeelTable,
    column: u32,
    rows: *const u32,
    row_count: usize,
    flags: u32,
    edit: u32,
    keys: *const KeelArray,
    values: *const KeelArray,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let edit = match edit {
            KEEL_ENTRIES_REPLACE => MapEdit::Replace,
            KEEL_ENTRIES_SET => MapEdit::Set,
            KEEL_ENTRIES_ADD => MapEdit::Add,
            _ => refuse!(InvalidArgument, "{edit} is no KEEL_ENTRIES_*"),
        };
        let (rows, values) = (selection(rows, row_count, flags)?, Array::new(values, "values")?);
        let keys = Array::new(keys, "keys")?;
        keys.read(|keys| values.read(|values| Ok(table.edit_map(ColumnId(column), rows, edit, keys, values)?)))
    })
}
