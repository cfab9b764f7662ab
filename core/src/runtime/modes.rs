//! Game modes, and the players who join them.

use std::collections::BTreeSet;

use super::coroutine::Context;
use super::{Step, StepKind, WorldId};
use crate::base::events::EventKind;

/// The game mode that a world is running.
#[derive(Debug)]
pub(super) struct Mode {
    pub name: String,
    /// The players whom it has seen join, and not yet leave.
    joined: BTreeSet<u32>,
}

/// The old mode sees each player leave, then stops. The new one starts, then sees each join.
pub(super) async fn change(cx: &mut Context, id: WorldId, next: Option<String>) {
    while let Some(player) = cx.worlds[id].mode.as_ref().and_then(|mode| mode.joined.last().copied()) {
        hook(cx, id, StepKind::PlayerLeave, player).await;
    }
    hook(cx, id, StepKind::ModeStop, 0).await;
    cx.worlds[id].mode = next.map(|name| Mode { name, joined: BTreeSet::new() });
    let players: Vec<_> = cx.worlds[id].players().collect();
    hook(cx, id, StepKind::ModeStart, 0).await;
    for player in players {
        hook(cx, id, StepKind::PlayerJoin, player).await;
    }
}

pub(super) async fn join(cx: &mut Context, id: WorldId, player: u32) {
    // A load that came between may have taken the player away.
    if cx.worlds[id].state(player).is_ok() {
        hook(cx, id, StepKind::PlayerJoin, player).await;
    }
}

pub(super) async fn leave(cx: &mut Context, id: WorldId, player: u32) {
    hook(cx, id, StepKind::PlayerLeave, player).await;
    let world = &mut cx.worlds[id];
    if world.state(player).is_ok() {
        world.states.remove(player);
        world.announce(EventKind::PLAYER_LEFT, player, 0);
    }
}

/// Lets the mode see the players that a load has taken away or brought.
pub(super) async fn reconcile_players(cx: &mut Context, id: WorldId) {
    let world = &cx.worlds[id];
    let Some(Mode { joined, .. }) = &world.mode else { return };
    let gone = joined.iter().rev().filter(|&&player| world.state(player).is_err());
    let leaves = gone.map(|&player| (StepKind::PlayerLeave, player));
    let joins = world.players().filter(|player| !joined.contains(player)).map(|player| (StepKind::PlayerJoin, player));
    for (kind, player) in leaves.chain(joins).collect::<Vec<_>>() {
        hook(cx, id, kind, player).await;
    }
}

/// Gives the running mode a step, unless it has heard that of the player already. One that fails to start ends.
async fn hook(cx: &mut Context, id: WorldId, kind: StepKind, player: u32) {
    let state = &mut **cx;
    let Some(mode) = &mut state.worlds[id].mode else { return };
    let is_news = match kind {
        StepKind::PlayerJoin => mode.joined.insert(player),
        StepKind::PlayerLeave => mode.joined.remove(&player),
        _ => true,
    };
    if !is_news {
        return;
    }
    state.attached.extend_from_slice(mode.name.as_bytes());
    let step = Step { subject: player, ..cx.step(kind, id) };
    if let Some(cause) = cx.give(step).await.failure {
        cx.worlds[id].mode.take_if(|_| kind == StepKind::ModeStart);
        cx.report(step, cause).await;
    }
}
