//! The Godot 4 extension: Keel's parts as classes for GDScript.
//!
//! The doc comments of classes and their members are the editor's F1 help. Three habits keep a script
//! from causing a panic: arguments arrive in their widest type and are narrowed by [`bridge`]; a method
//! that runs script code takes `gd_self`; and no bind, borrow or lock is held while that code runs.

mod authoring;
mod bridge;
mod engine;
#[rustfmt::skip]
mod enums;
mod export;
mod fsm;
mod grid;
mod knowledge;
mod library;
mod map;
mod maths;
mod net;
mod path;
mod rules;
mod runtime;
mod table;
mod time;
