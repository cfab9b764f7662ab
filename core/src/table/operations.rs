//! Arithmetic on whole columns, so that a script runs an economy in a few calls.

use super::arithmetic::{Operation, Scales};
use super::column::{ColumnId, ColumnType, convert};
use super::handle::TableRef;
use super::host::{Part, Scratch, View, blocks};
use super::kernel;
use super::operand::{Operand, Reader, check_target, rewrite};
use super::rows::Selection;
use super::values::Values;
use crate::base::Result;
use crate::refuse;

impl TableRef {
    /// Sets `target` to `left operation right` in every row. The result is exact, then rounded down
    /// to the target's type and saturated. For a signal it is worked out in fixed point, or as an
    /// integer if the operands are integers and it is no quotient.
    pub fn compute(&self, target: ColumnId, operation: Operation, left: Operand, right: Operand) -> Result<()> {
        // One id for every row is a plain write, which checks it.
        if let (Operation::Copy, Operand::Int(id)) = (operation, left)
            && self.inspect(|table| table.column_type(target))?.is_reference()
        {
            return self.fill(target, Selection::of(None), Values::I64(&[id]));
        }
        let mut locked = self.part.write_store()?;
        if let (Operation::Copy, Operand::Column(copied)) = (operation, left) {
            locked.check_copy(self.slot, target, View { host: locked.part(), slot: self.slot }, copied)?;
        }
        compute(locked.part_mut(), self.slot, target, operation, left, right)
    }

    /// Clamps every cell of `target` between `low` and `high`. If `low` is above `high`, `high` wins.
    pub fn clamp(&self, target: ColumnId, low: Operand, high: Operand) -> Result<()> {
        self.writing(|host| {
            high.value_type(View { host, slot: self.slot })?;
            if high == Operand::Column(target) {
                return check_target(View { host, slot: self.slot }, target, None).map(drop);
            }
            compute(host, self.slot, target, Operation::Max, Operand::Column(target), low)?;
            compute(host, self.slot, target, Operation::Min, Operand::Column(target), high)
        })
    }
}

fn compute(
    host: &mut dyn Part,
    slot: u32,
    target: ColumnId,
    operation: Operation,
    left: Operand,
    right: Operand,
) -> Result<()> {
    let right = if operation == Operation::Copy { Operand::Int(0) } else { right };
    let view = View { host, slot };
    let (left, right) = match operation {
        // A whole factor needs no shift, and so is faster as it is.
        Operation::Multiply => (left, right),
        _ => (left.beside(right.value_type(view)?), right.beside(left.value_type(view)?)),
    };
    let (left_type, right_type) = (left.value_type(view)?, right.value_type(view)?);
    let to = check_target(view, target, (operation == Operation::Copy).then_some(left_type))?;
    let has_fraction = operation == Operation::Divide || [left_type, right_type].contains(&ColumnType::Fixed);
    let worked = match to {
        ColumnType::Signal if has_fraction => ColumnType::Fixed,
        ColumnType::Signal => ColumnType::Int64,
        other => other,
    };
    let scales =
        Scales { left: left_type.fraction_bits(), right: right_type.fraction_bits(), result: worked.fraction_bits() };
    let rows = view.table().ids().len();
    if operation == Operation::Divide {
        let mut divisors = Reader::new(view, right);
        for block in blocks(rows) {
            if let Some(at) = divisors.lanes(block.clone()).iter().position(|&divisor| divisor == 0) {
                refuse!(DivisionByZero, "the divisor of row {} is zero", view.table().ids()[block.start + at]);
            }
        }
    }
    rewrite(host, slot, target, |view, cells| {
        let (lefts, mut rights, mut scratch) = (Reader::new(view, left), Reader::new(view, right), Scratch::default());
        for block in blocks(rows) {
            let rights = if right == Operand::Column(target) {
                rights.lanes_of(cells, block.clone())
            } else {
                rights.lanes(block.clone())
            };
            cells.edit(block.clone(), &mut scratch, |lanes| {
                if left != Operand::Column(target) {
                    lefts.load(block.start, lanes);
                }
                kernel::apply(operation, lanes, rights, scales);
                convert(lanes, worked, to);
            });
        }
    });
    Ok(())
}
