//! Knowledge: building it, reading it and asking where its values came from.

mod bulk;
mod layout;
mod names;
mod pipeline;
mod provenance;
mod values;

pub use bulk::*;
pub use layout::*;
pub use names::*;
pub use pipeline::*;
pub use provenance::*;
pub use values::*;

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use keel_core::knowledge::{ChangeKind, Knowledge};

use crate::abi::{Buffer, KeelStatus, Out, OutStruct, OutStructs, Recent, Registry, growable, guard, slice, text};

/// The resolved game database. It never changes, and any number of threads read it at once.
/// The ids of its beings, concepts, fields and values hold for this knowledge only.
pub type KeelKnowledge = u64;

pub(crate) static KNOWLEDGE: Registry<Arc<Knowledge>> = Registry::new(0x10, "knowledge");

thread_local! {
    static LAST_READ: Recent<Arc<Knowledge>> = const { Recent::new(None) };
}

/// The size of a knowledge. Each kind of id runs from 1 to its count.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelKnowledgeInfo {
    /// `sizeof(KeelKnowledgeInfo)`.
    pub struct_size: u32,
    /// Beings, numbered in the order that the sources first mention them.
    pub being_count: u32,
    /// Concepts.
    pub concept_count: u32,
    /// Aspects and the fields inside them.
    pub field_count: u32,
    /// Sources, numbered in the order that they applied.
    pub source_count: u32,
    /// Values that mods fight over; see `keel_knowledge_get_conflict`.
    pub conflict_count: u32,
}

/// Only the new knowledge has the being.
pub const KEEL_BEING_ADDED: u32 = 1;
/// Only the old knowledge has the being.
pub const KEEL_BEING_REMOVED: u32 = 2;
/// The being's name, concepts or values differ.
pub const KEEL_BEING_CHANGED: u32 = 3;

/// A being that differs between two knowledges.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelBeingChange {
    /// `sizeof(KeelBeingChange)`.
    pub struct_size: u32,
    /// `KEEL_BEING_ADDED`, `KEEL_BEING_REMOVED` or `KEEL_BEING_CHANGED`.
    pub kind: u32,
    /// Its id in the old knowledge, or zero.
    pub old_being: u32,
    /// Its id in the new knowledge, or zero.
    pub new_being: u32,
}
growable!(KeelKnowledgeInfo, KeelBeingChange);

/// Opens the bytes of a baked file, without parsing. The caller destroys the knowledge.
/// `KEEL_ERROR_CORRUPT` if they are damaged, `KEEL_ERROR_UNSUPPORTED_VERSION` if they come from a later version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_open_bytes(
    data: *const c_void,
    size: usize,
    knowledge: *mut KeelKnowledge,
) -> KeelStatus {
    guard(|| {
        let out = Out::new(knowledge, "knowledge")?;
        out.set(KNOWLEDGE.insert(Arc::new(Knowledge::open(slice(data.cast::<u8>(), size, "data")?)?))?)
    })
}

/// Like `keel_knowledge_open_bytes`, for a file. `KEEL_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_open_path(
    path: *const c_char,
    path_length: usize,
    knowledge: *mut KeelKnowledge,
) -> KeelStatus {
    guard(|| {
        let (path, out) = (text(path, path_length, "path")?, Out::new(knowledge, "knowledge")?);
        let opened = Knowledge::open(&keel_files::read(Path::new(path))?).map_err(|refusal| refusal.within(path))?;
        out.set(KNOWLEDGE.insert(Arc::new(opened))?)
    })
}

/// Writes the knowledge as the bytes of a baked file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_bake(
    knowledge: KeelKnowledge,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        Buffer::<u8>::new(buffer.cast(), capacity, needed)?.claim(knowledge.baked_len())?.copy(0, &knowledge.bake());
        Ok(())
    })
}

/// Destroys the handle. Whatever was made from the knowledge keeps it alive. Another thread that last read a number
/// by id from it keeps its memory until that thread reads again or ends.
#[unsafe(no_mangle)]
pub extern "C" fn keel_knowledge_destroy(knowledge: KeelKnowledge) -> KeelStatus {
    _ = LAST_READ.try_with(Recent::take);
    KNOWLEDGE.destroy(knowledge)
}

/// How much the knowledge holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_info(knowledge: KeelKnowledge, info: *mut KeelKnowledgeInfo) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        OutStruct::new(info, "info")?.set(KeelKnowledgeInfo {
            being_count: knowledge.being_count(),
            concept_count: knowledge.concept_count(),
            field_count: knowledge.field_count(),
            source_count: knowledge.sources().len() as u32,
            conflict_count: knowledge.conflict_count() as u32,
            ..Default::default()
        })
    })
}

/// A hash of all beings, their concepts and values, for players to compare before a match.
/// Blanks, comments, encodings and file names do not count; order does, since ids follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_hash(knowledge: KeelKnowledge, hash: *mut u64) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| Out::new(hash, "hash")?.set(knowledge.content_hash()))
}

/// The beings that differ from those of `old`, matched by name and `$renamedFrom`: the added and
/// changed, then the removed. A being that is not listed may still have a new id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_list_changes(
    knowledge: KeelKnowledge,
    old: KeelKnowledge,
    changes: *mut KeelBeingChange,
    capacity: usize,
    stride: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let out = OutStructs::new(changes, capacity, stride, needed, "changes")?;
        out.set_from(knowledge.changes_since(&*KNOWLEDGE.get(old)?).into_iter().map(|change| KeelBeingChange {
            kind: match change.kind {
                ChangeKind::Added => KEEL_BEING_ADDED,
                ChangeKind::Removed => KEEL_BEING_REMOVED,
                ChangeKind::Changed => KEEL_BEING_CHANGED,
            },
            old_being: change.old.0,
            new_being: change.new.0,
            ..Default::default()
        }))
    })
}
