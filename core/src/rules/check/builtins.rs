//! Checks calls of the built-in functions.

use std::sync::Arc;

use super::coerce::{convert_time, local, owned};
use super::{Checker, Referent, Typed};
use crate::base::names;
use crate::rules::arithmetic::{Math, ONE};
use crate::rules::expr::{Expr, Op, Template};
use crate::rules::program::Rows;
use crate::rules::types::Type;
use crate::syntax::tree::{Call, ExprKind, Name, Unit};
use crate::syntax::{MOST_NESTING, Span};

pub const NAMES: [&str; 30] = [
    "min", "max", "clamp", "abs", "floor", "ceil", "round", "sqrt", "pow", "log", "mod", "muldiv", "toward", "size",
    "chance", "random", "uniform", "once_in", "prior", "spawn", "print", "stacks", "cost", "path", "sees", "beside",
    "reach", "within", "distance", "nearest",
];

impl Checker<'_> {
    pub(super) fn built_in(&mut self, call: &Call<'_>) -> Typed {
        let name = names::fold(call.name.text);
        let (counts, usage) = match &*name {
            "spawn" => return self.spawn(call),
            "once_in" => return self.once_in(call),
            "cost" | "path" | "sees" | "beside" | "reach" => return self.route_call(&name, call),
            "within" => return self.within(call),
            "size" if call.arguments.len() == 1 && self.bare_table(&call.arguments[0].value, false).is_some() => {
                return self.count_rows(&call.arguments[0].value);
            }
            "min" | "max" if call.arguments.len() > MOST_NESTING as usize => {
                return self.error("limit", call.span, format!("`{name}` takes at most {MOST_NESTING} arguments"));
            }
            "min" | "max" => (2..=usize::MAX, "a, b"),
            "abs" | "floor" | "ceil" | "round" | "sqrt" | "size" | "prior" | "print" => (1..=1, "x"),
            "chance" => (1..=1, "25%"),
            "log" => (1..=2, "x"),
            "pow" | "mod" | "distance" => (2..=2, "a, b"),
            "random" | "uniform" => (2..=2, "low, high"),
            "stacks" => (2..=2, "row, being"),
            "clamp" => (3..=3, "x, low, high"),
            "muldiv" => (3..=3, "a, b, c"),
            "toward" => (3..=3, "x, target, step"),
            "range" | "chain" => {
                return self.wrong(call.span, format!("`{name}` stands after `in`, as in `for x in {name}(...)`"));
            }
            "nearest" => return self.misused(call, "route, from, x in table where condition"),
            _ if super::loops::KINDS.iter().any(|kind| kind.0 == name) => return self.misused(call, "x in source ..."),
            _ => return self.unknown_function(call.name),
        };
        match self.given(call, counts, usage) {
            Some(args) if !args.iter().any(|arg| arg.ty.has_fault()) => self.apply_built_in(&name, args, call.span),
            _ => Typed::unknown(),
        }
    }

    fn apply_built_in(&mut self, name: &str, mut args: Vec<Typed>, span: Span) -> Typed {
        let first = args[0].ty.clone();
        let all_as = |checker: &mut Self, args: Vec<Typed>, ty| {
            Vec::from_iter(args.into_iter().map(|arg| checker.coerce(arg, &ty)))
        };
        match name {
            "size" if first.is_on_heap() => {
                Typed::of(Op::Size(first.lanes().len()), [args.remove(0).expr], Type::Int, span)
            }
            "size" => self.wrong(span, format!("{} has no size", self.describe(&first))),
            "prior" => Typed::of(Op::Prior(Arc::new(first.clone())), [args.remove(0).expr], first, span),
            "print" => {
                let template = Template { pieces: vec![String::new(); 2], inserts: vec![(String::new(), first)] };
                Typed::of(
                    Op::Print,
                    [Expr::new(Op::Join(Arc::new(template)), [args.remove(0).expr], span)],
                    Type::Nothing,
                    span,
                )
            }
            "chance" => Typed::of(Op::Chance, all_as(self, args, Type::Fixed), Type::Bool, span),
            "random" => Typed::of(Op::Between(true), all_as(self, args, Type::Int), Type::Int, span),
            "uniform" => Typed::of(Op::Between(false), all_as(self, args, Type::Fixed), Type::Fixed, span),
            "stacks" => self.stacks(args, span),
            "distance" => self.distance(args, span),
            "min" | "max" | "clamp" => self.bounded(name, args, span),
            "abs" if matches!(first, Type::Duration(_)) => {
                Typed::new(Expr::unary(Math::Abs, args.remove(0).expr, span), first)
            }
            _ => match args.iter().find(|arg| !arg.ty.is_number()) {
                Some(other) => Typed::new(self.coerce(other.clone(), &Type::Fixed), Type::Unknown),
                None => self.numeric(name, args, span),
            },
        }
    }

    fn bounded(&mut self, name: &str, args: Vec<Typed>, span: Span) -> Typed {
        let (mut args, ty) = self.unify(args);
        if !matches!(ty, Type::Int | Type::Fixed | Type::Date | Type::Duration(_) | Type::Unknown) {
            return self.wrong(
                span,
                format!("`{name}` needs numbers, dates or durations, but this is {}", self.describe(&ty)),
            );
        }
        for arg in args.iter_mut().filter(|arg| matches!(arg.op, Op::Math(Math::Widen))) {
            arg.op = Op::Math(Math::WidenQuietly);
        }
        let math = |index| if name == "max" || (name, index) == ("clamp", 0) { Math::Max } else { Math::Min };
        let first = args.remove(0);
        Typed::new(
            args.into_iter().enumerate().fold(first, |found, (at, next)| Expr::math(math(at), found, next, span)),
            ty,
        )
    }

    fn numeric(&mut self, name: &str, args: Vec<Typed>, span: Span) -> Typed {
        let (is_int, are_ints) = (args[0].ty == Type::Int, args.iter().all(|arg| arg.ty == Type::Int));
        let ty = if are_ints { Type::Int } else { Type::Fixed };
        let is_inverse = name == "pow" && args[1].expr.as_const().is_some_and(|exponent| exponent < 0);
        let ty = if is_inverse || matches!(name, "sqrt" | "log") { Type::Fixed } else { ty };
        let keeps_type = |index| index == 0 && matches!(name, "sqrt" | "log");
        let convert = |(index, arg): (usize, Typed)| if keeps_type(index) { arg.expr } else { self.coerce(arg, &ty) };
        let mut args: Vec<_> = args.into_iter().enumerate().map(convert).collect();
        let (math, ty) = match name {
            "toward" => return Typed::of(Op::Toward, args, ty, span),
            "muldiv" => return Typed::of(Op::MulDiv, args, ty, span),
            "floor" | "ceil" | "round" if is_int => return Typed::new(args.remove(0), ty),
            "floor" => (Math::Floor, Type::Int),
            "ceil" => (Math::Ceil, Type::Int),
            "round" => (Math::Round, Type::Int),
            "abs" => (Math::Abs, ty),
            "mod" => (Math::Mod, ty),
            "sqrt" => (Math::Sqrt(is_int), ty),
            "log" => (Math::Log(is_int), ty),
            _ => (if ty == Type::Int { Math::PowInt } else { Math::PowFixed }, ty),
        };
        let first = args.remove(0);
        let second = args.pop().unwrap_or_else(|| Expr::constant(if name == "log" { i64::MIN } else { 0 }));
        Typed::new(Expr::math(math, first, second, span), ty)
    }

    fn once_in(&mut self, call: &Call<'_>) -> Typed {
        let ([time], span) = (&call.arguments[..], call.span) else { return self.misused(call, "6 months") };
        let (mean, unit) = self.duration(&time.value);
        let Some(period) = self.scope.period else {
            return self.wrong(
                span,
                "`once_in` stands only in an `every` rule, whose period it needs; elsewhere, write `chance`",
            );
        };
        // Both durations are converted to the finer unit, since a day as a fraction of a year would lose precision.
        let common = super::coerce::finer(unit, period.unit).max(unit.min(period.unit));
        let common = if common == Unit::Tick { Unit::Tick } else { common.min(period.unit) };
        let period = convert_time(Expr::constant(period.count * ONE), period.unit, common, span);
        let mean = Expr::math(Math::Max, convert_time(mean, unit, common, span), period.clone(), span);
        Typed::of(Op::Chance, [Expr::mul_div([period, Expr::constant(ONE), mean], span)], Type::Bool, span)
    }

    fn spawn(&mut self, call: &Call<'_>) -> Typed {
        let table = call.arguments.first().and_then(|first| match first.value.kind {
            ExprKind::Name(text) => Some(Name { text, span: first.value.span }),
            _ => None,
        });
        let Some(table) = table else { return self.misused(call, "table, column: value") };
        let Some(table) = self.find_table(table) else { return Typed::unknown() };
        if let Some(why) = self.why_not_spawned(table) {
            return self.wrong(
                call.span,
                format!("no row of `{}` can be spawned, since {why}", self.program.tables[table].name),
            );
        }
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for argument in &call.arguments[1..] {
            let Some(label) = argument.label else {
                if let ExprKind::Name(text) = argument.value.kind {
                    let is_stored =
                        |it: &Referent| matches!(*it, Referent::Column(it) if self.program.columns[it].has_cells());
                    self.offer(text, || self.members(table).filter(is_stored));
                }
                return self.misused(call, "table, column: value");
            };
            match self.find_column(table, label) {
                None => _ = self.no_column(table, label),
                Some(column) if columns.contains(&column) => _ = self.wrong(label.span, "this column is given twice"),
                Some(column) if self.is_writable(column, label.span) => {
                    let ty = self.program.columns[column].ty.clone();
                    values.push(owned(self.value_of(&argument.value, &ty), &ty));
                    columns.push(column);
                }
                Some(_) => {}
            }
        }
        Typed::of(Op::Spawn(table, columns.into()), values, Type::Row(table), call.span)
    }

    fn why_not_spawned(&self, table: usize) -> Option<&'static str> {
        match self.program.tables[table].rows {
            _ if self.program.choices.iter().any(|choice| choice.table == table) => Some("`ask` makes a choice"),
            Rows::Spawned => None,
            Rows::From(_) => Some("it has one for each being of its concept"),
            Rows::Grid(_) => Some("its rows are the grid's cells"),
            Rows::Map(_) | Rows::Global => Some("its rows are the map's"),
        }
    }

    /// Keeps a value in a slot of its own unless evaluating it twice is harmless. Its `let` is added to `lets`.
    pub(super) fn once(&mut self, value: Typed, lets: &mut Vec<Expr>, is_forced: bool) -> Typed {
        let is_plain = |node: &Expr| matches!(node.op, Op::Const(_) | Op::Local(_) | Op::LocalRow(..) | Op::Read(..));
        if value.expr.as_const().is_some() || !(is_forced || value.expr.any(&mut |node| !is_plain(node))) {
            return value;
        }
        let (slot, span) = (self.temporary(), value.expr.span);
        lets.push(Expr::new(Op::Let(slot), [owned(value.expr, &value.ty)], span));
        Typed { expr: local(slot, &value.ty, span), ..value }
    }
}
