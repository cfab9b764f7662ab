//! `adjacencies.csv`: straits, canals and ridges.

use std::collections::BTreeMap;

use super::cells::{Body, Layout, check_name, quote};
use super::report::Report;
use crate::base::names::fold;
use crate::map::picture::ByColour;
use crate::map::{Colour, EdgeKind, EdgeList, ProvinceId};
use crate::sheet::{Row, is_failed_formula, without_comment};

pub const LAYOUT: Layout<4> =
    Layout { names: [&["from"], &["to"], &["type", "kind"], &["through"]], numbers: 2, may_use_spaces: false };

#[derive(Clone, Copy)]
pub struct Link {
    pub kind: EdgeKind,
    pub through: ProvinceId,
}

/// Keyed by the lower and the higher province id. If two rows name one pair, the later wins.
pub type Links = BTreeMap<[ProvinceId; 2], Link>;

/// `list` must already have its provinces, in ascending order. The kinds of edge are added to it.
pub fn read(body: &Body<'_, 4>, list: &mut EdgeList, colours: &ByColour, report: &mut Report) -> Links {
    let mut links = Links::new();
    for &row in &body.rows {
        let Some(from) = read_end(body, row, 0, &list.provinces, colours, report) else { continue };
        let Some(to) = read_end(body, row, 1, &list.provinces, colours, report).filter(|&to| to != from) else {
            continue;
        };
        let Some(kind) = read_kind(row, body.columns[2], list, report) else { continue };
        if let Some(at) = row.cells().position(|cell| body.columns[2] == super::cells::ABSENT && means_impassable(cell))
        {
            let message = "this edge can be passed, since only a column headed `Type` gives kinds";
            report.warn("doubtful-edge-kind", || (row.place(at), message.to_owned()));
        }
        let through = read_through(body, row, &list.provinces, colours, report);
        links.insert([from.min(to), from.max(to)], Link { kind, through });
    }
    links
}

pub fn means_impassable(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("impassable") || is_misspelt_impassable(cell)
}

/// The province at one end of a row, or `None` if the row is to be skipped.
fn read_end(
    body: &Body<'_, 4>,
    row: Row<'_>,
    end: usize,
    ids: &[ProvinceId],
    colours: &ByColour,
    report: &mut Report,
) -> Option<ProvinceId> {
    let (column, cell) = (body.columns[end], row.cell(body.columns[end]));
    let (known, name) = match Colour::from_paradox(cell) {
        Some(colour) => (colours.get(&colour).copied(), format!("of the colour {cell}")),
        None => {
            let id = body.id(row, end, report).filter(|&id| id != 0)?;
            (ids.binary_search(&id).is_ok().then_some(id), id.to_string())
        }
    };
    if known.is_none() {
        let message = format!("the map has no province {name}, so this row is passed over");
        report.warn("unknown-province", || (row.place(column), message));
    }
    known
}

/// An empty cell is a plain border.
pub fn read_kind(row: Row<'_>, column: usize, list: &mut EdgeList, report: &mut Report) -> Option<EdgeKind> {
    match without_comment(row.cell(column)) {
        "" => Some(EdgeKind::BORDER),
        name if is_failed_formula(name) => {
            report.error("bad-edge-kind", || {
                (row.place(column), format!("`{name}` is a failed formula, not a kind of edge"))
            });
            None
        }
        name => {
            check_name(row, column, report);
            if is_misspelt_impassable(name) {
                let message = || format!("an edge of the kind `{name}` can be passed; did you mean `impassable`?");
                report.warn("doubtful-edge-kind", || (row.place(column), message()));
            }
            report.accept(list.kind(name), "bad-edge-kind", || row.place(column))
        }
    }
}

fn is_misspelt_impassable(kind: &str) -> bool {
    const MEANT: &str = "impassable";
    kind.len().abs_diff(MEANT.len()) <= 2
        && !kind.eq_ignore_ascii_case("passable")
        && matches!(strsim::osa_distance(&fold(kind), MEANT), 1 | 2)
}

fn read_through(
    body: &Body<'_, 4>,
    row: Row<'_>,
    ids: &[ProvinceId],
    colours: &ByColour,
    report: &mut Report,
) -> ProvinceId {
    let column = body.columns[3];
    let number = match Colour::from_paradox(row.cell(column)) {
        Some(colour) => colours.get(&colour).map(|&id| id.into()),
        None => body.number(row, 3),
    };
    let known = number.and_then(|id| id.try_into().ok()).filter(|id| ids.binary_search(id).is_ok());
    if known.is_none() && !matches!(number, Some(0 | -1)) && !row.cell(column).is_empty() {
        let message = || format!("the map has no province {} to pass through", quote(row.cell(column)));
        report.warn("unknown-province", || (row.place(column), message()));
    }
    known.unwrap_or_default()
}
