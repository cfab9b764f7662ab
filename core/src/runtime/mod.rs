//! The runtime: it owns subsystems and worlds, and tells the host what to run next.
//!
//! It calls no host code. A call that needs some, such as [`Runtime::save`], queues a request, and
//! [`Runtime::next_step`] hands the work out step by step.
//!
//! To read it, start at `pass::main_loop`, which serves requests and runs ticks and phases, and go on to
//! `tick::stages`, which is the order of a tick. Those and the other procedures are `async` functions, each of whose
//! `.await`s gives steps to the host; `coroutine` says how.

// Data types.
mod registry;
mod roster;
mod state;
mod step;
mod subsystem;
mod world;
mod worlds;

// The public API.
mod host;

// The `async` procedures.
mod coroutine;
pub(crate) mod driver;
mod lifecycle;
mod loading;
mod modes;
mod pass;
mod replays;
mod requests;
mod rewinding;
mod saving;
mod self_test;
mod tick;

pub use host::{LONGEST_STEP_BYTES, Runtime};
pub use registry::{MOST_SUBSYSTEMS, Registry, Subsystem};
pub use requests::MOST_REQUESTS;
pub use roster::Status;
pub use saving::MOST_SNAPSHOTS;
pub use step::{Phase, RequestId, Step, StepKind, Steps, WorldId};
pub use subsystem::{LONGEST_NAME, Scope, StartMode, SubsystemId, SubsystemOptions};
pub use world::{
    Authority, Certainty, LONGEST_PAYLOAD, LONGEST_STATE, MOST_COMMAND_BYTES, MOST_COMMANDS, MOST_EVENT_BYTES,
    MOST_EVENTS, MOST_PLAYERS, Replicated, World, WorldEvent, WorldOptions, WorldStatus,
};
pub use worlds::MOST_WORLDS;

pub use crate::save::{Stamp, TickHash};
