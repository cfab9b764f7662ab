//! What the tests of the C ABI share.

#![allow(dead_code, unsafe_code, reason = "each test uses some of these, to call the ABI as a host does")]

use std::ffi::c_char;

use keel::library::keel_last_error;
use keel::{KEEL_ERROR_BUFFER_TOO_SMALL, KEEL_OK, KeelArray, KeelStatus, KeelType};

/// Asks a call with a text output for its size, and then for the text.
pub fn text_of(call: impl Fn(*mut c_char, usize, *mut usize) -> KeelStatus) -> String {
    let mut needed = 0;
    assert_eq!(call(std::ptr::null_mut(), 0, &mut needed), KEEL_ERROR_BUFFER_TOO_SMALL);
    let mut bytes = vec![1u8; needed + 1];
    assert_eq!(call(bytes.as_mut_ptr().cast(), bytes.len(), &mut needed), KEEL_OK);
    assert_eq!(bytes.pop(), Some(0));
    String::from_utf8(bytes).unwrap()
}

pub fn last_error() -> String {
    text_of(|buffer, capacity, needed| unsafe { keel_last_error(buffer, capacity, needed) })
}

#[track_caller]
pub fn ok(status: KeelStatus) {
    assert!(status == KEEL_OK, "status {status}: {}", last_error());
}

/// What a call with one output gives.
#[track_caller]
pub fn got<T: Default>(call: impl FnOnce(*mut T) -> KeelStatus) -> T {
    let mut value = T::default();
    ok(call(&mut value));
    value
}

/// Checks a refusal's exact status, and that its sentence holds `cause`.
#[track_caller]
pub fn refused(status: KeelStatus, wanted: KeelStatus, cause: &str) {
    let message = last_error();
    assert!(status == wanted && message.contains(cause), "status {status} in place of {wanted}: {message}");
}

pub fn array<T>(element_type: KeelType, values: &mut [T]) -> KeelArray {
    KeelArray { element_type, data: values.as_mut_ptr().cast(), count: values.len(), ..Default::default() }
}
