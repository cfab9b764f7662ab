//! The reference implementation, one agent at a time. The vector kernels must agree with it.

use super::agents::mask_position;
use super::candidates::{Candidate, choose};
use super::definition::{ConditionList, Transition};
use super::{Agents, Change, Machine};

/// One agent of a checked batch.
#[derive(Clone, Copy)]
pub(super) struct Agent<'a> {
    pub machine: &'a Machine,
    pub agents: &'a Agents<'a>,
    pub index: usize,
}

impl Agent<'_> {
    #[inline]
    pub fn signal(self, signal: u32) -> f32 {
        self.agents.signals[signal as usize - 1].get(self.index)
    }

    #[inline]
    pub fn has_event(self, event: u32) -> bool {
        let (word, bit) = mask_position(event);
        self.agents.events.is_some_and(|events| events.get(self.index, word) & bit != 0)
    }

    #[inline]
    pub fn is_viable(self, state: u32) -> bool {
        let (word, bit) = mask_position(state);
        self.agents.is_viable_for_all(state)
            && self.agents.viable.is_none_or(|mask| mask.get(self.index, word) & bit != 0)
    }

    /// The units since the source of a transition with `after` was entered.
    #[inline]
    pub fn waited(self, transition: &Transition) -> u32 {
        let timer = self.machine.tree.node(transition.source).timer;
        timer.map_or(0, |timer| self.agents.timers.get(self.index, timer as usize))
    }

    #[inline]
    pub fn conditions_pass(self, transition: &Transition, holds: bool) -> bool {
        let mut any = None;
        for condition in &transition.conditions {
            let is_true = condition.operator.compare(self.signal(condition.signal), condition.threshold(holds));
            match condition.list {
                ConditionList::Any => any = Some(is_true || any == Some(true)),
                list if is_true != (list == ConditionList::All) => return false,
                _ => {}
            }
        }
        any != Some(false)
    }

    #[inline]
    pub fn score(self, candidate: &Candidate) -> f32 {
        let influences = self.machine.transition_of(candidate).influences.iter();
        influences.fold(candidate.base_score, |score, term| score + self.signal(term.signal) * term.weight)
    }

    /// The index and score of the candidate that the agent takes from `state`, with its timers as they are.
    #[inline]
    pub fn decide(self, state: u32) -> Option<(usize, f32)> {
        choose(self.machine.candidates.of(state), |_, candidate| {
            let transition = self.machine.transition_of(candidate);
            let passes = (transition.event == 0 || self.has_event(transition.event))
                && (transition.after == 0 || self.waited(transition) >= transition.after)
                && self.is_viable(transition.target)
                && self.conditions_pass(transition, candidate.holds);
            passes.then(|| self.score(candidate))
        })
    }

    /// Exits every state below `kept` and enters `target`, following any history. Returns the final state.
    #[inline]
    pub fn travel(self, from: u32, kept: u32, target: u32) -> u32 {
        let history = self.agents.history;
        self.machine.tree.leave(from, kept, |slot, child| history.set(self.index, slot, child));
        self.machine.tree.enter(target, |slot| history.get(self.index, slot))
    }

    /// Stores the new state, and restarts the timers of the states just entered.
    #[inline]
    pub fn land(self, state: u32, first_reset: u32) {
        self.agents.states.set(self.index, 0, state);
        (first_reset as usize..self.machine.tree.timer_count)
            .for_each(|timer| self.agents.timers.set(self.index, timer, 0));
    }

    /// Puts the agent in the default state, with its timers and history cleared.
    pub fn start(self) {
        (0..self.machine.tree.history_count).for_each(|slot| self.agents.history.set(self.index, slot, 0));
        self.land(self.machine.start_state(), 0);
    }

    #[inline]
    pub fn advance_timers(self, elapsed: u32) {
        let timers = self.agents.timers;
        for timer in 0..self.machine.tree.timer_count {
            timers.set(self.index, timer, timers.get(self.index, timer).saturating_add(elapsed));
        }
    }

    /// Takes the candidate that [`decide`](Self::decide) gave.
    #[inline]
    pub fn take(self, from: u32, (index, score): (usize, f32)) -> Change {
        let candidate = self.machine.candidates.get(from, index);
        let to = self.travel(from, candidate.kept, self.machine.transition_of(candidate).target);
        self.land(to, candidate.first_reset);
        let score = f64::from(score) + self.machine.tier_score();
        Change { agent: self.index as u32, from, to, transition: candidate.transition + 1, score }
    }

    /// One whole step.
    #[inline]
    pub fn step(self, elapsed: u32) -> Option<Change> {
        self.advance_timers(elapsed);
        let from = self.agents.states.get(self.index, 0);
        self.decide(from).map(|choice| self.take(from, choice))
    }
}
