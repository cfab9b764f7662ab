//! Keys of one object that differ only in case. A declared map keeps them apart; anywhere else they are one key.
//!
//! Files are read before their types are known, so readers keep all such keys and this pass drops the repeats.

use foldhash::HashMap;

use super::drafts::Drafts;
use super::faults::Faults;
use crate::base::names::same;
use crate::knowledge::flat::{Node, tag};
use crate::knowledge::{Action, Form, Type};

impl Drafts<'_> {
    /// Drops the repeats in the schema, except in the default of a map.
    pub fn settle_declared_spellings(&mut self, faults: &mut Faults) {
        for index in 0..if self.has_variants { self.declarations.len() } else { 0 } {
            self.declarations[index] = self.settle_declaration(self.declarations[index], false, faults);
        }
    }

    /// Drops the repeats in the beings.
    pub fn settle_spellings(&mut self, faults: &mut Faults) {
        let aspects = std::mem::take(&mut self.root_type);
        for index in 0..if self.has_variants { self.entries.len() } else { 0 } {
            self.settle_children(self.entries[index].body, Some(&aspects), faults);
        }
        self.root_type = aspects;
    }

    fn settle_declaration(&mut self, node: Node, is_map: bool, faults: &mut Faults) -> Node {
        if !node.is_container() {
            return node;
        }
        let node = self.settle_keys(node, is_map, faults);
        let is_word = |it: &Node| self.knowledge.text_of(it).is_some_and(|text| same(text, "map"));
        let declares_map = self.children(&node).iter().any(|it| same(self.flat().key(it.key), "type") && is_word(it));
        self.change_children(node, |drafts, child| {
            let is_map = declares_map && same(drafts.flat().key(child.key), "default");
            drafts.settle_declaration(child, is_map, faults)
        });
        node
    }

    fn settle_value(&mut self, node: Node, ty: Option<&Type>, faults: &mut Faults) -> Node {
        let node = self.settle_keys(node, ty.is_some_and(|ty| matches!(ty.form, Form::Map(_))), faults);
        self.settle_children(node, ty, faults);
        node
    }

    fn settle_children(&mut self, node: Node, ty: Option<&Type>, faults: &mut Faults) {
        let item_type = ty.and_then(Type::items);
        self.change_children(node, |drafts, child| match node.tag {
            tag::LIST => drafts.settle_value(child, item_type, faults),
            tag::OPERATORS if Action::of(&child) == Action::Patch => drafts.change_children(child, |drafts, rule| {
                drafts.change_children(rule, |drafts, part| drafts.settle_value(part, item_type, faults))
            }),
            tag::OPERATORS => drafts.settle_value(child, ty, faults),
            _ => drafts.settle_value(child, ty.and_then(|ty| ty.inner(drafts.flat().name_of(child.key))), faults),
        });
    }

    fn change_children(&mut self, node: Node, mut change: impl FnMut(&mut Self, Node) -> Node) -> Node {
        let arena = usize::from(node.arena());
        for index in if node.is_container() { node.children() } else { 0..0 } {
            self.arenas[arena][index] = change(self, self.arenas[arena][index]);
        }
        node
    }

    /// In a map, notes the names that have several spellings. In any other object, the last value wins at the position
    /// of the first.
    fn settle_keys(&mut self, node: Node, is_map: bool, faults: &mut Faults) -> Node {
        if !matches!(node.tag, tag::OBJECT | tag::PATCH) {
            return node;
        }
        let (flat, nodes) = (&self.knowledge.flat, &mut self.arenas[usize::from(node.arena())]);
        let (mut places, mut end) = (HashMap::default(), node.children().start);
        for index in node.children() {
            let child = nodes[index];
            let place = *places.entry(flat.name_of(child.key)).or_insert(end);
            if place < end && !is_map {
                faults.repeated_key(flat.key(child.key), &nodes[place], &child);
                nodes[place] = Node { key: nodes[place].key, ..child };
                continue;
            }
            self.case_sensitive.extend((place < end).then_some(flat.name_of(child.key)));
            (nodes[end], end) = (child, end + 1);
        }
        Node { data: Node::pack(node.arena(), node.children().start..end), ..node }
    }
}
