//! A transition as a form shows it, and as a file holds it.

use super::check_name;
use crate::authoring::document::View;
use crate::authoring::json::Json;
use crate::base::Result;
use crate::{error, refuse};

/// The comparisons of a condition. The last two are other spellings of the two before them.
pub const OPERATORS: [&str; 8] = ["<", "<=", ">", ">=", "==", "!=", "=", "<>"];

/// A transition. What is zero, empty or false is left out of the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    /// The state that it enters.
    pub target: String,
    /// Its score before depth and influences.
    pub priority: f32,
    /// Conditions that must all be true.
    pub all: Vec<Condition>,
    /// Conditions of which one must be true.
    pub any: Vec<Condition>,
    /// Conditions that must all be false.
    pub none: Vec<Condition>,
    /// What signals add to its score.
    pub influences: Vec<Influence>,
    /// The units that must have gone by in the state that declares it.
    pub after: u32,
    /// The event that it waits for; empty for none.
    pub event: String,
    /// The formula that must be true; empty for none.
    pub when: String,
    /// Whether it is taken even when its target is active.
    pub reenter: bool,
}

/// A comparison of a signal with a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The signal's name.
    pub signal: String,
    /// One of [`OPERATORS`].
    pub operator: String,
    /// The number.
    pub value: f32,
    /// The number while the transition holds.
    pub exit_value: Option<f32>,
}

/// A weighted signal that is added to a score.
#[derive(Clone, Debug, PartialEq)]
pub struct Influence {
    /// The signal's name.
    pub signal: String,
    /// What the signal is multiplied by.
    pub weight: f32,
}

impl Transition {
    /// A transition that is always taken.
    pub fn to(target: &str) -> Self {
        Self { target: target.to_owned(), ..Self::default() }
    }

    /// Refuses what a machine could not be baked with.
    pub(super) fn check(&self) -> Result<()> {
        let conditions = self.all.iter().chain(&self.any).chain(&self.none);
        if let Some(odd) = conditions.clone().find(|condition| !OPERATORS.contains(&condition.operator.trim())) {
            refuse!(InvalidArgument, "`{}` is no operator; the operators are {}", odd.operator, OPERATORS.join(" "));
        }
        if i32::try_from(self.after).is_err() {
            refuse!(LimitExceeded, "`after` is at most {}", i32::MAX);
        }
        let signals = conditions.map(|it| &it.signal).chain(self.influences.iter().map(|it| &it.signal));
        signals.chain(Some(&self.event).filter(|event| !event.is_empty())).try_for_each(|name| check_name(name))
    }

    pub(super) fn to_json(&self) -> Result<Json> {
        let list = |list: &[Condition]| list.iter().map(Condition::to_json).collect::<Result<_>>().map(Json::List);
        let influence = |it: &Influence| {
            Ok(Json::object([("signal", it.signal.as_str().into()), ("weight", Json::from_f32(it.weight)?)]))
        };
        Ok(without_defaults([
            ("targetState", self.target.as_str().into()),
            ("priority", Json::from_f32(self.priority)?),
            ("event", self.event.as_str().into()),
            ("when", self.when.trim().into()),
            ("after", i64::from(self.after).into()),
            ("reenter", self.reenter.into()),
            (
                "conditions",
                without_defaults([("all", list(&self.all)?), ("any", list(&self.any)?), ("none", list(&self.none)?)]),
            ),
            ("influences", Json::List(self.influences.iter().map(influence).collect::<Result<_>>()?)),
        ]))
    }

    pub(super) fn read(view: View<'_>) -> Result<Self> {
        let conditions = present(view, "conditions");
        if !view.is_object() || conditions.is_some_and(|conditions| !conditions.is_object()) {
            refuse!(BadData, "a transition and its `conditions` should be objects");
        }
        let list = |key| conditions.map_or(Ok(Vec::new()), |conditions| items(conditions, key, Condition::read));
        let influence = |view: View<'_>| {
            Ok(Influence { signal: text(view, "signal")?, weight: number(view, "weight")?.unwrap_or_default() })
        };
        Ok(Self {
            target: text(view, "targetState")?,
            priority: number(view, "priority")?.unwrap_or_default(),
            all: list("all")?,
            any: list("any")?,
            none: list("none")?,
            influences: items(view, "influences", influence)?,
            after: field(view, "after", "a whole number", |it| it.as_i64()?.try_into().ok())?.unwrap_or_default(),
            event: text(view, "event")?,
            when: text(view, "when")?,
            reenter: field(view, "reenter", "true or false", Json::as_bool)?.unwrap_or_default(),
        })
    }
}

impl Condition {
    /// A condition with no exit value.
    pub fn new(signal: &str, operator: &str, value: f32) -> Self {
        Self { signal: signal.to_owned(), operator: operator.to_owned(), value, exit_value: None }
    }

    fn to_json(&self) -> Result<Json> {
        let (signal, operator) = (self.signal.as_str().into(), self.operator.as_str().into());
        let exit_value = self.exit_value.map(Json::from_f32).transpose()?.map(|number| ("exitValue", number));
        let required = [("signal", signal), ("op", operator), ("value", Json::from_f32(self.value)?)];
        Ok(Json::object(required.into_iter().chain(exit_value)))
    }

    fn read(view: View<'_>) -> Result<Self> {
        let (value, exit_value) = (number(view, "value")?.unwrap_or_default(), number(view, "exitValue")?);
        Ok(Self { signal: text(view, "signal")?, operator: text(view, "op")?, value, exit_value })
    }
}

fn without_defaults<const N: usize>(members: [(&str, Json); N]) -> Json {
    let defaults = [0.into(), "".into(), false.into(), Json::List(Vec::new()), Json::Object(Vec::new())];
    Json::object(members.into_iter().filter(|(_, value)| !defaults.contains(value)))
}

fn present<'a>(object: View<'a>, key: &str) -> Option<View<'a>> {
    object.get(key).filter(|value| value.scalar() != Some(&Json::Null))
}

fn field<T>(object: View<'_>, key: &str, wanted: &str, read: impl Fn(&Json) -> Option<T>) -> Result<Option<T>> {
    let read =
        |value: View<'_>| value.scalar().and_then(&read).ok_or_else(|| error!(BadData, "`{key}` should be {wanted}"));
    present(object, key).map(read).transpose()
}

fn text(object: View<'_>, key: &str) -> Result<String> {
    field(object, key, "text", |value| value.as_text().map(str::to_owned)).map(Option::unwrap_or_default)
}

fn number(object: View<'_>, key: &str) -> Result<Option<f32>> {
    field(object, key, "a number that fits a 32-bit float", |it| Some(it.as_f64()? as f32).filter(|it| it.is_finite()))
}

fn items<T>(object: View<'_>, key: &str, read: impl Fn(View<'_>) -> Result<T>) -> Result<Vec<T>> {
    let Some(list) = present(object, key) else { return Ok(Vec::new()) };
    if !list.is_list() || !list.entries().all(|(_, item)| item.is_object()) {
        refuse!(BadData, "`{key}` should be a list of objects");
    }
    list.entries().map(|(_, item)| read(item)).collect()
}
