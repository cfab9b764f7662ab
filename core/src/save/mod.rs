//! Saves and replays as files: their envelope and header, names in place of ids, and where two differ.

mod beings;
mod commands;
mod dates;
mod diff;
mod envelope;
mod header;
mod map_ids;
mod mods;
mod packed;
mod replay;

pub use commands::Stamp;
pub(crate) use commands::{read_commands, read_stamps, write_commands, write_stamps};
pub(crate) use diff::diff_states;
pub use diff::{Difference, diff};
pub use envelope::{FORMAT_VERSION, FileKind, PREFIX_SIZE, header_size};
pub use header::{Header, LONGEST_NOTE, TickHash};
pub use mods::Mod;
pub(crate) use mods::ModChange;
pub(crate) use packed::{read_packed, write_packed};
pub(crate) use replay::{Mark, Replay};

use crate::base::Result;
use crate::base::codec::{FieldType, Losses, StateReader, StateWriter};
use crate::knowledge::Knowledge;
use crate::time::Calendar;

/// A save or a replay whose checksums hold.
#[derive(Clone, Debug)]
pub struct SaveFile<'a> {
    /// Its header.
    pub header: Header,
    body: StateReader<'a>,
}

/// One thing that a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// The kind of a part, or "subsystem".
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Its bytes.
    pub size: usize,
}

impl<'a> SaveFile<'a> {
    /// Checks every byte of a file.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { body: StateReader::new(envelope::body(bytes)?), header: Header::read(bytes)? })
    }

    /// The parts and the subsystems' states that it holds.
    pub fn contents(&self) -> Result<Vec<Content>> {
        let world = self.body.group("world")?;
        let parts = world.group("parts")?.fields().zip(world.texts("part_kinds")?);
        let subsystems = world.group("subsystems")?.fields().zip(std::iter::repeat("subsystem"));
        parts
            .chain(subsystems)
            .map(|(field, kind)| {
                field.map(|field| Content { kind: kind.into(), name: field.name.into(), size: field.payload.len() })
            })
            .collect()
    }

    /// The world's state, with being ids remapped to `knowledge` and dates to `calendar`.
    pub(crate) fn state_for(
        &self,
        knowledge: Option<&Knowledge>,
        calendar: &Calendar,
        losses: &mut Losses,
    ) -> Result<Vec<u8>> {
        self.body.group("world")?;
        let mut state = self.body.field("world")?.payload.to_vec();
        let places = StateReader::new(&state).places_of(FieldType::Being)?;
        beings::translate(&mut state, &places, &beings::read(self.body)?, knowledge, losses);
        dates::translate(&mut state, calendar)?;
        map_ids::keep_where_needed(&mut state)?;
        Ok(state)
    }

    /// What a replay holds beside the state that it starts from.
    pub(crate) fn replay(&self) -> Result<Replay> {
        Replay::read(self.body.group("replay")?, &self.header)
    }
}

/// Builds a file from a world's state. If `more` writes a replay, the file is a replay that starts from that state.
pub(crate) fn seal(
    header: &Header,
    state: &[u8],
    knowledge: Option<&Knowledge>,
    more: impl FnOnce(&mut StateWriter<'_>),
) -> Result<Vec<u8>> {
    let places = StateReader::new(state).places_of(FieldType::Being)?;
    Ok(envelope::seal(
        header.kind,
        |out| header.write(out),
        |out| {
            out.written_group("world", state);
            beings::write(out, state, &places, knowledge);
            more(out);
        },
    ))
}
