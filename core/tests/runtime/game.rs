//! A small game that uses all that a world has: a map, tables, the generator, commands from players and from
//! ticks, both sorts of event, a subsystem with bytes of its own, and one that starts on demand.

use std::collections::BTreeMap;
use std::sync::Arc;

use keel_core::base::events::{Event, EventKind};
use keel_core::base::{ErrorKind, Fixed};
use keel_core::knowledge::Knowledge;
use keel_core::map::events::OWNER_CHANGED;
use keel_core::map::{Colour, EdgeList, ProvinceField};
use keel_core::path::Pathfinder;
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{
    Phase, Runtime, Stamp, StartMode, Step, StepKind, SubsystemOptions, World, WorldId, WorldOptions,
};
use keel_core::table::{ColumnId, ColumnType, Shared, Table, TableRef};
use keel_core::time::Clock;

use crate::{registered, system};

pub const CONQUER: u32 = 1;
pub const REVOLT: u32 = 2;
const PLUNDERED: EventKind = EventKind::FIRST_OF_GAME;
const PROVINCES: u32 = 12;
const AI: u32 = 99;

type Hook = Box<dyn FnMut(&mut Game, Step)>;
pub type Change = fn(&mut Game);

pub struct Game {
    pub runtime: Runtime,
    pub id: WorldId,
    pub map: Shared<Pathfinder>,
    pub armies: TableRef,
    pub men: ColumnId,
    /// The economy's own state.
    pub treasury: i64,
    /// The hash of each tick that has ended.
    pub hashes: BTreeMap<u64, u64>,
    pub failures: Vec<(Step, String)>,
    /// The bytes of each notice but `TickEnded` and `Failed`.
    pub notices: Vec<(StepKind, Vec<u8>)>,
    /// Runs after each step.
    pub hook: Hook,
}

pub fn subsystems() -> Vec<SubsystemOptions> {
    vec![
        system("War", &["Economy"], &[Command, Day]),
        SubsystemOptions {
            events: vec![PLUNDERED, OWNER_CHANGED],
            ..system("Economy", &[], &[Week, Tick, Save, Hash])
        },
        SubsystemOptions { start: StartMode::OnDemand, ..system("Rebels", &["War"], &[Day]) },
    ]
}

impl Game {
    pub fn new() -> Self {
        Self::with(subsystems(), None)
    }

    pub fn with(subsystems: Vec<SubsystemOptions>, knowledge: Option<Arc<Knowledge>>) -> Self {
        let mut runtime = registered(subsystems);
        runtime.start().unwrap();
        let id = runtime.create_world(WorldOptions { seed: 7, knowledge, ..Default::default() }).unwrap();
        let mut map = EdgeList::one_way((1..PROVINCES).map(|from| (from, from + 1, Fixed::ONE))).build().unwrap();
        for tag in ["RED", "BLU", "GRN"] {
            map.add_country(tag, Colour::rgb(1, 2, 3)).unwrap();
        }
        let (map, armies) = (Shared::new(Pathfinder::new(map)), TableRef::new(Shared::new(Table::default())));
        let men = armies.add_column("men", ColumnType::Int64).unwrap();
        armies.add_rows(3).unwrap();
        let world = runtime.world_mut(id).unwrap();
        world.adopt("map", &map).unwrap();
        world.adopt("armies", armies.own().unwrap()).unwrap();
        let (hashes, failures, notices, hook) = (BTreeMap::new(), Vec::new(), Vec::new(), Box::new(|_: &mut _, _| {}));
        let mut game = Self { runtime, id, map, armies, men, treasury: 0, hashes, failures, notices, hook };
        game.pull();
        game
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).unwrap()
    }

    pub fn clock(&self) -> Shared<Clock> {
        self.runtime.world(self.id).unwrap().clock().clone()
    }

    pub fn tick(&self) -> u64 {
        self.clock().read().tick()
    }

    pub fn order(&mut self, tick: u64, player: u32, kind: u32, province: u8) {
        self.world().submit(Stamp { tick, player, sequence: 0 }, kind, &[province]).unwrap();
    }

    pub fn frame(&mut self, elapsed: u64) {
        for phase in Phase::ALL {
            self.runtime.begin_phase(phase, elapsed).unwrap();
            self.pull();
        }
    }

    pub fn run_to(&mut self, tick: u64) {
        self.runtime.begin_ticks(self.id, tick - self.tick()).unwrap();
        self.pull();
    }

    /// Pulls, and gives the bytes of the last notice of a kind.
    pub fn notice(&mut self, kind: StepKind) -> Vec<u8> {
        self.pull();
        let found = self.notices.iter().rposition(|notice| notice.0 == kind);
        self.notices.remove(found.unwrap_or_else(|| panic!("no {kind:?}, but {:?}", self.failures))).1
    }

    pub fn save(&mut self) -> Vec<u8> {
        self.runtime.save(self.id, b"").unwrap();
        self.notice(Saved)
    }

    pub fn load(&mut self, file: &[u8]) {
        self.runtime.load(self.id, file, false).unwrap();
        assert_eq!(self.notice(Loaded), b"");
    }

    /// Checks the last failure, and forgets them all.
    #[track_caller]
    pub fn failed(&mut self, about: StepKind, kind: ErrorKind, cause: &str) -> Step {
        self.pull();
        let (step, message) = std::mem::take(&mut self.failures).pop().expect("something should have failed");
        assert!((step.id, step.error) == (about as u32, Some(kind)) && message.contains(cause), "{step:?} {message}");
        step
    }

    pub fn add_men(&mut self, army: u32, more: i64) {
        let mut men = [0i64];
        self.armies.read(self.men, Some(&[army]), men.as_mut_slice().into()).unwrap();
        self.armies.write(self.men, Some(&[army]), [men[0] + more].as_slice().into()).unwrap();
    }

    pub fn pull(&mut self) {
        while let Some(step) = self.runtime.next_step() {
            self.run(step);
            let mut hook = std::mem::replace(&mut self.hook, Box::new(|_, _| {}));
            hook(self, step);
            self.hook = hook;
        }
    }

    fn run(&mut self, step: Step) {
        let bytes = self.runtime.step_bytes().unwrap().to_vec();
        let name = self.runtime.subsystems().get(step.subsystem).map(|found| found.options.name.clone());
        match (step.kind, name.as_deref().unwrap_or("")) {
            (Command, _) if step.id == REVOLT => {
                let rebels = self.runtime.subsystems().find("Rebels").unwrap();
                self.runtime.start_subsystem(rebels, self.id).unwrap();
            }
            (Command, _) => {
                let owner = i64::from(step.subject % 3 + 1);
                self.map.write().unwrap().map.set(ProvinceField::Owner, bytes[0].into(), owner).unwrap();
                let loot = self.world().random().below(100) as i64 + step.hours + i64::from(step.sequence);
                let event = Event { kind: PLUNDERED, after: loot, ..Event::default() };
                self.world().emit(event, &bytes).unwrap();
            }
            (Day, "War") => {
                let province = self.world().random().below(PROVINCES.into()) as u8 + 1;
                self.order(step.tick + 30, AI, CONQUER, province);
            }
            (Initialize, "Rebels") => self.world().adopt("rebels", &Shared::new(Table::default())).unwrap(),
            (Day, "Rebels") => _ = self.world().part::<Table>("rebels").unwrap().write().unwrap().add_rows(1).unwrap(),
            (Week, _) => self.add_men(2, self.treasury % 7),
            // Not commutative, so that the order of steps reaches the hash.
            (Tick, _) => self.treasury = self.treasury * 3 % 1_000_003,
            (StepKind::Event, _) => {
                self.treasury += self.treasury + step.after + bytes.iter().map(|&byte| i64::from(byte)).sum::<i64>();
                self.add_men(1, 1);
            }
            (Save | Hash, "Economy") => self.runtime.write_step(&self.treasury.to_le_bytes()).unwrap(),
            (Load, "Economy") => self.treasury = i64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            (TickEnded, _) => _ = self.hashes.insert(step.tick, step.hash),
            (Failed, _) => self.failures.push((step, String::from_utf8(bytes).unwrap())),
            (kind, _) if kind.is_notice() => self.notices.push((kind, bytes)),
            _ => {}
        }
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.failures.is_empty(), "unexpected: {:?}", self.failures);
    }
}

/// The last tick of the scripted game.
pub const END: u64 = 400;

/// The players' orders as tick, player, kind and province, in the order that they apply in.
pub const SCRIPT: [(u64, u32, u32, u8); 9] = [
    (1, 1, CONQUER, 3),
    (24, 1, CONQUER, 4),
    (24, 1, CONQUER, 5),
    (24, 2, CONQUER, 4),
    (96, 2, REVOLT, 0),
    (96, 3, CONQUER, 1),
    (97, 1, CONQUER, 1),
    (250, 2, CONQUER, 12),
    (400, 3, CONQUER, 7),
];

/// A game that has all its orders, and has not begun.
pub fn scripted() -> Game {
    let mut game = Game::new();
    SCRIPT.iter().for_each(|&(tick, player, kind, province)| game.order(tick, player, kind, province));
    game
}

/// The hashes of the scripted game, played the plainest way.
pub fn plain_hashes() -> BTreeMap<u64, u64> {
    let mut game = scripted();
    game.run_to(END);
    assert_eq!(game.hashes.len() as u64, END);
    game.hashes.clone()
}
