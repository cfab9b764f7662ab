//! Checks statements.

use super::coerce::owned;
use super::{Checker, Typed};
use crate::rules::expr::{Expr, LoopKind, Op};
use crate::rules::program::{NameKind, Rows};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Call, Name, Statement, StatementKind, TypeName};

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[Statement<'_>]) -> Expr {
        let outer = self.scope.locals.len();
        let mut checked: Vec<_> = statements.iter().map(|statement| self.statement(statement)).collect();
        self.scope.locals.truncate(outer);
        if checked.len() == 1 { checked.remove(0) } else { Expr::new(Op::Block, checked, Span::default()) }
    }

    pub(super) fn statement(&mut self, statement: &Statement<'_>) -> Expr {
        self.deeper(statement.span, |checker| Typed::new(checker.statement_of_kind(statement), Type::Nothing)).expr
    }

    fn statement_of_kind(&mut self, Statement { kind, span }: &Statement<'_>) -> Expr {
        let span = *span;
        match kind {
            StatementKind::Let(name, type_name, value) => self.let_statement(*name, type_name.as_ref(), value),
            StatementKind::Assign(target, operator, value) => self.assign(target, *operator, value, span),
            StatementKind::If(branches, otherwise) => {
                let checked: Vec<_> = branches
                    .iter()
                    .map(|(test, block)| [self.value_of(test, &Type::Bool), self.block(block)])
                    .collect();
                if checked.len() > crate::syntax::MOST_NESTING as usize {
                    return self
                        .error("limit", span, format!("an `if` has at most {} branches", crate::syntax::MOST_NESTING))
                        .expr;
                }
                let last = self.block(otherwise);
                checked.into_iter().rfold(last, |rest, [test, block]| Expr::new(Op::If, [test, block, rest], span))
            }
            StatementKind::For(each, block) => {
                let head = self.open(each);
                let body = Typed::new(self.block(block), Type::Nothing);
                self.close(head, LoopKind::For, body, Expr::constant(0), each.item.span.to(each.source.span))
            }
            StatementKind::Return(value) => {
                let value =
                    value.as_ref().map_or(Typed::new(Expr::constant(0), Type::Nothing), |value| self.formula(value));
                self.scope.returns.push((value.ty, span));
                Expr::new(Op::Return(self.scope.returns.len() - 1), [value.expr], span)
            }
            StatementKind::Do(call) => match self.formula(call) {
                Typed { expr, ty: Type::Nothing | Type::Unknown, .. } => expr,
                Typed { expr, .. } if super::formulas::may_act(&expr) => expr,
                _ => self.wrong(span, "this gives a value and changes nothing; to keep it, write `x = ...`").expr,
            },
            StatementKind::Remove(row) => self.remove(row, span),
            StatementKind::After(delay, call) => {
                let delay = self.ticks_until(delay);
                self.schedule(delay, call)
            }
            StatementKind::Emit(call) => self.emit(call),
            StatementKind::Require(..) => {
                self.error(
                    "misplaced",
                    span,
                    "`require` stands at the start of an action, after nothing but `let`".into(),
                )
                .expr
            }
            StatementKind::Apply { being, row, time } => self.apply(being, row.as_ref(), Some(time.as_ref()), span),
            StatementKind::Lift { being, row } => self.apply(being, row.as_ref(), None, span),
            StatementKind::Send(event, row) => self.send(*event, row.as_ref(), span),
            StatementKind::Stop(row) => self.stop(row, span),
            StatementKind::Ask(call, who) => self.ask(call, who.as_ref()),
        }
    }

    fn let_statement(&mut self, name: Name<'_>, type_name: Option<&TypeName<'_>>, value: &tree::Expr<'_>) -> Expr {
        let value = self.value(value);
        let ty = match (type_name, &value.ty) {
            (Some(written), _) => self.resolve_type(written),
            (None, ty) if *ty == Type::None || *ty == Type::list(Type::None) => {
                let example = if *ty == Type::None { "towns = none" } else { "list[int] = []" };
                self.wrong(name.span, format!("this needs a type, as in `let {}: {example}`", name.text)).ty
            }
            (None, ty) => ty.clone(),
        };
        let value = owned(self.coerce(value, &ty), &ty);
        Expr::new(Op::Let(self.add_local(name, ty)), [value], name.span)
    }

    /// A row that is given, or else `self`, with its table.
    pub(super) fn row(&mut self, row: Option<&tree::Expr<'_>>, span: Span) -> Option<(Expr, usize)> {
        let row = match row {
            Some(row) => self.value(row),
            None => self.own_row(span),
        };
        self.as_row(row)
    }

    pub(super) fn as_row(&mut self, row: Typed) -> Option<(Expr, usize)> {
        if !matches!(row.ty, Type::Row(_) | Type::Unknown) {
            self.wrong(row.expr.span, format!("expected a row, but this is {}", self.describe(&row.ty)));
        }
        row.ty.table().map(|table| (row.expr, table))
    }

    fn remove(&mut self, row: &tree::Expr<'_>, span: Span) -> Expr {
        let Some((row, table)) = self.row(Some(row), span) else { return Expr::default() };
        if matches!(self.program.tables[table].rows, Rows::Grid(_) | Rows::Map(_)) {
            return self.wrong(span, "the rows of a grid or of the map cannot be removed").expr;
        }
        Expr::new(Op::Remove(table), [row], span)
    }

    fn emit(&mut self, call: &Call<'_>) -> Expr {
        let Some(event) = self.require_declared(NameKind::Event, call.name) else { return Typed::unknown().expr };
        let parameters = self.program.events[event].parameters.clone();
        Expr::new(Op::Emit(event), self.arguments(call, &parameters), call.span)
    }

    /// Gives all the `return`s of a body one type, which is `wanted` if that is known.
    pub(super) fn returning(&mut self, mut body: Expr, wanted: Option<&Type>) -> Typed {
        let returns = std::mem::take(&mut self.scope.returns);
        let mut ty = wanted.or(returns.first().map(|first| &first.0)).cloned().unwrap_or(Type::Nothing);
        for (other, _) in returns.iter().filter(|_| wanted.is_none()) {
            ty = self.common(&ty, other).unwrap_or(ty);
        }
        if !returns.is_empty() {
            self.convert_returns(&mut body, &returns, &ty);
        }
        if let Op::Return(_) = body.op {
            body = std::mem::take(&mut body.args[0]);
        } else if ty != Type::Nothing {
            // Falling off the end gives zero.
            body = Expr::new(Op::Block, [body, Expr::constant(0)], Span::default());
        }
        Typed::new(body, ty)
    }

    fn convert_returns(&mut self, expr: &mut Expr, returns: &[(Type, Span)], ty: &Type) {
        let Op::Return(index) = expr.op else {
            return expr.args.iter_mut().for_each(|arg| self.convert_returns(arg, returns, ty));
        };
        let (value, (found, span)) = (std::mem::take(&mut expr.args[0]), &returns[index]);
        expr.args[0] = match (found, ty) {
            (Type::Unknown, _) | (_, Type::Unknown) | (Type::Nothing, Type::Nothing) => value,
            (Type::Nothing, _) => self.wrong(*span, format!("this must return {}", self.describe(ty))).expr,
            (_, Type::Nothing) => self.wrong(*span, "nothing takes a value here; write `return` alone").expr,
            _ => self.coerce(Typed::new(value, found.clone()), ty),
        };
    }
}
