use std::fmt;

use serde::Serialize;

use super::Result;
use crate::refuse;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The result is still built.
    Warning,
    /// Nothing is built.
    Error,
}

/// Where in a file something stands. Lines and columns count from 1, and 0 is "unknown".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The file, as the host named it.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
    /// In a workbook, the sheet and cell, as in `Units!C4`. The line is then the row.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cell: String,
    /// The text of the line, cut around the column if it is long.
    #[serde(skip)]
    pub excerpt: String,
    /// The bytes of `excerpt` that a caret should mark.
    #[serde(skip)]
    pub marked: std::ops::Range<usize>,
}

impl Place {
    /// A whole file.
    pub fn file(name: impl Into<String>) -> Self {
        Self { file: name.into(), ..Self::default() }
    }
}

/// `FILE:LINE:COLUMN`, as far as it is known, and a workbook's cell unless the form is `{:#}`.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        [self.line, self.column].iter().take_while(|&&part| part > 0).try_for_each(|part| write!(out, ":{part}"))?;
        if self.cell.is_empty() || out.alternate() { Ok(()) } else { write!(out, " ({})", self.cell) }
    }
}

/// One fault in a user's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// A stable name for the kind of fault, such as `unknown-field`.
    pub code: &'static str,
    /// The cause.
    pub message: String,
    /// The place.
    #[serde(flatten)]
    pub place: Place,
    /// What the author probably meant to write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

impl Diagnostic {
    /// A fault that stops the build.
    pub fn error(code: &'static str, place: Place, message: impl Into<String>) -> Self {
        // Hosts show only the file, line and column, so a workbook's cell goes into the message.
        let message =
            if place.cell.is_empty() { message.into() } else { format!("{}: {}", place.cell, message.into()) };
        Self { severity: Severity::Error, code, message, place, suggestion: None }
    }

    /// A fault that does not stop the build.
    pub fn warning(code: &'static str, place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, place, message) }
    }

    /// Adds a "did you mean".
    #[must_use]
    pub fn suggesting(self, suggestion: Option<&str>) -> Self {
        Self { suggestion: suggestion.map(str::to_owned), ..self }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// One line, in the form that editors turn into a link.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.file.is_empty() {
            write!(out, "{:#}: ", self.place)?;
        }
        write!(out, "{}: {}", self.severity, self.message)?;
        self.suggestion.iter().try_for_each(|near| write!(out, "; did you mean `{near}`?"))
    }
}

/// The faults of one piece of work, in the order they were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    /// Adds one.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.list.push(diagnostic);
    }

    /// All of them.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }

    /// How many are errors.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Makes every warning an error, for strict builds.
    pub fn deny_warnings(&mut self) {
        self.list.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        self.errors = self.list.len();
    }

    /// Refuses, quoting the first error, if there is one.
    pub fn refuse_on_error(&self) -> Result<()> {
        match (self.list.iter().find(|found| found.severity == Severity::Error), self.errors) {
            (None, _) => Ok(()),
            (Some(first), 1) => refuse!(BadData, "{first}"),
            (Some(first), count) => refuse!(BadData, "{first} (the first of {count} errors)"),
        }
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, more: I) {
        more.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;
    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_refuse_and_the_first_is_quoted() {
        let place = Place { line: 2, column: 7, ..Place::file("a.json") };
        let mut found = Diagnostics::default();
        found.push(Diagnostic::warning("dangling-ref", place, "no being `Clob`").suggesting(Some("Club")));
        assert!(found.refuse_on_error().is_ok());
        found.deny_warnings();
        let refusal = found.refuse_on_error().unwrap_err();
        assert_eq!(refusal.message(), "a.json:2:7: error: no being `Clob`; did you mean `Club`?");
    }
}
