//! Text files as people save them, and places in them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use encoding_rs::{DecoderResult, UTF_8};

use super::{Diagnostic, Place, Result};
use crate::error;

/// A file's content under a name. The core takes these because packed games have no file paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedBytes {
    /// A path with `/` separators.
    pub name: String,
    /// The content, undecoded.
    pub bytes: Vec<u8>,
}

impl NamedBytes {
    /// Names some bytes.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// The encoding that is declared for files without a byte-order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

/// From a label of the WHATWG Encoding Standard. An empty one is UTF-8.
impl std::str::FromStr for Encoding {
    type Err = super::Error;

    fn from_str(label: &str) -> Result<Self> {
        let named = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        named.or(label.is_empty().then_some(UTF_8)).map(Self).ok_or_else(|| {
            error!(InvalidArgument, "`{label}` is no encoding, as `windows-1252`, `shift_jis`, `gbk` and `utf-8` are")
        })
    }
}

impl Encoding {
    /// Warns if bytes that were decoded with this encoding are most likely UTF-8, and so came out garbled.
    pub fn doubt(self, file: &TextFile<'_>, bytes: &[u8]) -> Option<Diagnostic> {
        let is_utf8 =
            self.0 != UTF_8 && encoding_rs::Encoding::for_bom(bytes).is_none() && str::from_utf8(bytes).is_ok();
        let at = file.text().find(|letter: char| !letter.is_ascii()).filter(|_| is_utf8 && !bytes.is_ascii())?;
        let message = format!(
            "the file looks like UTF-8, but is read as the declared {}; save it as UTF-8 with a byte-order mark",
            self.0.name()
        );
        Some(Diagnostic::warning("doubtful-encoding", file.place(at..at), message))
    }
}

/// A decoded text file.
#[derive(Debug)]
pub struct TextFile<'a> {
    name: String,
    text: Cow<'a, str>,
    // Built on demand, since most files have no fault and never need line numbers.
    line_index: OnceLock<LineIndex>,
}

/// Bytes between the checkpoints from which columns are counted, so that a long line is not rescanned for each fault.
const STRIDE: usize = 4096;

#[derive(Debug)]
struct LineIndex {
    line_starts: Vec<usize>,
    /// The characters before each multiple of [`STRIDE`].
    characters: Vec<usize>,
}

impl LineIndex {
    fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
            *total += count_characters(chunk);
            Some(*total)
        });
        Self {
            line_starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(),
            characters: std::iter::once(0).chain(totals).collect(),
        }
    }

    fn characters_before(&self, text: &str, at: usize) -> usize {
        self.characters[at / STRIDE] + count_characters(&text.as_bytes()[at - at % STRIDE..at])
    }
}

fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl<'a> TextFile<'a> {
    /// Names text that needs no decoding.
    pub fn new(name: &str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.to_owned(), text: text.into(), line_index: OnceLock::new() }
    }

    /// Decodes by the byte-order mark, or else as `declared`. On failure, `how` tells the user where to declare an
    /// encoding.
    pub fn decode(name: &str, bytes: &'a [u8], declared: Encoding, how: &str) -> Result<Self, Box<Diagnostic>> {
        let (file, fault) = Self::decode_lossy(name, bytes, declared, how);
        fault.map_or(Ok(file), Err)
    }

    /// Like [`decode`](Self::decode), and gives the text too, with U+FFFD for the bytes at fault.
    pub fn decode_lossy(name: &str, bytes: &'a [u8], declared: Encoding, how: &str) -> (Self, Option<Box<Diagnostic>>) {
        let (text, used, is_malformed) = declared.0.decode(bytes);
        let file = Self::new(name, text);
        let (at, cause) = match memchr::memchr(0, file.text.as_bytes()) {
            Some(at) => (at, "this is a zero byte, which no text has unless it is UTF-16".to_owned()),
            None if is_malformed => (sound_length(bytes, used), format!("the text here is not {}", used.name())),
            None => return (file, None),
        };
        let message = match encoding_rs::Encoding::for_bom(bytes) {
            Some(_) => format!("{cause}, though the file has a byte-order mark; save it again as UTF-8"),
            None if how.is_empty() => format!("{cause}; save the file as UTF-8"),
            None => format!("{cause}; save the file as UTF-8, or declare its encoding {how}"),
        };
        let fault = Diagnostic::error("bad-encoding", file.place(at..at), message);
        (file, Some(Box::new(fault)))
    }

    /// The same file, without a borrow.
    pub fn into_owned(self) -> TextFile<'static> {
        TextFile::new(&self.name, self.text.into_owned())
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte range of [`text`](Self::text), with the line for a caret.
    pub fn place(&self, span: Range<usize>) -> Place {
        // A minified file is one line; each diagnostic must not copy all of it.
        const CONTEXT: usize = 100;
        let text = self.text();
        let at = text.floor_char_boundary(span.start);
        let line_index = self.line_index.get_or_init(|| LineIndex::new(text));
        let starts = &line_index.line_starts;
        let line = starts.partition_point(|&start| start <= at);
        let line_start = starts[line - 1];
        let from = text.ceil_char_boundary(at.saturating_sub(CONTEXT)).max(line_start);
        let ahead = &text[at..text.floor_char_boundary(at + CONTEXT)];
        let to = at + ahead.find(['\r', '\n']).unwrap_or(ahead.len());
        Place {
            file: self.name.clone(),
            line: line as u32,
            column: (line_index.characters_before(text, at) - line_index.characters_before(text, line_start)) as u32
                + 1,
            cell: String::new(),
            excerpt: text[from..to].to_owned(),
            marked: at - from..text.floor_char_boundary(span.end.clamp(at, to)) - from,
        }
    }
}

/// The length of the text before the first bytes that do not decode.
fn sound_length(bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> usize {
    let (mut decoder, mut rest, mut length) = (encoding.new_decoder(), bytes, 0);
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(rest, &mut [0; 1024], true);
        (rest, length) = (&rest[read..], length + written);
        if result != DecoderResult::OutputFull {
            return length;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8], declared: &str) -> Result<String, String> {
        let file = TextFile::decode("a", bytes, declared.parse().unwrap(), "so");
        file.map(|file| file.text().to_owned()).map_err(|fault| fault.to_string())
    }

    #[test]
    fn a_mark_outweighs_a_declaration() {
        let big: Vec<u8> = "\u{FEFF}aé€".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["\u{FEFF}aé€".as_bytes(), b"a\xE9\x80", &big] {
            assert_eq!(decode(bytes, "Windows-1252").unwrap(), "aé€");
        }
        assert_eq!(decode("aé€".as_bytes(), "").unwrap(), "aé€");
    }

    #[test]
    fn bytes_that_do_not_decode_are_refused_at_the_spot() {
        for (bytes, declared, fault) in [
            (
                &b"\xEF\xBF\xBD\n\xC3\xA9\xE9"[..],
                "",
                "a:2:2: error: the text here is not UTF-8; save the file as UTF-8, or",
            ),
            (b"\xEF\xBB\xBFok\nx\xE9", "latin1", "a:2:2: error: the text here is not UTF-8, though"),
            (b"\x8C\x95\x81", "shift_jis", "a:1:2: error: the text here is not Shift_JIS"),
            (b"i\0d\0", "", "a:1:2: error: this is a zero byte"),
        ] {
            let found = decode(bytes, declared).unwrap_err();
            assert!(found.starts_with(fault), "{found}");
        }
    }

    #[test]
    fn places_count_characters_and_any_line_end() {
        let file = TextFile::new("a", "1\r\n2\r3\né x\nlast");
        let at = file.text().find('x').unwrap();
        let place = file.place(at..at + 50);
        assert_eq!(place.to_string(), "a:4:3");
        assert_eq!(&place.excerpt[place.marked], "x");
    }
}
