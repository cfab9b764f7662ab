//! What the authoring tools refuse to go past.

pub use crate::knowledge::limits::DEPTH;

/// Bytes in one JSON text: a file under edit, settings, metadata or a snapshot.
pub const JSON_BYTES: usize = 1 << 26;
/// Values in a file under edit, which include a settings file.
pub const DOCUMENT_VALUES: usize = 1 << 21;
/// Bytes in the name of settings or of a generator.
pub const NAME_BYTES: usize = 100;
/// Generators in one registry.
pub const GENERATORS: usize = 1000;
