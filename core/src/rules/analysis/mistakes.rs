//! Warns of code that is sound but cannot do what its author meant.

use foldhash::HashSet;

use crate::base::Severity;
use crate::rules::arithmetic::{Math, ONE};
use crate::rules::check::Problem;
use crate::rules::expr::{Expr, Holder, Op};
use crate::rules::program::Body;

pub fn find_mistakes(body: &Body, problems: &mut Vec<Problem>) {
    visit(&body.expr, &mut HashSet::default(), problems);
}

/// Goes through code from its end, noting the slots of the locals that are read later.
fn visit(expr: &Expr, read: &mut HashSet<usize>, problems: &mut Vec<Problem>) {
    let message = match &expr.op {
        Op::Assign(slot) | Op::Edit(Holder::Local(slot), ..) if !read.contains(slot) => Some(
            "this changes a local that is not read again; a `let`, a parameter and a loop's item are copies, \
             so to keep the change, write to the column",
        ),
        Op::Set(_) if rounds_away(&expr.args[1]) => {
            Some("this column is an int, so this fraction is rounded away; declare the column as `fixed`")
        }
        Op::Chance if expr.args[0].as_const().is_some_and(|chance| chance > ONE) => {
            Some("this is always true, since a chance runs from 0 to 1; for a percentage, write `%` after the number")
        }
        Op::Loop(each) => {
            // The next round reads what this one writes to the locals from outside, whose slots are lower.
            expr.any(&mut |node| {
                read.extend(node.slot().filter(|&slot| slot < each.slot));
                false
            });
            None
        }
        _ => None,
    };
    if let Some(message) = message {
        let problem = Problem::error("no-effect", expr.span, message.into());
        problems.push(Problem { severity: Severity::Warning, ..problem });
    }
    read.extend(expr.slot());
    expr.args.iter().rev().for_each(|arg| visit(arg, read, problems));
}

/// Whether a value is an int plus or minus a constant below a half, as an int.
fn rounds_away(value: &Expr) -> bool {
    let (Op::Math(Math::Round), [sum, _]) = (&value.op, &*value.args) else { return false };
    matches!(sum.op, Op::Math(Math::AddMixed(true) | Math::SubtractMixed(true)))
        && sum.args[1].as_const().is_some_and(|part| (1..ONE as u64 / 2).contains(&part.unsigned_abs()))
}
