//! CSV and TSV as spreadsheets save them.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::ReadFieldResult;

use super::text::TextFile;
use super::{Diagnostic, Place};

/// In rising preference: a decimal comma can stand in every row of a file split by `;`.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const ROWS_SAMPLED: usize = 64;
/// The message for the one fault that splitting can find.
pub const UNCLOSED: &str = "this cell's quote is never closed";

/// The rows of a delimited file that are neither blank nor `#` comments.
#[derive(Debug)]
pub struct Sheet<'a> {
    file: &'a TextFile<'a>,
    separator: u8,
    unquoted: String,
    cells: Vec<Cell>,
    rows: Vec<Range<usize>>,
}

#[derive(Debug)]
struct Cell {
    in_file: Range<usize>,
    in_unquoted: Range<usize>,
}

/// One row of a [`Sheet`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    sheet: &'a Sheet<'a>,
    cells: &'a [Cell],
}

impl<'a> Sheet<'a> {
    /// Splits a file by the separator that its `sep=` line names, or that most of its rows hold.
    pub fn parse(file: &'a TextFile<'a>) -> Result<Self, Box<Diagnostic>> {
        Self::parse_at(file)
            .map_err(|at| Box::new(Diagnostic::error("unclosed-quote", file.place(at..at + 1), UNCLOSED)))
    }

    /// Like [`parse`](Self::parse), and the fault is the offset of a quote that is never closed.
    pub fn parse_at(file: &'a TextFile<'a>) -> Result<Self, usize> {
        if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = file.text().as_bytes() {
            return Self::split(file, *named, 5, usize::MAX);
        }
        let split_rows = |&separator: &u8| {
            let sample = Self::split(file, separator, 0, ROWS_SAMPLED);
            let count = sample.map_or(0, |sample| sample.rows.iter().filter(|cells| cells.len() > 1).count());
            (count, count == 0 && separator == b',')
        };
        Self::split(file, SEPARATORS.into_iter().max_by_key(split_rows).unwrap_or(b','), 0, usize::MAX)
    }

    /// The rows, top down.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|cells| Row { sheet: self, cells: &self.cells[cells.clone()] })
    }

    /// The byte between cells.
    pub fn separator(&self) -> u8 {
        self.separator
    }

    fn split(file: &'a TextFile<'a>, separator: u8, mut at: usize, most_rows: usize) -> Result<Self, usize> {
        let text = file.text();
        let mut sheet = Self { file, separator, unquoted: String::new(), cells: Vec::new(), rows: Vec::new() };
        let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let mut scratch = Vec::new();
        while sheet.rows.len() < most_rows {
            at = text.len() - text[at..].trim_start_matches(['\r', '\n']).len();
            let line = text[at..].trim_start_matches(' ');
            if line.is_empty() {
                break;
            } else if line.starts_with('#') && !starts_with_failed_formula(line) {
                at = text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end);
                continue;
            }
            let first = sheet.cells.len();
            loop {
                at = sheet.read_cell(&mut reader, at, &mut scratch)?;
                if text.as_bytes().get(at) != Some(&separator) {
                    break;
                }
                at += 1;
            }
            if sheet.cells[first..].iter().any(|cell| !cell.in_unquoted.is_empty()) {
                sheet.rows.push(first..sheet.cells.len());
            }
        }
        Ok(sheet)
    }

    /// Adds the cell at `start`, and returns the offset of what ends it.
    fn read_cell(
        &mut self,
        reader: &mut csv_core::Reader,
        start: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<usize, usize> {
        let (text, separator) = (self.file.text(), self.separator);
        let start = text.len() - text[start..].trim_start_matches(|pad| pad == ' ' && separator != b' ').len();
        let rest = &text[start..];
        let (raw, content) = if rest.starts_with('"') {
            let raw = &rest[..read_quoted(reader, rest.as_bytes(), scratch)];
            let closed = raw.trim_end().ends_with('"') && raw.matches('"').count().is_multiple_of(2);
            match std::str::from_utf8(scratch) {
                Ok(content) if closed => (raw, content),
                // Typed text that only begins with a quotation, such as `"Big" Joe`.
                _ if raw.matches('"').count() > 1 && !raw.contains(['\r', '\n']) => (raw, raw),
                _ => return Err(start),
            }
        } else {
            let raw = &rest[..memchr::memchr3(separator, b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())];
            (raw, raw)
        };
        let before = self.unquoted.len();
        self.unquoted.push_str(content.trim());
        self.cells.push(Cell { in_file: start..start + raw.len(), in_unquoted: before..self.unquoted.len() });
        Ok(start + raw.len())
    }
}

/// Whether a spreadsheet wrote this in place of a formula's result, as `#N/A` or `#DIV/0!`, in any language.
pub fn is_failed_formula(cell: &str) -> bool {
    let Some(word) = cell.strip_prefix('#') else { return false };
    let is_shouted = |word: &str| word.chars().all(|letter| letter.is_uppercase() || "/0¡¿".contains(letter));
    ["N/A", "NV", "N/D"].contains(&word)
        || word.strip_suffix(['!', '?']).is_some_and(|it| it.len() > 2 && is_shouted(it))
}

fn starts_with_failed_formula(line: &str) -> bool {
    line.split([',', ';', '\t', '|', '\r', '\n']).next().is_some_and(is_failed_formula)
}

/// Unquotes one cell into `content`, and returns its length in `input`.
fn read_quoted(reader: &mut csv_core::Reader, input: &[u8], content: &mut Vec<u8>) -> usize {
    reader.reset();
    content.clear();
    let (mut length, mut piece) = (0, [0; 256]);
    loop {
        let (result, read, written) = reader.read_field(&input[length..], &mut piece);
        length += read;
        content.extend_from_slice(&piece[..written]);
        match result {
            ReadFieldResult::Field { .. } => return length - usize::from(read > 0),
            _ if length == input.len() => return length,
            _ => {}
        }
    }
}

impl<'a> Row<'a> {
    /// The cell without its quotes and padding; empty past the end of the row.
    pub fn cell(&self, index: usize) -> &'a str {
        self.cells.get(index).map_or("", |cell| &self.sheet.unquoted[cell.in_unquoted.clone()])
    }

    /// Every cell, left to right.
    pub fn cells(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        (0..self.cells.len()).map(move |index| self.cell(index))
    }

    /// The cell with a decimal comma turned into a point, unless commas separate the cells.
    pub fn decimal(&self, index: usize) -> Cow<'a, str> {
        match self.cell(index) {
            cell if self.sheet.separator != b',' && cell.contains(',') => Cow::Owned(cell.replacen(',', ".", 1)),
            cell => Cow::Borrowed(cell),
        }
    }

    /// The cell's bytes in the file's text, or the row's end for a cell that it lacks.
    pub fn span(&self, index: usize) -> Range<usize> {
        let end = self.cells.last().map_or(0, |cell| cell.in_file.end);
        self.cells.get(index).map_or(end..end, |cell| cell.in_file.clone())
    }

    /// Where the cell stands.
    pub fn place(&self, index: usize) -> Place {
        self.sheet.file.place(self.span(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Result<Vec<Vec<String>>, String> {
        let file = TextFile::decode("a.csv", text.as_bytes()).unwrap();
        let sheet = Sheet::parse(&file).map_err(|fault| fault.to_string())?;
        Ok(sheet.rows().map(|row| row.cells().map(str::to_owned).collect()).collect())
    }

    #[test]
    fn the_separator_is_found() {
        for text in
            ["a,b\nx|y,2", "a;b\r\nx|y;2\r\n", "a\tb\rx|y\t2", "sep=:\na:b\nx|y:2", "\"a\",\"b\"\n\"x|y\",\"2\""]
        {
            assert_eq!(cells(text).unwrap(), [["a", "b"], ["x|y", "2"]], "{text:?}");
        }
    }

    #[test]
    fn blank_rows_comments_and_padding_go() {
        let text = "# it's \"odd\n a ; \"b;\"\"\nc\" ;\n;;\n\n\"Big\" Joe;1,5;";
        assert_eq!(cells(text).unwrap(), [["a", "b;\"\nc", ""], ["\"Big\" Joe", "1,5", ""]]);
    }

    #[test]
    fn a_failed_formula_is_no_comment() {
        assert_eq!(cells("#REF!,1\n#TODO,2\n#N/A,3").unwrap(), [["#REF!", "1"], ["#N/A", "3"]]);
    }

    #[test]
    fn a_stray_quote_does_not_swallow_rows() {
        assert_eq!(cells("1,\"a\n2,\"b\",3\n").unwrap_err(), "a.csv:1:3: error: this cell's quote is never closed");
    }

    #[test]
    fn cells_know_their_place_and_their_decimal_comma() {
        let file = TextFile::decode("a.csv", b"k;v\n\nx; 1,5").unwrap();
        let sheet = Sheet::parse(&file).unwrap();
        let row = sheet.rows().last().unwrap();
        assert_eq!((row.decimal(1).as_ref(), row.place(1).to_string().as_str()), ("1.5", "a.csv:3:4"));
    }
}
