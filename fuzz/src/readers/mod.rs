//! A target for each kind of file that Keel reads.

mod baked;
mod data;
mod grid;
mod map;
mod rules;
mod world;

pub use baked::BAKED;
pub use data::{CSV, JSON, WORKBOOK};
pub use grid::GRID;
pub use map::MAP;
pub use rules::{RULES, VALUE};
pub use world::{REPLAY, SAVE};
