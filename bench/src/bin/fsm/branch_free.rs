//! The strongest plain peer for the flat machine: it tests every condition, and so has no branch to mispredict.

use std::hint::select_unpredictable;

use crate::work::{self, Inputs, Operator, Work};

const SIGNALS: usize = 4;

/// Holds if `signal < bound` differs from `negated`.
#[derive(Clone, Copy, Default)]
struct Condition {
    bound: f32,
    signal: u8,
    negated: bool,
}

#[derive(Clone, Copy, Default)]
struct Transition {
    conditions: [Condition; 2],
    target: u32,
}

pub struct BranchFree<'a> {
    inputs: &'a Inputs,
    steps: usize,
    /// Each state's transitions, with the one that outranks the others last.
    table: [[Transition; 3]; 16],
    pub states: Vec<u32>,
}

impl Condition {
    fn new(&work::Condition { signal, operator, value, .. }: &work::Condition) -> Self {
        let (bound, negated) = match operator {
            Operator::Less => (value, false),
            Operator::LessOrEqual => (value.next_up(), false),
            Operator::Greater => (value.next_up(), true),
            Operator::GreaterOrEqual => (value, true),
        };
        Self { bound, signal: signal as u8, negated }
    }

    fn holds(self, signals: &[f32; SIGNALS]) -> bool {
        (signals[usize::from(self.signal) % SIGNALS] < self.bound) != self.negated
    }
}

impl<'a> BranchFree<'a> {
    /// The work must be [`Work::flat`].
    pub fn new(work: &Work, inputs: &'a Inputs) -> Self {
        let mut table = [[Transition::default(); 3]; 16];
        for (row, state) in table.iter_mut().zip(&work.states) {
            let mut ranked: Vec<_> = state.transitions.iter().rev().collect();
            ranked.sort_by(|a, b| a.priority.total_cmp(&b.priority));
            for (slot, it) in row.iter_mut().zip(ranked) {
                *slot =
                    Transition { conditions: [0, 1].map(|index| Condition::new(&it.all[index])), target: it.target };
            }
        }
        Self { inputs, steps: 0, table, states: inputs.first_states.clone() }
    }

    /// Calls `stepped` with each agent, its old state and its new one, which may be the same.
    pub fn step(&mut self, mut stepped: impl FnMut(u32, u32, u32)) {
        let count = self.states.len();
        let columns: [_; SIGNALS] = std::array::from_fn(|signal| &self.inputs.signal(signal, self.steps)[..count]);
        for (agent, state) in self.states.iter_mut().enumerate() {
            let signals = [columns[0][agent], columns[1][agent], columns[2][agent], columns[3][agent]];
            let next = self.table[*state as usize % 16].iter().fold(*state, |next, transition| {
                let [first, second] = transition.conditions;
                select_unpredictable(first.holds(&signals) & second.holds(&signals), transition.target, next)
            });
            stepped(agent as u32, *state, next);
            *state = next;
        }
        self.steps += 1;
    }

    /// Steps, and gives how many changes it listed. The list needs room for every agent.
    pub fn step_listing(&mut self, changes: &mut [(u32, u32, u32)]) -> usize {
        let mut count = 0;
        self.step(|agent, from, to| {
            changes[count] = (agent, from, to);
            count += usize::from(from != to);
        });
        count
    }
}
