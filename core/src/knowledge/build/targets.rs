//! Decides which being a patch is for, when its name may be absent, removed or renamed.

use super::ancestry::{name_in, names_in};
use super::batch::{Entry, directive};
use super::drafts::Drafts;
use super::faults::Faults;
use crate::base::names::{NameTable, same};
use crate::knowledge::Type;
use crate::knowledge::flat::{Flat, Node, Span, tag};

/// The longest chain of renames that is followed. It also stops a cycle.
const MOST_RENAMES: usize = 1000;

#[derive(Clone, Copy, Default)]
enum Presence {
    #[default]
    Absent,
    Present,
    Removed(Entry),
}

#[derive(Clone, Copy, Default)]
struct Name {
    presence: Presence,
    /// The name that took its place, and the entry that says so.
    successor: Option<(usize, Entry)>,
    /// Where the last entry that defines it in the current source stands.
    defined_at: u32,
    /// The first `$$ifPresent` entry that found nothing.
    missed: Option<Entry>,
}

/// The names that some entry removes, renames or patches if they are present.
#[derive(Default)]
pub struct Targets {
    table: NameTable,
    names: Vec<Name>,
}

impl Drafts<'_> {
    /// Whether an entry defines a being by itself, rather than only changing one.
    pub fn defines(&self, entry: &Entry) -> bool {
        let (mut has_parent, mut stands_alone) = (false, false);
        for node in self.directives(entry) {
            match node.action {
                directive::INHERITS => has_parent |= node.tag != tag::OPERATORS && !names_in(self, node).is_empty(),
                directive::CONCEPT => stands_alone |= node.tag != tag::NULL,
                directive::ABSTRACT => stands_alone |= node.data != 0,
                _ => {}
            }
        }
        let needs_base = || self.needs_base(&entry.body, Some(&self.root_type));
        !entry.is_patch && !self.inherits_itself(entry) && (has_parent || (stands_alone && !needs_base()))
    }

    pub fn inherits_itself(&self, entry: &Entry) -> bool {
        let inherits = self.directives(entry).iter().filter(|node| node.action == directive::INHERITS);
        let mut parents = inherits.flat_map(|node| names_in(self, node));
        parents.any(|node| node.is_text() && same(self.flat().text(node.span()), self.flat().text(entry.name)))
    }

    /// Whether a value holds an operator that has no default to work on.
    fn needs_base(&self, node: &Node, ty: Option<&Type>) -> bool {
        let inner = |field: &Node| self.needs_base(field, ty.and_then(|ty| ty.inner(self.flat().name_of(field.key))));
        match node.tag {
            tag::OPERATORS => ty.is_none_or(|ty| ty.default.is_none()),
            tag::PATCH => self.children(node).iter().any(inner),
            _ => false,
        }
    }

    fn is_conditional(&self, entry: &Entry) -> bool {
        self.directives(entry).iter().any(|it| (it.action, it.tag, it.data) == (directive::IF_PRESENT, tag::BOOL, 1))
    }

    fn former_names(&self, entry: &Entry) -> impl Iterator<Item = &Node> {
        let renames = self.directives(entry).iter().filter(|node| node.action == directive::RENAMED_FROM);
        renames.flat_map(|node| names_in(self, node))
    }
}

impl Targets {
    /// Drops the entries that have nothing to patch, and redirects those under a former name to the current one.
    pub fn settle(drafts: &mut Drafts<'_>, faults: &mut Faults) -> Self {
        let mut targets = Self::watch(drafts, faults);
        if targets.table.is_empty() {
            return targets;
        }
        let mut kept = Vec::with_capacity(drafts.entries.len());
        for source in drafts.entries.chunk_by(|a, b| drafts.source_of(a) == drafts.source_of(b)) {
            let names: Vec<_> = source.iter().map(|entry| targets.find(drafts.flat(), entry.name)).collect();
            // Within a source, the order of definitions and renames does not matter.
            for (entry, name) in source.iter().zip(&names).filter(|(entry, _)| !drafts.is_conditional(entry)) {
                let Some(name) = *name else { continue };
                targets.note_renames(drafts, entry, name, faults);
                if drafts.defines(entry) {
                    targets.names[name].defined_at = entry.extent.start;
                }
            }
            let entries = source.iter().zip(names);
            kept.extend(
                entries.filter_map(|(&it, name)| name.map_or(Some(it), |name| targets.aim(drafts, it, name, faults))),
            );
        }
        drafts.entries = kept;
        targets
    }

    /// The names that a name was changed to, first to last.
    pub fn successors(&self, name: &str) -> impl Iterator<Item = &str> {
        let chain = self.table.find(name).into_iter().flat_map(|name| self.chain(name as usize));
        chain.filter_map(|(successor, _)| self.table.get(successor as u32))
    }

    fn chain(&self, name: usize) -> impl Iterator<Item = (usize, Entry)> {
        std::iter::successors(self.names[name].successor, |link| self.names[link.0].successor).take(MOST_RENAMES)
    }

    fn find(&self, flat: &Flat, name: Span) -> Option<usize> {
        self.table.find(flat.text(name)).map(|name| name as usize)
    }

    fn watch(drafts: &Drafts<'_>, faults: &mut Faults) -> Self {
        let mut table = NameTable::default();
        for entry in &drafts.entries {
            let mut is_watched = entry.body.tag == tag::NULL;
            for node in drafts.directives(entry).iter().filter(|node| node.action >= directive::RENAMED_FROM) {
                is_watched = true;
                if node.action == directive::RENAMED_FROM {
                    let names = names_in(drafts, node).iter().filter_map(|node| name_in(drafts.flat(), node, faults));
                    names.for_each(|name| _ = table.intern(&name));
                } else if !matches!(node.tag, tag::BOOL | tag::NULL) {
                    faults.error("bad-directive", node.at, "`$$ifPresent` takes true or false".to_owned());
                }
            }
            if is_watched {
                table.intern(drafts.flat().text(entry.name));
            }
        }
        Self { names: vec![Name::default(); table.len()], table }
    }

    /// Of two beings with one former name, the first that is still there keeps it.
    fn note_renames(&mut self, drafts: &Drafts<'_>, entry: &Entry, name: usize, faults: &mut Faults) {
        for node in drafts.former_names(entry) {
            let Some(former) = name_in(drafts.flat(), node, faults).and_then(|it| self.table.find(&it)) else {
                continue;
            };
            let holder = self.names[former as usize].successor;
            if holder.is_none_or(|(holder, _)| matches!(self.names[holder].presence, Presence::Removed(_))) {
                self.names[former as usize].successor = Some((name, *entry));
            }
        }
    }

    /// The entry, redirected to its target, or `None` if it does not apply.
    fn aim(&mut self, drafts: &Drafts<'_>, mut entry: Entry, own: usize, faults: &mut Faults) -> Option<Entry> {
        let (at, source, written) = (entry.extent.start, drafts.source_of(&entry), drafts.flat().text(entry.name));
        let (is_removal, is_conditional) = (entry.body.tag == tag::NULL, drafts.is_conditional(&entry));
        entry.is_patch = is_conditional || drafts.inherits_itself(&entry);
        let is_there = |name: &Name| matches!(name.presence, Presence::Present) || name.defined_at >= at;
        // A source that renames a being may also remove the old name.
        let chain = self.chain(own).take_while(|link| !is_removal || drafts.source_of(&link.1) < source);
        let mut target = own;
        for (successor, renamer) in chain {
            if is_there(&self.names[target]) {
                break;
            }
            (target, entry.name, entry.is_redirected) = (successor, renamer.name, true);
        }
        let name = self.names[target];
        if is_removal {
            self.names[target].presence = Presence::Removed(entry);
            return Some(entry);
        }
        match name.presence {
            Presence::Present => {}
            _ if is_conditional => {
                self.names[target].missed.get_or_insert(entry);
                return None;
            }
            Presence::Removed(removal) if !is_there(&name) && drafts.source_of(&removal) < source => {
                if !drafts.is_incomplete {
                    let message = format!("this change to `{written}` is skipped, since that being is removed at");
                    faults.warning("removed-being", at, message).citing(removal.extent.start);
                }
                return None;
            }
            _ => self.warn_of_new_being(drafts, &entry, target, faults),
        }
        self.names[target].presence = Presence::Present;
        if is_conditional {
            self.note_renames(drafts, &entry, target, faults);
        }
        Some(entry)
    }

    fn warn_of_new_being(&mut self, drafts: &Drafts<'_>, entry: &Entry, name: usize, faults: &mut Faults) {
        let (at, written) = (entry.extent.start, drafts.flat().text(entry.name));
        if let Some(missed) = self.names[name].missed.take() {
            let message = format!("this patch is skipped, since it loads before `{written}` does; load it after");
            faults.warning("early-patch", missed.extent.start, message).citing(at);
        }
        let renamer = self.names[name].successor.map(|link| link.1);
        let is_renamed = |it: &Entry| drafts.source_of(it) < drafts.source_of(entry) && !entry.is_redirected;
        if let Some(renamer) = renamer.filter(is_renamed) {
            let message = format!(
                "this makes a new being `{written}`; to patch `{}`, which had that name, add `\"$$ifPresent\": true`; see",
                drafts.flat().text(renamer.name)
            );
            faults.warning("former-name", at, message).citing(renamer.extent.start);
        }
    }
}
