//! Tools for the people who make a game's data.

pub mod codegen;
pub mod document;
mod engine_values;
mod files;
pub mod generators;
pub mod json;
pub mod limits;
pub mod machine;
mod settings;
mod undo;

pub use engine_values::EngineType;
pub use files::{Files, MemoryFiles};
pub use settings::{Delivery, Location, Settings};
pub use undo::UndoHistory;
