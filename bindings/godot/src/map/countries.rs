//! A map's countries.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::map::{Country, CountryDetails, CountryId, Holding, Map};

use super::colours::{color, colour};
use super::{KeelMap, country_id};
use crate::bridge::{Answer, Any, ints, narrow, text};

impl KeelMap {
    fn of_country<T>(&self, country: &Any, read: impl FnOnce(&Map, CountryId) -> Result<T>) -> Answer<T> {
        let map = &self.finder()?.map;
        Ok(read(map, country_id(map, country)?)?)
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
        Ok(self.finder()?.map.country_count() as i64)
    }

    /// The id of the country with a tag, or 0.
    #[func]
    fn find_country(&self, tag: StringName) -> Answer<i64> {
        Ok(self.finder()?.map.country_tagged(&tag.to_string()).unwrap_or(0).into())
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
}
