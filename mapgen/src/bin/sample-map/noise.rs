//! Smooth noise in whole numbers, so that every machine draws the same land.

use keel_core::base::hash::mix;

/// The noise lies between minus this and this.
pub const FULL: i64 = 1024;

fn lattice(seed: u64, x: i64, y: i64) -> i64 {
    (mix(mix(seed ^ (x as u64) << 32) ^ y as u64) % (2 * FULL as u64)) as i64 - FULL
}

fn blend(from: i64, to: i64, along: i64, span: i64) -> i64 {
    from + (to - from) * along * along * (3 * span - 2 * along) / span.pow(3)
}

fn octave(seed: u64, x: i64, y: i64, span: i64) -> i64 {
    let (column, row) = (x.div_euclid(span), y.div_euclid(span));
    let edge = |row| blend(lattice(seed, column, row), lattice(seed, column + 1, row), x.rem_euclid(span), span);
    blend(edge(row), edge(row + 1), y.rem_euclid(span), span)
}

/// Features about `span` pixels across, with three finer layers on them.
pub fn noise(seed: u64, x: i64, y: i64, span: i64) -> i64 {
    (0..4).map(|layer| octave(mix(seed) + layer, x, y, span >> layer) >> layer).sum::<i64>() * 8 / 15
}
