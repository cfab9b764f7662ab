//! Agents that are rows of a table of rules. Their memory and their inputs are the caller's columns of integers.

mod inputs;
mod memory;

use inputs::Inputs;
pub use inputs::SignalKind;
pub use memory::RowMigration;
use memory::{Block, Shape};

use super::{Agents, Change, Explanation, Machine, Signal, SignalList};
use crate::base::cpu::with_wide_vectors;
use crate::base::{Error, Result};
use crate::refuse;

/// The rows that are converted and stepped together, so that they stay in the cache.
const BLOCK: usize = 1024;

/// A machine that steps rows. Its comparisons are exact, and `after` counts its steps.
///
/// `memory` is a column for each of its [`words`](Self::words). `inputs` is a column for each of the machine's
/// signals and then for each of its formulas: ints, the bits of fixed numbers, or bools as 0 and 1.
#[derive(Clone, Debug)]
pub struct RowMachine {
    machine: Machine,
    /// The same machine, reading the arrays that `inputs` makes.
    stepped: Machine,
    inputs: Inputs,
    shape: Shape,
}

/// Working memory, which is worth keeping between steps.
#[derive(Debug, Default)]
pub struct RowScratch {
    block: Block,
    signals: Vec<f32>,
}

/// A row that never settled. It stays in the state where its endless chain of transitions began.
#[derive(Debug)]
pub struct RowFault {
    /// Its index.
    pub row: usize,
    /// The cause, with the states of the cycle.
    pub error: Error,
}

impl RowMachine {
    /// `kind` gives the type of the column behind each signal, by the signal's name.
    pub fn new(machine: &Machine, kind: impl FnMut(&str) -> SignalKind) -> Self {
        let (inputs, stepped) = Inputs::new(machine, machine.signals().map(kind).collect());
        Self { shape: Shape::of(&machine.layout()), machine: machine.clone(), stepped, inputs }
    }

    /// For its signals, formulas, states and events.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Whether `state` is active for a row whose first word is `current`.
    #[inline]
    pub fn is_in(&self, current: i64, state: u32) -> bool {
        (1..=self.machine.state_count().into()).contains(&current) && self.machine.tree.contains(state, current as u32)
    }

    /// Whether a change enters a state, as its target or on the way there.
    pub fn enters(&self, change: &Change, state: u32) -> bool {
        let route = self.machine.route(change.from, change.to, change.transition);
        route.is_ok_and(|route| route.entries().any(|entered| entered == state))
    }

    /// Whether a change leaves a state.
    pub fn exits(&self, change: &Change, state: u32) -> bool {
        let route = self.machine.route(change.from, change.to, change.transition);
        route.is_ok_and(|route| route.exits().any(|left| left == state))
    }

    /// Steps every row once, and uses up the pending events. It appends to `changes`, whose `agent` is the index of
    /// a row; with `runToCompletion` a row may have several. A refusal changes nothing. A row that does not come
    /// to rest stops no other, and the first such is returned.
    pub fn step(
        &self,
        memory: &mut [&mut [i64]],
        inputs: &[&[i64]],
        scratch: &mut RowScratch,
        changes: &mut Vec<Change>,
    ) -> Result<Option<RowFault>> {
        let count = memory.first().map_or(0, |states| states.len());
        self.check_columns(memory.iter().map(|column| column.len()), inputs, count)?;
        self.check_states(memory[0])?;
        let mut fault = None;
        for start in (0..count).step_by(BLOCK) {
            let rows = start..count.min(start + BLOCK);
            scratch.block.load(self.shape, rows.len(), |word| &memory[word][rows.clone()]);
            self.inputs.convert(inputs, rows.clone(), &mut scratch.signals);
            let signals: SignalList<'_> = scratch.signals.chunks(rows.len()).map(Signal::new).collect();
            let agents = Agents { signals: &signals, ..scratch.block.agents(self.shape) };
            let mut keep = |made: &mut [Change]| {
                changes.extend(made.iter().map(|&change| Change { agent: change.agent + start as u32, ..change }));
            };
            if let Some((index, overrun)) = self.stepped.step_started(&agents, 1, Some(&mut keep))? {
                fault.get_or_insert_with(|| RowFault {
                    row: start + index,
                    error: self.machine.overrun_error(&overrun),
                });
            }
            scratch.block.clear_events();
            memory.iter_mut().enumerate().for_each(|(word, column)| {
                scratch.block.store(self.shape, word, &mut column[rows.clone()]);
            });
        }
        Ok(fault)
    }

    /// Judges one row, given its words and its inputs, as the next step would.
    pub fn explain(&self, words: &[i64], inputs: &[i64]) -> Result<Explanation<'_>> {
        let columns: Vec<_> = inputs.chunks(1).collect();
        self.check_columns(words.iter().map(|_| 1), &columns, 1)?;
        self.check_states(&words[..1])?;
        let mut scratch = RowScratch::default();
        scratch.block.load(self.shape, 1, |word| &words[word..=word]);
        self.inputs.convert(&columns, 0..1, &mut scratch.signals);
        let signals: Vec<_> = scratch.signals.chunks(1).map(Signal::new).collect();
        let agents = Agents { signals: &signals, ..scratch.block.agents(self.shape) };
        let explanation = self.stepped.explain(&agents, 0, 1)?;
        Ok(explanation.reworded(&self.machine, &|reason| self.inputs.restore(reason, inputs)))
    }

    fn check_columns(
        &self,
        memory: impl ExactSizeIterator<Item = usize>,
        inputs: &[&[i64]],
        count: usize,
    ) -> Result<()> {
        let (words, wanted) = (self.shape.words(), self.machine.signals().len() + self.machine.formulas().len());
        let fits = memory.len() == words && inputs.len() == wanted;
        if !fits || memory.chain(inputs.iter().map(|column| column.len())).any(|length| length != count) {
            let name = self.machine.name();
            refuse!(
                InvalidArgument,
                "machine `{name}` needs {words} words and {wanted} inputs for each of {count} rows"
            );
        }
        Ok(())
    }

    fn check_states(&self, states: &[i64]) -> Result<()> {
        let count = u64::from(self.machine.state_count());
        let is_unknown = |state: &i64| state.wrapping_sub(1) as u64 >= count;
        let has_unknown = with_wide_vectors(
            #[inline(always)]
            || states.iter().fold(0, |any, state| any | u64::from(is_unknown(state))) != 0,
        );
        if has_unknown && let Some(state) = states.iter().copied().find(is_unknown) {
            refuse!(NotFound, "a row is in state {state}, but {}", self.machine.has_states());
        }
        Ok(())
    }
}
