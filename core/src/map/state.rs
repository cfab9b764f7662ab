//! A map in saves, snapshots and hashes.

use std::sync::Arc;

use super::changes::Reach;
use super::countries::{Countries, Origin};
use super::edges::check_length;
use super::{Colour, Country, CountryDetails, Map, ProvinceField, ProvinceId};
use crate::base::codec::{Losses, Scalar, State, StateReader, StateWriter};
use crate::base::names::NameTable;
use crate::base::tracked::Tracked;
use crate::base::{Error, Fixed, Result};
use crate::{error, refuse};

/// A tag, with the name and capital of a country that a call added.
type SavedCountry<'a> = (&'a str, Option<(&'a str, ProvinceId)>);

/// The saved length of an edge that is only closed, so that it follows the map's files.
const AS_BUILT: Fixed = Fixed::from_int(-1);

impl State for Map {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        out.group("shape", |out| {
            out.value("provinces", self.province_count() as u32);
            out.value("edges", self.edge_count() as u32);
            out.value("fingerprint", self.shape.fingerprint);
        });
        out.names("terrains", self.terrains.names());
        out.group("countries", |out| {
            out.names("tag", self.country_tags());
            out.values("colour", &self.countries.colours);
            out.values("flags", &self.countries.flags);
            let added = self.countries.origins.iter().map(added_details);
            out.values_from("declared", added.clone().map(|details| u8::from(details.is_none())));
            // A name is the tag unless one is given, so its spelling must not be hashed either.
            out.names("name", added.clone().flatten().map(|details| details.name.as_str()));
            out.values_from("capital", added.map(|details| details.map_or(0, |details| details.capital)));
        });
        out.group("provinces", |out| {
            out.tracked(ProvinceField::Owner.name(), self.provinces.owners.as_slice());
            out.tracked(ProvinceField::Controller.name(), self.provinces.controllers.as_slice());
            out.tracked(ProvinceField::Development.name(), &self.provinces.developments);
            out.tracked(ProvinceField::Terrain.name(), &self.provinces.terrains);
            out.tracked(ProvinceField::Flags.name(), &self.provinces.flags);
        });
        out.group("altered_edges", |out| {
            let altered = &self.edges.altered;
            out.values_from("id", altered.iter().map(|edge| edge as u32 + 1));
            let lengths = altered.iter().map(|edge| (self.edges.lengths[edge], self.edges.built_lengths[edge]));
            out.values_from("length", lengths.map(|(now, built)| if now == built { AS_BUILT } else { now }));
            out.values_from("open", altered.iter().map(|edge| u8::from(self.edges.open[edge])));
        });
        self.tables.write_state(out);
    }

    /// Records as changes only what differs. Queues no event, and drops those that wait: they tell of
    /// a past that is no longer this map's.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        self.check_shape(input.group("shape")?)?;
        let saved_terrains = self.read_terrains(input, losses)?;
        let saved_countries = self.read_countries(input.group("countries")?, losses)?;
        self.read_provinces(input.group("provinces")?, saved_countries, saved_terrains)?;
        self.tables.read_state(input, self.shape.ids.as_slice(), saved_countries, losses)?;
        self.tables.grow_countries(self.country_count())?;
        self.read_edges(input.group("altered_edges")?)?;
        self.events().drain(usize::MAX).for_each(drop);
        self.events().take_dropped();
        Ok(())
    }
}

fn added_details(origin: &Origin) -> Option<&CountryDetails> {
    match origin {
        Origin::Added(details) => Some(details),
        Origin::Declared(_) => None,
    }
}

fn damaged(cause: Error) -> Error {
    error!(Corrupt, "the saved map is damaged: {cause}")
}

impl Map {
    fn check_shape(&self, saved: StateReader<'_>) -> Result<()> {
        let (provinces, edges) = (saved.value::<u32>("provinces")?, saved.value::<u32>("edges")?);
        let counts = (self.province_count() as u32, self.edge_count() as u32);
        if saved.value::<u64>("fingerprint")? != self.shape.fingerprint || (provinces, edges) != counts {
            refuse!(
                MissingContent,
                "the save is of another map: its {provinces} provinces and {edges} edges are not the {} and {} of this one",
                counts.0,
                counts.1
            );
        }
        Ok(())
    }

    /// Returns how many terrain ids the save knows.
    fn read_terrains(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<usize> {
        let saved = input.texts("terrains")?;
        if !saved.clone().eq(self.terrains.names()) {
            let knowledge = self.countries.roster.as_ref().map(|roster| &*roster.knowledge);
            let terrains = self.terrains.renumbered(saved.clone(), knowledge, losses)?;
            let before = std::mem::replace(&mut self.terrains, terrains);
            for (index, &terrain) in self.provinces.terrains.iter().enumerate() {
                if before.get(terrain) != self.terrains.get(terrain) {
                    self.changes.province(index, Reach::Ground);
                }
            }
        }
        Ok(saved.count())
    }

    /// Returns how many country ids the save knows.
    fn read_countries(&mut self, saved: StateReader<'_>, losses: &mut Losses) -> Result<usize> {
        let (tags, names) = (saved.texts("tag")?, saved.texts("name")?);
        let count = tags.clone().count();
        let (declared, capitals) = (saved.exactly::<u8>("declared", count)?, saved.exactly::<u32>("capital", count)?);
        let entries =
            tags.zip(declared.iter()).zip(capitals.iter()).scan(names, |names, ((tag, declared), capital)| {
                Some((tag, (declared == 0).then(|| (names.next().unwrap_or(tag), capital))))
            });
        if count != self.country_count() || !self.has_countries(entries.clone()) {
            self.renumber_countries(entries, losses)?;
        }
        for (colour, id) in saved.exactly::<u32>("colour", count)?.iter().zip(1..=u16::MAX) {
            if colour != self.countries.colours[usize::from(id) - 1] {
                self.store_colour(id, Colour::new(colour).map_err(damaged)?);
            }
        }
        let flags = saved.exactly("flags", count)?;
        self.countries.flags.iter_mut().zip(flags.iter()).for_each(|(flags, saved)| *flags = saved);
        Ok(count)
    }

    fn has_countries<'a>(&self, saved: impl Iterator<Item = SavedCountry<'a>>) -> bool {
        let added = |origin| added_details(origin).map(|details| (details.name.as_str(), details.capital));
        let current = self.country_tags().zip(self.countries.origins.iter().map(added));
        saved.zip(current).all(|(saved, current)| saved == current)
    }

    /// Takes the saved countries, and appends the declared ones that they lack.
    fn renumber_countries<'a>(
        &mut self,
        saved: impl Iterator<Item = SavedCountry<'a>> + Clone,
        losses: &mut Losses,
    ) -> Result<()> {
        let roster = self.countries.roster.clone();
        let mut next = Countries { roster: roster.clone(), ..Countries::default() };
        let mut saved_tags = NameTable::default();
        saved.clone().for_each(|(tag, _)| _ = saved_tags.intern(tag));
        for (index, (tag, added)) in saved.enumerate() {
            let is_free = |new_tag: &str| saved_tags.find(new_tag).or(next.tags.find(new_tag)).is_none();
            let declared = roster.as_ref().and_then(|roster| {
                let renamed = || roster.find_renamed(tag).filter(|&at| added.is_none() && is_free(roster.tag(at)));
                roster.find(tag).or_else(renamed).map(|at| (roster.tag(at), Origin::Declared(at)))
            });
            if declared.is_none() && added.is_none() {
                losses.missing("country", tag);
            }
            let (name, capital) = added.unwrap_or((tag, 0));
            if capital != 0 {
                self.province_index(capital).map_err(damaged)?;
            }
            let details = || (tag, Origin::Added(Arc::new(CountryDetails { name: name.to_owned(), capital })));
            let (tag, origin) = declared.unwrap_or_else(details);
            // Colours stay with their ids for now, so that only one that differs counts as a change.
            let colour = Colour(self.countries.colours.get(index).copied().unwrap_or_default());
            next.add(tag, Country { colour, flags: 0 }, origin).map_err(damaged)?;
        }
        roster.iter().try_for_each(|roster| roster.add_missing(&mut next))?;
        self.countries = next;
        Ok(())
    }

    fn read_provinces(&mut self, saved: StateReader<'_>, countries: usize, terrains: usize) -> Result<()> {
        self.restore_field(saved, ProvinceField::Owner, |map| map.provinces.owners.as_slice())?;
        self.restore_field(saved, ProvinceField::Controller, |map| map.provinces.controllers.as_slice())?;
        self.restore_field(saved, ProvinceField::Development, |map| &map.provinces.developments)?;
        self.restore_field(saved, ProvinceField::Terrain, |map| &map.provinces.terrains)?;
        self.restore_field(saved, ProvinceField::Flags, |map| &map.provinces.flags)?;
        let highest_terrain = self.province_terrains().iter().copied().fold(0, u8::max);
        if self.provinces.owners.highest().max(self.provinces.controllers.highest()) > countries
            || usize::from(highest_terrain) > terrains
        {
            refuse!(Corrupt, "the saved map is damaged: a province has an unknown country or terrain");
        } else if self.terrains().count() < self.terrain_count() {
            for index in 0..self.province_count() {
                if self.check_terrain_or_none(self.province_terrains()[index].into()).is_err() {
                    self.store_field(ProvinceField::Terrain, index, 0);
                }
            }
        }
        Ok(())
    }

    fn restore_field<T: Scalar + Eq + Into<u16>>(
        &mut self,
        saved: StateReader<'_>,
        field: ProvinceField,
        current: impl Fn(&Self) -> &Tracked<T>,
    ) -> Result<()> {
        // A rollback differs in few places, so whole blocks are compared first.
        const BLOCK: usize = 64;
        let values = saved.array::<T>(field.name(), self.province_count())?;
        if values.is_in(current(self)) {
            return Ok(());
        }
        values.with_values(|values| {
            for (block, start) in values.bytes().chunks(BLOCK * size_of::<T>()).zip((0..).step_by(BLOCK)) {
                if !bytemuck::cast_slice(&current(self)[start..]).starts_with(block) {
                    for (bytes, index) in block.chunks_exact(size_of::<T>()).zip(start..) {
                        let value: T = bytemuck::pod_read_unaligned(bytes);
                        if value != current(self)[index] {
                            self.store_field(field, index, value.into());
                        }
                    }
                }
            }
        });
        Ok(())
    }

    fn read_edges(&mut self, saved: StateReader<'_>) -> Result<()> {
        let ids = saved.values::<u32>("id")?;
        let (lengths, open) = (saved.exactly::<Fixed>("length", ids.len())?, saved.exactly::<u8>("open", ids.len())?);
        let mut next = 0;
        for ((id, length), open) in ids.iter().zip(lengths.iter()).zip(open.iter()) {
            let index = self.edge_index(id).map_err(damaged)?;
            if index < next || open > 1 {
                refuse!(Corrupt, "the saved map is damaged: edge {id} is out of order, or neither open nor closed");
            }
            self.reset_edges(next..index);
            let length = if length == AS_BUILT { self.edges.built_lengths[index] } else { length };
            self.store_edge(index, check_length(length).map_err(damaged)?, open == 1);
            next = index + 1;
        }
        self.reset_edges(next..self.edge_count());
        Ok(())
    }

    fn reset_edges(&mut self, mut range: std::ops::Range<usize>) {
        while let Some(edge) = self.edges.altered.first_in(range.clone()) {
            self.store_edge(edge, self.edges.built_lengths[edge], true);
            range.start = edge + 1;
        }
    }
}
