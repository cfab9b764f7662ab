//! From Godot's paths to the sources of a pipeline.

use std::sync::Arc;
use std::time::SystemTime;

use godot::prelude::*;
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline, Source, order_mods};
use keel_core::refuse;

use crate::bridge::files;
use crate::export::check_shipped;

#[derive(Clone)]
enum Entry {
    /// A path, and the source's name unless its `keel.json` gives one. An empty name means the last part of the path.
    Path(String, String),
    Mods(String),
    Memory(Source),
    /// A file from memory, and the source that it joins.
    File(String, NamedBytes),
    Built(Arc<Knowledge>),
}

/// Each data file's path, with its length and the time of its last change.
pub type Stamps = Vec<(String, Option<(u64, SystemTime)>)>;

/// A list of sources. Files are read anew by each build, which is how data is reloaded.
#[derive(Clone, Default)]
pub struct Sources(Vec<Entry>);

impl Sources {
    pub fn of_paths(paths: impl IntoIterator<Item = impl ToString>) -> Result<Self> {
        let mut sources = Self::default();
        paths.into_iter().try_for_each(|path| sources.add_path(&path.to_string(), String::new()))?;
        Ok(sources)
    }

    pub fn add_path(&mut self, path: &str, name: String) -> Result<()> {
        self.0.push(Entry::Path(files::complete(path)?, name));
        Ok(())
    }

    pub fn add_mods(&mut self, folder: &str) -> Result<()> {
        self.0.push(Entry::Mods(files::complete(folder)?));
        Ok(())
    }

    pub fn add_memory(&mut self, name: String, file: NamedBytes) {
        self.0.push(Entry::Memory(Source { name, root: String::new(), files: vec![file] }));
    }

    pub fn add_file(&mut self, source: String, file: NamedBytes) {
        self.0.push(Entry::File(source, file));
    }

    pub fn add_built(&mut self, knowledge: Arc<Knowledge>) {
        self.0.push(Entry::Built(knowledge));
    }

    /// The sources with each mod listed by itself.
    fn expanded(&self) -> Result<Vec<Entry>> {
        let mut all = Vec::new();
        for entry in &self.0 {
            match entry {
                Entry::Mods(folder) if files::is_folder(folder) => {
                    let [mods, _] = files::entries(folder)?;
                    all.extend(
                        order_mods(mods).iter().map(|name| Entry::Path(files::join(folder, name), String::new())),
                    );
                }
                Entry::Mods(_) => {}
                other => all.push(other.clone()),
            }
        }
        Ok(all)
    }

    /// A fingerprint that changes when a file is saved, added or removed. It cannot see into an exported game's pack.
    pub fn stamps(&self) -> Stamps {
        let (pipeline, mut paths) = (Pipeline::new(), Vec::new());
        for entry in self.expanded().unwrap_or_default() {
            let Entry::Path(path, _) = entry else { continue };
            match files::list(&path) {
                Ok(names) => {
                    paths.extend(names.iter().filter(|it| pipeline.looks_at(it)).map(|it| files::join(&path, it)))
                }
                Err(_) => paths.push(path),
            }
        }
        let stamp = |path: &str| files::system_path(path).metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
    }

    /// Reads every source into `pipeline`. With `may_open`, a lone baked file is opened and returned instead.
    pub fn read_into(&self, pipeline: &mut Pipeline, may_open: bool) -> Result<Option<Knowledge>> {
        let entries = self.expanded()?;
        let may_open = may_open && entries.len() == 1;
        for entry in entries {
            match entry {
                Entry::Path(path, name) => match read_path(&path, &name, pipeline)? {
                    Some(baked) if may_open => return Ok(Some(baked)),
                    Some(baked) => drop(pipeline.add_sources_of(&baked)),
                    None => {}
                },
                Entry::Memory(source) => drop(pipeline.add(source)),
                Entry::File(_, file) if Knowledge::is_baked(&file.bytes) => pipeline.add_lone_file(file)?,
                Entry::File(source, file) => drop(pipeline.add_to_source(&source, file)),
                Entry::Built(knowledge) => drop(pipeline.add_sources_of(&knowledge)),
                Entry::Mods(_) => {}
            }
        }
        Ok(None)
    }

    pub fn build(&self, strict: bool, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
        let mut pipeline = Pipeline::new();
        self.read_into(pipeline.set_strict(strict), true)?.map_or_else(|| pipeline.build(diagnostics), Ok)
    }
}

/// A baked file is returned, and anything else is added.
fn read_path(path: &str, given_name: &str, pipeline: &mut Pipeline) -> Result<Option<Knowledge>> {
    let (folder, name) = files::split(path);
    let named = |usual: &str| if given_name.is_empty() { usual } else { given_name }.to_owned();
    if files::is_folder(path) {
        let found = files::read_folder(path, |file| pipeline.looks_at(file))?;
        let read = found.iter().filter(|file| pipeline.wants(&file.name));
        check_shipped(path, read.map(|file| files::join(path, &file.name)));
        pipeline.add(Source { name: named(name), root: path.into(), files: found });
        return Ok(None);
    }
    let bytes = files::read(path)?;
    check_shipped(path, [path.to_owned()]);
    if Knowledge::is_baked(&bytes) {
        return Knowledge::open(&bytes).map(Some).map_err(|error| error.within(path));
    }
    if !pipeline.wants(name) {
        refuse!(InvalidArgument, "{path} is not JSON, CSV, TSV, XLSX, rules or a baked file, and no loader takes it");
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    pipeline.add(Source { name: named(stem), root: folder.into(), files: vec![NamedBytes::new(name, bytes)] });
    Ok(None)
}

/// Builds for a node in the editor, and adds what is wrong to its `warnings`.
pub fn warnings_about(paths: &PackedStringArray, strict: bool, warnings: &mut Vec<String>) -> Option<Knowledge> {
    let mut diagnostics = Diagnostics::default();
    let built = Sources::of_paths(paths.as_slice()).and_then(|sources| sources.build(strict, &mut diagnostics));
    match &built {
        Err(error) if diagnostics.error_count() == 0 => warnings.push(error.to_string()),
        _ => warnings.extend(diagnostics.as_slice().iter().take(5).map(ToString::to_string)),
    }
    built.ok()
}
