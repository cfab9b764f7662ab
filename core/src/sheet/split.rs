//! Splits text into rows and cells.

use std::ops::Range;

use csv_core::ReadFieldResult;

use super::{WholeNumbers, is_failed_formula, workbook};
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Place};

/// In rising preference. `;` beats `,` since a file split by `;` can have a decimal comma in every row.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const ROWS_SAMPLED: usize = 64;
/// The message for the one fault that splitting can find.
pub const UNCLOSED: &str = "this cell's quote is never closed";

/// How to split one kind of file.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    /// Recognises a header row, which helps to choose the separator.
    pub is_header: &'a dyn Fn(Row<'_>) -> bool,
    /// Whether to keep rows of empty cells, and rows that [start with `#`](Row::is_marked).
    pub keeps_doubtful_rows: bool,
    /// Whether spaces may stand between the cells, in a file whose rows start with two whole numbers.
    pub may_use_spaces: bool,
}

/// A cell's type, as far as the file states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// Delimited text has no types.
    Unknown,
    /// A workbook's text, or its date.
    Text,
    /// A workbook's number or boolean.
    Value,
    /// A workbook's formula that has no result.
    Failure,
}

/// The rows of a file that are neither blank nor `#` comments. A header may start with `#`.
#[derive(Debug)]
pub struct Sheet<'a> {
    file: &'a TextFile<'a>,
    separator: u8,
    is_worksheet: bool,
    unquoted: String,
    cells: Vec<Cell>,
    rows: Vec<Range<usize>>,
    /// The offset of a quote that is never closed. Its row is the last, and is cut short there.
    unclosed: Option<usize>,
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
    /// Splits a file by the separator that its `sep=` line names, or else that fits its header and most of its rows.
    pub fn parse(file: &'a TextFile<'a>, dialect: Dialect<'_>) -> Result<Self, Box<Diagnostic>> {
        Self::parse_at(file, dialect)
            .map_err(|at| Box::new(Diagnostic::error("unclosed-quote", file.place(at..at + 1), UNCLOSED)))
    }

    /// Like [`parse`](Self::parse), but the error is the offset of a quote that is never closed.
    pub fn parse_at(file: &'a TextFile<'a>, dialect: Dialect<'_>) -> Result<Self, usize> {
        let fit = |&separator: &u8| {
            let sample = Self::split(file, dialect, separator, 0, ROWS_SAMPLED);
            // A header that starts with `#` may be a comment, so prefer one that does not.
            let headers = sample.rows().filter(|&row| (dialect.is_header)(row));
            let header = headers.min_by_key(Row::is_marked).map(|row| (!row.is_marked(), row.cells.len().min(2)));
            let split = sample.rows.iter().filter(|cells| cells.len() > 1).count();
            // Under a header of one column, a separator in a later row is part of the cell's text.
            let fitting = if matches!(header, Some((_, 1))) { ROWS_SAMPLED - split } else { split };
            (header, fitting, split == 0 && separator == b',')
        };
        let (separator, start) = match file.text().as_bytes() {
            [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] => (*named, 5),
            _ if dialect.may_use_spaces && is_split_by_spaces(file.text()) => (b' ', 0),
            _ => (SEPARATORS.into_iter().max_by_key(fit).unwrap_or(b','), 0),
        };
        let sheet = Self::split(file, dialect, separator, start, usize::MAX);
        if let Some(at) = sheet.unclosed { Err(at) } else { Ok(sheet) }
    }

    /// The rows of a text that [`workbook::read`] made.
    pub(crate) fn of_worksheet(file: &'a TextFile<'a>) -> Self {
        let mut sheet = Self { is_worksheet: true, ..Self::empty(file, b'\t') };
        for line in file.text().split('\n').skip(1).filter(|line| !line.is_empty()) {
            let first = sheet.cells.len();
            for raw in line.split('\t') {
                sheet.push_cell(raw.as_ptr().addr() - file.text().as_ptr().addr(), raw, &workbook::content(raw));
            }
            sheet.rows.push(first..sheet.cells.len());
        }
        sheet
    }

    fn empty(file: &'a TextFile<'a>, separator: u8) -> Self {
        let (unquoted, cells, rows, unclosed) = Default::default();
        Self { file, separator, is_worksheet: false, unquoted, cells, rows, unclosed }
    }

    /// The rows, top down.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|cells| Row { sheet: self, cells: &self.cells[cells.clone()] })
    }

    /// The byte between cells.
    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// The text without the Ctrl-Z that ends a file from DOS.
    fn text(&self) -> &'a str {
        self.file.text().trim_end_matches('\u{1A}')
    }

    fn split(file: &'a TextFile<'a>, dialect: Dialect<'_>, separator: u8, mut at: usize, most_rows: usize) -> Self {
        let mut sheet = Self::empty(file, separator);
        let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let (text, mut scratch) = (sheet.text(), Vec::new());
        while sheet.rows.len() < most_rows && sheet.unclosed.is_none() {
            at = text.len() - text[at..].trim_start_matches(['\r', '\n']).len();
            let (start, rest) = (at, text[at..].trim_start_matches(' '));
            if rest.is_empty() {
                break;
            } else if rest.starts_with('#') && !starts_with_failed_formula(rest) {
                let line = &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
                let is_prose = line[1..].starts_with([' ', '#']) || !line.contains(char::from(separator));
                if is_prose || !dialect.keeps_doubtful_rows {
                    at = text.len() - rest.len() + line.len();
                    sheet.keep_if_header(dialect, &mut reader, start..at, &mut scratch);
                    continue;
                }
            }
            let first = sheet.cells.len();
            match sheet.read_row(&mut reader, at, &mut scratch) {
                Ok(end) => at = end,
                Err(quote) => sheet.unclosed = Some(quote),
            }
            let is_written = dialect.keeps_doubtful_rows && !text[start..at].trim_matches(' ').is_empty();
            if is_written && sheet.cells.len() > first
                || sheet.cells[first..].iter().any(|cell| !cell.in_unquoted.is_empty())
            {
                sheet.rows.push(first..sheet.cells.len());
            }
        }
        sheet
    }

    /// Adds a line that starts with `#` as a row, unless it is a comment.
    fn keep_if_header(
        &mut self,
        dialect: Dialect<'_>,
        reader: &mut csv_core::Reader,
        line: Range<usize>,
        scratch: &mut Vec<u8>,
    ) {
        let (first, before) = (self.cells.len(), self.unquoted.len());
        // Skip a line with an open quote, which would swallow the rest of the file.
        let is_row = self.text()[line.clone()].matches('"').count().is_multiple_of(2)
            && self.read_row(reader, line.start, scratch) == Ok(line.end)
            && self.cells.len() > first + 1;
        if is_row && (dialect.is_header)(Row { sheet: self, cells: &self.cells[first..] }) {
            self.rows.push(first..self.cells.len());
        } else {
            self.cells.truncate(first);
            self.unquoted.truncate(before);
        }
    }

    /// Adds the words of the line at `at` as cells, and returns the offset of its end.
    fn read_words(&mut self, at: usize) -> usize {
        let text = self.text();
        let line = text[at..].split(['\r', '\n']).next().unwrap_or_default();
        let words = line.split_whitespace().map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word));
        // A first `#` belongs to the word after it, and a later one starts a comment.
        let mut mark = None;
        for (index, (start, word)) in words.enumerate() {
            match word.starts_with('#') && !is_failed_formula(word) {
                true if index > 0 => break,
                true if word == "#" => mark = Some(start),
                _ => {
                    let from = mark.take().unwrap_or(start);
                    let raw = &text[from..start + word.len()];
                    self.push_cell(from, raw, raw.trim_matches('"'));
                }
            }
        }
        at + line.len()
    }

    fn push_cell(&mut self, start: usize, raw: &str, content: &str) {
        let before = self.unquoted.len();
        self.unquoted.push_str(content.trim());
        self.cells.push(Cell { in_file: start..start + raw.len(), in_unquoted: before..self.unquoted.len() });
    }

    /// Adds the cells of the row at `at`, and returns the offset of its end.
    fn read_row(
        &mut self,
        reader: &mut csv_core::Reader,
        mut at: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<usize, usize> {
        if self.separator == b' ' {
            return Ok(self.read_words(at));
        }
        loop {
            at = self.read_cell(reader, at, scratch)?;
            if self.text().as_bytes().get(at) != Some(&self.separator) {
                return Ok(at);
            }
            at += 1;
        }
    }

    /// Adds the cell at `start`, and returns the offset of what ends it.
    fn read_cell(
        &mut self,
        reader: &mut csv_core::Reader,
        start: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<usize, usize> {
        let (text, separator) = (self.text(), self.separator);
        let start = text.len() - text[start..].trim_start_matches(' ').len();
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
        self.push_cell(start, raw, content);
        Ok(start + raw.len())
    }
}

/// Whether most lines that start with a digit are whole numbers between spaces, as in `1 2 0.5`.
fn is_split_by_spaces(text: &str) -> bool {
    let lines = text.split(['\r', '\n']).map(|line| line.split('#').next().unwrap_or_default().trim());
    let rows = lines.filter(|line| line.starts_with(|first: char| first.is_ascii_digit())).take(ROWS_SAMPLED);
    let is_spaced = |line: &&str| {
        let mut words = line.split_whitespace();
        // Between tabs, `1 200` is one number.
        let has_group = |cell: &str| cell.split(' ').skip(1).all(|group| group.len() == 3);
        let is_tabbed = line.contains('\t') && line.split('\t').all(has_group);
        let is_id = |word: &str| WholeNumbers::is_one(word) && !word.contains(',');
        !line.contains([';', '|']) && !is_tabbed && (0..2).all(|_| words.next().is_some_and(is_id))
    };
    rows.clone().filter(is_spaced).count() * 2 > rows.count()
}

fn starts_with_failed_formula(line: &str) -> bool {
    line.split([',', ';', '\t', '|', ' ', '\r', '\n']).next().is_some_and(is_failed_formula)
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

    /// Whether no cell holds anything.
    pub fn is_empty(&self) -> bool {
        self.cells().all(str::is_empty)
    }

    /// Whether it starts with a `#` outside quotes, as a row that was turned into a comment does.
    pub fn is_marked(&self) -> bool {
        let written = if self.sheet.is_worksheet { self.cell(0) } else { &self.sheet.text()[self.span(0)] };
        written.starts_with('#') && !is_failed_formula(self.cell(0)) && self.held(0) != CellKind::Failure
    }

    /// A header's cell, without a `#` that the row starts with.
    pub fn title(&self, index: usize) -> &'a str {
        if index == 0 && self.is_marked() { self.cell(0).trim_start_matches(['#', ' ']) } else { self.cell(index) }
    }

    /// What the file says of the cell's kind.
    pub fn held(&self, index: usize) -> CellKind {
        if self.sheet.is_worksheet {
            workbook::held(&self.sheet.file.text()[self.span(index)])
        } else {
            CellKind::Unknown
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

    const PLAIN: Dialect<'_> =
        Dialect { is_header: &|row| row.cell(0) == "id", keeps_doubtful_rows: false, may_use_spaces: false };

    fn cells(text: &str) -> Result<Vec<Vec<String>>, String> {
        let file = TextFile::new("a.csv", text);
        let sheet = Sheet::parse(&file, PLAIN).map_err(|fault| fault.to_string())?;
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
    fn a_header_outweighs_marks_in_titles_and_cells() {
        let rows = cells("Units, draft\nof May, 1444\nid;v\nx;1,5\r\n\u{1A}").unwrap();
        assert_eq!(rows[2..], [["id", "v"], ["x", "1,5"]]);
        assert_eq!(cells("id\na|b\n1,5").unwrap(), [["id"], ["a|b"], ["1,5"]]);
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
        assert_eq!(cells("1;4;\"a\n2;5;b\n").unwrap_err(), "a.csv:1:5: error: this cell's quote is never closed");
    }

    #[test]
    fn cells_know_their_place() {
        let file = TextFile::new("a.csv", "k;v\n\nx; 1,5");
        let sheet = Sheet::parse(&file, PLAIN).unwrap();
        let row = sheet.rows().last().unwrap();
        assert_eq!((row.cell(1), row.place(1).to_string().as_str()), ("1,5", "a.csv:3:4"));
    }
}
