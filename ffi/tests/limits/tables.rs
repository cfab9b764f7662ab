use keel::table::*;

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
