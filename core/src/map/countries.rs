//! Countries. Each has eight bytes that are read often, a tag, and details that are seldom read.

use std::sync::{Arc, OnceLock};

use super::declared::DeclaredCountries;
use super::name_index::NameIndex;
use super::{Colour, CountryId, Map, ProvinceId, events, limits};
use crate::base::codec::Memo;
use crate::base::names::NameTable;
use crate::base::{BeingId, Result};
use crate::{error, refuse};

/// One country's hot state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Country {
    /// Its colour on the map.
    pub colour: Colour,
    /// Bits that are the game's to interpret.
    pub flags: u32,
}

const _: () = assert!(size_of::<Country>() == 8);

/// One country's cold data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CountryDetails {
    /// Its name for players.
    pub name: String,
    /// Its capital, or 0.
    pub capital: ProvinceId,
}

/// Where a country's details are.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// In knowledge, by index among the declared countries.
    Declared(usize),
    /// Here, since a call added the country.
    Added(Arc<CountryDetails>),
}

/// Each list is indexed by the country's id minus one.
#[derive(Clone, Debug, Default)]
pub(super) struct Countries {
    pub tags: NameTable,
    pub colours: Vec<u32>,
    pub flags: Vec<u32>,
    pub origins: Vec<Origin>,
    pub declarations: Option<Arc<DeclaredCountries>>,
    /// An index of the display names, built by the first lookup.
    pub by_name: OnceLock<NameIndex>,
    pub written: Memo,
}

impl Countries {
    pub fn add(&mut self, tag: &str, country: Country, origin: Origin) -> Result<CountryId> {
        if tag.is_empty() {
            refuse!(InvalidArgument, "a country needs a tag");
        } else if self.tags.find(tag).is_some() {
            refuse!(AlreadyExists, "the map has a country `{tag}` already");
        }
        limits::check(self.tags.len() + 1, limits::COUNTRIES, "countries")?;
        self.written.forget();
        self.tags.intern(tag);
        self.colours.push(country.colour.0);
        self.flags.push(country.flags);
        match (&origin, self.by_name.get_mut()) {
            (Origin::Added(details), Some(index)) => index.push(&details.name),
            _ => self.by_name = OnceLock::new(),
        }
        self.origins.push(origin);
        Ok(self.tags.len() as CountryId)
    }
}

impl Map {
    /// Adds a country whose name is its tag. Ids count up from 1.
    pub fn add_country(&mut self, tag: &str, colour: Colour) -> Result<CountryId> {
        self.add_country_with(tag, Country { colour, flags: 0 }, CountryDetails::default())
    }

    /// Adds a country; an empty name stands for the tag. All of it is state, so a load brings back a
    /// country that was founded in play, and a rollback undoes one.
    pub fn add_country_with(&mut self, tag: &str, country: Country, mut details: CountryDetails) -> Result<CountryId> {
        if details.capital != 0 {
            self.province_index(details.capital)?;
        }
        if details.name.is_empty() {
            tag.clone_into(&mut details.name);
        }
        let id = self.countries.add(tag, country, Origin::Added(Arc::new(details)))?;
        self.tables.grow_countries(id.into())?;
        self.announce(events::COUNTRY_ADDED, id.into(), 0, 0);
        Ok(id)
    }

    /// A country's cold data. That of a country from knowledge is read on first use.
    pub fn country_details(&self, id: CountryId) -> Result<&CountryDetails> {
        match (&self.countries.origins[self.country_index(id.into())?], &self.countries.declarations) {
            (Origin::Added(details), _) => Ok(details),
            (&Origin::Declared(index), Some(declarations)) => Ok(declarations.details(index, self)),
            (Origin::Declared(_), None) => unreachable!("a declared country has a declaration"),
        }
    }

    /// The being that declares a country, for the rest of its data; none for one that a call added.
    pub fn country_being(&self, id: CountryId) -> Result<BeingId> {
        Ok(match (&self.countries.origins[self.country_index(id.into())?], &self.countries.declarations) {
            (&Origin::Declared(index), Some(declarations)) => declarations.entries[index].being,
            _ => BeingId::NONE,
        })
    }

    /// How many countries there are. Their ids run from 1 to this.
    #[inline]
    pub fn country_count(&self) -> usize {
        self.countries.colours.len()
    }

    /// One country's hot state.
    #[inline]
    pub fn country(&self, id: CountryId) -> Result<Country> {
        let index = self.country_index(id.into())?;
        Ok(Country { colour: Colour(self.countries.colours[index]), flags: self.countries.flags[index] })
    }

    /// A country's tag, such as `FRA`.
    pub fn country_tag(&self, id: CountryId) -> Result<&str> {
        Ok(self.countries.tags.get(self.country_index(id.into())? as u32).unwrap_or_default())
    }

    /// The tags, from country 1 on.
    pub fn country_tags(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.countries.tags.iter()
    }

    /// The country with that tag.
    pub fn country_tagged(&self, tag: &str) -> Result<CountryId> {
        let id = self.countries.tags.find(tag).map(|index| index as CountryId + 1);
        id.ok_or_else(|| {
            error!(NotFound, "the map has no country `{tag}`").suggesting(tag, self.countries.tags.candidates())
        })
    }

    /// The country of that name with the lowest id.
    pub fn country_named(&self, name: &str) -> Result<CountryId> {
        let ids = 1..=self.country_count() as CountryId;
        let names = ids.filter_map(|id| Some(self.country_details(id).ok()?.name.as_str()));
        let index = self.countries.by_name.get_or_init(|| names.collect());
        let missing = || error!(NotFound, "the map has no country `{name}`").suggesting(name, index.candidates());
        index.find(name).map(|index| index as CountryId + 1).ok_or_else(missing)
    }

    /// Gives a country another colour. The provinces that it owns or controls count as changed.
    pub fn set_country_colour(&mut self, id: CountryId, colour: Colour) -> Result<()> {
        let before = self.country(id)?.colour;
        if before != colour {
            self.store_country(id, Country { colour, ..self.country(id)? });
            self.announce(events::COUNTRY_COLOUR_CHANGED, id.into(), before.0, colour.0);
        }
        Ok(())
    }

    /// Gives a country other flags.
    pub fn set_country_flags(&mut self, id: CountryId, flags: u32) -> Result<()> {
        let before = self.country(id)?.flags;
        if before != flags {
            self.store_country(id, Country { colour: self.country(id)?.colour, flags });
            self.announce(events::COUNTRY_FLAGS_CHANGED, id.into(), before, flags);
        }
        Ok(())
    }

    pub(super) fn store_country(&mut self, id: CountryId, country: Country) {
        let index = usize::from(id) - 1;
        self.countries.written.forget();
        self.countries.flags[index] = country.flags;
        if std::mem::replace(&mut self.countries.colours[index], country.colour.0) != country.colour.0 {
            self.redraw_country(id);
        }
    }

    /// Replaces all countries. Where a country's colour differs, its provinces count as changed.
    pub(super) fn replace_countries(&mut self, countries: Countries) {
        let before = std::mem::replace(&mut self.countries, countries);
        for (colour, id) in before.colours.iter().zip(1..=CountryId::MAX) {
            if self.countries.colours.get(usize::from(id) - 1) != Some(colour) {
                self.redraw_country(id);
            }
        }
    }

    fn redraw_country(&mut self, id: CountryId) {
        for province in self.provinces.owners.of(id).chain(self.provinces.controllers.of(id)) {
            self.changes.appearance(province);
        }
    }

    #[inline]
    pub(super) fn check_country_or_none(&self, id: i64) -> Result<()> {
        if id == 0 { Ok(()) } else { self.country_index(id).map(drop) }
    }

    #[inline]
    fn country_index(&self, id: i64) -> Result<usize> {
        if id < 1 || id > self.country_count() as i64 {
            refuse!(NotFound, "the map has no country {id}");
        }
        Ok(id as usize - 1)
    }
}
