//! A small game whose hash shows any command that is lost, doubled, moved or reordered.

use std::collections::BTreeMap;
use std::sync::Arc;

use keel_core::base::Result;
use keel_core::base::events::{Event, EventKind};
use keel_core::knowledge::Knowledge;
use keel_core::net::{Match, MatchInfo, Notice, NoticeKind};
use keel_core::runtime::StepKind::*;
use keel_core::runtime::{
    Certainty, Phase, Runtime, Stamp, Step, StepKind, Steps, SubsystemOptions, World, WorldId, WorldOptions,
};
use keel_core::table::{ColumnId, ColumnType, Shared, Table, TableRef};
use keel_core::time::{Clock, ClockSettings, Ratio};

/// Pays its bytes' sum into the town of its player's number.
pub const PAY: u32 = 1;
/// Takes town 9 unless somebody has.
pub const CLAIM: u32 = 2;
pub const PAID: EventKind = EventKind::FIRST_OF_GAME;
pub const CLAIMED: EventKind = EventKind(PAID.0 + 1);
const AI: u32 = 70;

pub struct Game {
    pub runtime: Runtime,
    pub id: WorldId,
    pub towns: TableRef,
    gold: ColumnId,
    /// The subsystem's own state.
    pub ledger: u64,
    /// What each tick's hash was when it last ran.
    pub hashes: BTreeMap<u64, u64>,
    /// The tick, player and bytes of each command in the present history.
    pub applied: Vec<(u64, u32, Vec<u8>)>,
    pub events: Vec<(Event, Certainty)>,
    pub notices: Vec<Notice>,
    /// Every step but those of phases.
    pub steps: Vec<Step>,
    /// The last save or replay.
    pub file: Vec<u8>,
    /// Runs after each step.
    pub hook: fn(&mut Game, Step),
}

impl Game {
    pub fn new() -> Self {
        Self::with(None, 60)
    }

    pub fn with(knowledge: Option<Arc<Knowledge>>, rate: u32) -> Self {
        let mut runtime = Runtime::new();
        let steps = Steps::of(&[Command, Tick, Day, Save, Hash]);
        runtime.add_subsystem(SubsystemOptions { name: "Bank".into(), steps, ..Default::default() }).unwrap();
        runtime.start().unwrap();
        let clock = ClockSettings { rate: Ratio::whole(rate), ..Default::default() };
        let id = runtime.create_world(WorldOptions { seed: 7, knowledge, clock, ..Default::default() }).unwrap();
        let towns = TableRef::new(Shared::new(Table::default()));
        let gold = towns.add_column("gold", ColumnType::Int64).unwrap();
        towns.add_rows(100).unwrap();
        runtime.world_mut(id).unwrap().adopt("towns", towns.own().unwrap()).unwrap();
        let (hashes, applied, events, notices, steps, file) = Default::default();
        let hook = |_: &mut _, _| {};
        let mut game =
            Self { runtime, id, towns, gold, ledger: 0, hashes, applied, events, notices, steps, file, hook };
        game.pull();
        game
    }

    pub fn world(&mut self) -> &mut World {
        self.runtime.world_mut(self.id).unwrap()
    }

    pub fn net(&mut self) -> &mut Match {
        Match::of(self.world()).unwrap()
    }

    pub fn info(&mut self) -> MatchInfo {
        Match::info(self.world())
    }

    pub fn clock(&self) -> Shared<Clock> {
        self.runtime.world(self.id).unwrap().clock().clone()
    }

    pub fn tick(&self) -> u64 {
        self.clock().read().tick()
    }

    pub fn pause(&self, paused: bool) {
        self.clock().write().unwrap().set_paused(paused);
    }

    pub fn submit(&mut self, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        self.world().submit(Stamp::default(), kind, bytes)
    }

    pub fn gold(&self, town: u32) -> i64 {
        let mut gold = [0i64];
        self.towns.read(self.gold, Some(&[town]), gold.as_mut_slice().into()).unwrap();
        gold[0]
    }

    pub fn set_gold(&self, town: u32, gold: i64) {
        self.towns.write(self.gold, Some(&[town]), [gold].as_slice().into()).unwrap();
    }

    /// The notices of a kind, as their player and text.
    pub fn heard(&self, kind: NoticeKind) -> Vec<(u32, &str)> {
        self.notices.iter().filter(|one| one.kind == kind).map(|one| (one.player, &*one.text)).collect()
    }

    /// Checks that there is one notice of a kind, and that its text holds `words`.
    #[track_caller]
    pub fn heard_once(&self, kind: NoticeKind, words: &str) {
        assert!(matches!(self.heard(kind)[..], [(_, text)] if text.contains(words)), "{:#?}", self.notices);
    }

    pub fn frame(&mut self, elapsed: u64) {
        self.runtime.begin_phase(Phase::OnUpdate, elapsed).unwrap();
        self.pull();
    }

    pub fn pull(&mut self) {
        while let Some(step) = self.runtime.next_step() {
            self.run(step);
            (self.hook)(self, step);
        }
        let world = self.runtime.world_mut(self.id).unwrap();
        let drained = world.drain_events(usize::MAX, usize::MAX).filter(|one| one.event.kind >= PAID);
        self.events.extend(drained.map(|one| (one.event, one.certainty)));
        self.notices.extend(std::iter::from_fn(|| Match::of(world).ok()?.next_notice()));
    }

    /// Plays a replay to its end in a new game, which fails at a desync.
    pub fn replay(file: &[u8], knowledge: Option<Arc<Knowledge>>) -> Self {
        let mut game = Self::with(knowledge, 60);
        game.runtime.play(game.id, file, false).unwrap();
        game.pull();
        while game.runtime.world_status(game.id).unwrap().replaying {
            game.runtime.begin_ticks(game.id, 1).unwrap();
            game.pull();
        }
        game
    }

    fn run(&mut self, step: Step) {
        let bytes = self.runtime.step_bytes().unwrap().to_vec();
        self.steps.push(step);
        match step.kind {
            Command => self.obey(step, bytes),
            Tick => {
                let town = self.world().random().below(80) as u32 + 20;
                self.set_gold(town, (self.ledger % 1000) as i64);
            }
            Day => _ = self.world().submit(Stamp { tick: step.tick + 5, player: AI, sequence: 0 }, PAY, &[1]).unwrap(),
            Save | Hash => self.runtime.write_step(&self.ledger.to_le_bytes()).unwrap(),
            Load => self.ledger = u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            TickEnded => _ = self.hashes.insert(step.tick, step.hash),
            StepKind::Restored | Loaded => {
                self.applied.retain(|applied| applied.0 <= step.tick);
                self.hashes.retain(|&tick, _| tick <= step.tick);
            }
            Saved | Recorded => self.file = bytes,
            Failed => panic!("{}", String::from_utf8_lossy(&bytes)),
            _ => {}
        }
    }

    fn obey(&mut self, step: Step, bytes: Vec<u8>) {
        let (player, sum) = (step.subject, bytes.iter().map(|&byte| i64::from(byte)).sum::<i64>());
        let stamp = step.tick + u64::from(player) * 7 + u64::from(step.sequence);
        self.ledger = self.ledger.wrapping_mul(31).wrapping_add(sum as u64 + stamp);
        if player == AI {
            return;
        }
        self.applied.push((step.tick, player, bytes));
        if step.id == PAY {
            self.set_gold(player.max(1), self.gold(player.max(1)) + sum);
            self.world().emit(Event { kind: PAID, subject: player, before: 0, after: sum }, &[]).unwrap();
        } else if self.gold(9) == 0 {
            self.set_gold(9, player.into());
            self.world().emit(Event { kind: CLAIMED, subject: player, ..Event::default() }, &[]).unwrap();
        }
    }
}
