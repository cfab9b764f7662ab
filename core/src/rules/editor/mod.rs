//! What an editor asks about rules and data: what a name means, where it is declared, and what could be typed.
//!
//! Each question runs the real checker with a probe, so the answers cannot differ from a build's.

mod built_ins;
mod data;
mod symbols;

use std::ops::Range;

use self::symbols::Describer;
use super::check::{self, Focus, Referent};
use super::program::{HOST, NameKind, Program};
use crate::base::{Place, names::NameTable};
use crate::knowledge::Knowledge;
use crate::syntax::tree::Name;
use crate::syntax::{CURSOR, is_in_name};

/// What a [`Symbol`] is, which an editor shows as an icon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is a term of the language")]
pub enum SymbolKind {
    Local,
    Column,
    Table,
    Function,
    Event,
    Being,
    Concept,
    Field,
    Keyword,
    Other,
}

/// Something that rules or data can name.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name, without `@`, `$` or quotes.
    pub name: String,
    /// What it is.
    pub kind: SymbolKind,
    /// Its type in the style of a declaration, such as `towns.gold: int`.
    pub signature: String,
    /// Plain text about it, such as the comment above its declaration.
    pub doc: String,
    /// Where it is declared, unless it is built in.
    pub definition: Option<Place>,
}

/// One thing that could be typed at the cursor.
#[derive(Clone, Debug)]
pub struct Completion {
    /// What it names.
    pub symbol: Symbol,
    /// The text to write, with any quotes that rules need.
    pub text: String,
}

/// What could be typed at the cursor, the most local first.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The bytes before the cursor that each replaces.
    pub typed: usize,
    /// The choices.
    pub items: Vec<Completion>,
    /// Whether there were so many that only some are listed, which match what has been typed.
    pub is_partial: bool,
}

const MOST_COMPLETIONS: usize = 1000;

/// The bytes of the plain name around an offset, which may be none.
pub fn word_at(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(offset);
    before.trim_end_matches(is_in_name).len()..text.len() - after.trim_start_matches(is_in_name).len()
}

fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    start..text[offset..].find(['\n', '\r']).map_or(text.len(), |end| offset + end)
}

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

/// What the name at a byte offset of [`Knowledge::file_text`] refers to.
pub fn symbol_at(knowledge: &Knowledge, file: &str, offset: usize) -> Option<Symbol> {
    let snippet = knowledge.file_snippet(file).filter(|it| it.text.is_char_boundary(offset))?;
    let line = snippet.start + line_at(snippet.text, offset).start as u32..snippet.start + offset as u32;
    let focus = || Focus { line: line.clone(), word: snippet.text[word_at(snippet.text, offset)].into() };
    let (program, findings) = check::probe(knowledge, focus());
    let describer = Describer { knowledge, program: &program };
    match declared_at(&program, &focus()).or(findings.referent.map(|found| found.1)) {
        Some(referent) => describer.symbol(referent),
        None if has_extension(file, &["rules"]) => None,
        None => describer.symbol_in_data(snippet, offset),
    }
}

/// The declaration whose own name is in focus.
fn declared_at(program: &Program, focus: &Focus) -> Option<Referent> {
    let is_on = |text, span: crate::syntax::Span| span.len > 0 && focus.is_on(Name { text, span });
    let declared = NameKind::ALL.into_iter().find_map(|kind| {
        let names = program.names.of(kind);
        let mut meanings = names.visible(HOST).flat_map(|name| names.all(name).iter().map(move |it| (name, it)));
        let (name, meaning) = meanings.find(|(name, it)| is_on(name, it.span))?;
        Some(Referent::Declared(kind, name.into(), meaning.index))
    });
    let column = || program.columns.iter().position(|it| !it.is_hidden() && is_on(&it.name, it.span));
    declared.or_else(|| column().map(Referent::Column))
}

/// A file's text with a mark at the cursor, to build the knowledge for [`completions`] from. A string that is still
/// open on the cursor's line is closed.
pub fn mark_cursor(file: &str, text: &str, offset: usize) -> String {
    // A mark that the file already holds gives way to a character of the same length.
    let text = &*text.replace(CURSOR, "\u{FFFD}");
    let line = line_at(text, offset);
    let is_open = |part: &str| part.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
    let before = &text[line.start..offset];
    let closing = match is_open(before) && is_open(&text[line]) {
        true if has_extension(file, &["rules"]) && before.rfind('{') > before.rfind(['"', '}']) => "}\"",
        true if has_extension(file, &["rules", "json", "jsonc"]) => "\"",
        _ => "",
    };
    format!("{}{CURSOR}{closing}{}", &text[..offset], &text[offset..])
}

/// What could be typed at the mark that [`mark_cursor`] has put in a file of the knowledge.
pub fn completions(knowledge: &Knowledge, file: &str) -> Completions {
    let marked = knowledge.file_snippet(file).and_then(|snippet| Some((snippet, snippet.text.find(CURSOR)?)));
    let Some((snippet, offset)) = marked else { return Completions::default() };
    let (program, findings) = check::probe(knowledge, Focus::default());
    let before = &snippet.text[line_at(snippet.text, offset).start..offset];
    let is_code = has_extension(file, &["rules"]) || findings.candidates.is_some() || !findings.keywords.is_empty();
    let found = if is_code { findings.candidates } else { data::candidates(knowledge, snippet, offset) };
    let word = &snippet.text[word_at(snippet.text, offset).start..offset];
    let (typed, mut referents) = found.filter(|found| before.ends_with(&found.0)).unwrap_or((word.into(), Vec::new()));
    referents.extend(findings.keywords.into_iter().map(Referent::Keyword));

    let lead = &before[..before.len() - typed.len()];
    let quote = match () {
        () if !is_code || lead.ends_with('"') => "",
        () if has_extension(file, &["json", "jsonc"]) => "\\\"",
        () if has_extension(file, &["csv", "tsv"]) && lead.matches('"').count() % 2 == 1 => "\"\"",
        () => "\"",
    };
    let (describer, mut seen) = (Describer { knowledge, program: &program }, NameTable::default());
    let (is_partial, wanted) = (referents.len() > MOST_COMPLETIONS, typed.to_lowercase());
    let symbols = referents.into_iter().filter_map(|referent| describer.symbol(referent));
    let symbols =
        symbols.filter(|it| !it.name.contains(CURSOR) && (!is_partial || it.name.to_lowercase().contains(&wanted)));
    // A column and a function may share a name, and both can be used.
    let symbols = symbols.filter(|it| seen.intern(&format!("{} {}", it.name, it.kind == SymbolKind::Function)).1);
    let completion = |symbol: Symbol| {
        let is_plain = symbol.name.chars().all(is_in_name)
            && (symbol.kind != SymbolKind::Field || !symbol.name.starts_with(|it: char| it.is_ascii_digit()));
        let is_of_data = matches!(symbol.kind, SymbolKind::Being | SymbolKind::Concept | SymbolKind::Field);
        let quote = if is_of_data && !is_plain { quote } else { "" };
        Completion { text: format!("{quote}{}{quote}", symbol.name), symbol }
    };
    Completions { typed: typed.len(), items: symbols.take(MOST_COMPLETIONS).map(completion).collect(), is_partial }
}
