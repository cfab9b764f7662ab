//! A tool's settings: one JSON object in a file of the project.

use super::document::{Document, JsonPath};
use super::files::{Files, check_name, inside_project, join, write_if_changed};
use super::json::{Json, Keys, merge};
use crate::base::names::suggest;
use crate::base::{Diagnostic, Diagnostics, Result};
use crate::{error, refuse};

/// The asset id of each settings file that may move, by name. It belongs under version control.
const ASSET_IDS: &str = "ProjectSettings/Keel.AssetIds.json";
/// Computing a place and a suggestion takes time, and nobody reads more faults than this.
const MOST_FAULTS: usize = 100;

/// Where a settings file lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// `ProjectSettings/NAME.json`.
    ProjectSettings,
    /// `Project/NAME/NAME.json`, in a folder that is the tool's own.
    ProjectFolder,
    /// Anywhere among the assets. It starts as `NAME.json` in this folder, and is then found by its asset id.
    Asset {
        /// A path from the project's root.
        folder: String,
    },
}

/// Who reads the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// Editor tools and generators alone.
    BuildOnly,
    /// The running game too, from a copy that the build makes.
    Runtime,
}

/// Describes one type of settings, and reads and writes its file. It keeps no value, so it is never out of date.
#[derive(Clone, Debug)]
pub struct Settings {
    name: String,
    location: Location,
    delivery: Delivery,
    defaults: Json,
    first_path: String,
    moved_to: Option<String>,
}

impl Settings {
    /// `defaults` is an object. It fills in what a file lacks, and says of what type each value is.
    pub fn new(name: &str, location: Location, delivery: Delivery, defaults: Json) -> Result<Self> {
        check_name(name)?;
        check_object(name, &defaults)?;
        let folder = match &location {
            Location::ProjectSettings => "ProjectSettings".to_owned(),
            Location::ProjectFolder => join("Project", name),
            Location::Asset { folder } => inside_project(folder)?,
        };
        let first_path = join(&folder, &format!("{name}.json"));
        if first_path.eq_ignore_ascii_case(ASSET_IDS) {
            refuse!(InvalidArgument, "the name `{name}` is Keel's own");
        }
        Ok(Self { name: name.to_owned(), location, delivery, defaults, first_path, moved_to: None })
    }

    /// The name of the tool.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the file lives.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Who reads it.
    pub fn delivery(&self) -> Delivery {
        self.delivery
    }

    /// The value of a missing file.
    pub fn defaults(&self) -> &Json {
        &self.defaults
    }

    /// The file's path from the project's root.
    pub fn path(&self) -> &str {
        self.moved_to.as_ref().unwrap_or(&self.first_path)
    }

    /// The id that was last [remembered](Self::remember_asset_id). The host looks it up, and calls
    /// [`set_asset_path`](Self::set_asset_path).
    pub fn asset_id(&self, files: &dyn Files) -> Result<Option<String>> {
        self.require_asset()?;
        Ok(open_asset_ids(files)?.get(&JsonPath::ROOT.key(&self.name)).and_then(|id| id.as_text().map(str::to_owned)))
    }

    /// Says where the engine has the asset now. With none, the file is where it started.
    pub fn set_asset_path(&mut self, path: Option<&str>) -> Result<()> {
        self.require_asset()?;
        self.moved_to = path.map(inside_project).transpose()?;
        Ok(())
    }

    /// Records the engine's id of the file at [`path`](Self::path), so that the file can move.
    pub fn remember_asset_id(&self, files: &mut dyn Files, id: &str) -> Result<()> {
        self.require_asset()?;
        if id.is_empty() {
            refuse!(InvalidArgument, "the asset id of `{}` is empty", self.name);
        }
        let mut ids = open_asset_ids(files)?;
        ids.set(&JsonPath::ROOT.key(&self.name), &id.into())?;
        write_if_changed(files, ASSET_IDS, &ids.to_bytes()).map(drop)
    }

    /// The file's value over the defaults, with its unknown keys. A damaged file is refused with `BadData`.
    pub fn load(&self, files: &dyn Files, diagnostics: &mut Diagnostics) -> Result<Json> {
        self.read(&files.read(self.path())?.unwrap_or_default(), diagnostics)
    }

    /// Like [`load`](Self::load), from the bytes of the file or of its delivered copy.
    pub fn read(&self, bytes: &[u8], diagnostics: &mut Diagnostics) -> Result<Json> {
        Ok(match self.open(bytes, diagnostics)?.get(&JsonPath::ROOT) {
            Some(stored) => over_defaults(&stored, &self.defaults),
            None => self.defaults.clone(),
        })
    }

    /// Writes what `value` changes, and keeps the rest of the file. Returns whether the file changed.
    ///
    /// `seen` is the loaded value as far as the caller understands it. A key that is in `seen` and not in `value` is
    /// removed; any other key of the file is unknown, and stays. A damaged file is refused and left alone.
    pub fn save(
        &self,
        files: &mut dyn Files,
        value: &Json,
        seen: Option<&Json>,
        diagnostics: &mut Diagnostics,
    ) -> Result<bool> {
        check_object(&self.name, value)?;
        let mut document = self.open(&files.read(self.path())?.unwrap_or_default(), diagnostics)?;
        let stored = document.get(&JsonPath::ROOT).unwrap_or(Json::Object(Vec::new()));
        let merged = merge(Keys::Exact, &stored, seen, &with_removed_defaults(value, seen, &self.defaults));
        document.set(&JsonPath::ROOT, &merged)?;
        let bytes = document.to_bytes();
        self.open(&bytes, &mut Diagnostics::default())
            .map_err(|fault| error!(WrongType, "`{}` is not saved, as it would not load: {fault}", self.name))?;
        write_if_changed(files, self.path(), &bytes)
    }

    /// An error about a value that the host cannot use, at that value's line in the file.
    pub fn fault(&self, files: &dyn Files, path: &JsonPath, message: &str) -> Result<Diagnostic> {
        let document = self.open(&files.read(self.path())?.unwrap_or_default(), &mut Diagnostics::default())?;
        Ok(Diagnostic::error("bad-setting", document.place(path), message))
    }

    fn require_asset(&self) -> Result<()> {
        match self.location {
            Location::Asset { .. } => Ok(()),
            _ => refuse!(WrongState, "the settings `{}` are no asset: they stay at {}", self.name, self.path()),
        }
    }

    fn open(&self, bytes: &[u8], diagnostics: &mut Diagnostics) -> Result<Document> {
        let document = Document::open(self.path(), bytes, Keys::Exact, diagnostics)?;
        let mut found = Diagnostics::default();
        if let Some(stored) = document.get(&JsonPath::ROOT) {
            check(&document, &JsonPath::ROOT, &stored, &self.defaults, &mut found);
        }
        let verdict = found.refuse_on_error();
        diagnostics.extend(found);
        verdict.map(|()| document)
    }
}

fn check_object(name: &str, value: &Json) -> Result<()> {
    match value {
        Json::Object(_) => value.check_depth(0),
        other => refuse!(WrongType, "the settings `{name}` are an object, not {}", other.kind()),
    }
}

fn open_asset_ids(files: &dyn Files) -> Result<Document> {
    Document::open(ASSET_IDS, &files.read(ASSET_IDS)?.unwrap_or_default(), Keys::Exact, &mut Diagnostics::default())
}

/// Reports values of another type than their defaults, and keys that look like misspellings of missing ones.
fn check(document: &Document, path: &JsonPath, stored: &Json, default: &Json, found: &mut Diagnostics) {
    let is_free = *default == Json::Null || (*stored == Json::Null && *path != JsonPath::ROOT);
    if stored.kind() != default.kind() && !is_free && found.error_count() < MOST_FAULTS {
        let message = format!("{path} should be {}, not {}", default.kind(), stored.kind());
        found.push(Diagnostic::error("wrong-type", document.place(path), message));
    }
    let [stored_by_key, defaults] = [stored, default].map(|object| Keys::Exact.index(object));
    let missing =
        default.members().iter().map(|member| member.0.as_str()).filter(|key| !stored_by_key.contains_key(*key));
    let missing: Vec<_> = missing.take(MOST_FAULTS).collect();
    for (key, value) in stored.members() {
        if let Some(default) = defaults.get(key.as_str()) {
            check(document, &path.key(key), value, default, found);
        } else if found.as_slice().len() < MOST_FAULTS
            && let Some(near) = suggest(key, missing.iter().copied())
        {
            let (place, message) = (document.place(&path.key(key)), format!("the key `{key}` is not known"));
            found.push(Diagnostic::warning("unknown-key", place, message).suggesting(Some(near)));
        }
    }
}

fn over_defaults(stored: &Json, default: &Json) -> Json {
    let (Json::Object(members), Json::Object(defaults)) = (stored, default) else { return stored.clone() };
    let by_key = Keys::Exact.index(default);
    let filled = members
        .iter()
        .map(|(key, value)| (key.clone(), over_defaults(value, by_key.get(key.as_str()).unwrap_or(&&Json::Null))));
    Keys::Exact.object(defaults.iter().cloned().chain(filled))
}

/// Adds `null` for each removed key that has a default, which would otherwise come back with the next load.
fn with_removed_defaults(value: &Json, seen: Option<&Json>, default: &Json) -> Json {
    let (Json::Object(members), Some(seen)) = (value, seen) else { return value.clone() };
    let [kept, seen_by_key, defaults] = [value, seen, default].map(|object| Keys::Exact.index(object));
    let inner = members.iter().map(|(key, value)| {
        let default = defaults.get(key.as_str()).unwrap_or(&&Json::Null);
        (key.clone(), with_removed_defaults(value, seen_by_key.get(key.as_str()).copied(), default))
    });
    let removed = seen.members().iter().map(|member| member.0.as_str());
    let removed = removed.filter(|key| !kept.contains_key(*key) && defaults.contains_key(*key));
    Json::Object(inner.chain(removed.map(|key| (key.to_owned(), Json::Null))).collect())
}
