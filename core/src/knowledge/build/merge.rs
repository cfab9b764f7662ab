//! Merges the values of a being: first its parents', then those of its own entries.
//!
//! Containers are copy-on-write: each is shared with the file or parent that it came from until something in it
//! changes.

use foldhash::HashMap;

use super::Budget;
use super::beings::BeingTable;
use super::drafts::{Drafts, FROZEN, OPEN};
use super::faults::Faults;
use super::inherit::Ancestors;
use super::manifest::Policy;
use crate::knowledge::flat::{HOST, Node, Span, tag};
use crate::knowledge::{Action, Type};

/// Above this many keys, an object is searched by hash.
const MOST_SCANNED: usize = 24;

/// A container that is being changed.
#[derive(Default)]
pub struct OpenContainer {
    pub nodes: Vec<Node>,
    /// Empty until the object is large.
    by_name: HashMap<u32, usize>,
}

/// Per-thread buffers, reused from being to being so that merging does not allocate.
#[derive(Default)]
pub struct Scratch {
    pub open: Vec<OpenContainer>,
    in_use: usize,
    pub history: Vec<Node>,
    /// How many steps of history come before the first of `history`.
    pub history_base: u32,
    pub faults: Faults,
    /// Values handled that have not yet been charged to the budget.
    pub work: usize,
    /// The extents of the being's own entries so far.
    own: Vec<Span>,
    pub ancestors: Ancestors,
}

impl Scratch {
    #[inline]
    pub fn children<'a>(&'a self, drafts: &'a Drafts<'_>, node: &Node) -> &'a [Node] {
        if node.arena() == OPEN { &self.open[node.children().start].nodes } else { drafts.children(node) }
    }

    /// Adds a step to the history, and returns its number.
    #[inline]
    pub fn record(&mut self, step: Node) -> u32 {
        self.history.push(step);
        self.history_base + self.history.len() as u32
    }

    /// Moves the open containers of a value into the arena [`FROZEN`].
    pub fn freeze(&self, node: Node, arena: &mut Vec<Node>) -> Node {
        if !node.is_container() || node.arena() != OPEN {
            return node;
        }
        let start = arena.len();
        arena.extend_from_slice(&self.open[node.children().start].nodes);
        let children = start..arena.len();
        children.clone().for_each(|index| arena[index] = self.freeze(arena[index], arena));
        Node { data: Node::pack(FROZEN, children), ..node }
    }
}

pub struct Merger<'a> {
    pub drafts: &'a Drafts<'a>,
    pub scratch: &'a mut Scratch,
    /// Suppresses errors about missing things, when their cause has been reported already.
    pub is_lenient: bool,
    /// Whether a rule of `$$patch` is being applied, which may set again what an earlier rule did.
    pub is_patching: bool,
    /// Values compared by searches. They are charged separately, since they are never written.
    pub searched: usize,
    policy: Policy,
    /// The entry that is being applied; none while parents are.
    entry: Option<Span>,
}

impl<'a> Merger<'a> {
    pub fn new(drafts: &'a Drafts<'a>, scratch: &'a mut Scratch) -> Self {
        scratch.in_use = 0;
        scratch.own.clear();
        Self {
            drafts,
            scratch,
            is_lenient: drafts.is_incomplete,
            is_patching: false,
            searched: 0,
            policy: Policy::Patch,
            entry: None,
        }
    }

    /// The object of all `$aspects` and `$concepts` before a position.
    pub fn declarations(mut self, end: u32) -> Node {
        let mut root = Node::new(tag::OBJECT, 0, 0);
        let open = self.make_mut(&mut root);
        self.scratch.own.push(Span { start: 0, len: end });
        for declaration in self.drafts.declarations.iter().filter(|declaration| declaration.at < end) {
            self.entry = Some(Span { start: declaration.at, len: 0 });
            self.merge_into(open, declaration, &[], None);
        }
        root
    }

    /// The object of a being's aspects.
    pub fn being(mut self, being_table: &BeingTable, being: usize, budget: &Budget) -> Node {
        let drafts = self.drafts;
        let turns =
            being_table.live_turns(being).iter().map(|turn| (&drafts.entries[turn.entry as usize], turn.policy));
        let first = turns.clone().next().map_or_else(Node::default, |(entry, _)| entry.body);
        let mut effective_parents = being_table.effective_parents(being);
        let inherited = effective_parents.next();
        if inherited.is_none() && turns.len() == 1 && first.tag == tag::OBJECT {
            return first;
        }
        self.is_lenient |= being_table.beings[being].is_orphan;
        let mut root =
            Node { tag: tag::OBJECT, data: inherited.map_or(0, |parent| being_table.beings[parent].resolved), ..first };
        let open = self.make_mut(&mut root);
        if effective_parents.next().is_some() && !self.inherit_rest(open, being_table, being, budget) {
            return root;
        }
        let inherited_work = self.scratch.work;
        // For each aspect, the last source that overlays it.
        let mut overlaid = HashMap::default();
        for (entry, _) in turns.clone().filter(|(_, policy)| *policy == Policy::Overlay) {
            let aspects = drafts.children(&entry.body).iter().filter(|aspect| aspect.tag != tag::OPERATORS);
            overlaid.extend(aspects.map(|aspect| (drafts.flat().name_of(aspect.key), drafts.source_of(entry))));
        }
        for (entry, policy) in turns {
            (self.entry, self.policy) = (Some(entry.extent), policy);
            self.scratch.own.push(entry.extent);
            for aspect in drafts.children(&entry.body) {
                let name = drafts.flat().name_of(aspect.key);
                if overlaid.get(&name).is_none_or(|&source| source <= drafts.source_of(entry)) {
                    self.merge_into(open, aspect, &[], Some(&drafts.root_type));
                }
            }
        }
        if !being_table.is_parent[being] {
            // These values are counted when they are written.
            self.scratch.work = inherited_work;
        }
        self.scratch.work += self.searched / 2;
        root
    }

    /// Copies a shared container so that it can be changed, and returns its index among the open ones.
    #[inline]
    pub fn make_mut(&mut self, node: &mut Node) -> usize {
        if node.arena() != OPEN {
            let index = self.scratch.in_use;
            self.scratch.in_use += 1;
            if index == self.scratch.open.len() {
                self.scratch.open.push(OpenContainer::default());
            }
            let open = &mut self.scratch.open[index];
            open.nodes.clear();
            open.nodes.extend_from_slice(self.drafts.children(node));
            if !open.by_name.is_empty() {
                open.by_name = HashMap::default();
            }
            self.scratch.work += open.nodes.len();
            node.data = Node::pack(OPEN, index..index);
        }
        node.children().start
    }

    /// Where an open object has the key of `patch`, which stands among `siblings`.
    #[inline]
    pub fn position(&mut self, open: usize, patch: &Node, siblings: &[Node]) -> Option<usize> {
        let (flat, OpenContainer { nodes, by_name }) = (self.drafts.flat(), &mut self.scratch.open[open]);
        let name = flat.name_of(patch.key);
        if self.drafts.has_variants && self.drafts.case_sensitive.contains(&name) {
            self.searched += (nodes.len() + siblings.len()) / 32;
            let is_variant = |node: &Node| node.key != patch.key && flat.name_of(node.key) == name;
            let exact = nodes.iter().position(|node| node.key == patch.key);
            return exact.or_else(|| nodes.iter().position(is_variant).filter(|_| !siblings.iter().any(is_variant)));
        } else if nodes.len() <= MOST_SCANNED {
            return nodes.iter().position(|node| flat.name_of(node.key) == name);
        }
        for (index, node) in nodes.iter().enumerate().skip(by_name.len()) {
            by_name.insert(flat.name_of(node.key), index);
        }
        by_name.get(&name).copied()
    }

    fn merge_all(&mut self, open: usize, object: &Node, ty: Option<&Type>) {
        let patches = self.drafts.children(object);
        self.scratch.work += patches.len();
        patches.iter().for_each(|patch| self.merge_into(open, patch, patches, ty));
    }

    /// Applies one key of a patch to an open object of type `ty`.
    fn merge_into(&mut self, open: usize, patch: &Node, siblings: &[Node], ty: Option<&Type>) {
        let (flat, position) = (self.drafts.flat(), self.position(open, patch, siblings));
        let base = position.map(|index| self.scratch.open[open].nodes[index]);
        let merged = self.merged(base, patch, || ty?.inner(flat.name_of(patch.key)));
        self.put(open, position, patch.key, merged);
    }

    /// The result of applying a patch to `base`. The type is looked up only if an operator needs it.
    #[inline]
    pub fn merged<'t>(&mut self, base: Option<Node>, patch: &Node, ty: impl FnOnce() -> Option<&'t Type>) -> Node {
        match (base, patch.tag) {
            (_, tag::OPERATORS) => self.operate(base, patch, ty()),
            (Some(mut object @ Node { tag: tag::OBJECT, .. }), tag::OBJECT | tag::PATCH) => {
                let inner = self.make_mut(&mut object);
                self.merge_all(inner, patch, (patch.tag == tag::PATCH).then(ty).flatten());
                object
            }
            (_, tag::PATCH) => {
                let mut object = self.supersede(base, &Node { tag: tag::OBJECT, data: 0, ..*patch });
                let inner = self.make_mut(&mut object);
                self.merge_all(inner, patch, ty());
                object
            }
            (Some(list @ Node { tag: tag::LIST, .. }), tag::LIST) if self.appends_to(&list) => self.append(list, patch),
            _ => self.supersede(base, patch),
        }
    }

    /// Replaces the value at `position`, keeping its key's spelling, or else appends the value.
    #[inline]
    pub fn put(&mut self, open: usize, position: Option<usize>, key: u32, merged: Node) {
        let nodes = &mut self.scratch.open[open].nodes;
        match position {
            Some(index) => nodes[index] = Node { key: nodes[index].key, ..merged },
            None => nodes.push(Node { key, ..merged }),
        }
    }

    /// Whether one of the being's own entries wrote a value.
    fn is_own(&self, node: &Node) -> bool {
        let own = &self.scratch.own;
        let after = own.partition_point(|extent| extent.start <= node.at);
        after > 0 && (node.at as usize) < own[after - 1].range().end
    }

    fn is_in_this_entry(&self, node: &Node) -> bool {
        self.entry.is_some_and(|entry| entry.range().contains(&(node.at as usize)))
    }

    fn appends_to(&self, list: &Node) -> bool {
        self.policy == Policy::FieldPatch && self.is_own(list) && !self.is_in_this_entry(list)
    }

    /// Adds the items of `more` to a list.
    pub fn append(&mut self, list: Node, more: &Node) -> Node {
        let mut longer = self.succeed(&list, more, Action::Append);
        let open = self.make_mut(&mut longer);
        self.scratch.open[open].nodes.extend_from_slice(self.drafts.children(more));
        longer
    }

    /// A copy of `value` with a new history entry, made by `action` at the position of `cause`.
    pub fn succeed(&mut self, value: &Node, cause: &Node, action: Action) -> Node {
        Node { at: cause.at, key_gap: cause.key_gap, action: action as u8, earlier: self.remember(value), ..*value }
    }

    /// Puts a value in the history.
    #[inline]
    pub fn remember(&mut self, node: &Node) -> u32 {
        let length = || Node::pack(0, 0..self.scratch.children(self.drafts, node).len());
        let data = if node.is_container() { length() } else { node.data };
        self.scratch.record(Node { data, ..*node })
    }

    #[inline]
    fn supersede(&mut self, base: Option<Node>, value: &Node) -> Node {
        let Some(base) = base else { return *value };
        if base.tag == tag::LIST && self.entry.is_some() {
            super::header::refuse_path_into_list(self.drafts, value, &mut self.scratch.faults);
        }
        if self.is_own(&base) {
            self.warn_of_clash(&base, value);
        }
        Node { earlier: self.remember(&base), ..*value }
    }

    fn warn_of_clash(&mut self, base: &Node, value: &Node) {
        let flat = self.drafts.flat();
        let [before, after] = [base, value].map(|node| flat.file_at(node.at).unwrap_or_default());
        let key = flat.key(value.key);
        let source = flat.files[after].source;
        if before != after && flat.files[before].source == source && source != HOST {
            self.scratch.faults.clash(key, base.key_at(), value.key_at());
        } else if self.is_in_this_entry(base)
            && !self.is_patching
            && self.identity(base, None) != self.identity(value, None)
        {
            self.scratch.faults.repeated_key(key, base, value);
        }
    }
}
