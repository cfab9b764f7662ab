//! The parsed content of some files, before merging. Readers push values on a stack and close them into containers.

use std::ops::Range;

use foldhash::HashMap;

use super::faults::Faults;
use super::keys::{KeyKind, KeyTable, VALUE_DIRECTIVES};
use crate::base::names::{same, suggest};
use crate::knowledge::Action;
use crate::knowledge::flat::{Key, Node, Span, tag};
use crate::knowledge::limits::NAME_BYTES;

/// The kinds of directive in an entry. A directive's node keeps its kind in `action`.
pub mod directive {
    /// The node's key is a concept to join, or with the tag `NULL` to leave.
    pub const CONCEPT: u8 = 0;
    pub const INHERITS: u8 = 1;
    pub const ABSTRACT: u8 = 2;
    pub const RENAMED_FROM: u8 = 3;
    pub const IF_PRESENT: u8 = 4;
}

/// One definition or patch of a being, at one place in one file.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: Span,
    pub extent: Span,
    /// The object of its aspects, or `NULL` to remove the being.
    pub body: Node,
    /// Its [`directive`]s, packed as a container's children are.
    pub directives: u64,
    pub file: u32,
    pub line: u32,
    /// Whether it was written under a key, so that a repeat of the key replaces it.
    pub is_keyed: bool,
    /// Whether it patches the earlier entries under any policy.
    pub is_patch: bool,
    /// Whether it was written under a former name.
    pub is_redirected: bool,
}

#[derive(Default)]
pub struct Batch {
    pub arena: u8,
    pub nodes: Vec<Node>,
    pub text: String,
    pub keys: Vec<Key>,
    pub entries: Vec<Entry>,
    /// The values of `$aspects` and `$concepts`, under those keys.
    pub declarations: Vec<Node>,
    pub faults: Faults,
    /// Whether some text failed to parse, in which case missing things are not reported as errors.
    pub is_incomplete: bool,
    /// Whether some object has two spellings of one name.
    pub has_variants: bool,
    /// Where `$renamedFrom` stands inside an aspect.
    pub inner_renames: Vec<u32>,
    pub stack: Vec<Node>,
    pub meanings: Vec<KeyKind>,
    /// Kept apart from other nodes until [`Self::finish`], since several passes read only these.
    directives: Vec<Node>,
    table: KeyTable,
    /// For each name, the last call of [`Self::find_repeats`] that saw it, and its index on the stack.
    met: Vec<(u32, u32)>,
    round: u32,
    /// For each key, the key that followed it last time. Files are repetitive, so this usually saves a hash lookup.
    successors: Vec<u32>,
    last_key: u32,
}

impl Batch {
    pub fn new(arena: u8, input_bytes: usize) -> Self {
        let mut batch = Self { arena, nodes: Vec::with_capacity(input_bytes / 8), ..Self::default() };
        batch.intern("", 0);
        batch
    }

    /// Interns a key that was read at position `at`.
    #[inline]
    pub fn key(&mut self, spelling: &str, at: u32) -> u32 {
        let mut key = self.successors[self.last_key as usize];
        if &self.text.as_bytes()[self.keys[key as usize].spelling.range()] != spelling.as_bytes() {
            key = self.intern(spelling, at);
            self.successors[self.last_key as usize] = key;
        }
        self.last_key = key;
        key
    }

    fn intern(&mut self, spelling: &str, at: u32) -> u32 {
        let spelling = self.within_limit(spelling, at);
        let key = self.table.intern(&mut self.keys, &mut self.text, spelling);
        if key as usize == self.meanings.len() {
            self.meanings.push(KeyKind::of(spelling));
            self.successors.push(0);
            self.met.push((0, 0));
        }
        key
    }

    /// A name, cut if it is too long.
    #[inline]
    pub fn within_limit<'a>(&mut self, name: &'a str, at: u32) -> &'a str {
        if name.len() <= NAME_BYTES {
            return name;
        }
        self.faults.error("limit", at, format!("this name is longer than the limit of {NAME_BYTES} bytes"));
        &name[..name.floor_char_boundary(NAME_BYTES)]
    }

    /// Whether some name has come in two spellings.
    pub fn has_respelt_key(&self) -> bool {
        self.keys.len() > self.table.names.len()
    }

    pub fn spelling(&self, key: u32) -> &str {
        &self.text[self.keys[key as usize].spelling.range()]
    }

    #[inline]
    pub fn text_node(&mut self, text: &str, at: u32) -> Node {
        Node::new(tag::TEXT, Span::append(&mut self.text, text).to_bits(), at)
    }

    /// Puts a value on the stack under a key that stands at `key_at`.
    #[inline]
    pub fn push(&mut self, key: u32, key_at: u32, value: Node) {
        self.stack.push(Node { key, key_gap: u16::try_from(value.at - key_at).unwrap_or(0), ..value });
    }

    /// Pops the stack from index `from` on into a new container.
    #[inline]
    pub fn close(&mut self, tag: u8, from: usize, at: u32) -> Node {
        let start = self.nodes.len();
        self.nodes.extend_from_slice(&self.stack[from..]);
        self.stack.truncate(from);
        Node::new(tag, Node::pack(self.arena, start..self.nodes.len()), at)
    }

    /// Calls `repeated` with both indexes of each name that occurs twice on the stack from index `from` on.
    #[inline]
    pub fn find_repeats(&mut self, from: usize, mut repeated: impl FnMut(usize, usize)) {
        self.round += 1;
        for (index, node) in self.stack.iter().enumerate().skip(from) {
            let met = &mut self.met[self.keys[node.key as usize].name as usize];
            if met.0 == self.round {
                repeated(met.1 as usize, index);
            } else {
                *met = (self.round, index as u32);
            }
        }
    }

    /// Removes duplicate keys. The last value wins, but keeps the position and spelling of the first.
    #[inline]
    pub fn drop_repeats(&mut self, from: usize) {
        let mut repeats = Vec::new();
        self.find_repeats(from, |earlier, later| repeats.push((earlier, later)));
        if !repeats.is_empty() {
            self.resolve_repeats(from, &repeats);
        }
    }

    /// Like [`Self::drop_repeats`], but keeps each spelling of a name, since the object may be a declared map.
    #[cold]
    fn drop_exact_repeats(&mut self, from: usize) {
        let (mut firsts, mut repeats) = (HashMap::default(), Vec::new());
        for (index, node) in self.stack.iter().enumerate().skip(from) {
            let is_name = self.meanings[node.key as usize].is_name();
            let first =
                *firsts.entry((self.keys[node.key as usize].name, is_name.then_some(node.key))).or_insert(index);
            repeats.extend((first < index).then_some((first, index)));
        }
        self.resolve_repeats(from, &repeats);
        self.has_variants |= self.has_repeats(from);
    }

    #[inline]
    fn has_repeats(&mut self, from: usize) -> bool {
        let mut has_repeats = false;
        self.find_repeats(from, |_, _| has_repeats = true);
        has_repeats
    }

    #[cold]
    fn resolve_repeats(&mut self, from: usize, repeats: &[(usize, usize)]) {
        const DROPPED: u32 = u32::MAX;
        for &(earlier, later) in repeats {
            let (first, last) = (self.stack[earlier], self.stack[later]);
            self.faults.repeated_key(&self.text[self.keys[last.key as usize].spelling.range()], &first, &last);
            self.stack[earlier] = Node { key: first.key, ..last };
            self.stack[later].key = DROPPED;
        }
        let kept: Vec<Node> = self.stack.drain(from..).filter(|node| node.key != DROPPED).collect();
        self.stack.extend(kept);
    }

    /// The tag of an object that holds the stack from `from` up.
    #[inline]
    pub fn object_tag(&self, from: usize) -> u8 {
        if self.stack[from..].iter().any(|node| node.tag >= tag::PATCH) { tag::PATCH } else { tag::OBJECT }
    }

    /// Closes an object inside an aspect, which may turn out to be a reference or some operators.
    #[inline]
    pub fn close_object(&mut self, from: usize, at: u32) -> Node {
        if self.has_repeats(from) {
            self.drop_exact_repeats(from);
        }
        if self.stack[from..].iter().all(|node| self.meanings[node.key as usize].is_name()) {
            self.close(self.object_tag(from), from, at)
        } else if let [only] = self.stack[from..]
            && self.meanings[only.key as usize] == KeyKind::Ref
            && only.tag == tag::TEXT
        {
            self.stack.truncate(from);
            Node::new(tag::LINK, only.data, only.at)
        } else {
            self.close_directives(from, at)
        }
    }

    fn close_directives(&mut self, from: usize, at: u32) -> Node {
        let mut operators = Vec::new();
        let mut plain = Vec::new();
        for node in self.stack.split_off(from) {
            let name = self.spelling(node.key).to_owned();
            let message = match self.meanings[node.key as usize] {
                KeyKind::Operator(action) => {
                    let takes_list = matches!(action, Action::Append | Action::Remove | Action::Patch);
                    if if takes_list { node.tag == tag::LIST } else { matches!(node.tag, tag::INT | tag::FLOAT) } {
                        operators.push(Node { action: action as u8, ..node });
                        continue;
                    }
                    format!("`{name}` takes {}", if takes_list { "a list, such as [\"a\"]" } else { "a number" })
                }
                KeyKind::Ref => "`$ref` stands alone in its object, and takes the name of a being".to_owned(),
                KeyKind::RenamedFrom => {
                    self.inner_renames.push(node.key_at());
                    plain.push(node);
                    continue;
                }
                // Not an operator but an ordinary key, such as "$5".
                meaning if meaning.is_name() || !name[1..].starts_with(|it: char| it.is_alphabetic() || it == '$') => {
                    plain.push(node);
                    continue;
                }
                _ => {
                    let near = self.faults.suggest(&name, VALUE_DIRECTIVES);
                    let message = format!("`{name}` has no meaning inside an aspect");
                    self.faults.error("unknown-directive", node.key_at(), message).near(near);
                    continue;
                }
            };
            self.faults.error("bad-directive", node.key_at(), message);
        }
        if let (Some(_), Some(stray)) = (operators.first(), plain.first()) {
            let message = format!("`{}` cannot stand in an object of operators", self.spelling(stray.key));
            self.faults.error("bad-directive", stray.key_at(), message);
        }
        if operators.is_empty() && !plain.is_empty() {
            self.stack.extend(plain);
            return self.close(self.object_tag(from), from, at);
        }
        // After an error the list may be empty, which leaves the value unchanged and causes no further error.
        operators.sort_by_key(|operator| (operator.action == Action::Append as u8, operator.action));
        self.stack.extend(operators);
        self.close(tag::OPERATORS, from, at)
    }

    pub fn close_list(&mut self, from: usize, at: u32) -> Node {
        for index in from..self.stack.len() {
            if self.stack[index].tag >= tag::PATCH {
                self.refuse_operators(self.stack[index]);
                self.stack[index] = Node::new(tag::NULL, 0, self.stack[index].at);
            }
        }
        self.close(tag::LIST, from, at)
    }

    /// One rule of a `$$patch`, as a list of its `where` and its `set`.
    pub fn patch_rule(&mut self, rule: Node) -> Option<Node> {
        const PARTS: [&str; 2] = ["where", "set"];
        let is_object = matches!(rule.tag, tag::OBJECT | tag::PATCH);
        let members = if is_object { self.nodes[rule.children()].to_vec() } else { Vec::new() };
        let parts = PARTS.map(|part| members.iter().find(|member| same(self.spelling(member.key), part)).copied());
        let stray = members.iter().find(|member| !PARTS.iter().any(|part| same(self.spelling(member.key), part)));
        let ([Some(pattern), Some(change)], 2) = (parts, members.len()) else {
            let near = stray.and_then(|stray| suggest(self.spelling(stray.key), PARTS)).map(str::to_owned);
            let message = "a rule of `$$patch` is an object of two keys: {\"where\": {...}, \"set\": {...}}".to_owned();
            self.faults.error("bad-directive", stray.map_or(rule.at, Node::key_at), message).near(near);
            return None;
        };
        if pattern.tag >= tag::PATCH {
            let message = "`where` takes values to compare with; operators go in `set`".to_owned();
            self.faults.error("bad-operator", pattern.at, message);
            return None;
        }
        self.stack.extend([pattern, change]);
        Some(self.close(tag::LIST, self.stack.len() - 2, rule.at))
    }

    fn refuse_operators(&mut self, node: Node) {
        for child in node.children().map(|index| self.nodes[index]).collect::<Vec<_>>() {
            if node.tag == tag::OPERATORS {
                let message =
                    "an operator inside a list has no value to work on; to change an item, use `$$patch`".to_owned();
                self.faults.error("bad-operator", child.key_at(), message);
            } else if child.tag >= tag::PATCH {
                self.refuse_operators(child);
            }
        }
    }

    /// Makes an entry of the aspects on the stack from `from` up and of `directives`, which it empties.
    pub fn close_entry(&mut self, from: usize, directives: &mut Vec<Node>, extent: Range<u32>, at: u32) -> Entry {
        let tag = if self.has_repeats(from) { tag::PATCH } else { self.object_tag(from) };
        let body = Node { key_gap: u16::try_from(at - extent.start).unwrap_or(0), ..self.close(tag, from, at) };
        let start = self.directives.len();
        self.directives.append(directives);
        Entry {
            name: Span::default(),
            extent: Span { start: extent.start, len: extent.end - extent.start },
            body,
            directives: Node::pack(self.arena, start..self.directives.len()),
            file: 0,
            line: 0,
            is_keyed: false,
            is_patch: false,
            is_redirected: false,
        }
    }

    /// Ends the reading.
    pub fn finish(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.directives += self.nodes.len() as u64);
        self.nodes.extend(std::mem::take(&mut self.directives));
        self.nodes.shrink_to_fit();
    }

    /// The directive to join a concept.
    pub fn join(&mut self, concept: &str, at: u32) -> Node {
        let name = concept.strip_prefix('$').unwrap_or(concept);
        if name.is_empty() {
            self.faults.error("bad-name", at, "a concept needs a name".to_owned());
        }
        Node { key: self.key(name, at), action: directive::CONCEPT, ..Node::new(tag::BOOL, 1, at) }
    }
}
