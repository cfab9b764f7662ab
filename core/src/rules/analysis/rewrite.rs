//! Makes loops cheaper: one over a link visits only the rows that match, and one that many turns share gets a cache.

use std::sync::Arc;

use super::effects::{Use, effects_of};
use crate::rules::arithmetic::Math;
use crate::rules::expr::{Expr, Loop, LoopKind, Op, PlaceQuery, RouteQuery, SELF, Source};
use crate::rules::program::{Body, ColumnKind, GLOBALS, Program};
use crate::rules::types::Type;

/// Turns each `x in table where x.link == key` into a loop over that link. Returns the links that need an index.
pub fn index_loops(program: &Program, expr: &mut Expr) -> Vec<usize> {
    let mut links: Vec<_> = expr.args.iter_mut().flat_map(|arg| index_loops(program, arg)).collect();
    let each = match &expr.op {
        Op::Loop(each) => Loop::clone(each),
        Op::Place(_, PlaceQuery::Within(link)) | Op::Route(_, RouteQuery::Nearest(_, link)) => {
            links.extend(*link);
            return links;
        }
        _ => return links,
    };
    let inside = effects_of(program, &Expr::new(Op::Block, &expr.args[..2], expr.span));
    let mut source = each.source;
    if let Source::Table(_) = source {
        let conjuncts = expr.args[0].conjuncts();
        // Leaving rows out must not leave out a draw or a write.
        let candidates = conjuncts.iter().take_while(|it| effects_of(program, it).is_pure()).enumerate();
        let found = candidates.filter_map(|(at, it)| Some((at, link_and_key(program, it, each.slot)?))).find(
            |(_, (link, key))| {
                let of_key = effects_of(program, key);
                let is_assigned = |slot| expr.any(&mut |node| matches!(node.op, Op::Assign(other) if other == slot));
                !of_key.accesses.iter().any(|read| inside.writes(read.column as usize))
                    && !inside.of(*link).iter().any(|access| access.kind == Use::Write && !access.is_in(each.slot))
                    && !key.uses(&is_assigned)
            },
        );
        if let Some((at, (link, key))) = found {
            let others = conjuncts.iter().enumerate().filter(|other| other.0 != at).map(|other| Expr::clone(other.1));
            let condition = others.reduce(|a, b| Expr::new(Op::And, [a, b], expr.span)).unwrap_or(Expr::constant(1));
            let key = key.clone();
            expr.args = [condition, std::mem::take(&mut expr.args[1]), std::mem::take(&mut expr.args[2]), key].into();
            source = Source::Linked(link);
            links.push(link);
        }
    }
    expr.op = Op::Loop(Arc::new(Loop { source, acts: inside.acts || each.kind == LoopKind::For, ..each }));
    links
}

/// The two sides of `x.link == key`.
fn link_and_key<'e>(program: &Program, test: &'e Expr, slot: usize) -> Option<(usize, &'e Expr)> {
    let (Op::Math(Math::Equal), [a, b]) = (&test.op, &*test.args) else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(link, key)| match link.op {
        Op::Read(column, Some(row)) if row as usize == slot && program.columns[column].ty.table().is_some() => {
            (!key.uses(&|other| other == slot)).then_some((column, key))
        }
        _ => None,
    })
}

/// Gives a cached column of its own to each total over a table that depends on no local, or on `self` alone.
pub fn lift(program: &mut Program, body: usize, expr: &mut Expr, is_column: bool) {
    if let Some((table, ty)) =
        liftable(program, body, expr).filter(|found| !(is_column && Some(found.0) == program.bodies[body].table))
    {
        let (span, mut own) = (expr.span, std::mem::take(expr));
        own.args.iter_mut().for_each(|arg| lift(program, body, arg, false));
        let column = add_part(program, body, (table, ty), own, true);
        *expr = program.read(column, program.own_row(table, span), span);
    } else if !matches!(expr.op, Op::Total(_)) {
        expr.args.iter_mut().for_each(|arg| lift(program, body, arg, false));
        lift_goal(program, body, expr);
    }
}

/// Does the same for the condition of a `nearest`, if that depends on its item alone.
fn lift_goal(program: &mut Program, body: usize, expr: &mut Expr) {
    fn as_self(expr: &mut Expr, slot: usize) {
        match &mut expr.op {
            Op::Local(own) | Op::LocalRow(own, _) if *own == slot => *own = SELF,
            Op::Read(_, Some(own)) if *own as usize == slot => *own = SELF as u32,
            _ => {}
        }
        expr.args.iter_mut().for_each(|arg| as_self(arg, slot));
    }
    let Op::Route(route, RouteQuery::Nearest(slot, link)) = expr.op else { return };
    let (test, table) =
        (&mut expr.args[2], link.map_or(program.routes[route].places, |link| program.columns[link].table));
    let (effects, span) = (effects_of(program, test), test.span);
    if effects.is_pure() && !effects.has_range && !test.uses(&|other| other != slot) {
        as_self(test, slot);
        let column = add_part(program, body, (table, Type::Bool), std::mem::take(test), false);
        *test = program.read(column, Expr::new(Op::LocalRow(slot, table), [], span), span);
    }
}

/// Makes a cached column of some code of a body. One that `is_lifted` has a value for no row too.
fn add_part(program: &mut Program, body: usize, (table, result): (usize, Type), expr: Expr, is_lifted: bool) -> usize {
    let (Body { key, slots, .. }, span) = (&program.bodies[body], expr.span);
    let (key, slots, effects, ty) = (key.clone(), *slots, effects_of(program, &expr), result.clone());
    let kind = ColumnKind::Derived { body: program.bodies.len(), is_cached: true };
    let parameters = Vec::new();
    program.bodies.push(Body { key, span, table: Some(table), parameters, result, expr, slots, is_lifted, effects });
    program.add_column(table, "$part", ty, kind)
}

/// The table whose rows a loop's result depends on, and its type.
fn liftable(program: &Program, body: usize, expr: &Expr) -> Option<(usize, Type)> {
    let Op::Loop(each) = &expr.op else { return None };
    let (rows, is_linked) = match each.source {
        Source::Table(table) => (table, false),
        Source::Linked(link) => (program.columns[link].table, true),
        _ => return None,
    };
    let ty = match each.kind {
        LoopKind::For | LoopKind::Top | LoopKind::Pick | LoopKind::Each => return None,
        LoopKind::First | LoopKind::Best => Type::Row(rows),
        LoopKind::Average if each.value == Type::Int => Type::Fixed,
        _ => each.value.clone(),
    };
    let table = match (expr.uses(&|slot| slot != SELF), expr.uses(&|slot| slot == SELF)) {
        (false, false) => GLOBALS,
        (false, true) if is_linked => program.bodies[body].table?,
        _ => return None,
    };
    // The steps of a range count for the run that takes them.
    Some(effects_of(program, expr)).filter(|effects| effects.is_pure() && !effects.has_range).map(|_| (table, ty))
}
