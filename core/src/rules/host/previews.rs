//! What an action or an effect would change. It is really run, and then taken back.

use super::Words;
use super::formulas::Arguments;
use super::words::lines;
use crate::base::codec::{Losses, Snapshot, State, StateWriter};
use crate::base::{BeingId, Fixed, Result};
use crate::rules::check::HostCode;
use crate::rules::engine::Engine;
use crate::rules::program::{ColumnKind, GLOBALS};
use crate::rules::run::{Time, TraceEntry, Vm};
use crate::rules::types::Type;
use crate::rules::value::Value;
use crate::table::Store;

/// Makes a preview's dice other than the game's, so that it gives no outcome away.
const OTHER_DICE: u64 = 0x5052_4556_4945_5721;

impl Engine {
    pub fn preview_action(
        &mut self,
        store: &Store,
        time: &Time,
        player: u32,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        let ((action, arguments), words) = (self.find_action(name, arguments)?, std::mem::take(&mut self.words));
        let found = self.enter(store, time, |vm| {
            let requirements = vm.requirements(player, action, &arguments);
            let rolls = vm.program.bodies[vm.program.actions[action].effect].effects.rolls;
            let preview = vm.preview(&words, rolls, |vm| {
                vm.act_for(player, 0, action, &arguments, false);
                Ok(())
            });
            preview.map(|preview| (preview, requirements))
        });
        self.words = words;
        let (mut preview, requirements) = found??;
        if let (Value::Map(entries), Value::Map(more)) =
            (&mut preview, self.words.requirements(&requirements, &self.knowledge, time))
        {
            entries.extend(more.into_iter().filter(|entry| entry.0 != Value::from("text")));
        }
        Ok(preview)
    }

    pub fn preview(&mut self, store: &Store, time: &Time, statements: &str, arguments: Arguments<'_>) -> Result<Value> {
        let (body, words) =
            (self.compile(statements, arguments, HostCode::Statements)?, std::mem::take(&mut self.words));
        let found = self.enter_at_depth(body.effects.depth.max(self.depth), store, time, |vm| {
            vm.preview(&words, body.effects.rolls, |vm| vm.run_hosts_statements(&body, statements, arguments).map(drop))
        });
        self.words = words;
        found?
    }
}

impl Vm<'_> {
    fn preview(&mut self, words: &Words, rolls: bool, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Value> {
        let (program, record) = (self.program, self.record.clone());
        let snapshot = |table: &crate::table::Table| {
            let mut snapshot = Snapshot::default();
            table.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
            snapshot
        };
        let fields = (0..program.columns.len())
            .filter(|&column| matches!(program.columns[column].kind, ColumnKind::MapField(_)));
        let fields: Vec<_> = fields.map(|column| (column, self.data.cells(column).clone())).collect();
        // The fields of the map are no part of a table's state, and must stay out of it.
        let snapshots: Vec<_> = self.without_fields(|vm| vm.data.tables.iter().map(snapshot).collect());
        let (events, payloads) = (self.out.events.len(), self.out.payloads.len());
        (self.trace, self.held_faults, self.record.seed) = (Some(Vec::new()), Some(0), record.seed ^ OTHER_DICE);
        let outcome = work(self);
        let trace = merged(self.trace.take().unwrap_or_default());
        self.begin_stage("");
        let spawned: Vec<_> = trace
            .iter()
            .filter_map(|entry| if let TraceEntry::Spawn { table, row } = *entry { Some((table, row)) } else { None })
            .collect();

        self.data.skip_logs(program);
        for (column, cells) in fields.iter().filter(|_| !self.out.map_writes.is_empty()) {
            (0..self.data.table_of(*column).ids().len())
                .for_each(|index| self.data.write(program, *column, index, cells.lane(index)));
        }
        self.without_fields(|vm| {
            vm.data
                .tables
                .iter_mut()
                .zip(&snapshots)
                .try_for_each(|(table, past)| table.read_state(past.reader(), &mut Losses::default()))
        })?;
        self.data.read_logs(program);
        *self.record = record;
        self.out.events.truncate(events);
        self.out.payloads.truncate(payloads);
        self.out.map_writes.clear();
        self.out.removed.clear();

        let is_shown = |entry: &TraceEntry| !matches!(*entry, TraceEntry::Write { column, row, .. } if program.columns[column].is_hidden() || spawned.contains(&(program.columns[column].table, row)));
        let changes: Vec<_> = trace
            .into_iter()
            .filter(is_shown)
            .flat_map(by_key)
            .map(|(entry, key)| self.describe(words, entry, key))
            .collect();
        self.held_faults = None;
        outcome.map(|()| {
            Value::record([
                ("text", lines(&changes)),
                ("changes", Value::List(changes)),
                ("is_random", Value::Bool(rolls)),
            ])
        })
    }

    fn without_fields<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let program = self.program;
        let fields = (0..program.columns.len())
            .filter(|&column| matches!(program.columns[column].kind, ColumnKind::MapField(_)));
        let taken: Vec<_> = fields
            .map(|column| (column, std::mem::replace(self.data.cells_mut(column), crate::table::Cells::BuiltIn(0))))
            .collect();
        let result = work(self);
        taken.into_iter().for_each(|(column, cells)| *self.data.cells_mut(column) = cells);
        result
    }

    fn describe(&mut self, words: &Words, entry: TraceEntry, key: Value) -> Value {
        let (program, knowledge, time) = (self.program, self.knowledge, self.time);
        let (show, being) =
            (|value: &Value| words.value(value, knowledge, time), |id: i64| Value::Being(BeingId(id as u32)));
        let date = |ticks| if ticks == 0 { Value::Nothing } else { Value::Date(time.hours_in(ticks)) };
        let mut values = Vec::new();
        let (kind, message, place, name, before, after) = match entry {
            TraceEntry::Write { column, row, before, after } => {
                let own = &program.columns[column];
                let difference = match (&before, &after) {
                    (Value::Nothing, Value::Int(_) | Value::Fixed(_)) => Some(after.clone()),
                    (Value::Int(before), Value::Int(after)) => Some(Value::Int(after.saturating_sub(*before))),
                    (&Value::Fixed(before), &Value::Fixed(after)) => {
                        Some(Value::Fixed(Fixed::from_bits(after.to_bits().saturating_sub(before.to_bits()))))
                    }
                    _ => None,
                };
                let [first, last] = [own.ty.lanes().first(), own.ty.lanes().last()].map(|ty| ty.unwrap_or(&own.ty));
                let mut named = |value: &Value, ty: &Type| match (ty.table(), value) {
                    (Some(table), &Value::Row(row @ 1..)) => self.row_name(words, table, row.into()),
                    _ => show(value),
                };
                let is_list = matches!(own.ty, Type::List(_));
                let change = match (difference, &before, &after) {
                    (_, Value::Nothing, item) if is_list => words.say("gains {value}", &[("value", named(item, last))]),
                    (_, item, Value::Nothing) if is_list => words.say("loses {value}", &[("value", named(item, last))]),
                    (Some(difference), ..) => words.signed(&difference, knowledge, time),
                    (.., Value::Nothing) => words.say("is cleared", &[]),
                    _ => words.say("becomes {value}", &[("value", named(&after, last))]),
                };
                values.push(match key {
                    Value::Nothing => ("change", change),
                    _ => ("change", words.say("({key}) {change}", &[("key", named(&key, first)), ("change", change)])),
                });
                (
                    "write",
                    if own.table == GLOBALS { "{name} {change}" } else { "{row}: {name} {change}" },
                    Some((own.table, row)),
                    Value::from(&*own.name),
                    before,
                    after,
                )
            }
            TraceEntry::Spawn { table, row } => (
                "spawn",
                "A new row in {name}",
                Some((table, row)),
                Value::from(&*program.tables[table].name),
                Value::Nothing,
                Value::Nothing,
            ),
            TraceEntry::Remove { table, row } => (
                "remove",
                "{row} is removed",
                Some((table, row)),
                Value::from(&*program.tables[table].name),
                Value::Nothing,
                Value::Nothing,
            ),
            TraceEntry::Apply { table, row, being: id, ticks } => (
                "apply",
                if ticks == 0 { "{row}: {name}" } else { "{row}: {name} until {after}" },
                Some((table, row)),
                being(id),
                Value::Nothing,
                date(ticks),
            ),
            TraceEntry::Lift { table, row, being: id } => {
                ("lift", "{row}: {name} ends", Some((table, row)), being(id), Value::Nothing, Value::Nothing)
            }
            TraceEntry::Schedule { body, ticks, arguments } => (
                "call",
                "On {after}: {name}",
                None,
                Value::from(&*program.bodies[body].key.name),
                Value::List(arguments),
                date(ticks),
            ),
            TraceEntry::Emit { event, arguments } => (
                "emit",
                "{name}",
                None,
                Value::from(&*program.events[event].name),
                Value::List(arguments),
                Value::Nothing,
            ),
        };
        let shown = if let Value::Text(name) = &name { words.name(name).into() } else { show(&name) };
        values.extend([
            ("name", shown),
            ("after", show(&after)),
            ("row", place.map_or(String::new(), |(table, row)| self.row_name(words, table, row))),
        ]);
        let (table, row) = place.map_or(("", 0), |(table, row)| (&*program.tables[table].name, row as u32));
        let text = words.say(message, &values).into();
        Value::record([
            ("text", text),
            ("kind", kind.into()),
            ("table", table.into()),
            ("row", Value::Row(row)),
            ("name", name),
            ("key", key),
            ("before", before),
            ("after", after),
        ])
    }
}

/// Splits a write to a map into one for each key that has changed, and one to a list into the items that came and went.
fn by_key(entry: TraceEntry) -> Vec<(TraceEntry, Value)> {
    let TraceEntry::Write { column, row, before, after } = &entry else { return vec![(entry, Value::Nothing)] };
    let write = |key, before, after| (TraceEntry::Write { column: *column, row: *row, before, after }, key);
    let bytes = |value: &Value| {
        let mut bytes = Vec::new();
        value.write(&mut bytes);
        bytes
    };
    match (before, after) {
        (Value::Map(before), Value::Map(after)) => {
            let mut old: foldhash::HashMap<_, _> = before.iter().map(|(key, value)| (bytes(key), value)).collect();
            let now = after.iter().filter_map(|(key, value)| {
                let was = old.remove(&bytes(key)).unwrap_or(&Value::Nothing);
                (was != value).then(|| write(key.clone(), was.clone(), value.clone()))
            });
            let mut writes: Vec<_> = now.collect();
            let dropped = before.iter().filter(|entry| old.contains_key(&bytes(&entry.0)));
            writes.extend(dropped.map(|(key, was)| {
                write(
                    key.clone(),
                    was.clone(),
                    match was {
                        Value::Int(_) => Value::Int(0),
                        Value::Fixed(_) => Value::Fixed(Fixed::ZERO),
                        _ => Value::Nothing,
                    },
                )
            }));
            writes
        }
        (Value::List(before), Value::List(after)) => {
            let mut surplus = foldhash::HashMap::<_, i64>::default();
            let items = || before.iter().map(|item| (item, -1)).chain(after.iter().map(|item| (item, 1)));
            items().for_each(|(item, sign)| *surplus.entry(bytes(item)).or_default() += sign);
            let changed = items().filter(|&(item, sign)| {
                let count = surplus.entry(bytes(item)).or_default();
                let is_changed = count.signum() == sign;
                *count -= sign * i64::from(is_changed);
                is_changed
            });
            let either = |(item, sign): (&Value, i64)| match sign {
                1 => write(Value::Nothing, Value::Nothing, item.clone()),
                _ => write(Value::Nothing, item.clone(), Value::Nothing),
            };
            Some(Vec::from_iter(changed.map(either)))
                .filter(|writes| !writes.is_empty())
                .unwrap_or_else(|| vec![(entry.clone(), Value::Nothing)])
        }
        _ => vec![(entry, Value::Nothing)],
    }
}

/// Makes one write of all those to a cell, and leaves it out if the cell ends as it began.
fn merged(trace: Vec<TraceEntry>) -> Vec<TraceEntry> {
    let (mut kept, mut places) = (Vec::<TraceEntry>::new(), foldhash::HashMap::default());
    for entry in trace {
        if let TraceEntry::Write { column, row, after, .. } = &entry
            && let Some(TraceEntry::Write { after: last, .. }) = {
                let at = *places.entry((*column, *row)).or_insert(kept.len());
                kept.get_mut(at)
            }
        {
            last.clone_from(after);
        } else {
            kept.push(entry);
        }
    }
    kept.retain(|entry| !matches!(entry, TraceEntry::Write { before, after, .. } if before == after));
    kept
}
