//! A lossless syntax tree, which keeps every byte of its text.
//!
//! `jsonc-parser` has one too, but it reformats containers on an insertion, can drop comments on a removal, and cannot
//! move an entry with its comments.

use super::path::Segment;
use super::trivia;
use crate::authoring::json::{Json, Keys, scalar};
use crate::authoring::limits::DOCUMENT_VALUES;
use crate::knowledge::jsonc::{Parsed, Parser, SyntaxError, Token};

#[derive(Clone, Debug)]
pub enum Node {
    Scalar { literal: String, value: Json },
    Container(Container),
}

/// Prints as its bracket, `head`, the entries, `tail` and its other bracket.
#[derive(Clone, Debug, Default)]
pub struct Container {
    pub is_object: bool,
    /// The rest of the opening bracket's line, if no entry is on it.
    pub head: String,
    pub entries: Vec<Entry>,
    pub tail: String,
}

/// A member or an item. It prints as its fields, in order.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The text before it, which starts with a line end or holds none.
    pub lead: String,
    pub key: Option<Box<Key>>,
    pub value: Node,
    pub before_comma: String,
    pub has_comma: bool,
    /// The rest of the line, if the entry is the last thing on it. A line end follows any that is not empty.
    pub trail: String,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub name: String,
    pub literal: String,
    /// All between the key and the value.
    pub colon: String,
}

impl Entry {
    pub fn new(key: Option<Box<Key>>, value: Node) -> Self {
        Self { lead: String::new(), key, value, before_comma: String::new(), has_comma: false, trail: String::new() }
    }

    /// Its key; empty for an item.
    pub fn name(&self) -> &str {
        self.key.as_ref().map_or("", |key| &key.name)
    }

    pub fn print_before_value(&self, out: &mut String) {
        out.push_str(&self.lead);
        out.extend(self.key.iter().flat_map(|key| [key.literal.as_str(), &key.colon]));
    }

    pub fn print(&self, out: &mut String) {
        self.print_before_value(out);
        self.value.print(out);
        out.extend([self.before_comma.as_str(), if self.has_comma { "," } else { "" }, &self.trail]);
    }
}

impl Container {
    /// The index that a segment of a path selects. Of a key that is given twice the last counts, as in every reader.
    pub fn find(&self, step: &Segment, keys: Keys) -> Option<usize> {
        let index = match step {
            Segment::Key(key) if self.is_object => self.entries.iter().rposition(|entry| keys.same(entry.name(), key)),
            Segment::Key(digits) => digits.parse().ok(),
            Segment::Index(index) => Some(*index),
        };
        index.filter(|&index| index < self.entries.len())
    }

    /// Prints all that stands before the entry at `index`.
    pub fn print_up_to(&self, index: usize, out: &mut String) {
        out.extend([if self.is_object { "{" } else { "[" }, &self.head]);
        self.entries[..index].iter().for_each(|entry| entry.print(out));
    }
}

impl Node {
    /// Reads the next value of `text`, and returns the offset at which it starts.
    pub fn read<'a>(parser: &mut Parser<'a>, text: &'a str) -> Parsed<(usize, Self)> {
        Reader { parser, text, values: 0 }.node()
    }

    pub fn container(&self) -> Option<&Container> {
        if let Self::Container(container) = self { Some(container) } else { None }
    }

    pub fn entries(&self) -> &[Entry] {
        self.container().map_or(&[], |container| &container.entries)
    }

    pub fn print(&self, out: &mut String) {
        match self {
            Self::Scalar { literal, .. } => out.push_str(literal),
            Self::Container(container) => {
                container.print_up_to(container.entries.len(), out);
                out.extend([container.tail.as_str(), if container.is_object { "}" } else { "]" }]);
            }
        }
    }

    pub fn to_json(&self, keys: Keys) -> Json {
        let entries = self.entries().iter();
        match self {
            Self::Scalar { value, .. } => value.clone(),
            Self::Container(Container { is_object: true, .. }) => {
                keys.object(entries.map(|entry| (entry.name().to_owned(), entry.value.to_json(keys))))
            }
            Self::Container(_) => Json::list(entries.map(|entry| entry.value.to_json(keys))),
        }
    }
}

struct Reader<'a, 'p> {
    parser: &'p mut Parser<'a>,
    text: &'a str,
    values: usize,
}

impl Reader<'_, '_> {
    fn node(&mut self) -> Parsed<(usize, Node)> {
        let token = self.parser.value()?;
        let span = self.parser.span();
        self.values += 1;
        if self.values > DOCUMENT_VALUES {
            let message = format!("a file under edit holds at most {DOCUMENT_VALUES} values");
            return Err(Box::new(SyntaxError { at: span.start, message }));
        }
        let literal = &self.text[span.clone()];
        let node = match token {
            Token::Object | Token::List => Node::Container(self.container(token == Token::Object)?),
            _ => Node::Scalar { literal: literal.to_owned(), value: scalar(token, literal) },
        };
        Ok((span.start, node))
    }

    fn container(&mut self, is_object: bool) -> Parsed<Container> {
        let mut container = Container { is_object, ..Container::default() };
        loop {
            let from = self.parser.span().end;
            let next = self.entry(is_object)?;
            let to = next.as_ref().map_or(self.parser.span().start, |(start, _)| *start);
            let lead = share_out(&mut container, &self.text[from..to]).to_owned();
            match next {
                Some((_, entry)) => container.entries.push(Entry { lead, ..entry }),
                None => return Ok(Container { tail: lead, ..container }),
            }
        }
    }

    fn entry(&mut self, is_object: bool) -> Parsed<Option<(usize, Entry)>> {
        if !is_object {
            let item = self.parser.next_item()?.then(|| self.node()).transpose()?;
            return Ok(item.map(|(start, value)| (start, Entry::new(None, value))));
        }
        let Some(name) = self.parser.next_key()? else { return Ok(None) };
        let span = self.parser.span();
        let (start, value) = self.node()?;
        let [literal, colon] = [span.clone(), span.end..start].map(|span| self.text[span].to_owned());
        Ok(Some((span.start, Entry::new(Some(Box::new(Key { name: name.into_owned(), literal, colon })), value))))
    }
}

/// Attaches a comma and the rest of the line to the last entry, or to the bracket, and returns the remaining text.
fn share_out<'a>(container: &mut Container, between: &'a str) -> &'a str {
    let comma = trivia::split_at_comma(between);
    let (trail, rest) = trivia::split_at_first_line_end(comma.map_or(between, |(_, after)| after));
    match container.entries.last_mut() {
        Some(last) => {
            last.before_comma = comma.map_or("", |(before, _)| before).to_owned();
            (last.has_comma, last.trail) = (comma.is_some(), trail.to_owned());
        }
        None => container.head = trail.to_owned(),
    }
    rest
}
