//! Matches, played over a simulated network.

mod desyncs;
mod game;
mod handshake;
mod hostile;
mod network;
mod pace;
mod rollback;
mod rules;
mod seats;
mod simulation;

use keel_core::base::{ErrorKind, Result};
use keel_core::net::MatchOptions;

/// Checks a refusal's exact kind, and that its sentence holds `cause`.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let refusal = result.err().expect("the call should be refused");
    assert!(refusal.kind() == kind && refusal.message().contains(cause), "{refusal:?}");
}

fn lockstep() -> MatchOptions {
    MatchOptions::default()
}

fn rollback() -> MatchOptions {
    MatchOptions { rollback: true, ..MatchOptions::default() }
}
