//! The ABI fuzzer, run for a moment from fixed seeds. It has a program of its own, as it changes the working folder.

use keel_fuzz::{ABI, Dice, exports_never_accepted};

#[test]
fn sequences_of_calls_find_no_fault_and_reach_most_exports() {
    for (round, mut input) in (0..).zip((ABI.seeds)()) {
        let mut dice = Dice::new(round);
        (0..round % 20).for_each(|_| (ABI.mutate)(&mut input, &mut dice));
        assert!(std::panic::catch_unwind(|| (ABI.run)(&input)).is_ok(), "round {round} found a fault");
    }
    let missed = exports_never_accepted();
    assert!(missed.len() < 50, "the fuzzer has gone blunt, as it gets nowhere with {missed:?}");
}
