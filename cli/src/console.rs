//! Results on standard output, and diagnostics on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use indicatif::ProgressBar;
use keel_core::base::{Diagnostic, Diagnostics, Error, ErrorKind, Place, Result, Severity};
use keel_core::error;

pub struct Console {
    json: bool,
    strict: bool,
    results: BufWriter<Stdout>,
    write_failure: Option<io::Error>,
    reported_an_error: bool,
    bar: ProgressBar,
}

impl Console {
    pub fn new(json: bool, strict: bool) -> Self {
        Self {
            json,
            strict,
            results: BufWriter::new(io::stdout()),
            write_failure: None,
            reported_an_error: false,
            bar: ProgressBar::hidden(),
        }
    }

    /// Whether `--json` was given.
    pub fn wants_json(&self) -> bool {
        self.json
    }

    /// Whether standard error is a terminal that may show a progress bar.
    pub fn is_interactive(&self) -> bool {
        !self.json && io::stderr().is_terminal()
    }

    /// Prints one line of the result.
    pub fn line(&mut self, line: impl Display) {
        self.write(|out| writeln!(out, "{line}"));
    }

    /// Prints one line of the result with its control characters escaped, for text from users' files.
    pub fn text(&mut self, line: &str) {
        self.line(printable(line));
    }

    /// Prints part of the result. A failure ends the printing and is reported at the end.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.write_failure.is_none() {
            self.write_failure = write(&mut self.results).err();
        }
    }

    /// Flushes standard output. Returns false after a write has failed, as when `head` has closed the pipe.
    pub fn flush(&mut self) -> bool {
        self.write(|out| out.flush());
        self.write_failure.is_none()
    }

    /// Runs work that reads users' files, and prints the diagnostics that it gives.
    pub fn diagnose<R>(&mut self, work: impl FnOnce(&mut Diagnostics) -> Result<R>) -> Result<R> {
        let mut found = Diagnostics::default();
        let result = work(&mut found);
        if self.strict {
            found.deny_warnings();
        }
        found.as_slice().iter().for_each(|diagnostic| self.report(diagnostic));
        result.and_then(|value| found.refuse_on_error().map(|()| value))
    }

    /// Prints one diagnostic.
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        self.reported_an_error |= diagnostic.severity == Severity::Error;
        let text = if self.json { serde_json::json!(diagnostic).to_string() } else { render(diagnostic) };
        self.to_standard_error(&text);
    }

    /// Prints a line from the rules' `print` on standard error, so that it does not mix with the results.
    pub fn log(&mut self, line: &str) {
        self.to_standard_error(&if self.json {
            serde_json::json!({ "print": line }).to_string()
        } else {
            printable(line)
        });
    }

    fn to_standard_error(&self, text: &str) {
        // There is nowhere left to report a failure to write to standard error.
        self.bar.suspend(|| _ = writeln!(anstream::stderr(), "{text}"));
    }

    /// Sets the progress bar that is hidden while a diagnostic prints.
    pub fn set_progress_bar(&mut self, bar: ProgressBar) {
        self.bar = bar;
    }

    /// Whether `--strict` was given.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// Prints the command's error, unless a diagnostic has already explained it, and returns the exit status.
    pub fn finish(mut self, result: Result<()>) -> ExitCode {
        self.flush();
        // A reader that stops early, as `head` does, is no failure.
        let failure = self.write_failure.take().filter(|failure| failure.kind() != io::ErrorKind::BrokenPipe);
        let written = failure.map_or(Ok(()), |failure| Err(error!(Io, "cannot write the result: {failure}")));
        let Err(refusal) = result.and(written) else { return ExitCode::SUCCESS };
        if !(self.reported_an_error && refusal.kind() == ErrorKind::BadData) {
            self.report(&Diagnostic::error("refused", Place::default(), refusal.message()));
        }
        ExitCode::from(exit_status(&refusal))
    }
}

/// 2 for bad usage, such as a missing file or options that conflict, and 1 for bad data.
fn exit_status(refusal: &Error) -> u8 {
    if matches!(refusal.kind(), ErrorKind::InvalidArgument | ErrorKind::NotFound) { 2 } else { 1 }
}

/// Escapes control characters, so that users' text cannot add lines or send escape sequences to the terminal.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().collect() } else { vec![letter] };
    text.chars().flat_map(shown).collect()
}

/// The `file:line:column: message` line that editors recognise, and under it the source line with a caret.
fn render(diagnostic: &Diagnostic) -> String {
    let headline = printable(&diagnostic.to_string());
    let place = &diagnostic.place;
    if place.excerpt.get(place.marked.clone()).is_none() || place.excerpt.is_empty() {
        return headline;
    }
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let caret = AnnotationKind::Primary.span(place.marked.clone());
    let snippet = Snippet::source(&place.excerpt).line_start(place.line as usize).annotation(caret);
    let excerpt = Renderer::styled().render(&[annotate_snippets::Group::with_level(level).element(snippet)]);
    format!("{headline}\n{excerpt}")
}
