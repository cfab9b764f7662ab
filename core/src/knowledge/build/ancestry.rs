//! The parents and concepts of each being, and an order that has parents first.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::batch::directive;
use super::beings::{Being, BeingTable, Parent};
use super::drafts::Drafts;
use super::faults::Faults;
use super::manifest::Policy;
use super::{Budget, describe_cycle};
use crate::base::Result;
use crate::knowledge::Action;
use crate::knowledge::flat::{Flat, Node, Span, by_id, tag};
use crate::knowledge::index::{GROUP, fetch_ahead};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Waiting,
    /// Being visited, at this depth of the search.
    Open(u32),
    Done,
}

struct Walk {
    /// The stack of a depth-first search, from a child up to an ancestor. Each entry has the next parent to visit.
    path: Vec<(usize, usize)>,
    visits: Vec<Visit>,
}

/// The nodes that name beings in a directive: the node itself, or the items of a list.
pub fn names_in<'a>(drafts: &'a Drafts<'_>, node: &'a Node) -> &'a [Node] {
    match node.tag {
        tag::NULL => &[],
        tag::LIST => drafts.children(node),
        _ => std::slice::from_ref(node),
    }
}

/// The being's name in a node. A whole number is accepted, since it is a valid key too.
pub fn name_in<'a>(flat: &'a Flat, node: &Node, faults: &mut Faults) -> Option<Cow<'a, str>> {
    match node.tag {
        tag::TEXT | tag::LINK => Some(flat.text(node.span()).into()),
        tag::INT => Some((node.data as i64).to_string().into()),
        _ => {
            faults.error("bad-directive", node.at, "expected the name of a being, or a list of names".to_owned());
            None
        }
    }
}

impl BeingTable {
    /// Resolves each being's parents and concepts from the directives of its entries.
    pub fn trace(&mut self, drafts: &mut Drafts<'_>, budget: &Budget, faults: &mut Faults) -> Result<()> {
        let count = self.beings.len();
        let names_parent = |node: &Node| node.action == directive::INHERITS && node.tag == tag::TEXT;
        let mut parent_names = vec![Vec::new(); drafts.arenas.len()];
        for directives in drafts.entries.iter().map(|entry| Node::new(tag::LIST, entry.directives, 0)) {
            let nodes = directives.children().zip(drafts.children(&directives)).filter(|(_, node)| names_parent(node));
            parent_names[usize::from(directives.arena())].extend(nodes.map(|(index, _)| index as u32));
        }
        let (text, name_of) = (&drafts.knowledge.flat.text, |id| by_id(&self.names, id).copied());
        super::drafts::link_names(&mut drafts.arenas, &parent_names, |names| {
            self.index.find_group(text, names, name_of)
        });

        self.is_parent = vec![false; count];
        (0..count).for_each(|being| self.read_directives(drafts, being, faults));
        let (mut walk, mut changes) = (Walk { path: Vec::new(), visits: vec![Visit::Waiting; count] }, Vec::new());
        for first in 0..count {
            if first.is_multiple_of(GROUP) {
                let parents = || self.parents_of(first..count.min(first + GROUP));
                fetch_ahead(
                    parents().map(|it| self.beings[it].concepts.len ^ u32::from(walk.visits[it] == Visit::Done)),
                );
                fetch_ahead(
                    parents().filter_map(|it| self.concepts.get(self.beings[it].concepts.start as usize).copied()),
                );
            }
            walk.path.extend((walk.visits[first] == Visit::Waiting).then_some((first, 0)));
            while let Some(being) = self.next_with_parents_done(drafts.flat(), &mut walk, faults) {
                self.find_concepts(drafts, being, &mut changes, budget)?;
                self.parents_first.extend(self.is_parent[being].then_some(being));
            }
        }
        Ok(())
    }

    fn parents_of(&self, heirs: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        heirs.flat_map(|heir| &self.parents[self.beings[heir].parents.range()]).map(|parent| parent.being as usize)
    }

    /// The parents that a being inherits from, without any that would close a cycle.
    pub fn effective_parents(&self, being: usize) -> impl Iterator<Item = usize> {
        self.parents_of(std::iter::once(being)).filter(|&parent| self.beings[parent].is_resolved)
    }

    /// Adds some beings and all their ancestors to a set, and returns how many visits that took.
    pub fn add_ancestors(&self, beings: impl IntoIterator<Item = usize>, set: &mut HashSet<u32>) -> usize {
        let (mut waiting, mut visits) = (smallvec::SmallVec::<[usize; 16]>::from_iter(beings), 0);
        while let Some(being) = waiting.pop() {
            visits += 1;
            if set.insert(being as u32) {
                waiting.extend(self.parents_of(std::iter::once(being)));
            }
        }
        visits
    }

    /// Prefetches the values that these beings inherit, since their parents are scattered in memory.
    pub fn prefetch_inherited(&self, drafts: &Drafts<'_>, heirs: impl Iterator<Item = usize>) {
        const MOST_ASPECTS: usize = 8;
        let parents: smallvec::SmallVec<[usize; GROUP]> = self.parents_of(heirs).take(GROUP).collect();
        let roots: smallvec::SmallVec<[u64; GROUP]> = parents.iter().map(|&it| self.beings[it].resolved).collect();
        let aspects = |&root: &u64| drafts.children(&Node::new(tag::OBJECT, root, 0)).iter().take(MOST_ASPECTS);
        fetch_ahead(roots.iter().flat_map(aspects).map(|aspect| aspect.at));
        let holders = roots.iter().flat_map(aspects).filter(|aspect| aspect.is_container());
        fetch_ahead(holders.filter_map(|aspect| Some(drafts.children(aspect).first()?.at)));
    }

    fn read_directives(&mut self, drafts: &Drafts<'_>, being: usize, faults: &mut Faults) {
        let (start, mut last_given) = (self.parents.len(), None);
        for index in 0..self.live_turns(being).len() {
            let turn = self.live_turns(being)[index];
            let entry = &drafts.entries[turn.entry as usize];
            for node in drafts.directives(entry) {
                match (node.action, node.tag) {
                    (directive::ABSTRACT, tag::BOOL | tag::NULL) => self.beings[being].is_abstract = node.data != 0,
                    (directive::ABSTRACT, _) => {
                        faults.error("bad-directive", node.at, "`$abstract` takes true or false".to_owned());
                    }
                    (directive::INHERITS, _) => {
                        let before: Vec<u32> = self.parents[start..].iter().map(|parent| parent.being).collect();
                        let mut lineage = ParentEditor { drafts, faults, being, start, has_earlier: index > 0 };
                        lineage.change(self, node, turn.policy);
                        let kept = self.parents[start..].iter().take(before.len()).map(|parent| parent.being);
                        let earlier = last_given.replace((entry, node.key_at()));
                        if let Some(earlier) = earlier.filter(|_| node.tag != tag::OPERATORS && kept.ne(before)) {
                            drafts.warn_of_clash("$inherits", earlier, (entry, node.key_at()), faults);
                        }
                    }
                    _ => {}
                }
            }
        }
        self.beings[being].parents = Span::of(start..self.parents.len());
        for parent in &self.parents[start..] {
            self.is_parent[parent.being as usize] = true;
        }
    }

    /// Continues the depth-first search from the end of `path`, and pops the first being whose parents are all done.
    fn next_with_parents_done(
        &mut self,
        flat: &Flat,
        Walk { path, visits }: &mut Walk,
        faults: &mut Faults,
    ) -> Option<usize> {
        loop {
            let (being, next) = path.last_mut().map(|(being, next)| (*being, std::mem::replace(next, *next + 1)))?;
            visits[being] = Visit::Open(path.len() as u32 - 1);
            let Some(&parent) = self.parents[self.beings[being].parents.range()].get(next) else {
                visits[being] = Visit::Done;
                path.pop();
                return Some(being);
            };
            match visits[parent.being as usize] {
                Visit::Waiting => path.push((parent.being as usize, 0)),
                Visit::Done => {}
                Visit::Open(depth) => {
                    self.beings[being].is_orphan = true;
                    let others = path[depth as usize..path.len() - 1].iter().map(|step| step.0);
                    let cycle =
                        describe_cycle(std::iter::once(being).chain(others).map(|member| self.name(flat, member)));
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
        let parents = &self.parents[self.beings[being].parents.range()];
        self.beings[being].roots = u32::from(parents.is_empty()) << (being % 32);
        for parent in parents {
            let Being { concepts, is_orphan, has_left, roots, .. } = self.beings[parent.being as usize];
            changes.extend(self.concepts[concepts.range()].iter().map(|&concept| (concept, true)));
            let heir = &mut self.beings[being];
            (heir.is_orphan, heir.has_left) = (heir.is_orphan | is_orphan, heir.has_left | has_left);
            heir.roots |= roots;
            budget.require(concepts.len as usize)?;
        }
        if parents.len() > 1 && self.beings[being].has_left {
            self.leave_with_ancestors(drafts, being, changes, budget)?;
        }
        changes.extend(self.own_concepts(drafts, being));
        self.beings[being].has_left |= changes.iter().any(|change| !change.1);
        changes.sort_by_key(|change| change.0);
        let start = self.concepts.len();
        let lasts = changes.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last);
        self.concepts.extend(lasts.filter(|change| change.1).map(|change| change.0));
        self.beings[being].concepts = Span::of(start..self.concepts.len());
        Ok(())
    }

    /// The concepts that a being's own entries name, in order, each with whether it is joined or left.
    fn own_concepts(&self, drafts: &Drafts<'_>, being: usize) -> impl Iterator<Item = (u32, bool)> {
        let own =
            self.live_turns(being).iter().flat_map(|turn| drafts.directives(&drafts.entries[turn.entry as usize]));
        let own = own.filter(|node| node.action == directive::CONCEPT);
        own.map(|node| (drafts.flat().name_of(node.key), node.tag != tag::NULL))
    }

    /// A concept that one parent has left does not come back through another that has it from the same ancestor.
    fn leave_with_ancestors(
        &self,
        drafts: &Drafts<'_>,
        being: usize,
        changes: &mut Vec<(u32, bool)>,
        budget: &Budget,
    ) -> Result<()> {
        let mut ancestors = HashSet::default();
        budget.require(self.add_ancestors(self.parents_of(std::iter::once(being)), &mut ancestors) / 2)?;
        // By concept and ancestor: whether that ancestor ends up in the concept.
        let mut joins = BTreeMap::new();
        for ancestor in ancestors {
            joins.extend(
                self.own_concepts(drafts, ancestor as usize).map(|(concept, joins)| ((concept, ancestor), joins)),
            );
        }
        let joins: Vec<_> = joins.into_iter().collect();
        for mentions in joins.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (leavers, mut undone) = (mentions.iter().filter(|it| !it.1), HashSet::default());
            budget.require(mentions.len() + self.add_ancestors(leavers.map(|it| it.0.1 as usize), &mut undone) / 2)?;
            if mentions.iter().all(|it| undone.contains(&it.0.1)) {
                changes.push((mentions[0].0.0, false));
            }
        }
        Ok(())
    }
}

/// Edits the parents of the current being, which are [`BeingTable::parents`] from `start` on.
struct ParentEditor<'a> {
    drafts: &'a Drafts<'a>,
    faults: &'a mut Faults,
    being: usize,
    start: usize,
    has_earlier: bool,
}

impl ParentEditor<'_> {
    fn change(&mut self, being_table: &mut BeingTable, node: &Node, policy: Policy) {
        if node.tag != tag::OPERATORS {
            let keeps = policy == Policy::FieldPatch && node.tag == tag::LIST;
            let earlier = if keeps { Vec::new() } else { being_table.parents.split_off(self.start) };
            return self.add(being_table, node, earlier);
        }
        for operator in self.drafts.children(node) {
            if operator.action == Action::Append as u8 {
                self.add(being_table, operator, Vec::new());
            } else if operator.action == Action::Remove as u8 {
                self.remove(being_table, operator);
            } else {
                let message = "`$inherits` takes only the operators `$append` and `$remove`".to_owned();
                self.faults.error("bad-operator", operator.key_at(), message);
            }
        }
    }

    fn remove(&mut self, being_table: &mut BeingTable, list: &Node) {
        let earlier = being_table.parents.split_off(self.start);
        let present: HashSet<usize> = earlier.iter().map(|parent| parent.being as usize).collect();
        let mut gone = HashSet::default();
        for node in names_in(self.drafts, list) {
            match self.find(being_table, node) {
                Some(Ok(parent)) if present.contains(&parent) => _ = gone.insert(parent),
                Some(_) if !self.drafts.is_incomplete && !being_table.beings[self.being].is_orphan => {
                    let heir = being_table.name(self.drafts.flat(), self.being);
                    self.faults.warning(
                        "no-match",
                        node.at,
                        format!("`{heir}` has no such parent, so `$remove` does nothing"),
                    );
                }
                _ => {}
            }
        }
        being_table.parents.extend(earlier.into_iter().filter(|parent| !gone.contains(&(parent.being as usize))));
    }

    /// The being that a node names, or the name if there is no such being. `None` if the node is not a name.
    fn find(&mut self, being_table: &BeingTable, node: &Node) -> Option<Result<usize, String>> {
        let name = match node.tag {
            tag::REF if being_table.exists[node.data as usize - 1] => return Some(Ok(node.data as usize - 1)),
            tag::REF => being_table.name(self.drafts.flat(), node.data as usize - 1).into(),
            _ => name_in(self.drafts.flat(), node, self.faults)?,
        };
        Some(being_table.find_or_renamed(self.drafts.flat(), &name).ok_or_else(|| name.into_owned()))
    }

    /// Adds the parents in `list`. The being's own name there stands for its `earlier` parents.
    fn add(&mut self, being_table: &mut BeingTable, list: &Node, mut earlier: Vec<Parent>) {
        for node in names_in(self.drafts, list) {
            let Some(found) = self.find(being_table, node) else { continue };
            match found {
                Ok(parent) if parent == self.being && self.has_earlier => being_table.parents.append(&mut earlier),
                Ok(parent) if parent != self.being && being_table.exists[parent] => {
                    being_table.parents.push(Parent { being: parent as u32, at: node.at });
                }
                _ => {
                    being_table.beings[self.being].is_orphan = true;
                    if !self.drafts.is_incomplete {
                        self.report_missing(being_table, found, node.at);
                    }
                }
            }
        }
    }

    fn report_missing(&mut self, being_table: &BeingTable, found: Result<usize, String>, at: u32) {
        let heir = being_table.name(self.drafts.flat(), self.being);
        let name = found.as_ref().map_or_else(String::as_str, |&parent| being_table.name(self.drafts.flat(), parent));
        let message = |why| format!("`{heir}` inherits from `{name}`, {why}");
        match found.as_ref().ok().and_then(|&parent| Some((parent, being_table.all_turns(parent).last()?))) {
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
