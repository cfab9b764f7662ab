//! Reading a saved map into one that a patch may have changed.
//!
//! Provinces match by id, edges by their ends, and countries and terrains by name. What the file lacks stays as it is.

mod content;
mod edges;
mod numbering;

use std::cmp::Ordering;
use std::sync::Arc;

pub(super) use content::{countries, terrains};
pub(super) use numbering::Keep;
pub(crate) use numbering::Numbering;

use super::state::{AlteredEdge, altered_edges, damaged, saved_countries};
use super::{EdgeKind, Map, ProvinceField, ProvinceId};
use crate::base::codec::{Field, Losses, StateReader};
use crate::base::{Fixed, Result};

/// How a save's provinces, countries, terrains and kinds of edge match the game's, for whatever refers to them.
pub(crate) struct Matching {
    pub terrains: Numbering,
    pub countries: Arc<Numbering>,
    /// The ids of the provinces that the file has, ascending.
    pub saved_provinces: Vec<ProvinceId>,
    /// The kinds of edge that the file is known to lack.
    pub new_kinds: Vec<EdgeKind>,
}

impl Map {
    pub(super) fn take_file(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<Matching> {
        // Version 1 has no such field, and promised to keep its ids.
        let keeps_ids = input.find("keeps_ids")?.is_none() || input.value::<u8>("keeps_ids")? != 0;
        let keep = if keeps_ids || self.keeps_ids { Keep::Saved } else { Keep::Present };
        let knowledge = self.countries.declarations.as_ref().map(|declarations| &*declarations.knowledge);
        let names = Vec::from_iter(input.texts("terrains")?);
        let (next_terrains, terrains) = terrains(&names, &self.terrains, knowledge, keep, losses)?;
        let saved = Vec::from_iter(saved_countries(input.group("countries")?)?);
        let (next_countries, countries) = countries(&saved, &self.countries, self, keep, losses)?;
        if !input.group("country_table")?.values::<u32>("ids")?.iter().eq(1..=saved.len() as u32) {
            return Err(damaged("the rows of its table of countries are not its countries"));
        }
        self.keeps_ids |= next_terrains.has_gap() || terrains.moved().chain(countries.moved()).next().is_some();
        self.replace_terrains(next_terrains);
        self.replace_countries(next_countries);

        let saved_provinces = self.match_provinces(input, losses)?;
        let mut matching =
            Matching { terrains, countries: Arc::new(countries), saved_provinces, new_kinds: Vec::new() };
        self.load_provinces(input.group("provinces")?, &matching)?;
        self.tables.load(input, &matching.countries, losses)?;
        self.load_edges(input, &mut matching, losses)?;
        self.renumbered = Some(Arc::clone(&matching.countries));
        Ok(matching)
    }

    /// Lists the provinces that only one side has, and returns the saved ones.
    fn match_provinces(&self, input: StateReader<'_>, losses: &mut Losses) -> Result<Vec<ProvinceId>> {
        let count = input.group("shape")?.value::<u32>("provinces")? as usize;
        let saved = Vec::from_iter(input.group("province_table")?.exactly::<u32>("ids", count)?.iter());
        if !saved.is_sorted_by(|a, b| a < b) {
            return Err(damaged("its provinces are out of order"));
        } else if saved != self.province_ids() {
            let gone = saved.iter().filter(|&&id| self.find_province(id).is_none());
            gone.for_each(|id| losses.missing("province", &id.to_string()));
            let new = self.province_ids().iter().filter(|id| saved.binary_search(id).is_err());
            new.for_each(|id| losses.added("province", &id.to_string()));
        }
        Ok(saved)
    }

    fn load_provinces(&mut self, saved: StateReader<'_>, matching: &Matching) -> Result<()> {
        let count = matching.saved_provinces.len();
        let is_unpatched = matching.saved_provinces == self.province_ids()
            && matching.countries.changes_nothing()
            && matching.terrains.changes_nothing();
        for field in ProvinceField::ALL {
            if is_unpatched && saved.field(field.name())?.payload == self.provinces.bytes(field) {
                continue;
            }
            let cells: Vec<u32> = match field {
                ProvinceField::Terrain | ProvinceField::Flags => {
                    saved.exactly::<u8>(field.name(), count)?.iter().map(u32::from).collect()
                }
                _ => saved.exactly::<u16>(field.name(), count)?.iter().map(u32::from).collect(),
            };
            let numbering = match field {
                ProvinceField::Owner | ProvinceField::Controller => Some(&*matching.countries),
                ProvinceField::Terrain => Some(&matching.terrains),
                ProvinceField::Development | ProvinceField::Flags => None,
            };
            let mut cells = matching.saved_provinces.iter().zip(cells).peekable();
            for index in 0..self.province_count() {
                let (id, before) = (self.province_ids()[index], self.provinces.get(field, index).into());
                while cells.next_if(|&(&saved, _)| saved < id).is_some() {}
                let value = match (cells.next_if(|&(&saved, _)| saved == id), numbering) {
                    (Some((_, value)), Some(numbering)) => numbering
                        .of_saved(value)
                        .ok_or_else(|| damaged("a province has an unknown country or terrain"))?,
                    (Some((_, value)), None) => value,
                    (None, Some(numbering)) => numbering.of_present(before),
                    (None, None) => before,
                };
                if value != before {
                    self.store_field(field, index, value as u16);
                }
            }
        }
        Ok(())
    }

    fn load_edges(&mut self, input: StateReader<'_>, matching: &mut Matching, losses: &mut Losses) -> Result<()> {
        let (shape, list) = (input.group("shape")?, input.find("edges")?.map(Field::group).transpose()?);
        let count = shape.value::<u32>("edges")? as usize;
        let mut altered = altered_edges(input.group("altered_edges")?, count)?.peekable();
        let mut is_same = (shape.value("fingerprint")?, count) == (self.shape.fingerprint, self.edge_count());
        if let Some(list) = list {
            let kinds: Vec<_> = list.texts("kind_names")?.filter_map(|name| self.adjacency().find_kind(name)).collect();
            let present = (1..=u8::MAX).map(EdgeKind).take(self.adjacency().kind_names().len());
            matching.new_kinds = present.filter(|kind| !kinds.contains(kind)).collect();
            // Parallel edges may have changed places, though their ends have not.
            is_same &= list.values::<Fixed>("parallel_lengths")?.is_empty();
        }
        if is_same {
            self.restore_edges(altered);
        } else if let Some(list) = list {
            for (index, now) in
                self.match_edges(list, &matching.saved_provinces, count, losses)?.into_iter().enumerate()
            {
                let saved = altered.next_if(|edge| edge.index == index);
                let AlteredEdge { length, open, .. } = saved.unwrap_or(AlteredEdge { index, length: None, open: true });
                if let Some(now) = now.map(|now| now as usize) {
                    self.store_edge(now, length.unwrap_or(self.edges.built_lengths[now]), open);
                }
            }
        } else {
            // Version 1 names an edge only by its index, which says nothing on another map.
            altered.for_each(|edge| losses.missing("state of the old map's edge", &(edge.index + 1).to_string()));
            let difference = count.abs_diff(self.edge_count()).to_string();
            match count.cmp(&self.edge_count()) {
                Ordering::Greater => losses.missing("edges to the number of", &difference),
                Ordering::Less => losses.added("edges to the number of", &difference),
                Ordering::Equal => {}
            }
        }
        Ok(())
    }
}
