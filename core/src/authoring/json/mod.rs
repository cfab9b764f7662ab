//! JSON values that keep the order of their keys and the digits of their numbers.

mod format;
mod merge;
mod number;
mod read;

use std::borrow::Cow;

use foldhash::HashMap;

pub(super) use format::Style;
pub(super) use merge::merge;
pub use number::Number;
pub(super) use read::{check_syntax, decode, read_whole, refusal, scalar};

use super::limits::DEPTH;
use crate::base::{Result, names};
use crate::refuse;

/// A value. Its `Display` form is strict JSON on one line.
#[derive(Clone, Debug, Default)]
pub enum Json {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A finite number.
    Number(Number),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Json>),
    /// An object, whose keys differ.
    Object(Vec<(String, Json)>),
}

/// When two keys of an object are the same key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// When their text is, as in settings.
    Exact,
    /// Whatever their case and normal form, as in data files.
    Names,
}

impl Keys {
    pub(super) fn same(self, a: &str, b: &str) -> bool {
        if self == Self::Exact { a == b } else { names::same(a, b) }
    }

    pub(super) fn fold(self, key: &str) -> Cow<'_, str> {
        if self == Self::Exact { Cow::Borrowed(key) } else { names::fold(key) }
    }

    /// The members of an object by folded key. Any other value has none.
    pub(super) fn index(self, object: &Json) -> HashMap<Cow<'_, str>, &Json> {
        object.members().iter().map(|(key, value)| (self.fold(key), value)).collect()
    }

    /// An object in which the last of several equal keys wins.
    pub(super) fn object(self, members: impl IntoIterator<Item = (String, Json)>) -> Json {
        let (mut kept, mut places) = (Vec::<(String, Json)>::new(), HashMap::default());
        for (key, value) in members {
            match *places.entry(self.fold(&key).into_owned()).or_insert(kept.len()) {
                place if place == kept.len() => kept.push((key, value)),
                place => kept[place].1 = value,
            }
        }
        Json::Object(kept)
    }
}

impl Json {
    /// An object. The last of several equal keys wins.
    pub fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Json)>) -> Self {
        Keys::Exact.object(members.into_iter().map(|(key, value)| (key.into(), value)))
    }

    /// A list.
    pub fn list<V: Into<Json>>(items: impl IntoIterator<Item = V>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// The shortest digits that read back as this `f64`.
    pub fn from_f64(number: f64) -> Result<Self> {
        Self::from_float(number.is_finite(), format!("{number:?}"))
    }

    /// The shortest digits that read back as this `f32`: 0.1, and not 0.10000000149.
    pub fn from_f32(number: f32) -> Result<Self> {
        Self::from_float(number.is_finite(), format!("{number:?}"))
    }

    fn from_float(is_finite: bool, digits: String) -> Result<Self> {
        if !is_finite {
            refuse!(InvalidArgument, "JSON cannot hold the number {digits}");
        }
        Ok(Self::Number(Number::from_literal(digits.strip_suffix(".0").unwrap_or(&digits))))
    }

    /// The member of an object with exactly this key.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.members().iter().find(|member| member.0 == key).map(|member| &member.1)
    }

    /// The members of an object. Any other value has none.
    pub fn members(&self) -> &[(String, Json)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Json] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The text of a string.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The truth of a boolean.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The `f64` nearest to a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number.to_f64()) } else { None }
    }

    /// A whole number that fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.to_i64() } else { None }
    }

    /// What a message calls its type, such as "a number".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "true or false",
            Self::Number(_) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    fn children(&self) -> impl Iterator<Item = &Json> {
        self.items().iter().chain(self.members().iter().map(|member| &member.1))
    }

    fn is_container(&self) -> bool {
        matches!(self, Self::List(_) | Self::Object(_))
    }

    /// Refuses a value that could not be read back from `above` levels down in a file.
    pub(super) fn check_depth(&self, above: usize) -> Result<()> {
        if above + usize::from(self.is_container()) > DEPTH {
            refuse!(LimitExceeded, "objects and lists would be nested past the limit of {DEPTH} levels");
        }
        self.children().try_for_each(|child| child.check_depth(above + 1))
    }
}

/// By meaning: the order of keys and the spelling of numbers do not count.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len() && Keys::Exact.index(self) == Keys::Exact.index(other)
            }
            _ => false,
        }
    }
}

impl From<bool> for Json {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Json {
    fn from(whole: i64) -> Self {
        Self::Number(Number::from_literal(&whole.to_string()))
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
