//! `definition.csv`: which colour is which province.

use foldhash::HashMap;

use super::cells::{Body, Layout, check_name, quote};
use super::report::Report;
use crate::map::{Colour, ProvinceId, limits};
use crate::sheet::Row;

pub const LAYOUT: Layout<5> = Layout {
    names: [
        &["province", "id", "provinceid", "provid"],
        &["red", "r"],
        &["green", "g"],
        &["blue", "b"],
        &["name", "provincename"],
    ],
    numbers: 4,
    may_use_spaces: false,
};

pub struct Definition<'a> {
    pub id: ProvinceId,
    pub colour: Colour,
    pub name: &'a str,
    /// False if an earlier row has the colour.
    pub keeps_colour: bool,
    pub row: Row<'a>,
}

/// The provinces, in ascending order of id.
pub fn read<'a>(body: &Body<'a, 5>, report: &mut Report) -> Vec<Definition<'a>> {
    let [id_column, red, _, _, name] = body.columns;
    let mut definitions = Vec::<Definition<'a>>::with_capacity(body.rows.len());
    let mut by_id = HashMap::with_capacity_and_hasher(body.rows.len(), Default::default());
    let mut by_colour = HashMap::with_capacity_and_hasher(body.rows.len(), Default::default());
    let line_of = |definition: &Definition<'_>| definition.row.place(0).line;
    for &row in &body.rows {
        let Some(id @ 1..) = body.id(row, 0, report) else { continue };
        let Some(colour) = read_colour(body, row, report) else { continue };
        let at = definitions.len();
        let same_id = *by_id.entry(id).or_insert(at);
        if same_id != at && definitions[same_id].colour != colour {
            let first = &definitions[same_id];
            let message = || format!("province {id} is defined on line {} too, with another colour", line_of(first));
            report.error("duplicate-province", || (row.place(id_column), message()));
            continue;
        }
        let same_colour = *by_colour.entry(colour).or_insert(at);
        if same_colour != at {
            let first = &definitions[same_colour];
            report.warn("duplicate-colour", || {
                let (colour, keeper, line) = (describe(colour), first.id, line_of(first));
                (
                    row.place(red),
                    format!(
                        "province {id} has the colour {colour} of province {keeper} on line {line}, which keeps it"
                    ),
                )
            });
        }
        if same_id == at {
            check_name(row, name, report);
            definitions.push(Definition { id, colour, name: row.cell(name), keeps_colour: same_colour == at, row });
            let counted = limits::check(definitions.len(), limits::PROVINCES, "provinces");
            if report.accept(counted, "bad-definition", || row.place(id_column)).is_none() {
                break;
            }
        }
    }
    definitions.sort_unstable_by_key(|definition| definition.id);
    definitions
}

/// A colour as a definition spells it, then as a paint program does.
pub fn describe(colour: Colour) -> String {
    let [red, green, blue] = colour.to_rgb();
    format!("{red};{green};{blue} ({colour})")
}

fn read_colour(body: &Body<'_, 5>, row: Row<'_>, report: &mut Report) -> Option<Colour> {
    let mut channel = |field: usize, name: &str| {
        let column = body.columns[field];
        let value = body.number(row, field).and_then(|number| u8::try_from(number).ok());
        if value.is_none() {
            let message = || format!("{name} must be a whole number from 0 to 255, not {}", quote(row.cell(column)));
            report.error("bad-colour", || (row.place(column), message()));
        }
        value
    };
    Some(Colour::rgb(channel(1, "red")?, channel(2, "green")?, channel(3, "blue")?))
}
