//! Checks what goes over many rows: `for`, and `sum`, `best` and the like.

use std::sync::Arc;

use super::coerce::owned;
use super::{Checker, Typed};
use crate::base::names;
use crate::rules::arithmetic::ONE;
use crate::rules::expr::{Expr, Loop, LoopKind, Op, Source};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Call, Each, ExprKind, Name};

pub const KINDS: [(&str, LoopKind); 12] = [
    ("sum", LoopKind::Sum),
    ("average", LoopKind::Average),
    ("min", LoopKind::Min),
    ("max", LoopKind::Max),
    ("any", LoopKind::Any),
    ("all", LoopKind::All),
    ("count", LoopKind::Count),
    ("first", LoopKind::First),
    ("best", LoopKind::Best),
    ("top", LoopKind::Top),
    ("pick", LoopKind::Pick),
    ("each", LoopKind::Each),
];

/// A checked `x in SOURCE where CONDITION`, whose item is in scope until [`Checker::close`].
pub(super) struct Head {
    source: Source,
    operands: Vec<Expr>,
    slot: usize,
    item: Type,
    condition: Expr,
}

impl Checker<'_> {
    pub(super) fn open(&mut self, each: &Each<'_>) -> Head {
        let (source, operands, item) = self.source(&each.source);
        let slot = self.add_local(each.item, item.clone());
        let condition = each.condition.as_ref().map_or(Expr::constant(1), |it| self.value_of(it, &Type::Bool));
        Head { source, operands, slot, item, condition }
    }

    pub(super) fn close(&mut self, head: Head, kind: LoopKind, value: Typed, count: Expr, span: Span) -> Expr {
        self.scope.locals.pop();
        let each = Loop { kind, slot: head.slot, source: head.source, value: value.ty, acts: false };
        let args: Vec<_> = [head.condition, value.expr, count].into_iter().chain(head.operands).collect();
        Expr::new(Op::Loop(Arc::new(each)), args, span)
    }

    fn source(&mut self, source: &tree::Expr<'_>) -> (Source, Vec<Expr>, Type) {
        let failed = (Source::Range, vec![Expr::constant(0); 2], Type::Unknown);
        let is_built_in = |call: &Call<'_>, name| {
            names::same(call.name.text, name)
                && call.receiver.is_none()
                && self.program.names.functions.find(name, self.scope.source).is_none()
        };
        match &source.kind {
            ExprKind::Concept(text) => match self.find_concept(Name { text, span: source.span }) {
                Some(concept) => (Source::Concept(concept), Vec::new(), Type::Being(Some(concept))),
                None => failed,
            },
            ExprKind::Call(call) if is_built_in(call, "range") => match self.given(call, 2..=2, "from, to") {
                Some(ends) => {
                    (Source::Range, ends.into_iter().map(|end| self.coerce(end, &Type::Int)).collect(), Type::Int)
                }
                None => failed,
            },
            ExprKind::Call(call) if is_built_in(call, "chain") => self.chain(call).unwrap_or(failed),
            _ => {
                if let Some(table) = self.bare_table(source, true) {
                    return (Source::Table(table), Vec::new(), Type::Row(table));
                }
                let whole = self.value(source);
                match whole.ty.lanes() {
                    lanes @ [item, ..] => {
                        return (Source::Items(lanes.len(), item.table()), vec![whole.expr], item.clone());
                    }
                    [] if whole.ty == Type::Unknown => {}
                    [] => {
                        let found = self.describe(&whole.ty);
                        self.wrong(
                            source.span,
                            format!("expected a table, a list, a map, a concept or a range, but this is {found}"),
                        );
                    }
                }
                failed
            }
        }
    }

    fn chain(&mut self, call: &Call<'_>) -> Option<(Source, Vec<Expr>, Type)> {
        let [start, tree::Argument { value: tree::Expr { kind: ExprKind::Name(text), span, .. }, .. }] =
            &call.arguments[..]
        else {
            self.misused(call, "row, link");
            return None;
        };
        let (start, name) = (self.value(&start.value), Name { text, span: *span });
        let link = self.member(start.clone(), name);
        match (start.ty.table().and_then(|table| self.column_of(table, text)), link.ty) {
            (Some(column), ty) if ty == start.ty => return Some((Source::Chain(column), vec![start.expr], ty)),
            (_, Type::Unknown) => {}
            _ => _ = self.wrong(*span, "a chain follows a link into the row's own table"),
        }
        None
    }

    pub(super) fn count_rows(&mut self, table: &tree::Expr<'_>) -> Typed {
        let head =
            self.open(&Each { item: Name { text: "", span: Span::default() }, source: table.clone(), condition: None });
        let one = Typed::new(Expr::constant(1), Type::Int);
        Typed::new(self.close(head, LoopKind::Count, one, Expr::constant(0), table.span), Type::Int)
    }

    pub(super) fn over_source(&mut self, call: &Call<'_>) -> Typed {
        use LoopKind::*;
        let (name, Some((each, value))) = (names::fold(call.name.text), &call.each) else { return Typed::unknown() };
        let Some(&(_, kind)) = KINDS.iter().find(|kind| kind.0 == name) else {
            if name == "nearest" {
                return self.nearest(call, each, value.is_some());
            }
            let message = format!("`{}` does not go over a source", call.name.text);
            return self.unknown(call.name, message, |_| KINDS.map(|kind| kind.0).into());
        };
        let count = match (kind, &call.arguments[..]) {
            (Top, [count]) => self.value_of(&count.value, &Type::Int),
            (Top, _) => return self.misused(call, "n, x in source: value"),
            (_, []) => Expr::constant(0),
            _ => return self.misused(call, "x in source: value"),
        };
        let head = self.open(each);
        let (item, itself) = (head.item.clone(), super::coerce::local(head.slot, &head.item, call.span));
        let value = match (kind, value) {
            (Count | First, Some(value)) => {
                self.wrong(value.span, format!("`{name}` takes no value; choose the items with `where`"))
            }
            (Count | First, None) => Typed::new(Expr::constant(1), Type::Int),
            (Any, None) if item != Type::Bool => Typed::new(Expr::constant(1), Type::Bool),
            (Pick, None) => Typed::new(Expr::constant(ONE), Type::Fixed),
            (_, Some(value)) => self.value(value),
            (_, None) => Typed::new(itself, item.clone()),
        };
        let is_ordered = matches!(value.ty, Type::Int | Type::Fixed | Type::Date | Type::Duration(_) | Type::Unknown);
        let wanted = match kind {
            Any | All => Type::Bool,
            Each => value.ty.clone(),
            Min | Max | Best | Top if is_ordered => value.ty.clone(),
            Sum | Average | Pick | Count | First if is_ordered && value.ty != Type::Date => value.ty.clone(),
            _ => Type::Fixed,
        };
        let value = Typed::new(owned(self.coerce(value, &wanted), &wanted), wanted.clone());
        let ty = match kind {
            Average if wanted == Type::Int => Type::Fixed,
            First | Best | Pick => item,
            Top => Type::list(item),
            Each => Type::list(wanted),
            _ => wanted,
        };
        Typed::new(self.close(head, kind, value, count, call.span), ty)
    }
}
