//! A save lists the name of every being that it mentions, since ids move when mods change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::base::codec::{Losses, StateReader, StateWriter};
use crate::base::{BeingId, Result};
use crate::knowledge::Knowledge;

/// The saved name of each saved id.
pub(super) type BeingNames<'a> = BTreeMap<u32, &'a str>;

pub(super) fn write(out: &mut StateWriter<'_>, state: &[u8], places: &[Range<usize>], knowledge: Option<&Knowledge>) {
    let mut mentioned = BTreeSet::new();
    for id in places.iter().flat_map(|place| state[place.clone()].as_chunks().0) {
        mentioned.insert(u32::from_le_bytes(*id));
    }
    let name_of = |id: u32| Some((id, knowledge?.being_name(BeingId(id))?));
    let named: BeingNames<'_> = mentioned.into_iter().filter_map(name_of).collect();
    out.group("beings", |out| {
        out.values_from("id", named.keys().copied());
        out.texts("name", named.values().copied());
    });
}

pub(super) fn read(body: StateReader<'_>) -> Result<BeingNames<'_>> {
    let beings = body.group("beings")?;
    let names = beings.texts("name")?;
    Ok(beings.exactly::<u32>("id", names.clone().count())?.iter().zip(names).collect())
}

/// Remaps each saved being id to the current id of its name. A being that is gone becomes none.
pub(super) fn translate(
    state: &mut [u8],
    places: &[Range<usize>],
    names: &BeingNames<'_>,
    knowledge: Option<&Knowledge>,
    losses: &mut Losses,
) {
    let mut moved = HashMap::<_, _, FixedState>::default();
    for (&saved, name) in names {
        let now = knowledge.and_then(|knowledge| knowledge.find_being_or_renamed(name)).unwrap_or_else(|| {
            losses.missing("being", name);
            BeingId::NONE
        });
        if now.0 != saved {
            moved.insert(saved, now.0);
        }
    }
    for place in places.iter().filter(|_| !moved.is_empty()) {
        for id in state[place.clone()].as_chunks_mut().0 {
            if let Some(now) = moved.get(&u32::from_le_bytes(*id)) {
                *id = now.to_le_bytes();
            }
        }
    }
}
