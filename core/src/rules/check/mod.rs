//! The front end: it resolves names, checks types, and turns rules into a [`Program`].
//!
//! `declare` first lists what every source declares. Each body is then checked when its type is first needed.

mod actions;
mod builtins;
mod calls;
mod coerce;
mod data;
mod declare;
mod formulas;
mod loops;
mod machines;
mod operators;
mod probe;
mod rules;
mod space;
mod statements;
mod stats;
mod tables;
mod writes;

use std::borrow::Cow;

pub use data::DataPath;
pub use probe::{Field, Findings, Focus, Referent};
pub use rules::{event_kind, is_of_rules};

use self::probe::Probe;
use super::expr::{Expr, Op};
use super::limits::MOST_DEPTH;
use super::program::{Body, HOST, Key, NameKind, Parameter, Program};
use super::types::Type;
use crate::base::{BeingId, Severity, names};
use crate::knowledge::Knowledge;
use crate::syntax::tree::{self, Period};
use crate::syntax::{Parser, Snippet, Span, SyntaxError};

/// An error or a warning, whose span has not been turned into a line and a column yet.
#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    pub code: &'static str,
    pub span: Span,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Problem {
    pub fn error(code: &'static str, span: Span, message: String) -> Self {
        Self { severity: Severity::Error, code, span, message, suggestion: None }
    }
}

/// Checked code and its type.
#[derive(Clone, Debug)]
struct Typed {
    expr: Expr,
    ty: Type,
    /// A decimal as it was written: its numerator and denominator.
    decimal: Option<(i64, i64)>,
}

impl Typed {
    fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, decimal: None }
    }

    fn of(op: Op, args: impl Into<Box<[Expr]>>, ty: Type, span: Span) -> Self {
        Self::new(Expr::new(op, args, span), ty)
    }

    fn unknown() -> Self {
        Self::new(Expr::constant(0), Type::Unknown)
    }
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Type,
    /// Where it is declared; empty for one that the language provides, such as `old`.
    pub span: Span,
    slot: usize,
}

/// What the body being checked can see.
#[derive(Clone, Debug, Default)]
struct Scope {
    source: u32,
    table: Option<usize>,
    locals: Vec<Local>,
    slots: usize,
    /// The slots below this hold a host's arguments, where an int may stand for a row or a being.
    loose_slots: usize,
    returns: Vec<(Type, Span)>,
    period: Option<Period>,
    this: Option<BeingId>,
}

/// A body that has yet to be checked.
struct Task<'a> {
    scope: Scope,
    code: Code<'a>,
    /// What it must give, unless that follows from its code.
    result: Option<Type>,
}

enum Code<'a> {
    Formula(tree::Expr<'a>),
    Block(tree::Block<'a>),
    Rule(usize, Option<tree::Expr<'a>>, tree::Block<'a>),
    /// An action's own lines, or those that a mod adds.
    Action(usize, tree::Block<'a>),
    /// A choice, and the weight of an option.
    Weight(usize, tree::Expr<'a>),
    Wait(tree::Expr<'a>),
    /// A mover's `by`.
    RouteArgument(usize, tree::Expr<'a>),
}

enum Progress<'a> {
    Waiting(Box<Task<'a>>),
    UnderWay,
    Done,
}

struct Checker<'a> {
    knowledge: &'a Knowledge,
    /// It is borrowed, and never changed, while a host's formula is checked.
    program: Cow<'a, Program>,
    problems: Vec<Problem>,
    /// By body.
    progress: Vec<Progress<'a>>,
    /// The stack of bodies being checked, each of which needs the type of the next.
    under_way: Vec<usize>,
    paths: data::Paths,
    /// The names whose declarations have faults, so that their uses are not reported too.
    failed_names: names::NameTable,
    scope: Scope,
    depth: u32,
    probe: Option<&'a Probe>,
}

/// Checks all the rules of a knowledge. The program is sound only if no problem is an error.
pub fn check(knowledge: &Knowledge) -> (Program, Vec<Problem>) {
    check_with(knowledge, None)
}

/// Checks them for an editor, and gives what was found at the focus and at the cursor.
pub fn probe(knowledge: &Knowledge, focus: Focus) -> (Program, Findings) {
    super::stack::with_stack(MOST_DEPTH, || {
        let probe = Probe { focus, findings: Default::default() };
        (check_with(knowledge, Some(&probe)).0, probe.findings.take())
    })
}

pub fn built_in_functions() -> impl Iterator<Item = &'static str> {
    builtins::NAMES.into_iter().chain(loops::KINDS.map(|kind| kind.0))
}

fn check_with(knowledge: &Knowledge, probe: Option<&Probe>) -> (Program, Vec<Problem>) {
    let mut checker = Checker { probe, ..Checker::new(knowledge, Cow::Owned(Program::default())) };
    let mut errors = Vec::new();
    let files: Vec<_> =
        knowledge.rule_files().map(|(source, text)| (source, Parser::new(text, &mut errors).file())).collect();
    checker.take_syntax_errors(errors);
    checker.declare(files);
    // Checking a body may add others.
    let mut body = 0;
    while body < checker.progress.len() {
        checker.complete(body);
        body += 1;
    }
    checker.finish_machines();
    checker.finish_stats();
    checker.check_sizes();
    (checker.program.into_owned(), checker.problems)
}

/// What a host's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostCode {
    Formula,
    Statements,
    /// A condition on a row of this table, as after a rule's `where`.
    Filter(usize),
}

/// Checks a host's text, which sees all the rules and these arguments.
pub fn check_host(
    knowledge: &Knowledge,
    program: &Program,
    text: Snippet<'_>,
    parameters: Vec<Parameter>,
    kind: HostCode,
) -> (Body, Vec<Problem>) {
    let (mut checker, mut errors) = (Checker::new(knowledge, Cow::Borrowed(program)), Vec::new());
    let parser = Parser::new(text, &mut errors);
    let table = if let HostCode::Filter(table) = kind { Some(table) } else { None };
    let code =
        if kind == HostCode::Statements { Code::Block(parser.effect()) } else { Code::Formula(parser.formula()) };
    checker.take_syntax_errors(errors);
    checker.scope = Scope { loose_slots: parameters.len() + 1, ..Scope::new(HOST, table, &parameters) };
    let found = checker.code(code, table.and(Some(&Type::Bool)));
    let blank = Body::new(Key::default(), found.expr.span, table, parameters);
    (Body { expr: found.expr, result: found.ty, slots: checker.scope.slots, ..blank }, checker.problems)
}

impl Scope {
    fn new(source: u32, table: Option<usize>, parameters: &[Parameter]) -> Self {
        let mut scope = Self { source, table, slots: 1, ..Self::default() };
        parameters.iter().for_each(|parameter| _ = scope.add(&parameter.name, parameter.span, parameter.ty.clone()));
        scope
    }

    fn add(&mut self, name: &str, span: Span, ty: Type) -> usize {
        self.locals.push(Local { name: name.into(), ty, span, slot: self.slots });
        self.slots += 1;
        self.slots - 1
    }

    fn find(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| names::same(&local.name, name))
    }
}

impl Body {
    fn new(key: Key, span: Span, table: Option<usize>, parameters: Vec<Parameter>) -> Self {
        let (slots, expr, effects) = (parameters.len() + 1, Expr::constant(0), Default::default());
        Self { key, span, table, parameters, result: Type::Unknown, expr, slots, is_lifted: false, effects }
    }
}

impl Key {
    fn plain(name: &str) -> Self {
        Self { name: name.into(), unique: name.into(), ..Self::default() }
    }
}

impl<'a> Checker<'a> {
    fn new(knowledge: &'a Knowledge, program: Cow<'a, Program>) -> Self {
        let (problems, progress, under_way, paths, failed_names, scope) = Default::default();
        Self { knowledge, program, problems, progress, under_way, paths, failed_names, scope, depth: 0, probe: None }
    }

    fn edit(&mut self) -> &mut Program {
        self.program.to_mut()
    }

    fn take_syntax_errors(&mut self, errors: Vec<SyntaxError>) {
        for SyntaxError { span, message, suggestion, skipped_names, keywords } in errors {
            self.probe.inspect(|probe| probe.findings.borrow_mut().keywords.extend(keywords));
            skipped_names.iter().for_each(|name| self.note_failed(name));
            let suggestion = suggestion.map(String::from);
            self.problems.push(Problem { suggestion, ..Problem::error("syntax", span, message) });
        }
    }

    /// Brings a local into scope, and gives its slot.
    fn add_local(&mut self, name: tree::Name<'_>, ty: Type) -> usize {
        let slot = self.scope.add(name.text, name.span, ty);
        _ = self.find_local(name);
        slot
    }

    fn find_local(&self, name: tree::Name<'_>) -> Option<&Local> {
        self.scope.find(name.text).inspect(|&local| self.resolved(name, || Referent::Local(local.clone())))
    }

    /// The index of the table, function or the like that the current source means by a name.
    fn find(&self, kind: NameKind, name: tree::Name<'_>) -> Option<usize> {
        let found = self.program.names.of(kind).find(name.text, self.scope.source);
        found.inspect(|&index| self.resolved(name, || Referent::Declared(kind, name.text.into(), index)))
    }

    /// Like [`find`](Self::find), and reports a name that is not declared.
    fn require_declared(&mut self, kind: NameKind, name: tree::Name<'_>) -> Option<usize> {
        let found = self.find(kind, name);
        if found.is_none() {
            self.offer(name.text, || self.declared(kind));
            let message = format!("there is no {} `{}`", kind.keyword(), name.text);
            self.unknown(name, message, |it| it.program.names.of(kind).visible(it.scope.source).collect());
        }
        found
    }

    /// Notes a name that stays undeclared because of an error that has been reported.
    fn note_failed(&mut self, name: &str) {
        self.failed_names.intern(name);
    }

    /// Whether a name is one of `failed_names`. For `Choice.Option`, the choice's name counts.
    fn has_failed(&self, name: &str) -> bool {
        name.split('.').next().is_some_and(|name| self.failed_names.find(name).is_some())
    }

    fn error(&mut self, code: &'static str, span: Span, message: String) -> Typed {
        self.problems.push(Problem::error(code, span, message));
        Typed::unknown()
    }

    fn wrong(&mut self, span: Span, message: impl Into<String>) -> Typed {
        self.error("wrong-type", span, message.into())
    }

    /// Reports an unknown name, and suggests the most similar of those that `known` lists.
    fn unknown(&mut self, name: tree::Name<'_>, message: String, known: impl FnOnce(&Self) -> Vec<&str>) -> Typed {
        let suggestion = self.suggest(name.text, || known(self));
        self.unknown_with(name, message, suggestion)
    }

    fn unknown_with(&mut self, name: tree::Name<'_>, message: String, suggestion: Option<String>) -> Typed {
        if !self.has_failed(name.text) {
            self.problems.push(Problem { suggestion, ..Problem::error("unknown-name", name.span, message) });
        }
        Typed::unknown()
    }

    fn suggest<'n, N: IntoIterator<Item = &'n str>>(&self, name: &str, known: impl FnOnce() -> N) -> Option<String> {
        if self.wants_candidates(name) {
            self.offer(name, || known().into_iter().map(|word| Referent::Word(word.into())));
            return None;
        }
        // Each hint takes a search, and only so many errors are shown.
        let is_shown = self.problems.len() < super::limits::MOST_ERRORS && !self.has_failed(name);
        is_shown.then(|| names::suggest(name, known()).map(String::from)).flatten()
    }

    fn twice(&mut self, name: tree::Name<'_>, first: Span) {
        let first = self.knowledge.span_place(first);
        let message = format!(
            "`{}` is declared twice; rename it, or write `replace` to take the place of the one at {first}",
            name.text
        );
        self.error("declared-twice", name.span, message);
    }

    /// Adds a body whose code is complete, or is filled in later.
    fn add_body(&mut self, body: Body) -> usize {
        self.edit().bodies.push(body);
        self.progress.push(Progress::Done);
        self.progress.len() - 1
    }

    fn add_task(&mut self, body: Body, source: u32, code: Code<'a>, result: Option<Type>) -> usize {
        let scope = Scope::new(source, body.table, &body.parameters);
        let index = self.add_body(Body { result: result.clone().unwrap_or(Type::Unknown), ..body });
        self.progress[index] = Progress::Waiting(Box::new(Task { scope, code, result }));
        index
    }

    fn scope_of(&mut self, body: usize) -> &mut Scope {
        let Progress::Waiting(task) = &mut self.progress[body] else { unreachable!("the task has just been added") };
        &mut task.scope
    }

    /// The type of a body's result. If that was not declared, the body is checked now to infer it.
    fn result_of(&mut self, body: usize, span: Span) -> Type {
        match self.progress.get(body) {
            _ if self.program.bodies[body].result != Type::Unknown => {}
            Some(Progress::UnderWay) => {
                let cycle = self.under_way.iter().skip_while(|&&other| other != body);
                self.problems.push(super::analysis::cycle(&self.program, cycle.copied(), span));
            }
            Some(Progress::Waiting(_)) => self.complete(body),
            Some(Progress::Done) | None => {}
        }
        self.program.bodies[body].result.clone()
    }

    fn complete(&mut self, body: usize) {
        if let Progress::Waiting(_) = self.progress[body]
            && let Progress::Waiting(task) = std::mem::replace(&mut self.progress[body], Progress::UnderWay)
        {
            self.under_way.push(body);
            let outer = std::mem::replace(&mut self.scope, task.scope);
            let found = self.code(task.code, task.result.as_ref());
            let slots = std::mem::replace(&mut self.scope, outer).slots;
            let done = &mut self.edit().bodies[body];
            (done.expr, done.slots, done.result) = (found.expr, slots, task.result.unwrap_or(found.ty));
            self.under_way.pop();
            self.progress[body] = Progress::Done;
        }
    }

    fn code(&mut self, code: Code<'_>, result: Option<&Type>) -> Typed {
        match (code, result) {
            (Code::Formula(formula), Some(ty)) => Typed::new(self.value_of(&formula, ty), ty.clone()),
            (Code::Formula(formula), None) => self.value(&formula),
            (Code::Block(block), _) => {
                let expr = self.block(&block);
                self.returning(expr, result)
            }
            (Code::Rule(rule, condition, block), _) => self.rule_code(rule, condition.as_ref(), &block),
            (Code::Action(action, block), _) => self.action_code(action, &block),
            (Code::Weight(choice, weight), _) => self.weight_code(choice, &weight),
            (Code::Wait(time), _) => Typed::new(self.ticks_until(&time), Type::Int),
            (Code::RouteArgument(mover, route), _) => self.route_argument_code(mover, &route),
        }
    }

    /// Keeps a long chain of formulas that need each other's types from overflowing the stack.
    fn deeper(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Typed) -> Typed {
        if self.depth >= MOST_DEPTH / 2 {
            let message = format!(
                "formulas need each other past the limit of {} levels; declare what is used first",
                MOST_DEPTH / 2
            );
            return self.error("limit", span, message);
        }
        self.depth += 1;
        let found = check(self);
        self.depth -= 1;
        found
    }
}
