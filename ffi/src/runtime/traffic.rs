//! Commands going into a world, and events coming out.

use std::ffi::c_void;

use keel_core::base::events::{Event, EventKind};
use keel_core::runtime::Stamp;

use super::{KeelWorld, with_world};
use crate::abi::{
    KEEL_ERROR_BUFFER_TOO_SMALL, KeelStatus, Out, OutStruct, OutStructs, Refusal, bytes, growable, output, read_struct,
    required_struct,
};
use crate::event::KeelEvent;

/// A save was written to its file, or read by a host that keeps files itself and reported no failure.
pub const KEEL_EVENT_GAME_SAVED: u32 = 0x120;
/// A save or the start of a replay was loaded. `after` counts the accepted losses.
pub const KEEL_EVENT_GAME_LOADED: u32 = 0x121;
/// The snapshot in slot `subject` was restored.
pub const KEEL_EVENT_GAME_RESTORED: u32 = 0x122;
/// Player `subject` joined.
pub const KEEL_EVENT_PLAYER_JOINED: u32 = 0x123;
/// Player `subject` left.
pub const KEEL_EVENT_PLAYER_LEFT: u32 = 0x124;
/// An action of player `subject` was refused. `after` is its command's sequence, and the payload says why.
pub const KEEL_EVENT_ACTION_REFUSED: u32 = 0x130;
/// A game numbers its own kinds of event from here up.
pub const KEEL_EVENT_FIRST_OF_GAME: u32 = 0x10000;

/// A command's kind and stamp. Commands apply in order of tick, player and sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KeelCommand {
    /// `sizeof(KeelCommand)`.
    pub struct_size: u32,
    /// Any number of the game's own, which comes back as the step's `id`.
    pub kind: u32,
    /// The tick that it applies at the start of; by default the next that has not begun.
    pub tick: u64,
    /// Who gave it, or zero for the game itself.
    pub player: u32,
    /// Its place, from 1, among that player's commands for that tick; by default after the others.
    pub sequence: u32,
}
growable!(KeelCommand);

/// Queues a command of up to 1 MiB. `stamped`, which may be null or `command` itself, gets the defaults filled in.
/// `KEEL_ERROR_INVALID_ARGUMENT` for a tick that has begun; `KEEL_ERROR_ALREADY_EXISTS` for a stamp that is taken;
/// `KEEL_ERROR_WRONG_STATE` outside a tick while a replay plays. In a match, one from outside the game's own steps
/// goes to every peer: a player of zero is this peer's, the sequence must be zero, and the stamp is only a forecast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_submit(
    world: KeelWorld,
    command: *const KeelCommand,
    data: *const c_void,
    size: usize,
    stamped: *mut KeelCommand,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let KeelCommand { kind, tick, player, sequence, .. } = read_struct(command, "command")?;
        let (out, data) = (OutStruct::optional(stamped, "stamped")?, bytes(data, size, "data")?);
        let Stamp { tick, player, sequence } =
            runtime.world_mut(world)?.submit(Stamp { tick, player, sequence }, kind, data)?;
        out.set(KeelCommand { kind, tick, player, sequence, ..Default::default() })
    })
}

/// Requests that the commands that wait for the next tick be applied now, without running it. This is how a paused
/// game obeys orders; they see the world as they would have at the start of that tick.
/// `KEEL_ERROR_WRONG_STATE` while a replay plays.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_apply_commands(world: KeelWorld) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.apply_commands(world)?))
}

/// Raises an event of a kind from `KEEL_EVENT_FIRST_OF_GAME` up, with up to 1 MiB of payload. Keel sets the
/// event's `tick` and `payload_size`. It queues for the interface, and subscribers hear it at the end of this tick, or
/// else of the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_emit(
    world: KeelWorld,
    event: *const KeelEvent,
    payload: *const c_void,
    payload_size: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let KeelEvent { kind, subject, before, after, .. } = required_struct(event, "event")?;
        let event = Event { kind: EventKind(kind), subject, before, after };
        Ok(runtime.world_mut(world)?.emit(event, bytes(payload, payload_size, "payload")?)?)
    })
}

/// Takes as many of the waiting events of a world, its clock and its maps as fit, oldest first; call it until `count`
/// is zero. Their payloads are laid end to end in `payloads`, or discarded if that is null.
/// `KEEL_ERROR_BUFFER_TOO_SMALL` if the first does not fit; 1 MiB always does. `dropped` may be null, and counts the
/// events that found no room since it was last asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_drain_events(
    world: KeelWorld,
    events: *mut KeelEvent,
    capacity: usize,
    stride: usize,
    payloads: *mut c_void,
    payload_capacity: usize,
    count: *mut usize,
    dropped: *mut u64,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        Out::new(count, "count")?;
        let events = OutStructs::new(events, capacity, stride, count, "events")?;
        let (world, mut bytes) = (runtime.world_mut(world)?, output(payloads.cast(), payload_capacity, "payloads")?);
        let most_bytes = if payloads.is_null() { usize::MAX } else { bytes.room() };
        if let Some(size) = world.first_event().map(|first| first.payload.len()).filter(|&size| size > most_bytes) {
            let message = format!("the first event has {size} bytes of payload, and there is room for {most_bytes}");
            return Err(Refusal::new(KEEL_ERROR_BUFFER_TOO_SMALL, message));
        }
        let mut used = 0;
        events.set_from(world.drain_events(capacity, most_bytes).map(|drained| {
            if !payloads.is_null() {
                bytes.copy(used, drained.payload);
                used += drained.payload.len();
            }
            let (payload_size, certainty) = (drained.payload.len() as u32, drained.certainty as u32);
            KeelEvent { tick: drained.tick, payload_size, certainty, ..drained.event.into() }
        }))?;
        if dropped.is_null() { Ok(()) } else { Out::optional(dropped).set(world.take_dropped_events()) }
    })
}
