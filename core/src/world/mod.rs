//! A world: a clock, a generator, adopted parts, commands, events and players that save and hash together.

mod commands;
mod events;
mod packed;
mod replicated;
mod state;
mod traffic;

use std::sync::Arc;

pub(crate) use commands::{Command, Commands, read_commands, write_commands};
pub use commands::{LONGEST_PAYLOAD, MOST_COMMAND_BYTES, MOST_COMMANDS, Stamp};
pub use events::{MOST_EVENT_BYTES, MOST_EVENTS, WorldEvent};
pub use replicated::{Authority, LONGEST_STATE, MOST_PLAYERS, Replicated};
pub(crate) use state::Extent;
pub use state::TickHash;
pub(crate) use traffic::Run;

use self::events::EventLog;
use self::replicated::States;
use crate::base::events::EventKind;
use crate::base::{Random, Result, names};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::subsystem::{Phase, Roster, SubsystemId, check_name};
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
        }
    }
}

/// One simulation. Whatever needs the host's code to run is asked of the runtime that owns it.
pub struct World {
    name: String,
    knowledge: Option<Arc<Knowledge>>,
    clock: Shared<Clock>,
    random: Random,
    store: Store,
    /// Each part that a subsystem's `Initialize` adopted, and that subsystem.
    adopters: Vec<(String, SubsystemId)>,
    /// Whether ticks are hashed as in version 1 of the replays, which is only while one of those plays.
    pub(crate) hashes_as_version_1: bool,
    hash: TickHash,
    /// The hashes that the last hash was made of.
    section_hashes: Vec<u64>,
    interface: EventLog,
    /// The commands that the first run of a self-tested tick submitted.
    echoes: Vec<Command>,
    /// Whether it gets phases and time.
    pub active: bool,
    /// Whether every tick is run, rewound and run again, and the two hashes compared.
    pub self_test: bool,
    pub(crate) tick_phase: Phase,
    pub(crate) client: bool,
    pub(crate) hash_interval: u32,
    pub(crate) roster: Roster,
    /// The subsystem whose `Initialize` is running.
    pub(crate) initializing: SubsystemId,
    /// The subsystems that commands and ticks have asked for, which start when the tick ends.
    pub(crate) starting: Vec<String>,
    pub(crate) commands: Commands,
    /// The events that subscribers have yet to hear.
    pub(crate) unheard: EventLog,
    /// The kinds that any registered subsystem subscribes to, sorted.
    pub(crate) subscribed: Vec<EventKind>,
    pub(crate) states: States,
    /// The tick whose commands or steps are running.
    pub(crate) tick_under_way: Option<u64>,
    pub(crate) run: Run,
    pub(crate) replaying: bool,
}

impl World {
    pub(crate) fn new(options: WorldOptions) -> Result<Self> {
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
        let clock = Shared::new(Clock::new(options.clock)?);
        clock.adopt()?;
        Ok(Self {
            name: options.name,
            store: Store::new(options.knowledge.clone()),
            knowledge: options.knowledge,
            clock,
            random: Random::new(options.seed),
            adopters: Vec::new(),
            hashes_as_version_1: false,
            hash: TickHash::default(),
            section_hashes: Vec::new(),
            interface: EventLog::new(options.event_capacity),
            echoes: Vec::new(),
            active: options.active,
            self_test: false,
            tick_phase: options.tick_phase,
            client: options.client,
            hash_interval: options.hash_interval,
            roster: Roster::default(),
            initializing: SubsystemId::NONE,
            starting: Vec::new(),
            commands: Commands::default(),
            unheard: EventLog::new(MOST_EVENTS),
            subscribed: Vec::new(),
            states: States::default(),
            tick_under_way: None,
            run: Run::Only,
            replaying: false,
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

    /// Makes a part save, hash and roll back with this world, and end with it.
    pub fn adopt<T: Part>(&mut self, name: &str, part: &Shared<T>) -> Result<()> {
        check_name("a part", name)?;
        self.store.adopt(name, part).map_err(|cause| cause.within(format_args!("the world `{}`", self.name)))?;
        // What happened to the part before now is how it starts, and no news to this world.
        part.read().with_events(&mut |queue| {
            queue.drain(usize::MAX).for_each(drop);
            queue.take_dropped();
        });
        self.adopters.extend((self.initializing != SubsystemId::NONE).then(|| (name.into(), self.initializing)));
        Ok(())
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
    pub(crate) fn settle(&self) {
        if self.tick_under_way.is_none() {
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

    pub(crate) fn begin_frame(&self) {
        self.store.read().iter().for_each(|(_, part)| part.begin_frame());
    }

    /// Ends the parts that a subsystem adopted as it started, so that it can start again.
    pub(crate) fn end_parts_of(&mut self, adopter: SubsystemId) {
        self.adopters.extract_if(.., |part| part.1 == adopter).for_each(|(name, _)| self.store.release(&name));
    }

    fn adopter(&self, name: &str) -> SubsystemId {
        self.adopters.iter().find(|part| names::same(&part.0, name)).map_or(SubsystemId::NONE, |part| part.1)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.clock.end();
    }
}
