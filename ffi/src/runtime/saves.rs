//! Saves, snapshots and replays. `docs/saves.md` describes them.

use std::ffi::{c_char, c_void};
use std::path::Path;

use keel_core::refuse;

use super::{KeelWorld, after, with_world};
use crate::abi::{KeelStatus, Outcome, TextBuffer, bytes, text};

/// Loads even if the file names content that is gone, which then becomes none or is left out.
pub const KEEL_LOAD_ACCEPT_LOSSES: u32 = 1;
/// The file is a replay, to be played.
pub const KEEL_LOAD_REPLAY: u32 = 2;

/// Requests a save with a note of up to 16 MiB. It comes attached to `KEEL_STEP_SAVED`, for `keel_step_read` or
/// `keel_step_store`. Asked for in a tick, it is made when the tick has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save(world: KeelWorld, note: *const c_void, note_size: usize) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.save(world, bytes(note, note_size, "note")?)?))
}

/// As `keel_world_save`, but of the snapshot in a slot: the way to hand in a past tick for `keel_save_diff`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save_snapshot(
    world: KeelWorld,
    slot: u32,
    note: *const c_void,
    note_size: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.save_snapshot(world, slot, bytes(note, note_size, "note")?)?))
}

/// Requests a save to a file, whole or not at all: after a crash it is the old file or the new one. `slot` is a
/// snapshot to save, or zero for the present. `KEEL_STEP_SAVED` follows once the file has been written, or else
/// `KEEL_STEP_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save_path(
    world: KeelWorld,
    path: *const c_char,
    path_length: usize,
    slot: u32,
    note: *const c_void,
    note_size: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let (path, note) = (file_path(path, path_length)?, bytes(note, note_size, "note")?);
        Ok(runtime.save_to(world, path, (slot != 0).then_some(slot), note)?)
    })
}

unsafe fn file_path<'a>(path: *const c_char, path_length: usize) -> Outcome<&'a str> {
    match text(path, path_length, "path")? {
        "" => refuse!(Io, "cannot write a file with an empty path"),
        path => Ok(path),
    }
}

fn load(world: KeelWorld, file: &[u8], flags: u32) -> KeelStatus {
    with_world(world, |runtime, world| {
        let accept_losses = flags & KEEL_LOAD_ACCEPT_LOSSES != 0;
        match flags & !KEEL_LOAD_ACCEPT_LOSSES {
            0 => Ok(runtime.load(world, file, accept_losses)?),
            KEEL_LOAD_REPLAY => Ok(runtime.play(world, file, accept_losses)?),
            _ => refuse!(InvalidArgument, "the flags {flags:#x} hold one that is no KEEL_LOAD_*"),
        }
    })
}

/// Requests the load of a save, or the playing of a replay; `flags` are `KEEL_LOAD_*`. The call refuses a damaged file
/// (`KEEL_ERROR_CORRUPT`), a newer one, one of the other kind (`KEEL_ERROR_WRONG_TYPE`) and, unless other requests
/// wait, one with losses (`KEEL_ERROR_MISSING_CONTENT`). That status also refuses a replay that was made with other
/// data, and the sentence names the mods. Else `KEEL_STEP_LOADED` follows, or `KEEL_STEP_FAILED` with the world as
/// it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_load_bytes(
    world: KeelWorld,
    data: *const c_void,
    size: usize,
    flags: u32,
) -> KeelStatus {
    after(|| bytes(data, size, "data"), |file| load(world, file, flags))
}

/// As `keel_world_load_bytes`, from a file. `KEEL_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_load_path(
    world: KeelWorld,
    path: *const c_char,
    path_length: usize,
    flags: u32,
) -> KeelStatus {
    after(|| Ok(keel_files::read(Path::new(text(path, path_length, "path")?))?), |file| load(world, &file, flags))
}

/// What a save or a replay names that the world now lacks, one a line, or else whatever would stop its load. Only a
/// damaged or newer file is refused. Nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_losses(
    world: KeelWorld,
    data: *const c_void,
    size: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let out = TextBuffer::new(buffer, capacity, needed)?;
        out.set(&lines(&runtime.losses(world, bytes(data, size, "data")?)?.0))
    })
}

/// What the world has that a save or a replay lacks, such as provinces, countries, columns, parts and subsystems, one
/// a line. A load leaves these as a new game has them. Nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_additions(
    world: KeelWorld,
    data: *const c_void,
    size: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let out = TextBuffer::new(buffer, capacity, needed)?;
        out.set(&lines(&runtime.losses(world, bytes(data, size, "data")?)?.1))
    })
}

/// How the world's data differs from what a save or a replay was made with: a line for each mod that is new, gone,
/// changed or moved. The text is empty if the data gives the same game. `data` need not go on past the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_data_changes(
    world: KeelWorld,
    data: *const c_void,
    size: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let out = TextBuffer::new(buffer, capacity, needed)?;
        out.set(&lines(&runtime.data_changes(world, bytes(data, size, "data")?)?))
    })
}

pub(super) fn lines(items: &[String]) -> String {
    items.iter().map(|item| item.replace(['\n', '\r'], " ") + "\n").collect()
}

/// Requests a snapshot in memory, in place of what the slot (1 to 4,096) held. `KEEL_STEP_SNAPSHOT_TAKEN` follows.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_snapshot(world: KeelWorld, slot: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.snapshot(world, slot)?))
}

/// Requests a rollback to a snapshot, waiting commands included. `KEEL_STEP_RESTORED` follows.
/// `KEEL_ERROR_NOT_FOUND` if the slot is empty. If a subsystem fails to load, `KEEL_STEP_FAILED` follows and the world
/// is `torn`.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_restore(world: KeelWorld, slot: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.restore(world, slot)?))
}

/// Requests that a replay be recorded from here on, with a note for its header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_record(world: KeelWorld, note: *const c_void, note_size: usize) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.record(world, bytes(note, note_size, "note")?)?))
}

/// Requests the end of a recording, whose replay comes attached to `KEEL_STEP_RECORDED`, or of the playing of a replay,
/// so that the game can be taken over from there. With neither going on it does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_end_replay(world: KeelWorld) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.end_replay(world)?))
}

/// Requests the end of a recording, and that its replay be written to a file, whole or not at all.
/// `KEEL_STEP_RECORDED` follows once it has been, or else `KEEL_STEP_FAILED`, and then the recording goes on.
/// `KEEL_ERROR_WRONG_STATE` unless a replay is being recorded, or a request for that waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save_recording(
    world: KeelWorld,
    path: *const c_char,
    path_length: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.end_recording(world, file_path(path, path_length)?)?))
}
