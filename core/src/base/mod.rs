//! What every part shares.

mod being_id;
pub mod codec;
pub(crate) mod cpu;
mod diagnostics;
mod error;
pub mod events;
mod fixed_point;
pub mod hash;
pub mod names;
mod output;
mod random;
pub mod text;
pub mod threads;
pub mod tracked;

pub use being_id::BeingId;
pub use diagnostics::{Diagnostic, Diagnostics, Place, Severity};
pub use error::{Error, ErrorKind, Result};
pub use fixed_point::Fixed;
pub use output::Output;
pub use random::Random;
pub use text::{Encoding, NamedBytes};
