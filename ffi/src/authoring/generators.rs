//! The tools that make files before a build.

use std::ffi::{c_char, c_void};

use keel_core::authoring::generators::{Descriptor, GeneratorRun, Generators, Work};
use keel_core::base::{Diagnostic, Place};
use keel_core::{error, refuse};
use keel_files::Project;
use parking_lot::Mutex;

use super::json;
use super::settings::{KeelSettings, SETTINGS};
use crate::abi::{
    KeelStatus, Out, Outcome, Registry, TextBuffer, flag, growable, guard, lines, optional_text, read_struct, slice,
    text,
};
use crate::diagnostics::{KEEL_SEVERITY_ERROR, KEEL_SEVERITY_WARNING, KeelDiagnostics, collect_diagnostics};

/// The generators of one project. What is stale is recorded in the project, so a registry is cheap to make anew.
pub type KeelGenerators = u64;

static GENERATORS: Registry<Mutex<(Project, Generators)>> = Registry::new(0x71, "generator registry");

/// Where a registry reads and writes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelProjectOptions {
    /// `sizeof(KeelProjectOptions)`.
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// The project's root folder; by default the working directory.
    pub root: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub root_length: usize,
    /// A cache that version control ignores, from the root; by default `.keel`.
    pub stamp_folder: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub stamp_folder_length: usize,
    /// A folder that ships with the game, which gets `NAME.json` for delivered settings; by default `Delivered`.
    pub delivery_folder: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub delivery_folder_length: usize,
}
growable!(KeelProjectOptions: reserved);

/// What a generator declares.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelGeneratorOptions {
    /// `sizeof(KeelGeneratorOptions)`.
    pub struct_size: u32,
    /// A flag: it has no step, and its settings are only checked and delivered.
    pub settings_only: u32,
    /// Its settings, or zero. They are copied, so set an asset's path first.
    pub settings: KeelSettings,
    /// Any text that changes when it would write something else.
    pub version: *const c_char,
    /// Its length in bytes, or `KEEL_NUL_TERMINATED`.
    pub version_length: usize,
    /// The files and folders that it reads, one a line.
    pub inputs: *const c_char,
    /// Their length in bytes, or `KEEL_NUL_TERMINATED`.
    pub inputs_length: usize,
    /// The generators whose outputs or metadata it reads, one a line. They run first.
    pub after: *const c_char,
    /// Their length in bytes, or `KEEL_NUL_TERMINATED`.
    pub after_length: usize,
}
growable!(KeelGeneratorOptions);

fn with_registry(handle: KeelGenerators, body: impl FnOnce(&mut Project, &mut Generators) -> Outcome) -> KeelStatus {
    GENERATORS.with(handle, |held| {
        let (project, generators) = &mut *held.lock();
        body(project, generators)
    })
}

fn with_step(handle: KeelGenerators, body: impl FnOnce(&mut GeneratorRun) -> Outcome) -> KeelStatus {
    with_registry(handle, |_, generators| body(generators.step()?))
}

/// Makes an empty registry, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_create(
    options: *const KeelProjectOptions,
    generators: *mut KeelGenerators,
) -> KeelStatus {
    guard(|| {
        let (out, options) = (Out::new(generators, "generators")?, read_struct(options, "options")?);
        let stamps = optional_text(options.stamp_folder, options.stamp_folder_length, "stamp_folder")?;
        let delivered = optional_text(options.delivery_folder, options.delivery_folder_length, "delivery_folder")?;
        let registry = Generators::new(stamps.unwrap_or(".keel"), delivered.unwrap_or("Delivered"))?;
        let project = Project::new(optional_text(options.root, options.root_length, "root")?.unwrap_or("."));
        out.set(GENERATORS.insert(Mutex::new((project, registry)))?)
    })
}

/// Destroys a registry, and aborts its pass.
#[unsafe(no_mangle)]
pub extern "C" fn keel_generators_destroy(generators: KeelGenerators) -> KeelStatus {
    GENERATORS.destroy(generators)
}

/// Registers a generator, and gives its id; `generator` may be null. `KEEL_ERROR_ALREADY_EXISTS`; `KEEL_ERROR_BUSY`
/// during a pass; `KEEL_ERROR_INVALID_ARGUMENT` for settings that have another root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_add(
    generators: KeelGenerators,
    name: *const c_char,
    name_length: usize,
    options: *const KeelGeneratorOptions,
    generator: *mut u32,
) -> KeelStatus {
    with_registry(generators, |project, generators| {
        let options = read_struct(options, "options")?;
        let settings = SETTINGS.optional(options.settings)?.map(|held| held.lock().clone());
        if settings.as_ref().is_some_and(|(home, _)| home != project) {
            refuse!(InvalidArgument, "the settings have another root than the registry");
        }
        let index = generators.add(Descriptor {
            name: text(name, name_length, "name")?.to_owned(),
            version: optional_text(options.version, options.version_length, "version")?.unwrap_or_default().to_owned(),
            inputs: lines(options.inputs, options.inputs_length, "inputs")?.map(str::to_owned).collect(),
            after: lines(options.after, options.after_length, "after")?.map(str::to_owned).collect(),
            settings: settings.map(|(_, settings)| settings),
            work: if flag(options.settings_only) { Work::SettingsOnly } else { Work::Host },
        })?;
        Out::optional(generator).set(index as u32 + 1)
    })
}

/// Whether a generator, or one that it comes after, would run. The statuses of `keel_generators_begin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_is_stale(
    generators: KeelGenerators,
    name: *const c_char,
    name_length: usize,
    stale: *mut u32,
) -> KeelStatus {
    with_registry(generators, |project, generators| {
        Out::new(stale, "stale")?.set(generators.is_stale(project, text(name, name_length, "name")?)?.into())
    })
}

/// The JSON that a generator published when it last succeeded, in any process. `KEEL_ERROR_NOT_FOUND` for no such
/// generator; `KEEL_ERROR_WRONG_STATE` if it has published nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_get_metadata(
    generators: KeelGenerators,
    name: *const c_char,
    name_length: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_registry(generators, |project, generators| {
        let (name, buffer) = (text(name, name_length, "name")?, TextBuffer::new(buffer, capacity, needed)?);
        let unpublished = || error!(WrongState, "the generator `{name}` has published nothing yet");
        buffer.set(&generators.metadata(project, name)?.ok_or_else(unpublished)?.to_string())
    })
}

/// Opens a pass over all generators or, if `only` is not empty, over that one and those that it needs. Unless the
/// flag `force` is set, only the stale run. `KEEL_ERROR_NOT_FOUND` for a name that is not registered,
/// `KEEL_ERROR_INVALID_ARGUMENT` for a cycle, `KEEL_ERROR_BUSY` during a pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_begin(
    generators: KeelGenerators,
    only: *const c_char,
    only_length: usize,
    force: u32,
) -> KeelStatus {
    with_registry(generators, |_, generators| {
        Ok(generators.begin(optional_text(only, only_length, "only")?, flag(force))?)
    })
}

/// Ends the current step and writes its files, and gives the id of the next generator to run, or zero at the end of
/// the pass. These end the pass too: `KEEL_ERROR_BAD_DATA` for a reported error or damaged settings,
/// `KEEL_ERROR_ALREADY_EXISTS` for a file that is another generator's, and `KEEL_ERROR_IO`.
/// `KEEL_ERROR_WRONG_STATE` with no pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_next(
    generators: KeelGenerators,
    diagnostics: KeelDiagnostics,
    generator: *mut u32,
) -> KeelStatus {
    with_registry(generators, |project, generators| {
        let out = Out::new(generator, "generator")?;
        collect_diagnostics(diagnostics, |found| {
            out.set(generators.next_step(project, found)?.map_or(0, |step| step.index() as u32 + 1))
        })
    })
}

/// Hands over a file of the current step, by its path from the root. It is written when the step ends without an
/// error, if it differs. `KEEL_ERROR_WRONG_STATE` outside a step, `KEEL_ERROR_INVALID_ARGUMENT` for a path outside
/// the project, `KEEL_ERROR_ALREADY_EXISTS` for one given twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_write(
    generators: KeelGenerators,
    path: *const c_char,
    path_length: usize,
    data: *const c_void,
    size: usize,
) -> KeelStatus {
    with_step(generators, |step| {
        Ok(step.write(text(path, path_length, "path")?, slice(data.cast::<u8>(), size, "data")?.to_vec())?)
    })
}

/// Sets the JSON that other tools read as the current generator's metadata. `KEEL_ERROR_WRONG_STATE` outside a step,
/// `KEEL_ERROR_BAD_DATA` if it is not JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_publish(
    generators: KeelGenerators,
    metadata: *const c_char,
    metadata_length: usize,
) -> KeelStatus {
    with_step(generators, |step| Ok(step.publish(&json(metadata, metadata_length, "metadata")?)?))
}

/// Adds a diagnostic of a `KEEL_SEVERITY_*` to the current step; an error fails it. The file may be empty, and a line
/// or column of 0 is unknown. `KEEL_ERROR_WRONG_STATE` outside a step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_report(
    generators: KeelGenerators,
    severity: u32,
    file: *const c_char,
    file_length: usize,
    line: u32,
    column: u32,
    message: *const c_char,
    message_length: usize,
) -> KeelStatus {
    with_step(generators, |step| {
        let make = match severity {
            KEEL_SEVERITY_WARNING => Diagnostic::warning,
            KEEL_SEVERITY_ERROR => Diagnostic::error,
            _ => refuse!(InvalidArgument, "{severity} is no KEEL_SEVERITY_*"),
        };
        let place =
            Place { line, column, ..Place::file(optional_text(file, file_length, "file")?.unwrap_or_default()) };
        step.report(make("generator", place, text(message, message_length, "message")?));
        Ok(())
    })
}

/// Ends any pass. The current step writes nothing, and its generator stays stale.
#[unsafe(no_mangle)]
pub extern "C" fn keel_generators_abort(generators: KeelGenerators) -> KeelStatus {
    with_registry(generators, |_, generators| {
        generators.abort();
        Ok(())
    })
}

/// The files that the latest pass has written or removed, one a line, for the engine to import.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_generators_list_changed(
    generators: KeelGenerators,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_registry(generators, |_, generators| {
        TextBuffer::new(buffer, capacity, needed)?
            .set(&generators.changed_files().iter().map(|path| format!("{path}\n")).collect::<String>())
    })
}
