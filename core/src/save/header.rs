use super::{FORMAT_VERSION, FileKind, envelope};
use crate::base::Result;
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::refuse;
use crate::time::Date;
use crate::world::{TickHash, World};

/// The most bytes in the host's note.
pub const LONGEST_NOTE: usize = 1 << 24;

/// A source of the knowledge that a save was made with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mod {
    /// Its name.
    pub name: String,
    /// Its version, which may be empty.
    pub version: String,
}

/// What a save or a replay says of itself, for a list of files to choose from.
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
    /// Whatever the host attached: a title, or a thumbnail.
    pub note: Vec<u8>,
    /// The clock's speed and pause. They lie here so that a diff does not see them.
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
        let (names, versions) = (input.texts("mods")?, input.texts("mod_versions")?);
        if last_tick < tick || names.clone().count() != versions.clone().count() {
            refuse!(Corrupt, "the {}'s header contradicts itself", kind.name());
        }
        Ok(Self {
            kind,
            format_version,
            world: input.text("world")?.into(),
            tick,
            last_tick,
            date: Date { year, month, day, hour },
            date_text: input.text("date_text")?.into(),
            hash: TickHash { tick: input.value("hashed_tick")?, hash: input.value("hash")? },
            mods: names
                .zip(versions)
                .map(|(name, version)| Mod { name: name.into(), version: version.into() })
                .collect(),
            note: input.bytes("note")?.into(),
            pacing: input.field("pacing")?.payload.into(),
        })
    }

    /// The header for a state that `world` wrote, now or earlier.
    pub(crate) fn describe(kind: FileKind, world: &World, state: &[u8], note: Vec<u8>) -> Result<Self> {
        let state = StateReader::new(state);
        let mut clock = world.clock().read().clone();
        clock.read_state(state.group("clock")?, &mut Losses::default())?;
        let mut pacing = Vec::new();
        clock.write_pacing(&mut StateWriter::to_bytes(&mut pacing));
        let sources = world.knowledge().into_iter().flat_map(|knowledge| knowledge.sources());
        Ok(Self {
            kind,
            format_version: FORMAT_VERSION,
            world: world.name().into(),
            tick: clock.tick(),
            last_tick: clock.tick(),
            date: clock.date(),
            date_text: clock.calendar().format(clock.date(), "")?,
            hash: TickHash { tick: state.value("hashed_tick")?, hash: state.value("hash")? },
            mods: sources.map(|source| Mod { name: source.name.into(), version: source.version.into() }).collect(),
            note,
            pacing,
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
        out.texts("mods", self.mods.iter().map(|source| &*source.name));
        out.texts("mod_versions", self.mods.iter().map(|source| &*source.version));
        out.written_group("pacing", &self.pacing);
        out.values("note", &self.note);
    }
}
