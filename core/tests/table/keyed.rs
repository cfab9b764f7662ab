//! Gathers and sums against a map of ids, for each way that keys are stored and rows are numbered.

use std::collections::BTreeMap;

use keel_core::base::Random;
use keel_core::table::{ColumnId, ColumnType, Operand, Operation, TableRef};

use crate::{integers, table};

const ROWS: u32 = 1100;

fn column(table: &TableRef, name: &str, column_type: ColumnType, cells: &[i64]) -> ColumnId {
    let column = table.add_column(name, column_type).unwrap();
    table.write(column, None, cells.into()).unwrap();
    column
}

#[test]
fn gathers_and_sums_follow_keys_of_any_type_to_rows_with_and_without_gaps() {
    let (mut random, rows) = (Random::new(8), Vec::from_iter(1..=ROWS));
    let key_types = [ColumnType::Row, ColumnType::Int32, ColumnType::Int64];
    for (key_type, removed) in key_types.into_iter().flat_map(|key_type| [(key_type, &[][..]), (key_type, &[2, 7])]) {
        let (many, few) = (table(ROWS as usize), table(20));
        few.remove_rows(removed).unwrap();
        let ids = few.inspect(|table| Ok(table.ids().to_vec())).unwrap();
        let rates: BTreeMap<i64, i64> = ids.iter().map(|&id| (id.into(), random.next_u64() as i64)).collect();
        let odd_key = if key_type == ColumnType::Int64 { (1 << 32) + 3 } else { 70_000 };
        let keys: Vec<i64> =
            rows.iter().map(|_| random.below(24) as i64).map(|key| if key == 23 { odd_key } else { key }).collect();
        // Large enough for a sum to leave the range and come back.
        let values: Vec<i64> = rows.iter().map(|_| random.next_u64() as i64 >> random.below(4)).collect();
        let (key, value) = (column(&many, "key", key_type, &keys), column(&many, "value", ColumnType::Int64, &values));
        let rate = column(&few, "rate", ColumnType::Int64, &Vec::from_iter(ids.iter().map(|&id| rates[&id.into()])));

        let total = few.add_column("total", ColumnType::Int64).unwrap();
        few.sum_by(total, &many, key, Operand::Column(value)).unwrap();
        let sum_of = |&id: &u32| {
            let own = keys.iter().zip(&values).filter(|pair| *pair.0 == i64::from(id));
            own.map(|pair| i128::from(*pair.1)).sum::<i128>().clamp(i64::MIN.into(), i64::MAX.into()) as i64
        };
        assert_eq!(integers(&few, total, &ids), Vec::from_iter(ids.iter().map(sum_of)), "{key_type} {removed:?}");

        let wanted = Vec::from_iter(keys.iter().map(|key| rates.get(key).copied().unwrap_or(0)));
        for target in [value].into_iter().chain((key_type == ColumnType::Int64).then_some(key)) {
            many.gather(target, key, &few, rate).unwrap();
            assert_eq!(integers(&many, target, &rows), wanted, "{key_type} {removed:?}");
        }
    }
}

#[test]
fn a_target_may_be_either_operand_or_both() {
    let rows = Vec::from_iter(1..=ROWS);
    for column_type in [ColumnType::Int32, ColumnType::Int64] {
        let table = table(ROWS as usize);
        let target = column(&table, "target", column_type, &Vec::from_iter(1..=ROWS.into()));
        let itself = Operand::Column(target);
        table.compute(target, Operation::Subtract, Operand::Int(3), itself).unwrap();
        table.compute(target, Operation::Multiply, itself, itself).unwrap();
        table.compute(target, Operation::Subtract, itself, Operand::Int(1)).unwrap();
        assert!(integers(&table, target, &rows).into_iter().eq((1..=i64::from(ROWS)).map(|row| (3 - row).pow(2) - 1)));
    }
}
