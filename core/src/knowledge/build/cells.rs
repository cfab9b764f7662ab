//! What the text of a sheet's cell means.

use std::borrow::Cow;

use super::batch::Batch;
use super::faults::Faults;
use super::json;
use crate::base::names::same;
use crate::knowledge::flat::{Node, Span, tag};
use crate::knowledge::{Form, Type};

/// As spreadsheets save them in the languages that they are most used in.
const TRUTHS: [(&str, &str); 7] = [
    ("true", "false"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("vero", "falso"),
    ("verdadeiro", "falso"),
    ("истина", "ложь"),
];

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub extent: Span,
    pub decimal_comma: bool,
}

/// What an undeclared column has held, to catch a number that was read as text or as another number.
#[derive(Default)]
pub struct ColumnTally {
    numbers: usize,
    texts: usize,
    /// The first text that is made of digits, marks and signs, or else the first of all.
    suspect: Option<(u32, String)>,
    /// The first numbers with a decimal point and with a decimal comma.
    marks: [Option<u32>; 2],
}

impl ColumnTally {
    fn note_text(&mut self, cell: Cell<'_>) {
        const LONGEST: usize = 40;
        self.texts += 1;
        if self.suspect.as_ref().is_none_or(|(_, first)| is_dressed_number(cell.text) && !is_dressed_number(first)) {
            self.suspect = Some((cell.extent.start, cell.text.chars().take(LONGEST).collect()));
        }
    }

    pub fn has_both_marks(&self) -> bool {
        self.marks.iter().all(Option::is_some)
    }

    pub fn report(&self, faults: &mut Faults) {
        let stands_out = |text: &str| self.numbers > if is_dressed_number(text) { 0 } else { self.texts };
        if let Some((at, text)) = self.suspect.as_ref().filter(|(_, text)| stands_out(text)) {
            let message =
                format!("`{text}` is read as text, in a column of numbers; write plain digits, or declare the field");
            faults.warning("text-among-numbers", *at, message);
        }
        if let [Some(point), Some(comma)] = self.marks {
            let message = "both `,` and `.` are read as decimal marks in this column, never as thousands; see also";
            faults.warning("mixed-decimals", comma, message.to_owned()).citing(point);
        }
    }
}

fn is_dressed_number(text: &str) -> bool {
    let is_dress = |letter: char| letter.is_whitespace() || ".,'’%$€£¥()+-−".contains(letter);
    text.len() < 40
        && text.contains(|it: char| it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_digit() || is_dress(it))
}

impl Cell<'_> {
    /// The pieces between `|`, without blank ones.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.text.split('|').map(str::trim).filter(|part| !part.is_empty()).map(move |text| {
            let offset = (text.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
            Self { text, extent: Span { start: self.extent.start + offset, len: text.len() as u32 }, ..self }
        })
    }

    fn as_text(self, batch: &mut Batch) -> Node {
        batch.text_node(self.text, self.extent.start)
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

    fn boolean(self, truths: &[(&str, &str)]) -> Option<Node> {
        let truth = truths.iter().find_map(|&(yes, no)| [no, yes].iter().position(|word| same(word, self.text)))?;
        Some(Node::new(tag::BOOL, truth as u64, self.extent.start))
    }

    /// Where only true or false can be meant, more words say so.
    pub fn truth(self, batch: &mut Batch) -> Node {
        let read = self.boolean(&TRUTHS).or_else(|| self.boolean(&[("yes", "no"), ("1", "0")]));
        read.unwrap_or_else(|| self.as_text(batch))
    }

    fn number(self, tally: &mut ColumnTally) -> Option<Node> {
        let has_comma = self.decimal_comma && self.text.contains(',');
        let mut text = Cow::Borrowed(self.text);
        if has_comma || text.starts_with('−') {
            text = text.replacen('−', "-", 1).replacen(',', if has_comma { "." } else { "," }, 1).into();
        }
        let node = match text.parse::<i64>() {
            Ok(whole) => Node::new(tag::INT, whole as u64, self.extent.start),
            Err(_) => Node::new(
                tag::FLOAT,
                text.parse::<f64>().ok().filter(|it| it.is_finite())?.to_bits(),
                self.extent.start,
            ),
        };
        tally.numbers += 1;
        if has_comma || text.contains('.') {
            tally.marks[usize::from(has_comma)].get_or_insert(self.extent.start);
        }
        Some(node)
    }

    /// The value, read as the declared type. What does not fit stays text, for the check against the schema to name.
    pub fn value(self, batch: &mut Batch, ty: Option<&Type>, tally: &mut ColumnTally) -> Node {
        let form = ty.map_or(&Form::Any, |ty| &ty.form);
        let is_json = match form {
            _ if self.text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("\"$")) => true,
            Form::List(_) => self.text.starts_with('['),
            Form::Map(_) | Form::Struct(_) => self.text.starts_with('{'),
            _ => false,
        };
        let read = match form {
            _ if is_json => json::read_value(batch, self.text, self.extent.start).or(Some(Node::new(
                tag::NULL,
                0,
                self.extent.start,
            ))),
            Form::Bool => Some(self.truth(batch)),
            Form::Int(_) | Form::Float(_) | Form::Fixed(_) => self.number(tally),
            Form::List(items) => Some(self.list(batch, |part, batch| part.value(batch, Some(items), tally))),
            Form::Any => self.number(tally).or_else(|| self.boolean(&TRUTHS[..1])).or_else(|| {
                if ty.is_none() {
                    tally.note_text(self);
                }
                None
            }),
            _ => None,
        };
        read.unwrap_or_else(|| self.as_text(batch))
    }
}
