//! The most recently used routes. An entry is valid only while its profile and what that reads are unchanged.

use foldhash::fast::FixedState;
use lru::LruCache;

use super::profiles::{Profile, ProfileId};
use super::request::{Request, Route};
use crate::map::{Map, ProvinceId};

/// Longer routes are not kept, which bounds the cache's memory.
const LONGEST_KEPT: usize = 4096;

type Key = (ProfileId, ProvinceId, ProvinceId);

#[derive(Debug, Default)]
struct Entry {
    route: Route,
    /// The map's revision and the profile's version when it was found. Neither ever goes back.
    versions: (u64, u64),
    frame: u64,
}

#[derive(Debug)]
pub(super) struct Cache {
    entries: LruCache<Key, Entry, FixedState>,
    capacity: usize,
    /// How many frames an entry is valid for, or 0 for no limit.
    lifetime: u64,
    frame: u64,
    pub hits: u64,
    pub misses: u64,
    pub evictions: u64,
}

fn key(request: &Request<'_>) -> Key {
    (request.options.profile, request.start, request.goal)
}

fn versions(map: &Map, profile: &Profile) -> (u64, u64) {
    (profile.model.revision(map), profile.version)
}

impl Cache {
    pub fn new(capacity: u32, lifetime: u32) -> Self {
        let entries = LruCache::unbounded_with_hasher(FixedState::default());
        Self {
            entries,
            capacity: capacity as usize,
            lifetime: lifetime.into(),
            frame: 0,
            hits: 0,
            misses: 0,
            evictions: 0,
        }
    }

    pub fn configure(&mut self, capacity: u32, lifetime: u32) {
        (self.capacity, self.lifetime) = (capacity as usize, lifetime.into());
        while self.entries.len() > self.capacity {
            self.entries.pop_lru();
            self.evictions += 1;
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn next_frame(&mut self) {
        self.frame += 1;
    }

    /// Copies the answer into `route`, if there is one that still holds.
    pub fn fetch(&mut self, map: &Map, profile: &Profile, request: &Request<'_>, route: &mut Route) -> bool {
        let is_young = |entry: &Entry| self.lifetime == 0 || self.frame - entry.frame < self.lifetime;
        match self.entries.get(&key(request)) {
            Some(entry) if entry.versions == versions(map, profile) && is_young(entry) => {
                route.copy_answer(&entry.route);
                self.hits += 1;
                true
            }
            _ => {
                self.misses += 1;
                false
            }
        }
    }

    pub fn store(&mut self, map: &Map, profile: &Profile, request: &Request<'_>, route: &Route) {
        let Some(capacity) = std::num::NonZero::new(self.capacity).filter(|_| route.provinces.len() <= LONGEST_KEPT)
        else {
            return;
        };
        let key = key(request);
        if !self.entries.contains(&key) {
            // When the cache is full, reuse the evicted entry's lists, so that storing does not allocate.
            self.entries.resize(capacity);
            if let Some((_, oldest)) = self.entries.push(key, Entry::default()) {
                self.entries.put(key, oldest);
                self.evictions += 1;
            }
        }
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.route.copy_answer(route);
            (entry.versions, entry.frame) = (versions(map, profile), self.frame);
        }
    }
}
