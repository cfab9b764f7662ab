//! Writes text back as the bytes that it came from.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::base::Encoding;

/// A file's encoding, and whether it has a byte-order mark.
#[derive(Clone, Copy, Debug)]
pub struct FileEncoding {
    encoding: &'static encoding_rs::Encoding,
    is_marked: bool,
}

impl FileEncoding {
    /// The encoding of a file's bytes. A byte-order mark outweighs the declared encoding.
    pub fn of(bytes: &[u8], declared: Encoding) -> Self {
        let marked = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Self { encoding: marked.unwrap_or(declared.0), is_marked: marked.is_some() }
    }

    /// If not, new text must be written in ASCII, with escapes.
    pub fn is_unicode(self) -> bool {
        [UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding)
    }

    /// The bytes of a text. A letter that the encoding lacks does not read back as it was.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.is_marked { "\u{FEFF}" } else { "" }, text].concat();
        // `encoding_rs` writes no UTF-16.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(&text).0.into_owned()
        }
    }
}
