//! What the fuzzers run, and how they vary their inputs. `cargo xtask fuzz` drives it with libFuzzer, and the tests
//! with a seeded generator.

mod abi;
mod bundle;
mod dice;
mod exercise;
mod game;
mod images;
mod mutate;
mod packets;
mod readers;
mod samples;

use std::path::Path;

pub use abi::{ABI, exports_never_accepted};
pub use dice::Dice;
pub use packets::PACKETS;
pub use readers::{BAKED, CSV, GRID, JSON, MAP, REPLAY, RULES, SAVE, WORKBOOK};

/// How far an input got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was turned down, with nothing changed.
    Refused,
    /// It was accepted, and what came of it was used.
    Used,
}

/// One thing to fuzz.
#[derive(Clone, Copy)]
pub struct Target {
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input in a way that knows its form.
    pub mutate: fn(&mut Vec<u8>, &mut Dice),
    /// Runs an input, and panics at a fault.
    pub run: fn(&[u8]) -> Outcome,
}

impl Target {
    /// Readies a fuzzer's process, and adds the seeds to the corpus that `KEEL_FUZZ_CORPUS` names.
    pub fn prepare(&self) {
        // Coverage from other threads would make the same input look new.
        keel_core::base::threads::set_limit(1);
        let Some(corpus) = std::env::var_os("KEEL_FUZZ_CORPUS") else { return };
        for (index, seed) in (self.seeds)().iter().enumerate() {
            std::fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("writing a seed");
        }
    }

    /// Mutates the first `size` bytes of `buffer`, and gives their new count unless they no longer fit.
    pub fn mutate_within(&self, buffer: &mut [u8], size: usize, seed: u32) -> Option<usize> {
        let (mut input, mut dice) = (buffer[..size].to_vec(), Dice::new(seed.into()));
        (self.mutate)(&mut input, &mut dice);
        buffer.get_mut(..input.len())?.copy_from_slice(&input);
        Some(input.len())
    }
}

/// Makes a libFuzzer program of a [`Target`]. One mutation in four is libFuzzer's own, which knows no form.
#[macro_export]
macro_rules! fuzzer {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(init: $target.prepare(), |input: &[u8]| { _ = ($target.run)(input) });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            let fitting = (!seed.is_multiple_of(4) && size <= most)
                .then(|| $target.mutate_within(&mut buffer[..most], size, seed))
                .flatten();
            fitting.unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
        });
    };
}
