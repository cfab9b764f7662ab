//! Calendars, clocks, fixed point and the generator through the C ABI.

#![expect(unsafe_code, reason = "the tests call the C ABI")]

mod calendar;
mod clock;
mod fixed;
mod random;

use std::ffi::c_char;

use keel::{KEEL_OK, KeelStatus};

/// The output of a call, or its status. A refused call must leave the output alone.
#[track_caller]
fn output<T: Default + PartialEq>(call: impl FnOnce(*mut T) -> KeelStatus) -> Result<T, KeelStatus> {
    let mut value = T::default();
    let status = call(&raw mut value);
    assert!(status == KEEL_OK || value == T::default());
    if status == KEEL_OK { Ok(value) } else { Err(status) }
}

/// The struct that a call fills in.
#[track_caller]
fn filled<T: Default>(call: impl FnOnce(*mut T) -> KeelStatus) -> T {
    let mut value = T::default();
    assert_eq!(call(&raw mut value), KEEL_OK);
    value
}

/// The text that a call writes, or its status.
fn text(call: impl FnOnce(*mut c_char, usize, *mut usize) -> KeelStatus) -> Result<String, KeelStatus> {
    let mut buffer = [1u8; 200];
    let length = output(|needed| call(buffer.as_mut_ptr().cast(), buffer.len(), needed))?;
    assert_eq!(buffer[length], 0);
    Ok(String::from_utf8(buffer[..length].to_vec()).unwrap())
}
