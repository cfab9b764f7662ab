//! What the fuzzers run, and how they vary their inputs. `cargo xtask fuzz` drives it with libFuzzer, and the tests
//! with a seeded generator.

mod abi;
mod bundle;
mod dice;
mod exercise;
mod game;
mod images;
mod mutate;
mod packets;
mod readers;
mod samples;

pub use abi::{ABI, exports_never_accepted};
pub use dice::Dice;
pub use packets::PACKETS;
pub use readers::{BAKED, CSV, GRID, JSON, MAP, REPLAY, RULES, SAVE, VALUE, WORKBOOK};

/// Every target, by name.
pub const TARGETS: &[(&str, Target)] = &[
    ("json", JSON),
    ("csv", CSV),
    ("workbook", WORKBOOK),
    ("rules", RULES),
    ("value", VALUE),
    ("map", MAP),
    ("grid", GRID),
    ("baked", BAKED),
    ("save", SAVE),
    ("replay", REPLAY),
    ("packets", PACKETS),
    ("abi", ABI),
];

/// How far an input got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was turned down, with nothing changed.
    Refused,
    /// It was accepted, and what came of it was used.
    Used,
}

/// One thing to fuzz.
#[derive(Clone, Copy)]
pub struct Target {
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input in a way that knows its format.
    pub mutate: fn(&mut Vec<u8>, &mut Dice),
    /// Runs an input, and panics at a fault.
    pub run: fn(&[u8]) -> Outcome,
}
