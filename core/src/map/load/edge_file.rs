//! A CSV of one-way edges: `from,to,cost`.

use super::adjacencies::read_kind;
use super::cells::{ABSENT, Body, Layout, quote, with_body, without_comment};
use super::report::Report;
use crate::base::decimal_marks::{DOUBTFUL_NUMBER, DecimalMarks};
use crate::base::sheet::Row;
use crate::base::{Fixed, NamedBytes, Place};
use crate::map::{EdgeList, Map, NewEdge, ProvinceId};

const LAYOUT: Layout<3> = Layout {
    names: [
        &["from", "source", "fromid", "sourceid", "origin", "src", "u"],
        &["to", "target", "toid", "targetid", "destination", "dst", "v"],
        &["cost", "length", "weight", "distance"],
    ],
    numbers: 2,
};

pub fn load(file: &NamedBytes, report: &mut Report) -> Option<Map> {
    let list = with_body(file, &LAYOUT, report, read).filter(|_| !report.has_errors())?;
    if list.edges.is_empty() {
        report.error("no-provinces", || (Place::file(&file.name), "no row gives an edge as `from,to,cost`".into()));
        return None;
    }
    let map = list.into_shape().and_then(|(shape, lengths)| Map::of_shape(shape, lengths));
    report.accept(map, "bad-edges", || Place::file(&file.name))
}

fn read(body: &Body<'_, 3>, report: &mut Report) -> EdgeList {
    let [from, to, cost] = body.columns;
    // Only a header can tell a column of kinds from one of remarks.
    let kind = body.header.and_then(|header| header.cells().position(|name| name.eq_ignore_ascii_case("kind")));
    let has_costs = cost != ABSENT
        && Some(cost) != kind
        && (body.header.is_some() || body.rows.iter().any(|row| !row.cell(cost).is_empty()));
    if !has_costs {
        warn_of_unread_numbers(body, report);
    }
    let (mut list, mut marks) = (EdgeList::default(), DecimalMarks::new(body.separator));
    for &row in &body.rows {
        let ends = [from, to].map(|column| read_end(body, row, column, report));
        let length = if has_costs { read_cost(row, cost, report) } else { Some(Fixed::ONE) };
        if has_costs {
            marks.note(without_comment(row.cell(cost)), || row.place(cost));
        }
        if let Some(extra) =
            body.header.map(|header| header.cells().len()).filter(|&past| body.number(row, past).is_some())
        {
            let message = "this number is past the last column; a decimal comma needs `;` between the cells";
            report.error("extra-cell", || (row.place(extra), message.to_owned()));
        }
        let kind = read_kind(row, kind.unwrap_or(ABSENT), &mut list, report);
        if let ([Some(from), Some(to)], Some(_), Some(kind)) = (ends, length, kind) {
            list.edges.push(NewEdge { from, to, kind, length });
        }
    }
    if let Some(doubt) = marks.doubt() {
        report.warn(DOUBTFUL_NUMBER, || doubt);
    }
    list
}

/// In a file without costs, another column of numbers is likely to be meant as them.
fn warn_of_unread_numbers(body: &Body<'_, 3>, report: &mut Report) {
    let (Some(header), Some(row)) = (body.header, body.rows.first()) else { return };
    let is_unread = |&column: &usize| !body.columns[..2].contains(&column) && !header.cell(column).is_empty();
    if let Some(column) = (0..header.cells().len()).filter(is_unread).find(|&at| row.decimal(at).parse::<f64>().is_ok())
    {
        let message =
            || format!("every edge costs 1; if {} holds the costs, head it `cost`", quote(header.cell(column)));
        report.warn("no-costs", || (header.place(column), message()));
    }
}

fn read_end(body: &Body<'_, 3>, row: Row<'_>, column: usize, report: &mut Report) -> Option<ProvinceId> {
    let id = body.id(row, column, report)?;
    if id == 0 {
        let message =
            || format!("an edge needs two provinces, whose ids count from 1, not {}", quote(row.cell(column)));
        report.error("bad-province-id", || (row.place(column), message()));
    }
    (id != 0).then_some(id)
}

fn read_cost(row: Row<'_>, column: usize, report: &mut Report) -> Option<Fixed> {
    let cost = without_comment(&row.decimal(column)).parse().ok().filter(|&cost| cost >= Fixed::ZERO);
    if cost.is_none() {
        let message = || {
            format!(
                "a cost is a number from 0 to {}, with no unit or thousands separator, not {}",
                Fixed::MAX.floor(),
                quote(row.cell(column))
            )
        };
        report.error("bad-cost", || (row.place(column), message()));
    }
    cost
}
