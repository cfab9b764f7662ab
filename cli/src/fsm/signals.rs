//! The table of signals and events that drives one agent, a row a step.

use std::collections::BTreeSet;

use keel_core::base::names::{same, suggest};
use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostic, Diagnostics, Encoding, Place};
use keel_core::fsm::{Formula, Machine};
use keel_core::sheet::{AMBIGUOUS_NUMBER, Dialect, Marks, Number, Row, Sheet, truth};

const EVENT: &str = "$event";
const ELAPSED: &str = "$elapsed";
const MOST_LISTED: usize = 100;

/// What one row sets.
pub struct SignalRow {
    /// The id and value of each signal that the row sets. Other signals keep their values.
    pub signals: Vec<(u32, f32)>,
    pub events: Vec<u32>,
    pub elapsed: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Signal(u32),
    Event,
    Elapsed,
}

struct Reader<'a> {
    machine: &'a Machine,
    found: &'a mut Diagnostics,
    unknown_events: Vec<String>,
}

/// Reads a signals file. The rows are valid only if no error is added to `found`.
pub fn read(
    machine: &Machine,
    name: &str,
    bytes: &[u8],
    encoding: Encoding,
    found: &mut Diagnostics,
) -> Vec<SignalRow> {
    let mut reader = Reader { machine, found, unknown_events: Vec::new() };
    let dialect =
        Dialect { is_header: &|row| is_header(machine, row), keeps_doubtful_rows: true, may_use_spaces: false };
    let steps =
        TextFile::decode(name, bytes, encoding, "with a flag, as in `--encoding windows-1252`").and_then(|file| {
            reader.found.extend(encoding.doubt(&file, bytes));
            Ok(reader.steps(&Sheet::parse(&file, dialect)?, name))
        });
    steps.unwrap_or_else(|fault| {
        found.push(*fault);
        Vec::new()
    })
}

fn column(machine: &Machine, title: &str) -> Option<Column> {
    match title {
        _ if same(title, EVENT) => Some(Column::Event),
        _ if same(title, ELAPSED) => Some(Column::Elapsed),
        _ => machine.signal_id(title).map(Column::Signal),
    }
}

/// The column that each cell of a header names. The first cell is tried with its leading `#`, and then without.
fn columns(machine: &Machine, row: Row<'_>) -> impl Iterator<Item = Option<Column>> {
    (0..row.cells().len()).map(move |at| column(machine, row.cell(at)).or_else(|| column(machine, row.title(at))))
}

fn is_header(machine: &Machine, row: Row<'_>) -> bool {
    columns(machine, row).any(|column| column.is_some())
}

impl Reader<'_> {
    fn steps(&mut self, sheet: &Sheet<'_>, name: &str) -> Vec<SignalRow> {
        // The header is the first row that names a known column; one that starts with `#` is used only if no other does.
        let headers = sheet.rows().enumerate().filter(|&(_, row)| is_header(self.machine, row));
        let titles = headers.min_by_key(|(_, row)| row.is_marked() && row.cell(0) != "#").map(|(at, _)| at);
        let titles = titles.or_else(|| sheet.rows().position(|row| !row.is_empty() && !row.is_marked()));
        let mut rows = sheet.rows().skip(titles.unwrap_or(usize::MAX));
        let Some(header) = rows.next() else {
            self.found.push(Diagnostic::error(
                "no-header",
                Place::file(name),
                "the file has no header that names signals",
            ));
            return Vec::new();
        };
        let columns = self.header(header);
        // If `$event` is the only column, an empty row is a step with no event, so it is kept.
        let keeps_empty = columns == [Some(Column::Event)];
        let is_numbered = |row: &Row<'_>| row.cell(0).strip_prefix('#').is_some_and(|rest| rest.parse::<u64>().is_ok());
        if let Some(row) = rows.clone().find(|row| row.is_marked() && row.cells().len() > 1 && is_numbered(row)) {
            let message = "a row that starts with `#` is a comment, and no step";
            self.found.push(Diagnostic::warning("commented-row", row.place(0), message));
        }
        let rows = rows.filter(|row| !row.is_marked() && (keeps_empty || !row.is_empty()));
        let mut marks = vec![Marks::new(sheet.separator(), true); columns.len()];
        for row in rows.clone() {
            marks.iter_mut().zip(row.cells()).for_each(|(marks, cell)| _ = marks.note(cell));
        }
        let steps =
            rows.map_while(|row| (self.found.error_count() < MOST_LISTED).then(|| self.step(row, &columns, &marks)));
        steps.collect()
    }

    fn header(&mut self, header: Row<'_>) -> Vec<Option<Column>> {
        let columns: Vec<_> = columns(self.machine, header).collect();
        for (index, title) in header.cells().enumerate() {
            if self.found.error_count() == MOST_LISTED {
                break;
            } else if columns[index].is_some_and(|column| column != Column::Event)
                && columns[..index].contains(&columns[index])
            {
                self.found.push(Diagnostic::error(
                    "repeated-column",
                    header.place(index),
                    format!("`{title}` has two columns"),
                ));
            } else if columns[index].is_none() && title.starts_with('$') {
                let message = format!("`{title}` is neither `{EVENT}` nor `{ELAPSED}`");
                self.found.push(Diagnostic::error("unknown-column", header.place(index), message));
            } else if columns[index].is_none()
                && let Some(meant) = [EVENT, ELAPSED].into_iter().find(|known| title.eq_ignore_ascii_case(&known[1..]))
            {
                let message = format!("the column `{title}` is not read; did you mean `{meant}`?");
                self.found.push(Diagnostic::warning("unknown-column", header.place(index), message));
            }
        }
        let formulas: BTreeSet<_> = self.machine.formulas().iter().map(Formula::line).collect();
        let unused = header.cells().enumerate().filter(|&(index, _)| columns[index].is_none()).take(MOST_LISTED);
        for (_, name) in
            (1..).zip(self.machine.signals()).filter(|&(id, _)| !columns.contains(&Some(Column::Signal(id))))
        {
            let misspelt = unused.clone().find(|&(_, title)| suggest(title, [name]).is_some());
            let place = header.place(misspelt.map_or(0, |cell| cell.0));
            let fault = if formulas.contains(name) {
                let message = format!(
                    "no column gives the formula `{name}`; head one with that text, and fill it with true or false"
                );
                Diagnostic::error("missing-formula", place, message)
            } else {
                Diagnostic::warning(
                    "missing-signal",
                    place,
                    format!("no column names the signal `{name}`, so it stays 0"),
                )
            };
            self.found.push(fault.suggesting(misspelt.map(|_| name)));
        }
        columns
    }

    fn step(&mut self, row: Row<'_>, columns: &[Option<Column>], marks: &[Marks]) -> SignalRow {
        let mut step = SignalRow { signals: Vec::new(), events: Vec::new(), elapsed: 1 };
        for (index, cell) in row.cells().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let is_numeric = matches!(columns.get(index), Some(Some(Column::Signal(_) | Column::Elapsed)));
            let number: Option<f64> = match is_numeric.then(|| marks[index].read(cell)).flatten() {
                Some(Number::Plain(text)) => text.parse().ok(),
                Some(Number::Ambiguous(message)) => {
                    self.found.push(Diagnostic::error(AMBIGUOUS_NUMBER, row.place(index), message));
                    break;
                }
                // `NaN` or `inf`.
                None => cell.replace('\u{2212}', "-").parse().ok(),
            };
            let fault = match columns.get(index) {
                Some(None) => None,
                None => Some("stands beyond the header's last column; if commas are decimal, separate cells with `;`"),
                Some(Some(Column::Signal(signal))) => {
                    let value = number.or_else(|| truth(cell).map(f64::from));
                    // Parsed as `f64` and then narrowed, like a threshold, so that the same text gives the same `f32`.
                    step.signals.extend(value.map(|value| (*signal, value as f32)));
                    value.is_none().then_some("is not a number")
                }
                Some(Some(Column::Elapsed)) => {
                    let units = number.filter(|&units| f64::from(units as u32) == units);
                    step.elapsed = units.map_or(0, |units: f64| units as u32);
                    units.is_none().then_some("is not a whole number of units from 0 to 4294967295")
                }
                Some(Some(Column::Event)) => {
                    let names = cell.split('|').map(str::trim).filter(|name| !name.is_empty());
                    step.events.extend(names.filter_map(|name| self.event(name, row, index)));
                    None
                }
            };
            if let Some(fault) = fault {
                self.found.push(Diagnostic::error("bad-cell", row.place(index), format!("`{cell}` {fault}")));
                break;
            }
        }
        step
    }

    fn event(&mut self, name: &str, row: Row<'_>, index: usize) -> Option<u32> {
        let event = self.machine.event_id(name);
        if event.is_none()
            && self.unknown_events.len() < MOST_LISTED
            && !self.unknown_events.iter().any(|known| same(known, name))
        {
            self.unknown_events.push(name.to_owned());
            let warning =
                Diagnostic::warning("unknown-event", row.place(index), format!("no transition waits for `{name}`"));
            self.found.push(warning.suggesting(suggest(name, self.machine.events())));
        }
        event
    }
}
