//! The vector kernels.
//!
//! - [`sliced`] serves machines with few tests in all: each leaves a bit for every agent, and the rules
//!   are logic on words of those bits.
//! - [`lookup`] serves machines with few tests in a state: one agent's tests fill a vector, and the
//!   bits that come out index a table of decisions.
//! - [`grouped`] serves all others: agents are sorted by state, and a state's candidates are judged
//!   for a vector of agents at a time.
#![expect(unsafe_code, reason = "vector instructions, and the caller's strided arrays")]

mod arrays;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod circuit;
mod grouped;
mod guard;
mod lanes;
mod lookup;
mod mover;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod planes;
mod portable;
mod program;
mod quads;
mod sliced;
mod sort;

pub use arrays::{Signal, SignalType, SignalValue, Words, WordsMut};
pub(super) use batch::Batch;

use super::Report;
use super::candidates::Candidates;
use super::definition::Definition;
use super::hierarchy::Hierarchy;
use circuit::Circuit;
use lanes::Lanes;
use lookup::Lookup;
use program::Programs;

/// What the kernels precompute from a machine.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    circuit: Option<Circuit>,
    lookup: Option<Lookup>,
    programs: Programs,
}

impl Plan {
    pub fn new(definition: &Definition, tree: &Hierarchy, candidates: &Candidates) -> Self {
        Self {
            circuit: Circuit::new(definition, tree, candidates),
            lookup: Lookup::new(definition, tree, candidates),
            programs: Programs::new(definition, tree, candidates),
        }
    }
}

/// A way of stepping that this processor can run. The choice never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    instructions: Instructions,
    /// The most specialised method that it may use.
    method: Method,
}

/// From the most special to the most general.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
enum Method {
    Sliced,
    Lookup,
    Grouped,
}

/// A method, with what was baked for it.
#[derive(Clone, Copy)]
enum BakedMethod<'a> {
    Sliced(&'a Circuit),
    Lookup(&'a Lookup),
    Grouped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Plain,
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// For the sliced kernel, with AVX2 for the others.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
}

impl Kernel {
    /// The interpreter, which takes one agent at a time.
    pub const PLAIN: Self = Self { instructions: Instructions::Plain, method: Method::Grouped };

    /// The plain one, and then each method in portable code and in each of the processor's own instruction sets.
    pub fn available() -> impl Iterator<Item = Self> {
        let each_method = |instructions| {
            [Method::Grouped, Method::Lookup, Method::Sliced].map(|method| Self { instructions, method })
        };
        [Self::PLAIN]
            .into_iter()
            .chain([Instructions::Portable].into_iter().chain(Self::native()).flat_map(each_method))
    }

    /// The fastest for a batch of this many agents.
    #[inline]
    pub fn best_for(count: usize) -> Self {
        const FEWEST_FOR_VECTORS: usize = 16;
        if count < FEWEST_FOR_VECTORS {
            return Self::PLAIN;
        }
        Self { instructions: Self::native().next_back().unwrap_or(Instructions::Portable), method: Method::Sliced }
    }

    /// The processor's own instruction sets, the best last.
    #[inline]
    fn native() -> impl DoubleEndedIterator<Item = Instructions> {
        let known: [(Instructions, bool); _] = [
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, avx2::is_supported()),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, avx2::is_supported() && crate::base::cpu::has_avx512()),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            (Instructions::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        known.into_iter().filter_map(|(instructions, is_there)| is_there.then_some(instructions))
    }

    /// Its instruction set.
    pub fn name(self) -> &'static str {
        match self.instructions {
            Instructions::Plain => "plain",
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => "AVX-512",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Instructions::Neon => "NEON",
        }
    }

    /// The lowest and the highest state in a batch.
    #[inline]
    pub(super) fn state_range(self, batch: &Batch<'_>) -> (u32, u32) {
        #[cfg(target_arch = "x86_64")]
        if matches!(self.instructions, Instructions::Avx2 | Instructions::Avx512) {
            // SAFETY: `native` found AVX2.
            return unsafe { avx2::state_range(batch) };
        }
        batch.state_range()
    }

    fn way<'a>(self, batch: &Batch<'a>, report: &Report<'_>) -> BakedMethod<'a> {
        let (plan, agents) = (&batch.machine.plan, batch.agents);
        let allows = |method| self.method <= method && agents.viable.is_none();
        let lookup = plan.lookup.as_ref().filter(|_| allows(Method::Lookup) && agents.viable_for_all.is_none());
        // A table of next states takes the same short time however many agents move, so it beats the sliced kernel.
        let only_looks_up = report.is_none() && lookup.is_some_and(Lookup::has_next_states);
        match (plan.circuit.as_ref().filter(|_| allows(Method::Sliced) && !only_looks_up), lookup) {
            (Some(circuit), _) => BakedMethod::Sliced(circuit),
            (None, Some(table)) => BakedMethod::Lookup(table),
            (None, None) => BakedMethod::Grouped,
        }
    }

    /// Steps a batch whose agents have all started.
    #[inline]
    pub(super) fn step(self, batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
        match self.instructions {
            Instructions::Plain => batch.step_plainly(elapsed, report),
            Instructions::Portable => step::<portable::Portable>(batch, self.way(batch, &report), elapsed, report),
            // SAFETY: `native` found these instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 | Instructions::Avx512 => unsafe {
                match self.way(batch, &report) {
                    BakedMethod::Sliced(circuit) if self.instructions == Instructions::Avx512 => {
                        avx512::step_sliced(batch, circuit, elapsed, report);
                    }
                    BakedMethod::Sliced(circuit) => avx2::step_sliced(batch, circuit, elapsed, report),
                    BakedMethod::Lookup(table) => avx2::step_by_lookup(batch, table, elapsed, report),
                    BakedMethod::Grouped => avx2::step_grouped(batch, elapsed, report),
                }
            },
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Instructions::Neon => step::<neon::Neon>(batch, self.way(batch, &report), elapsed, report),
        }
    }
}

// Not inlined, so that a call for one agent does not pay for the kernels' stack.
#[inline(never)]
fn step<L: Lanes>(batch: &Batch<'_>, way: BakedMethod<'_>, elapsed: u32, report: Report<'_>) {
    match way {
        BakedMethod::Sliced(circuit) => sliced::step::<planes::ByLanes<L>>(batch, circuit, elapsed, report),
        BakedMethod::Lookup(table) => table.step::<L>(batch, elapsed, report),
        BakedMethod::Grouped => grouped::step::<L>(batch, elapsed, report),
    }
}
