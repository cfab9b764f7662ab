//! The tables, maps, grids and populations that a world adopts.

use std::ffi::c_char;

use keel_core::base::{ErrorKind, names};
use keel_core::fsm::Population;
use keel_core::grid::Grid;
use keel_core::path::Pathfinder;
use keel_core::refuse;
use keel_core::runtime::{World, WorldId};
use keel_core::table::{Store, Table, TableRef};

use super::{Hosted, KeelWorld, with_hosted_world};
use crate::abi::{KEEL_ERROR_WRONG_HANDLE_KIND, KeelStatus, Out, Outcome, Refusal, sweep_ended, text};
use crate::fsm::POPULATIONS;
use crate::grid::GRIDS;
use crate::map::MAPS;
use crate::table::TABLES;

fn adopt(world: &mut World, name: &str, part: u64) -> Outcome {
    if let Some(table) = of_kind(TABLES.get(part))? {
        return Ok(world.adopt(name, table.own()?)?);
    }
    if let Some(map) = of_kind(MAPS.get(part))? {
        return Ok(world.adopt(name, &map)?);
    }
    if let Some(grid) = of_kind(GRIDS.get(part))? {
        return Ok(world.adopt(name, &grid)?);
    }
    if let Some(population) = of_kind(POPULATIONS.get(part))? {
        return Ok(world.adopt(name, &population)?);
    }
    Err(Refusal::new(KEEL_ERROR_WRONG_HANDLE_KIND, format!("{part:#x} is no table, map, grid or population handle")))
}

/// The handle of a part that Keel has copied, which is made when it is first asked for.
pub(super) fn part_handle(store: &Store, name: &str) -> Outcome<u64> {
    if let Ok(grid) = store.part::<Grid>(name) {
        return GRIDS.insert_part((grid.identity(), 0), || grid);
    }
    match (store.part::<Table>(name), store.part::<Pathfinder>(name)) {
        (Ok(table), _) => TABLES.insert_part((table.identity(), 0), || TableRef::new(table)),
        (_, Ok(map)) => MAPS.insert_part((map.identity(), 0), || map),
        (Err(cause), _) if cause.kind() == ErrorKind::NotFound => Err(cause.into()),
        _ => {
            let population = store.part::<Population>(name)?;
            POPULATIONS.insert_part((population.identity(), 0), || population)
        }
    }
}

/// A lookup that tolerates a handle of another kind.
fn of_kind<T>(found: Outcome<T>) -> Outcome<Option<T>> {
    match found {
        Err(refusal) if refusal.status() == KEEL_ERROR_WRONG_HANDLE_KIND => Ok(None),
        found => found.map(Some),
    }
}

/// Makes a table, a map, a grid or a population save, hash and roll back with a world, under a name that saves use.
/// Its handle survives loads, and ends with the world; but a part that a tick or a command adopts goes away when a
/// load or a rollback returns to before it. `KEEL_ERROR_ALREADY_EXISTS` if the name is taken;
/// `KEEL_ERROR_WRONG_STATE` if the part has an owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_adopt(
    world: KeelWorld,
    name: *const c_char,
    name_length: usize,
    part: u64,
) -> KeelStatus {
    with_hosted_world(world, |hosted, id| {
        let name = text(name, name_length, "name")?;
        adopt(hosted.runtime.world_mut(id)?, name, part)?;
        remember(hosted, id, name, part);
        Ok(())
    })
}

fn remember(hosted: &mut Hosted, world: WorldId, name: &str, part: u64) {
    let handles = hosted.worlds.get_mut(&world);
    if handles.and_then(|handles| handles.parts.insert(names::fold(name).into(), part)).is_some() {
        // Free the handle of the earlier part with this name, or frequent rollbacks would pile such handles up.
        sweep_ended();
    }
}

/// The handle of the part that a world adopted under that name. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_find_part(
    world: KeelWorld,
    name: *const c_char,
    name_length: usize,
    part: *mut u64,
) -> KeelStatus {
    with_hosted_world(world, |hosted, id| {
        let (name, world) = (text(name, name_length, "name")?, hosted.runtime.world(id)?);
        if !world.has_part(name) {
            refuse!(NotFound, "the world `{}` has no part `{name}`", world.name());
        }
        // Removing a row from a table of the rules runs hooks, for which the table must find its world.
        world.store().set_tag(hosted.handle_of(id));
        let known = hosted.worlds.get(&id).and_then(|handles| handles.parts.get(&*names::fold(name))).copied();
        let out = Out::new(part, "part")?;
        match world.part::<Table>(name) {
            // A load has replaced this table, so it needs a new handle.
            Ok(table) if known.is_none_or(|handle| TABLES.get(handle).is_err()) => {
                let handle = TABLES.insert(TableRef::new(table))?;
                remember(hosted, id, name, handle);
                out.set(handle)
            }
            // A fork's parts were adopted by no call.
            _ => out.set(known.map_or_else(|| part_handle(world.store(), name), Ok)?),
        }
    })
}
