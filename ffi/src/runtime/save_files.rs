//! Looking into saves and replays, with no world.

use std::ffi::{c_char, c_void};
use std::io::Read;

use keel_core::save::{self, FileKind, Header, SaveFile};
use keel_core::{error, refuse};

use crate::abi::{Buffer, KeelStatus, OutStruct, Outcome, TextBuffer, bytes, growable, guard, text};

/// The name of the world.
pub const KEEL_SAVE_TEXT_WORLD: u32 = 0;
/// The date, as the world's calendar wrote it.
pub const KEEL_SAVE_TEXT_DATE: u32 = 1;
/// The name of the mod at `index`, in load order.
pub const KEEL_SAVE_TEXT_MOD_NAME: u32 = 2;
/// The version of the mod at `index`.
pub const KEEL_SAVE_TEXT_MOD_VERSION: u32 = 3;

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

/// Reads only as much of a file as the `keel_save_get_*` calls need.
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

/// A text in the header of a save or a replay. `which` is a `KEEL_SAVE_TEXT_*`, and `index` is zero but for a mod.
/// `KEEL_ERROR_NOT_FOUND` for an index past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_get_text(
    data: *const c_void,
    size: usize,
    which: u32,
    index: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| {
        let header = Header::read(bytes(data, size, "data")?)?;
        let (source, only) = (header.mods.get(index), (index == 0).then_some(&header));
        let found = match which {
            KEEL_SAVE_TEXT_WORLD => only.map(|header| &header.world),
            KEEL_SAVE_TEXT_DATE => only.map(|header| &header.date_text),
            KEEL_SAVE_TEXT_MOD_NAME => source.map(|source| &source.name),
            KEEL_SAVE_TEXT_MOD_VERSION => source.map(|source| &source.version),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_SAVE_TEXT_*"),
        };
        let found = found.ok_or_else(|| error!(NotFound, "the header has no such text at index {index}"))?;
        TextBuffer::new(buffer, capacity, needed)?.set(found)
    })
}

/// The bytes of the host's note in the header of a save or a replay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_save_get_note(
    data: *const c_void,
    size: usize,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| Buffer::new(buffer.cast(), capacity, needed)?.set(&Header::read(bytes(data, size, "data")?)?.note))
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
