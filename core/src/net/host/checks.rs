//! The ticks whose hashes the guests compare. The host keeps a snapshot of each until all guests have agreed, so that
//! one who desyncs can be sent that exact tick.

use std::collections::VecDeque;

use crate::runtime::World;

/// How many ticks are checked in the span of the allowed lag.
pub(super) const CHECKS_A_LAG: u64 = 64;
/// A few spare slots, since the last tick may overshoot the allowed lag.
const SLOTS: usize = CHECKS_A_LAG as usize + 4;

#[derive(Clone, Copy)]
pub(super) struct Check {
    pub tick: u64,
    pub slot: usize,
}

#[derive(Default)]
pub(super) struct Checks {
    /// Oldest first. Their snapshot slots form a ring.
    kept: VecDeque<Check>,
    next_slot: usize,
    /// The play time from which the next tick is checked.
    pub due: u64,
    /// A check whose snapshot has yet to be taken.
    pub wanted: Option<Check>,
}

impl Checks {
    pub fn want(&mut self, tick: u64) {
        self.wanted = Some(Check { tick, slot: self.next_slot });
        if self.kept.len() == SLOTS {
            self.kept.pop_front();
        }
    }

    /// Notes that its snapshot has been taken.
    pub fn keep(&mut self, check: Check) {
        self.kept.push_back(check);
        self.next_slot = (check.slot + 1) % SLOTS;
    }

    pub fn find(&self, tick: u64) -> Option<Check> {
        self.kept.iter().copied().find(|check| check.tick == tick)
    }

    /// Forgets the earlier checks, but not that of `tick`, which a desynced guest may be waiting for.
    pub fn forget_before(&mut self, tick: u64, world: &mut World) {
        self.kept.retain(|check| check.tick >= tick);
        let age = |slot| (self.next_slot + SLOTS - 1 - slot) % SLOTS;
        world.free_driver_snapshots(|slot| slot < SLOTS && age(slot) < self.kept.len());
    }
}
