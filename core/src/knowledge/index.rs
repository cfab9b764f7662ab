//! A table from names to ids that can be stored as it is.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::flat::Slot;
use crate::base::hash::mix;
use crate::base::names::with_folded;

/// The first slot holds the seed. The others hold an id and part of its name's hash.
#[derive(Debug, Default)]
pub(super) struct NameIndex(pub Vec<Slot>);

fn hash(seed: u64, scope: u32, name: &str) -> u64 {
    with_folded(name, |bytes| xxh3_64_with_seed(bytes, seed.wrapping_add(scope.into())))
}

fn home(hash: u64, slots: usize) -> usize {
    (((hash >> 32) * slots as u64) >> 32) as usize
}

impl NameIndex {
    /// Numbers the names from 1. Each is distinct within its scope.
    pub fn new<'a>(names: impl ExactSizeIterator<Item = (u32, &'a str)> + Clone) -> Self {
        // The names choose the seed, so that it is the same everywhere yet no file can aim at one slot.
        let seed = names.clone().fold(0, |seed: u64, (_, name)| mix(seed) ^ xxh3_64_with_seed(name.as_bytes(), 0));
        let hashes: Vec<u64> = names.map(|(scope, name)| hash(seed, scope, name)).collect();
        let mut table = vec![Slot::default(); hashes.len() * 2 + 2];
        table[0] = bytemuck::cast(seed);
        let slots = &mut table[1..];
        for (id, hash) in (1..).zip(hashes) {
            let mut at = home(hash, slots.len());
            while slots[at].id != 0 {
                at = if at + 1 == slots.len() { 0 } else { at + 1 };
            }
            slots[at] = Slot { id, value: hash as u32 };
        }
        Self(table)
    }

    /// The id that `is_it` confirms, among those that the name may have.
    #[inline]
    pub fn find(&self, scope: u32, name: &str, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        let (seed, slots) = self.0.split_first()?;
        let hash = hash(bytemuck::cast(*seed), scope, name);
        let (before, after) = slots.split_at(home(hash, slots.len()));
        let mut run = after.iter().chain(before).take_while(|slot| slot.id != 0);
        run.find(|slot| slot.value == hash as u32 && is_it(slot.id)).map(|slot| slot.id)
    }
}
