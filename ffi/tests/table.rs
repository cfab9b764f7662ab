//! Tables through the C ABI.

#![expect(unsafe_code, reason = "calls the ABI as a host does")]

mod support;

use std::ptr::{null, null_mut};

use keel::table::*;
use keel::*;
use support::{array, ok, refused, text_of};

const ALL: usize = usize::MAX;

fn table(rows: usize) -> KeelTable {
    let mut table = 0;
    unsafe {
        ok(keel_table_create(&mut table));
        ok(keel_table_add_rows(table, rows, null_mut()));
    }
    table
}

fn column(table: KeelTable, name: &str, column_type: u32, cells: &mut [i32]) -> u32 {
    let mut column = 0;
    unsafe {
        ok(keel_table_add_column(table, name.as_ptr().cast(), name.len(), column_type, &mut column));
        ok(keel_table_write(table, column, null(), ALL, &array(KEEL_TYPE_I32, cells)));
    }
    column
}

fn cells(table: KeelTable, column: u32) -> Vec<f64> {
    let (mut cells, mut count) = ([0.0; 8], 0);
    ok(unsafe { keel_table_read(table, column, null(), ALL, &array(KEEL_TYPE_F64, &mut cells), &mut count) });
    cells[..count].to_vec()
}

fn operand(kind: u32, value: impl Into<i64>) -> KeelOperand {
    KeelOperand { kind, value: value.into(), ..Default::default() }
}

#[test]
fn a_tax_is_gathered_multiplied_clamped_and_summed() {
    let (towns, realms) = (table(4), table(2));
    let owner = column(towns, "Realm", KEEL_COLUMN_ROW, &mut [2, 1, 2, 0]);
    let people = column(towns, "People", KEEL_COLUMN_INT32, &mut [10, 20, 900, 40]);
    let tax = column(towns, "Tax", KEEL_COLUMN_FIXED, &mut [0; 4]);
    let rate = column(realms, "Rate", KEEL_COLUMN_FIXED, &mut [1, 3]);
    let income = column(realms, "Income", KEEL_COLUMN_INT64, &mut [7, 7]);
    let of = |column: u32| operand(KEEL_OPERAND_COLUMN, column);
    unsafe {
        ok(keel_table_compute(realms, rate, KEEL_OPERATION_MULTIPLY, &of(rate), &operand(KEEL_OPERAND_FIXED, 1 << 30)));
        ok(keel_table_gather(towns, tax, owner, realms, rate));
        ok(keel_table_compute(towns, tax, KEEL_OPERATION_MULTIPLY, &of(tax), &of(people)));
        ok(keel_table_clamp(towns, tax, null(), &operand(KEEL_OPERAND_INT, 100)));
        ok(keel_table_sum_by(realms, income, towns, owner, &of(tax)));
        let by_zero = keel_table_compute(towns, people, KEEL_OPERATION_DIVIDE, &of(people), &of(tax));
        refused(by_zero, KEEL_ERROR_DIVISION_BY_ZERO, "row 4");
        refused(keel_table_compute(towns, tax, 99, null(), null()), KEEL_ERROR_INVALID_ARGUMENT, "99");
        refused(
            keel_table_compute(towns, owner, KEEL_OPERATION_ADD, &of(owner), null()),
            KEEL_ERROR_WRONG_TYPE,
            "Realm",
        );
    }
    assert_eq!(cells(towns, tax), [7.5, 5.0, 100.0, 0.0]);
    assert_eq!(cells(towns, people), [10.0, 20.0, 900.0, 40.0]);
    assert_eq!(cells(realms, income), [5.0, 107.0]);
}

#[test]
fn a_field_of_the_callers_structs_is_read_and_written_by_row() {
    let table = table(3);
    let gold = column(table, "Gold", KEEL_COLUMN_INT64, &mut [1, 2, 3]);
    let mut units = [[30u16, 9], [10, 9]];
    let field = KeelArray { stride: 4, ..array(KEEL_TYPE_U16, &mut units) };
    unsafe {
        ok(keel_table_write(table, gold, [3, 1].as_ptr(), 2, &field));
        ok(keel_table_read(table, gold, null(), 0, &array(KEEL_TYPE_U8, &mut [0u8; 0]), null_mut()));
        ok(keel_table_read(table, gold, [2, 3].as_ptr(), 2, &field, null_mut()));
    }
    assert_eq!((units, cells(table, gold)), ([[2, 9], [30, 9]], vec![10.0, 2.0, 30.0]));
}

#[test]
fn rows_keep_their_ids_and_columns_describe_themselves() {
    let table = table(3);
    let gold = column(table, "Gold", KEEL_COLUMN_FIXED, &mut [1, 2, 3]);
    let (mut rows, mut first, mut found) = ([0; 3], 0, 0);
    let (mut info, mut column_info) = (KeelTableInfo::default(), KeelColumnInfo::default());
    unsafe {
        ok(keel_table_remove_rows(table, [1].as_ptr(), 1));
        ok(keel_table_add_rows(table, 1, &mut first));
        ok(keel_table_list_rows(table, rows.as_mut_ptr(), 3, null_mut()));
        ok(keel_table_find_column(table, c"gOLD".as_ptr(), KEEL_NUL_TERMINATED, &mut found));
        ok(keel_table_get_info(table, &mut info));
        ok(keel_table_get_column_info(table, gold, &mut column_info));
        assert_eq!(
            text_of(|buffer, capacity, needed| keel_table_get_column_name(table, gold, buffer, capacity, needed)),
            "Gold"
        );
    }
    assert_eq!((rows, first, found, cells(table, gold)), ([3, 2, 4], 4, gold, vec![3.0, 2.0, 0.0]));
    assert_eq!((info.row_count, info.column_count, column_info.column_type), (3, 1, KEEL_COLUMN_FIXED));
}

#[test]
fn each_refusal_has_its_status_and_changes_nothing() {
    let table = table(2);
    let men = column(table, "Men", KEEL_COLUMN_INT32, &mut [5, 300]);
    let (mut id, mut needed, mut bytes) = (0, 0, [9u8; 2]);
    unsafe {
        let write = |rows: *const u32, values: KeelArray| {
            keel_table_write(table, men, rows, if rows.is_null() { ALL } else { 2 }, &values)
        };
        refused(write(null(), array(KEEL_TYPE_I64, &mut [1i64, 1 << 40])), KEEL_ERROR_OVERFLOW, "index 1");
        refused(write(null(), array(KEEL_TYPE_F32, &mut [1f32, 2.0])), KEEL_ERROR_WRONG_TYPE, "f32");
        refused(write(null(), array(KEEL_TYPE_I32, &mut [1])), KEEL_ERROR_INVALID_ARGUMENT, "2 cells");
        refused(write([1, 7].as_ptr(), array(KEEL_TYPE_I32, &mut [1, 2])), KEEL_ERROR_NOT_FOUND, "row 7");
        refused(write(null(), array(77, &mut [1, 2])), KEEL_ERROR_INVALID_ARGUMENT, "77");
        refused(
            keel_table_read(table, men, null(), ALL, &array(KEEL_TYPE_U8, &mut bytes), &mut needed),
            KEEL_ERROR_OVERFLOW,
            "300",
        );
        refused(
            keel_table_read(table, men, null(), ALL, &array(KEEL_TYPE_I32, &mut [0]), &mut needed),
            KEEL_ERROR_BUFFER_TOO_SMALL,
            "1 of 2",
        );
        refused(keel_table_remove_rows(table, [1, 2, 1].as_ptr(), 3), KEEL_ERROR_INVALID_ARGUMENT, "twice");
        refused(keel_table_add_rows(table, usize::MAX, &mut id), KEEL_ERROR_LIMIT_EXCEEDED, "at most");
        refused(
            keel_table_add_column(table, c"men".as_ptr(), 3, KEEL_COLUMN_FIXED, &mut id),
            KEEL_ERROR_ALREADY_EXISTS,
            "32-bit",
        );
        refused(keel_table_find_column(table, c"Man".as_ptr(), 3, &mut id), KEEL_ERROR_NOT_FOUND, "did you mean `Men`");
    }
    assert_eq!((cells(table, men), bytes, needed), (vec![5.0, 300.0], [9, 9], 2));
}
