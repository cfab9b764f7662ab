//! Checks operators, and picks the arithmetic for their types.

use std::sync::Arc;

use super::coerce::{convert_time, finer};
use super::formulas::{before, decimal};
use super::{Checker, Typed};
use crate::rules::arithmetic::{Math, ONE};
use crate::rules::expr::{Expr, Op};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, ExprKind, Name, Operator, Unit};

impl Checker<'_> {
    pub(super) fn negate(&mut self, inner: &tree::Expr<'_>, span: Span) -> Typed {
        match self.value(inner) {
            Typed { decimal: Some((above, below)), .. } => decimal(-above, below, span),
            Typed { expr, ty: ty @ (Type::Int | Type::Fixed | Type::Duration(_) | Type::Unknown), .. } => {
                Typed::new(Expr::math(Math::Subtract, Expr::constant(0), expr, span), ty)
            }
            other => self.wrong(span, format!("{} has no negative", self.describe(&other.ty))),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, [left, right]: &[tree::Expr<'_>; 2], span: Span) -> Typed {
        match operator {
            Operator::And | Operator::Or => {
                let parts = [left, right].map(|part| self.value_of(part, &Type::Bool));
                Typed::of(if operator == Operator::And { Op::And } else { Op::Or }, parts, Type::Bool, span)
            }
            Operator::In => self.contains(left, right, span),
            _ => {
                let (a, b) = (self.value(left), self.value(right));
                let written = [(left, &a), (right, &b)].map(|(part, value)| match part.kind {
                    ExprKind::Int(whole) => Some((whole, 1)),
                    _ => value.decimal,
                });
                let sum = sum_as_written(operator, written, span).filter(|_| a.decimal.or(b.decimal).is_some());
                sum.unwrap_or_else(|| self.operate(operator, a, b, span))
            }
        }
    }

    pub(super) fn operate(&mut self, operator: Operator, a: Typed, b: Typed, span: Span) -> Typed {
        use Operator::*;
        let types = [a.ty.clone(), b.ty.clone()];
        let found = match operator {
            _ if a.ty.has_fault() || b.ty.has_fault() => Some(Typed::unknown()),
            Add | Subtract | Multiply | Divide if a.ty.is_number() && b.ty.is_number() => {
                Some(arithmetic(operator, a, b, span))
            }
            Add | Subtract | Multiply | Divide => time_arithmetic(operator, a, b, span),
            _ => self.compare(operator, a, b, span).map(|expr| Typed::new(expr, Type::Bool)),
        };
        found.unwrap_or_else(|| {
            let [a, b] = types.each_ref().map(|ty| self.describe(ty));
            let hint = match &types {
                [Type::Text, _] | [_, Type::Text] if operator == Add => "; insert values, as in `\"{a}{b}\"`",
                [Type::List(_), _] if operator == Add => "; write `list.add(x)`",
                [Type::Date, Type::Int | Type::Fixed] => "; give a unit, as in `3 days`",
                [Type::Row(_), Type::Being(_)] => "; the row's `being` is its being",
                [Type::State(_), _] => "; write `machine is State`",
                _ => "",
            };
            let verb = match operator {
                Add => "add",
                Subtract => "subtract",
                Multiply => "multiply",
                Divide => "divide",
                _ => "compare",
            };
            self.wrong(span, format!("cannot {verb} {a} and {b}{hint}"))
        })
    }

    fn compare(&mut self, operator: Operator, a: Typed, b: Typed, span: Span) -> Option<Expr> {
        let is_order = !matches!(operator, Operator::Equal | Operator::Unequal);
        let stands_for = |loose: &Typed, other: &Type| {
            self.is_loose(loose)
                && (other.is_reference() || *other == Type::Date)
                && matches!(loose.ty, Type::Int | Type::Text)
        };
        let ty = match self.common(&a.ty, &b.ty) {
            None if stands_for(&a, &b.ty) => b.ty.clone(),
            None if stands_for(&b, &a.ty) => a.ty.clone(),
            common => common?,
        };
        if is_order && !matches!(ty, Type::Int | Type::Fixed | Type::Date | Type::Duration(_)) {
            return None;
        }
        let is_small = |value: &Typed| {
            value.ty == Type::Fixed || value.expr.as_const().is_some_and(|it| i32::try_from(it).is_ok())
        };
        let (a, b) = if ty == Type::Fixed && !(is_small(&a) && is_small(&b)) {
            (Expr::math(Math::CompareMixed(a.ty == Type::Int), a.expr, b.expr, span), Expr::constant(0))
        } else {
            let (a, b) = (Typed::new(self.coerce(a, &ty), ty.clone()), self.coerce(b, &ty));
            (before(a, &b), b)
        };
        if ty.is_on_heap() {
            let same = Expr::new(Op::Same(Arc::new(ty)), [a, b], span);
            return Some(if operator == Operator::Equal { same } else { Expr::unary(Math::Not, same, span) });
        }
        let math = match operator {
            Operator::Equal => Math::Equal,
            Operator::Unequal => Math::Unequal,
            Operator::Less => Math::Less,
            Operator::AtMost => Math::AtMost,
            Operator::Greater => Math::Greater,
            _ => Math::AtLeast,
        };
        Some(Expr::math(math, a, b, span))
    }

    fn contains(&mut self, item: &tree::Expr<'_>, whole: &tree::Expr<'_>, span: Span) -> Typed {
        let is_some = |found| Typed::new(Expr::math(Math::Unequal, found, Expr::constant(0), span), Type::Bool);
        if let ExprKind::Concept(text) = whole.kind {
            return self.is(item, &[Name { text, span: whole.span }], span);
        } else if let Some(table) = self.bare_table(whole, false) {
            return is_some(self.value_of(item, &Type::Row(table)));
        }
        let whole = self.value(whole);
        match whole.ty.clone() {
            Type::List(ty) => {
                let item = self.value(item);
                let is_wider = matches!(
                    (&item.ty, &*ty),
                    (Type::Fixed, Type::Int) | (Type::Being(_), Type::Being(_)) | (_, Type::None)
                );
                let ty = if is_wider { self.common(&item.ty, &ty).unwrap_or(item.ty.clone()) } else { (*ty).clone() };
                let list = Typed::new(self.coerce(whole, &Type::list(ty.clone())), Type::list(ty.clone()));
                let item = self.coerce(item, &ty);
                Typed::of(Op::Contains(Arc::new(ty)), [before(list, &item), item], Type::Bool, span)
            }
            Type::Map(entry) => {
                let key = self.key(item, &entry[0]);
                is_some(Expr::new(Op::Entry, [before(whole, &key), key], span))
            }
            Type::Unknown => Typed::unknown(),
            other => self.wrong(
                whole.expr.span,
                format!("`in` looks in a list, a map or a concept, but this is {}", self.describe(&other)),
            ),
        }
    }

    pub(super) fn is(&mut self, subject: &tree::Expr<'_>, path: &[Name<'_>], span: Span) -> Typed {
        let subject = self.value(subject);
        match (&subject.ty, path) {
            (Type::Unknown, _) => Typed::unknown(),
            (&Type::State(machine), _) => self.is_in_state(machine, subject.expr, path, span),
            (Type::Row(_) | Type::Being(_), [Name { text: "none", .. }]) => {
                Typed::new(Expr::math(Math::Equal, subject.expr, Expr::constant(0), span), Type::Bool)
            }
            (Type::Being(_), [concept]) => match self.find_concept(*concept) {
                Some(concept) => Typed::of(Op::IsMember(concept), [subject.expr], Type::Bool, span),
                None => Typed::unknown(),
            },
            _ => self.wrong(span, "`is` asks for a machine's state or a being's concept; to compare, write `==`"),
        }
    }
}

/// A decimal in its lowest terms, unless a fixed holds it exactly.
fn inexact(value: &Typed) -> Option<(i64, i64)> {
    let (above, below) = value.decimal.filter(|&(above, below)| (i128::from(above) << 32) % i128::from(below) != 0)?;
    let (mut a, mut b) = (above.abs(), below);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    Some((above / a, below / a))
}

/// `value * above / below` as fixed, rounded down once.
fn scale(value: Typed, above: i64, below: i64, span: Span) -> Expr {
    let (above, below) = if below < 0 { (-above, -below) } else { (above, below) };
    let (value, above) = match (value.ty, above.checked_mul(ONE)) {
        (Type::Int, Some(above)) => (value.expr, above),
        (Type::Int, None) => (Expr::unary(Math::Widen, value.expr, span), above),
        _ => (value.expr, above),
    };
    Expr::mul_div([value, Expr::constant(above), Expr::constant(below)], span)
}

/// Folds the product or quotient of two decimal literals into an exact fraction.
fn of_decimals(operator: Operator, a: &Typed, b: &Typed, span: Span) -> Option<Typed> {
    let ((a, below_a), (b, below_b)) = a.decimal.zip(b.decimal)?;
    let (b, below_b) = if operator == Operator::Divide { (below_b * b.signum(), b.abs()) } else { (b, below_b) };
    let (above, below) = (a.checked_mul(b)?, below_a.checked_mul(below_b)?);
    (above.checked_div(below)?.abs() < 1 << 31).then(|| decimal(above, below, span))
}

/// Folds a sum or a difference of literals into an exact fraction, so that `1 - 30%` multiplies as `70%` does.
fn sum_as_written(operator: Operator, [a, b]: [Option<(i64, i64)>; 2], span: Span) -> Option<Typed> {
    let ((a, below_a), (b, below_b)) = a.zip(b)?;
    let (a, b, below) = (a.checked_mul(below_b)?, b.checked_mul(below_a)?, below_a.checked_mul(below_b)?);
    let above = match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Subtract => a.checked_sub(b)?,
        _ => return None,
    };
    ((above / below).unsigned_abs() < 1 << 31 && above != i64::MIN).then(|| decimal(above, below, span))
}

fn arithmetic(operator: Operator, a: Typed, b: Typed, span: Span) -> Typed {
    let (is_int, ints) = (a.ty == Type::Int, [a.ty == Type::Int, b.ty == Type::Int]);
    let is_small =
        |value: &Typed| value.ty == Type::Fixed || value.expr.as_const().is_some_and(|it| i32::try_from(it).is_ok());
    let widened =
        |value: Typed| if value.ty == Type::Int { Expr::unary(Math::Widen, value.expr, span) } else { value.expr };
    if let Some(found) =
        of_decimals(operator, &a, &b, span).filter(|_| matches!(operator, Operator::Multiply | Operator::Divide))
    {
        return found;
    }
    let expr = match (operator, inexact(&a), inexact(&b)) {
        (Operator::Add | Operator::Subtract, ..) => {
            let (plain, mixed) = match operator {
                Operator::Add => (Math::Add, Math::AddMixed(is_int)),
                _ => (Math::Subtract, Math::SubtractMixed(is_int)),
            };
            match ints {
                [true, true] => Expr::math(plain, a.expr, b.expr, span),
                _ if is_small(&a) && is_small(&b) => Expr::math(plain, widened(a), widened(b), span),
                _ => Expr::math(mixed, a.expr, b.expr, span),
            }
        }
        (Operator::Multiply, _, Some((above, below))) => scale(a, above, below, span),
        (Operator::Multiply, Some((above, below)), _) => scale(b, above, below, span),
        (Operator::Multiply, ..) => {
            Expr::math(if ints == [false; 2] { Math::MultiplyFixed } else { Math::Multiply }, a.expr, b.expr, span)
        }
        (_, _, Some((above, below))) => scale(a, below, above, span),
        (_, Some((above, below)), _) => {
            let op = Op::DecimalOver(if ints[1] { 0 } else { 32 });
            Expr::new(op, [Expr::constant(above), Expr::constant(below), b.expr], span)
        }
        _ if ints == [true, false] && !is_small(&a) => Expr::math(Math::IntOverFixed, a.expr, b.expr, span),
        _ if ints == [true, false] => Expr::mul_div([widened(a), Expr::constant(ONE), b.expr], span),
        _ => Expr::mul_div([a.expr, Expr::constant(if ints == [false, true] { 1 } else { ONE }), b.expr], span),
    };
    Typed::new(expr, if ints == [true; 2] && operator != Operator::Divide { Type::Int } else { Type::Fixed })
}

fn time_arithmetic(operator: Operator, a: Typed, b: Typed, span: Span) -> Option<Typed> {
    use Operator::*;
    let amount = |value: Typed, to| match value.ty {
        Type::Duration(unit) => Typed::new(convert_time(value.expr, unit, to, span), Type::Fixed),
        _ => value,
    };
    let (unit, is_ratio) = match (operator, &a.ty, &b.ty) {
        (Add | Subtract, Type::Date, &Type::Duration(unit)) => {
            let time =
                if operator == Add { b.expr } else { Expr::math(Math::Subtract, Expr::constant(0), b.expr, span) };
            return Some(Typed::of(Op::AddTime(unit), [a.expr, time], Type::Date, span));
        }
        (Add, Type::Duration(_), Type::Date) => return time_arithmetic(Add, b, a, span),
        (Subtract, Type::Date, Type::Date) => {
            let hours = Expr::unary(Math::Widen, Expr::math(Math::Subtract, a.expr, b.expr, span), span);
            return Some(Typed::new(hours, Type::Duration(Unit::Hour)));
        }
        (Add | Subtract | Divide, &Type::Duration(a), &Type::Duration(b)) => (finer(a, b), operator == Divide),
        (Multiply | Divide, &Type::Duration(unit), Type::Int | Type::Fixed) => (unit, false),
        (Multiply, Type::Int | Type::Fixed, &Type::Duration(unit)) => (unit, false),
        _ => return None,
    };
    let found = arithmetic(operator, amount(a, unit), amount(b, unit), span);
    Some(Typed::new(found.expr, if is_ratio { Type::Fixed } else { Type::Duration(unit) }))
}
