//! A checked batch, and how the kernels read it.

use super::arrays::{Signal, Words};
use super::guard::Input;
use super::lanes::Lanes;
use crate::base::Result;
use crate::fsm::interpreter::Agent;
use crate::fsm::{Agents, Machine, Report};

/// The agents whose decisions are applied together: one for each bit of a `u64`.
pub(super) const CHUNK: usize = 64;

pub(super) const CACHE_LINE: usize = 64;

/// Agents whose arrays are all long enough for their machine.
pub(in crate::fsm) struct Batch<'a> {
    pub(super) machine: &'a Machine,
    pub(super) agents: &'a Agents<'a>,
}

impl<'a> Batch<'a> {
    #[inline]
    pub fn new(machine: &'a Machine, agents: &'a Agents<'a>) -> Result<Self> {
        machine.check_arrays(agents).map(|()| Self { machine, agents })
    }

    #[inline(always)]
    pub(super) fn agent(&self, index: usize) -> Agent<'a> {
        Agent { machine: self.machine, agents: self.agents, index }
    }

    /// The array of an input. A missing mask reads as no event, or as every state.
    #[inline(always)]
    pub(super) fn column(&self, input: Input) -> Signal<'a> {
        static NO_BIT: f32 = 0.0;
        static EVERY_BIT: f32 = f32::from_bits(u32::MAX);
        let (words, word, missing) = match input {
            Input::Signal(index) => return self.agents.signals[index as usize],
            Input::Timer(index) => (Some(self.agents.timers.read_only()), index, &NO_BIT),
            Input::Events(word) => (self.agents.events, word, &NO_BIT),
            Input::Viable(word) => (self.agents.viable, word, &EVERY_BIT),
        };
        words.map_or(Signal::shared(missing), |words| words.column(word as usize))
    }

    /// The states of up to `N` agents, padded with other states or 0.
    ///
    /// Each is clamped, since the kernels index by it, and overlapping arrays could have changed it since it was
    /// checked.
    #[inline(always)]
    pub(super) fn states<const N: usize>(&self, start: usize, count: usize, states: &mut [u32; N]) {
        let stored = self.agents.states.read_only().column(0).run(start, count, states);
        let highest = self.machine.state_count();
        if std::ptr::eq(stored, states) {
            states.iter_mut().for_each(|state| *state = highest.min(*state));
        } else {
            for (index, state) in states.iter_mut().enumerate() {
                // SAFETY: `run` returns a whole array.
                *state = highest.min(unsafe { stored.cast::<u32>().add(index).read_unaligned() });
            }
        }
    }

    #[inline(always)]
    pub(super) fn state_range(&self) -> (u32, u32) {
        let (states, count) = (self.agents.states, self.agents.count);
        let widen = |(lowest, highest): (u32, u32), state: u32| (lowest.min(state), highest.max(state));
        let words = states.read_only();
        if words.stride == size_of::<u32>() {
            // SAFETY: the batch has `count` states, and they are packed.
            (0..count)
                .map(|index| unsafe { words.first.cast::<u32>().add(index).read_unaligned() })
                .fold((!0, 0), widen)
        } else {
            (0..count).map(|index| states.get(index, 0)).fold((!0, 0), widen)
        }
    }

    #[inline(always)]
    pub(super) fn advance_timers(&self, start: usize, count: usize, elapsed: u32) {
        if let width @ 1.. = self.machine.timer_count() {
            self.agents.timers.update(start, count, width, |_, timer| timer.min(!elapsed) + elapsed);
        }
    }

    /// Prefetches the masks of one chunk and the history of another, since the processor cannot predict reads that are
    /// sorted by state.
    #[inline(always)]
    pub(super) fn prefetch<L: Lanes>(&self, masks_from: usize, history_from: usize) {
        let history = Some(self.agents.history.read_only()).filter(|_| self.machine.history_count() > 0);
        prefetch_chunk::<L>(self.agents.events, masks_from);
        prefetch_chunk::<L>(self.agents.viable, masks_from);
        prefetch_chunk::<L>(history, history_from);
    }

    pub(super) fn step_plainly(&self, elapsed: u32, mut report: Report<'_>) {
        for index in 0..self.agents.count {
            if let (Some(change), Some(report)) = (self.agent(index).step(elapsed), &mut report) {
                report(&mut [change]);
            }
        }
    }
}

/// Skips words that lie more than a cache line apart, since most of what was fetched would go unread.
#[inline(always)]
fn prefetch_chunk<L: Lanes>(words: Option<Words<'_>>, start: usize) {
    if let Some(words) = words.filter(|words| words.stride <= CACHE_LINE) {
        let first = words.first.wrapping_add(start.wrapping_mul(words.stride));
        for line in 0..words.stride * CHUNK / CACHE_LINE {
            L::prefetch(first.wrapping_add(line * CACHE_LINE));
        }
    }
}
