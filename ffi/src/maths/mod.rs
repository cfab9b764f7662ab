//! Fixed point and the seeded generator.

mod fixed;
mod random;

pub use fixed::*;
pub use random::*;

use std::cell::Cell;

use keel_core::base::Result;

use crate::abi::{Outcome, TextBuffer};

/// Hands the host a text that has to be composed first, in memory that the next call reuses.
pub(crate) fn set_text(buffer: TextBuffer<'_>, compose: impl FnOnce(&mut String) -> Result<()>) -> Outcome {
    thread_local! {
        static SCRATCH: Cell<String> = const { Cell::new(String::new()) };
    }
    // A thread that is exiting has no storage left, and makes do with new memory.
    let mut text = SCRATCH.try_with(Cell::take).unwrap_or_default();
    text.clear();
    let outcome = compose(&mut text).map_err(Into::into).and_then(|()| buffer.set(&text));
    let _ = SCRATCH.try_with(|scratch| scratch.set(text));
    outcome
}
