//! Registering, starting and looking up subsystems.

use std::ffi::c_char;

use keel_core::base::events::EventKind;
use keel_core::refuse;
use keel_core::runtime::{Scope, StartMode, Status, Steps, SubsystemId, SubsystemOptions, WorldId};

use super::{Hosted, KeelRuntime, KeelWorld, WORLDS, with_runtime};
use crate::abi::{Buffer, KeelStatus, Out, Outcome, TextBuffer, flag, growable, lines, read_struct, slice, text};

/// Wants `KEEL_STEP_BEFORE_FIXED`.
pub const KEEL_WANT_BEFORE_FIXED: u32 = 0x2;
/// Wants `KEEL_STEP_ON_FIXED`.
pub const KEEL_WANT_ON_FIXED: u32 = 0x4;
/// Wants `KEEL_STEP_AFTER_FIXED`.
pub const KEEL_WANT_AFTER_FIXED: u32 = 0x8;
/// Wants `KEEL_STEP_BEFORE_UPDATE`.
pub const KEEL_WANT_BEFORE_UPDATE: u32 = 0x10;
/// Wants `KEEL_STEP_ON_UPDATE`.
pub const KEEL_WANT_ON_UPDATE: u32 = 0x20;
/// Wants `KEEL_STEP_AFTER_UPDATE`.
pub const KEEL_WANT_AFTER_UPDATE: u32 = 0x40;
/// Wants `KEEL_STEP_COMMAND`.
pub const KEEL_WANT_COMMAND: u32 = 0x80;
/// Wants `KEEL_STEP_HOUR`.
pub const KEEL_WANT_HOUR: u32 = 0x100;
/// Wants `KEEL_STEP_DAY`.
pub const KEEL_WANT_DAY: u32 = 0x200;
/// Wants `KEEL_STEP_WEEK`.
pub const KEEL_WANT_WEEK: u32 = 0x400;
/// Wants `KEEL_STEP_MONTH`.
pub const KEEL_WANT_MONTH: u32 = 0x800;
/// Wants `KEEL_STEP_YEAR`.
pub const KEEL_WANT_YEAR: u32 = 0x1000;
/// Wants `KEEL_STEP_TICK`.
pub const KEEL_WANT_TICK: u32 = 0x2000;
/// Wants `KEEL_STEP_HASH`.
pub const KEEL_WANT_HASH: u32 = 0x4000;
/// Wants `KEEL_STEP_SAVE` and `KEEL_STEP_LOAD`.
pub const KEEL_WANT_SAVE: u32 = 0x8000;

/// Starts with the runtime, or with each world.
pub const KEEL_START_AUTOMATIC: u32 = 0;
/// Starts when it is asked to, or when a subsystem that depends on it starts.
pub const KEEL_START_ON_DEMAND: u32 = 1;
/// Never starts.
pub const KEEL_START_DISABLED: u32 = 2;

/// It has not started yet, or has stopped.
pub const KEEL_SUBSYSTEM_STOPPED: u32 = 0;
/// It has been initialised, and gets its steps.
pub const KEEL_SUBSYSTEM_RUNNING: u32 = 1;
/// It failed to initialise, or a dependency did.
pub const KEEL_SUBSYSTEM_FAILED: u32 = 2;

/// What a subsystem declares.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelSubsystemOptions {
    /// `sizeof(KeelSubsystemOptions)`.
    pub struct_size: u32,
    /// Whether there is one in the runtime, and not one in each world. A global one can only want phases.
    pub global: u32,
    /// A `KEEL_START_*`.
    pub start: u32,
    /// The steps that it wants beside its start and stop: `KEEL_WANT_*`, added up.
    pub steps: u32,
    /// The names of the subsystems that must be running before it, one a line.
    pub dependencies: *const c_char,
    /// Their length in bytes, or `KEEL_NUL_TERMINATED`.
    pub dependencies_length: usize,
    /// The kinds of event that it wants as steps: a map's, or the game's own.
    pub events: *const u32,
    /// How many of those there are.
    pub event_count: usize,
}
growable!(KeelSubsystemOptions);

/// The id of a world of this runtime, or none for zero.
fn world_of(hosted: &Hosted, world: KeelWorld) -> Outcome<WorldId> {
    match WORLDS.optional(world)? {
        Some(found) if hosted.handle_of(found.id) != world => {
            refuse!(InvalidArgument, "the world belongs to another runtime")
        }
        found => Ok(found.map_or(WorldId::NONE, |found| found.id)),
    }
}

/// Registers a subsystem under a name, and gives its id. Id 1 is the built-in `WorldManager`. Once the
/// runtime has started, the dependencies must be there already, and this requests the start of an automatic one.
/// `KEEL_ERROR_ALREADY_EXISTS`, and then the statuses of `keel_runtime_start`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_subsystem_add(
    runtime: KeelRuntime,
    name: *const c_char,
    name_length: usize,
    options: *const KeelSubsystemOptions,
    subsystem: *mut u32,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let (out, options) = (Out::new(subsystem, "subsystem")?, read_struct(options, "options")?);
        let dependencies = lines(options.dependencies, options.dependencies_length, "dependencies")?;
        let options = SubsystemOptions {
            name: text(name, name_length, "name")?.into(),
            scope: if flag(options.global) { Scope::Global } else { Scope::World },
            start: match options.start {
                KEEL_START_AUTOMATIC => StartMode::Automatic,
                KEEL_START_ON_DEMAND => StartMode::OnDemand,
                KEEL_START_DISABLED => StartMode::Disabled,
                other => refuse!(InvalidArgument, "{other} is no KEEL_START_*"),
            },
            dependencies: dependencies.map(|name| name.trim().into()).collect(),
            steps: Steps::from_bits(options.steps)?,
            events: slice(options.events, options.event_count, "events")?.iter().copied().map(EventKind).collect(),
        };
        out.set(hosted.runtime.add_subsystem(options)?.0)
    })
}

/// Requests that a subsystem be stopped everywhere and forgotten. Its name is free at once.
/// `KEEL_ERROR_WRONG_STATE` while another depends on it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_subsystem_remove(runtime: KeelRuntime, subsystem: u32) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.remove_subsystem(SubsystemId(subsystem))?))
}

/// Requests the start of a subsystem and of those that it needs, unless it is running. `world` may be zero for a
/// global one. Asked for by a command or a tick, a world's subsystem starts when that tick ends.
/// `KEEL_ERROR_WRONG_STATE` for a disabled one.
#[unsafe(no_mangle)]
pub extern "C" fn keel_subsystem_start(runtime: KeelRuntime, subsystem: u32, world: KeelWorld) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let world = world_of(hosted, world)?;
        Ok(hosted.runtime.start_subsystem(SubsystemId(subsystem), world)?)
    })
}

/// The id of the subsystem of that name, whatever its case. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_subsystem_find(
    runtime: KeelRuntime,
    name: *const c_char,
    name_length: usize,
    subsystem: *mut u32,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        Out::new(subsystem, "subsystem")?.set(hosted.runtime.subsystems().find(text(name, name_length, "name")?)?.0)
    })
}

/// A subsystem's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_subsystem_get_name(
    runtime: KeelRuntime,
    subsystem: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let name = &hosted.runtime.subsystems().get(SubsystemId(subsystem))?.options.name;
        TextBuffer::new(buffer, capacity, needed)?.set(name)
    })
}

/// How a subsystem stands, as a `KEEL_SUBSYSTEM_*`. `world` may be zero for a global one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_subsystem_get_state(
    runtime: KeelRuntime,
    subsystem: u32,
    world: KeelWorld,
    state: *mut u32,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let status = hosted.runtime.subsystem_status(SubsystemId(subsystem), world_of(hosted, world)?)?;
        Out::new(state, "state")?.set(match status {
            Status::Stopped => KEEL_SUBSYSTEM_STOPPED,
            Status::Running => KEEL_SUBSYSTEM_RUNNING,
            Status::Failed => KEEL_SUBSYSTEM_FAILED,
        })
    })
}

/// The ids of the subsystems in start order: globals first, dependencies first, ties by name.
/// The order is fixed by `keel_runtime_start`, and empty before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_runtime_list_subsystems(
    runtime: KeelRuntime,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        Buffer::new(buffer, capacity, needed)?.set_from(hosted.runtime.subsystems().order().iter().map(|id| id.0))
    })
}
