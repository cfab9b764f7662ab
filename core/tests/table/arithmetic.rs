//! The block loops against arithmetic done one cell at a time, on fractions.

use std::cmp::Ordering;

use keel_core::base::{Fixed, Random};
use keel_core::table::{ColumnId, ColumnType, Operand, Operation, TableRef};

use crate::table;

const TYPES: [ColumnType; 3] = [ColumnType::Int32, ColumnType::Int64, ColumnType::Fixed];
const ROWS: usize = 600;

fn unit(column_type: ColumnType) -> i128 {
    if column_type == ColumnType::Fixed { 1 << 32 } else { 1 }
}

fn limits(column_type: ColumnType) -> (i128, i128) {
    if column_type == ColumnType::Int32 {
        (i32::MIN.into(), i32::MAX.into())
    } else {
        (i64::MIN.into(), i64::MAX.into())
    }
}

fn random_column(table: &TableRef, name: &str, column_type: ColumnType, random: &mut Random) -> (ColumnId, Vec<i64>) {
    let (low, high) = limits(column_type);
    let mut draw = || match random.below(12) {
        0 => low as i64,
        1 => high as i64,
        2 => -1,
        _ => (random.between(low as i64, high as i64).unwrap() >> random.below(62)) | 1,
    };
    let cells: Vec<i64> = (0..ROWS).map(|_| draw()).collect();
    let column = table.add_column(name, column_type).unwrap();
    let fixed: Vec<Fixed> = cells.iter().copied().map(Fixed::from_bits).collect();
    let values = if column_type == ColumnType::Fixed { fixed.as_slice().into() } else { cells.as_slice().into() };
    table.write(column, None, values).unwrap();
    (column, cells)
}

fn raw_cells(table: &TableRef, column: ColumnId, column_type: ColumnType) -> Vec<i64> {
    let (mut fixed, mut cells) = (vec![Fixed::ZERO; ROWS], vec![0i64; ROWS]);
    if column_type == ColumnType::Fixed {
        table.read(column, None, fixed.as_mut_slice().into()).unwrap();
        return fixed.into_iter().map(Fixed::to_bits).collect();
    }
    table.read(column, None, cells.as_mut_slice().into()).unwrap();
    cells
}

/// The exact result of `a / a_unit` and `b / b_unit`, as a numerator over a positive denominator.
fn exact(operation: Operation, (a, a_unit): (i128, i128), (b, b_unit): (i128, i128)) -> (i128, i128) {
    let order = (a * b_unit).cmp(&(b * a_unit));
    match operation {
        Operation::Copy => (a, a_unit),
        Operation::Add => (a * b_unit + b * a_unit, a_unit * b_unit),
        Operation::Subtract => (a * b_unit - b * a_unit, a_unit * b_unit),
        Operation::Multiply => (a * b, a_unit * b_unit),
        Operation::Divide => (a * b_unit * b.signum(), b.abs() * a_unit),
        Operation::Min if order == Ordering::Less => (a, a_unit),
        Operation::Max if order == Ordering::Greater => (a, a_unit),
        Operation::Min | Operation::Max => (b, b_unit),
        Operation::IsLess => (order.is_lt().into(), 1),
        Operation::IsEqual => (order.is_eq().into(), 1),
    }
}

fn rounded((numerator, denominator): (i128, i128), to: ColumnType) -> i64 {
    let (whole, rest) = (numerator.div_euclid(denominator), numerator.rem_euclid(denominator));
    let fraction = (rest as u128 * unit(to) as u128 / denominator as u128) as i128;
    whole.saturating_mul(unit(to)).saturating_add(fraction).clamp(limits(to).0, limits(to).1) as i64
}

/// The whole result, with the next number in its place if some operands within a step of these would give that.
fn forgiving(operation: Operation, (a, a_unit): (i128, i128), (b, b_unit): (i128, i128)) -> (i128, i128) {
    let (numerator, denominator) = exact(operation, (a, a_unit), (b, b_unit));
    let step = |bits: i128, unit: i128| i128::from(unit > 1 && bits % 65_536 != 0);
    let (next, rest) = (numerator.div_euclid(denominator) + 1, numerator.rem_euclid(denominator));
    let error = match operation {
        Operation::Multiply => step(a, a_unit) * b.abs() + step(b, b_unit) * a.abs(),
        Operation::Divide => step(a, a_unit) * b_unit + step(b, b_unit) * next.abs() * a_unit,
        _ => 0,
    };
    (next - i128::from(rest == 0 || denominator - rest >= error), 1)
}

#[test]
fn every_operation_on_every_mix_of_types_is_exact() {
    use Operation::*;
    let mut random = Random::new(11);
    for (left_type, right_type) in TYPES.into_iter().flat_map(|left| TYPES.map(|right| (left, right))) {
        let table = table(ROWS);
        let (left, lefts) = random_column(&table, "left", left_type, &mut random);
        let (right, rights) = random_column(&table, "right", right_type, &mut random);
        for to in TYPES {
            let target = table.add_column(&to.to_string(), to).unwrap();
            for operation in [Copy, Add, Subtract, Multiply, Divide, Min, Max, IsLess, IsEqual] {
                table.compute(target, operation, Operand::Column(left), Operand::Column(right)).unwrap();
                let result = |(&a, &b): (&i64, &i64)| {
                    let work = if to == ColumnType::Fixed { exact } else { forgiving };
                    work(operation, (a.into(), unit(left_type)), (b.into(), unit(right_type)))
                };
                let wanted: Vec<i64> = lefts.iter().zip(&rights).map(|pair| rounded(result(pair), to)).collect();
                assert_eq!(
                    raw_cells(&table, target, to),
                    wanted,
                    "{operation:?} of {left_type} and {right_type} to {to}"
                );
            }
        }
    }
}

#[test]
fn a_signal_takes_the_nearest_float_of_a_result() {
    let table = table(1);
    let signal = table.add_column("Range", ColumnType::Signal).unwrap();
    for (operation, left, wanted) in [(Operation::Divide, 1, 0.25), (Operation::Multiply, 1 << 40, (1u64 << 42) as f32)]
    {
        table.compute(signal, operation, Operand::Int(left), Operand::Int(4)).unwrap();
        assert_eq!(table.inspect(|table| Ok(table.signals(signal)?[0])), Ok(wanted));
    }
    assert!(table.compute(signal, Operation::Copy, Operand::Column(signal), Operand::Int(0)).is_err());
}

#[test]
fn whole_results_with_decimals_are_those_of_decimal_arithmetic() {
    let (table, mut random) = (table(ROWS), Random::new(12));
    let types = [ColumnType::Int32, ColumnType::Fixed, ColumnType::Fixed, ColumnType::Int64];
    let [count, amount, factor, out] = [0, 1, 2, 3].map(|at| table.add_column(&at.to_string(), types[at]).unwrap());
    for round in 0..20 {
        let counts: Vec<i64> = (0..ROWS).map(|_| random.between(-2000, 2000).unwrap() * 25).collect();
        let thousandths: Vec<i64> = (0..ROWS).map(|_| random.between(-600, 600).unwrap() * 10 + 5).collect();
        // Parsing rounds to nearest, and dividing rounds down.
        let factors = thousandths.iter().map(|&part| match round % 2 {
            0 => Fixed::from_f64(part as f64 / 1000.0).unwrap(),
            _ => Fixed::from_int(part).divide(Fixed::from_int(1000)).unwrap(),
        });
        table.write(factor, None, factors.collect::<Vec<_>>().as_slice().into()).unwrap();
        for whole in [count, amount] {
            table.write(whole, None, counts.as_slice().into()).unwrap();
            let run = |operation, left, right| {
                table.compute(out, operation, Operand::Column(left), Operand::Column(right)).unwrap();
                raw_cells(&table, out, ColumnType::Int64)
            };
            let pairs = counts.iter().zip(&thousandths);
            let products: Vec<i64> = pairs.clone().map(|(count, part)| (count * part).div_euclid(1000)).collect();
            assert_eq!(run(Operation::Multiply, whole, factor), products);
            assert_eq!(run(Operation::Multiply, factor, whole), products);
            let quotients = pairs.map(|(count, part)| (count * 1000 * part.signum()).div_euclid(part.abs()));
            assert_eq!(run(Operation::Divide, whole, factor), quotients.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_factor_that_is_exact_is_never_forgiven() {
    let table = table(ROWS);
    let out = table.add_column("Out", ColumnType::Int64).unwrap();
    for (count, factor, wanted) in [
        (7, "0.5", 3),
        (-7, "0.5", -4),
        (5_000_000_001, "0.5", 2_500_000_000),
        (2_000_000_007, "0.125", 250_000_000),
        (i64::MAX - 1, "1", i64::MAX - 1),
        (10_000_000_000, "1.2", 12_000_000_000),
    ] {
        table.compute(out, Operation::Multiply, Operand::Int(count), Operand::Fixed(factor.parse().unwrap())).unwrap();
        assert_eq!(raw_cells(&table, out, ColumnType::Int64)[0], wanted, "{count} times {factor}");
    }
}
