//! The keys that a game adds to a state.

use super::read::STATE_KEYS;
use super::{ASPECT, Machine};
use crate::base::Result;
use crate::base::names::same;
use crate::error;
use crate::knowledge::{Knowledge, Value};

impl Machine {
    /// The value of one of the game's own keys in a state, or else in the nearest state around it that has the key.
    ///
    /// The machine is found in `knowledge` by name, so that may be a later one than it was baked from.
    pub fn state_value<'k>(&self, knowledge: &'k Knowledge, state: u32, key: &str) -> Result<Option<Value<'k>>> {
        self.state_name(state)?;
        let states = knowledge
            .find_being_or_renamed(self.name())
            .and_then(|being| knowledge.aspect(being, ASPECT)?.get("states"))
            .ok_or_else(|| error!(NotFound, "this knowledge has no state machine `{}`", self.name()))?;
        let value = self.tree.lineage(state).find_map(|state| states.get(self.source_name(state))?.get(key));
        Ok(value.filter(|_| !STATE_KEYS.iter().any(|built_in| same(built_in, key))))
    }
}
