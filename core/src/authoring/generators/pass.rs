//! One run through the generators.

use std::collections::{BTreeMap, VecDeque};

use super::stamps::{Hashes, Inputs, Stamp, is_as_written};
use super::{Generators, Work};
use crate::authoring::codegen::OutputKind;
use crate::authoring::files::{Files, inside_project, join, write_if_changed};
use crate::authoring::json::Json;
use crate::authoring::settings::Delivery;
use crate::base::hash::hash_bytes;
use crate::base::names::{fold, same};
use crate::base::{Diagnostic, Diagnostics, Result};
use crate::{error, refuse};

#[derive(Debug)]
pub(super) struct Pass {
    waiting: VecDeque<usize>,
    is_forced: bool,
    step: Option<GeneratorRun>,
}

/// One run of one generator. Nothing is written unless it ends without an error.
#[derive(Debug)]
pub struct GeneratorRun {
    index: usize,
    settings: Json,
    /// As they were before the work, so that a change in the meantime leaves the generator stale.
    inputs: Inputs,
    outputs: BTreeMap<String, Vec<u8>>,
    metadata: Option<String>,
    pub(super) diagnostics: Diagnostics,
}

impl GeneratorRun {
    /// The index of the generator.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its settings; null if it has none.
    pub fn settings(&self) -> &Json {
        &self.settings
    }

    /// Hands over a file to write, by its path from the project's root.
    pub fn write(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        let path = inside_project(path)?;
        if self.outputs.keys().any(|taken| same(taken, &path)) {
            refuse!(AlreadyExists, "this generator has written {path} already");
        }
        self.outputs.insert(path, bytes);
        Ok(())
    }

    /// Sets what other tools read as this generator's metadata.
    pub fn publish(&mut self, metadata: &Json) -> Result<()> {
        metadata.check_depth(0)?;
        self.metadata = Some(metadata.to_string());
        Ok(())
    }

    /// Adds a warning, or an error, which fails the generator.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

impl Generators {
    /// Opens a pass over all generators, or over one and those that it needs. Unless forced, only the stale run.
    pub fn begin(&mut self, only: Option<&str>, is_forced: bool) -> Result<()> {
        self.require_idle()?;
        self.pass = Some(Pass { waiting: self.order(only)?.into(), is_forced, step: None });
        self.changed.clear();
        Ok(())
    }

    /// Ends the current step and writes its files, does Keel's own work, and gives the host's next step.
    ///
    /// With no step, or a refusal, the pass is over. An error in a generator's settings or step gives `BadData`.
    pub fn next_step(
        &mut self,
        files: &mut dyn Files,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<&mut GeneratorRun>> {
        let Some(mut pass) = self.pass.take() else { refuse!(WrongState, "no pass of the generators is open") };
        if let Some(step) = pass.step.take() {
            let index = step.index;
            self.finish(files, step, diagnostics).map_err(|fault| self.blame(index, fault))?;
        }
        while let Some(index) = pass.waiting.pop_front() {
            pass.step =
                self.run(files, index, pass.is_forced, diagnostics).map_err(|fault| self.blame(index, fault))?;
            if pass.step.is_some() {
                return Ok(self.pass.insert(pass).step.as_mut());
            }
        }
        Ok(None)
    }

    /// The step that [`next_step`](Self::next_step) last gave.
    pub fn step(&mut self) -> Result<&mut GeneratorRun> {
        let step = self.pass.as_mut().and_then(|pass| pass.step.as_mut());
        step.ok_or_else(|| error!(WrongState, "no generator is running"))
    }

    /// Ends any pass. The current step writes nothing, and its generator stays stale.
    pub fn abort(&mut self) {
        self.pass = None;
    }

    /// Where a generator's settings go, if the game reads them.
    pub(super) fn delivery_path(&self, index: usize) -> Option<String> {
        let settings = self.descriptors[index].settings.as_ref().filter(|it| it.delivery() == Delivery::Runtime)?;
        Some(join(&self.delivery_folder, &format!("{}.json", settings.name())))
    }

    fn blame(&self, index: usize, fault: crate::base::Error) -> crate::base::Error {
        fault.within(format_args!("the generator `{}` failed", self.descriptors[index].name))
    }

    /// Runs a generator if need be, up to the part that is the host's.
    fn run(
        &mut self,
        files: &mut dyn Files,
        index: usize,
        is_forced: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<GeneratorRun>> {
        let settings = self.load_settings(files, index, diagnostics)?;
        let (inputs, stamp) = (self.inputs(files, index, &settings)?, self.stamp(files, index)?);
        if !is_forced && stamp.is_fresh(files, inputs.clone())? {
            return Ok(None);
        }
        let descriptor = &self.descriptors[index];
        Stamp { inputs: None, ..stamp }.write(files, &self.stamp_folder, &descriptor.name)?;
        let outputs =
            self.delivery_path(index).map(|path| (path, settings.to_file().into_bytes())).into_iter().collect();
        let mut step =
            GeneratorRun { index, settings, inputs, outputs, metadata: None, diagnostics: Diagnostics::default() };
        match (&descriptor.work, &descriptor.settings) {
            (Work::Host, _) => return Ok(Some(step)),
            (Work::Data(tool), Some(settings)) => tool.run(files, settings, &mut step)?,
            _ => {}
        }
        self.finish(files, step, diagnostics).map(|()| None)
    }

    fn finish(&mut self, files: &mut dyn Files, step: GeneratorRun, diagnostics: &mut Diagnostics) -> Result<()> {
        let verdict = step.diagnostics.refuse_on_error();
        diagnostics.extend(step.diagnostics);
        verdict?;
        let outputs: Hashes = step.outputs.iter().map(|(path, bytes)| (path.clone(), hash_bytes(bytes))).collect();
        self.check_outputs(files, step.index, &outputs)?;
        self.protect_sources(files, step.index, &step.outputs)?;
        // Remove old outputs before writing new ones, since on some systems paths that differ in case are the same
        // file.
        for (path, hash) in self.stamp(files, step.index)?.outputs {
            if !outputs.contains_key(&path) && inside_project(&path).is_ok() && is_as_written(files, &path, hash)? {
                files.remove(&path)?;
                self.changed.push(path);
            }
        }
        for (path, bytes) in step.outputs {
            if write_if_changed(files, &path, &bytes)? {
                self.changed.push(path);
            }
        }
        let mut inputs = step.inputs;
        inputs.leave_out(&outputs);
        let stamp = Stamp { inputs: Some(inputs), outputs, metadata: step.metadata };
        stamp.write(files, &self.stamp_folder, &self.descriptors[step.index].name)
    }

    /// Refuses to change a file that some generator reads, unless this one wrote it.
    fn protect_sources(&self, files: &dyn Files, index: usize, outputs: &BTreeMap<String, Vec<u8>>) -> Result<()> {
        let own: Vec<_> = self.stamp(files, index)?.outputs.keys().map(|path| files.real_path(path)).collect();
        let mut foreign = BTreeMap::new();
        for (path, bytes) in outputs {
            // A fresh copy of a project has no stamps, but Keel knows its own files by their content.
            let is_own =
                |old: &Vec<u8>| old == bytes || OutputKind::of(old).is_some_and(|it| OutputKind::of(bytes) == Some(it));
            let real = files.real_path(path);
            if !own.contains(&real) && files.read(path)?.is_some_and(|old| !is_own(&old)) {
                foreign.insert(fold(&real).into_owned(), path);
            }
        }
        for (reader, descriptor) in self.descriptors.iter().enumerate().filter(|_| !foreign.is_empty()) {
            let settings = self.load_settings(files, reader, &mut Diagnostics::default()).unwrap_or(Json::Null);
            let read = Inputs::gather(files, 0, &self.input_paths(reader, &settings))?.files;
            if let Some(path) = read.keys().find_map(|path| foreign.get(&*fold(&files.real_path(path)))) {
                let name = &descriptor.name;
                refuse!(
                    AlreadyExists,
                    "{path} is a source of `{name}`, so it is not written over; if it is an old output, delete it"
                );
            }
        }
        Ok(())
    }

    /// Refuses to write over anyone's settings, or over what another generator keeps up to date.
    fn check_outputs(&self, files: &dyn Files, index: usize, outputs: &Hashes) -> Result<()> {
        let real: Vec<_> = outputs.keys().map(|output| (files.real_path(output), output)).collect();
        let written = |path: &str| {
            let path = files.real_path(path);
            real.iter().find(|output| same(&output.0, &path)).map(|output| output.1)
        };
        for (other, descriptor) in self.descriptors.iter().enumerate() {
            if let Some(path) = descriptor.settings.as_ref().and_then(|settings| written(settings.path())) {
                refuse!(AlreadyExists, "{path} holds the settings of `{}`", descriptor.name);
            }
            if other != index
                && let Some(path) = self.stamp(files, other)?.outputs.keys().find_map(|path| written(path))
            {
                refuse!(AlreadyExists, "{path} is written by the generator `{}`", descriptor.name);
            }
        }
        Ok(())
    }
}
