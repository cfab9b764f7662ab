//! A game's rules: `check` turns their text into a [`Program`], and an [`Engine`] runs it on a world's tables.
//!
//! `run` is the plain interpreter, which defines the language. `block` runs many rows at once where `analysis` shows
//! that this cannot change the result.

mod analysis;
mod arithmetic;
mod block;
mod check;
mod compile;
pub mod editor;
mod engine;
mod expr;
mod host;
pub mod limits;
mod outline;
mod powers;
mod program;
mod record;
mod run;
mod stack;
mod types;
mod value;
mod versions;

pub use crate::syntax::split_call;
pub use check::event_kind;
pub(crate) use check::is_of_rules;
pub use compile::{check, conflicts};
pub use engine::{Backend, MAP_PART};
pub(crate) use engine::{Engine, Reloaded};
pub use host::{ACTION_COMMAND, CellWrites, Drawing, Page, RuleProfile};
pub use outline::outline;
pub(crate) use program::Program;
pub(crate) use run::{Time, WatchedCell};
pub use value::{Value, ValueType};
pub(crate) use versions::Patch;
