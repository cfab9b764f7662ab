//! Commands coming into a world, and events going out.

use std::collections::{HashMap, VecDeque};

use foldhash::fast::FixedState;

use super::commands::check_payload;
use super::events::{EventLog, MOST_EVENTS};
use super::predictions::Predictions;
use super::{Run, World, WorldEvent};
use crate::base::Result;
use crate::base::codec::StateReader;
use crate::base::events::{Event, EventKind, EventQueue};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::save::Stamp;

/// The stamps of the commands that the first run of a self-tested tick submitted, by tick, player, kind and bytes.
/// A rewind keeps the waiting commands, so the second run must not add them again.
pub(super) type FirstRunStamps = HashMap<(u64, u32, u32, Vec<u8>), VecDeque<Stamp>, FixedState>;

impl World {
    /// Queues a command, and returns its stamp with the zeros filled in. `kind` is the game's own number.
    ///
    /// While a replay plays it supplies every command, and one from outside a tick is refused. Those that
    /// ticks submit are in the replay already, so they wait as usual and are dropped when they are due.
    ///
    /// In a match, one from outside the game's own steps travels to every peer, and its stamp may yet change.
    pub fn submit(&mut self, mut stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        if let Some(driver) = self.driver_for_commands() {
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
        if self.is_replaying() && self.current_tick.is_none() {
            refuse!(WrongState, "the world `{}` is playing a replay, which supplies the commands", self.name);
        }
        if self.run == Run::Only {
            return self.commands.push(stamp, kind, bytes);
        }
        let first_run_stamps = self.first_run_stamps.entry((stamp.tick, stamp.player, kind, bytes.into())).or_default();
        if self.run == Run::Second {
            return first_run_stamps.pop_front().map_or_else(|| self.commands.push(stamp, kind, bytes), Ok);
        }
        self.commands.push(stamp, kind, bytes).inspect(|&stamp| first_run_stamps.push_back(stamp))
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
        self.sinks(tick).dispatch(event, payload);
        Ok(())
    }

    /// Takes up to `most` waiting events, oldest first, as long as their payloads add up to at most `most_bytes`.
    pub fn drain_events(&mut self, most: usize, most_bytes: usize) -> impl ExactSizeIterator<Item = WorldEvent<'_>> {
        self.collect_between_ticks();
        self.interface_events.take(most, most_bytes)
    }

    /// The event that would be drained first.
    pub fn first_event(&mut self) -> Option<WorldEvent<'_>> {
        self.collect_between_ticks();
        self.interface_events.front()
    }

    /// How many events found no room since the last time this was asked.
    pub fn take_dropped_events(&mut self) -> u64 {
        std::mem::take(&mut self.interface_events.dropped)
    }

    /// Tells the interface of something that the runtime did.
    pub(crate) fn announce(&mut self, kind: EventKind, subject: u32, after: i64) {
        self.collect_events();
        self.raise(Event { kind, subject, before: 0, after });
    }

    pub(crate) fn raise(&mut self, event: Event) {
        let tick = self.now();
        self.sinks(tick).dispatch(event, &[]);
    }

    /// Within a tick, the time of collecting decides the order of events, so draining them must not collect any.
    fn collect_between_ticks(&mut self) {
        if self.current_tick.is_none() {
            self.collect_events();
        }
    }

    /// Moves the events that the clock and the parts have queued to the world's queues.
    pub(crate) fn collect_events(&mut self) {
        let Ok(mut clock) = self.clock.write() else { return };
        let mut sinks = EventSinks {
            tick: self.current_tick.map_or(clock.tick(), |open| open.tick),
            interface_events: (self.run != Run::Second).then_some(&mut self.interface_events),
            predictions: &mut self.link.predictions,
            subscriber_events: &mut self.subscriber_events,
            subscribed: &self.subscribed,
        };
        sinks.drain_from(clock.events());
        drop(clock);
        for (_, part) in self.store.read().iter() {
            part.with_events(&mut |queue| {
                let dropped = sinks.drain_from(queue);
                if sinks.subscribed.first().is_some_and(|&kind| kind < EventKind::FIRST_OF_RUNTIME) {
                    sinks.subscriber_events.dropped += dropped;
                }
            });
        }
    }

    /// Makes the waiting events name their beings by the ids of another knowledge. One that it lacks becomes none.
    pub(crate) fn carry_events_to(&mut self, new: &Knowledge) {
        let Some(old) = &self.knowledge else { return };
        let new_id = |being| old.being_name(being).and_then(|name| new.find_being(name)).unwrap_or_default();
        self.interface_events.map_beings(new_id);
        self.subscriber_events.map_beings(new_id);
    }

    /// Whether the events that wait for subscribers in a state name any being. A file has no names for those.
    pub(crate) fn has_events_with_beings(state: StateReader<'_>) -> Result<bool> {
        let (mut events, mut has_one) = (EventLog::new(MOST_EVENTS), false);
        events.read(state.group("events")?)?;
        events.map_beings(|being| {
            has_one = true;
            being
        });
        Ok(has_one)
    }

    pub(crate) fn forget_beings_of_events(&mut self) {
        self.subscriber_events.map_beings(|_| Default::default());
    }

    pub(super) fn sinks(&mut self, tick: u64) -> EventSinks<'_> {
        let interface = (self.run != Run::Second).then_some(&mut self.interface_events);
        let predictions = &mut self.link.predictions;
        EventSinks {
            tick,
            interface_events: interface,
            predictions,
            subscriber_events: &mut self.subscriber_events,
            subscribed: &self.subscribed,
        }
    }
}

/// The queues that an event may go to.
pub(super) struct EventSinks<'a> {
    tick: u64,
    /// Absent while a tick runs for the second time.
    interface_events: Option<&'a mut EventLog>,
    predictions: &'a mut Predictions,
    subscriber_events: &'a mut EventLog,
    subscribed: &'a [EventKind],
}

impl EventSinks<'_> {
    pub(super) fn dispatch(&mut self, event: Event, payload: &[u8]) {
        if let Some(interface) = &mut self.interface_events
            && let Some(certainty) = self.predictions.classify(event, self.tick, payload)
        {
            interface.offer(WorldEvent { event, tick: self.tick, payload, certainty });
        }
        if self.subscribed.binary_search(&event.kind).is_ok() {
            self.subscriber_events.push(event, self.tick, payload);
        }
    }

    /// Passes a queue's events on, and returns how many it had dropped.
    fn drain_from(&mut self, queue: &mut EventQueue) -> u64 {
        queue.drain(usize::MAX).for_each(|event| self.dispatch(event, &[]));
        let dropped = queue.take_dropped();
        if let Some(interface) = &mut self.interface_events {
            interface.dropped += dropped;
        }
        dropped
    }
}
