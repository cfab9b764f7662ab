use godot::prelude::*;
use keel_core::authoring::generators::{Descriptor, GeneratorRun, Work};
use keel_core::authoring::json::Json;
use keel_core::base::{Diagnostic, Place, Result};
use keel_core::{error, refuse};

use super::project::{Project, from_root};
use super::settings::KeelSettings;
use super::values::to_json;
use crate::bridge::{Answer, Any, narrow};

/// What a script's generator produces in one run.
#[derive(Default)]
struct GeneratorOutput {
    files: Vec<(String, Vec<u8>)>,
    metadata: Option<Json>,
    faults: Vec<Diagnostic>,
}

/// A tool that makes files before an export. Extend it in a `@tool` script with a `class_name`, and Keel finds it.
///
/// Set the properties in `_init`. Without `_generate`, its settings are only checked and delivered.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelGenerator {
    /// What others call it.
    #[var]
    pub(super) generator_name: GString,
    /// Any text that changes when it would write something else. An edit of its own script counts by itself.
    #[var]
    version: GString,
    /// The files and folders that it reads, besides its settings.
    #[var]
    inputs: PackedStringArray,
    /// The generators whose files or metadata it reads, such as `Keel`. They run first.
    #[var]
    after: PackedStringArray,
    /// Its settings, if it has any.
    #[var]
    settings: Option<Gd<KeelSettings>>,
    turn: Option<GeneratorOutput>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KeelGenerator {
    /// Does the work, given the loaded settings and the metadata of the generators in `after`, by name. Returns
    /// true if it succeeded; otherwise nothing is written.
    #[func(virtual)]
    #[allow(unused_variables, dead_code, reason = "it is declared here, and only a script's is called")]
    fn generate(&self, values: Variant, metadata: VarDictionary) -> bool {
        true
    }

    /// From `_generate`, hands over a file to write: a `String` or a `PackedByteArray`.
    #[func]
    fn write(&mut self, path: GString, content: Any) -> Answer {
        let bytes = content.as_text().map(String::into_bytes);
        let bytes = bytes.or_else(|| content.as_bytes().map(|bytes| bytes.to_vec()));
        let bytes = self.fail_on(bytes.ok_or_else(|| content.mismatch("a file", "a String or a PackedByteArray")))?;
        self.turn()?.files.push((from_root(&path.to_string()).to_owned(), bytes));
        Ok(())
    }

    /// From `_generate`, sets what other tools read as this generator's metadata.
    #[func(gd_self)]
    fn publish(mut this: Gd<Self>, metadata: Any) -> Answer {
        let json = to_json(&metadata.0);
        let mut own = this.bind_mut();
        own.turn()?.metadata = Some(own.fail_on(json)?);
        Ok(())
    }

    /// From `_generate`, reports an error, which fails the generator and the export.
    #[func]
    fn reject(
        &mut self,
        message: GString,
        #[opt(default = "")] file: GString,
        #[opt(default = 0)] line: i64,
    ) -> Answer {
        let file = if file.is_empty() { self.generator_name.to_string() } else { file.to_string() };
        let place = Place { line: narrow(line, "a line").unwrap_or(0), ..Place::file(file) };
        self.turn()?.faults.push(Diagnostic::error("generator-failed", place, message.to_string()));
        Ok(())
    }
}

impl KeelGenerator {
    fn turn(&mut self) -> Result<&mut GeneratorOutput> {
        self.turn.as_mut().ok_or_else(|| error!(WrongState, "a generator can do this only in `_generate`"))
    }

    /// Records an error, so that the run fails even if the script ignores it.
    fn fail_on<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|refusal| _ = self.reject(refusal.message().into(), GString::new(), 0))
    }

    pub(super) fn describe(this: &Gd<Self>, project: &Project) -> Result<Descriptor> {
        let script = this.get_script();
        let source = script.as_ref().map(|script| script.get_source_code().to_string()).unwrap_or_default();
        // Godot itself answers `has_method` for a declared virtual method only if a script defines it.
        let work = if this.has_method("_generate") { Work::Host } else { Work::SettingsOnly };
        let own = this.bind();
        Ok(Descriptor {
            name: own.generator_name.to_string(),
            version: format!("{}\n{source}", own.version),
            inputs: own.inputs.as_slice().iter().map(|path| from_root(&path.to_string()).to_owned()).collect(),
            after: own.after.as_slice().iter().map(GString::to_string).collect(),
            settings: own.settings.as_ref().map(|it| KeelSettings::located(it, project)).transpose()?.map(|it| it.0),
            work,
        })
    }

    pub(super) fn run(
        mut this: Gd<Self>,
        project: &Project,
        metadata: &VarDictionary,
        step: &mut GeneratorRun,
    ) -> Result<()> {
        let settings = this.bind().settings.as_ref().map(|it| KeelSettings::located(it, project)).transpose()?;
        let values = settings.map(|(settings, model)| KeelSettings::read(project, &settings, step.settings(), &model));
        let values = values.transpose()?.unwrap_or_default();
        if this.bind().turn.is_some() {
            refuse!(Busy, "it is running already");
        }
        this.bind_mut().turn = Some(GeneratorOutput::default());
        let answer = this.clone().upcast::<Object>().try_call("_generate", &[values, metadata.to_variant()]);
        let turn = this.bind_mut().turn.take().unwrap_or_default();
        if turn.faults.is_empty() && !answer.is_ok_and(|answer| answer == true.to_variant()) {
            refuse!(HostFailed, "its `_generate` did not return true");
        }
        turn.faults.into_iter().for_each(|fault| step.report(fault));
        turn.files.into_iter().try_for_each(|(path, bytes)| step.write(&path, bytes))?;
        turn.metadata.map_or(Ok(()), |metadata| step.publish(&metadata))
    }
}
