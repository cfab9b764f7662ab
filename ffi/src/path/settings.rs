use keel_core::path::{Acceleration, Settings};
use keel_core::refuse;

use crate::abi::{KeelStatus, Out, OutStruct, flag, growable, read_struct};
use crate::map::{KeelMap, MAPS};

/// Queries that were slow do a little of the work each, once there have been enough of them.
pub const KEEL_ACCELERATION_AUTOMATIC: u32 = 0;
/// Only when the game asks for paths to be prepared.
pub const KEEL_ACCELERATION_ON_REQUEST: u32 = 1;
/// Never: every query is a plain search.
pub const KEEL_ACCELERATION_OFF: u32 = 2;

/// How a map trades memory for speed of paths. These options never change an answer, and are not saved.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathOptions {
    /// `sizeof(KeelPathOptions)`.
    pub struct_size: u32,
    /// When the index that speeds up routes is worked on: a `KEEL_ACCELERATION_*`.
    pub acceleration: u32,
    /// The most bytes that the index takes; zero means 128 MiB. A map too large for the best kind of index
    /// gets a smaller kind, or none.
    pub index_memory: u64,
    /// Turns the cache off.
    pub no_cache: u32,
    /// How many routes the cache holds; zero means 1024.
    pub cache_capacity: u32,
    /// For how many frames a cached route is used; zero means for as long as it is true.
    pub cache_frames: u32,
    /// Zero.
    pub reserved: u32,
}

/// Counts since the map was made. They vary from run to run: keep them out of game state.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPathStatistics {
    /// `sizeof(KeelPathStatistics)`.
    pub struct_size: u32,
    /// How many routes the cache holds now, outdated ones among them.
    pub cache_entries: u32,
    /// Requests that the cache answered.
    pub cache_hits: u64,
    /// Requests that it could have held, and did not.
    pub cache_misses: u64,
    /// Routes that it dropped for room.
    pub cache_evictions: u64,
    /// Searches for a route, without a callback.
    pub searches: u64,
    /// Those of them that the index gave bounds to. A search for a near goal needs none.
    pub guided_searches: u64,
    /// Provinces that they expanded.
    pub explored: u64,
    /// The memory that the index takes now.
    pub index_bytes: u64,
}
growable!(KeelPathOptions: reserved, KeelPathStatistics);

/// Replaces all of the map's path options. Null gives the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_set_options(map: KeelMap, options: *const KeelPathOptions) -> KeelStatus {
    MAPS.with(map, |finder| {
        let (given, usual) = (read_struct(options, "options")?, Settings::default());
        let acceleration = match given.acceleration {
            KEEL_ACCELERATION_AUTOMATIC => Acceleration::Automatic,
            KEEL_ACCELERATION_ON_REQUEST => Acceleration::OnRequest,
            KEEL_ACCELERATION_OFF => Acceleration::Off,
            unknown => refuse!(InvalidArgument, "{unknown} is no KEEL_ACCELERATION_*"),
        };
        let capacity = if given.cache_capacity == 0 { usual.cache_capacity } else { given.cache_capacity };
        finder.write()?.configure(Settings {
            acceleration,
            index_memory: if given.index_memory == 0 { usual.index_memory } else { given.index_memory },
            cache_capacity: if flag(given.no_cache) { 0 } else { capacity },
            cache_frames: given.cache_frames,
            ..usual
        });
        Ok(())
    })
}

/// Brings a profile's index up to date now, as on a loading screen. It is never needed, and never changes
/// an answer. With `slices` above zero it stops after that many, each about as long as one plain search of
/// the whole map. `done`, which may be null, gets 1 if nothing is left to do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_prepare(map: KeelMap, profile: u32, slices: u32, done: *mut u32) -> KeelStatus {
    MAPS.with(map, |finder| {
        Out::optional(done).set(finder.read().prepare(profile, (slices > 0).then_some(slices))?.into())
    })
}

/// Empties the cache of routes. Correct answers never need it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_path_clear_cache(map: KeelMap) -> KeelStatus {
    MAPS.with(map, |finder| {
        finder.read().clear_cache();
        Ok(())
    })
}

/// Ages the cached routes by one frame, for `cache_frames`. A world does this for the map that it adopted.
#[unsafe(no_mangle)]
pub extern "C" fn keel_path_next_frame(map: KeelMap) -> KeelStatus {
    MAPS.with(map, |finder| {
        finder.read().next_frame();
        Ok(())
    })
}

/// Counts of searches and of the cache, and the index's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_get_statistics(map: KeelMap, statistics: *mut KeelPathStatistics) -> KeelStatus {
    MAPS.with(map, |finder| {
        let counts = finder.read().statistics();
        OutStruct::new(statistics, "statistics")?.set(KeelPathStatistics {
            cache_entries: counts.cache_entries as u32,
            cache_hits: counts.cache_hits,
            cache_misses: counts.cache_misses,
            cache_evictions: counts.cache_evictions,
            searches: counts.searches,
            guided_searches: counts.guided_searches,
            explored: counts.explored,
            index_bytes: counts.index_bytes,
            ..Default::default()
        })
    })
}
