//! The file of queries: two province ids on each line, as people and spreadsheets write them.

use std::ops::Range;

use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostic, Diagnostics};
use keel_core::map::{Map, ProvinceId};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// What a spreadsheet leaves in a cell that it could not work out. These start no comment.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

pub struct Query {
    pub from: ProvinceId,
    pub to: ProvinceId,
    pub line: usize,
}

/// Passes over blank lines, `#` comments, and titles or a header above the first query. An id that the
/// map lacks is a warning, and its query is kept so that answers stay in step with the lines.
pub fn read(name: &str, bytes: &[u8], map: &Map, found: &mut Diagnostics) -> Vec<Query> {
    let Ok(file) = TextFile::decode(name, bytes).map_err(|fault| found.push(*fault)) else { return Vec::new() };
    let fault = |part: &str, message: &str| Diagnostic::error("bad-query", file.place(span(&file, part)), message);
    let (mut queries, mut heading, mut columns) = (Vec::new(), None, None);
    for (line, number) in file.text().lines().flat_map(|line| line.split('\r')).zip(1..) {
        let line = without_comment(line);
        let cells = cells(line);
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        if filled.is_empty() {
            continue;
        } else if queries.is_empty() && columns.is_none() && is_heading(&filled) {
            // A title such as "Routes from Paris to Rome" names no columns.
            let is_header = filled.len() == 2 || line.contains(SEPARATORS);
            (heading, columns) = (heading.or(Some(line)), named_columns(&cells).filter(|_| is_header));
            continue;
        }
        let ends = match columns {
            Some([from, to]) => cells.get(from).zip(cells.get(to)),
            None => filled.first().zip(filled.get(1)).filter(|_| filled.len() == 2),
        };
        let Some((from, to)) = ends else {
            found.push(fault(line, "a query is two province ids, `from to`"));
            continue;
        };
        let [from, to] = [from, to].map(|cell| {
            let id = province_id(cell);
            match id {
                None => found.push(fault(cell, "a province id is a whole number from 1 to 4294967295")),
                Some(id) if map.find_province(id).is_none() => {
                    let message = format!("the map has no province {id}, so the answer is `none`");
                    found.push(Diagnostic::warning("unknown-province", file.place(span(&file, cell)), message));
                }
                Some(_) => {}
            }
            id.unwrap_or(0)
        });
        queries.push(Query { from, to, line: number });
    }
    // Words over nothing are more likely the wrong file than an empty list.
    if let Some(heading) = heading.filter(|_| queries.is_empty() && columns.is_none()) {
        found.push(fault(heading, "the file has no query; each is a line of two province ids, `from to`"));
    }
    queries
}

fn without_comment(line: &str) -> &str {
    let is_comment = |&at: &usize| !SPREADSHEET_ERRORS.iter().any(|error| line[at..].starts_with(error));
    &line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())]
}

/// Split by commas, semicolons, tabs or bars if the line has any, and else by spaces.
fn cells(line: &str) -> Vec<&str> {
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\u{1a}');
    let mut is_quoted = false;
    let is_separator = |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && SEPARATORS.contains(&letter)
    };
    let cells: Vec<&str> = line.split(is_separator).map(|cell| cell.trim_matches(is_padding)).collect();
    if cells.iter().filter(|cell| !cell.is_empty()).count() > 1 {
        return cells;
    }
    cells.iter().flat_map(|cell| cell.split(is_padding)).filter(|cell| !cell.is_empty()).collect()
}

/// Words, unless they look like a query with one end misspelt.
fn is_heading(cells: &[&str]) -> bool {
    let is_id = |cell: &&&str| province_id(cell).is_some();
    let ids = cells.iter().filter(is_id).count();
    !cells[0].starts_with(|letter: char| letter.is_numeric()) && (ids == 0 || ids == 1 && cells.len() > 2)
}

/// Where a header says that the two ends are.
fn named_columns(header: &[&str]) -> Option<[usize; 2]> {
    let column =
        |names: [&str; 3]| header.iter().position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)));
    Some([column(["from", "start", "source"])?, column(["to", "goal", "target"])?])
}

/// A spreadsheet may write 7 as `7.0`. `7.000` is refused, since it may mean 7000.
fn province_id(cell: &str) -> Option<ProvinceId> {
    cell.strip_suffix(".0").or_else(|| cell.strip_suffix(".00")).unwrap_or(cell).parse().ok()
}

/// Where a part of the file's text lies in it.
fn span(file: &TextFile<'_>, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - file.text().as_ptr().addr();
    start..start + part.len()
}
