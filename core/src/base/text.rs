//! Text files as people save them, and places in them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{Diagnostic, Place};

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

/// A decoded text file.
#[derive(Debug)]
pub struct TextFile<'a> {
    name: String,
    text: Cow<'a, str>,
    // Most files have no fault, and never need their lines counted.
    landmarks: OnceLock<Landmarks>,
}

/// Bytes between the marks from which columns are counted, so that a long line is not counted anew for each fault.
const STRIDE: usize = 4096;

#[derive(Debug)]
struct Landmarks {
    line_starts: Vec<usize>,
    /// The characters before each multiple of [`STRIDE`].
    characters: Vec<usize>,
}

impl Landmarks {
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

/// Windows-1252, or UTF-8 into which some of that was pasted. By chance, the first has a few sequences of the second,
/// such as a `ß` before a closing quote, but hardly ever those of accented letters.
fn decode_legacy(bytes: &[u8]) -> Cow<'_, str> {
    let weight = |letter: char| usize::from(!letter.is_ascii()) + usize::from(('À'..='ÿ').contains(&letter));
    let for_utf8: usize = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).map(weight).sum();
    if for_utf8 <= bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>() {
        return WINDOWS_1252.decode_without_bom_handling(bytes).0;
    }
    let pieces = bytes
        .utf8_chunks()
        .flat_map(|it| [it.valid().into(), WINDOWS_1252.decode_without_bom_handling(it.invalid()).0]);
    Cow::Owned(pieces.collect::<String>())
}

impl TextFile<'static> {
    /// Like [`decode`](Self::decode), and keeps the bytes themselves where they are UTF-8 already.
    pub fn decode_owned(name: &str, bytes: Vec<u8>) -> Result<Self, Box<Diagnostic>> {
        let is_marked = Encoding::for_bom(&bytes).is_some() || unmarked_utf16(&bytes).is_some();
        let bytes = match is_marked {
            true => bytes,
            false => match String::from_utf8(bytes) {
                Ok(text) => return Ok(Self::new(name, text)),
                Err(other) => other.into_bytes(),
            },
        };
        Ok(Self::new(name, TextFile::decode(name, &bytes)?.text.into_owned()))
    }
}

impl<'a> TextFile<'a> {
    /// Names text that needs no decoding.
    pub fn new(name: &str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.to_owned(), text: text.into(), landmarks: OnceLock::new() }
    }

    /// Reads UTF-8, UTF-16 (with or without a byte-order mark) or, failing those, Windows-1252.
    pub fn decode(name: &str, bytes: &'a [u8]) -> Result<Self, Box<Diagnostic>> {
        let declared = Encoding::for_bom(bytes).or_else(|| unmarked_utf16(bytes).map(|encoding| (encoding, 0)));
        let (encoding, mark) = declared.unwrap_or((UTF_8, 0));
        let body = &bytes[mark..];
        let named = |text: Cow<'a, str>| Self::new(name, text);
        match encoding.decode_without_bom_handling_and_without_replacement(body) {
            Some(text) => Ok(named(text)),
            None if declared.is_none() => Ok(named(decode_legacy(body))),
            None => {
                let lossy = named(encoding.decode_without_bom_handling(body).0);
                let at = lossy.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                let message = format!("the file starts as {} but is not; save it again as UTF-8", encoding.name());
                Err(Box::new(Diagnostic::error("bad-encoding", lossy.place(at..at), message)))
            }
        }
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
        let landmarks = self.landmarks.get_or_init(|| Landmarks::new(text));
        let starts = &landmarks.line_starts;
        let line = starts.partition_point(|&start| start <= at);
        let line_start = starts[line - 1];
        let from = text.ceil_char_boundary(at.saturating_sub(CONTEXT)).max(line_start);
        let ahead = &text[at..text.floor_char_boundary(at + CONTEXT)];
        let to = at + ahead.find(['\r', '\n']).unwrap_or(ahead.len());
        Place {
            file: self.name.clone(),
            line: line as u32,
            column: (landmarks.characters_before(text, at) - landmarks.characters_before(text, line_start)) as u32 + 1,
            excerpt: text[from..to].to_owned(),
            marked: at - from..text.floor_char_boundary(span.end.clamp(at, to)) - from,
        }
    }
}

/// Text never holds a zero byte, but ASCII in UTF-16 has one in every other.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first: usize| bytes.iter().take(64).skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        _ if !bytes.len().is_multiple_of(2) => None,
        (even, odd) if odd > even => Some(UTF_16LE),
        (even, odd) if even > odd => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let little: Vec<u8> = "aé€".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{FEFF}aé€".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["aé€".as_bytes(), "\u{FEFF}aé€".as_bytes(), b"a\xE9\x80", &little, &big] {
            assert_eq!(TextFile::decode("a", bytes).unwrap().text(), "aé€");
        }
    }

    #[test]
    fn a_pasted_byte_garbles_nothing_else() {
        assert_eq!(TextFile::decode("a", b"\xC3\x89p caf\xE9").unwrap().text(), "Ép café");
        assert_eq!(TextFile::decode("a", b"\x84gro\xDF\x93").unwrap().text(), "„groß“");
    }

    #[test]
    fn a_file_that_belies_its_mark_is_refused_at_the_spot() {
        let fault = TextFile::decode("a", b"\xEF\xBB\xBFok\nx\xE9").unwrap_err();
        assert_eq!(fault.place.to_string(), "a:2:2");
    }

    #[test]
    fn places_count_characters_and_any_line_end() {
        let file = TextFile::decode("a", "1\r\n2\r3\né x\nlast".as_bytes()).unwrap();
        let at = file.text().find('x').unwrap();
        let place = file.place(at..at + 50);
        assert_eq!(place.to_string(), "a:4:3");
        assert_eq!(&place.excerpt[place.marked], "x");
    }
}
