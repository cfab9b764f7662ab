//! The limits of `docs/limits.md`, each tried at its value, one past it and far past it. `cargo xtask limits` also runs
//! the slow ones, in a release build, with memory and time capped.

#![expect(unsafe_code, reason = "these tests call the ABI as a host does")]

mod authoring;
mod data;
mod grids;
mod language;
mod machines;
mod maps;
mod matches;
mod rules;
mod runtime;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod time;

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::time::Instant;

use keel::*;
use support::{got, last_error, ok};

const NUL: usize = KEEL_NUL_TERMINATED;

/// An input of the limit's size is accepted, and larger ones are refused.
#[track_caller]
fn bounded<I>(limit: usize, far: usize, make: impl Fn(usize) -> I, call: impl Fn(&I) -> KeelStatus) {
    ok(call(&make(limit)));
    for size in [limit + 1, far] {
        let input = make(size);
        past(limit, || call(&input));
    }
}

/// So many things can be added one by one, and then no more, however often that is tried.
#[track_caller]
fn fills(limit: usize, built_in: usize, mut add: impl FnMut(usize) -> KeelStatus) {
    (built_in..limit).for_each(|index| ok(add(index)));
    for index in limit..limit + 100 {
        past(limit, || add(index));
    }
}

/// The call is refused with the limit's value, and quickly where the chore says what that means.
#[track_caller]
fn past(limit: usize, call: impl FnOnce() -> KeelStatus) {
    let start = Instant::now();
    let (status, seconds, cause) = (call(), start.elapsed().as_secs_f64(), last_error());
    let is_named = cause.split(|letter: char| !letter.is_ascii_digit()).any(|number| number == limit.to_string());
    let is_refused = matches!(status, KEEL_ERROR_LIMIT_EXCEEDED | KEEL_ERROR_BAD_DATA);
    assert!(is_refused && is_named, "past {limit}, status {status}: {cause:.400}");
    if let Ok(most) = std::env::var("KEEL_REFUSAL_SECONDS") {
        assert!(seconds < most.parse::<f64>().unwrap(), "it took {seconds} s to say: {cause:.400}");
    }
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn letters(count: usize) -> String {
    "a".repeat(count)
}

fn chars(text: &str) -> *const c_char {
    text.as_ptr().cast()
}

/// Calls with a name that differs for each number.
fn named(number: usize, call: impl FnOnce(*const c_char, usize) -> KeelStatus) -> KeelStatus {
    let name = format!("N{number}");
    call(chars(&name), name.len())
}
