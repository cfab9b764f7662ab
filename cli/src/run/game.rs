//! One world of rules, whose faults and refused actions go to standard error.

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
use keel_core::time::ClockSettings;

use crate::console::Console;

pub struct Game {
    runtime: Runtime,
    id: WorldId,
    knowledge: Arc<Knowledge>,
    /// Faults and refused actions.
    troubles: usize,
    saved: Vec<u8>,
}

impl Game {
    pub fn new(knowledge: &Arc<Knowledge>, map: Option<Map>, clock: ClockSettings, seed: u64) -> Result<Self> {
        match (rules::outline(knowledge)?.uses_map, &map) {
            (true, None) => refuse!(InvalidArgument, "the rules `use map`, so give them one with --map"),
            (false, Some(_)) => refuse!(InvalidArgument, "--map is of no use, since the rules do not `use map`"),
            _ => {}
        }
        let mut runtime = Runtime::new();
        runtime.start()?;
        let options = WorldOptions {
            knowledge: Some(Arc::clone(knowledge)),
            clock,
            seed,
            event_capacity: keel_core::runtime::MOST_EVENTS,
            ..WorldOptions::default()
        };
        let id = runtime.create_world(options)?;
        if let Some(map) = map {
            // Hosts adopt a map inside its pathfinder, whose state is hashed and saved too.
            runtime.world_mut(id)?.adopt(MAP_PART, &Shared::new(Pathfinder::new(map)))?;
        }
        Ok(Self { runtime, id, knowledge: Arc::clone(knowledge), troubles: 0, saved: Vec::new() })
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).expect("the world lasts as long as the game")
    }

    pub fn tick(&self) -> u64 {
        self.runtime.world(self.id).map_or(0, |world| world.clock().read().tick())
    }

    pub fn load(&mut self, file: &[u8], accept_losses: bool, console: &mut Console) -> Result<()> {
        self.runtime.load(self.id, file, accept_losses)?;
        self.settle(console)
    }

    pub fn save(&mut self, console: &mut Console) -> Result<Vec<u8>> {
        self.runtime.save(self.id, &[])?;
        self.settle(console).map(|()| std::mem::take(&mut self.saved))
    }

    /// Plays a tick. Only one that `is_last` is hashed, since nothing reads the others' hashes.
    pub fn step(&mut self, is_last: bool, console: &mut Console) -> Result<()> {
        self.world().set_hash_interval(if is_last { 1 } else { u32::MAX });
        self.runtime.begin_ticks(self.id, 1)?;
        self.pull(console)
    }

    /// Does what has been asked for, with no tick.
    pub fn settle(&mut self, console: &mut Console) -> Result<()> {
        self.runtime.begin_phase(Phase::AfterUpdate, 0)?;
        self.pull(console)
    }

    fn pull(&mut self, console: &mut Console) -> Result<()> {
        let mut outcome = Ok(());
        while let Some(step) = self.runtime.next_step() {
            let text = || self.runtime.step_bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            match (step.kind, self.runtime.step_report()) {
                (StepKind::Log, Some(fault)) if step.id != 0 => {
                    self.troubles += 1;
                    console.report(fault);
                }
                (StepKind::Log, _) => console.aside(&text()?),
                (StepKind::Loaded, _) => text()?.lines().for_each(|loss| {
                    console.report(&Diagnostic::warning(
                        "lost",
                        Place::default(),
                        format!("the load has dropped {loss}"),
                    ))
                }),
                (StepKind::Saved, _) => self.saved = self.runtime.step_file()?.into(),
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
            console.report(&Diagnostic::warning("refused-action", Place::default(), message));
            self.troubles += 1;
        }
        outcome
    }

    pub fn show(&mut self, formula: &str) -> Result<String> {
        let (value, calendar) = (self.world().query(formula, &[])?, Arc::clone(self.world().clock().read().calendar()));
        Ok(value.shown(&self.knowledge, &calendar).to_string())
    }

    /// Refuses a strict run that has had any trouble.
    pub fn verdict(&self, console: &Console) -> Result<()> {
        if console.is_strict() && self.troubles > 0 {
            refuse!(BadData, "the run has had {} faults or refused actions, and is --strict", self.troubles);
        }
        Ok(())
    }
}
