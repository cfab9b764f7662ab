//! Passes over the rows that the first test of a rule's `where` refuses, without beginning their turns.

use super::data::{Data, lane};
use crate::rules::arithmetic::Math;
use crate::rules::expr::{Op, SELF};
use crate::rules::program::{Body, Program};

/// A test of one of the row's own numbers against a constant.
#[derive(Clone, Copy)]
pub struct Guard {
    column: usize,
    is_cached: bool,
    math: Math,
    constant: i64,
}

impl Guard {
    pub fn of(program: &Program, rule: &Body) -> Option<Self> {
        let mut test = rule.expr.args.first()?;
        while let Op::And = test.op {
            test = &test.args[0];
        }
        let (value, math, constant) = match test.op {
            Op::Math(math) if !math.can_fail() => (&test.args[0], math, test.args[1].as_const()?),
            _ => (test, Math::Unequal, 0),
        };
        let (column, is_cached) = match value.op {
            Op::Read(column, _) => (column, false),
            Op::Derived(column) if program.columns[column].is_cached() => (column, true),
            _ => return None,
        };
        let is_own = value.args[0].slot() == Some(SELF) && !program.columns[column].ty.is_on_heap();
        is_own.then_some(Self { column, is_cached, math, constant })
    }

    /// False too if it is not known yet.
    #[inline]
    pub fn refuses(self, data: &Data, row: u32) -> bool {
        let Some(index) = data.table_of(self.column).index_of(row) else { return false };
        let value = if self.is_cached {
            data.caches[self.column].get(index)
        } else {
            Some(lane(data.cells(self.column), index))
        };
        value.is_some_and(|value| self.math.apply(value, self.constant) == Ok(0))
    }
}
