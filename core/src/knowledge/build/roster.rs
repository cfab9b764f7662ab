//! Which beings there are, and the entries, parents and concepts of each.

use foldhash::HashSet;

use super::batch::{Entry, directive};
use super::drafts::Drafts;
use super::faults::Faults;
use super::manifest::Policy;
use super::{Budget, describe_cycle};
use crate::base::names::{NameTable, same};
use crate::base::{BeingId, Result};
use crate::knowledge::Action;
use crate::knowledge::flat::{Flat, Named, Node, Rename, Span, tag};
use crate::knowledge::index::NameIndex;

/// An entry, and how it combines with the being's earlier ones.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub entry: u32,
    pub policy: Policy,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    Waiting,
    /// Its place on the path of the walk.
    Open(u32),
    Done,
}

#[derive(Clone, Default)]
pub struct Being {
    /// None, if it is abstract or removed.
    pub id: BeingId,
    /// What it passes on, if it is a parent.
    pub resolved: Option<Node>,
    /// Whether it lacks an ancestor, so that other things may seem to be missing too.
    pub is_orphan: bool,
    turns: Span,
    /// The turns that no removal or replacement discarded.
    live: Span,
    parents: Span,
    concepts: Span,
    is_abstract: bool,
    pub is_parent: bool,
    visit: Visit,
}

impl Being {
    pub fn exists(&self) -> bool {
        self.live.len > 0
    }
}

#[derive(Clone, Copy)]
struct Parent {
    being: u32,
    at: u32,
}

#[derive(Default)]
pub struct Roster {
    /// Numbered as `beings` is.
    pub names: NameTable,
    pub beings: Vec<Being>,
    /// The beings that are parents, each after its own.
    pub parents_first: Vec<usize>,
    turns: Vec<Turn>,
    parents: Vec<Parent>,
    /// The name numbers of each being's concepts, ascending.
    concepts: Vec<u32>,
}

/// The nodes that a directive names beings with: one, or a list.
fn names_in<'a>(drafts: &'a Drafts<'_>, node: &'a Node) -> &'a [Node] {
    match node.tag {
        tag::NULL => &[],
        tag::LIST => drafts.children(node),
        _ => std::slice::from_ref(node),
    }
}

/// The name that a node gives. A whole number will do, since it does as a key.
fn name_in<'a>(flat: &'a Flat, node: &Node, faults: &mut Faults) -> Option<std::borrow::Cow<'a, str>> {
    match node.tag {
        tag::TEXT | tag::LINK => Some(flat.text(node.span()).into()),
        tag::INT => Some((node.data as i64).to_string().into()),
        _ => {
            faults.error("bad-directive", node.at, "expected the name of a being, or a list of names".to_owned());
            None
        }
    }
}

impl Roster {
    pub fn all_turns(&self, being: usize) -> &[Turn] {
        &self.turns[self.beings[being].turns.range()]
    }

    pub fn live_turns(&self, being: usize) -> &[Turn] {
        &self.turns[self.beings[being].live.range()]
    }

    /// What each parent passes on. One that closes a cycle passes nothing.
    pub fn heritage(&self, being: usize) -> impl Iterator<Item = Node> {
        let parents = &self.parents[self.beings[being].parents.range()];
        parents.iter().filter_map(|parent| self.beings[parent.being as usize].resolved)
    }

    fn name(&self, being: usize) -> &str {
        self.names.get(being as u32).unwrap_or_default()
    }

    /// Sorts the entries by being, and settles what their directives say.
    pub fn gather(drafts: &Drafts<'_>, faults: &mut Faults) -> Self {
        let mut roster = Self { names: NameTable::with_capacity(drafts.entries.len()), ..Self::default() };
        let owner = |entry: &Entry| roster.names.intern(drafts.flat().text(entry.name)).0;
        let owners: Vec<u32> = drafts.entries.iter().map(owner).collect();
        roster.beings = vec![Being::default(); roster.names.len()];
        owners.iter().for_each(|&owner| roster.beings[owner as usize].turns.len += 1);
        let mut start = 0;
        for being in &mut roster.beings {
            (being.turns.start, start) = (start, start + std::mem::take(&mut being.turns.len));
        }
        roster.turns = vec![Turn::default(); owners.len()];
        for (index, &owner) in owners.iter().enumerate() {
            roster.add_turn(drafts, owner as usize, index, faults);
        }
        (0..roster.beings.len()).for_each(|being| roster.find_live_turns(drafts, being));
        (0..roster.beings.len()).for_each(|being| roster.read_directives(drafts, being, faults));
        roster
    }

    fn add_turn(&mut self, drafts: &Drafts<'_>, being: usize, index: usize, faults: &mut Faults) {
        let entry = &drafts.entries[index];
        let previous = self.all_turns(being).last().map(|turn| &drafts.entries[turn.entry as usize]);
        if let Some(previous) = previous.filter(|previous| previous.file == entry.file) {
            let outcome = if entry.is_keyed { "counts, not" } else { "is applied over" };
            let message = format!("`{}` is given twice; this one {outcome} the one at", self.name(being));
            faults.warning("duplicate-key", entry.extent.start, message).citing(previous.extent.start);
            self.beings[being].turns.len -= u32::from(entry.is_keyed);
        }
        let mut policy = drafts.sources[drafts.source_of(entry) as usize].policy;
        if matches!(policy, Policy::Overlay | Policy::Replace) {
            let inherits = drafts.directives(entry).iter().filter(|node| node.action == directive::INHERITS);
            let mut parents = inherits.flat_map(|node| names_in(drafts, node));
            if parents.any(|node| node.is_text() && same(drafts.flat().text(node.span()), self.name(being))) {
                policy = Policy::Patch;
            }
        }
        let turns = &mut self.beings[being].turns;
        self.turns[turns.range().end] = Turn { entry: index as u32, policy };
        turns.len += 1;
    }

    fn find_live_turns(&mut self, drafts: &Drafts<'_>, being: usize) {
        let all = self.beings[being].turns.range();
        let (mut first, mut source, mut first_of_source) = (all.start, None, all.start);
        for index in all.clone() {
            let entry = &drafts.entries[self.turns[index].entry as usize];
            if source.replace(drafts.source_of(entry)) != Some(drafts.source_of(entry)) {
                first_of_source = index;
            }
            if entry.body.tag == tag::NULL {
                first = index + 1;
            } else if self.turns[index].policy == Policy::Replace {
                first = first.max(first_of_source);
            }
        }
        self.beings[being].live = Span::of(first..all.end);
    }

    fn read_directives(&mut self, drafts: &Drafts<'_>, being: usize, faults: &mut Faults) {
        let (start, live) = (self.parents.len(), self.beings[being].live.range());
        for index in live.clone() {
            let turn = self.turns[index];
            for node in drafts.directives(&drafts.entries[turn.entry as usize]) {
                match (node.action, node.tag) {
                    (directive::ABSTRACT, tag::BOOL | tag::NULL) => self.beings[being].is_abstract = node.data != 0,
                    (directive::ABSTRACT, _) => {
                        faults.error("bad-directive", node.at, "`$abstract` takes true or false".to_owned());
                    }
                    (directive::INHERITS, _) => {
                        let mut lineage = Lineage { drafts, faults, being, start, has_earlier: index > live.start };
                        lineage.change(self, node, turn.policy);
                    }
                    _ => {}
                }
            }
        }
        self.beings[being].parents = Span::of(start..self.parents.len());
        for parent in &self.parents[start..] {
            self.beings[parent.being as usize].is_parent = true;
        }
    }

    /// Numbers the beings and concepts of the result, and enters them in the knowledge.
    pub fn admit(&mut self, drafts: &mut Drafts<'_>, budget: &Budget, faults: &mut Faults) -> Result<()> {
        let (mut path, mut changes) = (Vec::new(), Vec::new());
        for first in 0..self.beings.len() {
            path.extend((self.beings[first].visit == Visit::Waiting).then_some((first, 0)));
            while let Some(being) = self.next_with_parents_done(&mut path, faults) {
                self.find_concepts(drafts, being, &mut changes, budget)?;
                self.parents_first.extend(self.beings[being].is_parent.then_some(being));
            }
        }
        let mut records = Vec::with_capacity(self.beings.len());
        for index in 0..self.beings.len() {
            let being = &self.beings[index];
            if being.exists() && !being.is_abstract {
                if being.concepts.len == 0 && !being.is_orphan && !drafts.is_incomplete {
                    self.report_no_concept(drafts, index, faults);
                }
                let first = &drafts.entries[self.all_turns(index)[0].entry as usize];
                let is_first_spelling = drafts.flat().text(first.name) == self.name(index);
                let text = &mut drafts.knowledge.flat.text;
                let name = if is_first_spelling { first.name } else { Span::append(text, self.name(index)) };
                records.push(Named { name, related: being.concepts });
                self.beings[index].id = BeingId(records.len() as u32);
            }
        }
        let flat = &mut drafts.knowledge.flat;
        flat.being_index = NameIndex::new(records.iter().map(|record| (0, flat.text(record.name))));
        flat.beings = records;
        self.enter_concepts(drafts);
        self.enter_former_names(drafts, faults);
        Ok(())
    }

    /// Walks up from the end of `path` without recursion, and takes off the first being that needs no other.
    fn next_with_parents_done(&mut self, path: &mut Vec<(usize, usize)>, faults: &mut Faults) -> Option<usize> {
        loop {
            let (being, next) = path.last_mut().map(|(being, next)| (*being, std::mem::replace(next, *next + 1)))?;
            self.beings[being].visit = Visit::Open(path.len() as u32 - 1);
            let Some(&parent) = self.parents[self.beings[being].parents.range()].get(next) else {
                self.beings[being].visit = Visit::Done;
                path.pop();
                return Some(being);
            };
            match self.beings[parent.being as usize].visit {
                Visit::Waiting => path.push((parent.being as usize, 0)),
                Visit::Done => {}
                Visit::Open(depth) => {
                    self.beings[being].is_orphan = true;
                    let others = path[depth as usize..path.len() - 1].iter().map(|step| step.0);
                    let cycle = describe_cycle(std::iter::once(being).chain(others).map(|member| self.name(member)));
                    faults.error("inheritance-cycle", parent.at, format!("beings inherit from each other: {cycle}"));
                }
            }
        }
    }

    fn find_concepts(
        &mut self,
        drafts: &Drafts<'_>,
        being: usize,
        changes: &mut Vec<(u32, bool)>,
        budget: &Budget,
    ) -> Result<()> {
        changes.clear();
        for parent in &self.parents[self.beings[being].parents.range()] {
            let Being { concepts, is_orphan, .. } = self.beings[parent.being as usize];
            changes.extend(self.concepts[concepts.range()].iter().map(|&concept| (concept, true)));
            self.beings[being].is_orphan |= is_orphan;
            budget.spend(concepts.len as usize);
            budget.check()?;
        }
        let own =
            self.live_turns(being).iter().flat_map(|turn| drafts.directives(&drafts.entries[turn.entry as usize]));
        let own = own.filter(|node| node.action == directive::CONCEPT);
        changes.extend(own.map(|node| (drafts.flat().name_of(node.key), node.tag != tag::NULL)));
        changes.sort_by_key(|change| change.0);
        let start = self.concepts.len();
        let lasts = changes.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last);
        self.concepts.extend(lasts.filter(|change| change.1).map(|change| change.0));
        self.beings[being].concepts = Span::of(start..self.concepts.len());
        Ok(())
    }

    fn report_no_concept(&self, drafts: &Drafts<'_>, being: usize, faults: &mut Faults) {
        let at = drafts.entries[self.live_turns(being)[0].entry as usize].extent.start;
        let name = self.name(being);
        let message = format!("`{name}` has no concept; give it one, as in \"$Item\": {{}}, or make it `$abstract`");
        // A mod that misspells the being it patches ends up here.
        faults.error("no-concept", at, message).near_being(name);
    }

    /// Concepts are numbered as they are declared, and then as they are first joined.
    fn enter_concepts(&self, drafts: &mut Drafts<'_>) {
        let mut sizes = vec![0u32; drafts.table.names.len()];
        for being in &drafts.flat().beings {
            self.concepts[being.related.range()].iter().for_each(|&name| sizes[name as usize] += 1);
        }
        let flat = drafts.flat();
        let joins = drafts.entries.iter().flat_map(|entry| drafts.directives(entry));
        let joined = joins.filter(|node| node.action == directive::CONCEPT).map(|node| node.key);
        let joined = joined.filter(|&key| sizes[flat.name_of(key) as usize] > 0);
        let (mut ids, mut concepts, mut start) = (vec![0u32; sizes.len()], Vec::new(), 0);
        for key in drafts.declared_concepts.iter().map(|concept| concept.key).chain(joined) {
            let name = flat.name_of(key) as usize;
            if ids[name] == 0 {
                concepts.push(Named { name: flat.keys[key as usize].spelling, related: Span { start, len: 0 } });
                (ids[name], start) = (concepts.len() as u32, start + sizes[name]);
            }
        }
        drafts.given_aspects = drafts.declared_concepts.iter().map(|concept| concept.aspects.clone()).collect();
        let flat = &mut drafts.knowledge.flat;
        flat.members = vec![BeingId::NONE; start as usize];
        flat.memberships.reserve_exact(start as usize);
        for (id, being) in (1..).zip(&mut flat.beings) {
            let first = flat.memberships.len();
            flat.memberships.extend(self.concepts[being.related.range()].iter().map(|&name| ids[name as usize]));
            flat.memberships[first..].sort_unstable();
            being.related = Span::of(first..flat.memberships.len());
            for &concept in &flat.memberships[first..] {
                let members = &mut concepts[concept as usize - 1].related;
                flat.members[members.range().end] = BeingId(id);
                members.len += 1;
            }
        }
        flat.concept_index = NameIndex::new(concepts.iter().map(|concept| (0, flat.text(concept.name))));
        flat.concepts = concepts;
    }

    /// A former name outlives a mod that replaces the being, since saves still hold it.
    fn enter_former_names(&self, drafts: &mut Drafts<'_>, faults: &mut Faults) {
        let (mut names, mut heirs) = (NameTable::default(), Vec::new());
        for (index, being) in self.beings.iter().enumerate().filter(|(_, being)| being.id != BeingId::NONE) {
            let all =
                self.all_turns(index).iter().flat_map(|turn| drafts.directives(&drafts.entries[turn.entry as usize]));
            for node in all.filter(|it| it.action == directive::RENAMED_FROM).flat_map(|it| names_in(drafts, it)) {
                let Some(name) = name_in(drafts.flat(), node, faults) else { continue };
                match names.intern(&name) {
                    (_, true) => heirs.push((being.id, node.at)),
                    (known, _) if heirs[known as usize].0 == being.id => {}
                    (known, _) => {
                        let message = format!("two beings are renamed from `{name}`; saves will find the one at");
                        faults.warning("duplicate-rename", node.at, message).citing(heirs[known as usize].1);
                    }
                }
            }
        }
        let flat = &mut drafts.knowledge.flat;
        let rename = |(name, (being, _))| Rename { old_name: Span::append(&mut flat.text, name), being };
        flat.renames = names.iter().zip(heirs).map(rename).collect();
        flat.rename_index = NameIndex::new(names.iter().map(|name| (0, name)));
    }
}

/// Changes the parents of the being that is last in [`Roster::parents`], from `start` on.
struct Lineage<'a> {
    drafts: &'a Drafts<'a>,
    faults: &'a mut Faults,
    being: usize,
    start: usize,
    has_earlier: bool,
}

impl Lineage<'_> {
    fn change(&mut self, roster: &mut Roster, node: &Node, policy: Policy) {
        if node.tag != tag::OPERATORS {
            let keeps = policy == Policy::FieldPatch && node.tag == tag::LIST;
            let earlier = if keeps { Vec::new() } else { roster.parents.split_off(self.start) };
            return self.add(roster, node, earlier);
        }
        for operator in self.drafts.children(node) {
            if operator.action == Action::Append as u8 {
                self.add(roster, operator, Vec::new());
            } else {
                let names = names_in(self.drafts, operator).iter();
                let names = names.filter_map(|node| name_in(self.drafts.flat(), node, self.faults));
                let gone: HashSet<u32> = names.filter_map(|name| roster.names.find(&name)).collect();
                let earlier = roster.parents.split_off(self.start);
                roster.parents.extend(earlier.into_iter().filter(|parent| !gone.contains(&parent.being)));
            }
        }
    }

    /// The being's own name stands for its `earlier` parents.
    fn add(&mut self, roster: &mut Roster, list: &Node, mut earlier: Vec<Parent>) {
        for node in names_in(self.drafts, list) {
            let Some(name) = name_in(self.drafts.flat(), node, self.faults) else { continue };
            let found = roster.names.find(&name).map(|index| index as usize);
            match found {
                Some(parent) if parent == self.being && self.has_earlier => roster.parents.append(&mut earlier),
                Some(parent) if parent != self.being && roster.beings[parent].exists() => {
                    roster.parents.push(Parent { being: parent as u32, at: node.at });
                }
                _ => {
                    roster.beings[self.being].is_orphan = true;
                    if !self.drafts.is_incomplete {
                        self.report_missing(roster, &name, found, node.at);
                    }
                }
            }
        }
    }

    fn report_missing(&mut self, roster: &Roster, name: &str, found: Option<usize>, at: u32) {
        let heir = roster.name(self.being);
        let message = |why| format!("`{heir}` inherits from `{name}`, {why}");
        match found.and_then(|parent| Some((parent, roster.all_turns(parent).last()?))) {
            None => self.faults.error("missing-parent", at, message("which does not exist")).near_being(name),
            Some((parent, _)) if parent == self.being => {
                self.faults.error("missing-parent", at, message("itself, but there is no earlier one to patch"));
            }
            Some((_, removal)) => {
                let removal = self.drafts.entries[removal.entry as usize].extent.start;
                self.faults.error("missing-parent", at, message("which is removed at")).citing(removal);
            }
        }
    }
}
