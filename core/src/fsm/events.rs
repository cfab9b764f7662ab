//! How an agent's pending events are kept in words.

use super::Machine;
use super::agents::set_in_mask;
use super::limits::MOST_QUEUED_EVENTS;
use crate::base::Error;
use crate::error;

/// The form of one agent's words of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EventFormat {
    /// How many events the machine has.
    pub count: usize,
    /// Whether each word is an id, in the order sent and up to the first 0. Otherwise the words are a mask.
    pub is_queue: bool,
}

impl EventFormat {
    #[inline]
    pub fn words(self) -> usize {
        if self.is_queue && self.count > 0 { MOST_QUEUED_EVENTS } else { self.count.div_ceil(32) }
    }

    /// The ids of the pending events. Numbers that are no event of the machine are left out.
    pub fn pending(self, words: &[u32]) -> impl Iterator<Item = u32> {
        let (queue, mask) = if self.is_queue { (words, &[][..]) } else { (&[][..], words) };
        let bits =
            mask.iter().zip(0..).filter(|word| *word.0 != 0).flat_map(|(&word, at)| {
                (0..32).filter(move |bit| word >> bit & 1 != 0).map(move |bit| at * 32 + bit + 1)
            });
        queue.iter().copied().take_while(|&id| id != 0).chain(bits).filter(move |&id| id as usize <= self.count)
    }

    /// Adds an event, unless the queue is full.
    #[must_use]
    pub fn add(self, words: &mut [u32], event: u32) -> bool {
        if !self.is_queue {
            set_in_mask(words, event, true);
            return true;
        }
        words.iter_mut().find(|word| **word == 0).map(|free| *free = event).is_some()
    }
}

impl Machine {
    #[inline]
    pub(super) fn event_format(&self) -> EventFormat {
        EventFormat { count: self.events().len(), is_queue: self.runs_to_completion() }
    }

    /// Adds an event to the [`event_words`](Self::event_words) of one agent.
    pub fn add_event(&self, words: &mut [u32], event: u32) -> crate::base::Result<()> {
        self.event_name(event)?;
        self.event_format().add(words, event).then_some(()).ok_or_else(|| self.full_queue(event))
    }

    pub(super) fn full_queue(&self, event: u32) -> Error {
        let (name, event) = (self.name(), self.event_name(event).unwrap_or_default());
        error!(
            LimitExceeded,
            "`{event}` was not sent: an agent of machine `{name}` can have {MOST_QUEUED_EVENTS} events waiting for its \
             next step"
        )
    }
}
