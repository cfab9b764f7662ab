//! Writes a merged being in its final form: linked, checked against the schema, and with its defaults.
//!
//! Nodes that are reached through keys alone come first, and the items of lists after them. The length of a list then
//! moves no field, so beings with the same keys can share one table of offsets.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Budget;
use super::drafts::Drafts;
use super::faults::Faults;
use super::merge::Scratch;
use crate::base::BeingId;
use crate::base::names::NameTable;
use crate::knowledge::flat::{Node, Span, tag};
use crate::knowledge::{Action, Form, Members, Type};

/// The beings that one parallel job emits. Indexes count from the job's first node.
#[derive(Default)]
pub struct Output {
    pub nodes: Vec<Node>,
    /// For each being, the nodes that are reached through keys alone.
    pub bodies: Vec<Span>,
    /// Each object from which a key was removed, with the `null` that removed it.
    pub removals: Vec<(u32, Node)>,
    /// Nodes that hold an enum's value in another spelling, and the schema's.
    pub respellings: Vec<(usize, String)>,
    pub faults: Faults,
    /// Values made that have not yet been charged to the budget.
    pub work: usize,
    lists: Vec<usize>,
}

pub struct Emitter<'a> {
    drafts: &'a Drafts<'a>,
    scratch: &'a Scratch,
    out: &'a mut Output,
    budget: &'a Budget,
    root: usize,
    /// The declared type of each node from the root on, as far as any has one.
    types: smallvec::SmallVec<[Option<&'a Type>; 32]>,
    being: Option<&'a str>,
    /// Whether the being is in the result. For an abstract one, references and ranges are checked in its children
    /// instead.
    is_final: bool,
    /// How many of the lists that were met have their items written.
    lists_done: usize,
}

impl<'a> Emitter<'a> {
    pub fn new(drafts: &'a Drafts<'a>, scratch: &'a Scratch, out: &'a mut Output, budget: &'a Budget) -> Self {
        let (root, types) = (out.nodes.len(), Default::default());
        Self { drafts, scratch, out, budget, root, types, being: None, is_final: false, lists_done: 0 }
    }

    /// Writes a value as it is.
    pub fn copy(mut self, root: Node) {
        self.out.nodes.push(root);
        self.expand_from(self.root);
    }

    /// Writes a being. One without an id is abstract, and only checked.
    pub fn being(mut self, root: Node, id: BeingId, name: &'a str) {
        (self.being, self.is_final) = (Some(name), id != BeingId::NONE);
        self.out.nodes.push(root);
        self.expand_object(self.root, Some(&self.drafts.root_type));
        self.give_aspects(id);
        let keyed = self.expand_from(self.root + 1);
        if self.is_final {
            self.out.bodies.push(Span::of(self.root..keyed));
        } else {
            self.discard();
        }
    }

    /// Checks every default, since one that no being takes yet is still wrong.
    pub fn check_defaults(&mut self, ty: &'a Type) {
        self.is_final = true;
        if let Some(default) = self.default_of(ty) {
            self.push(default, Some(ty));
            self.expand_from(self.root);
            self.discard();
        }
        match &ty.form {
            Form::List(inner) | Form::Map(inner) => self.check_defaults(inner),
            Form::Struct(members) => members.as_slice().iter().for_each(|member| self.check_defaults(&member.ty)),
            _ => {}
        }
    }

    fn discard(&mut self) {
        let Output { nodes, removals, respellings, .. } = self.out;
        nodes.truncate(self.root);
        while removals.pop_if(|removal| removal.0 as usize >= self.root).is_some() {}
        while respellings.pop_if(|respelling| respelling.0 >= self.root).is_some() {}
        self.types.clear();
    }

    #[inline]
    fn push(&mut self, node: Node, ty: Option<&'a Type>) {
        if ty.is_some() {
            self.types.resize(self.out.nodes.len() - self.root, None);
            self.types.push(ty);
        }
        self.out.nodes.push(node);
    }

    #[inline]
    fn type_at(&self, index: usize) -> Option<&'a Type> {
        self.types.get(index - self.root).copied().flatten()
    }

    /// Finishes each node from `index` on, and the children that this adds. Returns the end of those reached through
    /// keys alone.
    fn expand_from(&mut self, mut index: usize) -> usize {
        let mut keyed_end = None;
        self.lists_done = 0;
        self.out.lists.clear();
        loop {
            while index < self.out.nodes.len() {
                let ty = self.type_at(index).filter(|ty| self.conform(index, ty));
                match self.out.nodes[index].tag {
                    tag::OBJECT if self.budget.allows(&mut self.out.work) => self.expand_object(index, ty),
                    tag::LIST => self.out.lists.push(index),
                    tag::LINK if self.is_final => self.link(index, ty),
                    tag::REF if self.is_final => self.check_target(index, ty),
                    _ => {}
                }
                index += 1;
            }
            let keyed_end = *keyed_end.get_or_insert(index);
            let Some(&list) = self.out.lists.get(self.lists_done).filter(|_| self.budget.allows(&mut self.out.work))
            else {
                return keyed_end;
            };
            self.lists_done += 1;
            self.expand_list(list);
        }
    }

    fn expand_list(&mut self, index: usize) {
        let item_type = self.type_at(index).and_then(Type::items);
        let start = self.out.nodes.len();
        for &item in self.scratch.children(self.drafts, &self.out.nodes[index]) {
            self.push(item, item_type);
        }
        self.close(index, start);
    }

    #[inline]
    fn close(&mut self, index: usize, start: usize) {
        self.out.work += self.out.nodes.len() - start;
        self.out.nodes[index].data = Node::pack(0, start..self.out.nodes.len());
    }

    #[inline]
    fn expand_object(&mut self, index: usize, ty: Option<&'a Type>) {
        let children = self.scratch.children(self.drafts, &self.out.nodes[index]);
        let start = self.out.nodes.len();
        let is_being = index == self.root && self.being.is_some();
        match ty.map(|ty| &ty.form) {
            Some(Form::Struct(members)) if !is_being => self.expand_struct(index, children, members),
            form => {
                if !self.drafts.path_heads.is_empty() && self.being.is_some() && matches!(form, None | Some(Form::Any))
                {
                    self.drafts.warn_of_path_fields(children, &mut self.out.faults);
                }
                for &child in children {
                    match form {
                        _ if child.tag == tag::NULL => self.out.removals.push((index as u32, child)),
                        Some(Form::Map(values)) => self.push(child, Some(values)),
                        Some(Form::Struct(aspects)) => match aspects.position(self.drafts.flat().name_of(child.key)) {
                            Some(known) => {
                                let aspect = &aspects.as_slice()[known];
                                self.push(Node { key: aspect.key, ..child }, Some(&aspect.ty));
                            }
                            None => self.out.nodes.push(child),
                        },
                        _ => self.out.nodes.push(child),
                    }
                }
            }
        }
        self.close(index, start);
    }

    /// Writes a struct's fields in the schema's order.
    fn expand_struct(&mut self, index: usize, children: &[Node], members: &'a Members) {
        let mut given: smallvec::SmallVec<[Option<&Node>; 16]> = smallvec::smallvec![None; members.as_slice().len()];
        self.out.work += given.len() / 8;
        for child in children {
            match members.position(self.drafts.flat().name_of(child.key)) {
                Some(position) => given[position] = Some(child),
                None => self.report_unknown_field(index, child, members),
            }
        }
        for (member, given) in members.as_slice().iter().zip(given) {
            if let Some(&removal) = given.filter(|node| node.tag == tag::NULL) {
                self.out.removals.push((index as u32, removal));
            }
            let value = given.copied().filter(|node| node.tag != tag::NULL);
            if let Some(value) = value.or_else(|| self.default_value(&member.ty, self.out.nodes[index].at)) {
                self.push(Node { key: member.key, ..value }, Some(&member.ty));
            }
        }
    }

    fn default_of(&self, ty: &Type) -> Option<Node> {
        let default = self.drafts.arenas[0][ty.default?.0 as usize - 1];
        Some(Node { action: Action::Default as u8, earlier: 0, ..default })
    }

    /// The default for a missing value, if its type has one.
    fn default_value(&self, ty: &Type, at: u32) -> Option<Node> {
        let empty = || Node { action: Action::Default as u8, ..Node::new(tag::OBJECT, 0, at) };
        self.default_of(ty).or_else(|| ty.fills_gap().then(empty))
    }

    /// Adds the aspects that the being's concepts give, and that it lacks.
    fn give_aspects(&mut self, being: BeingId) {
        let (drafts, first) = (self.drafts, self.root + 1);
        let concepts = drafts.knowledge.concepts_of(being).iter();
        let mut given = concepts.filter_map(|it| drafts.given_aspects.get(it.0 as usize - 1)).flatten().peekable();
        if given.peek().is_none() {
            return;
        }
        let mut present: smallvec::SmallVec<[u32; 32]> = self.out.nodes[first..].iter().map(|node| node.key).collect();
        present.sort_unstable();
        let at = self.out.nodes[self.root].at;
        for aspect in given.map(|&index| &drafts.declared_aspects()[index]) {
            self.out.work += 1;
            let Err(position) = present.binary_search(&aspect.key) else { continue };
            present.insert(position, aspect.key);
            let empty = match aspect.ty.form {
                Form::Struct(_) | Form::Map(_) => Some(tag::OBJECT),
                Form::List(_) => Some(tag::LIST),
                _ => None,
            };
            let empty = empty.map(|tag| Node { action: Action::Default as u8, ..Node::new(tag, 0, at) });
            if let Some(value) = self.default_of(&aspect.ty).or(empty) {
                self.push(Node { key: aspect.key, ..value }, Some(&aspect.ty));
            }
        }
        self.out.nodes[self.root].data = Node::pack(0, first..self.out.nodes.len());
    }

    /// Converts a node to its declared type. Returns whether it is of that type.
    fn conform(&mut self, index: usize, ty: &Type) -> bool {
        let node = self.out.nodes[index];
        let converted = match (&ty.form, node.tag) {
            (Form::Int(range), _) => node.as_int().map(|it| (tag::INT, self.in_range(index, it, range) as u64)),
            (Form::Float(range), _) => {
                node.as_float().map(|it| (tag::FLOAT, self.in_range(index, it, range).to_bits()))
            }
            (Form::Fixed(range), _) => {
                let fixed = self.drafts.knowledge.exact_fixed(&node);
                fixed.map(|it| (tag::FIXED, self.in_range(index, it, range).to_bits() as u64))
            }
            (Form::Ref(_), tag::TEXT) => Some((tag::LINK, node.data)),
            (Form::Enum(values), tag::TEXT) => {
                self.choose(index, values);
                return true;
            }
            (Form::Any | Form::Unknown, _) | (Form::Bool, tag::BOOL) | (Form::Text, tag::TEXT) => {
                return true;
            }
            // A number or a bool is a formula too.
            (Form::Text, tag::BOOL | tag::INT | tag::FLOAT) if ty.logic.is_some() => return true,
            (Form::Ref(_) | Form::Text, tag::LINK | tag::REF) => return true,
            (Form::List(_), tag::LIST) | (Form::Map(_) | Form::Struct(_), tag::OBJECT) => return true,
            _ => None,
        };
        match converted {
            Some((tag, data)) => self.out.nodes[index] = Node { tag, data, ..node },
            None => self.report_wrong_type(index, &ty.form),
        }
        converted.is_some()
    }

    #[inline]
    fn in_range<T: PartialOrd + Display>(&mut self, index: usize, value: T, range: &RangeInclusive<T>) -> T {
        if !range.contains(&value) && self.is_final {
            let (side, bound) = if value < *range.start() { ("least", range.start()) } else { ("most", range.end()) };
            self.report("out-of-range", index, || format!("must be at {side} {bound}, but is {value}"));
        }
        value
    }

    fn choose(&mut self, index: usize, values: &NameTable) {
        const MOST_LISTED: usize = 12;
        let node = self.out.nodes[index];
        let written = self.drafts.flat().text(node.span());
        match values.find(written).and_then(|known| values.get(known)) {
            Some(spelling) if spelling == written => {}
            Some(spelling) => self.out.respellings.push((index, spelling.to_owned())),
            None if self.out.faults.has("unknown-value", node.at) => {}
            None => {
                let listed: Vec<_> =
                    values.iter().take(MOST_LISTED).chain((values.len() > MOST_LISTED).then_some("...")).collect();
                let found = self.drafts.knowledge.describe(&node);
                let message = format!("{} must be one of {}, but is {found}", self.subject(index), listed.join(", "));
                let near = self.out.faults.suggest(written, values.iter());
                self.out.faults.error("unknown-value", node.at, message).near(near);
            }
        }
    }

    fn link(&mut self, index: usize, ty: Option<&Type>) {
        let (knowledge, node) = (&self.drafts.knowledge, self.out.nodes[index]);
        let name = knowledge.flat.text(node.span());
        let Some(target) = knowledge.find_being_or_renamed(name) else {
            if !self.drafts.is_incomplete && !self.out.faults.has("dangling-ref", node.at) {
                let (subject, found) = (self.subject(index), knowledge.describe(&node));
                let message = format!("{subject} refers to {found}, but no such being exists, or it is abstract");
                self.out.faults.warning("dangling-ref", node.at, message).near_being(name);
            }
            return;
        };
        self.out.nodes[index] = Node { tag: tag::REF, data: target.0.into(), ..node };
        self.check_target(index, ty);
    }

    #[inline]
    fn check_target(&mut self, index: usize, ty: Option<&Type>) {
        let (knowledge, node) = (&self.drafts.knowledge, &mut self.out.nodes[index]);
        let target = BeingId(node.data as u32);
        match ty.map(|ty| &ty.form) {
            Some(Form::Text) => {
                (node.tag, node.data) = (tag::TEXT, knowledge.flat.beings[target.0 as usize - 1].name.to_bits());
            }
            Some(Form::Ref(Some(concept))) if !self.drafts.is_incomplete && !self.is_member(target, concept) => {
                let name = knowledge.being_name(target).unwrap_or_default();
                self.report("wrong-concept", index, || format!("must refer to a `{concept}`, and `{name}` is not one"));
            }
            _ => {}
        }
    }

    fn is_member(&self, being: BeingId, concept: &str) -> bool {
        let knowledge = &self.drafts.knowledge;
        knowledge.find_concept(concept).is_some_and(|concept| knowledge.is_member(being, concept))
    }

    #[cold]
    fn report_wrong_type(&mut self, index: usize, form: &Form) {
        let node = self.out.nodes[index];
        let found = if node.is_container() { node.kind().to_string() } else { self.drafts.knowledge.describe(&node) };
        let wanted = match form {
            Form::Int(_) if node.as_float().is_some_and(|it| it.fract() == 0.0) => {
                "a 64-bit whole number in plain digits"
            }
            Form::Int(_) => "a whole number",
            Form::Fixed(_) => "a number between -2147483648 and 2147483648",
            Form::Float(_) => "a number",
            Form::Bool => "true or false",
            Form::Ref(_) => "the name of a being",
            Form::List(_) => "a list",
            Form::Map(_) | Form::Struct(_) => "an object",
            _ => "text",
        };
        self.report("wrong-type", index, || {
            format!("is declared `{}` and must be {wanted}, but is {found}", form.name())
        });
    }

    #[cold]
    fn report_unknown_field(&mut self, object: usize, field: &Node, members: &Members) {
        if !self.out.faults.has("unknown-field", field.key_at()) {
            let name = self.drafts.flat().key(field.key);
            let near = self.out.faults.suggest(name, members.as_slice().iter().map(|member| member.name.as_str()));
            let message = format!("{} has no field `{name}`", self.subject(object));
            self.out.faults.error("unknown-field", field.key_at(), message).near(near);
        }
    }

    #[cold]
    fn report(&mut self, code: &'static str, index: usize, predicate: impl FnOnce() -> String) {
        let at = self.out.nodes[index].at;
        if !self.out.faults.has(code, at) {
            let message = format!("{} {}", self.subject(index), predicate());
            self.out.faults.error(code, at, message);
        }
    }

    /// How a message names a node: `Orc.Health.Max`.
    fn subject(&self, mut index: usize) -> String {
        // Finding a node's parent is a linear search, which is too slow for a huge being with many faults.
        const MOST_SEARCHED: usize = 2000;
        let Some(being) = self.being else { return "the default".to_owned() };
        let mut path = String::new();
        while index > self.root {
            let holds = |&it: &usize| {
                let node = &self.out.nodes[it];
                let is_waiting =
                    || node.tag == tag::LIST && self.out.lists[self.lists_done..].binary_search(&it).is_ok();
                node.is_container() && node.children().contains(&index) && !is_waiting()
            };
            let key = self.drafts.flat().key(self.out.nodes[index].key);
            let Some(holder) = (self.root..index).take(MOST_SEARCHED).find(holds) else {
                return format!("`{key}{path}` in `{being}`");
            };
            let holder_node = &self.out.nodes[holder];
            let is_item = holder_node.tag == tag::LIST;
            path.insert_str(
                0,
                &if is_item { format!("[{}]", index - holder_node.children().start) } else { format!(".{key}") },
            );
            index = holder;
        }
        format!("`{being}{path}`")
    }
}
