//! Runs the generators before an export, and fails the export if one of them fails.
//!
//! Godot lets no plugin cancel an export. So a failed one packs nothing, its files are removed when it ends, the
//! export dialog shows the error, and a command line exits with 1.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use godot::classes::{EditorExportPlugin, Engine, ProjectSettings};
use godot::global::{push_error, push_warning};
use godot::prelude::*;
use keel_core::base::{Diagnostics, Error, Result};

use super::data;
use super::project::{LeavesOut, Project, from_root, resource_path};
use super::registry::Registry;
use super::settings::uid_file;
use crate::knowledge::log_diagnostics;

/// A value of `EditorExportPlatform.ExportMessageType`, which came with Godot 4.4.
const MESSAGE_WARNING: i64 = 2;
const MESSAGE_ERROR: i64 = 3;
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// The result of running the generators for one export.
#[derive(Default)]
pub struct ExportGuard {
    /// The files that they wrote, which the game needs.
    pub outputs: Vec<String>,
    settings: BTreeSet<String>,
    /// Whether they were given less data than the editor has.
    is_narrowed: bool,
    /// The export's path and the time that it began, once it has failed.
    failed: Option<(String, SystemTime)>,
}

impl ExportGuard {
    /// Runs the generators without the data that the export leaves out, so that their outputs cannot leak it.
    pub fn generate(&mut self, leaves_out: LeavesOut) -> Result<()> {
        let (mut registry, mut diagnostics) = (Registry::gather(Vec::new())?, Diagnostics::default());
        registry.project = data::without(Project::open()?, leaves_out)?;
        let outcome = registry.run(None, false, &mut diagnostics);
        self.is_narrowed = registry.project.has_hidden_any();
        log_diagnostics(&diagnostics);
        outcome?;
        for descriptor in registry.generators.descriptors() {
            let outputs = registry.generators.outputs(&registry.project, &descriptor.name)?;
            self.outputs.extend(outputs.iter().map(|path| resource_path(path)));
            self.settings.extend(descriptor.settings.iter().flat_map(|it| [it.path().to_owned(), uid_file(it.path())]));
        }
        Ok(())
    }

    /// Reports the cause, and fails the export.
    pub fn stop(&mut self, plugin: Gd<EditorExportPlugin>, target: &GString, cause: &Error) {
        report(plugin.upcast(), MESSAGE_ERROR, &format!("the export is stopped: {cause}"));
        self.failed = Some((target.to_string(), SystemTime::now()));
    }

    /// Whether a file stays out of the game: settings, of which the game gets copies, and the editor's tools.
    pub fn withholds(&self, path: &str) -> bool {
        let path = from_root(path);
        let is_tooling = match path.split('/').collect::<Vec<_>>()[..] {
            ["ProjectSettings", file] => file.ends_with(".json"),
            ["Project", tool, file] => file.strip_suffix(".json") == Some(tool),
            ["addons", "keel", "editor", ..] => true,
            _ => false,
        };
        self.failed.is_some() || is_tooling || self.settings.contains(path)
    }

    pub fn end(self) {
        if self.is_narrowed {
            // Regenerate the editor's outputs from the full data. A fault in the data that was left out does not fail
            // this export.
            _ = Registry::gather(Vec::new()).and_then(|mut all| all.run(None, false, &mut Diagnostics::default()));
        }
        let Some((target, began)) = self.failed else { return };
        let root = ProjectSettings::singleton().globalize_path("res://").to_string();
        let target = Path::new(&root).join(ProjectSettings::singleton().globalize_path(&target).to_string());
        // Remove only what this export wrote, with some slack for the file system's coarser clock.
        let is_new =
            |path: &Path| path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at + CLOCK_GRAIN >= began);
        for path in [target.with_extension("pck"), target] {
            if is_new(&path)
                && let Err(cause) = std::fs::remove_file(&path)
            {
                push_error(&[format!("Keel: {} is not a whole game, and stays: {cause}", path.display()).to_variant()]);
            }
        }
        if let Some(mut tree) = Engine::singleton().get_main_loop().filter(|_| is_command()) {
            // Deferred, so that it overrides the editor's own `quit(0)`.
            tree.call_deferred("quit", &[1.to_variant()]);
        }
    }
}

/// The engine hides its own options from `OS.get_cmdline_args`.
fn is_command() -> bool {
    std::env::args_os().any(|argument| argument.to_string_lossy().starts_with("--export-"))
}

pub fn warn(plugin: Gd<EditorExportPlugin>, message: &str) {
    report(plugin.upcast(), MESSAGE_WARNING, message);
}

fn report(mut plugin: Gd<Object>, kind: i64, message: &str) {
    let platform = plugin.has_method("get_export_platform").then(|| plugin.call("get_export_platform", &[]));
    match platform.and_then(|platform| platform.try_to::<Gd<Object>>().ok()) {
        Some(mut platform) => {
            platform.call("add_message", &[kind.to_variant(), "Keel".to_variant(), message.to_variant()]);
        }
        None if kind == MESSAGE_WARNING => push_warning(&[format!("Keel: {message}").to_variant()]),
        None => push_error(&[format!("Keel: {message}").to_variant()]),
    }
}
