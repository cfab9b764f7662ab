//! What a build refuses to go past.

/// Levels of objects and lists in one file, or parts of one column's path.
pub const DEPTH: usize = 100;
/// Bytes in the name of a being, concept, aspect or field.
pub const NAME_BYTES: usize = 1024;
/// Bytes of text in all files together.
pub const INPUT_BYTES: usize = 1 << 29;
/// Sources in one build.
pub const SOURCES: usize = 10_000;
/// Values that inheritance and defaults may make, beyond one for each byte of input.
pub const SPARE_VALUES: usize = 1 << 25;
/// Values in all.
pub const VALUES: usize = (1 << 28) - 1;
/// Diagnostics listed by one build. One more counts the rest.
pub const DIAGNOSTICS: usize = 10_000;
