//! What happened, queued for the host to drain in bulk.

use std::collections::VecDeque;

/// What an event is about. Numbers are never reused, and hosts skip those they do not know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventKind(pub u32);

impl EventKind {
    /// Kinds below this belong to the map, and those from here on to the runtime.
    pub const FIRST_OF_RUNTIME: Self = Self(0x100);
    /// Kinds that a game defines lie from here on.
    pub const FIRST_OF_GAME: Self = Self(0x1_0000);
}

/// One thing that happened. Each kind documents what its numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The id of what it happened to.
    pub subject: u32,
    /// The value before.
    pub before: i64,
    /// The value after.
    pub after: i64,
}

/// A bounded queue that counts the events that it drops when full. It is not saved.
#[derive(Clone, Debug)]
pub struct EventQueue<E = Event> {
    waiting: VecDeque<E>,
    capacity: usize,
    dropped: u64,
}

impl<E> EventQueue<E> {
    /// A queue for up to `capacity` events. Memory is taken as it is needed, and then kept.
    pub fn new(capacity: usize) -> Self {
        Self { waiting: VecDeque::new(), capacity, dropped: 0 }
    }

    /// Queues an event, or counts it as dropped when the queue is full.
    #[inline]
    pub fn push(&mut self, event: E) {
        if self.waiting.len() < self.capacity {
            self.waiting.push_back(event);
        } else {
            self.dropped += 1;
        }
    }

    /// Takes up to `most` events, oldest first.
    pub fn drain(&mut self, most: usize) -> impl ExactSizeIterator<Item = E> {
        self.waiting.drain(..most.min(self.waiting.len()))
    }

    /// How many events were dropped since the last time this was asked.
    pub fn take_dropped(&mut self) -> u64 {
        std::mem::take(&mut self.dropped)
    }

    /// Drops the waiting events, and forgets those that found no room.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.dropped = 0;
    }

    /// How many events wait.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether no event waits.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn overflow_keeps_the_oldest_and_is_counted_once() {
        let mut queue = super::EventQueue::new(2);
        (1..=5).for_each(|event| queue.push(event));
        assert!(queue.drain(9).eq([1, 2]));
        assert_eq!([queue.take_dropped(), queue.take_dropped()], [3, 0]);
    }
}
