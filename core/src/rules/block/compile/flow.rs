//! Branches, calls and returns, which become masks and selections.

use std::collections::BTreeMap;

use super::{Compiled, Compiler, Variable, obstacle};
use crate::rules::arithmetic::Math;
use crate::rules::block::plan::{Code, FALSE, Instruction, Obstacle, TRUE};
use crate::rules::expr::{Expr, Loop, LoopKind, Source};
use crate::syntax::Span;

impl Compiler<'_> {
    pub(super) fn filter(&mut self, passes: usize) {
        self.mask = self.and(self.mask, passes);
        if self.in_turn.is_none() {
            self.push(Code::Filter, [FALSE; 3], Span::default());
        }
    }

    pub(super) fn leave(&mut self, obstacle: Obstacle) {
        self.push(Code::Leave, [FALSE; 3], obstacle.span);
        self.plan.obstacle.get_or_insert(obstacle);
    }

    pub(super) fn forget_since(&mut self, count: usize) {
        self.learnt.drain(count..).for_each(|key| _ = self.known.remove(&key));
    }

    /// Compiles something whole, or leaves no trace of it.
    pub(super) fn attempt(&mut self, compile: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let (plan, variables, learnt) = (&self.plan, self.variables.clone(), self.learnt.len());
        let counts = [plan.instructions.len(), plan.uniforms.len(), plan.cached.len(), plan.deferred.len()];
        let context = (self.mask, self.frame, self.is_prior);
        compile(self).inspect_err(|_| {
            self.plan.instructions.truncate(counts[0]);
            self.plan.uniforms.truncate(counts[1]);
            self.plan.cached.truncate(counts[2]);
            self.plan.deferred.truncate(counts[3]);
            self.forget_since(learnt);
            (self.variables, (self.mask, self.frame, self.is_prior)) = (variables, context);
        })
    }

    /// One side of a branch, for the rows of a mask. Returns its variables, unless those rows are left over.
    pub(super) fn arm(
        &mut self,
        mask: usize,
        compile: impl FnOnce(&mut Self) -> Compiled,
    ) -> Compiled<BTreeMap<Variable, usize>> {
        let (outer, variables, learnt) =
            (std::mem::replace(&mut self.mask, mask), self.variables.clone(), self.learnt.len());
        let skip = self.push(Code::Nothing, [FALSE; 3], Span::default());
        let outcome = self.attempt(compile);
        outcome.iter().for_each(|&result| _ = self.variables.insert(Variable::Result, result));
        if let Err(obstacle) = &outcome {
            self.leave(obstacle.clone());
        }
        let cost = |instruction: &Instruction| match instruction.code {
            Code::Const(_) | Code::Uniform(_) | Code::Load(_) | Code::Nothing | Code::Leave => 0,
            Code::MulDiv | Code::Chance | Code::Between(_) | Code::Entry(_) | Code::Contains(_) => 4,
            _ => 1,
        };
        if self.in_turn.is_none() && self.plan.instructions[skip..].iter().take(64).map(cost).sum::<u32>() > 3 {
            self.plan.instructions[skip].code = Code::Skip(self.plan.instructions.len());
        }
        self.forget_since(learnt);
        self.mask = outer;
        let own = std::mem::replace(&mut self.variables, variables);
        outcome.map(|_| own)
    }

    pub(super) fn branch(
        &mut self,
        test: usize,
        then: impl FnOnce(&mut Self) -> Compiled,
        otherwise: impl FnOnce(&mut Self) -> Compiled,
    ) -> Compiled {
        match test {
            TRUE => return then(self),
            FALSE => return otherwise(self),
            _ => {}
        }
        let mask = self.and(self.mask, test);
        let a = self.arm(mask, then);
        let mask = self.emit(Code::AndNot, &[self.mask, test], Span::default());
        let (a, b) = match (a, self.arm(mask, otherwise)) {
            (Ok(a), Ok(b)) => (a, b),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => (only.clone(), only),
            (Err(obstacle), Err(_)) => return Err(obstacle),
        };
        let mut merged = BTreeMap::new();
        for &variable in a.keys().chain(b.keys().filter(|variable| !a.contains_key(variable))) {
            let before = match variable {
                _ if a.contains_key(&variable) && b.contains_key(&variable) => FALSE,
                // A `let` after a `return` is in one arm only, and the other arm's rows never read it.
                Variable::Local(..) => a.get(&variable).or(b.get(&variable)).copied().unwrap_or(FALSE),
                Variable::Own(column) => self.load(column, Span::default()),
                _ => FALSE,
            };
            let [a, b] = [&a, &b].map(|side| side.get(&variable).copied().unwrap_or(before));
            let value = self.select(test, a, b);
            merged.insert(variable, value);
        }
        self.variables = merged;
        Ok(self.variables.remove(&Variable::Result).unwrap_or(FALSE))
    }

    pub(super) fn variable(&self, variable: Variable) -> usize {
        self.variables.get(&variable).copied().unwrap_or(FALSE)
    }

    pub(super) fn call(&mut self, body: usize, arguments: &[usize]) -> Compiled {
        self.frames += 1;
        let outer = std::mem::replace(&mut self.frame, self.frames);
        self.variables
            .extend(arguments.iter().enumerate().map(|(slot, &value)| (Variable::Local(self.frames, slot), value)));
        let (result, frame) = (self.body(&self.program.bodies[body].expr)?, std::mem::replace(&mut self.frame, outer));
        self.variables.retain(|variable, _| !matches!(*variable, Variable::Local(own, _) | Variable::HasReturned(own) | Variable::Returned(own) if own == frame));
        Ok(result)
    }

    pub(super) fn body(&mut self, expr: &Expr) -> Compiled {
        let last = self.expr(expr)?;
        Ok(self.select(
            self.variable(Variable::HasReturned(self.frame)),
            self.variable(Variable::Returned(self.frame)),
            last,
        ))
    }

    /// Compiles steps in turn, each for the rows that have not returned.
    pub(super) fn in_turn(&mut self, count: usize, mut step: impl FnMut(&mut Self, usize) -> Compiled) -> Compiled {
        (0..count).try_fold(FALSE, |_, at| {
            let has_returned = self.variable(Variable::HasReturned(self.frame));
            self.branch(
                has_returned,
                |_| Ok(FALSE),
                |compiler| {
                    compiler.variables.insert(Variable::HasReturned(compiler.frame), FALSE);
                    step(compiler, at)
                },
            )
        })
    }

    /// The formula that each row's being brings, as one branch for each of a few.
    pub(super) fn dispatch(
        &mut self,
        bodies: &crate::rules::expr::Lookup,
        owner: usize,
        arguments: &[usize],
        span: Span,
    ) -> Compiled {
        let call = |compiler: &mut Self, body: i64| {
            if body == 0 { Ok(FALSE) } else { compiler.call(body as usize - 1, arguments) }
        };
        if let Some(key) = self.as_const(owner) {
            return call(self, bodies.get(key));
        } else if bodies.values.iter().filter(|&&body| body != 0).count() > 16 {
            return obstacle("it calls formulas of many beings", span);
        }
        (bodies.first..).zip(&bodies.values).filter(|(_, body)| **body != 0).try_fold(FALSE, |found, (key, &body)| {
            let key = self.constant(key);
            let is_it = self.math(Math::Equal, owner, key, span);
            self.branch(is_it, |compiler| call(compiler, body), |_| Ok(found))
        })
    }

    /// A `for` over a concept becomes its body for each member.
    pub(super) fn unroll(&mut self, each: &Loop, expr: &Expr) -> Compiled {
        let (Source::Concept(concept), LoopKind::For, false) = (each.source, each.kind, self.is_in_loop) else {
            return obstacle("it has a loop", expr.span);
        };
        let members = self.knowledge.members(concept);
        self.in_turn(members.len(), |compiler, at| {
            let member = compiler.constant(members[at].0.into());
            compiler.variables.insert(Variable::Local(compiler.frame, each.slot), member);
            let passes = compiler.expr(&expr.args[0])?;
            compiler.branch(passes, |compiler| compiler.expr(&expr.args[1]), |_| Ok(FALSE))
        })
    }
}
