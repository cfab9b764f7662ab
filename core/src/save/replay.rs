//! The commands and hashes of a run of ticks.

use std::ops::Range;

use super::{Header, Stamp, TickHash, read_commands, write_commands};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::refuse;

/// A position in a replay, as the numbers of ticks and commands before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub ticks: usize,
    pub commands: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Applied {
    stamp: Stamp,
    kind: u32,
    early: bool,
    bytes: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Replay {
    /// In the order that they were applied. During a pause, that can differ from the order of their stamps.
    commands: Vec<Applied>,
    bytes: Vec<u8>,
    hashes: Vec<u64>,
    /// The low bits of each section's hash, tick after tick, so that a desync can name its part.
    sections: Vec<u16>,
    section_ends: Vec<u64>,
    /// The commands that were waiting when the recording ended.
    pub waiting: Vec<u8>,
    /// The format version of the file that it was read from, which says how its ticks were hashed.
    pub version: u32,
}

impl Replay {
    pub fn end(&self) -> Mark {
        Mark { ticks: self.hashes.len(), commands: self.commands.len() }
    }

    pub fn add_command(&mut self, stamp: Stamp, kind: u32, early: bool, bytes: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.commands.push(Applied { stamp, kind, early, bytes: start..self.bytes.len() });
    }

    pub fn add_tick(&mut self, hash: u64, sections: &[u64]) {
        self.hashes.push(hash);
        self.sections.extend(sections.iter().map(|&hash| hash as u16));
        self.section_ends.push(self.sections.len() as u64);
    }

    /// Truncates the replay at the mark.
    pub fn cut(&mut self, mark: Mark) {
        self.commands.truncate(mark.commands);
        self.bytes.truncate(self.commands.last().map_or(0, |last| last.bytes.end));
        self.hashes.truncate(mark.ticks);
        self.section_ends.truncate(mark.ticks);
        self.sections.truncate(self.section_ends.last().map_or(0, |&end| end as usize));
    }

    /// Gives each command of `tick` to `take`, as `add_command` got it, and moves the mark past them.
    pub fn supply(&self, mark: &mut Mark, tick: u64, mut take: impl FnMut(Stamp, u32, bool, &[u8])) {
        while let Some(applied) = self.commands.get(mark.commands).filter(|applied| applied.stamp.tick <= tick) {
            take(applied.stamp, applied.kind, applied.early, &self.bytes[applied.bytes.clone()]);
            mark.commands += 1;
        }
    }

    /// Refuses a hash that is not the one recorded for the tick after the mark. `names` says what each section is.
    pub fn verify(
        &self,
        mark: Mark,
        now: TickHash,
        sections: &[u64],
        mut names: impl Iterator<Item = String>,
    ) -> Result<()> {
        let Some(&recorded) = self.hashes.get(mark.ticks).filter(|&&recorded| recorded != now.hash) else {
            return Ok(());
        };
        let start = mark.ticks.checked_sub(1).map_or(0, |before| self.section_ends[before] as usize);
        let then = &self.sections[start..self.section_ends[mark.ticks] as usize];
        let differing = then.iter().zip(sections).position(|(&then, &now)| then != now as u16);
        let place = match differing.and_then(|index| names.nth(index)) {
            _ if then.len() != sections.len() => ", with another number of parts or hashing subsystems".into(),
            Some(name) => format!(", first in {name}"),
            None => String::new(),
        };
        let advice = match self.version {
            1 => {
                ". Keel 0.1 recorded it, so the tick may have a result that has since been corrected; see the changelog"
            }
            _ => "",
        };
        refuse!(
            Desync,
            "tick {} differs from the replay{place}: the hash is {:016x} in place of {recorded:016x}{advice}",
            now.tick,
            now.hash
        )
    }

    pub fn write(&self, out: &mut StateWriter<'_>) {
        out.group("replay", |out| {
            out.group("commands", |out| {
                let commands = self.commands.iter();
                write_commands(out, commands.clone().map(|one| (one.stamp, one.kind, &self.bytes[one.bytes.clone()])));
                out.values_from("early", commands.map(|one| u8::from(one.early)));
            });
            out.values("hashes", &self.hashes);
            out.values("sections", &self.sections);
            out.values("section_ends", &self.section_ends);
            out.written_group("waiting", &self.waiting);
        });
    }

    pub fn read(input: StateReader<'_>, header: &Header) -> Result<Self> {
        let first_tick = header.tick;
        let waiting = input.field("waiting")?.payload.into();
        let mut replay = Self { waiting, version: header.format_version, ..Self::default() };
        input.values("hashes")?.copy_to(&mut replay.hashes);
        input.values("sections")?.copy_to(&mut replay.sections);
        input.exactly("section_ends", replay.hashes.len())?.copy_to(&mut replay.section_ends);
        let commands = input.group("commands")?;
        let early = commands.exactly::<u8>("early", commands.values::<u64>("tick")?.len())?;
        for ((stamp, kind, bytes), early) in read_commands(commands)?.zip(early.iter()) {
            replay.add_command(stamp, kind, early != 0, bytes);
        }
        let last_tick = first_tick.saturating_add(replay.hashes.len() as u64);
        let ticks = replay.commands.iter().map(|applied| applied.stamp.tick);
        let in_order = [first_tick.saturating_add(1)].into_iter().chain(ticks).chain([last_tick.saturating_add(1)]);
        let ends = replay.section_ends.iter().copied().chain([replay.sections.len() as u64]);
        if !in_order.is_sorted() || !ends.is_sorted() {
            refuse!(Corrupt, "the replay's commands or hashes are out of order");
        }
        input.group("waiting")?;
        Ok(replay)
    }
}
