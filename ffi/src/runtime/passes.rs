//! A runtime's life, and opening its passes.

use keel_core::runtime::Phase;

use super::{KeelRuntime, KeelWorld, LAST_REQUEST, RUNTIMES, RuntimeRef, with_runtime, with_world};
use crate::abi::{KeelStatus, Out, OutStruct, growable, guard, sweep_ended};

/// How a runtime stands.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelRuntimeInfo {
    /// `sizeof(KeelRuntimeInfo)`.
    pub struct_size: u32,
    /// 1 from `keel_runtime_start` until `keel_runtime_stop`.
    pub started: u32,
    /// 1 from a `begin` call or a first step until `keel_runtime_next` has no more. Code that runs within a
    /// step leaves the pulling to the loop that called it.
    pub in_pass: u32,
    /// How many worlds there are.
    pub world_count: u32,
    /// The world that was made main, or else the oldest, or zero.
    pub main_world: KeelWorld,
}
growable!(KeelRuntimeInfo);

/// Makes a runtime with no subsystem but the world manager. The caller destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_runtime_create(runtime: *mut KeelRuntime) -> KeelStatus {
    guard(|| Out::new(runtime, "runtime")?.set(RUNTIMES.insert(RuntimeRef::of(Default::default()))?))
}

/// Destroys a runtime, its worlds and their parts at once, even in a pass, and gives no more steps.
/// For subsystems to shut down, first call `keel_runtime_stop` and pull the steps.
#[unsafe(no_mangle)]
pub extern "C" fn keel_runtime_destroy(runtime: KeelRuntime) -> KeelStatus {
    match RUNTIMES.destroy(runtime) {
        crate::KEEL_OK => guard(|| {
            sweep_ended();
            Ok(())
        }),
        refused => refused,
    }
}

/// Requests the start of the automatic global subsystems; worlds can be created from here on.
/// `KEEL_ERROR_NOT_FOUND` names a dependency that is missing or disabled, `KEEL_ERROR_INVALID_ARGUMENT` a cycle
/// or a global subsystem that needs a world's. `KEEL_ERROR_WRONG_STATE` if it has started already.
#[unsafe(no_mangle)]
pub extern "C" fn keel_runtime_start(runtime: KeelRuntime) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.start()?))
}

/// Requests that the worlds be destroyed, newest first, and the global subsystems stopped in reverse.
/// The subsystems stay registered, and the runtime can start again. Stopping twice does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_runtime_stop(runtime: KeelRuntime) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        hosted.runtime.stop();
        Ok(())
    })
}

/// Whether it has started, whether a pass is open, and the main world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_runtime_get_info(runtime: KeelRuntime, info: *mut KeelRuntimeInfo) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let runtime = &hosted.runtime;
        OutStruct::new(info, "info")?.set(KeelRuntimeInfo {
            started: runtime.is_started().into(),
            in_pass: runtime.in_pass().into(),
            world_count: runtime.worlds().count() as u32,
            main_world: runtime.main_world().map_or(0, |world| hosted.handle_of(world)),
            ..Default::default()
        })
    })
}

/// The id of the last request that the calling thread made, or zero. The steps that serve a request have its id in
/// `request`. A runtime numbers its requests from 1, and never uses a number again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_last_request(request: *mut u64) -> KeelStatus {
    guard(|| Out::new(request, "request")?.set(LAST_REQUEST.get()))
}

/// Opens a pass for a phase, from `KEEL_STEP_BEFORE_FIXED` to `KEEL_STEP_AFTER_UPDATE`, that comes `elapsed`
/// nanoseconds after the engine last ran it. Active worlds that tick in this phase are fed that time and run their
/// ticks first. `KEEL_ERROR_BUSY` inside another pass; `KEEL_ERROR_WRONG_STATE` before the start.
#[unsafe(no_mangle)]
pub extern "C" fn keel_runtime_begin_phase(runtime: KeelRuntime, phase: u32, elapsed: u64) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.begin_phase(Phase::from_number(phase)?, elapsed)?))
}

/// Opens a pass that runs `ticks` more ticks of one world, and those that were due, paused or not. The clock's
/// limit holds them back. `KEEL_ERROR_BUSY` inside another pass, where `keel_clock_advance` serves.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_begin_ticks(world: KeelWorld, ticks: u64) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.begin_ticks(world, ticks)?))
}

/// Closes the pass. The current step counts as failed, the rest of the phase is dropped, and ticks that have not
/// begun stay due. A tick, a start, a save or a load is never left half done: its steps come first at the next
/// pull. `KEEL_ERROR_WRONG_STATE` if no pass is open.
#[unsafe(no_mangle)]
pub extern "C" fn keel_runtime_abort(runtime: KeelRuntime) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.abort()?))
}
