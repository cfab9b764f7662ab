//! Keel's C library. Every export checks its arguments, converts them and calls the core.
//!
//! # Safety
//!
//! All exports share one contract, given in `docs/abi.md`: a pointer is null, or valid for the
//! length that comes with it until the call returns, and an output overlaps no other argument
//! unless the export says that it may.

#![expect(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "one contract covers every export")]

mod abi;
pub mod authoring;
pub mod diagnostics;
pub mod event;
#[cfg(feature = "fault-injection")]
mod fault_injection;
pub mod fsm;
pub mod grid;
pub mod knowledge;
pub mod library;
pub mod map;
pub mod maths;
pub mod path;
pub mod rules;
pub mod runtime;
pub mod table;
pub mod time;

pub use abi::array::*;
pub use abi::status::*;
pub use abi::{KEEL_NUL_TERMINATED, KeelFixed};
