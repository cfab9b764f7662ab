//! Which bodies run which. A ring among them is recursion, which the language does not have.

use crate::rules::check::Problem;
use crate::rules::expr::{Expr, Op, Source};
use crate::rules::program::Program;
use crate::syntax::Span;

/// The bodies that a node may run at once, not counting those of its arguments.
pub fn callees(program: &Program, op: &Op, visit: &mut dyn FnMut(usize)) {
    let hooks =
        |hooks: &[usize], visit: &mut dyn FnMut(usize)| hooks.iter().for_each(|&rule| visit(program.rules[rule].body));
    match op {
        Op::Call(body) => visit(*body),
        Op::Derived(column) => program.columns[*column].formula().into_iter().for_each(visit),
        Op::Loop(each) => {
            if let Source::Chain(column) = each.source {
                callees(program, &Op::Derived(column), visit);
            }
        }
        Op::Dispatch(bodies) => {
            bodies.values.iter().filter(|&&body| body > 0).for_each(|&body| visit(body as usize - 1))
        }
        Op::Route(route, _) => visit(program.routes[*route].body),
        Op::Emit(event) => hooks(&program.events[*event].hooks, visit),
        Op::Spawn(table, given) => {
            let table = &program.tables[*table];
            let others = table.columns.iter().filter(|column| !given.contains(column));
            others.filter_map(|&column| program.columns[column].first()).for_each(&mut *visit);
            hooks(&table.on_spawn, visit);
        }
        Op::Remove(table) => {
            program.cascade_of(*table).into_iter().for_each(|table| hooks(&program.tables[table].on_remove, visit))
        }
        Op::Attempt(action, only_asks) => {
            let action = &program.actions[*action];
            action.checks.iter().copied().for_each(&mut *visit);
            if !only_asks {
                visit(action.effect);
                hooks(&action.hooks, visit);
                action
                    .choice
                    .into_iter()
                    .for_each(|choice| callees(program, &Op::Remove(program.choices[choice].table), visit));
            }
        }
        Op::Ask(choice) => {
            let choice = &program.choices[*choice];
            callees(program, &Op::Spawn(choice.table, [].into()), visit);
            callees(program, &Op::Emit(choice.event), visit);
            choice.wait.into_iter().for_each(&mut *visit);
            for &(action, weight) in &choice.options {
                visit(weight);
                callees(program, &Op::Attempt(action, false), visit);
            }
        }
        _ => {}
    }
}

fn gather(program: &Program, expr: &Expr, found: &mut Vec<(usize, Span)>) {
    callees(program, &expr.op, &mut |body| found.push((body, expr.span)));
    expr.args.iter().for_each(|arg| gather(program, arg, found));
}

/// The fault of bodies that each need the next, and the last the first.
pub fn cycle(program: &Program, ring: impl Iterator<Item = usize>, span: Span) -> Problem {
    let mut names: Vec<_> = ring.map(|body| &*program.bodies[body].key.name).collect();
    names.dedup();
    if names.len() > 20 {
        names.splice(19.., ["..."]);
    }
    names.extend(names.first().copied());
    let message = format!(
        "these go round in a ring, which would never end: {}; only a call with `after` may come back",
        names.join(" -> ")
    );
    Problem::error("cycle", span, message)
}

/// All the bodies, each after those that it runs. Nothing if there is a ring.
pub fn callees_first(program: &Program, problems: &mut Vec<Problem>) -> Option<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Done,
    }
    let (mut marks, mut order, known) = (vec![Mark::New; program.bodies.len()], Vec::new(), problems.len());
    let mut path: Vec<(usize, Vec<(usize, Span)>)> = Vec::new();
    let mut roots = (0..program.bodies.len()).map(|body| (body, Span::default()));
    loop {
        let next = match path.last_mut() {
            Some((_, callees)) => callees.pop(),
            None => roots.next(),
        };
        match next.map(|(body, span)| (marks[body], body, span)) {
            Some((Mark::New, body, _)) => {
                let mut callees = Vec::new();
                gather(program, &program.bodies[body].expr, &mut callees);
                callees.sort_by_key(|callee| callee.0);
                callees.dedup_by_key(|callee| callee.0);
                marks[body] = Mark::Open;
                path.push((body, callees));
            }
            Some((Mark::Open, body, span)) if problems.len() < crate::rules::limits::MOST_ERRORS => {
                problems.push(cycle(program, path.iter().map(|step| step.0).skip_while(|&other| other != body), span));
            }
            Some(_) => {}
            None => {
                let Some((body, _)) = path.pop() else { return (problems.len() == known).then_some(order) };
                marks[body] = Mark::Done;
                order.push(body);
            }
        }
    }
}
