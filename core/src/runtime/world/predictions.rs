//! The events that the interface has been given ahead of their confirmation, so that a rollback gives none twice.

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

struct Shown {
    event: Event,
    tick: u64,
    payload: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Predictions {
    /// Whether the tick under way is predicted. None outside a guest's ticks.
    predicting: Option<bool>,
    /// Those that the world's present history has raised, oldest first.
    standing: VecDeque<Shown>,
    /// Those that a rollback has undone, by their hash and then their tick and their order.
    undone: BTreeMap<(u64, u64, u64), Shown>,
    undone_so_far: u64,
    /// Those that have been raised again where no rollback reaches, which may be in a pause ahead of their tick.
    proven: Vec<Shown>,
}

impl Predictions {
    pub fn watch(&mut self, predicting: Option<bool>) {
        self.predicting = predicting;
    }

    /// How to show an event, or none if it has been shown. Its tick may differ from then, as a late command's does.
    #[inline]
    pub fn admit(&mut self, event: Event, tick: u64, payload: &[u8]) -> Option<Certainty> {
        match self.predicting {
            None => Some(Certainty::Certain),
            Some(predicting) => self.track(event, tick, payload, predicting),
        }
    }

    fn track(&mut self, event: Event, tick: u64, payload: &[u8], predicting: bool) -> Option<Certainty> {
        let hash = hash_of(event, payload);
        let earlier = self.undone.extract_if((hash, 0, 0)..=(hash, u64::MAX, u64::MAX), |_, _| true).next();
        if let Some((_, shown)) = earlier {
            let shown = Shown { tick, ..shown };
            if predicting {
                self.standing.push_back(shown)
            } else {
                self.proven.push(shown)
            }
            return None;
        }
        if !predicting {
            return Some(Certainty::Certain);
        }
        self.standing.push_back(Shown { event, tick, payload: payload.into() });
        Some(Certainty::Predicted)
    }

    pub fn undo_after(&mut self, tick: u64) {
        for shown in self.standing.drain(self.standing.partition_point(|shown| shown.tick <= tick)..) {
            self.undone_so_far += 1;
            self.undone.insert((hash_of(shown.event, &shown.payload), shown.tick, self.undone_so_far), shown);
        }
    }

    /// Forgets the proven ones and those of the ticks up to `tick`, and tells what became of each.
    pub fn settle(&mut self, tick: u64, mut tell: impl FnMut(WorldEvent<'_>)) {
        let mut tell = |Shown { event, tick, payload }, certainty| {
            tell(WorldEvent { event, tick, payload: &payload, certainty });
        };
        let mut cancelled: Vec<_> = self.undone.extract_if(.., |_, shown| shown.tick <= tick).collect();
        cancelled.sort_unstable_by_key(|&((_, tick, order), _)| (tick, order));
        cancelled.into_iter().for_each(|(_, shown)| tell(shown, Certainty::Cancelled));
        let confirmed = self.standing.drain(..self.standing.partition_point(|shown| shown.tick <= tick));
        confirmed.chain(self.proven.drain(..)).for_each(|shown| tell(shown, Certainty::Confirmed));
    }
}

fn hash_of(Event { kind, subject, before, after }: Event, payload: &[u8]) -> u64 {
    let words = [u64::from(kind.0) << 32 | u64::from(subject), before as u64, after as u64];
    words.into_iter().fold(hash_bytes(payload), |hash, word| mix(hash ^ word))
}
