//! Saves, snapshots and replays. `docs/saves.md` describes them.

use std::ffi::{c_char, c_void};
use std::io::Read;
use std::path::Path;

use keel_core::save::{self, FileKind, Header, SaveFile};
use keel_core::{error, refuse};

use super::{KeelWorld, bytes, with_world};
use crate::abi::{Buffer, KeelStatus, OutStruct, Outcome, TextBuffer, growable, guard, text};

/// Loads even if the file names content that is gone, which then becomes none or is left out.
pub const KEEL_LOAD_ACCEPT_LOSSES: u32 = 1;
/// The file is a replay, to be played.
pub const KEEL_LOAD_REPLAY: u32 = 2;

/// The name of the world.
pub const KEEL_SAVE_WORLD: u32 = 1;
/// The date, as the world's calendar wrote it.
pub const KEEL_SAVE_DATE: u32 = 2;
/// The host's note, which may hold any bytes.
pub const KEEL_SAVE_NOTE: u32 = 3;
/// The name of the mod at `index`, in load order.
pub const KEEL_SAVE_MOD_NAME: u32 = 4;
/// The version of the mod at `index`.
pub const KEEL_SAVE_MOD_VERSION: u32 = 5;

/// The numbers in the header of a save or a replay.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelSaveInfo {
    /// `sizeof(KeelSaveInfo)`.
    pub struct_size: u32,
    /// 1 for a replay.
    pub replay: u32,
    /// The version of the file format.
    pub format_version: u32,
    /// How many sources the world's knowledge had.
    pub mod_count: u32,
    /// The tick of the saved state, which is where a replay starts.
    pub tick: u64,
    /// The tick that a replay ends at. A save has its own.
    pub last_tick: u64,
    /// The world's hash at the end of `hashed_tick`.
    pub hash: u64,
    /// The last tick that was hashed before the saved state.
    pub hashed_tick: u64,
    /// The year of the saved state, counted through zero.
    pub year: i32,
    /// Its month, from 1.
    pub month: i32,
    /// Its day, from 1.
    pub day: i32,
    /// Its hour, from 0.
    pub hour: i32,
}
growable!(KeelSaveInfo);

/// Requests a save with a note of up to 16 MiB. It comes attached to `KEEL_STEP_SAVED`, for `keel_step_read` or
/// `keel_step_store`. Asked for in a tick, it is made when the tick has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save(world: KeelWorld, note: *const c_void, size: usize) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.save(world, bytes(note, size, "note")?)?))
}

/// As `keel_world_save`, but of the snapshot in a slot: the way to hand in a past tick for `keel_save_diff`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_save_snapshot(
    world: KeelWorld,
    slot: u32,
    note: *const c_void,
    size: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.save_snapshot(world, slot, bytes(note, size, "note")?)?))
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

/// Runs `then` on what `get` gives, with no lock held for either.
fn after<T>(get: impl FnOnce() -> Outcome<T>, then: impl FnOnce(T) -> KeelStatus) -> KeelStatus {
    let mut got = None;
    let status = guard(|| get().map(|value| got = Some(value)));
    got.map_or(status, then)
}

/// Requests the load of a save, or the playing of a replay; `flags` are `KEEL_LOAD_*`. The call refuses a damaged file
/// (`KEEL_ERROR_CORRUPT`), a newer one, one of the other kind (`KEEL_ERROR_WRONG_TYPE`) and, unless other requests
/// wait, one with losses (`KEEL_ERROR_MISSING_CONTENT`). Else `KEEL_STEP_LOADED` follows, or `KEEL_STEP_FAILED` with
/// the world as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_load(world: KeelWorld, data: *const c_void, size: usize, flags: u32) -> KeelStatus {
    after(|| bytes(data, size, "data"), |file| load(world, file, flags))
}

/// As `keel_world_load`, from a file. `KEEL_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_load_file(
    world: KeelWorld,
    path: *const c_char,
    path_length: usize,
    flags: u32,
) -> KeelStatus {
    after(|| Ok(keel_files::read(Path::new(text(path, path_length, "path")?))?), |file| load(world, &file, flags))
}

/// What a save or a replay names that the world now lacks, one a line. Nothing changes.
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
        out.set(&runtime.losses(world, bytes(data, size, "data")?)?.lines())
    })
}

/// Requests a snapshot in memory, in place of what the slot (1 to 4,096) held. `KEEL_STEP_SNAPSHOT_TAKEN` follows.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_snapshot(world: KeelWorld, slot: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.snapshot(world, slot)?))
}

/// Requests a rollback to a snapshot, waiting commands included. `KEEL_STEP_RESTORED` follows.
/// `KEEL_ERROR_NOT_FOUND` if the slot is empty.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_restore(world: KeelWorld, slot: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.restore(world, slot)?))
}

/// Requests that a replay be recorded from here on, with a note for its header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_record(world: KeelWorld, note: *const c_void, size: usize) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.record(world, bytes(note, size, "note")?)?))
}

/// Requests the end of a recording, whose replay comes attached to `KEEL_STEP_RECORDED`, or of the playing of a replay,
/// so that the game can be taken over from there. With neither going on it does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_end_replay(world: KeelWorld) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.end_replay(world)?))
}

/// Reads only as much of a file as `keel_save_get_info` and `keel_save_get_text` need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_read_header(
    path: *const c_char,
    path_length: usize,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| {
        let (path, out) = (text(path, path_length, "path")?, Buffer::new(buffer.cast(), capacity, needed)?);
        let unreadable = |cause: std::io::Error| error!(Io, "cannot read {path}: {cause}");
        let (file, mut start) = (std::fs::File::open(path).map_err(unreadable)?, Vec::new());
        (&file).take(save::PREFIX_SIZE as u64).read_to_end(&mut start).map_err(unreadable)?;
        file.take((save::header_size(&start)? - start.len()) as u64).read_to_end(&mut start).map_err(unreadable)?;
        Header::read(&start)?;
        out.set(&start)
    })
}

/// The numbers in the header of a save or a replay. `data` need not go on past the header, which has its own checksum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_get_info(data: *const c_void, size: usize, info: *mut KeelSaveInfo) -> KeelStatus {
    guard(|| {
        let header = Header::read(bytes(data, size, "data")?)?;
        OutStruct::new(info, "info")?.set(KeelSaveInfo {
            replay: (header.kind == FileKind::Replay).into(),
            format_version: header.format_version,
            mod_count: header.mods.len() as u32,
            tick: header.tick,
            last_tick: header.last_tick,
            hash: header.hash.hash,
            hashed_tick: header.hash.tick,
            year: header.date.year,
            month: header.date.month,
            day: header.date.day,
            hour: header.date.hour,
            ..Default::default()
        })
    })
}

/// A text in the header of a save or a replay. `which` is a `KEEL_SAVE_*`, and `index` is zero but for a mod.
/// `KEEL_ERROR_NOT_FOUND` for an index past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_get_text(
    data: *const c_void,
    size: usize,
    which: u32,
    index: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| {
        let header = Header::read(bytes(data, size, "data")?)?;
        let (source, only) = (header.mods.get(index as usize), (index == 0).then_some(&header));
        let found = match which {
            KEEL_SAVE_WORLD => only.map(|header| header.world.as_bytes()),
            KEEL_SAVE_DATE => only.map(|header| header.date_text.as_bytes()),
            KEEL_SAVE_NOTE => only.map(|header| &*header.note),
            KEEL_SAVE_MOD_NAME => source.map(|source| source.name.as_bytes()),
            KEEL_SAVE_MOD_VERSION => source.map(|source| source.version.as_bytes()),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_SAVE_*"),
        };
        let found = found.ok_or_else(|| error!(NotFound, "the header has no such text at index {index}"))?;
        // A note need not be UTF-8, so the rule for texts is followed by hand.
        let room = Buffer::<u8>::new(buffer.cast(), capacity, std::ptr::null_mut())?;
        crate::abi::Out::optional(needed).set(found.len())?;
        room.set(&[found, &[0]].concat())
    })
}

/// Where two saves or replays first differ, such as `armies.columns.men[17] (row 20): 3 against 4`. The text is
/// empty if they hold the same game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_diff(
    left: *const c_void,
    left_size: usize,
    right: *const c_void,
    right_size: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| {
        let open = |data, size, name| -> Outcome<_> {
            Ok(SaveFile::open(bytes(data, size, name)?).map_err(|cause| cause.within(name))?)
        };
        let found = save::diff(&open(left, left_size, "left")?, &open(right, right_size, "right")?)?;
        TextBuffer::new(buffer, capacity, needed)?.set(&found.map_or_else(String::new, |found| found.to_string()))
    })
}
