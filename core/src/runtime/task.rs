//! The work that a runtime has ahead of it, and what each piece turns into.

use super::Runtime;
use super::load::Load;
use crate::base::Result;
use crate::subsystem::{Phase, Scope, Step, StepKind, SubsystemId, WorldId};

/// What the host has asked for, which waits for a safe point.
#[derive(Debug, PartialEq)]
pub(super) enum Request {
    /// Starts these subsystems and all that they need.
    Start(WorldId, Vec<SubsystemId>),
    StopGlobals,
    Remove(SubsystemId),
    Destroy(WorldId),
    SetMode(WorldId, Option<String>),
    Join(WorldId, u32),
    Leave(WorldId, u32),
    ApplyCommands(WorldId),
    Snapshot(WorldId, u32),
    Restore(WorldId, u32),
    /// Of the present, or of the snapshot in a slot.
    Save(WorldId, Option<u32>, Vec<u8>),
    Load(WorldId, Box<Load>),
    Record(WorldId, Vec<u8>),
    EndTape(WorldId),
}

/// A piece of work that has begun and must be finished.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Task(pub WorldId, pub Work);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Work {
    /// Gives a step to each subsystem that wants it.
    Round(StepKind),
    /// Gives a phase to this world, and goes on to the next.
    Phase(Phase, u64),
    /// Tells the host something, with this `id`.
    Notify(StepKind, u32),
    Initialize(SubsystemId),
    Deinitialize(SubsystemId),
    EndParts(SubsystemId),
    Forget(SubsystemId),
    DropWorld,

    StartMode,
    Hook(StepKind, u32),
    DropMode,
    DropPlayer(u32),

    KeepRewindPoint,
    RunTick,
    /// Applies the command at this index of the batch, and goes on to the next.
    Command(usize),
    CommandsApplied,
    MoveClock,
    NextEvent,
    EndTick,
    StartWanted,

    KeepSnapshot(u32),
    SealSave(Option<u32>),
    KeepRecordingStart,
    EndTape,
    CheckReplayEnd,
    EndReplay,

    KeepBackup,
    StartForLoad,
    TryLoad,
    SwapLoad,
    EndLoad,
    NotifyLoaded,
}

impl Work {
    /// The step that the host is waiting for in vain if this fails.
    pub fn outcome(self) -> StepKind {
        match self {
            Self::Initialize(_) => StepKind::Initialize,
            Self::Command(_) => StepKind::Command,
            Self::NextEvent => StepKind::Event,
            Self::KeepSnapshot(_) => StepKind::SnapshotTaken,
            Self::SealSave(_) => StepKind::Saved,
            Self::KeepRecordingStart | Self::EndTape => StepKind::Recorded,
            Self::EndReplay => StepKind::ReplayEnded,
            Self::KeepBackup | Self::EndLoad => StepKind::Loaded,
            _ => StepKind::TickEnded,
        }
    }

    pub fn may_start_subsystems(self) -> bool {
        matches!(self, Self::Initialize(_) | Self::StartWanted | Self::KeepBackup | Self::StartForLoad)
    }
}

impl Runtime {
    /// Turns a request into tasks.
    pub(super) fn serve(&mut self, request: Request) {
        let (world, outcome, served) = match request {
            Request::Start(world, wanted) => (world, StepKind::Initialize, self.begin_start(world, &wanted)),
            Request::StopGlobals => (WorldId::NONE, StepKind::Deinitialize, self.stop_all(WorldId::NONE)),
            Request::Remove(id) => (WorldId::NONE, StepKind::Deinitialize, self.begin_removal(id)),
            Request::Destroy(world) => (world, StepKind::WorldDestroyed, self.begin_destruction(world)),
            Request::SetMode(world, name) => (world, StepKind::ModeStart, self.begin_mode_change(world, name)),
            Request::Join(world, player) => (world, StepKind::PlayerJoin, self.begin_join(world, player)),
            Request::Leave(world, player) => {
                let leave = [Work::Hook(StepKind::PlayerLeave, player), Work::DropPlayer(player)];
                return self.schedule_in(world, leave);
            }
            Request::ApplyCommands(world) => (world, StepKind::Command, self.begin_early_commands(world)),
            Request::Snapshot(world, slot) => return self.capture(world, &[], Work::KeepSnapshot(slot)),
            Request::Restore(world, slot) => (world, StepKind::Restored, self.begin_restore(world, slot)),
            Request::Save(world, slot, note) => (world, StepKind::Saved, self.begin_save(world, slot, note)),
            Request::Load(world, load) => return self.begin_load(world, *load),
            Request::Record(world, note) => return self.begin_recording(world, note),
            Request::EndTape(world) => return self.schedule_in(world, [Work::EndTape]),
        };
        if let Err(cause) = served {
            self.report(self.step(outcome, world), cause);
        }
    }

    /// Does a task, which may come to a step for the host.
    pub(super) fn perform(&mut self, Task(world, work): Task) -> Result<Option<Step>> {
        match work {
            Work::Round(kind) => self.begin_round(Step::new(kind, world)),
            Work::Phase(phase, elapsed) => self.give_phase(world, phase, elapsed),
            Work::Notify(kind, id) => return Ok(Some(self.bare(Step { id, ..self.step(kind, world) }))),
            Work::Initialize(id) => return self.initialize(world, id),
            Work::Deinitialize(id) => return self.deinitialize(world, id),
            Work::EndParts(id) => self.worlds.get_mut(world)?.world.end_parts_of(id),
            Work::Forget(id) => self.forget(id),
            Work::DropWorld => return Ok(Some(self.drop_world(world))),
            Work::StartMode => self.start_mode(world)?,
            Work::Hook(kind, player) => return self.hook(world, kind, player),
            Work::DropMode => self.worlds.get_mut(world)?.mode.running = None,
            Work::DropPlayer(player) => self.drop_player(world, player)?,
            Work::KeepRewindPoint => self.keep_rewind_point(world)?,
            Work::RunTick => self.schedule_in(world, [Work::Command(0), Work::MoveClock]),
            Work::Command(index) => self.give_command(world, index)?,
            Work::CommandsApplied => self.end_early_commands(world)?,
            Work::MoveClock => self.move_clock(world)?,
            Work::NextEvent => self.give_event(world)?,
            Work::EndTick => return self.end_tick(world),
            Work::StartWanted => self.start_wanted(world)?,
            Work::KeepSnapshot(slot) => self.keep_snapshot(world, slot)?,
            Work::SealSave(snapshot) => return self.seal_save(world, snapshot).map(Some),
            Work::KeepRecordingStart => self.keep_recording_start(world)?,
            Work::EndTape => return self.end_tape(world),
            Work::CheckReplayEnd => self.check_replay_end(world)?,
            Work::EndReplay => self.finish_replay(world)?,
            Work::KeepBackup => self.keep_backup(world)?,
            Work::StartForLoad | Work::TryLoad | Work::SwapLoad => self.continue_load(world, work),
            Work::EndLoad => return self.end_load(world),
            Work::NotifyLoaded => return Ok(Some(self.notify_loaded(world))),
        }
        Ok(None)
    }

    pub(super) fn schedule_in(&mut self, world: WorldId, works: impl IntoIterator<Item = Work>) {
        self.schedule(works.into_iter().map(|work| Task(world, work)));
    }

    /// Where a subsystem that `world` needs runs.
    pub(super) fn home(&self, id: SubsystemId, world: WorldId) -> WorldId {
        match self.registry.get(id) {
            Ok(subsystem) if subsystem.options.scope == Scope::World => world,
            _ => WorldId::NONE,
        }
    }
}
