//! The kinds of event that a map queues.

use parking_lot::{Mutex, MutexGuard};

use super::Map;
use crate::base::events::{Event, EventKind, EventQueue};

/// The map was built. `after` is its number of provinces.
pub const PROVINCES_LOADED: EventKind = EventKind(1);
/// The countries were read from knowledge. `after` is their number.
pub const COUNTRIES_LOADED: EventKind = EventKind(2);
/// The provinces took their starting state from knowledge. `after` is the number with an owner.
pub const STARTING_STATE_LOADED: EventKind = EventKind(3);
/// A province has another owner.
pub const OWNER_CHANGED: EventKind = EventKind(4);
/// A province has another controller.
pub const CONTROLLER_CHANGED: EventKind = EventKind(5);
/// A province has another development.
pub const DEVELOPMENT_CHANGED: EventKind = EventKind(6);
/// A province has another terrain.
pub const TERRAIN_CHANGED: EventKind = EventKind(7);
/// A province has other flags.
pub const PROVINCE_FLAGS_CHANGED: EventKind = EventKind(8);
/// A call added a country.
pub const COUNTRY_ADDED: EventKind = EventKind(9);
/// A country has another colour, as `0xRRGGBB`.
pub const COUNTRY_COLOUR_CHANGED: EventKind = EventKind(10);
/// A country has other flags.
pub const COUNTRY_FLAGS_CHANGED: EventKind = EventKind(11);
/// An edge was opened (`after` is 1) or closed (0).
pub const EDGE_OPEN_CHANGED: EventKind = EventKind(12);
/// An edge has another length, as the bits of a fixed-point number.
pub const EDGE_LENGTH_CHANGED: EventKind = EventKind(13);

/// The queue behind a lock of its own, so that a world can empty it while the map is lent to a search.
#[derive(Debug)]
pub(super) struct LockedEvents(Mutex<EventQueue>);

impl From<EventQueue> for LockedEvents {
    fn from(queue: EventQueue) -> Self {
        Self(Mutex::new(queue))
    }
}

impl Clone for LockedEvents {
    fn clone(&self) -> Self {
        self.0.lock().clone().into()
    }
}

impl Map {
    /// What happened since the queue was last drained.
    #[inline]
    pub fn events(&mut self) -> &mut EventQueue {
        self.events.0.get_mut()
    }

    /// As [`events`](Self::events), for a map that cannot be written.
    pub fn lock_events(&self) -> MutexGuard<'_, EventQueue> {
        self.events.0.lock()
    }

    #[inline]
    pub(super) fn announce(&mut self, kind: EventKind, subject: u32, before: impl Into<i64>, after: impl Into<i64>) {
        self.events().push(Event { kind, subject, before: before.into(), after: after.into() });
    }
}
