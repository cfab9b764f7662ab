//! A world's game mode, its players and their states.

use godot::classes::Script;
use godot::prelude::*;
use keel_core::runtime::SubsystemId;

use super::game_mode::KeelGameMode;
use super::scripts::{check_base, script_name};
use super::world::KeelWorld;
use crate::bridge::{Answer, ints, narrow};
use crate::enums::world::Authority;

/// The core's name for the script at an index of a world's modes. Two scripts may have one name, or none.
pub(super) fn mode_name(index: usize, script: &Gd<Script>) -> String {
    format!("{}#{index}", script_name(script))
}

#[godot_api(secondary)]
impl KeelWorld {
    /// Changes the game mode to a script that extends [KeelGameMode], or with null ends it. Not in a client's world.
    #[func(gd_self)]
    pub fn set_game_mode(this: Gd<Self>, script: Option<Gd<Script>>) -> Answer {
        let (host, id) = Self::place(&this)?;
        script.as_ref().map(check_base::<KeelGameMode>).transpose()?;
        let name = script.and_then(|script| {
            host.record(id, |record| {
                let known = record.modes.iter().position(|other| *other == script);
                let name = mode_name(known.unwrap_or(record.modes.len()), &script);
                record.modes.extend(known.is_none().then_some(script));
                name
            })
        });
        Ok(host.request(|runtime| runtime.set_mode(id, name.as_deref()))?)
    }

    /// The game mode that is running, or null.
    #[func]
    fn get_game_mode(&self) -> Answer<Option<Gd<KeelGameMode>>> {
        Ok(self.world.host()?.instance(self.world.id, SubsystemId::NONE))
    }

    /// Adds a player, numbered from 1, with an empty state.
    #[func(gd_self)]
    fn add_player(this: Gd<Self>, player: i64) -> Answer {
        Self::request(&this, |runtime, id| runtime.join(id, narrow(player, "a player")?))
    }

    /// Removes a player and the player's state.
    #[func(gd_self)]
    fn remove_player(this: Gd<Self>, player: i64) -> Answer {
        Self::request(&this, |runtime, id| runtime.leave(id, narrow(player, "a player")?))
    }

    /// The players that have joined, ascending.
    #[func]
    fn get_players(&self) -> Answer<PackedInt64Array> {
        Ok(self.world.with(|world| Ok(ints(world.players())))?)
    }

    /// A player's state, or the game state for player 0. These are saved, and not hashed.
    #[func]
    fn get_state(&self, player: i64) -> Answer<PackedByteArray> {
        Ok(self.world.with(|world| Ok(world.state(narrow(player, "a player")?)?.bytes.as_slice().into()))?)
    }

    /// Replaces a state. A change raises its revision, unless a replicator gives the one that it received.
    #[func]
    fn set_state(&self, player: i64, bytes: PackedByteArray, #[opt(default = -1)] revision: i64) -> Answer {
        Ok(self.world.with(|world| {
            world.set_state(narrow(player, "a player")?, bytes.as_slice(), None, revision.try_into().ok())
        })?)
    }

    /// A number that rises with every change of a state, for a replicator to poll.
    #[func]
    fn get_state_revision(&self, player: i64) -> Answer<i64> {
        Ok(self.world.with(|world| Ok(world.state(narrow(player, "a player")?)?.revision as i64))?)
    }

    /// Who may change a state. Keel declares it, and your network layer enforces it.
    #[func]
    fn get_state_authority(&self, player: i64) -> Answer<Authority> {
        Ok(self.world.with(|world| Ok(Authority::of(world.state(narrow(player, "a player")?)?.authority)))?)
    }

    /// Declares who may change a state.
    #[func]
    fn set_state_authority(&self, player: i64, authority: Authority) -> Answer {
        let (player, authority) = (narrow(player, "a player")?, authority.get()?);
        Ok(self
            .world
            .with(|world| world.set_state(player, &world.state(player)?.bytes.clone(), Some(authority), None))?)
    }
}
