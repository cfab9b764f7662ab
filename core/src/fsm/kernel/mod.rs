//! The vector kernels. Both do only the work of each agent's own state.
//!
//! - [`lookup`] serves machines with few tests in a state: one agent's tests fill a vector, and the
//!   bits that come out index a table of decisions.
//! - [`grouped`] serves all others: agents are sorted by state, and a state's candidates are judged
//!   for a vector of agents at a time.
#![expect(unsafe_code, reason = "vector instructions, and the caller's strided arrays")]

mod arrays;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod batch;
mod grouped;
mod guard;
mod lanes;
mod lookup;
mod mover;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
mod program;
mod quads;
mod sort;

pub use arrays::{Signal, SignalType, SignalValue, Words, WordsMut};
pub(super) use batch::Batch;

use super::Report;
use super::candidates::Candidates;
use super::definition::Definition;
use super::hierarchy::Hierarchy;
use lanes::Lanes;
use lookup::Lookup;
use program::Programs;

/// What the kernels bake from a machine.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    lookup: Option<Lookup>,
    programs: Programs,
}

impl Plan {
    pub fn new(definition: &Definition, tree: &Hierarchy, candidates: &Candidates) -> Self {
        Self {
            lookup: Lookup::new(definition, tree, candidates),
            programs: Programs::new(definition, tree, candidates),
        }
    }
}

/// A way of stepping that this processor can run. The choice never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Plain,
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
}

impl Kernel {
    /// The interpreter, which takes one agent at a time.
    pub const PLAIN: Self = Self(Instructions::Plain);

    /// The plain one, the portable one, and the processor's own if there is one.
    pub fn available() -> impl Iterator<Item = Self> {
        [Instructions::Plain, Instructions::Portable].into_iter().chain(Self::native()).map(Self)
    }

    /// The fastest for a batch of this many agents.
    #[inline]
    pub fn best_for(count: usize) -> Self {
        const FEWEST_FOR_VECTORS: usize = 16;
        if count < FEWEST_FOR_VECTORS { Self::PLAIN } else { Self(Self::native().unwrap_or(Instructions::Portable)) }
    }

    #[inline]
    fn native() -> Option<Instructions> {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_supported() {
            return Some(Instructions::Avx2);
        }
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        if std::arch::is_aarch64_feature_detected!("neon") {
            return Some(Instructions::Neon);
        }
        None
    }

    /// Its instruction set.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Plain => "plain",
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "AVX2",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Instructions::Neon => "NEON",
        }
    }

    /// The lowest and the highest state in a batch.
    #[inline]
    pub(super) fn state_range(self, batch: &Batch<'_>) -> (u32, u32) {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Instructions::Avx2 {
            // SAFETY: `native` found AVX2.
            return unsafe { avx2::state_range(batch) };
        }
        batch.state_range()
    }

    /// Steps a batch whose agents have all started.
    #[inline]
    pub(super) fn step(self, batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
        match self.0 {
            Instructions::Plain => batch.step_plainly(elapsed, report),
            Instructions::Portable => step::<portable::Portable>(batch, elapsed, report),
            // SAFETY: `native` found AVX2.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe {
                match batch.lookup() {
                    Some(table) => avx2::step_by_lookup(batch, table, elapsed, report),
                    None => avx2::step_grouped(batch, elapsed, report),
                }
            },
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Instructions::Neon => step::<neon::Neon>(batch, elapsed, report),
        }
    }
}

// Not inlined, so that a call for one agent does not pay for the kernels' stack.
#[inline(never)]
fn step<L: Lanes>(batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
    match batch.lookup() {
        Some(table) => table.step::<L>(batch, elapsed, report),
        None => grouped::step::<L>(batch, elapsed, report),
    }
}
