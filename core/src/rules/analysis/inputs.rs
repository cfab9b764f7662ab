//! Which of a row's cells decide a formula, so that rows that agree in them can share one answer.

use crate::rules::expr::{Expr, Op, SELF};
use crate::rules::program::Program;

/// With more cells than this, few rows would agree.
pub const MOST_INPUTS: usize = 5;
/// A longer formula is not looked into.
const MOST_NODES: usize = 400;

pub type Inputs = smallvec::SmallVec<[usize; MOST_INPUTS]>;

/// The stored numbers that a formula reads of the row in a slot. Nothing if it uses that row in any other way.
pub fn inputs_of(program: &Program, expr: &Expr, slot: usize) -> Option<Inputs> {
    let mut walk = Walk { program, inputs: Inputs::new(), nodes: 0 };
    walk.only_reads(expr, slot).then_some(walk.inputs)
}

struct Walk<'a> {
    program: &'a Program,
    inputs: Inputs,
    nodes: usize,
}

impl Walk<'_> {
    fn only_reads(&mut self, expr: &Expr, slot: usize) -> bool {
        let (program, is_row) = (self.program, |arg: &Expr| arg.slot() == Some(slot));
        self.nodes += 1;
        match (&expr.op, &*expr.args) {
            _ if self.nodes > MOST_NODES || is_row(expr) || expr.bound_slot() == Some(slot) => false,
            (&Op::Read(column, _), [row]) if is_row(row) => {
                self.inputs.extend((!self.inputs.contains(&column)).then_some(column));
                self.inputs.len() <= MOST_INPUTS
            }
            (&Op::Derived(column), [row]) if is_row(row) => {
                let body = program.columns[column].formula().filter(|_| !program.columns[column].is_cached());
                body.is_some_and(|body| self.only_reads(&program.bodies[body].expr, SELF))
            }
            (&Op::Call(body), args) => args.iter().enumerate().all(|(at, arg)| match is_row(arg) {
                true => self.only_reads(&program.bodies[body].expr, at),
                false => self.only_reads(arg, slot),
            }),
            (&(Op::Let(own) | Op::Assign(own)), _) if own == slot => false,
            (Op::Total(_) | Op::Times(_), _) if slot == SELF => false,
            (_, args) => args.iter().all(|arg| self.only_reads(arg, slot)),
        }
    }
}
