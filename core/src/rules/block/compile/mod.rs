//! Turns checked code into a plan, by running it on symbols. Calls are inlined, and branches become selections.

mod cells;
mod flow;
mod nodes;
mod values;

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::knowledge::Knowledge;
use crate::rules::analysis::effects_of;
use crate::rules::arithmetic::Math;
use crate::rules::block::hazards::Hazards;
use crate::rules::block::plan::{Code, FALSE, Obstacle, Plan, TRUE};
use crate::rules::expr::{Expr, Loop, Op, SELF, Source};
use crate::rules::program::{GLOBALS, Program};
use crate::rules::run::Time;
use crate::syntax::Span;

/// Past this many, the rest is left to the interpreter.
const MOST_INSTRUCTIONS: usize = 50_000;

type Compiled<T = usize> = Result<T, Obstacle>;

/// Something that has a value, which a branch may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    /// A frame and its slot.
    Local(usize, usize),
    /// A column of the row's own that has been written.
    Own(usize),
    /// The value of the map's entry.
    Entry,
    Draws,
    /// Whether a frame has returned, and what.
    HasReturned(usize),
    Returned(usize),
    /// Whether a deferred write has been reached.
    Reached(usize),
    /// What the branch being compiled gives.
    Result,
}

pub struct Compiler<'a> {
    program: &'a Program,
    knowledge: &'a Knowledge,
    time: &'a Time,
    hazards: Hazards<'a>,
    plan: Plan,
    variables: BTreeMap<Variable, usize>,
    /// The values so far that every row here has, so that none is worked out twice.
    known: HashMap<(Code, [usize; 3]), usize>,
    learnt: Vec<(Code, [usize; 3])>,
    mask: usize,
    frame: usize,
    frames: usize,
    is_prior: bool,
    /// The value that is the row's own id.
    own_row: Option<usize>,
    /// Whether the rows are the items of a loop. It has the locals around it, and counts its steps.
    is_in_loop: bool,
    /// In a loop over a map: its column, and the slots of its row and its key.
    entries: Option<(usize, usize, usize)>,
    /// If the rows go in turn, the count of the writes to shared cells so far.
    in_turn: Option<usize>,
}

fn obstacle<T>(why: &str, span: Span) -> Compiled<T> {
    Err(Obstacle { why: why.into(), span })
}

impl<'a> Compiler<'a> {
    pub fn new(program: &'a Program, knowledge: &'a Knowledge, time: &'a Time) -> Self {
        let (plan, variables, known, learnt) = Default::default();
        let hazards = Hazards { program, effects: None };
        let mut compiler = Self {
            program,
            knowledge,
            time,
            hazards,
            plan,
            variables,
            known,
            learnt,
            mask: TRUE,
            frame: 0,
            frames: 0,
            is_prior: false,
            own_row: None,
            is_in_loop: false,
            entries: None,
            in_turn: None,
        };
        compiler.plan.results = [FALSE; 2];
        [0, 1].into_iter().for_each(|value| _ = compiler.constant(value));
        compiler
    }

    /// Makes the rows those of a table, with each one's id in a slot.
    fn over(&mut self, table: usize, slot: usize) {
        self.plan.table = table;
        let ids = self.emit(Code::Ids, &[], Span::default());
        self.own_row = Some(ids);
        self.variables.insert(Variable::Local(0, slot), ids);
    }

    fn finish(mut self) -> Plan {
        self.plan.mask = self.mask;
        self.plan.finish()
    }

    /// The same, unless some rows would be left over.
    fn finish_whole(mut self) -> Compiled<Plan> {
        match self.plan.obstacle.take() {
            Some(obstacle) => Err(obstacle),
            None => Ok(self.finish()),
        }
    }

    pub fn rule(mut self, rule: usize) -> Compiled<Plan> {
        self.whole_rule(rule).map(|()| self.finish())
    }

    /// A rule whose rows depend on each other through stored numbers, and that leaves no row over.
    pub fn rule_in_turn(mut self, rule: usize) -> Compiled<Plan> {
        self.in_turn = Some(0);
        self.whole_rule(rule)?;
        self.plan.mask = self.mask;
        if self.plan.obstacle.is_none() && self.plan.split() {
            Ok(self.plan.finish())
        } else {
            obstacle("", Span::default())
        }
    }

    fn whole_rule(&mut self, rule: usize) -> Compiled<()> {
        let body = &self.program.bodies[self.program.rules[rule].body];
        let table = body.table.unwrap_or(GLOBALS);
        self.hazards.effects = Some(&body.effects);
        self.hazards.read(self.program.tables[table].gone, true, body.span)?;
        self.over(table, SELF);
        let mut has_filtered = false;
        let outcome = body.expr.args[0].conjuncts().into_iter().try_for_each(|test| {
            let passes = self.attempt(|compiler| compiler.expr(test))?;
            self.filter(passes);
            has_filtered = true;
            Ok(())
        });
        match outcome.and_then(|()| self.attempt(|compiler| compiler.expr(&body.expr.args[1]))) {
            Ok(_) => {}
            Err(obstacle) if has_filtered => self.leave(obstacle),
            Err(obstacle) => return Err(obstacle),
        }
        for (&variable, &value) in &self.variables {
            match variable {
                Variable::Own(column) => self.plan.stores.push((column, value)),
                Variable::Reached(write) => self.plan.deferred[write].mask = value,
                _ => {}
            }
        }
        Ok(())
    }

    /// A body with `self`, and perhaps one argument that is the same for all rows.
    pub fn formula(self, body: usize) -> Compiled<Plan> {
        let body = &self.program.bodies[body];
        self.formula_of(body)
    }

    /// The same for a body that need not be the program's.
    pub fn formula_of(mut self, body: &crate::rules::program::Body) -> Compiled<Plan> {
        self.over(body.table.unwrap_or(GLOBALS), SELF);
        if !body.parameters.is_empty() {
            let argument = self.uniform(&Expr::new(Op::Local(1), [], body.span));
            self.variables.insert(Variable::Local(0, 1), argument);
        }
        self.plan.results[0] = self.body(&body.expr)?;
        Ok(self.finish())
    }

    /// A rule's `where` by itself.
    pub fn condition(mut self, body: usize) -> Compiled<Plan> {
        let body = &self.program.bodies[body];
        self.over(body.table.unwrap_or(GLOBALS), SELF);
        self.plan.results[0] = self.expr(&body.expr.args[0])?;
        if self.plan.results[0] == TRUE && self.plan.obstacle.is_none() {
            obstacle("", body.span)
        } else {
            Ok(self.finish())
        }
    }

    /// A total over the rows of a table, for each row that they link to or else for all.
    pub fn total(mut self, each: &Loop, expr: &Expr) -> Compiled<Plan> {
        let (Source::Table(table) | Source::Linked(table)) = each.source else { return obstacle("", expr.span) };
        if let Source::Linked(link) = each.source {
            self.over(self.program.columns[link].table, each.slot);
            let target = self.load(link, expr.span);
            self.variables.insert(Variable::Local(0, SELF), target);
            self.plan.results[1] = self.find(self.program.columns[link].ty.table().unwrap_or_default(), target);
            let is_linked = self.math(Math::Unequal, target, FALSE, expr.span);
            self.filter(is_linked);
        } else {
            self.over(table, each.slot);
        }
        self.items(expr).map(|()| self.finish())
    }

    /// One run of a loop over rows that changes nothing.
    pub fn scan(mut self, each: &Loop, expr: &Expr) -> Compiled<Plan> {
        let table = match each.source {
            _ if each.value.is_on_heap() || !expr.args[..2].iter().all(|it| effects_of(self.program, it).is_pure()) => {
                None
            }
            Source::Table(table) => Some(table),
            Source::Linked(link) => Some(self.program.columns[link].table),
            _ => None,
        };
        self.is_in_loop = true;
        self.over(table.map_or_else(|| obstacle("", expr.span), Ok)?, each.slot);
        self.items(expr)?;
        self.finish_whole()
    }

    /// A loop's condition and its value.
    fn items(&mut self, expr: &Expr) -> Compiled<()> {
        for test in expr.args[0].conjuncts() {
            let passes = self.expr(test)?;
            self.filter(passes);
        }
        self.plan.results[0] = self.expr(&expr.args[1])?;
        Ok(())
    }

    /// A `for` over a map that only gives each entry a new value.
    pub fn entries(mut self, each: &Loop, expr: &Expr) -> Compiled<Plan> {
        let (Op::Cell(column), Some(row)) = (&expr.args[3].op, expr.args[3].args.first().and_then(Expr::slot)) else {
            return obstacle("", expr.span);
        };
        let is_outer = |slot| !expr.any(&mut |node| matches!(node.op, Op::Let(own) if own == slot));
        if expr
            .any(&mut |node| matches!(node.op, Op::Return(_)) || matches!(node.op, Op::Assign(slot) if is_outer(slot)))
        {
            return obstacle("", expr.span);
        }
        (self.entries, self.is_in_loop) = (Some((*column, row, each.slot)), true);
        let [keys, values] = [Code::Ids, Code::Entries].map(|code| self.emit(code, &[], expr.span));
        self.variables.extend([(Variable::Local(0, each.slot), keys), (Variable::Entry, values)]);
        let passes = self.expr(&expr.args[0])?;
        self.branch(passes, |compiler| compiler.expr(&expr.args[1]), |_| Ok(FALSE))?;
        self.plan.results[0] = self.variables[&Variable::Entry];
        self.finish_whole()
    }
}
