//! One world of rules, which collects its faults and refused actions until they are printed.

use std::sync::Arc;

use keel_core::base::events::EventKind;
use keel_core::base::{Diagnostic, Error, ErrorKind, Place, Result};
use keel_core::knowledge::Knowledge;
use keel_core::map::Map;
use keel_core::path::Pathfinder;
use keel_core::refuse;
use keel_core::rules::{self, MAP_PART, Value};
use keel_core::runtime::{Phase, Runtime, StepKind, World, WorldId, WorldOptions};
use keel_core::table::Shared;
use keel_core::time::{ClockSettings, Unit};

use super::orders::Order;
use crate::console::Console;

/// Everything that a new game needs, except its seed.
pub struct Setup {
    pub knowledge: Arc<Knowledge>,
    pub map: Option<Map>,
    pub clock: ClockSettings,
}

pub enum Notice {
    /// A fault or a refused action.
    Fault(Diagnostic),
    Loss(Diagnostic),
    Print(String),
}

pub struct Game {
    runtime: Runtime,
    id: WorldId,
    knowledge: Arc<Knowledge>,
    /// The notices that have not been printed yet.
    pub notices: Vec<Notice>,
    /// How many faults and refused actions have been printed.
    pub fault_count: usize,
    /// The last tick of the replay that is being played.
    pub replay_end: Option<u64>,
    /// The last save or replay that was made.
    saved: Vec<u8>,
}

impl Game {
    pub fn new(Setup { knowledge, map, clock }: &Setup, seed: u64) -> Result<Self> {
        match (rules::outline(knowledge)?.uses_map, map) {
            (true, None) => refuse!(InvalidArgument, "the rules `use map`, so give them one with --map"),
            (false, Some(_)) => refuse!(InvalidArgument, "--map is of no use, since the rules do not `use map`"),
            _ => {}
        }
        let mut runtime = Runtime::new();
        runtime.start()?;
        let options = WorldOptions {
            knowledge: Some(Arc::clone(knowledge)),
            clock: clock.clone(),
            seed,
            event_capacity: keel_core::runtime::MOST_EVENTS,
            ..WorldOptions::default()
        };
        let id = runtime.create_world(options)?;
        if let Some(map) = map {
            // The map is wrapped in a pathfinder as in every binding, so that hashes and saves match a host's.
            runtime.world_mut(id)?.adopt(MAP_PART, &Shared::new(Pathfinder::new(map.clone())))?;
        }
        let (knowledge, (notices, fault_count, replay_end, saved)) = (Arc::clone(knowledge), Default::default());
        Ok(Self { runtime, id, knowledge, notices, fault_count, replay_end, saved })
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).expect("the world lasts as long as the game")
    }

    pub fn tick(&self) -> u64 {
        self.runtime.world(self.id).map_or(0, |world| world.clock().read().tick())
    }

    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// The number of ticks in the next `amount` units of the calendar. With no unit, `amount` is in ticks.
    pub fn ticks_in(&self, amount: i64, unit: Option<Unit>) -> Result<u64> {
        let (Some(unit), clock) = (unit, self.runtime.world(self.id)?.clock().read()) else {
            return Ok(amount.unsigned_abs());
        };
        let end = clock.calendar().to_hours(clock.calendar().add(clock.date(), amount, unit)?)?;
        Ok(end.abs_diff(clock.hours()) * u64::from(clock.ticks_per_hour()))
    }

    pub fn load(&mut self, file: &[u8], is_replay: bool, accept_losses: bool) -> Result<()> {
        if is_replay {
            self.runtime.play(self.id, file, accept_losses)?;
            self.replay_end = Some(keel_core::save::Header::read(file)?.last_tick);
        } else {
            self.runtime.load(self.id, file, accept_losses)?;
        }
        self.run_pending()
    }

    pub fn record(&mut self) -> Result<()> {
        self.runtime.record(self.id, &[])?;
        self.run_pending()
    }

    pub fn end_recording(&mut self) -> Result<Vec<u8>> {
        self.runtime.end_replay(self.id)?;
        self.run_pending().map(|()| std::mem::take(&mut self.saved))
    }

    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.runtime.save(self.id, &[])?;
        self.run_pending().map(|()| std::mem::take(&mut self.saved))
    }

    /// Plays one tick, after sending the orders that are due and removing them from `orders`, which is sorted.
    pub fn step(&mut self, orders: &mut &[Order], is_hashed: bool) -> Result<()> {
        let due = orders.split_off(..orders.partition_point(|order| order.tick <= self.tick() + 1)).unwrap_or_default();
        due.iter().try_for_each(|order| order.send(self.world()))?;
        self.world().set_hash_interval(if is_hashed { 1 } else { u32::MAX });
        self.runtime.begin_ticks(self.id, 1)?;
        self.drain_steps()
    }

    /// Runs the pending work, such as a load, a save or the `at start` rules, without playing a tick.
    pub fn run_pending(&mut self) -> Result<()> {
        self.runtime.begin_phase(Phase::AfterUpdate, 0)?;
        self.drain_steps()
    }

    fn drain_steps(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        while let Some(step) = self.runtime.next_step() {
            let text = || self.runtime.step_bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            match (step.kind, self.runtime.step_report()) {
                (StepKind::Log, Some(fault)) if step.id != 0 => self.notices.push(Notice::Fault(fault.clone())),
                (StepKind::Log, _) => self.notices.push(Notice::Print(text()?)),
                (StepKind::Loaded, _) => self.notices.extend(text()?.lines().map(|loss| {
                    Notice::Loss(Diagnostic::warning("lost", Place::default(), format!("the load has dropped {loss}")))
                })),
                (StepKind::Saved | StepKind::Recorded, _) => self.saved = self.runtime.step_file()?.into(),
                (StepKind::Failed, _) => {
                    outcome = outcome.and(Err(Error::new(step.error.unwrap_or(ErrorKind::HostFailed), text()?)))
                }
                _ => {}
            }
        }
        for event in self
            .runtime
            .world_mut(self.id)?
            .drain_events(usize::MAX, usize::MAX)
            .filter(|it| it.event.kind == EventKind::ACTION_REFUSED)
        {
            let refusal = Value::read(event.payload)?;
            let [action, why] =
                ["action", "text"].map(|key| if let Some(Value::Text(text)) = refusal.get(key) { &**text } else { "" });
            let message =
                format!("player {}'s `{action}` is refused at tick {}: {why}", event.event.subject, event.tick);
            self.notices.push(Notice::Fault(Diagnostic::warning("refused-action", Place::default(), message)));
        }
        outcome
    }

    /// Puts the notices on standard error.
    pub fn report_notices(&mut self, console: &mut Console) {
        for notice in self.notices.drain(..) {
            self.fault_count += usize::from(matches!(notice, Notice::Fault(_)));
            match notice {
                Notice::Fault(diagnostic) | Notice::Loss(diagnostic) => console.report(&diagnostic),
                Notice::Print(line) => console.log(&line),
            }
        }
    }

    pub fn show(&self, value: &Value) -> String {
        let world = self.runtime.world(self.id).expect("the world lasts as long as the game");
        value.shown(&self.knowledge, world.clock().read().calendar()).to_string()
    }
}
