//! Which of a project's files are Keel's to ship, by what the project declares.

use std::collections::BTreeSet;

use godot::classes::{ProjectSettings, ResourceLoader};
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::map::Map;

use super::preset::Preset;
use super::scan::{self, Mention, Usage};
use crate::authoring::EditorData;
use crate::bridge::files::{self, ROOT};
use crate::bridge::{Any, text};

pub const PATHS_SETTING: &str = "keel/export/paths";

/// Files of the editor's own, which lie beside the data.
const BOOKKEEPING: [&str; 3] = ["import", "uid", "translation"];

/// A folder with one of these holds another project, or the copies that an earlier export made.
const FOREIGN_MARKS: [&str; 3] = ["project.godot", "project.binary", "build.gradle"];
const GRADLE_FOLDER: &str = "res://android/build";

/// A file or a folder that the game needs.
pub struct Declaration {
    pub path: String,
    /// Where the project says so.
    pub place: String,
    /// None for all that may be data.
    usage: Option<Usage>,
}

pub struct Selection {
    presets: Vec<Preset>,
    /// The project's files, and whether Godot sees each: it does not below a `.gdignore`.
    pub files: Vec<(String, bool)>,
    pub declarations: Vec<Declaration>,
    /// The paths that scripts finish at run time.
    pub unfinished: Vec<Mention>,
    /// The editor's sources that are no part of the game.
    pub previews: Vec<String>,
    pub editor: EditorData,
    /// It takes the extensions of the game's loaders.
    pipeline: Pipeline,
}

impl Selection {
    /// Of several presets, each one's exclusions count.
    pub fn new(presets: Vec<Preset>) -> Result<Self> {
        let (files, editor) = (project_files()?, EditorData::read());
        let is_live = |(path, is_seen): &&(String, bool)| {
            *is_seen && !path.starts_with("res://addons/keel/") && presets.iter().all(|preset| preset.exports(path))
        };
        let mentions = scan::mentions(files.iter().filter(is_live).map(|file| &file.0))?;
        let (declarations, unfinished, previews) = Default::default();
        let mut own = Self { presets, files, declarations, unfinished, previews, editor, pipeline: Pipeline::new() };
        for path in listed()?.into_iter().filter(|path| !path.is_empty()) {
            own.declare(&path, PATHS_SETTING.to_owned(), None);
        }
        for mention in mentions {
            match mention.usage {
                Usage::Loader => _ = own.pipeline.accept_extension(&mention.path),
                _ if !mention.is_whole => own.unfinished.push(mention),
                _ if mention.path.is_empty() => {}
                usage => own.declare(&mention.path, mention.place, Some(usage)),
            }
        }
        own.previews = own.find_previews();
        for (path, _) in own.files.clone() {
            let (folder, name) = files::split(&path);
            if name.eq_ignore_ascii_case("keel.json") && folder != ROOT && !own.leaves_out(&path) {
                own.declare(folder, "its keel.json".to_owned(), None);
            }
        }
        Ok(own)
    }

    /// Runs before manifests are counted as declarations, since a mod has one whether or not it is meant to ship.
    fn find_previews(&self) -> Vec<String> {
        let is_declared = |path: &String| self.declarations.iter().any(|it| files::is_within(path, &it.path));
        let is_data = |it: &Declaration| it.usage == Some(Usage::Data) && it.path.starts_with(ROOT);
        // The first source is the game's own, unless the game takes all of its data from elsewhere.
        let is_games = self.editor.baked.as_ref().is_some_and(is_declared) || !self.declarations.iter().any(is_data);
        let own = self.editor.sources.first().filter(|_| is_games);
        self.editor.sources.iter().filter(|&source| Some(source) != own && !is_declared(source)).cloned().collect()
    }

    fn declare(&mut self, path: &str, place: String, usage: Option<Usage>) {
        self.declarations.push(Declaration { path: files::normalize(path), place, usage });
    }

    /// The declaration that covers a file, whether or not the file is then left out.
    pub fn declaration_of(&self, path: &str) -> Option<&Declaration> {
        self.declarations.iter().filter(|it| files::is_within(path, &it.path)).find(|declaration| {
            let below = path[declaration.path.len()..].trim_start_matches('/');
            match declaration.usage {
                _ if below.is_empty() => true,
                None => self.is_data(path) || is_foreign(path),
                Some(Usage::Data) => self.pipeline.wants(below),
                Some(Usage::Map) => Map::reads_file(below),
                Some(Usage::DataOrMap) => self.pipeline.wants(below) || Map::reads_file(below),
                Some(Usage::Content | Usage::Loader) => false,
            }
        })
    }

    /// Whether Keel reads such a file.
    fn is_data(&self, path: &str) -> bool {
        let name = files::split(path).1;
        self.pipeline.wants(name) || Map::reads_file(name) || is_baked(path)
    }

    pub fn is_excluded(&self, path: &str) -> bool {
        self.presets.iter().any(|preset| preset.excludes(path)) || importer(path).as_deref() == Some("skip")
    }

    /// Whether a file is only a part of a previewed mod.
    pub fn is_previewed(&self, path: &str) -> bool {
        let is_declared_inside = |preview: &str| {
            self.declarations.iter().any(|it| files::is_within(path, &it.path) && files::is_within(&it.path, preview))
        };
        self.previews.iter().any(|preview| files::is_within(path, preview) && !is_declared_inside(preview))
    }

    pub fn leaves_out(&self, path: &str) -> bool {
        self.is_excluded(path) || self.is_previewed(path)
    }

    /// Whether a file is in the exported game, be it shipped by Keel or by Godot.
    pub fn ships(&self, path: &str) -> bool {
        let by_godot = |preset: &Preset| {
            let is_taken = match importer(path) {
                Some(importer) => importer == "keep",
                None => files::extension(path) == "json" || preset.includes(path),
            };
            is_taken && preset.exports(path) && self.files.binary_search(&(path.to_owned(), true)).is_ok()
        };
        !self.leaves_out(path) && (self.declaration_of(path).is_some() || self.presets.iter().all(by_godot))
    }

    /// Whether Godot would export data that is left out: as JSON, or as the translations that it makes of a sheet.
    pub fn must_withhold(&self, path: &str) -> bool {
        let is_left_out = |path: &str| {
            (self.is_previewed(path) && self.is_data(path))
                || (self.declaration_of(path).is_some() && self.leaves_out(path))
        };
        let Some((sheet, _locale)) = path.strip_suffix(".translation").and_then(|it| it.rsplit_once('.')) else {
            return is_left_out(path);
        };
        let in_use = Any(ProjectSettings::singleton().get_setting("internationalization/locale/translations"));
        is_left_out(&format!("{sheet}.csv"))
            && !in_use.texts("translations").unwrap_or_default().iter().any(|it| files::normalize(it) == path)
    }
}

/// The paths in the project setting.
pub fn listed() -> Result<Vec<String>> {
    let value = ProjectSettings::singleton().get_setting(PATHS_SETTING);
    if value.is_nil() { Ok(Vec::new()) } else { Any(value).texts(PATHS_SETTING) }
}

/// Advice on how to make a path ship.
pub fn mend(path: &str) -> String {
    let all: PackedStringArray = listed().unwrap_or_default().iter().map(text).chain([text(path)]).collect();
    let line = godot::global::var_to_str(&all.to_variant());
    format!(
        "To ship it, add it to the project setting {PATHS_SETTING}: under [keel] in project.godot, export/paths={line}"
    )
}

pub fn is_baked(path: &str) -> bool {
    files::read_start(path, 64).is_ok_and(|start| Knowledge::is_baked(&start))
}

/// Whether a file may be for a custom loader: it is nothing that Godot ships as a resource.
fn is_foreign(path: &str) -> bool {
    let (folder, name) = files::split(path);
    // The project's own files lie at its root, and Office's locks start with `~$`.
    let is_private = folder == ROOT || name.starts_with("~$") || BOOKKEEPING.contains(&files::extension(path).as_str());
    !is_private && !ResourceLoader::singleton().exists(path)
}

/// What the Import dock has for a file, such as `keep` or `skip`.
fn importer(path: &str) -> Option<String> {
    let settings = String::from_utf8(files::read(&format!("{path}.import")).ok()?).ok()?;
    Some(settings.lines().find_map(|line| line.strip_prefix("importer="))?.trim().trim_matches('"').to_owned())
}

fn project_files() -> Result<Vec<(String, bool)>> {
    let has = |folder: &str, name: &str| files::exists(&files::join(folder, name));
    let mut ignored = BTreeSet::new();
    let names = files::list_entering(ROOT, |folder| {
        let folder = files::normalize(folder);
        ignored.extend(has(&folder, ".gdignore").then(|| folder.clone()));
        folder != GRADLE_FOLDER && !FOREIGN_MARKS.iter().any(|mark| has(&folder, mark))
    })?;
    let with_sight = |name: String| {
        let path = format!("{ROOT}{name}");
        let is_seen = !files::ancestors(&path).any(|folder| ignored.contains(folder));
        (path, is_seen)
    };
    let mut all: Vec<_> = names.into_iter().map(with_sight).collect();
    all.sort();
    Ok(all)
}
