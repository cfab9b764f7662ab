//! What the three CSV files of a map share: an optional header, and whole numbers as people type them.

use super::report::Report;
use crate::base::text::TextFile;
use crate::base::{Encoding, NamedBytes};
use crate::map::{Colour, ProvinceId};
use crate::sheet::{AMBIGUOUS_NUMBER, Dialect, Row, Sheet, WholeNumbers, without_comment};

/// The columns of one kind of file, in the order they have when no header says otherwise.
pub struct Layout<const N: usize> {
    /// What a header may call each, in lower case and without punctuation.
    pub names: [&'static [&'static str]; N],
    /// How many leading columns hold whole numbers.
    pub numbers: usize,
    /// Whether spaces may stand between the cells.
    pub may_use_spaces: bool,
}

/// The rows below the titles and the header.
pub struct Body<'a, const N: usize> {
    pub rows: Vec<Row<'a>>,
    /// Where each column of the layout is. One that the header lacks lies past the end of every row.
    pub columns: [usize; N],
    pub header: Option<Row<'a>>,
    pub separator: u8,
    wholes: [WholeNumbers; N],
}

/// The index of a column that the file lacks.
pub const ABSENT: usize = usize::MAX;

/// How a map's encoding is declared.
pub const HOW_TO_DECLARE: &str = "with the map's option `encoding`, as in `--encoding windows-1252`";

/// With no declared encoding, bytes that are not UTF-8 are no error, since they can only be in names and remarks.
pub fn decode<'a>(file: &'a NamedBytes, encoding: Option<Encoding>, report: &mut Report) -> Option<TextFile<'a>> {
    let (text, fault) = TextFile::decode_lossy(&file.name, &file.bytes, encoding.unwrap_or_default(), HOW_TO_DECLARE);
    if let Some(fault) = fault.filter(|_| encoding.is_some() || text.text().contains('\0')) {
        return report.accept_text(Err(fault));
    }
    if let Some(doubt) = encoding.and_then(|encoding| encoding.doubt(&text, &file.bytes)) {
        report.warn(doubt.code, || (doubt.place, doubt.message));
    }
    Some(text)
}

/// Runs `read` on the body of a file, unless the file cannot be split into cells.
pub fn with_body<const N: usize, R>(
    file: &NamedBytes,
    encoding: Option<Encoding>,
    layout: &Layout<N>,
    report: &mut Report,
    read: impl FnOnce(&Body<'_, N>, &mut Report) -> R,
) -> Option<R> {
    let text = decode(file, encoding, report)?;
    let is_header = |row: Row<'_>| layout.columns_named_by(row).is_some();
    let dialect = Dialect { is_header: &is_header, keeps_doubtful_rows: false, may_use_spaces: layout.may_use_spaces };
    let sheet = report.accept_text(Sheet::parse(&text, dialect))?;
    let body = layout.body(&sheet, report)?;
    Some(read(&body, report))
}

impl<const N: usize> Layout<N> {
    fn body<'a>(&self, sheet: &'a Sheet<'a>, report: &mut Report) -> Option<Body<'a, N>> {
        // A title has one cell, whatever it starts with. A row with a number among several is data,
        // so that a typo in the first row is reported.
        let is_data = |row: &Row<'_>| {
            row.cells().filter(|cell| !cell.is_empty()).count() > 1 && row.cells().take(self.numbers).any(is_province)
        };
        // A title may contain the words `from` and `to`. Its count of cells tells it from a header.
        let width = sheet.rows().find(|row| !row.is_marked() && is_data(row)).map(|row| row.cells().len());
        let may_be_prose = |row: Row<'_>| row.is_marked() || sheet.separator() == b' ';
        let fits = |row: Row<'_>| !may_be_prose(row) || width.is_none_or(|width| width == row.cells().len());
        let is_whole = |row: &Row<'_>| (0..self.numbers).all(|at| is_province(row.cell(at)));
        let top = sheet.rows().take(HEADER_WITHIN).take_while(|row| !is_whole(row)).enumerate();
        let named = top.filter_map(|(at, row)| Some((at, row, self.columns_named_by(row)?)));
        let is_usual = |columns: [usize; N]| columns[..self.numbers].iter().copied().eq(0..self.numbers);
        let headers = named.filter(|&(_, row, columns)| {
            fits(row) || self.is_named_first(row) && !(row.is_marked() && is_usual(columns))
        });
        let header = headers
            .min_by_key(|(_, row, _)| row.is_marked() && row.cell(0) != "#")
            .map(|(at, _, columns)| (at, columns));
        // Only titles are skipped: a header can also be repeated where two files were joined.
        let is_row = |row: &Row<'_>| !is_comment(row) && self.columns_named_by_text(row).is_none();
        let first = header.map_or_else(|| sheet.rows().take_while(|row| !is_data(row)).count(), |(at, _)| at + 1);
        // With no data at all, the rows are read as data, so that the errors say why.
        let first = if header.is_none() && first == sheet.rows().len() { first.min(1) } else { first };
        if header.is_none()
            && let Some(title) = sheet.rows().take(first).last().filter(|&title| fits(title))
            && let Some(cell) = self.misplaced_in(title)
        {
            let wanted = self.names[..self.numbers].iter().map(|names| format!("`{}`", names[0])).collect::<Vec<_>>();
            let message = format!(
                "{} is not in its usual column, and the others are not known; head them {}",
                quote(title.cell(cell)),
                wanted.join(", ")
            );
            report.error("bad-header", || (title.place(cell), message));
            return None;
        }
        if header.is_none()
            && self.may_use_spaces
            && let Some(title) = sheet.rows().take(first).last().filter(|&title| fits(title) && !title.is_marked())
            // A header of single letters, such as `a,b,c`, says nothing about the order of the columns.
            && title.cells().filter(|cell| cell.len() > 1).count() > 2
            && self.named_in(title).get(2) != Some(&Some(2))
        {
            let message = "these titles are not known, so the columns are read as `from,to,cost`";
            report.warn("doubtful-cost", || (title.place(0), message.to_owned()));
        }
        let rows: Vec<_> = sheet.rows().skip(first).filter(is_row).collect();
        let columns = header.map_or(std::array::from_fn(|at| at), |(_, columns)| columns);
        Some(Body {
            wholes: columns.map(|column| WholeNumbers::of(sheet.separator(), rows.iter().map(|row| row.cell(column)))),
            rows,
            columns,
            header: header.and_then(|(at, _)| sheet.rows().nth(at)),
            separator: sheet.separator(),
        })
    }

    /// Where a row names each column.
    fn named_in(&self, row: Row<'_>) -> [Option<usize>; N] {
        self.names.map(|names| names.iter().find_map(|name| row.cells().position(|cell| spells(cell, name))))
    }

    /// Whether a row starts with the titles of the columns that hold numbers, in any order.
    fn is_named_first(&self, row: Row<'_>) -> bool {
        self.named_in(row)[..self.numbers].iter().all(|cell| cell.is_some_and(|cell| cell < self.numbers))
    }

    /// For a row as wide as a header that was not accepted as one: a cell that names a column out of its usual place.
    fn misplaced_in(&self, title: Row<'_>) -> Option<usize> {
        let is_wide = title.cells().filter(|cell| !cell.is_empty()).count() > self.numbers;
        (0..).zip(self.named_in(title)).find_map(|(usual, cell)| cell.filter(|&cell| is_wide && cell != usual))
    }

    fn columns_named_by_text(&self, row: &Row<'_>) -> Option<[usize; N]> {
        if row.cell(0).starts_with(|first: char| first.is_ascii_digit()) { None } else { self.columns_named_by(*row) }
    }

    /// Where each column is, if the row names all the numeric ones. A column that it does not name keeps its usual
    /// place after the numeric ones, unless a named column is there.
    fn columns_named_by(&self, row: Row<'_>) -> Option<[usize; N]> {
        let named = self.named_in(row);
        let first = named[0]?;
        let in_order = (0..self.numbers).all(|at| named[at] == Some(first + at));
        let usual = |at: usize| in_order && !named.contains(&Some(at)) && !row.cell(at).is_empty();
        let column = |at: usize| named[at].unwrap_or(if usual(first + at) { first + at } else { ABSENT });
        named[..self.numbers].iter().all(Option::is_some).then(|| std::array::from_fn(column))
    }
}

/// How many rows down a header is looked for.
const HEADER_WITHIN: usize = 64;

/// The sheet drops plain `#` lines; these are the ones that a spreadsheet has quoted or indented.
fn is_comment(row: &Row<'_>) -> bool {
    row.cells()
        .find(|cell| !cell.is_empty())
        .is_some_and(|cell| without_comment(cell).is_empty() || cell.starts_with("//"))
}

impl<const N: usize> Body<'_, N> {
    /// The whole number in one of the layout's columns, if it holds one.
    pub fn number(&self, row: Row<'_>, field: usize) -> Option<i64> {
        self.wholes[field].read(row.cell(self.columns[field])).ok().flatten()
    }

    /// The province id in one of the layout's columns, which is 0 for an empty cell, 0 or -1. `None` after an error.
    pub fn id(&self, row: Row<'_>, field: usize, report: &mut Report) -> Option<ProvinceId> {
        let (column, cell) = (self.columns[field], row.cell(self.columns[field]));
        let number = match self.wholes[field].read(cell) {
            _ if cell.is_empty() => Some(0),
            Ok(number) => number,
            Err(message) => {
                report.error(AMBIGUOUS_NUMBER, || (row.place(column), message));
                return None;
            }
        };
        let id = number.and_then(|number| if number == -1 { Some(0) } else { number.try_into().ok() });
        if id.is_none() {
            let message = || format!("{} is no province id: one is a whole number from 1 to {}", quote(cell), u32::MAX);
            report.error("bad-province-id", || (row.place(column), message()));
        }
        id
    }
}

/// Whether a title is `name`, whatever its case and punctuation.
pub fn spells(title: &str, name: &str) -> bool {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).eq(name.chars())
}

/// Whether a cell has the form of a province's id or colour.
pub fn is_province(cell: &str) -> bool {
    WholeNumbers::is_one(cell) || Colour::from_paradox(cell).is_some()
}

/// Warns of a name that holds bytes which did not decode.
pub fn check_name(row: Row<'_>, column: usize, report: &mut Report) {
    if without_comment(row.cell(column)).contains(char::REPLACEMENT_CHARACTER) {
        let message = || {
            format!(
                "the name `{}` is not UTF-8, and loses letters; save the file as UTF-8, or declare its encoding {HOW_TO_DECLARE}",
                row.cell(column)
            )
        };
        report.warn("bad-encoding", || (row.place(column), message()));
    }
}

/// A cell for a message, cut if it is long.
pub fn quote(cell: &str) -> String {
    match &cell[..cell.floor_char_boundary(40)] {
        "" => "an empty cell".to_owned(),
        shown if shown.len() < cell.len() => format!("`{}...`", shown.escape_debug()),
        shown => format!("`{}`", shown.escape_debug()),
    }
}
