//! A host's formulas and statements. Each is compiled once for the types of its arguments.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::text::TextFile;
use crate::base::{Place, Result, Severity};
use crate::rules::analysis::{self, effects_of};
use crate::rules::check::{HostCode, check_host};
use crate::rules::compile::diagnose;
use crate::rules::engine::Engine;
use crate::rules::limits::LONGEST_FORMULA;
use crate::rules::program::{Body, Parameter, number_of};
use crate::rules::run::{Cause, Flow, Time, Vm};
use crate::rules::stack::with_stack;
use crate::rules::types::Type;
use crate::rules::value::Value;
use crate::syntax::{Snippet, Span};
use crate::table::Store;
use crate::{error, refuse};

/// The positions of hosts' formulas begin above those of any file.
const FIRST_POSITION: u32 = 0xF000_0000;
/// Past this many, all are forgotten, so that a host which makes up new ones does not fill the memory.
const MOST_KEPT: usize = 1024;

pub type Arguments<'a> = &'a [(&'a str, Value)];

#[derive(Default)]
pub struct Formulas {
    /// By text.
    compiled: HashMap<String, Vec<(HostCode, Arc<Body>)>>,
    /// In order of position.
    texts: Vec<(u32, TextFile<'static>)>,
}

impl Formulas {
    pub fn is_in_a_file(span: Span) -> bool {
        span.start < FIRST_POSITION
    }

    /// Nothing if the span lies in a file.
    pub fn place(&self, span: Span) -> Option<Place> {
        let (start, text) = self.texts.iter().rfind(|text| text.0 <= span.start)?;
        let from = ((span.start - start) as usize).min(text.text().len());
        Some(text.place(from..(from + span.len as usize).min(text.text().len())))
    }
}

fn type_of(value: &Value) -> Type {
    let of_all = |values: &mut dyn Iterator<Item = &Value>| {
        values
            .map(type_of)
            .reduce(|a, b| if a == Type::None || (a == Type::Int && b == Type::Fixed) { b } else { a })
            .unwrap_or(Type::None)
    };
    match value {
        Value::Nothing => Type::None,
        Value::Int(_) | Value::Row(_) => Type::Int,
        Value::Fixed(_) => Type::Fixed,
        Value::Bool(_) => Type::Bool,
        Value::Text(_) => Type::Text,
        Value::Date(_) => Type::Date,
        Value::Being(_) => Type::Being(None),
        Value::List(items) => Type::list(of_all(&mut items.iter())),
        Value::Map(entries) => {
            match [of_all(&mut entries.iter().map(|it| &it.0)), of_all(&mut entries.iter().map(|it| &it.1))] {
                [Type::None, _] => Type::list(Type::None),
                [Type::Text, value] => Type::Map(Arc::new([Type::Being(None), value])),
                [key @ Type::Being(_), value] => Type::Map(Arc::new([key, value])),
                [_, value] => Type::Map(Arc::new([Type::Int, value])),
            }
        }
    }
}

impl Engine {
    /// Refuses a formula with no arguments that [`query`](Self::query) would not take.
    pub fn check_formula(&mut self, formula: &str) -> Result<()> {
        self.compile(formula, &[], HostCode::Formula).map(drop)
    }

    pub(super) fn compile(&mut self, text: &str, arguments: Arguments<'_>, kind: HostCode) -> Result<Arc<Body>> {
        let fits = |body: &Body| {
            let is_same = |(parameter, (name, value)): (&Parameter, &(&str, Value))| {
                parameter.name == *name && parameter.ty == type_of(value)
            };
            body.parameters.len() == arguments.len() && body.parameters.iter().zip(arguments).all(is_same)
        };
        let mut known = self.formulas.compiled.get(text).into_iter().flatten();
        if let Some((_, body)) = known.find(|known| known.0 == kind && fits(&known.1)) {
            return Ok(Arc::clone(body));
        } else if text.len() > LONGEST_FORMULA {
            refuse!(LimitExceeded, "a formula has at most {LONGEST_FORMULA} bytes");
        } else if self.formulas.texts.len() >= MOST_KEPT {
            self.formulas = Formulas::default();
            self.scratch.blocks.forget_loops();
            self.out.reported.retain(|&span| Formulas::is_in_a_file(span));
        }
        let start = self.formulas.texts.last().map_or(FIRST_POSITION, |last| last.0 + last.1.text().len() as u32 + 1);
        self.formulas.texts.push((start, TextFile::new("formula", text.to_owned())));
        let parameters = arguments.iter().map(|(name, value)| Parameter::new(name, type_of(value)));
        let (program, snippet) = (&*self.program, Snippet { text, start, is_verbatim: true });
        // Each level of a formula takes at least one byte.
        let (body, links, mut problems) = with_stack(text.len() as u32, || {
            let (mut body, mut problems) = check_host(&self.knowledge, program, snippet, parameters.collect(), kind);
            let mut links = Vec::new();
            if problems.is_empty() {
                links = analysis::index_loops(program, &mut body.expr);
                body.effects = effects_of(program, &body.expr);
                analysis::within_limits(&body.effects, body.span, &mut problems);
                analysis::check_nodes(program, &body.expr, false, &mut problems);
                if kind != HostCode::Statements {
                    analysis::demand_pure(program, &body.expr, "a query", &mut problems);
                }
            }
            (body, links, problems)
        });
        problems.retain(|problem| problem.severity == Severity::Error);
        diagnose(problems, |span| self.formulas.place(span).unwrap_or_else(|| self.knowledge.span_place(span)))
            .refuse_on_error()?;
        links.into_iter().for_each(|link| self.index(link));
        let body = Arc::new(body);
        self.formulas.compiled.entry(text.into()).or_default().push((kind, Arc::clone(&body)));
        Ok(body)
    }

    /// Keeps an index of a link from now on, if no rule has needed one. The game is the same with it.
    fn index(&mut self, link: usize) {
        if !self.program.columns[link].is_indexed {
            let program = Arc::make_mut(&mut self.program);
            let column = &mut program.columns[link];
            (column.is_indexed, column.is_watched) = (true, true);
            column.ty.table().into_iter().for_each(|table| program.tables[table].followers.push(link));
            // Nothing has followed the column's log so far.
            self.access.forget();
        }
    }

    /// The value of a formula, which changes nothing.
    pub fn query(&mut self, store: &Store, time: &Time, formula: &str, arguments: Arguments<'_>) -> Result<Value> {
        let body = self.compile(formula, arguments, HostCode::Formula)?;
        self.enter_at_depth(body.effects.depth, store, time, |vm| {
            vm.begin_stage("");
            vm.run_hosts(&body, arguments)
        })?
    }

    /// Runs statements, and gives what they `return`.
    pub fn execute(&mut self, store: &Store, time: &Time, statements: &str, arguments: Arguments<'_>) -> Result<Value> {
        let body = self.compile(statements, arguments, HostCode::Statements)?;
        self.change_at_depth(body.effects.depth, store, time, |vm| {
            vm.run_hosts_statements(&body, statements, arguments)
        })?
    }
}

impl Vm<'_> {
    /// Their dice go by their text, and count through the tick as a hook's do.
    pub(super) fn run_hosts_statements(&mut self, body: &Body, text: &str, arguments: Arguments<'_>) -> Result<Value> {
        self.begin_stage("");
        self.copy_prior(&body.effects);
        self.begin_cause(|| Cause::Execute(text.into()));
        let result = self.with_counted_dice(number_of(text) as u64, |vm| vm.run_hosts(body, arguments));
        self.end_cause();
        result
    }

    fn run_hosts(&mut self, body: &Body, arguments: Arguments<'_>) -> Result<Value> {
        let base = self.hosts_frame(body, arguments)?;
        let value = self.enter(body, base);
        self.check_not_stopped().map(|()| self.export(value, &body.result))
    }

    /// Reserves a body's frame, fills it with the arguments, and returns where it starts.
    pub(super) fn hosts_frame(&mut self, body: &Body, arguments: Arguments<'_>) -> Result<usize> {
        let base = self.reserve(body.slots);
        for ((parameter, (name, value)), at) in body.parameters.iter().zip(arguments).zip(base + 1..) {
            let mixed =
                || error!(WrongType, "the argument `{name}` mixes values of different types, or is past a limit");
            if let Value::Map(entries) = value {
                for (key, _) in entries {
                    if let Value::Text(key) = key
                        && self.knowledge.find_being_or_renamed(key).is_none()
                    {
                        refuse!(NotFound, "the argument `{name}` has the key `{key}`, and there is no such being");
                    }
                }
            }
            self.stack[at] = self.import(value, &parameter.ty).ok_or_else(mixed)?;
        }
        Ok(base)
    }

    /// Turns a limit that has ended the run into a refusal.
    pub(super) fn check_not_stopped(&mut self) -> Result<()> {
        if self.flow == Flow::Stop {
            // The host hears of it here, and again at its next try.
            let note = self.out.notes.pop_if(|note| note.is_fault && note.message.contains("limit"));
            note.iter().for_each(|note| _ = self.out.reported.remove(&note.span));
            refuse!(LimitExceeded, "{}", note.map_or("the formula passes a limit".into(), |note| note.message));
        }
        Ok(())
    }
}
