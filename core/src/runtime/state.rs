//! What a runtime holds, and how a procedure gives steps to the host.

use std::cell::Cell;

use super::coroutine::Context;
use super::pass::Plan;
use super::requests::Requests;
use super::roster::Roster;
use super::world::Run;
use super::worlds::Worlds;
use super::{Phase, Registry, Scope, Step, StepKind, SubsystemId, WorldId};
use crate::base::{Error, Result};
use crate::{error, refuse};

#[derive(Default)]
pub(super) struct State {
    pub registry: Registry,
    pub globals: Roster,
    pub worlds: Worlds,
    /// `start` has been called, and `stop` has not.
    pub started: bool,
    pub requests: Requests,
    /// Whether a pass is open.
    pub open: bool,
    /// What is left of the open pass.
    pub plan: Option<Plan>,
    /// The step that the host was given last.
    pub current: Option<Current>,
    /// The bytes of that step, unless it is a `Load` or a `Failed`. A procedure fills them before it gives the step.
    pub attached: Vec<u8>,
    /// Where the attached file is to be written, if its request said.
    pub path: String,
    /// What a `Log` step is about.
    pub report: Option<crate::base::Diagnostic>,
}

/// A step, and what the host has done with it.
pub(super) struct Current {
    pub step: Step,
    pub progress: Progress,
    /// In a broadcast, the subsystem's index in its roster.
    pub turn: Option<usize>,
    /// How the host says that it failed, or for `Failed`, what it reports.
    pub failure: Option<Error>,
    /// Whether the host has read the attached bytes.
    pub read: Cell<bool>,
    /// Whether the attached file was written, if that has been tried.
    pub written: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// It reports an abort, and waits for the next pull.
    Waiting,
    Running,
    /// An abort has ended it.
    Done,
}

impl Current {
    fn new(step: Step, turn: Option<usize>) -> Self {
        Self { step, progress: Progress::Running, turn, failure: None, read: Cell::new(false), written: None }
    }
}

impl State {
    pub fn roster(&self, world: WorldId) -> &Roster {
        if world == WorldId::NONE { &self.globals } else { &self.worlds[world].roster }
    }

    pub fn roster_mut(&mut self, world: WorldId) -> &mut Roster {
        if world == WorldId::NONE { &mut self.globals } else { &mut self.worlds[world].roster }
    }

    /// Where a subsystem that `world` needs runs: in that world, or among the globals.
    pub fn home(&self, id: SubsystemId, world: WorldId) -> WorldId {
        match self.registry.get(id) {
            Ok(subsystem) if subsystem.options.scope == Scope::World => world,
            _ => WorldId::NONE,
        }
    }

    /// Tells the worlds which events the registered subsystems subscribe to.
    pub fn share_subscriptions(&mut self) {
        self.worlds.iter_mut().for_each(|world| world.subscribed = self.registry.subscriptions());
    }

    pub fn check_started(&self) -> Result<()> {
        if !self.started {
            refuse!(WrongState, "the runtime has not been started");
        }
        Ok(())
    }

    /// A step with the world's tick and date, and the request that is being served.
    pub fn step(&self, kind: StepKind, world: WorldId) -> Step {
        self.dated(Step::new(kind, world))
    }

    fn dated(&self, step: Step) -> Step {
        let step = Step { request: self.requests.serving, ..step };
        let Some(world) = self.worlds.find(step.world) else { return step };
        let clock = world.clock().read();
        let tick = if step.kind == StepKind::Command { step.tick } else { clock.tick() };
        let (repeat, predicted) = (world.run == Run::Second || world.link.attempt.repeat, world.link.attempt.predicted);
        Step { tick, date: clock.date(), hours: clock.hours(), repeat, predicted, ..step }
    }

    /// The step that the host is running.
    #[inline]
    pub fn running(&self) -> Result<&Current> {
        self.current.as_ref().filter(|current| current.progress == Progress::Running).ok_or_else(no_step)
    }

    pub fn running_mut(&mut self) -> Result<&mut Current> {
        self.current.as_mut().filter(|current| current.progress == Progress::Running).ok_or_else(no_step)
    }

    /// The bytes that go with a step.
    #[inline]
    pub fn bytes_of<'a>(&'a self, current: &'a Current) -> &'a [u8] {
        match (current.step.kind, current.turn) {
            (StepKind::Load, Some(turn)) => &self.roster(current.step.world).running[turn].state,
            (StepKind::Failed, _) => current.failure.as_ref().map_or("", Error::message).as_bytes(),
            _ => &self.attached,
        }
    }

    /// The error for a step that the host says has failed.
    pub fn host_failure(&self, step: Step, reason: &str) -> Error {
        let who = match step.subsystem {
            SubsystemId::NONE if step.kind.is_notice() => "the host".into(),
            SubsystemId::NONE => "the game mode".into(),
            id => format!("`{}`", self.registry.name(id)),
        };
        error!(HostFailed, "{who} failed in {:?}: {reason}", step.kind)
    }

    /// The fast path of a pull: moves a broadcast on to the next subsystem. Returns false if the main loop must run.
    #[inline]
    pub fn advance(&mut self) -> bool {
        match &mut self.current {
            Some(current) if current.progress == Progress::Waiting => {
                current.progress = Progress::Running;
                true
            }
            &mut Some(Current { step, turn: Some(turn), failure: None, .. }) => {
                (step.kind != StepKind::Load || self.check_read()) && self.give_to_next(step, turn + 1)
            }
            _ => false,
        }
    }

    /// Fails the current `Load` step if its bytes were left unread, since the subsystem then kept its old state.
    fn check_read(&mut self) -> bool {
        let Some(current) = self.current.as_ref().filter(|current| !current.read.get()) else { return true };
        let size = self.bytes_of(current).len();
        if size > 0 {
            let failure = self.host_failure(current.step, &format!("it left its {size} saved bytes unread"));
            self.current.iter_mut().for_each(|current| current.failure = Some(failure.clone()));
        }
        size == 0
    }

    /// Gives a step to the first subsystem from that index on that wants it, if there is one.
    #[inline]
    fn give_to_next(&mut self, step: Step, from: usize) -> bool {
        let mut later = self.roster_mut(step.world).running.iter_mut().enumerate().skip(from);
        let Some((turn, instance)) = later.find(|(_, instance)| instance.wants(&step)) else { return false };
        match step.kind {
            StepKind::Save => instance.state.clear(),
            StepKind::Hash => instance.contribution.clear(),
            _ => {}
        }
        self.current = Some(Current::new(Step { subsystem: instance.id, ..step }, Some(turn)));
        true
    }
}

impl Context {
    /// Gives the host one step, and returns what the host did with it. The caller reports a failure.
    pub async fn give(&mut self, step: Step) -> Current {
        self.current = Some(Current::new(step, None));
        self.suspend().await;
        self.attached.clear();
        self.take_current()
    }

    /// Gives the host a notice.
    pub async fn notify(&mut self, kind: StepKind, world: WorldId, id: u32) {
        let step = Step { id, ..self.step(kind, world) };
        self.give(step).await;
    }

    /// Gives a `Failed` step about `step`, which has failed or will now not come.
    pub async fn report(&mut self, step: Step, cause: Error) {
        let Step { kind, subsystem, world, tick, date, hours, subject, repeat, predicted, request, .. } = step;
        let (id, error, failed) = (kind as u32, Some(cause.kind()), Step::new(StepKind::Failed, world));
        let step = Step { subsystem, tick, date, hours, id, subject, error, repeat, predicted, request, ..failed };
        self.current = Some(Current { failure: Some(cause), ..Current::new(step, None) });
        self.suspend().await;
        self.current = None;
    }

    /// Gives a `Log` step for each fault and print of a world's rules.
    pub async fn log(&mut self, world: WorldId) {
        while let Some(report) = self.worlds.find_mut(world).and_then(|world| world.take_report()) {
            let is_fault = report.code != "print";
            let line =
                if is_fault { format!("{:#}: {}", report.place, report.message) } else { report.message.clone() };
            self.attached.extend_from_slice(line.as_bytes());
            self.report = Some(report);
            self.notify(StepKind::Log, world, is_fault.into()).await;
            self.report = None;
        }
    }

    /// Reports that a world's step of this kind will not come.
    pub async fn report_missing(&mut self, kind: StepKind, world: WorldId, cause: Error) {
        let step = self.step(kind, world);
        self.report(step, cause).await;
    }

    /// Gives a step to each subsystem that wants it, in start order. A failure is reported, and stops nothing.
    pub async fn broadcast(&mut self, step: Step) {
        _ = self.try_broadcast(step).await;
    }

    /// As `broadcast`, and returns the first failure. A `Load` goes no further, since later subsystems may build on it.
    pub async fn try_broadcast(&mut self, step: Step) -> Result<()> {
        let mut outcome = Ok(());
        let first = self.roster(step.world).running.iter().position(|instance| instance.wants(&step));
        if let Some(mut from) = first {
            let step = self.dated(step);
            while self.give_to_next(step, from) {
                // `advance` serves the other subsystems, and this resumes when all are done or a step fails.
                self.suspend().await;
                let Current { step, turn: Some(turn), failure: Some(cause), .. } = self.take_current() else { break };
                outcome = outcome.and(Err(cause.clone()));
                self.report(step, cause).await;
                let aborted = Phase::from_step(step.kind).is_some() && self.plan != Some(Plan::PhaseSteps);
                if aborted || step.kind == StepKind::Load {
                    break;
                }
                from = turn + 1;
            }
        }
        self.attached.clear();
        outcome
    }

    fn take_current(&mut self) -> Current {
        self.current.take().expect("only a procedure takes the current step away")
    }
}

fn no_step() -> Error {
    error!(WrongState, "no step is being run")
}
