//! A host's formulas and statements, and whole columns.

use std::cell::Cell;
use std::ffi::c_char;

use keel_core::rules::{Value, ValueType};
use keel_core::table::ColumnType;

use super::values::{give, named};
use super::{KeelArgument, KeelRuleValue, with_rules};
use crate::KeelArray;
use crate::abi::{Array, Buffer, KeelStatus, Out, guard, text, with_kept};
use crate::runtime::KeelWorld;

thread_local! {
    static LAST_RESULT: Cell<Value> = const { Cell::new(Value::Nothing) };
}

/// The value of a formula, which can change nothing and roll no dice. It is compiled once for its text and the kinds of
/// its arguments, so pass what varies as arguments. `KEEL_ERROR_BAD_DATA` names a fault in it, with its column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_query(
    world: KeelWorld,
    formula: *const c_char,
    formula_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (out, arguments) = (Buffer::new(buffer, capacity, needed)?, named(arguments, argument_count, stride)?);
        give(out, &world.query(text(formula, formula_length, "formula")?, &arguments)?)
    })
}

/// Runs statements; `keel_last_result` then gives what they `return`. Like a write to a table, it belongs in the set-up
/// or in a tick. `KEEL_ERROR_BAD_DATA` names a fault in them. Statements that pass a limit as they run give
/// `KEEL_ERROR_LIMIT_EXCEEDED`, and keep their writes as a rule does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_execute(
    world: KeelWorld,
    statements: *const c_char,
    statements_length: usize,
    arguments: *const KeelArgument,
    argument_count: usize,
    stride: usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let arguments = named(arguments, argument_count, stride)?;
        let result = world.execute(text(statements, statements_length, "statements")?, &arguments)?;
        with_kept(&LAST_RESULT, |last| *last = result);
        Ok(())
    })
}

/// What the calling thread's last `keel_world_execute` returned. It is a call of its own so that a buffer which is too
/// small does not make the statements run twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_last_result(
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| with_kept(&LAST_RESULT, |last| give(Buffer::new(buffer, capacity, needed)?, last)))
}

/// Reads a whole column of numbers or ids, be it stored, derived or a stat, in its table's storage order. It converts
/// and refuses as `keel_table_read` does; a machine gives the ids of its states. `kind`, which may be null, gets the
/// `KEEL_RULE_*` of the cells, and `needed` their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_read_column(
    world: KeelWorld,
    table: *const c_char,
    table_length: usize,
    column: *const c_char,
    column_length: usize,
    values: *const KeelArray,
    kind: *mut u32,
    needed: *mut usize,
) -> KeelStatus {
    with_rules(world, |world| {
        let (table, column) = (text(table, table_length, "table")?, text(column, column_length, "column")?);
        let values = Array::new(values, "values")?;
        world.read_column(table, column, |value_type, lanes| {
            let from = match value_type {
                ValueType::Fixed => ColumnType::Fixed,
                ValueType::Bool => ColumnType::Bool,
                ValueType::Date => ColumnType::Date,
                ValueType::Row => ColumnType::Link,
                ValueType::Being => ColumnType::Being,
                _ => ColumnType::Int64,
            };
            values.write(lanes.len(), &Out::optional(needed), |out| Ok(out.fill(column, from, lanes)?))?;
            Out::optional(kind).set(value_type as u32)
        })?
    })
}
