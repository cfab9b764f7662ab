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

/// What the reader of one kind of file knows of it.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    /// Tells a header, which then tells the separator.
    pub is_header: &'a dyn Fn(Row<'_>) -> bool,
    /// Whether to keep what may or may not be a row: one of empty cells, or one that [is marked](Row::is_marked).
    pub keeps_doubtful_rows: bool,
}

/// The rows of a delimited file that are neither blank nor `#` comments.
#[derive(Debug)]
pub struct Sheet<'a> {
    file: &'a TextFile<'a>,
    separator: u8,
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

    /// Like [`parse`](Self::parse), and the fault is the offset of a quote that is never closed.
    pub fn parse_at(file: &'a TextFile<'a>, dialect: Dialect<'_>) -> Result<Self, usize> {
        let fit = |&separator: &u8| {
            let sample = Self::split(file, dialect, separator, 0, ROWS_SAMPLED);
            let header = sample.rows().find(|&row| (dialect.is_header)(row)).map_or(0, |row| row.cells.len().min(2));
            let split = sample.rows.iter().filter(|cells| cells.len() > 1).count();
            // Below a header of one column, a mark belongs to its cell.
            let fitting = if header == 1 { ROWS_SAMPLED - split } else { split };
            (header, fitting, split == 0 && separator == b',')
        };
        let (separator, start) = match file.text().as_bytes() {
            [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] => (*named, 5),
            _ => (SEPARATORS.into_iter().max_by_key(fit).unwrap_or(b','), 0),
        };
        let sheet = Self::split(file, dialect, separator, start, usize::MAX);
        if let Some(at) = sheet.unclosed { Err(at) } else { Ok(sheet) }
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
        let (unquoted, cells, rows, unclosed) = Default::default();
        let mut sheet = Self { file, separator, unquoted, cells, rows, unclosed };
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
                    continue;
                }
            }
            let first = sheet.cells.len();
            match sheet.read_row(&mut reader, at, &mut scratch) {
                Ok(end) => at = end,
                Err(quote) => sheet.unclosed = Some(quote),
            }
            let is_written = dialect.keeps_doubtful_rows && !text[start..at].trim_matches(' ').is_empty();
            if is_written || sheet.cells[first..].iter().any(|cell| !cell.in_unquoted.is_empty()) {
                sheet.rows.push(first..sheet.cells.len());
            }
        }
        sheet
    }

    /// Adds the cells of the row at `at`, and returns the offset of its end.
    fn read_row(
        &mut self,
        reader: &mut csv_core::Reader,
        mut at: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<usize, usize> {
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

    /// Whether no cell holds anything.
    pub fn is_empty(&self) -> bool {
        self.cells().all(str::is_empty)
    }

    /// Whether it starts with a `#` outside quotes, as a row that was turned into a comment does.
    pub fn is_marked(&self) -> bool {
        self.sheet.text()[self.span(0)].starts_with('#') && !is_failed_formula(self.cell(0))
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

    const PLAIN: Dialect<'_> = Dialect { is_header: &|row| row.cell(0) == "id", keeps_doubtful_rows: false };

    fn cells(text: &str) -> Result<Vec<Vec<String>>, String> {
        let file = TextFile::decode("a.csv", text.as_bytes()).unwrap();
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
    fn cells_know_their_place_and_their_decimal_comma() {
        let file = TextFile::decode("a.csv", b"k;v\n\nx; 1,5").unwrap();
        let sheet = Sheet::parse(&file, PLAIN).unwrap();
        let row = sheet.rows().last().unwrap();
        assert_eq!((row.decimal(1).as_ref(), row.place(1).to_string().as_str()), ("1.5", "a.csv:3:4"));
    }
}
