//! Settings, generators, undo, and edits that keep a file's text.

mod data;
mod document;
mod document_properties;
mod generators;
mod machine;
mod machine_properties;
mod settings;
mod undo;
mod values;

use std::fmt::Debug;

use keel_core::authoring::MemoryFiles;
use keel_core::authoring::document::{Document, JsonPath};
use keel_core::authoring::json::{Json, Keys};
use keel_core::base::{Diagnostics, ErrorKind, Result};
use proptest::test_runner::{Config, RngSeed};

fn json(text: &str) -> Json {
    Json::parse("test", text).unwrap()
}

fn at(pointer: &str) -> JsonPath {
    JsonPath::from_pointer(pointer)
}

fn open(bytes: impl AsRef<[u8]>) -> Document {
    Document::open("data.json", bytes.as_ref(), Keys::Names, &mut Diagnostics::default()).unwrap()
}

fn project(files: &[(&str, &str)]) -> MemoryFiles {
    MemoryFiles(files.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect())
}

fn text_of<'a>(files: &'a MemoryFiles, path: &str) -> &'a str {
    std::str::from_utf8(&files.0[path]).unwrap()
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let refusal = outcome.unwrap_err();
    assert!(refusal.kind() == kind && refusal.message().contains(words), "{refusal:?}");
}

fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
