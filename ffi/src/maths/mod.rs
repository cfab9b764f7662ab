//! Fixed point and the seeded generator.
