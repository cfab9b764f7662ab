//! A world's saves, snapshots and replays.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::runtime::{Runtime, StepKind, WorldId};

use super::world::KeelWorld;
use crate::bridge::{Answer, Any, files, narrow, strings};

impl KeelWorld {
    /// Makes a request that ends in `notice`. Outside a pass, returns its file if it has one, or its failure.
    fn fetch(
        this: &Gd<Self>,
        notice: StepKind,
        ask: impl FnOnce(&mut Runtime, WorldId) -> Result<()>,
    ) -> Answer<PackedByteArray> {
        let (host, id) = Self::place(this)?;
        // The self-test's first run has asked for the file.
        if notice.has_file() && host.repeating.get() {
            return Ok(PackedByteArray::new());
        }
        host.count_capture()?;
        ask(&mut host.runtime.borrow_mut(), id)?;
        let request = host.runtime.borrow_mut().take_request_id();
        Ok(host.pull(request.map(|request| (request, notice))).transpose()?.unwrap_or_default())
    }

    fn see_through(this: &Gd<Self>, notice: StepKind, ask: impl FnOnce(&mut Runtime, WorldId) -> Result<()>) -> Answer {
        Self::fetch(this, notice, ask).map(drop)
    }

    fn capture(this: &Gd<Self>, path: String, note: &[u8], slot: i64) -> Answer<PackedByteArray> {
        let slot = (slot != 0).then(|| narrow(slot, "a slot")).transpose()?;
        Self::fetch(this, StepKind::Saved, |runtime, id| runtime.save_to(id, &path, slot, note))
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// Saves the world to a file, whole or not at all, and makes its folder if need be. The note, such as a title or a
    /// thumbnail, can be read by [KeelSave] without a load. With a `slot`, it saves that snapshot. With an empty
    /// path the bytes go only to `KeelRuntime.saved`.
    #[func(gd_self)]
    fn save(
        this: Gd<Self>,
        path: GString,
        #[opt(default = &PackedByteArray::new())] note: PackedByteArray,
        #[opt(default = 0)] slot: i64,
    ) -> Answer {
        Self::capture(&this, path.to_string(), note.as_slice(), slot).map(drop)
    }

    /// As `save`, and returns the file's bytes. Not from inside a subsystem or a signal of the runtime.
    #[func(gd_self)]
    fn save_to_bytes(
        this: Gd<Self>,
        #[opt(default = &PackedByteArray::new())] note: PackedByteArray,
        #[opt(default = 0)] slot: i64,
    ) -> Answer<PackedByteArray> {
        if Self::place(&this)?.0.is_pulling() {
            refuse!(Busy, "inside a subsystem or a signal of the runtime, call `save(\"\")` and connect `saved`");
        }
        Self::capture(&this, String::new(), note.as_slice(), slot)
    }

    /// Loads a save from a path or from bytes. If that fails the world stays as it was. A save that names content
    /// which is gone is refused, unless the losses are accepted.
    #[func(gd_self)]
    fn load(this: Gd<Self>, file: Any, #[opt(default = false)] accept_losses: bool) -> Answer {
        let file = files::bytes_or_read(&file)?;
        Self::see_through(&this, StepKind::Loaded, |runtime, id| runtime.load(id, &file, accept_losses))
    }

    /// What a save or a replay, by path or as bytes, names that this world lacks, or else whatever would stop its load.
    /// Nothing changes.
    #[func]
    fn get_losses(&self, file: Any) -> Answer<PackedStringArray> {
        let file = files::bytes_or_read(&file)?;
        Ok(strings(self.world.host()?.runtime.borrow().losses(self.world.id, &file)?.0))
    }

    /// What this world has that a save or a replay lacks, such as provinces, columns and parts. A load leaves these as
    /// a new game has them.
    #[func]
    fn get_additions(&self, file: Any) -> Answer<PackedStringArray> {
        let file = files::bytes_or_read(&file)?;
        Ok(strings(self.world.host()?.runtime.borrow().losses(self.world.id, &file)?.1))
    }

    /// The mods that are new, gone, changed or moved since a save or a replay was made; none if the data gives the same
    /// game.
    #[func]
    fn get_data_changes(&self, file: Any) -> Answer<PackedStringArray> {
        let file = files::bytes_or_read(&file)?;
        Ok(strings(self.world.host()?.runtime.borrow().data_changes(self.world.id, &file)?))
    }

    /// Keeps the world's state in memory, in a slot from 1 to 4,096.
    #[func(gd_self)]
    fn take_snapshot(this: Gd<Self>, #[opt(default = 1)] slot: i64) -> Answer {
        Self::see_through(&this, StepKind::SnapshotTaken, |runtime, id| runtime.snapshot(id, narrow(slot, "a slot")?))
    }

    /// Rolls the world back to a snapshot. The waiting commands become those of then.
    #[func(gd_self)]
    fn restore_snapshot(this: Gd<Self>, #[opt(default = 1)] slot: i64) -> Answer {
        Self::see_through(&this, StepKind::Restored, |runtime, id| runtime.restore(id, narrow(slot, "a slot")?))
    }

    /// Keeps at least so many of the last ticks, for `explain_cell` and `rewind`. With 0, as at first, it keeps none.
    #[func]
    fn keep_history(&self, ticks: i64) -> Answer {
        let ticks = narrow(ticks, "a count of ticks")?;
        Ok(self.world.with(|world| {
            world.keep_history(ticks);
            Ok(())
        })?)
    }

    /// The earliest tick that `rewind` can reach, or -1 if there is none.
    #[func]
    fn get_history_start(&self) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.history_start().map_or(-1, |tick| tick as i64)))?)
    }

    /// Takes the world back to the end of a tick that `keep_history` has kept, and forgets the ticks after it.
    /// `KeelRuntime.snapshot_restored` follows, with the slot 0. Not in a match.
    #[func(gd_self)]
    fn rewind(this: Gd<Self>, tick: i64) -> Answer {
        Self::see_through(&this, StepKind::Restored, |runtime, id| runtime.rewind(id, narrow(tick, "a tick")?))
    }

    /// Starts recording a replay: the state now, and each tick's commands and hash.
    #[func(gd_self)]
    fn start_recording(this: Gd<Self>, #[opt(default = &PackedByteArray::new())] note: PackedByteArray) -> Answer {
        Self::see_through(&this, StepKind::Recorded, |runtime, id| runtime.record(id, note.as_slice()))
    }

    /// Ends the recording and writes it to a file, whole or not at all. The bytes also go to `KeelRuntime.recorded`,
    /// and with an empty path only there. If the file cannot be written, the recording goes on.
    #[func(gd_self)]
    fn stop_recording(this: Gd<Self>, path: GString) -> Answer {
        Self::see_through(&this, StepKind::Recorded, |runtime, id| runtime.end_recording(id, &path.to_string()))
    }

    /// As `load`, for a replay. Ticks then take their commands from it and are checked against its hashes, until
    /// `KeelRuntime.replay_ended`, or `failed` at the first desync. Either pauses the clock. A replay that was made with
    /// other data is refused.
    #[func(gd_self)]
    fn play_replay(this: Gd<Self>, file: Any, #[opt(default = false)] accept_losses: bool) -> Answer {
        let file = files::bytes_or_read(&file)?;
        Self::see_through(&this, StepKind::Loaded, |runtime, id| runtime.play(id, &file, accept_losses))
    }

    /// Stops playing a replay, so that the game can be taken over from there.
    #[func(gd_self)]
    fn stop_replay(this: Gd<Self>) -> Answer {
        if this.bind().is_recording()? {
            refuse!(WrongState, "a replay is being recorded, not played; call `stop_recording`");
        }
        Self::see_through(&this, StepKind::Recorded, Runtime::end_replay)
    }

    /// Whether a replay is being recorded.
    #[func]
    fn is_recording(&self) -> Answer<bool> {
        self.world.status(|status| status.recording)
    }

    /// Whether a replay is being played.
    #[func]
    fn is_replaying(&self) -> Answer<bool> {
        self.world.status(|status| status.replaying)
    }

    /// Whether a restore failed half way. The world then runs no tick and saves nothing, until a load or a restore
    /// succeeds.
    #[func]
    fn is_torn(&self) -> Answer<bool> {
        self.world.status(|status| status.torn)
    }

    /// The first tick at which the self-test or a replay found a desync since the last load, or 0.
    #[func]
    fn get_first_desync(&self) -> Answer<i64> {
        self.world.status(|status| status.first_desync.unwrap_or(0) as i64)
    }
}
