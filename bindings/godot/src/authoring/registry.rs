//! Finds the project's generators, and takes them through the core's registry.

use std::collections::BTreeMap;

use godot::classes::{EditorInterface, Engine, ProjectSettings, ResourceLoader};
use godot::prelude::*;
use keel_core::authoring::generators::{Descriptor, Generators};
use keel_core::base::{Diagnostics, Error, Result};

use super::generator::KeelGenerator;
use super::project::{Project, resource_path};
use super::settings::DELIVERY_FOLDER;
use super::values::{from_json, instantiate};

const STAMP_FOLDER: &str = ".godot/keel";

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
            found.extend(generator.filter(|generator| !(is_base && generator.bind().generator_name.is_empty())));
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

    pub fn metadata(&self, name: &str) -> Result<Variant> {
        let json = self.generators.metadata(&self.project, name)?.unwrap_or_default();
        from_json(&json, &Variant::nil()).map_err(Error::from)
    }
}
