//! The game database: building it, reading it, and applying it to nodes.

mod conversion;
mod diagnostic;
mod materializer;
mod origins;
mod pipeline;
mod read;
mod sources;
mod values;

pub use diagnostic::{KeelDiagnostic, log_diagnostics, wrap_diagnostics};
pub use read::KeelKnowledge;
pub use sources::{Sources, Stamps, warnings_about};
pub use values::to_variant;
