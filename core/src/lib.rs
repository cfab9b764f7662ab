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
pub mod runtime;
pub mod save;
pub mod sheet;
pub mod table;
pub mod time;
