//! A map in saves, snapshots and hashes. Reading a file is in `patch`.

use super::countries::{Countries, Origin};
use super::edges::check_length;
use super::patch::{self, Keep};
use super::{Colour, Country, CountryDetails, Map, Matching, ProvinceField, ProvinceId};
use crate::base::codec::{Losses, Scalar, State, StateReader, StateWriter};
use crate::base::tracked::Tracked;
use crate::base::{Error, Fixed, Result};
use crate::{error, refuse};

/// A country as a save or a snapshot holds it.
#[derive(Clone, Copy)]
pub(super) struct SavedCountry<'a> {
    pub tag: &'a str,
    /// The name and capital of one that a call added.
    pub added: Option<(&'a str, ProvinceId)>,
    pub hot: Country,
}

/// An edge that a state has as closed or with another length.
pub(super) struct AlteredEdge {
    pub index: usize,
    /// None for the length that it was built with.
    pub length: Option<Fixed>,
    pub open: bool,
}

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
        out.memo("countries", &self.countries.written, |out| {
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
        out.memo("altered_edges", &self.edges.written, |out| {
            let altered = &self.edges.altered;
            out.values_from("id", altered.iter().map(|edge| edge as u32 + 1));
            let lengths = altered.iter().map(|edge| (self.edges.lengths[edge], self.edges.built_lengths[edge]));
            out.values_from("length", lengths.map(|(now, built)| if now == built { AS_BUILT } else { now }));
            out.values_from("open", altered.iter().map(|edge| u8::from(self.edges.open[edge])));
        });
        self.tables.write_state(out);
        // Only a later load needs these.
        if !out.is_hash() {
            out.memo("edges", &self.shape.written_edges, |out| self.write_edge_list(out));
            out.value("keeps_ids", u8::from(self.keeps_ids));
        }
    }

    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        self.read(input, losses).map(drop)
    }
}

fn added_details(origin: &Origin) -> Option<&CountryDetails> {
    match origin {
        Origin::Added(details) => Some(details),
        Origin::Declared(_) => None,
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Corrupt, "the saved map is damaged: {cause}")
}

pub(super) fn saved_countries(saved: StateReader<'_>) -> Result<impl Iterator<Item = SavedCountry<'_>> + Clone> {
    let (tags, names) = (saved.texts("tag")?, saved.texts("name")?);
    let count = tags.clone().count();
    let (declared, capitals) = (saved.exactly::<u8>("declared", count)?, saved.exactly::<u32>("capital", count)?);
    let (colours, flags) = (saved.exactly::<u32>("colour", count)?, saved.exactly::<u32>("flags", count)?);
    colours.iter().try_for_each(|colour| Colour::new(colour).map(drop).map_err(damaged))?;
    if count > super::limits::COUNTRIES || tags.clone().any(str::is_empty) {
        return Err(damaged("its countries are too many, or one has no tag"));
    }
    let hot = colours.iter().zip(flags.iter()).map(|(colour, flags)| Country { colour: Colour(colour), flags });
    Ok(tags.zip(hot).zip(declared.iter().zip(capitals.iter())).scan(
        names,
        |names, ((tag, hot), (declared, capital))| {
            Some(SavedCountry { tag, hot, added: (declared == 0).then(|| (names.next().unwrap_or(tag), capital)) })
        },
    ))
}

/// In ascending order, each below `count`.
pub(super) fn altered_edges(saved: StateReader<'_>, count: usize) -> Result<impl Iterator<Item = AlteredEdge>> {
    let ids = saved.values::<u32>("id")?;
    let (lengths, open) = (saved.exactly::<Fixed>("length", ids.len())?, saved.exactly::<u8>("open", ids.len())?);
    let lengths = lengths.iter().map(|length| (length != AS_BUILT).then_some(length));
    lengths.clone().flatten().try_for_each(|length| check_length(length).map(drop).map_err(damaged))?;
    let in_order = ids.iter().is_sorted_by(|a, b| a < b) && ids.iter().all(|id| (1..=count).contains(&(id as usize)));
    if !in_order || open.iter().any(|open| open > 1) {
        refuse!(Corrupt, "the saved map is damaged: an edge is out of order, or neither open nor closed");
    }
    let edges = ids.iter().zip(lengths).zip(open.iter());
    Ok(edges.map(|((id, length), open)| AlteredEdge { index: id as usize - 1, length, open: open == 1 }))
}

impl Map {
    /// Restores a snapshot, or loads a save and returns how it matched the game. Only what differs counts as changed.
    /// It queues no event, and drops the queued ones, which describe the state that was replaced.
    pub(crate) fn read(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<Option<Matching>> {
        self.renumbered = None;
        let matching = if input.is_snapshot() {
            self.restore(input).map(|()| None)
        } else {
            self.take_file(input, losses).map(Some)
        };
        self.events().drain(usize::MAX).for_each(drop);
        self.events().take_dropped();
        matching
    }

    fn restore(&mut self, snapshot: StateReader<'_>) -> Result<()> {
        let terrains = snapshot.texts("terrains")?;
        if !terrains.clone().eq(self.terrains.names()) {
            let (names, losses) = (Vec::from_iter(terrains), &mut Losses::default());
            self.replace_terrains(patch::terrains(&names, &self.terrains, None, Keep::OnlySaved, losses)?.0);
        }
        if let Some(saved) = self.countries.written.differing(snapshot, "countries")? {
            saved.read(|saved| self.restore_countries(saved))?;
        }
        let saved = snapshot.group("provinces")?;
        self.restore_field(saved, ProvinceField::Owner, |map| map.provinces.owners.as_slice())?;
        self.restore_field(saved, ProvinceField::Controller, |map| map.provinces.controllers.as_slice())?;
        self.restore_field(saved, ProvinceField::Development, |map| &map.provinces.developments)?;
        self.restore_field(saved, ProvinceField::Terrain, |map| &map.provinces.terrains)?;
        self.restore_field(saved, ProvinceField::Flags, |map| &map.provinces.flags)?;
        if let Some(saved) = self.edges.written.differing(snapshot, "altered_edges")? {
            saved.read(|saved| altered_edges(saved, self.edge_count()).map(|edges| self.restore_edges(edges)))?;
        }
        self.keeps_ids = snapshot.value::<u8>("keeps_ids")? != 0;
        self.tables.restore(snapshot)
    }

    /// The countries as a save would hold them.
    pub(super) fn saved_countries(&self) -> impl Iterator<Item = SavedCountry<'_>> {
        let Countries { colours, flags, origins, .. } = &self.countries;
        self.country_tags().enumerate().map(|(at, tag)| SavedCountry {
            tag,
            added: added_details(&origins[at]).map(|details| (details.name.as_str(), details.capital)),
            hot: Country { colour: Colour(colours[at]), flags: flags[at] },
        })
    }

    fn restore_countries(&mut self, saved: StateReader<'_>) -> Result<()> {
        let saved = saved_countries(saved)?;
        if !saved
            .clone()
            .map(|country| (country.tag, country.added))
            .eq(self.saved_countries().map(|country| (country.tag, country.added)))
        {
            let (saved, losses) = (Vec::from_iter(saved), &mut Losses::default());
            self.replace_countries(patch::countries(&saved, &self.countries, self, Keep::OnlySaved, losses)?.0);
            return Ok(());
        }
        for (country, id) in saved.zip(1..=u16::MAX) {
            if country.hot != self.country(id)? {
                self.store_country(id, country.hot);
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

    pub(super) fn restore_edges(&mut self, altered: impl Iterator<Item = AlteredEdge>) {
        let mut next = 0;
        for AlteredEdge { index, length, open } in altered {
            self.reset_edges(next..index);
            self.store_edge(index, length.unwrap_or(self.edges.built_lengths[index]), open);
            next = index + 1;
        }
        self.reset_edges(next..self.edge_count());
    }

    fn reset_edges(&mut self, mut range: std::ops::Range<usize>) {
        while let Some(edge) = self.edges.altered.first_in(range.clone()) {
            self.store_edge(edge, self.edges.built_lengths[edge], true);
            range.start = edge + 1;
        }
    }
}
