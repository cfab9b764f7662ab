//! The recent past of a world, from which a cell's writes are found again and to which the world can rewind.
//!
//! It is a few snapshots, each followed by a log of what the rules were asked to do. Rules depend on nothing else, so a
//! copy of the tables plays that log exactly, and runs no host code. A write by the host cannot be played again, so a
//! new snapshot is taken before the rules next run.

use std::collections::VecDeque;

use super::{Commands, World};
use crate::base::Result;
use crate::base::codec::{Snapshot, StateReader, StateWriter};
use crate::rules::limits::MOST_LISTED_WRITES;
use crate::rules::{Engine, Time, Value, WatchedCell};
use crate::save::{Mark, TickHash};
use crate::table::Store;
use crate::{error, refuse};

/// About the most memory that a history takes, beyond one copy of the world. Past this it gets shorter.
const MOST_BYTES: usize = 1 << 29;
/// The most entries after one snapshot, so that a long pause can be forgotten piece by piece too.
const LONGEST_LOG: usize = 1 << 16;
/// How many snapshots a history of the wanted length has, if the host writes nothing.
const SNAPSHOTS: u64 = 4;

/// A run of the rules that may change the game.
pub(super) enum RuleInput {
    Start,
    BeginTick,
    Action { player: u32, sequence: u32, bytes: Vec<u8> },
    FinishTick,
    Execute { statements: String, arguments: Vec<(String, Value)> },
    Remove { table: String, ids: Vec<u32> },
}

enum Entry {
    Rules(Time, RuleInput),
    Tick(TickStart),
}

/// The world just before a tick, as far as the ticks before do not decide it.
#[derive(Clone)]
pub(crate) struct TickStart {
    /// The tick before, and the last hash.
    pub tick: u64,
    pub hash: TickHash,
    /// The commands that waited, if any had been submitted since the last tick began.
    waiting: Option<Vec<u8>>,
}

/// When a snapshot was taken, and so what it is good for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SnapshotKind {
    /// The parts, at any time.
    Any,
    /// The parts, just before a tick.
    BeforeTick,
    /// The whole world just before a tick, with its position in the replay, if any. It can be rewound to.
    Checkpoint(Option<Mark>),
}

/// A snapshot, and the log from there to the next.
struct Segment {
    /// Its tag is its serial number.
    snapshot: Snapshot,
    tick: u64,
    kind: SnapshotKind,
    /// Each with its serial number.
    log: Vec<(u64, Entry)>,
    bytes: usize,
}

/// The state outside the store that a host can change between ticks: the hour, the generator, the count of events that
/// wait for subscribers, and the count of subsystems.
type OuterState = (i64, [u64; 4], usize, usize);

#[derive(Default)]
pub(crate) struct History {
    /// How many ticks it keeps. With 0 it is off.
    ticks: u64,
    segments: VecDeque<Segment>,
    bytes: usize,
    /// The last serial number. None is used twice, so a snapshot's tag tells whether it is part of this history.
    serial: u64,
    /// The tick of the rules' last run, and that of the last snapshot before a tick.
    last_tick: u64,
    last_snapshot: u64,
    /// The counts of the store's writes and of submitted commands, when they were last looked at.
    writes: u64,
    submitted: u64,
    outer_state: OuterState,
    /// The host has written what the rules read, since the last snapshot.
    has_host_write: bool,
    /// Something has happened that running the ticks again would not repeat.
    needs_checkpoint: bool,
    /// The last explanation, with its cell and position, since a C caller asks again once it knows the size.
    answer: Option<((WatchedCell, u64), Value)>,
}

impl History {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.ticks > 0
    }

    /// What a snapshot that is taken now is tagged with.
    pub fn position(&self) -> u64 {
        self.segments.back().map_or(0, |last| last.log.last().map_or(last.snapshot.tag, |entry| entry.0))
    }

    /// Clears the checkpoints' positions in a replay that has ended.
    pub fn leave_replay(&mut self) {
        for segment in self.segments.iter_mut().filter(|segment| matches!(segment.kind, SnapshotKind::Checkpoint(_))) {
            segment.kind = SnapshotKind::Checkpoint(None);
        }
        self.needs_checkpoint = true;
    }

    fn push(&mut self, entry: Entry) {
        let bytes = size_of::<(u64, Entry)>() + entry.heap_size();
        self.serial += 1;
        if let Some(last) = self.segments.back_mut() {
            last.log.push((self.serial, entry));
            (last.bytes, self.bytes) = (last.bytes + bytes, self.bytes + bytes);
        }
    }

    fn push_snapshot(&mut self, mut snapshot: Snapshot, kind: SnapshotKind) {
        let (tick, bytes) = (self.last_tick, self.segments.back().map_or(0, |it| snapshot.size_beyond(&it.snapshot)));
        self.serial += 1;
        (snapshot.tag, self.bytes, self.has_host_write) = (self.serial, self.bytes + bytes, false);
        self.segments.push_back(Segment { snapshot, tick, kind, log: Vec::new(), bytes });
        let old = self.segments.iter().enumerate().take_while(|(_, segment)| segment.tick + self.ticks <= tick);
        let mut unneeded = old.filter(|(_, segment)| segment.kind != SnapshotKind::Any).last().map_or(0, |last| last.0);
        while unneeded > 0 || (self.bytes > MOST_BYTES && self.segments.len() > 2) {
            self.bytes -= self.segments.pop_front().map_or(0, |first| first.bytes);
            unneeded = unneeded.saturating_sub(1);
        }
    }

    /// Forgets what came after a position. Returns false if that is not on this history.
    fn truncate(&mut self, position: u64) -> bool {
        while let Some(last) = self.segments.pop_back_if(|last| last.snapshot.tag > position) {
            self.bytes -= last.bytes;
        }
        if let Some(last) = self.segments.back_mut() {
            while let Some((_, entry)) = last.log.pop_if(|entry| entry.0 > position) {
                let bytes = size_of::<(u64, Entry)>() + entry.heap_size();
                (last.bytes, self.bytes) = (last.bytes - bytes, self.bytes - bytes);
            }
        }
        position != 0 && self.position() == position
    }
}

impl Entry {
    fn heap_size(&self) -> usize {
        match self {
            Self::Rules(_, RuleInput::Action { bytes, .. }) | Self::Tick(TickStart { waiting: Some(bytes), .. }) => {
                bytes.len()
            }
            Self::Rules(_, RuleInput::Execute { statements, arguments }) => {
                let mut bytes = Vec::new();
                arguments.iter().for_each(|(_, value)| value.write(&mut bytes));
                statements.len() + 2 * bytes.len()
            }
            Self::Rules(_, RuleInput::Remove { ids, .. }) => size_of_val(&ids[..]),
            _ => 0,
        }
    }
}

impl RuleInput {
    fn play(&self, rules: &mut Engine, store: &Store, time: &Time) -> Result<()> {
        match self {
            Self::Start => rules.start(store, time),
            Self::BeginTick => rules.begin_tick(store, time),
            Self::Action { player, sequence, bytes } => rules.apply_action(store, time, *player, *sequence, bytes),
            Self::FinishTick => rules.finish_tick(store, time),
            Self::Remove { table, ids } => rules.remove_rows(store, time, table, ids),
            Self::Execute { statements, arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|(name, value)| (&**name, value.clone())).collect();
                // The host has had this refusal already.
                _ = rules.execute(store, time, statements, &arguments);
                Ok(())
            }
        }
    }
}

/// The way back to a tick.
pub(crate) struct Rewind {
    pub checkpoint: Snapshot,
    pub mark: Option<Mark>,
    /// The start of each tick to run again, and then that of the tick after them.
    pub ticks: Vec<TickStart>,
}

impl World {
    /// Keeps at least so many of the last ticks, for [`explain_cell`](Self::explain_cell) and for rewinding. With 0 it
    /// keeps none.
    pub fn keep_history(&mut self, ticks: u32) {
        if std::mem::replace(&mut self.history.ticks, ticks.into()) == 0 || ticks == 0 {
            self.restart_history();
        }
    }

    /// How many ticks it has been told to keep.
    pub fn history_length(&self) -> u64 {
        self.history.ticks
    }

    /// The earliest tick that it can be rewound to.
    pub fn history_start(&self) -> Option<u64> {
        let mut segments = self.history.segments.iter();
        segments.find(|segment| matches!(segment.kind, SnapshotKind::Checkpoint(_))).map(|segment| segment.tick)
    }

    /// Each write that has changed a stored cell in the history, with its cause. It plays a copy through the history.
    pub fn explain_cell(&mut self, formula: &str, arguments: &[(&str, Value)]) -> Result<Value> {
        let cell = self.with_rules(None, |rules, store, time| rules.find_cell(store, time, formula, arguments))?;
        self.check_not_torn()?;
        if self.history.has_host_write && self.history.is_on() {
            self.history.push_snapshot(self.snapshot_parts(), SnapshotKind::Any);
        }
        let question = (cell.clone(), self.history.position());
        if let Some((_, answer)) = self.history.answer.as_ref().filter(|(asked, _)| *asked == question) {
            return Ok(answer.clone());
        }
        let Some(first) = self.history.segments.front() else { return Err(self.no_history()) };
        let (mut replica, now) = (self.replica(Some(&first.snapshot))?, self.rules_time());
        let Some(mut rules) = replica.rules.take() else { unreachable!("the rules have found the cell") };
        rules.watch(&replica.store, &Time { tick: first.tick as i64, ..now.clone() }, cell, MOST_LISTED_WRITES)?;
        for segment in &self.history.segments {
            replica.restore(&segment.snapshot)?;
            for (_, entry) in &segment.log {
                if let Entry::Rules(time, input) = entry {
                    input.play(&mut rules, &replica.store, time)?;
                    rules.drain_events(|_, _| {});
                    rules.drain_reports().for_each(drop);
                }
            }
        }
        let writes = rules.take_writes(&replica.store, &Time { tick: self.history.last_tick as i64, ..now })?;
        replica.rules = Some(rules);
        replica.leave_in(&self.spares);
        let answer = writes.explanation(first.tick);
        self.history.answer = Some((question, answer.clone()));
        Ok(answer)
    }

    fn no_history(&self) -> crate::base::Error {
        error!(
            WrongState,
            "the world `{}` keeps no history; call `keep_history` before the ticks in question", self.name
        )
    }

    /// Forgets the past, since the present does not follow from it.
    pub(crate) fn restart_history(&mut self) {
        let (ticks, serial, last_tick) = (self.history.ticks, self.history.serial, self.now());
        self.history = History { ticks, serial, last_tick, needs_checkpoint: true, ..History::default() };
        if self.history.is_on() {
            self.history.push_snapshot(self.snapshot_parts(), SnapshotKind::Any);
            self.skip_writes();
        }
    }

    /// Follows a return to a snapshot with this tag.
    pub(crate) fn roll_history_back(&mut self, position: u64) {
        if !(self.history.is_on() && self.history.truncate(position)) {
            return self.restart_history();
        }
        let (tick, history) = (self.clock.read().tick(), &mut self.history);
        let mut log = history.segments.iter().rev().flat_map(|segment| segment.log.iter().rev());
        let last_run = log.find_map(|entry| if let Entry::Rules(time, _) = &entry.1 { Some(time.tick) } else { None });
        history.last_tick = last_run.map_or(tick, |last| tick.max(last as u64));
        // The snapshot may hold a write of the host's that came after the last entry.
        (history.has_host_write, history.needs_checkpoint) = (true, true);
    }

    /// Counts the store's writes since the last look as the host's.
    #[inline]
    pub(super) fn note_host_writes(&mut self) {
        if self.history.is_on() {
            let (parts, history) = (self.store.read(), &mut self.history);
            let seen = std::mem::replace(&mut history.writes, parts.writes());
            if seen != history.writes {
                history.has_host_write |= self.rules.as_ref().is_some_and(|rules| rules.is_written_since(&parts, seen));
                history.needs_checkpoint |= self.current_tick.is_none();
            }
        }
    }

    /// Counts the store's writes since the last look as the rules' own.
    #[inline]
    pub(super) fn skip_writes(&mut self) {
        if self.history.is_on() {
            self.history.writes = self.store.read().writes();
        }
    }

    /// Logs a run of the rules that is about to begin.
    pub(super) fn log_input(&mut self, time: &Time, input: RuleInput) {
        self.note_host_writes();
        if self.history.has_host_write || self.history.segments.back().is_none_or(|it| it.log.len() >= LONGEST_LOG) {
            self.history.push_snapshot(self.snapshot_parts(), SnapshotKind::Any);
        }
        self.history.needs_checkpoint |= self.current_tick.is_none();
        self.history.last_tick = time.tick as u64;
        self.history.push(Entry::Rules(time.clone(), input));
    }

    fn outer_state(&self) -> OuterState {
        (self.clock.read().hours(), self.random.state(), self.subscriber_events.len(), self.roster.running.len())
    }

    /// Whether a snapshot is to be taken before the tick that is about to begin.
    pub(crate) fn wants_checkpoint(&mut self) -> bool {
        self.note_host_writes();
        let (history, tick) = (&self.history, self.now());
        history.needs_checkpoint
            || history.has_host_write
            || history.outer_state != self.outer_state()
            || tick >= history.last_snapshot + history.ticks.div_ceil(SNAPSHOTS)
    }

    /// Keeps a snapshot from before a tick: the `whole` world if given, or else its parts.
    pub(crate) fn add_checkpoint(&mut self, whole: Option<Snapshot>) {
        let kind =
            if whole.is_some() { SnapshotKind::Checkpoint(self.replay_state.mark()) } else { SnapshotKind::BeforeTick };
        let (snapshot, tick) = (whole.unwrap_or_else(|| self.snapshot_parts()), self.now());
        (self.history.last_tick, self.history.last_snapshot, self.history.needs_checkpoint) = (tick, tick, false);
        self.history.push_snapshot(snapshot, kind);
        self.skip_writes();
    }

    /// Logs the start of a tick, or notes that its commands are applied `early`.
    pub(super) fn log_tick_start(&mut self, early: bool) {
        self.note_host_writes();
        if early {
            self.history.needs_checkpoint = true;
            return;
        }
        let submitted = self.commands.submitted();
        let waiting = (std::mem::replace(&mut self.history.submitted, submitted) != submitted).then(|| {
            let mut bytes = Vec::new();
            self.commands.write(&mut StateWriter::to_bytes(&mut bytes));
            bytes
        });
        self.history.push(Entry::Tick(TickStart { tick: self.now(), hash: self.hash, waiting }));
    }

    pub(super) fn log_tick_end(&mut self) {
        self.note_host_writes();
        self.history.outer_state = self.outer_state();
    }

    /// The way back to the end of a tick, or nothing if the world is there.
    pub(crate) fn plan_rewind(&self, tick: u64) -> Result<Option<Rewind>> {
        let (segments, now) = (&self.history.segments, self.clock.read().tick());
        if self.side().is_some() {
            refuse!(WrongState, "the world `{}` is in a match, which cannot be rewound", self.name);
        } else if !self.history.is_on() {
            return Err(self.no_history());
        } else if tick == now {
            return Ok(None);
        }
        let found = segments.iter().rposition(|it| it.kind != SnapshotKind::Any && it.tick <= tick && tick < now);
        let Some((first, SnapshotKind::Checkpoint(mark))) = found.map(|first| (first, segments[first].kind)) else {
            let start = self.history_start().unwrap_or(now);
            refuse!(InvalidArgument, "tick {tick} is not in the history, which goes from tick {start} to tick {now}");
        };
        let log = segments.range(first..).flat_map(|segment| &segment.log);
        let ticks = log.filter_map(|entry| if let Entry::Tick(start) = &entry.1 { Some(start) } else { None });
        let ticks = ticks.take_while(|start| start.tick <= tick).cloned().collect();
        Ok(Some(Rewind { checkpoint: segments[first].snapshot.clone(), mark, ticks }))
    }
}

impl TickStart {
    /// Makes the waiting commands those of then.
    pub fn restore_commands(&self, commands: &mut Commands) -> Result<()> {
        self.waiting.as_ref().map_or(Ok(()), |waiting| commands.read(StateReader::new(waiting), self.tick))
    }
}
