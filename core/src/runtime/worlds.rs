//! The world manager.

use super::Runtime;
use super::capture::Snapshot;
use super::modes::Mode;
use super::tape::Tape;
use super::task::{Request, Work};
use super::tick::SelfTest;
use crate::base::{Error, Result, names};
use crate::save::Replay;
use crate::subsystem::{Scope, Step, StepKind, WorldId};
use crate::world::{World, WorldOptions};
use crate::{error, refuse};

/// The most worlds that a runtime holds at once.
pub const MOST_WORLDS: usize = 4096;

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
    /// The first tick at which the self-test or a replay found a desync since the last load.
    pub first_desync: Option<u64>,
}

/// A world, and what the runtime keeps for it.
pub(super) struct Slot {
    pub id: WorldId,
    pub world: World,
    pub ending: bool,
    pub mode: Mode,
    /// By slot, less one.
    pub snapshots: Vec<Option<Snapshot>>,
    pub tape: Option<Tape>,
    /// The replay that has been played to its end or to a desync, until another tape comes.
    pub played: Option<Box<Replay>>,
    pub self_test: SelfTest,
    pub first_desync: Option<u64>,
    /// Ticks that the open pass has yet to order from the clock.
    pub ordered: u64,
}

#[derive(Default)]
pub(super) struct Worlds {
    /// In order of creation, and so of id.
    slots: Vec<Slot>,
    issued: u32,
    main: WorldId,
}

impl Worlds {
    #[inline]
    pub fn find_mut(&mut self, id: WorldId) -> Option<&mut Slot> {
        self.index(id).map(|index| &mut self.slots[index])
    }

    #[inline]
    pub fn get(&self, id: WorldId) -> Result<&Slot> {
        self.index(id).map(|index| &self.slots[index]).ok_or_else(|| absent(id))
    }

    #[inline]
    pub fn get_mut(&mut self, id: WorldId) -> Result<&mut Slot> {
        self.find_mut(id).ok_or_else(|| absent(id))
    }

    /// A world that can still be given work.
    pub fn lasting(&self, id: WorldId) -> Result<&Slot> {
        let slot = self.get(id)?;
        if slot.ending {
            refuse!(WrongState, "the world `{}` is being destroyed", slot.world.name());
        }
        Ok(slot)
    }

    /// The worlds with this id or a later one.
    pub fn from(&self, id: WorldId) -> std::slice::Iter<'_, Slot> {
        self.slots[self.slots.partition_point(|slot| slot.id < id)..].iter()
    }

    pub fn all_mut(&mut self) -> std::slice::IterMut<'_, Slot> {
        self.slots.iter_mut()
    }

    pub fn all_lasting(&self) -> impl DoubleEndedIterator<Item = &Slot> + Clone {
        self.slots.iter().filter(|slot| !slot.ending)
    }

    #[inline]
    fn index(&self, id: WorldId) -> Option<usize> {
        self.slots.binary_search_by_key(&id, |slot| slot.id).ok()
    }
}

impl Runtime {
    /// Creates a world, which can adopt parts at once. Its subsystems start at the next safe point.
    pub fn create_world(&mut self, options: WorldOptions) -> Result<WorldId> {
        self.check_started()?;
        self.check_room()?;
        if self.worlds.slots.len() >= MOST_WORLDS || self.worlds.issued == u32::MAX - 1 {
            refuse!(LimitExceeded, "a runtime holds at most {MOST_WORLDS} worlds");
        }
        if self.worlds.all_lasting().any(|slot| names::same(slot.world.name(), &options.name)) {
            refuse!(AlreadyExists, "there is a world `{}` already", options.name);
        }
        let mut world = World::new(options)?;
        world.subscribed = self.registry.subscriptions();
        self.worlds.issued += 1;
        let id = WorldId(self.worlds.issued);
        self.worlds.slots.push(Slot {
            id,
            world,
            ending: false,
            mode: Mode::default(),
            snapshots: Vec::new(),
            tape: None,
            played: None,
            self_test: SelfTest::default(),
            first_desync: None,
            ordered: 0,
        });
        self.requests.push_back(Request::Start(id, self.registry.automatic(Scope::World).collect()));
        Ok(id)
    }

    /// Destroys a world at the next safe point: its mode and subsystems stop, its parts end, and
    /// `WorldDestroyed` says so. Until then it can be read and changed, but not given more work.
    pub fn destroy_world(&mut self, world: WorldId) -> Result<()> {
        self.worlds.lasting(world)?;
        self.worlds.get_mut(world)?.ending = true;
        self.requests.push_back(Request::Destroy(world));
        Ok(())
    }

    /// A world.
    #[inline]
    pub fn world(&self, world: WorldId) -> Result<&World> {
        Ok(&self.worlds.get(world)?.world)
    }

    /// A world, to change.
    #[inline]
    pub fn world_mut(&mut self, world: WorldId) -> Result<&mut World> {
        Ok(&mut self.worlds.get_mut(world)?.world)
    }

    /// What is going on in a world.
    pub fn world_status(&self, world: WorldId) -> Result<WorldStatus<'_>> {
        let slot = self.worlds.get(world)?;
        Ok(WorldStatus {
            mode: slot.mode.running.as_deref(),
            recording: matches!(slot.tape, Some(Tape::Recording(_))),
            replaying: slot.world.replaying,
            ending: slot.ending,
            first_desync: slot.first_desync,
        })
    }

    /// The worlds that are not being destroyed, oldest first. They tick and get phases in this order.
    pub fn worlds(&self) -> impl Iterator<Item = WorldId> + Clone {
        self.worlds.all_lasting().map(|slot| slot.id)
    }

    /// The world of that name.
    pub fn find_world(&self, name: &str) -> Result<WorldId> {
        let found = self.worlds.all_lasting().find(|slot| names::same(slot.world.name(), name));
        found.map(|slot| slot.id).ok_or_else(|| {
            let names = self.worlds.all_lasting().map(|slot| slot.world.name());
            error!(NotFound, "there is no world `{name}`").suggesting(name, names.collect())
        })
    }

    /// The world that was made main, or else the oldest.
    pub fn main_world(&self) -> Option<WorldId> {
        self.worlds().find(|&id| id == self.worlds.main).or_else(|| self.worlds().next())
    }

    /// Makes a world the main one.
    pub fn set_main_world(&mut self, world: WorldId) -> Result<()> {
        self.worlds.main = self.worlds.lasting(world)?.id;
        Ok(())
    }

    pub(super) fn begin_destruction(&mut self, world: WorldId) -> Result<()> {
        // Each of these goes ahead of the one before.
        self.schedule_in(world, [Work::DropWorld]);
        self.stop_all(world)?;
        self.begin_mode_change(world, None)?;
        self.schedule_in(world, [Work::EndTape]);
        Ok(())
    }

    pub(super) fn drop_world(&mut self, world: WorldId) -> Step {
        let step = self.step(StepKind::WorldDestroyed, world);
        self.worlds.slots.retain(|slot| slot.id != world);
        self.bare(step)
    }
}

fn absent(id: WorldId) -> Error {
    error!(NotFound, "there is no world {}", id.0)
}
