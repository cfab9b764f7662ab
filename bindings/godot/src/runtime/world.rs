use std::rc::{Rc, Weak};

use godot::prelude::*;
use keel_core::base::events::{Event, EventKind};
use keel_core::base::{Result, names};
use keel_core::error;
use keel_core::runtime::{Runtime, World, WorldId, WorldStatus};
use keel_core::table::{Table, TableRef};

use super::KeelRuntime;
use super::command::KeelCommand;
use super::host::Host;
use super::subsystem::KeelSubsystem;
use super::view::wrap_part;
use crate::bridge::{Answer, Any, narrow, refusal, text};
use crate::enums::subsystem::Status;
use crate::fsm::KeelPopulation;
use crate::grid::KeelGrid;
use crate::knowledge::KeelKnowledge;
use crate::map::KeelMap;
use crate::maths::KeelRandom;
use crate::rules::use_translation_server;
use crate::table::{Context, KeelTable};
use crate::time::KeelClock;

/// A world of a runtime, either of which may be gone.
#[derive(Clone)]
pub struct WorldRef {
    pub(super) host: Weak<Host>,
    pub(super) id: WorldId,
}

impl WorldRef {
    pub(super) fn host(&self) -> Result<Rc<Host>> {
        let host = self.host.upgrade().filter(|host| host.runtime.borrow().world(self.id).is_ok());
        host.ok_or_else(|| error!(WrongState, "this world has been destroyed"))
    }

    /// `work` must run no script.
    pub fn with<T>(&self, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        work(self.host()?.runtime.borrow_mut().world_mut(self.id)?)
    }

    pub(super) fn status<T>(&self, read: impl FnOnce(WorldStatus<'_>) -> T) -> Answer<T> {
        Ok(read(self.host()?.runtime.borrow().world_status(self.id)?))
    }
}

/// One simulation: a clock, a generator, adopted parts, commands and players that tick, save and hash together.
///
/// If its knowledge has `.rules` files, it runs them, and `find_part` gives their tables by name.
///
/// [KeelRuntime] creates worlds, and has their signals. A call that needs subsystems to run, such as `save`, `load`
/// or `destroy`, is done before it returns. From inside a subsystem or one of the runtime's signals it is done at the
/// end of the tick or the phase instead, and the signals tell how it went.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelWorld {
    /// Its name, which is unique in the runtime.
    #[var(no_set)]
    pub(super) name: GString,
    /// The knowledge that it was created with or last reloaded with, or null.
    #[var(no_set)]
    pub(super) knowledge: Option<Gd<KeelKnowledge>>,
    /// Its clock, to read, pause and pace.
    #[var(no_set)]
    pub(super) clock: Option<Gd<KeelClock>>,
    /// Its generator, which is saved and hashed. A deterministic game draws from it only in ticks.
    #[var(no_set)]
    random: Option<Gd<KeelRandom>>,
    /// The first [KeelMap] that it adopted, or null.
    #[var(get, no_set)]
    map: PhantomVar<Option<Gd<KeelMap>>>,
    /// Whether it gets phases and time.
    #[var(get = is_active, set)]
    active: PhantomVar<bool>,
    /// Whether every tick is run, rewound and run again, to find state that is not saved or not deterministic.
    #[var(get = is_self_testing, set)]
    self_test: PhantomVar<bool>,
    pub world: WorldRef,
    pub buffers: crate::rules::Buffers,
    /// A fork owns its runtime.
    pub(super) own_host: Option<Rc<Host>>,
}

impl KeelWorld {
    pub(super) fn wrap(world: WorldRef, knowledge: Option<Gd<KeelKnowledge>>) -> Result<Gd<Self>> {
        let (name, clock) = world.with(|world| Ok((text(world.name()), world.clock().clone())))?;
        world.with(use_translation_server)?;
        let (clock, random) = (Some(KeelClock::wrap(clock)), Some(KeelRandom::of_world(world.clone())));
        let (map, active, self_test) = Default::default();
        Ok(Gd::from_object(Self {
            name,
            knowledge,
            clock,
            random,
            map,
            active,
            self_test,
            world,
            buffers: Default::default(),
            own_host: None,
        }))
    }

    /// The host and the id, with no bind left, for a call that runs scripts.
    pub(super) fn place(this: &Gd<Self>) -> Result<(Rc<Host>, WorldId)> {
        let world = &this.bind().world;
        Ok((world.host()?, world.id))
    }

    pub(super) fn request(this: &Gd<Self>, ask: impl FnOnce(&mut Runtime, WorldId) -> Result<()>) -> Answer {
        let (host, id) = Self::place(this)?;
        Ok(host.request(|runtime| ask(runtime, id))?)
    }

    fn context(&self) -> Result<Context> {
        self.world.with(|world| Ok(Context::of(world).in_world(&self.world)))
    }

    /// Makes the tables that scripts hold look their columns up again.
    pub(super) fn refresh_tables(&self) -> Result<()> {
        let (context, host) = (self.context()?, self.world.host()?);
        let records = host.worlds.borrow();
        let parts = records.get(&self.world.id.0).into_iter().flat_map(|record| &record.parts);
        parts.for_each(|(_, part)| context.give_to(&part.to_variant()));
        Ok(())
    }

    fn remember(&self, name: &str, part: Gd<RefCounted>) -> Result<()> {
        self.world.host()?.record(self.world.id, |record| {
            let ended: Vec<_> = record.parts.extract_if(.., |old| names::same(&old.0, name)).collect();
            record.parts.push((name.into(), part));
            ended
        });
        Ok(())
    }

    /// The first answer for an adopted part. Those of a subsystem that then failed to start are passed over.
    fn first_part<T>(&self, find: impl Fn(&str, &Gd<RefCounted>) -> Option<T>) -> Result<Option<T>> {
        let host = self.world.host()?;
        let (runtime, records) = (host.runtime.borrow(), host.worlds.borrow());
        let world = runtime.world(self.world.id)?;
        let mut parts = records.get(&self.world.id.0).into_iter().flat_map(|record| &record.parts);
        Ok(parts.find_map(|(name, part)| find(name, part).filter(|_| world.has_part(name))))
    }
}

#[godot_api]
impl KeelWorld {
    /// Makes a [KeelTable], [KeelMap], [KeelGrid] or [KeelPopulation] save, hash and roll back with this world, and end
    /// with it. One that a tick or a command adopts goes away when a load or a rollback returns to before it.
    #[func]
    pub fn adopt(&self, name: StringName, part: Any) -> Answer {
        let (name, context) = (name.to_string(), self.context()?);
        context.admit(&part.0)?;
        self.world.with(|world| {
            if let Ok(table) = part.0.try_to::<Gd<KeelTable>>() {
                world.adopt(&name, table.bind().table()?.own()?)
            } else if let Ok(map) = part.0.try_to::<Gd<KeelMap>>() {
                world.adopt(&name, map.bind().part()?)
            } else if let Ok(grid) = part.0.try_to::<Gd<KeelGrid>>() {
                world.adopt(&name, grid.bind().part()?)
            } else if let Ok(population) = part.0.try_to::<Gd<KeelPopulation>>() {
                world.adopt(&name, population.bind().part()?)
            } else {
                Err(part.mismatch("a part", "a KeelTable, a KeelMap, a KeelGrid or a KeelPopulation"))
            }
        })?;
        context.give_to(&part.0);
        Ok(self.remember(&name, part.0.to())?)
    }

    /// The part that was adopted under a name, or null.
    #[func]
    fn find_part(&self, name: StringName) -> Answer<Option<Gd<RefCounted>>> {
        let wanted = name.to_string();
        let known = self.first_part(|name, part| names::same(name, &wanted).then(|| part.clone()))?;
        if known.is_none() && self.own_host.is_some() {
            let (part, context) = (self.world.with(|world| wrap_part(world.store(), &wanted))?, self.context()?);
            part.iter().for_each(|part| context.give_to(&part.to_variant()));
            part.iter().try_for_each(|part| self.remember(&wanted, part.clone()))?;
            return Ok(part);
        }
        let Ok(table) = self.world.with(|world| world.part::<Table>(&wanted)) else { return Ok(known) };
        let wrapped = known.and_then(|known| known.try_cast::<KeelTable>().ok());
        if let Some(wrapped) = wrapped.filter(|wrapped| wrapped.bind().table().is_ok()) {
            return Ok(Some(wrapped.upcast()));
        }
        // A tick adopted this table, and a load has made it anew.
        let made = KeelTable::wrap(TableRef::new(table)).upcast::<RefCounted>();
        self.context()?.give_to(&made.to_variant());
        self.remember(&wanted, made.clone())?;
        Ok(Some(made))
    }

    /// This world's instance of a subsystem, or the global one, by name or by script. Null unless it is running.
    #[func]
    fn get_subsystem(&self, subsystem: Any) -> Answer<Option<Gd<KeelSubsystem>>> {
        let host = self.world.host()?;
        Ok(host.instance(self.world.id, host.subsystem_id(&subsystem)?))
    }

    /// How a subsystem stands in this world.
    #[func]
    fn get_subsystem_status(&self, subsystem: Any) -> Answer<Status> {
        let host = self.world.host()?;
        let status = host.runtime.borrow().subsystem_status(host.subsystem_id(&subsystem)?, self.world.id)?;
        Ok(Status::of(status))
    }

    /// Starts a subsystem, and those that it needs, unless it is running.
    #[func(gd_self)]
    fn start_subsystem(this: Gd<Self>, subsystem: Any) -> Answer {
        let subsystem = Self::place(&this)?.0.subsystem_id(&subsystem)?;
        Self::request(&this, |runtime, id| runtime.start_subsystem(subsystem, id))
    }

    /// Runs so many ticks now, paused or not, as far as the clock's `limit` allows.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, #[opt(default = 1)] ticks: i64) -> Answer {
        let (host, id) = Self::place(&this)?;
        Ok(host.pass(|runtime| runtime.begin_ticks(id, narrow(ticks, "a count of ticks")?))?)
    }

    /// Queues a command, and returns it with its stamp. A `tick` or `sequence` of 0 asks for the next one. Commands
    /// apply in the order of tick, player and sequence, whatever order they came in; one for a past tick is refused.
    /// In a [KeelMatch] it goes to every peer, and a `player` of 0 is this peer's.
    #[func]
    fn submit_command(
        &self,
        kind: i64,
        #[opt(default = &PackedByteArray::new())] payload: PackedByteArray,
        #[opt(default = 0)] player: i64,
        #[opt(default = 0)] tick: i64,
        #[opt(default = 0)] sequence: i64,
    ) -> Answer<Gd<KeelCommand>> {
        let (stamp, kind) = (KeelCommand::stamp(player, tick, sequence)?, narrow(kind, "a kind of command")?);
        let stamp = self.world.with(|world| world.submit(stamp, kind, payload.as_slice()))?;
        Ok(KeelCommand::wrap(stamp, kind, payload))
    }

    /// Applies the commands that wait for the next tick, without running it: how a paused game obeys orders.
    #[func(gd_self)]
    fn apply_commands(this: Gd<Self>) -> Answer {
        Self::request(&this, Runtime::apply_commands)
    }

    /// How many commands wait.
    #[func]
    fn get_waiting_command_count(&self) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.waiting_commands() as i64))?)
    }

    /// Raises an event of the game's own, with a kind from `KeelEvent.FIRST_OF_GAME` on. Subscribers hear it at the end
    /// of the tick under way or the next, and `KeelRuntime.event_raised` at the end of the tick or the phase.
    #[func]
    fn raise_event(
        &self,
        kind: i64,
        #[opt(default = 0)] subject: i64,
        #[opt(default = 0)] before: i64,
        #[opt(default = 0)] after: i64,
        #[opt(default = &PackedByteArray::new())] payload: PackedByteArray,
    ) -> Answer {
        let event = Event {
            kind: EventKind(narrow(kind, "a kind of event")?),
            subject: narrow(subject, "a subject")?,
            before,
            after,
        };
        Ok(self.world.with(|world| world.emit(event, payload.as_slice()))?)
    }

    /// The hash at the end of the last hashed tick, or 0 before the first. `Keel.format_hash` prints it.
    #[func]
    fn get_hash(&self) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.hash().hash as i64))?)
    }

    /// The tick that `get_hash` is of.
    #[func]
    fn get_hash_tick(&self) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.hash().tick as i64))?)
    }

    /// Whether the self-test or a rollback is running a tick again, so that sounds and the like should be left out.
    #[func]
    fn is_repeating(&self) -> Answer<bool> {
        Ok(self.world.host()?.repeating.get())
    }

    /// The node that runs it and has its signals, or null once it has been destroyed.
    #[func]
    fn get_runtime(&self) -> Option<Gd<KeelRuntime>> {
        self.world.host().ok()?.node()
    }

    /// Makes this the runtime's main world.
    #[func]
    fn make_main(&self) -> Answer {
        Ok(self.world.host()?.runtime.borrow_mut().set_main_world(self.world.id)?)
    }

    /// Stops its mode and its subsystems, and ends its parts.
    #[func(gd_self)]
    fn destroy(this: Gd<Self>) -> Answer {
        Self::request(&this, Runtime::destroy_world)
    }

    /// Whether it has not been destroyed.
    #[func]
    fn is_alive(&self) -> bool {
        self.world.host().is_ok()
    }

    #[func]
    pub fn get_map(&self) -> Option<Gd<KeelMap>> {
        if self.own_host.is_some() {
            let name = self.world.with(|world| {
                Ok(world
                    .store()
                    .read()
                    .iter()
                    .find(|(_, part)| part.kind() == "map")
                    .map(|(name, _)| StringName::from(name)))
            });
            return self.find_part(name.ok()??).ok()??.try_cast().ok();
        }
        self.first_part(|_, part| part.clone().try_cast().ok()).ok()?
    }

    #[func]
    fn is_active(&self) -> bool {
        self.world.with(|world| Ok(world.active)).unwrap_or(false)
    }

    #[func]
    fn set_active(&mut self, active: bool) {
        _ = refusal::note(self.world.with(|world| Ok(std::mem::replace(&mut world.active, active))));
    }

    #[func]
    fn is_self_testing(&self) -> bool {
        self.world.with(|world| Ok(world.is_self_testing())).unwrap_or(false)
    }

    #[func]
    fn set_self_test(&mut self, enabled: bool) {
        _ = refusal::note(self.world.with(|world| {
            world.set_self_test(enabled);
            Ok(())
        }));
    }
}
