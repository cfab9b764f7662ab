use std::sync::{Arc, LazyLock};

use keel_core::base::ErrorKind;
use keel_core::knowledge::{Knowledge, Pipeline};

use crate::exercise::{knowledge, verdict};
use crate::mutate::sections;
use crate::{Dice, Outcome, Target, samples};

static SOUND: LazyLock<Vec<Knowledge>> =
    LazyLock::new(|| samples::data_sets().iter().map(|files| knowledge::build(files).unwrap()).collect());

/// Baked knowledge under a forged checksum.
pub const BAKED: Target =
    Target { seeds: || SOUND.iter().map(Knowledge::bake).collect(), mutate: sections::mutate, run };

fn run(input: &[u8]) -> Outcome {
    let opened = match Knowledge::open(&sections::resealed(input)) {
        Ok(opened) => opened,
        Err(cause) => {
            assert!(matches!(cause.kind(), ErrorKind::Corrupt | ErrorKind::UnsupportedVersion), "{cause:?}");
            return Outcome::Refused;
        }
    };
    let mut dice = Dice::of(input);
    let sound = SOUND.iter().min_by_key(|sound| sound.baked_len().abs_diff(input.len())).unwrap();
    std::hint::black_box((opened.changes_since(sound), sound.changes_since(&opened)));
    Knowledge::open(&opened.bake()).expect("what opened should bake and open again");
    if dice.one_in(4) {
        verdict(|found| Pipeline::new().add_sources_of(&opened).build(found));
    }
    knowledge::run(Arc::new(opened), &mut dice);
    Outcome::Used
}
