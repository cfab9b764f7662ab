//! Rewinding a world to a tick of its history: it returns to the checkpoint before, and runs the ticks between again.

use super::coroutine::Context;
use super::world::{Rewind, Run};
use super::{StepKind, WorldId, lifecycle, loading, replays, saving, tick};
use crate::base::Result;
use crate::base::codec::Snapshot;
use crate::base::events::EventKind;
use crate::refuse;

/// Gives the history a snapshot before a tick. A match is never rewound, so its subsystems are not asked to save.
pub(super) async fn take_checkpoint(cx: &mut Context, id: WorldId) {
    let mut snapshot = Snapshot::default();
    let is_whole = cx.worlds[id].side().is_none() && saving::capture(cx, id, &mut snapshot).await.is_ok();
    cx.worlds[id].add_checkpoint(is_whole.then_some(snapshot));
}

pub(super) async fn rewind(cx: &mut Context, id: WorldId, tick: u64) -> Result<()> {
    if let Some(plan) = cx.worlds[id].plan_rewind(tick)? {
        // No tick decides who is playing.
        let players = cx.worlds[id].states.clone();
        let outcome = go_back(cx, id, plan).await;
        let world = &mut cx.worlds[id];
        world.states = players;
        world.announce(EventKind::GAME_RESTORED, 0, 0);
        outcome?;
    }
    cx.notify(StepKind::Restored, id, 0).await;
    loading::after_load(cx, id).await;
    Ok(())
}

async fn go_back(cx: &mut Context, id: WorldId, Rewind { checkpoint, mark, ticks }: Rewind) -> Result<()> {
    if mark.is_none() && cx.worlds[id].replay_state.mark().is_some() {
        replays::end(cx, id, String::new()).await;
    }
    let loaded = loading::load_snapshot(cx, id, &checkpoint, false).await;
    let world = &mut cx.worlds[id];
    world.end_unneeded_parts();
    world.publish_to_views();
    loaded.map_err(|cause| cause.within("the rewind is incomplete, so the world is stopped"))?;
    mark.into_iter().for_each(|mark| replays::seek(world, mark));

    let Some((last, earlier)) = ticks.split_last() else { return Ok(()) };
    for start in earlier {
        start.restore_commands(&mut cx.worlds[id].commands)?;
        repeat_tick(cx, id).await?;
    }
    let world = &mut cx.worlds[id];
    last.restore_commands(&mut world.commands)?;
    if world.hash().tick == last.hash.tick && world.hash() != last.hash {
        refuse!(Desync, "tick {} came out otherwise when run again; the self-test finds the cause", last.tick);
    }
    Ok(())
}

/// Runs a tick as the self-test's second run does, which shows the interface nothing.
async fn repeat_tick(cx: &mut Context, id: WorldId) -> Result<()> {
    cx.worlds[id].open_tick(false);
    cx.worlds[id].set_run(Run::Second);
    let ran = tick::stages(cx, id).await;
    cx.worlds[id].close_tick(ran.is_ok());
    ran.and_then(|_| replays::record_or_verify_tick(&mut cx.worlds[id]))?;
    lifecycle::start_requested(cx, id).await;
    Ok(())
}
