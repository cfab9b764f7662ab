//! Names the cells to watch, and describes their writes.

use super::Formulas;
use super::formulas::Arguments;
use crate::base::Result;
use crate::refuse;
use crate::rules::check::HostCode;
use crate::rules::engine::Engine;
use crate::rules::expr::{Expr, Op};
use crate::rules::run::{Cause, Time, WatchedCell, Write};
use crate::rules::value::Value;
use crate::syntax::Span;
use crate::table::Store;

/// The writes that have changed the watched cells.
#[derive(Clone, Debug, Default)]
pub struct CellWrites {
    /// Oldest first. `docs/tools.md` lists the keys of each.
    pub writes: Vec<Value>,
    /// How many older ones found no room.
    pub omitted: u64,
}

impl CellWrites {
    /// As an explanation, which has every write after the tick `since`.
    pub(crate) fn explanation(self, since: u64) -> Value {
        Value::record([
            ("text", super::words::lines(&self.writes)),
            ("since", Value::Int(since as i64)),
            ("omitted", Value::Int(self.omitted as i64)),
            ("writes", Value::List(self.writes)),
        ])
    }
}

/// The formula without the copies that the checker puts around a collection.
fn bare(expr: &Expr) -> &Expr {
    if let Op::Copy = expr.op { bare(&expr.args[0]) } else { expr }
}

impl Engine {
    /// The cell that a formula names now. A row that it gives by id need not exist.
    pub fn find_cell(
        &mut self,
        store: &Store,
        time: &Time,
        formula: &str,
        arguments: Arguments<'_>,
    ) -> Result<WatchedCell> {
        let (body, label) = (self.compile(formula, arguments, HostCode::Formula)?, formula.trim());
        let (cell, key) = match bare(&body.expr) {
            Expr { op: Op::Entry, args, .. } => (bare(&args[0]), Some(&args[1])),
            cell => (cell, None),
        };
        let column = match cell.op {
            Op::Read(column, _) | Op::Cell(column) if self.program.columns[column].has_cells() => column,
            Op::Derived(column) => {
                let (own, stats) = (&self.program.columns[column], &self.program.stats);
                let (name, place) = (&own.name, self.knowledge.span_place(own.span));
                let kind = if stats.iter().any(|stat| stat.column == column) { "a stat" } else { "a derived column" };
                let place = if place.line > 0 { format!(" ({place:#})") } else { String::new() };
                refuse!(WrongType, "`{name}` is {kind}{place}, so nothing writes it; name a stored cell that it reads")
            }
            _ => refuse!(WrongType, "`{label}` is no stored cell; name one, as in `countries[3].gold`, or a global"),
        };
        let (row, is_by_id) = match &cell.args[0] {
            Expr { op: Op::ById(_), args, .. } => (&args[0], true),
            row => (row, false),
        };
        let (row, key) = self.enter_at_depth(body.effects.depth, store, time, |vm| {
            vm.begin_stage("");
            vm.base = vm.hosts_frame(&body, arguments)?;
            let found = (vm.operand(row), key.map(|key| vm.operand(key)));
            vm.check_not_stopped().map(|()| found)
        })??;
        let table = &self.program.tables[self.program.columns[column].table].name;
        match u32::try_from(row) {
            Ok(1..) => Ok(WatchedCell { label: label.into(), column, row, key }),
            _ if is_by_id => refuse!(NotFound, "`{table}` can have no row {row}"),
            _ => refuse!(NotFound, "`{label}` names no row now; name one that is gone or yet to come as `{table}[ID]`"),
        }
    }

    /// Watches one more cell from now on, and keeps up to `capacity` writes of all of them.
    pub fn watch(&mut self, store: &Store, time: &Time, cell: WatchedCell, capacity: usize) -> Result<()> {
        self.enter(store, time, |vm| {
            let value = vm.watched_value(&cell);
            let watch = vm.scratch.watch.get_or_insert_default();
            (watch.tick, watch.capacity) = (time.tick, capacity);
            watch.cells.push((cell, value));
        })
    }

    /// Takes the writes to the watched cells since the last call.
    pub fn take_writes(&mut self, store: &Store, time: &Time) -> Result<CellWrites> {
        if self.scratch.watch.is_none() {
            return Ok(CellWrites::default());
        }
        // A run that does nothing finds what the host has written since the last.
        self.enter(store, time, |vm| {
            vm.begin_watching();
            vm.end_watching();
        })?;
        let mut watch = self.scratch.watch.take().unwrap_or_default();
        let (writes, omitted) = (watch.take_writes().into_iter(), std::mem::take(&mut watch.omitted));
        let writes = writes.map(|write| self.describe_write(&watch.cells[write.cell].0.label, write, time)).collect();
        self.scratch.watch = Some(watch);
        Ok(CellWrites { writes, omitted })
    }

    /// The kind and the name of a cause, and where it is declared.
    fn describe_cause(&self, cause: Option<&Cause>) -> (&'static str, String, Option<Span>) {
        let program = &*self.program;
        let (kind, name, span) = match cause {
            None => return ("host", String::new(), None),
            Some(Cause::Execute(text)) => {
                let words = text[..text.floor_char_boundary(80)].split_whitespace();
                return ("execute", Vec::from_iter(words).join(" "), None);
            }
            Some(&Cause::Job(index)) => program.job(index),
            Some(&Cause::Action(index)) => {
                ("action", program.actions[index].name.clone(), program.bodies[program.actions[index].effect].span)
            }
            Some(&Cause::Call(body)) => ("call", program.bodies[body].key.name.clone(), program.bodies[body].span),
            Some(&Cause::Deadline(choice)) => {
                let choice = &program.choices[choice];
                ("choice", program.tables[choice.table].name.clone(), program.columns[choice.columns[0]].span)
            }
        };
        (kind, name, Some(span))
    }

    fn describe_write(&self, label: &str, write: Write, time: &Time) -> Value {
        let Write { tick, via, cause, span, before, after, .. } = write;
        let phrase = |(kind, name, _): &(&str, String, _)| match *kind {
            "host" => "the host".to_owned(),
            "execute" => format!("execute `{name}`"),
            _ => format!("{kind} {name}"),
        };
        let cause = self.describe_cause(cause.as_ref());
        let via = via.map_or(String::new(), |via| phrase(&self.describe_cause(Some(&via))));
        let span = span.or(cause.2).filter(|&span| Formulas::is_in_a_file(span));
        let origin = span.map(|span| self.knowledge.span_origin(span));
        let (source, place) = origin.map_or_else(Default::default, |origin| (origin.source, origin.place));
        let write_date = |hours| time.calendar.to_date(hours).and_then(|date| time.calendar.format(date, ""));
        let [from, to] = [&before, &after].map(|value| match value {
            Value::Nothing => "(no row)".into(),
            Value::Text(text) if !text.chars().all(char::is_alphanumeric) || text.is_empty() => format!("{text:?}"),
            // With its hour, or a change within a day would look like none.
            &Value::Date(hours) => write_date(hours).unwrap_or_else(|_| "beyond the calendar".into()),
            value => value.shown(&self.knowledge, &time.calendar).to_string().replace('\n', "\\n"),
        });
        let mut text = format!("tick {tick}: {label} {from} -> {to}, by {}", phrase(&cause));
        if !via.is_empty() {
            text += &format!(" via {via}");
        }
        if !place.file.is_empty() {
            text += &format!(" ({}:{}, mod {source})", place.file, place.line);
        }
        Value::record([
            ("text", text.into()),
            ("cell", label.into()),
            ("tick", Value::Int(tick)),
            ("kind", cause.0.into()),
            ("name", cause.1.into()),
            ("via", via.into()),
            ("file", place.file.into()),
            ("line", Value::Int(place.line.into())),
            ("mod", source.into()),
            ("before", before),
            ("after", after),
        ])
    }
}
