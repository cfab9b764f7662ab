//! The province map: building it, and its provinces, countries, edges and image.

mod builder;
mod colours;
mod countries;
mod edges;
mod picture;
mod provinces;
mod terrains;

pub use builder::KeelMapBuilder;
pub use colours::colour;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::base::events::{Event, EventQueue};
use keel_core::map::{COUNTRY_TABLE, CountryId, Map, PROVINCE_TABLE, TerrainId, events};
use keel_core::path::Pathfinder;
use keel_core::table::{ReadGuard, Shared, TableRef};

use crate::bridge::{Answer, Any, Emitter, Maybe, living};
use crate::enums::map::Field;
use crate::knowledge::KeelKnowledge;
use crate::table::KeelTable;

/// Provinces, countries, terrains and the edges between provinces, with exact shortest paths over them.
///
/// `load` reads a folder with `provinces.png` and `definition.csv`; [KeelMapBuilder] offers more. The signals come
/// as soon as the call that made the change is done. A load or a rollback emits none: to keep a picture right
/// through those too, poll `get_changed_provinces`.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelMap {
    /// The provinces as rows, by ascending id. It has the read-only columns `owner`, `controller`, `development`,
    /// `terrain`, `flags`, `pixels`, `centre_x` and `centre_y`, and takes your own.
    #[var(no_set)]
    pub province_table: Option<Gd<KeelTable>>,
    /// The countries as rows. It has the read-only columns `colour`, `flags` and `province_count`, and takes your own.
    #[var(no_set)]
    pub country_table: Option<Gd<KeelTable>>,
    finder: Shared<Pathfinder>,
}

pub fn country_id(map: &Map, country: &Any) -> Result<CountryId> {
    country.id("a country", |tag| map.country_tagged(tag))
}

pub fn terrain_id(map: &Map, terrain: &Any) -> Result<TerrainId> {
    terrain.id("a terrain", |name| map.terrain_named(name))
}

impl KeelMap {
    fn wrap(map: Map) -> Gd<Self> {
        Self::share(Shared::new(Pathfinder::new(map)))
    }

    pub fn share(finder: Shared<Pathfinder>) -> Gd<Self> {
        let [province_table, country_table] =
            [PROVINCE_TABLE, COUNTRY_TABLE].map(|slot| Some(KeelTable::wrap(TableRef::of(&finder, slot))));
        Gd::from_object(Self { province_table, country_table, finder })
    }

    pub fn part(&self) -> Result<&Shared<Pathfinder>> {
        living(&self.finder, "map")
    }

    pub fn finder(&self) -> Result<ReadGuard<'_, Pathfinder>> {
        Ok(self.part()?.read())
    }

    /// Changes the map, and then emits a signal for each change. The events stay queued for a world's subscribers.
    fn edit<T>(this: &Gd<Self>, change: impl FnOnce(&mut Map) -> Result<T>) -> Answer<T> {
        let part = this.bind().part()?.clone();
        let (result, raised) = {
            let map = &mut part.write()?.map;
            let mut queue = std::mem::replace(map.events(), EventQueue::new(usize::MAX));
            let result = change(map);
            let raised: Vec<_> = map.events().drain(usize::MAX).collect();
            raised.iter().for_each(|&event| queue.push(event));
            *map.events() = queue;
            (result?, raised)
        };
        let emitter = Emitter(this.instance_id());
        for Event { kind, subject, before, after } in raised {
            let province = |field: Field| emitter.emit("province_changed", vslice![subject, field, before, after]);
            match kind {
                events::OWNER_CHANGED => province(Field::FIELD_OWNER),
                events::CONTROLLER_CHANGED => province(Field::FIELD_CONTROLLER),
                events::DEVELOPMENT_CHANGED => province(Field::FIELD_DEVELOPMENT),
                events::TERRAIN_CHANGED => province(Field::FIELD_TERRAIN),
                events::PROVINCE_FLAGS_CHANGED => province(Field::FIELD_FLAGS),
                events::EDGE_OPEN_CHANGED | events::EDGE_LENGTH_CHANGED => {
                    emitter.emit("edge_changed", vslice![subject])
                }
                events::COUNTRY_ADDED | events::COUNTRY_COLOUR_CHANGED | events::COUNTRY_FLAGS_CHANGED => {
                    emitter.emit("country_changed", vslice![subject]);
                }
                _ => {}
            }
        }
        Ok(result)
    }
}

#[godot_api(no_typed_signals)]
impl KeelMap {
    /// The flag of a sea or a lake. The other seven bits of a province's flags are the game's.
    #[constant]
    const FLAG_WATER: i64 = 1;

    /// A field of a province changed.
    #[signal]
    fn province_changed(province: i64, field: Field, before: i64, after: i64);

    /// A country was added, or has another colour or other flags.
    #[signal]
    fn country_changed(country: i64);

    /// An edge was opened, closed or given another length.
    #[signal]
    fn edge_changed(edge: i64);

    /// Loads a map's folder, its province image or a CSV of edges. The `Terrain`, `Country` and `Province` beings
    /// of a knowledge fill it. Returns null, and logs why, if the files have errors.
    #[func]
    fn load(path: GString, #[opt(default = Maybe(None))] knowledge: Maybe<KeelKnowledge>) -> Answer<Gd<Self>> {
        let mut builder = KeelMapBuilder::default();
        builder.knowledge = knowledge.0;
        builder.add_source(path)?;
        builder.build()
    }
}
