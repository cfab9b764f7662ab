//! Applies the transitions that a kernel chose, and reports them.
//!
//! Whether a move touches history, and at how many levels, varies unpredictably between agents. To avoid branches, it
//! keeps lists of the moves that have a level left to do, and works through them in rounds.

use std::hint::select_unpredictable;

use super::arrays::WordsMut;
use super::batch::{Batch, CHUNK};
use super::lanes::{LANES, Lanes};
use crate::fsm::candidates::Candidate;
use crate::fsm::hierarchy::Hierarchy;
use crate::fsm::{Change, Machine, Report};

/// As a number of timers, selects the general code, which handles any number of them and history too.
const ANY_MEMORY: usize = usize::MAX;

pub(super) struct Mover<'a, 'r> {
    machine: &'a Machine,
    count: usize,
    states: WordsMut<'a>,
    timers: WordsMut<'a>,
    history: WordsMut<'a>,
    report: Report<'r>,
    changes: [Change; CHUNK],
    leaving: List<StateExit>,
    /// Indexes into `changes` of those that stand in a state with history.
    entering: List<u8>,
}

/// A transition to take.
pub(super) struct Move<'a> {
    pub agent: usize,
    pub from: u32,
    pub candidate: &'a Candidate,
    pub score: f32,
}

#[derive(Clone, Copy, Default)]
struct StateExit {
    agent: u32,
    /// The next state whose history is to be recorded.
    state: u32,
    kept: u32,
}

struct List<T> {
    items: [T; CHUNK],
    count: usize,
}

impl<T: Copy + Default> List<T> {
    fn new() -> Self {
        Self { items: [T::default(); CHUNK], count: 0 }
    }

    /// Runs `work` on each item again and again, until it returns false for it.
    #[inline(always)]
    fn drain_in_rounds(&mut self, mut work: impl FnMut(&mut T) -> bool) {
        while self.count > 0 {
            let mut kept = 0;
            for index in 0..self.count {
                let mut item = self.items[index % CHUNK];
                let goes_on = work(&mut item);
                self.items[kept % CHUNK] = item;
                kept += usize::from(goes_on);
            }
            self.count = kept;
        }
    }
}

impl<'a, 'r> Mover<'a, 'r> {
    #[inline(always)]
    pub fn new(batch: &Batch<'a>, report: Report<'r>) -> Self {
        let (states, timers, history) = (batch.agents.states, batch.agents.timers, batch.agents.history);
        let (changes, leaving, entering) = ([Change::default(); CHUNK], List::new(), List::new());
        Self {
            machine: batch.machine,
            count: batch.agents.count,
            states,
            timers,
            history,
            report,
            changes,
            leaving,
            entering,
        }
    }

    /// Moves the `count` agents from `start` on. A choice is 0, or one more than the index of a candidate. `score` may
    /// give an agent a score other than its candidate's base score.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &mut self,
        (start, count): (usize, usize),
        states: &[u32; CHUNK],
        choices: &[u32; CHUNK],
        score: impl Fn(usize, f32) -> f32,
    ) {
        let mut moving = 0;
        for (vector, choices) in choices.as_chunks::<LANES>().0.iter().enumerate() {
            moving |= u64::from(L::splat(0).less(L::from_words(*choices)).bits()) << (vector * LANES);
        }
        moving &= u64::MAX >> (CHUNK - count);
        if moving == 0 {
            return;
        }
        let candidates = &self.machine.candidates;
        self.apply_moves(std::iter::from_fn(
            #[inline(always)]
            move || {
                let position = (moving != 0).then(|| moving.trailing_zeros() as usize)?;
                moving &= moving - 1;
                let (agent, from) = (start + position, states[position]);
                let candidate = candidates.get(from, choices[position] as usize - 1);
                Some(Move { agent, from, candidate, score: score(position, candidate.base_score) })
            },
        ));
    }

    /// Takes up to a chunk of moves, in the order of their agents.
    #[inline(always)]
    pub fn apply_moves<'m>(&mut self, moves: impl Iterator<Item = Move<'m>>) {
        let moved = match (self.machine.timer_count(), self.machine.history_count()) {
            (0, 0) => self.take::<0>(self.machine, moves),
            (1, 0) => self.take::<1>(self.machine, moves),
            _ => self.take::<ANY_MEMORY>(self.machine, moves),
        };
        if self.leaving.count + self.entering.count > 0 {
            self.follow_history(&self.machine.tree);
        }
        if let Some(report) = &mut self.report {
            report(&mut self.changes[..moved]);
        }
    }

    /// Moves each agent as if there were no history, and returns how many moved.
    // Kept out of line, so that the compiler knows that the arguments do not alias the caller's arrays.
    #[inline(never)]
    fn take<'m, const TIMERS: usize>(&mut self, machine: &Machine, moves: impl Iterator<Item = Move<'m>>) -> usize {
        let (stored_states, timers, count) = (self.states, self.timers, self.count);
        let timer_count = if TIMERS == ANY_MEMORY { machine.timer_count() } else { TIMERS };
        let tier_score = machine.tier_score();
        assert!(stored_states.read_only().covers(count, 1) && timers.read_only().covers(count, timer_count));
        let (mut moved, mut leaving, mut entering) = (0, 0, 0);
        for Move { agent, from, candidate, score } in moves {
            assert!(agent < count);
            // SAFETY: the assertions cover this agent's state.
            unsafe { stored_states.word(agent, 0).write_unaligned(candidate.landing) };
            for timer in 0..timer_count {
                let word = timers.word(agent, timer);
                let keeps = (timer as u32) < candidate.first_reset;
                // SAFETY: and its timers.
                unsafe { word.write_unaligned(select_unpredictable(keeps, word.read_unaligned(), 0)) };
            }
            if TIMERS == ANY_MEMORY {
                self.leaving.items[leaving % CHUNK] =
                    StateExit { agent: agent as u32, state: from, kept: candidate.kept };
                leaving += usize::from(candidate.records);
                self.entering.items[entering % CHUNK] = moved as u8;
                entering += usize::from(candidate.resumes);
            }
            let score = f64::from(score) + tier_score;
            self.changes[moved % CHUNK] = Change {
                agent: agent as u32,
                from,
                to: candidate.landing,
                transition: candidate.transition + 1,
                score,
            };
            moved += 1;
        }
        (self.leaving.count, self.entering.count) = (leaving, entering);
        moved
    }

    #[inline(never)]
    fn follow_history(&mut self, tree: &Hierarchy) {
        let (states, history) = (self.states, self.history);
        self.leaving.drain_in_rounds(
            #[inline(always)]
            |leaving| {
                let record = tree.node(leaving.state).record;
                history.set(leaving.agent as usize, record.slot as usize, record.child);
                leaving.state = record.owner;
                tree.node(record.owner).record.depth > tree.node(leaving.kept).depth
            },
        );
        self.entering.drain_in_rounds(
            #[inline(always)]
            |&mut index| {
                let Change { agent, to, .. } = &mut self.changes[usize::from(index) % CHUNK];
                let slot = tree.node(*to).history.unwrap_or(0);
                let child = tree.child_to_enter(*to, history.get(*agent as usize, slot as usize));
                *to = select_unpredictable(child == 0, *to, tree.node(child).stop);
                states.set(*agent as usize, 0, *to);
                (child != 0) & tree.node(*to).history.is_some()
            },
        );
    }
}
