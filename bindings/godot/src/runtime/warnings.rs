//! What the editor says about a runtime node's properties.

use godot::classes::FileAccess;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::map::Map;

use super::KeelRuntime;
use super::game_mode::KeelGameMode;
use super::scripts::check_base;
use super::subsystem::KeelSubsystem;
use crate::bridge::files;
use crate::knowledge::warnings_about;
use crate::map::KeelMapBuilder;

impl KeelRuntime {
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut checks: Vec<_> =
            self.subsystems.iter_shared().flatten().map(|one| check_base::<KeelSubsystem>(&one)).collect();
        checks.extend(self.game_mode.iter().map(check_base::<KeelGameMode>));
        let knowledge = (!self.sources.is_empty()).then(|| warnings_about(&self.sources, self.strict, &mut warnings));
        if !matches!(knowledge, Some(None)) {
            checks.push(self.clock_settings(knowledge.flatten().as_ref()).map(drop));
        }
        if !self.map_path.is_empty() {
            checks.push(KeelMapBuilder::default().add_source(self.map_path.clone()).map_err(|refused| refused.0));
        }
        warnings.extend(checks.into_iter().filter_map(Result::err).map(|error| error.to_string()));
        let folders = self.sources.as_slice().iter().chain([&self.map_path]).map(GString::to_string);
        warnings.extend(folders.filter(|folder| is_imported(folder)).map(|folder| {
            format!(
                "Godot imports the files in {folder} as translations or textures. Put an empty .gdignore file there."
            )
        }));
        warnings
    }
}

/// Whether the editor has made resources of a folder's sheets or map images, which only clutter a project.
fn is_imported(folder: &str) -> bool {
    let imported = |name: &String| {
        let is_keels = Map::reads_file(name) || name.to_lowercase().ends_with(".csv");
        is_keels
            && files::read(&files::join(folder, &format!("{name}.import")))
                .is_ok_and(|settings| !String::from_utf8_lossy(&settings).contains("\"keep\""))
    };
    !folder.is_empty()
        && !FileAccess::file_exists(&files::join(folder, ".gdignore"))
        && files::list(folder).is_ok_and(|all| all.iter().any(imported))
}
