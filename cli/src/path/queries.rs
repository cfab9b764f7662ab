//! The file of queries: two province ids on each line, as people and spreadsheets write them.

use std::ops::Range;

use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostic, Diagnostics};
use keel_core::map::{Map, ProvinceId};

pub struct Query {
    pub from: ProvinceId,
    pub to: ProvinceId,
    pub line: usize,
}

/// Passes over blank lines, `#` comments, and titles or a header above the first query. An id that the
/// map lacks is a warning, and its query is kept so that answers stay in step with the lines.
pub fn read(name: &str, bytes: &[u8], map: &Map, found: &mut Diagnostics) -> Vec<Query> {
    let file = match TextFile::decode(name, bytes) {
        Ok(file) => file,
        Err(fault) => {
            found.push(*fault);
            return Vec::new();
        }
    };
    let (mut queries, mut heading) = (Vec::new(), None);
    let lines = file.text().lines().flat_map(|line| line.split('\r'));
    for (line, number) in lines.zip(1..) {
        let content = line.split('#').next().unwrap_or_default();
        let cells: Vec<&str> = content.split(is_between_cells).filter(|cell| !cell.is_empty()).collect();
        let fault = |part: &str, message| Diagnostic::error("bad-query", file.place(span(&file, part)), message);
        match cells[..] {
            [] => {}
            _ if queries.is_empty() && is_heading(&cells) => heading = heading.or(Some(fault(content, no_query()))),
            [from, to] => {
                let [from, to] = [from, to].map(|cell| match province_id(cell) {
                    Some(id) if map.find_province(id).is_none() => {
                        let message = format!("the map has no province {id}, so the answer is `none`");
                        found.push(Diagnostic::warning("unknown-province", file.place(span(&file, cell)), message));
                        id
                    }
                    Some(id) => id,
                    None => {
                        found.push(fault(cell, "a province id is a whole number from 1 to 4294967295".into()));
                        0
                    }
                });
                queries.push(Query { from, to, line: number });
            }
            _ => found.push(fault(
                content,
                format!("a query is two province ids, `from to`, and this line has {} values", cells.len()),
            )),
        }
    }
    // Headings over nothing are more likely the wrong file than an empty list.
    heading.filter(|_| queries.is_empty()).into_iter().for_each(|fault| found.push(fault));
    queries
}

fn no_query() -> String {
    "the file has no query; each is a line of two province ids, `from to`".into()
}

fn is_between_cells(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | ';' | '|' | '"' | '\u{1a}')
}

/// Words, unless they look like a query with one end misspelt.
fn is_heading(cells: &[&str]) -> bool {
    let has_digit = |cell: &&str| cell.contains(|letter: char| letter.is_ascii_digit());
    !has_digit(&cells[0]) && (cells.len() != 2 || !has_digit(&cells[1]))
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
