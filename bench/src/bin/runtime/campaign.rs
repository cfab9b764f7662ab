//! A world of the benchmark's size, and a host that plays it.

use std::sync::Arc;

use keel_core::base::events::{self, EventKind};
use keel_core::base::{Diagnostics, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::Pipeline;
use keel_core::map::events::OWNER_CHANGED;
use keel_core::map::{Colour, EdgeList, NewEdge, PROVINCE_TABLE, ProvinceField};
use keel_core::path::Pathfinder;
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{Phase, Runtime, Stamp, Step, Steps, SubsystemOptions, WorldId, WorldOptions};
use keel_core::table::{ColumnId, ColumnType, Shared, TableRef};
use keel_mapgen::{GeneratedMap, Plan};

const AGENTS: usize = 100_000;
const COUNTRIES: u32 = 200;
const PROVINCES: u32 = Plan::BENCHMARK.provinces;
pub const SOLDIER: &str = r#"{"Soldier": {"$Brain": {}, "StateGroup": {"defaultState": "Rest",
    "transitions": [{"targetState": "Flee", "priority": 9, "conditions": {"all": [{"signal": "Health", "op": "<", "value": 10}]}}],
    "states": {
        "Rest": {"transitions": [{"targetState": "March", "after": 5}]},
        "March": {"transitions": [{"targetState": "Fight", "conditions": {"all": [{"signal": "Distance", "op": "<", "value": 30}]}}]},
        "Fight": {"transitions": [{"targetState": "Rest", "after": 3}]},
        "Flee": {"transitions": [{"targetState": "Rest", "after": 7}]}}}}}"#;

pub struct Campaign {
    runtime: Runtime,
    world: WorldId,
    map: Shared<Pathfinder>,
    soldiers: Shared<Population>,
    /// The columns that each month rewrites.
    columns: Vec<(TableRef, ColumnId)>,
    cells: Vec<i32>,
    /// The host's own state, which it saves and hashes.
    ledger: Vec<u8>,
    file: Vec<u8>,
    idle: bool,
}

impl Campaign {
    pub fn new() -> Self {
        Self::build().expect("the benchmark's world should build")
    }

    fn build() -> Result<Self> {
        let (generated, mut edges) = (GeneratedMap::new(Plan::BENCHMARK)?, EdgeList::default());
        generated.pairs.iter().for_each(|&(from, to)| edges.both_ways(NewEdge::border(from, to)));
        let mut map = edges.build()?;
        for country in 0..COUNTRIES {
            map.add_country(&format!("C{country}"), Colour::new(country)?)?;
        }
        let machine = Machine::bake_named(&Pipeline::build_json(SOLDIER)?, "Soldier", &mut Diagnostics::default())?;
        let mut soldiers = Population::new([Arc::new(machine)])?;
        soldiers.spawn(AGENTS)?;
        let (map, soldiers) = (Shared::new(Pathfinder::new(map)), Shared::new(soldiers));

        let (provinces, agents) = (TableRef::of(&map, PROVINCE_TABLE), TableRef::of(&soldiers, 0));
        let mut columns = Vec::new();
        for (table, column_type, names) in [
            (&provinces, ColumnType::Fixed, &["Tax", "Unrest", "Trade"][..]),
            (&provinces, ColumnType::Int64, &["People"]),
            (&agents, ColumnType::Signal, &["Health", "Distance"]),
            (&agents, ColumnType::Int32, &["Province"]),
        ] {
            for name in names {
                columns.push((table.clone(), table.add_column(name, column_type)?));
            }
        }

        let mut runtime = Runtime::new();
        runtime.add_subsystem(SubsystemOptions {
            name: "Game".into(),
            steps: Steps::of(&[OnFixed, OnUpdate, Command, Day, Month, Save, Hash]),
            events: vec![OWNER_CHANGED, EventKind::FIRST_OF_GAME],
            ..Default::default()
        })?;
        runtime.start()?;
        let world = runtime.create_world(WorldOptions::default())?;
        runtime.world_mut(world)?.adopt("map", &map)?;
        runtime.world_mut(world)?.adopt("soldiers", &soldiers)?;
        let (cells, ledger) = (Vec::with_capacity(AGENTS), vec![0; 1 << 16]);
        Ok(Self { runtime, world, map, soldiers, columns, cells, ledger, file: Vec::new(), idle: false })
    }

    /// Makes a request, and serves it.
    pub fn request(&mut self, request: impl FnOnce(&mut Runtime, WorldId) -> Result<()>) {
        request(&mut self.runtime, self.world).expect("the request should be taken");
        while let Some(step) = self.runtime.next_step() {
            self.run(step).expect("the step should run");
        }
    }

    pub fn play(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.give_order();
            self.request(|runtime, world| runtime.begin_ticks(world, 1));
        }
    }

    /// A tick in which the game does nothing but add to the hash.
    pub fn idle_tick(&mut self) {
        self.idle = true;
        self.request(|runtime, world| runtime.begin_ticks(world, 1));
        self.idle = false;
    }

    pub fn save(&mut self) -> Vec<u8> {
        self.request(|runtime, world| runtime.save(world, b""));
        std::mem::take(&mut self.file)
    }

    /// A frame of a rollback game: an order, six phases with a tick, a snapshot, now and then a restore, and a drain.
    pub fn frame(&mut self, number: u32) {
        self.give_order();
        for phase in Phase::ALL {
            self.request(|runtime, _| runtime.begin_phase(phase, 41_666_667));
        }
        self.request(|runtime, world| runtime.snapshot(world, number % 4 + 1));
        if number % 10 == 9 {
            self.request(|runtime, world| runtime.restore(world, (number - 2) % 4 + 1));
        }
        self.request(|runtime, world| {
            runtime.world_mut(world).map(|world| world.drain_events(usize::MAX, usize::MAX).for_each(drop))
        });
    }

    fn give_order(&mut self) {
        self.request(|runtime, world| runtime.world_mut(world)?.submit(Stamp::default(), 0, b"conquer").map(drop));
    }

    fn run(&mut self, step: Step) -> Result<()> {
        let world = self.runtime.world_mut(self.world)?;
        match step.kind {
            Save | Hash => self.runtime.write_step(&self.ledger)?,
            Load => self.ledger.copy_from_slice(self.runtime.step_bytes()?),
            Saved => self.file = self.runtime.step_file()?.into(),
            Failed => panic!("{}", String::from_utf8_lossy(self.runtime.step_bytes()?)),
            _ if self.idle => {}
            Command => {
                let [province, owner] =
                    [PROVINCES, COUNTRIES].map(|count| world.random().below(count.into()) as u32 + 1);
                self.map.write()?.map.set(ProvinceField::Owner, province, owner)?;
                world.emit(events::Event { kind: EventKind::FIRST_OF_GAME, ..Default::default() }, b"conquered")?;
            }
            Event => self.ledger[step.subject as usize] ^= 1,
            Day => self.soldiers.write()?.step(1)?,
            Month => {
                for (table, column) in &self.columns {
                    self.cells.clear();
                    let rows = table.inspect(|table| Ok(table.ids().len()))?;
                    self.cells.extend((0..rows).map(|_| world.random().below(100) as i32));
                    table.write(*column, None, self.cells.as_slice().into())?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
