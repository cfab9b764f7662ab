//! Starting and stopping subsystems.

use super::Runtime;
use super::task::{Request, Task, Work};
use crate::base::Result;
use crate::subsystem::{Scope, StartMode, Status, Step, StepKind, SubsystemId, SubsystemOptions, WorldId};
use crate::{error, refuse};

impl Runtime {
    /// Registers a subsystem. Once the runtime has started, its dependencies must be there already, and an
    /// automatic one starts at the next safe point.
    pub fn add_subsystem(&mut self, options: SubsystemOptions) -> Result<SubsystemId> {
        self.check_room()?;
        let (scope, starts) = (options.scope, self.started && options.start == StartMode::Automatic);
        let id = self.registry.add(options, self.started)?;
        self.share_subscriptions();
        match scope {
            Scope::Global if starts => self.requests.push_back(Request::Start(WorldId::NONE, vec![id])),
            Scope::World if starts => {
                self.requests.extend(self.worlds.all_lasting().map(|slot| Request::Start(slot.id, vec![id])));
            }
            _ => {}
        }
        Ok(id)
    }

    /// Stops a subsystem everywhere and forgets it, at the next safe point. Its name is free at once.
    /// Refused while another depends on it.
    pub fn remove_subsystem(&mut self, id: SubsystemId) -> Result<()> {
        self.registry.release(id)?;
        self.requests.push_back(Request::Remove(id));
        Ok(())
    }

    /// Starts a subsystem, and those that it needs, unless it is running. `world` is ignored for a global one.
    /// Asked for by a command or a tick, a world's subsystem starts when that tick ends, paused or not.
    pub fn start_subsystem(&mut self, id: SubsystemId, world: WorldId) -> Result<()> {
        self.check_started()?;
        let subsystem = self.registry.get(id)?;
        let name = &subsystem.options.name;
        if subsystem.options.start == StartMode::Disabled || subsystem.leaving {
            refuse!(WrongState, "`{name}` is disabled or removed, and cannot start");
        }
        if self.subsystem_status(id, world)? == Status::Running {
            return Ok(());
        }
        if subsystem.options.scope == Scope::Global {
            self.check_room()?;
            self.requests.push_back(Request::Start(WorldId::NONE, vec![id]));
            return Ok(());
        }
        let home = &mut self.worlds.get_mut(world)?.world;
        if home.tick_under_way.is_none() {
            return self.request(world, Request::Start(world, vec![id]));
        }
        if !home.starting.contains(name) {
            home.starting.push(name.clone());
        }
        Ok(())
    }

    /// How a subsystem stands. `world` is ignored for a global one.
    pub fn subsystem_status(&self, id: SubsystemId, world: WorldId) -> Result<Status> {
        let options = &self.registry.get(id)?.options;
        if options.scope == Scope::World && world == WorldId::NONE {
            refuse!(InvalidArgument, "`{}` is per world, so a world must be given", options.name);
        }
        Ok(self.roster(self.home(id, world))?.status(id))
    }

    /// Checks the dependencies, and starts the automatic global subsystems at the next safe point.
    pub fn start(&mut self) -> Result<()> {
        if self.started {
            refuse!(WrongState, "the runtime has been started already");
        }
        self.check_room()?;
        self.registry.resolve()?;
        self.started = true;
        self.requests.push_back(Request::Start(WorldId::NONE, self.registry.automatic(Scope::Global).collect()));
        Ok(())
    }

    /// At the next safe point, destroys the worlds, newest first, and stops the global subsystems in reverse.
    /// The subsystems stay registered, and the runtime can start again. Stopping twice does nothing.
    pub fn stop(&mut self) {
        if !std::mem::take(&mut self.started) {
            return;
        }
        for slot in self.worlds.all_mut().rev().filter(|slot| !slot.ending) {
            slot.ending = true;
            self.requests.push_back(Request::Destroy(slot.id));
        }
        self.requests.push_back(Request::StopGlobals);
    }

    pub(super) fn begin_start(&mut self, world: WorldId, wanted: &[SubsystemId]) -> Result<()> {
        self.roster(world)?;
        let tasks: Vec<_> = (self.registry.with_needs(wanted.iter().copied()).into_iter())
            .map(|id| (self.home(id, world), id))
            // A failed global is tried again only by name. A world's always is, since no save holds that it failed.
            .filter(|(_, id)| self.globals.status(*id) != Status::Failed || wanted.contains(id))
            .map(|(home, id)| Task(home, Work::Initialize(id)))
            .collect();
        self.schedule(tasks);
        Ok(())
    }

    pub(super) fn start_wanted(&mut self, world: WorldId) -> Result<()> {
        let names = std::mem::take(&mut self.world_mut(world)?.starting);
        let wanted: Vec<_> = names.iter().filter_map(|name| self.registry.startable(name)).collect();
        self.begin_start(world, &wanted)
    }

    pub(super) fn stop_all(&mut self, world: WorldId) -> Result<()> {
        let running = self.roster_mut(world)?.forget_failures().iter().rev();
        let works: Vec<_> = running.map(|instance| Work::Deinitialize(instance.id)).collect();
        self.schedule_in(world, works);
        Ok(())
    }

    pub(super) fn begin_removal(&mut self, id: SubsystemId) -> Result<()> {
        self.registry.get(id)?;
        let homes = self.worlds.from(WorldId::NONE).rev().map(|slot| slot.id).chain([WorldId::NONE]);
        let stops: Vec<_> = homes.map(|world| Task(world, Work::Deinitialize(id))).collect();
        self.schedule(stops.into_iter().chain([Task(WorldId::NONE, Work::Forget(id))]));
        Ok(())
    }

    pub(super) fn forget(&mut self, id: SubsystemId) {
        self.registry.forget(id);
        self.share_subscriptions();
    }

    pub(super) fn initialize(&mut self, world: WorldId, id: SubsystemId) -> Result<Option<Step>> {
        let subsystem = self.registry.get(id)?;
        if subsystem.leaving || self.status_at(world, id) == Status::Running {
            return Ok(None);
        }
        let step = Step { subsystem: id, ..self.step(StepKind::Initialize, world) };
        let is_down = |needed: &&SubsystemId| self.status_at(self.home(**needed, world), **needed) != Status::Running;
        if let Some(&needed) = subsystem.needs.iter().find(is_down) {
            let (name, needed) = (self.registry.name(id), self.registry.name(needed));
            let cause = error!(HostFailed, "`{name}` cannot start, since `{needed}` is not running");
            self.conclude_initialize(step, false);
            self.report(step, cause);
            return Ok(None);
        }
        if id == SubsystemId::WORLD_MANAGER {
            self.conclude_initialize(step, true);
            return Ok(None);
        }
        if let Some(slot) = self.worlds.find_mut(world) {
            slot.world.initializing = id;
        }
        Ok(Some(self.bare(step)))
    }

    pub(super) fn conclude_initialize(&mut self, Step { world, subsystem, .. }: Step, succeeded: bool) {
        let roster = match self.worlds.find_mut(world) {
            Some(slot) => {
                slot.world.initializing = SubsystemId::NONE;
                if !succeeded {
                    slot.world.end_parts_of(subsystem);
                }
                &mut slot.world.roster
            }
            None => &mut self.globals,
        };
        if succeeded { roster.enter(subsystem, &self.registry) } else { roster.fail(subsystem) }
    }

    pub(super) fn deinitialize(&mut self, world: WorldId, id: SubsystemId) -> Result<Option<Step>> {
        if id == SubsystemId::WORLD_MANAGER || self.status_at(world, id) != Status::Running {
            self.roster_mut(world)?.leave(id);
            return Ok(None);
        }
        Ok(Some(self.bare(Step { subsystem: id, ..self.step(StepKind::Deinitialize, world) })))
    }

    pub(super) fn conclude_deinitialize(&mut self, step: Step) {
        if let Ok(roster) = self.roster_mut(step.world) {
            roster.leave(step.subsystem);
        }
    }

    fn status_at(&self, home: WorldId, id: SubsystemId) -> Status {
        self.roster(home).map_or(Status::Stopped, |roster| roster.status(id))
    }

    fn share_subscriptions(&mut self) {
        self.worlds.all_mut().for_each(|slot| slot.world.subscribed = self.registry.subscriptions());
    }
}
