//! The mods that a file was made with, and how they differ from a game's.

use std::collections::{BTreeMap, BTreeSet};

use super::{FileKind, Header};
use crate::base::codec::{StateReader, StateWriter};
use crate::base::{Result, names};
use crate::knowledge::Knowledge;
use crate::refuse;

/// A source of the knowledge that a save was made with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mod {
    /// Its name.
    pub name: String,
    /// Its version, which may be empty.
    pub version: String,
    /// A hash of its files' texts, which tells that it was edited. A file from 0.1 has none.
    pub(crate) text_hash: Option<u64>,
}

/// One way in which a new list of mods differs from an old one.
pub(crate) enum ModChange<'a> {
    Gone(&'a str),
    New(&'a str),
    Version { name: &'a str, old: &'a str, new: &'a str },
    Edited(&'a str),
    Moved { name: &'a str, before: &'a str },
}

impl Mod {
    pub(crate) fn all_of(knowledge: &Knowledge) -> Vec<Self> {
        let sources = knowledge.sources().zip(knowledge.source_hashes());
        sources
            .map(|(one, &hash)| Self { name: one.name.into(), version: one.version.into(), text_hash: Some(hash) })
            .collect()
    }

    pub(super) fn write_all(mods: &[Self], out: &mut StateWriter<'_>) {
        out.texts("mods", mods.iter().map(|one| &*one.name));
        out.texts("mod_versions", mods.iter().map(|one| &*one.version));
        if !mods.is_empty() {
            out.values_from("mod_hashes", mods.iter().map(|one| one.text_hash.unwrap_or(0)));
        }
    }

    pub(super) fn read_all(input: StateReader<'_>) -> Result<Vec<Self>> {
        let (names, versions) = (input.texts("mods")?, input.texts("mod_versions")?);
        let count = names.clone().count();
        if versions.clone().count() != count {
            refuse!(Corrupt, "the header lists more mods than versions, or fewer");
        }
        let hashes = input.find("mod_hashes")?.map(|_| input.exactly::<u64>("mod_hashes", count)).transpose()?;
        let mut hashes = hashes.iter().flat_map(|hashes| hashes.iter());
        let read = |(name, version): (&str, &str)| Self {
            name: name.into(),
            version: version.into(),
            text_hash: hashes.next(),
        };
        Ok(names.zip(versions).map(read).collect())
    }

    /// How a `new` list differs from an `old` one.
    pub(crate) fn changes<'a>(old: &'a [Self], new: &'a [Self]) -> Vec<ModChange<'a>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        new.iter()
            .enumerate()
            .rev()
            .for_each(|(place, one)| places.entry(names::fold(&one.name)).or_default().push(place));
        let (mut changes, mut latest) = (Vec::new(), None::<(usize, &str)>);
        for Self { name, version, text_hash } in old {
            let Some(place) = places.get_mut(&names::fold(name)).and_then(Vec::pop) else {
                changes.push(ModChange::Gone(name));
                continue;
            };
            if *version != new[place].version {
                changes.push(ModChange::Version { name, old: version, new: &new[place].version });
            } else if text_hash.is_some() && *text_hash != new[place].text_hash {
                changes.push(ModChange::Edited(name));
            }
            match latest {
                Some((later, before)) if later > place => changes.push(ModChange::Moved { name, before }),
                _ => latest = Some((place, name)),
            }
        }
        let unmatched: BTreeSet<_> = places.into_values().flatten().collect();
        changes.extend(unmatched.into_iter().map(|place| ModChange::New(&new[place].name)));
        changes
    }
}

impl Header {
    /// How a game's data differs from what the file was made with, a sentence for each mod. It is empty for data that
    /// gives the same game, and for a file that names no data.
    pub(crate) fn data_changes(&self, knowledge: Option<&Knowledge>) -> Vec<String> {
        let is_same = self.content_hash.map(|hash| Some(hash) == knowledge.map(Knowledge::content_hash));
        if is_same.unwrap_or(self.mods.is_empty()) {
            return Vec::new();
        }
        let now = knowledge.map_or_else(Vec::new, Mod::all_of);
        let describe = |change| match change {
            ModChange::Gone(name) => format!("mod `{name}` is gone"),
            ModChange::New(name) => format!("mod `{name}` is new"),
            ModChange::Version { name, old, new } => format!("mod `{name}` was version `{old}` and is `{new}`"),
            ModChange::Edited(name) => format!("mod `{name}` has changed"),
            ModChange::Moved { name, before } => format!("mod `{name}` now loads before `{before}`"),
        };
        let mut changes: Vec<_> = Mod::changes(&self.mods, &now).into_iter().map(describe).collect();
        if changes.is_empty() && is_same.is_some() {
            changes.push("the data differs although no mod's files do, as after a change to the host's schema".into());
        }
        changes
    }

    /// Refuses a replay that was made with other data, since it would only run into a desync. One from 0.1 has just
    /// the mods' names and versions to go by, so a host that accepts losses may try it all the same.
    pub(crate) fn check_replay_data(&self, knowledge: Option<&Knowledge>, accept_losses: bool) -> Result<()> {
        let is_same_game =
            || self.gameplay_hash.is_some() && self.gameplay_hash == knowledge.map(Knowledge::gameplay_hash);
        if self.kind != FileKind::Replay || is_same_game() || (accept_losses && self.content_hash.is_none()) {
            return Ok(());
        }
        match self.data_changes(knowledge) {
            changes if changes.is_empty() => Ok(()),
            changes => refuse!(MissingContent, "the replay was made with other data: {}", changes.join(", ")),
        }
    }
}
