//! What each kind of node becomes.

use std::sync::Arc;

use super::{Compiled, Compiler, MOST_INSTRUCTIONS, Variable, obstacle};
use crate::rules::arithmetic::Math;
use crate::rules::block::plan::{Code, FALSE, TRUE};
use crate::rules::expr::{Expr, Op, PlaceQuery};
use crate::rules::program::Rows;
use crate::rules::run::SEVERAL;
use crate::syntax::Span;

impl Compiler<'_> {
    pub(super) fn all(&mut self, args: &[Expr]) -> Compiled<Vec<usize>> {
        args.iter().map(|arg| self.expr(arg)).collect()
    }

    pub(super) fn draw(&mut self) -> usize {
        let count = self.math(Math::Add, self.variable(Variable::Draws), TRUE, Span::default());
        self.variables.insert(Variable::Draws, count);
        count
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Compiled {
        let (args, span) = (&*expr.args, expr.span);
        if self.plan.instructions.len() > MOST_INSTRUCTIONS {
            return obstacle("it is too long", span);
        } else if let Some(value) = self.try_uniform(expr)? {
            return Ok(value);
        }
        match expr.op {
            Op::Const(value) => Ok(self.constant(value)),
            Op::Length(unit) => Ok(self.constant(self.time.length(unit))),
            Op::Local(slot) | Op::LocalRow(slot, _) => Ok(self.variable(Variable::Local(self.frame, slot))),
            Op::And | Op::Or | Op::If => {
                let (test, arg) =
                    (self.expr(&args[0])?, |at: usize| move |compiler: &mut Self| compiler.expr(&args[at]));
                match expr.op {
                    Op::And => self.branch(test, arg(1), |_| Ok(FALSE)),
                    Op::Or => self.branch(test, |_| Ok(TRUE), arg(1)),
                    _ => self.branch(test, arg(1), arg(2)),
                }
            }
            Op::Block => self.in_turn(args.len(), |compiler, at| compiler.expr(&args[at])),
            Op::Prior(ref ty)
                if !ty.is_on_heap()
                    && ty.table().is_none_or(|table| {
                        let gone = self.program.tables[table].gone;
                        self.hazards.effects.is_some() && self.hazards.read(gone, false, span).is_ok()
                    }) =>
            {
                let outer = std::mem::replace(&mut self.is_prior, true);
                let value = self.expr(&args[0]);
                self.is_prior = outer;
                value
            }
            Op::Loop(ref each) => self.unroll(each, expr),
            Op::Size(_) | Op::Contains(_) | Op::Entry | Op::Edit(..) => self.collection(expr),
            Op::Total(_) => obstacle("it adds up modifiers that the rule has just changed", span),
            _ => match why_not(&expr.op) {
                Some(why) => obstacle(why, span),
                None => self.all(args).and_then(|values| self.node(expr, &values)),
            },
        }
    }

    /// A node whose arguments have their values.
    pub(super) fn node(&mut self, expr: &Expr, values: &[usize]) -> Compiled {
        let (span, frame) = (expr.span, self.frame);
        Ok(match (&expr.op, values) {
            (&Op::Math(math), &[a, b]) => self.math(math, a, b, span),
            (&Op::Read(column, _), &[row]) => self.read(column, row, span)?,
            (&Op::Derived(column), &[row]) => self.derived(column, row, span)?,
            (Op::MulDiv, &[a, b, c]) => self.mul_div([a, b, c], span),
            (Op::Toward, _) => self.emit(Code::Toward, values, span),
            (Op::Lookup(lookup), &[key]) if lookup.constants.is_empty() => match self.as_const(key) {
                Some(key) => self.constant(lookup.get(key)),
                None => {
                    let known = self.plan.lookups.iter().position(|known| Arc::ptr_eq(known, lookup));
                    self.plan.lookups.extend(known.is_none().then(|| Arc::clone(lookup)));
                    self.emit(Code::Lookup(known.unwrap_or(self.plan.lookups.len() - 1)), values, span)
                }
            },
            (&Op::ById(table), &[id]) => {
                self.check_read(self.program.tables[table].members, FALSE, span)?;
                let index = self.find(table, id);
                let is_there = self.math(Math::AtLeast, index, FALSE, span);
                self.select(is_there, id, FALSE)
            }
            (Op::Chance | Op::Between(_), _) if !self.is_in_loop => {
                let (count, code) = (
                    self.draw(),
                    if let Op::Between(includes_high) = expr.op { Code::Between(includes_high) } else { Code::Chance },
                );
                self.emit(code, &[&[count], values].concat(), span)
            }
            (&Op::Place(table, query), _) if matches!(self.program.tables[table].rows, Rows::Grid(_)) => match query {
                PlaceQuery::X | PlaceQuery::Y => {
                    self.emit(Code::Coordinate(table, query == PlaceQuery::X), values, span)
                }
                PlaceQuery::Distance => self.emit(Code::Distance(table), values, span),
                PlaceQuery::At => self.emit(Code::CellAt(table), values, span),
                PlaceQuery::Neighbours | PlaceQuery::Name | PlaceQuery::Capital | PlaceQuery::Within(_) => {
                    return obstacle("it lists places", span);
                }
            },
            (Op::Times(_), &[value, factor]) => {
                let several = self.constant(SEVERAL);
                let is_several = self.math(Math::Equal, factor, several, span);
                let product = |compiler: &mut Self| Ok(compiler.math(Math::MultiplyFixed, value, factor, span));
                self.branch(is_several, |_| obstacle("a stat has several `times`", span), product)?
            }
            (&Op::Call(body), _) => self.call(body, values)?,
            (Op::Dispatch(bodies), [owner, arguments @ ..]) => self.dispatch(bodies, *owner, arguments, span)?,
            (&(Op::Let(slot) | Op::Assign(slot)), &[value]) => {
                self.variables.insert(Variable::Local(frame, slot), value);
                FALSE
            }
            (Op::Return(_), &[value]) => {
                self.variables.extend([(Variable::HasReturned(frame), TRUE), (Variable::Returned(frame), value)]);
                FALSE
            }
            (&Op::Set(column), &[row, value]) => self.write(column, None, row, value, span)?,
            (&Op::Update(column, math), &[row, value]) => self.write(column, Some(math), row, value, span)?,
            _ => return obstacle("it uses something that only the interpreter has", span),
        })
    }
}

/// What only the interpreter does.
fn why_not(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Spawn(..) => "it spawns",
        Op::Remove(_) => "it removes a row",
        Op::Schedule(_) => "it schedules a call",
        Op::Emit(_) => "it emits an event",
        Op::Print => "it prints",
        Op::Attempt(..) => "it tries an action",
        Op::Ask(_) => "it asks for a choice",
        Op::Apply(_) | Op::Lift(_) | Op::Stacks(_) => "it applies, lifts or counts modifiers",
        Op::Send(..) => "it sends an event to a machine",
        Op::SetGoal(_) | Op::Stop(_) => "it changes a goal",
        Op::Route(..) => "it searches along a route",
        Op::DatePart(_) | Op::AddTime(_) | Op::Wait(_) => "it works out a date",
        Op::Cell(_)
        | Op::Constant(_)
        | Op::LocalItems(..)
        | Op::Copy
        | Op::MakeList(_)
        | Op::Item
        | Op::Same(_)
        | Op::Join(_)
        | Op::ConvertMap(_)
        | Op::Purge => "it works with a list, a map or a text",
        _ => return None,
    })
}
