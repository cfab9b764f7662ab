//! A world of rules, played tick by tick.

use std::sync::Arc;

use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::runtime::{Phase, Runtime, StepKind, World, WorldId, WorldOptions};

pub const SEED: u64 = 1;

pub fn build(rules: &str, data: &str) -> Knowledge {
    let files = vec![NamedBytes::new("game.rules", rules), NamedBytes::new("data.json", data)];
    Pipeline::new().add_source("game", files).build(&mut Diagnostics::default()).unwrap()
}

pub struct Game {
    runtime: Runtime,
    id: WorldId,
}

impl Game {
    /// With default options, so every tick is hashed.
    pub fn new(rules: &str, data: &str) -> Self {
        let mut runtime = Runtime::new();
        runtime.start().unwrap();
        let options =
            WorldOptions { knowledge: Some(Arc::new(build(rules, data))), seed: SEED, ..WorldOptions::default() };
        let mut game = Self { id: runtime.create_world(options).unwrap(), runtime };
        game.runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
        game.pull();
        game
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).unwrap()
    }

    pub fn play(&mut self, ticks: u64) {
        self.runtime.begin_ticks(self.id, ticks).unwrap();
        self.pull();
        self.world().drain_events(usize::MAX, usize::MAX).for_each(drop);
    }

    fn pull(&mut self) {
        while let Some(step) = self.runtime.next_step() {
            let is_fault = matches!(step.kind, StepKind::Failed | StepKind::Log);
            assert!(!is_fault, "{}", String::from_utf8_lossy(self.runtime.step_bytes().unwrap()));
        }
    }

    pub fn column(&mut self, table: &str, column: &str) -> Vec<i64> {
        self.world().read_column(table, column, |_, values| values.to_vec()).unwrap()
    }

    /// Plays a tick, and returns the seconds of its rules alone and of all of it.
    pub fn timed_tick(&mut self) -> [f64; 2] {
        self.world().time_rules(Some(keel_files::nanoseconds)).unwrap();
        let whole = keel_bench::seconds(|| self.play(1));
        [self.world().profile().unwrap().iter().map(|rule| rule.nanoseconds).sum::<u64>() as f64 / 1e9, whole]
    }

    /// The best times of the rules alone, of the whole tick and of a peer, which take turns.
    pub fn race(&mut self, rounds: usize, mut peer: impl FnMut()) -> [f64; 3] {
        (0..rounds).fold([f64::INFINITY; 3], |best, _| {
            let [rules, whole] = self.timed_tick();
            [best[0].min(rules), best[1].min(whole), best[2].min(keel_bench::seconds(&mut peer))]
        })
    }
}
