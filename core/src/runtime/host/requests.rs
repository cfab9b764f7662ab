//! The calls that need the host's code to run. Each checks what it can at once, and queues a request.

use super::Runtime;
use crate::base::events::EventKind;
use crate::base::{Result, names};
use crate::refuse;
use crate::runtime::loading::Load;
use crate::runtime::requests::{Request, Work};
use crate::runtime::subsystem::check_name;
use crate::runtime::world::Run;
use crate::runtime::{
    RequestId, Scope, StartMode, Status, SubsystemId, SubsystemOptions, WorldId, WorldOptions, driver,
};
use crate::save::{FileKind, LONGEST_NOTE, SaveFile};

impl Runtime {
    /// The id of the request that was made last, unless it has been taken already. Its steps carry that id.
    #[inline]
    pub fn take_request_id(&mut self) -> Option<RequestId> {
        self.state.requests.latest.take()
    }

    /// Checks the dependencies, and starts the automatic global subsystems at the next safe point.
    pub fn start(&mut self) -> Result<()> {
        let state = &mut *self.state;
        if state.started {
            refuse!(WrongState, "the runtime has been started already");
        }
        state.requests.check_room()?;
        state.registry.resolve()?;
        state.started = true;
        state.requests.push(WorldId::NONE, Work::Start(state.registry.automatic(Scope::Global).collect()));
        Ok(())
    }

    /// At the next safe point, destroys the worlds, newest first, and stops the global subsystems in reverse.
    /// The subsystems stay registered, and the runtime can start again. Stopping twice does nothing.
    pub fn stop(&mut self) {
        let state = &mut *self.state;
        if !std::mem::take(&mut state.started) {
            return;
        }
        // These must not come after the stop, where they would start a global subsystem again.
        let deferred = state.worlds.iter_mut().flat_map(|world| world.deferred.drain(..));
        deferred.for_each(|(_, request)| state.requests.enqueue(request));
        for world in state.worlds.iter_mut().rev().filter(|world| !world.ending) {
            world.ending = true;
            state.requests.push(world.id, Work::DestroyWorld);
        }
        state.requests.push(WorldId::NONE, Work::StopGlobals);
    }

    /// Registers a subsystem. Once the runtime has started, its dependencies must be there already, and an
    /// automatic one starts at the next safe point; asked for by a command, after that command's tick.
    pub fn add_subsystem(&mut self, options: SubsystemOptions) -> Result<SubsystemId> {
        let state = &mut *self.state;
        state.requests.check_room()?;
        let homes = match options.scope {
            _ if !state.started || options.start != StartMode::Automatic => Vec::new(),
            Scope::Global => vec![WorldId::NONE],
            Scope::World => state.worlds.live().map(|world| world.id).collect(),
        };
        let id = state.registry.add(options, state.started)?;
        state.share_subscriptions();
        homes.into_iter().for_each(|home| self.request_change(id, home, Work::Start(vec![id])));
        Ok(id)
    }

    /// Stops a subsystem everywhere and forgets it, at the next safe point; asked for by a command, after that
    /// command's tick. Its name is free at once. Refused while another depends on it.
    pub fn remove_subsystem(&mut self, id: SubsystemId) -> Result<()> {
        self.state.registry.mark_removed(id)?;
        self.request_change(id, WorldId::NONE, Work::Remove(id));
        Ok(())
    }

    /// Starts a subsystem, and those that it needs, unless it is running. `world` is ignored for a global one.
    /// Asked for by a command or a tick, a world's subsystem starts when that tick ends, paused or not.
    pub fn start_subsystem(&mut self, id: SubsystemId, world: WorldId) -> Result<()> {
        self.state.check_started()?;
        let subsystem = self.state.registry.get(id)?;
        let (name, scope) = (subsystem.options.name.clone(), subsystem.options.scope);
        if subsystem.options.start == StartMode::Disabled || subsystem.is_removed {
            refuse!(WrongState, "`{name}` is disabled or removed, and cannot start");
        }
        if self.subsystem_status(id, world)? == Status::Running {
            return Ok(());
        }
        if scope == Scope::Global {
            self.state.requests.check_room()?;
            self.state.requests.push(WorldId::NONE, Work::Start(vec![id]));
            return Ok(());
        }
        let home = self.world_mut(world)?;
        if home.current_tick.is_none() {
            return self.request(world, Work::Start(vec![id]));
        }
        if !home.starting.contains(&name) {
            home.starting.push(name);
        }
        Ok(())
    }

    /// Creates a world, which can adopt parts at once. Its subsystems start at the next safe point.
    pub fn create_world(&mut self, options: WorldOptions) -> Result<WorldId> {
        let state = &mut *self.state;
        state.check_started()?;
        state.requests.check_room()?;
        let id = state.worlds.create(options)?;
        state.worlds[id].subscribed = state.registry.subscriptions();
        state.requests.push(id, Work::StartWorld(state.registry.automatic(Scope::World).collect()));
        Ok(id)
    }

    /// Destroys a world at the next safe point: its mode and subsystems stop, its parts end, and
    /// `WorldDestroyed` says so. Until then it can be read and changed, but not given more work.
    pub fn destroy_world(&mut self, world: WorldId) -> Result<()> {
        self.state.worlds.get_live(world)?.ending = true;
        self.state.requests.push(world, Work::DestroyWorld);
        Ok(())
    }

    /// Changes a world's game mode at the next safe point, or with `None` ends it. The old mode sees each
    /// player leave, then stops; the new one starts, then sees each join. Its name is attached to its steps.
    pub fn set_mode(&mut self, world: WorldId, name: Option<&str>) -> Result<()> {
        if let Some(name) = name {
            check_name("a game mode", name)?;
            driver::check_not_guest(self.world(world)?, "run a game mode")?;
            if self.world(world)?.client {
                refuse!(WrongState, "a game mode runs on the server alone, and this world is a client's");
            }
        }
        self.request(world, Work::SetMode(name.map(String::from)))
    }

    /// Gives a player, numbered from 1, an empty state at once. The mode hears of it at the next safe point.
    pub fn join(&mut self, world: WorldId, player: u32) -> Result<()> {
        self.state.requests.check_room()?;
        let joined = self.state.worlds.get_live(world)?;
        joined.states.add(player)?;
        joined.announce(EventKind::PLAYER_JOINED, player, 0);
        self.request(world, Work::Join(player))
    }

    /// At the next safe point, tells the mode that a player leaves, and then drops the player's state.
    pub fn leave(&mut self, world: WorldId, player: u32) -> Result<()> {
        if player == 0 {
            refuse!(InvalidArgument, "players count from 1");
        }
        self.world(world)?.state(player)?;
        self.request(world, Work::Leave(player))
    }

    /// At the next safe point, applies the commands that wait for the next tick, without running it. This
    /// is how a paused game obeys orders. They see the world as they would have at the start of that tick.
    pub fn apply_commands(&mut self, world: WorldId) -> Result<()> {
        if self.world(world)?.is_replaying() {
            refuse!(WrongState, "the world is playing a replay, which supplies the commands");
        }
        let found = self.world_mut(world)?;
        if found.side().is_some() {
            found.with_driver(|driver, world| driver.apply_commands(world)).transpose()?;
            return self.request(world, Work::Drive);
        }
        self.request(world, Work::ApplyCommands)
    }

    /// Saves a world at the next safe point. The file's bytes come attached to `Saved`.
    pub fn save(&mut self, world: WorldId, note: &[u8]) -> Result<()> {
        self.save_to(world, "", None, note)
    }

    /// As [`save`](Self::save), but of a snapshot: the way to hand in the state of a past tick for a diff.
    pub fn save_snapshot(&mut self, world: WorldId, slot: u32, note: &[u8]) -> Result<()> {
        self.save_to(world, "", Some(slot), note)
    }

    /// Saves the present or a snapshot. A path that is not empty comes back as [`step_path`](Self::step_path).
    pub fn save_to(&mut self, world: WorldId, path: &str, slot: Option<u32>, note: &[u8]) -> Result<()> {
        if let Some(slot) = slot {
            self.world_mut(world)?.snapshots.check_taken_or_requested(slot)?;
        }
        self.request(world, Work::Save { slot, note: checked_note(note)?, path: path.into() })
    }

    /// Keeps a world's state in memory at the next safe point, in place of what the slot held.
    pub fn snapshot(&mut self, world: WorldId, slot: u32) -> Result<()> {
        self.world_mut(world)?.snapshots.slot(slot)?;
        if self.request_once(world, Work::Snapshot(slot))? {
            self.state.worlds[world].snapshots.note_request(slot)?;
        }
        Ok(())
    }

    /// Rolls a world back to a snapshot at the next safe point. The waiting commands become those of then.
    pub fn restore(&mut self, world: WorldId, slot: u32) -> Result<()> {
        driver::check_not_guest(self.world(world)?, "restore a snapshot")?;
        self.world_mut(world)?.snapshots.check_taken_or_requested(slot)?;
        self.request(world, Work::Restore(slot))
    }

    /// Takes a world back to the end of a tick of its [history](crate::runtime::World::keep_history), at the next safe
    /// point. `Restored` follows, with the slot 0.
    pub fn rewind(&mut self, world: WorldId, tick: u64) -> Result<()> {
        self.world(world)?.plan_rewind(tick)?;
        self.request(world, Work::Rewind(tick))
    }

    /// Loads a save at the next safe point. A damaged file is refused at once, and so, unless other work is
    /// waiting, is one that does not fit the world. Else `Loaded` follows, or `Failed` with the world as it was.
    pub fn load(&mut self, world: WorldId, file: &[u8], accept_losses: bool) -> Result<()> {
        self.request_load(world, file, FileKind::Save, accept_losses)
    }

    /// As [`load`](Self::load), for a replay, which must have been made with the world's data. The world's ticks then
    /// take their commands from it and are checked against its hashes, until `ReplayEnded`, or `Failed` at the first
    /// desync. Either pauses the clock.
    pub fn play(&mut self, world: WorldId, file: &[u8], accept_losses: bool) -> Result<()> {
        self.request_load(world, file, FileKind::Replay, accept_losses)
    }

    /// Starts recording a replay at the next safe point, after ending any that is being recorded or played.
    pub fn record(&mut self, world: WorldId, note: &[u8]) -> Result<()> {
        self.request(world, Work::Record { note: checked_note(note)? })
    }

    /// At the next safe point, ends the recording, whose file comes attached to `Recorded`, or stops playing a
    /// replay, so that the game can be taken over from there. With neither going on it does nothing.
    pub fn end_replay(&mut self, world: WorldId) -> Result<()> {
        self.request(world, Work::EndReplay { path: String::new() })
    }

    /// As [`end_replay`](Self::end_replay), but refused unless there is a recording to end. A path that is not empty
    /// comes back as [`step_path`](Self::step_path).
    pub fn end_recording(&mut self, world: WorldId, path: &str) -> Result<()> {
        let found = self.world(world)?;
        if found.run != Run::Second && !self.state.requests.will_record(world).unwrap_or(found.status().recording) {
            refuse!(WrongState, "no replay is being recorded in the world `{}`", found.name());
        }
        self.request(world, Work::EndReplay { path: path.into() })
    }

    fn request_load(&mut self, world: WorldId, file: &[u8], kind: FileKind, accept_losses: bool) -> Result<()> {
        driver::check_load(self.world(world)?, kind == FileKind::Replay)?;
        let file = SaveFile::open(file)?;
        if file.header.kind != kind {
            refuse!(WrongType, "this is a {}, and a {} is needed", file.header.kind.name(), kind.name());
        }
        file.header.check_replay_data(self.world(world)?.knowledge().map(|known| &**known), accept_losses)?;
        let load = Load::new(self.world(world)?, &file, accept_losses)?;
        load.check_early(&self.state, world)?;
        self.request(world, Work::Load(Box::new(load)))
    }

    /// Queues work for a world that is not about to end.
    fn request(&mut self, world: WorldId, work: Work) -> Result<()> {
        self.request_once(world, work).map(drop)
    }

    /// Returns false if this is the self-test's second run, and the first has queued the work already.
    fn request_once(&mut self, world: WorldId, work: Work) -> Result<bool> {
        let state = &mut *self.state;
        if state.worlds.get_live(world)?.run == Run::Second && state.requests.find_repeated(world, &work) {
            return Ok(false);
        }
        state.requests.check_room()?;
        state.requests.push(world, work);
        Ok(true)
    }

    /// Queues the start of a new subsystem, or a removal. If a command asks for it in a pause, it is deferred to that
    /// command's tick, so that the pause changes nothing. So is a start that reuses the name of a deferred removal.
    fn request_change(&mut self, subsystem: SubsystemId, home: WorldId, work: Work) {
        let state = &mut *self.state;
        let (request, registry) = (state.requests.issue(home, work), &state.registry);
        let frees_name = |(_, deferred): &(u64, Request)| match deferred.work {
            Work::Remove(old) => names::same(registry.name(old), registry.name(subsystem)),
            _ => false,
        };
        let mut live = state.worlds.iter_mut().filter(|world| !world.ending);
        match live.find(|world| world.is_applying_early() || world.deferred.iter().any(frees_name)) {
            Some(world) => {
                let tick = world.clock().read().tick() + 1;
                world.deferred.push((tick, request));
            }
            None => state.requests.enqueue(request),
        }
    }
}

fn checked_note(note: &[u8]) -> Result<Vec<u8>> {
    if note.len() > LONGEST_NOTE {
        refuse!(LimitExceeded, "the note has {} bytes, and the limit is {LONGEST_NOTE}", note.len());
    }
    Ok(note.into())
}
