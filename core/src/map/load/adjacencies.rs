//! `adjacencies.csv`: straits, canals and ridges.

use std::collections::BTreeMap;

use super::cells::{Body, Layout, quote, without_comment};
use super::report::Report;
use crate::base::sheet::{Row, is_failed_formula};
use crate::map::{EdgeKind, EdgeList, ProvinceId};

pub const LAYOUT: Layout<4> = Layout { names: [&["from"], &["to"], &["type", "kind"], &["through"]], numbers: 2 };

#[derive(Clone, Copy)]
pub struct Link {
    pub kind: EdgeKind,
    pub through: ProvinceId,
}

/// By lower and higher province. Of two rows for one pair, the later stands.
pub type Links = BTreeMap<[ProvinceId; 2], Link>;

/// `list` has its provinces, ascending, and is given the kinds.
pub fn read(body: &Body<'_, 4>, list: &mut EdgeList, report: &mut Report) -> Links {
    let [from_column, to_column, kind_column, through_column] = body.columns;
    let mut links = Links::new();
    for &row in &body.rows {
        let Some(from @ 1..) = body.id(row, from_column, report) else { continue };
        let Some(to @ 1..) = body.id(row, to_column, report) else { continue };
        let ends = [(from, from_column), (to, to_column)];
        if let Some((id, column)) = ends.into_iter().find(|(id, _)| list.provinces.binary_search(id).is_err()) {
            let message = || format!("the map has no province {id}, so this row is passed over");
            report.warn("unknown-province", || (row.place(column), message()));
            continue;
        } else if from == to {
            continue;
        }
        let Some(kind) = read_kind(row, kind_column, list, report) else { continue };
        let through = read_through(body, row, through_column, &list.provinces, report);
        links.insert([from.min(to), from.max(to)], Link { kind, through });
    }
    links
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
        name => report.accept(list.kind(name), "bad-edge-kind", || row.place(column)),
    }
}

fn read_through(
    body: &Body<'_, 4>,
    row: Row<'_>,
    column: usize,
    ids: &[ProvinceId],
    report: &mut Report,
) -> ProvinceId {
    let number = body.number(row, column);
    let known = number.and_then(|id| id.try_into().ok()).filter(|id| ids.binary_search(id).is_ok());
    if known.is_none() && !matches!(number, Some(0 | -1)) && !row.cell(column).is_empty() {
        let message = || format!("the map has no province {} to pass through", quote(row.cell(column)));
        report.warn("unknown-province", || (row.place(column), message()));
    }
    known.unwrap_or_default()
}
