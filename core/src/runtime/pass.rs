//! Opening a pass, pulling its steps, and the bytes that go with each.

use super::Runtime;
use super::task::{Task, Work};
use crate::base::{Error, Result};
use crate::subsystem::{Phase, Step, StepKind, SubsystemId, WorldId};
use crate::world::Run;
use crate::{error, refuse};

/// The most bytes that a subsystem writes in one `Save` or `Hash` step.
pub const LONGEST_STEP_BYTES: usize = 1 << 30;

/// The part of an open pass that has not begun, and that an abort drops.
#[derive(Clone, Copy, Debug)]
pub(super) enum Plan {
    /// The ticks of each world from `world` on, then the phase itself.
    Phase {
        phase: Phase,
        elapsed: u64,
        world: WorldId,
        fed: bool,
    },
    Ticks(WorldId),
}

/// One step on its way to each subsystem that wants it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    step: Step,
    /// The index in the roster to go on from.
    next: usize,
}

/// The step that the host is running.
#[derive(Debug)]
pub(super) struct Current {
    step: Step,
    /// The subsystem's index in its roster, in a round.
    index: usize,
    /// How the host says that it failed, or for `Failed`, what it reports.
    failure: Option<Error>,
}

impl Runtime {
    /// Opens a phase, `elapsed` nanoseconds after the engine last ran it. Active worlds that tick in this
    /// phase are fed that time and run their ticks first.
    pub fn begin_phase(&mut self, phase: Phase, elapsed: u64) -> Result<()> {
        self.check_closed()?;
        self.open_with(Plan::Phase { phase, elapsed, world: WorldId(1), fed: false });
        Ok(())
    }

    /// Opens a pass that runs so many more ticks of one world, and those that were due, paused or not.
    /// The clock's limit holds them back.
    pub fn begin_ticks(&mut self, world: WorldId, ticks: u64) -> Result<()> {
        self.check_closed()?;
        // A load that is waiting would drop the ticks, so they are only tried now, and ordered after it.
        self.worlds.lasting(world)?.world.clock().read().clone().advance(ticks)?;
        self.worlds.get_mut(world)?.ordered = ticks;
        self.open_with(Plan::Ticks(world));
        Ok(())
    }

    /// Whether a pass is open: from `begin_*` or a first step until `next_step` has no more. Code that runs
    /// within a step must leave the pulling to the loop that called it.
    pub fn in_pass(&self) -> bool {
        self.open
    }

    /// Takes the current step as done, and gives the next. With none left, the pass is closed.
    #[inline]
    pub fn next_step(&mut self) -> Option<Step> {
        self.finish_step();
        if self.failures.is_empty()
            && let Some(step) = self.continue_round()
        {
            return Some(step);
        }
        let step = self.find_step();
        self.open = step.is_some();
        step
    }

    /// The bytes attached to the current step.
    #[inline]
    pub fn step_bytes(&self) -> Result<&[u8]> {
        let Current { step, index, failure } = self.current.as_ref().ok_or_else(no_step)?;
        Ok(match step.kind {
            StepKind::Load => &self.roster(step.world)?.running[*index].state,
            StepKind::Failed => failure.as_ref().map_or("", Error::message).as_bytes(),
            _ => &self.attached,
        })
    }

    /// The file attached to the current step, which must be `Saved` or `Recorded`.
    pub fn step_file(&self) -> Result<&[u8]> {
        match self.current.as_ref().ok_or_else(no_step)?.step.kind {
            StepKind::Saved | StepKind::Recorded => Ok(&self.attached),
            kind => refuse!(WrongState, "only a Saved or a Recorded step has a file, and this one is {kind:?}"),
        }
    }

    /// Appends to what the current `Save` or `Hash` step gives back.
    pub fn write_step(&mut self, bytes: &[u8]) -> Result<()> {
        let &Current { step: Step { kind, world, .. }, index, .. } = self.current.as_ref().ok_or_else(no_step)?;
        if !matches!(kind, StepKind::Save | StepKind::Hash) {
            refuse!(WrongState, "only a Save or a Hash step takes bytes, and this one is {kind:?}");
        }
        let instance = &mut self.roster_mut(world)?.running[index];
        let written = if kind == StepKind::Save { &mut instance.state } else { &mut instance.contribution };
        if bytes.len() > LONGEST_STEP_BYTES - written.len() {
            refuse!(LimitExceeded, "a subsystem writes at most {LONGEST_STEP_BYTES} bytes in a step");
        }
        written.extend_from_slice(bytes);
        Ok(())
    }

    /// Says that the current step failed. A `Failed` step follows, and the pass goes on. A subsystem that fails
    /// to initialise does not run, and a failed `Save` or `Load` fails the whole save or load.
    pub fn fail_step(&mut self, reason: &str) -> Result<()> {
        let Current { step, failure, .. } = self.current.as_mut().ok_or_else(no_step)?;
        if step.kind.is_notice() {
            refuse!(WrongState, "{:?} is a notice, which cannot fail", step.kind);
        }
        let who = match step.subsystem {
            SubsystemId::NONE => "the game mode".into(),
            id => format!("`{}`", self.registry.name(id)),
        };
        failure.get_or_insert_with(|| error!(HostFailed, "{who} failed in {:?}: {reason}", step.kind));
        Ok(())
    }

    /// Closes the pass. The current step counts as failed, the rest of the phase is dropped, and ticks that have
    /// not begun stay due. A tick, a start, a save or a load is never left half done: its steps come first at the next pull.
    pub fn abort(&mut self) -> Result<()> {
        if !self.open {
            refuse!(WrongState, "no pass is open");
        }
        if self.current.as_ref().is_some_and(|current| !current.step.kind.is_notice()) {
            self.fail_step("the pass was aborted")?;
        }
        self.finish_step();
        self.round.take_if(|round| Phase::from_step(round.step.kind).is_some());
        self.agenda.retain(|Task(_, work)| !matches!(work, Work::Phase(..)));
        self.open = false;
        self.plan.take().map_or(Ok(()), |plan| self.leave_due(plan))
    }

    /// Gives the clocks the time and the ticks that an aborted pass had yet to give them.
    fn leave_due(&mut self, plan: Plan) -> Result<()> {
        for slot in self.worlds.all_mut() {
            match plan {
                Plan::Ticks(world) if world == slot.id => {
                    slot.world.clock().write()?.advance(std::mem::take(&mut slot.ordered))?;
                }
                Plan::Phase { phase, elapsed, world, fed }
                    if slot.world.active && slot.world.tick_phase == phase && slot.id.0 >= world.0 + u32::from(fed) =>
                {
                    slot.world.clock().write()?.feed(elapsed);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A step with the world's tick and date.
    pub(super) fn step(&self, kind: StepKind, world: WorldId) -> Step {
        self.dated(Step::new(kind, world))
    }

    /// Attaches no bytes to the step.
    pub(super) fn bare(&mut self, step: Step) -> Step {
        self.attached.clear();
        step
    }

    /// Queues a `Failed` step about `step`.
    pub(super) fn report(&mut self, step: Step, cause: Error) {
        let Step { subsystem, world, tick, date, hours, subject, repeat, .. } = step;
        let about = Step { subsystem, tick, date, hours, subject, repeat, ..Step::new(StepKind::Failed, world) };
        self.failures.push_back((Step { id: step.kind as u32, error: Some(cause.kind()), ..about }, cause));
    }

    /// Starts a round with no bytes attached, if any subsystem wants it.
    pub(super) fn begin_round(&mut self, step: Step) {
        let first = self.roster(step.world).ok().and_then(|all| all.running.iter().position(|one| one.wants(&step)));
        self.round = first.map(|next| Round { step: self.dated(step), next });
        self.attached.clear();
    }

    pub(super) fn give_phase(&mut self, world: WorldId, phase: Phase, elapsed: u64) {
        if let Some(slot) = self.worlds.find_mut(world).filter(|_| phase == Phase::OnUpdate) {
            slot.world.begin_frame();
        }
        self.begin_round(Step { elapsed, ..Step::new(phase.step(), world) });
        let later = self.worlds.from(WorldId(world.0 + 1)).find(|slot| slot.world.active);
        self.agenda.extend(later.map(|slot| Task(slot.id, Work::Phase(phase, elapsed))));
    }

    fn dated(&self, step: Step) -> Step {
        let Ok(slot) = self.worlds.get(step.world) else { return step };
        let clock = slot.world.clock().read();
        let tick = if step.kind == StepKind::Command { step.tick } else { clock.tick() };
        Step { tick, date: clock.date(), hours: clock.hours(), repeat: slot.world.run == Run::Second, ..step }
    }

    fn check_closed(&self) -> Result<()> {
        if self.open {
            refuse!(Busy, "a pass is open; pull its steps to the end or abort it before opening another");
        }
        self.check_started()
    }

    fn open_with(&mut self, plan: Plan) {
        (self.plan, self.open) = (Some(plan), true);
    }

    #[inline]
    fn finish_step(&mut self) {
        let Some(current) = &self.current else { return };
        if current.failure.is_some() || current.step.kind as u32 >= StepKind::Initialize as u32 {
            self.conclude_step();
        }
        self.current = None;
    }

    fn conclude_step(&mut self) {
        let Some(Current { step, failure, .. }) = self.current.take() else { return };
        match (step.kind, &failure) {
            (StepKind::Failed, _) => return,
            (StepKind::Initialize, _) => self.conclude_initialize(step, failure.is_none()),
            (StepKind::Deinitialize, _) => self.conclude_deinitialize(step),
            (StepKind::ModeStart, Some(_)) => self.abandon_mode(step.world),
            // A file's bytes are many, and the next file is far off.
            (StepKind::Saved | StepKind::Recorded, _) => self.attached = Vec::new(),
            (StepKind::Save | StepKind::Load, Some(cause)) => {
                self.spoiled.get_or_insert_with(|| cause.clone());
                if step.kind == StepKind::Load && self.loading.can_be_undone() {
                    self.round = None;
                }
            }
            _ => {}
        }
        if let Some(cause) = failure {
            self.report(step, cause);
        }
    }

    #[inline]
    fn continue_round(&mut self) -> Option<Step> {
        let Round { step, next } = self.round.as_mut()?;
        let roster = match self.worlds.find_mut(step.world) {
            Some(slot) => &mut slot.world.roster,
            None => &mut self.globals,
        };
        let Some((index, instance)) =
            roster.running.iter_mut().enumerate().skip(*next).find(|(_, one)| one.wants(step))
        else {
            self.round = None;
            return None;
        };
        match step.kind {
            StepKind::Save => instance.state.clear(),
            StepKind::Hash => instance.contribution.clear(),
            _ => {}
        }
        *next = index + 1;
        let step = Step { subsystem: instance.id, ..*step };
        (self.current, self.open) = (Some(Current { step, index, failure: None }), true);
        Some(step)
    }

    fn find_step(&mut self) -> Option<Step> {
        loop {
            if let Some((step, cause)) = self.failures.pop_front() {
                self.current = Some(Current { step, index: 0, failure: Some(cause) });
                return Some(step);
            } else if let Some(step) = self.continue_round() {
                return Some(step);
            } else if let Some(task) = self.agenda.pop() {
                match self.perform(task) {
                    Ok(None) => {}
                    Ok(Some(step)) => {
                        self.current = Some(Current { step, index: 0, failure: None });
                        return Some(step);
                    }
                    Err(cause) => self.report(self.step(task.1.outcome(), task.0), cause),
                }
            } else if let Some(request) = self.requests.pop_front() {
                self.serve(request);
            } else {
                let plan = self.plan.take()?;
                if let Err((world, cause)) = self.follow(plan) {
                    self.report(self.step(StepKind::TickEnded, world), cause);
                }
            }
        }
    }

    /// Begins the next piece of the plan, and keeps the rest.
    fn follow(&mut self, plan: Plan) -> Result<(), (WorldId, Error)> {
        let (world, elapsed, rest) = match plan {
            Plan::Ticks(world) => (world, None, None),
            Plan::Phase { phase, elapsed, world, fed } => {
                let ticking = self.worlds.from(world).find(|slot| slot.world.active && slot.world.tick_phase == phase);
                let Some(id) = ticking.map(|slot| slot.id) else {
                    self.give_phase(WorldId::NONE, phase, elapsed);
                    return Ok(());
                };
                self.plan = Some(Plan::Phase { phase, elapsed, world: WorldId(id.0 + 1), fed: false });
                (
                    id,
                    (!fed || id != world).then_some(elapsed),
                    Some(Plan::Phase { phase, elapsed, world: id, fed: true }),
                )
            }
        };
        if self.begin_due_tick(world, elapsed).map_err(|cause| (world, cause))? {
            self.plan = rest.or(Some(plan));
        }
        Ok(())
    }
}

fn no_step() -> Error {
    error!(WrongState, "no step is being run")
}
