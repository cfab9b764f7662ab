//! A small game with every kind of state that a world saves, and a host that survives any of it.

use std::sync::{Arc, LazyLock};

use keel_core::base::events::{Event, EventKind};
use keel_core::base::{Diagnostics, Fixed, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::Knowledge;
use keel_core::map::{Colour, EdgeList, Map, MapOptions, NewEdge, PROVINCE_TABLE, ProvinceField, Terrain};
use keel_core::path::{Basis, Charge, Pathfinder, ProfileOptions};
use keel_core::rules::Value;
use keel_core::runtime::StepKind::{self, *};
use keel_core::runtime::{
    Phase, Runtime, Stamp, StartMode, Step, Steps, SubsystemOptions, World, WorldId, WorldOptions,
};
use keel_core::table::{
    ColumnOptions, ColumnType, FirstValue, ItemOptions, ListEdit, MapEdit, Selection, Shared, Table, TableRef,
};

use crate::{Dice, exercise, samples};

const CONQUER: u32 = 1;
const REVOLT: u32 = 2;
const PLUNDERED: EventKind = EventKind::FIRST_OF_GAME;

/// What every game starts from.
static CONTENT: LazyLock<(Arc<Knowledge>, Pathfinder, Population)> = LazyLock::new(|| {
    let files = samples::named(&[
        ("a.json", samples::ARMY),
        ("g.json", samples::GUARD),
        ("r.json", samples::REALM),
        ("s.json", samples::FIEF),
        ("s.rules", samples::FIEF_RULES),
    ]);
    let knowledge = Arc::new(exercise::knowledge::build(&files).unwrap());
    let mut edges = EdgeList::default();
    [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (2, 5), (5, 9)]
        .into_iter()
        .for_each(|(from, to)| edges.both_ways(NewEdge::border(from, to)));
    let options = MapOptions { knowledge: Some(knowledge.clone()), ..MapOptions::default() };
    let map = Map::from_edges(edges, &options, &mut Diagnostics::default()).unwrap();
    let bake = |name| Arc::new(Machine::bake_named(&knowledge, name, &mut Diagnostics::default()).unwrap());
    let population = Population::new(["Guard", "ArmyAI"].map(bake)).unwrap();
    (knowledge, Pathfinder::new(map), population)
});

pub struct Game {
    pub runtime: Runtime,
    pub id: WorldId,
    finder: Shared<Pathfinder>,
    guards: Shared<Population>,
    armies: TableRef,
    /// The state of the one subsystem that saves bytes of its own.
    treasury: u64,
}

/// The notices of a pass, with their bytes.
#[derive(Debug, Default)]
pub struct Notices(Vec<(Step, Vec<u8>)>);

impl Notices {
    pub fn take(self, kind: StepKind) -> Option<Vec<u8>> {
        self.0.into_iter().find(|notice| notice.0.kind == kind).map(|notice| notice.1)
    }

    pub fn hashes(&self) -> Vec<u64> {
        self.0.iter().filter(|notice| notice.0.kind == TickEnded).map(|notice| notice.0.hash).collect()
    }
}

impl Game {
    pub fn new() -> Self {
        let (knowledge, finder, population) = CONTENT.clone();
        let system = |name: &str, steps: &[StepKind]| SubsystemOptions {
            name: name.into(),
            steps: Steps::of(steps),
            ..Default::default()
        };
        let mut runtime = Runtime::new();
        for options in [
            system("War", &[Command, Day]),
            SubsystemOptions { events: vec![PLUNDERED], ..system("Economy", &[Tick, Save, Hash]) },
            SubsystemOptions { start: StartMode::OnDemand, ..system("Rebels", &[]) },
        ] {
            runtime.add_subsystem(options).unwrap();
        }
        runtime.start().unwrap();
        let id = runtime.create_world(WorldOptions { knowledge: Some(knowledge), ..Default::default() }).unwrap();
        let (finder, guards, armies) = (Shared::new(finder), Shared::new(population), Shared::new(Table::default()));
        let world = runtime.world_mut(id).unwrap();
        world.adopt("map", &finder).unwrap();
        world.adopt("guards", &guards).unwrap();
        world.adopt("armies", &armies).unwrap();
        let mut game = Self { runtime, id, finder, guards, armies: TableRef::new(armies), treasury: 0 };
        game.armies.add_column("men", ColumnType::Int64).unwrap();
        game.pull();
        game
    }

    /// A game in which something of every kind has happened, or is about to.
    pub fn under_way() -> Self {
        let (mut game, mut dice) = (Self::new(), Dice::new(1));
        let unit = game.armies.add_column("unit", ColumnType::Being).unwrap();
        game.armies.add_column("home", ColumnType::Row).unwrap();
        game.armies.add_rows(4).unwrap();
        game.armies.write(unit, None, [1u32, 2, 0, 6].as_slice().into()).unwrap();
        game.add_links_and_collections();
        game.armies.remove_rows(&[3]).unwrap();
        TableRef::of(&game.finder, PROVINCE_TABLE).add_column("tax", ColumnType::Fixed).unwrap();
        let mut finder = game.finder.write().unwrap();
        finder.map.add_country("REB", Colour::rgb(1, 2, 3)).unwrap();
        finder.map.add_terrain(Terrain::new("Bog")).unwrap();
        finder.map.set_edge_open(3, false).unwrap();
        finder.map.set_edge_length(5, Fixed::from_int(4)).unwrap();
        let profile =
            finder.add_profile("Land", ProfileOptions { terrain_costs: true, ignore_lengths: false }).unwrap();
        let double = Charge::times(Fixed::from_int(2)).unwrap();
        Basis::ALL.into_iter().for_each(|basis| finder.set_charge(profile, basis, 1, double).unwrap());
        drop(finder);
        game.guards.write().unwrap().spawn(5).unwrap();
        game.runtime.set_mode(game.id, Some("Campaign")).unwrap();
        game.runtime.join(game.id, 1).unwrap();
        for (tick, kind) in [(2, CONQUER), (22, CONQUER), (23, REVOLT), (25, CONQUER), (25, CONQUER), (40, CONQUER)] {
            game.world().submit(Stamp { tick, player: 1, sequence: 0 }, kind, &[tick as u8 % 5]).unwrap();
        }
        let order = Stamp { tick: 24, player: 1, sequence: 0 };
        game.world().submit_action(order, "Raise", &[Value::Row(1), "Barn".into()]).unwrap();
        game.tick(20);
        game.world().set_state(1, b"score", None, None).unwrap();
        (0..4).for_each(|_| exercise::machine::step(&game.guards, &mut dice));
        game.guards.write().unwrap().set_viable(0, 2, Some(&[1]), false).unwrap();
        game.guards.write().unwrap().send_event(1, None).unwrap();
        game.world().emit(Event { kind: PLUNDERED, ..Event::default() }, b"loot").unwrap();
        game
    }

    fn add_links_and_collections(&self) {
        use ColumnType::*;
        let (armies, provinces, all) = (&self.armies, TableRef::of(&self.finder, PROVINCE_TABLE), Selection::default());
        let plain = |scalar| ItemOptions { scalar: Some(scalar), ..ItemOptions::default() };
        let link = |table| ItemOptions { table: Some(table), ..plain(Link) };
        let declare = |name, options| armies.declare_column(name, &options).unwrap();
        let (of, ids) = (ColumnOptions::new, [1u32, 2].as_slice().into());
        declare("paid", ColumnOptions { first: FirstValue::Values([1u8].as_slice().into()), ..of(Bool) });
        declare("raised", ColumnOptions { first: FirstValue::Values([9000i64].as_slice().into()), ..of(Date) });
        declare("title", ColumnOptions { first: FirstValue::Text("Levée"), ..of(Text) });
        let leader = declare("leader", ColumnOptions { item: link(armies), cascade: true, ..of(Link) });
        armies.write(leader, None, [0u32, 1, 2, 2].as_slice().into()).unwrap();
        for (name, item) in [("route", link(&provinces)), ("battles", plain(Date))] {
            armies.edit_list(declare(name, ColumnOptions { item, ..of(List) }), all, ListEdit::Append, ids).unwrap();
        }
        for (name, key, item) in [("loot", plain(Being), plain(Int32)), ("rivals", link(armies), plain(Being))] {
            armies
                .edit_map(declare(name, ColumnOptions { key, item, ..of(Map) }), all, MapEdit::Set, ids, ids)
                .unwrap();
        }
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).unwrap()
    }

    pub fn save(&mut self) -> Vec<u8> {
        self.runtime.save(self.id, b"note").unwrap();
        self.pull().take(Saved).expect("a world should always save")
    }

    /// Runs ticks, unless the clock has none left.
    pub fn tick(&mut self, count: u64) -> Notices {
        _ = self.runtime.begin_ticks(self.id, count);
        self.pull()
    }

    /// Does what a game does between ticks.
    pub fn use_parts(&mut self, dice: &mut Dice) {
        exercise::map::describe(&self.finder.read().map, dice);
        exercise::map::find_paths(&self.finder.read(), dice);
        let mut view = self.world().store().view_source().view().expect("a world should have a view");
        exercise::machine::step(&self.guards, dice);
        let provinces = TableRef::of(&self.finder, PROVINCE_TABLE);
        exercise::table::run(&self.armies, &provinces, dice);
        exercise::table::run(&provinces, &TableRef::of(&self.guards, 0), dice);
        view.update().expect("a view should follow its world");
        let seen = TableRef::new(view.part("armies").unwrap());
        assert_eq!(
            exercise::table::cells(&seen),
            exercise::table::cells(&self.armies),
            "a view differs from its world"
        );
        _ = self.guards.write().unwrap().spawn(1);
        _ = self.finder.write().unwrap().add_profile("Late", ProfileOptions::default());
        _ = self.world().submit(Stamp { tick: 0, player: 1, sequence: 0 }, CONQUER, &[1]);
        _ = self.world().set_state(1, b"more", None, None);
        _ = (self.runtime.leave(self.id, 1), self.runtime.apply_commands(self.id));
        self.pull();
        self.runtime.begin_phase(Phase::OnUpdate, 50_000_000).unwrap();
        self.pull();
        self.world().drain_events(usize::MAX, usize::MAX).for_each(drop);
    }

    pub fn pull(&mut self) -> Notices {
        let mut notices = Notices::default();
        while let Some(step) = self.runtime.next_step() {
            let bytes = self.runtime.step_bytes().unwrap().to_vec();
            if step.kind.is_notice() {
                notices.0.push((step, bytes));
            } else {
                // A forged state can leave no room for an order or an event, which is no fault.
                _ = self.run(step, &bytes);
            }
        }
        notices
    }

    fn run(&mut self, step: Step, bytes: &[u8]) -> Result<()> {
        let rebels = self.runtime.subsystems().find("Rebels")?;
        match step.kind {
            Command if step.id == REVOLT => self.runtime.start_subsystem(rebels, self.id)?,
            Command => {
                self.world().emit(Event { kind: PLUNDERED, after: 7, ..Event::default() }, bytes)?;
                let province = bytes.first().copied().unwrap_or(1);
                self.finder.write()?.map.set(ProvinceField::Owner, province.into(), 1 + step.subject % 2)?;
            }
            Day => {
                let (tick, province) = (step.tick.saturating_add(3), self.world().random().below(6) as u8);
                self.world().submit(Stamp { tick, player: 9, sequence: 0 }, CONQUER, &[province])?;
            }
            Tick => self.guards.write()?.step(1)?,
            Initialize if step.subsystem == rebels => self.world().adopt("rebels", &Shared::new(Table::default()))?,
            StepKind::Event => self.treasury = self.treasury.wrapping_mul(3).wrapping_add(step.after as u64),
            Save | Hash => self.runtime.write_step(&self.treasury.to_le_bytes())?,
            Load => match bytes.try_into() {
                Ok(bytes) => self.treasury = u64::from_le_bytes(bytes),
                Err(_) => self.runtime.fail_step("the treasury is not 8 bytes")?,
            },
            _ => {}
        }
        Ok(())
    }
}
