//! A batch of agents in the caller's own arrays, and the step over it.

use super::Machine;
use super::completion::Overrun;
use super::interpreter::Agent;
use super::kernel::{self, Kernel, Signal, Words, WordsMut};
use crate::base::Result;
use crate::refuse;

/// Agents in the caller's arrays. An array that the machine does not use may stay at its default.
///
/// In a mask, the state or event with id `n` is bit `(n - 1) % 32` of word `(n - 1) / 32`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agents<'a> {
    /// How many there are.
    pub count: usize,
    /// Each one's state. An agent in state 0 is started before it is stepped.
    pub states: WordsMut<'a>,
    /// An array for each signal, in the order of their ids.
    pub signals: &'a [Signal<'a>],
    /// [`Machine::timer_count`] words for each.
    pub timers: WordsMut<'a>,
    /// [`Machine::history_count`] words for each.
    pub history: WordsMut<'a>,
    /// A mask for each, of the events that it gets in this step. With `runToCompletion` it is a list of their ids
    /// instead, in order and up to the first 0.
    pub events: Option<Words<'a>>,
    /// A mask for each, of the states that it may target.
    pub viable: Option<Words<'a>>,
    /// One mask, of the states that any may target.
    pub viable_for_all: Option<Words<'a>>,
}

/// A transition that an agent took.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Change {
    /// Its index in a batch, or its id in a population.
    pub agent: u32,
    /// The state before.
    pub from: u32,
    /// The state after, which is `from` again for some transitions with `reenter`.
    pub to: u32,
    /// The transition's id.
    pub transition: u32,
    /// The winning score plus `priorityTier * tierScale`.
    pub score: f64,
}

/// Receives the changes of a step in batches, in the order of the agents. It may modify them.
pub type Report<'a> = Option<&'a mut dyn FnMut(&mut [Change])>;

/// A batch's signals. The list stays on the stack for all but the very largest machines.
pub type SignalList<'a> = smallvec::SmallVec<[Signal<'a>; 256]>;

/// The word and the bit of a state or event in a mask.
#[inline]
pub(super) fn mask_position(id: u32) -> (usize, u32) {
    ((id as usize - 1) / 32, 1 << ((id - 1) % 32))
}

/// Sets or clears the bit of a state or event, and tells whether that changed it.
pub(super) fn set_in_mask(mask: &mut [u32], id: u32, set: bool) -> bool {
    let (word, bit) = mask_position(id);
    let differs = (mask[word] & bit != 0) != set;
    mask[word] ^= if differs { bit } else { 0 };
    differs
}

impl Agents<'_> {
    #[inline]
    pub(super) fn is_viable_for_all(&self, state: u32) -> bool {
        let (word, bit) = mask_position(state);
        self.viable_for_all.is_none_or(|mask| mask.get(0, word) & bit != 0)
    }
}

impl Machine {
    /// Steps every agent once, on the calling thread, without a lock. A thread's first large batch may allocate.
    pub fn step(&self, agents: &Agents<'_>, elapsed: u32, report: Report<'_>) -> Result<()> {
        self.step_with(Kernel::best_for(agents.count), agents, elapsed, report)
    }

    /// [`step`](Self::step) by a given kernel. All give the same result.
    pub fn step_with(&self, kernel: Kernel, agents: &Agents<'_>, elapsed: u32, report: Report<'_>) -> Result<()> {
        if self.runs_to_completion() {
            return self.most_changes(agents, elapsed).map(|_| _ = self.complete(agents, elapsed, report));
        }
        let batch = kernel::Batch::new(self, agents)?;
        if self.check_states(agents, kernel.state_range(&batch))? {
            let unstarted = (0..agents.count).filter(|&index| agents.states.get(index, 0) == 0);
            unstarted.for_each(|index| Agent { machine: self, agents, index }.start());
        }
        kernel.step(&batch, elapsed, report);
        Ok(())
    }

    /// The room that a step's changes need: one for each agent, or with `runToCompletion` their exact number.
    #[inline]
    pub fn most_changes(&self, agents: &Agents<'_>, elapsed: u32) -> Result<usize> {
        if !self.runs_to_completion() {
            return Ok(agents.count);
        }
        self.check_arrays(agents)?;
        (0..agents.count).try_for_each(|index| self.state_at(agents, index).map(drop))?;
        self.dry_run(agents, elapsed, |index| format!("the agent at index {index}"))
    }

    /// [`step`](Self::step) for agents whose states are known to be valid. If an agent cannot finish its step, it
    /// returns the first such agent rather than failing.
    pub(super) fn step_started(
        &self,
        agents: &Agents<'_>,
        elapsed: u32,
        report: Report<'_>,
    ) -> Result<Option<(usize, Overrun)>> {
        let batch = kernel::Batch::new(self, agents)?;
        if self.runs_to_completion() {
            return Ok(self.complete(agents, elapsed, report));
        }
        Kernel::best_for(agents.count).step(&batch, elapsed, report);
        Ok(None)
    }

    /// Refuses a state that the machine lacks, and tells whether an agent is yet to start.
    fn check_states(&self, agents: &Agents<'_>, (lowest, highest): (u32, u32)) -> Result<bool> {
        if highest > self.state_count() {
            (0..agents.count).try_for_each(|index| self.state_at(agents, index).map(drop))?;
        }
        Ok(lowest == 0)
    }

    /// The state of an agent of a checked batch, which may be 0.
    pub(super) fn state_at(&self, agents: &Agents<'_>, index: usize) -> Result<u32> {
        match agents.states.get(index, 0) {
            state if state <= self.state_count() => Ok(state),
            state => refuse!(NotFound, "the agent at index {index} is in state {state}, but {}", self.has_states()),
        }
    }

    /// Refuses a batch whose states, timers or history are too short.
    #[inline]
    pub(super) fn check_memory(&self, agents: &Agents<'_>) -> Result<()> {
        if agents.count > u32::MAX as usize {
            refuse!(LimitExceeded, "a batch holds at most {} agents", u32::MAX);
        }
        self.check_array("states", agents.states.read_only(), agents.count, 1)?;
        self.check_array("timers", agents.timers.read_only(), agents.count, self.timer_count())?;
        self.check_array("history", agents.history.read_only(), agents.count, self.history_count())
    }

    /// Refuses a batch with any array too short. The kernels rely on this.
    #[inline]
    pub(super) fn check_arrays(&self, agents: &Agents<'_>) -> Result<()> {
        self.check_formulas()?;
        self.check_memory(agents)?;
        let masks = [
            ("events", agents.events, agents.count, self.event_words()),
            ("viable states", agents.viable, agents.count, self.viable_words()),
            ("states viable for all", agents.viable_for_all, 1, self.viable_words()),
        ];
        for (name, mask, count, width) in masks {
            mask.map_or(Ok(()), |mask| self.check_array(name, mask, count, width))?;
        }
        let (given, wanted) = (agents.signals.len(), self.signals().len());
        if given != wanted {
            refuse!(InvalidArgument, "machine `{}` reads {wanted} signals, but {given} were given", self.name());
        }
        if let Some(short) = agents.signals.iter().position(|signal| signal.len() < agents.count) {
            let name = self.signal_name(short as u32 + 1)?;
            refuse!(InvalidArgument, "signal `{name}` needs a value for each of {} agents", agents.count);
        }
        Ok(())
    }

    #[inline]
    fn check_array(&self, name: &str, array: Words<'_>, count: usize, width: usize) -> Result<()> {
        if !array.covers(count, width) {
            refuse!(InvalidArgument, "machine `{}` needs {count} x {width} words of {name}", self.name());
        }
        Ok(())
    }
}
