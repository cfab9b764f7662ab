//! Profiles: what a step costs.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::map::Map;
use keel_core::path::{Basis, Charge, ProfileOptions};

use super::query::profile_id;
use crate::bridge::{Answer, Any, fixed, strings};
use crate::enums::map::ChargeBasis;
use crate::map::{KeelMap, country_id, terrain_id};

fn charge(factor: f64) -> Result<Charge> {
    if factor == f64::INFINITY { Ok(Charge::BLOCKED) } else { Charge::times(fixed(factor)?) }
}

fn key_id(map: &Map, basis: Basis, key: &Any) -> Result<u32> {
    match basis {
        Basis::Terrain => terrain_id(map, key).map(u32::from),
        Basis::Owner | Basis::Controller => country_id(map, key).map(u32::from),
        Basis::EdgeKind => key.id("a kind of edge", |name| Ok(map.adjacency().kind_named(name)?.0.into())),
        Basis::Province => key.id("a province", |name| map.province_named(name)),
        Basis::FlagSet | Basis::FlagClear => key.id("a flag", |_| Err(key.mismatch("a flag", "an int"))),
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// Adds a way to price steps, and returns its id. It starts by charging each edge's length, and never crosses
    /// `impassable`. With `terrain_costs` it multiplies by the terrain's own cost; with `ignore_lengths` it counts steps.
    #[func]
    fn add_profile(
        &self,
        name: StringName,
        #[opt(default = false)] terrain_costs: bool,
        #[opt(default = false)] ignore_lengths: bool,
    ) -> Answer<i64> {
        Ok(self
            .part()?
            .write()?
            .add_profile(&name.to_string(), ProfileOptions { terrain_costs, ignore_lengths })?
            .into())
    }

    /// Adds a profile that starts as a copy of another, and returns its id.
    #[func]
    fn copy_profile(&self, name: StringName, original: Any) -> Answer<i64> {
        let original = profile_id(&*self.finder()?, &original)?;
        Ok(self.part()?.write()?.copy_profile(&name.to_string(), original)?.into())
    }

    /// Removes a profile.
    #[func]
    fn remove_profile(&self, profile: Any) -> Answer {
        let profile = profile_id(&*self.finder()?, &profile)?;
        Ok(self.part()?.write()?.remove_profile(profile)?)
    }

    /// The id of the profile with a name, or 0.
    #[func]
    fn find_profile(&self, name: StringName) -> Answer<i64> {
        Ok(self.finder()?.profile_named(&name.to_string()).unwrap_or(0).into())
    }

    /// The names of the profiles, by ascending id.
    #[func]
    fn get_profile_names(&self) -> Answer<PackedStringArray> {
        let finder = self.finder()?;
        Ok(strings(finder.profile_ids().filter_map(|id| finder.profile_name(id).ok())))
    }

    /// Has a profile multiply a step's cost by `factor` for one key, or with `INF` block it.
    #[func]
    fn set_charge(&self, profile: Any, basis: ChargeBasis, key: Any, factor: f64) -> Answer {
        let (mut finder, basis) = (self.part()?.write()?, basis.get()?);
        let (profile, key) = (profile_id(&finder, &profile)?, key_id(&finder.map, basis, &key)?);
        Ok(finder.set_charge(profile, basis, key, charge(factor)?)?)
    }

    /// `set_charge` for many ids, with one factor for all or an array with one for each: all of them or none.
    #[func]
    fn set_charges(&self, profile: Any, basis: ChargeBasis, keys: Any, factors: Any) -> Answer {
        let keys = keys.ids("the keys")?;
        let charges = factors.one_for_each(keys.len(), "the factors", charge)?;
        let profile = profile_id(&*self.finder()?, &profile)?;
        let writes = keys.iter().copied().zip(charges.iter().copied());
        Ok(self.part()?.write()?.set_charges(profile, basis.get()?, writes)?)
    }

    /// Sets one factor for every key of a basis, terrains and countries that are added later among them.
    #[func]
    fn reset_charges(&self, profile: Any, basis: ChargeBasis, #[opt(default = 1.0)] factor: f64) -> Answer {
        let profile = profile_id(&*self.finder()?, &profile)?;
        Ok(self.part()?.write()?.reset_charges(profile, basis.get()?, charge(factor)?)?)
    }

    /// What a profile charges for one key, or `INF` for a block.
    #[func]
    fn get_charge(&self, profile: Any, basis: ChargeBasis, key: Any) -> Answer<f64> {
        let (finder, basis) = (self.finder()?, basis.get()?);
        let charge = finder.charge(profile_id(&finder, &profile)?, basis, key_id(&finder.map, basis, &key)?)?;
        Ok(charge.factor().map_or(f64::INFINITY, |factor| factor.to_f64()))
    }
}
