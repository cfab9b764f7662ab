//! The `json` fuzzer.

#![no_main]

keel_fuzz::fuzzer!(keel_fuzz::JSON);
