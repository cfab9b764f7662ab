//! The calendars and the clock, held to a plain model that counts one day at a time.

mod aspect;
mod calendar;
mod clock;
mod model;
mod pacing;
mod state;
mod text;

use std::fmt::Debug;

use keel_core::base::{ErrorKind, Result};
use keel_core::time::{Clock, ClockSettings, Ratio};

const SECOND: u64 = 1_000_000_000;

fn ratio(numerator: u32, denominator: u32) -> Ratio {
    Ratio::new(numerator, denominator).unwrap()
}

fn clock_with(change: impl FnOnce(&mut ClockSettings)) -> Clock {
    let mut settings = ClockSettings::default();
    change(&mut settings);
    Clock::new(settings).unwrap()
}

/// Takes every due tick, and counts them.
fn run(clock: &mut Clock) -> u64 {
    let due = clock.due();
    assert_eq!(std::iter::from_fn(|| clock.take_tick()).count() as u64, due);
    due
}

fn frame(clock: &mut Clock, nanoseconds: u64) -> u64 {
    assert_eq!(clock.feed(nanoseconds), clock.due());
    run(clock)
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let refusal = result.unwrap_err();
    assert!(refusal.kind() == kind && refusal.message().contains(words), "{refusal:?}");
}
