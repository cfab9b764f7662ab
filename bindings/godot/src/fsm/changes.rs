use std::cell::OnceCell;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::fsm::{Change, Population};

use crate::bridge::packed;

/// The transitions of one step of a [KeelPopulation]. The arrays run side by side.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelStateChanges {
    /// The agents that took a transition. With `runToCompletion` one may be listed several times, in order.
    #[var(get, no_set)]
    agents: PhantomVar<PackedInt64Array>,
    /// The state of each before.
    #[var(get, no_set)]
    from_states: PhantomVar<PackedInt64Array>,
    /// The state of each now.
    #[var(get, no_set)]
    to_states: PhantomVar<PackedInt64Array>,
    /// The id of the transition that each took, for `KeelMachine.get_exited_states` and `get_entered_states`.
    #[var(get, no_set)]
    transitions: PhantomVar<PackedInt64Array>,
    /// The winning score of each, with its machine's `priorityTier` added.
    #[var(get, no_set)]
    scores: PhantomVar<PackedFloat64Array>,
    changes: Vec<Change>,
    // Most scripts read one or two of the arrays, so each is filled when it is first read.
    filled_ids: [OnceCell<PackedInt64Array>; 4],
    filled_scores: OnceCell<PackedFloat64Array>,
}

impl KeelStateChanges {
    pub fn none() -> Gd<Self> {
        Gd::from_object(Self {
            agents: PhantomVar::default(),
            from_states: PhantomVar::default(),
            to_states: PhantomVar::default(),
            transitions: PhantomVar::default(),
            scores: PhantomVar::default(),
            changes: Vec::new(),
            filled_ids: Default::default(),
            filled_scores: OnceCell::new(),
        })
    }

    /// Replaces its content by the changes of one machine's last step.
    pub fn refill(&mut self, population: &Population, machine: usize) -> Result<()> {
        (self.filled_ids, self.filled_scores) = Default::default();
        population.copy_changes(machine, &mut self.changes)
    }

    fn ids(&self, array: usize, id: impl Fn(&Change) -> u32) -> PackedInt64Array {
        self.filled_ids[array].get_or_init(|| packed(self.changes.iter().map(|change| id(change).into()))).clone()
    }
}

#[godot_api]
impl KeelStateChanges {
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        self.ids(0, |change| change.agent)
    }

    #[func]
    fn get_from_states(&self) -> PackedInt64Array {
        self.ids(1, |change| change.from)
    }

    #[func]
    fn get_to_states(&self) -> PackedInt64Array {
        self.ids(2, |change| change.to)
    }

    #[func]
    fn get_transitions(&self) -> PackedInt64Array {
        self.ids(3, |change| change.transition)
    }

    #[func]
    fn get_scores(&self) -> PackedFloat64Array {
        self.filled_scores.get_or_init(|| packed(self.changes.iter().map(|change| change.score))).clone()
    }
}
