//! Operations on whole columns.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::table::{self, Operand, Selection};

use super::KeelTable;
use crate::bridge::{Answer, Any, fixed, required};
use crate::enums::table::Operation;

impl KeelTable {
    fn operand(&self, operand: &Any) -> Result<Operand> {
        Ok(match operand.0.get_type() {
            VariantType::INT => Operand::Int(operand.0.to()),
            VariantType::FLOAT => Operand::Fixed(fixed(operand.0.to())?),
            VariantType::STRING_NAME => Operand::Column(self.column(&operand.0.to())?.id),
            VariantType::STRING => Operand::Column(self.column(&(&operand.0.to::<GString>()).into())?.id),
            _ => return Err(operand.mismatch("an operand", "a column's name or a number")),
        })
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// Sets `target` to `left operation right` in every row. Each side is a column's name or a number. The result
    /// is exact, then rounded down to the target's type and saturated.
    #[func]
    fn compute(&self, target: StringName, left: Any, operation: Operation, right: Any) -> Answer {
        let (left, right) = (self.operand(&left)?, self.operand(&right)?);
        Ok(self.table()?.compute(self.column(&target)?.id, operation.get()?, left, right)?)
    }

    /// Sets `target` in every row to another column, or to one value. A string names a column, unless `target` holds
    /// text, lists or maps.
    #[func]
    fn fill(&self, target: StringName, value: Any) -> Answer {
        use table::ColumnType::{Fixed, Int32, Int64, Signal};
        let target = self.column(&target)?;
        let is_computed = matches!(target.kind, Int32 | Int64 | Fixed | Signal) || value.as_text().is_some();
        if target.kind.is_collection() || !is_computed {
            return Ok(self.put_one(target, Selection::default(), &value)?);
        }
        Ok(self.table()?.compute(target.id, table::Operation::Copy, self.operand(&value)?, Operand::Int(0))?)
    }

    /// Brings every cell of `target` between two columns or numbers.
    #[func]
    fn clamp(&self, target: StringName, low: Any, high: Any) -> Answer {
        Ok(self.table()?.clamp(self.column(&target)?.id, self.operand(&low)?, self.operand(&high)?)?)
    }

    /// Sets `target` to the cell of `column` in the row of `source` that `key` names, or to zero where it names none.
    #[func]
    fn gather(&self, target: StringName, key: StringName, source: Option<Gd<KeelTable>>, column: StringName) -> Answer {
        let source = required(source)?;
        let source = source.bind();
        let (target, key) = (self.column(&target)?.id, self.column(&key)?.id);
        Ok(self.table()?.gather(target, key, source.table()?, source.column(&column)?.id)?)
    }

    /// Sets `target` in each row to the sum of `value`, a column or a number, over the rows of `source` whose
    /// `key` names it.
    #[func]
    fn sum_by(&self, target: StringName, source: Option<Gd<KeelTable>>, key: StringName, value: Any) -> Answer {
        let source = required(source)?;
        let source = source.bind();
        let (key, value) = (source.column(&key)?.id, source.operand(&value)?);
        Ok(self.table()?.sum_by(self.column(&target)?.id, source.table()?, key, value)?)
    }
}
