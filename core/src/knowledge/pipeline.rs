//! What a build is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::flat::{HOST, role};
use super::inputs::{File, Format, GivenSource, InputFile, Inputs};
use super::migration::migrate;
use super::{Knowledge, build, limits};
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, NamedBytes, Place, Result};
use crate::{error, refuse};

pub(super) const MANIFEST: &str = "keel.json";

/// The base game, an expansion or a mod.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Its name, unless its `keel.json` gives another.
    pub name: String,
    /// What diagnostics put before each file's name, such as the folder's path. It may be empty.
    pub root: String,
    /// Its files, named by their paths from its root, in any order.
    pub files: Vec<NamedBytes>,
}

impl Source {
    /// The files of a folder, named after it.
    pub fn folder(path: &str, files: Vec<NamedBytes>) -> Self {
        Self { name: file_name(path.trim_end_matches(['/', '\\'])).to_owned(), root: path.to_owned(), files }
    }
}

/// A file in a format that the host reads.
#[derive(Clone, Copy, Debug)]
pub struct ForeignFile<'a> {
    /// The name that diagnostics show.
    pub name: &'a str,
    /// The name without folder and extension, which is the key of a being that is handed over without one.
    pub stem: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

/// A file that a knowledge was built from.
#[derive(Clone)]
pub(super) struct StoredFile {
    /// An index among that knowledge's sources, or [`HOST`].
    pub source: u32,
    pub role: u32,
    pub text: Arc<TextFile<'static>>,
}

#[derive(Clone, Debug)]
struct Foreign {
    file: NamedBytes,
    input: usize,
}

/// Collects sources, and builds a [`Knowledge`] of them.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    schemas: Vec<File>,
    sources: Vec<GivenSource>,
    strict: bool,
    encoding: Encoding,
    extensions: Vec<String>,
    foreign: Vec<Foreign>,
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Pipeline {
    /// A pipeline with no source.
    pub fn new() -> Self {
        Self::default()
    }

    /// Builds from one JSON text, which diagnostics call `data.json`. Warnings are dropped.
    pub fn build_json(json: &str) -> Result<Knowledge> {
        Self::new().add_source("data", vec![NamedBytes::new("data.json", json)]).build(&mut Diagnostics::default())
    }

    /// Makes warnings stop the build.
    pub fn set_strict(&mut self, strict: bool) -> &mut Self {
        self.strict = strict;
        self
    }

    /// Declares `$aspects` and `$concepts` ahead of every source. Data may extend them, but not change a type.
    pub fn declare_schema(&mut self, json: NamedBytes) -> &mut Self {
        self.add_schema(File::of_host(role::JSON, &json.name, &json.bytes));
        self
    }

    /// A baked file includes the host's schema, which the host may also declare again.
    fn add_schema(&mut self, file: File) {
        let is_same = |known: &File| matches!((&known.text, &file.text), (Ok(a), Ok(b)) if a.text() == b.text());
        if !self.schemas.iter().any(is_same) {
            self.schemas.push(file);
        }
    }

    /// Makes files with an extension, in sources added from now on, [`foreign_files`](Self::foreign_files).
    pub fn accept_extension(&mut self, extension: &str) -> Result<()> {
        let extension = extension.strip_prefix('.').unwrap_or(extension);
        if extension.is_empty() || extension.contains(['.', '/']) {
            refuse!(InvalidArgument, "`{extension}` is not an extension such as `yaml`");
        }
        self.extensions.push(extension.to_ascii_lowercase());
        Ok(())
    }

    /// Declares the encoding of the sources whose `keel.json` declares none, such as lone files.
    pub fn set_encoding(&mut self, encoding: Encoding) -> &mut Self {
        self.encoding = encoding;
        self
    }

    /// Whether a file with this path from its source's root is data.
    pub fn wants(&self, path: &str) -> bool {
        self.format_of(path).is_some_and(Format::is_read)
    }

    /// Whether the host should pass in a folder's file: it is data, or the build may need to warn that it is not read.
    pub fn looks_at(&self, path: &str) -> bool {
        self.format_of(path).is_some()
    }

    fn format_of(&self, path: &str) -> Option<Format> {
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        match extension.as_str() {
            _ if path.split('/').any(|part| part.starts_with('.') && part != "." && part != "..") => None,
            // Office's lock on a file that is open, which Windows hides.
            _ if file_name(path).starts_with("~$") => None,
            _ if path.eq_ignore_ascii_case(MANIFEST) => Some(Format::Text(role::MANIFEST)),
            _ if self.extensions.contains(&extension) => Some(Format::Foreign),
            extension => Format::of_extension(extension),
        }
    }

    /// Adds a source whose files diagnostics show by their own names.
    pub fn add_source(&mut self, name: &str, files: Vec<NamedBytes>) -> &mut Self {
        self.add(Source { name: name.to_owned(), root: String::new(), files })
    }

    /// Adds a source after the others. Files that [`looks_at`](Self::looks_at) declines are passed over.
    pub fn add(&mut self, mut source: Source) -> &mut Self {
        let joint = if source.root.is_empty() || source.root.ends_with(['/', '\\']) { "" } else { "/" };
        self.sources.push(GivenSource { name: source.name, files: BTreeMap::new() });
        source.files.sort_by(|a, b| a.name.cmp(&b.name));
        for NamedBytes { name, bytes } in source.files {
            if let Some(format) = self.format_of(&name) {
                self.put_last(format, NamedBytes::new(format!("{}{joint}{name}", source.root), bytes));
            }
        }
        self
    }

    /// Adds one file to the last source called `source`, or to a new one. It takes the place of a file of its name.
    pub fn add_to_source(&mut self, source: &str, file: NamedBytes) -> &mut Self {
        // Past the limit the build fails anyway, so skip the search, which would be quadratic.
        let searched = if self.sources.len() > limits::SOURCES { &[] } else { &self.sources[..] };
        let Some(input) = searched.iter().rposition(|input| input.name == source) else {
            return self.add_source(source, vec![file]);
        };
        if let Some(format) = self.format_of(&file.name) {
            self.put(input, format, file);
        }
        self
    }

    /// Adds a data file as a source of its own, or all the sources of a baked file. The file's name may be any path.
    pub fn add_lone_file(&mut self, file: NamedBytes) -> Result<()> {
        if Knowledge::is_baked(&file.bytes) {
            self.add_sources_of(&Knowledge::open(&file.bytes).map_err(|refusal| refusal.within(&file.name))?);
            return Ok(());
        }
        let Some(format) = self.format_of(file_name(&file.name).trim_start_matches('.')).filter(|it| it.is_read())
        else {
            refuse!(BadData, "{} is not a .json, .csv, .tsv, .xlsx or .rules file, nor a whole baked one", file.name);
        };
        self.add_source(stem(&file.name), Vec::new()).put_last(format, file);
        Ok(())
    }

    fn put_last(&mut self, format: Format, file: NamedBytes) {
        self.put(self.sources.len() - 1, format, file);
    }

    fn put(&mut self, input: usize, format: Format, file: NamedBytes) {
        let name = file.name.clone();
        if format == Format::Foreign {
            if self.sources[input].files.contains_key(&name) {
                self.foreign.retain(|foreign| (foreign.input, &foreign.file.name) != (input, &name));
            }
            self.foreign.push(Foreign { file: file.clone(), input });
        }
        match InputFile::new(format, file) {
            Some(given) => self.sources[input].files.insert(name, given),
            None => self.sources[input].files.remove(&name),
        };
    }

    /// Adds the schema and sources that a knowledge was built from, so that mods can go on top of a baked file.
    pub fn add_sources_of(&mut self, knowledge: &Knowledge) -> &mut Self {
        let files = knowledge.flat.files.iter().zip(&knowledge.texts);
        let files =
            files.map(|(it, text)| StoredFile { source: it.source, role: it.role, text: Arc::clone(text) }).collect();
        let files = if knowledge.is_old { migrate(knowledge, files) } else { files };
        self.add_stored(knowledge.sources().map(|source| source.name), files)
    }

    pub(super) fn add_stored<'a>(
        &mut self,
        sources: impl IntoIterator<Item = &'a str>,
        files: impl IntoIterator<Item = StoredFile>,
    ) -> &mut Self {
        let first = self.sources.len();
        for name in sources {
            self.add_source(name, Vec::new());
        }
        for StoredFile { source, role, text } in files {
            // A migration's values must sort after every other file of their source.
            let name = if role == role::KEPT { char::MAX.to_string() } else { text.name().to_owned() };
            let file = File { role, text: Ok(text) };
            if source == HOST {
                self.add_schema(file);
            } else if let InputFile::Decoded(sheets) =
                self.sources[first + source as usize].files.entry(name).or_insert(InputFile::Decoded(Vec::new()))
            {
                sheets.push(file);
            }
        }
        self
    }

    /// Decodes the sources.
    pub(super) fn inputs(&self, diagnostics: &mut Diagnostics) -> Inputs<'_> {
        let inputs = self.sources.iter().map(|source| source.decode(self.encoding, diagnostics)).collect();
        Inputs { schemas: &self.schemas, inputs }
    }

    /// The files that the host must [`supply`](Self::supply) or [`reject`](Self::reject) before a build.
    pub fn foreign_files(&self) -> impl ExactSizeIterator<Item = ForeignFile<'_>> {
        self.foreign.iter().map(Foreign::view)
    }

    /// One of [`foreign_files`](Self::foreign_files).
    pub fn foreign_file(&self, index: usize) -> Result<ForeignFile<'_>> {
        let missing = || error!(NotFound, "there is no foreign file {index}; the pipeline has {}", self.foreign.len());
        self.foreign.get(index).map(Foreign::view).ok_or_else(missing)
    }

    /// Hands over the beings of a foreign file, as the JSON of a data file.
    pub fn supply(&mut self, index: usize, json: Vec<u8>) -> Result<()> {
        let file = File::of_host(role::LOADED, self.foreign_file(index)?.name, &json);
        self.answer(index, file);
        Ok(())
    }

    /// Makes the build fail with the host's own message about a foreign file. A line or column of 0 is unknown.
    pub fn reject(&mut self, index: usize, line: u32, column: u32, message: &str) -> Result<()> {
        let place = Place { line, column, ..Place::file(self.foreign_file(index)?.name) };
        let text = Err(Box::new(Diagnostic::error("host-loader", place, message)));
        self.answer(index, File { role: role::LOADED, text });
        Ok(())
    }

    fn answer(&mut self, index: usize, file: File) {
        let foreign = &self.foreign[index];
        self.sources[foreign.input].files.insert(foreign.file.name.clone(), InputFile::Decoded(vec![file]));
    }

    /// Builds, adding every fault to `diagnostics`. An error among them refuses with `BadData`.
    pub fn build(&self, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
        self.build_with_progress(diagnostics, &|_| {})
    }

    /// For an editor: builds as much as it can, whatever the errors, and leaves the rules unchecked. No game may use
    /// the result.
    pub fn build_partial(&self, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
        build::run(&self.inputs(diagnostics), diagnostics, &|_| {})
    }

    /// Like [`build`](Self::build), and tells `progress` the percentage done, from any thread.
    pub fn build_with_progress(
        &self,
        diagnostics: &mut Diagnostics,
        progress: &(dyn Fn(u32) + Sync),
    ) -> Result<Knowledge> {
        let mut found = Diagnostics::default();
        let built = build::run(&self.inputs(&mut found), &mut found, progress);
        if let (Ok(knowledge), 0) = (&built, found.error_count()) {
            crate::check_rules(knowledge, &mut found);
        }
        if self.strict {
            found.deny_warnings();
        }
        let verdict = found.refuse_on_error();
        diagnostics.extend(found);
        built.and_then(|knowledge| verdict.map(|()| knowledge))
    }
}

impl Foreign {
    fn view(&self) -> ForeignFile<'_> {
        ForeignFile { name: &self.file.name, stem: stem(&self.file.name), bytes: &self.file.bytes }
    }
}
