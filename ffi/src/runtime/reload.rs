//! Giving a live world another knowledge. `docs/knowledge.md` describes it.

use std::ffi::c_char;

use keel_core::refuse;

use super::saves::lines;
use super::{KEEL_LOAD_ACCEPT_LOSSES, KeelWorld, with_world};
use crate::abi::{KeelStatus, TextBuffer};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};

/// Gives a world another knowledge, at once and whole or not at all. The beings in its tables, its maps' terrains and
/// countries, and its populations' machines follow their names, in its snapshots too. Find the ids of beings, states and
/// events again. `flags` is 0 or `KEEL_LOAD_ACCEPT_LOSSES`, without which content that is in use and gone gives
/// `KEEL_ERROR_MISSING_CONTENT`. `KEEL_ERROR_BAD_DATA` for faults in the new machines, terrains or countries,
/// `KEEL_ERROR_BUSY` in a step that is no phase, and `KEEL_ERROR_WRONG_STATE` while a replay is recorded or played.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_reload(
    world: KeelWorld,
    knowledge: KeelKnowledge,
    flags: u32,
    diagnostics: KeelDiagnostics,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        if flags & !KEEL_LOAD_ACCEPT_LOSSES != 0 {
            refuse!(InvalidArgument, "the flags {flags:#x} hold one that is not KEEL_LOAD_ACCEPT_LOSSES");
        }
        let knowledge = KNOWLEDGE.get(knowledge)?;
        collect_diagnostics(diagnostics, |found| Ok(runtime.reload(world, &knowledge, flags != 0, found)?))
    })
}

/// What `keel_world_reload` would lose, one a line. Nothing changes. Whatever else would refuse that call refuses this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_reload_losses(
    world: KeelWorld,
    knowledge: KeelKnowledge,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let (out, knowledge) = (TextBuffer::new(buffer, capacity, needed)?, KNOWLEDGE.get(knowledge)?);
        out.set(&lines(&runtime.reload_losses(world, &knowledge)?))
    })
}
