//! The runtime: it owns subsystems and worlds, and tells the host what to run next.
//!
//! It calls no host code. A call that needs some, such as [`save`](Runtime::save), queues a request, and
//! [`next_step`](Runtime::next_step) hands the work out step by step. Requests are served at safe points: between
//! ticks, after a phase, or at once when no pass is open.

mod capture;
mod lifecycle;
mod load;
mod modes;
mod pass;
mod tape;
mod task;
mod tick;
mod worlds;

use std::collections::VecDeque;

pub use capture::MOST_SNAPSHOTS;
pub use pass::LONGEST_STEP_BYTES;
pub use worlds::{MOST_WORLDS, WorldStatus};

use self::load::Loading;
use self::pass::{Current, Plan, Round};
use self::task::{Request, Task};
use self::worlds::Worlds;
use crate::base::{Error, Result};
use crate::refuse;
use crate::subsystem::{Registry, Roster, Step, WorldId};

/// The most requests that wait for a safe point.
pub const MOST_REQUESTS: usize = 1 << 17;

/// Subsystems, worlds and the pass under way.
#[derive(Default)]
pub struct Runtime {
    registry: Registry,
    globals: Roster,
    worlds: Worlds,
    /// `start` has been called, and `stop` has not.
    started: bool,

    // What is left to do. `next_step` looks at these from the top down.
    failures: VecDeque<(Step, Error)>,
    round: Option<Round>,
    /// Last first. While it is empty the runtime is at a safe point.
    agenda: Vec<Task>,
    requests: VecDeque<Request>,
    plan: Option<Plan>,

    open: bool,
    current: Option<Current>,
    /// The bytes of the current step, unless it is a `Load` or `Failed`.
    attached: Vec<u8>,
    /// The first failure among the `Save` or `Load` steps that are going round.
    spoiled: Option<Error>,
    loading: Loading,
    /// The note of the save or the recording that is being made, or the losses of the load.
    note: Vec<u8>,
}

impl Runtime {
    /// A runtime with no subsystem but the world manager, which has not started.
    pub fn new() -> Self {
        // Room from the start for the rare tick that begins a year, so that it does not allocate mid-game.
        Self { agenda: Vec::with_capacity(32), ..Self::default() }
    }

    /// The registered subsystems, for looking them up.
    pub fn subsystems(&self) -> &Registry {
        &self.registry
    }

    /// Whether [`start`](Self::start) has been called, and [`stop`](Self::stop) has not.
    pub fn is_started(&self) -> bool {
        self.started
    }

    fn check_started(&self) -> Result<()> {
        if !self.started {
            refuse!(WrongState, "the runtime has not been started");
        }
        Ok(())
    }

    fn check_room(&self) -> Result<()> {
        if self.requests.len() >= MOST_REQUESTS {
            refuse!(LimitExceeded, "{MOST_REQUESTS} requests wait already; pull the runtime's steps");
        }
        Ok(())
    }

    /// Queues work for a world that is not about to end.
    fn request(&mut self, world: WorldId, request: Request) -> Result<()> {
        let repeating = self.worlds.lasting(world)?.world.run == crate::world::Run::Second;
        self.check_room()?;
        if !(repeating && self.requests.contains(&request)) {
            self.requests.push_back(request);
        }
        Ok(())
    }

    /// Puts tasks ahead of all others, to run in the order given.
    fn schedule(&mut self, tasks: impl IntoIterator<Item = Task>) {
        let start = self.agenda.len();
        self.agenda.extend(tasks);
        self.agenda[start..].reverse();
    }

    fn roster(&self, world: WorldId) -> Result<&Roster> {
        if world == WorldId::NONE { Ok(&self.globals) } else { Ok(&self.worlds.get(world)?.world.roster) }
    }

    fn roster_mut(&mut self, world: WorldId) -> Result<&mut Roster> {
        if world == WorldId::NONE { Ok(&mut self.globals) } else { Ok(&mut self.worlds.get_mut(world)?.world.roster) }
    }
}
