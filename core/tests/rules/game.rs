//! One world of rules, and the data that most tests share.

use std::sync::Arc;

use keel_core::base::events::EventKind;
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::rules::Value;
use keel_core::runtime::{Phase, Runtime, Stamp, StepKind, World, WorldId, WorldOptions};
use keel_core::table::{ColumnId, Table, TableRef};

pub const DATA: &str = r#"{
    "$aspects": { "Men": "int", "Needs": { "type": "map", "keys": "Good", "values": "int" } },
    "Red": { "$Country": { "Gold": 10, "Rival": { "$ref": "Blue" } } },
    "Blue": { "$Country": { "Gold": 2.5, "Army": { "Names": ["Foot", "Horse"] } } },
    "Wood": { "$Good": {} },
    "Iron ore": { "$Good": {} },
    "Mill": { "$Building": { "Men": 4, "Needs": { "Iron ore": 1, "Wood": 3 } } }
}"#;

/// Builds files whose folders are their sources, in the order that they are first named.
pub fn build(files: &[(&str, &str)], diagnostics: &mut Diagnostics) -> Result<Knowledge> {
    let mut pipeline = Pipeline::new();
    for (path, text) in files {
        pipeline.add_to_source(path.split('/').next().unwrap(), NamedBytes::new(*path, *text));
    }
    pipeline.build(diagnostics)
}

#[track_caller]
pub fn built(files: &[(&str, &str)]) -> Arc<Knowledge> {
    let mut diagnostics = Diagnostics::default();
    Arc::new(build(files, &mut diagnostics).unwrap_or_else(|_| panic!("{:#?}", lines(&diagnostics))))
}

#[track_caller]
pub fn with_data(rules: &str) -> Arc<Knowledge> {
    built(&[("base/data.json", DATA), ("base/a.rules", rules)])
}

pub fn lines(diagnostics: &Diagnostics) -> Vec<String> {
    diagnostics.as_slice().iter().map(ToString::to_string).collect()
}

/// The `text` of an explanation.
#[track_caller]
pub fn text(explanation: &Value) -> &str {
    let Some(Value::Text(text)) = explanation.get("text") else { panic!("{explanation:?} has no text") };
    text
}

pub struct Game {
    pub runtime: Runtime,
    pub id: WorldId,
    pub prints: Vec<String>,
    pub faults: Vec<String>,
    /// One for each tick.
    pub hashes: Vec<u64>,
    /// What loads have dropped.
    pub losses: Vec<String>,
    /// The last save or replay.
    file: Vec<u8>,
}

impl Game {
    #[track_caller]
    pub fn new(rules: &str) -> Self {
        Self::of(&with_data(rules))
    }

    pub fn of(knowledge: &Arc<Knowledge>) -> Self {
        Self::with(knowledge, WorldOptions::default())
    }

    pub fn with(knowledge: &Arc<Knowledge>, options: WorldOptions) -> Self {
        let mut runtime = Runtime::new();
        runtime.start().unwrap();
        let id = runtime.create_world(WorldOptions { knowledge: Some(knowledge.clone()), ..options }).unwrap();
        Self::around(runtime, id)
    }

    pub fn fork(&mut self) -> Self {
        let (runtime, id) = self.runtime.fork(self.id, false).unwrap();
        Self::around(runtime, id)
    }

    fn around(runtime: Runtime, id: WorldId) -> Self {
        let (prints, faults, hashes, losses, file) = Default::default();
        let mut game = Self { runtime, id, prints, faults, hashes, losses, file };
        game.settle();
        game
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).unwrap()
    }

    /// Pulls every step, and gives the first failure.
    fn pull(&mut self) -> Option<String> {
        let mut failure = None;
        while let Some(step) = self.runtime.next_step() {
            let text = String::from_utf8_lossy(self.runtime.step_bytes().unwrap()).into_owned();
            match step.kind {
                _ if step.error.is_some() => failure = failure.or(Some(text)),
                StepKind::Log if step.id == 0 => self.prints.push(self.runtime.step_report().unwrap().message.clone()),
                StepKind::Log => self.faults.push(text),
                StepKind::TickEnded => self.hashes.push(step.hash),
                StepKind::Loaded => self.losses.extend(text.lines().map(String::from)),
                StepKind::Saved | StepKind::Recorded => self.file = self.runtime.step_file().unwrap().into(),
                _ => {}
            }
        }
        failure
    }

    /// Does what has been asked for, with no tick.
    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        self.runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
        assert_eq!(self.pull(), None);
        self
    }

    #[track_caller]
    pub fn tick(&mut self, count: u64) -> &mut Self {
        self.runtime.begin_ticks(self.id, count).unwrap();
        assert_eq!(self.pull(), None);
        self
    }

    #[track_caller]
    pub fn execute(&mut self, statements: &str) -> &mut Self {
        self.world().execute(statements, &[]).unwrap();
        self.settle()
    }

    pub fn spell(&mut self, value: &Value) -> String {
        let world = self.world();
        value.shown(world.knowledge().unwrap(), world.clock().read().calendar()).to_string()
    }

    #[track_caller]
    pub fn show(&mut self, formula: &str) -> String {
        let value = self.world().query(formula, &[]).unwrap_or_else(|cause| panic!("{formula}: {cause}"));
        self.spell(&value)
    }

    /// Checks lines of the form `FORMULA => VALUE`, and that nothing has been a fault.
    #[track_caller]
    pub fn has(&mut self, table: &str) -> &mut Self {
        let rows: Vec<_> = table.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()).collect();
        let found = rows.into_iter().map(|(formula, wanted)| (formula.trim(), self.show(formula), wanted));
        let wrong: Vec<_> = found.filter(|(_, found, wanted)| found != wanted).collect();
        assert!(wrong.is_empty(), "formula, found and wanted: {wrong:?}");
        assert_eq!(self.settle().faults, [""; 0]);
        self
    }

    /// Sends an action for the next tick.
    pub fn send(&mut self, player: u32, action: &str, arguments: &[Value]) -> &mut Self {
        let tick = self.world().clock().read().tick() + 1;
        self.world().submit_action(Stamp { tick, player, sequence: 0 }, action, arguments).unwrap();
        self
    }

    /// The subjects and payloads of the waiting events of a kind. All others are dropped.
    pub fn events(&mut self, kind: EventKind) -> Vec<(u32, Value)> {
        let events = self.world().drain_events(usize::MAX, usize::MAX).filter(|it| it.event.kind == kind);
        events.map(|it| (it.event.subject, Value::read(it.payload).unwrap())).collect()
    }

    pub fn refusals(&mut self) -> Vec<String> {
        self.events(EventKind::ACTION_REFUSED).iter().map(|event| text(&event.1).into()).collect()
    }

    pub fn table(&mut self, name: &str) -> TableRef {
        TableRef::new(self.world().part::<Table>(name).unwrap())
    }

    pub fn save(&mut self) -> Vec<u8> {
        self.runtime.save(self.id, b"").unwrap();
        std::mem::take(&mut self.settle().file)
    }

    pub fn save_snapshot(&mut self, slot: u32) -> Vec<u8> {
        self.runtime.save_snapshot(self.id, slot, b"").unwrap();
        std::mem::take(&mut self.settle().file)
    }

    pub fn end_recording(&mut self) -> Vec<u8> {
        self.runtime.end_replay(self.id).unwrap();
        std::mem::take(&mut self.settle().file)
    }

    /// Gives the cause of a refusal, whether that comes at once or as a step.
    pub fn load(&mut self, file: &[u8], accept_losses: bool) -> std::result::Result<&mut Self, String> {
        self.runtime.load(self.id, file, accept_losses).map_err(|cause| cause.to_string())?;
        self.runtime.begin_phase(Phase::AfterUpdate, 0).unwrap();
        self.pull().map_or(Ok(self), Err)
    }

    pub fn reload(&mut self, knowledge: &Arc<Knowledge>, accept_losses: bool) -> Result<&mut Self> {
        self.runtime.reload(self.id, knowledge, accept_losses, &mut Diagnostics::default())?;
        Ok(self.settle())
    }
}

pub fn column(table: &TableRef, name: &str) -> ColumnId {
    table.inspect(|table| table.find_column(name)).unwrap()
}

pub fn ints(table: &TableRef, column: ColumnId) -> Vec<i64> {
    let mut cells = vec![0; table.inspect(|table| Ok(table.ids().len())).unwrap()];
    table.read(column, None, cells.as_mut_slice().into()).unwrap();
    cells
}
