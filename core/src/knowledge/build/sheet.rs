//! Reads a sheet into a [`Batch`]: a row for each being, and a column for each field.

use foldhash::HashMap;

use super::batch::{Batch, directive};
use super::cells::{Cell, Column};
use super::drafts::Drafts;
use super::header::{self, INTO_A_LIST, has_key, is_commented, key_columns};
use super::keys::{BEING_DIRECTIVES, KeyKind};
use crate::base::names::same;
use crate::base::text::TextFile;
use crate::knowledge::Form;
use crate::knowledge::flat::{FileRecord, Node, Span, role, tag};
use crate::knowledge::limits::{DEPTH, SPARE_VALUES};
use crate::sheet::{CellKind, Dialect, Row, Sheet, UNCLOSED, is_failed_formula};

enum ColumnRole<'a> {
    /// The key, a note, or a column that has been reported as faulty.
    Ignored,
    Untitled,
    Concepts,
    Directive(u8),
    /// An index of [`Reader::branches`].
    Field(usize, Box<Column<'a>>),
}

/// A node in the tree of the columns' dotted paths. Branch 0 is the being.
#[derive(Default)]
struct Branch {
    key: u32,
    parent: usize,
    is_column: bool,
    has_branches: bool,
    /// The child branches that have a value in the current row.
    filled: Vec<usize>,
    value: Option<Node>,
}

struct Reader<'a> {
    drafts: &'a Drafts<'a>,
    batch: &'a mut Batch,
    base: u32,
    role: u32,
    separator: u8,
    columns: Vec<ColumnRole<'a>>,
    branches: Vec<Branch>,
    by_name: HashMap<(usize, u32), usize>,
    directives: Vec<Node>,
}

fn is_colour(cell: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    cell.strip_prefix('#').is_some_and(|digits| [3, 6, 8].contains(&digits.len()) && is_hex(digits))
}

pub fn read_file(drafts: &Drafts<'_>, batch: &mut Batch, text: &TextFile<'_>, record: &FileRecord, file: u32) {
    let (base, role) = (record.extent.start, record.role);
    // To Keel 0.1, every line that starts with `# ` was a comment.
    let is_skipped = |row: Row<'_>| role == role::OLD_SHEET && is_commented(row);
    let is_header = |row: Row<'_>| has_key(row) && !is_skipped(row);
    let dialect = Dialect { is_header: &is_header, keeps_doubtful_rows: true, may_use_spaces: false };
    let sheet =
        match if role == role::WORKSHEET { Ok(Sheet::of_worksheet(text)) } else { Sheet::parse_at(text, dialect) } {
            Ok(sheet) => sheet,
            Err(at) => {
                batch.faults.error("unclosed-quote", base + at as u32, UNCLOSED.to_owned());
                batch.is_incomplete = true;
                return;
            }
        };
    let rows: Vec<_> = sheet.rows().filter(|row| !row.is_empty()).collect();
    let header =
        if role == role::OLD_SHEET { rows.iter().position(|&row| is_header(row)) } else { header::find(&rows) };
    if let (Some(first), None) = (rows.iter().find(|row| !row.is_marked()), header) {
        let message = "no row names the columns; one of them must be `$key`, `key` or `id`".to_owned();
        batch.faults.error("missing-key", base + first.span(0).start as u32, message);
        batch.is_incomplete = true;
    }
    let most_values = batch.nodes.len() + SPARE_VALUES / 32 + text.text().len();
    let mut rest = &rows[header.unwrap_or(rows.len())..];
    while let Some((&header, below)) = rest.split_first() {
        let (columns, by_name, directives) = Default::default();
        let (separator, branches) = (sheet.separator(), vec![Branch::default()]);
        let mut reader = Reader { drafts, batch, base, role, separator, columns, branches, by_name, directives };
        rest = reader.table(header, below, file, most_values);
    }
}

impl<'a> Reader<'a> {
    /// Reads the rows below a header, and returns those from the next table's header on.
    fn table<'r, 's>(&mut self, header: Row<'r>, below: &'s [Row<'r>], file: u32, most_values: usize) -> &'s [Row<'r>] {
        let Some(key) = self.key_column(header) else { return &[] };
        for index in 0..header.cells().len() {
            let title = Cell { text: header::title(header, index), ..self.cell(header, index) };
            let purpose = if index == key || title.text == "#" { ColumnRole::Ignored } else { self.purpose(title) };
            self.columns.push(purpose);
        }
        // Long sheets repeat their header.
        let is_repeat = |row: &Row<'_>| row.cell(key) == header.cell(key) && row.cells().eq(header.cells());
        // Below a plain header, a row that starts with `#` is more likely an old header that was commented out.
        let may_be_header = |row: Row<'_>| !is_commented(row) || is_commented(header);
        let is_next = |row: &Row<'_>| !is_repeat(row) && may_be_header(*row) && header::is_next(*row, header, key);
        let (rows, rest) = below.split_at(below.iter().position(is_next).unwrap_or(below.len()));
        let rows = rows.iter().filter(|row| !is_repeat(row));
        let is_being = |row: &Row<'_>| !row.is_marked() || (key > 0 && is_colour(row.cell(0)));
        rows.clone().filter(|row| is_being(row)).for_each(|&row| self.note(row));
        for &row in rows {
            if is_being(&row) {
                if row.cell(key) == header.cell(key) {
                    let message = "this row is read as a being; if it starts another table, head its key `$key`";
                    self.batch.faults.warning("bad-row", self.cell(row, key).extent.start, message.to_owned());
                }
                self.row(row, key, file);
            } else if self.is_doubtful_comment(row, header, key) {
                let message = "this row starts with `#`, so it is passed over; to keep it, put that cell in quotes or \
                               in a later column, and to make it a comment, put a space after the `#`";
                self.batch.faults.warning("commented-row", self.cell(row, 0).extent.start, message.to_owned());
            }
            if self.batch.nodes.len() > most_values {
                let message = format!("this sheet's paths make more than the limit of {most_values} values");
                self.batch.faults.error("limit", self.base, message);
                self.batch.is_incomplete = true;
                return &[];
            }
        }
        for purpose in &self.columns {
            if let ColumnRole::Field(_, column) = purpose {
                column.report(&mut self.batch.faults);
            }
        }
        rest
    }

    /// Whether a row that starts with `#` may have been meant as a being, or as the header of another table.
    fn is_doubtful_comment(&self, row: Row<'_>, header: Row<'_>, key: usize) -> bool {
        let is_prose = row.cell(0).starts_with("##") || row.cell(0).starts_with("# ");
        row.cells().skip(1).any(|cell| !cell.is_empty()) && (!is_prose || header::is_next(row, header, key))
    }

    /// None after an error.
    fn key_column(&mut self, header: Row<'_>) -> Option<usize> {
        let mut candidates = key_columns(header);
        let key = candidates.next()?;
        let is_clear = |other: usize| header.title(key).starts_with('$') && !header.title(other).starts_with('$');
        let Some(other) = candidates.find(|&other| !is_clear(other) && self.role != role::OLD_SHEET) else {
            return Some(key);
        };
        let [one, other] = [key.min(other), key.max(other)].map(|index| self.cell(header, index));
        let message =
            format!("both `{}` and `{}` could name the beings; head the one that does `$key`", one.text, other.text);
        self.batch.faults.error("doubtful-key", other.extent.start, message);
        self.batch.is_incomplete = true;
        None
    }

    /// The first pass: shows each column its cell, since all the cells of a column decide how each is read.
    fn note(&mut self, row: Row<'_>) {
        if self.role == role::WORKSHEET && self.columns.len() < row.cells().len() {
            self.columns.resize_with(row.cells().len(), || ColumnRole::Untitled);
        }
        for index in (0..row.cells().len()).filter(|&index| !row.cell(index).is_empty()) {
            let cell = self.cell(row, index);
            if let Some(ColumnRole::Field(_, column)) = self.columns.get_mut(index) {
                column.note(cell);
            }
        }
    }

    fn cell<'r>(&self, row: Row<'r>, index: usize) -> Cell<'r> {
        let span = row.span(index);
        let extent = Span { start: self.base + span.start as u32, len: span.len() as u32 };
        Cell { text: row.cell(index), extent, held: row.held(index) }
    }

    fn refuse_column(&mut self, title: Cell<'_>, why: &str) -> ColumnRole<'a> {
        let near =
            title.text.starts_with('$').then(|| self.batch.faults.suggest(title.text, BEING_DIRECTIVES)).flatten();
        let message = format!("the column `{}` {why}", self.batch.within_limit(title.text, title.extent.start));
        self.batch
            .faults
            .error("bad-column", title.extent.start, message)
            .near(near.filter(|it| !same(it, title.text)));
        ColumnRole::Ignored
    }

    fn purpose(&mut self, title: Cell<'_>) -> ColumnRole<'a> {
        match KeyKind::of(title.text) {
            _ if title.text.is_empty() => ColumnRole::Untitled,
            _ if crate::sheet::is_failed_formula(title.text) => {
                self.refuse_column(title, "is a formula with no result")
            }
            KeyKind::Note => ColumnRole::Ignored,
            KeyKind::Concepts => ColumnRole::Concepts,
            KeyKind::Inherits | KeyKind::BareInherits => ColumnRole::Directive(directive::INHERITS),
            KeyKind::Abstract => ColumnRole::Directive(directive::ABSTRACT),
            KeyKind::IfPresent => ColumnRole::Directive(directive::IF_PRESENT),
            KeyKind::RenamedFrom => ColumnRole::Directive(directive::RENAMED_FROM),
            KeyKind::Plain | KeyKind::BareKey => self.field(title),
            _ => self.refuse_column(title, "has no meaning in a sheet; concepts go in a column `$concepts`"),
        }
    }

    fn field(&mut self, title: Cell<'_>) -> ColumnRole<'a> {
        let parts = title.text.split('.').map(str::trim);
        if parts.clone().count() > DEPTH {
            return self.refuse_column(title, &format!("has more parts than the limit of {DEPTH}"));
        } else if parts.clone().any(|part| part.is_empty() || part.starts_with('$')) {
            return self.refuse_column(title, "is not a path of names, such as `Health.Max`");
        } else if self.role != role::OLD_SHEET && header::picks_an_item(title.text) {
            return self.refuse_column(title, INTO_A_LIST);
        }
        let (mut branch, mut ty) = (0, Some(&self.drafts.root_type));
        for part in parts {
            let (parent, key) = (branch, self.batch.key(part, title.extent.start));
            if self.branches[parent].is_column {
                return self.refuse_column(title, "lies inside another column");
            } else if ty.is_some_and(|ty| matches!(ty.form, Form::List(_))) && self.role != role::OLD_SHEET {
                return self.refuse_column(title, INTO_A_LIST);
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
        ColumnRole::Field(branch, Box::new(Column::new(ty, self.separator, self.role == role::OLD_SHEET)))
    }

    fn row(&mut self, row: Row<'_>, key_column: usize, file: u32) {
        let (key, count) = (self.cell(row, key_column), row.cells().len());
        if key.text.is_empty() {
            self.batch.faults.error("missing-key", key.extent.start, "this row has no key".to_owned());
            return;
        }
        for index in (0..count).filter(|&index| !row.cell(index).is_empty()) {
            let cell = self.cell(row, index);
            let is_read = index == key_column || !matches!(self.columns.get(index), Some(ColumnRole::Ignored));
            match self.columns.get_mut(index) {
                _ if is_read && (cell.held == CellKind::Failure || is_failed_formula(cell.text)) => {
                    let message = match cell.text {
                        "=" => "this formula has no saved result; open the workbook in a spreadsheet, and save it"
                            .to_owned(),
                        text => format!("`{text}` is what a spreadsheet saves for a formula that failed"),
                    };
                    self.batch.faults.error("failed-formula", cell.extent.start, message);
                    self.batch.is_incomplete = true;
                }
                Some(ColumnRole::Ignored) => {}
                Some(ColumnRole::Concepts) => {
                    for name in cell.parts() {
                        self.directives.push(self.batch.join(name.text, name.extent.start));
                    }
                }
                Some(&mut ColumnRole::Directive(action)) => {
                    let node = if matches!(action, directive::ABSTRACT | directive::IF_PRESENT) {
                        cell.truth(self.batch)
                    } else {
                        cell.names(self.batch)
                    };
                    self.directives.push(Node { action, ..node });
                }
                Some(&mut ColumnRole::Field(branch, ref mut column)) => {
                    let value = column.read(cell, self.batch);
                    self.fill(branch, value);
                }
                Some(purpose @ ColumnRole::Untitled) => {
                    *purpose = ColumnRole::Ignored;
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

    /// Sets a column's value in the current row. Each enclosing branch takes the position of its first filled cell.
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
