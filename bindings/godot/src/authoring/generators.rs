use std::collections::BTreeMap;

use godot::classes::{EditorInterface, Engine, ProjectSettings, ResourceLoader};
use godot::prelude::*;
use keel_core::authoring::generators::{Descriptor, Generators, Step, Work};
use keel_core::authoring::json::Json;
use keel_core::base::{Diagnostic, Diagnostics, Error, Place, Result};
use keel_core::{error, refuse};

use super::project::{Project, from_root, resource_path};
use super::settings::KeelSettings;
use super::values::{from_json, instantiate, to_json};
use crate::bridge::{Answer, Any, narrow, required, strings};
use crate::knowledge::{KeelDiagnostic, log_diagnostics, wrap_diagnostics};

const STAMP_FOLDER: &str = ".godot/keel";
pub const DELIVERY_FOLDER: &str = ".godot/keel/settings";

/// What a script hands over during its turn.
#[derive(Default)]
struct Turn {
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
    name: GString,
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
    turn: Option<Turn>,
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
        let file = if file.is_empty() { self.name.to_string() } else { file.to_string() };
        let place = Place { line: narrow(line, "a line").unwrap_or(0), ..Place::file(file) };
        self.turn()?.faults.push(Diagnostic::error("generator-failed", place, message.to_string()));
        Ok(())
    }
}

impl KeelGenerator {
    fn turn(&mut self) -> Result<&mut Turn> {
        self.turn.as_mut().ok_or_else(|| error!(WrongState, "a generator can do this only in `_generate`"))
    }

    /// A script may not look at a refusal, which must fail its turn all the same.
    fn fail_on<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|refusal| _ = self.reject(refusal.message().into(), GString::new(), 0))
    }

    fn describe(this: &Gd<Self>, project: &Project) -> Result<Descriptor> {
        let script = this.get_script();
        let source = script.as_ref().map(|script| script.get_source_code().to_string()).unwrap_or_default();
        // Godot itself answers `has_method` for a declared virtual method only if a script defines it.
        let work = if this.has_method("_generate") { Work::Host } else { Work::SettingsOnly };
        let own = this.bind();
        Ok(Descriptor {
            name: own.name.to_string(),
            version: format!("{}\n{source}", own.version),
            inputs: own.inputs.as_slice().iter().map(|path| from_root(&path.to_string()).to_owned()).collect(),
            after: own.after.as_slice().iter().map(GString::to_string).collect(),
            settings: own.settings.as_ref().map(|it| KeelSettings::located(it, project)).transpose()?.map(|it| it.0),
            work,
        })
    }

    fn run(mut this: Gd<Self>, project: &Project, metadata: &VarDictionary, step: &mut Step) -> Result<()> {
        let settings = this.bind().settings.as_ref().map(|it| KeelSettings::located(it, project)).transpose()?;
        let values = settings.map(|(settings, model)| KeelSettings::read(project, &settings, step.settings(), &model));
        let values = values.transpose()?.unwrap_or_default();
        if this.bind().turn.is_some() {
            refuse!(Busy, "it is running already");
        }
        this.bind_mut().turn = Some(Turn::default());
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

/// One of each global script class that extends [`KeelGenerator`], but for those that only others extend.
fn discover() -> Result<Vec<Gd<KeelGenerator>>> {
    let field = |class: &VarDictionary, key: &str| class.get(key).unwrap_or_default().to_string();
    let classes = ProjectSettings::singleton().get_global_class_list();
    let classes: BTreeMap<_, _> = classes.iter_shared().map(|class| (field(&class, "class"), class)).collect();
    let base_of = |name: &String| classes.get(name).map(|class| field(class, "base"));
    let mut found = Vec::new();
    for (name, class) in &classes {
        let mut bases = std::iter::successors(base_of(name), base_of).take(classes.len());
        let is_abstract = class.get("is_abstract").is_some_and(|flag| flag.booleanize());
        if bases.any(|base| base == "KeelGenerator") && !is_abstract {
            let path = field(class, "path");
            let object = instantiate(&ResourceLoader::singleton().load(&path).to_variant());
            let object = object.map_err(|fault| fault.within(format_args!("the generator {path}")))?;
            let generator = object.try_cast::<KeelGenerator>().ok();
            let is_base = classes.keys().any(|other| base_of(other).as_ref() == Some(name));
            found.extend(generator.filter(|generator| !(is_base && generator.bind().name.is_empty())));
        }
    }
    Ok(found)
}

/// The core's registry for one call, with the script behind each generator after Keel's own.
pub struct Registry {
    pub project: Project,
    pub generators: Generators,
    scripts: Vec<Gd<KeelGenerator>>,
}

impl Registry {
    pub fn gather(added: Vec<Gd<KeelGenerator>>) -> Result<Self> {
        let (project, mut generators) = (Project::open()?, Generators::new(STAMP_FOLDER, DELIVERY_FOLDER)?);
        let scripts = [discover()?, added].concat();
        generators.add(super::data::descriptor())?;
        for script in &scripts {
            let path = script.get_script().map(|script| script.get_path()).unwrap_or_default();
            let added = KeelGenerator::describe(script, &project).and_then(|descriptor| generators.add(descriptor));
            added.map_err(|fault| fault.within(format_args!("the generator {path}")))?;
        }
        Ok(Self { project, generators, scripts })
    }

    pub fn run(&mut self, only: Option<&str>, is_forced: bool, diagnostics: &mut Diagnostics) -> Result<()> {
        self.generators.begin(only, is_forced)?;
        let outcome = self.take_steps(diagnostics);
        if Engine::singleton().is_editor_hint()
            && let Some(mut known) = EditorInterface::singleton().get_resource_filesystem()
        {
            let visible = self.generators.changed_files().iter().filter(|path| !path.starts_with('.'));
            visible.for_each(|path| known.update_file(&resource_path(path)));
        }
        outcome
    }

    fn take_steps(&mut self, diagnostics: &mut Diagnostics) -> Result<()> {
        while let Some(index) = self.generators.next_step(&mut self.project, diagnostics)?.map(|step| step.index()) {
            let Descriptor { name, after, .. } = self.generators.descriptors()[index].clone();
            let mut metadata = VarDictionary::new();
            for earlier in &after {
                metadata.set(earlier.as_str(), &self.metadata(earlier)?);
            }
            KeelGenerator::run(self.scripts[index - 1].clone(), &self.project, &metadata, self.generators.step()?)
                .map_err(|fault| fault.within(format_args!("the generator `{name}` failed")))?;
        }
        Ok(())
    }

    fn metadata(&self, name: &str) -> Result<Variant> {
        let json = self.generators.metadata(&self.project, name)?.unwrap_or_default();
        from_json(&json, &Variant::nil()).map_err(Error::from)
    }
}

/// Runs the project's generators: Keel's own, every global class that extends [KeelGenerator], and any added here.
///
/// An export runs the first two kinds by itself. A generator is stale when its settings, its inputs, its script,
/// its files or a generator before it have changed since it last succeeded.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelGenerators {
    added: Vec<Gd<KeelGenerator>>,
    diagnostics: Diagnostics,
    changed: Vec<String>,
}

impl KeelGenerators {
    fn registry(this: &Gd<Self>) -> Result<Registry> {
        let added = this.bind().added.clone();
        Registry::gather(added)
    }
}

#[godot_api]
impl KeelGenerators {
    /// Adds a generator that is no global class, to this object alone.
    #[func]
    fn add(&mut self, generator: Option<Gd<KeelGenerator>>) -> Answer {
        self.added.push(required(generator)?);
        Ok(())
    }

    /// The generators' names, in the order that they run.
    #[func(gd_self)]
    fn get_names(this: Gd<Self>) -> Answer<PackedStringArray> {
        let generators = Self::registry(&this)?.generators;
        Ok(strings(generators.order(None)?.into_iter().map(|index| &generators.descriptors()[index].name)))
    }

    /// Runs the stale generators, or with `force` all. With a name, only that one and those that it comes after.
    #[func(gd_self)]
    fn generate(mut this: Gd<Self>, #[opt(default = "")] only: GString, #[opt(default = false)] force: bool) -> Answer {
        let (only, mut diagnostics, mut changed) = (only.to_string(), Diagnostics::default(), Vec::new());
        let outcome = Self::registry(&this).and_then(|mut registry| {
            let outcome = registry.run(Some(only.as_str()).filter(|name| !name.is_empty()), force, &mut diagnostics);
            changed = registry.generators.changed_files().to_vec();
            outcome
        });
        log_diagnostics(&diagnostics);
        let mut own = this.bind_mut();
        (own.diagnostics, own.changed) = (diagnostics, changed);
        Ok(outcome?)
    }

    /// Whether a generator, or one that it comes after, would run.
    #[func(gd_self)]
    fn is_stale(this: Gd<Self>, name: GString) -> Answer<bool> {
        let registry = Self::registry(&this)?;
        Ok(registry.generators.is_stale(&registry.project, &name.to_string())?)
    }

    /// What a generator published when it last succeeded, or null.
    #[func(gd_self)]
    fn get_metadata(this: Gd<Self>, name: GString) -> Answer<Variant> {
        Ok(Self::registry(&this)?.metadata(&name.to_string())?)
    }

    /// The files that the last `generate` wrote or removed.
    #[func]
    fn get_changed_files(&self) -> PackedStringArray {
        strings(self.changed.iter().map(|path| resource_path(path)))
    }

    /// The warnings and errors of the last `generate`.
    #[func]
    fn get_diagnostics(&self) -> Array<Gd<KeelDiagnostic>> {
        wrap_diagnostics(&self.diagnostics)
    }
}
