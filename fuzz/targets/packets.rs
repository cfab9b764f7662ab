//! The `packets` fuzzer.

#![no_main]

keel_fuzz::fuzzer!(keel_fuzz::PACKETS);
