//! Lists what changed since a revision, in time proportional to the length of that list.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Map, ProvinceField};

/// The revision of a map that has just been built.
const FIRST: u64 = 1;

#[derive(Clone, Debug)]
pub(super) struct Changes {
    history: HistoryId,
    revision: u64,
    /// By [`ProvinceField`], the revision of its last change.
    field_revisions: [u64; ProvinceField::ALL.len()],
    /// The revision at which an edge was last opened or closed.
    opening_revision: u64,
    provinces: Log,
    movement: Log,
    edges: Log,
}

/// A number that no other map in the process has. A clone gets a new one, since its revisions go their own way.
#[derive(Debug)]
struct HistoryId(u64);

impl HistoryId {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl Clone for HistoryId {
    fn clone(&self) -> Self {
        Self::new()
    }
}

/// A linked list of the items that have changed, latest first. Each is in it once, so it never has to drop any.
#[derive(Clone, Debug)]
struct Log {
    count: usize,
    /// Empty until the first change. Item `i` is at `i + 1`, and entry 0 closes the ring.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    revision: u64,
    earlier: u32,
    later: u32,
}

impl Log {
    fn new(count: usize) -> Self {
        Self { count, entries: Vec::new() }
    }

    #[inline]
    fn record(&mut self, index: usize, revision: u64) {
        if self.entries.is_empty() {
            self.entries = vec![Entry::default(); self.count + 1];
        }
        let (entries, slot) = (&mut self.entries[..], index as u32 + 1);
        let old = entries[slot as usize];
        if old.revision != 0 {
            entries[old.earlier as usize].later = old.later;
            entries[old.later as usize].earlier = old.earlier;
        }
        let latest = std::mem::replace(&mut entries[0].earlier, slot);
        entries[latest as usize].later = slot;
        entries[slot as usize] = Entry { revision, earlier: latest, later: 0 };
    }

    #[inline]
    fn latest(&self) -> u64 {
        self.entries.first().map_or(FIRST, |ring| self.entries[ring.earlier as usize].revision)
    }

    fn since(&self, revision: u64) -> impl Iterator<Item = u32> + Clone {
        let everything = if revision < FIRST { self.count as u32 } else { 0 };
        let latest = self.entries.first().filter(|_| revision >= FIRST).map(|ring| ring.earlier);
        let slots = std::iter::successors(latest, |&slot| Some(self.entries[slot as usize].earlier));
        let changed = slots.take_while(move |&slot| self.entries[slot as usize].revision > revision);
        (0..everything).chain(changed.map(|slot| slot - 1))
    }
}

impl Changes {
    pub fn new(provinces: usize, edges: usize) -> Self {
        Self {
            history: HistoryId::new(),
            revision: FIRST,
            field_revisions: [FIRST; ProvinceField::ALL.len()],
            opening_revision: FIRST,
            provinces: Log::new(provinces),
            movement: Log::new(provinces),
            edges: Log::new(edges),
        }
    }

    /// Notes that a province must be drawn again.
    #[inline]
    pub fn appearance(&mut self, index: usize) {
        self.revision += 1;
        self.provinces.record(index, self.revision);
    }

    #[inline]
    pub fn field(&mut self, index: usize, field: ProvinceField) {
        self.appearance(index);
        self.field_revisions[field as usize] = self.revision;
        if field != ProvinceField::Development {
            self.movement.record(index, self.revision);
        }
    }

    /// `toggled` says that it was opened or closed, and not only given another length.
    #[inline]
    pub fn edge(&mut self, index: usize, toggled: bool) {
        self.revision += 1;
        self.edges.record(index, self.revision);
        if toggled {
            self.opening_revision = self.revision;
        }
    }
}

impl Map {
    /// Grows with every real change to a province or an edge, across loads too. It starts at 1, and
    /// everything has changed since 0. It is no part of the state.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.changes.revision
    }

    /// Revisions can be compared only between maps that have the same number here. It is never 0.
    #[inline]
    pub(crate) fn history_id(&self) -> u64 {
        self.changes.history.0
    }

    /// The revision of the last change that can alter a path: to an edge, or to a province's owner,
    /// controller, terrain or flags.
    #[inline]
    pub fn movement_revision(&self) -> u64 {
        self.changes.movement.latest().max(self.changes.edges.latest())
    }

    /// The revision of the last change to one field of any province. A terrain that is redefined counts as a change
    /// to its provinces.
    #[inline]
    pub fn field_revision(&self, field: ProvinceField) -> u64 {
        self.changes.field_revisions[field as usize]
    }

    /// The revision at which an edge was last opened or closed or, `with_lengths`, given another length.
    #[inline]
    pub fn edge_revision(&self, with_lengths: bool) -> u64 {
        if with_lengths { self.changes.edges.latest() } else { self.changes.opening_revision }
    }

    /// The indexes of the provinces to redraw: those whose hot state, or whose owner's or controller's
    /// colour, changed after `revision`. Each comes once, in no promised order.
    pub fn provinces_changed_since(&self, revision: u64) -> impl Iterator<Item = u32> + Clone {
        self.changes.provinces.since(revision)
    }

    /// The indexes of the provinces whose owner, controller, terrain or flags changed after `revision`.
    pub fn movement_changed_since(&self, revision: u64) -> impl Iterator<Item = u32> + Clone {
        self.changes.movement.since(revision)
    }

    /// The indexes of the edges that were opened, closed or given another length after `revision`.
    pub fn edges_changed_since(&self, revision: u64) -> impl Iterator<Item = u32> + Clone {
        self.changes.edges.since(revision)
    }
}
