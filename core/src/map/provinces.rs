//! The hot state of provinces: eight bytes each, stored as an array per field.

use super::holdings::Holders;
use super::{CountryId, Map, ProvinceId, TerrainId, events};
use crate::base::Result;
use crate::base::events::EventKind;
use crate::base::tracked::Tracked;
use crate::refuse;

/// The flag of a sea or a lake. The other seven bits are the game's.
pub const WATER: u8 = 1;

/// One province's hot state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProvinceState {
    /// Whose it is by right.
    pub owner: CountryId,
    /// Who holds it now.
    pub controller: CountryId,
    /// A number that is the game's to interpret.
    pub development: u16,
    /// Its terrain.
    pub terrain: TerrainId,
    /// [`WATER`], and the game's own.
    pub flags: u8,
}

const _: () = assert!(size_of::<ProvinceState>() == 8);

/// One field of a [`ProvinceState`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProvinceField {
    /// Writing it moves the controller along, unless the province is occupied.
    Owner,
    /// Differs from the owner while the province is occupied.
    Controller,
    /// From 0 to 65,535.
    Development,
    /// Writing it swaps the old terrain's flags for the new one's.
    Terrain,
    /// From 0 to 255.
    Flags,
}

impl ProvinceField {
    /// Every field, in the order of [`ProvinceState`].
    pub const ALL: [Self; 5] = [Self::Owner, Self::Controller, Self::Development, Self::Terrain, Self::Flags];

    /// Its name as a column and in a save.
    pub const fn name(self) -> &'static str {
        ["owner", "controller", "development", "terrain", "flags"][self as usize]
    }

    const fn event(self) -> EventKind {
        use events::*;
        [OWNER_CHANGED, CONTROLLER_CHANGED, DEVELOPMENT_CHANGED, TERRAIN_CHANGED, PROVINCE_FLAGS_CHANGED][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Provinces {
    pub owners: Holders,
    pub controllers: Holders,
    pub developments: Tracked<u16>,
    pub terrains: Tracked<TerrainId>,
    pub flags: Tracked<u8>,
    /// By terrain id, how many provinces have it.
    pub terrain_counts: Box<[u32; 256]>,
}

impl Provinces {
    pub fn new(count: usize) -> Self {
        Self {
            owners: Holders::new(count),
            controllers: Holders::new(count),
            developments: Tracked::zeroed(count),
            terrains: Tracked::zeroed(count),
            flags: Tracked::zeroed(count),
            terrain_counts: Box::new(std::array::from_fn(|terrain| if terrain == 0 { count as u32 } else { 0 })),
        }
    }

    #[inline]
    pub fn get(&self, field: ProvinceField, index: usize) -> u16 {
        match field {
            ProvinceField::Owner => self.owners.as_slice()[index],
            ProvinceField::Controller => self.controllers.as_slice()[index],
            ProvinceField::Development => self.developments[index],
            ProvinceField::Terrain => self.terrains[index].into(),
            ProvinceField::Flags => self.flags[index].into(),
        }
    }

    /// One field of every province, as the bytes that a save holds.
    pub fn bytes(&self, field: ProvinceField) -> &[u8] {
        match field {
            ProvinceField::Owner => bytemuck::cast_slice(&self.owners.as_slice()[..]),
            ProvinceField::Controller => bytemuck::cast_slice(&self.controllers.as_slice()[..]),
            ProvinceField::Development => bytemuck::cast_slice(&self.developments[..]),
            ProvinceField::Terrain => &self.terrains,
            ProvinceField::Flags => &self.flags,
        }
    }

    /// Stores a value that has been checked, with no event and no record of the change.
    #[inline]
    pub fn put(&mut self, field: ProvinceField, index: usize, value: u16) {
        match field {
            ProvinceField::Owner => self.owners.set(index, value),
            ProvinceField::Controller => self.controllers.set(index, value),
            ProvinceField::Development => self.developments.set(index, value),
            ProvinceField::Terrain => {
                self.terrain_counts[usize::from(self.terrains[index])] -= 1;
                self.terrain_counts[usize::from(value as u8)] += 1;
                self.terrains.set(index, value as u8);
            }
            ProvinceField::Flags => self.flags.set(index, value as u8),
        }
    }
}

impl Map {
    /// Owners, by province index.
    #[inline]
    pub fn owners(&self) -> &[CountryId] {
        self.provinces.owners.as_slice()
    }

    /// Controllers, by province index.
    #[inline]
    pub fn controllers(&self) -> &[CountryId] {
        self.provinces.controllers.as_slice()
    }

    /// Development, by province index.
    #[inline]
    pub fn developments(&self) -> &[u16] {
        &self.provinces.developments
    }

    /// Terrains, by province index.
    #[inline]
    pub fn province_terrains(&self) -> &[TerrainId] {
        &self.provinces.terrains
    }

    /// Flags, by province index.
    #[inline]
    pub fn province_flags(&self) -> &[u8] {
        &self.provinces.flags
    }

    /// One province's hot state.
    #[inline]
    pub fn province(&self, id: ProvinceId) -> Result<ProvinceState> {
        self.province_index(id).map(|index| self.province_at(index))
    }

    /// The hot state of the province at an index.
    #[inline]
    pub fn province_at(&self, index: u32) -> ProvinceState {
        let index = index as usize;
        ProvinceState {
            owner: self.owners()[index],
            controller: self.controllers()[index],
            development: self.developments()[index],
            terrain: self.province_terrains()[index],
            flags: self.province_flags()[index],
        }
    }

    /// One field of the province at an index.
    #[inline]
    pub fn field_at(&self, field: ProvinceField, index: u32) -> u16 {
        self.provinces.get(field, index as usize)
    }

    /// Writes one field of one province.
    pub fn set(&mut self, field: ProvinceField, province: ProvinceId, value: impl Into<i64>) -> Result<()> {
        self.set_many(field, std::iter::once((province, value.into())))
    }

    /// Writes one field of many provinces, in order: all of them, or none if one is refused.
    pub fn set_many(
        &mut self,
        field: ProvinceField,
        writes: impl Iterator<Item = (ProvinceId, i64)> + Clone,
    ) -> Result<()> {
        for (id, value) in writes.clone() {
            self.province_index(id)?;
            self.check_field(field, value).map_err(|refusal| refusal.within(format!("province {id}")))?;
        }
        for (id, value) in writes {
            self.apply(field, self.province_index(id)? as usize, value as u16);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_field(&self, field: ProvinceField, value: i64) -> Result<()> {
        let highest = match field {
            ProvinceField::Owner | ProvinceField::Controller => return self.check_country_or_none(value),
            ProvinceField::Terrain => return self.check_terrain_or_none(value),
            ProvinceField::Development => u16::MAX,
            ProvinceField::Flags => u8::MAX.into(),
        };
        if !(0..=i64::from(highest)).contains(&value) {
            refuse!(InvalidArgument, "{} must be from 0 to {highest}, and {value} is not", field.name());
        }
        Ok(())
    }

    /// Writes a checked value, and the controller or flags that follow it.
    #[inline]
    fn apply(&mut self, field: ProvinceField, index: usize, value: u16) {
        let before = self.provinces.get(field, index);
        if before == value {
            return;
        }
        self.store_field(field, index, value);
        self.announce(field.event(), self.province_ids()[index], before, value);
        match field {
            ProvinceField::Owner if self.controllers()[index] == before => {
                self.apply(ProvinceField::Controller, index, value);
            }
            ProvinceField::Terrain => {
                let [old, new] = [before, value].map(|terrain| self.terrains.flags(terrain as u8));
                self.apply(ProvinceField::Flags, index, (self.province_flags()[index] & !old | new).into());
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn store_field(&mut self, field: ProvinceField, index: usize, value: u16) {
        self.provinces.put(field, index, value);
        self.changes.field(index, field);
    }
}
