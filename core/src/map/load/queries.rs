//! A file of queries for routes: two provinces on each line, as people and spreadsheets write them.

use std::ops::Range;

use super::cells::{HOW_TO_DECLARE, is_province, spells};
use super::edge_file::END_TITLES;
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, NamedBytes};
use crate::map::{Colour, Map, ProvinceId};
use crate::sheet::{AMBIGUOUS_NUMBER, WholeNumbers, is_failed_formula};

/// In order of preference. The comma is last, since it may also separate thousands.
const SEPARATORS: [char; 4] = [';', '\t', '|', ','];

/// One line of a file of queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// Where the route starts.
    pub from: ProvinceId,
    /// Where it ends.
    pub to: ProvinceId,
    /// The line, from 1.
    pub line: usize,
}

/// The two cells of a query.
struct Ends<'a> {
    cells: [&'a str; 2],
    line: usize,
}

impl Map {
    /// Passes over blank lines, `#` comments, and titles or a header above the first query. A province that the
    /// map lacks is a warning, and its query is kept so that answers stay in step with the lines.
    pub fn read_queries(&self, file: &NamedBytes, encoding: Encoding, found: &mut Diagnostics) -> Vec<Query> {
        let colours = std::cell::LazyCell::new(|| self.provinces_by_colour());
        let by_colour = |colour| colours.get(&colour).copied().unwrap_or(0);
        Query::read_all(file, encoding, found, "province", by_colour, |id| self.find_province(id).is_some())
    }
}

impl Query {
    /// As [`Map::read_queries`], for any places that have ids. `noun` is what messages call one.
    pub fn read_all(
        file: &NamedBytes,
        encoding: Encoding,
        found: &mut Diagnostics,
        noun: &str,
        by_colour: impl Fn(Colour) -> u32,
        exists: impl Fn(u32) -> bool,
    ) -> Vec<Self> {
        let decoded = TextFile::decode(&file.name, &file.bytes, encoding, HOW_TO_DECLARE);
        let Ok(file) = decoded.map_err(|fault| found.push(*fault)) else { return Vec::new() };
        let (ends, separator) = find_ends(&file, noun, found);
        let columns = [0, 1].map(|end| WholeNumbers::of(separator, ends.iter().map(|ends| ends.cells[end])));
        let mut province = |cell: &str, column: WholeNumbers| {
            let place = || file.place(span(&file, cell));
            let id = match Colour::from_paradox(cell) {
                Some(colour) => Ok(Some(by_colour(colour))),
                None => column.read(cell).map(|number| number?.try_into().ok()),
            };
            found.extend(match id.clone() {
                Err(message) => Some(Diagnostic::error(AMBIGUOUS_NUMBER, place(), message)),
                Ok(None) => Some(Diagnostic::error(
                    "bad-query",
                    place(),
                    format!("a {noun} id is a whole number from 1 to 4294967295"),
                )),
                Ok(Some(id)) => (!exists(id)).then(|| {
                    Diagnostic::warning(
                        "unknown-province",
                        place(),
                        format!("the map has no {noun} {cell}, so the answer is `none`"),
                    )
                }),
            });
            id.ok().flatten().unwrap_or(0)
        };
        let query = |Ends { cells, line }| Self {
            from: province(cells[0], columns[0]),
            to: province(cells[1], columns[1]),
            line,
        };
        ends.into_iter().map(query).collect()
    }
}

/// The queries' cells, and the first query's separator.
fn find_ends<'a>(file: &'a TextFile<'_>, noun: &str, found: &mut Diagnostics) -> (Vec<Ends<'a>>, u8) {
    let fault = |part: &str, message: &str| Diagnostic::error("bad-query", file.place(span(file, part)), message);
    let (mut queries, mut heading, mut columns, mut commented, mut first_separator) =
        (Vec::new(), None, None, None, None);
    for (whole_line, number) in file.text().lines().flat_map(|line| line.split('\r')).zip(1..) {
        let line = without_comment(whole_line);
        let (cells, separator) = split(line);
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        if filled.is_empty() {
            // A header may start with `#`.
            if queries.is_empty() {
                let titles = split(whole_line.trim_start().strip_prefix("# ").unwrap_or(whole_line)).0;
                commented = named_columns(&titles).map(|columns| (columns, titles.len())).or(commented);
            }
            continue;
        } else if queries.is_empty() && columns.is_none() && is_heading(&filled) {
            // A title such as "Routes from Paris to Rome" names no columns.
            let is_header = filled.len() == 2 || line.contains(SEPARATORS);
            (heading, columns) = (heading.or(Some(line)), named_columns(&cells).filter(|_| is_header));
            continue;
        }
        columns = columns.or(commented.take().filter(|&(_, width)| width == cells.len()).map(|(columns, _)| columns));
        let ends = match columns {
            Some([from, to]) => cells.get(from).zip(cells.get(to)),
            None => filled.first().zip(filled.get(1)).filter(|_| filled.len() == 2),
        };
        first_separator.get_or_insert(separator);
        match ends {
            Some((&from, &to)) => queries.push(Ends { cells: [from, to], line: number }),
            None => found.push(fault(line, &format!("a query is two {noun} ids, `from to`"))),
        }
    }
    // A file with text but no queries is more likely the wrong file than an empty list.
    if let Some(heading) = heading.filter(|_| queries.is_empty() && columns.is_none()) {
        found.push(fault(heading, &format!("the file has no query; each is a line of two {noun} ids, `from to`")));
    }
    (queries, first_separator.unwrap_or(b' '))
}

fn without_comment(line: &str) -> &str {
    let is_comment =
        |&at: &usize| !line[at..].split([';', '\t', '|', ',', ' ', '"']).next().is_some_and(is_failed_formula);
    &line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())]
}

/// Splits by the first of [`SEPARATORS`] that gives several cells, and else by spaces.
fn split(line: &str) -> (Vec<&str>, u8) {
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\u{1a}');
    let is_edge = |letter: char| is_padding(letter) || SEPARATORS.contains(&letter);
    let words: Vec<&str> = line.trim_matches(is_edge).split([' ', '"']).filter(|word| !word.is_empty()).collect();
    // In `1,200 5`, the comma stands between thousands.
    let are_two_ids = words.len() == 2
        && words.iter().all(|word| is_province(word) && !word.ends_with(',') && !word.contains(&SEPARATORS[..3]));
    for separator in SEPARATORS.into_iter().filter(|&separator| separator != ',' || !are_two_ids) {
        let mut is_quoted = false;
        let is_separator = |letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && letter == separator
        };
        let cells: Vec<&str> = line.split(is_separator).map(|cell| cell.trim_matches(is_padding)).collect();
        if cells.iter().filter(|cell| !cell.is_empty()).count() > 1 {
            return (cells, separator as u8);
        }
    }
    (words, b' ')
}

/// Whether a line is a title or a header, and not a query with one end misspelt.
fn is_heading(cells: &[&str]) -> bool {
    let ids = cells.iter().filter(|cell| is_province(cell)).count();
    !cells[0].starts_with(|letter: char| letter.is_numeric())
        && !cells.iter().any(|cell| crate::sheet::is_failed_formula(cell))
        && (ids == 0 || ids == 1 && cells.len() > 2)
}

/// Where a header says that the two ends are.
fn named_columns(header: &[&str]) -> Option<[usize; 2]> {
    let column = |names: &[&str]| names.iter().find_map(|name| header.iter().position(|cell| spells(cell, name)));
    Some([column(END_TITLES[0])?, column(END_TITLES[1])?])
}

/// Where a part of the file's text lies in it.
fn span(file: &TextFile<'_>, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - file.text().as_ptr().addr();
    start..start + part.len()
}
