//! Operations on whole columns.

use keel_core::base::Fixed;
use keel_core::refuse;
use keel_core::table::{ColumnId, Operand, Operation};

use super::{KeelTable, TABLES};
use crate::abi::{KeelStatus, Outcome, growable, read_struct};

/// The left operand; the right one is not looked at.
pub const KEEL_OPERATION_COPY: u32 = 1;
/// The sum.
pub const KEEL_OPERATION_ADD: u32 = 2;
/// Left minus right.
pub const KEEL_OPERATION_SUBTRACT: u32 = 3;
/// The product.
pub const KEEL_OPERATION_MULTIPLY: u32 = 4;
/// Left over right. One zero among the divisors refuses the whole call.
pub const KEEL_OPERATION_DIVIDE: u32 = 5;
/// The lesser.
pub const KEEL_OPERATION_MIN: u32 = 6;
/// The greater.
pub const KEEL_OPERATION_MAX: u32 = 7;
/// 1 where left is below right, and 0 elsewhere.
pub const KEEL_OPERATION_IS_LESS: u32 = 8;
/// 1 where they are equal, and 0 elsewhere.
pub const KEEL_OPERATION_IS_EQUAL: u32 = 9;

/// `value` is a whole number, the same for every row.
pub const KEEL_OPERAND_INT: u32 = 0;
/// `value` is a `KeelFixed`, the same for every row.
pub const KEEL_OPERAND_FIXED: u32 = 1;
/// `value` is the id of a column.
pub const KEEL_OPERAND_COLUMN: u32 = 2;

/// A column or a constant. Null stands for the constant 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelOperand {
    /// `sizeof(KeelOperand)`.
    pub struct_size: u32,
    /// A `KEEL_OPERAND_*`.
    pub kind: u32,
    /// What `kind` says.
    pub value: i64,
}
growable!(KeelOperand);

unsafe fn operand(pointer: *const KeelOperand, name: &str) -> Outcome<Operand> {
    let KeelOperand { kind, value, .. } = read_struct(pointer, name)?;
    Ok(match (kind, u32::try_from(value)) {
        (KEEL_OPERAND_INT, _) => Operand::Int(value),
        (KEEL_OPERAND_FIXED, _) => Operand::Fixed(Fixed::from_bits(value)),
        (KEEL_OPERAND_COLUMN, Ok(column)) => Operand::Column(ColumnId(column)),
        (KEEL_OPERAND_COLUMN, Err(_)) => refuse!(NotFound, "there is no column {value}"),
        _ => refuse!(InvalidArgument, "the kind of `{name}` is {kind}, which is no KEEL_OPERAND_*"),
    })
}

/// Sets `target` to `left operation right` in every row, for a `KEEL_OPERATION_*`. The result is
/// exact, then rounded down to the target's type and saturated. `KEEL_ERROR_DIVISION_BY_ZERO` names
/// the first row whose divisor is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_compute(
    table: KeelTable,
    target: u32,
    operation: u32,
    left: *const KeelOperand,
    right: *const KeelOperand,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let operation = match operation {
            KEEL_OPERATION_COPY => Operation::Copy,
            KEEL_OPERATION_ADD => Operation::Add,
            KEEL_OPERATION_SUBTRACT => Operation::Subtract,
            KEEL_OPERATION_MULTIPLY => Operation::Multiply,
            KEEL_OPERATION_DIVIDE => Operation::Divide,
            KEEL_OPERATION_MIN => Operation::Min,
            KEEL_OPERATION_MAX => Operation::Max,
            KEEL_OPERATION_IS_LESS => Operation::IsLess,
            KEEL_OPERATION_IS_EQUAL => Operation::IsEqual,
            _ => refuse!(InvalidArgument, "{operation} is no KEEL_OPERATION_*"),
        };
        Ok(table.compute(ColumnId(target), operation, operand(left, "left")?, operand(right, "right")?)?)
    })
}

/// Brings every cell of `target` between `low` and `high`. Where they cross, `high` stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_clamp(
    table: KeelTable,
    target: u32,
    low: *const KeelOperand,
    high: *const KeelOperand,
) -> KeelStatus {
    TABLES.with(table, |table| Ok(table.clamp(ColumnId(target), operand(low, "low")?, operand(high, "high")?)?))
}

/// Sets `target` in each row to the cell of `source_column` in the row of `source` that the column
/// `key` names, or to zero where it names none.
#[unsafe(no_mangle)]
pub extern "C" fn keel_table_gather(
    table: KeelTable,
    target: u32,
    key: u32,
    source: KeelTable,
    source_column: u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        Ok(table.gather(ColumnId(target), ColumnId(key), &*TABLES.get(source)?, ColumnId(source_column))?)
    })
}

/// Sets `target` in each row to the sum of `source_value` over the rows of `source` whose column
/// `source_key` names that row. A constant 1 counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_sum_by(
    table: KeelTable,
    target: u32,
    source: KeelTable,
    source_key: u32,
    source_value: *const KeelOperand,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let value = operand(source_value, "source_value")?;
        Ok(table.sum_by(ColumnId(target), &*TABLES.get(source)?, ColumnId(source_key), value)?)
    })
}
