//! The steps that the host pulls.

use super::SubsystemId;
use crate::base::{ErrorKind, Result};
use crate::refuse;
use crate::time::Date;

/// A world's number in one runtime. Numbers count from 1 and are never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldId(pub u32);

impl WorldId {
    /// No world: where the global subsystems live.
    pub const NONE: Self = Self(0);

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A request's number in one runtime. Numbers count from 1 and are never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub u64);

impl RequestId {
    /// No request: the step belongs to a tick or a phase.
    pub const NONE: Self = Self(0);
}

/// One thing for the host to do or to know. A field that means nothing for the kind is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// What it is.
    pub kind: StepKind,
    /// Whom it is for, or whose failure it reports.
    pub subsystem: SubsystemId,
    /// The world that it belongs to.
    pub world: WorldId,
    /// The world's tick. A command has that of its stamp, which the clock has yet to reach.
    pub tick: u64,
    /// The world's date.
    pub date: Date,
    /// That date as hours since the epoch.
    pub hours: i64,
    /// The kind of a command or an event, the slot of a snapshot, or the kind of step that `Failed` is about.
    pub id: u32,
    /// The player of a command, a join or a leave, or the subject of an event.
    pub subject: u32,
    /// The sequence of a command.
    pub sequence: u32,
    /// An event's value before.
    pub before: i64,
    /// An event's value after.
    pub after: i64,
    /// The nanoseconds that the host opened a phase with.
    pub elapsed: u64,
    /// The world's hash in `TickEnded`, if this tick was hashed.
    pub hash: u64,
    /// The cause in `Failed`.
    pub error: Option<ErrorKind>,
    /// The command is applied ahead of its tick.
    pub early: bool,
    /// The self-test or a rollback is running this tick again, so sounds and the like should be left out.
    pub repeat: bool,
    /// A match's host has not confirmed this tick, so it may yet be rolled back.
    pub predicted: bool,
    /// The request that it serves.
    pub request: RequestId,
}

impl Step {
    pub(super) fn new(kind: StepKind, world: WorldId) -> Self {
        Self {
            kind,
            subsystem: SubsystemId::NONE,
            world,
            tick: 0,
            date: Date::new(0, 0, 0, 0),
            hours: 0,
            id: 0,
            subject: 0,
            sequence: 0,
            before: 0,
            after: 0,
            elapsed: 0,
            hash: 0,
            error: None,
            early: false,
            repeat: false,
            predicted: false,
            request: RequestId::NONE,
        }
    }
}

/// What a step asks of the host, or tells it. The numbers are those of the C ABI and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum StepKind {
    /// The phase ahead of the engine's fixed update.
    BeforeFixed = 1,
    /// The engine's fixed update.
    OnFixed = 2,
    /// The phase after the engine's fixed update.
    AfterFixed = 3,
    /// The phase ahead of the engine's update.
    BeforeUpdate = 4,
    /// The engine's update.
    OnUpdate = 5,
    /// The phase after the engine's update.
    AfterUpdate = 6,
    /// Apply the attached command.
    Command = 7,
    /// An hour began.
    Hour = 8,
    /// A day began.
    Day = 9,
    /// A week began.
    Week = 10,
    /// A month began.
    Month = 11,
    /// A year began.
    Year = 12,
    /// Do a tick's work.
    Tick = 13,
    /// Write the bytes that the world's hash should cover.
    Hash = 14,
    /// Write the subsystem's state. A subsystem that wants this step gets `Load` too.
    Save = 15,
    /// Become the attached state. With no bytes attached, become as new.
    Load = 32,
    /// An event that the subsystem subscribes to, with its payload attached.
    Event = 33,
    /// Set the subsystem up. Those that it depends on are running.
    Initialize = 34,
    /// Shut the subsystem down. Those that it depends on are still running.
    Deinitialize = 35,
    /// The world's game mode starts.
    ModeStart = 36,
    /// The world's game mode stops.
    ModeStop = 37,
    /// A player joined the game mode.
    PlayerJoin = 38,
    /// A player leaves the game mode. The player's state can still be read.
    PlayerLeave = 39,
    /// Something failed, and the sentence that says why is attached.
    Failed = 64,
    /// A tick is complete and hashed.
    TickEnded = 65,
    /// The save that was asked for is attached.
    Saved = 66,
    /// A save was loaded. The accepted losses are attached, one a line.
    Loaded = 67,
    /// A snapshot was taken.
    SnapshotTaken = 68,
    /// A snapshot was restored, or with slot 0, the self-test or a match has gone back to run ticks again.
    Restored = 69,
    /// A recording ended, and the replay is attached.
    Recorded = 70,
    /// A replay has been played to its end, and the clock is paused.
    ReplayEnded = 71,
    /// The world is gone, and so are its parts.
    WorldDestroyed = 72,
    /// The rules have something for the engine's log, which is attached. `id` is 1 for a fault, and 0 for a `print`.
    Log = 80,
}

impl StepKind {
    /// Whether the step only tells the host something.
    pub fn is_notice(self) -> bool {
        self as u32 >= Self::Failed as u32
    }

    /// Whether a save or a replay is attached.
    pub fn has_file(self) -> bool {
        matches!(self, Self::Saved | Self::Recorded)
    }
}

/// A point in the engine's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is described at its `StepKind`")]
pub enum Phase {
    BeforeFixed,
    OnFixed,
    AfterFixed,
    BeforeUpdate,
    #[default]
    OnUpdate,
    AfterUpdate,
}

impl Phase {
    /// The phases in the order of a frame.
    pub const ALL: [Self; 6] =
        [Self::BeforeFixed, Self::OnFixed, Self::AfterFixed, Self::BeforeUpdate, Self::OnUpdate, Self::AfterUpdate];

    /// The step that subsystems get in this phase.
    pub const fn step(self) -> StepKind {
        use StepKind::*;
        [BeforeFixed, OnFixed, AfterFixed, BeforeUpdate, OnUpdate, AfterUpdate][self as usize]
    }

    /// The phase that gives this step.
    pub fn from_step(kind: StepKind) -> Option<Self> {
        Self::ALL.into_iter().find(|phase| phase.step() == kind)
    }

    /// The phase whose step has this number.
    pub fn from_number(number: u32) -> Result<Self> {
        match Self::ALL.into_iter().find(|phase| phase.step() as u32 == number) {
            Some(phase) => Ok(phase),
            None => refuse!(InvalidArgument, "{number} is no phase; the phases are 1 to 6"),
        }
    }
}

/// The steps that a subsystem opts into: bit `n` stands for the kind numbered `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steps(u32);

impl Steps {
    const PHASES: u32 = (2 << StepKind::AfterUpdate as u32) - 2;
    const OPTIONAL: u32 = (2 << StepKind::Save as u32) - 2;

    /// These steps. Kinds that are not a matter of choice are passed over.
    pub fn of(kinds: &[StepKind]) -> Self {
        Self(kinds.iter().fold(0, |bits, &kind| bits | Self::bit(kind)))
    }

    /// The steps with these bits.
    pub fn from_bits(bits: u32) -> Result<Self> {
        if bits & !Self::OPTIONAL != 0 {
            refuse!(InvalidArgument, "the bits {:#x} stand for no step that can be wanted", bits & !Self::OPTIONAL);
        }
        Ok(Self(bits))
    }

    /// Whether the kind is among them.
    #[inline]
    pub fn has(self, kind: StepKind) -> bool {
        self.0 & Self::bit(kind) != 0
    }

    pub(super) fn only_phases(self) -> bool {
        self.0 & !Self::PHASES == 0
    }

    #[inline]
    fn bit(kind: StepKind) -> u32 {
        let kind = if kind == StepKind::Load { StepKind::Save } else { kind };
        1u32.checked_shl(kind as u32).unwrap_or(0)
    }
}
