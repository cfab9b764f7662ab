//! A runtime's worlds.

use std::ops::{Index, IndexMut};

use super::{Phase, World, WorldId, WorldOptions};
use crate::base::{Error, Result, names};
use crate::{error, refuse};

/// The most worlds that a runtime holds at once.
pub const MOST_WORLDS: usize = 4096;

/// The world manager. Indexing cannot fail within a procedure, since a world is removed only at a safe point.
#[derive(Default)]
pub(super) struct Worlds {
    /// In order of creation, and so of id.
    all: Vec<World>,
    issued: u32,
    /// The one that was made main, which may have gone since.
    pub main: WorldId,
}

impl Worlds {
    pub fn create(&mut self, options: WorldOptions) -> Result<WorldId> {
        if self.all.len() >= MOST_WORLDS || self.issued == u32::MAX - 1 {
            refuse!(LimitExceeded, "a runtime holds at most {MOST_WORLDS} worlds");
        }
        if self.live().any(|world| names::same(world.name(), &options.name)) {
            refuse!(AlreadyExists, "there is a world `{}` already", options.name);
        }
        self.add(|id| World::new(id, options))
    }

    /// Adds a world that is made with the next id.
    pub fn add(&mut self, make: impl FnOnce(WorldId) -> Result<World>) -> Result<WorldId> {
        self.all.push(make(WorldId(self.issued + 1))?);
        self.issued += 1;
        Ok(WorldId(self.issued))
    }

    pub fn remove(&mut self, id: WorldId) {
        self.all.retain(|world| world.id != id);
    }

    #[inline]
    pub fn find(&self, id: WorldId) -> Option<&World> {
        self.position(id).map(|index| &self.all[index])
    }

    #[inline]
    pub fn find_mut(&mut self, id: WorldId) -> Option<&mut World> {
        self.position(id).map(|index| &mut self.all[index])
    }

    #[inline]
    pub fn get(&self, id: WorldId) -> Result<&World> {
        self.find(id).ok_or_else(|| absent(id))
    }

    #[inline]
    pub fn get_mut(&mut self, id: WorldId) -> Result<&mut World> {
        self.find_mut(id).ok_or_else(|| absent(id))
    }

    /// A world that can still be given work.
    pub fn get_live(&mut self, id: WorldId) -> Result<&mut World> {
        let world = self.get_mut(id)?;
        if world.ending {
            refuse!(WrongState, "the world `{}` is being destroyed", world.name());
        }
        Ok(world)
    }

    pub fn named(&self, name: &str) -> Result<&World> {
        self.live().find(|world| names::same(world.name(), name)).ok_or_else(|| {
            error!(NotFound, "there is no world `{name}`").suggesting(name, self.live().map(World::name).collect())
        })
    }

    /// The worlds with this id or a later one.
    pub fn from(&self, id: WorldId) -> std::slice::Iter<'_, World> {
        self.all[self.all.partition_point(|world| world.id < id)..].iter()
    }

    /// The first world with this id or a later one that ticks in a phase.
    pub fn next_ticking(&self, from: WorldId, phase: Phase) -> Option<WorldId> {
        self.from(from).find(|world| world.ticks_in(phase)).map(|world| world.id)
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, World> {
        self.all.iter_mut()
    }

    /// The worlds that are not being destroyed.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &World> + Clone {
        self.all.iter().filter(|world| !world.ending)
    }

    #[inline]
    fn position(&self, id: WorldId) -> Option<usize> {
        self.all.binary_search_by_key(&id, |world| world.id).ok()
    }
}

impl Index<WorldId> for Worlds {
    type Output = World;

    #[inline]
    fn index(&self, id: WorldId) -> &World {
        self.find(id).expect("a world lasts until a safe point")
    }
}

impl IndexMut<WorldId> for Worlds {
    #[inline]
    fn index_mut(&mut self, id: WorldId) -> &mut World {
        self.find_mut(id).expect("a world lasts until a safe point")
    }
}

fn absent(id: WorldId) -> Error {
    error!(NotFound, "there is no world {}", id.0)
}
