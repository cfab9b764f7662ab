//! The game database: a [`Pipeline`] turns data files into an immutable [`Knowledge`].

mod baked;
mod build;
mod bulk;
mod content;
mod dump;
mod fields;
mod flat;
mod index;
mod inputs;
pub mod jsonc;
pub mod limits;
mod migration;
mod mods;
pub mod outline;
mod paths;
mod pipeline;
mod provenance;
mod read;
mod rule_files;
mod schema;
mod types;
mod validate;
mod value;

pub(crate) use build::declared_encoding;
pub(crate) use build::is_json_schema;
pub use bulk::{Binding, Layout, Presence, Scalar};
pub use content::{Change, ChangeKind};
pub use fields::FieldId;
pub(crate) use inputs::HOW_TO_DECLARE;
pub use mods::order_mods;
pub use pipeline::{ForeignFile, Pipeline, Source};
pub use provenance::{Action, Conflict, HistoryEntry, Origin};
pub use read::{ConceptId, Knowledge, SourceInfo};
pub use types::{Form, Member, Members, Type};
pub use value::{Kind, Value, ValueId};
