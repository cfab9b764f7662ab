//! What the text of a sheet's cell means, given its declared type and the other cells of its column.

use std::borrow::Cow;

use super::batch::Batch;
use super::faults::Faults;
use super::json;
use crate::base::names::same;
use crate::knowledge::flat::{Node, Span, tag};
use crate::knowledge::{Form, Type};
use crate::sheet::{AMBIGUOUS_NUMBER, CellKind, Marks, Number, truth};

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub extent: Span,
    pub held: CellKind,
}

/// The cells of one field. Each is [noted](Self::note) before any is [read](Self::read).
pub struct Column<'a> {
    ty: Option<&'a Type>,
    separator: u8,
    /// Whether the sheet was baked by Keel 0.1, which read each cell without regard to its column.
    is_old: bool,
    marks: Marks,
    /// How many cells are plain numbers, codes that would parse as numbers, true or false, and other words.
    numbers: usize,
    codes: usize,
    truths: usize,
    words: usize,
    /// The length that all cells have, or 0 once two differ.
    width: Option<usize>,
    is_hex: bool,
    ambiguities: Ambiguities,
}

/// Cells of a column that may have been misread, to warn about.
#[derive(Default)]
struct Ambiguities {
    numbers: usize,
    texts: usize,
    /// The first text that is made of digits, marks and signs, or else the first of all.
    text: Option<(u32, String)>,
    /// The first number that may be a code.
    code: Option<(u32, String)>,
    /// The first numbers with a point and with a comma.
    marks: [Option<u32>; 2],
    is_ambiguous: bool,
}

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '￥', '₽', '₩', '₹'];

fn is_dressed_number(text: &str) -> bool {
    let is_dress =
        |letter: char| letter.is_whitespace() || CURRENCIES.contains(&letter) || ".,'’%()+-−".contains(letter);
    text.len() < 40
        && text.contains(|it: char| it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_digit() || is_dress(it))
}

fn has_leading_zero(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits are more likely a code than a number: no spreadsheet would spell it so, or it has too many digits.
fn is_code(number: &str) -> bool {
    let is_bare = number.bytes().all(|byte| byte.is_ascii_alphanumeric());
    has_leading_zero(number) || is_bare && number.parse::<i64>().is_err() || number.matches('.').count() > 2
}

/// Whether a text was more likely meant as a number.
fn is_suspect(text: &str) -> bool {
    is_dressed_number(text) && !is_code(text)
}

fn english_truth(text: &str) -> Option<bool> {
    ["false", "true"].iter().position(|word| same(word, text)).map(|index| index == 1)
}

fn form(ty: Option<&Type>) -> &Form {
    ty.map_or(&Form::Any, |ty| &ty.form)
}

impl Cell<'_> {
    /// The pieces between `|`, without blank ones.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let held = if self.held == CellKind::Text { CellKind::Unknown } else { self.held };
        self.text.split('|').map(str::trim).filter(|part| !part.is_empty()).map(move |text| {
            let offset = (text.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
            Self { text, extent: Span { start: self.extent.start + offset, len: text.len() as u32 }, held }
        })
    }

    fn as_text(self, batch: &mut Batch) -> Node {
        batch.text_node(self.text, self.extent.start)
    }

    fn as_bool(self, truth: bool) -> Node {
        Node::new(tag::BOOL, truth.into(), self.extent.start)
    }

    fn list(self, batch: &mut Batch, mut read: impl FnMut(Self, &mut Batch) -> Node) -> Node {
        let from = batch.stack.len();
        for part in self.parts() {
            let item = read(part, batch);
            batch.stack.push(item);
        }
        batch.close_list(from, self.extent.start)
    }

    /// One name, or a list of those between `|`.
    pub fn names(self, batch: &mut Batch) -> Node {
        if self.text.contains('|') { self.list(batch, Self::as_text) } else { self.as_text(batch) }
    }

    /// Reads a cell that must be a boolean, which accepts more words than an undeclared cell does.
    pub fn truth(self, batch: &mut Batch) -> Node {
        let typed =
            || ["no", "yes", "0", "1"].iter().position(|word| same(word, self.text)).map(|index| index % 2 == 1);
        truth(self.text).or_else(typed).map_or_else(|| self.as_text(batch), |truth| self.as_bool(truth))
    }

    fn is_json(self, form: &Form) -> bool {
        match form {
            _ if self.text.strip_prefix('{').is_some_and(|rest| starts_with_operator(rest.trim_start())) => true,
            Form::List(_) => self.text.starts_with('['),
            Form::Map(_) | Form::Struct(_) => self.text.starts_with('{'),
            _ => false,
        }
    }
}

impl<'a> Column<'a> {
    pub fn new(ty: Option<&'a Type>, separator: u8, is_old: bool) -> Self {
        let item = if let Form::List(items) = form(ty) { &items.form } else { form(ty) };
        let marks = Marks::new(separator, !matches!(item, Form::Any));
        let (numbers, codes, truths, words, width, ambiguities) = Default::default();
        Self { ty, separator, is_old, marks, numbers, codes, truths, words, width, is_hex: true, ambiguities }
    }

    pub fn note(&mut self, cell: Cell<'_>) {
        self.note_as(cell, form(self.ty));
    }

    fn note_as(&mut self, cell: Cell<'_>, form: &Form) {
        let text = cell.text;
        match form {
            _ if self.is_old || cell.is_json(form) => {}
            Form::List(items) => cell.parts().for_each(|part| self.note_as(part, &items.form)),
            Form::Int(_) | Form::Float(_) | Form::Fixed(_) if cell.held != CellKind::Value => _ = self.marks.note(text),
            Form::Any => {
                match self.marks.note(text) {
                    true if is_code(text) => self.codes += 1,
                    true => self.numbers += 1,
                    false if truth(text).is_some() => self.truths += 1,
                    false => self.words += usize::from(!is_dressed_number(text)),
                }
                self.width = Some(if self.width.is_none_or(|width| width == text.len()) { text.len() } else { 0 });
                self.is_hex &= text.bytes().all(|byte| byte.is_ascii_hexdigit());
            }
            _ => {}
        }
    }

    /// Whether an undeclared cell is text even if it parses as a number.
    fn keeps_text(&self, cell: Cell<'_>) -> bool {
        let is_all_codes = self.width.is_some_and(|width| width > 2) && (self.is_hex || self.codes > 0);
        cell.held == CellKind::Text
            || self.words > 0 && (is_all_codes || self.words >= self.numbers && is_code(cell.text))
    }

    /// `Vero` or `FAUX` could also be a name, so it is a boolean only if the rest of the column agrees.
    fn undeclared_truth(&self, cell: Cell<'_>) -> Option<bool> {
        let alike =
            if cell.text.contains(char::is_lowercase) { self.truths / 2 * 2 } else { self.truths + self.numbers };
        let foreign = || (alike > self.words).then(|| truth(cell.text)).flatten();
        english_truth(cell.text).or_else(foreign).filter(|_| cell.held != CellKind::Text)
    }

    fn number(&mut self, cell: Cell<'_>, is_declared: bool, faults: &mut Faults) -> Option<Node> {
        let (at, commas_separate) = (cell.extent.start, self.separator == b',');
        let text: Cow<'_, str> = if self.is_old {
            cell.text.replacen('−', "-", 1).replacen(',', if commas_separate { "," } else { "." }, 1).into()
        } else if cell.held == CellKind::Value {
            cell.text.into()
        } else {
            match self.marks.read(cell.text)? {
                Number::Plain(text) => text,
                Number::Ambiguous(_) if commas_separate && !is_declared => return None,
                Number::Ambiguous(message) => {
                    if !std::mem::replace(&mut self.ambiguities.is_ambiguous, true) {
                        faults.error(AMBIGUOUS_NUMBER, at, message);
                    }
                    return Some(Node::new(tag::NULL, 0, at));
                }
            }
        };
        let node = match text.parse::<i64>() {
            Ok(whole) => Node::new(tag::INT, whole as u64, at),
            Err(_) => Node::new(tag::FLOAT, text.parse::<f64>().ok().filter(|it| it.is_finite())?.to_bits(), at),
        };
        self.ambiguities.numbers += 1;
        // `255,128,100` is probably a colour rather than a number.
        if !is_declared
            && cell.text.split(',').count() == 3
            && cell.text.split(',').all(|part| part.parse::<u8>().is_ok())
            && cell.text.len() == 11
        {
            self.ambiguities.code.get_or_insert_with(|| (at, cell.text.to_owned()));
        }
        if let Some(mark) = cell.text.rfind(['.', ',']) {
            self.ambiguities.marks[usize::from(cell.text[mark..].starts_with(','))].get_or_insert(at);
        } else if !is_declared && is_code(cell.text) && cell.text.find(['e', 'E']) != Some(1) {
            // People type `1e6` as a number, but `10E100` is probably a code.
            self.ambiguities.code.get_or_insert_with(|| (at, cell.text.to_owned()));
        }
        Some(node)
    }

    /// Reads a cell as its declared type. A cell that does not fit stays text, and the schema check reports it.
    pub fn read(&mut self, cell: Cell<'_>, batch: &mut Batch) -> Node {
        self.read_as(cell, form(self.ty), batch)
    }

    fn read_as(&mut self, cell: Cell<'_>, form: &Form, batch: &mut Batch) -> Node {
        let at = cell.extent.start;
        let read = match form {
            _ if cell.is_json(form) => json::read_value(batch, cell.text, at).or(Some(Node::new(tag::NULL, 0, at))),
            Form::Bool => Some(cell.truth(batch)),
            Form::Int(_) | Form::Float(_) | Form::Fixed(_) => self.number(cell, true, &mut batch.faults),
            Form::List(items) => Some(cell.list(batch, |part, batch| self.read_as(part, &items.form, batch))),
            Form::Any => {
                let number = (!self.keeps_text(cell)).then(|| self.number(cell, false, &mut batch.faults)).flatten();
                let read = number.or_else(|| self.undeclared_truth(cell).map(|truth| cell.as_bool(truth)));
                if read.is_none() && self.ty.is_none() {
                    self.ambiguities.note_text(cell);
                }
                read
            }
            _ => None,
        };
        read.unwrap_or_else(|| cell.as_text(batch))
    }

    /// Warns of cells that may have been misread, except in a file from 0.1, which was warned about when it was baked.
    pub fn report(&self, faults: &mut Faults) {
        let (false, ambiguities) = (self.is_old, &self.ambiguities) else { return };
        let is_number_as_text =
            |text: &str| self.words == 0 && Marks::new(self.separator, true).note(text.replace(CURRENCIES, "").trim());
        let stands_out = |text: &str| {
            ambiguities.numbers > ambiguities.texts
                || is_suspect(text) && (ambiguities.numbers > 0 || is_number_as_text(text))
        };
        if let Some((at, text)) = ambiguities.text.as_ref().filter(|(_, text)| stands_out(text)) {
            let message =
                format!("`{text}` is read as text, in a column of numbers; write plain digits, or declare the field");
            faults.warning("text-among-numbers", *at, message);
        }
        if let Some((at, text)) = ambiguities.code.as_ref().filter(|_| self.ty.is_none()) {
            let message = format!(
                "`{text}` is read as a number; if it is a code, declare the field as `string`, and else as a number"
            );
            faults.warning("code-as-number", *at, message);
        }
        if let ([Some(point), Some(comma)], true) = (ambiguities.marks, self.marks.are_mixed()) {
            let message = "both `,` and `.` are read as decimal marks in this column; see also";
            faults.warning("mixed-decimals", comma, message.to_owned()).citing(point);
        }
    }
}

impl Ambiguities {
    fn note_text(&mut self, cell: Cell<'_>) {
        const LONGEST: usize = 40;
        self.texts += 1;
        if self.text.as_ref().is_none_or(|(_, first)| is_suspect(cell.text) && !is_suspect(first)) {
            self.text = Some((cell.extent.start, cell.text.chars().take(LONGEST).collect()));
        }
    }
}

/// Whether a cell starts with an operator. Curly or missing quotes count too, so that the parser can explain the
/// mistake.
fn starts_with_operator(text: &str) -> bool {
    text.starts_with("\"$")
        || text.trim_start_matches(['“', '”', '„', '«', '\'']).starts_with('$') && text.contains(':')
}
