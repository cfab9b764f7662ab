//! Calendars described in data, by a being's `Calendar` aspect.

use std::sync::Arc;

use super::{Calendar, CalendarDescription, Era, Month};
use crate::base::names::{same, suggest};
use crate::base::{BeingId, Diagnostic, Diagnostics, Result};
use crate::knowledge::{Kind, Knowledge, Value};
use crate::refuse;

const ASPECT: &str = "Calendar";

impl Calendar {
    /// The calendar that a being describes. Its faults join `diagnostics`, and a refusal quotes the first.
    pub fn from_knowledge(knowledge: &Knowledge, being: BeingId, diagnostics: &mut Diagnostics) -> Result<Arc<Self>> {
        let Some(name) = knowledge.being_name(being) else {
            refuse!(NotFound, "there is no being {}", being.0);
        };
        let Some(aspect) = knowledge.aspect(being, ASPECT) else {
            refuse!(NotFound, "`{name}` has no `{ASPECT}` aspect");
        };
        let mut found = Diagnostics::default();
        let description = Reader { being: name, diagnostics: &mut found }.calendar(aspect);
        let verdict = found.refuse_on_error();
        diagnostics.extend(found);
        verdict.and_then(|()| Self::new(description))
    }
}

/// Reports the faults of every calendar in a knowledge.
pub fn check_calendars(knowledge: &Knowledge, diagnostics: &mut Diagnostics) {
    // Only an object describes a calendar. Any other value, such as a scenario's reference to its calendar, is left
    // alone.
    for (being, aspect) in knowledge.beings_with(ASPECT).filter(|(_, aspect)| aspect.kind() == Kind::Object) {
        Reader { being: knowledge.being_name(being).unwrap_or_default(), diagnostics }.calendar(aspect);
    }
}

struct Reader<'a> {
    being: &'a str,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    /// The description, which is valid only if no error was reported.
    fn calendar(&mut self, aspect: Value<'_>) -> CalendarDescription {
        let earlier_errors = self.diagnostics.error_count();
        let [months, hours_per_day, week_length, weekdays, eras] =
            self.fields(aspect, ["months", "hoursPerDay", "weekLength", "weekdays", "eras"]);
        let defaults = CalendarDescription::default();
        let mut description = CalendarDescription {
            months: self.list(months, Self::month),
            hours_per_day: self.whole(hours_per_day).unwrap_or(defaults.hours_per_day),
            eras: self.list(eras, Self::era),
            ..defaults
        };
        description
            .set_week(self.whole(week_length), Some(self.list(weekdays, |reader, name| reader.text(Some(name)))));
        // Validate only if all values were read, or an unreadable one would be reported again as missing.
        if self.diagnostics.error_count() == earlier_errors {
            for fault in description.faults() {
                let field = aspect.get(fault.key).unwrap_or(aspect);
                let culprit = fault.index.and_then(|index| field.item(index)).unwrap_or(field);
                self.report("bad-calendar", culprit, format_args!("{}: {}", fault.path(), fault.message));
            }
        }
        description
    }

    /// An object, or just the number of days.
    fn month(&mut self, month: Value<'_>) -> Month {
        let [name, short_name, days] = match month.kind() {
            Kind::Object => self.fields(month, ["name", "shortName", "days"]),
            Kind::Int | Kind::Float | Kind::Fixed => [None, None, Some(month)],
            _ => {
                self.wrong_type(month, "a number of days, or an object with `name` and `days`");
                [None; 3]
            }
        };
        Month { name: self.text(name), short_name: self.text(short_name), days: self.whole(days).unwrap_or(0) }
    }

    fn era(&mut self, era: Value<'_>) -> Era {
        let [name, from, offset, backward] = self.fields(era, ["name", "from", "offset", "backward"]);
        Era {
            name: self.text(name),
            from: self.whole(from),
            offset: self.whole(offset),
            backward: self.typed(backward, Kind::Bool, Value::as_bool).unwrap_or(false),
        }
    }

    /// The values of an object's keys. Any other key is an error, so that a misspelling cannot silently give a default.
    fn fields<'v, const N: usize>(&mut self, object: Value<'v>, keys: [&str; N]) -> [Option<Value<'v>>; N] {
        if object.kind() != Kind::Object {
            self.wrong_type(object, Kind::Object);
        }
        for (key, value) in object.entries().filter(|(key, _)| !keys.iter().any(|known| same(known, key))) {
            let message = format!("calendar `{}`: unknown key `{key}`", self.being);
            let unknown = Diagnostic::error("unknown-field", value.key_place(), message);
            self.diagnostics.push(unknown.suggesting(suggest(key, keys)));
        }
        keys.map(|key| object.get(key).filter(|value| value.kind() != Kind::Null))
    }

    fn list<T>(&mut self, list: Option<Value<'_>>, read: impl Fn(&mut Self, Value<'_>) -> T) -> Vec<T> {
        let Some(list) = self.typed(list, Kind::List, |list| (list.kind() == Kind::List).then_some(list)) else {
            return Vec::new();
        };
        if let Err(refusal) = CalendarDescription::check_count(list.len(), list.key()) {
            self.report("bad-calendar", list, format_args!("{refusal}"));
            return Vec::new();
        }
        list.items().map(|item| read(self, item)).collect()
    }

    fn text(&mut self, value: Option<Value<'_>>) -> String {
        self.typed(value, Kind::Text, Value::as_text).unwrap_or_default().into()
    }

    fn whole<T: TryFrom<i64>>(&mut self, value: Option<Value<'_>>) -> Option<T> {
        let number = self.typed(value, Kind::Int, Value::as_int)?;
        let fitted = T::try_from(number).ok();
        if fitted.is_none() {
            self.report("out-of-range", value?, format_args!("{number} is out of range"));
        }
        fitted
    }

    fn typed<'v, T>(
        &mut self,
        value: Option<Value<'v>>,
        kind: Kind,
        read: impl Fn(Value<'v>) -> Option<T>,
    ) -> Option<T> {
        let found = read(value?);
        if found.is_none() {
            self.wrong_type(value?, kind);
        }
        found
    }

    fn wrong_type(&mut self, value: Value<'_>, wanted: impl std::fmt::Display) {
        self.report("wrong-type", value, format_args!("expected {wanted}, found {}", value.describe()));
    }

    fn report(&mut self, code: &'static str, value: Value<'_>, message: std::fmt::Arguments<'_>) {
        self.diagnostics.push(Diagnostic::error(code, value.place(), format!("calendar `{}`: {message}", self.being)));
    }
}
