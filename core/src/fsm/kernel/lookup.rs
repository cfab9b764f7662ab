//! The kernel for machines whose decisions fit in a table.
//!
//! Without influences, a decision depends only on which of the state's tests pass. So an agent's inputs are shuffled to
//! line up with its state's tests, one vector compare runs them all, and the resulting bits index a table that already
//! holds the effect of `any`, `none`, priorities, ties and holds.

use super::batch::{Batch, CHUNK};
use super::guard::{Guard, Input, Interval, SIGN, index_in};
use super::lanes::{LANES, Lanes, PICK_NOTHING, Vector, pick_word};
use super::mover::Mover;
use super::quads::{Quad, Source};
use crate::fsm::Report;
use crate::fsm::agents::mask_position;
use crate::fsm::candidates::{Candidates, choose};
use crate::fsm::definition::Definition;
use crate::fsm::hierarchy::Hierarchy;

/// Inputs are transposed in fours.
const MOST_QUADS: usize = 4;
const MOST_TESTS: usize = 12;
/// A larger table would fall out of the cache, and be slow to bake.
const MOST_ENTRIES: usize = 1 << 16;
/// Keeps baking fast when very many transitions share a few tests.
const MOST_BAKING_WORK: usize = 1 << 22;

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    sources: Vec<Source>,
    /// The most tests in a state, and so the bits of an outcome.
    tests: usize,
    /// For each state and vector of tests: the biases, the limits, and a pick from each quad.
    rows: Vec<Vector>,
    /// For each state and outcome: the choice.
    choices: Vec<u16>,
    /// For each state and outcome, the next state. It exists only if no transition changes timers or history.
    next_states: Option<Vec<u16>>,
}

/// A guard, as the bits of an outcome that must be set or clear.
#[derive(Clone, Copy, Default)]
struct Pattern {
    all_set: usize,
    all_clear: usize,
    any_set: usize,
    any_clear: usize,
}

/// The tests of one state, each with the index of its source, and what its candidates ask of them.
#[derive(Default)]
struct StateTests {
    tests: Vec<(usize, Interval)>,
    patterns: Vec<Pattern>,
}

impl Pattern {
    fn matches(self, outcome: usize) -> bool {
        let any = self.any_set | self.any_clear == 0 || (outcome & self.any_set) | (!outcome & self.any_clear) != 0;
        any && (!outcome & self.all_set) | (outcome & self.all_clear) == 0
    }
}

impl StateTests {
    /// Marks a test in `set`, or in `clear` if the state already has its opposite.
    fn mark(&mut self, source: usize, interval: Interval, set: &mut usize, clear: &mut usize) -> Option<()> {
        match self.tests.iter().position(|&test| test == (source, interval.complement())) {
            Some(opposite) => *clear |= 1 << opposite,
            None => *set |= 1 << index_in(&mut self.tests, (source, interval), MOST_TESTS)?,
        }
        Some(())
    }

    fn add(&mut self, guard: &Guard, event: u32, sources: &mut Vec<Source>) -> Option<()> {
        let mut pattern = Pattern::default();
        let mut source = |input, bits| index_in(sources, (input, bits), MOST_QUADS * 4);
        for &(input, interval) in &guard.all {
            self.mark(source(input, !0)?, interval, &mut pattern.all_set, &mut pattern.all_clear)?;
        }
        for &(input, interval) in &guard.any {
            self.mark(source(input, !0)?, interval, &mut pattern.any_set, &mut pattern.any_clear)?;
        }
        if event != 0 {
            let (word, bit) = mask_position(event);
            let (sent, not_zero) = (source(Input::Events(word as u32), bit)?, Interval::new(1, 0));
            self.mark(sent, not_zero, &mut pattern.all_set, &mut pattern.all_clear)?;
        }
        self.patterns.push(pattern);
        Some(())
    }
}

impl Lookup {
    /// `None` if the machine has influences, or too many inputs or tests.
    pub fn new(definition: &Definition, tree: &Hierarchy, candidates: &Candidates) -> Option<Self> {
        let mut sources = Vec::new();
        let mut states = Vec::new();
        for state in 0..definition.states.len() as u32 {
            let mut own = StateTests::default();
            for candidate in candidates.of(state) {
                let transition = &definition.transitions[candidate.transition as usize];
                transition.influences.is_empty().then_some(())?;
                own.add(&Guard::new(transition, candidate.holds, tree), transition.event, &mut sources)?;
            }
            states.push(own);
        }
        let tests = states.iter().map(|own| own.tests.len()).max()?;
        let work: usize = states.iter().map(|own| own.patterns.len()).sum();
        if states.len() > MOST_ENTRIES >> tests || work > MOST_BAKING_WORK >> tests {
            return None;
        }
        let mut table = Self { sources, tests, rows: Vec::new(), choices: Vec::new(), next_states: None };
        let mut next_states = Vec::new();
        for (state, own) in (0..).zip(&states) {
            table.push_rows(&own.tests);
            let competing = candidates.of(state);
            for outcome in 0..1 << tests {
                let passes = |index: usize| own.patterns[index].matches(outcome);
                let chosen = choose(competing, |index, candidate| passes(index).then_some(candidate.base_score));
                table.choices.push(chosen.map_or(0, |(index, _)| index as u16 + 1));
                next_states.push(chosen.map_or(state, |(index, _)| competing[index].landing) as u16);
            }
        }
        table.next_states = (tree.timer_count + tree.history_count == 0).then_some(next_states);
        Some(table)
    }

    pub fn has_next_states(&self) -> bool {
        self.next_states.is_some()
    }

    /// The quads of inputs and the vectors of tests, rounded up to those that the step is compiled for.
    fn shape(&self) -> (usize, usize) {
        (self.sources.len().div_ceil(4).next_power_of_two(), self.tests.div_ceil(LANES).max(1))
    }

    fn push_rows(&mut self, tests: &[(usize, Interval)]) {
        const NEVER: Interval = Interval { bias: 0, limit: SIGN };
        let (quads, vectors) = self.shape();
        for vector in 0..vectors {
            let lanes: [_; LANES] =
                std::array::from_fn(|lane| *tests.get(vector * LANES + lane).unwrap_or(&(0, NEVER)));
            self.rows.push(Vector(lanes.map(|(_, interval)| interval.bias)));
            self.rows.push(Vector(lanes.map(|(_, interval)| interval.limit)));
            self.rows.extend((0..quads).map(|quad| {
                Vector(lanes.map(|(source, _)| if source / 4 == quad { pick_word(source % 4) } else { PICK_NOTHING }))
            }));
        }
    }

    #[inline(always)]
    pub fn step<L: Lanes>(&self, batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
        match self.shape() {
            (1, 1) => self.step_shaped::<L, 1, 1>(batch, elapsed, report),
            (1, _) => self.step_shaped::<L, 1, 2>(batch, elapsed, report),
            (2, 1) => self.step_shaped::<L, 2, 1>(batch, elapsed, report),
            (2, _) => self.step_shaped::<L, 2, 2>(batch, elapsed, report),
            (_, 1) => self.step_shaped::<L, MOST_QUADS, 1>(batch, elapsed, report),
            (_, _) => self.step_shaped::<L, MOST_QUADS, 2>(batch, elapsed, report),
        }
    }

    #[inline(always)]
    fn step_shaped<L: Lanes, const QUADS: usize, const VECTORS: usize>(
        &self,
        batch: &Batch<'_>,
        elapsed: u32,
        report: Report<'_>,
    ) {
        let next_states = self.next_states.as_deref().filter(|_| report.is_none());
        let table = next_states.unwrap_or(&self.choices);
        let mut mover = Mover::new(batch, report);
        let mut spare = [[0; CHUNK]; 4];
        let mut keys = [[[Vector::default(); 4]; CHUNK / LANES]; QUADS];
        let (mut states, mut found) = ([0; CHUNK], [0; CHUNK]);
        for start in (0..batch.agents.count).step_by(CHUNK) {
            let count = CHUNK.min(batch.agents.count - start);
            batch.advance_timers(start, count, elapsed);
            batch.states(start, count, &mut states);
            for (sources, keys) in self.sources.chunks(4).zip(&mut keys) {
                let quad = Quad::new::<L>(batch, sources, (start, count), &mut spare);
                for (vector, keys) in keys.iter_mut().enumerate() {
                    for (keys, transposed) in keys.iter_mut().zip(quad.keys::<L>(vector)) {
                        keys.0 = transposed.to_words();
                    }
                }
            }
            for vector in 0..count.div_ceil(LANES).min(CHUNK / LANES) {
                for lane in 0..LANES {
                    let mut inputs = [&[0; 4]; QUADS];
                    for (input, keys) in inputs.iter_mut().zip(&keys) {
                        *input = &keys[vector][lane % 4].0.as_chunks().0[lane / 4];
                    }
                    let state = states[vector * LANES + lane] as usize;
                    // SAFETY: `Batch::states` gives only the machine's states and 0, which all have rows and entries.
                    found[vector * LANES + lane] = unsafe {
                        let outcome = self.outcome::<L, QUADS, VECTORS>(state, inputs);
                        u32::from(*table.get_unchecked((state << self.tests) + outcome))
                    };
                }
            }
            match next_states {
                Some(_) => batch.agents.states.update(start, count, 1, |position, _| found[position % CHUNK]),
                None => mover.apply::<L>((start, count), &states, &found, |_, base_score| base_score),
            }
        }
    }

    /// A bit for each test of `state` that one agent's keys pass.
    ///
    /// # Safety
    /// The state must be the machine's or 0, and the constants the table's shape.
    #[inline(always)]
    unsafe fn outcome<L: Lanes, const QUADS: usize, const VECTORS: usize>(
        &self,
        state: usize,
        inputs: [&[u32; 4]; QUADS],
    ) -> usize {
        let mut outcome = 0;
        for vector in 0..VECTORS {
            let first = (state * VECTORS + vector) * (2 + QUADS);
            // SAFETY: the caller's promise.
            let row = unsafe { self.rows.get_unchecked(first..first + 2 + QUADS) };
            let mut keys = L::splat(0);
            for quad in 0..QUADS {
                keys = keys.or(L::from_words(row[2 + quad].0).pick(inputs[quad]));
            }
            outcome |= keys.add(L::from_words(row[0].0)).less(L::from_words(row[1].0)).bits() << (vector * LANES);
        }
        outcome as usize
    }
}
