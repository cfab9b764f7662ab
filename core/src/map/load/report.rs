use crate::base::{Diagnostic, Diagnostics, Error, ErrorKind, Place, Result, Severity};

/// Limits the faults shown for each code: one anti-aliased brush stroke can make thousands of unknown colours.
const SHOWN_PER_CODE: usize = 100;

/// Collects the faults of one load, and only counts those past the first hundred of a kind.
#[derive(Default)]
pub struct Report {
    found: Diagnostics,
    tallies: Vec<Tally>,
    past_limit: bool,
}

struct Tally {
    code: &'static str,
    count: usize,
    severity: Severity,
    file: String,
}

impl Report {
    /// `describe` runs only if the fault is shown.
    pub fn warn(&mut self, code: &'static str, describe: impl FnOnce() -> (Place, String)) {
        self.add(Severity::Warning, code, describe);
    }

    pub fn error(&mut self, code: &'static str, describe: impl FnOnce() -> (Place, String)) {
        self.add(Severity::Error, code, describe);
    }

    /// Unwraps what a reader or a builder gave, or records its refusal as an error.
    pub fn accept<T>(&mut self, result: Result<T>, code: &'static str, place: impl FnOnce() -> Place) -> Option<T> {
        let refused = |refusal: Error| {
            let past_limit = refusal.kind() == ErrorKind::LimitExceeded;
            self.past_limit |= past_limit;
            self.error(if past_limit { "limit-exceeded" } else { code }, || (place(), refusal.to_string()));
        };
        result.map_err(refused).ok()
    }

    /// Unwraps a decoded text or a sheet, or records its fault.
    pub fn accept_text<T>(&mut self, result: Result<T, Box<Diagnostic>>) -> Option<T> {
        result.map_err(|fault| self.found.push(*fault)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.found.error_count() > 0
    }

    /// Hands the faults over, and refuses if one is an error.
    pub fn finish(mut self, strict: bool, out: &mut Diagnostics) -> Result<()> {
        for Tally { code, count, severity, file } in self.tallies {
            if count > SHOWN_PER_CODE {
                let message = format!("{} more faults of the kind `{code}` are not shown", count - SHOWN_PER_CODE);
                self.found.push(Diagnostic { severity, ..Diagnostic::error(code, Place::file(file), message) });
            }
        }
        if strict {
            self.found.deny_warnings();
        }
        let kind = if self.past_limit { ErrorKind::LimitExceeded } else { ErrorKind::BadData };
        let verdict = self.found.refuse_on_error().map_err(|refusal| Error::new(kind, refusal.message()));
        out.extend(self.found);
        verdict
    }

    fn add(&mut self, severity: Severity, code: &'static str, describe: impl FnOnce() -> (Place, String)) {
        let known = self.tallies.iter().position(|tally| (tally.code, tally.severity) == (code, severity));
        let at = known.unwrap_or_else(|| {
            self.tallies.push(Tally { code, count: 0, severity, file: String::new() });
            self.tallies.len() - 1
        });
        let tally = &mut self.tallies[at];
        tally.count += 1;
        if tally.count <= SHOWN_PER_CODE {
            let (place, message) = describe();
            tally.file.clone_from(&place.file);
            self.found.push(Diagnostic { severity, ..Diagnostic::error(code, place, message) });
        }
    }
}
