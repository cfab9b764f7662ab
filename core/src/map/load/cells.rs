//! What the three CSV files of a map share: an optional header, and whole numbers as people type them.

use super::report::Report;
use crate::base::NamedBytes;
use crate::base::sheet::{Dialect, Row, Sheet, is_failed_formula};
use crate::base::text::TextFile;
use crate::map::ProvinceId;

/// The columns of one kind of file, in the order they have when no header says otherwise.
pub struct Layout<const N: usize> {
    /// What a header may call each, in lower case and without punctuation.
    pub names: [&'static [&'static str]; N],
    /// How many of the first hold whole numbers.
    pub numbers: usize,
}

/// The rows below the titles and the header.
pub struct Body<'a, const N: usize> {
    pub rows: Vec<Row<'a>>,
    /// Where each column of the layout is. One that the header lacks lies past the end of every row.
    pub columns: [usize; N],
    pub header: Option<Row<'a>>,
    pub separator: u8,
}

/// Where a column that a file lacks is.
pub const ABSENT: usize = usize::MAX;

/// Runs `read` on the body of a file, unless the file cannot be split into cells.
pub fn with_body<const N: usize, R>(
    file: &NamedBytes,
    layout: &Layout<N>,
    report: &mut Report,
    read: impl FnOnce(&Body<'_, N>, &mut Report) -> R,
) -> Option<R> {
    let text = report.accept_text(TextFile::decode(&file.name, &file.bytes))?;
    let dialect = Dialect { is_header: &|row| layout.columns_named_by(row).is_some(), keeps_doubtful_rows: false };
    let sheet = report.accept_text(Sheet::parse(&text, dialect))?;
    let body = layout.body(&sheet, report)?;
    Some(read(&body, report))
}

impl<const N: usize> Layout<N> {
    fn body<'a>(&self, sheet: &'a Sheet<'a>, report: &mut Report) -> Option<Body<'a, N>> {
        // A title has one cell, whatever it starts with. A row with a number among several is data,
        // so that a slip in the first row is reported.
        let is_data = |row: &Row<'_>| {
            row.cells().filter(|cell| !cell.is_empty()).count() > 1
                && row.cells().take(self.numbers).any(|cell| whole_number(cell, false).is_some())
        };
        let named = |(at, row): (usize, Row<'_>)| Some((at, self.columns_named_by(row)?));
        let header = sheet.rows().take(HEADER_WITHIN).enumerate().find_map(named);
        // Only titles are skipped: a header can also be repeated where two files were joined.
        let is_row = |row: &Row<'_>| !is_comment(row) && self.columns_named_by_text(row).is_none();
        let is_whole = |row: &Row<'_>| (0..self.numbers).all(|at| whole_number(row.cell(at), false).is_some());
        let header = header.filter(|&(at, _)| !sheet.rows().take(at).any(|row| is_whole(&row)));
        let first = header.map_or_else(|| sheet.rows().take_while(|row| !is_data(row)).count(), |(at, _)| at + 1);
        // With no data at all, the rows are read as data, so that the errors say why.
        let first = if header.is_none() && first == sheet.rows().len() { first.min(1) } else { first };
        if header.is_none()
            && let Some(title) = sheet.rows().take(first).last()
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
        Some(Body {
            rows: sheet.rows().skip(first).filter(is_row).collect(),
            columns: header.map_or(std::array::from_fn(|at| at), |(_, columns)| columns),
            header: header.and_then(|(at, _)| sheet.rows().nth(at)),
            separator: sheet.separator(),
        })
    }

    /// Where a row names each column.
    fn named_in(&self, row: Row<'_>) -> [Option<usize>; N] {
        let spells = |cell: &str, name: &str| {
            cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).eq(name.chars())
        };
        self.names.map(|names| names.iter().find_map(|name| row.cells().position(|cell| spells(cell, name))))
    }

    /// In a row that is as wide as a header and yet is none, a cell that says that the usual order is wrong.
    fn misplaced_in(&self, title: Row<'_>) -> Option<usize> {
        let is_wide = title.cells().filter(|cell| !cell.is_empty()).count() > self.numbers;
        (0..).zip(self.named_in(title)).find_map(|(usual, cell)| cell.filter(|&cell| is_wide && cell != usual))
    }

    fn columns_named_by_text(&self, row: &Row<'_>) -> Option<[usize; N]> {
        if row.cell(0).starts_with(|first: char| first.is_ascii_digit()) { None } else { self.columns_named_by(*row) }
    }

    /// The columns, if the row names every one that holds a number. Another that it does not name stays
    /// in its usual place after those, if no named one has taken that.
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

/// A cell up to its `#`, unless it is what a spreadsheet writes for a formula that failed.
pub fn without_comment(cell: &str) -> &str {
    if is_failed_formula(cell) { cell } else { cell.split('#').next().unwrap_or_default().trim_end() }
}

impl<const N: usize> Body<'_, N> {
    /// A cell's whole number, if it holds one.
    pub fn number(&self, row: Row<'_>, column: usize) -> Option<i64> {
        whole_number(row.cell(column), self.separator == b',')
    }

    /// A cell's province id, which is 0 for an empty cell, 0 or -1. `None` after an error.
    pub fn id(&self, row: Row<'_>, column: usize, report: &mut Report) -> Option<ProvinceId> {
        let cell = row.cell(column);
        let number = if cell.is_empty() { Some(0) } else { self.number(row, column) };
        let id = number.and_then(|number| if number == -1 { Some(0) } else { number.try_into().ok() });
        if id.is_none() {
            let message = || format!("{} is no province id: one is a whole number from 1 to {}", quote(cell), u32::MAX);
            report.error("bad-province-id", || (row.place(column), message()));
        }
        id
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

/// Reads `12`, `12.0`, `1,200`, `1.2E+03` and `12x`, but nothing in which a digit would be lost, such as `12.5`.
fn whole_number(cell: &str, decimal_point: bool) -> Option<i64> {
    if let Ok(plain) = cell.parse() {
        return Some(plain);
    }
    let cell = without_comment(cell).trim_start_matches('\'');
    if cell.contains(['e', 'E'])
        && let Ok(number) = cell.replacen(',', ".", 1).parse::<f64>()
    {
        return (number as i64 as f64 == number && number.abs() <= f64::from(u32::MAX)).then_some(number as i64);
    }
    let (sign, cell) =
        cell.strip_prefix(['-', '\u{2212}']).map_or((1, cell.trim_start_matches('+')), |rest| (-1, rest));
    let leading_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, mut rest) = cell.split_at(leading_digits(cell));
    let mut number: i64 = digits.parse().ok()?;
    let groups = |mark: char| ",' \u{A0}\u{202F}\u{2019}".contains(mark) || mark == '.' && !decimal_point;
    while let Some(group) = rest.strip_prefix(groups).filter(|&group| digits.len() <= 3 && leading_digits(group) == 3) {
        number = number.checked_mul(1000)?.checked_add(group[..3].parse().ok()?)?;
        rest = &group[3..];
    }
    let stray = rest.strip_prefix(['.', ',']).map_or(rest, |fraction| fraction.trim_start_matches('0'));
    (!stray.contains(char::is_numeric)).then_some(sign * number)
}

#[cfg(test)]
mod tests {
    use super::whole_number;

    #[test]
    fn stray_characters_go_but_digits_are_never_lost() {
        for cell in
            ["1200", "+1200", "1200.", "1200x", "1200.00", "1200,0", "1,200", "1.200", "1 200", "1200 # 5", "1.2E+03"]
        {
            assert_eq!(whole_number(cell, false), Some(1200), "{cell}");
        }
        for cell in ["", "x1", "12.5", "1e-3", "1e30", "#N/A", "1 2", "12x3", "1200,300", "99999999999999999999", "-"] {
            assert_eq!(whole_number(cell, false), None, "{cell}");
        }
        assert_eq!([whole_number("1.000", true), whole_number("1.200", true)], [Some(1), None]);
        assert_eq!(whole_number("-1.0", true), Some(-1));
    }
}
