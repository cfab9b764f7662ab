//! What hashes, snapshots and rollbacks cost beside a copy of the state, as more or less of it changes.

use std::hint::black_box;
use std::sync::Arc;

use keel_bench::{Report, best_of, count_allocations, seconds};
use keel_core::base::hash::hash_bytes;
use keel_core::base::{Diagnostics, Random, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::Pipeline;
use keel_core::runtime::StepKind::{Failed, Saved, Tick};
use keel_core::runtime::{Runtime, Steps, SubsystemOptions, WorldId, WorldOptions};
use keel_core::table::{ColumnId, ColumnType, Operand, Operation, Shared, Table, TableRef};

use crate::campaign::SOLDIER;

const ROWS: usize = 1_000_000;
const AGENTS: usize = 100_000;
const RING: u32 = 9;
const SENTRY: &str = r#"{"Soldier": {"$Brain": {}, "StateGroup": {"defaultState": "Rest",
    "transitions": [{"targetState": "Flee", "priority": 9, "conditions": {"all": [{"signal": "Health", "op": "<", "value": 10}]}}],
    "states": {
        "Rest": {"transitions": [{"targetState": "Fight", "conditions": {"all": [{"signal": "Distance", "op": "<", "value": 30}]}}]},
        "Fight": {"transitions": [{"targetState": "Rest", "conditions": {"all": [{"signal": "Distance", "op": ">", "value": 50}]}}]},
        "Flee": {"transitions": [{"targetState": "Rest", "conditions": {"all": [{"signal": "Health", "op": ">", "value": 30}]}}]}}}}}"#;

pub fn measure(report: &mut Report) {
    let machines = [("a machine that only reads signals", SENTRY), ("a machine with timers", SOLDIER)];
    let rollbacks = |report: &mut Report| machines.iter().try_for_each(|(what, json)| rollback(report, what, json));
    large_table(report).and_then(|()| rollbacks(report)).expect("the benchmark's calls should succeed");
}

/// A world with one table, whose ticks run `play`.
struct Game {
    runtime: Runtime,
    world: WorldId,
    table: TableRef,
    columns: Vec<ColumnId>,
    random: Random,
    /// The rows that `scatter` writes next, and their values.
    rows: Vec<u32>,
    values: Vec<i64>,
    snapshots: u32,
    saved_size: usize,
}

impl Game {
    fn new(table: TableRef, columns: usize) -> Result<Self> {
        let mut runtime = Runtime::new();
        runtime.add_subsystem(SubsystemOptions {
            name: "Game".into(),
            steps: Steps::of(&[Tick]),
            ..Default::default()
        })?;
        runtime.start()?;
        let (world, mut random) = (runtime.create_world(WorldOptions::default())?, Random::new(1));
        let count = table.inspect(|table| Ok(table.ids().len()))?;
        let columns = (0..columns).map(|number| {
            let column = table.add_column(&format!("Column{number}"), ColumnType::Int64)?;
            let cells: Vec<_> = (0..count).map(|_| random.below(1 << 40) as i64).collect();
            table.write(column, None, cells[..].into()).map(|()| column)
        });
        let (columns, rows, values) = (columns.collect::<Result<_>>()?, vec![0; count / 100], vec![0; count / 100]);
        Ok(Self { runtime, world, table, columns, random, rows, values, snapshots: 0, saved_size: 0 })
    }

    /// Writes every column of 1% of the rows, picked at random.
    fn scatter(&mut self) -> Result<()> {
        let count = self.rows.len() as u64 * 100;
        self.rows.fill_with(|| self.random.below(count) as u32 + 1);
        self.values.fill_with(|| self.random.next_u64() as i64);
        self.columns.iter().try_for_each(|&column| self.table.write(column, Some(&self.rows), self.values[..].into()))
    }

    fn rewrite(&mut self) -> Result<()> {
        let add_one =
            |&column: &ColumnId| self.table.compute(column, Operation::Add, Operand::Column(column), Operand::Int(1));
        self.columns.iter().try_for_each(add_one)
    }

    /// A hashed tick, and a snapshot in the next slot of the ring.
    fn tick(&mut self, play: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.runtime.begin_ticks(self.world, 1)?;
        self.pull(play)?;
        self.snapshots += 1;
        self.runtime.snapshot(self.world, self.snapshots % RING + 1)?;
        self.pull(|_| Ok(()))
    }

    fn pull(&mut self, mut play: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while let Some(step) = self.runtime.next_step() {
            match step.kind {
                Tick => play(self)?,
                Saved => self.saved_size = self.runtime.step_file()?.len(),
                Failed => panic!("{}", String::from_utf8_lossy(self.runtime.step_bytes()?)),
                _ => {}
            }
        }
        Ok(())
    }

    /// As many bytes as its state has.
    fn state(&mut self) -> Result<Vec<u8>> {
        self.runtime.save(self.world, b"")?;
        self.pull(|_| Ok(())).map(|()| vec![1; self.saved_size])
    }

    /// The mean seconds of `change`, and of the tick and the snapshot after it, once the ring has turned twice.
    fn mean(&mut self, rounds: u32, change: fn(&mut Self) -> Result<()>) -> [f64; 2] {
        let mut round = |_| [seconds(|| change(self).unwrap()), seconds(|| self.tick(|_| Ok(())).unwrap())];
        (0..2 * RING).map(&mut round).for_each(drop);
        (0..rounds).map(round).fold([0.0; 2], |sum, times| [0, 1].map(|at| sum[at] + times[at] / f64::from(rounds)))
    }
}

/// A tick and a snapshot that do not know what has changed.
fn hash_and_copy(state: &[u8], slot: &mut [u8]) {
    const COLUMN: usize = ROWS * size_of::<i64>();
    black_box(hash_bytes(black_box(state)));
    black_box(slot)
        .chunks_mut(COLUMN)
        .zip(state.chunks(COLUMN))
        .for_each(|(copy, column)| copy.copy_from_slice(column));
}

fn large_table(report: &mut Report) -> Result<()> {
    let table = TableRef::new(Shared::new(Table::default()));
    table.add_rows(ROWS)?;
    let mut game = Game::new(table.clone(), 8)?;
    game.runtime.world_mut(game.world)?.adopt("table", table.own()?)?;
    let unlogged = (0..20).map(|_| seconds(|| game.scatter().unwrap())).sum::<f64>() / 20.0;
    let (state, mut copy) = (game.state()?, game.state()?);
    let plain_copy = best_of(20, || black_box(&mut copy).copy_from_slice(black_box(&state)));
    let mut slots = vec![state.clone(); RING as usize];
    let plain_tick =
        slots.iter_mut().map(|slot| seconds(|| hash_and_copy(&state, slot))).sum::<f64>() / f64::from(RING);
    drop(slots);

    let (_, first_tick) =
        count_allocations(|| game.runtime.begin_ticks(game.world, 1).and_then(|()| game.pull(|_| Ok(()))));
    let (_, ring) = count_allocations(|| game.mean(100, Game::scatter));
    let [_, still] = game.mean(1000, |_| Ok(()));
    let [writes, scattered] = game.mean(200, Game::scatter);
    let [_, rewritten] = game.mean(30, Game::rewrite);

    report.figure("1,000,000 rows of 8 columns", format_args!("{} bytes", state.len()));
    report.time("memcpy", plain_copy);
    report.time("hashing it all, and copying it into a ring", plain_tick);
    report.at_most("a hashed tick and a snapshot, nothing changed, in us", still * 1e6, 50.0);
    report.at_most("the same with 1% of the rows changed / memcpy", scattered / plain_copy, 0.2);
    report.time("writing those rows", writes);
    report.time("writing them before the first tick, with no log", unlogged);
    report.at_most("the same with every cell changed / hashing and copying it all", rewritten / plain_tick, 1.0);
    let copies = |bytes: usize| bytes as f64 / state.len() as f64;
    report.figure("copies of the state that the set-up keeps", format_args!("{:.2}", copies(first_tick.kept_bytes)));
    report.at_most(
        "copies in that and a ring of nine, with 1% changed a tick",
        copies(first_tick.kept_bytes + ring.peak_bytes),
        3.0,
    );
    Ok(())
}

fn rollback(report: &mut Report, what: &str, machine: &str) -> Result<()> {
    let machine = Machine::bake_named(&Pipeline::build_json(machine)?, "Soldier", &mut Diagnostics::default())?;
    let soldiers = Shared::new(Population::new([Arc::new(machine)])?);
    soldiers.write()?.spawn(AGENTS)?;
    let mut game = Game::new(TableRef::of(&soldiers, 0), 4)?;
    game.runtime.world_mut(game.world)?.adopt("soldiers", &soldiers)?;
    for name in ["Health", "Distance"] {
        let (column, signals) =
            (soldiers.read().find_signal(name)?, (0..AGENTS).map(|_| game.random.below(100) as f32));
        game.table.write(column, None, signals.collect::<Vec<_>>()[..].into())?;
    }
    let distance = soldiers.read().find_signal("Distance")?;
    let mut play = |game: &mut Game| {
        game.scatter()?;
        game.values.iter_mut().for_each(|value| *value = value.rem_euclid(100));
        game.table.write(distance, Some(&game.rows), game.values[..].into())?;
        soldiers.write()?.step(1)
    };
    (0..2 * RING).try_for_each(|_| game.tick(&mut play))?;
    let state = game.state()?;
    let mut copies = vec![state.clone(); RING as usize];
    let plain = best_of(50, || copies.iter_mut().for_each(|copy| black_box(copy).copy_from_slice(black_box(&state))));

    // The world goes back eight ticks and plays them again. One tick further on comes between, and is not timed.
    const ROUNDS: usize = 300;
    let (mut rolled, mut played, mut moved) = (0.0, 0.0, 0);
    for _ in 0..ROUNDS {
        game.tick(&mut play)?;
        moved += soldiers.read().changes(0)?.len();
        rolled += seconds(|| {
            game.snapshots -= RING - 1;
            game.runtime.restore(game.world, game.snapshots % RING + 1).unwrap();
            let mut timed = |game: &mut Game| {
                played += seconds(|| play(game).unwrap());
                Ok(())
            };
            (1..RING).for_each(|_| game.tick(&mut timed).unwrap());
        });
    }
    report.figure(&format!("100,000 agents with {what}, and 4 more columns"), format_args!("{} bytes", state.len()));
    report.figure("agents that change state in a tick", moved / ROUNDS);
    report.time("nine copies", plain);
    report.time("eight ticks of rollback", rolled / ROUNDS as f64);
    report.time("the game's own steps and writes among that", played / ROUNDS as f64);
    report.at_most("eight ticks of rollback / nine copies", rolled / ROUNDS as f64 / plain, 0.6);
    Ok(())
}
