//! Inserts and removes entries so that they match the surrounding format, commas and line ends included.

use super::tree::{Container, Entry, Key, Node};
use super::trivia::{self, has_comment, split_blanks, starts_line};
use crate::authoring::json::{Json, Style};
use crate::base::Result;
use crate::error;
use crate::knowledge::jsonc::Parser;

/// The formatting context of a value.
#[derive(Clone, Debug)]
pub struct Placement<'a> {
    pub style: &'a Style,
    /// The indentation of the line on which it starts.
    pub indent: String,
    /// Whether its entry is the first thing on that line, so that it may spread over more.
    pub owns_line: bool,
}

impl Placement<'_> {
    /// The placement of an entry with this leading text, in a container that has this placement.
    pub fn within(&self, lead: &str) -> Self {
        let own = trivia::indent(lead);
        Self { style: self.style, indent: own.unwrap_or(&self.indent).to_owned(), owns_line: own.is_some() }
    }

    pub fn render(&self, value: &Json) -> Result<Node> {
        parse(&if self.owns_line { self.style.block(value, &self.indent) } else { self.style.inline(value) })
    }

    fn new_line(&self, indent: &str) -> String {
        [if self.style.line_end.is_empty() { "\n" } else { self.style.line_end }, indent].concat()
    }

    fn new_inner_line(&self) -> String {
        self.new_line(&self.indent) + &self.style.unit
    }
}

/// Parses text that was just formatted, which can only fail by passing a limit.
pub fn parse(text: &str) -> Result<Node> {
    let read = Node::read(&mut Parser::new(text), text);
    read.map(|(_, node)| node).map_err(|fault| error!(LimitExceeded, "{}", fault.message))
}

pub fn new_key(name: &str, style: &Style) -> Box<Key> {
    Box::new(Key { name: name.to_owned(), literal: style.quote(name), colon: format!(":{}", style.space) })
}

/// Moves every line but the first from one indentation to another.
fn reindent(text: &str, from: &str, to: &str) -> String {
    let mut lines = text.split_inclusive(['\r', '\n']);
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |out, line| match line.strip_prefix(from).filter(|rest| !starts_line(rest)) {
        Some(rest) => out + to + rest,
        None => out + line,
    })
}

impl Container {
    /// Adds a new value, with a key if this is an object.
    pub fn insert(
        &mut self,
        index: usize,
        key: Option<Box<Key>>,
        value: &Json,
        placement: &Placement<'_>,
    ) -> Result<()> {
        let is_crowded =
            !placement.style.line_end.is_empty() && self.overflows(index, placement.style.inline(value).len());
        let lead = self.lead_for(index, is_crowded, placement);
        let entry = Entry::new(key, placement.within(&lead).render(value)?);
        self.put(index, Entry { lead, ..entry }, placement);
        Ok(())
    }

    /// Adds an entry that [`lift`](Self::lift) took from a line indented by `old_indent`.
    pub fn land(&mut self, index: usize, mut entry: Entry, old_indent: &str, placement: &Placement<'_>) -> Result<()> {
        let lead = self.lead_for(index, has_comment(&entry.lead) || has_comment(&entry.trail), placement);
        let indent = placement.within(&lead).indent;
        let mut text = String::new();
        entry.value.print(&mut text);
        entry.value = parse(&reindent(&text, old_indent, &indent))?;
        let comments = entry.lead.trim_start();
        entry.lead = lead + &reindent(&format!("{comments}."), old_indent, &indent);
        entry.lead.pop(); // The full stop stood in for the token, whose line is indented too.
        if !has_comment(&entry.trail) {
            entry.trail.clear();
        }
        self.put(index, entry, placement);
        Ok(())
    }

    /// Whether `width` more bytes at the end would make the last line too long.
    fn overflows(&self, index: usize, width: usize) -> bool {
        if index < self.entries.len() {
            return false;
        }
        let mut line = String::new();
        for entry in self.entries.iter().rev().take_while(|entry| !starts_line(&entry.lead)).take(Style::WIDTH) {
            entry.print(&mut line);
        }
        !line.is_empty() && line.len() + width > Style::WIDTH
    }

    /// The leading text for a new entry, copied from its neighbour.
    fn lead_for(&self, index: usize, needs_line: bool, placement: &Placement<'_>) -> String {
        let Some(neighbour) = self.entries.get(index).or(self.entries.last()) else {
            let spreads =
                needs_line || starts_line(&self.tail) || (placement.owns_line && !placement.style.line_end.is_empty());
            return if spreads { placement.new_inner_line() } else { self.padding(placement).to_owned() };
        };
        match trivia::indent(&neighbour.lead) {
            Some(indent) => placement.new_line(indent),
            None if needs_line || (index == self.entries.len() && !neighbour.trail.is_empty()) => {
                placement.new_inner_line()
            }
            None if index == 0 => split_blanks(&neighbour.lead).0.to_owned(),
            None => placement.style.space.to_owned(),
        }
    }

    fn padding(&self, placement: &Placement<'_>) -> &'static str {
        if self.is_object { placement.style.space } else { "" }
    }

    fn put(&mut self, index: usize, mut entry: Entry, placement: &Placement<'_>) {
        let count = self.entries.len();
        entry.has_comma = index < count;
        if count == 0 && starts_line(&entry.lead) && !starts_line(&self.tail) {
            self.head = std::mem::replace(&mut self.tail, placement.new_line(&placement.indent)).trim_end().to_owned();
        } else if count == 0 && self.tail.is_empty() {
            self.tail = self.padding(placement).to_owned();
        } else if let Some(last) = self.entries.last_mut().filter(|_| index == count) {
            entry.has_comma = std::mem::replace(&mut last.has_comma, true);
        }
        let follower = self.lead_of(index);
        if !starts_line(follower) {
            if !entry.trail.is_empty() {
                let line =
                    if index < count { placement.new_inner_line() } else { placement.new_line(&placement.indent) };
                *follower = line + split_blanks(follower).1;
            } else if index == 0 && count > 0 {
                *follower = [placement.style.space, split_blanks(follower).1].concat();
            }
        }
        self.entries.insert(index, entry);
    }

    /// The text before the entry at `index`, or before the closing bracket.
    fn lead_of(&mut self, index: usize) -> &mut String {
        self.entries.get_mut(index).map_or(&mut self.tail, |entry| &mut entry.lead)
    }

    /// The text that finishes the line before the entry at `index`.
    fn trail_before(&mut self, index: usize) -> &mut String {
        index.checked_sub(1).map_or(&mut self.head, |before| &mut self.entries[before].trail)
    }

    /// Takes an entry out. A comment on a line that is the entry's alone goes with it; those above stay.
    pub fn remove(&mut self, index: usize, placement: &Placement<'_>) {
        self.take(index, trivia::split_at_last_line_end, placement);
    }

    /// Takes an entry out together with the comments right above it.
    pub fn lift(&mut self, index: usize, placement: &Placement<'_>) -> Entry {
        self.take(index, trivia::split_after_empty_line, placement)
    }

    /// `split` divides the entry's lead into what stays and what goes.
    fn take(&mut self, index: usize, split: fn(&str) -> (&str, &str), placement: &Placement<'_>) -> Entry {
        let mut entry = self.entries.remove(index);
        let is_last = index == self.entries.len();
        if let Some(last) = self.entries.last_mut().filter(|_| is_last && !entry.has_comma) {
            last.has_comma = false;
            if !has_comment(&last.before_comma) {
                last.before_comma.clear();
            }
        }
        if let Some(indent) = trivia::indent(&entry.lead) {
            let (above, own) = split(&entry.lead);
            self.close_up_lines(index, above, indent, placement);
            entry.lead = own.to_owned();
        } else {
            self.trail_before(index).push_str(&std::mem::take(&mut entry.trail));
            let follower = self.lead_of(index);
            if index == 0 && !starts_line(follower) {
                *follower = [split_blanks(&entry.lead).0, split_blanks(follower).1].concat();
            }
        }
        if self.entries.is_empty() && !has_comment(&self.head) && !has_comment(&self.tail) {
            (self.head, self.tail) = Default::default();
        }
        entry
    }

    /// Joins the lines `above` an entry that is gone to what followed it.
    fn close_up_lines(&mut self, index: usize, above: &str, indent: &str, placement: &Placement<'_>) {
        let is_last = index == self.entries.len();
        let follows_comment = has_comment(above) || !self.trail_before(index).is_empty();
        let follower = self.lead_of(index);
        if !starts_line(follower) && (!is_last || follows_comment) {
            *follower = placement.new_line(if is_last { &placement.indent } else { indent }) + split_blanks(follower).1;
        }
        // Keep the blank lines between the neighbours, unless the next one has its own.
        if has_comment(above) || (!is_last && trivia::split_after_empty_line(follower).0.is_empty()) {
            follower.insert_str(0, above);
        }
    }
}
