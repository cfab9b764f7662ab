//! A world's events, on their way to subscribers and to the interface.

use super::Certainty;
use crate::base::codec::{StateReader, StateWriter};
use crate::base::events::{Event, EventKind};
use crate::base::{BeingId, Result};
use crate::refuse;
use crate::rules::{Value, is_of_rules};
use crate::save::{read_packed, write_packed};

/// The most events that subscribers hear in one tick, and the most that can wait for the interface.
pub const MOST_EVENTS: usize = 1 << 20;
/// The most bytes of payload that either of those queues holds.
pub const MOST_EVENT_BYTES: usize = 1 << 28;

impl EventKind {
    /// A save was written, or read by a host that keeps files itself.
    pub const GAME_SAVED: Self = Self(0x120);
    /// A save or the start of a replay was loaded. `after` counts the accepted losses.
    pub const GAME_LOADED: Self = Self(0x121);
    /// The snapshot in slot `subject` was restored.
    pub const GAME_RESTORED: Self = Self(0x122);
    /// Player `subject` joined.
    pub const PLAYER_JOINED: Self = Self(0x123);
    /// Player `subject` left.
    pub const PLAYER_LEFT: Self = Self(0x124);
}

/// An event as the interface drains it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldEvent<'a> {
    /// What happened.
    pub event: Event,
    /// The tick that it happened in, or the last one before it.
    pub tick: u64,
    /// What the game attached.
    pub payload: &'a [u8],
    /// Whether it may yet be rolled back.
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    event: Event,
    tick: u64,
    start: usize,
    end: usize,
    certainty: Certainty,
}

/// A bounded queue of events with payloads, which counts what it had no room for.
#[derive(Clone, Debug)]
pub(crate) struct EventLog {
    entries: Vec<Entry>,
    payloads: Vec<u8>,
    /// How many entries have been read.
    head: usize,
    capacity: usize,
    pub dropped: u64,
}

impl EventLog {
    pub fn new(capacity: usize) -> Self {
        // Room for the rare tick that begins a year, so that it does not allocate mid-game.
        Self { entries: Vec::with_capacity(capacity.min(64)), payloads: Vec::new(), head: 0, capacity, dropped: 0 }
    }

    pub fn len(&self) -> usize {
        self.entries.len() - self.head
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn push(&mut self, event: Event, tick: u64, payload: &[u8]) {
        self.add(WorldEvent { event, tick, payload, certainty: Certainty::Certain });
    }

    fn add(&mut self, WorldEvent { event, tick, payload, certainty }: WorldEvent<'_>) {
        // Entries that were read count until `compact`, which bounds a chain of events that raise events.
        if self.entries.len() >= self.capacity || self.payloads.len() + payload.len() > MOST_EVENT_BYTES {
            self.dropped += 1;
            return;
        }
        let start = self.payloads.len();
        self.payloads.extend_from_slice(payload);
        self.entries.push(Entry { event, tick, start, end: self.payloads.len(), certainty });
    }

    pub fn front(&self) -> Option<WorldEvent<'_>> {
        self.entries.get(self.head).map(|entry| self.view(entry))
    }

    pub fn pop(&mut self) {
        self.head += 1;
    }

    pub fn take(&mut self, most: usize, most_bytes: usize) -> impl ExactSizeIterator<Item = WorldEvent<'_>> {
        let waiting = &self.entries[self.head..];
        let count = waiting.partition_point(|entry| entry.end - waiting[0].start <= most_bytes).min(most);
        self.head += count;
        waiting[..count].iter().map(|entry| self.view(entry))
    }

    /// Frees the room of the entries that were read.
    pub fn compact(&mut self) {
        let Some(freed) = self.entries.drain(..std::mem::take(&mut self.head)).next_back().map(|last| last.end) else {
            return;
        };
        self.payloads.drain(..freed);
        for entry in &mut self.entries {
            (entry.start, entry.end) = (entry.start - freed, entry.end - freed);
        }
    }

    /// Queues an event, and compacts first if the queue is full or at least half read.
    pub fn offer(&mut self, event: WorldEvent<'_>) {
        let full = self.entries.len() >= self.capacity || self.payloads.len() + event.payload.len() > MOST_EVENT_BYTES;
        if full || self.head >= self.len() {
            self.compact();
        }
        self.add(event);
    }

    /// Gives other ids to the beings in the waiting events of rules.
    pub fn map_beings(&mut self, mut new_id: impl FnMut(BeingId) -> BeingId) {
        for entry in self.entries[self.head..].iter_mut().filter(|entry| is_of_rules(entry.event.kind)) {
            let (payload, mut bytes) = (&mut self.payloads[entry.start..entry.end], Vec::new());
            let Ok(Value::List(mut arguments)) = Value::read(payload) else { continue };
            arguments.iter_mut().for_each(|argument| argument.map_beings(&mut new_id));
            if let Some(Value::Being(subject)) =
                arguments.iter().find(|it| matches!(it, Value::Being(_) | Value::Row(_)))
            {
                entry.event.subject = subject.0;
            }
            Value::List(arguments).write(&mut bytes);
            payload.copy_from_slice(&bytes);
        }
    }

    pub fn write(&self, out: &mut StateWriter<'_>) {
        let entries = self.entries[self.head..].iter();
        out.values_from("kind", entries.clone().map(|entry| entry.event.kind.0));
        out.values_from("subject", entries.clone().map(|entry| entry.event.subject));
        out.values_from("before", entries.clone().map(|entry| entry.event.before));
        out.values_from("after", entries.clone().map(|entry| entry.event.after));
        write_packed(out, entries.map(|entry| self.view(entry).payload));
    }

    pub fn read(&mut self, input: StateReader<'_>) -> Result<()> {
        self.head = self.entries.len();
        self.compact();
        self.dropped = 0;
        let kinds = input.values::<u32>("kind")?;
        let count = kinds.len();
        let causes = kinds.iter().zip(input.exactly::<u32>("subject", count)?.iter());
        let values = input.exactly::<i64>("before", count)?.iter().zip(input.exactly::<i64>("after", count)?.iter());
        for (((kind, subject), (before, after)), payload) in causes.zip(values).zip(read_packed(input, count)?) {
            self.push(Event { kind: EventKind(kind), subject, before, after }, 0, payload);
        }
        if self.dropped > 0 {
            refuse!(Corrupt, "the saved state holds more events than a tick can");
        }
        Ok(())
    }

    fn view(&self, entry: &Entry) -> WorldEvent<'_> {
        let &Entry { event, tick, start, end, certainty } = entry;
        WorldEvent { event, tick, payload: &self.payloads[start..end], certainty }
    }
}
