//! Finds the values that one mod writes and another throws away.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::drafts::Drafts;
use super::manifest::Policy;
use super::merge::{Merger, Scratch};
use super::roster::{Roster, Turn};
use crate::knowledge::flat::{ConflictRecord, Node, Span, tag};

#[derive(Clone, Copy)]
struct Write {
    source: u32,
    node: Node,
}

struct Finder<'a> {
    drafts: &'a Drafts<'a>,
    merger: Merger<'a>,
    /// For each source that was asked about, those that it depends on, however indirectly.
    foundations: HashMap<u32, Vec<bool>>,
    /// The being's writes that still stand, by the names of their path.
    standing: BTreeMap<Vec<u32>, Vec<Write>>,
    path: Vec<u32>,
    found: Vec<(String, u32, u32)>,
}

pub fn record(drafts: &mut Drafts<'_>, roster: &Roster) {
    if drafts.sources.len() < 3 {
        return;
    }
    let mut scratch = Scratch::default();
    let (foundations, standing, path, found) = Default::default();
    let mut finder = Finder { drafts, merger: Merger::new(drafts, &mut scratch), foundations, standing, path, found };
    (0..roster.beings.len()).for_each(|being| finder.being(roster.all_turns(being)));
    for (field, loser, winner) in finder.found {
        let flat = &mut drafts.knowledge.flat;
        flat.conflicts.push(ConflictRecord { field: Span::append(&mut flat.text, &field), loser, winner });
    }
}

impl Finder<'_> {
    fn being(&mut self, turns: &[Turn]) {
        let drafts = self.drafts;
        let source_of = |turn: &Turn| drafts.source_of(&drafts.entries[turn.entry as usize]);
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

    /// Applies a write at the current path. `sweep` is the write above it, if any, that discards what it omits.
    fn write(&mut self, write: Write, policy: Policy, sweep: Option<Write>) {
        let is_object = matches!(write.node.tag, tag::OBJECT | tag::PATCH);
        let adds = write.node.tag == tag::OPERATORS || (write.node.tag == tag::LIST && policy == Policy::FieldPatch);
        let sweeps = matches!((policy, self.path.len()), (Policy::Replace, 0) | (Policy::Overlay, 1));
        if is_object {
            self.discard(write, |path, own| path == own, false);
            for &node in self.drafts.children(&write.node) {
                self.path.push(self.drafts.flat().name_of(node.key));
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
        self.standing.entry(self.path.clone()).or_default().push(write);
    }

    /// Drops the standing writes whose paths are `covered` by the current one.
    fn discard(&mut self, winner: Write, covered: impl Fn(&[u32], &[u32]) -> bool, spares_own: bool) {
        let below = self.standing.range(self.path.clone()..).map(|(path, _)| path);
        for path in below.take_while(|path| covered(path, &self.path)).cloned().collect::<Vec<_>>() {
            let mut writes = self.standing.remove(&path).unwrap_or_default();
            for loser in writes.iter().filter(|loser| loser.source != winner.source) {
                let identity = |write: &Write| self.merger.identity(&write.node, None);
                let agrees = path == self.path && identity(loser) == identity(&winner);
                if !agrees && !self.depends(winner.source, loser.source) {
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
        holders.chain([self.drafts.flat().key(leaf.key)]).collect::<Vec<_>>().join(".")
    }

    fn depends(&mut self, later: u32, earlier: u32) -> bool {
        let sources = &self.drafts.sources;
        let foundations = self.foundations.entry(later).or_insert_with(|| {
            let mut reached = vec![false; later as usize + 1];
            reached[later as usize] = true;
            for source in (0..reached.len()).rev() {
                if reached[source] {
                    sources[source].depends.iter().for_each(|&foundation| reached[foundation] = true);
                }
            }
            reached
        });
        foundations[earlier as usize]
    }
}
