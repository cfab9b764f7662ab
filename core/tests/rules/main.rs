//! The rules language, from its text to what a host sees.

mod actions;
mod diagnostics;
mod forks;
mod game;
mod history;
mod hosts;
mod knowledge;
mod mods;
mod pages;
mod reload;
mod saves;
mod space;
mod state;
mod stats;
mod ticks;
mod tooltips;
mod values;
mod versions;
mod watches;

use keel_core::base::{ErrorKind, Result};

/// Checks a refusal's exact kind, and that its sentence holds `cause`.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let refusal = result.err().expect("the call should be refused");
    assert!(refusal.kind() == kind && refusal.message().contains(cause), "{refusal:?}");
}
