use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use godot::prelude::*;
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::{error, refuse};

use super::values::to_json;
use super::{KeelDiagnostic, KeelKnowledge, Sources, log_diagnostics, wrap_diagnostics};
use crate::bridge::{Answer, Any, files, narrow, required, text};
use crate::engine;

type Built = (Result<Knowledge>, Diagnostics);

/// A build on a thread of its own, which is waited for when it is dropped.
struct Job {
    thread: Option<JoinHandle<Built>>,
    percent: Arc<AtomicU32>,
}

impl Drop for Job {
    fn drop(&mut self) {
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// A loader's message about a file, with its line and column.
type Rejection = (String, u32, u32);

/// Collects sources of data, and builds a [KeelKnowledge] of them.
///
/// Sources apply in the order that they are added, unless a `keel.json` says otherwise. Every build reads the
/// files anew. For the common case there is `KeelKnowledge.load`.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelPipeline {
    /// Whether warnings stop the build.
    #[var]
    strict: bool,
    /// The encoding of sources whose `keel.json` declares none, such as `windows-1252`. Empty means UTF-8.
    #[var]
    encoding: GString,
    sources: Sources,
    schemas: Vec<NamedBytes>,
    loaders: Vec<(String, Callable)>,
    diagnostics: Diagnostics,
    /// While a loader runs: whether it has rejected its file.
    loading: Option<Option<Rejection>>,
    job: Option<Job>,
}

#[godot_api]
impl KeelPipeline {
    /// Adds a folder with all below it, a data file or a baked file, from `res://`, `user://` or elsewhere. The
    /// source is called what its `keel.json` says, or else `name`, or else after its folder or file.
    #[func]
    fn add_source(&mut self, path: GString, #[opt(default = "")] name: GString) -> Answer {
        Ok(self.sources.add_path(&path.to_string(), name.to_string())?)
    }

    /// Adds each folder in `folder` as a source, by name. A folder that is not there holds no mods.
    #[func]
    fn add_mods(&mut self, #[opt(default = "user://mods")] folder: GString
    ) -> Answer {
        Ok(self.sources.add_mods(&folder.to_string())?)
    }

    /// Adds a source from memory: JSON text, or a `Dictionary` or an `Array` of the same shape.
    #[func]
    fn add_data(&mut self, name: GString, data: Any) -> Answer {
        self.sources.add_memory(name.to_string(), NamedBytes::new("data.json", to_json(&data)?));
        Ok(())
    }

    /// Adds a file from memory, as from a zip or a download, to the source of a name, which is the next one if it is
    /// new. The path runs from the source's root, and the file is read as it would be in a folder.
    #[func]
    fn add_file(&mut self, source: GString, path: GString, bytes: PackedByteArray) {
        self.sources.add_file(source.to_string(), NamedBytes::new(path.to_string(), bytes.to_vec()));
    }

    /// Adds the sources that a knowledge was built from, so that mods can go on top.
    #[func]
    fn add_knowledge(&mut self, knowledge: Option<Gd<KeelKnowledge>>) -> Answer {
        self.sources.add_built(required(knowledge)?.bind().shared());
        Ok(())
    }

    /// Declares `$aspects` and `$concepts` ahead of every source, in the forms that `add_data` takes.
    #[func]
    fn declare_schema(&mut self, schema: Any) -> Answer {
        self.schemas.push(NamedBytes::new("schema.json", to_json(&schema)?));
        Ok(())
    }

    /// Reads the files with an extension by `loader(path: String, bytes: PackedByteArray)`, which returns the
    /// file's beings in a form that `add_data` takes, or calls `reject`. In an array, a being without a `$key` is
    /// named after the file.
    #[func]
    fn add_loader(&mut self, extension: GString, loader: Callable) -> Answer {
        let extension = extension.to_string();
        Pipeline::new().accept_extension(&extension)?;
        if !loader.is_valid() {
            refuse!(InvalidArgument, "the loader for `{extension}` cannot be called");
        }
        self.loaders.push((extension.trim_start_matches('.').to_ascii_lowercase(), loader));
        Ok(())
    }

    /// From inside a loader, makes the build fail with a message about its file.
    #[func]
    fn reject(&mut self, message: GString, #[opt(default = 0)] line: i64, #[opt(default = 0)] column: i64) -> Answer {
        let rejection = (message.to_string(), narrow(line, "a line")?, narrow(column, "a column")?);
        *self.loading.as_mut().ok_or_else(|| error!(WrongState, "only a loader can reject a file"))? = Some(rejection);
        Ok(())
    }

    /// Builds the knowledge, or returns null if the data has errors. Either way `get_diagnostics` lists the faults.
    #[func(gd_self)]
    fn build(mut this: Gd<Self>) -> Answer<Gd<KeelKnowledge>> {
        let (pipeline, baked) = Self::gather(&mut this)?;
        let mut diagnostics = Diagnostics::default();
        let built = baked.map_or_else(|| pipeline.build(&mut diagnostics), Ok);
        Self::conclude(&mut this, (built, diagnostics))
    }

    /// Reads the files and runs the loaders now, and builds on another thread. `finish_build` gives the result.
    #[func(gd_self)]
    fn start_build(mut this: Gd<Self>) -> Answer {
        let (pipeline, baked) = Self::gather(&mut this)?;
        let percent = Arc::new(AtomicU32::new(0));
        let shared = Arc::clone(&percent);
        let build = move || {
            let mut diagnostics = Diagnostics::default();
            let progress = |done| _ = shared.fetch_max(done, Ordering::Relaxed);
            (baked.map_or_else(|| pipeline.build_with_progress(&mut diagnostics, &progress), Ok), diagnostics)
        };
        let thread = std::thread::Builder::new().name("keel-build".into()).spawn(build);
        let thread = thread.map_err(|cause| error!(LimitExceeded, "no thread could be started: {cause}"))?;
        this.bind_mut().job = Some(Job { thread: Some(thread), percent });
        Ok(())
    }

    /// How far `start_build` has come, from 0 to 1. It is 1 once `finish_build` would not wait.
    #[func]
    fn get_progress(&self) -> f64 {
        match &self.job {
            Some(Job { thread: Some(thread), percent }) if !thread.is_finished() => {
                f64::from(percent.load(Ordering::Relaxed).min(99)) / 100.0
            }
            _ => 1.0,
        }
    }

    /// Waits for `start_build`, and returns what `build` would.
    #[func(gd_self)]
    fn finish_build(mut this: Gd<Self>) -> Answer<Gd<KeelKnowledge>> {
        let thread = this.bind_mut().job.take().and_then(|mut job| job.thread.take());
        let thread = thread.ok_or_else(|| error!(WrongState, "no build has been started"))?;
        Self::conclude(&mut this, thread.join().map_err(|_| error!(WrongState, "the build's thread was cut short"))?)
    }

    /// The warnings and errors of the last build.
    #[func]
    fn get_diagnostics(&self) -> Array<Gd<KeelDiagnostic>> {
        wrap_diagnostics(&self.diagnostics)
    }
}

impl KeelPipeline {
    /// Reads the sources and runs the loaders. If the only source is a baked file that needs no build, it is returned
    /// too.
    fn gather(this: &mut Gd<Self>) -> Result<(Pipeline, Option<Knowledge>)> {
        let mut pipeline = Pipeline::new();
        let (baked, loaders) = {
            let mut own = this.bind_mut();
            if own.loading.is_some() || own.job.is_some() {
                refuse!(Busy, "this pipeline is building already");
            }
            own.diagnostics = Diagnostics::default();
            own.schemas.iter().for_each(|schema| _ = pipeline.declare_schema(schema.clone()));
            own.loaders.iter().try_for_each(|(extension, _)| pipeline.accept_extension(extension))?;
            pipeline.set_strict(own.strict).set_encoding(own.encoding.to_string().parse()?);
            (own.sources.read_into(&mut pipeline, own.schemas.is_empty())?, own.loaders.clone())
        };
        let count = pipeline.foreign_files().len();
        for index in 0..count {
            let file = pipeline.foreign_file(index)?;
            let name = files::split(file.name).1.to_ascii_lowercase();
            let loader = loaders.iter().rfind(|(extension, _)| name.ends_with(&format!(".{extension}")));
            let arguments = [text(file.name).to_variant(), PackedByteArray::from(file.bytes).to_variant()];
            this.bind_mut().loading = Some(None);
            let data = loader
                .filter(|(_, loader)| loader.is_valid())
                .map(|(_, loader)| engine::call(loader, &arguments, "path: String, bytes: PackedByteArray"));
            let rejection = this.bind_mut().loading.take().flatten();
            let json = data.map_or_else(|| Err(error!(WrongState, "it has been freed")), |data| to_json(&Any(data?)));
            match (rejection, json) {
                (Some((message, line, column)), _) => pipeline.reject(index, line, column, &message)?,
                (None, Err(fault)) => pipeline.reject(index, 0, 0, &format!("the loader failed: {fault}"))?,
                (None, Ok(json)) => pipeline.supply(index, json)?,
            }
        }
        Ok((pipeline, baked))
    }

    fn conclude(this: &mut Gd<Self>, (built, diagnostics): Built) -> Answer<Gd<KeelKnowledge>> {
        log_diagnostics(&diagnostics);
        this.bind_mut().diagnostics = diagnostics;
        Ok(KeelKnowledge::wrap(Arc::new(built?)))
    }
}
