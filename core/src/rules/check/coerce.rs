//! Resolves the names of types, and converts values between types.

use std::sync::Arc;

use super::{Checker, Local, Referent, Typed};
use crate::base::BeingId;
use crate::knowledge::ConceptId;
use crate::rules::arithmetic::Math;
use crate::rules::expr::{Expr, Loop, LoopKind, Op, Source};
use crate::rules::program::{NameKind, Parameter};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Name, TypeName, Unit};

const PLAIN: [(&str, Type); 5] =
    [("int", Type::Int), ("fixed", Type::Fixed), ("bool", Type::Bool), ("text", Type::Text), ("date", Type::Date)];

impl Checker<'_> {
    pub(super) fn find_table(&mut self, name: Name<'_>) -> Option<usize> {
        self.require_declared(NameKind::Table, name)
    }

    pub(super) fn find_concept(&mut self, name: Name<'_>) -> Option<ConceptId> {
        let found = self.knowledge.find_concept(name.text);
        found.inspect(|&concept| self.resolved(name, || Referent::Concept(concept)));
        if found.is_none() {
            self.offer(name.text, || self.knowledge.concepts().map(Referent::Concept));
            self.unknown(name, format!("there is no concept `{}`", name.text), |it| {
                it.knowledge.concepts().filter_map(|concept| it.knowledge.concept_name(concept)).collect()
            });
        }
        found
    }

    pub(super) fn resolve_type(&mut self, written: &TypeName<'_>) -> Type {
        match written {
            TypeName::Concept(name) => self.find_concept(*name).map_or(Type::Unknown, |it| Type::Being(Some(it))),
            TypeName::List(item) => Type::list(self.resolve_type(item)),
            TypeName::Map(entry, span) => match entry.each_ref().map(|part| self.resolve_type(part)) {
                entry @ [Type::Int | Type::Row(_) | Type::Being(_) | Type::Unknown, _] => Type::Map(Arc::new(entry)),
                _ => self.wrong(*span, "the keys of a map are rows, beings or ints").ty,
            },
            TypeName::Plain(name) => {
                let plain = PLAIN.iter().find(|(word, _)| *word == name.text).map(|(_, ty)| ty.clone());
                let found = plain.or_else(|| self.find(NameKind::Table, *name).map(Type::Row));
                found.or_else(|| (name.text == "being").then_some(Type::Being(None))).unwrap_or_else(|| {
                    let hint = match name.text {
                        "float" | "number" | "double" | "decimal" => "; a number with a fraction is `fixed`".into(),
                        "list" => "; say of what, as in `list[int]`".into(),
                        "map" => "; say of what, as in `map[towns, int]`".into(),
                        "duration" => "; keep a `date`, or a count of days as an `int`".into(),
                        "string" | "str" => "; write `text`".into(),
                        concept if self.knowledge.find_concept(concept).is_some() => format!("; write `${concept}`"),
                        _ => String::new(),
                    };
                    let found = self.unknown(*name, format!("`{}` is no type and no table{hint}", name.text), |it| {
                        let words = ["int", "fixed", "bool", "text", "date", "being"];
                        let known = words.into_iter().chain(it.program.names.tables.visible(it.scope.source));
                        known.filter(|_| hint.is_empty()).collect()
                    });
                    found.ty
                })
            }
        }
    }

    pub(super) fn parameters(&mut self, written: &[tree::Parameter<'_>]) -> Vec<Parameter> {
        let mut seen = crate::base::names::NameTable::default();
        let resolve = |parameter: &tree::Parameter<'_>| {
            if !seen.intern(parameter.name.text).1 {
                self.error(
                    "declared-twice",
                    parameter.name.span,
                    format!("two parameters are called `{}`", parameter.name.text),
                );
            }
            let ty = self.resolve_type(&parameter.type_name);
            let Name { text, span } = parameter.name;
            self.resolved(parameter.name, || {
                Referent::Local(Local { name: text.into(), ty: ty.clone(), span, slot: 0 })
            });
            Parameter { name: text.into(), ty, is_optional: parameter.is_optional, span }
        };
        written.iter().map(resolve).collect()
    }

    /// A type as a sentence names it.
    pub(super) fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Unknown | Type::Nothing => "nothing".into(),
            Type::None => "`none`".into(),
            Type::Int => "an int".into(),
            Type::Fixed => "a fixed".into(),
            Type::Bool => "true or false".into(),
            Type::Text => "text".into(),
            Type::Date => "a date".into(),
            Type::Duration(_) => "a duration".into(),
            Type::Row(table) => format!("a row of `{}`", self.program.tables[*table].name),
            Type::Being(None) => "a being".into(),
            Type::Record(path) => format!("the data `{}`", path.name),
            Type::State(_) => "a machine".into(),
            Type::Being(_) | Type::List(_) | Type::Map(_) => format!("a `{}`", self.program.spell(self.knowledge, ty)),
        }
    }

    /// The type that holds the values of both, if there is one.
    pub(super) fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        Some(match (a, b) {
            _ if a == b => a.clone(),
            (Type::Unknown, _) | (_, Type::Unknown) => Type::Unknown,
            (Type::Int, Type::Fixed) | (Type::Fixed, Type::Int) => Type::Fixed,
            (Type::None, other) | (other, Type::None) if other.is_reference() => other.clone(),
            (Type::Being(_), Type::Being(_)) => Type::Being(None),
            (Type::Duration(a), Type::Duration(b)) => Type::Duration(finer(*a, *b)),
            (Type::List(item), other @ (Type::List(_) | Type::Map(_))) if **item == Type::None => other.clone(),
            (other @ (Type::List(_) | Type::Map(_)), Type::List(item)) if **item == Type::None => other.clone(),
            (Type::List(a), Type::List(b)) => Type::list(self.common(a, b)?),
            _ => return None,
        })
    }

    /// Gives several values one type.
    pub(super) fn unify(&mut self, values: Vec<Typed>) -> (Vec<Expr>, Type) {
        let mut ty = values.first().map_or(Type::None, |first| first.ty.clone());
        for value in &values {
            // A being that is named takes the concept of the others, if it has it.
            let fits = |named: &Typed, ty: &Type| matches!(ty, Type::Being(Some(concept)) if self.is_named_member(named, *concept));
            ty = match self.common(&ty, &value.ty) {
                _ if fits(value, &ty) => ty,
                _ if values.iter().all(|other| other.ty == value.ty || fits(other, &value.ty)) => value.ty.clone(),
                Some(common) => common,
                None => {
                    let message =
                        format!("this is {}, but the other is {}", self.describe(&value.ty), self.describe(&ty));
                    self.wrong(value.expr.span, message).ty
                }
            };
        }
        (values.into_iter().map(|value| self.coerce(value, &ty)).collect(), ty)
    }

    fn is_named_member(&self, value: &Typed, concept: ConceptId) -> bool {
        let being = value.expr.as_const().filter(|_| matches!(value.ty, Type::Being(_)));
        being.is_some_and(|being| self.knowledge.is_member(BeingId(being as u32), concept))
    }

    pub(super) fn is_loose(&self, value: &Typed) -> bool {
        value.expr.slot().is_some_and(|slot| slot < self.scope.loose_slots)
    }

    pub(super) fn value_of(&mut self, formula: &tree::Expr<'_>, ty: &Type) -> Expr {
        let value = self.value(formula);
        self.coerce(value, ty)
    }

    pub(super) fn coerce(&mut self, value: Typed, to: &Type) -> Expr {
        let (is_loose, span) = (self.is_loose(&value), value.expr.span);
        let Typed { expr, ty: from, .. } = value;
        match (&from, to) {
            _ if from == *to || from.has_fault() || to.has_fault() => expr,
            (Type::Int, Type::Fixed) => Expr::unary(Math::Widen, expr, span),
            (Type::Fixed, Type::Int) => Expr::unary(Math::Round, expr, span),
            (Type::None, Type::Row(_) | Type::Being(_)) | (Type::Being(_), Type::Being(None)) => expr,
            (Type::Being(known), Type::Being(Some(concept))) => self.as_member(expr, *known, *concept),
            (Type::Duration(from), Type::Duration(to)) => convert_time(expr, *from, *to, span),
            (Type::List(item), Type::List(_) | Type::Map(_)) if **item == Type::None => expr,
            (Type::List(item), Type::List(wanted)) if is_loose || self.common(item, wanted).is_some() => {
                self.each_as(expr, item, wanted, is_loose)
            }
            (Type::Map(given), Type::Map(wanted)) if is_loose && given.iter().zip(&**wanted).all(converts) => {
                Expr::new(Op::ConvertMap(Arc::new([from.clone(), to.clone()])), [expr], span)
            }
            (Type::Int, Type::Row(table)) if is_loose => Expr::new(Op::ById(*table), [expr], span),
            (Type::Int, Type::Date) if is_loose => expr,
            (Type::Int, Type::Being(concept)) if is_loose => Expr::new(Op::AsMember(*concept), [expr], span),
            (Type::Text, Type::Being(concept)) if is_loose => {
                Expr::new(Op::AsMember(*concept), [Expr::new(Op::BeingNamed, [expr], span)], span)
            }
            _ => {
                let hint = match (&from, to) {
                    (Type::Int | Type::Fixed, Type::Bool) => "; compare it, as in `x > 0`".into(),
                    (Type::Row(_) | Type::Being(_), Type::Bool) => "; compare it, as in `x != none`".into(),
                    (Type::Int | Type::Being(_), Type::Row(table)) => {
                        format!("; write `{}[...]`", self.program.tables[*table].name)
                    }
                    (Type::Duration(_), Type::Int | Type::Fixed) => "; divide it by another, as in `x / 1 day`".into(),
                    (_, Type::Text) => "; insert it, as in `\"{x}\"`".into(),
                    _ => String::new(),
                };
                self.wrong(span, format!("expected {}, but this is {}{hint}", self.describe(to), self.describe(&from)))
                    .expr
            }
        }
    }

    fn as_member(&mut self, being: Expr, known: Option<ConceptId>, concept: ConceptId) -> Expr {
        let (knowledge, span) = (self.knowledge, being.span);
        let name = knowledge.concept_name(concept).unwrap_or_default();
        match (being.as_const().map(|id| BeingId(id as u32)), known.map(|known| knowledge.members(known))) {
            (Some(id), _) if id == BeingId::NONE || knowledge.is_member(id, concept) => being,
            (Some(id), _) => {
                self.wrong(span, format!("`{}` is no `${name}`", knowledge.being_name(id).unwrap_or_default())).expr
            }
            (None, Some(members)) if members.iter().all(|&id| knowledge.is_member(id, concept)) => being,
            (None, Some(members)) if !members.iter().any(|&id| knowledge.is_member(id, concept)) => {
                self.wrong(span, format!("expected a `${name}`, but this is {}", self.describe(&Type::Being(known))))
                    .expr
            }
            _ => Expr::new(Op::AsMember(Some(concept)), [being], span),
        }
    }

    /// A list with each item converted.
    fn each_as(&mut self, mut list: Expr, from: &Type, to: &Type, is_loose: bool) -> Expr {
        let span = list.span;
        if let Op::MakeList(_) = list.op {
            let items = std::mem::take(&mut list.args).into_iter();
            let items: Vec<_> = items.map(|item| self.coerce(Typed::new(item, from.clone()), to)).collect();
            return Expr::new(Op::MakeList(to.is_reference()), items, span);
        }
        let (slot, loose_slots) = (self.temporary(), self.scope.loose_slots);
        self.scope.loose_slots = if is_loose { slot + 1 } else { loose_slots };
        let item = self.coerce(Typed::new(local(slot, from, span), from.clone()), to);
        self.scope.loose_slots = loose_slots;
        let each =
            Loop { kind: LoopKind::Each, slot, source: Source::Items(1, from.table()), value: to.clone(), acts: false };
        Expr::new(Op::Loop(Arc::new(each)), [Expr::constant(1), item, Expr::constant(0), list], span)
    }

    /// Allocates a slot for a temporary value.
    pub(super) fn temporary(&mut self) -> usize {
        self.scope.slots += 1;
        self.scope.slots - 1
    }

    /// The ticks from now until a duration has passed.
    pub(super) fn ticks_until(&mut self, time: &tree::Expr<'_>) -> Expr {
        let (amount, unit) = self.duration(time);
        Expr::new(Op::Wait(unit), [amount], time.span)
    }

    pub(super) fn duration(&mut self, time: &tree::Expr<'_>) -> (Expr, Unit) {
        match self.value(time) {
            Typed { expr, ty: Type::Duration(unit), .. } => (expr, unit),
            Typed { expr, ty: Type::Unknown, .. } => (expr, Unit::Tick),
            other => {
                let message =
                    format!("expected a duration, such as `3 days`, but this is {}", self.describe(&other.ty));
                (self.wrong(time.span, message).expr, Unit::Tick)
            }
        }
    }
}

/// Whether the keys or values of a host's map, which gives rows and beings as ids or names, can take another type.
fn converts((from, to): (&Type, &Type)) -> bool {
    match (from, to) {
        (Type::Int, Type::Fixed) | (Type::Fixed, Type::Int) | (Type::Being(_), Type::Being(_)) => true,
        (Type::Int, Type::Date) | (Type::Text, Type::Being(_)) => true,
        (Type::Int | Type::None, Type::Row(_) | Type::Being(_)) => true,
        _ => from == to,
    }
}

pub(super) fn local(slot: usize, ty: &Type, span: Span) -> Expr {
    let op = match ty {
        Type::Row(table) => Op::LocalRow(slot, *table),
        _ if ty.is_on_heap() => Op::LocalItems(slot, Arc::new(ty.clone())),
        _ => Op::Local(slot),
    };
    Expr::new(op, [], span)
}

/// Copies a text, a list or a map, so that later writes to the original do not change this value.
pub(super) fn owned(value: Expr, ty: &Type) -> Expr {
    let span = value.span;
    if ty.is_on_heap() { Expr::new(Op::Copy, [value], span) } else { value }
}

/// The common unit of two durations. Months mix with days or weeks in hours, since the average month is a fraction
/// of those.
pub(super) fn finer(a: Unit, b: Unit) -> Unit {
    if (a >= Unit::Month) == (b >= Unit::Month) { a.min(b) } else { a.min(b).min(Unit::Hour) }
}

pub(super) fn convert_time(amount: Expr, from: Unit, to: Unit, span: Span) -> Expr {
    let length = |unit| Expr::new(Op::Length(unit), [], span);
    if from == to { amount } else { Expr::mul_div([amount, length(from), length(to)], span) }
}
