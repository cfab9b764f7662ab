//! A stat broken down into its base and each modifier.

use super::Words;
use super::words::lines;
use crate::base::{BeingId, Fixed, Result};
use crate::error;
use crate::rules::engine::Engine;
use crate::rules::program::Stat;
use crate::rules::run::{Origin, Time, Vm};
use crate::rules::value::Value;
use crate::table::Store;

impl Engine {
    pub fn breakdown(&mut self, store: &Store, time: &Time, table: &str, row: u32, name: &str) -> Result<Value> {
        let column = self.find_column(table, name)?;
        let stat = self.program.stats.iter().position(|stat| stat.column == column);
        let (stat, words) = (
            stat.ok_or_else(|| error!(WrongType, "`{name}` is a column, but no `stat`"))?,
            std::mem::take(&mut self.words),
        );
        let found = self.enter(store, time, |vm| {
            vm.begin_stage("");
            let row = vm.require_row(vm.program.columns[column].table, row)?;
            Ok(vm.breakdown(&words, &vm.program.stats[stat], row))
        });
        self.words = words;
        found?
    }
}

impl Vm<'_> {
    fn breakdown(&mut self, words: &Words, stat: &Stat, row: i64) -> Value {
        let (program, knowledge, time) = (self.program, self.knowledge, self.time);
        let mut number = |column| Value::Fixed(Fixed::from_bits(self.derived(column, row)));
        let (value, base, [min, max]) =
            (number(stat.column), number(stat.base), stat.bounds.map(|bound| bound.map(&mut number)));
        let mut modifiers = Vec::new();
        for (part, total) in ["add", "percent", "times"].into_iter().zip(stat.totals) {
            let Some(total) = total.map(|total| &program.totals[total]) else { continue };
            let mut origins = Vec::new();
            self.modifiers_of(total, row, |_, origin| origins.push(origin));
            origins.sort_by_key(|origin| if total.is_product { origin.being } else { 0 });
            for origin in origins {
                let amount = Value::Fixed(Fixed::from_bits(self.amount(total, origin.being, row)));
                let is_own = (origin.table, origin.row) == (program.columns[stat.column].table, row);
                modifiers.push(self.modifier(words, origin, is_own, part, amount));
            }
        }
        let line = |message, value: &Value| {
            let values = [
                ("stat", words.name(&program.columns[stat.column].name).into()),
                ("value", words.value(value, knowledge, time)),
            ];
            Value::record([("text", words.say(message, &values).into())])
        };
        let bounds = [("At least {value}", &min), ("At most {value}", &max)]
            .into_iter()
            .filter(|bound| bound.1.as_ref() == Some(&value));
        let (head, bounds) = (
            [line("{stat}: {value}", &value), line("Base: {value}", &base)],
            Vec::from_iter(bounds.map(|bound| line(bound.0, &value))),
        );
        let text = lines(head.iter().chain(&modifiers).chain(&bounds));
        let (min, max) = (min.unwrap_or_default(), max.unwrap_or_default());
        Value::record([
            ("text", text),
            ("value", value),
            ("base", base),
            ("min", min),
            ("max", max),
            ("modifiers", Value::List(modifiers)),
        ])
    }

    fn modifier(&mut self, words: &Words, origin: Origin, is_own: bool, part: &str, amount: Value) -> Value {
        let (program, knowledge, time, being) =
            (self.program, self.knowledge, self.time, Value::Being(BeingId(origin.being as u32)));
        let table = &program.tables[origin.table];
        let until =
            origin.by.err().zip(table.applied).map_or(0, |(id, applied)| self.data.read(applied.until, id.into()));
        let date = if until == 0 { Value::Nothing } else { Value::Date(time.hours_in(until - time.tick)) };
        let shown = match part {
            "add" => words.signed(&amount, knowledge, time),
            "percent" => words.signed(&amount, knowledge, time) + "%",
            _ => format!("x{}", words.value(&amount, knowledge, time)),
        };
        let values = [
            ("name", words.value(&being, knowledge, time)),
            ("amount", shown),
            ("row", self.row_name(words, origin.table, origin.row)),
            ("date", words.value(&date, knowledge, time)),
        ];
        let message = match (is_own, until) {
            (true, 0) => "{name}: {amount}",
            (true, _) => "{name}: {amount} (until {date})",
            (false, 0) => "{name}: {amount} (from {row})",
            (false, _) => "{name}: {amount} (from {row}, until {date})",
        };
        let column = origin.by.ok().map(|column| &program.columns[column]);
        let through = column
            .map_or("", |column| if column.is_hidden() { knowledge.span_text(column.span) } else { &column.name });
        Value::record([
            ("text", words.say(message, &values).into()),
            ("being", being),
            ("part", part.into()),
            ("amount", amount),
            ("table", Value::from(&*table.name)),
            ("row", Value::Row(origin.row as u32)),
            ("through", through.into()),
            ("until", date),
            ("until_tick", Value::Int(until)),
        ])
    }
}
