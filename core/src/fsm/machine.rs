//! A baked machine, and what can be asked about it.

use super::candidates::{Candidate, Candidates};
use super::definition::{Definition, GROUP, Transition};
use super::hierarchy::Hierarchy;
use super::kernel::Plan;
use crate::base::Result;
use crate::base::names::NameTable;
use crate::{error, refuse};

/// A state machine, baked for stepping. It is immutable, and holds no agent.
///
/// States, signals, events and transitions have ids from 1, which follow from the data alone.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) definition: Definition,
    pub(super) tree: Hierarchy,
    pub(super) candidates: Candidates,
    pub(super) plan: Plan,
}

/// What a machine knows about a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateInfo {
    /// The state around it, or 0.
    pub parent: u32,
    /// The child that entering it goes on to, or 0.
    pub initial: u32,
    /// Whether entering it goes on to the child last active.
    pub history: bool,
    /// 1 for a top state.
    pub depth: u32,
}

/// The states that a change leaves and enters.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    tree: &'a Hierarchy,
    from: u32,
    to: u32,
    kept: u32,
}

impl Machine {
    pub(super) fn new(definition: Definition, tree: Hierarchy) -> Self {
        let candidates = Candidates::new(&definition, &tree);
        let plan = Plan::new(&definition, &tree, &candidates);
        Self { definition, tree, candidates, plan }
    }

    /// The name of the being that it was baked from.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Its `groupId`, or else its name.
    pub fn group_id(&self) -> &str {
        &self.definition.group_id
    }

    /// Its `defaultState`.
    pub fn default_state(&self) -> u32 {
        self.definition.default_state
    }

    /// Where a new agent begins: the default state, and on through `initial` children.
    pub fn start_state(&self) -> u32 {
        self.tree.enter(self.default_state(), |_| 0)
    }

    /// `priorityTier * tierScale`.
    pub fn tier_score(&self) -> f64 {
        self.definition.tier_score
    }

    /// How many levels its deepest state has.
    pub fn depth(&self) -> u32 {
        self.tree.depth
    }

    /// How many states it has.
    #[inline]
    pub fn state_count(&self) -> u32 {
        self.definition.state_names.len() as u32
    }

    /// The names of the states, in the order of their ids.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.definition.state_names.iter()
    }

    /// The names of the signals, in the order of their ids.
    pub fn signals(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.definition.signal_names.iter()
    }

    /// The names of the events, in the order of their ids.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.definition.event_names.iter()
    }

    /// The transitions, in the order of their ids.
    pub fn transitions(&self) -> &[Transition] {
        &self.definition.transitions
    }

    /// The words of timers that an agent needs.
    #[inline]
    pub fn timer_count(&self) -> usize {
        self.tree.timer_count
    }

    /// The words of history that an agent needs.
    #[inline]
    pub fn history_count(&self) -> usize {
        self.tree.history_count
    }

    /// Whether it has `runToCompletion`: events queue, transitions chain, and timers carry their overshoot.
    #[inline]
    pub fn runs_to_completion(&self) -> bool {
        self.definition.runs_to_completion
    }

    /// The words in a mask of events, or with `runToCompletion` in a queue of them.
    #[inline]
    pub fn event_words(&self) -> usize {
        self.event_format().words()
    }

    /// The words in a mask of viable states.
    #[inline]
    pub fn viable_words(&self) -> usize {
        self.states().len().div_ceil(32)
    }

    /// The id of a state.
    pub fn find_state(&self, name: &str) -> Result<u32> {
        self.find("state", &self.definition.state_names, name)
    }

    /// The id of a signal.
    pub fn find_signal(&self, name: &str) -> Result<u32> {
        self.find("signal", &self.definition.signal_names, name)
    }

    /// The id of an event.
    pub fn find_event(&self, name: &str) -> Result<u32> {
        self.find("event", &self.definition.event_names, name)
    }

    /// [`find_signal`](Self::find_signal), without the cost of wording a refusal.
    pub fn signal_id(&self, name: &str) -> Option<u32> {
        self.definition.signal_names.find(name).map(|index| index + 1)
    }

    /// [`find_event`](Self::find_event), likewise.
    pub fn event_id(&self, name: &str) -> Option<u32> {
        self.definition.event_names.find(name).map(|index| index + 1)
    }

    /// The name of a state.
    pub fn state_name(&self, state: u32) -> Result<&str> {
        self.name_of("state", &self.definition.state_names, state)
    }

    /// The name of a signal.
    pub fn signal_name(&self, signal: u32) -> Result<&str> {
        self.name_of("signal", &self.definition.signal_names, signal)
    }

    /// The name of an event.
    pub fn event_name(&self, event: u32) -> Result<&str> {
        self.name_of("event", &self.definition.event_names, event)
    }

    /// A state's place in the hierarchy.
    pub fn state_info(&self, state: u32) -> Result<StateInfo> {
        self.state_name(state)?;
        let (node, history) = (self.tree.node(state), self.definition.states[state as usize].history);
        Ok(StateInfo { parent: node.parent, initial: node.initial, history, depth: node.depth })
    }

    /// Whether `state` is active for an agent whose current state is `current`.
    pub fn is_active(&self, current: u32, state: u32) -> Result<bool> {
        self.state_name(current).and(self.state_name(state))?;
        Ok(self.tree.contains(state, current))
    }

    /// The exits and entries of a change. `from` is 0 for an agent that starts and `to` for one that ends.
    /// `transition` may be 0, and matters only if it has `reenter`.
    pub fn route(&self, from: u32, to: u32, transition: u32) -> Result<Route<'_>> {
        if from.max(to) > self.state_count() {
            refuse!(NotFound, "there is no state {}: {}", from.max(to), self.has_states());
        }
        let mut kept = self.tree.shared_ancestor(from, to);
        if let Some(index) = transition.checked_sub(1) {
            let Some(taken) = self.transitions().get(index as usize) else {
                refuse!(NotFound, "machine `{}` has no transition {transition}", self.name());
            };
            if !self.tree.contains(taken.source, from) || !self.tree.contains(taken.target, to) {
                refuse!(InvalidArgument, "transition {transition} does not lead from state {from} to state {to}");
            }
            if taken.reenter && self.tree.contains(taken.target, from) {
                kept = self.tree.node(taken.target).parent;
            }
        }
        Ok(Route { tree: &self.tree, from, to, kept })
    }

    #[inline]
    pub(super) fn transition_of(&self, candidate: &Candidate) -> &Transition {
        &self.definition.transitions[candidate.transition as usize]
    }

    /// The name of a state, or words for the group.
    pub(super) fn source_name(&self, source: u32) -> &str {
        if source == GROUP { "any state" } else { self.state_name(source).unwrap_or_default() }
    }

    pub(super) fn has_states(&self) -> String {
        format!("machine `{}` has {} states", self.name(), self.state_count())
    }

    fn find(&self, kind: &str, names: &NameTable, name: &str) -> Result<u32> {
        let missing = || {
            error!(NotFound, "machine `{}` has no {kind} `{name}`", self.name()).suggesting(name, names.candidates())
        };
        names.find(name).map(|index| index + 1).ok_or_else(missing)
    }

    fn name_of<'a>(&self, kind: &str, names: &'a NameTable, id: u32) -> Result<&'a str> {
        names.get(id.wrapping_sub(1)).ok_or_else(|| error!(NotFound, "machine `{}` has no {kind} {id}", self.name()))
    }
}

impl<'a> Route<'a> {
    /// The states that are left, innermost first.
    pub fn exits(self) -> impl Iterator<Item = u32> + Clone + 'a {
        self.tree.lineage(self.from).take_while(move |&state| state != self.kept)
    }

    /// The states that are entered, outermost first.
    pub fn entries(self) -> impl Iterator<Item = u32> + Clone + 'a {
        let count = self.tree.node(self.to).depth - self.tree.node(self.kept).depth;
        (0..count as usize).rev().filter_map(move |levels| self.tree.lineage(self.to).nth(levels))
    }
}
