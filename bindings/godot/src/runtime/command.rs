use godot::prelude::*;
use keel_core::base::Result;
use keel_core::runtime::Stamp;

use crate::bridge::narrow;

/// An order for a world: bytes and a kind of the game's own, stamped with when it applies and whose it is.
///
/// In a networked game, send all five fields to the peers, who pass them to `KeelWorld.submit_command`.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelCommand {
    /// The game's own number for what it orders.
    #[var(no_set)]
    kind: i64,
    /// Its bytes.
    #[var(no_set)]
    payload: PackedByteArray,
    /// Who gave it, or 0 for the game itself.
    #[var(no_set)]
    player: i64,
    /// The tick that it applies at the start of.
    #[var(no_set)]
    tick: i64,
    /// Its place among that player's commands for that tick.
    #[var(no_set)]
    sequence: i64,
}

impl KeelCommand {
    pub fn stamp(player: i64, tick: i64, sequence: i64) -> Result<Stamp> {
        Ok(Stamp {
            tick: narrow(tick, "a tick")?,
            player: narrow(player, "a player")?,
            sequence: narrow(sequence, "a sequence")?,
        })
    }

    pub fn wrap(Stamp { tick, player, sequence }: Stamp, kind: u32, payload: PackedByteArray) -> Gd<Self> {
        Gd::from_object(Self {
            kind: kind.into(),
            payload,
            player: player.into(),
            tick: tick as i64,
            sequence: sequence.into(),
        })
    }
}

#[godot_api]
impl KeelCommand {
    /// The kind of the commands that carry actions of the rules.
    #[constant]
    const ACTION: i64 = keel_core::rules::ACTION_COMMAND as i64;
}
