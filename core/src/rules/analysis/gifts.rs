//! Lists what each being gives to the totals of each table, so that one pass over a row's modifiers serves them all.

use crate::rules::expr::Op;
use crate::rules::program::{Amount, Program};

/// With fewer totals than this, a pass for each is as quick.
const FEWEST: usize = 3;

pub fn list(program: &mut Program) {
    let formula = |column: usize| program.columns[column].formula().map(|body| &program.bodies[body]);
    let is_total = |column: u32| formula(column as usize).is_some_and(|body| matches!(body.expr.op, Op::Total(_)));
    let lines = program.tables.iter().flat_map(|table| &table.modified_by);
    let mut read = lines.flat_map(|line| line.condition.into_iter().chain([line.value])).filter_map(formula);
    // Such a line can be read only for the totals that it does not need itself.
    if read.any(|body| body.effects.accesses.iter().any(|access| is_total(access.column))) {
        return;
    }
    for (index, total) in program.totals.iter().enumerate() {
        let numbers = total.amounts.iter().map(|amount| if let Amount::Number(it) = amount { Some(*it) } else { None });
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>().filter(|_| !total.is_product) else { continue };
        let table = &mut program.tables[program.columns[total.column].table];
        for (being, &amount) in (total.beings.first..).zip(&total.beings.values).filter(|it| *it.1 != 0) {
            table.gifts.entry(being).or_default().push((table.plain_totals.len(), numbers[amount as usize - 1]));
        }
        table.plain_totals.push(index);
    }
    program.tables.iter_mut().filter(|table| table.plain_totals.len() < FEWEST).for_each(|it| it.plain_totals.clear());
}
