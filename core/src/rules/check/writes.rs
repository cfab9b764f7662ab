//! Checks assignments, and edits of lists and maps.

use std::sync::Arc;

use super::coerce::{local, owned};
use super::formulas::may_act;
use super::{Checker, Referent, Typed};
use crate::rules::arithmetic::Math;
use crate::rules::expr::{Edit, Expr, Holder, Op};
use crate::rules::program::ColumnKind;
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Call, ExprKind, Name, Operator};

/// Something that can be written.
struct Target {
    holder: Holder,
    /// The row of a column.
    row: Typed,
    ty: Type,
}

impl Checker<'_> {
    pub(super) fn is_writable(&mut self, column: usize, span: Span) -> bool {
        let column = &self.program.columns[column];
        let why = match column.kind {
            ColumnKind::Derived { .. } => "its value comes from its formula",
            _ if column.is_read_only => "Keel keeps it",
            _ => return true,
        };
        self.error("read-only", span, format!("`{}` cannot be written, since {why}", column.name));
        false
    }

    fn target(&mut self, target: &tree::Expr<'_>) -> Option<Target> {
        let span = target.span;
        let (column, row) = match &target.kind {
            ExprKind::Name(text) if *text != "self" => {
                match (self.find_local(Name { text, span }), self.bare_column(text)) {
                    (Some(found), _) => {
                        let row = Typed::new(Expr::constant(0), Type::Int);
                        return Some(Target { holder: Holder::Local(found.slot), row, ty: found.ty.clone() });
                    }
                    (None, Some(column)) => {
                        self.resolved(Name { text, span }, || Referent::Column(column));
                        let table = self.program.columns[column].table;
                        (Some(column), Typed::new(self.program.own_row(table, span), Type::Row(table)))
                    }
                    (None, None) => (None, self.value(target)),
                }
            }
            ExprKind::Member(owner, name) => {
                let owner = self.value(owner);
                match owner.ty.table().and_then(|table| self.find_column(table, *name)) {
                    Some(column) => (Some(column), owner),
                    None => (None, self.member(owner, *name)),
                }
            }
            _ => (None, self.value(target)),
        };
        if column.is_none() && row.ty != Type::Unknown {
            self.error(
                "read-only",
                span,
                "this cannot be written; only locals, stored columns and their items can".into(),
            );
        }
        let column = column.filter(|&column| self.is_writable(column, span))?;
        Some(Target { holder: Holder::Column(column), row, ty: self.program.columns[column].ty.clone() })
    }

    fn current(&self, target: &Target, span: Span) -> Typed {
        let expr = match target.holder {
            Holder::Local(slot) => local(slot, &target.ty, span),
            Holder::Column(column) => self.program.read(column, target.row.expr.clone(), span),
        };
        Typed::new(expr, target.ty.clone())
    }

    pub(super) fn assign(
        &mut self,
        written: &tree::Expr<'_>,
        operator: Option<Operator>,
        value: &tree::Expr<'_>,
        span: Span,
    ) -> Expr {
        let (whole, key) = match &written.kind {
            ExprKind::Index(whole, keys) if keys.len() == 1 && self.bare_table(whole, false).is_none() => {
                (&**whole, keys.first())
            }
            _ => (written, None),
        };
        let (target, mut value) = (self.target(whole), self.value(value));
        let Some(mut target) = target.filter(|target| !target.ty.has_fault()) else { return Expr::default() };
        let (edit, key_type, ty) = match (key, &target.ty) {
            (None, ty) => (Edit::Replace, Type::Int, ty.clone()),
            (Some(_), Type::List(item)) => (Edit::SetItem, Type::Int, (**item).clone()),
            (Some(_), Type::Map(entry)) => (Edit::SetEntry, entry[0].clone(), entry[1].clone()),
            (Some(_), other) => return self.wrong(written.span, format!("{} has no items", self.describe(other))).expr,
        };
        let mut key = Typed::new(key.map_or(Expr::constant(0), |key| self.value_of(key, &key_type)), key_type);
        let mut steps = Vec::new();
        if let Some(operator) = operator {
            let is_exact = ty.is_number()
                && (value.ty == ty
                    || (value.ty == Type::Int && value.expr.as_const().is_some_and(|it| i32::try_from(it).is_ok())));
            if let (Holder::Column(column), Edit::Replace, Operator::Add | Operator::Subtract) =
                (target.holder, edit, operator)
                && ty.is_number()
                && (is_exact || (ty == Type::Fixed && value.ty == Type::Int))
            {
                let math = match (operator, is_exact) {
                    (Operator::Add, true) => Math::Add,
                    (Operator::Add, false) => Math::AddMixed(false),
                    (_, true) => Math::Subtract,
                    (_, false) => Math::SubtractMixed(false),
                };
                let operand = if is_exact { self.coerce(value, &ty) } else { value.expr };
                return Expr::new(Op::Update(column, math), [target.row.expr, operand], span);
            }
            // The cell is read after the value has been worked out, in case that writes it too.
            let acts = may_act(&value.expr) || may_act(&key.expr);
            target.row = self.once(target.row, &mut steps, acts);
            key = self.once(key, &mut steps, acts);
            value = if acts { self.once(value, &mut steps, true) } else { value };
            let current = match (self.current(&target, written.span), edit) {
                (current, Edit::Replace) => current,
                (whole, Edit::SetItem) => Typed::of(Op::Item, [whole.expr, key.expr.clone()], ty.clone(), span),
                (whole, _) => Typed::of(Op::Entry, [whole.expr, key.expr.clone()], ty.clone(), span),
            };
            value = self.operate(operator, current, value, span);
        }
        if matches!((target.holder, edit, &ty, &value.ty), (Holder::Local(_), Edit::Replace, Type::Int, Type::Fixed)) {
            let message =
                "this local is an int, and would lose the fraction; declare it as `let x: fixed = 0`, or use `round`";
            return self.wrong(span, message).expr;
        }
        let value = self.coerce(value, &ty);
        steps.push(match target.holder {
            _ if target.ty.is_on_heap() => edit_of(target, edit, key.expr, owned(value, &ty), span),
            Holder::Local(slot) => Expr::new(Op::Assign(slot), [value], span),
            Holder::Column(column) => match self.program.movers.iter().position(|mover| mover.goal == column) {
                Some(mover) => Expr::new(Op::SetGoal(mover), [target.row.expr, value], span),
                None => Expr::new(Op::Set(column), [target.row.expr, value], span),
            },
        });
        if steps.len() == 1 { steps.remove(0) } else { Expr::new(Op::Block, steps, span) }
    }

    /// `list.add(x)`, `.remove(x)` or `.clear()`.
    pub(super) fn edit_call(&mut self, name: &str, receiver: &tree::Expr<'_>, call: &Call<'_>) -> Typed {
        let (Some(target), span) = (self.target(receiver).filter(|target| !target.ty.has_fault()), call.span) else {
            return Typed::unknown();
        };
        let zero = || Expr::constant(0);
        let (edit, key, value) = match (name, target.ty.clone(), &call.arguments[..]) {
            ("clear", Type::List(_) | Type::Map(_), []) => (Edit::Replace, zero(), zero()),
            ("add", Type::List(item), [given]) => (Edit::Add, zero(), owned(self.value_of(&given.value, &item), &item)),
            ("remove", Type::List(item), [given]) => (Edit::Remove, self.key(&given.value, &item), zero()),
            ("remove", Type::Map(entry), [given]) => (Edit::SetEntry, self.key(&given.value, &entry[0]), zero()),
            ("add", Type::Map(_), _) => return self.wrong(span, "to add to a map, write `map[key] += amount`"),
            (_, Type::List(_) | Type::Map(_), _) => {
                return self.misused(call, if name == "clear" { "" } else { "x" });
            }
            (_, other, _) => {
                return self.wrong(receiver.span, format!("expected a list, but this is {}", self.describe(&other)));
            }
        };
        Typed::new(edit_of(target, edit, key, value, span), Type::Nothing)
    }
}

fn edit_of(target: Target, edit: Edit, key: Expr, value: Expr, span: Span) -> Expr {
    Expr::new(Op::Edit(target.holder, edit, Arc::new(target.ty)), [target.row.expr, key, value], span)
}
