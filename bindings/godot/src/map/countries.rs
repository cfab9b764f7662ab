//! A map's countries and terrains.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::map::{Colour, Country, CountryDetails, CountryId, Holding, Map, Terrain};

use super::{KeelMap, country_id, terrain_id};
use crate::bridge::{Answer, Any, ints, narrow, text};

pub(super) fn colour(color: Color) -> Colour {
    let [red, green, blue] = [color.r, color.g, color.b].map(|part| (part * 255.0).round() as u8);
    Colour::rgb(red, green, blue)
}

fn color(colour: Colour) -> Color {
    let [red, green, blue] = colour.to_rgb();
    Color::from_rgba8(red, green, blue, u8::MAX)
}

impl KeelMap {
    fn of_country<T>(&self, country: &Any, read: impl FnOnce(&Map, CountryId) -> Result<T>) -> Answer<T> {
        let map = &self.atlas()?.map;
        Ok(read(map, country_id(map, country)?)?)
    }

    fn of_terrain<T>(&self, terrain: &Any, read: impl FnOnce(&Terrain) -> T) -> Answer<T> {
        let map = &self.atlas()?.map;
        Ok(read(map.terrain(terrain_id(map, terrain)?)?))
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// Adds a country, and returns its id. An empty name stands for the tag.
    #[func(gd_self)]
    fn add_country(
        this: Gd<Self>,
        tag: StringName,
        color: Color,
        #[opt(default = "")] name: GString,
        #[opt(default = 0)] capital: i64,
    ) -> Answer<i64> {
        let details = CountryDetails { name: name.to_string(), capital: narrow(capital, "a province")? };
        let country = Country { colour: colour(color), flags: 0 };
        Self::edit(&this, |map| map.add_country_with(&tag.to_string(), country, details).map(i64::from))
    }

    /// How many countries there are. Their ids run from 1 to this.
    #[func]
    fn get_country_count(&self) -> Answer<i64> {
        Ok(self.atlas()?.map.country_count() as i64)
    }

    /// The id of the country with a tag, or 0.
    #[func]
    fn find_country(&self, tag: StringName) -> Answer<i64> {
        Ok(self.atlas()?.map.country_tagged(&tag.to_string()).unwrap_or(0).into())
    }

    /// A country's tag, such as `FRA`.
    #[func]
    fn get_country_tag(&self, country: Any) -> Answer<StringName> {
        self.of_country(&country, |map, id| Ok((&text(map.country_tag(id)?)).into()))
    }

    /// A country's name for players.
    #[func]
    fn get_country_name(&self, country: Any) -> Answer<GString> {
        self.of_country(&country, |map, id| Ok(text(&map.country_details(id)?.name)))
    }

    /// A country's capital, or 0.
    #[func]
    fn get_country_capital(&self, country: Any) -> Answer<i64> {
        self.of_country(&country, |map, id| Ok(map.country_details(id)?.capital.into()))
    }

    /// The being that declares a country, or 0 for one that a call added.
    #[func]
    fn get_country_being(&self, country: Any) -> Answer<i64> {
        self.of_country(&country, |map, id| Ok(map.country_being(id)?.0.into()))
    }

    /// A country's colour.
    #[func]
    fn get_country_color(&self, country: Any) -> Answer<Color> {
        self.of_country(&country, |map, id| Ok(color(map.country(id)?.colour)))
    }

    /// Gives a country another colour, which is kept with eight bits a channel and no alpha.
    #[func(gd_self)]
    fn set_country_color(this: Gd<Self>, country: Any, color: Color) -> Answer {
        Self::edit(&this, |map| map.set_country_colour(country_id(map, &country)?, colour(color)))
    }

    /// A country's 32 flags, which are the game's to interpret.
    #[func]
    fn get_country_flags(&self, country: Any) -> Answer<i64> {
        self.of_country(&country, |map, id| Ok(map.country(id)?.flags.into()))
    }

    /// Gives a country other flags.
    #[func(gd_self)]
    fn set_country_flags(this: Gd<Self>, country: Any, flags: i64) -> Answer {
        Self::edit(&this, |map| map.set_country_flags(country_id(map, &country)?, narrow(flags, "flags")?))
    }

    /// The provinces that a country owns, ascending. Country 0 owns those that nobody does.
    #[func]
    fn get_owned_provinces(&self, country: Any) -> Answer<PackedInt64Array> {
        self.of_country(&country, |map, id| map.holdings(id, Holding::Owned).map(ints))
    }

    /// The provinces that a country controls, ascending.
    #[func]
    fn get_controlled_provinces(&self, country: Any) -> Answer<PackedInt64Array> {
        self.of_country(&country, |map, id| map.holdings(id, Holding::Controlled).map(ints))
    }

    /// The ids of the terrains, ascending.
    #[func]
    fn get_terrain_ids(&self) -> Answer<PackedInt64Array> {
        Ok(ints(self.atlas()?.map.terrains().map(|(id, _)| id)))
    }

    /// The id of the terrain with a name, or 0.
    #[func]
    fn find_terrain(&self, name: StringName) -> Answer<i64> {
        Ok(self.atlas()?.map.terrain_named(&name.to_string()).unwrap_or(0).into())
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
