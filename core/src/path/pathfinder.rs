//! A map together with all that paths need.

use parking_lot::Mutex;

use super::cache::Cache;
use super::index::{Index, Sweep};
use super::pricing::Marks;
use super::profiles::{ProfileId, Profiles};
use super::query::Searches;
use super::request::Route;
use super::routes::Hints;
use crate::base::Result;
use crate::map::Map;

/// When the index that speeds up routes is worked on. It never changes an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Acceleration {
    /// Queries that were slow do a little of the work each, once there have been enough of them.
    #[default]
    Automatic,
    /// Only in [`Pathfinder::prepare`].
    OnRequest,
    /// Never: every query is plain Dijkstra.
    Off,
}

/// How a pathfinder trades memory for speed. Settings never change an answer, and are not saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// When the index is worked on.
    pub acceleration: Acceleration,
    /// The most bytes that the index takes. A map too large for the best kind gets a smaller kind, or none.
    pub index_memory: u64,
    /// Uses landmarks even where a hierarchy could be built, to compare the two.
    pub landmarks_only: bool,
    /// How many routes the cache holds. 0 turns it off.
    pub cache_capacity: u32,
    /// For how many [frames](Pathfinder::next_frame) a cached route is used. 0 is for as long as it is true.
    pub cache_frames: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            acceleration: Acceleration::Automatic,
            index_memory: 128 << 20,
            landmarks_only: false,
            cache_capacity: 1024,
            cache_frames: 0,
        }
    }
}

/// Counts since the pathfinder was made. They vary from run to run, so keep them out of game state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Searches for a route, without a callback.
    pub searches: u64,
    /// Those of them that the index gave bounds to. One for a near goal needs none.
    pub guided_searches: u64,
    /// Provinces that they expanded.
    pub explored: u64,
    /// Requests that the cache answered.
    pub cache_hits: u64,
    /// Requests that it could have held, and did not.
    pub cache_misses: u64,
    /// Routes that it dropped for room.
    pub cache_evictions: u64,
    /// Routes that it holds now, outdated ones among them.
    pub cache_entries: u64,
    /// The memory that the index takes now.
    pub index_bytes: u64,
}

/// A map, its profiles, and the cache and index that answer path queries on it.
///
/// Queries take `&self` and run in parallel.
#[derive(Debug)]
pub struct Pathfinder {
    /// Edit it freely: queries follow its revisions. Never put another map in its place.
    pub map: Map,
    pub(super) profiles: Profiles,
    pub(super) index: Index,
    pub(super) cache: Mutex<Cache>,
    /// A pool, which grows to the most queries that have run at once.
    #[expect(clippy::vec_box, reason = "each query takes one out and puts it back")]
    scratch: Mutex<Vec<Box<Scratch>>>,
    /// A pool of routes, for cost tables that are filled route by route.
    pub(super) spare_routes: Mutex<Vec<Route>>,
}

/// The memory of one query.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub marks: Marks,
    pub goals: Vec<u32>,
    pub searches: Searches,
    pub hints: Hints,
    pub sweep: Sweep,
}

impl Pathfinder {
    /// Builds no index yet.
    pub fn new(map: Map) -> Self {
        Self::assemble(map, Profiles::default(), Index::new(Settings::default()))
    }

    fn assemble(map: Map, profiles: Profiles, index: Index) -> Self {
        let cache = Mutex::new(Cache::new(index.settings().cache_capacity, index.settings().cache_frames));
        Self { map, profiles, index, cache, scratch: Mutex::default(), spare_routes: Mutex::default() }
    }

    /// The settings in force.
    #[inline]
    pub fn settings(&self) -> Settings {
        self.index.settings()
    }

    /// Changes the settings, and frees what no longer fits them.
    pub fn configure(&mut self, settings: Settings) {
        self.index.configure(&self.map, settings);
        self.cache.get_mut().configure(settings.cache_capacity, settings.cache_frames);
    }

    /// Brings a profile's index up to date now, and returns whether nothing is left to do. With `slices`,
    /// it stops after that many, each about as long as one plain search of the whole map.
    pub fn prepare(&self, profile: ProfileId, slices: Option<u32>) -> Result<bool> {
        Ok(self.index.prepare(&self.map, self.profiles.get(profile)?, slices))
    }

    /// Empties the cache. Correct answers never need it.
    pub fn clear_cache(&self) {
        self.cache.lock().clear();
    }

    /// Ages the cached routes by one frame.
    pub fn next_frame(&self) {
        self.cache.lock().next_frame();
    }

    /// Counts of searches and of the cache, and the index's size.
    pub fn statistics(&self) -> Statistics {
        let of_index = self.index.statistics(&self.map);
        let cache = self.cache.lock();
        Statistics {
            cache_hits: cache.hits,
            cache_misses: cache.misses,
            cache_evictions: cache.evictions,
            cache_entries: cache.len() as u64,
            ..of_index
        }
    }

    /// Lends `work` the memory of a query, with no lock held.
    pub(super) fn with_scratch<R>(&self, work: impl FnOnce(&mut Scratch) -> R) -> R {
        let mut scratch = self.scratch.lock().pop().unwrap_or_default();
        let result = work(&mut scratch);
        self.scratch.lock().push(scratch);
        result
    }
}

/// A clone starts with an empty cache, and keeps only the part of the index that all profiles share.
impl Clone for Pathfinder {
    fn clone(&self) -> Self {
        Self::assemble(self.map.clone(), self.profiles.clone(), self.index.for_clone())
    }
}
