//! The games that the matches play.

use std::sync::Arc;

use keel_core::base::{NamedBytes, Random, Result};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::rules::Value;
use keel_core::runtime::{Phase, Runtime, Stamp, StepKind, Steps, SubsystemOptions, World, WorldId, WorldOptions};
use keel_core::table::{ColumnId, ColumnType, Operand, Operation, Shared, Table, TableRef};
use keel_core::time::{ClockSettings, Ratio};

use crate::network::FRAMES_A_SECOND;

const COLUMNS: usize = 12;

/// The colony's own food is for 3,000, so its bushes ripen four times as often.
const CROWDED: [(&str, &str); 2] = [
    ("crowded.json", r#"{"Colony": {"$Settings": {"Founders": 10000}}}"#),
    ("crowded.rules", "replace rule Ripen every 60 ticks for tiles where bush { berries = min(berries + 15, 20) }"),
];

pub struct Game {
    runtime: Runtime,
    world: WorldId,
    /// The table of a game that has no rules, with the columns that each tick rewrites.
    table: Option<(TableRef, Vec<ColumnId>)>,
    actions: u32,
    pub saved_size: usize,
}

impl Game {
    /// The colony of `examples`, with 10,000 creatures.
    pub fn colony() -> Result<Self> {
        let colony = [
            ("colony.json", include_str!("../../../../examples/colony/data/colony.json")),
            ("colony.rules", include_str!("../../../../examples/colony/data/colony.rules")),
        ];
        let mut pipeline = Pipeline::new();
        for (name, files) in [("colony", colony), ("crowded", CROWDED)] {
            pipeline.add_source(name, files.map(|(name, text)| NamedBytes::new(name, text)).into());
        }
        let mut game = Self::new(Runtime::new(), Some(pipeline.build(&mut Default::default())?.into()))?;
        game.pull().map(|()| game)
    }

    /// A table of twelve 8-byte columns of random 20-bit numbers, so many of which each tick rewrites.
    pub fn of_table(rows: usize, rewritten: usize) -> Result<Self> {
        let mut runtime = Runtime::new();
        let steps = Steps::of(&[StepKind::Command, StepKind::Tick]);
        runtime.add_subsystem(SubsystemOptions { name: "Game".into(), steps, ..Default::default() })?;
        let mut game = Self::new(runtime, None)?;
        let (table, mut random) = (TableRef::new(Shared::new(Table::default())), Random::new(1));
        table.add_rows(rows)?;
        let columns = (0..COLUMNS).map(|number| {
            let column = table.add_column(&format!("Column{number}"), ColumnType::Int64)?;
            let cells: Vec<_> = (0..rows).map(|_| random.below(1 << 20) as i64).collect();
            table.write(column, None, cells[..].into()).map(|()| column)
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        game.world().adopt("creatures", table.own()?)?;
        Ok(Self { table: Some((table, columns[..rewritten].into())), ..game })
    }

    fn new(mut runtime: Runtime, knowledge: Option<Arc<Knowledge>>) -> Result<Self> {
        runtime.start()?;
        let clock = ClockSettings { rate: Ratio::whole(FRAMES_A_SECOND as u32), ..Default::default() };
        let world = runtime.create_world(WorldOptions { clock, knowledge, ..Default::default() })?;
        Ok(Self { runtime, world, table: None, actions: 0, saved_size: 0 })
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.world).expect("the world lasts as long as the game")
    }

    /// Gives an order as this peer's player.
    pub fn act(&mut self) -> Result<()> {
        self.actions += 1;
        let tile = Value::Row(self.actions * 997 % 16_384 + 1);
        match self.table {
            Some(_) => self.world().submit(Stamp::default(), 1, &[0; 12]).map(drop),
            None => self.world().submit_action(Stamp::default(), "Build", &[tile]).map(drop),
        }
    }

    pub fn frame(&mut self, elapsed: u64) -> Result<()> {
        self.runtime.begin_phase(Phase::OnUpdate, elapsed)?;
        self.pull()?;
        self.world().drain_events(usize::MAX, usize::MAX).for_each(drop);
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        self.runtime.save(self.world, b"")?;
        self.pull()
    }

    fn pull(&mut self) -> Result<()> {
        while let Some(step) = self.runtime.next_step() {
            match (step.kind, &self.table) {
                (StepKind::Tick, Some((table, columns))) => {
                    for &column in columns {
                        table.compute(column, Operation::Add, Operand::Column(column), Operand::Int(1))?;
                    }
                }
                (StepKind::Saved, _) => self.saved_size = self.runtime.step_file()?.len(),
                (StepKind::Failed, _) => panic!("{}", String::from_utf8_lossy(self.runtime.step_bytes()?)),
                _ => {}
            }
        }
        Ok(())
    }
}
