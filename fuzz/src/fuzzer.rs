//! The libFuzzer program. `KEEL_FUZZ_TARGET` names its target; without it, the program lists the targets.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use keel_fuzz::{Dice, TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let Ok(name) = std::env::var("KEEL_FUZZ_TARGET") else {
        TARGETS.iter().for_each(|(name, _)| println!("{name}"));
        std::process::exit(0);
    };
    TARGETS.iter().find(|target| target.0 == name).expect("KEEL_FUZZ_TARGET should name a target").1
});

/// Adds the target's seeds to the corpus that `KEEL_FUZZ_CORPUS` names.
fn prepare() {
    LazyLock::force(&TARGET);
    // Coverage from other threads would make the same input look new.
    keel_core::base::threads::set_limit(1);
    let Some(corpus) = std::env::var_os("KEEL_FUZZ_CORPUS") else { return };
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("writing a seed");
    }
}

/// Mutates the first `size` bytes of `buffer`. Returns the new size, or `None` if the result does not fit.
fn mutate_within(buffer: &mut [u8], size: usize, seed: u32) -> Option<usize> {
    let (mut input, mut dice) = (buffer[..size].to_vec(), Dice::new(seed.into()));
    (TARGET.mutate)(&mut input, &mut dice);
    buffer.get_mut(..input.len())?.copy_from_slice(&input);
    Some(input.len())
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    (TARGET.run)(input);
});

// One mutation in four is libFuzzer's own, which ignores the format.
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let fitting = (!seed.is_multiple_of(4) && size <= most).then(|| mutate_within(&mut buffer[..most], size, seed));
    fitting.flatten().unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
});
