//! What follows from checked code: which of it calls which, what it reads and writes, and what is worth a cache.

mod effects;
mod gifts;
mod graph;
mod inputs;
mod mistakes;
mod rewrite;

pub use effects::{Access, Effects, Hop, Use, effects_of};
pub use graph::cycle;
pub use inputs::{Inputs, MOST_INPUTS, inputs_of};
pub use rewrite::index_loops;

use super::check::Problem;
use super::expr::{Expr, Op, RouteQuery, SELF, Source};
use super::limits::{MOST_DEPTH, MOST_OPERATIONS};
use super::program::{ColumnKind, Dependent, GLOBALS, LazyRoute, Program, Rows, When};
use crate::base::Severity;

/// A derived column with no loop and fewer operations than this is worked out at each read.
const WORTH_A_CACHE: u64 = 40;

/// Completes a program whose names and types are sound.
pub fn analyse(program: &mut Program, problems: &mut Vec<Problem>) {
    program.bodies.iter().for_each(|body| mistakes::find_mistakes(body, problems));
    let Some(order) = graph::callees_first(program, problems) else { return };
    let mut columns = vec![None; program.bodies.len()];
    (0..program.columns.len())
        .for_each(|column| program.columns[column].formula().into_iter().for_each(|body| columns[body] = Some(column)));
    let mut must_cache = vec![false; program.columns.len()];
    let stats = program.stats.iter().map(|stat| stat.column).chain(program.totals.iter().map(|total| total.column));
    let inputs = program.machines.iter().flat_map(|machine| machine.inputs.iter().copied());
    let space = program.routes.iter().map(|route| route.column).chain(program.movers.iter().map(|mover| mover.speed));
    stats.chain(inputs).chain(space).for_each(|column| must_cache[column] = true);
    for body in order {
        let mut expr = std::mem::take(&mut program.bodies[body].expr);
        index_loops(program, &mut expr).into_iter().for_each(|link| program.columns[link].is_indexed = true);
        rewrite::lift(program, body, &mut expr, columns[body].is_some());
        let effects = effects_of(program, &expr);
        if !within_limits(&effects, program.bodies[body].span, problems) {
            return;
        }
        if let Some(column) = columns[body] {
            let is_worth_it = must_cache[column] || effects.has_loop || effects.operations > WORTH_A_CACHE;
            program.columns[column].kind =
                ColumnKind::Derived { body, is_cached: is_worth_it && !program.columns[column].ty.is_nested() };
        }
        (program.bodies[body].expr, program.bodies[body].effects) = (expr, effects);
    }
    for index in 0..program.totals.len() {
        let reads = program.columns[program.totals[index].column]
            .formula()
            .map_or(&[][..], |body| &program.bodies[body].expr.args);
        let is_marker = |access: &Access| program.columns[access.column as usize].name == "$applied";
        let counts_stacks =
            |read: &Expr| !matches!(read.op, Op::Stacks(_)) && effects_of(program, read).accesses.iter().any(is_marker);
        program.totals[index].counts_stacks = reads.iter().any(counts_stacks);
    }
    gifts::list(program);
    find_lazy_routes(program);
    program.uses_prior = program.bodies.iter().any(|body| body.effects.uses_prior);
    check_bodies(program, problems);
    follow_writes(program);
}

/// Movers go by the costs of the moment before any of them moves, so a route that reads what they write is not lazy.
fn find_lazy_routes(program: &mut Program) {
    let moved: Vec<_> = program.movers.iter().flat_map(|it| [it.place, it.goal, it.next, it.progress]).collect();
    for index in 0..program.routes.len() {
        let (route, body) = (&program.routes[index], &program.bodies[program.routes[index].body]);
        let is_lazy = matches!(program.tables[route.places].rows, Rows::Map(_))
            && program.columns[route.column].formula().is_none()
            && moved.iter().all(|&column| body.effects.of(column).is_empty());
        let inputs = inputs_of(program, &body.expr, SELF);
        let is_input = |read: &Access| read.is_own() && inputs.iter().flatten().any(|&it| it == read.column as usize);
        let reads = body.effects.accesses.iter().filter(|access| access.kind == Use::Read && !is_input(access));
        let others = reads.map(|read| read.column as usize).collect();
        program.routes[index].lazy = is_lazy.then_some(LazyRoute { inputs, others });
    }
}

/// Adds the errors of recursion and purity to those of a program that will not run, so that one check shows them all.
/// The checker has put constants in place of the faulty code, which can hide such an error but not cause one.
pub fn check_despite_errors(program: &mut Program, problems: &mut Vec<Problem>) {
    if problems.iter().any(|problem| matches!(problem.code, "cycle" | "limit")) {
        return;
    }
    let Some(order) = graph::callees_first(program, problems) else { return };
    let mut found = Vec::new();
    for body in order {
        program.bodies[body].effects = effects_of(program, &program.bodies[body].expr);
        // With no caches chosen, the costs are too high to report.
        if !within_limits(&program.bodies[body].effects, program.bodies[body].span, &mut found) {
            return;
        }
    }
    check_bodies(program, &mut found);
    problems.extend(found.into_iter().filter(|problem| problem.severity == Severity::Error));
}

pub fn within_limits(effects: &Effects, span: crate::syntax::Span, problems: &mut Vec<Problem>) -> bool {
    let message = match effects {
        Effects { depth, .. } if *depth > MOST_DEPTH => {
            format!("this nests deeper than the limit of {MOST_DEPTH} levels, with all that it uses")
        }
        Effects { operations, .. } if *operations > MOST_OPERATIONS => {
            format!("this comes to more than the limit of {MOST_OPERATIONS} operations, with all that it calls")
        }
        _ => return true,
    };
    problems.push(Problem::error("limit", span, message));
    false
}

fn check_bodies(program: &Program, problems: &mut Vec<Problem>) {
    let derived = program.columns.iter().filter_map(|column| {
        Some((column.formula()?, if column.is_hidden() { "this formula" } else { "a derived column" }))
    });
    let checks = program.actions.iter().flat_map(|action| &action.checks).map(|&body| (body, "`require`"));
    let weights = program.choices.iter().flat_map(|choice| &choice.options).map(|option| (option.1, "a weight"));
    let routes = program
        .routes
        .iter()
        .filter(|route| program.columns[route.column].formula().is_none())
        .map(|route| (route.body, "a route"));
    for (body, what) in derived.chain(checks).chain(weights).chain(routes) {
        if !program.bodies[body].effects.is_pure() {
            demand_pure(program, &program.bodies[body].expr, what, problems);
        }
    }
    let rules =
        program.order.iter().map(|&rule| &program.rules[rule]).filter(|rule| matches!(rule.when, When::Every(_)));
    let mut is_loop = vec![false; program.bodies.len()];
    let bodies = rules.map(|rule| rule.body).chain(program.columns.iter().filter_map(|column| column.formula()));
    bodies.for_each(|body| is_loop[body] = program.bodies[body].table.is_some_and(|table| table != GLOBALS));
    for (body, is_loop) in
        program.bodies.iter().zip(is_loop).filter(|(body, _)| body.effects.has_loop || body.effects.uses_prior)
    {
        check_nodes(program, &body.expr, is_loop, problems);
    }
}

/// Reports the innermost part of some code that changes something, rolls dice or looks back.
pub fn demand_pure(program: &Program, expr: &Expr, what: &str, problems: &mut Vec<Problem>) {
    let effects = effects_of(program, expr);
    let inner = expr.args.iter().find(|arg| !effects_of(program, arg).is_pure());
    let deed = match (inner, &expr.op) {
        (Some(inner), _) => return demand_pure(program, inner, what, problems),
        // That column has been reported itself.
        _ if effects.is_pure() || matches!(expr.op, Op::Derived(_)) => return,
        _ if effects.acts => "change anything",
        _ if effects.rolls => "roll dice",
        _ => "use `prior`",
    };
    problems.push(Problem::error("not-pure", expr.span, format!("{what} cannot {deed}, and this does")));
}

/// Reports what is not allowed where it stands, and warns of a scan inside a loop over rows.
pub fn check_nodes(program: &Program, expr: &Expr, mut is_in_loop: bool, problems: &mut Vec<Problem>) {
    let mut scanned = None;
    match &expr.op {
        Op::Prior(_) => match effects_of(program, &expr.args[0]) {
            effects if effects.acts || effects.rolls => demand_pure(program, &expr.args[0], "`prior`", problems),
            effects if effects.uses_routes => {
                problems.push(Problem::error("not-pure", expr.span, "`prior` cannot ask about a route".into()))
            }
            _ => {}
        },
        Op::Route(_, RouteQuery::Nearest(..)) if !effects_of(program, &expr.args[2]).is_pure() => {
            demand_pure(program, &expr.args[2], "the condition of `nearest`", problems);
        }
        Op::Loop(each) => scanned = if let Source::Table(table) = each.source { Some(table) } else { None },
        Op::Call(body) => scanned = program.bodies[*body].effects.scans,
        _ => {}
    }
    // A concept has few members, and they do not grow with the game.
    if let Some(table) = scanned
        .map(|table| &program.tables[table])
        .filter(|it| is_in_loop && !matches!(it.rows, Rows::From(_) | Rows::Map(1)))
    {
        let message = format!(
            "this goes over all of `{}` for each row of a loop, which is slow once both are large; \
             a `where` that compares a link, as in `t.owner == self`, costs only the rows that match",
            table.name
        );
        problems.push(Problem { severity: Severity::Warning, ..Problem::error("slow-scan", expr.span, message) });
    }
    is_in_loop |= scanned.is_some() && matches!(expr.op, Op::Loop(_));
    for (index, arg) in expr.args.iter().enumerate() {
        // What dice let through is rare.
        let is_rare =
            matches!(expr.op, Op::If) && index == 1 && expr.args[0].any(&mut |node| matches!(node.op, Op::Chance));
        let is_source = matches!(expr.op, Op::Loop(_)) && index > 1;
        check_nodes(program, arg, is_in_loop && !is_rare && !(is_source && scanned.is_some()), problems);
    }
}

/// Gives each column the list of what its writes make stale.
fn follow_writes(program: &mut Program) {
    let cached = (0..program.columns.len()).filter_map(|column| Some((column, program.columns[column].formula()?)));
    let cached = cached.filter(|&(column, _)| program.columns[column].is_cached());
    let routes = program
        .routes
        .iter()
        .map(|route| (route.column, route.body))
        .filter(|route| program.columns[route.0].formula().is_none());
    for (column, body) in cached.chain(routes).collect::<Vec<_>>() {
        let has_rows = program.columns[column].is_cached();
        for access in
            program.bodies[body].effects.accesses.clone().into_iter().filter(|access| access.kind == Use::Read)
        {
            let steps = access
                .way
                .filter(|way| has_rows && way.slot as usize == SELF)
                .map(|way| way.steps().collect::<Vec<_>>());
            for step in steps.iter().flatten() {
                let (Hop::Link(link) | Hop::Back(link)) = *step;
                program.columns[link as usize].is_indexed = true;
            }
            // One that may be to any row covers the rest.
            let dependents = &mut program.columns[access.column as usize].dependents;
            if steps.is_none() {
                dependents.retain(|dependent| dependent.column != column);
            }
            if dependents.last() != Some(&Dependent { column, steps: None }) {
                dependents.push(Dependent { column, steps });
            }
        }
    }
    for rule in 0..program.rules.len() {
        if let When::Change(column, _) = program.rules[rule].when {
            let test = effects_of(program, &program.bodies[program.rules[rule].body].expr.args[0]);
            let rows = program.tables[program.columns[column].table].members;
            let triggers: Vec<_> = test.accesses.iter().map(|access| access.column as usize).chain([rows]).collect();
            triggers.iter().for_each(|&column| program.columns[column].is_watched = true);
            program.rules[rule].triggers = triggers;
        }
    }
    for applied in program.tables.iter().filter_map(|table| table.applied).collect::<Vec<_>>() {
        program.columns[applied.being].is_watched = true;
    }
    let beings = program.tables.iter().filter_map(|table| table.being).collect::<Vec<_>>();
    beings.into_iter().for_each(|column| program.columns[column].is_watched = true);
    for (index, column) in program.columns.iter_mut().enumerate() {
        column.is_watched |= column.is_indexed || column.timer.is_some() || !column.dependents.is_empty();
        let followed = if column.is_indexed { column.ty.table() } else { column.is_cached().then_some(column.table) };
        followed.into_iter().for_each(|table| program.tables[table].followers.push(index));
    }
}
