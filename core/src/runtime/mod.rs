//! The pulled step loop.
