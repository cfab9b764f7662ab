//! Reads a CSV or TSV file into a [`Batch`]: a row for each being, and a column for each field.

use foldhash::HashMap;

use super::batch::{Batch, directive};
use super::cells::{Cell, ColumnTally};
use super::drafts::Drafts;
use super::keys::{BEING_DIRECTIVES, Meaning};
use crate::base::decimal_marks::{DOUBTFUL_NUMBER, DecimalMarks};
use crate::base::names::same;
use crate::base::sheet::{Dialect, Row, Sheet, UNCLOSED, is_failed_formula};
use crate::base::text::TextFile;
use crate::knowledge::flat::{Node, Span, tag};
use crate::knowledge::limits::{DEPTH, SPARE_VALUES};
use crate::knowledge::{Form, Type};

/// In falling preference.
const KEY_COLUMNS: [&str; 3] = ["$key", "key", "id"];

#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// The key, a note, or a column whose fault is reported.
    Ignored,
    Untitled,
    Concepts,
    Directive(u8),
    /// An index of [`Reader::branches`].
    Field(usize, Option<&'a Type>),
}

/// One part of the columns' paths. Branch 0 is the being.
#[derive(Default)]
struct Branch {
    key: u32,
    parent: usize,
    is_column: bool,
    has_branches: bool,
    /// In the current row: the branches below that have a value, and its own.
    filled: Vec<usize>,
    value: Option<Node>,
}

struct Reader<'a> {
    drafts: &'a Drafts<'a>,
    batch: &'a mut Batch,
    base: u32,
    decimal_comma: bool,
    marks: DecimalMarks<u32>,
    columns: Vec<(Purpose<'a>, ColumnTally)>,
    branches: Vec<Branch>,
    by_name: HashMap<(usize, u32), usize>,
    directives: Vec<Node>,
}

fn key_column(row: Row<'_>) -> Option<usize> {
    let column = KEY_COLUMNS.iter().find_map(|title| row.cells().position(|cell| same(cell, title)));
    // `#` alone heads a column of row numbers.
    column.filter(|_| !row.is_marked() || row.cell(0) == "#")
}

/// Whether a row below a header starts another table. A being that is only called `Key` does not.
fn is_next_header(row: Row<'_>, header: Row<'_>, key: usize) -> bool {
    let is_directive = |cell: &str| cell.starts_with('$') && Meaning::of(cell) != Meaning::Concept;
    let is_title = |(index, cell): (usize, &str)| index != key && !cell.is_empty() && same(cell, header.cell(index));
    let is_repeat = || same(row.cell(key), header.cell(key)) && row.cells().enumerate().any(is_title);
    (row.cells().any(is_directive) || is_repeat()) && key_column(row).is_some()
}

fn is_colour(cell: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    cell.strip_prefix('#').is_some_and(|digits| [3, 6, 8].contains(&digits.len()) && is_hex(digits))
}

pub fn read_file(drafts: &Drafts<'_>, batch: &mut Batch, text: &TextFile<'_>, base: u32, file: u32) {
    let dialect = Dialect { is_header: &|row| key_column(row).is_some(), keeps_doubtful_rows: true };
    let sheet = match Sheet::parse_at(text, dialect) {
        Ok(sheet) => sheet,
        Err(at) => {
            batch.faults.error("unclosed-quote", base + at as u32, UNCLOSED.to_owned());
            batch.is_incomplete = true;
            return;
        }
    };
    let mut rows = sheet.rows().filter(|row| !row.is_empty());
    let first = rows.clone().find(|row| !row.is_marked());
    let mut next = rows.find(|&row| key_column(row).is_some());
    if let (Some(first), None) = (first, next) {
        let message = "no row names the columns; one of them must be `$key`, `key` or `id`".to_owned();
        batch.faults.error("missing-key", base + first.span(0).start as u32, message);
        batch.is_incomplete = true;
    }
    let most_values = batch.nodes.len() + SPARE_VALUES / 32 + text.text().len();
    while let Some(header) = next {
        let (columns, by_name, directives) = Default::default();
        let (decimal_comma, branches) = (sheet.separator() != b',', vec![Branch::default()]);
        let marks = DecimalMarks::new(sheet.separator());
        let mut reader = Reader { drafts, batch, base, decimal_comma, marks, columns, branches, by_name, directives };
        next = reader.table(header, &mut rows, file, most_values);
        reader.report_doubts();
    }
}

impl<'a> Reader<'a> {
    /// Reads the rows below a header, and returns the header of the next table, if there is one.
    fn table<'r>(
        &mut self,
        header: Row<'r>,
        rows: &mut impl Iterator<Item = Row<'r>>,
        file: u32,
        most_values: usize,
    ) -> Option<Row<'r>> {
        let key = key_column(header)?;
        for index in 0..header.cells().len() {
            let is_ignored = index == key || header.cell(index) == "#";
            let purpose = if is_ignored { Purpose::Ignored } else { self.purpose(self.cell(header, index)) };
            self.columns.push((purpose, ColumnTally::default()));
        }
        // Long sheets repeat their header.
        let is_repeat = |row: &Row<'_>| row.cell(key) == header.cell(key) && row.cells().eq(header.cells());
        for row in rows.filter(|row| !is_repeat(row)) {
            if is_next_header(row, header, key) {
                return Some(row);
            } else if !row.is_marked() || (key > 0 && is_colour(row.cell(0))) {
                self.row(row, key, file);
            } else if row.cells().skip(1).any(|cell| !cell.is_empty()) {
                let message = "this row starts with `#`, so it is passed over; to keep it, put that cell in quotes or \
                               in a later column, and to make it a comment, put a space after the `#`";
                self.batch.faults.warning("commented-row", self.cell(row, 0).extent.start, message.to_owned());
            }
            if self.batch.nodes.len() > most_values {
                let message = format!("this sheet's paths make more than the limit of {most_values} values");
                self.batch.faults.error("limit", self.base, message);
                self.batch.is_incomplete = true;
                break;
            }
        }
        None
    }

    fn report_doubts(self) {
        self.columns.iter().for_each(|(_, tally)| tally.report(&mut self.batch.faults));
        let is_told = self.columns.iter().any(|(_, tally)| tally.has_both_marks());
        if let Some((at, message)) = self.marks.doubt().filter(|_| !is_told) {
            self.batch.faults.warning(DOUBTFUL_NUMBER, at, message);
        }
    }

    fn cell<'r>(&self, row: Row<'r>, index: usize) -> Cell<'r> {
        let span = row.span(index);
        let extent = Span { start: self.base + span.start as u32, len: span.len() as u32 };
        Cell { text: row.cell(index), extent, decimal_comma: self.decimal_comma }
    }

    fn refuse_column(&mut self, title: Cell<'_>, why: &str) -> Purpose<'a> {
        let near =
            title.text.starts_with('$').then(|| self.batch.faults.suggest(title.text, BEING_DIRECTIVES)).flatten();
        let message = format!("the column `{}` {why}", self.batch.within_limit(title.text, title.extent.start));
        self.batch
            .faults
            .error("bad-column", title.extent.start, message)
            .near(near.filter(|it| !same(it, title.text)));
        Purpose::Ignored
    }

    fn purpose(&mut self, title: Cell<'_>) -> Purpose<'a> {
        match Meaning::of(title.text) {
            _ if title.text.is_empty() => Purpose::Untitled,
            Meaning::Note => Purpose::Ignored,
            Meaning::Concepts => Purpose::Concepts,
            Meaning::Inherits | Meaning::BareInherits => Purpose::Directive(directive::INHERITS),
            Meaning::Abstract => Purpose::Directive(directive::ABSTRACT),
            Meaning::IfPresent => Purpose::Directive(directive::IF_PRESENT),
            Meaning::RenamedFrom => Purpose::Directive(directive::RENAMED_FROM),
            Meaning::Plain | Meaning::BareKey => self.field(title),
            _ => self.refuse_column(title, "has no meaning in a sheet; concepts go in a column `$concepts`"),
        }
    }

    fn field(&mut self, title: Cell<'_>) -> Purpose<'a> {
        let parts = title.text.split('.').map(str::trim);
        if parts.clone().count() > DEPTH {
            return self.refuse_column(title, &format!("has more parts than the limit of {DEPTH}"));
        } else if parts.clone().any(|part| part.is_empty() || part.starts_with('$')) {
            return self.refuse_column(title, "is not a path of names, such as `Health.Max`");
        }
        let (mut branch, mut ty) = (0, Some(&self.drafts.root_type));
        for part in parts {
            let (parent, key) = (branch, self.batch.key(part, title.extent.start));
            if self.branches[parent].is_column {
                return self.refuse_column(title, "lies inside another column");
            }
            self.branches[parent].has_branches = true;
            // A declared map keeps the spellings of a name apart.
            let is_map = ty.is_some_and(|ty| matches!(ty.form, Form::Map(_)));
            let name = self.batch.keys[key as usize].name;
            self.batch.has_variants |= is_map && self.batch.has_respelt_key();
            branch = *self.by_name.entry((parent, if is_map { key } else { name })).or_insert(self.branches.len());
            if branch == self.branches.len() {
                self.branches.push(Branch { key, parent, ..Branch::default() });
            }
            // A name that no JSON file has can still be a key of a map.
            ty = ty.and_then(|ty| ty.inner(self.drafts.table.names.find(part).unwrap_or(u32::MAX)));
        }
        if self.branches[branch].has_branches {
            return self.refuse_column(title, "holds another column");
        } else if std::mem::replace(&mut self.branches[branch].is_column, true) {
            let message = format!("the column `{}` is given twice; the last cell that is filled counts", title.text);
            self.batch.faults.warning("duplicate-key", title.extent.start, message);
        }
        Purpose::Field(branch, ty)
    }

    fn row(&mut self, row: Row<'_>, key_column: usize, file: u32) {
        let (key, count) = (self.cell(row, key_column), row.cells().len());
        if key.text.is_empty() {
            self.batch.faults.error("missing-key", key.extent.start, "this row has no key".to_owned());
            return;
        }
        for index in (0..count).filter(|&index| !row.cell(index).is_empty()) {
            let cell = self.cell(row, index);
            let is_read = index == key_column || !matches!(self.columns.get(index), Some((Purpose::Ignored, _)));
            match self.columns.get_mut(index) {
                _ if is_read && is_failed_formula(cell.text) => {
                    let message = format!("`{}` is what a spreadsheet saves for a formula that failed", cell.text);
                    self.batch.faults.error("failed-formula", cell.extent.start, message);
                    self.batch.is_incomplete = true;
                }
                Some((Purpose::Ignored, _)) => {}
                Some((Purpose::Concepts, _)) => {
                    for name in cell.parts() {
                        self.directives.push(self.batch.join(name.text, name.extent.start));
                    }
                }
                Some(&mut (Purpose::Directive(action), _)) => {
                    let node = if matches!(action, directive::ABSTRACT | directive::IF_PRESENT) {
                        cell.truth(self.batch)
                    } else {
                        cell.names(self.batch)
                    };
                    self.directives.push(Node { action, ..node });
                }
                Some(&mut (Purpose::Field(branch, ty), ref mut tally)) => {
                    let value = cell.value(self.batch, ty, tally);
                    if self.decimal_comma && matches!(value.tag, tag::FLOAT | tag::LIST) {
                        cell.parts().for_each(|part| self.marks.note(part.text, || part.extent.start));
                    }
                    self.fill(branch, value);
                }
                Some((purpose @ Purpose::Untitled, _)) => {
                    *purpose = Purpose::Ignored;
                    let message = "this column has no title, so its cells are passed over".to_owned();
                    self.batch.faults.warning("bad-column", cell.extent.start, message);
                }
                None => {
                    let message = "this row has more cells than there are columns; put quotes around a cell that holds a separator";
                    self.batch.faults.error("bad-row", cell.extent.start, message.to_owned());
                    break;
                }
            }
        }
        self.push_branches(0);
        let extent = self.cell(row, 0).extent.start..self.cell(row, count - 1).extent.range().end as u32;
        let mut entry = self.batch.close_entry(0, &mut self.directives, extent, key.extent.start);
        let name = self.batch.within_limit(key.text, key.extent.start);
        (entry.name, entry.file, entry.body.key_gap) = (Span::append(&mut self.batch.text, name), file, 0);
        self.batch.entries.push(entry);
    }

    /// Gives a column its value. Each branch above it takes the place of its first cell.
    fn fill(&mut self, column: usize, value: Node) {
        let mut branch = column;
        while branch != 0 && self.branches[branch].value.is_none() {
            self.branches[branch].value = Some(Node::new(tag::OBJECT, 0, value.at));
            let parent = self.branches[branch].parent;
            self.branches[parent].filled.push(branch);
            branch = parent;
        }
        self.branches[column].value = Some(value);
    }

    /// Puts the values below a branch on the stack, and clears them for the next row.
    fn push_branches(&mut self, parent: usize) {
        for index in 0..self.branches[parent].filled.len() {
            let branch = self.branches[parent].filled[index];
            let mut value = self.branches[branch].value.take().unwrap_or_default();
            if !self.branches[branch].is_column {
                let from = self.batch.stack.len();
                self.push_branches(branch);
                value = self.batch.close(self.batch.object_tag(from), from, value.at);
            }
            self.batch.push(self.branches[branch].key, value.at, value);
        }
        self.branches[parent].filled.clear();
    }
}
