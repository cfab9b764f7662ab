use godot::prelude::*;
use keel_core::base::{Diagnostics, Result};

use super::generator::KeelGenerator;
use super::project::resource_path;
use super::registry::Registry;
use crate::bridge::{Answer, required, strings};
use crate::knowledge::{KeelDiagnostic, log_diagnostics, wrap_diagnostics};

/// Runs the project's generators: Keel's own, every global class that extends [KeelGenerator], and any added here.
///
/// An export runs the first two kinds by itself. A generator is stale when its settings, its inputs, its script,
/// its files or a generator before it have changed since it last succeeded.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelGeneratorRunner {
    added: Vec<Gd<KeelGenerator>>,
    diagnostics: Diagnostics,
    changed: Vec<String>,
}

impl KeelGeneratorRunner {
    fn registry(this: &Gd<Self>) -> Result<Registry> {
        let added = this.bind().added.clone();
        Registry::gather(added)
    }
}

#[godot_api]
impl KeelGeneratorRunner {
    /// Adds a generator that is no global class, to this object alone.
    #[func]
    fn add_generator(&mut self, generator: Option<Gd<KeelGenerator>>) -> Answer {
        self.added.push(required(generator)?);
        Ok(())
    }

    /// The generators' names, in the order that they run.
    #[func(gd_self)]
    fn get_generator_names(this: Gd<Self>) -> Answer<PackedStringArray> {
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
