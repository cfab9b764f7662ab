//! Tools for the people who make a game: settings, generators, undo, and edits of data files.

mod data;
mod export;
mod generator;
mod history;
mod machine_file;
mod project;
mod registry;
mod rules_file;
mod runner;
mod settings;
mod transitions;
mod values;

pub use data::EditorData;
pub use export::{ExportGuard, warn};
