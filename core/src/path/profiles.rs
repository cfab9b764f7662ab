//! The profiles of a pathfinder, and the calls that edit them.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Pathfinder;
use super::charges::{Charge, Charges};
use super::cost_model::{Basis, CostModel, ProfileOptions};
use crate::base::Result;
use crate::base::codec::Memo;
use crate::base::names::{fold, with_folded};
use crate::map::Map;
use crate::{error, refuse};

/// A profile's id. Ids count from 1 and are never used again.
pub type ProfileId = u32;

/// No profile: a step costs its edge's length, and nothing crosses `impassable`.
pub const DEFAULT_PROFILE: ProfileId = 0;

/// The most profiles that a map has at once.
pub const MOST_PROFILES: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub id: ProfileId,
    pub name: String,
    pub model: CostModel,
    /// Takes a new value whenever the model changes, across loads too. It is not saved.
    pub version: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Profiles {
    pub default: Profile,
    /// In ascending order of id.
    pub added: Vec<Profile>,
    pub last_id: ProfileId,
    pub last_version: u64,
    /// By the bytes of the folded name.
    pub by_name: HashMap<Vec<u8>, ProfileId>,
    /// How often a profile of each folded name was removed, which tells a load that it is not new. Only the first
    /// [`MOST_PROFILES`] ids count, since set-up gives out the first ones.
    pub removed: BTreeMap<String, u32>,
    pub written: Memo,
}

impl Default for Profiles {
    fn default() -> Self {
        let model = CostModel::new(ProfileOptions::default());
        let default = Profile { id: DEFAULT_PROFILE, name: String::new(), model, version: 0 };
        Self {
            default,
            added: Vec::new(),
            last_id: 0,
            last_version: 0,
            by_name: HashMap::default(),
            removed: BTreeMap::new(),
            written: Memo::default(),
        }
    }
}

impl Profiles {
    #[inline]
    pub fn get(&self, id: ProfileId) -> Result<&Profile> {
        if id == DEFAULT_PROFILE { Ok(&self.default) } else { Ok(&self.added[self.index(id)?]) }
    }

    pub fn find(&self, name: &str) -> Option<ProfileId> {
        with_folded(name, |folded| self.by_name.get(folded).copied())
    }

    /// Brings `by_name` up to date with `added`.
    pub fn index_names(&mut self) {
        self.by_name = self.added.iter().map(|profile| (fold(&profile.name).as_bytes().into(), profile.id)).collect();
    }

    pub fn contains(&self, id: ProfileId) -> bool {
        id == DEFAULT_PROFILE || self.added.binary_search_by_key(&id, |profile| profile.id).is_ok()
    }

    #[inline]
    fn index(&self, id: ProfileId) -> Result<usize> {
        if id == DEFAULT_PROFILE {
            refuse!(InvalidArgument, "the default profile cannot be changed; add a profile and change that");
        }
        let found = self.added.binary_search_by_key(&id, |profile| profile.id);
        found.map_err(|_| error!(NotFound, "the map has no profile {id}"))
    }

    fn add(&mut self, name: &str, model: CostModel) -> Result<ProfileId> {
        if name.is_empty() {
            refuse!(InvalidArgument, "a profile needs a name");
        } else if self.find(name).is_some() {
            refuse!(AlreadyExists, "the map has a profile `{name}` already");
        } else if self.added.len() == MOST_PROFILES || self.last_id == ProfileId::MAX {
            refuse!(LimitExceeded, "a map holds at most {MOST_PROFILES} profiles, and {} in its life", ProfileId::MAX);
        }
        self.last_id += 1;
        self.last_version += 1;
        self.written.forget();
        self.by_name.insert(fold(name).as_bytes().into(), self.last_id);
        self.added.push(Profile { id: self.last_id, name: name.into(), model, version: self.last_version });
        Ok(self.last_id)
    }

    /// Drops the charges for terrains that the map no longer has.
    pub fn drop_charges_for_gaps(&mut self, map: &Map) {
        for profile in &mut self.added {
            let table = profile.model.table(Basis::Terrain).clone();
            let kept = table.exceptions().filter(|&(key, _)| Basis::Terrain.place(map, key).is_ok());
            if profile.model.fill(Basis::Terrain, table.usual(), kept) {
                self.last_version += 1;
                profile.version = self.last_version;
                self.written.forget();
            }
        }
    }

    /// Edits one table. If `holds` says that the edit would change nothing, the cache and the index stay valid.
    fn edit(
        &mut self,
        id: ProfileId,
        basis: Basis,
        holds: impl FnOnce(&Charges) -> bool,
        change: impl FnOnce(&mut Charges),
    ) -> Result<()> {
        let index = self.index(id)?;
        let profile = &mut self.added[index];
        if !holds(profile.model.table(basis)) {
            profile.model.edit(basis, change);
            self.last_version += 1;
            profile.version = self.last_version;
            self.written.forget();
        }
        Ok(())
    }
}

impl Pathfinder {
    /// Adds a profile that charges 1 for everything and does not cross `impassable`.
    pub fn add_profile(&mut self, name: &str, options: ProfileOptions) -> Result<ProfileId> {
        self.profiles.add(name, CostModel::new(options))
    }

    /// Adds a profile that starts as a copy of another.
    pub fn copy_profile(&mut self, name: &str, original: ProfileId) -> Result<ProfileId> {
        let model = self.profiles.get(original)?.model.clone();
        self.profiles.add(name, model)
    }

    /// Removes a profile.
    pub fn remove_profile(&mut self, id: ProfileId) -> Result<()> {
        let profiles = &mut self.profiles;
        let name = fold(&profiles.added.remove(profiles.index(id)?).name).into_owned();
        profiles.by_name.remove(name.as_bytes());
        if id as usize <= MOST_PROFILES {
            let times = profiles.removed.entry(name).or_default();
            *times = times.saturating_add(1);
        }
        profiles.written.forget();
        self.index.forget_removed(&self.profiles);
        Ok(())
    }

    /// The added profiles' ids, ascending.
    pub fn profile_ids(&self) -> impl ExactSizeIterator<Item = ProfileId> + Clone {
        self.profiles.added.iter().map(|profile| profile.id)
    }

    /// The profile of that name.
    pub fn profile_named(&self, name: &str) -> Result<ProfileId> {
        let (found, names) =
            (self.profiles.find(name), self.profiles.added.iter().map(|profile| profile.name.as_str()));
        found.ok_or_else(|| error!(NotFound, "the map has no profile `{name}`").suggesting(name, names.collect()))
    }

    /// A profile's name. The default's is empty.
    pub fn profile_name(&self, id: ProfileId) -> Result<&str> {
        Ok(&self.profiles.get(id)?.name)
    }

    /// What a profile's cost starts from.
    pub fn profile_options(&self, id: ProfileId) -> Result<ProfileOptions> {
        Ok(self.profiles.get(id)?.model.options)
    }

    /// What a profile charges for one key.
    pub fn charge(&self, id: ProfileId, basis: Basis, key: u32) -> Result<Charge> {
        Ok(self.profiles.get(id)?.model.table(basis).get(basis.place(&self.map, key)?))
    }

    /// Sets what a profile charges for one key.
    pub fn set_charge(&mut self, id: ProfileId, basis: Basis, key: u32, charge: Charge) -> Result<()> {
        self.set_charges(id, basis, std::iter::once((key, charge)))
    }

    /// Sets what a profile charges for many keys, in order: all of them, or none if one is refused.
    pub fn set_charges(
        &mut self,
        id: ProfileId,
        basis: Basis,
        writes: impl Iterator<Item = (u32, Charge)> + Clone,
    ) -> Result<()> {
        let map = &self.map;
        writes.clone().try_for_each(|(key, _)| basis.place(map, key).map(drop))?;
        let writes = writes.filter_map(|(key, charge)| Some((basis.place(map, key).ok()?, charge)));
        let holds = |table: &Charges| writes.clone().all(|(place, charge)| table.get(place) == charge);
        self.profiles.edit(id, basis, holds, |table| table.set(writes.clone()))
    }

    /// Sets one charge for every key of a basis, terrains and countries that are added later among them.
    pub fn reset_charges(&mut self, id: ProfileId, basis: Basis, charge: Charge) -> Result<()> {
        let holds = |table: &Charges| table.usual() == charge && !table.has_exceptions();
        self.profiles.edit(id, basis, holds, |table| table.reset(charge))
    }
}
