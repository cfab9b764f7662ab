//! The mods that a file was made with, and how they differ from a game's.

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
    text_hash: Option<u64>,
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

    /// How `now`, which has the same name, differs.
    fn change_to(&self, now: &Self) -> Option<String> {
        let Self { name, version, text_hash } = self;
        if *version != now.version {
            return Some(format!("mod `{name}` was version `{version}` and is `{}`", now.version));
        }
        (text_hash.is_some() && *text_hash != now.text_hash).then(|| format!("mod `{name}` has changed"))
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
        let mut unmatched: Vec<_> = knowledge.map_or_else(Vec::new, Mod::all_of).into_iter().enumerate().collect();
        let (mut changes, mut latest) = (Vec::new(), None::<(usize, &str)>);
        for old in &self.mods {
            let Some(found) = unmatched.iter().position(|(_, now)| names::same(&now.name, &old.name)) else {
                changes.push(format!("mod `{}` is gone", old.name));
                continue;
            };
            let (place, now) = unmatched.remove(found);
            changes.extend(old.change_to(&now));
            match latest {
                Some((later, other)) if later > place => {
                    changes.push(format!("mod `{}` now loads before `{other}`", old.name));
                }
                _ => latest = Some((place, &old.name)),
            }
        }
        changes.extend(unmatched.iter().map(|(_, now)| format!("mod `{}` is new", now.name)));
        if changes.is_empty() && is_same.is_some() {
            changes.push("the data differs although no mod's files do, as after a change to the host's schema".into());
        }
        changes
    }

    /// Refuses a replay that was made with other data, since it would only run into a desync. One from 0.1 has just
    /// the mods' names and versions to go by, so a host that accepts losses may try it all the same.
    pub(crate) fn check_replay_data(&self, knowledge: Option<&Knowledge>, accept_losses: bool) -> Result<()> {
        if self.kind != FileKind::Replay || (accept_losses && self.content_hash.is_none()) {
            return Ok(());
        }
        match self.data_changes(knowledge) {
            changes if changes.is_empty() => Ok(()),
            changes => refuse!(MissingContent, "the replay was made with other data: {}", changes.join(", ")),
        }
    }
}
