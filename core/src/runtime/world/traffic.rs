//! Commands coming into a world, and events going out.

use std::collections::{HashMap, VecDeque};

use foldhash::fast::FixedState;

use super::commands::check_payload;
use super::events::EventLog;
use super::predictions::Predictions;
use super::{Run, World, WorldEvent};
use crate::base::Result;
use crate::base::events::{Event, EventKind, EventQueue};
use crate::refuse;
use crate::save::Stamp;

/// The stamps of the commands that the first run of a self-tested tick submitted, by tick, player, kind and bytes.
/// A rewind keeps the waiting commands, so the second run must not add them again.
pub(super) type Echoes = HashMap<(u64, u32, u32, Vec<u8>), VecDeque<Stamp>, FixedState>;

impl World {
    /// Queues a command, and returns its stamp with the zeros filled in. `kind` is the game's own number.
    ///
    /// While a replay plays it supplies every command, and one from outside a tick is refused. Those that
    /// ticks submit are in it already, so they wait as usual and give way to it when they are due.
    ///
    /// In a match, one from outside the game's own steps travels to every peer, and its stamp is only a forecast.
    pub fn submit(&mut self, mut stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        if let Some(driver) = self.route() {
            return driver.submit(stamp, kind, bytes);
        }
        if stamp.player == 0 {
            stamp.player = self.own_player();
        }
        let next = self.now() + 1;
        match stamp.tick {
            0 => stamp.tick = next,
            tick if tick < next => refuse!(InvalidArgument, "a command for tick {tick} is late: the next is {next}"),
            _ => {}
        }
        if self.is_replaying() && self.under_way.is_none() {
            refuse!(WrongState, "the world `{}` is playing a replay, which supplies the commands", self.name);
        }
        if self.run == Run::Only {
            return self.commands.push(stamp, kind, bytes);
        }
        let echoes = self.echoes.entry((stamp.tick, stamp.player, kind, bytes.into())).or_default();
        if self.run == Run::Second {
            return echoes.pop_front().map_or_else(|| self.commands.push(stamp, kind, bytes), Ok);
        }
        self.commands.push(stamp, kind, bytes).inspect(|&stamp| echoes.push_back(stamp))
    }

    /// How many commands wait.
    pub fn waiting_commands(&self) -> usize {
        self.commands.len() + self.commands_in_match()
    }

    /// Raises an event of the game's own, for the interface and for subscribers. They hear it at the end of
    /// the tick under way, or else of the next.
    pub fn emit(&mut self, event: Event, payload: &[u8]) -> Result<()> {
        if event.kind < EventKind::FIRST_OF_GAME {
            refuse!(InvalidArgument, "a game's event kinds start at 0x10000, and {:#x} is Keel's", event.kind.0);
        }
        check_payload("an event", payload)?;
        self.collect_events();
        let tick = self.now();
        self.outlets(tick).pass(event, payload);
        Ok(())
    }

    /// Takes up to `most` waiting events, oldest first, as long as their payloads add up to at most `most_bytes`.
    pub fn drain_events(&mut self, most: usize, most_bytes: usize) -> impl ExactSizeIterator<Item = WorldEvent<'_>> {
        self.collect_between_ticks();
        self.interface.take(most, most_bytes)
    }

    /// The event that would be drained first.
    pub fn first_event(&mut self) -> Option<WorldEvent<'_>> {
        self.collect_between_ticks();
        self.interface.front()
    }

    /// How many events found no room since the last time this was asked.
    pub fn take_dropped_events(&mut self) -> u64 {
        std::mem::take(&mut self.interface.dropped)
    }

    /// Tells the interface of something that the runtime did.
    pub(crate) fn announce(&mut self, kind: EventKind, subject: u32, after: i64) {
        self.collect_events();
        self.show(Event { kind, subject, before: 0, after });
    }

    pub(crate) fn show(&mut self, event: Event) {
        let tick = self.now();
        self.outlets(tick).pass(event, &[]);
    }

    /// Within a tick, when the parts' events are taken decides their order, so the interface must have no say in it.
    fn collect_between_ticks(&mut self) {
        if self.under_way.is_none() {
            self.collect_events();
        }
    }

    /// Takes over what the clock and the parts have queued.
    pub(crate) fn collect_events(&mut self) {
        let Ok(mut clock) = self.clock.write() else { return };
        let mut outlets = Outlets {
            tick: self.under_way.map_or(clock.tick(), |open| open.tick),
            interface: (self.run != Run::Second).then_some(&mut self.interface),
            predictions: &mut self.link.predictions,
            unheard: &mut self.unheard,
            subscribed: &self.subscribed,
        };
        outlets.empty(clock.events());
        drop(clock);
        for (_, part) in self.store.read().iter() {
            part.with_events(&mut |queue| {
                let dropped = outlets.empty(queue);
                if outlets.subscribed.first().is_some_and(|&kind| kind < EventKind::FIRST_OF_RUNTIME) {
                    outlets.unheard.dropped += dropped;
                }
            });
        }
    }

    pub(super) fn outlets(&mut self, tick: u64) -> Outlets<'_> {
        let interface = (self.run != Run::Second).then_some(&mut self.interface);
        let predictions = &mut self.link.predictions;
        Outlets { tick, interface, predictions, unheard: &mut self.unheard, subscribed: &self.subscribed }
    }
}

/// Where an event goes.
pub(super) struct Outlets<'a> {
    tick: u64,
    /// Absent while a tick runs for the second time.
    interface: Option<&'a mut EventLog>,
    predictions: &'a mut Predictions,
    unheard: &'a mut EventLog,
    subscribed: &'a [EventKind],
}

impl Outlets<'_> {
    pub(super) fn pass(&mut self, event: Event, payload: &[u8]) {
        if let Some(interface) = &mut self.interface
            && let Some(certainty) = self.predictions.admit(event, self.tick, payload)
        {
            interface.offer(WorldEvent { event, tick: self.tick, payload, certainty });
        }
        if self.subscribed.binary_search(&event.kind).is_ok() {
            self.unheard.push(event, self.tick, payload);
        }
    }

    /// Passes a queue's events on, and returns how many it had dropped.
    fn empty(&mut self, queue: &mut EventQueue) -> u64 {
        queue.drain(usize::MAX).for_each(|event| self.pass(event, &[]));
        let dropped = queue.take_dropped();
        if let Some(interface) = &mut self.interface {
            interface.dropped += dropped;
        }
        dropped
    }
}
