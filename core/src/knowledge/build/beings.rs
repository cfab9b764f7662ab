//! Which beings there are, and the entries of each.

use super::drafts::Drafts;
use super::faults::Faults;
use super::manifest::Policy;
use super::targets::Targets;
use crate::base::BeingId;
use crate::base::names::same;
use crate::knowledge::flat::{Flat, Node, Span, by_id, role, tag};
use crate::knowledge::index::{GROUP, NameIndex};

/// An entry of a being, with the policy for merging it into the earlier entries.
#[derive(Clone, Copy, Default)]
pub struct MergeEntry {
    pub entry: u32,
    pub policy: Policy,
}

#[derive(Clone, Default)]
pub struct Being {
    /// `NONE` if it is abstract or removed.
    pub id: BeingId,
    /// The `data` of the object that its children inherit, once `is_resolved`.
    pub resolved: u64,
    pub is_resolved: bool,
    /// Whether an ancestor is missing, so that follow-on errors should be suppressed.
    pub is_orphan: bool,
    pub is_abstract: bool,
    /// Whether it or an ancestor leaves a concept.
    pub has_left: bool,
    /// A bit for each ancestor that has no parent. Beings with no bit in common share no ancestor.
    pub roots: u32,
    pub parents: Span,
    pub concepts: Span,
    turns: Span,
    /// How many of its first entries were discarded by a removal or a replacement.
    discarded: u32,
}

#[derive(Clone, Copy)]
pub struct Parent {
    pub being: u32,
    pub at: u32,
}

/// Every being that the files mention, by an index in the order of first mention.
#[derive(Default)]
pub struct BeingTable {
    pub beings: Vec<Being>,
    pub names: Vec<Span>,
    /// From a name to the being's index plus one.
    pub index: NameIndex,
    /// Whether each being exists after all removals. Abstract ones count.
    pub exists: Vec<bool>,
    pub is_parent: Vec<bool>,
    /// The beings that are parents, in topological order.
    pub parents_first: Vec<usize>,
    pub parents: Vec<Parent>,
    /// The name numbers of each being's concepts, ascending.
    pub concepts: Vec<u32>,
    turns: Vec<MergeEntry>,
    /// The index of each entry's being.
    owners: Vec<u32>,
    targets: Targets,
}

impl BeingTable {
    pub fn all_turns(&self, being: usize) -> &[MergeEntry] {
        &self.turns[self.beings[being].turns.range()]
    }

    pub fn live_turns(&self, being: usize) -> &[MergeEntry] {
        &self.all_turns(being)[self.beings[being].discarded as usize..]
    }

    pub fn name<'a>(&self, flat: &'a Flat, being: usize) -> &'a str {
        flat.text(self.names[being])
    }

    pub fn find(&self, flat: &Flat, name: &str) -> Option<usize> {
        let is_it = |id| by_id(&self.names, id).is_some_and(|&span| same(flat.text(span), name));
        self.index.find(0, name, is_it).map(|id| id as usize - 1)
    }

    /// Like [`Self::find`], but if the being is gone, returns the one that was renamed from it.
    pub fn find_or_renamed(&self, flat: &Flat, name: &str) -> Option<usize> {
        let names = std::iter::once(name).chain(self.targets.successors(name));
        names
            .filter_map(|name| self.find(flat, name))
            .find(|&being| self.exists[being])
            .or_else(|| self.find(flat, name))
    }

    /// The index of the being in whose entry a position lies.
    pub fn author(&self, drafts: &Drafts<'_>, at: u32) -> u32 {
        self.owners[drafts.entries.partition_point(|entry| entry.extent.start <= at).saturating_sub(1)]
    }

    /// A node for the being's object of aspects, with this `data` and the position of its first entry.
    pub fn root(&self, drafts: &Drafts<'_>, being: usize, data: u64) -> Node {
        Node { tag: tag::OBJECT, data, ..drafts.entries[self.live_turns(being)[0].entry as usize].body }
    }

    /// Sorts the entries by being.
    pub fn gather(drafts: &Drafts<'_>, targets: Targets, faults: &mut Faults) -> Self {
        let mut being_table = Self { targets, ..Self::default() };
        let owners = being_table.number(drafts);
        being_table.beings = vec![Being::default(); being_table.names.len()];
        owners.iter().for_each(|&owner| being_table.beings[owner as usize].turns.len += 1);
        let mut start = 0;
        for being in &mut being_table.beings {
            (being.turns.start, start) = (start, start + std::mem::take(&mut being.turns.len));
        }
        being_table.turns = vec![MergeEntry::default(); owners.len()];
        for (index, &owner) in owners.iter().enumerate() {
            being_table.add_turn(drafts, owner as usize, index, faults);
        }
        being_table.exists =
            (0..being_table.beings.len()).map(|being| being_table.discard_entries(drafts, being)).collect();
        Self { owners, ..being_table }
    }

    /// Returns the index of each entry's being.
    fn number(&mut self, drafts: &Drafts<'_>) -> Vec<u32> {
        let (flat, Self { index, names, .. }) = (drafts.flat(), self);
        *index = NameIndex::with_room_for(drafts.entries.iter().map(|entry| flat.text(entry.name)));
        names.reserve_exact(drafts.entries.len());
        let (mut owners, mut hashes) = (Vec::with_capacity(drafts.entries.len()), Vec::new());
        for group in drafts.entries.chunks(GROUP) {
            hashes.clear();
            hashes.extend(group.iter().map(|entry| index.hash(0, flat.text(entry.name))));
            index.fetch_slots(&hashes);
            for (entry, &hash) in group.iter().zip(&hashes) {
                let is_it = |id: u32| same(flat.text(names[id as usize - 1]), flat.text(entry.name));
                let owner = index.find_or_insert(hash, names.len() as u32 + 1, is_it) - 1;
                names.extend((owner as usize == names.len()).then_some(entry.name));
                owners.push(owner);
            }
        }
        owners
    }

    fn add_turn(&mut self, drafts: &Drafts<'_>, being: usize, index: usize, faults: &mut Faults) {
        let entry = &drafts.entries[index];
        let previous = self.all_turns(being).last().map(|turn| &drafts.entries[turn.entry as usize]);
        if let Some(previous) = previous.filter(|it| it.file == entry.file && !it.is_redirected && !entry.is_redirected)
        {
            let outcome = if entry.is_keyed { "counts, not" } else { "is applied over" };
            let message =
                format!("`{}` is given twice; this one {outcome} the one at", self.name(drafts.flat(), being));
            faults.warning("duplicate-key", entry.extent.start, message).citing(previous.extent.start);
            self.beings[being].turns.len -= u32::from(entry.is_keyed);
        }
        if let Some(previous) = previous.filter(|it| (it.body.tag == tag::NULL) != (entry.body.tag == tag::NULL)) {
            let name = self.name(drafts.flat(), being);
            drafts.warn_of_clash(name, (previous, previous.extent.start), (entry, entry.extent.start), faults);
        }
        let mut policy = drafts.sources[drafts.source_of(entry) as usize].policy;
        let is_kept = drafts.flat().files[entry.file as usize].role == role::KEPT;
        if is_kept
            || matches!(policy, Policy::Overlay | Policy::Replace) && (entry.is_patch || drafts.inherits_itself(entry))
        {
            policy = Policy::Patch;
        }
        let turns = &mut self.beings[being].turns;
        self.turns[turns.range().end] = MergeEntry { entry: index as u32, policy };
        turns.len += 1;
    }

    /// Applies removals and replacements, and returns whether any entry is left.
    fn discard_entries(&mut self, drafts: &Drafts<'_>, being: usize) -> bool {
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
        self.beings[being].discarded = (first - all.start) as u32;
        first < all.end
    }
}
