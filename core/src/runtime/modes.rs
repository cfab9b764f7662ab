//! Game modes, and the players who join them.

use std::collections::BTreeSet;

use super::coroutine::Context;
use super::{Step, StepKind, WorldId};
use crate::base::events::EventKind;

/// The game mode that a world is running.
#[derive(Debug)]
pub(super) struct Mode {
    pub name: String,
    /// The players for whom it has had `PlayerJoin`, and not yet `PlayerLeave`.
    joined: BTreeSet<u32>,
}

/// The old mode sees each player leave, then stops. The new one starts, then sees each join.
pub(super) async fn change(cx: &mut Context, id: WorldId, next: Option<String>) {
    while let Some(player) = cx.worlds[id].mode.as_ref().and_then(|mode| mode.joined.last().copied()) {
        notify_mode(cx, id, StepKind::PlayerLeave, player).await;
    }
    notify_mode(cx, id, StepKind::ModeStop, 0).await;
    cx.worlds[id].mode = next.map(|name| Mode { name, joined: BTreeSet::new() });
    let players: Vec<_> = cx.worlds[id].players().collect();
    notify_mode(cx, id, StepKind::ModeStart, 0).await;
    for player in players {
        notify_mode(cx, id, StepKind::PlayerJoin, player).await;
    }
}

pub(super) async fn join(cx: &mut Context, id: WorldId, player: u32) {
    // A load since the request may have removed the player.
    if cx.worlds[id].state(player).is_ok() {
        notify_mode(cx, id, StepKind::PlayerJoin, player).await;
    }
}

pub(super) async fn leave(cx: &mut Context, id: WorldId, player: u32) {
    notify_mode(cx, id, StepKind::PlayerLeave, player).await;
    let world = &mut cx.worlds[id];
    if world.state(player).is_ok() {
        world.states.remove(player);
        world.announce(EventKind::PLAYER_LEFT, player, 0);
    }
}

/// Tells the mode of the players that a load has removed or added.
pub(super) async fn reconcile_players(cx: &mut Context, id: WorldId) {
    let world = &cx.worlds[id];
    let Some(Mode { joined, .. }) = &world.mode else { return };
    let gone = joined.iter().rev().filter(|&&player| world.state(player).is_err());
    let leaves = gone.map(|&player| (StepKind::PlayerLeave, player));
    let joins = world.players().filter(|player| !joined.contains(player)).map(|player| (StepKind::PlayerJoin, player));
    for (kind, player) in leaves.chain(joins).collect::<Vec<_>>() {
        notify_mode(cx, id, kind, player).await;
    }
}

/// Gives the running mode a step, skipping a repeated join or leave. A mode whose `ModeStart` fails is dropped.
async fn notify_mode(cx: &mut Context, id: WorldId, kind: StepKind, player: u32) {
    let state = &mut **cx;
    let Some(mode) = &mut state.worlds[id].mode else { return };
    let is_new = match kind {
        StepKind::PlayerJoin => mode.joined.insert(player),
        StepKind::PlayerLeave => mode.joined.remove(&player),
        _ => true,
    };
    if !is_new {
        return;
    }
    state.attached.extend_from_slice(mode.name.as_bytes());
    let step = Step { subject: player, ..cx.step(kind, id) };
    if let Some(cause) = cx.give(step).await.failure {
        cx.worlds[id].mode.take_if(|_| kind == StepKind::ModeStart);
        cx.report(step, cause).await;
    }
}
