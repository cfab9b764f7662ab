//! A pathfinder in saves, snapshots and hashes: the map and the profiles. Reading a file is in `patch`.

use super::Pathfinder;
use super::charges::Charge;
use super::cost_model::{Basis, CostModel, ProfileOptions};
use super::profiles::{MOST_PROFILES, Profile, ProfileId, Profiles};
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::{Error, Fixed, Result};
use crate::error;
use crate::map::{EdgeKind, Map};

/// How a block is saved.
const BLOCKED: Fixed = Fixed::from_int(-1);

impl State for Pathfinder {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        self.map.write_state(out);
        let Profiles { added, default, last_id, removed, written, .. } = &self.profiles;
        out.memo("profiles", written, |out| {
            out.value("last_id", *last_id);
            out.values_from("id", added.iter().map(|profile| profile.id));
            out.values_from("options", added.iter().map(|profile| option_bits(profile.model.options)));
            out.group("charges", |out| {
                for profile in added {
                    out.group(&profile.name, |out| write_tables(&profile.model, &default.model, &self.map, out));
                }
            });
            if !out.is_hash() {
                out.names("removed", removed.keys().map(String::as_str));
                out.values_from("times_removed", removed.values().copied());
            }
        });
    }

    /// A profile that comes back as it was keeps its version, and with it its cached paths and its index.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        if let Some(matching) = self.map.read(input, losses)? {
            self.profiles.take_file(input.group("profiles")?, &self.map, &matching, losses)?;
        } else if let Some(saved) = self.profiles.written.differing(input, "profiles")? {
            saved.read(|saved| self.profiles.restore(saved, &self.map))?;
        }
        self.index.forget_removed(&self.profiles);
        Ok(())
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Corrupt, "the saved profiles are damaged: {cause}")
}

fn option_bits(options: ProfileOptions) -> u8 {
    u8::from(options.terrain_costs) | u8::from(options.ignore_lengths) << 1
}

fn saved_charge(charge: Charge) -> Fixed {
    charge.factor().unwrap_or(BLOCKED)
}

fn loaded_charge(saved: Fixed) -> Result<Charge> {
    if saved == BLOCKED { Ok(Charge::BLOCKED) } else { Charge::times(saved).map_err(damaged) }
}

/// Leaves out the tables that are as a new profile has them, which most are.
fn write_tables(model: &CostModel, new: &CostModel, map: &Map, out: &mut StateWriter<'_>) {
    for basis in Basis::ALL.into_iter().filter(|&basis| model.table(basis) != new.table(basis)) {
        let table = model.table(basis);
        out.group(basis.name(), |out| {
            out.value("usual", saved_charge(table.usual()));
            let keys = table.exceptions().map(|(place, _)| basis.key(map, place));
            match basis {
                // A kind's id depends on the order of the map's rows, which a mod may change.
                Basis::EdgeKind => out.names("kind", keys.map(|key| kind_name(map, key))),
                _ => out.values_from("key", keys),
            }
            out.values_from("charge", table.exceptions().map(|(_, charge)| saved_charge(charge)));
        });
    }
}

fn kind_name(map: &Map, key: u32) -> &str {
    map.adjacency().kind_name(EdgeKind(key as u8)).unwrap_or_default()
}

/// A profile as a state has it.
pub(super) struct SavedProfile<'a> {
    pub id: ProfileId,
    pub name: &'a str,
    pub options: ProfileOptions,
    tables: StateReader<'a>,
}

/// In ascending order of id.
pub(super) fn saved_profiles(saved: StateReader<'_>) -> Result<impl Iterator<Item = Result<SavedProfile<'_>>>> {
    let (last_id, ids) = (saved.value::<u32>("last_id")?, saved.values::<u32>("id")?);
    let (options, mut groups) = (saved.exactly::<u8>("options", ids.len())?, saved.group("charges")?.fields());
    let ascending = ids.iter().is_sorted_by(|a, b| a < b) && ids.iter().all(|id| (1..=last_id).contains(&id));
    if ids.len() > MOST_PROFILES || !ascending || options.iter().any(|bits| bits > 3) {
        return Err(damaged("they are too many, their ids are out of order, or an option is unknown"));
    }
    Ok(ids.iter().zip(options.iter()).map(move |(id, bits)| {
        let group = groups.next().ok_or_else(|| damaged(format!("profile {id} has no charges")))??;
        let options = ProfileOptions { terrain_costs: bits & 1 != 0, ignore_lengths: bits & 2 != 0 };
        for table in group.group()?.fields() {
            let name = table?.name;
            if Basis::ALL.iter().all(|basis| basis.name() != name) {
                return Err(damaged(format!("`{name}` is no basis for a charge")));
            }
        }
        Ok(SavedProfile { id, name: group.name, options, tables: group.group()? })
    }))
}

/// How a state names the key of a charge.
#[derive(Clone, Copy)]
pub(super) enum SavedKey<'a> {
    Id(u32),
    Kind(&'a str),
}

impl<'a> SavedProfile<'a> {
    /// The usual charge of a table and its exceptions, unless it is as a new profile has it.
    pub fn table(
        &self,
        basis: Basis,
    ) -> Result<Option<(Charge, impl Iterator<Item = (SavedKey<'a>, Charge)> + Clone + use<'a>)>> {
        let Some(saved) = self.tables.find(basis.name())? else { return Ok(None) };
        let (saved, by_name) = (saved.group()?, basis == Basis::EdgeKind);
        let kinds = by_name.then(|| saved.texts("kind")).transpose()?.into_iter().flatten();
        let ids = (!by_name).then(|| saved.values::<u32>("key")).transpose()?.into_iter().flat_map(|ids| ids.iter());
        let keys = kinds.map(SavedKey::Kind).chain(ids.map(SavedKey::Id));
        let charges = saved.exactly::<Fixed>("charge", keys.clone().count())?.iter().map(loaded_charge);
        charges.clone().try_for_each(|charge| charge.map(drop))?;
        Ok(Some((loaded_charge(saved.value("usual")?)?, keys.zip(charges.flatten()))))
    }
}

impl Profiles {
    fn restore(&mut self, saved: StateReader<'_>, map: &Map) -> Result<()> {
        let (last_id, last_version, before) = (saved.value("last_id")?, self.last_version, self.added.len());
        let (mut count, mut renamed) = (0, false);
        for saved in saved_profiles(saved)? {
            let saved = saved?;
            let gone = self.added[count..].iter().take_while(|profile| profile.id < saved.id).count();
            self.added.drain(count..count + gone);
            if self.added.get(count).is_none_or(|profile| profile.id != saved.id) {
                self.last_version += 1;
                self.added.insert(count, Profile { id: saved.id, version: self.last_version, ..self.default.clone() });
            }
            let profile = &mut self.added[count];
            if restore_model(&mut profile.model, &self.default.model, &saved, map)? {
                self.last_version += 1;
                profile.version = self.last_version;
            }
            if profile.name != saved.name {
                saved.name.clone_into(&mut profile.name);
                renamed = true;
            }
            count += 1;
        }
        self.added.truncate(count);
        let mut changed = std::mem::replace(&mut self.last_id, last_id) != last_id || self.last_version != last_version;
        if renamed || count != before {
            changed = true;
            self.index_names();
        }
        let removed = saved.texts("removed")?.zip(saved.values::<u32>("times_removed")?.iter());
        if !removed.clone().eq(self.removed.iter().map(|(name, &times)| (name.as_str(), times))) {
            self.removed = removed.map(|(name, times)| (name.to_owned(), times)).collect();
            changed = true;
        }
        if changed {
            self.written.forget();
        }
        Ok(())
    }
}

/// Returns whether the model changed.
fn restore_model(model: &mut CostModel, new: &CostModel, saved: &SavedProfile<'_>, map: &Map) -> Result<bool> {
    let mut changed = std::mem::replace(&mut model.options, saved.options) != saved.options;
    for basis in Basis::ALL {
        let place = |key| match key {
            SavedKey::Id(id) => basis.place(map, id).ok(),
            SavedKey::Kind(name) => map.adjacency().find_kind(name).map(|kind| kind.0.into()),
        };
        changed |= match saved.table(basis)? {
            Some((usual, pairs)) => {
                model.fill(basis, usual, pairs.filter_map(|(key, charge)| Some((place(key)?, charge))))
            }
            None => model.fill(basis, Charge::ONE, new.table(basis).exceptions()),
        };
    }
    Ok(changed)
}
