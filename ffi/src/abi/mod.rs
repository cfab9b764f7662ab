//! The machinery that every export shares. `docs/abi.md` states the conventions.
//!
//! An export checks every argument, outputs too, before it changes anything.

pub mod array;
mod growable;
mod guard;
mod handle;
mod pointers;
mod scratch;
pub mod status;

pub(crate) use array::Array;
pub(crate) use growable::{Growable, OutStruct, OutStructs, growable, read_struct, read_structs, required_struct};
pub(crate) use guard::{Outcome, Refusal, guard, with_last_error};
pub(crate) use handle::{Object, Recent, Registry, sweep_ended};
pub(crate) use pointers::{
    Buffer, Out, TextBuffer, bytes, chosen_rows, flag, lines, null, optional_output, optional_slice, optional_text,
    output, require_room, slice, slice_mut, text,
};
pub(crate) use scratch::with_kept;
pub(crate) use status::*;

/// A Q32.32 fixed-point number: its value times 2^32.
pub type KeelFixed = i64;

/// As the length of a text, says that the text ends at its first zero byte.
pub const KEEL_NUL_TERMINATED: usize = usize::MAX;
