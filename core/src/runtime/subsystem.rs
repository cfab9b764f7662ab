//! What a subsystem declares.

use super::Steps;
use crate::base::Result;
use crate::base::events::EventKind;
use crate::refuse;

/// The most bytes in the name of a subsystem, a world, a part or a game mode.
pub const LONGEST_NAME: usize = 256;

/// A subsystem's number in one runtime. Numbers count from 1 and are never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubsystemId(pub u32);

impl SubsystemId {
    /// No subsystem: a step for the host itself or for a game mode.
    pub const NONE: Self = Self(0);
    /// The built-in global subsystem that owns the worlds. It starts first and asks no step of the host.
    pub const WORLD_MANAGER: Self = Self(1);
}

/// How many instances a subsystem has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// One in the runtime.
    Global,
    /// One in each world.
    #[default]
    World,
}

/// When a subsystem starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StartMode {
    /// With the runtime, or with each world.
    #[default]
    Automatic,
    /// When the host asks for it, or when a subsystem that depends on it starts.
    OnDemand,
    /// Never.
    Disabled,
}

/// What the host declares about a subsystem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SubsystemOptions {
    /// Unique without regard to case. Saves refer to the subsystem by it.
    pub name: String,
    /// Global or per world.
    pub scope: Scope,
    /// When it starts.
    pub start: StartMode,
    /// The subsystems that must be running before it.
    pub dependencies: Vec<String>,
    /// The steps that it wants, beside `Initialize` and `Deinitialize`.
    pub steps: Steps,
    /// The kinds of event that it wants as `Event` steps.
    pub events: Vec<EventKind>,
}

/// Refuses a name that is empty, too long or not on one line.
pub(super) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.len() > LONGEST_NAME {
        refuse!(LimitExceeded, "the name of {what} has {} bytes, and the limit is {LONGEST_NAME}", name.len());
    }
    if name.is_empty() || name.contains(char::is_control) {
        refuse!(InvalidArgument, "{what} needs a name without control characters, and has {name:?}");
    }
    Ok(())
}
