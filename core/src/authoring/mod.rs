//! Tools for the people who make a game's data.

pub mod codegen;
