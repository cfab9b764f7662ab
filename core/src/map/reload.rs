//! Moves a map to the terrains and countries of another knowledge. Every id stays, and what is new is appended.

use std::sync::Arc;

use super::countries::Countries;
use super::patch::{self, Keep};
use super::state::SavedCountry;
use super::terrains::Terrains;
use super::{Map, ProvinceField, load};
use crate::base::Result;
use crate::table::Reload;

impl Map {
    /// Leaves a map alone that was not built from the world's knowledge.
    pub(super) fn take_knowledge(&mut self, reload: &mut Reload<'_>) -> Result<()> {
        let Some(old) = self.countries.declarations.as_ref().map(|declarations| Arc::clone(&declarations.knowledge))
        else {
            return Ok(());
        };
        if reload.old.is_some_and(|world_had| world_had.content_hash() != old.content_hash()) {
            return Ok(());
        }
        let declared = old.members_of("Terrain").iter().filter_map(|&being| old.being_name(being));
        let mut own = self.terrains.without(declared);
        let declarations = Arc::new(load::read_content(self, reload.new, &mut own, &mut reload.diagnostics)?);
        self.reload_terrains(&own, reload)?;

        let mut declared = Countries { declarations: Some(Arc::clone(&declarations)), ..Countries::default() };
        declarations.add_missing(&mut declared)?;
        let held: Vec<SavedCountry<'_>> = self.saved_countries().collect();
        let (countries, numbering) = patch::countries(&held, &declared, self, Keep::Saved, &mut reload.losses)?;
        self.keeps_ids |= numbering.moved().next().is_some();
        self.replace_countries(countries);
        self.tables.grow_countries(self.country_count())
    }

    fn reload_terrains(&mut self, present: &Terrains, reload: &mut Reload<'_>) -> Result<()> {
        let held = Vec::from_iter(self.terrains.names());
        let (terrains, numbering) = patch::terrains(&held, present, Some(reload.new), Keep::Saved, &mut reload.losses)?;
        self.keeps_ids |= terrains.has_gap() || numbering.moved().next().is_some();
        self.replace_terrains(terrains);
        for index in 0..self.province_count() {
            let before = self.province_terrains()[index].into();
            let now = numbering.of_saved(before).unwrap_or_default();
            if now != before {
                self.store_field(ProvinceField::Terrain, index, now as u16);
            }
        }
        Ok(())
    }
}
