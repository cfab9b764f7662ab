//! Giving running worlds another knowledge.

use godot::prelude::*;
use keel_core::base::Diagnostics;

use super::node::KeelRuntime;
use super::world::KeelWorld;
use crate::bridge::{Answer, required, strings};
use crate::knowledge::{KeelKnowledge, log_diagnostics};
use crate::rules::use_translation_server;

#[godot_api(secondary)]
impl KeelWorld {
    /// Gives this world another knowledge, whole or not at all. The beings in its tables, its map's terrains and
    /// countries, and its populations' machines follow their names, in its snapshots too. Content that is in use and
    /// gone refuses the call, unless the losses are accepted. Not from inside a tick, nor during a replay.
    #[func]
    fn reload(&mut self, knowledge: Option<Gd<KeelKnowledge>>, #[opt(default = false)] accept_losses: bool) -> Answer {
        let (knowledge, mut diagnostics) = (required(knowledge)?, Diagnostics::default());
        let (host, shared) = (self.world.host()?, knowledge.bind().shared());
        let reloaded = host.runtime.borrow_mut().reload(self.world.id, &shared, accept_losses, &mut diagnostics);
        log_diagnostics(&diagnostics);
        reloaded?;
        self.refresh_tables()?;
        self.knowledge = Some(knowledge);
        Ok(self.ask(use_translation_server)?)
    }

    /// What `reload` would lose. Nothing changes.
    #[func]
    fn get_reload_losses(&self, knowledge: Option<Gd<KeelKnowledge>>) -> Answer<PackedStringArray> {
        let shared = required(knowledge)?.bind().shared();
        Ok(strings(self.world.host()?.runtime.borrow().reload_losses(self.world.id, &shared)?))
    }
}

#[godot_api(secondary)]
impl KeelRuntime {
    /// Sets `knowledge`, and calls `KeelWorld.reload` on each world that had the old one: on all of them, or on none.
    #[func]
    pub(super) fn reload(
        &mut self,
        knowledge: Option<Gd<KeelKnowledge>>,
        #[opt(default = false)] accept_losses: bool,
    ) -> Answer {
        let (knowledge, host) = (required(knowledge)?, &self.host);
        let mut worlds: Vec<_> = host.worlds.borrow().values().filter_map(|record| record.object.clone()).collect();
        worlds.retain(|world| world.bind().knowledge == self.knowledge && world.bind().world.host().is_ok());
        // A world that would refuse goes first, so that it says why before any other has changed.
        let would_refuse = |world: &Gd<KeelWorld>| {
            let losses = host.runtime.borrow().reload_losses(world.bind().world.id, &knowledge.bind().shared());
            !losses.is_ok_and(|losses| accept_losses || losses.is_empty())
        };
        worlds.sort_by_cached_key(|world| !would_refuse(world));
        for mut world in worlds {
            world.bind_mut().reload(Some(knowledge.clone()), accept_losses)?;
        }
        self.knowledge = Some(knowledge);
        Ok(())
    }
}
