//! Code generation. Each language has a module with `generate(&Model) -> String`.
//!
//! Generated code holds names and never ids, and binds them when the game loads, so it survives mods.

pub mod c;
mod c_rules;
pub mod csharp;
mod csharp_rules;
mod formulas;
pub mod gdscript;
mod gdscript_rules;
pub mod identifiers;
pub mod json_schema;
mod model;
mod output;

pub use model::{Field, Model, Record, Shape};
pub use output::OutputKind;
