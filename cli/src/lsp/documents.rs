//! The files that are open in the editor, whose text outranks what is on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use keel_core::base::{NamedBytes, Result};
use keel_core::knowledge::{Pipeline, Source};
use keel_files::real_path;
use lsp_types::{TextDocumentContentChangeEvent as Change, Uri};

use super::positions::{BYTE_ORDER_MARK, Lines};

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

pub type Documents = BTreeMap<PathBuf, Document>;

impl Document {
    pub fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let lines = Lines::new(&self.text);
                let (start, end) = (lines.offset(part.range.start), lines.offset(part.range.end));
                self.text.replace_range(start..end.max(start), &part.text);
            }
        }
    }

    /// The text that a build sees.
    pub fn content(&self) -> &str {
        self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text)
    }

    /// The editor has decoded the text already, and the mark keeps a declared encoding from applying again.
    fn bytes(&self) -> Vec<u8> {
        format!("{BYTE_ORDER_MARK}{}", self.content()).into_bytes()
    }
}

/// A file's path from the root of a source that holds it, with `/` between the parts. It is empty for a lone file.
pub fn path_in(source: &Path, file: &Path) -> Option<String> {
    let real = real_path(file);
    let inner = file.strip_prefix(source).or_else(|_| real.strip_prefix(real_path(source))).ok()?;
    Some(Vec::from_iter(inner.iter().map(|part| part.to_string_lossy())).join("/"))
}

/// What diagnostics call a file of a source.
pub fn name_in(source: &Path, file: &Path) -> Option<String> {
    let (inner, root) = (path_in(source, file)?, source.to_string_lossy());
    Some(if inner.is_empty() { root.into() } else { format!("{}/{inner}", root.trim_end_matches(['/', '\\'])) })
}

/// Adds a folder or a lone file, with the open documents in place of their files.
pub fn add_source(pipeline: &mut Pipeline, source: &Path, documents: &Documents) -> Result<()> {
    let open = documents.iter().filter_map(|(path, it)| Some(NamedBytes::new(path_in(source, path)?, it.bytes())));
    // An editor that shows a workbook as text has garbled it.
    let mut open = Vec::from_iter(open.filter(|file| !file.bytes.contains(&0)));
    let name = source.to_string_lossy();
    if !source.is_dir() {
        let bytes = open.pop().map_or_else(|| crate::input::read(source), |file| Ok(file.bytes))?;
        return pipeline.add_lone_file(NamedBytes::new(name, bytes));
    }
    let is_wanted = |name: &str| pipeline.looks_at(name) && open.iter().all(|file| file.name != name);
    let mut files = keel_files::read_folder(source, is_wanted)?;
    files.append(&mut open);
    // A guessed source may hold a whole Godot project, whose list of sources has a manifest's name and is none.
    files.retain(|file| !Path::new(&file.name).ends_with("ProjectSettings/Keel.json"));
    pipeline.add(Source::folder(&name, files));
    Ok(())
}
