//! A tool's settings file.

use std::ffi::{c_char, c_void};

use keel_core::authoring::document::JsonPath;
use keel_core::authoring::json::Json;
use keel_core::authoring::{Delivery, Location, Settings};
use keel_core::refuse;
use keel_files::Project;
use parking_lot::Mutex;

use super::{json, optional_json};
use crate::abi::{
    KeelStatus, Out, Registry, TextBuffer, flag, growable, guard, optional_text, read_struct, slice, text,
};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};

/// Describes one type of settings: a JSON object in a file of a project. It keeps no value.
pub type KeelSettings = u64;

pub(super) static SETTINGS: Registry<Mutex<(Project, Settings)>> = Registry::new(0x70, "settings");

/// `ProjectSettings/NAME.json`.
pub const KEEL_LOCATION_PROJECT_SETTINGS: u32 = 0;
/// `Project/NAME/NAME.json`.
pub const KEEL_LOCATION_PROJECT_FOLDER: u32 = 1;
/// Anywhere among the assets. It starts as `NAME.json` in the asset folder, and is then found by its asset id.
pub const KEEL_LOCATION_ASSET: u32 = 2;

/// The file's path from the project's root.
pub const KEEL_SETTINGS_TEXT_PATH: u32 = 0;
/// The asset id that `keel_settings_set_asset` last recorded, in any process; or nothing.
pub const KEEL_SETTINGS_TEXT_ASSET_ID: u32 = 1;

/// Where settings live, and what they are without a file.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelSettingsOptions {
    /// `sizeof(KeelSettingsOptions)`.
    pub struct_size: u32,
    /// A `KEEL_LOCATION_*`.
    pub location: u32,
    /// A flag: the running game reads them too, from a copy that the generators make.
    pub delivered: u32,
    /// Zero.
    pub reserved: u32,
    /// The project's root folder; by default the working directory.
    pub root: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub root_length: usize,
    /// Where an asset starts, from the root; by default `Assets/Settings`.
    pub asset_folder: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub asset_folder_length: usize,
    /// A JSON object that fills in what the file lacks, and says of what type each value is; by default `{}`.
    pub defaults: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub defaults_length: usize,
}
growable!(KeelSettingsOptions: reserved);

/// Describes settings, without touching a file. The caller destroys the result. `KEEL_ERROR_INVALID_ARGUMENT` for a
/// name that could not be a file's; `KEEL_ERROR_BAD_DATA` or `KEEL_ERROR_WRONG_TYPE` if the defaults are no object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_create(
    name: *const c_char,
    name_length: usize,
    options: *const KeelSettingsOptions,
    settings: *mut KeelSettings,
) -> KeelStatus {
    guard(|| {
        let (out, options) = (Out::new(settings, "settings")?, read_struct(options, "options")?);
        let folder = optional_text(options.asset_folder, options.asset_folder_length, "asset_folder")?;
        let location = match options.location {
            KEEL_LOCATION_PROJECT_SETTINGS => Location::ProjectSettings,
            KEEL_LOCATION_PROJECT_FOLDER => Location::ProjectFolder,
            KEEL_LOCATION_ASSET => Location::Asset { folder: folder.unwrap_or("Assets/Settings").to_owned() },
            other => refuse!(InvalidArgument, "{other} is no KEEL_LOCATION_*"),
        };
        let delivery = if flag(options.delivered) { Delivery::Runtime } else { Delivery::BuildOnly };
        let defaults = optional_json(options.defaults, options.defaults_length, "defaults")?;
        let defaults = defaults.unwrap_or(Json::Object(Vec::new()));
        let described = Settings::new(text(name, name_length, "name")?, location, delivery, defaults)?;
        let project = Project::new(optional_text(options.root, options.root_length, "root")?.unwrap_or("."));
        out.set(SETTINGS.insert(Mutex::new((project, described)))?)
    })
}

/// Destroys the description. The file stays.
#[unsafe(no_mangle)]
pub extern "C" fn keel_settings_destroy(settings: KeelSettings) -> KeelStatus {
    SETTINGS.destroy(settings)
}

/// One `KEEL_SETTINGS_TEXT_*`. `KEEL_ERROR_WRONG_STATE` for the asset id of settings that are no asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_get_text(
    settings: KeelSettings,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let ((project, settings), buffer) = (&*held.lock(), TextBuffer::new(buffer, capacity, needed)?);
        match which {
            KEEL_SETTINGS_TEXT_PATH => buffer.set(settings.path()),
            KEEL_SETTINGS_TEXT_ASSET_ID => buffer.set(&settings.asset_id(project)?.unwrap_or_default()),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_SETTINGS_TEXT_*"),
        }
    })
}

/// Says where the engine has the file now; an empty `path` means where it started. An `id` that is not empty is
/// recorded in the project, for the host to look up after a move. `KEEL_ERROR_WRONG_STATE` if it is no asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_set_asset(
    settings: KeelSettings,
    path: *const c_char,
    path_length: usize,
    id: *const c_char,
    id_length: usize,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let (project, settings) = &mut *held.lock();
        let mut moved = settings.clone();
        moved.set_asset_path(optional_text(path, path_length, "path")?)?;
        optional_text(id, id_length, "id")?.map_or(Ok(()), |id| moved.remember_asset_id(project, id))?;
        *settings = moved;
        Ok(())
    })
}

/// The file's value over the defaults, with its unknown keys, as strict JSON. With no file, it is the defaults.
/// `KEEL_ERROR_BAD_DATA` for a damaged file, `KEEL_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_load(
    settings: KeelSettings,
    diagnostics: KeelDiagnostics,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let ((project, settings), buffer) = (&*held.lock(), TextBuffer::new(buffer, capacity, needed)?);
        collect_diagnostics(diagnostics, |found| buffer.set(&settings.load(project, found)?.to_string()))
    })
}

/// Like `keel_settings_load`, from the bytes of the file or of its delivered copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_load_bytes(
    settings: KeelSettings,
    data: *const c_void,
    size: usize,
    diagnostics: KeelDiagnostics,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let (bytes, buffer) = (slice(data.cast::<u8>(), size, "data")?, TextBuffer::new(buffer, capacity, needed)?);
        collect_diagnostics(diagnostics, |found| buffer.set(&held.lock().1.read(bytes, found)?.to_string()))
    })
}

/// Writes what the JSON object `value` changes, atomically, and keeps the rest of the file with its comments.
/// `seen`, which may be empty, is the loaded value as far as the caller understands it: a key that is in `seen` and
/// not in `value` is removed, and any other stays. `KEEL_ERROR_BAD_DATA` for a damaged file, which is left alone;
/// `KEEL_ERROR_WRONG_TYPE` for a value of another type than its default; `KEEL_ERROR_IO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_save(
    settings: KeelSettings,
    value: *const c_char,
    value_length: usize,
    seen: *const c_char,
    seen_length: usize,
    diagnostics: KeelDiagnostics,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let (value, seen) = (json(value, value_length, "value")?, optional_json(seen, seen_length, "seen")?);
        let (project, settings) = &mut *held.lock();
        collect_diagnostics(diagnostics, |found| Ok(settings.save(project, &value, seen.as_ref(), found).map(drop)?))
    })
}

/// Reports a loaded value that the host cannot use, named by a JSON Pointer such as `/Waves/0/Count`. It gives
/// `KEEL_ERROR_BAD_DATA`, and an error with `message` at that value's line in the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_settings_reject(
    settings: KeelSettings,
    pointer: *const c_char,
    pointer_length: usize,
    message: *const c_char,
    message_length: usize,
    diagnostics: KeelDiagnostics,
) -> KeelStatus {
    SETTINGS.with(settings, |held| {
        let path = JsonPath::from_pointer(text(pointer, pointer_length, "pointer")?);
        let ((project, settings), message) = (&*held.lock(), text(message, message_length, "message")?);
        collect_diagnostics(diagnostics, |found| {
            found.push(settings.fault(project, &path, message)?);
            Ok(found.refuse_on_error()?)
        })
    })
}
