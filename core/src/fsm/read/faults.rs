//! Collects the faults of machines, and reads single values.

use foldhash::HashSet;

use crate::base::names::{same, suggest};
use crate::base::{Diagnostic, Diagnostics, Place, Severity};
use crate::knowledge::{Kind, Value, ValueId};

/// Computing a place and a suggestion takes time, and nobody reads more faults than this.
const MOST_LISTED: usize = 1000;
const MOST_SEARCHED: usize = 2000;
const NOTES: [&str; 2] = ["$description", "$schema"];

/// What a diagnostic points at.
#[derive(Clone, Copy)]
pub(super) enum Anchor<'a> {
    Key(Value<'a>),
    Value(Value<'a>),
}

#[derive(Default)]
pub(super) struct Faults {
    listed: Diagnostics,
    /// For deduplication: beings that inherit a machine repeat its faults, in shared values or in copies.
    values_seen: HashSet<(ValueId, String)>,
    places_seen: HashSet<String>,
    errors: usize,
    unlisted: usize,
    unlisted_error: bool,
}

/// An object's entries, without notes and nulls.
pub(super) fn entries(object: Value<'_>) -> impl Iterator<Item = (&str, Value<'_>)> + Clone {
    object.entries().filter(|(key, value)| value.kind() != Kind::Null && !NOTES.iter().any(|note| same(note, key)))
}

impl Faults {
    /// How many errors were met, listed or not.
    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn finish(mut self) -> Diagnostics {
        if self.unlisted > 0 {
            let make = if self.unlisted_error { Diagnostic::error } else { Diagnostic::warning };
            let message = format!("{} more faults in state machines are not listed", self.unlisted);
            self.listed.push(make("too-many-faults", Place::default(), message));
        }
        self.listed
    }

    pub fn error(&mut self, code: &'static str, at: Anchor<'_>, message: String) {
        self.add(Severity::Error, code, at, message, || None);
    }

    pub fn warning(&mut self, code: &'static str, at: Anchor<'_>, message: String) {
        self.add(Severity::Warning, code, at, message, || None);
    }

    /// A fault in a name, with the nearest of `known` as a suggestion.
    pub fn misnamed<'k>(
        &mut self,
        (severity, code): (Severity, &'static str),
        at: Anchor<'_>,
        message: String,
        known: impl Iterator<Item = &'k str>,
    ) {
        let name = match at {
            Anchor::Key(value) => value.key(),
            Anchor::Value(value) => value.as_text().unwrap_or_default(),
        };
        self.add(severity, code, at, message, || suggest(name, known.take(MOST_SEARCHED)));
    }

    fn add<'k>(
        &mut self,
        severity: Severity,
        code: &'static str,
        at: Anchor<'_>,
        message: String,
        suggestion: impl FnOnce() -> Option<&'k str>,
    ) {
        let (Anchor::Key(value) | Anchor::Value(value)) = at;
        self.errors += usize::from(severity == Severity::Error);
        if self.listed.as_slice().len() == MOST_LISTED {
            self.unlisted += 1;
            self.unlisted_error |= severity == Severity::Error;
        } else if self.values_seen.insert((value.id(), message.clone())) {
            let place = if matches!(at, Anchor::Key(_)) { value.key_place() } else { value.place() };
            if self.places_seen.insert(format!("{place} {message}")) {
                self.listed
                    .push(Diagnostic { severity, code, message, place, suggestion: None }.suggesting(suggestion()));
            }
        }
    }

    /// Passes `read` on, and if it is `None` reports that `value` should be `wanted`.
    pub fn expect<T>(&mut self, value: Value<'_>, read: Option<T>, wanted: &str) -> Option<T> {
        if read.is_none() {
            let subject = if value.key().is_empty() { "this".to_owned() } else { format!("`{}`", value.key()) };
            self.error(
                "wrong-type",
                Anchor::Value(value),
                format!("{subject} should be {wanted}, not {}", value.describe()),
            );
        }
        read
    }

    /// The values under `keys` in an object that may have no others. The first `required` must be there.
    pub fn fields<'a, const N: usize>(
        &mut self,
        object: Value<'a>,
        what: &str,
        keys: [&'static str; N],
        required: usize,
    ) -> Option<[Option<Value<'a>>; N]> {
        self.fields_among(object, what, keys, required, |_| false)
    }

    /// [`fields`](Self::fields), of an object that may also have the keys that `is_allowed` accepts.
    pub fn fields_among<'a, const N: usize>(
        &mut self,
        object: Value<'a>,
        what: &str,
        keys: [&'static str; N],
        required: usize,
        is_allowed: fn(Value<'_>) -> bool,
    ) -> Option<[Option<Value<'a>>; N]> {
        self.expect(
            object,
            (object.kind() == Kind::Object).then_some(()),
            &format!("an object that describes {what}"),
        )?;
        let (mut found, mut misspelt) = ([None; N], Vec::new());
        for (key, value) in entries(object) {
            if let Some(index) = keys.iter().position(|known| same(known, key)) {
                found[index] = Some(value);
            } else if !is_allowed(value) {
                let near = suggest(key, keys);
                let choices = near.map_or_else(|| format!("; its keys are `{}`", keys.join("`, `")), |_| String::new());
                let message = format!("{what} has no key `{key}`{choices}");
                self.add(Severity::Error, "unknown-key", Anchor::Key(value), message, || near);
                misspelt.extend(near);
            }
        }
        for (key, _) in
            keys.iter().zip(&found).take(required).filter(|(key, at)| at.is_none() && !misspelt.contains(key))
        {
            self.error("missing-key", Anchor::Key(object), format!("{what} needs `{key}`"));
        }
        Some(found)
    }

    pub fn list<'a>(&mut self, value: Option<Value<'a>>) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let list =
            value.and_then(|value| self.expect(value, Some(value).filter(|_| value.kind() == Kind::List), "a list"));
        list.into_iter().flat_map(Value::items)
    }

    /// A number that an `f32` can stand for.
    pub fn number(&mut self, value: Option<Value<'_>>) -> Option<f64> {
        let number = self.expect(value?, value?.as_float(), "a number")?;
        self.expect(
            value?,
            Some(number).filter(|&number| (number as f32).is_finite()),
            "within the range of a 32-bit float",
        )
    }

    pub fn flag(&mut self, value: Option<Value<'_>>) -> bool {
        value.and_then(|value| self.expect(value, value.as_bool(), "true or false")) == Some(true)
    }

    pub fn name<'a>(&mut self, value: Option<Value<'a>>) -> Option<&'a str> {
        self.expect(value?, value?.as_text().filter(|name| is_name(name)), "a name")
    }
}

/// Names are printed one to a line, so they hold no line break or other control character.
pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_control)
}
