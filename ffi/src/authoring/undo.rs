//! Undo and redo over JSON snapshots.

use std::ffi::c_char;

use keel_core::authoring::UndoHistory;
use keel_core::error;
use parking_lot::Mutex;

use crate::abi::{KeelStatus, Out, OutStruct, Registry, TextBuffer, growable, guard, read_struct, text};

/// Snapshots of one model, of which one is current. Push the model when it opens and after each edit.
pub type KeelUndo = u64;

static HISTORIES: Registry<Mutex<UndoHistory>> = Registry::new(0x72, "undo history");

/// When a history forgets its oldest snapshots.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelUndoOptions {
    /// `sizeof(KeelUndoOptions)`.
    pub struct_size: u32,
    /// The most steps that can be undone; by default 100.
    pub max_steps: u32,
    /// The most bytes in all snapshots; by default 64 MiB.
    pub max_bytes: u64,
}
growable!(KeelUndoOptions);

/// How a history stands.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelUndoInfo {
    /// `sizeof(KeelUndoInfo)`.
    pub struct_size: u32,
    /// The snapshots, the current one included.
    pub snapshot_count: u32,
    /// The steps that can be undone.
    pub undo_count: u32,
    /// The steps that can be redone.
    pub redo_count: u32,
    /// The size of all snapshots.
    pub bytes: u64,
}
growable!(KeelUndoInfo);

/// Makes an empty history, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_undo_create(options: *const KeelUndoOptions, undo: *mut KeelUndo) -> KeelStatus {
    guard(|| {
        let (out, options) = (Out::new(undo, "undo")?, read_struct(options, "options")?);
        let most_bytes = usize::try_from(options.max_bytes).unwrap_or(usize::MAX);
        out.set(HISTORIES.insert(Mutex::new(UndoHistory::new(options.max_steps as usize, most_bytes)))?)
    })
}

/// Destroys a history.
#[unsafe(no_mangle)]
pub extern "C" fn keel_undo_destroy(undo: KeelUndo) -> KeelStatus {
    HISTORIES.destroy(undo)
}

/// Makes a copy of the JSON text current, and forgets what could be redone, unless that text is current already.
/// `KEEL_ERROR_BAD_DATA` if it is not JSON, `KEEL_ERROR_LIMIT_EXCEEDED` if it is larger than the history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_undo_push(undo: KeelUndo, json: *const c_char, json_length: usize) -> KeelStatus {
    HISTORIES.with(undo, |history| Ok(history.lock().push(text(json, json_length, "json")?.as_bytes()).map(drop)?))
}

/// Makes the snapshot before the current one current. `KEEL_ERROR_WRONG_STATE` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn keel_undo_step_back(undo: KeelUndo) -> KeelStatus {
    HISTORIES.with(undo, |history| Ok(history.lock().undo().map(drop)?))
}

/// Makes the snapshot after the current one current. `KEEL_ERROR_WRONG_STATE` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn keel_undo_step_forward(undo: KeelUndo) -> KeelStatus {
    HISTORIES.with(undo, |history| Ok(history.lock().redo().map(drop)?))
}

/// The current snapshot, byte for byte. `KEEL_ERROR_WRONG_STATE` if the history is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_undo_get_snapshot(
    undo: KeelUndo,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    HISTORIES.with(undo, |history| {
        let history = history.lock();
        let snapshot = history.current().ok_or_else(|| error!(WrongState, "the undo history is empty"))?;
        TextBuffer::new(buffer, capacity, needed)?.set(&String::from_utf8_lossy(snapshot))
    })
}

/// How a history stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_undo_get_info(undo: KeelUndo, info: *mut KeelUndoInfo) -> KeelStatus {
    HISTORIES.with(undo, |history| {
        let history = history.lock();
        let (undo_count, redo_count) = (history.undo_count() as u32, history.redo_count() as u32);
        OutStruct::new(info, "info")?.set(KeelUndoInfo {
            snapshot_count: (undo_count + redo_count).saturating_add(history.current().is_some().into()),
            undo_count,
            redo_count,
            bytes: history.bytes() as u64,
            ..Default::default()
        })
    })
}

/// Forgets every snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn keel_undo_clear(undo: KeelUndo) -> KeelStatus {
    HISTORIES.with(undo, |history| {
        history.lock().clear();
        Ok(())
    })
}
