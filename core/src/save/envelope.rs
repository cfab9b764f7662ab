//! The bytes around a header and a body. Every format version keeps this layout, so that a damaged file
//! can be told from a newer one.
//!
//! Magic (8), version (4), header length (4), body length (8), body checksum (8), then a checksum (8) of
//! those 32 bytes and the header; the header; the body.

use bytemuck::{Pod, Zeroable};

use crate::base::Result;
use crate::base::codec::StateWriter;
use crate::base::hash::{Hasher, hash_bytes};
use crate::refuse;

/// The version of the saves and replays that this build writes, and the latest that it reads.
pub const FORMAT_VERSION: u32 = 2;
/// The bytes that [`header_size`] needs.
pub const PREFIX_SIZE: usize = size_of::<Prefix>();

/// What a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A world's state.
    Save,
    /// A state, and the commands and hashes of the ticks after it.
    Replay,
}

impl FileKind {
    /// "save" or "replay".
    pub fn name(self) -> &'static str {
        ["save", "replay"][self as usize]
    }

    fn magic(self) -> [u8; 8] {
        [*b"KEELSAVE", *b"KEELPLAY"][self as usize]
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Prefix {
    magic: [u8; 8],
    version: u32,
    header_length: u32,
    body_length: u64,
    body_checksum: u64,
    checksum: u64,
}

impl Prefix {
    fn read(bytes: &[u8]) -> Result<(Self, FileKind)> {
        let fits = |kind: &FileKind| !bytes.is_empty() && kind.magic().starts_with(&bytes[..bytes.len().min(8)]);
        let Some(kind) = [FileKind::Save, FileKind::Replay].into_iter().find(fits) else {
            refuse!(Corrupt, "this is not a save or a replay of Keel's");
        };
        match bytes.get(..PREFIX_SIZE) {
            Some(prefix) => Ok((bytemuck::pod_read_unaligned(prefix), kind)),
            None => refuse!(Corrupt, "the {} is cut short within its first {PREFIX_SIZE} bytes", kind.name()),
        }
    }

    fn header_end(&self) -> usize {
        PREFIX_SIZE.saturating_add(self.header_length as usize)
    }

    fn checksum_with(&self, header: &[u8]) -> u64 {
        let mut hasher = Hasher::new();
        hasher.update(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)]);
        hasher.update(header);
        hasher.digest()
    }
}

/// How many of a file's bytes its header can be read from, given the first [`PREFIX_SIZE`].
pub fn header_size(prefix: &[u8]) -> Result<usize> {
    Ok(Prefix::read(prefix)?.0.header_end())
}

/// The kind, the version and the checked header of a file, whose body need not be there.
pub(super) fn header(bytes: &[u8]) -> Result<(FileKind, u32, &[u8])> {
    let (prefix, kind) = Prefix::read(bytes)?;
    let (name, version) = (kind.name(), prefix.version);
    let Some(header) = bytes.get(PREFIX_SIZE..prefix.header_end()) else {
        refuse!(Corrupt, "the {name} is cut short within its header");
    };
    if prefix.checksum_with(header) != prefix.checksum || version == 0 {
        refuse!(Corrupt, "the {name} is damaged: its header does not match its checksum");
    }
    if version > FORMAT_VERSION {
        refuse!(UnsupportedVersion, "the {name} has format version {version}, and this Keel reads {FORMAT_VERSION}");
    }
    Ok((kind, version, header))
}

/// The checked body of a file.
pub(super) fn body(bytes: &[u8]) -> Result<&[u8]> {
    header(bytes)?;
    let (prefix, kind) = Prefix::read(bytes)?;
    let (name, body) = (kind.name(), &bytes[prefix.header_end()..]);
    let (found, written) = (body.len() as u64, prefix.body_length);
    if found != written {
        let fault = if found < written { "is cut short" } else { "goes on past its end" };
        refuse!(Corrupt, "the {name} {fault}: its body has {found} bytes in place of {written}");
    }
    if hash_bytes(body) != prefix.body_checksum {
        refuse!(Corrupt, "the {name} is damaged: its body does not match its checksum");
    }
    Ok(body)
}

pub(super) fn seal(
    kind: FileKind,
    header: impl FnOnce(&mut StateWriter<'_>),
    body: impl FnOnce(&mut StateWriter<'_>),
) -> Vec<u8> {
    let mut bytes = vec![0; PREFIX_SIZE];
    header(&mut StateWriter::to_bytes(&mut bytes));
    let header_end = bytes.len();
    body(&mut StateWriter::to_bytes(&mut bytes));
    let mut prefix = Prefix {
        magic: kind.magic(),
        version: FORMAT_VERSION,
        header_length: (header_end - PREFIX_SIZE) as u32,
        body_length: (bytes.len() - header_end) as u64,
        body_checksum: hash_bytes(&bytes[header_end..]),
        checksum: 0,
    };
    prefix.checksum = prefix.checksum_with(&bytes[PREFIX_SIZE..header_end]);
    bytes[..PREFIX_SIZE].copy_from_slice(bytemuck::bytes_of(&prefix));
    bytes
}
