//! A CSV with one value for each cell of the grid.

use foldhash::HashMap;

use super::{Fault, GridOptions, Legend};
use crate::base::names::same;
use crate::base::text::TextFile;
use crate::base::{Fixed, Place};
use crate::grid::{BLOCKED, Costs};
use crate::sheet::{Dialect, Marks, Number, Row, Sheet};

pub fn read(file: &TextFile<'_>, options: &GridOptions, legend: Option<&Legend>) -> Result<Costs, Fault> {
    let sheet =
        Sheet::parse(file, Dialect { is_header: &|_| false, keeps_doubtful_rows: true, may_use_spaces: false })?;
    let rows = sheet.rows().filter(|row| !row.is_empty());
    let marks = Marks::of(sheet.separator(), rows.clone().flat_map(Row::cells));
    let price = |cell: &str| price(cell, marks, legend);

    // A title has no cost in it and is narrower than the grid, so that a first row of unknown words is reported.
    let filled = |row: Row<'_>| row.cells().filter(|cell| !cell.is_empty()).count();
    let widest = rows.clone().map(filled).max().unwrap_or(0);
    let is_title = |row: &Row<'_>| filled(*row) < widest && !row.cells().any(|cell| price(cell).is_ok());
    let rows: Vec<Row<'_>> = rows.skip_while(is_title).collect();
    let Some(&first) = rows.first() else {
        return Err(Fault::new("bad-grid", Place::file(file.name()), "the file has no cells"));
    };
    let margin = first.cells().take_while(|cell| cell.is_empty()).count();
    let columns = margin..margin + widest;
    let shape = options
        .shape(widest as u32, rows.len() as u32)
        .map_err(|cause| Fault::of_size(Place::file(file.name()), &cause))?;

    let (mut costs, mut known) = (Costs::new(shape, Fixed::ONE), HashMap::default());
    for (y, row) in rows.iter().enumerate() {
        for (cell, column) in (y as u32 * shape.width()..).zip(columns.clone()) {
            match known.entry(row.cell(column)).or_insert_with_key(|text| price(text)) {
                Ok(cost) => costs.set(cell, *cost),
                Err(_) if row.cell(column).is_empty() => {
                    let message = format!("a cell is missing here; the widest row has {widest}");
                    return Err(Fault::new("bad-grid", row.place(column), message));
                }
                Err(message) => return Err(Fault::new("bad-cost", row.place(column), message.as_str())),
            }
        }
    }
    Ok(costs)
}

fn price(cell: &str, marks: Marks, legend: Option<&Legend>) -> Result<Fixed, String> {
    let shown = cell[..cell.floor_char_boundary(40)].escape_debug();
    match (legend, marks.read(cell)) {
        _ if cell.is_empty() => Err(String::new()),
        (Some(legend), number) => {
            let by_value = || if let Some(Number::Plain(plain)) = number { legend.get(&plain) } else { None };
            legend.get(cell).or_else(by_value).ok_or_else(|| format!("the legend lacks `{shown}`"))
        }
        (None, Some(Number::Plain(plain))) => plain.parse().map_err(|_| format!("`{shown}` is too large for a cost")),
        (None, Some(Number::Ambiguous(message))) => Err(message),
        (None, None) if same(cell, "blocked") => Ok(BLOCKED),
        (None, None) => Err(format!(
            "`{shown}` is neither a number nor `blocked`; a grid has no header, and other words need a legend"
        )),
    }
}
