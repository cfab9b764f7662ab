//! The tools that make files before a build, and a record of which are out of date.
//!
//! The host pulls: it calls [`begin`](Generators::begin), then [`next_step`](Generators::next_step) until there is
//! none, and does each step's work in between. A failure refuses `next_step` and ends the pass.

mod data;
mod order;
mod pass;
mod stamps;

pub use data::DataTool;
pub use pass::GeneratorRun;
use pass::Pass;
use stamps::{Inputs, Stamp};

use super::files::{Files, check_name, inside_project};
use super::json::Json;
use super::limits::GENERATORS;
use super::settings::Settings;
use crate::base::hash::hash_bytes;
use crate::base::names::same;
use crate::base::{Diagnostics, Result};
use crate::{error, refuse};

/// Who does a generator's work.
#[derive(Clone, Debug, Default)]
pub enum Work {
    /// The host, in a step.
    #[default]
    Host,
    /// Nobody: the settings are only checked and, if the game reads them, delivered.
    SettingsOnly,
    /// Keel, which bakes the game's data. [`DataTool::descriptor`] makes such a generator.
    Data(DataTool),
}

/// Describes a generator.
#[derive(Clone, Debug, Default)]
pub struct Descriptor {
    /// What others call it. Case does not matter.
    pub name: String,
    /// Any text that changes when the generator would write something else.
    pub version: String,
    /// The files and folders that it reads, besides its settings.
    pub inputs: Vec<String>,
    /// The generators whose outputs or metadata it reads. They run first.
    pub after: Vec<String>,
    /// Its settings, with the path of an asset set already.
    pub settings: Option<Settings>,
    /// Who does the work.
    pub work: Work,
}

/// The generators of one project. It holds nothing that is not in the descriptors or the files, so it is cheap to
/// make anew.
#[derive(Debug)]
pub struct Generators {
    stamp_folder: String,
    delivery_folder: String,
    descriptors: Vec<Descriptor>,
    pass: Option<Pass>,
    changed: Vec<String>,
}

impl Generators {
    /// `stamp_folder` is a cache that version control ignores. `delivery_folder` is one that ships with the game,
    /// and gets `NAME.json` for all settings that the game reads.
    pub fn new(stamp_folder: &str, delivery_folder: &str) -> Result<Self> {
        let (stamp_folder, delivery_folder) = (inside_project(stamp_folder)?, inside_project(delivery_folder)?);
        Ok(Self { stamp_folder, delivery_folder, descriptors: Vec::new(), pass: None, changed: Vec::new() })
    }

    /// Registers a generator, and returns its index.
    pub fn add(&mut self, mut descriptor: Descriptor) -> Result<usize> {
        self.require_idle()?;
        check_name(&descriptor.name)?;
        if self.find(&descriptor.name).is_ok() {
            refuse!(AlreadyExists, "there is a generator `{}` already", descriptor.name);
        }
        if self.descriptors.len() == GENERATORS {
            refuse!(LimitExceeded, "a project has at most {GENERATORS} generators");
        }
        if descriptor.inputs.iter().any(String::is_empty) {
            refuse!(InvalidArgument, "an input of the generator `{}` is empty", descriptor.name);
        }
        descriptor.inputs.iter_mut().for_each(|input| *input = plain_input(input));
        self.descriptors.push(descriptor);
        Ok(self.descriptors.len() - 1)
    }

    /// All of them, by index.
    pub fn descriptors(&self) -> &[Descriptor] {
        &self.descriptors
    }

    /// The index of a generator.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = self.descriptors.iter().map(|descriptor| descriptor.name.as_str());
        let index = names.clone().position(|known| same(known, name));
        index.ok_or_else(|| error!(NotFound, "there is no generator `{name}`").suggesting(name, names.collect()))
    }

    /// Whether a generator, or one that it comes after, would run.
    pub fn is_stale(&self, files: &dyn Files, name: &str) -> Result<bool> {
        for index in self.order(Some(name))? {
            let Ok(settings) = self.load_settings(files, index, &mut Diagnostics::default()) else { return Ok(true) };
            if !self.stamp(files, index)?.is_fresh(files, self.inputs(files, index, &settings)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What a generator published when it last succeeded, in this process or an earlier one.
    pub fn metadata(&self, files: &dyn Files, name: &str) -> Result<Option<Json>> {
        let text = self.stamp(files, self.find(name)?)?.metadata;
        text.map(|text| Json::parse(&format!("the metadata of `{name}`"), &text)).transpose()
    }

    /// The files that a generator wrote when it last succeeded, for a host that must name them to ship them.
    pub fn outputs(&self, files: &dyn Files, name: &str) -> Result<Vec<String>> {
        Ok(self.stamp(files, self.find(name)?)?.outputs.into_keys().collect())
    }

    /// The files that the latest pass has written or removed, for the engine to import.
    pub fn changed_files(&self) -> &[String] {
        &self.changed
    }

    fn require_idle(&self) -> Result<()> {
        if self.pass.is_some() {
            refuse!(Busy, "the generators are running; finish or abort that pass first");
        }
        Ok(())
    }

    fn stamp(&self, files: &dyn Files, index: usize) -> Result<Stamp> {
        Stamp::read(files, &self.stamp_folder, &self.descriptors[index].name)
    }

    fn load_settings(&self, files: &dyn Files, index: usize, diagnostics: &mut Diagnostics) -> Result<Json> {
        self.descriptors[index].settings.as_ref().map_or(Ok(Json::Null), |settings| settings.load(files, diagnostics))
    }

    fn inputs(&self, files: &dyn Files, index: usize, settings: &Json) -> Result<Inputs> {
        let descriptor = &self.descriptors[index];
        let mut recipe = vec![descriptor.version.as_str().into(), settings.clone()];
        recipe.extend(self.delivery_path(index).map(Json::from));
        for name in &descriptor.after {
            let Stamp { outputs, metadata, .. } = self.stamp(files, self.find(name)?)?;
            recipe.push(metadata.map_or(Json::Null, Json::from));
            recipe.push(Json::object(outputs.into_iter().map(|(path, hash)| (path, hash.cast_signed().into()))));
        }
        Inputs::gather(files, hash_bytes(Json::List(recipe).to_string().as_bytes()), &self.input_paths(index, settings))
    }

    fn input_paths(&self, index: usize, settings: &Json) -> Vec<String> {
        let descriptor = &self.descriptors[index];
        let sources = if let Work::Data(_) = descriptor.work { data::sources(settings) } else { Vec::new() };
        [&descriptor.inputs[..], &sources].concat()
    }
}

/// An input may lie outside the project. One inside is spelt as outputs are, so that the two can be compared.
fn plain_input(path: &str) -> String {
    inside_project(path).unwrap_or_else(|_| path.replace('\\', "/"))
}
