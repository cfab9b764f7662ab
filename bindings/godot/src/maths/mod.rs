//! Fixed point and the generator.

mod fixed;
mod random;

pub use random::KeelRandom;
