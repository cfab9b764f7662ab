//! A map's provinces.

use godot::prelude::*;
use keel_core::map::{Crossing, ProvinceField, ProvinceState, RegionRule};
use keel_core::table::Values;

use super::{KeelMap, country_id, terrain_id};
use crate::bridge::{Answer, Any, Given, Options, ints, narrow, text};
use crate::enums::map::Field;

impl KeelMap {
    fn province(&self, province: i64) -> Answer<ProvinceState> {
        Ok(self.finder()?.map.province(narrow(province, "a province")?)?)
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// How many provinces there are.
    #[func]
    fn get_province_count(&self) -> Answer<i64> {
        Ok(self.finder()?.map.province_count() as i64)
    }

    /// The provinces' ids, ascending. A province's position here is its index.
    #[func]
    fn get_provinces(&self) -> Answer<PackedInt64Array> {
        Ok(ints(self.finder()?.map.province_ids().iter().copied()))
    }

    /// A province's index, or -1 if there is no such province.
    #[func]
    fn get_province_index(&self, province: i64) -> Answer<i64> {
        let finder = self.finder()?;
        Ok(province.try_into().ok().and_then(|id| finder.map.find_province(id)).map_or(-1, i64::from))
    }

    /// The lowest province of that name, or 0.
    #[func]
    fn find_province(&self, name: GString) -> Answer<i64> {
        Ok(self.finder()?.map.province_named(&name.to_string()).unwrap_or(0).into())
    }

    /// A province's name in `definition.csv`.
    #[func]
    fn get_province_name(&self, province: i64) -> Answer<GString> {
        Ok(text(self.finder()?.map.province_details(narrow(province, "a province")?)?.name))
    }

    /// The country whose province it is by right, or 0.
    #[func]
    fn get_province_owner(&self, province: i64) -> Answer<i64> {
        Ok(self.province(province)?.owner.into())
    }

    /// The country that holds a province now, or 0.
    #[func]
    fn get_province_controller(&self, province: i64) -> Answer<i64> {
        Ok(self.province(province)?.controller.into())
    }

    /// A province's development.
    #[func]
    fn get_province_development(&self, province: i64) -> Answer<i64> {
        Ok(self.province(province)?.development.into())
    }

    /// A province's terrain, or 0.
    #[func]
    fn get_province_terrain(&self, province: i64) -> Answer<i64> {
        Ok(self.province(province)?.terrain.into())
    }

    /// A province's flags.
    #[func]
    fn get_province_flags(&self, province: i64) -> Answer<i64> {
        Ok(self.province(province)?.flags.into())
    }

    /// Gives a province to a country, or with 0 to none. The controller moves along, unless it is occupied.
    #[func(gd_self)]
    fn set_province_owner(this: Gd<Self>, province: i64, country: Any) -> Answer {
        Self::edit(&this, |map| {
            map.set(ProvinceField::Owner, narrow(province, "a province")?, country_id(map, &country)?)
        })
    }

    /// Has a country hold a province.
    #[func(gd_self)]
    fn set_province_controller(this: Gd<Self>, province: i64, country: Any) -> Answer {
        Self::edit(&this, |map| {
            map.set(ProvinceField::Controller, narrow(province, "a province")?, country_id(map, &country)?)
        })
    }

    /// Sets a province's development, from 0 to 65,535.
    #[func(gd_self)]
    fn set_province_development(this: Gd<Self>, province: i64, development: i64) -> Answer {
        Self::edit(&this, |map| map.set(ProvinceField::Development, narrow(province, "a province")?, development))
    }

    /// Gives a province another terrain, and that terrain's flags in place of the old one's.
    #[func(gd_self)]
    fn set_province_terrain(this: Gd<Self>, province: i64, terrain: Any) -> Answer {
        Self::edit(&this, |map| {
            map.set(ProvinceField::Terrain, narrow(province, "a province")?, terrain_id(map, &terrain)?)
        })
    }

    /// Sets a province's flags, from 0 to 255.
    #[func(gd_self)]
    fn set_province_flags(this: Gd<Self>, province: i64, flags: i64) -> Answer {
        Self::edit(&this, |map| map.set(ProvinceField::Flags, narrow(province, "a province")?, flags))
    }

    /// Sets a field of some provinces, or with null of all, from an array with a number for each: all or none.
    /// To read one in bulk, use `province_table`.
    #[func(gd_self)]
    fn write_province_field(
        this: Gd<Self>,
        field: Field,
        values: Any,
        #[opt(default = Any::default())] provinces: Any,
    ) -> Answer {
        let (values, provinces) = (values.ints("the values")?, provinces.ids_or_all("the provinces")?);
        Self::edit(&this, |map| map.write_field(field.get()?, provinces.as_deref(), Values::I64(&values)))
    }

    /// A number that grows with every change to a province or an edge, across loads too.
    #[func]
    fn get_revision(&self) -> Answer<i64> {
        Ok(self.finder()?.map.revision() as i64)
    }

    /// The provinces to redraw since `get_revision` gave `revision`, ascending. Since 0, that is all of them.
    #[func]
    fn get_changed_provinces(&self, revision: i64) -> Answer<PackedInt64Array> {
        let map = &self.finder()?.map;
        let mut changed: Vec<_> = map.provinces_changed_since(narrow(revision, "a revision")?).collect();
        changed.sort_unstable();
        Ok(ints(changed.into_iter().map(|index| map.province_ids()[index as usize])))
    }

    /// Each province's connected region, by index, counted from 1. The options are `same_field` (a `Field` that
    /// neighbours must share), `same_flags` (flags on which they must agree) and `any_edge` (closed ones count too).
    #[func]
    fn get_regions(&self, #[opt(default = Given::default())] options: Given) -> Answer<PackedInt64Array> {
        let options = Options::new(&options, &["same_field", "same_flags", "any_edge"])?;
        let rule = RegionRule {
            crossing: if options.flag("any_edge")? == Some(true) { Crossing::Any } else { Crossing::Passable },
            same_field: options.int("same_field")?.map(|field| Field(field).get()).transpose()?,
            same_flags: options.int("same_flags")?.unwrap_or(0),
        };
        let map = &self.finder()?.map;
        let mut labels = vec![0; map.province_count()];
        map.label_regions(rule, &mut labels)?;
        Ok(ints(labels))
    }
}
