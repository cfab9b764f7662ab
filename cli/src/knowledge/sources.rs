//! Turns `SRC...` into knowledge.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline, Source};
use keel_core::refuse;

use crate::console::Console;

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Sources {
    /// Folders, data files or baked files, the base game first
    #[arg(required = true, value_name = "SRC")]
    paths: Vec<PathBuf>,
}

impl From<Vec<PathBuf>> for Sources {
    fn from(paths: Vec<PathBuf>) -> Self {
        Self { paths }
    }
}

impl Sources {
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

    /// Refuses to write over a data file that is among the sources.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        let is_given = self.paths.iter().any(|path| path.canonicalize().is_ok_and(|path| path == target));
        if is_given && target.is_file() && !Knowledge::is_baked(&keel_files::read(output)?) {
            refuse!(InvalidArgument, "{} is one of the sources, so it is not written over", output.display());
        }
        Ok(())
    }

    /// Like [`load_and_check`](Self::load_and_check), unless it `opens_baked`.
    pub fn load_with(
        &self,
        console: &mut Console,
        opens_baked: bool,
        check: impl FnOnce(&Knowledge, &mut Diagnostics),
    ) -> Result<Knowledge> {
        let progress = Progress::new(console.is_watched());
        console.diagnose(|diagnostics| {
            let built =
                self.build(opens_baked, diagnostics, &progress).inspect(|knowledge| check(knowledge, diagnostics));
            progress.bar.finish_and_clear();
            built
        })
    }

    fn build(&self, opens_baked: bool, diagnostics: &mut Diagnostics, progress: &Progress) -> Result<Knowledge> {
        const READING: usize = 20;
        let mut pipeline = Pipeline::new();
        for (index, path) in self.paths.iter().enumerate() {
            let name = path.to_string_lossy();
            if crate::input::existing(path)?.is_dir() {
                let files = keel_files::read_folder(path, |file| pipeline.wants(file))?;
                pipeline.add(Source::folder(&name, files));
            } else {
                let bytes = keel_files::read(path)?;
                if opens_baked && self.paths.len() == 1 && Knowledge::is_baked(&bytes) {
                    return Knowledge::open(&bytes).map_err(|refusal| refusal.within(name));
                }
                pipeline.add_lone_file(NamedBytes::new(name, bytes))?;
            }
            progress.show((index + 1) * READING / self.paths.len());
        }
        pipeline
            .build_with_progress(diagnostics, &|done| progress.show(READING + done as usize * (100 - READING) / 100))
    }
}

struct Progress {
    bar: ProgressBar,
    /// None if nobody is watching.
    start: Option<Instant>,
}

impl Progress {
    fn new(is_watched: bool) -> Self {
        let style = ProgressStyle::with_template("building {bar:40} {percent}%").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(100), ProgressDrawTarget::hidden()).with_style(style);
        Self { bar, start: is_watched.then(Instant::now) }
    }

    fn show(&self, percent: usize) {
        if self.bar.is_hidden() && self.start.is_some_and(|start| start.elapsed() > PATIENCE) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(percent as u64);
    }
}
