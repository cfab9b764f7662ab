//! Fixed point and the seeded generator.

mod fixed;
mod random;

pub use fixed::*;
pub use random::*;
