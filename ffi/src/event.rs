//! The record of one event, which maps, clocks and worlds all drain into.

use keel_core::base::events::{Event, EventQueue};

use crate::abi::{Out, OutStructs, Outcome, growable};

/// It has happened, and comes for the first time.
pub const KEEL_CERTAINTY_CERTAIN: u32 = 0;
/// It comes for the first time, from a tick that may yet be rolled back.
pub const KEEL_CERTAINTY_PREDICTED: u32 = 1;
/// It came before as predicted, and has happened. It comes again only if the match reports outcomes.
pub const KEEL_CERTAINTY_CONFIRMED: u32 = 2;
/// It came before as predicted, and has not happened. It comes again only if the match reports outcomes.
pub const KEEL_CERTAINTY_CANCELLED: u32 = 3;

/// One thing that happened. Each `KEEL_EVENT_*` says what its numbers mean; skip unknown kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KeelEvent {
    /// `sizeof(KeelEvent)`.
    pub struct_size: u32,
    /// A `KEEL_EVENT_*`, or a kind that the game has defined.
    pub kind: u32,
    /// The id of what it happened to.
    pub subject: u32,
    /// The bytes of payload that the game attached to an event of its own.
    pub payload_size: u32,
    /// The world's tick at the time; zero for a part that works alone.
    pub tick: u64,
    /// The value before.
    pub before: i64,
    /// The value after.
    pub after: i64,
    /// A `KEEL_CERTAINTY_*`, which is zero but for a guest of a rollback match.
    pub certainty: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(KeelEvent);

impl From<Event> for KeelEvent {
    fn from(Event { kind, subject, before, after }: Event) -> Self {
        Self { kind: kind.0, subject, before, after, ..Self::default() }
    }
}

/// The body of a `keel_*_drain_events(handle, events, capacity, stride, count, dropped)`: takes as
/// many events as fit, and reports how many the queue had no room for since the last drain.
pub(crate) unsafe fn drain_events<E: Into<KeelEvent>>(
    queue: &mut EventQueue<E>,
    events: *mut KeelEvent,
    capacity: usize,
    stride: usize,
    count: *mut usize,
    dropped: *mut u64,
) -> Outcome {
    Out::new(count, "count")?;
    let events = OutStructs::new(events, capacity, stride, count, "events")?;
    events.set_from(queue.drain(capacity).map(Into::into))?;
    if dropped.is_null() { Ok(()) } else { Out::optional(dropped).set(queue.take_dropped()) }
}
