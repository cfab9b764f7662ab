//! Writes text back as the bytes that it came from.

use encoding_rs::WINDOWS_1252;

use crate::base::Diagnostic;
use crate::base::text::TextFile;

const MARK: &str = "\u{FEFF}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Units {
    Utf8,
    Utf16Little,
    Utf16Big,
    Windows1252,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    units: Units,
    mark: &'static str,
}

impl Encoding {
    /// The encoding in which `text` is `bytes`. Trying each is proof that an unedited file is written back unchanged.
    pub fn of(text: &str, bytes: &[u8]) -> Option<Self> {
        let all = [Units::Utf8, Units::Utf16Little, Units::Utf16Big, Units::Windows1252];
        let mut encodings = all.into_iter().flat_map(|units| ["", MARK].map(|mark| Self { units, mark }));
        encodings.find(|encoding| encoding.encode(text) == bytes)
    }

    pub fn is_unicode(self) -> bool {
        self.units != Units::Windows1252
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [self.mark, text].concat();
        match self.units {
            Units::Utf8 => text.into_bytes(),
            Units::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Units::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Units::Windows1252 => match WINDOWS_1252.encode(&text).0.into_owned() {
                bytes if TextFile::decode("", &bytes).is_ok_and(|read| read.text() == text) => bytes,
                // With its stray bytes edited out, the file would be read back as UTF-8.
                _ => text.into_bytes(),
            },
        }
    }
}

/// Why a file that can be read has no [`Encoding`], at its first byte that is not UTF-8.
pub fn mixed_encodings(file: &TextFile<'_>, bytes: &[u8]) -> Diagnostic {
    let at = file.text().floor_char_boundary(bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len()));
    let message = "this character is Windows-1252 among UTF-8, so the file cannot be edited; save it as UTF-8";
    Diagnostic::error("bad-encoding", file.place(at..at), message)
}
