//! What a fork and a history cost in a world of a million rows, as more or less of it changes.

use std::hint::black_box;
use std::sync::Arc;

use keel_bench::{Report, best_of, seconds};
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::Pipeline;
use keel_core::runtime::{Runtime, StepKind, WorldId, WorldOptions};

const TABLE: &str = "table folk { a: int; b: int; c: int; d: int; e: int; f: int; g: int; h: int }
    rule Begin at start {
        for n in range(0, 1000000) { spawn(folk, a: n, b: n, c: n, d: n, e: n, f: n, g: n, h: n) }
    }";
const SCATTER: &str = "rule Step every tick { for n in range(0, 1000) { folk[random(1, 1000000)].a += 1 } }";
const ONE_COLUMN: &str = "rule Step every tick for folk { a += 1 }";
const ALL: &str = "rule Step every tick for folk { a += 1; b += 1; c += 1; d += 1; e += 1; f += 1; g += 1; h += 1 }";
const ROUNDS: u32 = 20;

struct Game(Runtime, WorldId);

impl Game {
    fn new(rule: &str) -> Result<Self> {
        let files = vec![NamedBytes::new("a.rules", format!("{TABLE}\n{rule}"))];
        let knowledge = Pipeline::new().add_source("game", files).build(&mut Diagnostics::default())?;
        let mut runtime = Runtime::new();
        runtime.start()?;
        let id = runtime.create_world(WorldOptions { knowledge: Some(Arc::new(knowledge)), ..Default::default() })?;
        Ok(Self(runtime, id))
    }

    /// Returns the last hash.
    fn play(&mut self, ticks: u64) -> u64 {
        self.0.begin_ticks(self.1, ticks).unwrap();
        std::iter::from_fn(|| self.0.next_step()).for_each(|step| assert_ne!(step.kind, StepKind::Failed));
        self.0.world(self.1).unwrap().hash().hash
    }

    /// Forks, plays a tick in both worlds and drops the fork. Returns the seconds of the fork with its drop, of its
    /// tick, and of the parent's.
    fn forecast(&mut self) -> [f64; 3] {
        let (mut forked, mut hashes) = (None, [0; 2]);
        let made = seconds(|| forked = self.0.fork(self.1, false).ok());
        let mut fork = forked.map(|(runtime, id)| Self(runtime, id)).expect("the world has no subsystems");
        let ticks = [seconds(|| hashes[0] = fork.play(1)), seconds(|| hashes[1] = self.play(1))];
        assert_eq!(hashes[0], hashes[1]);
        let mut fork = Some(fork);
        [made + seconds(|| fork = None), ticks[0], ticks[1]]
    }
}

pub fn measure(report: &mut Report) {
    let (state, mut copy) = (vec![1u8; 68_000_000], vec![0u8; 68_000_000]);
    let plain_copy = best_of(5, || black_box(&mut copy).copy_from_slice(black_box(&state)));
    report.time("forks of 1,000,000 rows of 8 columns: memcpy of the state", plain_copy);
    for (what, rule) in [("1,000 cells", SCATTER), ("one column", ONE_COLUMN), ("every cell", ALL)] {
        let mut game = Game::new(rule).expect("the rules should build");
        game.play(2);
        let [first, second] = [game.forecast(), game.forecast()];
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| game.forecast()));
        let [fork, forks_tick, tick] =
            [0, 1, 2].map(|at| rounds.iter().map(|times| times[at]).sum::<f64>() / f64::from(ROUNDS));
        report.time(&format!("a tick changes {what}: a later fork and its drop"), fork);
        report.time("  a tick of the fork", forks_tick);
        report.time("  a tick of its parent", tick);
        if rule == SCATTER {
            report.time("  the first fork", first[0]);
            report.time("  the second fork", second[0]);
            report.at_most("a later fork / memcpy, with 1,000 cells changed", fork / plain_copy, 0.1);
        }
        let plain = seconds(|| _ = game.play(100));
        game.0.world_mut(game.1).unwrap().keep_history(100);
        game.play(100);
        report.figure(
            "  100 ticks with a history / without",
            format_args!("{:.2}", seconds(|| _ = game.play(100)) / plain),
        );
        let world = game.0.world_mut(game.1).unwrap();
        report.time(
            "  explaining a cell over that history",
            seconds(|| _ = world.explain_cell("folk[7].a", &[]).unwrap()),
        );
    }
}
