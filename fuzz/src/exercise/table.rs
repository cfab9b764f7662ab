use keel_core::table::{ColumnId, Operand, Operation, TableRef};

use crate::Dice;

/// Runs operations on whichever columns a table has, and adds and removes a row if it takes that.
pub fn run(table: &TableRef, other: &TableRef, dice: &mut Dice) {
    let column = |table: &TableRef, dice: &mut Dice| {
        ColumnId(1 + dice.below(table.inspect(|table| Ok(table.column_count())).unwrap()) as u32)
    };
    let [target, left, right] = [(); 3].map(|()| column(table, dice));
    let operation = dice.pick(&[Operation::Add, Operation::Multiply, Operation::Divide, Operation::Min]);
    _ = table.compute(target, operation, Operand::Column(left), Operand::Column(right));
    _ = table.gather(target, left, other, column(other, dice));
    _ = table.sum_by(target, other, column(other, dice), Operand::Int(1));
    if let Ok(added) = table.add_rows(1) {
        let ids = table.inspect(|table| Ok(table.ids().to_vec())).unwrap();
        assert_eq!(ids.iter().filter(|&id| added.contains(id)).count(), 1, "a new row's id was in use");
        table.remove_rows(&[dice.pick(&ids)]).unwrap();
    }
}
