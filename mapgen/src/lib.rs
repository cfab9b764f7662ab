//! Seeded province maps for the sample game and the benchmarks.
