//! Making and finding worlds.

use std::ffi::c_char;
use std::sync::Arc;

use keel_core::runtime::{Phase, WorldId, WorldOptions};

use super::{
    Hosted, KeelRuntime, KeelWorld, RUNTIMES, RuntimeRef, WORLDS, WorldHandles, WorldRef, with_hosted_world,
    with_runtime, with_world,
};
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, Outcome, TextBuffer, flag, growable, output, read_struct, text};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};
use crate::time::{CLOCKS, KeelClock, KeelClockOptions, clock_settings};

/// How a world starts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelWorldOptions {
    /// `sizeof(KeelWorldOptions)`.
    pub struct_size: u32,
    /// The phase in which it is fed time and ticks: `KEEL_STEP_ON_UPDATE` by default, or `KEEL_STEP_ON_FIXED`.
    pub tick_phase: u32,
    /// The knowledge whose beings its parts refer to, so that a save can name them. The handle may be destroyed afterwards.
    pub knowledge: KeelKnowledge,
    /// The seed of its generator. Zero is as good as any.
    pub seed: u64,
    /// Whether it starts inactive.
    pub inactive: u32,
    /// Whether it is a client's, which has no game mode.
    pub client: u32,
    /// Ticks whose number is a multiple of this are hashed; 1 by default. Replays and the self-test hash them all.
    pub hash_interval: u32,
    /// How many events can wait to be drained, up to 1,048,576; 16,384 by default.
    pub event_capacity: u32,
    /// The width of the rules' grids, in place of the one that the rules give. Set it with `grid_height`, or neither.
    pub grid_width: u32,
    /// Their height, likewise.
    pub grid_height: u32,
}

/// How a world stands.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelWorldInfo {
    /// `sizeof(KeelWorldInfo)`.
    pub struct_size: u32,
    /// 1 if it gets phases and time.
    pub active: u32,
    /// Its clock, which ends with it.
    pub clock: KeelClock,
    /// Its hash at the end of `hashed_tick`.
    pub hash: u64,
    /// The last tick that was hashed; zero before the first.
    pub hashed_tick: u64,
    /// The first tick at which the self-test or a replay found a desync since the last load, or zero.
    pub first_desync: u64,
    /// How many commands wait.
    pub waiting_commands: u32,
    /// 1 while the self-test is on.
    pub self_test: u32,
    /// 1 while a replay is being recorded.
    pub recording: u32,
    /// 1 while a replay is being played.
    pub replaying: u32,
    /// 1 after a restore that failed half way. The world then runs no tick and saves nothing, until a load or a restore
    /// succeeds.
    pub torn: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(KeelWorldOptions, KeelWorldInfo);

/// Creates a world, which can adopt parts at once, and requests the start of its subsystems. `options` and `clock`
/// may be null. The runtime owns it. `KEEL_ERROR_WRONG_STATE` before `keel_runtime_start`;
/// `KEEL_ERROR_ALREADY_EXISTS` if the name is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_create(
    runtime: KeelRuntime,
    name: *const c_char,
    name_length: usize,
    options: *const KeelWorldOptions,
    clock: *const KeelClockOptions,
    world: *mut KeelWorld,
) -> KeelStatus {
    RUNTIMES.with(runtime, |runtime| {
        let (out, given) = (Out::new(world, "world")?, read_struct(options, "options")?);
        let defaults = WorldOptions::default();
        let set = |value: u32| Some(value).filter(|&value| value != 0);
        let options = WorldOptions {
            name: text(name, name_length, "name")?.into(),
            knowledge: KNOWLEDGE.optional(given.knowledge)?.map(|knowledge| Arc::clone(&knowledge)),
            clock: clock_settings(clock, "clock")?,
            seed: given.seed,
            tick_phase: set(given.tick_phase).map_or(Ok(defaults.tick_phase), Phase::from_number)?,
            active: !flag(given.inactive),
            client: flag(given.client),
            hash_interval: set(given.hash_interval).unwrap_or(defaults.hash_interval),
            event_capacity: set(given.event_capacity).map_or(defaults.event_capacity, |capacity| capacity as usize),
            grid_size: Some([given.grid_width, given.grid_height]).filter(|&size| size != [0; 2]),
        };
        runtime.lock(|hosted| {
            let id = hosted.runtime.create_world(options)?;
            out.set(give_handles(runtime, hosted, id)?)
        })
    })
}

/// Gives a new world and its clock their handles, and returns the world's.
fn give_handles(runtime: &RuntimeRef, hosted: &mut Hosted, id: WorldId) -> Outcome<KeelWorld> {
    let created = hosted.runtime.world(id)?;
    let (clock, views) = (created.clock(), created.store().view_source());
    let world = WORLDS.insert(WorldRef { runtime: runtime.clone(), id, clock: clock.clone(), views })?;
    hosted.worlds.insert(id, WorldHandles { world, clock: CLOCKS.insert(clock.clone())?, parts: [].into() });
    Ok(world)
}

/// Copies a world into a new runtime, to play it ahead there, in a step of the first or on any thread. The caller
/// destroys `runtime`, which ends `fork`; the next fork then costs only what has changed. A fork runs no subsystems, so
/// `KEEL_ERROR_WRONG_STATE` names one that takes part in ticks, unless `rules_only` is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_fork(
    world: KeelWorld,
    rules_only: u32,
    runtime: *mut KeelRuntime,
    fork: *mut KeelWorld,
) -> KeelStatus {
    with_world(world, |parent, world| {
        let (runtime_out, fork_out) = (Out::new(runtime, "runtime")?, Out::new(fork, "fork")?);
        let (forked, id) = parent.fork(world, flag(rules_only))?;
        let runtime = RuntimeRef::of(forked);
        let handle = RUNTIMES.insert(runtime.clone())?;
        let given = runtime.lock(|hosted| fork_out.set(give_handles(&runtime, hosted, id)?));
        given.inspect_err(|_| _ = RUNTIMES.destroy(handle))?;
        runtime_out.set(handle)
    })
}

/// Requests a world's end: its mode and subsystems stop, its parts end, and `KEEL_STEP_WORLD_DESTROYED` says so.
/// Until then it can be read and changed, but further requests give `KEEL_ERROR_WRONG_STATE`.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_destroy(world: KeelWorld) -> KeelStatus {
    if world == 0 { crate::KEEL_OK } else { with_world(world, |runtime, world| Ok(runtime.destroy_world(world)?)) }
}

/// The world of that name, whatever its case. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_find(
    runtime: KeelRuntime,
    name: *const c_char,
    name_length: usize,
    world: *mut KeelWorld,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        Out::new(world, "world")?.set(hosted.handle_of(hosted.runtime.find_world(text(name, name_length, "name")?)?))
    })
}

/// The worlds, oldest first. They tick and get phases in this order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_runtime_list_worlds(
    runtime: KeelRuntime,
    buffer: *mut KeelWorld,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let worlds = hosted.runtime.worlds();
        let mut room = Buffer::new(buffer, capacity, needed)?.claim(worlds.clone().count())?;
        room.write(0, worlds.map(|world| hosted.handle_of(world)));
        Ok(())
    })
}

/// A world's clock, its last hash, and what is going on in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_info(world: KeelWorld, info: *mut KeelWorldInfo) -> KeelStatus {
    with_hosted_world(world, |hosted, id| {
        let (world, status) = (hosted.runtime.world(id)?, hosted.runtime.world_status(id)?);
        OutStruct::new(info, "info")?.set(KeelWorldInfo {
            active: world.active.into(),
            clock: hosted.worlds.get(&id).map_or(0, |handles| handles.clock),
            hash: world.hash().hash,
            hashed_tick: world.hash().tick,
            first_desync: status.first_desync.unwrap_or(0),
            waiting_commands: world.waiting_commands() as u32,
            self_test: world.is_self_testing().into(),
            recording: status.recording.into(),
            replaying: status.replaying.into(),
            torn: status.torn.into(),
            ..Default::default()
        })
    })
}

/// A world's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_get_name(
    world: KeelWorld,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_world(world, |runtime, world| TextBuffer::new(buffer, capacity, needed)?.set(runtime.world(world)?.name()))
}

/// Makes a world the main one.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_set_main(world: KeelWorld) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.set_main_world(world)?))
}

/// Sets whether a world gets phases and time. An inactive one still saves, loads and runs `keel_world_begin_ticks`.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_set_active(world: KeelWorld, active: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.world_mut(world).map(|world| world.active = flag(active))?))
}

/// Turns the self-test on or off. While it is on, every tick is run, rewound and run again. If the hashes differ,
/// the world was written between ticks, or a subsystem saves state that it does not hash, `KEEL_STEP_FAILED` has
/// `KEEL_ERROR_DESYNC` and names the place.
#[unsafe(no_mangle)]
pub extern "C" fn keel_world_set_self_test(world: KeelWorld, on: u32) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.world_mut(world).map(|world| world.set_self_test(flag(on)))?))
}

/// Draws `count` integers from `low` to `high`, both included, from the world's generator, which is saved and
/// hashed. From 0 to 2^32 - 1 they are `KeelFixed` fractions. A deterministic game draws only in ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_draw_random(
    world: KeelWorld,
    low: i64,
    high: i64,
    values: *mut i64,
    count: usize,
) -> KeelStatus {
    with_world(world, |runtime, world| {
        let random = runtime.world_mut(world)?.random();
        let mut values = output(values, count, "values")?;
        for index in 0..count {
            values.copy(index, &[random.between(low, high)?]);
        }
        Ok(())
    })
}
