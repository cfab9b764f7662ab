//! `$remove` and `$$patch`, which select the items of a list by content.

use std::borrow::Cow;

use foldhash::HashMap;

use super::merge::Merger;
use crate::base::names::fold;
use crate::knowledge::content::encode_text;
use crate::knowledge::flat::{Node, tag};
use crate::knowledge::limits::SPARE_VALUES;
use crate::knowledge::{Action, Form, Type};

impl<'a> Merger<'a> {
    /// Takes out every item that equals one of the operator's.
    pub fn remove(&mut self, list: &Node, operator: &Node, key: u32, ty: Option<&Type>) -> Node {
        let (unwanted, ty) = (self.drafts.children(operator), ty.and_then(Type::items));
        // For each unwanted item, whether it matched anything.
        let mut identities: HashMap<_, _> = unwanted.iter().map(|item| (self.identity(item, ty), false)).collect();
        let mut names: HashMap<_, _> = unwanted.iter().filter_map(|item| Some((self.as_name(item)?, false))).collect();
        let mut shorter = self.succeed(list, operator, Action::Remove);
        let open = self.make_mut(&mut shorter);
        let mut items = std::mem::take(&mut self.scratch.open[open].nodes);
        self.scratch.work += items.len();
        items.retain(|item| {
            let by_name = self.as_name(item).and_then(|(is_text, name)| names.get_mut(&(!is_text, name)));
            let found = [by_name, identities.get_mut(&self.identity(item, ty))];
            found.into_iter().flatten().map(|has_matched| *has_matched = true).count() == 0
        });
        self.scratch.open[open].nodes = items;
        for item in unwanted {
            if !identities[&self.identity(item, ty)] && !self.as_name(item).is_some_and(|name| names[&name]) {
                let advice = match item.tag {
                    tag::OBJECT => "; write all of the item's fields, or use `$$patch` with `\"set\": null`",
                    _ => "",
                };
                self.warn_of_no_match(item, key, &format!("equals this, so `$remove` does nothing{advice}"));
            }
        }
        shorter
    }

    /// Merges each rule's `set` into the items that match its `where`.
    pub fn patch(&mut self, list: &Node, rules: &Node, key: u32, ty: Option<&Type>) -> Result<Node, String> {
        let (drafts, ty) = (self.drafts, ty.and_then(Type::items));
        let mut patched = self.succeed(list, rules, Action::Patch);
        let open = self.make_mut(&mut patched);
        for rule in drafts.children(rules) {
            let [pattern, change] = drafts.children(rule) else { continue };
            let mut items = std::mem::take(&mut self.scratch.open[open].nodes);
            let (was_patching, mut has_matched) = (std::mem::replace(&mut self.is_patching, true), false);
            items.retain_mut(|item| {
                if self.searched > SPARE_VALUES || !self.matches(Some(item), pattern, ty) {
                    return true;
                }
                has_matched = true;
                *item = Node { key: 0, ..self.merged(Some(*item), &Node { key, ..*change }, || ty) };
                change.tag != tag::NULL
            });
            (self.scratch.open[open].nodes, self.is_patching) = (items, was_patching);
            if self.searched > SPARE_VALUES {
                return Err(format!("it compares more than the limit of {SPARE_VALUES} values"));
            } else if !has_matched {
                self.warn_of_no_match(pattern, key, "matches this, so `$$patch` does nothing");
            }
        }
        Ok(patched)
    }

    fn warn_of_no_match(&mut self, wanted: &Node, list: u32, predicate: &str) {
        if !self.is_lenient {
            let message = format!("no item of `{}` {predicate}", self.drafts.flat().key(list));
            self.scratch.faults.warning("no-match", wanted.at, message);
        }
    }

    /// An object matches by the fields that it writes, `null` matches what is missing, and the rest must be equal.
    fn matches(&mut self, value: Option<&Node>, pattern: &Node, ty: Option<&Type>) -> bool {
        self.searched += 1;
        let Some(value) = value.filter(|value| value.tag != tag::NULL) else { return pattern.tag == tag::NULL };
        if pattern.tag != tag::OBJECT {
            self.searched += if value.is_container() { self.scratch.children(self.drafts, value).len() } else { 0 };
            let names = self.as_name(value).zip(self.as_name(pattern));
            return names.is_some_and(|(a, b)| a.0 != b.0 && a.1 == b.1)
                || self.identity(value, ty) == self.identity(pattern, ty);
        }
        let (drafts, is_struct) = (self.drafts, ty.is_some_and(|ty| matches!(ty.form, Form::Struct(_))));
        drafts.children(pattern).iter().all(|wanted| {
            if value.tag != tag::OBJECT {
                return false;
            }
            let name = drafts.flat().name_of(wanted.key);
            let fields = self.scratch.children(drafts, value);
            let named = || fields.iter().filter(|field| drafts.flat().name_of(field.key) == name);
            let field = named().find(|field| field.key == wanted.key).or_else(|| named().next()).copied();
            self.searched += fields.len() / 16;
            let ty = ty.and_then(|ty| ty.inner(name));
            let field = field.filter(|field| field.tag != tag::NULL);
            self.matches(field.or_else(|| self.default_value(ty.filter(|_| is_struct)?)).as_ref(), wanted, ty)
        })
    }

    /// Whether a node is text and not a reference, and the being that it names. A reference is shown as its name, so
    /// each matches the other.
    fn as_name(&self, node: &Node) -> Option<(bool, Cow<'a, str>)> {
        Some((node.tag == tag::TEXT, self.present_name(self.drafts.knowledge.text_of(node)?)))
    }

    /// A being's current name, folded, given any name that it has had.
    fn present_name(&self, name: &'a str) -> Cow<'a, str> {
        let knowledge = &self.drafts.knowledge;
        let being = (!knowledge.flat.renames.is_empty()).then(|| knowledge.find_being_or_renamed(name)).flatten();
        fold(being.and_then(|being| knowledge.being_name(being)).unwrap_or(name))
    }

    /// The default for a missing field of a struct, if any.
    fn default_value(&self, ty: &Type) -> Option<Node> {
        let default = ty.default.map(|id| self.drafts.arenas[0][id.0 as usize - 1]);
        default.or_else(|| ty.fills_gap().then(|| Node::new(tag::OBJECT, 0, 0)))
    }

    /// A canonical encoding: values that mean the same give the same bytes.
    pub fn identity(&self, node: &Node, ty: Option<&Type>) -> Vec<u8> {
        let (knowledge, form) = (&self.drafts.knowledge, ty.map_or(&Form::Any, |ty| &ty.form));
        if let Some(fixed) = matches!(form, Form::Fixed(_)).then(|| knowledge.exact_fixed(node)).flatten() {
            return [&[tag::FIXED][..], &fixed.to_bits().to_le_bytes()].concat();
        } else if let Some(whole) = node.as_int() {
            return [&[tag::INT][..], &whole.to_le_bytes()].concat();
        }
        let mut bytes = vec![node.tag];
        if let Some(text) = knowledge.text_of(node) {
            let (tag, text) = match (node.tag, form) {
                (tag::TEXT, Form::Enum(_)) => (tag::LINK, fold(text)),
                (tag::TEXT, Form::Ref(_)) | (tag::LINK | tag::REF, _) => (tag::LINK, self.present_name(text)),
                _ => (tag::TEXT, text.into()),
            };
            bytes[0] = tag;
            encode_text(&text, &mut bytes);
        } else if node.is_container() {
            let mut children: Vec<&Node> = self.scratch.children(self.drafts, node).iter().collect();
            if node.tag != tag::LIST {
                children.retain(|child| child.tag != tag::NULL);
                children.sort_by_key(|child| (knowledge.flat.name_of(child.key), child.key));
            }
            for child in children {
                let name = knowledge.flat.name_of(child.key);
                let inner = ty.and_then(|ty| ty.items().or_else(|| ty.inner(name)));
                let identity = self.identity(child, inner);
                let default_value =
                    inner.filter(|_| matches!(form, Form::Struct(_))).and_then(|inner| self.default_value(inner));
                if default_value.is_none_or(|default_value| self.identity(&default_value, inner) != identity) {
                    bytes.extend(name.to_le_bytes().into_iter().chain(identity));
                }
            }
            // A terminator, since no name has this id.
            bytes.extend(u32::MAX.to_le_bytes());
        } else {
            bytes.extend(node.data.to_le_bytes());
        }
        bytes
    }
}
