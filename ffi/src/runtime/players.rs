//! Game modes, players, and the game and player states.

use std::ffi::{c_char, c_void};

use keel_core::runtime::Authority;

use super::{KeelWorld, with_world};
use crate::abi::{Buffer, KeelStatus, OutStruct, TextBuffer, bytes, growable, optional_text, read_struct};

/// Only the server may change the state. A game state starts so.
pub const KEEL_AUTHORITY_SERVER: u32 = 1;
/// The player that the state belongs to may. A player state starts so.
pub const KEEL_AUTHORITY_OWNER: u32 = 2;
/// Any client may.
pub const KEEL_AUTHORITY_CLIENT: u32 = 3;

/// What a replicator needs to know of a game state or a player state.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelReplication {
    /// `sizeof(KeelReplication)`.
    pub struct_size: u32,
    /// A `KEEL_AUTHORITY_*`, which Keel declares and a network layer enforces. When writing, zero keeps it.
    pub authority: u32,
    /// Starts at zero and rises with every change, a load's too. When writing, zero lets Keel count.
    pub revision: u64,
}
growable!(KeelReplication);

/// Requests a game mode, or with an empty name its end. The old mode sees each player leave, then stops; the new one
/// starts, then sees each join. `KEEL_ERROR_WRONG_STATE` in a client's world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_set_mode(world: KeelWorld, name: *const c_char, name_length: usize) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.set_mode(world, optional_text(name, name_length, "name")?)?))
}

/// The name of the game mode that is running, which is empty if none is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_mode(
    world: KeelWorld,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        TextBuffer::new(buffer, capacity, needed)?.set(runtime.world_status(world)?.mode.unwrap_or(""))
    })
}

/// Gives a player, numbered from 1, an empty state at once, and requests the mode's `KEEL_STEP_PLAYER_JOIN`.
/// `KEEL_ERROR_ALREADY_EXISTS` if the player has joined.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_join(world: KeelWorld, player: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.join(world, player)?))
}

/// Requests the mode's `KEEL_STEP_PLAYER_LEAVE`, after which the player's state is dropped.
/// `KEEL_ERROR_NOT_FOUND` if the player has not joined.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_leave(world: KeelWorld, player: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.leave(world, player)?))
}

/// The players who have joined, in ascending order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_list_players(
    world: KeelWorld,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| Buffer::new(buffer, capacity, needed)?.set_from(runtime.world(world)?.players()))
}

/// Copies a player's state, or the game state for player 0. `replication` may be null; like `needed`, it is set even
/// when the buffer is too small. With no buffer and no `needed`, the call only polls it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_state(
    world: KeelWorld,
    player: u32,
    replication: *mut KeelReplication,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let (state, out) = (runtime.world(world)?.state(player)?, Buffer::new(buffer.cast(), capacity, needed)?);
        let found =
            KeelReplication { authority: state.authority as u32, revision: state.revision, ..Default::default() };
        OutStruct::optional(replication, "replication")?.set(found)?;
        if buffer.is_null() && needed.is_null() { Ok(()) } else { out.set(&state.bytes) }
    })
}

/// Replaces a player's state, or the game state for player 0, with up to 256 MiB. These states are saved and not
/// hashed. `replication` may be null. `KEEL_ERROR_NOT_FOUND` if the player has not joined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_set_state(
    world: KeelWorld,
    player: u32,
    replication: *const KeelReplication,
    data: *const c_void,
    size: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let KeelReplication { authority, revision, .. } = read_struct(replication, "replication")?;
        let authority = (authority != 0).then(|| Authority::from_number(authority)).transpose()?;
        let revision = (revision != 0).then_some(revision);
        Ok(runtime.world_mut(world)?.set_state(player, bytes(data, size, "data")?, authority, revision)?)
    })
}
