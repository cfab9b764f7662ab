//! Finds conflicts between mods: a value that one writes and another overwrites, and a name that two define.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::beings::{BeingTable, MergeEntry};
use super::drafts::Drafts;
use super::faults::Faults;
use super::manifest::Policy;
use super::merge::{Merger, Scratch};
use super::order::OrderedSource;
use crate::knowledge::Action;
use crate::knowledge::flat::{ConflictRecord, Node, Span, tag};

#[derive(Clone, Copy)]
struct Write {
    source: u32,
    node: Node,
}

/// The transitive dependencies of each source.
struct DependencyClosure<'a> {
    sources: &'a [OrderedSource<'a>],
    direct: for<'s> fn(&'s OrderedSource<'a>) -> &'s [usize],
    /// A cache, filled on demand for each source.
    reached: HashMap<u32, Vec<bool>>,
}

impl DependencyClosure<'_> {
    fn builds_on(&mut self, later: u32, earlier: u32) -> bool {
        let reached = self.reached.entry(later).or_insert_with(|| {
            let mut reached = vec![false; later as usize + 1];
            reached[later as usize] = true;
            for source in (0..reached.len()).rev() {
                if reached[source] {
                    (self.direct)(&self.sources[source]).iter().for_each(|&foundation| reached[foundation] = true);
                }
            }
            reached
        });
        reached[earlier as usize]
    }
}

/// Warns where a mod defines a being that another mod added, without naming that mod in its manifest.
pub fn warn_of_shared_names(drafts: &Drafts<'_>, being_table: &BeingTable, faults: &mut Faults) {
    let mut known =
        DependencyClosure { sources: &drafts.sources, direct: |it| &it.follows, reached: HashMap::default() };
    for being in 0..if drafts.sources.len() < 3 { 0 } else { being_table.beings.len() } {
        let entries = being_table.all_turns(being).iter().map(|turn| &drafts.entries[turn.entry as usize]);
        if entries.len() < 2 || entries.clone().next().is_some_and(|first| drafts.source_of(first) == 0) {
            continue;
        }
        let (mut inventor, mut told) = (None, 0);
        for entry in entries {
            if entry.body.tag == tag::NULL {
                inventor = None;
            } else if drafts.defines(entry) {
                let first = *inventor.get_or_insert(entry);
                let (earlier, later) = (drafts.source_of(first), drafts.source_of(entry));
                if !known.builds_on(later, earlier) && std::mem::replace(&mut told, later) != later {
                    let (name, other) =
                        (being_table.name(drafts.flat(), being), &drafts.sources[earlier as usize].name);
                    let message = format!(
                        "`{other}` defines `{name}` too, so the two become one being; rename it, or list `{other}` in \
                         `depends` or `after` if this is a patch of the one at"
                    );
                    faults.warning("shared-name", entry.extent.start, message).citing(first.extent.start);
                }
            }
        }
    }
}

struct ConflictFinder<'a> {
    drafts: &'a Drafts<'a>,
    merger: Merger<'a>,
    foundations: DependencyClosure<'a>,
    /// Ids for the path segments that are not names: a `where` of `$$patch`, or an exact key of a map. They follow the
    /// names' ids.
    selectors: HashMap<Vec<u8>, u32>,
    /// The being's writes that have not been overwritten, by path.
    standing: BTreeMap<Vec<u32>, Vec<Write>>,
    path: Vec<u32>,
    found: Vec<(String, u32, u32)>,
}

pub fn record(drafts: &mut Drafts<'_>, being_table: &BeingTable) {
    if drafts.sources.len() < 3 {
        return;
    }
    let mut scratch = Scratch::default();
    let (reached, selectors, standing, path, found) = Default::default();
    let foundations = DependencyClosure { sources: &drafts.sources, direct: |it| &it.depends, reached };
    let mut finder = ConflictFinder {
        drafts,
        merger: Merger::new(drafts, &mut scratch),
        foundations,
        selectors,
        standing,
        path,
        found,
    };
    (0..being_table.beings.len()).for_each(|being| finder.being(being_table.all_turns(being)));
    for (field, loser, winner) in finder.found {
        let flat = &mut drafts.knowledge.flat;
        flat.conflicts.push(ConflictRecord { field: Span::append(&mut flat.text, &field), loser, winner });
    }
}

impl ConflictFinder<'_> {
    fn being(&mut self, turns: &[MergeEntry]) {
        let drafts = self.drafts;
        let source_of = |turn: &MergeEntry| drafts.source_of(&drafts.entries[turn.entry as usize]);
        let turns = &turns[turns.partition_point(|turn| source_of(turn) == 0)..];
        if turns.first().map(source_of) == turns.last().map(source_of) {
            return;
        }
        self.standing.clear();
        for turn in turns {
            let write = Write { source: source_of(turn), node: drafts.entries[turn.entry as usize].body };
            self.write(write, turn.policy, None);
        }
    }

    /// Applies a write at the current path. `sweep` is an enclosing write, if any, that removes the keys it does not
    /// mention.
    fn write(&mut self, write: Write, policy: Policy, sweep: Option<Write>) {
        let is_object = matches!(write.node.tag, tag::OBJECT | tag::PATCH);
        let adds = write.node.tag == tag::OPERATORS || (write.node.tag == tag::LIST && policy == Policy::FieldPatch);
        let sweeps = matches!((policy, self.path.len()), (Policy::Replace, 0) | (Policy::Overlay, 1));
        if is_object {
            self.discard(write, |path, own| path == own, false);
            for &node in self.drafts.children(&write.node) {
                let name = self.drafts.flat().name_of(node.key);
                let is_exact = !self.path.is_empty() && self.drafts.case_sensitive.contains(&name);
                let step = if is_exact { self.selector(node.key.to_le_bytes().into()) } else { name };
                self.path.push(step);
                self.write(Write { node, ..write }, policy, sweep.or(sweeps.then_some(write)));
                self.path.pop();
            }
            if sweeps {
                self.discard(write, <[u32]>::starts_with, true);
            }
            return;
        }
        if !adds || sweep.is_some() {
            self.discard(write, <[u32]>::starts_with, false);
        }
        let operators = if write.node.tag == tag::OPERATORS { self.drafts.children(&write.node) } else { &[] };
        let patch = operators.iter().find(|operator| Action::of(operator) == Action::Patch);
        for rule in patch.map_or(&[][..], |rules| self.drafts.children(rules)) {
            let &[pattern, change] = self.drafts.children(rule) else { continue };
            let step = self.selector(self.merger.identity(&pattern, None));
            self.path.push(step);
            self.write(Write { node: Node { key: write.node.key, ..change }, ..write }, policy, None);
            self.path.pop();
        }
        if patch.is_none() || operators.len() > 1 {
            self.standing.entry(self.path.clone()).or_default().push(write);
        }
    }

    fn selector(&mut self, identity: Vec<u8>) -> u32 {
        let next = u32::MAX - self.selectors.len() as u32;
        *self.selectors.entry(identity).or_insert(next)
    }

    /// Drops the earlier writes whose paths are `covered` by the current one.
    fn discard(&mut self, winner: Write, covered: impl Fn(&[u32], &[u32]) -> bool, spares_own: bool) {
        let below = self.standing.range(self.path.clone()..).map(|(path, _)| path);
        for path in below.take_while(|path| covered(path, &self.path)).cloned().collect::<Vec<_>>() {
            let mut writes = self.standing.remove(&path).unwrap_or_default();
            for loser in writes.iter().filter(|loser| loser.source != winner.source) {
                let identity = |write: &Write| self.merger.identity(&write.node, None);
                let agrees = path == self.path && identity(loser) == identity(&winner);
                if !agrees && !self.foundations.builds_on(winner.source, loser.source) {
                    self.found.push((self.spell(&path, &loser.node), loser.node.at, winner.node.at));
                }
            }
            writes.retain(|write| spares_own && write.source == winner.source);
            if !writes.is_empty() {
                self.standing.insert(path, writes);
            }
        }
    }

    fn spell(&self, path: &[u32], leaf: &Node) -> String {
        let holders = path[..path.len().saturating_sub(1)].iter().filter_map(|&name| self.drafts.table.names.get(name));
        let mut names: Vec<_> = holders.collect();
        // A change to a whole item is recorded under the key of its list.
        let is_item = path.len() > 1 && path[path.len() - 2] == self.drafts.flat().name_of(leaf.key);
        if !is_item || self.drafts.table.names.get(path[path.len() - 1]).is_some() {
            names.push(self.drafts.flat().key(leaf.key));
        }
        names.join(".")
    }
}
