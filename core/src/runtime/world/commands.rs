//! The commands that wait for their tick.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use foldhash::fast::FixedState;

use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::save::{Stamp, read_commands, read_stamps, write_commands, write_stamps};
use crate::{error, refuse};

/// The most bytes in one command, or in one event's payload.
pub const LONGEST_PAYLOAD: usize = 1 << 20;
/// The most commands that wait in one world.
pub const MOST_COMMANDS: usize = 1 << 20;
/// The most bytes that they hold together.
pub const MOST_COMMAND_BYTES: usize = 1 << 28;

/// Commands are ordered by their stamps, no two of which are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Command {
    pub stamp: Stamp,
    pub kind: u32,
    /// It was applied ahead of its tick.
    pub early: bool,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    /// The earliest is on top.
    waiting: BinaryHeap<Reverse<Command>>,
    waiting_bytes: usize,
    /// The stamps of the next tick that have been applied, which stay taken until it ends.
    applied: Vec<Stamp>,
    taken: HashSet<Stamp, FixedState>,
    last_sequence: HashMap<(u64, u32), u32, FixedState>,
    /// The commands being applied, in order.
    pub batch: Vec<Command>,
    spare: Vec<Vec<u8>>,
    submitted: u64,
}

impl Commands {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// How many have ever been queued.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    pub fn push(&mut self, mut stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        let Stamp { tick, player, sequence } = stamp;
        check_payload("a command", bytes)?;
        if self.waiting.len() + self.applied.len() >= MOST_COMMANDS {
            refuse!(LimitExceeded, "at most {MOST_COMMANDS} commands can wait in a world");
        }
        if self.waiting_bytes + bytes.len() > MOST_COMMAND_BYTES {
            refuse!(LimitExceeded, "the commands that wait in a world hold at most {MOST_COMMAND_BYTES} bytes");
        }
        if sequence == 0 {
            let next = self.last_sequence.get(&(tick, player)).map_or(Some(1), |last| last.checked_add(1));
            stamp.sequence =
                next.ok_or_else(|| error!(Overflow, "player {player} has no sequence number left in tick {tick}"))?;
        }
        if !self.take(stamp) {
            refuse!(AlreadyExists, "player {player} already has a command with sequence {sequence} for tick {tick}");
        }
        let command = self.make(stamp, kind, bytes);
        self.waiting.push(Reverse(command));
        self.waiting_bytes += bytes.len();
        self.submitted += 1;
        Ok(stamp)
    }

    /// Makes the commands up to `tick` the batch.
    pub fn take_due(&mut self, tick: u64, early: bool) {
        self.clear_batch();
        while self.waiting.peek().is_some_and(|first| first.0.stamp.tick <= tick)
            && let Some(Reverse(command)) = self.waiting.pop()
        {
            self.waiting_bytes -= command.bytes.len();
            self.applied.push(command.stamp);
            self.batch.push(Command { early, ..command });
        }
    }

    /// Adds a replay's command to the batch.
    pub fn add_to_batch(&mut self, stamp: Stamp, kind: u32, early: bool, bytes: &[u8]) {
        let command = self.make(stamp, kind, bytes);
        self.batch.push(Command { early, ..command });
    }

    pub fn clear_batch(&mut self) {
        self.spare.extend(self.batch.drain(..).map(|command| command.bytes));
    }

    /// Forgets the stamps of the tick that has just run.
    pub fn close_tick(&mut self) {
        for stamp in self.applied.drain(..) {
            self.taken.remove(&stamp);
            self.last_sequence.remove(&(stamp.tick, stamp.player));
        }
    }

    fn clear(&mut self) {
        self.spare.extend(self.waiting.drain().map(|command| command.0.bytes));
        self.waiting_bytes = 0;
        self.applied.clear();
        self.taken.clear();
        self.last_sequence.clear();
    }

    pub fn write(&mut self, out: &mut StateWriter<'_>) {
        // Sorted in place, so that equal queues write equal bytes and a snapshot allocates nothing.
        let mut waiting = std::mem::take(&mut self.waiting).into_vec();
        waiting.sort_unstable_by_key(|command| command.0.stamp);
        write_commands(out, waiting.iter().map(|Reverse(command)| (command.stamp, command.kind, &*command.bytes)));
        self.waiting = waiting.into();
        out.group("applied", |out| write_stamps(out, self.applied.iter().copied()));
    }

    /// Replaces the queue with a saved one, for a world that has run `tick` ticks.
    pub fn read(&mut self, input: StateReader<'_>, tick: u64) -> Result<()> {
        self.clear();
        for stamp in read_stamps(input.group("applied")?)? {
            if stamp.tick.checked_sub(1) != Some(tick) || !self.take(stamp) {
                refuse!(Corrupt, "the saved state lists an applied command twice, or for another tick");
            }
            self.applied.push(stamp);
        }
        for (stamp, kind, bytes) in read_commands(input)? {
            if stamp.tick <= tick || stamp.sequence == 0 {
                refuse!(Corrupt, "a saved command has no sequence, or waits for a past tick");
            }
            self.push(stamp, kind, bytes).map_err(|cause| error!(Corrupt, "among the saved commands, {cause}"))?;
        }
        Ok(())
    }

    fn take(&mut self, stamp: Stamp) -> bool {
        let last = self.last_sequence.entry((stamp.tick, stamp.player)).or_default();
        *last = stamp.sequence.max(*last);
        self.taken.insert(stamp)
    }

    fn make(&mut self, stamp: Stamp, kind: u32, bytes: &[u8]) -> Command {
        let mut command = Command { stamp, kind, early: false, bytes: self.spare.pop().unwrap_or_default() };
        bytes.clone_into(&mut command.bytes);
        command
    }
}

pub(super) fn check_payload(what: &str, bytes: &[u8]) -> Result<()> {
    if bytes.len() > LONGEST_PAYLOAD {
        refuse!(LimitExceeded, "{what} has {} bytes, and the limit is {LONGEST_PAYLOAD}", bytes.len());
    }
    Ok(())
}
