use keel_core::base::Result;
use keel_core::table::{ColumnId, ColumnType, ListEdit, MapEdit, Operand, Operation, Selection, TableReader, TableRef};

use crate::Dice;

/// Runs operations and edits on whichever columns a table has, and adds and removes a row if it takes that.
pub fn run(table: &TableRef, other: &TableRef, dice: &mut Dice) {
    let column = |table: &TableRef, dice: &mut Dice| {
        ColumnId(1 + dice.below(table.inspect(|table| Ok(table.column_count())).unwrap()) as u32)
    };
    let [target, left, right] = [(); 3].map(|()| column(table, dice));
    let operation = dice.pick(&[Operation::Add, Operation::Multiply, Operation::Divide, Operation::Min]);
    _ = table.compute(target, operation, Operand::Column(left), Operand::Column(right));
    _ = table.gather(target, left, other, column(other, dice));
    _ = table.sum_by(target, other, column(other, dice), Operand::Int(1));
    let (all, number) = (Selection::default(), [dice.below(5) as u32]);
    let number = number.as_slice().into();
    for id in columns(table) {
        _ = table.write_text(id, all, "Renamed");
        _ = table.edit_list(id, all, dice.pick(&[ListEdit::Append, ListEdit::Remove]), number);
        _ = table.edit_map(id, all, dice.pick(&[MapEdit::Set, MapEdit::Add]), number, number);
        table.read_with(|reader| reader.changes(id, 0, |_| ())).unwrap().unwrap();
    }
    if let Ok(added) = table.add_rows(1) {
        let ids = table.inspect(|table| Ok(table.ids().to_vec())).unwrap();
        assert_eq!(ids.iter().filter(|&id| added.contains(id)).count(), 1, "a new row's id was in use");
        table.remove_rows(&[dice.pick(&ids)]).unwrap();
    }
}

/// Every cell as text. Whatever was loaded must be readable.
pub fn cells(table: &TableRef) -> Vec<String> {
    let (ids, mut cells) = (table.inspect(|table| Ok(table.ids().to_vec())).unwrap(), Vec::new());
    for column in columns(table) {
        let (kind, item) =
            table.inspect(|table| table.column_spec(column).map(|it| (it.column_type, it.item.scalar))).unwrap();
        let cell = |reader: TableReader<'_>, row: u32| -> Result<String> {
            let count =
                if matches!(kind, ColumnType::List | ColumnType::Map) { reader.item_count(column, row)? } else { 1 };
            let (mut keys, mut ints, mut floats) = (vec![0i64; count], vec![0i64; count], vec![0f64; count]);
            let is_float = matches!(item, ColumnType::Fixed | ColumnType::Signal);
            let values = if is_float { floats.as_mut_slice().into() } else { ints.as_mut_slice().into() };
            match kind {
                ColumnType::Text => return reader.text(column, row).map(str::to_owned),
                ColumnType::List => reader.read_items(column, row, values),
                ColumnType::Map => reader.read_entries(column, row, keys.as_mut_slice().into(), values),
                _ => reader.read(column, Some(&[row]), values),
            }?;
            Ok(format!("{keys:?} {ints:?} {floats:?}"))
        };
        cells.extend(ids.iter().map(|&row| table.read_with(|reader| cell(reader, row)).unwrap().unwrap()));
    }
    cells
}

fn columns(table: &TableRef) -> impl Iterator<Item = ColumnId> {
    (1..=table.inspect(|table| Ok(table.column_count())).unwrap() as u32).map(ColumnId)
}
