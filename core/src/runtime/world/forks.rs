//! Forks: copies of a world that play ahead on their own.
//!
//! A dropped fork leaves its tables and caches with the world that it came from. The next fork takes them over, and
//! restores a snapshot into them, which costs what both have changed meanwhile.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{World, WorldOptions};
use crate::base::Result;
use crate::base::codec::{Snapshot, StateWriter};
use crate::refuse;
use crate::rules::Engine;
use crate::runtime::WorldId;
use crate::table::{PartHandles, Shared, Store};

/// How many dropped forks a world keeps the memory of.
const MOST_SPARES: usize = 8;

/// A copy of a world's parts, with an engine whose caches follow it.
pub(super) struct Replica {
    pub store: Store,
    pub rules: Option<Box<Engine>>,
    originals: PartHandles,
}

pub(super) type Spares = Mutex<Vec<Replica>>;

/// What a fork knows of the world that it came from.
pub(super) struct Parent {
    spares: Weak<Spares>,
    originals: PartHandles,
    /// The peer's player if that world was in a match, or else 0.
    pub player: u32,
}

impl World {
    /// The parts alone, at the cost of what has changed since the last snapshot. Unlike
    /// [`snapshot`](Self::snapshot) it leaves their events alone, so it is safe within a tick.
    pub(super) fn snapshot_parts(&self) -> Snapshot {
        let (mut snapshot, parts) = (Snapshot::default(), self.store.read());
        let out = &mut StateWriter::to_snapshot(&mut snapshot);
        out.group("parts", |out| parts.write_state(out));
        out.texts("part_kinds", parts.iter().map(|(_, part)| part.kind()));
        snapshot
    }

    /// A copy of the parts as a snapshot has them, or else as they are now.
    pub(super) fn replica(&self, past: Option<&Snapshot>) -> Result<Replica> {
        let mut spares = std::iter::from_fn(|| self.spares.lock().pop());
        let spare = spares.find(|spare| self.store.can_update(&spare.store, &spare.originals));
        let present = (spare.is_some() && past.is_none()).then(|| self.snapshot_parts());
        let mut replica = spare.unwrap_or_else(|| Replica {
            store: self.store.duplicate(),
            rules: self.rules.as_ref().map(|rules| Box::new(rules.for_copy())),
            originals: self.store.handles(),
        });
        replica.rules.iter_mut().zip(&self.rules).for_each(|(copy, rules)| copy.copy_settings(rules));
        past.or(present.as_ref()).map_or(Ok(()), |snapshot| replica.restore(snapshot)).map(|()| replica)
    }

    /// A world with this one's state and waiting commands, and no subsystems.
    pub(in crate::runtime) fn fork(&mut self, id: WorldId) -> Result<Self> {
        self.check_not_torn()?;
        let (mut clock, mut commands) = (self.clock.read().clone(), self.commands.clone());
        match self.current_tick {
            _ if !self.has_started => {
                refuse!(WrongState, "the world `{}` has not started yet; pull the runtime's steps first", self.name)
            }
            Some(open) if open.tick > clock.tick() => {
                refuse!(Busy, "a world cannot be forked while it applies a tick's commands")
            }
            Some(_) => commands.close_tick(),
            None => {}
        }
        clock.drop_waiting_ticks();
        clock.set_limit(None);
        clock.events().clear();
        let Replica { store, rules, originals } = self.replica(None)?;
        store.read().iter().for_each(|(_, part)| part.with_events(&mut |queue| queue.clear()));
        let options = WorldOptions {
            name: self.name.clone(),
            knowledge: self.knowledge.clone(),
            tick_phase: self.tick_phase,
            hash_interval: self.hash_interval,
            event_capacity: self.interface_events.capacity(),
            ..WorldOptions::default()
        };
        let mut fork = Self::assemble(id, options, Shared::new(clock), store, rules)?;
        (fork.random, fork.hash, fork.states) = (self.random.clone(), self.hash, self.states.clone());
        (fork.commands, fork.has_started) = (commands, true);
        self.with_driver(|driver, _| fork.take_waiting(driver));
        fork.parent = Some(Parent { spares: Arc::downgrade(&self.spares), originals, player: self.own_player() });
        fork.publish_to_views();
        Ok(fork)
    }

    /// Leaves an ending fork's memory with its parent, unless it was cut short in a tick or a load.
    pub(super) fn recycle(&mut self) {
        if let Some(Parent { spares, originals, .. }) = self.parent.take()
            && let Some(spares) = spares.upgrade().filter(|_| self.current_tick.is_none() && self.torn.is_none())
        {
            Replica { store: self.store.salvage(), rules: self.rules.take(), originals }.leave_in(&spares);
        }
    }
}

impl Replica {
    pub fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        self.store.load(super::state::saved_parts(snapshot.reader())?, true)
    }

    pub fn leave_in(self, spares: &Spares) {
        let mut spares = spares.lock();
        if spares.len() < MOST_SPARES {
            spares.push(self);
        }
    }
}
