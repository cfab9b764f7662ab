//! Hover, go to definition and completion. Each gives `null` for a file that is no game's.

use std::path::PathBuf;

use keel_core::rules::editor::{self, Symbol, SymbolKind};
use lsp_types::{self as lsp, CompletionItemKind, TextDocumentPositionParams as At};
use serde_json::{Value, to_value};

use super::positions::Lines;
use super::uris;
use super::workspace::{Built, Workspace};

pub type Handler = fn(&mut Workspace, &At) -> Option<Value>;

/// The place that a request asks about.
struct Cursor<'a> {
    built: &'a Built,
    path: PathBuf,
    /// What the knowledge calls the file.
    name: String,
    /// The file's text without a byte-order mark, and the offset in that.
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn new(workspace: &'a Workspace, at: &At) -> Option<Self> {
        let path = uris::to_path(&at.text_document.uri.0)?;
        let (document, built) = (workspace.documents.get(&path)?, workspace.game_of(&path)?);
        let (text, offset) = (document.content(), Lines::new(&document.text).offset(at.position));
        let offset = offset.saturating_sub(document.text.len() - text.len());
        Some(Self { built, name: built.name_of(&path)?, path, text, offset })
    }

    fn symbol(&self) -> Option<Symbol> {
        editor::symbol_at(self.built.knowledge.as_ref()?, &self.name, self.offset)
    }
}

/// Markdown that shows users' text as it is.
fn escaped(text: &str) -> String {
    let escape = |letter: char| [letter.is_ascii_punctuation().then_some('\\'), Some(letter)];
    text.chars().flat_map(escape).flatten().collect::<String>().replace('\n', "  \n")
}

pub fn hover(workspace: &mut Workspace, at: &At) -> Option<Value> {
    workspace.refresh();
    let symbol = Cursor::new(workspace, at)?.symbol()?;
    let value = format!("```keel\n{}\n```\n{}", crate::console::printable(&symbol.signature), escaped(&symbol.doc));
    let contents = lsp::Contents::MarkupContent(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value });
    to_value(lsp::Hover { contents, range: None }).ok()
}

pub fn definition(workspace: &mut Workspace, at: &At) -> Option<Value> {
    workspace.refresh();
    let cursor = Cursor::new(workspace, at)?;
    // The files inside a baked one are not on disk.
    let place = cursor.symbol()?.definition.filter(|place| std::path::Path::new(&place.file).is_absolute())?;
    let (uri, lines) = cursor.built.locate(&place.file, &workspace.documents);
    to_value(lsp::Location { uri, range: lines.range_of(&place) }).ok()
}

pub fn completion(workspace: &mut Workspace, at: &At) -> Option<Value> {
    workspace.find_games();
    let (cursor, mut marked) = (Cursor::new(workspace, at)?, workspace.documents.clone());
    marked.get_mut(&cursor.path)?.text = editor::mark_cursor(&cursor.name, cursor.text, cursor.offset);
    let knowledge = cursor.built.game.build_data(&marked, &mut Default::default()).ok()?;
    let found = editor::completions(&knowledge, &cursor.name);
    let whole = &workspace.documents[&cursor.path].text;
    let end = cursor.offset + whole.len() - cursor.text.len();
    let range = Lines::new(whole).range(end - found.typed..end);
    let item = |(rank, editor::Completion { symbol, text }): (usize, _)| lsp::CompletionItem {
        label: symbol.name,
        kind: Some(icon(symbol.kind)),
        detail: Some(symbol.signature).filter(|text| !text.is_empty()),
        documentation: Some(symbol.doc).filter(|text| !text.is_empty()).map(lsp::Documentation::String),
        sort_text: Some(format!("{rank:04}")),
        text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit { range, new_text: text })),
        ..Default::default()
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    to_value(lsp::CompletionList { is_incomplete: found.is_partial, item_defaults: None, apply_kind: None, items }).ok()
}

fn icon(kind: SymbolKind) -> CompletionItemKind {
    match kind {
        SymbolKind::Local => CompletionItemKind::Variable,
        SymbolKind::Column => CompletionItemKind::Field,
        SymbolKind::Table => CompletionItemKind::Struct,
        SymbolKind::Function => CompletionItemKind::Function,
        SymbolKind::Event => CompletionItemKind::Event,
        SymbolKind::Being => CompletionItemKind::Constant,
        SymbolKind::Concept => CompletionItemKind::Class,
        SymbolKind::Field => CompletionItemKind::Property,
        SymbolKind::Keyword => CompletionItemKind::Keyword,
        SymbolKind::Other => CompletionItemKind::Value,
    }
}
