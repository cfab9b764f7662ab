//! The `rules` fuzzer.

#![no_main]

keel_fuzz::fuzzer!(keel_fuzz::RULES);
