//! Formats values in the style of the file that will hold them.

use std::fmt::{self, Write};

use super::Json;

/// A file's formatting style, which new text follows.
#[derive(Clone, Debug)]
pub struct Style {
    /// Empty for a file on one line.
    pub line_end: &'static str,
    /// One level of indentation.
    pub unit: String,
    /// What follows a colon or a comma: nothing in a minified file.
    pub space: &'static str,
    /// Whether other characters must be escaped, because the encoding lacks most of them.
    pub is_ascii: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { line_end: "\n", unit: "  ".to_owned(), space: " ", is_ascii: false }
    }
}

impl Style {
    /// The bytes of a value that stay on one line, leaving room for its key.
    pub const WIDTH: usize = 100;

    pub fn quote(&self, text: &str) -> String {
        let quoted = serde_json::to_string(text).expect("any text can be quoted");
        if !self.is_ascii {
            return quoted;
        }
        quoted.encode_utf16().fold(String::new(), |mut out, unit| {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => out.push(byte.into()),
                None => _ = write!(out, "\\u{unit:04x}"),
            }
            out
        })
    }

    /// A value on one line.
    pub fn inline(&self, value: &Json) -> String {
        let space = self.space;
        match value {
            Json::Null => "null".to_owned(),
            Json::Bool(truth) => truth.to_string(),
            Json::Number(number) => number.as_str().to_owned(),
            Json::Text(text) => self.quote(text),
            Json::Object(members) if members.is_empty() => "{}".to_owned(),
            Json::Object(_) => format!("{{{space}{}{space}}}", self.entries(value, space, |inner| self.inline(inner))),
            Json::List(_) => format!("[{}]", self.entries(value, space, |inner| self.inline(inner))),
        }
    }

    /// A value on a line that starts with `indent`. A list of containers has a line for each, since it will grow.
    pub fn block(&self, value: &Json, indent: &str) -> String {
        self.fitted(value, indent, value.items().iter().any(Json::is_container))
    }

    /// A whole file's value, with a line for each entry.
    pub fn outermost(&self, value: &Json) -> String {
        self.fitted(value, "", true)
    }

    fn fitted(&self, value: &Json, indent: &str, must_break: bool) -> String {
        let line = self.inline(value);
        let fits = !must_break && indent.len() + line.len() <= Self::WIDTH;
        if fits || self.line_end.is_empty() || value.children().next().is_none() {
            return line;
        }
        let inner = format!("{indent}{}", self.unit);
        let (open, close, lead) = (&line[..1], &line[line.len() - 1..], format!("{}{inner}", self.line_end));
        let entries = self.entries(value, &lead, |child| self.fitted(child, &inner, false));
        format!("{open}{lead}{entries}{}{indent}{close}", self.line_end)
    }

    fn entries(&self, container: &Json, after_comma: &str, write: impl Fn(&Json) -> String) -> String {
        let member = |(key, value): &(String, Json)| format!("{}:{}{}", self.quote(key), self.space, write(value));
        let entries: Vec<_> =
            container.items().iter().map(&write).chain(container.members().iter().map(member)).collect();
        entries.join(&format!(",{after_comma}"))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Style { space: "", ..Style::default() }.inline(self))
    }
}

impl Json {
    /// Strict JSON as a file that people read.
    pub fn to_file(&self) -> String {
        Style::default().outermost(self) + "\n"
    }
}
