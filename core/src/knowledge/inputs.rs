//! From the files that a pipeline was given to the texts that a build reads.
//!
//! Files are decoded when the build starts, since a source's manifest and exports may be added after them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::build::{declared_encoding, names_beings};
use super::flat::role;
use crate::base::names::fold;
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, NamedBytes, Place};
use crate::sheet::{Sheet, workbook};

/// Tells the user, in a message, where to declare a source's encoding.
pub(crate) const HOW_TO_DECLARE: &str = "in the source's keel.json, as in \"$$encoding\": \"windows-1252\", \
                                         or for a lone file with the option `encoding` (`--encoding`)";

/// What a file is, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// With one of the roles of [`role`].
    Text(u32),
    Workbook,
    /// A format that the host reads.
    Foreign,
    /// A spreadsheet's format that Keel does not read.
    OtherWorkbook,
    /// Text that may be data under the wrong extension.
    OtherText,
}

impl Format {
    /// The one list of the extensions of data files.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "json" | "jsonc" => Some(Self::Text(role::JSON)),
            "csv" | "tsv" => Some(Self::Text(role::SHEET)),
            "rules" => Some(Self::Text(role::RULES)),
            "xlsx" | "xlsm" => Some(Self::Workbook),
            "xls" | "xlsb" | "ods" | "fods" | "numbers" => Some(Self::OtherWorkbook),
            "txt" | "tab" | "json5" => Some(Self::OtherText),
            _ => None,
        }
    }

    pub fn is_read(self) -> bool {
        !matches!(self, Self::OtherWorkbook | Self::OtherText)
    }
}

#[derive(Clone, Debug)]
pub(super) struct File {
    pub role: u32,
    pub text: Result<Arc<TextFile<'static>>, Box<Diagnostic>>,
}

impl File {
    pub fn decode(role: u32, name: &str, bytes: &[u8], declared: Encoding, how: &str) -> Self {
        Self { role, text: TextFile::decode(name, bytes, declared, how).map(|file| Arc::new(file.into_owned())) }
    }

    /// JSON that the host made, which has no encoding to declare.
    pub fn of_host(role: u32, name: &str, json: &[u8]) -> Self {
        Self::decode(role, name, json, Encoding::default(), "")
    }
}

/// A file as a pipeline holds it.
#[derive(Clone, Debug)]
pub(super) enum InputFile {
    /// Texts that are never decoded again: a baked file's, or a host loader's.
    Decoded(Vec<File>),
    /// Valid UTF-8, which is used as it is unless another encoding is declared. Builds share it without copying.
    Utf8(u32, Arc<TextFile<'static>>),
    Bytes(u32, Vec<u8>),
    Workbook(Vec<u8>),
    /// A file that looks like data but is not read, which gets a warning.
    Unread,
}

impl InputFile {
    /// None for a file that is neither read nor looks like data.
    pub fn new(format: Format, NamedBytes { name, bytes }: NamedBytes) -> Option<Self> {
        Some(match format {
            Format::Text(role) if bytes.starts_with("\u{FEFF}".as_bytes()) || memchr::memchr(0, &bytes).is_some() => {
                Self::Bytes(role, bytes)
            }
            Format::Text(role) => match String::from_utf8(bytes) {
                Ok(text) => Self::Utf8(role, Arc::new(TextFile::new(&name, text))),
                Err(other) => Self::Bytes(role, other.into_bytes()),
            },
            Format::Workbook => Self::Workbook(bytes),
            Format::Foreign => {
                let fault = Diagnostic::error("not-loaded", Place::file(name), "the host did not load this file");
                Self::Decoded(vec![File { role: role::LOADED, text: Err(Box::new(fault)) }])
            }
            Format::OtherText if !looks_like_data(&name, &bytes) => return None,
            Format::OtherWorkbook | Format::OtherText => Self::Unread,
        })
    }

    fn undecoded(&self) -> Option<(u32, &[u8])> {
        match self {
            Self::Utf8(role, file) => Some((*role, file.text().as_bytes())),
            Self::Bytes(role, bytes) => Some((*role, bytes)),
            _ => None,
        }
    }
}

/// Whether a text is a table, or has a data file's name before an extension that an editor added.
fn looks_like_data(name: &str, bytes: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    let start = &bytes[..bytes.len().min(4096)];
    let file = TextFile::decode_lossy(&name, start, Encoding::default(), "").0;
    let lines = || file.text().split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    let has_title = |line: &str, titles: &[&str]| {
        line.split(['\t', ';', ',']).any(|cell| titles.contains(&&*fold(cell.trim_matches([' ', '"']))))
    };
    let is_header = |line: &str| {
        line.trim().contains(['\t', ';', ',']) && has_title(line, &["key", "id"])
            || has_title(line, &["$key", "$concepts", "$inherits"])
    };
    let mut tabs = lines().map(|line| line.trim().matches('\t').count());
    let is_table = tabs.next().is_some_and(|first| first > 0 && tabs.next() == Some(first));
    let inner_extension = name.rsplit('.').nth(1).filter(|_| name.matches('.').count() > 1);
    is_table
        || lines().any(is_header)
        || name.ends_with(".json5")
        || inner_extension.and_then(Format::of_extension).is_some_and(Format::is_read)
}

/// A source as a pipeline holds it.
#[derive(Clone, Debug)]
pub(super) struct GivenSource {
    pub name: String,
    pub files: BTreeMap<String, InputFile>,
}

/// A source as a build reads it.
#[derive(Debug)]
pub(super) struct Input {
    pub name: String,
    pub files: Vec<File>,
}

/// All that a build reads.
pub(super) struct Inputs<'a> {
    pub schemas: &'a [File],
    pub inputs: Vec<Input>,
}

fn without_extension(name: &str) -> String {
    fold(name.rsplit_once('.').map_or(name, |(stem, _)| stem)).into_owned()
}

impl GivenSource {
    /// `fallback` is the encoding of a source that declares none.
    pub fn decode(&self, fallback: Encoding, diagnostics: &mut Diagnostics) -> Input {
        let undecoded = || self.files.iter().filter_map(|(name, given)| Some((name, given.undecoded()?)));
        let manifest = undecoded().rfind(|(_, (role, _))| *role == role::MANIFEST);
        let encoding = manifest.and_then(|(_, (_, bytes))| declared_encoding(bytes)).unwrap_or(fallback);
        let sheets = undecoded().filter(|(_, (role, _))| *role == role::SHEET);
        let exports: foldhash::HashSet<String> = sheets.map(|(name, _)| without_extension(name)).collect();
        let mut files = Vec::with_capacity(self.files.len());
        for (name, given) in &self.files {
            match given {
                InputFile::Decoded(decoded) => files.extend_from_slice(decoded),
                // A manifest must be read before the encoding that it declares is known.
                InputFile::Utf8(role, file) if encoding == Encoding::default() || *role == role::MANIFEST => {
                    files.push(File { role: *role, text: Ok(Arc::clone(file)) });
                }
                InputFile::Workbook(_) | InputFile::Unread if exports.contains(&without_extension(name)) => {}
                InputFile::Workbook(bytes) => read_workbook(name, bytes, &exports, &mut files, diagnostics),
                InputFile::Unread => {
                    let message = "this file looks like data, but is not read; \
                                   save it as .xlsx, .csv, .tsv or .json, or move it out of the source";
                    diagnostics.push(Diagnostic::warning("unread-file", Place::file(name), message));
                }
                InputFile::Utf8(..) | InputFile::Bytes(..) => files.extend(given.undecoded().map(|(role, bytes)| {
                    let file = File::decode(role, name, bytes, encoding, HOW_TO_DECLARE);
                    diagnostics.extend(file.text.as_ref().ok().and_then(|text| encoding.doubt(text, bytes)));
                    file
                })),
            }
        }
        Input { name: self.name.clone(), files }
    }
}

/// Adds the sheets that hold beings, except any that the source also has as an exported file.
fn read_workbook(
    name: &str,
    bytes: &[u8],
    exports: &foldhash::HashSet<String>,
    files: &mut Vec<File>,
    diagnostics: &mut Diagnostics,
) {
    let mut sheets = match workbook::read(name, bytes) {
        Ok(sheets) => sheets,
        Err(fault) => return files.push(File { role: role::WORKSHEET, text: Err(fault) }),
    };
    sheets.retain(|sheet| !workbook::sheet_name(sheet).starts_with('#') && names_beings(&Sheet::of_worksheet(sheet)));
    if sheets.is_empty() {
        let message = "no sheet of this workbook has a column `$key`, `key` or `id`, so none is read";
        diagnostics.push(Diagnostic::warning("unread-file", Place::file(name), message));
    }
    for sheet in sheets {
        let export = |joint| format!("{}{joint}{}", without_extension(name), fold(workbook::sheet_name(&sheet)));
        if ![" - ", "-", "_"].into_iter().any(|joint| exports.contains(&export(joint))) {
            files.push(File { role: role::WORKSHEET, text: Ok(Arc::new(sheet)) });
        }
    }
}
