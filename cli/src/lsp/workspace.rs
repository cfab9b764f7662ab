//! What the editor has open, the games that those files belong to, and their diagnostics.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use keel_core::base::{Diagnostic, Diagnostics, Severity};
use keel_core::knowledge::Knowledge;
use lsp_types::{self as lsp, DiagnosticSeverity, Uri};
use serde_json::{Value, from_value, json};

use super::discovery::{Finder, Game, Settings, is_project_file};
use super::documents::{Document, Documents, name_in};
use super::positions::Lines;
use super::{notify, send, show_error, uris};

/// A game with its last build.
pub struct Built {
    pub game: Game,
    pub knowledge: Option<Knowledge>,
}

#[derive(Default)]
pub struct Workspace {
    pub documents: Documents,
    folders: Vec<PathBuf>,
    /// The command's own, which outrank the editor's settings.
    arguments: Settings,
    settings: Settings,
    can_watch: bool,
    project_files: OnceCell<Vec<PathBuf>>,
    builds: Vec<Built>,
    /// For each open file of a game, its index in `builds`.
    game_of: HashMap<PathBuf, usize>,
    are_games_known: bool,
    are_builds_fresh: bool,
    /// The files that have been given diagnostics, which must be cleared when they are mended.
    published: BTreeSet<String>,
    /// The errors that have no place in a file, and have been shown as messages.
    shown: BTreeSet<String>,
}

fn paths_of(list: &Value) -> impl Iterator<Item = PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|item| uris::to_path(item["uri"].as_str()?))
}

impl Built {
    /// What the knowledge calls a file.
    pub fn name_of(&self, file: &Path) -> Option<String> {
        self.game.sources.iter().rev().find_map(|source| name_in(source, file))
    }

    /// The URI and the lines of a file that the knowledge names.
    pub fn locate<'a>(&'a self, name: &str, documents: &'a Documents) -> (Uri, Lines<'a>) {
        match documents.iter().find(|(path, _)| self.name_of(path).is_some_and(|own| own == name)) {
            Some((_, document)) => (document.uri.clone(), Lines::new(&document.text)),
            None => {
                let text = self.knowledge.as_ref().and_then(|knowledge| knowledge.file_text(name));
                (uris::from_path(Path::new(name)), Lines::new(text.unwrap_or_default()))
            }
        }
    }
}

impl Workspace {
    /// From the parameters of `initialize`, of which every one is optional.
    pub fn new(arguments: Settings, params: &Value) -> Self {
        let mut folders = Vec::from_iter(paths_of(&params["workspaceFolders"]));
        folders.extend(params["rootUri"].as_str().and_then(uris::to_path).filter(|_| folders.is_empty()));
        let can_watch = params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        let mut workspace = Self { arguments, folders, can_watch, ..Self::default() };
        workspace.configure(&params["initializationOptions"]);
        workspace
    }

    fn configure(&mut self, settings: &Value) {
        let folder = self.folders.first().cloned().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        match from_value::<Option<Settings>>(settings.clone()) {
            Ok(settings) => settings.into_iter().for_each(|settings| self.settings = settings.resolved(&folder)),
            Err(cause) => {
                show_error(&format!("`sources` and `mods` are lists of paths, and `encoding` is text: {cause}"))
            }
        }
    }

    /// Records a notification. The work that it causes waits for [`refresh`](Self::refresh).
    pub fn handle_notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let file = params["textDocument"]["uri"].as_str().and_then(uris::to_path);
        if file.iter().cloned().chain(paths_of(&params["changes"])).any(|file| is_project_file(&file)) {
            (self.project_files, self.are_games_known) = (OnceCell::new(), false);
        }
        let mut may_change_games = true;
        match (method, file) {
            ("initialized", _) if self.can_watch => watch_files(),
            ("textDocument/didOpen", Some(file)) => {
                let lsp::DidOpenTextDocumentParams { text_document: it } = from_value(params)?;
                self.documents.insert(file, Document { uri: it.uri, version: it.version, text: it.text });
            }
            ("textDocument/didChange", Some(file)) => {
                let changed: lsp::DidChangeTextDocumentParams = from_value(params)?;
                let Some(document) = self.documents.get_mut(&file) else { return Ok(()) };
                changed.content_changes.into_iter().for_each(|change| document.apply(change));
                (document.version, may_change_games) = (changed.text_document.version, false);
            }
            ("textDocument/didClose", Some(file)) => _ = self.documents.remove(&file),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {}
            ("workspace/didChangeConfiguration", _) => self.configure(&params["settings"]["keel"]),
            ("workspace/didChangeWorkspaceFolders", _) => {
                self.folders.retain(|folder| paths_of(&params["event"]["removed"]).all(|gone| gone != *folder));
                self.folders.extend(paths_of(&params["event"]["added"]));
                self.project_files = OnceCell::new();
            }
            _ => return Ok(()),
        }
        self.are_games_known &= !may_change_games;
        self.are_builds_fresh = false;
        Ok(())
    }

    /// The game of an open file. Its build may be stale, unless [`refresh`](Self::refresh) has just been called.
    pub fn game_of(&self, file: &Path) -> Option<&Built> {
        self.builds.get(*self.game_of.get(file)?)
    }

    /// Works out which games there are, if that may have changed.
    pub fn find_games(&mut self) {
        if std::mem::replace(&mut self.are_games_known, true) {
            return;
        }
        let mut settings = if self.arguments.sources.is_empty() { &self.settings } else { &self.arguments }.clone();
        settings.encoding = self.arguments.encoding.clone().or(self.settings.encoding.clone());
        let configured = settings.game().unwrap_or_else(|refusal| {
            show_error(refusal.message());
            Game { sources: settings.sources.clone(), encoding: settings.encoding.clone() }
        });
        let (folders, documents, project_files) = (&self.folders, &self.documents, &self.project_files);
        let finder = Finder { folders, configured: &configured, documents, project_files };
        let mut games = Vec::from_iter((!configured.sources.is_empty()).then(|| configured.clone()));
        self.game_of.clear();
        for (file, game) in documents.keys().filter_map(|file| Some((file, finder.game_of(file)?))) {
            let index = games.iter().position(|known| *known == game).unwrap_or(games.len());
            games.extend((index == games.len()).then_some(game));
            self.game_of.insert(file.clone(), index);
        }
        self.builds = games.into_iter().map(|game| Built { game, knowledge: None }).collect();
        self.are_builds_fresh = false;
    }

    /// Builds each game again if anything has changed, and publishes the diagnostics.
    pub fn refresh(&mut self) {
        self.find_games();
        if std::mem::replace(&mut self.are_builds_fresh, true) {
            return;
        }
        // An open file always gets a list, even an empty one, so that an editor knows that this version has been checked.
        let open = self.game_of.keys().filter_map(|file| Some(self.documents.get(file)?.uri.0.clone()));
        let mut by_uri =
            BTreeMap::from_iter(open.chain(std::mem::take(&mut self.published)).map(|uri| (uri, Vec::new())));
        let mut unplaced = BTreeSet::new();
        for built in &mut self.builds {
            let mut found = Diagnostics::default();
            let knowledge = built.game.check(&self.documents, &mut found);
            built.knowledge = knowledge.map_err(|refusal| unplaced.insert(refusal.message().to_owned())).ok();
            let mut found = Vec::from_iter(found);
            found.sort_by(|a, b| a.place.file.cmp(&b.place.file));
            for of_file in found.chunk_by(|a, b| a.place.file == b.place.file) {
                // The host's limits have no file, and the files inside a baked one are not on disk.
                if !Path::new(&of_file[0].place.file).is_absolute() {
                    unplaced
                        .extend(of_file.iter().filter(|it| it.severity == Severity::Error).map(Diagnostic::to_string));
                    continue;
                }
                let (uri, lines) = built.locate(&of_file[0].place.file, &self.documents);
                let list: &mut Vec<_> = by_uri.entry(uri.0).or_default();
                // Two games may share a source.
                let new = Vec::from_iter(of_file.iter().map(|it| convert(it, &lines)).filter(|it| !list.contains(it)));
                list.extend(new);
            }
        }
        for (uri, diagnostics) in by_uri {
            self.published.extend((!diagnostics.is_empty()).then(|| uri.clone()));
            let version = self.documents.values().find(|it| it.uri.0 == uri).map(|it| it.version);
            notify(
                "textDocument/publishDiagnostics",
                lsp::PublishDiagnosticsParams { uri: Uri(uri), version, diagnostics },
            );
        }
        unplaced.difference(&self.shown).take(3).for_each(|message| show_error(message));
        self.shown = unplaced;
    }
}

fn convert(diagnostic: &Diagnostic, lines: &Lines<'_>) -> lsp::Diagnostic {
    let hint = diagnostic.suggestion.as_ref().map_or(String::new(), |near| format!("; did you mean `{near}`?"));
    let is_error = diagnostic.severity == Severity::Error;
    lsp::Diagnostic {
        range: lines.range_of(&diagnostic.place),
        severity: Some(if is_error { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning }),
        code: Some(lsp::Code::String(diagnostic.code.into())),
        source: Some("keel".into()),
        message: lsp::Message::String(format!("{}{hint}", diagnostic.message)),
        ..Default::default()
    }
}

/// Asks to be told of files that change outside the editor, such as a workbook.
fn watch_files() {
    let watchers = json!([{ "globPattern": "**/*.{rules,json,jsonc,csv,tsv,xlsx,xlsm,keeldata}" }]);
    let method = "workspace/didChangeWatchedFiles";
    let params =
        json!({ "registrations": [{ "id": "files", "method": method, "registerOptions": { "watchers": watchers } }] });
    send(lsp_server::Request::new(0.into(), "client/registerCapability".into(), params));
}
