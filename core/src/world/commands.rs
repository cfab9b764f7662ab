//! The commands that wait for their tick.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;

use super::packed::{read_packed, write_packed};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::{error, refuse};

/// The most bytes in one command, or in one event's payload.
pub const LONGEST_PAYLOAD: usize = 1 << 20;
/// The most commands that wait in one world.
pub const MOST_COMMANDS: usize = 1 << 20;
/// The most bytes that they hold together.
pub const MOST_COMMAND_BYTES: usize = 1 << 28;

/// When a command applies, and whose it is. Commands apply in the order of their stamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp {
    /// The tick that it applies at the start of. When submitting, 0 asks for the next one.
    pub tick: u64,
    /// Who gave it, or 0 for the game itself.
    pub player: u32,
    /// Its place among that player's commands for that tick. When submitting, 0 asks for the next one.
    pub sequence: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Command {
    pub stamp: Stamp,
    pub kind: u32,
    /// It was applied ahead of its tick.
    pub early: bool,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    /// Latest first while `sorted`, so that the due ones come off the end.
    waiting: Vec<Command>,
    sorted: bool,
    waiting_bytes: usize,
    /// The stamps of the next tick that have been applied, which stay taken until it ends.
    applied: Vec<Stamp>,
    taken: HashSet<Stamp, FixedState>,
    last_sequence: HashMap<(u64, u32), u32, FixedState>,
    /// The commands being applied, in order.
    pub batch: Vec<Command>,
    spare: Vec<Vec<u8>>,
}

impl Commands {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    fn waiting(&mut self) -> &[Command] {
        if !std::mem::replace(&mut self.sorted, true) {
            self.waiting.sort_unstable_by_key(|command| Reverse(command.stamp));
        }
        &self.waiting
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
        self.waiting.push(command);
        self.waiting_bytes += bytes.len();
        self.sorted = false;
        Ok(stamp)
    }

    /// Makes the commands up to `tick` the batch.
    pub fn take_due(&mut self, tick: u64, early: bool) {
        self.clear_batch();
        self.waiting();
        while let Some(command) = self.waiting.pop_if(|command| command.stamp.tick <= tick) {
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
        self.spare.extend(self.waiting.drain(..).map(|command| command.bytes));
        self.waiting_bytes = 0;
        self.applied.clear();
        self.taken.clear();
        self.last_sequence.clear();
    }

    pub fn write(&mut self, out: &mut StateWriter<'_>) {
        let waiting = self.waiting().iter().rev();
        write_commands(out, waiting.map(|command| (command.stamp, command.kind, &*command.bytes)));
        out.group("applied", |out| write_stamps(out, self.applied.iter().copied()));
    }

    /// Becomes the written queue of a world that has run `tick` ticks.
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

pub(crate) fn write_commands<'a>(
    out: &mut StateWriter<'_>,
    commands: impl ExactSizeIterator<Item = (Stamp, u32, &'a [u8])> + Clone,
) {
    write_stamps(out, commands.clone().map(|(stamp, ..)| stamp));
    out.values_from("kind", commands.clone().map(|(_, kind, _)| kind));
    write_packed(out, commands.map(|(.., bytes)| bytes));
}

pub(crate) fn read_commands(input: StateReader<'_>) -> Result<impl Iterator<Item = (Stamp, u32, &[u8])>> {
    let stamps = read_stamps(input)?;
    let kinds = input.exactly::<u32>("kind", stamps.len())?;
    let payloads = read_packed(input, stamps.len())?;
    Ok(stamps.zip(kinds.iter()).zip(payloads).map(|((stamp, kind), bytes)| (stamp, kind, bytes)))
}

fn write_stamps(out: &mut StateWriter<'_>, stamps: impl ExactSizeIterator<Item = Stamp> + Clone) {
    out.values_from("tick", stamps.clone().map(|stamp| stamp.tick));
    out.values_from("player", stamps.clone().map(|stamp| stamp.player));
    out.values_from("sequence", stamps.map(|stamp| stamp.sequence));
}

fn read_stamps(input: StateReader<'_>) -> Result<impl ExactSizeIterator<Item = Stamp>> {
    let ticks = input.values::<u64>("tick")?;
    let players = input.exactly::<u32>("player", ticks.len())?;
    let sequences = input.exactly::<u32>("sequence", ticks.len())?;
    let fields = ticks.iter().zip(players.iter()).zip(sequences.iter());
    Ok(fields.map(|((tick, player), sequence)| Stamp { tick, player, sequence }))
}
