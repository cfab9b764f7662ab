//! Code generation, for a generator that has built the knowledge itself.

use std::ffi::c_char;

use keel_core::authoring::codegen::{self, Model};
use keel_core::refuse;

use crate::abi::{KeelStatus, TextBuffer, text};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};

/// A header for C and C++.
pub const KEEL_LANGUAGE_C: u32 = 1;
/// Structs for C#.
pub const KEEL_LANGUAGE_CSHARP: u32 = 2;
/// A JSON Schema of the data files.
pub const KEEL_LANGUAGE_JSON_SCHEMA: u32 = 3;
/// A class for Godot.
pub const KEEL_LANGUAGE_GDSCRIPT: u32 = 4;

/// What `keel gen` writes, in a `KEEL_LANGUAGE_*`. `name` is what the generated names start with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_generate_code(
    knowledge: KeelKnowledge,
    language: u32,
    name: *const c_char,
    name_length: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let generate = match language {
            KEEL_LANGUAGE_C => codegen::c::generate,
            KEEL_LANGUAGE_CSHARP => codegen::csharp::generate,
            KEEL_LANGUAGE_JSON_SCHEMA => codegen::json_schema::generate,
            KEEL_LANGUAGE_GDSCRIPT => codegen::gdscript::generate,
            _ => refuse!(InvalidArgument, "{language} is no KEEL_LANGUAGE_*"),
        };
        let model =
            Model::new(knowledge, text(name, name_length, "name")?).with_rules(keel_core::rules::outline(knowledge)?);
        TextBuffer::new(buffer, capacity, needed)?.set(&generate(&model))
    })
}
