//! The cache and the index behind the queries, which never change an answer.

use godot::prelude::*;
use keel_core::path::Settings;

use super::query::profile_id;
use crate::bridge::{Answer, Any, Given, Options, narrow};
use crate::enums::map::Acceleration;
use crate::map::KeelMap;

#[godot_api(secondary)]
impl KeelMap {
    /// Builds the index that speeds up a profile's routes now, as behind a loading screen, and returns whether it is
    /// done. With `slices` above 0 it stops after that many, each about as long as one plain search of the whole map.
    #[func]
    fn prepare_paths(
        &self,
        #[opt(default = Any::default())] profile: Any,
        #[opt(default = 0)] slices: i64,
    ) -> Answer<bool> {
        let (finder, slices) = (self.finder()?, narrow::<u32>(slices, "a count of slices")?);
        Ok(finder.prepare(profile_id(&finder, &profile)?, (slices > 0).then_some(slices))?)
    }

    /// Changes some of the settings that trade memory for speed, and never change an answer: `acceleration`,
    /// `index_memory` in bytes, `cache_capacity` in routes, and `cache_frames` for how long one is kept.
    #[func]
    fn configure_paths(&self, options: Given) -> Answer {
        let options = Options::new(&options, &["acceleration", "index_memory", "cache_capacity", "cache_frames"])?;
        let now = self.finder()?.settings();
        let settings = Settings {
            acceleration: options
                .int("acceleration")?
                .map_or(Ok(now.acceleration), |number| Acceleration(number).get())?,
            index_memory: options.int("index_memory")?.unwrap_or(now.index_memory),
            cache_capacity: options.int("cache_capacity")?.unwrap_or(now.cache_capacity),
            cache_frames: options.int("cache_frames")?.unwrap_or(now.cache_frames),
            ..now
        };
        self.part()?.write()?.configure(settings);
        Ok(())
    }

    /// Empties the cache of routes. Right answers never need it.
    #[func]
    fn clear_path_cache(&self) -> Answer {
        self.finder()?.clear_cache();
        Ok(())
    }

    /// Ages the cached routes by a frame. A world does it for a map that it has adopted.
    #[func]
    fn age_path_cache(&self) -> Answer {
        self.finder()?.next_frame();
        Ok(())
    }

    /// Counts that vary from run to run, so keep them out of the game's state: `searches`, `guided_searches`,
    /// `explored`, `cache_hits`, `cache_misses`, `cache_evictions`, `cache_entries` and `index_bytes`.
    #[func]
    fn get_path_statistics(&self) -> Answer<VarDictionary> {
        let counts = self.finder()?.statistics();
        Ok(vdict! {
            "searches" => counts.searches as i64,
            "guided_searches" => counts.guided_searches as i64,
            "explored" => counts.explored as i64,
            "cache_hits" => counts.cache_hits as i64,
            "cache_misses" => counts.cache_misses as i64,
            "cache_evictions" => counts.cache_evictions as i64,
            "cache_entries" => counts.cache_entries as i64,
            "index_bytes" => counts.index_bytes as i64,
        })
    }
}
