//! What the host calls: the step protocol and the look-ups here, and the calls that queue work in `requests`.

mod forks;
mod reload;
mod requests;

use super::coroutine::{Context, Coroutine};
use super::loading::Load;
use super::pass::{self, Plan};
use super::state::Progress;
use super::{Phase, Registry, Scope, Status, Step, StepKind, SubsystemId, World, WorldId, WorldStatus, driver};
use crate::base::Result;
use crate::base::codec::Losses;
use crate::refuse;
use crate::save::{Header, SaveFile};

/// The most bytes that a subsystem writes in one `Save` or `Hash` step.
pub const LONGEST_STEP_BYTES: usize = 1 << 30;

/// Subsystems, worlds and the pass under way.
pub struct Runtime {
    state: Context,
    main_loop: Coroutine,
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl Runtime {
    /// A runtime with no subsystem but the world manager, which has not started.
    pub fn new() -> Self {
        Self { state: Context::new(), main_loop: Coroutine::new() }
    }

    /// Opens a phase, `elapsed` nanoseconds after the engine last ran it. Active worlds that tick in this
    /// phase are fed that time and run their ticks first.
    pub fn begin_phase(&mut self, phase: Phase, elapsed: u64) -> Result<()> {
        self.check_closed()?;
        self.open(Plan::Phase { phase, elapsed, world: WorldId::NONE, fed: false });
        Ok(())
    }

    /// Opens a pass that runs so many more ticks of one world, and those that were due, paused or not.
    /// The clock's limit holds them back.
    pub fn begin_ticks(&mut self, world: WorldId, ticks: u64) -> Result<()> {
        self.check_closed()?;
        driver::check_not_guest(self.world(world)?, "order ticks")?;
        // A load that is waiting would drop the ticks, so they are only checked now, and added after it.
        self.state.worlds.get_live(world)?.clock().read().clone().advance(ticks)?;
        self.open(Plan::Ticks { world, more: ticks });
        Ok(())
    }

    /// Whether a pass is open: from `begin_*` or a first step until `next_step` has no more. Code that runs
    /// within a step must leave the pulling to the loop that called it.
    pub fn in_pass(&self) -> bool {
        self.state.open
    }

    /// Takes the current step as done, and gives the next. With none left, the pass is closed.
    #[inline]
    pub fn next_step(&mut self) -> Option<Step> {
        if !self.state.advance() {
            self.main_loop.resume(&mut self.state);
        }
        let state = &mut *self.state;
        state.open = state.current.is_some();
        state.current.as_ref().map(|current| current.step)
    }

    /// How many bytes are attached to the current step.
    #[inline]
    pub fn step_size(&self) -> Result<usize> {
        Ok(self.state.bytes_of(self.state.running()?).len())
    }

    /// Reads the bytes attached to the current step. A `Load` step fails unless its bytes are read.
    #[inline]
    pub fn step_bytes(&self) -> Result<&[u8]> {
        let current = self.state.running()?;
        current.read.set(true);
        Ok(self.state.bytes_of(current))
    }

    /// The message and the place of the current step, if that is a `Log`.
    pub fn step_report(&self) -> Option<&crate::base::Diagnostic> {
        self.state.report.as_ref()
    }

    /// Reads the file attached to the current step, which must be `Saved` or `Recorded`.
    pub fn step_file(&self) -> Result<&[u8]> {
        match self.state.running()?.step.kind {
            kind if kind.has_file() => self.step_bytes(),
            kind => refuse!(WrongState, "only a Saved or a Recorded step has a file, and this one is {kind:?}"),
        }
    }

    /// Where the request asked for the current step's file to be written, if it did. The core knows no file system,
    /// so the caller writes it, and tells [`file_written`](Self::file_written).
    #[inline]
    pub fn step_path(&self) -> Option<&str> {
        Some(&*self.state.path).filter(|path| !path.is_empty())
    }

    /// Says how writing the current step's file went. If its request gave a path, a failure is the request's.
    pub fn file_written(&mut self, outcome: Result<()>) -> Result<()> {
        self.step_file()?;
        let asked = self.step_path().is_some();
        let current = self.state.running_mut()?;
        if current.written.is_none() && asked {
            current.failure = outcome.clone().err();
        }
        current.written = Some(outcome.is_ok() || current.written == Some(true));
        Ok(())
    }

    /// Appends to what the current `Save` or `Hash` step gives back.
    pub fn write_step(&mut self, bytes: &[u8]) -> Result<()> {
        let current = self.state.running()?;
        let (Step { kind, world, .. }, turn) = (current.step, current.turn);
        let (StepKind::Save | StepKind::Hash, Some(turn)) = (kind, turn) else {
            refuse!(WrongState, "only a Save or a Hash step takes bytes, and this one is {kind:?}");
        };
        let instance = &mut self.state.roster_mut(world).running[turn];
        let written = if kind == StepKind::Save { &mut instance.state } else { &mut instance.contribution };
        if bytes.len() > LONGEST_STEP_BYTES - written.len() {
            refuse!(LimitExceeded, "a subsystem writes at most {LONGEST_STEP_BYTES} bytes in a step");
        }
        written.extend_from_slice(bytes);
        Ok(())
    }

    /// Says that the current step failed. A `Failed` step follows, and the pass goes on. A subsystem that fails
    /// to initialise does not run, and a failed `Save` or `Load` fails the whole save or load. Of the notices, only
    /// those with a file can fail, when the host could not keep it.
    pub fn fail_step(&mut self, reason: &str) -> Result<()> {
        let step = self.state.running()?.step;
        if step.kind.is_notice() && !step.kind.has_file() {
            refuse!(WrongState, "{:?} is a notice, which cannot fail", step.kind);
        }
        let failure = self.state.host_failure(step, reason);
        self.state.running_mut()?.failure.get_or_insert(failure);
        Ok(())
    }

    /// Closes the pass. The current step counts as failed, the rest of the phase is dropped, and ticks that have not
    /// begun stay due. A tick, a start, a save or a load is never left half done: its steps come first at the next
    /// pull.
    pub fn abort(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.state.open) {
            refuse!(WrongState, "no pass is open");
        }
        let abandoned = pass::drop_plan(&mut self.state);
        if let Ok(kind) = self.state.running().map(|current| current.step.kind) {
            if !kind.is_notice() {
                self.fail_step("the pass was aborted")?;
                self.main_loop.resume(&mut self.state);
            }
            self.state.running_mut()?.progress = if kind.is_notice() { Progress::Done } else { Progress::Waiting };
        }
        abandoned
    }

    /// Whether [`start`](Self::start) has been called, and [`stop`](Self::stop) has not.
    pub fn is_started(&self) -> bool {
        self.state.started
    }

    /// The registered subsystems, for looking them up.
    pub fn subsystems(&self) -> &Registry {
        &self.state.registry
    }

    /// A subsystem's status. `world` is ignored for a global one.
    pub fn subsystem_status(&self, id: SubsystemId, world: WorldId) -> Result<Status> {
        let options = &self.state.registry.get(id)?.options;
        match options.scope {
            Scope::Global => Ok(self.state.globals.status(id)),
            Scope::World if world != WorldId::NONE => Ok(self.world(world)?.roster.status(id)),
            Scope::World => refuse!(InvalidArgument, "`{}` is per world, so a world must be given", options.name),
        }
    }

    /// A world.
    #[inline]
    pub fn world(&self, world: WorldId) -> Result<&World> {
        self.state.worlds.get(world)
    }

    /// A world, to change.
    #[inline]
    pub fn world_mut(&mut self, world: WorldId) -> Result<&mut World> {
        let state = &mut *self.state;
        let world = state.worlds.get_mut(world)?;
        world.note_step(state.current.as_ref().filter(|_| state.open).map(|current| &current.step));
        Ok(world)
    }

    /// What is going on in a world.
    pub fn world_status(&self, world: WorldId) -> Result<WorldStatus<'_>> {
        Ok(self.world(world)?.status())
    }

    /// The worlds that are not being destroyed, oldest first. They tick and get phases in this order.
    pub fn worlds(&self) -> impl Iterator<Item = WorldId> + Clone {
        self.state.worlds.live().map(|world| world.id)
    }

    /// The world of that name.
    pub fn find_world(&self, name: &str) -> Result<WorldId> {
        Ok(self.state.worlds.named(name)?.id)
    }

    /// The world that was made main, or else the oldest.
    pub fn main_world(&self) -> Option<WorldId> {
        self.worlds().find(|&id| id == self.state.worlds.main).or_else(|| self.worlds().next())
    }

    /// Makes a world the main one.
    pub fn set_main_world(&mut self, world: WorldId) -> Result<()> {
        self.state.worlds.main = self.state.worlds.get_live(world)?.id;
        Ok(())
    }

    /// What a save or a replay names that the world now lacks, and what the world has that is new. If something else
    /// would stop the load, that is listed as a loss. Only a damaged file is refused, and nothing changes.
    pub fn losses(&self, world: WorldId, file: &[u8]) -> Result<Losses> {
        let (world, file) = (self.world(world)?, SaveFile::open(file)?);
        let checked = Load::new(world, &file, true).and_then(|load| load.check(world, &self.state.registry, false));
        let mut losses = checked.unwrap_or_else(|cause| Losses(vec![cause.message().into()], Vec::new()));
        let other_data = file.header.check_replay_data(world.knowledge().map(|known| &**known), false);
        losses.0.extend(other_data.err().map(|cause| cause.message().into()));
        Ok(losses)
    }

    /// How the world's data differs from what a save or a replay was made with, mod by mod. The header is enough.
    pub fn data_changes(&self, world: WorldId, file: &[u8]) -> Result<Vec<String>> {
        Ok(Header::read(file)?.data_changes(self.world(world)?.knowledge().map(|known| &**known)))
    }

    fn check_closed(&self) -> Result<()> {
        if self.state.open {
            refuse!(Busy, "a pass is open; pull its steps to the end or abort it before opening another");
        }
        self.state.check_started()
    }

    fn open(&mut self, plan: Plan) {
        (self.state.plan, self.state.open) = (Some(plan), true);
    }
}
