//! Turns `SRC...` into knowledge.

use std::path::{Path, PathBuf};

use keel_core::authoring::codegen::OutputKind;
use keel_core::base::{Diagnostics, Encoding, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline, Source};
use keel_core::refuse;
use keel_files::real_path;

use crate::console::Console;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Sources {
    /// Folders, data files or baked files, the base game first
    #[arg(required = true, value_name = "SRC")]
    paths: Vec<PathBuf>,
    /// A folder whose folders are mods; they load after SRC, by name
    #[arg(long, value_name = "FOLDER")]
    mods: Vec<PathBuf>,
    /// Read text in this encoding, such as windows-1252, unless a byte-order mark or a keel.json names another
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

impl From<Vec<PathBuf>> for Sources {
    fn from(paths: Vec<PathBuf>) -> Self {
        Self { paths, mods: Vec::new(), encoding: None }
    }
}

impl Sources {
    /// A copy with more sources, which load last, after the mods too.
    pub fn with(&self, more: &[PathBuf]) -> Result<Self> {
        Ok(Self { paths: [&self.all_paths()?, more].concat(), mods: Vec::new(), encoding: self.encoding })
    }

    /// Builds the knowledge, and prints its diagnostics.
    pub fn load(&self, console: &mut Console) -> Result<Knowledge> {
        self.load_with(console, true, |_, _| {})
    }

    /// Like [`load`](Self::load), with the faults that `check` finds in the result. A baked file is built again, since
    /// it keeps no warnings.
    pub fn load_and_check(
        &self,
        console: &mut Console,
        check: impl FnOnce(&Knowledge, &mut Diagnostics),
    ) -> Result<Knowledge> {
        self.load_with(console, false, check)
    }

    /// The sources, followed by each mod in the `--mods` folders.
    fn all_paths(&self) -> Result<Vec<PathBuf>> {
        let mut paths = self.paths.clone();
        for folder in &self.mods {
            paths.extend(keel_files::list_mods(crate::input::existing(folder)?)?);
        }
        Ok(paths)
    }

    /// Refuses an output that the build reads, or would read next time, unless it is an earlier output of its kind.
    pub fn check_output(&self, output: &Path, kind: OutputKind) -> Result<()> {
        let (target, pipeline, mut is_read) = (real_path(output), Pipeline::new(), false);
        for source in self.all_paths()? {
            is_read |= real_path(&source) == target;
            if source.is_dir() && target.is_file() {
                // Any file in the folder may be a link to the output.
                let is_target = |name: &str| pipeline.looks_at(name) && real_path(&source.join(name)) == target;
                is_read |= !keel_files::read_folder(&source, is_target)?.is_empty();
            }
            let name = target.strip_prefix(real_path(&source)).map(|name| name.to_string_lossy().replace('\\', "/"));
            if name.is_ok_and(|name| pipeline.wants(&name) && !is_ignored_by_build(kind, &name)) && !target.exists() {
                refuse!(InvalidArgument, "{} would be read as data; put it outside the sources", output.display());
            }
        }
        if is_read && target.is_file() && OutputKind::of(&keel_files::read(output)?) != Some(kind) {
            refuse!(InvalidArgument, "{} is one of the sources, so it is not written over", output.display());
        }
        Ok(())
    }

    /// Like [`load_and_check`](Self::load_and_check). With `opens_baked`, a lone baked file is opened, not rebuilt.
    pub fn load_with(
        &self,
        console: &mut Console,
        opens_baked: bool,
        check: impl FnOnce(&Knowledge, &mut Diagnostics),
    ) -> Result<Knowledge> {
        let progress = Progress::new("building", console.is_interactive());
        console.diagnose(|diagnostics| {
            let built =
                self.build(opens_baked, diagnostics, &progress).inspect(|knowledge| check(knowledge, diagnostics));
            drop(progress);
            built
        })
    }

    fn build(&self, opens_baked: bool, diagnostics: &mut Diagnostics, progress: &Progress) -> Result<Knowledge> {
        const PERCENT_FOR_READING: usize = 20;
        let (mut pipeline, paths) = (Pipeline::new(), self.all_paths()?);
        pipeline.set_encoding(self.encoding.unwrap_or_default());
        for (index, path) in paths.iter().enumerate() {
            let name = path.to_string_lossy();
            if crate::input::existing(path)?.is_dir() {
                let files = keel_files::read_folder(path, |file| pipeline.looks_at(file))?;
                pipeline.add(Source::folder(&name, files));
            } else {
                let bytes = keel_files::read(path)?;
                if opens_baked && paths.len() == 1 && Knowledge::is_baked(&bytes) {
                    return Knowledge::open(&bytes).map_err(|refusal| refusal.within(name));
                }
                pipeline.add_lone_file(NamedBytes::new(name, bytes))?;
            }
            progress.show((index + 1) * PERCENT_FOR_READING / paths.len());
        }
        pipeline.build_with_progress(diagnostics, &|done| {
            progress.show(PERCENT_FOR_READING + done as usize * (100 - PERCENT_FOR_READING) / 100)
        })
    }
}

/// Whether a build would ignore this output inside a source folder, which is so only for a generated JSON Schema.
fn is_ignored_by_build(kind: OutputKind, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    kind == OutputKind::Schema && name.ends_with(".json") && name.rsplit('/').next() != Some("keel.json")
}
