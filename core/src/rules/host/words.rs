//! The plain text of explanations, in the host's language.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{Fixed, names};
use crate::knowledge::Knowledge;
use crate::rules::engine::Engine;
use crate::rules::program::Rows;
use crate::rules::run::{Time, Vm};
use crate::rules::value::Value;

/// The host's translations.
#[derive(Clone, Default)]
pub struct Words {
    /// By the folded name or message.
    pairs: Arc<HashMap<String, String>>,
    translator: Option<fn(&str) -> String>,
}

impl Engine {
    /// Replaces the translations.
    pub fn set_translations(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        self.words.pairs =
            Arc::new(pairs.into_iter().map(|(key, text)| (names::fold(&key).into_owned(), text)).collect());
    }

    pub fn set_translator(&mut self, translator: Option<fn(&str) -> String>) {
        self.words.translator = translator;
    }
}

/// The `text` of each of some records, one on a line.
pub fn lines<'a>(records: impl IntoIterator<Item = &'a Value>) -> Value {
    let texts = records
        .into_iter()
        .filter_map(|record| if let Some(Value::Text(text)) = record.get("text") { Some(&**text) } else { None });
    texts.collect::<Vec<_>>().join("\n").into()
}

impl Words {
    pub fn name<'a>(&'a self, name: &'a str) -> Cow<'a, str> {
        match (!self.pairs.is_empty()).then(|| self.pairs.get(&*names::fold(name))).flatten() {
            Some(text) => text.into(),
            None => {
                self.translator.map_or(name.into(), |translate| crate::rules::stack::call_host(translate, name).into())
            }
        }
    }

    /// A message with each `{name}` filled in. What is filled in is never looked into.
    pub fn say(&self, message: &str, values: &[(&str, String)]) -> String {
        let message = self.name(message);
        let (mut rest, mut text) = (&*message, String::new());
        while let Some((before, after)) = rest.split_once('{') {
            let found =
                values.iter().find_map(|(name, value)| Some((after.strip_prefix(name)?.strip_prefix('}')?, &**value)));
            let (after, value) = found.unwrap_or((after, "{"));
            text.extend([before, value]);
            rest = after;
        }
        text + rest
    }

    /// A value for a player, with a fixed to two places.
    pub fn value(&self, value: &Value, knowledge: &Knowledge, time: &Time) -> String {
        match value {
            Value::Being(being) => self.name(knowledge.being_name(*being).unwrap_or("none")).into(),
            Value::Fixed(number) if number.to_bits().unsigned_abs() > 1 << 28 => {
                let hundredths = (i128::from(number.to_bits()) * 100 + (1 << 31)) >> 32;
                Value::Fixed(
                    Fixed::from_bits(((hundredths << 32) / 100).clamp(i64::MIN.into(), i64::MAX.into()) as i64),
                )
                .shown(knowledge, &time.calendar)
                .to_string()
            }
            Value::Date(hours) => {
                let (calendar, has_names) = (&time.calendar, !time.calendar.description().months[0].name.is_empty());
                let pattern =
                    self.name(if has_names { "{day} {monthName} {eraYear}" } else { "{eraYear}-{month:2}-{day:2}" });
                let text = calendar.to_date(*hours).and_then(|date| calendar.format(date, &pattern));
                text.unwrap_or_else(|_| value.shown(knowledge, calendar).to_string())
            }
            Value::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| self.value(item, knowledge, time))).join(", "))
            }
            _ => value.shown(knowledge, &time.calendar).to_string(),
        }
    }

    /// The same, with a `+` before a number that is not negative.
    pub fn signed(&self, value: &Value, knowledge: &Knowledge, time: &Time) -> String {
        let text = self.value(value, knowledge, time);
        if text.starts_with('-') { text } else { format!("+{text}") }
    }
}

impl Vm<'_> {
    /// What a player calls a row: its `name`, its being, or else its table and id.
    pub(super) fn row_name(&mut self, words: &Words, table: usize, row: i64) -> String {
        let (program, own) = (self.program, &self.program.tables[table]);
        let named = own.names.find("name", crate::rules::program::HOST).into_iter().chain(own.being);
        for column in named.filter(|&column| !program.columns[column].ty.is_number()) {
            let value = self.value(column, row);
            match self.export(value, &program.columns[column].ty) {
                Value::Text(text) if !text.is_empty() => return words.name(&text).into(),
                being @ Value::Being(_) if value != 0 => return words.value(&being, self.knowledge, self.time),
                _ => {}
            }
        }
        if let (Rows::Map(0), Some(name)) =
            (own.rows, self.map.and_then(|map| map.province_details(row as u32).ok()).map(|details| details.name))
            && !name.is_empty()
        {
            return words.name(name).into();
        }
        words.say("{table} {id}", &[("table", words.name(&own.name).into()), ("id", row.to_string())])
    }
}
