//! Holds the caches and the block back end equal to the plain interpreter, in every cell, fault, event and draw.

mod programs;

use std::sync::Arc;

use keel_core::base::{Diagnostics, NamedBytes, threads};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::rules::{Backend, Value};
use keel_core::runtime::{Runtime, Stamp, StepKind, WorldId, WorldOptions};
use keel_core::table::{Selection, Table, TableRef, Values};

fn build(rules: &str) -> Arc<Knowledge> {
    let files = vec![NamedBytes::new("a.rules", rules), NamedBytes::new("b.json", programs::DATA)];
    Arc::new(
        Pipeline::new()
            .add_source("game", files)
            .build(&mut Diagnostics::default())
            .unwrap_or_else(|cause| panic!("{cause}\n{rules}")),
    )
}

struct Game {
    runtime: Runtime,
    id: WorldId,
}

impl Game {
    fn world(&mut self) -> &mut keel_core::runtime::World {
        self.runtime.world_mut(self.id).unwrap()
    }

    /// Every stored number, to show where two games differ.
    fn cells(&mut self) -> Vec<String> {
        let (world, mut cells) = (self.runtime.world_mut(self.id).unwrap(), Vec::new());
        for (table, column) in
            ["a", "b"].into_iter().flat_map(|table| ["n", "m", "f", "g", "on", "up", "peer"].map(|it| (table, it)))
        {
            let values = world.read_column(table, column, |_, values| values.to_vec()).unwrap();
            cells.extend(
                values.iter().enumerate().map(|(index, value)| format!("{table}.{column} at {index}: {value}")),
            );
        }
        cells
    }

    fn new(knowledge: &Arc<Knowledge>, backend: Backend) -> Self {
        let mut runtime = Runtime::new();
        runtime.start().unwrap();
        let id = runtime
            .create_world(WorldOptions { knowledge: Some(knowledge.clone()), seed: 7, ..Default::default() })
            .unwrap();
        runtime.world_mut(id).unwrap().set_backend(backend).unwrap();
        Self { runtime, id }
    }

    /// Plays a tick, with the host's own writes and a rollback at some, and returns all that came of it.
    fn play(&mut self, step: u32) -> Vec<String> {
        let world = self.runtime.world_mut(self.id).unwrap();
        let table = TableRef::new(world.part::<Table>("a").unwrap());
        if step % 3 == 2 {
            let rows = Selection { ids: Some(&[step, step + 9]), skip_gone: true };
            let column = |name| table.inspect(|table| table.find_column(name)).unwrap();
            table.write_selected(column("n"), rows, Values::from(&[5i64, -2][..])).unwrap();
            let lord = world.query("first(x in b where x.id > 2).id", &[]).unwrap();
            let Value::Int(lord) = lord else { panic!() };
            table.write_selected(column("up"), rows, Values::from(&[lord as u32, 0][..])).unwrap();
        }
        world.submit_action(Stamp { tick: 0, player: step, sequence: 0 }, "Push", &[Value::Row(step * 3)]).unwrap();
        match step {
            2 => self.runtime.snapshot(self.id, 1).unwrap(),
            4 => self.runtime.restore(self.id, 1).unwrap(),
            5 => drop(table.add_rows(2).unwrap()),
            _ => {}
        }
        self.runtime.begin_ticks(self.id, 1).unwrap();
        let mut seen = Vec::new();
        while let Some(step) = self.runtime.next_step() {
            assert_ne!(step.kind, StepKind::Failed);
            seen.extend(
                (step.kind == StepKind::Log)
                    .then(|| String::from_utf8_lossy(self.runtime.step_bytes().unwrap()).into_owned()),
            );
        }
        let world = self.runtime.world_mut(self.id).unwrap();
        seen.extend(world.drain_events(usize::MAX, usize::MAX).map(|event| format!("{event:?}")));
        for table in ["a", "b"].into_iter().filter(|_| step % 2 == 1) {
            for column in ["n", "m", "f", "g", "on", "up", "d1", "d3", "s", "t", "u", "some"] {
                let values = world.query(&format!("each(x in {table}: \"{{x.{column}}}\")"), &[]).unwrap();
                seen.push(format!("{table}.{column} {values:?}"));
            }
        }
        seen.push(format!("{:?}", world.hash()));
        seen
    }
}

#[test]
fn every_back_end_plays_the_same_game() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text: String| text.parse().unwrap());
    let (first, count) = (number("KEEL_FIRST_SEED", 0), number("KEEL_SEEDS", 8));
    let (mut rows, mut rows_one_by_one) = (0, 0);
    threads::set_limit(3);
    for seed in first..first + count {
        let rules = programs::Writer::new(seed).game();
        let (knowledge, backends) =
            (build(&rules), [Backend::Plain, Backend::Rows, Backend::PortableBlocks, Backend::Blocks]);
        let mut games = backends.map(|backend| Game::new(&knowledge, backend));
        for step in 1..8 {
            let [plain, others @ ..] = games.each_mut().map(|game| game.play(step));
            for (other, at) in others.iter().zip(1..) {
                if let Some((wanted, found)) = plain.iter().zip(other).find(|(a, b)| a != b) {
                    let cells = games[0].cells().into_iter().zip(games[at].cells()).find(|(a, b)| a != b);
                    panic!(
                        "{rules}\nseed {seed}, step {step}, {:?}:\n{wanted:.2000}\n{found:.2000}\n{cells:?}",
                        backends[at]
                    );
                }
            }
        }
        let [.., blocks] = &mut games;
        for rule in blocks.runtime.world_mut(blocks.id).unwrap().profile().unwrap() {
            (rows, rows_one_by_one) = (rows + rule.rows, rows_one_by_one + rule.rows_one_by_one);
        }
    }
    assert!(rows_one_by_one < rows * 3 / 4, "only {} of {rows} rows ran on blocks", rows - rows_one_by_one);
}

#[test]
fn watches_histories_and_forks_agree_with_the_plain_interpreter() {
    let mut write_count = 0;
    for seed in 0..std::env::var("KEEL_SEEDS").map_or(3, |text| text.parse().unwrap()) {
        let knowledge = build(&programs::Writer::new(seed).game());
        let cells = ["a[2].n", "a[11].up", "a[14].f", "b[3].m", "b[5].on"];
        let backends = [Backend::Plain, Backend::Blocks, Backend::Blocks, Backend::Blocks];
        let mut games = backends.map(|backend| Game::new(&knowledge, backend));
        for game in &mut games[..2] {
            cells.iter().for_each(|cell| game.world().watch(cell).unwrap());
        }
        games[2].world().keep_history(100);
        // A watch would see the rollback of step 4 as a write.
        for step in [1, 2, 3, 5, 6] {
            let fork = (step > 1).then(|| games[2].runtime.fork(games[2].id, false).unwrap());
            let seen = games.each_mut().map(|game| game.play(step));
            assert!(seen.iter().all(|other| *other == seen[3]), "seed {seed}, step {step}");
            if let Some((runtime, id)) = fork {
                assert_eq!(Game { runtime, id }.play(step).last(), seen[3].last(), "seed {seed}, step {step}");
            }
        }
        let [plain, watched] = [0, 1].map(|at| games[at].world().take_writes().unwrap().writes);
        assert_eq!(plain, watched, "seed {seed}");
        for cell in cells {
            let wanted = Vec::from_iter(plain.iter().filter(|it| it.get("cell") == Some(&cell.into())).cloned());
            let found = games[2].world().explain_cell(cell, &[]).unwrap();
            let latest = Value::List(wanted[wanted.len().saturating_sub(1000)..].into());
            assert_eq!(found.get("writes"), Some(&latest), "seed {seed}, {cell}");
        }
        write_count += plain.len();
    }
    assert!(write_count > 20, "only {write_count} writes were watched");
}
