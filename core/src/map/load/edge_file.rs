//! A list of one-way edges: `from,to,cost`.

use super::adjacencies::{means_impassable, read_kind};
use super::cells::{ABSENT, Body, Layout, quote, spells, with_body};
use super::report::Report;
use crate::base::{Encoding, Fixed, NamedBytes, Place};
use crate::map::{EdgeList, Map, NewEdge, ProvinceId};
use crate::sheet::{AMBIGUOUS_NUMBER, Marks, Number, Row, without_comment};

const COST_TITLES: [&str; 4] = ["cost", "length", "weight", "distance"];
/// Titles that are units. Such a column is the cost only if no other column could be.
const UNIT_TITLES: [&str; 16] = [
    "km",
    "kilometres",
    "kilometers",
    "miles",
    "metres",
    "meters",
    "m",
    "time",
    "days",
    "hours",
    "minutes",
    "seconds",
    "dist",
    "len",
    "costs",
    "w",
];
/// Columns of numbers that are never costs. An empty title heads the row numbers that pandas writes.
const NUMBERING_TITLES: [&str; 8] = ["", "id", "edge", "edgeid", "index", "no", "row", "kind"];

/// What a header may call an edge's two ends.
pub const END_TITLES: [&[&str]; 2] = [
    &["from", "source", "fromid", "sourceid", "origin", "src", "u", "fromnodeid", "fromnode", "fromprovince", "start"],
    &["to", "target", "toid", "targetid", "destination", "dst", "v", "tonodeid", "tonode", "toprovince", "goal", "end"],
];

const LAYOUT: Layout<3> =
    Layout { names: [END_TITLES[0], END_TITLES[1], &COST_TITLES], numbers: 2, may_use_spaces: true };

pub fn load(file: &NamedBytes, encoding: Option<Encoding>, report: &mut Report) -> Option<Map> {
    let list = with_body(file, encoding, &LAYOUT, report, read).flatten().filter(|_| !report.has_errors())?;
    if list.edges.is_empty() {
        report.error("no-provinces", || (Place::file(&file.name), "no row gives an edge as `from,to,cost`".into()));
        return None;
    }
    let map = list.into_shape().and_then(|(shape, lengths)| Map::of_shape(shape, lengths));
    report.accept(map, "bad-edges", || Place::file(&file.name))
}

fn read(body: &Body<'_, 3>, report: &mut Report) -> Option<EdgeList> {
    // Only a header can tell a column of kinds from one of remarks.
    let kind = body.header.and_then(|header| header.cells().position(|name| name.eq_ignore_ascii_case("kind")));
    let cost = cost_column(body, report)?;
    let marks = Marks::of(body.separator, body.rows.iter().map(|row| without_comment(row.cell(cost))));
    let mut list = EdgeList::default();
    for &row in &body.rows {
        let ends = [0, 1].map(|end| read_end(body, row, end, report));
        let length = if cost == ABSENT { Some(Fixed::ONE) } else { read_cost(row, cost, &marks, report) };
        if let Some(extra) = body.header.map(|header| header.cells().len()).filter(|&past| is_numeric(row, past)) {
            let message = "this number is past the last column; a decimal comma needs `;` between the cells";
            report.error("extra-cell", || (row.place(extra), message.to_owned()));
        }
        if let Some(unread) = row.cells().position(|cell| kind.is_none() && means_impassable(cell)) {
            let message = "this edge can be passed, since only a column headed `kind` gives kinds";
            report.warn("doubtful-edge-kind", || (row.place(unread), message.to_owned()));
        }
        let kind = read_kind(row, kind.unwrap_or(ABSENT), &mut list, report);
        if let ([Some(from), Some(to)], Some(_), Some(kind)) = (ends, length, kind) {
            list.edges.push(NewEdge { from, to, kind, length });
        }
    }
    Some(list)
}

fn is_numeric(row: Row<'_>, column: usize) -> bool {
    row.cell(column)
        .trim_start_matches(['+', '-', '.', ',', '$', '€', '£', '¥', '~', ' '])
        .starts_with(|first: char| first.is_ascii_digit())
}

/// [`ABSENT`] if the file has no costs, and None after an error.
fn cost_column(body: &Body<'_, 3>, report: &mut Report) -> Option<usize> {
    let [from, to, _] = body.columns;
    let mut numeric = std::collections::BTreeMap::new();
    for &row in &body.rows {
        for column in (0..row.cells().len()).filter(|&at| at != from && at != to && is_numeric(row, at)) {
            numeric.entry(column).or_insert(row);
        }
    }
    let mut refuse = |row: Row<'_>, column: usize, message: String| {
        report.error("doubtful-cost", || (row.place(column), message));
        None
    };
    let Some(header) = body.header else {
        if let Some((&column, &row)) = numeric.range(to + 2..).next() {
            let message = "this row has more numbers than `from,to,cost`; add a header that names those three, \
                           or for a decimal comma, put `;` between the cells";
            return refuse(row, column, message.to_owned());
        }
        return Some(if body.rows.iter().all(|row| without_comment(row.cell(to + 1)).is_empty()) {
            ABSENT
        } else {
            to + 1
        });
    };
    // A unit may follow, as in `Cost (gold)`.
    let is_titled = |column: usize, titles: &[&str]| {
        titles.iter().any(|title| spells(header.cell(column).split(['(', '[']).next().unwrap_or_default(), title))
    };
    let titled = |titles: &[&str]| (0..header.cells().len()).filter(|&at| is_titled(at, titles)).collect::<Vec<_>>();
    let is_numbering = |at: usize| is_titled(at, &NUMBERING_TITLES) && (at != to + 1 || !header.cell(at).is_empty());
    let others = numeric.keys().copied().filter(|&at| at < header.cells().len() && !is_numbering(at)).collect();
    let candidates =
        [titled(&COST_TITLES[..1]), titled(&COST_TITLES), others].into_iter().find(|found| !found.is_empty());
    match candidates.unwrap_or_default()[..] {
        [] => Some(ABSENT),
        [only] if is_titled(only, &COST_TITLES) => Some(only),
        [only] if only == from.max(to) + 1 => {
            if !is_titled(only, &UNIT_TITLES) {
                let message =
                    format!("the column headed {} is read as the costs; head it `cost`", quote(header.cell(only)));
                report.warn("doubtful-cost", || (header.place(only), message));
            }
            Some(only)
        }
        [only] => {
            let title = quote(header.cell(only));
            refuse(header, only, format!("if {title} holds the costs, head it `cost`; if not, add a column `cost`"))
        }
        [one, other, ..] => {
            let [one_title, other_title] = [one, other].map(|column| quote(header.cell(column)));
            refuse(
                header,
                one,
                format!("{one_title} and {other_title} could each hold the costs; head one column `cost`"),
            )
        }
    }
}

fn read_end(body: &Body<'_, 3>, row: Row<'_>, end: usize, report: &mut Report) -> Option<ProvinceId> {
    let (id, column) = (body.id(row, end, report)?, body.columns[end]);
    if id == 0 {
        let message =
            || format!("an edge needs two provinces, whose ids count from 1, not {}", quote(row.cell(column)));
        report.error("bad-province-id", || (row.place(column), message()));
    }
    (id != 0).then_some(id)
}

fn read_cost(row: Row<'_>, column: usize, marks: &Marks, report: &mut Report) -> Option<Fixed> {
    let cost = match marks.read(without_comment(row.cell(column))) {
        Some(Number::Plain(text)) => text.parse().ok().filter(|&cost| cost >= Fixed::ZERO),
        Some(Number::Ambiguous(message)) => {
            report.error(AMBIGUOUS_NUMBER, || (row.place(column), message));
            return None;
        }
        None => None,
    };
    if cost.is_none() {
        let most = Fixed::MAX.floor();
        let message = || format!("a cost is a number from 0 to {most}, with no unit, not {}", quote(row.cell(column)));
        report.error("bad-cost", || (row.place(column), message()));
    }
    cost
}
