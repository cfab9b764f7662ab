//! One encoding of simulation state for saves, snapshots, hashes and diffs.
//!
//! State is a sequence of named, typed fields, nested in groups. A field is its type (1 byte), the
//! length of its name (4 bytes), the name, the length of its payload (8 bytes) and the payload, all
//! little-endian. A group is the fields between a `Group` and an `End` marker. No length is patched
//! in afterwards, so a state can be hashed as it is written. The hash is that of its bytes with every name folded,
//! and with a digest in place of each tracked array. A snapshot has an image in that place.
//!
//! Released hashes never change: a field that is added later is written only while it differs from what its
//! absence means. `docs/formats.md` has the promises.

mod cells;
mod memo;
mod reader;
mod snapshot;
mod writer;

pub use cells::Shape;
pub use memo::{Memo, SavedGroup};
pub use reader::{Field, StateReader, Values};
pub use snapshot::{SavedArray, Snapshot};
pub use writer::StateWriter;

use bytemuck::Pod;

use super::{BeingId, Fixed, Result};

/// A part that a world can save, hash, snapshot and diff.
pub trait State {
    /// Writes everything that decides the game's future, and nothing else: no cache, statistic,
    /// revision counter or queued event. Equal states write equal bytes. Content is named by text
    /// or by a [`BeingId`], which a save turns into a name and back.
    fn write_state(&self, out: &mut StateWriter<'_>);

    /// Replaces the state with what was written. A [snapshot](StateReader::is_snapshot) is restored exactly, with no
    /// allocation. Fields that a file lacks keep their values, and since a file may be damaged or forged, every
    /// invariant is checked. After an error the part must be dropped or read into again, which is why a load is first
    /// tried on a clone.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()>;
}

/// The differences that a load found: first what the save names and the game no longer has, then what the game has and
/// the save lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses(pub Vec<String>, pub Vec<String>);

impl Losses {
    /// Records something that the game no longer has, such as "state" `Flee`. The reader carries on with a default in
    /// its place.
    pub fn missing(&mut self, what: &str, name: &str) {
        self.0.push(format!("{what} `{name}`"));
    }

    /// Records something that is new since the state was saved, such as "column" `Fertility`.
    pub fn added(&mut self, what: &str, name: &str) {
        self.1.push(format!("{what} `{name}`"));
    }

    /// All of the losses, each on a line of its own.
    pub fn lines(&self) -> String {
        self.0.iter().map(|loss| loss.replace(['\n', '\r'], " ") + "\n").collect()
    }
}

/// The type of a field. The numbers are part of the save format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[expect(missing_docs, reason = "each is named after the type that it holds an array of")]
pub enum FieldType {
    Group = 1,
    End = 2,
    Texts = 3,
    U8 = 4,
    U16 = 5,
    U32 = 6,
    U64 = 7,
    I32 = 8,
    I64 = 9,
    F32 = 10,
    Fixed = 11,
    Being = 12,
    /// Texts that match without regard to case.
    Names = 13,
    /// Hours since the start of year 1, in the calendar that is saved beside them.
    Date = 14,
}

/// Set in the type of a snapshot's field whose payload is the index and the count of its images, 4 bytes each.
const IMAGE_FLAG: u8 = 0x80;

impl FieldType {
    fn from_tag(tag: u8) -> Option<Self> {
        use FieldType::*;
        [Group, End, Texts, U8, U16, U32, U64, I32, I64, F32, Fixed, Being, Names, Date]
            .into_iter()
            .find(|&known| known as u8 == tag)
    }

    /// The bytes in one element of the payload.
    pub fn width(self) -> usize {
        match self {
            Self::Group | Self::End | Self::Texts | Self::Names | Self::U8 => 1,
            Self::U16 => 2,
            Self::U32 | Self::I32 | Self::F32 | Self::Being => 4,
            Self::U64 | Self::I64 | Self::Fixed | Self::Date => 8,
        }
    }
}

/// A type that fields hold arrays of.
pub trait Scalar: Pod {
    /// Its tag.
    const TYPE: FieldType;
}

macro_rules! scalars {
    ($($rust:ty => $tag:ident),*) => {
        $(impl Scalar for $rust { const TYPE: FieldType = FieldType::$tag; })*
    };
}
scalars!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, i32 => I32, i64 => I64, f32 => F32, Fixed => Fixed, BeingId => Being);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ErrorKind;
    use crate::base::hash::{Hasher, hash_bytes};

    fn write(out: &mut StateWriter<'_>) {
        out.group("army", |out| {
            out.group("inner", |out| out.value("tick", 1u64));
            out.values_from("men", (0..3000u32).map(|index| index * 2));
            out.texts("names", ["", "é"].into_iter());
        });
        out.value("tick", 7u64);
    }

    fn read(bytes: &[u8]) -> Result<(u64, Vec<u32>, Vec<&str>)> {
        let state = StateReader::new(bytes);
        let army = state.group("army")?;
        Ok((state.value("tick")?, army.values("men")?.iter().collect(), army.texts("names")?.collect()))
    }

    fn written() -> Vec<u8> {
        let mut bytes = Vec::new();
        write(&mut StateWriter::to_bytes(&mut bytes));
        bytes
    }

    #[test]
    fn fields_read_back_by_name_from_their_own_group() {
        assert_eq!(read(&written()), Ok((7, (0..3000).map(|index| index * 2).collect(), vec!["", "é"])));
    }

    #[test]
    fn the_hash_is_that_of_the_bytes() {
        let mut hasher = Hasher::new();
        write(&mut StateWriter::to_hash(&mut hasher));
        assert_eq!(hasher.digest(), hash_bytes(&written()));
    }

    #[test]
    fn the_spelling_of_a_name_is_saved_and_not_hashed() {
        let write = |out: &mut StateWriter<'_>, [field, name, text]: [&str; 3]| {
            out.group(field, |out| out.names(field, [name].into_iter()));
            out.text("text", text);
        };
        let hash = |spellings| {
            let mut hasher = Hasher::new();
            write(&mut StateWriter::to_hash(&mut hasher), spellings);
            hasher.digest()
        };
        let bytes = |spellings| {
            let mut bytes = Vec::new();
            write(&mut StateWriter::to_bytes(&mut bytes), spellings);
            bytes
        };
        let spelt = ["GOLD", "Straße É", "Text"];
        assert_eq!(hash(spelt), hash_bytes(&bytes(["gold", "strasse e\u{301}", "Text"])));
        assert_ne!(hash(spelt), hash(["GOLD", "Straße É", "text"]));
        assert!(StateReader::new(&bytes(spelt)).group("GOLD").unwrap().texts("GOLD").unwrap().eq(["Straße É"]));
    }

    #[test]
    fn a_cut_or_mistyped_state_is_refused() {
        let bytes = written();
        for length in 0..bytes.len() {
            assert_eq!(read(&bytes[..length]).unwrap_err().kind(), ErrorKind::Corrupt);
        }
        assert_eq!(StateReader::new(&bytes).value::<i64>("tick").unwrap_err().kind(), ErrorKind::Corrupt);
    }
}
