//! A map's terrains.

use godot::prelude::*;
use keel_core::map::Terrain;

use super::colours::color;
use super::{KeelMap, terrain_id};
use crate::bridge::{Answer, Any, ints, text};

impl KeelMap {
    fn of_terrain<T>(&self, terrain: &Any, read: impl FnOnce(&Terrain) -> T) -> Answer<T> {
        let map = &self.finder()?.map;
        Ok(read(map.terrain(terrain_id(map, terrain)?)?))
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// The ids of the terrains, ascending.
    #[func]
    fn get_terrains(&self) -> Answer<PackedInt64Array> {
        Ok(ints(self.finder()?.map.terrains().map(|(id, _)| id)))
    }

    /// The id of the terrain with a name, or 0.
    #[func]
    fn find_terrain(&self, name: StringName) -> Answer<i64> {
        Ok(self.finder()?.map.terrain_named(&name.to_string()).unwrap_or(0).into())
    }

    /// A terrain's name, which is that of its being.
    #[func]
    fn get_terrain_name(&self, terrain: Any) -> Answer<StringName> {
        self.of_terrain(&terrain, |terrain| (&text(&terrain.name)).into())
    }

    /// The first of a terrain's colours, or transparent if it has none.
    #[func]
    fn get_terrain_color(&self, terrain: Any) -> Answer<Color> {
        self.of_terrain(&terrain, |terrain| terrain.colours.first().copied().map_or(Color::TRANSPARENT_BLACK, color))
    }

    /// The flags that a terrain's provinces take on.
    #[func]
    fn get_terrain_flags(&self, terrain: Any) -> Answer<i64> {
        self.of_terrain(&terrain, |terrain| terrain.flags.into())
    }

    /// What a profile with `terrain_costs` charges for a terrain.
    #[func]
    fn get_terrain_move_cost(&self, terrain: Any) -> Answer<f64> {
        self.of_terrain(&terrain, |terrain| terrain.move_cost.to_f64())
    }
}
