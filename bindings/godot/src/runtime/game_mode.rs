#![allow(unused_variables, dead_code, reason = "a virtual method is declared here, and only a script's is called")]

use std::rc::Weak;

use godot::prelude::*;

use super::KeelRuntime;
use super::host::Host;
use super::world::KeelWorld;
use crate::bridge::Answer;

/// The rules of a match, which only a server runs. Extend it, and give the script to `KeelWorld.set_game_mode`.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelGameMode {
    /// Its world, from `_start` on.
    #[var(no_set)]
    pub(super) world: Option<Gd<KeelWorld>>,
    pub(super) host: Weak<Host>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KeelGameMode {
    /// The node that runs it, or null once that is being freed.
    #[func]
    fn get_runtime(&self) -> Option<Gd<KeelRuntime>> {
        self.host.upgrade()?.node()
    }

    /// Says that the method that is running has failed. After `_start` the mode does not run.
    #[func]
    fn fail(&self, reason: GString) -> Answer {
        Ok(Host::fail(&self.host, self.base().instance_id(), &reason)?)
    }

    /// The mode starts. It then sees each present player join.
    #[func(virtual)]
    fn start(&self) {}

    /// The mode stops, after it has seen each player leave.
    #[func(virtual)]
    fn stop(&self) {}

    /// A player joined.
    #[func(virtual)]
    fn on_join(&self, player: i64) {}

    /// A player leaves. The player's state can still be read.
    #[func(virtual)]
    fn on_leave(&self, player: i64) {}
}
