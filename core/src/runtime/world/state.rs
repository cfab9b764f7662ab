//! A world as bytes, and as a hash.

use super::events::{EventLog, MOST_EVENTS};
use super::players::States;
use super::{Commands, World};
use crate::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use crate::base::hash::{Hasher, hash_bytes};
use crate::base::{Random, Result, names};
use crate::runtime::StepKind;
use crate::runtime::replays::ReplayState;
use crate::save::TickHash;
use crate::{error, refuse};

/// How much of a world is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WriteScope {
    /// What the hash covers.
    Hashed,
    /// What a load needs.
    Snapshot,
    /// Both, so that a diff of two saves can explain any two hashes.
    Save,
}

impl World {
    /// Writes the world, with the bytes that its subsystems gave last. What is hashed comes first, since a
    /// diff reports the first difference and the rest may differ between peers that agree.
    pub(crate) fn write(&mut self, scope: WriteScope) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut StateWriter::to_bytes(&mut bytes), scope);
        bytes
    }

    /// Writes what a load needs, at the cost of what has changed since the last snapshot.
    pub(crate) fn snapshot(&mut self, snapshot: &mut Snapshot) {
        self.write_to(&mut StateWriter::to_snapshot(snapshot), WriteScope::Snapshot);
        snapshot.tag = self.history.position();
    }

    fn write_to(&mut self, out: &mut StateWriter<'_>, scope: WriteScope) {
        self.collect_events();
        let parts = self.store.read();
        out.group("clock", |out| self.clock.read().write_state(out));
        out.group("parts", |out| parts.write_state(out));
        out.values("random", &self.random.state());
        if scope != WriteScope::Snapshot {
            out.group("contributions", |out| {
                self.roster.wanting(StepKind::Hash).for_each(|system| out.values(&system.name, &system.contribution));
            });
        }
        if scope == WriteScope::Hashed {
            return;
        }
        out.group("subsystems", |out| {
            self.roster.wanting(StepKind::Save).for_each(|system| out.values(&system.name, &system.state));
        });
        let on_demand = self.roster.running.iter().filter(|system| system.on_demand);
        out.names("on_demand", on_demand.map(|system| &*system.name));
        out.names("starting", self.starting.iter().map(|name| &**name));
        out.texts("part_kinds", parts.iter().map(|(_, part)| part.kind()));
        let name_of = |id| self.roster.running.iter().find(|system| system.id == id).map_or("", |system| &system.name);
        out.names("part_adopters", parts.iter().map(|(name, _)| name_of(self.adopter(name))));
        self.tick_parts.write(out, parts.iter().map(|(name, _)| name));
        out.group("events", |out| self.subscriber_events.write(out));
        out.group("commands", |out| self.commands.write(out));
        out.group("players", |out| self.states.write(out));
        out.value("hashed_tick", self.hash.tick);
        out.value("hash", self.hash.hash);
    }

    /// Tries a state on copies, and adds what it names that this world lacks to `losses`. A part is no loss
    /// if the subsystem that adopted it `will_start`.
    pub(crate) fn check_state(
        &self,
        input: StateReader<'_>,
        losses: &mut Losses,
        will_start: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let mut clock = self.clock.read().clone();
        clock.read_state(input.group("clock")?, losses)?;
        read_random(input)?;
        let mut kinds = input.texts("part_kinds")?.zip(input.texts("part_adopters")?);
        let mut seen = std::collections::BTreeSet::new();
        for field in input.group("parts")?.fields() {
            let field = field?;
            let (Some((kind, adopter)), true) = (kinds.next(), seen.insert(names::fold(field.name))) else {
                refuse!(Corrupt, "the saved part `{}` has no kind, or is there twice", field.name);
            };
            let present = self.store.read().get(field.name).map(|part| part.kind());
            let will_come =
                will_start(adopter) || (present.is_none() && self.tick_parts.can_supply(input, field.name, kind));
            if present != Some(kind) && !will_come {
                losses.missing(kind, field.name);
            }
        }
        self.store.try_load(saved_parts(input)?, losses)?;
        for (name, part) in self.store.read().iter() {
            // These are not new: they go away, unless the state has them.
            let adopter = self.roster.running.iter().find(|system| system.id == self.adopter(name));
            if self.tick_parts.contains(name) || adopter.is_some_and(|system| system.on_demand) {
                losses.1.retain(|added| *added != format!("{} `{name}`", part.kind()));
            }
        }
        let subsystems = input.group("subsystems")?;
        subsystems.fields().try_for_each(|field| field?.values::<u8>().map(drop))?;
        input.texts("starting").map(drop)?;
        EventLog::new(MOST_EVENTS).read(input.group("events")?)?;
        Commands::default().read(input.group("commands")?, clock.tick())?;
        States::default().read(input.group("players")?)?;
        read_hash(input).map(drop)
    }

    /// Supplies the parts that ticks had adopted in a state, where the world lacks them. Returns whether it did.
    pub(crate) fn bring_back_parts(&mut self, input: StateReader<'_>) -> Result<bool> {
        self.tick_parts.bring_back(&self.store, input)
    }

    /// Loads a state that it wrote itself, or that has passed `check_state`.
    pub(crate) fn read(&mut self, input: StateReader<'_>, keep_commands: bool) -> Result<()> {
        self.collect_events();
        self.tick_parts.set_aside(&self.store, input)?;
        self.store.load(saved_parts(input)?, input.is_snapshot())?;
        self.clock.write()?.read_state(input.group("clock")?, &mut Losses::default())?;
        self.random = read_random(input)?;
        self.roster.running.iter_mut().for_each(|system| system.state.clear());
        for field in input.group("subsystems")?.fields() {
            let field = field?;
            if let Some(system) = self.roster.running.iter_mut().find(|system| names::same(&system.name, field.name)) {
                field.payload.clone_into(&mut system.state);
            }
        }
        self.starting.clear();
        self.starting.extend(input.texts("starting")?.map(String::from));
        // Whatever the parts raised while they were read is for the interface alone.
        self.collect_events();
        self.subscriber_events.read(input.group("events")?)?;
        if !keep_commands {
            let tick = self.clock.read().tick();
            self.commands.read(input.group("commands")?, tick)?;
        }
        self.hash = read_hash(input)?;
        self.states.read(input.group("players")?)
    }

    /// Hashes each section, and then the list of those hashes.
    pub(crate) fn take_hash(&mut self, tick: u64) -> u64 {
        let as_version_1 = matches!(&self.replay_state, ReplayState::Playing(replay, _) if replay.version == 1);
        let section = |write: &dyn Fn(&mut StateWriter<'_>)| {
            let mut hasher = Hasher::new();
            match as_version_1 {
                true => write(&mut StateWriter::to_version_1_hash(&mut hasher)),
                false => write(&mut StateWriter::to_hash(&mut hasher)),
            }
            hasher.digest()
        };
        let (hashes, parts) = (&mut self.section_hashes, self.store.read());
        let of_parts = || parts.iter().map(|(name, part)| section(&|out| out.group(name, |out| part.write_state(out))));
        // In a game of hours and days, most ticks move only the clock.
        if self.hashed_at.replace((parts.writes(), as_version_1)) == Some((parts.writes(), as_version_1)) {
            hashes.truncate(1 + parts.iter().len());
            debug_assert!(hashes[1..].iter().copied().eq(of_parts()), "a part has changed with no count of it");
        } else {
            hashes.clear();
            hashes.extend([0].into_iter().chain(of_parts()));
        }
        hashes[0] = section(&|out| self.clock.read().write_state(out));
        hashes.push(hash_bytes(bytemuck::bytes_of(&self.random.state())));
        for system in self.roster.wanting(StepKind::Hash) {
            hashes.push(section(&|out| out.values(&system.name, &system.contribution)));
        }
        self.hash = TickHash { tick, hash: hash_bytes(bytemuck::cast_slice(hashes)) };
        self.hash.hash
    }

    /// The hashes that the last hash was made of.
    pub(crate) fn section_hashes(&self) -> &[u64] {
        &self.section_hashes
    }

    /// A name for each of the `section_hashes`.
    pub(crate) fn section_names(&self) -> impl Iterator<Item = String> {
        let parts: Vec<_> =
            self.store.read().iter().map(|(name, part)| format!("the {} `{name}`", part.kind())).collect();
        let subsystems = self.roster.wanting(StepKind::Hash).map(|system| format!("the subsystem `{}`", system.name));
        std::iter::once("the clock".into()).chain(parts).chain(["the generator".into()]).chain(subsystems)
    }
}

/// The name, kind and state of each saved part.
pub(super) fn saved_parts(
    input: StateReader<'_>,
) -> Result<impl Iterator<Item = Result<(&str, &str, StateReader<'_>)>>> {
    let parts = input.group("parts")?.fields().zip(input.texts("part_kinds")?);
    Ok(parts.map(|(field, kind)| field.and_then(|field| Ok((field.name, kind, field.group()?)))))
}

fn read_random(input: StateReader<'_>) -> Result<Random> {
    let mut words = input.exactly::<u64>("random", 4)?.iter();
    Random::from_state([(); 4].map(|()| words.next().unwrap_or_default()))
        .map_err(|_| error!(Corrupt, "the saved generator is all zeros"))
}

fn read_hash(input: StateReader<'_>) -> Result<TickHash> {
    Ok(TickHash { tick: input.value("hashed_tick")?, hash: input.value("hash")? })
}
