use std::ops::Range;

use keel::table::*;

use crate::support::array;
use crate::*;

fn table_of(columns: usize) -> KeelTable {
    let table = got(|out| unsafe { keel_table_create(out) });
    (0..columns).for_each(|index| ok(add_column(table, index)));
    table
}

fn add_column(table: KeelTable, index: usize) -> KeelStatus {
    named(index, |name, length| unsafe { keel_table_add_column(table, name, length, KEEL_COLUMN_INT64, &mut 0) })
}

fn add_rows(table: KeelTable, count: usize) -> KeelStatus {
    unsafe { keel_table_add_rows(table, count, null_mut()) }
}

#[test]
fn columns() {
    let table = table_of(0);
    fills(4096, 0, |index| add_column(table, index));
}

#[test]
#[ignore = "slow"]
fn rows() {
    bounded(1 << 25, usize::MAX, |count| (table_of(2), count), |&(table, count)| add_rows(table, count));
}

#[test]
fn the_most_rows_of_the_most_columns() {
    let table = table_of(4096);
    past(1 << 30, || add_rows(table, 1 << 25));
}

/// A table of so many rows, whose column 1 holds text, lists or maps of integers.
fn collections(column_type: u32, rows: usize) -> KeelTable {
    let (table, int_if) = (table_of(0), |wanted: bool| if wanted { KEEL_COLUMN_INT64 } else { 0 });
    let (item_type, key_type) = (int_if(column_type != KEEL_COLUMN_TEXT), int_if(column_type == KEEL_COLUMN_MAP));
    let options = KeelColumnOptions { column_type, item_type, key_type, ..Default::default() };
    ok(unsafe { keel_table_declare_column(table, c"it".as_ptr(), NUL, &options, &mut 0) });
    ok(add_rows(table, rows));
    table
}

fn write_text(table: KeelTable, text: &str) -> KeelStatus {
    unsafe { keel_table_write_text(table, 1, null(), usize::MAX, 0, chars(text), text.len()) }
}

fn edit_list(table: KeelTable, edit: u32, items: Range<i64>) -> KeelStatus {
    let mut items = Vec::from_iter(items);
    unsafe { keel_table_edit_list(table, 1, null(), usize::MAX, 0, edit, &array(KEEL_TYPE_I64, &mut items)) }
}

/// Each key is its own value.
fn edit_entries(table: KeelTable, edit: u32, keys: Range<i64>) -> KeelStatus {
    let mut keys = Vec::from_iter(keys);
    let keys = array(KEEL_TYPE_I64, &mut keys);
    unsafe { keel_table_edit_entries(table, 1, null(), usize::MAX, 0, edit, &keys, &keys) }
}

#[test]
fn a_cell_of_text() {
    let table = collections(KEEL_COLUMN_TEXT, 1);
    bounded(1 << 20, 1 << 24, letters, |text| write_text(table, text));
}

#[test]
fn items_in_a_list() {
    let table = collections(KEEL_COLUMN_LIST, 1);
    bounded(1 << 20, 1 << 21, |count| count as i64, |&count| edit_list(table, KEEL_LIST_REPLACE, 0..count));
    past(1 << 20, || edit_list(table, KEEL_LIST_APPEND, 0..1));
}

#[test]
#[ignore = "slow"]
fn entries_in_a_map() {
    let table = collections(KEEL_COLUMN_MAP, 1);
    bounded(1 << 20, 1 << 21, |count| count as i64, |&count| edit_entries(table, KEEL_ENTRIES_REPLACE, 1..count + 1));
    past(1 << 20, || edit_entries(table, KEEL_ENTRIES_SET, -1..0));
    ok(edit_entries(table, KEEL_ENTRIES_ADD, 1..2));
}

#[test]
fn the_longest_cells_in_too_many_rows() {
    past(1 << 30, || write_text(collections(KEEL_COLUMN_TEXT, 1025), &letters(1 << 20)));
    past(1 << 30, || edit_list(collections(KEEL_COLUMN_LIST, 1 << 14), KEEL_LIST_APPEND, 0..8193));
    past(1 << 30, || edit_entries(collections(KEEL_COLUMN_MAP, 1 << 14), KEEL_ENTRIES_SET, 1..4098));
}

#[test]
#[ignore = "slow"]
fn all_cells_of_a_column() {
    let (table, text) = (collections(KEEL_COLUMN_TEXT, 1024), letters(1 << 20));
    ok(write_text(table, &text));
    ok(write_text(table, "shorter"));
    ok(add_rows(table, 1));
    past(1 << 30, || write_text(table, &text));
    ok(keel_table_destroy(table));
}
