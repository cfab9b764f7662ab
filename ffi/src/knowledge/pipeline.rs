use std::ffi::{c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use keel_core::base::{NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline, Source};
use keel_core::refuse;
use parking_lot::Mutex;

use super::{KNOWLEDGE, KeelKnowledge};
use crate::abi::{Buffer, KeelStatus, Out, Registry, TextBuffer, flag, growable, guard};
use crate::abi::{optional_text, read_struct, slice, text};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};

/// Collects sources of data, and builds knowledge of them.
pub type KeelPipeline = u64;

static PIPELINES: Registry<Mutex<Pipeline>> = Registry::new(0x11, "pipeline");

/// How a pipeline builds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPipelineOptions {
    /// `sizeof(KeelPipelineOptions)`.
    pub struct_size: u32,
    /// A flag: warnings are errors.
    pub strict: u32,
    /// The encoding of sources whose `keel.json` declares none, such as `windows-1252`, or null for UTF-8.
    /// A byte-order mark outweighs it.
    pub encoding: *const c_char,
    /// The bytes in `encoding`, or `KEEL_NUL_TERMINATED`.
    pub encoding_length: usize,
}
growable!(KeelPipelineOptions);

/// The name that diagnostics show for a foreign file.
pub const KEEL_FOREIGN_TEXT_NAME: u32 = 0;
/// Its name without folder and extension, which is the key of a being that is supplied without one.
pub const KEEL_FOREIGN_TEXT_STEM: u32 = 1;

/// Makes a pipeline with no source, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_create(
    options: *const KeelPipelineOptions,
    pipeline: *mut KeelPipeline,
) -> KeelStatus {
    guard(|| {
        let mut created = Pipeline::new();
        let options = read_struct(options, "options")?;
        let encoding = optional_text(options.encoding, options.encoding_length, "options->encoding")?;
        created.set_strict(flag(options.strict)).set_encoding(encoding.unwrap_or_default().parse()?);
        Out::new(pipeline, "pipeline")?.set(PIPELINES.insert(Mutex::new(created))?)
    })
}

/// Destroys a pipeline. The knowledge that it built lives on.
#[unsafe(no_mangle)]
pub extern "C" fn keel_pipeline_destroy(pipeline: KeelPipeline) -> KeelStatus {
    PIPELINES.destroy(pipeline)
}

/// Reads a folder (with all below it), a data file or a baked file now, as the next source. The
/// source is named by its `keel.json`, or else after the folder or file. `KEEL_ERROR_IO` if it
/// cannot be read, `KEEL_ERROR_BAD_DATA` for a file of another kind, `KEEL_ERROR_CORRUPT` for a
/// damaged baked file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_add_path(
    pipeline: KeelPipeline,
    path: *const c_char,
    path_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let root = text(path, path_length, "path")?;
        let (path, mut pipeline) = (Path::new(root), pipeline.lock());
        if !path.is_dir() {
            return Ok(pipeline.add_lone_file(NamedBytes::new(root, keel_files::read(path)?))?);
        }
        let source = read_source(path, &pipeline)?;
        pipeline.add(source);
        Ok(())
    })
}

/// Reads each folder in `folder` now, as the next source, in byte order of their names. Their
/// manifests may then reorder them. A folder that is not there holds no mods. `KEEL_ERROR_IO` if
/// one cannot be read, and then none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_add_mods(
    pipeline: KeelPipeline,
    folder: *const c_char,
    folder_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let (mods, mut pipeline) =
            (keel_files::list_mods(Path::new(text(folder, folder_length, "folder")?))?, pipeline.lock());
        let sources = mods.iter().map(|path| read_source(path, &pipeline)).collect::<Result<Vec<_>>>()?;
        sources.into_iter().for_each(|source| _ = pipeline.add(source));
        Ok(())
    })
}

fn read_source(folder: &Path, pipeline: &Pipeline) -> Result<Source> {
    Ok(Source::folder(&folder.to_string_lossy(), keel_files::read_folder(folder, |file| pipeline.looks_at(file))?))
}

/// Copies one file into the source called `source`, which becomes the next source if it is new.
/// `path` runs from the source's root, with `/` between folders; a file with the same path is
/// replaced, and one that a folder would pass over is passed over. The bytes of a baked file add
/// all its sources instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_add_bytes(
    pipeline: KeelPipeline,
    source: *const c_char,
    source_length: usize,
    path: *const c_char,
    path_length: usize,
    data: *const c_void,
    size: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let source = text(source, source_length, "source")?;
        let file = NamedBytes::new(text(path, path_length, "path")?, slice(data.cast::<u8>(), size, "data")?);
        if Knowledge::is_baked(&file.bytes) {
            return Ok(pipeline.lock().add_lone_file(file)?);
        }
        pipeline.lock().add_to_source(source, file);
        Ok(())
    })
}

/// Declares `$aspects` and `$concepts`, as JSON, ahead of every source. Data may add to them and
/// change defaults and ranges, but not a type. Faults show in the build.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_declare_schema(
    pipeline: KeelPipeline,
    json: *const c_char,
    json_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        pipeline.lock().declare_schema(NamedBytes::new("(host schema)", text(json, json_length, "json")?));
        Ok(())
    })
}

/// Says that the host reads files with an extension, such as `yaml`. Such files in sources that
/// are added from now on are foreign: before the build, the host supplies or rejects each one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_accept_extension(
    pipeline: KeelPipeline,
    extension: *const c_char,
    extension_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |it| Ok(it.lock().accept_extension(text(extension, extension_length, "extension")?)?))
}

/// How many foreign files the sources hold, whether or not they have been supplied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_get_foreign_count(pipeline: KeelPipeline, count: *mut usize) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| Out::new(count, "count")?.set(pipeline.lock().foreign_files().len()))
}

/// One `KEEL_FOREIGN_TEXT_*` of the foreign file at `index`. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_get_foreign_text(
    pipeline: KeelPipeline,
    index: usize,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let pipeline = pipeline.lock();
        let (file, buffer) = (pipeline.foreign_file(index)?, TextBuffer::new(buffer, capacity, needed)?);
        match which {
            KEEL_FOREIGN_TEXT_NAME => buffer.set(file.name),
            KEEL_FOREIGN_TEXT_STEM => buffer.set(file.stem),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_FOREIGN_TEXT_*"),
        }
    })
}

/// The content of the foreign file at `index`. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_get_foreign_bytes(
    pipeline: KeelPipeline,
    index: usize,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        Buffer::new(buffer.cast(), capacity, needed)?.set(pipeline.lock().foreign_file(index)?.bytes)
    })
}

/// Hands over the beings of the foreign file at `index`, as the JSON of a data file. In a list of
/// beings, one without `$key` takes the file's stem. A being's `"$$line": 12` gives diagnostics its
/// line in the foreign file. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_supply_foreign(
    pipeline: KeelPipeline,
    index: usize,
    json: *const c_char,
    json_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| Ok(pipeline.lock().supply(index, text(json, json_length, "json")?.into())?))
}

/// Makes the build fail with the host's own message about the foreign file at `index`. A line or
/// column of zero is unknown. `KEEL_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_reject_foreign(
    pipeline: KeelPipeline,
    index: usize,
    line: u32,
    column: u32,
    message: *const c_char,
    message_length: usize,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let message = optional_text(message, message_length, "message")?.unwrap_or("the host cannot read this file");
        Ok(pipeline.lock().reject(index, line, column, message)?)
    })
}

/// Builds a knowledge, which the caller destroys. `diagnostics` may be zero. On
/// `KEEL_ERROR_BAD_DATA` or `KEEL_ERROR_LIMIT_EXCEEDED`, `*knowledge` stays as it was, so a reload
/// that fails leaves the game its old one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_build(
    pipeline: KeelPipeline,
    diagnostics: KeelDiagnostics,
    knowledge: *mut KeelKnowledge,
) -> KeelStatus {
    PIPELINES.with(pipeline, |pipeline| {
        let out = Out::new(knowledge, "knowledge")?;
        let built = collect_diagnostics(diagnostics, |found| Ok(pipeline.lock().build(found)?))?;
        out.set(KNOWLEDGE.insert(Arc::new(built))?)
    })
}
