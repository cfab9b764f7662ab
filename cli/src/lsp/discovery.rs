//! Finds the game that a file belongs to: the sources to build it with.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostics, Result, names};
use keel_core::knowledge::jsonc::{Parsed, Parser, Token};
use keel_core::knowledge::{Knowledge, Pipeline};
use walkdir::WalkDir;

use super::documents::{Documents, add_source, path_in};
use super::uris::normalised;

/// Folders of other tools, which are large and hold no game's sources.
const SKIPPED_FOLDERS: [&str; 4] = ["node_modules", "target", "Library", "Temp"];
const SEARCH_DEPTH: usize = 8;

/// What `keel check` would be given.
#[derive(Clone, Default, PartialEq, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub sources: Vec<PathBuf>,
    pub mods: Vec<PathBuf>,
    pub encoding: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Game {
    pub sources: Vec<PathBuf>,
    pub encoding: Option<String>,
}

impl Settings {
    /// With its paths taken from a folder.
    pub fn resolved(mut self, folder: &Path) -> Self {
        self.sources.iter_mut().chain(&mut self.mods).for_each(|path| *path = normalised(&folder.join(&path)));
        self
    }

    pub fn game(&self) -> Result<Game> {
        let mut sources = self.sources.clone();
        for folder in &self.mods {
            sources.extend(keel_files::list_mods(crate::input::existing(folder)?)?);
        }
        Ok(Game { sources, encoding: self.encoding.clone() })
    }
}

impl Game {
    pub fn holds(&self, file: &Path) -> bool {
        self.sources.iter().any(|source| path_in(source, file).is_some())
    }

    /// Builds its data as far as the errors allow.
    pub fn build_data(&self, documents: &Documents, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
        let mut pipeline = Pipeline::new();
        pipeline.set_encoding(self.encoding.as_deref().unwrap_or_default().parse()?);
        self.sources.iter().try_for_each(|source| add_source(&mut pipeline, source, documents))?;
        pipeline.build_partial(diagnostics)
    }

    /// Builds it with the diagnostics of `keel check`, and those of the rules even if the data has errors.
    pub fn check(&self, documents: &Documents, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
        let (knowledge, mut of_rules) = (self.build_data(documents, diagnostics)?, Diagnostics::default());
        keel_core::rules::check(&knowledge, &mut of_rules);
        // After these errors beings are missing, and each use of one would be reported too.
        let is_incomplete =
            diagnostics.as_slice().iter().any(|it| matches!(it.code, "syntax" | "missing-dependency" | "bad-encoding"));
        diagnostics.extend(of_rules.into_iter().filter(|it| !is_incomplete || it.code == "syntax"));
        if diagnostics.error_count() == 0 {
            crate::knowledge::check_aspects(&knowledge, diagnostics);
        }
        Ok(knowledge)
    }
}

pub struct Finder<'a> {
    pub folders: &'a [PathBuf],
    pub configured: &'a Game,
    pub documents: &'a Documents,
    /// The manifests and the engines' lists of sources in the workspace, once they have been searched for.
    pub project_files: &'a OnceCell<Vec<PathBuf>>,
}

fn is_keel_json(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("keel.json"))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a file of this name says which sources a game has.
pub fn is_project_file(path: &Path) -> bool {
    is_keel_json(path) || has_extension(path, "keeldata")
}

/// For Unity's or Godot's list of sources, the folder that its paths start from.
fn base_of_list(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    if is_keel_json(file) { folder.parent().filter(|_| folder.ends_with("ProjectSettings")) } else { Some(folder) }
}

fn search(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name))
    };
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_searched).flatten().map(walkdir::DirEntry::into_path).filter(|path| is_project_file(path))
}

impl Finder<'_> {
    /// None for a file that is no game's, such as another tool's JSON.
    pub fn game_of(&self, file: &Path) -> Option<Game> {
        if self.configured.holds(file) {
            return Some(self.configured.clone());
        } else if !Pipeline::new().wants(&file.file_name()?.to_string_lossy()) {
            return None;
        }
        let mut listed = self.project_files().iter().filter_map(|list| self.listed_game(list));
        listed.find(|game| game.holds(file)).or_else(|| self.by_manifest(file)).or_else(|| self.by_rule_files(file))
    }

    fn project_files(&self) -> &[PathBuf] {
        self.project_files.get_or_init(|| self.folders.iter().flat_map(|it| search(it, SEARCH_DEPTH)).collect())
    }

    fn game(&self, sources: Vec<PathBuf>) -> Game {
        Game { sources, encoding: self.configured.encoding.clone() }
    }

    fn listed_game(&self, list: &Path) -> Option<Game> {
        let base = base_of_list(list)?;
        let path = |text: String| normalised(&base.join(text.strip_prefix("res://").unwrap_or(&text)));
        let sources = self.texts(list, "sources").into_iter().map(path).filter(|path| path.exists()).collect();
        Some(Game { sources, encoding: self.texts(list, "encoding").pop() })
    }

    /// The files right inside a folder, saved or not.
    fn files_in(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let saved = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        saved.chain(self.documents.keys().filter(move |path| path.parent() == Some(folder)).cloned())
    }

    fn manifest_of(&self, folder: &Path) -> Option<PathBuf> {
        self.files_in(folder).find(|path| is_keel_json(path) && base_of_list(path).is_none())
    }

    /// The nearest folder with a `keel.json`, after the sources that it loads after.
    fn by_manifest(&self, file: &Path) -> Option<Game> {
        let mut sources = vec![file.ancestors().skip(1).find(|it| self.manifest_of(it).is_some())?.to_owned()];
        let mut next = 0;
        while let Some(source) = sources.get(next).cloned() {
            let manifest = self.manifest_of(&source);
            let earlier = manifest.iter().flat_map(|it| ["depends", "after"].map(|key| self.texts(it, key))).flatten();
            for found in earlier.filter_map(|name| self.source_named(&name, &source)) {
                sources.extend((!sources.contains(&found)).then_some(found));
            }
            next += 1;
        }
        // The build puts them in the order that their manifests ask for.
        sources.reverse();
        Some(self.game(sources))
    }

    /// Of the sources with a name, a configured one, or else the nearest to `user`.
    fn source_named(&self, name: &str, user: &Path) -> Option<PathBuf> {
        let has_name = |source: &PathBuf| {
            let own = self.manifest_of(source).and_then(|manifest| self.texts(&manifest, "name").pop());
            let plain = if source.is_dir() { source.file_name() } else { source.file_stem() };
            own.or_else(|| Some(plain?.to_str()?.into())).is_some_and(|own| names::same(&own, name))
        };
        // An editor may have opened only the mod, so `../../data` and `../base` are tried too.
        let above = || user.ancestors().skip(1).take(2);
        let manifests = self.project_files().iter().cloned().chain(above().flat_map(|folder| search(folder, 2)));
        let folders = manifests.filter_map(|it| Some(it.parent()?.to_owned()));
        let folders = folders.chain(above().map(|folder| folder.join(name)).filter(|it| it.is_dir()));
        let shared = |source: &PathBuf| Reverse(source.iter().zip(user).take_while(|(a, b)| a == b).count());
        let configured = self.configured.sources.iter().find(|source| has_name(source)).cloned();
        configured.or_else(|| folders.filter(has_name).min_by_key(shared))
    }

    /// With no manifest: the nearest folder that has rules, or one above it in the workspace that has fewer errors,
    /// as when rules and data lie in folders side by side.
    fn by_rule_files(&self, file: &Path) -> Option<Game> {
        let is_in_workspace = |folder: &&Path| self.folders.iter().any(|root| folder.starts_with(root));
        let has_rules = |folder: &Path| self.files_in(folder).any(|it| has_extension(&it, "rules") && !it.is_dir());
        let own = file.parent()?;
        let above = || own.ancestors().skip(1).take_while(is_in_workspace);
        let Some(start) = [own].into_iter().chain(above()).find(|folder| has_rules(folder)) else {
            // Data whose rules are in a folder beside its own.
            let beside = self.files_in(above().next()?).filter(|folder| has_rules(folder));
            return beside.map(|folder| self.widened(&folder)).find(|game| game.holds(file));
        };
        Some(self.widened(start))
    }

    fn widened(&self, start: &Path) -> Game {
        let count_errors = |folder: &Path| {
            let mut found = Diagnostics::default();
            self.game(vec![folder.into()]).check(self.documents, &mut found).map_or(usize::MAX, |_| found.error_count())
        };
        let (mut best, mut errors) = (start, count_errors(start));
        for folder in start.ancestors().skip(1).filter(|it| self.folders.iter().any(|root| it.starts_with(root))) {
            match (errors > 0).then(|| count_errors(folder)).filter(|&count| count < errors) {
                Some(fewer) => (best, errors) = (folder, fewer),
                None => break,
            }
        }
        self.game(vec![best.into()])
    }

    /// The text, or the list of texts, under a key of a JSON file. Faults in the file are left to the build.
    fn texts(&self, file: &Path, key: &str) -> Vec<String> {
        fn read(parser: &mut Parser<'_>, is_wanted: bool, found: &mut Vec<String>) -> Parsed<()> {
            match parser.value()? {
                Token::Text(text) if is_wanted => found.push(text.into()),
                Token::List if is_wanted => {
                    while parser.next_item()? {
                        read(parser, true, found)?;
                    }
                }
                other => parser.skip(&other)?,
            }
            Ok(())
        }
        let open = self.documents.get(file).map(|document| document.text.clone().into_bytes());
        let bytes = open.or_else(|| keel_files::read(file).ok()).unwrap_or_default();
        let text = TextFile::decode_lossy("", &bytes, Default::default(), "").0;
        let (mut parser, mut found) = (Parser::new(text.text()), Vec::new());
        if parser.value().is_ok_and(|token| token == Token::Object) {
            while let Ok(Some(name)) = parser.next_key()
                && read(&mut parser, names::same(&name, key), &mut found).is_ok()
            {}
        }
        found
    }
}
