//! The table of signals and events that drives one agent, a row a step.

use keel_core::base::decimal_marks::{DOUBTFUL_NUMBER, DecimalMarks};
use keel_core::base::names::{same, suggest};
use keel_core::base::sheet::{Dialect, Row, Sheet};
use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostic, Diagnostics, Place};
use keel_core::fsm::Machine;

const EVENT: &str = "$event";
const ELAPSED: &str = "$elapsed";
const MOST_LISTED: usize = 100;

/// What one row sets.
pub struct Step {
    /// Signals by id. The others keep their values.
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

/// The steps of a file, which count only if `found` gets no error.
pub fn read(machine: &Machine, name: &str, bytes: &[u8], found: &mut Diagnostics) -> Vec<Step> {
    let mut reader = Reader { machine, found, unknown_events: Vec::new() };
    let dialect = Dialect { is_header: &|row| is_header(machine, row), keeps_doubtful_rows: true };
    let steps = TextFile::decode(name, bytes).and_then(|file| Ok(reader.steps(&Sheet::parse(&file, dialect)?, name)));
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

/// `#` alone heads a column of row numbers.
fn is_header(machine: &Machine, row: Row<'_>) -> bool {
    (!row.is_marked() || row.cell(0) == "#") && row.cells().any(|cell| column(machine, cell).is_some())
}

impl Reader<'_> {
    fn steps(&mut self, sheet: &Sheet<'_>, name: &str) -> Vec<Step> {
        // Rows above the first that names anything are titles.
        let titles = sheet.rows().position(|row| is_header(self.machine, row));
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
        // Where there are only events, an empty cell is the one way to write a step without any.
        let keeps_empty = columns == [Some(Column::Event)];
        let rows = rows.filter(|row| !row.is_marked() && (keeps_empty || !row.is_empty()));
        let mut marks = DecimalMarks::new(sheet.separator());
        let numeric = |index: &usize| matches!(columns[*index], Some(Column::Signal(_) | Column::Elapsed));
        for row in rows.clone() {
            let filled = 0..columns.len().min(row.cells().len());
            filled.filter(numeric).for_each(|index| marks.note(row.cell(index), || row.place(index)));
        }
        self.found.extend(marks.doubt().map(|(place, message)| Diagnostic::warning(DOUBTFUL_NUMBER, place, message)));
        let steps = rows.map_while(|row| (self.found.error_count() < MOST_LISTED).then(|| self.step(row, &columns)));
        steps.collect()
    }

    fn header(&mut self, header: Row<'_>) -> Vec<Option<Column>> {
        let columns: Vec<_> = header.cells().map(|title| column(self.machine, title)).collect();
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
            }
        }
        let unused = header.cells().enumerate().filter(|&(index, _)| columns[index].is_none()).take(MOST_LISTED);
        for (_, name) in
            (1..).zip(self.machine.signals()).filter(|&(id, _)| !columns.contains(&Some(Column::Signal(id))))
        {
            let misspelt = unused.clone().find(|&(_, title)| suggest(title, [name]).is_some());
            let message = format!("no column names the signal `{name}`, so it stays 0");
            let warning =
                Diagnostic::warning("missing-signal", header.place(misspelt.map_or(0, |cell| cell.0)), message);
            self.found.push(warning.suggesting(misspelt.map(|_| name)));
        }
        columns
    }

    fn step(&mut self, row: Row<'_>, columns: &[Option<Column>]) -> Step {
        let mut step = Step { signals: Vec::new(), events: Vec::new(), elapsed: 1 };
        for (index, cell) in row.cells().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let fault = match columns.get(index) {
                Some(None) => None,
                None => Some("stands beyond the header's last column; if commas are decimal, separate cells with `;`"),
                Some(Some(Column::Signal(signal))) => {
                    let value = number(&row.decimal(index));
                    // By way of `f64`, as thresholds go, so that equal texts are equal numbers.
                    step.signals.extend(value.map(|value| (*signal, value as f32)));
                    value.is_none().then_some("is not a number")
                }
                Some(Some(Column::Elapsed)) => {
                    let units = row.decimal(index).parse().ok().filter(|&units| f64::from(units as u32) == units);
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

fn number(text: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text));
    truth.map(|truth| truth as f64).or_else(|| text.replace('\u{2212}', "-").parse().ok())
}
