use keel_core::base::NamedBytes;

use crate::samples::{self, named};
use crate::{Dice, Outcome, Target, bundle, exercise, mutate};

/// Data files, schemas and manifests, as the build reads them and as the editors do.
pub const JSON: Target = Target {
    seeds: || samples::data_sets().iter().map(|files| bundle::join(files)).collect(),
    mutate: mutate::bundle,
    run: |input| {
        let (files, mut dice) = (bundle::split(input), Dice::of(input));
        if let Some(file) = files.get(dice.below(files.len())) {
            exercise::document::run(file, &mut dice);
        }
        build(&files, &mut dice)
    },
};

/// A sheet of beings, on top of a schema with every type.
pub const CSV: Target = Target {
    seeds: || {
        let tabbed = samples::TOWERS.replace(';', "\t").replace('\n', "\r\n");
        let utf16 = "\u{FEFF}".encode_utf16().chain(tabbed.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let provinces = samples::first_lines(samples::PROVINCES, 6);
        vec![samples::TOWERS.into(), samples::UNITS.into(), provinces.into(), tabbed.into(), utf16]
    },
    mutate: mutate::sheet::mutate,
    run: |input| {
        let mut files = named(&[("host/schema.json", samples::SCHEMA), ("base/features.json", samples::FEATURES)]);
        files.push(NamedBytes::new("mod/sheet.csv", input));
        build(&files, &mut Dice::of(input))
    },
};

fn build(files: &[NamedBytes], dice: &mut Dice) -> Outcome {
    let Some(knowledge) = exercise::knowledge::build(files) else { return Outcome::Refused };
    exercise::knowledge::run_built(knowledge, dice);
    Outcome::Used
}
