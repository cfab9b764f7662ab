//! What an export preset lets into a game.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::{ConfigFile, EditorExportPlugin, FileAccess, ResourceLoader};
use godot::global::Error as Code;
use godot::prelude::*;

use super::scan::autoloads;
use crate::bridge::{Any, files};

const FILE: &str = "res://export_presets.cfg";

/// The file's names for `EditorExportPreset.ExportFilter`.
const MODES: [&str; 5] = ["all_resources", "scenes", "resources", "exclude", "customized"];

#[derive(Clone, Default)]
pub struct Preset {
    name: String,
    include: Vec<String>,
    exclude: Vec<String>,
    /// In a mode that exports only the selected resources: those resources and their dependencies.
    selected: Option<BTreeSet<String>>,
    /// In a mode that selects what to leave out: whether each selected file or folder is left out.
    removed: BTreeMap<String, bool>,
}

impl Preset {
    /// The preset of the export in progress. Godot 4.3 does not say which it is, so there it is the one on the command
    /// line, or else all of them.
    pub fn current(plugin: Gd<EditorExportPlugin>) -> Vec<Self> {
        let mut plugin = plugin.upcast::<Object>();
        let given = plugin.has_method("get_export_preset").then(|| plugin.call("get_export_preset", &[]));
        let Some(mut given) = given.and_then(|preset| preset.try_to::<Gd<Object>>().ok()) else {
            let is_named = |preset: &Self| std::env::args_os().any(|argument| *argument == *preset.name);
            let all = Self::all();
            return all.iter().find(|preset| is_named(preset)).cloned().map_or(all, |named| vec![named]);
        };
        vec![Self::read(|key| match key {
            "name" => given.call("get_preset_name", &[]),
            "export_files" => given.call("get_files_to_export", &[]),
            "export_filter" => {
                let mode = given.call("get_export_filter", &[]).try_to::<u32>().unwrap_or_default();
                MODES.get(mode as usize).unwrap_or(&MODES[0]).to_variant()
            }
            _ => given.call(&format!("get_{key}"), &[]),
        })]
    }

    /// The project's, or a new one if it has none.
    pub fn all() -> Vec<Self> {
        let mut file = ConfigFile::new_gd();
        if !FileAccess::file_exists(FILE) || file.load(FILE) != Code::OK || !file.has_section("preset.0") {
            return vec![Self::default()];
        }
        let sections = (0..).map(|index| format!("preset.{index}")).take_while(|section| file.has_section(section));
        sections.map(|it| Self::read(|key| file.get_value_ex(&it, key).default(&"".to_variant()).done())).collect()
    }

    /// `get` gives a value by its key in the file.
    fn read(mut get: impl FnMut(&str) -> Variant) -> Self {
        let mut patterns = |key| {
            let filter = get(key).to_string();
            filter.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect()
        };
        let (include, exclude) = (patterns("include_filter"), patterns("exclude_filter"));
        let mut preset = Self { name: get("name").to_string(), include, exclude, ..Self::default() };
        let listed = Any(get("export_files")).texts("the files").unwrap_or_default();
        let listed = listed.into_iter().map(|path| files::normalize(&path));
        match get("export_filter").to_string().as_str() {
            "scenes" | "resources" => {
                preset.selected = Some(with_dependencies(listed.chain(autoloads().into_iter().map(|it| it.1))));
            }
            "exclude" => preset.removed = listed.map(|path| (path, true)).collect(),
            "customized" => {
                let modes = Any(get("customized_files")).entries().unwrap_or_default().into_iter();
                let entry =
                    |(path, mode): (Any, Any)| (files::normalize(&path.0.to_string()), mode.0.to_string() == "remove");
                preset.removed = modes.map(entry).collect();
            }
            _ => {}
        }
        preset
    }

    /// Whether it says to leave a file out. A pattern that matches a folder counts for all below it.
    pub fn excludes(&self, path: &str) -> bool {
        let mut folders = files::ancestors(path).skip(1).filter(|&folder| folder != files::ROOT);
        self.removes(path) || folders.any(|it| matches(&self.exclude, it) || matches(&self.exclude, &format!("{it}/")))
    }

    /// Whether Godot itself leaves a file out, by its exact rules.
    fn removes(&self, path: &str) -> bool {
        matches(&self.exclude, path)
            || (files::ancestors(path).find_map(|it| self.removed.get(it)) == Some(&true) && !self.includes(path))
    }

    pub fn without_binary_scenes(mut self) -> Self {
        self.exclude.push("*.scn".to_owned());
        self
    }

    pub fn includes(&self, path: &str) -> bool {
        matches(&self.include, path)
    }

    /// Whether Godot exports a file, given that it is a resource or is included.
    pub fn exports(&self, path: &str) -> bool {
        // C# is compiled as a whole, whatever is selected.
        let is_selected = |selected: &BTreeSet<String>| selected.contains(path) || path.ends_with(".cs");
        !self.removes(path) && (self.selected.as_ref().is_none_or(is_selected) || self.includes(path))
    }
}

fn matches(patterns: &[String], path: &str) -> bool {
    let spellings = || [path, path.trim_start_matches(files::ROOT)].map(GString::from);
    !patterns.is_empty()
        && spellings().iter().any(|path| patterns.iter().any(|pattern| path.matchn_glob(pattern.as_str())))
}

fn with_dependencies(paths: impl Iterator<Item = String>) -> BTreeSet<String> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(paths));
    while let Some(path) = waiting.pop() {
        if FileAccess::file_exists(&path) && found.insert(path.clone()) {
            // Each is a path, or else `UID::TYPE::PATH`.
            for dependency in ResourceLoader::singleton().get_dependencies(&path).as_slice() {
                let dependency = dependency.to_string();
                waiting.extend(dependency.split("::").filter(|it| it.contains("://")).map(files::normalize));
            }
        }
    }
    found
}
