//! Tracks the events of predicted ticks, so that a rollback never gives the interface one twice.

use std::collections::{BTreeMap, VecDeque};

use super::WorldEvent;
use crate::base::events::Event;
use crate::base::hash::{hash_bytes, mix};

/// How sure an event is. Only a guest of a rollback match sees any but the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Certainty {
    /// It has happened, and comes for the first time.
    #[default]
    Certain = 0,
    /// It comes for the first time, from a tick that may yet be rolled back.
    Predicted = 1,
    /// It came before as predicted, and has happened.
    Confirmed = 2,
    /// It came before as predicted, and has not happened.
    Cancelled = 3,
}

struct PredictedEvent {
    event: Event,
    tick: u64,
    payload: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Predictions {
    /// Whether the tick under way is predicted. None outside a guest's ticks.
    predicting: Option<bool>,
    /// The predicted events that no rollback has undone, oldest first.
    pending: VecDeque<PredictedEvent>,
    /// Those that a rollback has undone, by their hash and then their tick and their order.
    undone: BTreeMap<(u64, u64, u64), PredictedEvent>,
    undone_count: u64,
    /// Undone ones that a confirmed tick, or a command in a pause, has raised again.
    raised_again: Vec<PredictedEvent>,
}

impl Predictions {
    pub fn set_predicting(&mut self, predicting: Option<bool>) {
        self.predicting = predicting;
    }

    /// An event's certainty, or `None` if the interface has had it. A late command may raise it in another tick.
    #[inline]
    pub fn classify(&mut self, event: Event, tick: u64, payload: &[u8]) -> Option<Certainty> {
        match self.predicting {
            None => Some(Certainty::Certain),
            Some(predicting) => self.track(event, tick, payload, predicting),
        }
    }

    fn track(&mut self, event: Event, tick: u64, payload: &[u8], predicting: bool) -> Option<Certainty> {
        let hash = hash_of(event, payload);
        let earlier = self.undone.extract_if((hash, 0, 0)..=(hash, u64::MAX, u64::MAX), |_, _| true).next();
        if let Some((_, predicted)) = earlier {
            let predicted = PredictedEvent { tick, ..predicted };
            if predicting {
                self.pending.push_back(predicted)
            } else {
                self.raised_again.push(predicted)
            }
            return None;
        }
        if !predicting {
            return Some(Certainty::Certain);
        }
        self.pending.push_back(PredictedEvent { event, tick, payload: payload.into() });
        Some(Certainty::Predicted)
    }

    pub fn undo_after(&mut self, tick: u64) {
        for predicted in self.pending.drain(self.pending.partition_point(|predicted| predicted.tick <= tick)..) {
            self.undone_count += 1;
            self.undone
                .insert((hash_of(predicted.event, &predicted.payload), predicted.tick, self.undone_count), predicted);
        }
    }

    /// Reports each event up to `tick`, and each that was raised again, as confirmed or cancelled, and forgets it.
    pub fn settle(&mut self, tick: u64, mut tell: impl FnMut(WorldEvent<'_>)) {
        let mut tell = |PredictedEvent { event, tick, payload }, certainty| {
            tell(WorldEvent { event, tick, payload: &payload, certainty });
        };
        let mut cancelled: Vec<_> = self.undone.extract_if(.., |_, predicted| predicted.tick <= tick).collect();
        cancelled.sort_unstable_by_key(|&((_, tick, order), _)| (tick, order));
        cancelled.into_iter().for_each(|(_, predicted)| tell(predicted, Certainty::Cancelled));
        let confirmed = self.pending.drain(..self.pending.partition_point(|predicted| predicted.tick <= tick));
        confirmed.chain(self.raised_again.drain(..)).for_each(|predicted| tell(predicted, Certainty::Confirmed));
    }
}

fn hash_of(Event { kind, subject, before, after }: Event, payload: &[u8]) -> u64 {
    let words = [u64::from(kind.0) << 32 | u64::from(subject), before as u64, after as u64];
    words.into_iter().fold(hash_bytes(payload), |hash, word| mix(hash ^ word))
}
