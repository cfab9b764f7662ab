//! The header of a save or a replay.

use super::{FileKind, Mod, envelope};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::refuse;
use crate::time::Date;

/// The most bytes in the host's note.
pub const LONGEST_NOTE: usize = 1 << 24;

/// A world's hash at the end of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TickHash {
    /// The tick.
    pub tick: u64,
    /// The hash.
    pub hash: u64,
}

/// The header of a save or a replay, with enough to show it in a list of files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Save or replay.
    pub kind: FileKind,
    /// The version of the file format.
    pub format_version: u32,
    /// The name of the world.
    pub world: String,
    /// The tick of the saved state, which is where a replay starts.
    pub tick: u64,
    /// The tick that a replay ends at. A save has its own.
    pub last_tick: u64,
    /// The date of the saved state.
    pub date: Date,
    /// That date, as the world's calendar writes it.
    pub date_text: String,
    /// The last hash before the saved state.
    pub hash: TickHash,
    /// The sources of the world's knowledge, in load order.
    pub mods: Vec<Mod>,
    /// The content hash of that knowledge, unless the world had none or the file is from 0.1.
    pub content_hash: Option<u64>,
    /// The same without the cosmetic fields.
    pub(crate) gameplay_hash: Option<u64>,
    /// Whatever the host attached: a title, or a thumbnail.
    pub note: Vec<u8>,
    /// The clock's speed and pause. They are in the header so that a diff ignores them.
    pub(crate) pacing: Vec<u8>,
}

impl Header {
    /// Reads and checks the header alone, from a file's first [`header_size`](super::header_size) bytes or more.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (kind, format_version, header) = envelope::header(bytes)?;
        let input = StateReader::new(header);
        let mut date = input.exactly("date", 4)?.iter();
        let [year, month, day, hour] = [(); 4].map(|()| date.next().unwrap_or_default());
        let (tick, last_tick) = (input.value("tick")?, input.value("last_tick")?);
        if last_tick < tick {
            refuse!(Corrupt, "the {}'s header contradicts itself", kind.name());
        }
        let optional = |name| input.find(name)?.map(|_| input.value(name)).transpose();
        Ok(Self {
            kind,
            format_version,
            world: input.text("world")?.into(),
            tick,
            last_tick,
            date: Date { year, month, day, hour },
            date_text: input.text("date_text")?.into(),
            hash: TickHash { tick: input.value("hashed_tick")?, hash: input.value("hash")? },
            mods: Mod::read_all(input)?,
            content_hash: optional("content_hash")?,
            gameplay_hash: optional("gameplay_hash")?.or(optional("content_hash")?),
            note: input.bytes("note")?.into(),
            pacing: input.field("pacing")?.payload.into(),
        })
    }

    pub(super) fn write(&self, out: &mut StateWriter<'_>) {
        out.text("world", &self.world);
        out.value("tick", self.tick);
        out.value("last_tick", self.last_tick);
        out.values("date", &[self.date.year, self.date.month, self.date.day, self.date.hour]);
        out.text("date_text", &self.date_text);
        out.value("hashed_tick", self.hash.tick);
        out.value("hash", self.hash.hash);
        Mod::write_all(&self.mods, out);
        self.content_hash.into_iter().for_each(|hash| out.value("content_hash", hash));
        if let Some(hash) = self.gameplay_hash.filter(|_| self.gameplay_hash != self.content_hash) {
            out.value("gameplay_hash", hash);
        }
        out.written_group("pacing", &self.pacing);
        out.values("note", &self.note);
    }
}
