//! A world's recent past.

use super::{KeelWorld, with_world};
use crate::abi::{KeelStatus, Out};

/// Keeps at least so many of a world's last ticks, for `keel_world_explain_cell` and `keel_world_rewind`. With 0, as at
/// first, it keeps none. While it keeps any, subsystems get a `KEEL_STEP_SAVE` before some ticks.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_keep_history(world: KeelWorld, ticks: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.world_mut(world).map(|world| world.keep_history(ticks))?))
}

/// The earliest tick that `keel_world_rewind` can reach, or -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_history_start(world: KeelWorld, tick: *mut i64) -> KeelStatus {
    with_world(world, |runtime, world| {
        Out::new(tick, "tick")?.set(runtime.world(world)?.history_start().map_or(-1, |tick| tick as i64))
    })
}

/// Requests a return to the end of a tick of the history, which forgets the ticks after it. `KEEL_STEP_RESTORED`
/// follows, with the slot 0. `KEEL_ERROR_INVALID_ARGUMENT` for a tick outside the history; `KEEL_ERROR_WRONG_STATE` in
/// a match, or if no history is kept.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_rewind(world: KeelWorld, tick: u64) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.rewind(world, tick)?))
}
