//! The fuzzers' own code, run for a moment from fixed seeds.

use keel_fuzz::{Dice, Outcome, Target};

/// Every seed must be accepted. Of its mutations some must be accepted and some refused, or the target tests little.
fn fuzz(target: Target, rounds: u64) {
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert_eq!((target.run)(seed), Outcome::Used, "seed {index}");
    }
    let is_used = |&round: &u64| {
        let mut dice = Dice::new(round);
        let mut input = dice.pick(&seeds);
        (0..=dice.below(3)).for_each(|_| (target.mutate)(&mut input, &mut dice));
        let outcome = std::panic::catch_unwind(|| (target.run)(&input));
        outcome.unwrap_or_else(|_| panic!("round {round} found a fault")) == Outcome::Used
    };
    let used = (0..rounds).filter(is_used).count() as u64;
    assert!((rounds / 20..rounds).contains(&used), "{used} of {rounds} were used");
}

#[test]
fn json() {
    fuzz(keel_fuzz::JSON, 300);
}

#[test]
fn csv() {
    fuzz(keel_fuzz::CSV, 150);
}

#[test]
fn workbook() {
    fuzz(keel_fuzz::WORKBOOK, 100);
}

#[test]
fn rules() {
    fuzz(keel_fuzz::RULES, 150);
}

#[test]
fn value() {
    fuzz(keel_fuzz::VALUE, 100);
}

#[test]
fn map() {
    fuzz(keel_fuzz::MAP, 200);
}

#[test]
fn grid() {
    fuzz(keel_fuzz::GRID, 300);
}

#[test]
fn baked() {
    fuzz(keel_fuzz::BAKED, 300);
}

#[test]
fn save() {
    fuzz(keel_fuzz::SAVE, 150);
}

#[test]
fn replay() {
    fuzz(keel_fuzz::REPLAY, 100);
}

#[test]
fn packets() {
    fuzz(keel_fuzz::PACKETS, 150);
}
