//! Adds instructions to a plan, each value once.

use super::{Compiled, Compiler, Variable};
use crate::rules::analysis::effects_of;
use crate::rules::arithmetic::{self, Math};
use crate::rules::block::plan::{Code, FALSE, Instruction, TRUE};
use crate::rules::expr::{Expr, Op};
use crate::syntax::Span;

impl Compiler<'_> {
    pub(super) fn push(&mut self, code: Code, operands: [usize; 3], span: Span) -> usize {
        self.plan.instructions.push(Instruction { code, operands, mask: self.mask, span, register: 0 });
        self.plan.instructions.len() - 1
    }

    pub(super) fn emit(&mut self, code: Code, given: &[usize], span: Span) -> usize {
        let operands = std::array::from_fn(|at| given.get(at).copied().unwrap_or(FALSE));
        // A fault is reported for each place, so what may have one is the same only in the same place.
        let can_fail =
            matches!(code, Code::MulDiv | Code::Between(_)) || matches!(code, Code::Math(math) if math.can_fail());
        match self.known.get(&(code, operands)) {
            Some(&value) if !can_fail || self.plan.instructions[value].span == span => value,
            Some(_) => self.push(code, operands, span),
            None => {
                let value = self.push(code, operands, span);
                self.known.insert((code, operands), value);
                self.learnt.push((code, operands));
                value
            }
        }
    }

    pub(super) fn constant(&mut self, value: i64) -> usize {
        self.emit(Code::Const(value), &[], Span::default())
    }

    pub(super) fn as_const(&self, value: usize) -> Option<i64> {
        if let Code::Const(value) = self.plan.instructions[value].code { Some(value) } else { None }
    }

    pub(super) fn math(&mut self, math: Math, a: usize, b: usize, span: Span) -> usize {
        match self.as_const(a).zip(self.as_const(b)).map(|(a, b)| math.apply(a, b)) {
            Some(Ok(value)) => self.constant(value),
            _ => self.emit(Code::Math(math), &[a, b], span),
        }
    }

    pub(super) fn select(&mut self, mask: usize, then: usize, otherwise: usize) -> usize {
        match (mask, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, FALSE) => mask,
            _ => self.emit(Code::Select, &[mask, then, otherwise], Span::default()),
        }
    }

    pub(super) fn and(&mut self, a: usize, b: usize) -> usize {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            _ => self.emit(Code::And, &[a, b], Span::default()),
        }
    }

    pub(super) fn uniform(&mut self, expr: &Expr) -> usize {
        self.plan.uniforms.push((expr.clone(), self.is_prior));
        self.push(Code::Uniform(self.plan.uniforms.len() - 1), [FALSE; 3], expr.span)
    }

    /// Hands a formula that is the same for all rows to the interpreter, which works it out once.
    pub(super) fn try_uniform(&mut self, expr: &Expr) -> Compiled<Option<usize>> {
        let varies =
            |slot| self.frame > 0 || !self.is_in_loop || self.variables.contains_key(&Variable::Local(0, slot));
        let reads_world =
            |node: &Expr| !matches!(node.op, Op::Const(_) | Op::Length(_) | Op::Math(_) | Op::MulDiv | Op::Lookup(_));
        let is_statement =
            |node: &Expr| matches!(node.op, Op::Block | Op::Let(_) | Op::Assign(_) | Op::Return(_) | Op::Edit(..));
        if expr.uses(&varies) || !expr.any(&mut |node| reads_world(node)) || expr.any(&mut |node| is_statement(node)) {
            return Ok(None);
        }
        let effects = effects_of(self.program, expr);
        let uses_map = self.entries.is_some_and(|entries| !effects.of(entries.0).is_empty());
        if effects.acts
            || effects.rolls
            || effects.has_loop
            || effects.can_stop
            || uses_map
            || self.reads_shared(&effects)
        {
            return Ok(None);
        } else if !self.is_prior {
            self.hazards.reads(&effects, false, expr.span)?;
        }
        Ok(Some(self.uniform(expr)))
    }

    pub(super) fn mul_div(&mut self, [a, b, c]: [usize; 3], span: Span) -> usize {
        if let [Some(a), Some(b), Some(c)] = [a, b, c].map(|value| self.as_const(value))
            && let Ok(value) = arithmetic::mul_div(a, b, c)
        {
            return self.constant(value);
        }
        // A zero that the code has guarded against would send its whole block the slow way.
        let is_one_value = matches!(self.plan.instructions[c].code, Code::Const(_) | Code::Uniform(_));
        let c = if is_one_value || self.mask == TRUE { c } else { self.emit(Code::Select, &[self.mask, c, b], span) };
        self.emit(Code::MulDiv, &[a, b, c], span)
    }
}
