//! Between Keel's places and byte offsets, and the protocol's lines and UTF-16 columns.

use keel_core::base::Place;
use lsp_types::{Position, Range};

pub const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// A text, and where each of its lines starts.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    /// A line's offset, and its text without the line end. Past the last line, it is empty.
    fn line(&self, line: u32) -> (usize, &'a str) {
        let [start, end] = [0, 1].map(|more| self.starts.get(line as usize + more).copied().unwrap_or(self.text.len()));
        (start, self.text[start..end].trim_end_matches(['\n', '\r']))
    }

    /// The offset of the character at a position. A column past the line's end is that end.
    pub fn offset(&self, position: Position) -> usize {
        let ((start, line), mut units) = (self.line(position.line), 0);
        let is_past = |letter: char| {
            units += letter.len_utf16() as u32;
            units > position.character
        };
        start + line.find(is_past).unwrap_or(line.len())
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        let [start, end] = [bytes.start, bytes.end].map(|offset| {
            let line = self.starts.partition_point(|&start| start <= offset) - 1;
            Position { line: line as u32, character: utf16_length(&self.text[self.starts[line]..offset]) }
        });
        Range { start, end }
    }

    /// What a place marks. Its column counts characters from 1, and does not count a byte-order mark.
    pub fn range_of(&self, place: &Place) -> Range {
        let line = place.line.saturating_sub(1);
        let text = self.line(line).1;
        let mark = usize::from(line == 0 && text.starts_with(BYTE_ORDER_MARK));
        let mut units = text.chars().map(char::len_utf16).chain(std::iter::repeat(1));
        let character = units.by_ref().take(place.column.saturating_sub(1) as usize + mark).sum::<usize>() as u32;
        let length = utf16_length(place.excerpt.get(place.marked.clone()).unwrap_or_default());
        Range { start: Position { line, character }, end: Position { line, character: character + length } }
    }
}
