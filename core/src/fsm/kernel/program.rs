//! Each state's candidates, flattened for the grouped kernel.

use std::ops::Range;

use super::guard::{Guard, Input, Interval, SIGN, index_in};
use super::quads::Source;
use crate::fsm::agents::mask_position;
use crate::fsm::candidates::{Candidate, Candidates};
use crate::fsm::definition::{Definition, Transition};
use crate::fsm::hierarchy::Hierarchy;

/// The inputs of one state that the kernel has room for.
pub(super) const MOST_SLOTS: usize = 128;

/// With more signals than this, each agent reads so few of them that transposing them all does not pay.
pub(super) const MOST_STAGED: usize = 16;

/// The ticket that means "no candidate". It loses every tie, and its choice is 0.
pub(super) const NO_TICKET: u32 = 0xFFFF_0000 ^ SIGN;

/// What to do for the agents in one state.
#[derive(Clone, Debug, Default)]
pub(super) struct Program {
    /// A bit for each quad of staged signals that it reads. Those fill the first slots.
    pub quads: u8,
    /// What to gather into the slots after [`MOST_STAGED`].
    pub inputs: Box<[Input]>,
    pub entries: Box<[Entry]>,
    pub tests: Box<[Test]>,
    pub terms: Box<[Term]>,
}

/// One candidate.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub target: u32,
    pub base_score: f32,
    /// Its tie-break order in the upper half, so that the lower `i32` wins a tie, and its choice in the lower half.
    pub ticket: u32,
    pub holds: bool,
    pub all: Range<u32>,
    pub any: Range<u32>,
    pub terms: Range<u32>,
    pub event: Option<Bit>,
    pub viable: Bit,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub slot: u8,
    pub interval: Interval,
}

/// An influence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub slot: u8,
    pub weight: f32,
}

/// One bit of a mask.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bit {
    pub slot: u8,
    pub bit: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Programs {
    /// By state. One that reads too many inputs has none, and is left to the interpreter.
    programs: Vec<Option<Program>>,
    /// All signals, or none.
    pub staged: Vec<Source>,
}

impl Programs {
    pub fn new(definition: &Definition, tree: &Hierarchy, candidates: &Candidates) -> Self {
        let staged = Some(definition.signal_names.len()).filter(|&count| count <= MOST_STAGED).unwrap_or(0) as u32;
        let program = |state| {
            let mut draft = Draft { staged, ..Draft::default() };
            let entries = (1..).zip(candidates.of(state)).map(|(choice, candidate)| {
                draft.entry(choice, candidate, &definition.transitions[candidate.transition as usize], tree)
            });
            let entries = entries.collect::<Option<_>>()?;
            Some(Program {
                entries,
                quads: draft.quads,
                inputs: draft.inputs.into(),
                tests: draft.tests.into(),
                terms: draft.terms.into(),
            })
        };
        let staged = (0..staged).map(|signal| (Input::Signal(signal), !0)).collect();
        Self { programs: (0..definition.states.len() as u32).map(program).collect(), staged }
    }

    #[inline(always)]
    pub fn of(&self, state: u32) -> Option<&Program> {
        self.programs[state as usize].as_ref()
    }
}

#[derive(Default)]
struct Draft {
    staged: u32,
    quads: u8,
    inputs: Vec<Input>,
    tests: Vec<Test>,
    terms: Vec<Term>,
}

impl Draft {
    fn entry(
        &mut self,
        choice: u32,
        candidate: &Candidate,
        transition: &Transition,
        tree: &Hierarchy,
    ) -> Option<Entry> {
        let guard = Guard::new(transition, candidate.holds, tree);
        let first_term = self.terms.len() as u32;
        for influence in &transition.influences {
            let slot = self.slot(Input::Signal(influence.signal - 1))?;
            self.terms.push(Term { slot, weight: influence.weight });
        }
        Some(Entry {
            target: transition.target,
            base_score: candidate.base_score,
            ticket: (candidate.order << 16 | choice) ^ SIGN,
            holds: candidate.holds,
            all: self.tests(&guard.all)?,
            any: self.tests(&guard.any)?,
            terms: first_term..self.terms.len() as u32,
            event: if transition.event == 0 { None } else { Some(self.bit(Input::Events, transition.event)?) },
            viable: self.bit(Input::Viable, transition.target)?,
        })
    }

    fn slot(&mut self, input: Input) -> Option<u8> {
        match input {
            Input::Signal(signal) if signal < self.staged => {
                self.quads |= 1 << (signal / 4);
                Some(signal as u8)
            }
            _ => index_in(&mut self.inputs, input, MOST_SLOTS - MOST_STAGED).map(|index| (MOST_STAGED + index) as u8),
        }
    }

    fn bit(&mut self, mask: fn(u32) -> Input, id: u32) -> Option<Bit> {
        let (word, bit) = mask_position(id);
        Some(Bit { slot: self.slot(mask(word as u32))?, bit })
    }

    fn tests(&mut self, tests: &[(Input, Interval)]) -> Option<Range<u32>> {
        let first = self.tests.len() as u32;
        for &(input, interval) in tests {
            let slot = self.slot(input)?;
            self.tests.push(Test { slot, interval });
        }
        Some(first..self.tests.len() as u32)
    }
}
