//! A world: a clock, a generator, adopted parts, commands, events and players that save and hash together.

mod commands;
mod events;
mod forks;
mod history;
mod link;
mod messages;
mod players;
mod predictions;
mod rules;
mod state;
mod tick_parts;
mod ticks;

use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use commands::Commands;
pub use commands::{LONGEST_PAYLOAD, MOST_COMMAND_BYTES, MOST_COMMANDS};
pub use events::{MOST_EVENT_BYTES, MOST_EVENTS, WorldEvent};
pub(super) use history::Rewind;
pub use players::{Authority, LONGEST_STATE, MOST_PLAYERS, Replicated};
pub use predictions::Certainty;
pub(super) use state::WriteScope;
pub(super) use ticks::Run;

use self::events::EventLog;
use self::forks::{Parent, Spares};
use self::history::History;
use self::link::MatchLink;
use self::messages::FirstRunStamps;
use self::players::States;
use self::tick_parts::TickParts;
use self::ticks::OpenTick;
use super::modes::Mode;
use super::replays::ReplayState;
use super::requests::Request;
use super::roster::Roster;
use super::saving::Snapshots;
use super::self_test::SelfTest;
use super::subsystem::check_name;
use super::{Phase, SubsystemId, WorldId};
use crate::base::events::EventKind;
use crate::base::{Diagnostic, Error, Random, Result, names};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::rules::{Engine, Time};
use crate::save::TickHash;
use crate::table::{Part, Shared, Store};
use crate::time::{Clock, ClockSettings};

/// How a [`World`] starts.
#[derive(Clone)]
pub struct WorldOptions {
    /// Unique in the runtime without regard to case.
    pub name: String,
    /// The knowledge whose beings the parts refer to. Without it, the world takes no column of beings.
    pub knowledge: Option<Arc<Knowledge>>,
    /// The clock.
    pub clock: ClockSettings,
    /// The seed of the world's generator.
    pub seed: u64,
    /// The phase whose time the clock is fed, and at whose start the ticks run: `OnUpdate` or `OnFixed`.
    pub tick_phase: Phase,
    /// Whether it gets phases and time.
    pub active: bool,
    /// A client's world has no game mode.
    pub client: bool,
    /// Ticks whose number is a multiple of this are hashed; 1 by default. Replays and the self-test hash them all.
    pub hash_interval: u32,
    /// How many events can wait for the interface; 16,384 by default.
    pub event_capacity: usize,
    /// The width and height of the rules' grids, in place of those that the rules give.
    pub grid_size: Option<[u32; 2]>,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            name: "World".into(),
            knowledge: None,
            clock: ClockSettings::default(),
            seed: 0,
            tick_phase: Phase::OnUpdate,
            active: true,
            client: false,
            hash_interval: 1,
            event_capacity: 16_384,
            grid_size: None,
        }
    }
}

/// What the runtime is doing with a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldStatus<'a> {
    /// The name of the game mode that is running.
    pub mode: Option<&'a str>,
    /// Whether a replay is being recorded.
    pub recording: bool,
    /// Whether a replay is being played.
    pub replaying: bool,
    /// Whether it is to be destroyed at the next safe point.
    pub ending: bool,
    /// Whether a restore failed half way, so that it stands still until a load or a restore succeeds.
    pub torn: bool,
    /// The first tick at which the self-test or a replay found a desync since the last load.
    pub first_desync: Option<u64>,
}

/// One simulation. Whatever needs the host's code to run is asked of the runtime that owns it.
pub struct World {
    name: String,
    pub(super) knowledge: Option<Arc<Knowledge>>,
    clock: Shared<Clock>,
    random: Random,
    store: Store,
    pub(super) rules: Option<Box<Engine>>,
    /// What the rules have reported, and the host has yet to be told.
    reports: VecDeque<Diagnostic>,
    /// Whether its automatic subsystems have been started.
    pub(super) has_started: bool,
    /// Each part that a subsystem's `Initialize` adopted, and that subsystem.
    adopters: Vec<(String, SubsystemId)>,
    tick_parts: TickParts,
    hash: TickHash,
    /// The hashes that the last hash was made of.
    section_hashes: Vec<u64>,
    /// The store's count of writes when those were taken, and whether that was for a replay of version 1.
    hashed_at: Option<(u64, bool)>,
    interface_events: EventLog,
    first_run_stamps: FirstRunStamps,
    /// Whether it gets phases and time.
    pub active: bool,
    tick_phase: Phase,
    pub(super) id: WorldId,
    pub(super) client: bool,
    pub(super) hash_interval: u32,
    pub(super) roster: Roster,
    /// The subsystem whose `Initialize` is running.
    pub(super) initializing: SubsystemId,
    /// The subsystems that commands and ticks have asked for, which start when the tick ends.
    pub(super) starting: Vec<String>,
    pub(super) commands: Commands,
    /// The events that wait for the subscribers' `Event` steps.
    pub(super) subscriber_events: EventLog,
    /// The kinds that any registered subsystem subscribes to, sorted.
    pub(super) subscribed: Vec<EventKind>,
    pub(super) states: States,
    /// The tick whose commands or steps are running.
    pub(super) current_tick: Option<OpenTick>,
    pub(super) run: Run,
    /// The changes to subsystems that commands asked for in a pause, each with the tick that it waits for.
    pub(super) deferred: Vec<(u64, Request)>,
    pub(super) mode: Option<Mode>,
    pub(super) snapshots: Snapshots,
    pub(super) history: History,
    /// The memory of its dropped forks.
    spares: Arc<Spares>,
    /// Present in a fork.
    parent: Option<Parent>,
    pub(super) replay_state: ReplayState,
    pub(super) link: MatchLink,
    /// Present while the self-test is on.
    pub(super) self_test: Option<SelfTest>,
    pub(super) first_desync: Option<u64>,
    /// Why a restore failed half way.
    pub(super) torn: Option<Error>,
    /// It is to be destroyed at the next safe point.
    pub(super) ending: bool,
}

impl World {
    pub(super) fn new(id: WorldId, options: WorldOptions) -> Result<Self> {
        check_name("a world", &options.name)?;
        if !matches!(options.tick_phase, Phase::OnUpdate | Phase::OnFixed) {
            refuse!(InvalidArgument, "ticks run in OnUpdate or OnFixed, and not in {:?}", options.tick_phase);
        }
        if options.hash_interval == 0 {
            refuse!(InvalidArgument, "a world's hash interval must be at least 1 tick");
        }
        if options.event_capacity > MOST_EVENTS {
            refuse!(LimitExceeded, "at most {MOST_EVENTS} events can wait for the interface");
        }
        let clock = Shared::new(Clock::new(options.clock.clone())?);
        let (store, time) = (Store::new(options.knowledge.clone()), Time::of(&clock.read()));
        let rules = options
            .knowledge
            .as_ref()
            .map(|knowledge| Engine::new(knowledge, &store, &time, options.seed, options.grid_size));
        let rules = rules.transpose()?.flatten().map(Box::new);
        Self::assemble(id, options, clock, store, rules)
    }

    fn assemble(
        id: WorldId,
        options: WorldOptions,
        clock: Shared<Clock>,
        store: Store,
        rules: Option<Box<Engine>>,
    ) -> Result<Self> {
        clock.adopt()?;
        Ok(Self {
            name: options.name,
            store,
            rules,
            reports: VecDeque::new(),
            has_started: false,
            knowledge: options.knowledge,
            clock,
            random: Random::new(options.seed),
            adopters: Vec::new(),
            tick_parts: TickParts::default(),
            hash: TickHash::default(),
            section_hashes: Vec::new(),
            hashed_at: None,
            interface_events: EventLog::new(options.event_capacity),
            first_run_stamps: FirstRunStamps::default(),
            active: options.active,
            id,
            tick_phase: options.tick_phase,
            client: options.client,
            hash_interval: options.hash_interval,
            roster: Roster::default(),
            initializing: SubsystemId::NONE,
            starting: Vec::new(),
            commands: Commands::default(),
            subscriber_events: EventLog::new(MOST_EVENTS),
            subscribed: Vec::new(),
            states: States::default(),
            current_tick: None,
            run: Run::Only,
            deferred: Vec::new(),
            mode: None,
            snapshots: Snapshots::default(),
            history: History::default(),
            spares: Arc::default(),
            parent: None,
            replay_state: ReplayState::Off,
            link: MatchLink::default(),
            self_test: None,
            first_desync: None,
            torn: None,
            ending: false,
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The knowledge that it was created with.
    pub fn knowledge(&self) -> Option<&Arc<Knowledge>> {
        self.knowledge.as_ref()
    }

    /// Its clock, for the host to read, pause and pace.
    pub fn clock(&self) -> &Shared<Clock> {
        &self.clock
    }

    /// Its generator, which is saved and hashed. A deterministic game draws from it only in ticks.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// The hash at the end of the last hashed tick. Both numbers are 0 before the first.
    pub fn hash(&self) -> TickHash {
        self.hash
    }

    /// Hashes only the ticks whose number is a multiple of this from now on.
    pub fn set_hash_interval(&mut self, interval: u32) {
        self.hash_interval = interval.max(1);
    }

    /// Whether the self-test is on.
    pub fn is_self_testing(&self) -> bool {
        self.self_test.is_some()
    }

    /// Turns the self-test on or off. It runs every tick twice, and reports whatever would be a desync between peers.
    pub fn set_self_test(&mut self, on: bool) {
        self.self_test = on.then(|| self.self_test.take().unwrap_or_default());
    }

    /// Makes a part save, hash and roll back with this world, and end with it. One that a tick or a command
    /// adopts also leaves when a load or a rollback returns to before it.
    pub fn adopt<T: Part>(&mut self, name: &str, part: &Shared<T>) -> Result<()> {
        check_name("a part", name)?;
        let is_for_rules = self.rules.as_ref().map_or(Ok(false), |rules| rules.wants(name, &*part.read()))?;
        self.store.adopt(name, part).map_err(|cause| cause.within(format_args!("the world `{}`", self.name)))?;
        // Changes before the adoption are set-up, and raise no events in this world.
        part.read().with_events(&mut |queue| queue.clear());
        self.adopters.extend((self.initializing != SubsystemId::NONE).then(|| (name.into(), self.initializing)));
        self.tick_parts.adopted(
            &self.store,
            name,
            self.current_tick.is_some() && self.initializing == SubsystemId::NONE,
        );
        if is_for_rules { self.give_rules_their_map() } else { Ok(()) }
    }

    /// The part adopted under that name.
    pub fn part<T: Part>(&self, name: &str) -> Result<Shared<T>> {
        self.store.part(name).map_err(|cause| cause.within(format_args!("the world `{}`", self.name)))
    }

    /// The store that holds its parts.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Lets views see the world again after a tick or a load, unless a tick is still under way.
    pub(super) fn publish_to_views(&self) {
        if self.current_tick.is_none() {
            self.store.settle(self.clock.read().tick());
        }
    }

    /// Whether a part has been adopted under that name.
    pub fn has_part(&self, name: &str) -> bool {
        self.store.read().get(name).is_some()
    }

    /// The players that have joined, in ascending order.
    pub fn players(&self) -> impl ExactSizeIterator<Item = u32> {
        self.states.players()
    }

    /// A player's state, or the game state for player 0.
    pub fn state(&self, player: u32) -> Result<&Replicated> {
        self.states.get(player)
    }

    /// Replaces a player's state, or the game state for player 0. A change raises the revision, unless a
    /// replicator gives the one that it received.
    pub fn set_state(
        &mut self,
        player: u32,
        bytes: &[u8],
        authority: Option<Authority>,
        revision: Option<u64>,
    ) -> Result<()> {
        self.states.set(player, bytes, authority, revision)
    }

    pub(super) fn status(&self) -> WorldStatus<'_> {
        WorldStatus {
            mode: self.mode.as_ref().map(|mode| &*mode.name),
            recording: matches!(self.replay_state, ReplayState::Recording(_)),
            replaying: self.is_replaying(),
            ending: self.ending,
            torn: self.torn.is_some(),
            first_desync: self.first_desync,
        }
    }

    pub(super) fn is_replaying(&self) -> bool {
        matches!(self.replay_state, ReplayState::Playing(..))
    }

    /// Refuses a torn world.
    pub(super) fn check_not_torn(&self) -> Result<()> {
        let stopped = format_args!("the world `{}` is stopped until a load or a restore succeeds", self.name);
        self.torn.clone().map_or(Ok(()), |cause| Err(cause.within(stopped)))
    }

    pub(super) fn begin_frame(&self) {
        self.store.read().iter().for_each(|(_, part)| part.begin_frame());
    }

    /// Ends the parts that a subsystem adopted as it started, so that it can start again.
    pub(super) fn end_parts_of(&mut self, adopter: SubsystemId) {
        self.adopters.extract_if(.., |part| part.1 == adopter).for_each(|(name, _)| self.store.release(&name));
    }

    /// Ends the parts that a load or a restore has set aside, unless a snapshot holds them.
    pub(super) fn end_unneeded_parts(&mut self) {
        self.tick_parts.end_unneeded(&self.store, self.snapshots.states());
    }

    fn adopter(&self, name: &str) -> SubsystemId {
        self.adopters.iter().find(|part| names::same(&part.0, name)).map_or(SubsystemId::NONE, |part| part.1)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.clock.end();
        self.recycle();
    }
}
