//! Pulling steps, and the bytes that go with each.

use std::ffi::{c_char, c_void};
use std::path::Path;

use keel_core::runtime::{Step, StepKind};

use super::{KeelRuntime, KeelWorld, after, with_runtime};
use crate::abi::{Buffer, KEEL_OK, KeelStatus, OutStruct, bytes, growable, status_of, sweep_ended, text};
use crate::time::KeelDate;

/// There is no more to do, and the pass is closed.
pub const KEEL_STEP_NONE: u32 = 0;
/// The phase ahead of the engine's fixed update.
pub const KEEL_STEP_BEFORE_FIXED: u32 = 1;
/// The engine's fixed update.
pub const KEEL_STEP_ON_FIXED: u32 = 2;
/// The phase after the engine's fixed update.
pub const KEEL_STEP_AFTER_FIXED: u32 = 3;
/// The phase ahead of the engine's update.
pub const KEEL_STEP_BEFORE_UPDATE: u32 = 4;
/// The engine's update.
pub const KEEL_STEP_ON_UPDATE: u32 = 5;
/// The phase after the engine's update.
pub const KEEL_STEP_AFTER_UPDATE: u32 = 6;
/// Apply the attached command: `id` is its kind, and `tick`, `subject` (the player) and `sequence` are its stamp.
pub const KEEL_STEP_COMMAND: u32 = 7;
/// An hour began.
pub const KEEL_STEP_HOUR: u32 = 8;
/// A day began.
pub const KEEL_STEP_DAY: u32 = 9;
/// A week began.
pub const KEEL_STEP_WEEK: u32 = 10;
/// A month began.
pub const KEEL_STEP_MONTH: u32 = 11;
/// A year began.
pub const KEEL_STEP_YEAR: u32 = 12;
/// Do a tick's work.
pub const KEEL_STEP_TICK: u32 = 13;
/// Give `keel_step_write` the bytes that the world's hash should cover.
pub const KEEL_STEP_HASH: u32 = 14;
/// Give `keel_step_write` the subsystem's state.
pub const KEEL_STEP_SAVE: u32 = 15;
/// Become the attached state. With no bytes attached, become as new. The step fails if its bytes are not read.
pub const KEEL_STEP_LOAD: u32 = 32;
/// An event that the subsystem subscribes to: `id` is its kind, with `subject`, `before`, `after` and its payload attached.
pub const KEEL_STEP_EVENT: u32 = 33;
/// Set the subsystem up. Those that it depends on are running.
pub const KEEL_STEP_INITIALIZE: u32 = 34;
/// Shut the subsystem down. Those that it depends on are still running.
pub const KEEL_STEP_DEINITIALIZE: u32 = 35;
/// The world's game mode starts. Its name is attached to each of its four steps.
pub const KEEL_STEP_MODE_START: u32 = 36;
/// The world's game mode stops.
pub const KEEL_STEP_MODE_STOP: u32 = 37;
/// Player `subject` joined the game mode.
pub const KEEL_STEP_PLAYER_JOIN: u32 = 38;
/// Player `subject` leaves the game mode.
pub const KEEL_STEP_PLAYER_LEAVE: u32 = 39;
/// Something failed with `status`, and the sentence that says why is attached. `id` is the kind of step that
/// failed, or that will now not come: `KEEL_STEP_LOADED` for a load, or `KEEL_STEP_TICK_ENDED` for a desync.
pub const KEEL_STEP_FAILED: u32 = 64;
/// A tick is complete, with `hash`.
pub const KEEL_STEP_TICK_ENDED: u32 = 65;
/// The save that was asked for is attached.
pub const KEEL_STEP_SAVED: u32 = 66;
/// A save, or the start of a replay, was loaded. The accepted losses are attached, one a line.
pub const KEEL_STEP_LOADED: u32 = 67;
/// A snapshot was taken in slot `id`.
pub const KEEL_STEP_SNAPSHOT_TAKEN: u32 = 68;
/// The snapshot in slot `id` was restored. With slot zero, the self-test or a match has gone back to run ticks again.
pub const KEEL_STEP_RESTORED: u32 = 69;
/// A recording ended, and the replay is attached.
pub const KEEL_STEP_RECORDED: u32 = 70;
/// A replay has been played to its end, and the clock is paused.
pub const KEEL_STEP_REPLAY_ENDED: u32 = 71;
/// The world is gone, and its handle and those of its parts are stale.
pub const KEEL_STEP_WORLD_DESTROYED: u32 = 72;
/// Write the attached line to your log. `id` is 1 for a fault in a rule, which starts with its file, line and column,
/// and 0 for a `print`. The game goes on.
pub const KEEL_STEP_LOG: u32 = 80;

/// In a step's `flags`: the command is applied ahead of its tick, by `keel_world_apply_commands`.
pub const KEEL_STEP_FLAG_EARLY: u32 = 1;
/// In a step's `flags`: the self-test or a rollback is running this tick again, so leave out sounds and the like.
pub const KEEL_STEP_FLAG_REPEAT: u32 = 2;
/// In a step's `flags`: the attached file has been written to the path that its request gave.
pub const KEEL_STEP_FLAG_WRITTEN: u32 = 4;
/// In a step's `flags`: a match's host has not confirmed this tick, so it may yet be rolled back.
pub const KEEL_STEP_FLAG_PREDICTED: u32 = 8;

/// One thing for the host to do or to know. A field that means nothing for the kind is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KeelStep {
    /// `sizeof(KeelStep)`.
    pub struct_size: u32,
    /// A `KEEL_STEP_*`; skip those that you do not know.
    pub kind: u32,
    /// The subsystem that it is for, or whose failure it reports. Zero for a game mode and for a notice.
    pub subsystem: u32,
    /// `KEEL_STEP_FLAG_*`, added up.
    pub flags: u32,
    /// The world that it belongs to; zero for a global subsystem.
    pub world: KeelWorld,
    /// The world's tick. A command has that of its stamp, which the clock has yet to reach.
    pub tick: u64,
    /// The world's date.
    pub date: KeelDate,
    /// How many bytes are attached, for `keel_step_read`.
    pub size: u64,
    /// The kind of a command or an event, the slot of a snapshot, or the kind of step that failed.
    pub id: u32,
    /// The player of a command, a join or a leave, or the subject of an event.
    pub subject: u32,
    /// The sequence of a command.
    pub sequence: u32,
    /// The cause in `KEEL_STEP_FAILED`.
    pub status: KeelStatus,
    /// An event's value before.
    pub before: i64,
    /// An event's value after.
    pub after: i64,
    /// The nanoseconds that a phase was opened with.
    pub elapsed: u64,
    /// The world's hash in `KEEL_STEP_TICK_ENDED`; zero for a tick that `hash_interval` passes over.
    pub hash: u64,
    /// The request that the step serves, as `keel_last_request` gave it; zero in a tick or a phase.
    pub request: u64,
}
growable!(KeelStep);

impl KeelStep {
    #[inline]
    fn new(step: &Step, world: KeelWorld, size: usize) -> Self {
        let &Step { tick, id, subject, sequence, before, after, elapsed, hash, .. } = step;
        Self {
            struct_size: size_of::<Self>() as u32,
            kind: step.kind as u32,
            subsystem: step.subsystem.0,
            flags: u32::from(step.early) * KEEL_STEP_FLAG_EARLY
                + u32::from(step.repeat) * KEEL_STEP_FLAG_REPEAT
                + u32::from(step.predicted) * KEEL_STEP_FLAG_PREDICTED,
            world,
            tick,
            date: step.hours,
            size: size as u64,
            id,
            subject,
            sequence,
            status: step.error.map_or(KEEL_OK, status_of),
            before,
            after,
            elapsed,
            hash,
            request: step.request.0,
        }
    }
}

/// Takes the current step as done, and gives the next; `KEEL_STEP_NONE` closes the pass. No lock is held while
/// you run a step, so it may call anything but this function and the `begin` calls. Pull after opening a pass,
/// and after a call that *requests* something outside one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_runtime_next(runtime: KeelRuntime, step: *mut KeelStep) -> KeelStatus {
    loop {
        let mut path = None;
        let status = with_runtime(runtime, |hosted| {
            let out = OutStruct::new(step, "step")?;
            let Some(step) = hosted.runtime.next_step() else { return out.set(KeelStep::default()) };
            let mut given = KeelStep::new(&step, hosted.handle_of(step.world), hosted.runtime.step_size()?);
            if step.kind == StepKind::WorldDestroyed {
                hosted.worlds.remove(&step.world);
                sweep_ended();
            } else if let Some(asked) = hosted.runtime.step_path() {
                (path, given.flags) = (Some(asked.to_owned()), given.flags | KEEL_STEP_FLAG_WRITTEN);
            }
            out.set(given)
        });
        // If the file cannot be written, skip this step: the next one reports the failure.
        if status != KEEL_OK || path.is_none_or(|path| store(runtime, &path) == KEEL_OK) {
            return status;
        }
    }
}

/// Copies the bytes attached to the current step, with no closing zero even when they are a text.
/// `KEEL_ERROR_WRONG_STATE` if no step is being run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_step_read(
    runtime: KeelRuntime,
    buffer: *mut c_void,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_runtime(runtime, |hosted| {
        let out = Buffer::new(buffer.cast(), capacity, needed)?;
        match hosted.runtime.step_size()? {
            // Asking for the size does not count as reading.
            size if size > capacity => out.claim(size).map(drop),
            _ => out.set(hosted.runtime.step_bytes()?),
        }
    })
}

/// Appends to what the current step gives back, up to 1 GiB in all. `KEEL_ERROR_WRONG_STATE` unless it is
/// `KEEL_STEP_SAVE` or `KEEL_STEP_HASH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_step_write(runtime: KeelRuntime, data: *const c_void, size: usize) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.write_step(bytes(data, size, "data")?)?))
}

/// Says that the current step failed. `KEEL_STEP_FAILED` follows, and the pass goes on. A subsystem or a mode that
/// fails to start does not run, and a failure to save or load fails the whole save or load.
/// `KEEL_ERROR_WRONG_STATE` for a notice, which is any kind from `KEEL_STEP_FAILED` up, except that a host which could
/// not keep the file of `KEEL_STEP_SAVED` or `KEEL_STEP_RECORDED` may say so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_step_fail(
    runtime: KeelRuntime,
    reason: *const c_char,
    reason_length: usize,
) -> KeelStatus {
    with_runtime(runtime, |hosted| Ok(hosted.runtime.fail_step(text(reason, reason_length, "reason")?)?))
}

/// Writes the save of `KEEL_STEP_SAVED`, or the replay of `KEEL_STEP_RECORDED`, to a file, whole or not at all:
/// after a crash it is the old file or the new one. `KEEL_ERROR_WRONG_STATE` in any other step; `KEEL_ERROR_IO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_step_store(runtime: KeelRuntime, path: *const c_char, path_length: usize) -> KeelStatus {
    after(|| text(path, path_length, "path"), |path| store(runtime, path))
}

fn store(runtime: KeelRuntime, path: &str) -> KeelStatus {
    // A copy, so that other threads do not wait for the disk.
    let mut file = Vec::new();
    let copied = with_runtime(runtime, |hosted| {
        hosted.runtime.step_file()?.clone_into(&mut file);
        Ok(())
    });
    if copied != KEEL_OK {
        return copied;
    }
    after(
        || Ok(keel_files::write_atomically(Path::new(path), &file)),
        |written| with_runtime(runtime, |hosted| Ok(hosted.runtime.file_written(written.clone()).and(written)?)),
    )
}
