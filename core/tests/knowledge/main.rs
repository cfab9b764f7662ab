//! The knowledge, from files to reads.

mod baked;
mod faults;
mod limits;
mod merging;
mod model;
mod mods;
mod properties;
mod provenance;
mod reading;
mod schema;
mod sheets;
mod support;
mod syntax;
mod text;
mod workbooks;
