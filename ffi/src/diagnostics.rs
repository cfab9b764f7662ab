//! Lists of the faults found in users' files.

use std::ffi::c_char;

use keel_core::base::{Diagnostic, Diagnostics, Severity};
use keel_core::{error, refuse};
use parking_lot::Mutex;

use crate::abi::{KeelStatus, Out, OutStruct, Outcome, Registry, TextBuffer, growable, guard};

/// A list of faults in data files. A call that reads files takes one, or zero, and replaces its
/// content with what it finds, whether it succeeds or not.
pub type KeelDiagnostics = u64;

static DIAGNOSTICS: Registry<Mutex<Diagnostics>> = Registry::new(0x01, "diagnostics list");

/// The result is still built.
pub const KEEL_SEVERITY_WARNING: u32 = 1;
/// Nothing is built.
pub const KEEL_SEVERITY_ERROR: u32 = 2;

/// All of a diagnostic on one line: `FILE:LINE:COLUMN: error: MESSAGE; did you mean ...?`.
pub const KEEL_DIAGNOSTIC_TEXT_FULL: u32 = 0;
/// The cause.
pub const KEEL_DIAGNOSTIC_TEXT_MESSAGE: u32 = 1;
/// The file.
pub const KEEL_DIAGNOSTIC_TEXT_FILE: u32 = 2;
/// A stable name for the kind of fault, such as `unknown-field`.
pub const KEEL_DIAGNOSTIC_TEXT_CODE: u32 = 3;
/// What the author probably meant to write, or nothing.
pub const KEEL_DIAGNOSTIC_TEXT_SUGGESTION: u32 = 4;
/// The line of the file, cut around the column if it is long.
pub const KEEL_DIAGNOSTIC_TEXT_EXCERPT: u32 = 5;

/// The numbers of one diagnostic; `keel_diagnostics_get_text` has its texts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelDiagnostic {
    /// `sizeof(KeelDiagnostic)`.
    pub struct_size: u32,
    /// A `KEEL_SEVERITY_*`.
    pub severity: u32,
    /// The line, from 1; zero if it is unknown.
    pub line: u32,
    /// The column in characters, from 1; zero if it is unknown.
    pub column: u32,
}
growable!(KeelDiagnostic);

/// Runs work that reads files, and leaves what it finds in the host's list, if it gave one.
pub(crate) fn collect_diagnostics<R>(
    list: KeelDiagnostics,
    work: impl FnOnce(&mut Diagnostics) -> Outcome<R>,
) -> Outcome<R> {
    let list = DIAGNOSTICS.optional(list)?;
    let mut found = Diagnostics::default();
    let result = work(&mut found);
    if let Some(list) = list {
        *list.lock() = found;
    }
    result
}

fn with_diagnostic(list: KeelDiagnostics, index: usize, body: impl FnOnce(&Diagnostic) -> Outcome) -> KeelStatus {
    DIAGNOSTICS.with(list, |list| {
        body(
            list.lock()
                .as_slice()
                .get(index)
                .ok_or_else(|| error!(NotFound, "there is no diagnostic at index {index}"))?,
        )
    })
}

/// Makes an empty list, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_diagnostics_create(diagnostics: *mut KeelDiagnostics) -> KeelStatus {
    guard(|| Out::new(diagnostics, "diagnostics")?.set(DIAGNOSTICS.insert(Mutex::default())?))
}

/// Destroys a list.
#[unsafe(no_mangle)]
pub extern "C" fn keel_diagnostics_destroy(diagnostics: KeelDiagnostics) -> KeelStatus {
    DIAGNOSTICS.destroy(diagnostics)
}

/// How many diagnostics the list holds, warnings included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_diagnostics_get_count(diagnostics: KeelDiagnostics, count: *mut usize) -> KeelStatus {
    DIAGNOSTICS.with(diagnostics, |list| Out::new(count, "count")?.set(list.lock().as_slice().len()))
}

/// The diagnostic at `index`. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_diagnostics_get(
    diagnostics: KeelDiagnostics,
    index: usize,
    diagnostic: *mut KeelDiagnostic,
) -> KeelStatus {
    with_diagnostic(diagnostics, index, |found| {
        OutStruct::new(diagnostic, "diagnostic")?.set(KeelDiagnostic {
            severity: if found.severity == Severity::Error { KEEL_SEVERITY_ERROR } else { KEEL_SEVERITY_WARNING },
            line: found.place.line,
            column: found.place.column,
            ..Default::default()
        })
    })
}

/// One `KEEL_DIAGNOSTIC_TEXT_*` of the diagnostic at `index`. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_diagnostics_get_text(
    diagnostics: KeelDiagnostics,
    index: usize,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_diagnostic(diagnostics, index, |found| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        match which {
            KEEL_DIAGNOSTIC_TEXT_FULL => buffer.set(&found.to_string()),
            KEEL_DIAGNOSTIC_TEXT_MESSAGE => buffer.set(&found.message),
            KEEL_DIAGNOSTIC_TEXT_FILE => buffer.set(&found.place.file),
            KEEL_DIAGNOSTIC_TEXT_CODE => buffer.set(found.code),
            KEEL_DIAGNOSTIC_TEXT_SUGGESTION => buffer.set(found.suggestion.as_deref().unwrap_or("")),
            KEEL_DIAGNOSTIC_TEXT_EXCERPT => buffer.set(&found.place.excerpt),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_DIAGNOSTIC_TEXT_*"),
        }
    })
}
