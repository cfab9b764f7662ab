//! Declares the machines of tables, and checks what rules say about their states and events.

use std::sync::Arc;

use super::{Checker, Problem, Typed};
use crate::base::{Diagnostics, Severity};
use crate::fsm::{self, RowMachine, SignalKind};
use crate::knowledge::Value;
use crate::rules::expr::{Expr, Lookup, Op};
use crate::rules::program::{Body, ColumnKind, HOST, Key, Machine};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Name, Period};

/// The first value under a key that passes a test, at any depth.
fn find<'k>(value: Value<'k>, key: &str, test: &impl Fn(&str) -> bool) -> Option<Value<'k>> {
    let is_it = crate::base::names::same(value.key(), key) && value.as_text().is_some_and(test);
    is_it.then_some(value).or_else(|| value.items().find_map(|item| find(item, key, test)))
}

impl<'a> Checker<'a> {
    pub(super) fn declare_machine(&mut self, table: usize, name: Name<'_>, being: Name<'_>, period: Period) -> usize {
        let (index, mut diagnostics) = (self.program.machines.len(), Diagnostics::default());
        let baked = self.find_being(being).map(|id| (id, fsm::Machine::bake(self.knowledge, id, &mut diagnostics)));
        let (id, machine) = match baked {
            Some((id, Ok(machine))) => (id, machine),
            failed => {
                let errors = diagnostics
                    .as_slice()
                    .iter()
                    .filter(|found| found.severity == Severity::Error)
                    .map(|it| it.to_string());
                let causes: Vec<_> = errors.collect();
                let causes = if causes.is_empty() {
                    failed.and_then(|it| it.1.err()).map(|it| it.to_string()).into_iter().collect()
                } else {
                    causes
                };
                self.problems.extend(causes.into_iter().map(|cause| {
                    Problem::error("bad-machine", being.span, format!("this machine has a fault: {cause}"))
                }));
                return self.add_stored(table, name.text, Type::Unknown, false);
            }
        };
        let machine = Arc::new(RowMachine::new(&machine, |_| SignalKind::Fixed));
        let mut memory = Vec::new();
        for (word, first) in machine.words() {
            let (name, ty) = if memory.is_empty() {
                (name.text.into(), Type::State(index))
            } else {
                (format!("${} {word}", name.text), Type::Int)
            };
            let body = Body {
                expr: Expr::constant(first),
                result: ty.clone(),
                ..Body::new(Key::plain(&name), being.span, Some(table), Vec::new())
            };
            let kind = ColumnKind::Stored { first: Some(self.add_body(body)), cascade: false };
            memory.push(self.edit().add_column(table, &name, ty, kind));
            self.edit().columns[memory[memory.len() - 1]].is_read_only = true;
        }
        let (group, mut inputs) = (self.knowledge.aspect(id, fsm::ASPECT), Vec::new());
        for formula in machine.machine().formulas() {
            let Some(value) = group.and_then(|group| find(group, "when", &|text| text == formula.text)) else {
                continue;
            };
            let body = Body::new(Key::plain(name.text), value.span(), Some(table), Vec::new());
            if let Some(body) = self.add_data_task(body, value, Type::Bool, id) {
                self.scope_of(body).source = value.source().max(self.scope.source);
                inputs.push(self.add_column_of(table, "$when", body));
            }
        }
        let state = memory[0];
        self.edit().machines.push(Machine { table, being: id, period, machine, memory, inputs });
        state
    }

    /// Binds each signal of each machine to its column. It runs last, when the types of derived columns are known.
    pub(super) fn finish_machines(&mut self) {
        self.scope.source = HOST;
        for (index, Machine { table, being, machine, inputs, memory, .. }) in
            self.program.machines.clone().into_iter().enumerate()
        {
            let (group, mut signals) = (self.knowledge.aspect(being, fsm::ASPECT), Vec::new());
            for text in machine.machine().signals() {
                let written = group.and_then(|group| find(group, "signal", &|it| crate::base::names::same(it, text)));
                let span = written.map_or(self.program.columns[memory[0]].span, Value::span);
                let column = self.column_of(table, text).map(|column| (column, self.column_type(column, span)));
                match column {
                    Some((column, Type::Int | Type::Fixed | Type::Bool)) => signals.push(column),
                    Some((_, Type::Unknown)) => {}
                    Some((_, other)) => {
                        _ = self.wrong(
                            span,
                            format!("a signal is a number or a bool, but `{text}` is {}", self.describe(&other)),
                        )
                    }
                    None => _ = self.no_column(table, Name { text, span }),
                }
            }
            let kind = |name: &str| match self.column_of(table, name).map(|column| &self.program.columns[column].ty) {
                Some(Type::Fixed) => SignalKind::Fixed,
                _ => SignalKind::Int,
            };
            let machine = Arc::new(RowMachine::new(machine.machine(), kind));
            // The machine's kernels read whole arrays, so the signal gets a cached derived column.
            let mut columns = Vec::new();
            for column in signals {
                let (ty, span) = (self.program.columns[column].ty.clone(), self.program.columns[column].span);
                columns.push(if self.program.columns[column].has_cells() && ty == Type::Bool {
                    let expr = self.program.read(column, self.program.own_row(table, span), span);
                    let body = self.add_body(Body {
                        expr,
                        result: ty,
                        ..Body::new(Key::plain("signal"), span, Some(table), Vec::new())
                    });
                    self.add_column_of(table, "$signal", body)
                } else {
                    column
                });
            }
            let own = &mut self.edit().machines[index];
            (own.machine, own.inputs) = (machine, [columns, inputs].concat());
        }
    }

    fn find_state(&mut self, machine: usize, path: &[Name<'_>]) -> Option<u32> {
        let (machine, last) = (Arc::clone(&self.program.machines[machine].machine), *path.last()?);
        let whole = path.iter().map(|name| name.text).collect::<Vec<_>>().join(".");
        let found = machine.machine().find_state(&whole).or_else(|_| machine.machine().find_state(last.text)).ok();
        if found.is_none() {
            let suggestion = crate::base::names::suggest(last.text, machine.machine().states()).map(String::from);
            let message = format!("the machine `{}` has no state `{whole}`", machine.machine().name());
            self.problems.push(Problem { suggestion, ..Problem::error("unknown-name", last.span, message) });
        }
        found
    }

    /// The machine and the state that `brain.Seek` names.
    pub(super) fn state_path(&mut self, table: usize, path: &[Name<'_>]) -> Option<(usize, u32)> {
        let column = self.find_column(table, path[0]);
        match (column.map(|column| self.program.columns[column].ty.clone()), &path[1..]) {
            (Some(Type::State(machine)), state @ [_, ..]) => {
                return self.find_state(machine, state).map(|state| (machine, state));
            }
            (Some(Type::Unknown), _) => {}
            (None, [_, ..]) => _ = self.no_column(table, path[0]),
            _ => _ = self.wrong(path[0].span, "name a machine of the table and its state, as in `brain.Seek`"),
        }
        None
    }

    pub(super) fn is_in_state(&mut self, machine: usize, current: Expr, path: &[Name<'_>], span: Span) -> Typed {
        let Some(state) = self.find_state(machine, path) else { return Typed::unknown() };
        let machine = &self.program.machines[machine].machine;
        let is_in =
            (0..=machine.machine().state_count()).map(|leaf| (leaf > 0 && machine.is_in(leaf.into(), state)).into());
        Typed::of(Op::Lookup(Lookup::new(is_in.collect(), Vec::new(), Type::Bool)), [current], Type::Bool, span)
    }

    /// Sends an event to each machine of a row that knows it.
    pub(super) fn send(&mut self, event: Name<'_>, row: Option<&tree::Expr<'_>>, span: Span) -> Expr {
        let Some((row, table)) = self.row(row, span) else { return Expr::default() };
        let machines = self.program.machines.iter().enumerate().filter(|(_, machine)| machine.table == table);
        let known: Vec<_> =
            machines.filter_map(|(index, it)| Some((index, it.machine.machine().event_id(event.text)?))).collect();
        if known.is_empty() {
            let message = format!("no machine of `{}` has an event `{}`", self.program.tables[table].name, event.text);
            self.unknown(event, message, |it| {
                it.program
                    .machines
                    .iter()
                    .filter(|it| it.table == table)
                    .flat_map(|it| it.machine.machine().events())
                    .collect()
            });
        }
        let mut lines = Vec::new();
        let row = self.once(Typed::new(row, Type::Row(table)), &mut lines, false).expr;
        lines
            .extend(known.into_iter().map(|(machine, event)| Expr::new(Op::Send(machine, event), [row.clone()], span)));
        Expr::new(Op::Block, lines, span)
    }
}
