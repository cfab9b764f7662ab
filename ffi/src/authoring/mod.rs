//! Settings, generators and undo, for editor tools.

mod code;
mod generators;
mod settings;
mod undo;

use std::ffi::c_char;

pub use code::*;
pub use generators::*;
use keel_core::authoring::json::Json;
pub use settings::*;
pub use undo::*;

use crate::abi::{Outcome, optional_text};

/// A caller's JSON text, which may be left out.
unsafe fn optional_json(pointer: *const c_char, length: usize, name: &str) -> Outcome<Option<Json>> {
    let text = optional_text(pointer, length, name)?;
    Ok(text.map(|text| Json::parse(&format!("`{name}`"), text)).transpose()?)
}

unsafe fn json(pointer: *const c_char, length: usize, name: &str) -> Outcome<Json> {
    Ok(Json::parse(&format!("`{name}`"), crate::abi::text(pointer, length, name)?)?)
}
