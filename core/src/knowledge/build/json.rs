//! Reads a JSON data file into a [`Batch`].

use std::ops::Range;

use super::batch::{Batch, directive};
use super::keys::{BEING_DIRECTIVES, KeyKind};
use crate::base::names::{same, suggest};
use crate::knowledge::Action;
use crate::knowledge::flat::{Node, Span, tag};
use crate::knowledge::jsonc::{Parsed, Parser, Token};
use crate::knowledge::pipeline::MANIFEST;

struct Reader<'a> {
    parser: Parser<'a>,
    /// The position of the text's first byte.
    base: u32,
    file: u32,
    batch: &'a mut Batch,
    /// The aspects inside the concepts of the being that is being read.
    blocks: Vec<Node>,
    members: Vec<Node>,
    directives: Vec<Node>,
}

/// Reads a file. `stem` is the key for a being that has none, which only a host's loader may supply.
pub fn read_file(batch: &mut Batch, text: &str, base: u32, file: u32, stem: Option<&str>) {
    if is_json_schema(text) {
        return;
    }
    let mut reader = Reader::new(batch, text, base, file);
    let outcome = reader.file(stem);
    reader.report(outcome);
    batch.stack.clear();
}

/// Whether a text is the JSON Schema that `keel gen schema` writes, which is skipped if it lies among the data.
pub fn is_json_schema(text: &str) -> bool {
    let mut parser = Parser::new(text);
    parser.value() == Ok(Token::Object)
        && parser.next_key().is_ok_and(|key| key.is_some_and(|key| key == "$schema"))
        && matches!(parser.value(), Ok(Token::Text(address)) if address.starts_with("http://json-schema.org/"))
        && text.contains("\"#/definitions/being\"")
}

/// Guesses where a long file can be cut for several threads: at lines that are indented as its first key is.
pub fn guess_chunks(text: &str, length: usize) -> Vec<Range<usize>> {
    let mut parser = Parser::new(text);
    let has_key = parser.value() == Ok(Token::Object) && matches!(parser.next_key(), Ok(Some(_)));
    let first = parser.span().start;
    let line_end = text[..first].trim_end_matches([' ', '\t']).strip_suffix('\n').filter(|_| has_key);
    let next = |&start: &usize| {
        let lead = &text.as_bytes()[line_end?.len()..=first];
        let found = memchr::memmem::find(text.as_bytes().get(start + length..)?, lead)?;
        Some(start + length + found + lead.len() - 1)
    };
    let starts: Vec<usize> = std::iter::successors(Some(0), next).chain([text.len()]).collect();
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Reads one chunk from [`guess_chunks`]. Returns whether it held only whole beings, with no fault.
pub fn read_chunk(batch: &mut Batch, text: &str, base: u32, file: u32, chunk: Range<usize>) -> bool {
    let declared = batch.declarations.len();
    let mut reader = Reader::new(batch, text, base, file);
    let is_open = match chunk.start {
        0 => reader.parser.value().is_ok(),
        start => {
            reader.parser = Parser::at_outer_key(text, start);
            true
        }
    };
    let is_whole = is_open
        && reader.keyed_beings(chunk.end).is_ok()
        && if chunk.end < text.len() {
            reader.parser.span().start == chunk.end
        } else {
            reader.parser.finish().is_ok()
        };
    let is_sound = is_whole && reader.report(Ok(())).is_some();
    batch.stack.clear();
    // A repeated `$aspects` is only noticed when the whole file is read as one.
    is_sound && (chunk.start == 0 || batch.declarations.len() == declared)
}

/// Reads one value that stands in a sheet's cell.
pub fn read_value(batch: &mut Batch, text: &str, at: u32) -> Option<Node> {
    let height = batch.stack.len();
    let mut reader = Reader::new(batch, text, at, 0);
    let outcome = reader.value().and_then(|value| reader.parser.finish().map(|()| value));
    let value = reader.report(outcome);
    batch.stack.truncate(height);
    value
}

/// The error for a manifest that is not at its source's root, whose keys would be taken for beings.
pub fn misplaced_manifest(path: &str) -> Option<String> {
    let is_manifest = path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST));
    is_manifest.then(|| format!("{MANIFEST} counts only at a source's root; give this folder as a source of its own"))
}

impl<'a> Reader<'a> {
    fn new(batch: &'a mut Batch, text: &'a str, base: u32, file: u32) -> Self {
        let (blocks, members, directives) = Default::default();
        Self { parser: Parser::new(text), base, file, batch, blocks, members, directives }
    }

    fn report<T>(&mut self, outcome: Parsed<T>) -> Option<T> {
        for &at in self.parser.missing_commas() {
            self.batch.faults.error("syntax", self.base + at as u32, "a comma is missing".to_owned());
        }
        self.batch.is_incomplete |= outcome.is_err();
        outcome.map_err(|fault| self.batch.faults.error("syntax", self.base + fault.at as u32, fault.message)).ok()
    }

    /// The position of the last token.
    #[inline]
    fn at(&self) -> u32 {
        self.base + self.parser.span().start as u32
    }

    fn refuse(&mut self, token: &Token<'_>, message: String) -> Parsed<()> {
        self.batch.faults.error("bad-being", self.at(), message);
        self.batch.is_incomplete = true;
        self.parser.skip(token)
    }

    fn file(&mut self, stem: Option<&str>) -> Parsed<()> {
        if self.parser.is_at_end()? {
            return Ok(());
        }
        match self.parser.value()? {
            Token::Object => self.keyed_beings(usize::MAX)?,
            Token::List => {
                while self.parser.next_item()? {
                    match self.parser.value()? {
                        Token::Object => self.being(None, self.at(), stem)?,
                        other => self.refuse(&other, "expected a being: an object with a `$key`".to_owned())?,
                    }
                }
            }
            other => self.refuse(&other, "a data file is an object of beings, or a list of them".to_owned())?,
        }
        self.parser.finish()
    }

    /// Reads to the end of the outermost object, or to its first key at or after the offset `end`.
    fn keyed_beings(&mut self, end: usize) -> Parsed<()> {
        while let Some(name) = self.parser.next_key()?.filter(|_| self.parser.span().start < end) {
            let start = self.at();
            if name.starts_with('$') {
                self.file_directive(&name, start)?;
                continue;
            }
            let name = self.batch.within_limit(&name, start);
            match self.parser.value()? {
                Token::Object => self.being(Some(name), start, None)?,
                Token::Null => {
                    let (height, at) = (self.batch.stack.len(), self.at());
                    let mut entry = self.batch.close_entry(height, &mut self.directives, start..at + 4, at);
                    entry.body = Node { tag: tag::NULL, data: 0, ..entry.body };
                    (entry.name, entry.file, entry.is_keyed) =
                        (Span::append(&mut self.batch.text, name), self.file, true);
                    self.batch.entries.push(entry);
                }
                other => self.refuse(&other, format!("the being `{name}` must be an object, or null to remove it"))?,
            }
        }
        self.batch.drop_repeats(0);
        self.batch.declarations.append(&mut self.batch.stack);
        Ok(())
    }

    fn file_directive(&mut self, name: &str, at: u32) -> Parsed<()> {
        let key = self.batch.key(name, at);
        match self.batch.meanings[key as usize] {
            KeyKind::Aspects | KeyKind::Concepts => {
                let value = self.value()?;
                self.batch.push(key, at, value);
                return Ok(());
            }
            KeyKind::Note => {}
            _ => {
                let near = self.batch.faults.suggest(name, ["$aspects", "$concepts", "$schema", "$description"]);
                let message =
                    format!("`{}` belongs inside a being, as in {{\"Name\": {{...}}}}", self.batch.spelling(key));
                self.batch.faults.error("unknown-directive", at, message).near(near);
            }
        }
        self.skip_value()
    }

    fn skip_value(&mut self) -> Parsed<()> {
        let token = self.parser.value()?;
        self.parser.skip(&token)
    }

    /// Reads the rest of an object that describes a being.
    fn being(&mut self, name: Option<&str>, start: u32, stem: Option<&str>) -> Parsed<()> {
        let (from, at) = (self.batch.stack.len(), self.at());
        self.blocks.clear();
        while let Some(spelling) = self.parser.next_key()? {
            let key_at = self.at();
            let key = self.batch.key(&spelling, key_at);
            let value = match self.batch.meanings[key as usize] {
                KeyKind::Note => {
                    self.skip_value()?;
                    continue;
                }
                KeyKind::Concept => self.concept(&spelling, key_at)?,
                _ => self.value()?,
            };
            self.batch.push(key, key_at, value);
        }
        self.batch.drop_repeats(from);
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        members.extend(self.batch.stack.drain(from..));
        let key = self.take_key(&mut members, name);
        if name.or(stem).is_none() && key.is_none() && self.take_declarations(&members) {
            return Ok(());
        }
        let line = members.iter().fold(0, |line, &member| self.sort_member(member).unwrap_or(line));
        self.members = members;
        let end = self.base + self.parser.span().end as u32;
        let mut entry = self.batch.close_entry(from, &mut self.directives, start..end, at);
        (entry.file, entry.line, entry.is_keyed) = (self.file, line, name.is_some());
        entry.name = key.or_else(|| Some(Span::append(&mut self.batch.text, name.or(stem)?))).unwrap_or_default();
        if entry.name.len == 0 {
            let message = if name.is_some() { "a being needs a name" } else { "this being needs a `$key`" };
            self.batch.faults.error("missing-key", start, message.to_owned());
        } else {
            self.batch.entries.push(entry);
        }
        Ok(())
    }

    /// Reads what stands under `"$Name"`. The result's children are in `blocks`, and its `earlier` is the concept's key.
    fn concept(&mut self, spelling: &str, key_at: u32) -> Parsed<Node> {
        let concept = self.batch.join(spelling, key_at).key;
        let token = self.parser.value()?;
        let (from, at, start) = (self.batch.stack.len(), self.at(), self.blocks.len());
        if token == Token::Object {
            self.members_onto_stack()?;
            self.batch.drop_repeats(from);
            self.blocks.extend(self.batch.stack.drain(from..));
        } else if token != Token::Null {
            let near = self.batch.faults.suggest(spelling, BEING_DIRECTIVES);
            let message = format!("the concept `{spelling}` takes an object, such as {{}}, or null to leave it");
            self.batch.faults.error("bad-directive", key_at, message).near(near);
            self.parser.skip(&token)?;
        }
        let tag = if token == Token::Null { tag::NULL } else { tag::BOOL };
        Ok(Node { earlier: concept, ..Node::new(tag, Node::pack(0, start..self.blocks.len()), at) })
    }

    /// Takes `$key` out of a being's members, or `key` if it has no other name.
    fn take_key(&mut self, members: &mut Vec<Node>, name: Option<&str>) -> Option<Span> {
        let find = |meaning| members.iter().position(|member| self.batch.meanings[member.key as usize] == meaning);
        let index = find(KeyKind::Key).or_else(|| name.is_none().then(|| find(KeyKind::BareKey))?)?;
        let node = members.remove(index);
        let key = match node.tag {
            tag::TEXT => self.batch.text[node.span().range()].to_owned(),
            tag::INT => (node.data as i64).to_string(),
            _ => String::new(),
        };
        if let Some(name) = name {
            if !same(name, &key) {
                let message = format!("this being is called `{name}` already; `$key` is for a list of beings");
                self.batch.faults.error("bad-directive", node.at, message);
            }
            return None;
        }
        let key = self.batch.within_limit(&key, node.at);
        Some(Span::append(&mut self.batch.text, key))
    }

    /// An item of a list of beings may be a schema instead.
    fn take_declarations(&mut self, members: &[Node]) -> bool {
        let declares = |member: &Node| {
            matches!(self.batch.meanings[member.key as usize], KeyKind::Aspects | KeyKind::Concepts)
                && member.tag > tag::LIST
        };
        let is_schema = !members.is_empty() && members.iter().all(declares);
        if is_schema {
            self.batch.declarations.extend(members);
        }
        is_schema
    }

    /// Puts a member on the stack if it is an aspect, or else among the directives. If it states the being's line,
    /// returns that.
    fn sort_member(&mut self, member: Node) -> Option<u32> {
        let as_directive = |action| Node { action, ..member };
        match self.batch.meanings[member.key as usize] {
            KeyKind::Plain | KeyKind::BareKey => self.batch.stack.push(member),
            KeyKind::Concept => {
                self.directives.push(Node { key: member.earlier, earlier: 0, data: 0, ..member });
                for index in member.children() {
                    let aspect = self.blocks[index];
                    if self.batch.meanings[aspect.key as usize].is_name() {
                        self.batch.stack.push(aspect);
                    } else {
                        self.misplaced(aspect, "is no aspect, so it cannot stand inside a concept");
                    }
                }
            }
            KeyKind::Inherits | KeyKind::BareInherits => self.directives.push(as_directive(directive::INHERITS)),
            KeyKind::Abstract => self.directives.push(as_directive(directive::ABSTRACT)),
            KeyKind::RenamedFrom => self.directives.push(as_directive(directive::RENAMED_FROM)),
            KeyKind::IfPresent => self.directives.push(as_directive(directive::IF_PRESENT)),
            KeyKind::Concepts => self.concept_list(member),
            KeyKind::Line if member.tag == tag::INT => return u32::try_from(member.data).ok(),
            KeyKind::Reserved => self.misplaced(member, "is not a directive that this version of Keel knows"),
            _ => self.misplaced(member, "cannot stand directly in a being"),
        }
        None
    }

    fn misplaced(&mut self, member: Node, why: &str) {
        let key = self.batch.spelling(member.key);
        let near = suggest(key, BEING_DIRECTIVES).filter(|near| !same(near, key)).map(str::to_owned);
        let message = format!("`{key}` {why}");
        self.batch.faults.error("unknown-directive", member.key_at(), message).near(near);
    }

    fn concept_list(&mut self, list: Node) {
        let items = if list.tag == tag::LIST { self.batch.nodes[list.children()].to_vec() } else { vec![list] };
        for item in items {
            if item.tag == tag::TEXT {
                let name = self.batch.text[item.span().range()].to_owned();
                self.directives.push(self.batch.join(&name, item.at));
            } else {
                let message = "in a being, `$concepts` takes a list of names".to_owned();
                self.batch.faults.error("bad-directive", item.at, message);
            }
        }
    }

    #[inline(always)]
    fn value(&mut self) -> Parsed<Node> {
        let token = self.parser.value()?;
        self.value_from(token)
    }

    #[inline(always)]
    fn value_from(&mut self, token: Token<'_>) -> Parsed<Node> {
        let at = self.at();
        Ok(match token {
            Token::Int(whole) => Node::new(tag::INT, whole as u64, at),
            Token::Float(float) => Node::new(tag::FLOAT, float.to_bits(), at),
            Token::Text(text) => self.batch.text_node(&text, at),
            Token::Bool(truth) => Node::new(tag::BOOL, truth.into(), at),
            Token::Null => Node::new(tag::NULL, 0, at),
            Token::Object => self.object(at)?,
            Token::List => self.list(at)?,
        })
    }

    fn object(&mut self, at: u32) -> Parsed<Node> {
        let from = self.batch.stack.len();
        self.members_onto_stack()?;
        Ok(self.batch.close_object(from, at))
    }

    fn members_onto_stack(&mut self) -> Parsed<()> {
        while let Some(spelling) = self.parser.next_key()? {
            let key_at = self.at();
            let key = self.batch.key(&spelling, key_at);
            let value = match self.batch.meanings[key as usize] {
                KeyKind::Note => {
                    self.skip_value()?;
                    continue;
                }
                KeyKind::Operator(Action::Patch) => self.patch_rules()?,
                _ => self.value()?,
            };
            self.batch.push(key, key_at, value);
        }
        Ok(())
    }

    /// Reads what stands under `$$patch`: a list of rules, or one. Unlike other lists, it may hold operators.
    #[cold]
    fn patch_rules(&mut self) -> Parsed<Node> {
        let token = self.parser.value()?;
        let (at, mut rules) = (self.at(), Vec::new());
        if token == Token::List {
            while self.parser.next_item()? {
                rules.push(self.value()?);
            }
        } else {
            rules.push(self.value_from(token)?);
        }
        let from = self.batch.stack.len();
        let rules: Vec<Node> = rules.into_iter().filter_map(|rule| self.batch.patch_rule(rule)).collect();
        self.batch.stack.extend(rules);
        Ok(self.batch.close(tag::LIST, from, at))
    }

    fn list(&mut self, at: u32) -> Parsed<Node> {
        let from = self.batch.stack.len();
        while self.parser.next_item()? {
            let item = self.value()?;
            self.batch.stack.push(item);
        }
        Ok(self.batch.close_list(from, at))
    }
}
