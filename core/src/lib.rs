//! Every rule of Keel. The crate knows no engine, file system, wall clock or logger.
//!
//! Modules depend one way, in the order of `docs/architecture.md`.

#[cfg(target_endian = "big")]
compile_error!("Keel's formats and hashes are little-endian, and so are all its targets");

pub mod authoring;
pub mod base;
pub mod fsm;
pub mod grid;
pub mod knowledge;
pub mod map;
pub mod net;
pub mod path;
pub mod rules;
pub mod runtime;
pub mod save;
pub mod sheet;
mod syntax;
pub mod table;
pub mod time;

// Every build of a knowledge ends with the check of its rules. It is the one call from a layer to a later one.
use rules::check as check_rules;
