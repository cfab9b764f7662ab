use std::ffi::c_char;

use keel_core::base::{BeingId, Result};
use keel_core::knowledge::{Action, Conflict, FieldId, Knowledge, Origin};
use keel_core::{error, refuse};

use super::{KNOWLEDGE, KeelKnowledge};
use crate::abi::{KeelStatus, OutStruct, OutStructs, Outcome, TextBuffer, flag, growable};

/// A value was given.
pub const KEEL_ORIGIN_SET: u32 = 1;
/// The schema's default was taken.
pub const KEEL_ORIGIN_DEFAULT: u32 = 2;
/// `$mul`.
pub const KEEL_ORIGIN_MUL: u32 = 3;
/// `$add`.
pub const KEEL_ORIGIN_ADD: u32 = 4;
/// `$remove`.
pub const KEEL_ORIGIN_REMOVE: u32 = 5;
/// `$append`, or a list under the `fieldPatch` policy.
pub const KEEL_ORIGIN_APPEND: u32 = 6;
/// `null`.
pub const KEEL_ORIGIN_UNSET: u32 = 7;
/// `$$patch`.
pub const KEEL_ORIGIN_PATCH: u32 = 8;

/// The file.
pub const KEEL_ORIGIN_TEXT_FILE: u32 = 0;
/// The name of the source; nothing for the host's schema.
pub const KEEL_ORIGIN_TEXT_SOURCE: u32 = 1;
/// The being in whose text it stands: an ancestor if the value is inherited, nothing in a schema.
pub const KEEL_ORIGIN_TEXT_BEING: u32 = 2;
/// Of an origin, the value after it, in short. Of a conflict, the field's dotted path.
pub const KEEL_ORIGIN_TEXT_SUBJECT: u32 = 3;

/// One thing that happened to a value; `keel_knowledge_get_origin_text` has its texts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelOrigin {
    /// `sizeof(KeelOrigin)`.
    pub struct_size: u32,
    /// A `KEEL_ORIGIN_SET` to `KEEL_ORIGIN_PATCH`.
    pub action: u32,
    /// The line, from 1; zero if it is unknown.
    pub line: u32,
    /// The column in characters, from 1; zero if it is unknown.
    pub column: u32,
}

/// A value that one mod wrote and a later one threw away, without depending on it.
/// `keel_knowledge_get_conflict_text` has its texts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelConflict {
    /// `sizeof(KeelConflict)`.
    pub struct_size: u32,
    /// The line of the earlier mod's value.
    pub loser_line: u32,
    /// Its column.
    pub loser_column: u32,
    /// The line of the later mod's value.
    pub winner_line: u32,
    /// Its column.
    pub winner_column: u32,
}
growable!(KeelOrigin, KeelConflict);

fn write_text(buffer: TextBuffer<'_>, which: u32, origin: &Origin<'_>, subject: &str) -> Outcome {
    buffer.set(match which {
        KEEL_ORIGIN_TEXT_FILE => &origin.place.file,
        KEEL_ORIGIN_TEXT_SOURCE => origin.source,
        KEEL_ORIGIN_TEXT_BEING => origin.being,
        KEEL_ORIGIN_TEXT_SUBJECT => subject,
        _ => refuse!(InvalidArgument, "{which} is no KEEL_ORIGIN_TEXT_*"),
    })
}

fn conflict_at(knowledge: &Knowledge, index: usize) -> Result<Conflict<'_>> {
    knowledge.conflict(index).ok_or_else(|| error!(NotFound, "there is no conflict at index {index}"))
}

/// What shaped a being's field, first to last. If it was removed, the last origin says by whom.
/// `KEEL_ERROR_NOT_FOUND` if the being never had it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_origins(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    origins: *mut KeelOrigin,
    capacity: usize,
    stride: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let out = OutStructs::new(origins, capacity, stride, needed, "origins")?;
        out.set_from(knowledge.explain(BeingId(being), FieldId(field))?.into_iter().map(|step| KeelOrigin {
            action: match step.action {
                Action::Set => KEEL_ORIGIN_SET,
                Action::Default => KEEL_ORIGIN_DEFAULT,
                Action::Mul => KEEL_ORIGIN_MUL,
                Action::Add => KEEL_ORIGIN_ADD,
                Action::Remove => KEEL_ORIGIN_REMOVE,
                Action::Append => KEEL_ORIGIN_APPEND,
                Action::Unset => KEEL_ORIGIN_UNSET,
                Action::Patch => KEEL_ORIGIN_PATCH,
            },
            line: step.origin.place.line,
            column: step.origin.place.column,
            ..Default::default()
        }))
    })
}

/// One `KEEL_ORIGIN_TEXT_*` of the origin at `index` of a being's field. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_origin_text(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    index: usize,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let steps = knowledge.explain(BeingId(being), FieldId(field))?;
        let step = steps.get(index).ok_or_else(|| error!(NotFound, "there is no origin at index {index}"))?;
        write_text(TextBuffer::new(buffer, capacity, needed)?, which, &step.origin, &step.result)
    })
}

/// The conflict at `index`. Every source but the first counts as a mod. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_conflict(
    knowledge: KeelKnowledge,
    index: usize,
    conflict: *mut KeelConflict,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let Conflict { loser, winner, .. } = conflict_at(knowledge, index)?;
        OutStruct::new(conflict, "conflict")?.set(KeelConflict {
            loser_line: loser.place.line,
            loser_column: loser.place.column,
            winner_line: winner.place.line,
            winner_column: winner.place.column,
            ..Default::default()
        })
    })
}

/// One `KEEL_ORIGIN_TEXT_*` of the conflict at `index`: of its winner if the flag `of_winner` is set,
/// else of its loser. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_conflict_text(
    knowledge: KeelKnowledge,
    index: usize,
    of_winner: u32,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let conflict = conflict_at(knowledge, index)?;
        let side = if flag(of_winner) { &conflict.winner } else { &conflict.loser };
        write_text(TextBuffer::new(buffer, capacity, needed)?, which, side, conflict.field)
    })
}
