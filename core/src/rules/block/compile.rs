//! Turns checked code into a plan, by running it on symbols. Calls are inlined, and branches become selections.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::hazards::Hazards;
use super::plan::{Code, Deferred, FALSE, Input, Instruction, Obstacle, Plan, TRUE};
use crate::knowledge::Knowledge;
use crate::rules::analysis::{Effects, effects_of};
use crate::rules::arithmetic::{self, Math};
use crate::rules::expr::{Edit, Expr, Holder, Loop, LoopKind, Op, PlaceQuery, SELF, Source};
use crate::rules::program::{ColumnKind, GLOBALS, Program, Rows};
use crate::rules::run::{SEVERAL, Time};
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
    pub fn formula(mut self, body: usize) -> Compiled<Plan> {
        let body = &self.program.bodies[body];
        self.over(body.table.unwrap_or(GLOBALS), SELF);
        if !body.parameters.is_empty() {
            let argument = self.uniform(&Expr::new(Op::Local(1), [], body.span));
            self.variables.insert(Variable::Local(0, 1), argument);
        }
        self.plan.results[0] = self.body(&body.expr)?;
        Ok(self.finish())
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
        for test in expr.args[0].conjuncts() {
            let passes = self.expr(test)?;
            self.filter(passes);
        }
        self.plan.results[0] = self.expr(&expr.args[1])?;
        Ok(self.finish())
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
        self.entries = Some((*column, row, each.slot));
        let [keys, values] = [Code::Ids, Code::Entries].map(|code| self.emit(code, &[], expr.span));
        self.variables.extend([(Variable::Local(0, each.slot), keys), (Variable::Entry, values)]);
        let passes = self.expr(&expr.args[0])?;
        self.branch(passes, |compiler| compiler.expr(&expr.args[1]), |_| Ok(FALSE))?;
        self.plan.results[0] = self.variables[&Variable::Entry];
        match self.plan.obstacle.take() {
            Some(obstacle) => Err(obstacle),
            None => Ok(self.finish()),
        }
    }

    fn push(&mut self, code: Code, operands: [usize; 3], span: Span) -> usize {
        self.plan.instructions.push(Instruction { code, operands, mask: self.mask, span, register: 0 });
        self.plan.instructions.len() - 1
    }

    fn emit(&mut self, code: Code, given: &[usize], span: Span) -> usize {
        let operands = std::array::from_fn(|at| given.get(at).copied().unwrap_or(FALSE));
        // A fault is reported for each place, so what may have one is the same only in the same place.
        let can_fail =
            matches!(code, Code::MulDiv | Code::Between(_)) || matches!(code, Code::Math(math) if math.can_fail());
        match self.known.get(&(code, operands)) {
            Some(&value) if !can_fail || self.plan.instructions[value].span == span => value,
            Some(_) => self.push(code, operands, span),
            None => {
                let value = self.push(code, operands, span);
                self.known.insert((code, operands), value);
                self.learnt.push((code, operands));
                value
            }
        }
    }

    fn constant(&mut self, value: i64) -> usize {
        self.emit(Code::Const(value), &[], Span::default())
    }

    fn as_const(&self, value: usize) -> Option<i64> {
        if let Code::Const(value) = self.plan.instructions[value].code { Some(value) } else { None }
    }

    fn math(&mut self, math: Math, a: usize, b: usize, span: Span) -> usize {
        match self.as_const(a).zip(self.as_const(b)).map(|(a, b)| math.apply(a, b)) {
            Some(Ok(value)) => self.constant(value),
            _ => self.emit(Code::Math(math), &[a, b], span),
        }
    }

    fn select(&mut self, mask: usize, then: usize, otherwise: usize) -> usize {
        match (mask, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, FALSE) => mask,
            _ => self.emit(Code::Select, &[mask, then, otherwise], Span::default()),
        }
    }

    fn and(&mut self, a: usize, b: usize) -> usize {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            _ => self.emit(Code::And, &[a, b], Span::default()),
        }
    }

    fn filter(&mut self, passes: usize) {
        self.mask = self.and(self.mask, passes);
        if self.in_turn.is_none() {
            self.push(Code::Filter, [FALSE; 3], Span::default());
        }
    }

    fn leave(&mut self, obstacle: Obstacle) {
        self.push(Code::Leave, [FALSE; 3], obstacle.span);
        self.plan.obstacle.get_or_insert(obstacle);
    }

    fn forget_since(&mut self, count: usize) {
        self.learnt.drain(count..).for_each(|key| _ = self.known.remove(&key));
    }

    /// Compiles something whole, or leaves no trace of it.
    fn attempt(&mut self, compile: impl FnOnce(&mut Self) -> Compiled) -> Compiled {
        let (plan, variables, learnt) = (&self.plan, self.variables.clone(), self.learnt.len());
        let counts = [plan.instructions.len(), plan.uniforms.len(), plan.cached.len(), plan.deferred.len()];
        let context = (self.mask, self.frame, self.is_prior);
        compile(self).inspect_err(|_| {
            self.plan.instructions.truncate(counts[0]);
            self.plan.uniforms.truncate(counts[1]);
            self.plan.cached.truncate(counts[2]);
            self.plan.deferred.truncate(counts[3]);
            self.forget_since(learnt);
            (self.variables, (self.mask, self.frame, self.is_prior)) = (variables, context);
        })
    }

    /// One side of a branch, for the rows of a mask. Returns its variables, unless those rows are left over.
    fn arm(&mut self, mask: usize, compile: impl FnOnce(&mut Self) -> Compiled) -> Compiled<BTreeMap<Variable, usize>> {
        let (outer, variables, learnt) =
            (std::mem::replace(&mut self.mask, mask), self.variables.clone(), self.learnt.len());
        let skip = self.push(Code::Nothing, [FALSE; 3], Span::default());
        let outcome = self.attempt(compile);
        outcome.iter().for_each(|&result| _ = self.variables.insert(Variable::Result, result));
        if let Err(obstacle) = &outcome {
            self.leave(obstacle.clone());
        }
        let cost = |instruction: &Instruction| match instruction.code {
            Code::Const(_) | Code::Uniform(_) | Code::Load(_) | Code::Nothing | Code::Leave => 0,
            Code::MulDiv | Code::Chance | Code::Between(_) | Code::Entry(_) | Code::Contains(_) => 4,
            _ => 1,
        };
        if self.in_turn.is_none() && self.plan.instructions[skip..].iter().take(64).map(cost).sum::<u32>() > 3 {
            self.plan.instructions[skip].code = Code::Skip(self.plan.instructions.len());
        }
        self.forget_since(learnt);
        self.mask = outer;
        let own = std::mem::replace(&mut self.variables, variables);
        outcome.map(|_| own)
    }

    fn branch(
        &mut self,
        test: usize,
        then: impl FnOnce(&mut Self) -> Compiled,
        otherwise: impl FnOnce(&mut Self) -> Compiled,
    ) -> Compiled {
        match test {
            TRUE => return then(self),
            FALSE => return otherwise(self),
            _ => {}
        }
        let mask = self.and(self.mask, test);
        let a = self.arm(mask, then);
        let mask = self.emit(Code::AndNot, &[self.mask, test], Span::default());
        let (a, b) = match (a, self.arm(mask, otherwise)) {
            (Ok(a), Ok(b)) => (a, b),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => (only.clone(), only),
            (Err(obstacle), Err(_)) => return Err(obstacle),
        };
        let mut merged = BTreeMap::new();
        for &variable in a.keys().chain(b.keys().filter(|variable| !a.contains_key(variable))) {
            let before = match variable {
                _ if a.contains_key(&variable) && b.contains_key(&variable) => FALSE,
                // A `let` after a `return` is in one arm only, and the other arm's rows never read it.
                Variable::Local(..) => a.get(&variable).or(b.get(&variable)).copied().unwrap_or(FALSE),
                Variable::Own(column) => self.load(column, Span::default()),
                _ => FALSE,
            };
            let [a, b] = [&a, &b].map(|side| side.get(&variable).copied().unwrap_or(before));
            let value = self.select(test, a, b);
            merged.insert(variable, value);
        }
        self.variables = merged;
        Ok(self.variables.remove(&Variable::Result).unwrap_or(FALSE))
    }

    fn variable(&self, variable: Variable) -> usize {
        self.variables.get(&variable).copied().unwrap_or(FALSE)
    }

    fn uniform(&mut self, expr: &Expr) -> usize {
        self.plan.uniforms.push((expr.clone(), self.is_prior));
        self.push(Code::Uniform(self.plan.uniforms.len() - 1), [FALSE; 3], expr.span)
    }

    /// Hands a formula that is the same for all rows to the interpreter, which works it out once.
    fn try_uniform(&mut self, expr: &Expr) -> Compiled<Option<usize>> {
        let varies =
            |slot| self.frame > 0 || self.entries.is_none() || self.variables.contains_key(&Variable::Local(0, slot));
        let reads_world =
            |node: &Expr| !matches!(node.op, Op::Const(_) | Op::Length(_) | Op::Math(_) | Op::MulDiv | Op::Lookup(_));
        let is_statement =
            |node: &Expr| matches!(node.op, Op::Block | Op::Let(_) | Op::Assign(_) | Op::Return(_) | Op::Edit(..));
        if expr.uses(&varies) || !expr.any(&mut |node| reads_world(node)) || expr.any(&mut |node| is_statement(node)) {
            return Ok(None);
        }
        let effects = effects_of(self.program, expr);
        let uses_map = self.entries.is_some_and(|entries| !effects.of(entries.0).is_empty());
        if effects.acts
            || effects.rolls
            || effects.has_loop
            || effects.can_stop
            || uses_map
            || self.reads_shared(&effects)
        {
            return Ok(None);
        } else if !self.is_prior {
            self.hazards.reads(&effects, false, expr.span)?;
        }
        Ok(Some(self.uniform(expr)))
    }

    fn is_shared(&self, column: usize) -> bool {
        self.in_turn.is_some() && !self.is_prior && self.hazards.is_shared(column)
    }

    fn reads_shared(&self, effects: &Effects) -> bool {
        effects.accesses.iter().any(|access| self.is_shared(access.column as usize))
    }

    fn input(&self, index: usize) -> Input {
        Input { index, is_prior: self.is_prior }
    }

    fn load(&mut self, column: usize, span: Span) -> usize {
        self.emit(Code::Load(Input { index: column, is_prior: false }), &[], span)
    }

    fn find(&mut self, table: usize, row: usize) -> usize {
        self.emit(Code::Find(self.input(table)), &[row], Span::default())
    }

    fn check_read(&self, column: usize, row: usize, span: Span) -> Compiled<()> {
        match self.entries {
            Some(entries) if entries.0 == column && !self.is_prior => obstacle("", span),
            _ if self.is_prior => Ok(()),
            _ => self.hazards.read(column, Some(row) == self.own_row, span),
        }
    }

    /// A stored or cached number.
    fn read(&mut self, column: usize, row: usize, span: Span) -> Compiled {
        if let Some(writes) = self.in_turn.filter(|_| self.is_shared(column)) {
            let index = self.find(self.program.columns[column].table, row);
            return Ok(self.emit(Code::ReadInTurn(column, writes), &[index], span));
        }
        self.check_read(column, row, span)?;
        if Some(row) != self.own_row {
            let index = self.find(self.program.columns[column].table, row);
            return Ok(self.emit(Code::Gather(self.input(column)), &[index], span));
        }
        let written = self.variables.get(&Variable::Own(column)).copied().filter(|_| !self.is_prior);
        Ok(written.unwrap_or_else(|| self.emit(Code::Load(self.input(column)), &[], span)))
    }

    fn derived(&mut self, column: usize, row: usize, span: Span) -> Compiled {
        let (own, is_own) = (&self.program.columns[column], Some(row) == self.own_row);
        let ColumnKind::Derived { body: index, is_cached } = own.kind else { return self.read(column, row, span) };
        if is_cached && own.ty.is_on_heap() {
            return obstacle("it reads a derived text or collection", span);
        }
        let body = &self.program.bodies[index];
        let is_written = |column: u32| {
            self.variables.contains_key(&Variable::Own(column as usize))
                || self.entries.is_some_and(|it| it.0 == column as usize)
        };
        let is_stale = !self.is_prior && body.effects.accesses.iter().any(|access| is_written(access.column));
        if is_cached
            && !is_stale
            && !self.reads_shared(&body.effects)
            && (is_own || !body.is_lifted || own.table == GLOBALS)
        {
            if !self.is_prior {
                self.hazards.reads(&body.effects, is_own, span)?;
            }
            let cached = (self.input(column), self.mask == TRUE);
            if !self.plan.cached.iter().any(|known| known.0 == cached.0) {
                self.plan.cached.push(cached);
            }
            return self.read(column, row, span);
        } else if is_own || body.is_lifted {
            return self.call(index, &[row]);
        }
        let index_there = self.find(own.table, row);
        let is_there = self.math(Math::AtLeast, index_there, FALSE, span);
        self.branch(is_there, |compiler| compiler.call(index, &[row]), |_| Ok(FALSE))
    }

    fn call(&mut self, body: usize, arguments: &[usize]) -> Compiled {
        self.frames += 1;
        let outer = std::mem::replace(&mut self.frame, self.frames);
        self.variables
            .extend(arguments.iter().enumerate().map(|(slot, &value)| (Variable::Local(self.frames, slot), value)));
        let (result, frame) = (self.body(&self.program.bodies[body].expr)?, std::mem::replace(&mut self.frame, outer));
        self.variables.retain(|variable, _| !matches!(*variable, Variable::Local(own, _) | Variable::HasReturned(own) | Variable::Returned(own) if own == frame));
        Ok(result)
    }

    fn body(&mut self, expr: &Expr) -> Compiled {
        let last = self.expr(expr)?;
        Ok(self.select(
            self.variable(Variable::HasReturned(self.frame)),
            self.variable(Variable::Returned(self.frame)),
            last,
        ))
    }

    /// Compiles steps in turn, each for the rows that have not returned.
    fn in_turn(&mut self, count: usize, mut step: impl FnMut(&mut Self, usize) -> Compiled) -> Compiled {
        (0..count).try_fold(FALSE, |_, at| {
            let has_returned = self.variable(Variable::HasReturned(self.frame));
            self.branch(
                has_returned,
                |_| Ok(FALSE),
                |compiler| {
                    compiler.variables.insert(Variable::HasReturned(compiler.frame), FALSE);
                    step(compiler, at)
                },
            )
        })
    }

    fn all(&mut self, args: &[Expr]) -> Compiled<Vec<usize>> {
        args.iter().map(|arg| self.expr(arg)).collect()
    }

    fn draw(&mut self) -> usize {
        let count = self.math(Math::Add, self.variable(Variable::Draws), TRUE, Span::default());
        self.variables.insert(Variable::Draws, count);
        count
    }

    fn expr(&mut self, expr: &Expr) -> Compiled {
        let (args, span) = (&*expr.args, expr.span);
        if self.plan.instructions.len() > MOST_INSTRUCTIONS {
            return obstacle("it is too long", span);
        } else if let Some(value) = self.try_uniform(expr)? {
            return Ok(value);
        }
        match expr.op {
            Op::Const(value) => Ok(self.constant(value)),
            Op::Length(unit) => Ok(self.constant(self.time.length(unit))),
            Op::Local(slot) | Op::LocalRow(slot, _) => Ok(self.variable(Variable::Local(self.frame, slot))),
            Op::And | Op::Or | Op::If => {
                let (test, arg) =
                    (self.expr(&args[0])?, |at: usize| move |compiler: &mut Self| compiler.expr(&args[at]));
                match expr.op {
                    Op::And => self.branch(test, arg(1), |_| Ok(FALSE)),
                    Op::Or => self.branch(test, |_| Ok(TRUE), arg(1)),
                    _ => self.branch(test, arg(1), arg(2)),
                }
            }
            Op::Block => self.in_turn(args.len(), |compiler, at| compiler.expr(&args[at])),
            Op::Prior(ref ty)
                if !ty.is_on_heap()
                    && ty.table().is_none_or(|table| {
                        self.hazards.read(self.program.tables[table].gone, false, span).is_ok()
                    }) =>
            {
                let outer = std::mem::replace(&mut self.is_prior, true);
                let value = self.expr(&args[0]);
                self.is_prior = outer;
                value
            }
            Op::Loop(ref each) => self.unroll(each, expr),
            Op::Size(_) | Op::Contains(_) | Op::Entry | Op::Edit(..) => self.collection(expr),
            Op::Total(_) => obstacle("it adds up modifiers that the rule has just changed", span),
            _ => match why_not(&expr.op) {
                Some(why) => obstacle(why, span),
                None => self.all(args).and_then(|values| self.node(expr, &values)),
            },
        }
    }

    /// A node whose arguments have their values.
    fn node(&mut self, expr: &Expr, values: &[usize]) -> Compiled {
        let (span, frame) = (expr.span, self.frame);
        Ok(match (&expr.op, values) {
            (&Op::Math(math), &[a, b]) => self.math(math, a, b, span),
            (&Op::Read(column, _), &[row]) => self.read(column, row, span)?,
            (&Op::Derived(column), &[row]) => self.derived(column, row, span)?,
            (Op::MulDiv, &[a, b, c]) => self.mul_div([a, b, c], span),
            (Op::Toward, _) => self.emit(Code::Toward, values, span),
            (Op::Lookup(lookup), &[key]) if lookup.constants.is_empty() => match self.as_const(key) {
                Some(key) => self.constant(lookup.get(key)),
                None => {
                    let known = self.plan.lookups.iter().position(|known| Arc::ptr_eq(known, lookup));
                    self.plan.lookups.extend(known.is_none().then(|| Arc::clone(lookup)));
                    self.emit(Code::Lookup(known.unwrap_or(self.plan.lookups.len() - 1)), values, span)
                }
            },
            (&Op::ById(table), &[id]) => {
                self.check_read(self.program.tables[table].members, FALSE, span)?;
                let index = self.find(table, id);
                let is_there = self.math(Math::AtLeast, index, FALSE, span);
                self.select(is_there, id, FALSE)
            }
            (Op::Chance | Op::Between(_), _) if self.entries.is_none() => {
                let (count, code) = (
                    self.draw(),
                    if let Op::Between(includes_high) = expr.op { Code::Between(includes_high) } else { Code::Chance },
                );
                self.emit(code, &[&[count], values].concat(), span)
            }
            (&Op::Place(table, query), _) if matches!(self.program.tables[table].rows, Rows::Grid(_)) => match query {
                PlaceQuery::X | PlaceQuery::Y => {
                    self.emit(Code::Coordinate(table, query == PlaceQuery::X), values, span)
                }
                PlaceQuery::Distance => self.emit(Code::Distance(table), values, span),
                PlaceQuery::At => self.emit(Code::CellAt(table), values, span),
                PlaceQuery::Neighbours | PlaceQuery::Within(_) => return obstacle("it lists places", span),
            },
            (Op::Times(_), &[value, factor]) => {
                let several = self.constant(SEVERAL);
                let is_several = self.math(Math::Equal, factor, several, span);
                let product = |compiler: &mut Self| Ok(compiler.math(Math::MultiplyFixed, value, factor, span));
                self.branch(is_several, |_| obstacle("a stat has several `times`", span), product)?
            }
            (&Op::Call(body), _) => self.call(body, values)?,
            (Op::Dispatch(bodies), [owner, arguments @ ..]) => self.dispatch(bodies, *owner, arguments, span)?,
            (&(Op::Let(slot) | Op::Assign(slot)), &[value]) => {
                self.variables.insert(Variable::Local(frame, slot), value);
                FALSE
            }
            (Op::Return(_), &[value]) => {
                self.variables.extend([(Variable::HasReturned(frame), TRUE), (Variable::Returned(frame), value)]);
                FALSE
            }
            (&Op::Set(column), &[row, value]) => self.write(column, None, row, value, span)?,
            (&Op::Update(column, math), &[row, value]) => self.write(column, Some(math), row, value, span)?,
            _ => return obstacle("it uses something that only the interpreter has", span),
        })
    }

    fn mul_div(&mut self, [a, b, c]: [usize; 3], span: Span) -> usize {
        if let [Some(a), Some(b), Some(c)] = [a, b, c].map(|value| self.as_const(value))
            && let Ok(value) = arithmetic::mul_div(a, b, c)
        {
            return self.constant(value);
        }
        // A zero that the code has guarded against would send its whole block the slow way.
        let is_one_value = matches!(self.plan.instructions[c].code, Code::Const(_) | Code::Uniform(_));
        let c = if is_one_value || self.mask == TRUE { c } else { self.emit(Code::Select, &[self.mask, c, b], span) };
        self.emit(Code::MulDiv, &[a, b, c], span)
    }

    /// The formula that each row's being brings, as one branch for each of a few.
    fn dispatch(
        &mut self,
        bodies: &crate::rules::expr::Lookup,
        owner: usize,
        arguments: &[usize],
        span: Span,
    ) -> Compiled {
        let call = |compiler: &mut Self, body: i64| {
            if body == 0 { Ok(FALSE) } else { compiler.call(body as usize - 1, arguments) }
        };
        if let Some(key) = self.as_const(owner) {
            return call(self, bodies.get(key));
        } else if bodies.values.iter().filter(|&&body| body != 0).count() > 16 {
            return obstacle("it calls formulas of many beings", span);
        }
        (bodies.first..).zip(&bodies.values).filter(|(_, body)| **body != 0).try_fold(FALSE, |found, (key, &body)| {
            let key = self.constant(key);
            let is_it = self.math(Math::Equal, owner, key, span);
            self.branch(is_it, |compiler| call(compiler, body), |_| Ok(found))
        })
    }

    fn write(&mut self, column: usize, math: Option<Math>, row: usize, value: usize, span: Span) -> Compiled {
        if self.hazards.effects.is_none() {
            return obstacle("", span);
        } else if self.is_shared(column) {
            let (index, value) =
                (self.find(self.program.columns[column].table, row), self.updated(column, math, row, value, span)?);
            self.in_turn = self.in_turn.map(|writes| writes + 1);
            self.push(Code::WriteInTurn(column), [index, value, self.mask], span);
            return Ok(FALSE);
        } else if Some(row) != self.own_row && self.in_turn.is_some() {
            return obstacle("", span);
        } else if Some(row) != self.own_row {
            self.variables.insert(Variable::Reached(self.plan.deferred.len()), TRUE);
            self.plan.deferred.push(Deferred { column, math, row, value, mask: FALSE, span });
            // Its analysis may have taken this row for the rule's own, and so have let a block read the column.
            return self
                .hazards
                .read(column, true, span)
                .map_or(Ok(FALSE), |()| obstacle("it writes a row that may be its own", span));
        } else if let ColumnKind::MapField(_) = self.program.columns[column].kind {
            return obstacle("it writes a field of the map", span);
        }
        self.hazards.write(column, span)?;
        let value = self.updated(column, math, row, value, span)?;
        self.variables.insert(Variable::Own(column), value);
        Ok(FALSE)
    }

    /// What a write leaves in its cell.
    fn updated(&mut self, column: usize, math: Option<Math>, row: usize, value: usize, span: Span) -> Compiled {
        math.map_or(Ok(value), |math| self.read(column, row, span).map(|before| self.math(math, before, value, span)))
    }

    /// A `for` over a concept becomes its body for each member.
    fn unroll(&mut self, each: &Loop, expr: &Expr) -> Compiled {
        let (Source::Concept(concept), LoopKind::For, None) = (each.source, each.kind, self.entries) else {
            return obstacle("it has a loop", expr.span);
        };
        let members = self.knowledge.members(concept);
        self.in_turn(members.len(), |compiler, at| {
            let member = compiler.constant(members[at].0.into());
            compiler.variables.insert(Variable::Local(compiler.frame, each.slot), member);
            let passes = compiler.expr(&expr.args[0])?;
            compiler.branch(passes, |compiler| compiler.expr(&expr.args[1]), |_| Ok(FALSE))
        })
    }

    fn collection(&mut self, expr: &Expr) -> Compiled {
        let (args, span) = (&*expr.args, expr.span);
        let is_entry = |compiler: &Self, column: usize, row: &Expr| {
            compiler.frame == 0
                && !compiler.is_prior
                && compiler
                    .entries
                    .is_some_and(|it| (it.0, Some(it.1), Some(it.2)) == (column, row.slot(), args[1].slot()))
        };
        match (&expr.op, &args[0].op) {
            (&Op::Edit(Holder::Column(column), Edit::SetEntry, _), _)
                if is_entry(self, column, &args[0]) && self.program.columns[column].ty.lanes()[1].is_number() =>
            {
                let value = self.expr(&args[2])?;
                self.variables.insert(Variable::Entry, value);
                Ok(FALSE)
            }
            (Op::Entry, &Op::Cell(column)) if is_entry(self, column, &args[0].args[0]) => {
                Ok(self.variable(Variable::Entry))
            }
            (Op::Contains(_), _) if self.entries.is_some() => obstacle("", span),
            (Op::Size(1..) | Op::Contains(_) | Op::Entry, &Op::Cell(column))
                if !self.program.columns[column].ty.is_nested() =>
            {
                let row = self.expr(&args[0].args[0])?;
                self.check_read(column, row, span)?;
                let (index, key) = (self.find(self.program.columns[column].table, row), self.all(&args[1..])?);
                let code = match expr.op {
                    Op::Size(lanes) => Code::Size(self.input(column), lanes),
                    Op::Entry => Code::Entry(self.input(column)),
                    _ => Code::Contains(self.input(column)),
                };
                Ok(self.emit(code, &[&[index], &key[..]].concat(), span))
            }
            _ => obstacle("it works with a list, a map or a text", span),
        }
    }
}

/// What only the interpreter does.
fn why_not(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Spawn(..) => "it spawns",
        Op::Remove(_) => "it removes a row",
        Op::Schedule(_) => "it schedules a call",
        Op::Emit(_) => "it emits an event",
        Op::Print => "it prints",
        Op::Attempt(..) => "it tries an action",
        Op::Ask(_) => "it asks for a choice",
        Op::Apply(_) | Op::Lift(_) | Op::Stacks(_) => "it applies, lifts or counts modifiers",
        Op::Send(..) => "it sends an event to a machine",
        Op::SetGoal(_) | Op::Stop(_) => "it changes a goal",
        Op::Route(..) => "it searches along a route",
        Op::DatePart(_) | Op::AddTime(_) | Op::Wait(_) => "it works out a date",
        Op::Cell(_)
        | Op::Constant(_)
        | Op::LocalItems(..)
        | Op::Copy
        | Op::MakeList(_)
        | Op::Item
        | Op::Same(_)
        | Op::Join(_)
        | Op::Purge => "it works with a list, a map or a text",
        _ => return None,
    })
}
