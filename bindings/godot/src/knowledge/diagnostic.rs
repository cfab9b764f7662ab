use godot::prelude::*;
use keel_core::base::{self, Diagnostic, Diagnostics};

use crate::bridge::{refusal, text};
use crate::enums::diagnostic::Severity;

/// How many diagnostics of one build go to the log.
const MOST_LOGGED: usize = 50;

/// One fault in a data file. It prints as `FILE:LINE:COLUMN: severity: message`.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelDiagnostic {
    /// Whether it stops the build.
    #[var(no_set)]
    severity: Severity,
    /// A stable name for the kind of fault, such as `unknown-field`.
    #[var(no_set)]
    code: StringName,
    /// The cause.
    #[var(no_set)]
    message: GString,
    /// The file's path.
    #[var(no_set)]
    file: GString,
    /// The line, from 1, or 0 if it is unknown.
    #[var(no_set)]
    line: i64,
    /// The column, from 1, or 0 if it is unknown.
    #[var(no_set)]
    column: i64,
    /// The name that was probably meant, or nothing.
    #[var(no_set)]
    suggestion: GString,
    whole: GString,
}

#[godot_api]
impl IRefCounted for KeelDiagnostic {
    fn to_string(&self) -> GString {
        self.whole.clone()
    }
}

pub fn wrap_diagnostics(diagnostics: &Diagnostics) -> Array<Gd<KeelDiagnostic>> {
    let wrap = |one: &Diagnostic| {
        Gd::from_object(KeelDiagnostic {
            severity: Severity::of(one.severity),
            code: one.code.into(),
            message: text(&one.message),
            file: text(&one.place.file),
            line: one.place.line.into(),
            column: one.place.column.into(),
            suggestion: text(one.suggestion.as_deref().unwrap_or_default()),
            whole: text(one.to_string()),
        })
    };
    diagnostics.as_slice().iter().map(wrap).collect()
}

/// Logs all but the first error, which the refusal of the call quotes.
pub fn log_diagnostics(diagnostics: &Diagnostics) {
    let all = diagnostics.as_slice();
    let quoted = all.iter().position(|one| one.severity == base::Severity::Error);
    for (_, one) in all.iter().enumerate().take(MOST_LOGGED).filter(|(index, _)| Some(*index) != quoted) {
        match one.severity {
            base::Severity::Warning => refusal::log_warning(one),
            base::Severity::Error => refusal::log_error(one),
        }
    }
    if all.len() > MOST_LOGGED {
        refusal::log_warning(format!("{} more diagnostics are not shown", all.len() - MOST_LOGGED));
    }
}
