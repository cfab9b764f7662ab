//! Sending the rules' actions, and asking what would come of them.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::rules::{ACTION_COMMAND, Value};
use keel_core::runtime::World;

use crate::bridge::{Answer, Any, narrow};
use crate::runtime::{KeelCommand, KeelWorld};

impl KeelWorld {
    fn action_bytes(&self, action: &StringName, arguments: &Any) -> Result<Vec<u8>> {
        let arguments = self.converter().listed(arguments)?;
        self.ask(|world| world.encode_action(&action.to_string(), &arguments))
    }

    fn judge(
        &self,
        action: &StringName,
        arguments: &Any,
        player: i64,
        how: fn(&mut World, u32, &str, &[Value]) -> Result<Value>,
    ) -> Answer<VarDictionary> {
        let (arguments, player) = (self.converter().listed(arguments)?, narrow(player, "a player")?);
        self.explain(|world| how(world, player, &action.to_string(), &arguments))
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// Queues an action of the rules with an array of arguments, as `submit_command` does a command. Its requirements
    /// are judged when it applies, and `KeelRuntime.action_refused` tells if one fails. A choice's option is the action
    /// `Choice.Option`, with the choice's row.
    #[func]
    fn submit_action(
        &self,
        action: StringName,
        #[opt(default = Any::default())] arguments: Any,
        #[opt(default = 0)] player: i64,
        #[opt(default = 0)] tick: i64,
        #[opt(default = 0)] sequence: i64,
    ) -> Answer<Gd<KeelCommand>> {
        let (stamp, bytes) = (KeelCommand::stamp(player, tick, sequence)?, self.action_bytes(&action, &arguments)?);
        let stamp = self.world.with(|world| world.submit(stamp, ACTION_COMMAND, &bytes))?;
        Ok(KeelCommand::wrap(stamp, ACTION_COMMAND, bytes.as_slice().into()))
    }

    /// The payload of the command, of the kind `KeelCommand.ACTION`, that would carry an action. Nothing is queued.
    #[func]
    fn encode_action(
        &self,
        action: StringName,
        #[opt(default = Any::default())] arguments: Any,
    ) -> Answer<PackedByteArray> {
        Ok(self.action_bytes(&action, &arguments)?.as_slice().into())
    }

    /// Whether a player's action would be `allowed` now, and the `text` of what stands in its way. Each of the
    /// `requirements` has `met`, its `text`, its `message` as the rules write it, and the `values` that go into that.
    #[func]
    fn explain_action(
        &self,
        action: StringName,
        #[opt(default = Any::default())] arguments: Any,
        #[opt(default = 0)] player: i64,
    ) -> Answer<VarDictionary> {
        self.judge(&action, &arguments, player, World::requirements)
    }

    /// What an action would change, as `preview` gives it, with the `allowed` and `requirements` of `explain_action`.
    #[func]
    fn preview_action(
        &self,
        action: StringName,
        #[opt(default = Any::default())] arguments: Any,
        #[opt(default = 0)] player: i64,
    ) -> Answer<VarDictionary> {
        self.judge(&action, &arguments, player, World::preview_action)
    }
}
