//! Matches saved terrains and countries with the game's, by name.

use std::sync::Arc;

use super::numbering::{Keep, Numbering, Slot};
use crate::base::Result;
use crate::base::codec::Losses;
use crate::base::names::NameTable;
use crate::knowledge::Knowledge;
use crate::map::countries::{Countries, Origin};
use crate::map::state::SavedCountry;
use crate::map::terrains::Terrains;
use crate::map::{Colour, Country, CountryDetails, Map, limits};
use crate::refuse;

/// For each saved name, the index that `find` gives it, or else `renamed`. No index is given twice.
fn match_names(
    saved: &[&str],
    present: usize,
    find: impl Fn(&str) -> Option<usize>,
    renamed: impl Fn(usize) -> Option<usize>,
) -> Result<Vec<Option<usize>>> {
    let mut seen = NameTable::default();
    if let Some(name) = saved.iter().find(|name| !name.is_empty() && !seen.intern(name).1) {
        refuse!(Corrupt, "the saved map is damaged: it holds `{name}` twice");
    }
    let mut matches: Vec<_> = saved.iter().map(|name| find(name)).collect();
    let mut taken = vec![false; present];
    matches.iter().flatten().for_each(|&at| taken[at] = true);
    for (at, found) in matches.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
        *found = renamed(at).filter(|&index| !std::mem::replace(&mut taken[index], true));
    }
    Ok(matches)
}

/// The terrains after a load. One that is gone is a loss.
pub(in crate::map) fn terrains(
    saved: &[&str],
    present: &Terrains,
    knowledge: Option<&Knowledge>,
    keep: Keep,
    losses: &mut Losses,
) -> Result<(Terrains, Numbering)> {
    // A terrain that a call added after set-up comes back for a save that has it.
    let mut present = present.clone();
    if saved.len() > limits::TERRAINS {
        refuse!(Corrupt, "the saved map is damaged: it has more terrains than a map can");
    }
    saved.iter().for_each(|name| present.bring_back(name));
    let find = |name: &str| present.index_of(name);
    let renamed = |at: usize| find(knowledge?.being_name(knowledge?.find_being_or_renamed(saved[at])?)?);
    let matches = match_names(saved, present.len(), find, renamed)?;
    for (name, _) in saved.iter().zip(&matches).filter(|(name, found)| found.is_none() && !name.is_empty()) {
        losses.missing("terrain", name);
    }
    let mut numbering = Numbering::new(&matches, present.len(), keep, false);
    if numbering.len() > limits::TERRAINS {
        losses.missing("ids of the", "terrains");
        numbering = Numbering::new(&matches, present.len(), Keep::Present, false);
        limits::check(numbering.len(), limits::TERRAINS, "terrains")?;
    }
    let next = present.rearranged(numbering.slots.iter().map(|slot| slot.present));
    let moved = numbering.moved().filter_map(|id| next.get(id as u8));
    moved.for_each(|terrain| losses.added("id of terrain", &terrain.name));
    let new = next.iter().filter(|&(id, _)| numbering.is_new(id.into()));
    new.for_each(|(_, terrain)| losses.added("terrain", &terrain.name));
    Ok((next, numbering))
}

/// The countries after a load, with their saved colours and flags. One that knowledge no longer declares is a loss,
/// and stays as if a call had added it.
pub(in crate::map) fn countries(
    saved: &[SavedCountry<'_>],
    present: &Countries,
    map: &Map,
    keep: Keep,
    losses: &mut Losses,
) -> Result<(Countries, Numbering)> {
    let tags: Vec<_> = saved.iter().map(|country| country.tag).collect();
    let find = |tag: &str| present.tags.find(tag).map(|index| index as usize);
    let renamed = |at: usize| {
        let (SavedCountry { tag, added, .. }, declarations) = (saved[at], present.declarations.as_ref()?);
        find(declarations.tag(declarations.find_renamed(tag).filter(|_| added.is_none())?))
    };
    let matches = match_names(&tags, present.tags.len(), find, renamed)?;
    let numbering = Numbering::new(&matches, present.tags.len(), keep, true);
    let mut next = Countries { declarations: present.declarations.clone(), ..Countries::default() };
    for &Slot { saved: saved_at, present: present_at } in &numbering.slots {
        let ours = present_at.map(|at| (present.tags.get(at as u32).unwrap_or_default(), &present.origins[at], at));
        match (saved_at.map(|at| saved[at]), ours) {
            (None, Some((tag, origin, at))) => {
                losses.added("country", tag);
                next.add(tag, Country { colour: Colour(present.colours[at]), flags: present.flags[at] }, origin.clone())
            }
            (Some(SavedCountry { added, hot, .. }), Some((tag, origin, _)))
                if added.is_none() || matches!(origin, Origin::Declared(_)) =>
            {
                next.add(tag, hot, origin.clone())
            }
            (Some(SavedCountry { tag, added, hot }), _) => {
                if added.is_none() {
                    losses.missing("country", tag);
                }
                let (name, capital) = added.unwrap_or((tag, 0));
                let capital = if map.find_province(capital).is_some() { capital } else { 0 };
                next.add(tag, hot, Origin::Added(Arc::new(CountryDetails { name: name.to_owned(), capital })))
            }
            (None, None) => unreachable!("every slot is filled from one side"),
        }?;
    }
    let moved = numbering.moved().filter_map(|id| next.tags.get(id.checked_sub(1)?));
    moved.for_each(|tag| losses.added("id of country", tag));
    Ok((next, numbering))
}
