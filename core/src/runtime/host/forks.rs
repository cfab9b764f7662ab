//! Forking a world into a runtime of its own.

use super::Runtime;
use crate::base::Result;
use crate::refuse;
use crate::runtime::WorldId;

impl Runtime {
    /// A new runtime, whose one world is a copy of this one as it is now. It can be played within a pass of this
    /// runtime or on another thread, and ends when it is dropped.
    ///
    /// It has no subsystems. So a world in whose ticks any take part is refused, unless the fork is to play its
    /// `rules_only`.
    pub fn fork(&mut self, world: WorldId, rules_only: bool) -> Result<(Self, WorldId)> {
        let parent = self.world_mut(world)?;
        if let Some(subsystem) = parent.roster.running.iter().find(|it| !rules_only && it.takes_part_in_ticks()) {
            refuse!(
                WrongState,
                "the subsystem `{}` takes part in ticks, and a fork runs none; ask for a fork of the rules only",
                subsystem.name
            );
        }
        let mut runtime = Self::new();
        runtime.state.started = true;
        let fork = runtime.state.worlds.add(|id| parent.fork(id))?;
        Ok((runtime, fork))
    }
}
