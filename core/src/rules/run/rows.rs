//! Spawning and removing rows, events, hooks and waiting calls.

use super::{Cause, Dice, Flow, TraceEntry, Vm};
use crate::base::events::Event;
use crate::rules::expr::{Edit, Expr, Op};
use crate::rules::limits::MOST_WAITING_CALLS;
use crate::rules::program::{ColumnKind, GLOBALS, number_of};
use crate::rules::value::{ValueType, write_head};
use crate::syntax::Span;

impl Vm<'_> {
    /// Writes a value of any type.
    pub fn store(&mut self, column: usize, row: i64, value: i64, span: Span) {
        match self.program.columns[column].ty.is_on_heap() {
            true => self.edit_cell(column, row, Edit::Replace, [0, value], span),
            false => self.set(column, row, value, span),
        }
    }

    /// Adds a row whose `columns` take the values on the stack from `values` on. Returns 0 past a limit.
    pub(super) fn add_row(&mut self, table: usize, columns: &[usize], values: usize, span: Span) -> i64 {
        let row = match self.data.add_row(self.program, table) {
            Ok(id) => i64::from(id),
            Err(cause) => return self.stop(span, &cause),
        };
        let own = &self.program.tables[table];
        if !own.is_hidden {
            self.traced(|_| TraceEntry::Spawn { table, row });
        }
        for (&column, at) in columns.iter().zip(values..) {
            match own.mover.filter(|&mover| self.program.movers[mover].goal == column && self.stack[at] == 0) {
                Some(mover) => self.set_goal(mover, row, 0, true, span),
                None => self.store(column, row, self.stack[at], span),
            }
        }
        self.observe(span);
        row
    }

    pub(super) fn spawn(&mut self, table: usize, columns: &[usize], expr: &Expr) -> i64 {
        let values = self.push_all(&expr.args, columns.len());
        let row = if self.flow == Flow::Go { self.add_row(table, columns, values, expr.span) } else { 0 };
        self.top = values;
        if row != 0 {
            self.begin_row(table, row, |_, column| !columns.contains(&column));
        }
        self.alive(table, row)
    }

    /// Gives a new row the first values that are `wanted`, and runs the hooks.
    pub fn begin_row(&mut self, table: usize, row: i64, wanted: impl Fn(&Self, usize) -> bool) {
        let own = &self.program.tables[table];
        for &column in &own.columns {
            let first = self.program.columns[column].first().map(|body| &self.program.bodies[body].expr);
            if first.is_some_and(|first| !matches!(first.op, Op::Const(_))) && wanted(self, column) {
                self.give_first_value(column, row);
            }
        }
        own.on_spawn.iter().for_each(|&rule| self.hook(rule, Some(row), 0));
    }

    /// Its dice are the column's own, so that a mod's column leaves the spawning rule's alone.
    pub fn give_first_value(&mut self, column: usize, row: i64) {
        let (own, mark, outer) = (&self.program.columns[column], self.heap.mark(), self.dice);
        let Some(body) = own.first().map(|body| &self.program.bodies[body]) else { return };
        if body.effects.rolls || body.effects.acts {
            let name = number_of(&own.name) ^ number_of(&self.program.tables[own.table].name).rotate_left(32);
            self.dice = Dice { row: row as u32, ..Dice::new(self.record.seed, name as u64, self.time.tick) };
        }
        let value = self.run_for(body, row);
        self.store(column, row, value, own.span);
        self.dice = outer;
        self.heap.release(mark);
    }

    /// Runs a hook with the arguments on the stack. Without a `row`, one that is `for` a table runs for each of its rows.
    pub(super) fn hook(&mut self, rule: usize, row: Option<i64>, arguments: usize) {
        self.begin_cause(|| Cause::Job(rule));
        let (rule, outer) = (&self.program.rules[rule], self.running);
        let body = &self.program.bodies[rule.body];
        self.running = &body.key.name;
        self.with_counted_dice(rule.dice, |vm| {
            let all = body.table.filter(|_| row.is_none());
            for at in 0..all.map_or(1, |table| vm.data.order(table).ids.len()) {
                let row = all.map_or(row.unwrap_or(0), |table| vm.data.orders[table].ids[at].into());
                if body.table.is_none_or(|table| vm.alive(table, row) != 0) && vm.step(1, body.span) {
                    let mark = vm.heap.mark();
                    vm.dice.row = row as u32;
                    let base = vm.frame(body, body.slots, row, arguments);
                    vm.enter(body, base);
                    vm.heap.release(mark);
                }
            }
        });
        self.running = outer;
        self.end_cause();
    }

    /// Fills a list with the rows whose column names a row, ascending.
    fn referrers(&mut self, column: usize, table: usize, row: i64, found: &mut Vec<u32>) {
        let own = &self.program.columns[column];
        found.clear();
        match self.data.index_of(table, row) {
            Some(target) if own.is_indexed => found.extend_from_slice(self.data.linked(self.program, column, target)),
            Some(_) if !self.data.table_of(column).ids().is_empty() => {
                let (index, lanes) =
                    (self.data.places[column].1 as usize, own.ty.links().map(|link| link == Some(table)));
                self.data.table_of(column).referrers_of(index, lanes, row as u32, found);
                found.sort_unstable();
            }
            _ => {}
        }
    }

    /// Removes a row and those that cascade. All their hooks run first, while all of them are still there.
    pub fn remove(&mut self, table: usize, row: i64) {
        let (program, start) = (self.program, self.scratch.doomed.len());
        let mut found = self.scratch.spare_ids.pop().unwrap_or_default();
        self.scratch.doomed.extend((self.alive(table, row) != 0).then_some((table, row)));
        let (mut at, mut has_run_hooks) = (start, false);
        while let Some(&(table, row)) = self.scratch.doomed.get(at) {
            if !program.tables[table].on_remove.is_empty() && self.scratch.hooked.insert((table, row)) {
                program.tables[table].on_remove.iter().for_each(|&rule| self.hook(rule, Some(row), 0));
                has_run_hooks = true;
            }
            for &column in &program.tables[table].referrers {
                if let ColumnKind::Stored { cascade: true, .. } = program.columns[column].kind {
                    self.referrers(column, table, row, &mut found);
                    let rows = found.iter().map(|&id| (program.columns[column].table, i64::from(id)));
                    let is_new = |doomed: &(usize, i64)| {
                        *doomed != self.scratch.doomed[start]
                            && self.scratch.cascaded.insert((start, doomed.0, doomed.1))
                    };
                    let rows: smallvec::SmallVec<[_; 32]> = rows.filter(is_new).collect();
                    self.scratch.doomed.extend(rows);
                }
            }
            at += 1;
            // A hook may have linked more rows to those that came before it.
            if at == self.scratch.doomed.len() && at - start > 1 && std::mem::take(&mut has_run_hooks) {
                at = start;
            }
        }
        for at in start..self.scratch.doomed.len() {
            let (table, row) = self.scratch.doomed[at];
            if self.flow == Flow::Go {
                self.drop_row(table, row, &mut found);
            }
            self.scratch.cascaded.remove(&(start, table, row));
            self.scratch.hooked.remove(&(table, row));
        }
        self.scratch.doomed.truncate(start);
        self.scratch.spare_ids.push(found);
    }

    fn drop_row(&mut self, table: usize, row: i64, found: &mut Vec<u32>) {
        let (program, Some(index)) = (self.program, self.data.index_of(table, row)) else { return };
        for &column in &program.tables[table].referrers {
            self.referrers(column, table, row, found);
            let own = &program.columns[column];
            let is_cut = |entry: &[i64]| {
                entry.iter().zip(own.ty.links()).any(|(&lane, link)| lane == row && link == Some(table))
            };
            for &id in found.iter().rev() {
                match self.data.index_of(own.table, id.into()) {
                    Some(at) if own.ty.is_on_heap() => self.data.edit(program, column, at, |lists| {
                        lists.retain(at, own.ty.lanes().len(), |entry| !is_cut(entry))
                    }),
                    Some(at) => self.data.write(program, column, at, 0),
                    None => {}
                }
            }
        }
        self.data.drop_row(program, table, index);
        if !program.tables[table].is_hidden {
            self.removals += 1;
            self.out.removed.push((table, row as u32));
            self.traced(|_| TraceEntry::Remove { table, row });
        }
    }

    pub(super) fn emit(&mut self, index: usize, arguments: usize, span: Span) {
        let event = &self.program.events[index];
        if !self.count_emit(span) {
            return;
        }
        let (mut payloads, mut subject) = (std::mem::take(&mut self.out.payloads), None);
        let start = payloads.len();
        write_head(ValueType::List, event.parameters.len(), 0, &mut payloads);
        for (parameter, at) in event.parameters.iter().zip(arguments..) {
            let value = parameter.ty.table().map_or(self.stack[at], |table| self.alive(table, self.stack[at]));
            subject = subject.or(parameter.ty.is_reference().then_some(value as u32));
            self.encode(value, &parameter.ty, &mut payloads);
        }
        if payloads.len() - start > crate::table::LONGEST_TEXT || payloads.len() > crate::rules::limits::MOST_HELD_BYTES
        {
            payloads.truncate(start);
            self.out.payloads = payloads;
            self.stop(
                span,
                &format_args!(
                    "the arguments of an event take at most {} bytes, and those of a tick's events {}",
                    crate::table::LONGEST_TEXT,
                    crate::rules::limits::MOST_HELD_BYTES
                ),
            );
            return;
        }
        self.out.events.push((
            Event { kind: event.kind, subject: subject.unwrap_or(0), before: 0, after: 0 },
            start..payloads.len(),
        ));
        self.out.payloads = payloads;
        self.traced(|vm| TraceEntry::Emit { event: index, arguments: vm.export_all(&event.parameters, arguments) });
        event.hooks.iter().for_each(|&rule| self.hook(rule, None, arguments));
    }

    fn export_all(
        &self,
        parameters: &[crate::rules::program::Parameter],
        arguments: usize,
    ) -> Vec<crate::rules::Value> {
        parameters.iter().zip(arguments..).map(|(parameter, at)| self.export(self.stack[at], &parameter.ty)).collect()
    }

    pub(super) fn schedule(&mut self, body: usize, ticks: i64, arguments: usize, span: Span) {
        let (function, Some(calls)) = (&self.program.bodies[body], &self.program.calls) else { return };
        let (number, dice) = (function.key.number(), self.dice.for_call());
        let is_gone = |(parameter, at): (&crate::rules::program::Parameter, usize)| {
            self.stack[at] != 0 && parameter.ty.table().is_some_and(|table| self.alive(table, self.stack[at]) == 0)
        };
        if self.data.tables[calls.table].ids().len() >= MOST_WAITING_CALLS {
            self.stop(span, &format_args!("at most {MOST_WAITING_CALLS} calls can wait"));
        } else if !function.parameters.iter().zip(arguments..).any(is_gone) {
            self.traced(|vm| TraceEntry::Schedule {
                body,
                ticks,
                arguments: vm.export_all(&function.parameters, arguments),
            });
            let trace = self.trace.take();
            let row = self.add_row(calls.table, &calls.functions[&number].1, arguments, span);
            for (column, value) in
                [(calls.function, number), (calls.dice, dice as i64), (calls.due, self.time.tick.saturating_add(ticks))]
            {
                self.set(column, row, value, span);
            }
            self.trace = trace;
        }
    }

    /// Runs a waiting call.
    pub(super) fn run_call(&mut self, row: i64) {
        let Some(calls) = &self.program.calls else { return };
        let Some((body, columns)) = calls.functions.get(&self.data.read(calls.function, row)) else {
            return self.drop_hidden(calls.table, row);
        };
        self.begin_cause(|| Cause::Call(*body));
        let body = &self.program.bodies[*body];
        self.begin_run(body, self.data.read(calls.dice, row) as u64);
        self.copy_prior(&body.effects);
        let base = self.reserve(body.slots);
        for (&column, at) in columns.iter().zip(base + 1..) {
            let value = self.value(column, row);
            self.stack[at] =
                if self.program.columns[column].ty.is_on_heap() { self.copy(value, body.span) } else { value };
        }
        self.drop_hidden(calls.table, row);
        self.enter(body, base);
        self.end_cause();
    }

    /// Removes a row of one of Keel's own tables, which nothing links to.
    pub(super) fn drop_hidden(&mut self, table: usize, row: i64) {
        if let Some(index) = self.data.index_of(table, row) {
            self.data.drop_row(self.program, table, index);
        }
        if self.data.tables[table].ids().is_empty() && table != GLOBALS {
            self.data.tables[table].restart_ids();
        }
    }
}
