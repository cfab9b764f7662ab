//! An atlas in saves, snapshots and hashes: the map and the profiles.

use super::Atlas;
use super::charges::{Charge, Charges};
use super::profiles::{MOST_PROFILES, Profile, Profiles};
use super::rules::{Basis, ProfileOptions, Rules};
use crate::base::codec::{Field, Losses, State, StateReader, StateWriter};
use crate::base::names::NameTable;
use crate::base::{Error, Fixed, Result};
use crate::error;
use crate::map::{EdgeKind, Map};

/// How a block is saved.
const BLOCKED: Fixed = Fixed::from_int(-1);

impl State for Atlas {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        self.map.write_state(out);
        let Profiles { added, default, last_id, .. } = &self.profiles;
        out.group("profiles", |out| {
            out.value("last_id", *last_id);
            out.values_from("id", added.iter().map(|profile| profile.id));
            out.values_from("options", added.iter().map(|profile| option_bits(profile.rules.options)));
            out.group("charges", |out| {
                for profile in added {
                    out.group(&profile.name, |out| write_tables(&profile.rules, &default.rules, &self.map, out));
                }
            });
        });
    }

    /// A profile that comes back as it was keeps its edition, and with it its cached paths and its index.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        self.map.read_state(input, losses)?;
        self.profiles.read(input.group("profiles")?, &self.map, losses)?;
        self.index.forget_removed(&self.profiles);
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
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
fn write_tables(rules: &Rules, new: &Rules, map: &Map, out: &mut StateWriter<'_>) {
    for basis in Basis::ALL.into_iter().filter(|&basis| rules.table(basis) != new.table(basis)) {
        let table = rules.table(basis);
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

/// Returns whether the rules changed.
fn read_tables(rules: &mut Rules, new: &Rules, map: &Map, saved: StateReader<'_>, losses: &mut Losses) -> Result<bool> {
    let mut tables: [Option<Field<'_>>; Basis::ALL.len()] = Default::default();
    for field in saved.fields() {
        let field = field?;
        let basis = Basis::ALL.iter().position(|basis| basis.name() == field.name);
        tables[basis.ok_or_else(|| damaged(format!("`{}` is no basis for a charge", field.name)))?] = Some(field);
    }
    let mut changed = false;
    for (basis, saved) in Basis::ALL.into_iter().zip(tables) {
        match saved {
            Some(saved) if basis == Basis::EdgeKind => changed |= read_kinds(rules, map, saved.group()?, losses)?,
            Some(saved) => {
                let (saved, keys) = (saved.group()?, saved.group()?.values::<u32>("key")?);
                let pairs = keys.iter().zip(saved.exactly::<Fixed>("charge", keys.len())?.iter());
                changed |= read_table(rules, basis, map, saved.value("usual")?, pairs)?;
            }
            None if rules.table(basis) == new.table(basis) => {}
            None => {
                let exceptions = new.table(basis).exceptions();
                rules.edit(basis, |table| refill(table, Charge::ONE, exceptions));
                changed = true;
            }
        }
    }
    Ok(changed)
}

fn read_kinds(rules: &mut Rules, map: &Map, saved: StateReader<'_>, losses: &mut Losses) -> Result<bool> {
    let (names, find) = (saved.texts("kind")?, |name| map.adjacency().find_kind(name));
    names.clone().filter(|&name| find(name).is_none()).for_each(|name| losses.missing("kind of edge", name));
    let charges = saved.exactly::<Fixed>("charge", names.clone().count())?;
    let pairs = names.zip(charges.iter()).filter_map(|(name, charge)| Some((find(name)?.0.into(), charge)));
    read_table(rules, Basis::EdgeKind, map, saved.value("usual")?, pairs)
}

fn read_table(
    rules: &mut Rules,
    basis: Basis,
    map: &Map,
    usual: Fixed,
    pairs: impl Iterator<Item = (u32, Fixed)> + Clone,
) -> Result<bool> {
    let usual = loaded_charge(usual)?;
    let table = rules.table(basis);
    let held = table.exceptions().map(|(place, charge)| (basis.key(map, place), saved_charge(charge)));
    // Keys ascend, so the last one tells whether the loaded map still has them all.
    let in_range = table.exceptions().last().is_none_or(|(place, _)| basis.place(map, basis.key(map, place)).is_ok());
    if pairs.clone().eq(held) && usual == table.usual() && in_range {
        return Ok(false);
    }
    let exceptions = pairs.map(|(key, charge)| Ok((basis.place(map, key).map_err(damaged)?, loaded_charge(charge)?)));
    exceptions.clone().try_for_each(|exception: Result<_>| exception.map(drop))?;
    rules.edit(basis, |table| refill(table, usual, exceptions.flatten()));
    Ok(true)
}

fn refill(table: &mut Charges, usual: Charge, exceptions: impl Iterator<Item = (u32, Charge)>) {
    table.reset(usual);
    table.set(exceptions);
}

impl Profiles {
    fn read(&mut self, saved: StateReader<'_>, map: &Map, losses: &mut Losses) -> Result<()> {
        let (last_id, ids) = (saved.value::<u32>("last_id")?, saved.values::<u32>("id")?);
        let (options, charges) = (saved.exactly::<u8>("options", ids.len())?, saved.group("charges")?);
        let ascending = ids.iter().is_sorted_by(|a, b| a < b) && ids.iter().all(|id| (1..=last_id).contains(&id));
        if ids.len() > MOST_PROFILES || !ascending || options.iter().any(|bits| bits > 3) {
            return Err(damaged("they are too many, their ids are out of order, or an option is unknown"));
        }
        self.last_id = last_id;
        let (mut groups, mut renamed) = (charges.fields(), false);
        for (index, (id, bits)) in ids.iter().zip(options.iter()).enumerate() {
            let group = groups.next().ok_or_else(|| damaged(format!("profile {id} has no charges")))??;
            let gone = self.added[index..].iter().take_while(|profile| profile.id < id).count();
            self.added.drain(index..index + gone);
            // Taken first, so that not even a read that fails halfway leaves new rules under an old edition.
            self.last_edition += 1;
            if self.added.get(index).is_none_or(|profile| profile.id != id) {
                self.added.insert(index, Profile { id, edition: self.last_edition, ..self.default.clone() });
            }
            let profile = &mut self.added[index];
            let edition = std::mem::replace(&mut profile.edition, self.last_edition);
            let options = ProfileOptions { terrain_costs: bits & 1 != 0, ignore_lengths: bits & 2 != 0 };
            let same_options = std::mem::replace(&mut profile.rules.options, options) == options;
            if !read_tables(&mut profile.rules, &self.default.rules, map, group.group()?, losses)? && same_options {
                profile.edition = edition;
            }
            if profile.name != group.name || group.name.is_empty() {
                group.name.clone_into(&mut profile.name);
                renamed = true;
            }
        }
        self.added.truncate(ids.len());
        if renamed {
            let mut names = NameTable::default();
            if self.added.iter().any(|profile| profile.name.is_empty() || !names.intern(&profile.name).1) {
                self.added.clear();
                return Err(damaged("a name is empty or given twice"));
            }
        }
        Ok(())
    }
}
