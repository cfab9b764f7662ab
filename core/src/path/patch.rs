//! Reading saved profiles into a game that a patch may have changed.
//!
//! Profiles match by name. The running game's profiles keep their ids. A profile that only the file has gets an id that
//! the game has never used.

use std::collections::BTreeMap;

use super::cost_model::{Basis, CostModel};
use super::profiles::{MOST_PROFILES, Profile, ProfileId, Profiles};
use super::state::{SavedKey, SavedProfile, damaged, saved_profiles};
use crate::base::Result;
use crate::base::codec::{Losses, StateReader};
use crate::base::names::{NameTable, fold};
use crate::map::{EdgeKind, Map, Matching, Numbering};

impl Profiles {
    pub(super) fn take_file(
        &mut self,
        input: StateReader<'_>,
        map: &Map,
        matching: &Matching,
        losses: &mut Losses,
    ) -> Result<()> {
        let (saved, mut names) = (saved_profiles(input)?.collect::<Result<Vec<_>>>()?, NameTable::default());
        if saved.iter().any(|profile| profile.name.is_empty() || !names.intern(profile.name).1) {
            return Err(damaged("a name is empty or given twice"));
        }
        let mut next = self.clone();
        next.drop_removed(input, &saved)?;
        let mut is_matched = vec![false; saved.len()];
        for profile in &mut next.added {
            profile.model = renumbered(&profile.model, matching);
            let Some(at) = names.find(&profile.name).map(|at| at as usize) else {
                losses.added("profile", &profile.name);
                continue;
            };
            profile.model = load_model(&saved[at], Some(&profile.model), map, matching, losses)?;
            is_matched[at] = true;
            if saved[at].id != profile.id {
                losses.added("id of profile", &profile.name);
            }
        }
        next.last_id = self.last_id.max(input.value("last_id")?);
        for (saved, _) in saved.iter().zip(is_matched).filter(|(_, is_matched)| !is_matched) {
            let id = if saved.id > self.last_id { Some(saved.id) } else { next.last_id.checked_add(1) };
            let Some(id) = id.filter(|_| next.added.len() < MOST_PROFILES) else {
                losses.missing("profile", saved.name);
                continue;
            };
            if id != saved.id {
                losses.added("id of profile", saved.name);
            }
            let model = load_model(saved, None, map, matching, losses)?;
            next.last_id = next.last_id.max(id);
            next.added.push(Profile { id, name: saved.name.into(), model, version: 0 });
        }
        next.added.sort_by_key(|profile| profile.id);
        next.index_names();
        for profile in &mut next.added {
            next.last_version += 1;
            let unchanged = self.get(profile.id).ok().filter(|before| before.model == profile.model);
            profile.version = unchanged.map_or(next.last_version, |before| before.version);
        }
        *self = next;
        Ok(())
    }

    /// Drops the profiles that the saved game had removed.
    fn drop_removed(&mut self, input: StateReader<'_>, saved: &[SavedProfile<'_>]) -> Result<()> {
        if input.find("removed")?.is_none() {
            // Version 1 does not list removed profiles, so an id that was given out and is now unused stands for one.
            let given_out = 1..=input.value::<ProfileId>("last_id")?;
            let is_free = |id| given_out.contains(&id) && saved.binary_search_by_key(&id, |other| other.id).is_err();
            for profile in self.added.extract_if(.., |profile| is_free(profile.id)) {
                *self.removed.entry(fold(&profile.name).into_owned()).or_default() += 1;
            }
            return Ok(());
        }
        let names = input.texts("removed")?;
        let times = input.exactly::<u32>("times_removed", names.clone().count())?;
        let removed: BTreeMap<_, _> = names.map(|name| fold(name).into_owned()).zip(times.iter()).collect();
        let is_removed = |name: &str| removed.get(name) > self.removed.get(name);
        self.added.retain(|profile| !is_removed(&fold(&profile.name)));
        for (name, times) in removed {
            let known = self.removed.entry(name).or_default();
            *known = times.max(*known);
        }
        Ok(())
    }
}

fn numbering_of(basis: Basis, matching: &Matching) -> Option<&Numbering> {
    match basis {
        Basis::Terrain => Some(&matching.terrains),
        Basis::Owner | Basis::Controller => Some(&matching.countries),
        _ => None,
    }
}

/// The game's own cost model, under the ids that its countries and terrains have after the load.
fn renumbered(model: &CostModel, matching: &Matching) -> CostModel {
    let mut next = model.clone();
    for (basis, numbering) in Basis::ALL.into_iter().filter_map(|basis| Some((basis, numbering_of(basis, matching)?))) {
        let table = model.table(basis);
        next.fill(basis, table.usual(), table.exceptions().map(|(key, charge)| (numbering.of_present(key), charge)));
    }
    next
}

/// The saved cost model, with the charges that `present` has for whatever is new on the map.
fn load_model(
    saved: &SavedProfile<'_>,
    present: Option<&CostModel>,
    map: &Map,
    matching: &Matching,
    losses: &mut Losses,
) -> Result<CostModel> {
    let mut model = CostModel::new(saved.options);
    for basis in Basis::ALL {
        if let Some((usual, pairs)) = saved.table(basis)? {
            let mut exceptions = Vec::new();
            for (key, charge) in pairs {
                exceptions.extend(place_of(key, basis, map, matching, losses)?.map(|place| (place, charge)));
            }
            model.fill(basis, usual, exceptions.into_iter());
        }
        let is_new = |place: u32| match (basis, numbering_of(basis, matching)) {
            (_, Some(numbering)) => numbering.is_new(place),
            (Basis::Province, _) => matching.saved_provinces.binary_search(&basis.key(map, place)).is_err(),
            (Basis::EdgeKind, _) => matching.new_kinds.contains(&EdgeKind(place as u8)),
            _ => false,
        };
        let set_up = present.into_iter().flat_map(|present| present.table(basis).exceptions());
        model.edit(basis, |table| table.set(set_up.filter(|&(place, _)| is_new(place))));
    }
    Ok(model)
}

/// The table key for a saved charge, or `None` if its province, country, terrain or kind of edge is gone. Only a
/// lost kind is reported here, since the map reports the others.
fn place_of(
    key: SavedKey<'_>,
    basis: Basis,
    map: &Map,
    matching: &Matching,
    losses: &mut Losses,
) -> Result<Option<u32>> {
    Ok(match (key, numbering_of(basis, matching)) {
        (SavedKey::Kind(name), _) => {
            let kind = map.adjacency().find_kind(name);
            if kind.is_none() {
                losses.missing("kind of edge", name);
            }
            kind.map(|kind| kind.0.into())
        }
        (SavedKey::Id(id), Some(numbering)) => {
            let now = numbering.of_saved(id).ok_or_else(|| damaged("a charge is for an unknown country or terrain"))?;
            Some(now).filter(|&now| now != 0 || id == 0)
        }
        (SavedKey::Id(id), None) if basis == Basis::Province => map.find_province(id),
        (SavedKey::Id(flag), None) => Some(basis.place(map, flag).map_err(damaged)?),
    })
}
