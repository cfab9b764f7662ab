//! A table from names to ids that can be stored as it is.

use std::hint::black_box;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::flat::{Slot, Span};
use crate::base::hash::mix;
use crate::base::names::{same, with_folded};

/// Lookups are batched in groups of this size, so that their cache misses overlap.
pub(super) const GROUP: usize = 64;
/// A tombstone: the id of a removed name, whose slot stays so that probing continues past it.
pub(super) const GONE: u32 = u32::MAX;

/// Prefetches, by issuing independent loads together.
#[inline]
pub(super) fn fetch_ahead(loads: impl Iterator<Item = u32>) {
    black_box(loads.fold(0, |all, load| all ^ load));
}

/// The first slot holds the seed. The others hold an id and part of its name's hash.
#[derive(Debug, Default)]
pub(super) struct NameIndex(pub Vec<Slot>);

impl NameIndex {
    /// An empty table with room for some names.
    pub fn with_room_for<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let mut table = vec![Slot::default(); names.len() * 2 + 2];
        // The seed is a hash of the names, so it is the same on every machine, but a file cannot force collisions.
        table[0] = bytemuck::cast(names.fold(0, |seed: u64, name| mix(seed) ^ xxh3_64_with_seed(name.as_bytes(), 0)));
        Self(table)
    }

    /// Numbers the names from 1. They must be distinct within each scope.
    pub fn new<'a>(names: impl ExactSizeIterator<Item = (u32, &'a str)> + Clone) -> Self {
        let mut index = Self::with_room_for(names.clone().map(|(_, name)| name));
        for (id, (scope, name)) in (1..).zip(names) {
            index.find_or_insert(index.hash(scope, name), id, |_| false);
        }
        index
    }

    #[inline]
    pub fn hash(&self, scope: u32, name: &str) -> u64 {
        let seed: u64 = self.0.first().map_or(0, |&slot| bytemuck::cast(slot));
        with_folded(name, |bytes| xxh3_64_with_seed(bytes, seed.wrapping_add(scope.into())))
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        1 + (((hash >> 32) * (self.0.len() as u64).saturating_sub(1)) >> 32) as usize
    }

    pub fn fetch_slots(&self, hashes: &[u64]) {
        fetch_ahead(hashes.iter().map(|&hash| self.0[self.home(hash)].id));
    }

    /// The slot of the id that `is_it` accepts, or else the free slot where it would go.
    #[inline]
    fn probe(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Option<usize> {
        let mut at = self.home(hash);
        for _ in 1..self.0.len() {
            let slot = self.0[at];
            if slot.id == 0 || (slot.value == hash as u32 && is_it(slot.id)) {
                return Some(at);
            }
            at = if at + 1 == self.0.len() { 1 } else { at + 1 };
        }
        None
    }

    #[inline]
    fn find_hashed(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        Some(self.0[self.probe(hash, is_it)?].id).filter(|&id| id != 0)
    }

    /// The id that `is_it` accepts, among those with the name's hash.
    #[inline]
    pub fn find(&self, scope: u32, name: &str, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        self.find_hashed(self.hash(scope, name), is_it)
    }

    /// The id that `is_it` accepts. If there is none, inserts and returns `new`.
    #[inline]
    pub fn find_or_insert(&mut self, hash: u64, new: u32, is_it: impl Fn(u32) -> bool) -> u32 {
        let at = self.probe(hash, is_it).expect("the table is at most half full");
        if self.0[at].id == 0 {
            self.0[at] = Slot { id: new, value: hash as u32 };
        }
        self.0[at].id
    }

    /// The ids of up to a [`GROUP`] of names in `pool`, or 0. `name_of` gives an id's name there.
    pub fn find_group(&self, pool: &str, names: &[Span], name_of: impl Fn(u32) -> Option<Span>) -> [u32; GROUP] {
        let text = |span: Span| &pool[span.range()];
        let (mut hashes, mut ids, mut spans) = ([0; GROUP], [0; GROUP], [Span::default(); GROUP]);
        let count = names.len();
        (0..count).for_each(|index| hashes[index] = self.hash(0, text(names[index])));
        self.fetch_slots(&hashes[..count]);
        (0..count).for_each(|index| ids[index] = self.find_hashed(hashes[index], |_| true).unwrap_or(0));
        (0..count).for_each(|index| spans[index] = name_of(ids[index]).unwrap_or_default());
        fetch_ahead(spans[..count].iter().filter_map(|span| Some((*pool.as_bytes().get(span.start as usize)?).into())));
        for (index, name) in names.iter().map(|&name| text(name)).enumerate() {
            if name.is_empty() || !same(text(spans[index]), name) {
                let is_it = |id| name_of(id).is_some_and(|span| same(text(span), name));
                ids[index] = self.find_hashed(hashes[index], is_it).unwrap_or(0);
            }
        }
        ids
    }

    pub fn renumber(&mut self, new_id: impl Fn(u32) -> u32) {
        self.0.iter_mut().skip(1).filter(|slot| slot.id != 0).for_each(|slot| slot.id = new_id(slot.id));
    }
}
