//! Starting and stopping subsystems, and ending worlds.

use super::coroutine::Context;
use super::state::State;
use super::{Status, Step, StepKind, SubsystemId, WorldId, modes, replays, self_test};
use crate::base::Result;
use crate::refuse;

/// Starts these subsystems and all that they need, in start order.
pub(super) async fn start(cx: &mut Context, world: WorldId, wanted: &[SubsystemId]) {
    let mut ids = cx.registry.with_dependencies(wanted.iter().copied());
    // A failed global is retried only if it is asked for itself. One of a world always is, since saves omit failures.
    ids.retain(|id| cx.globals.status(*id) != Status::Failed || wanted.contains(id));
    for id in ids {
        let home = cx.home(id, world);
        if cx.registry.get(id).is_ok_and(|found| !found.is_removed) && cx.roster(home).status(id) != Status::Running {
            initialize(cx, home, id).await;
        }
    }
}

/// Starts a new world's subsystems, and then its rules.
pub(super) async fn start_world(cx: &mut Context, world: WorldId, wanted: &[SubsystemId]) -> Result<()> {
    start(cx, world, wanted).await;
    cx.worlds[world].has_started = true;
    cx.worlds[world].start_rules()?;
    cx.log(world).await;
    Ok(())
}

/// Starts the subsystems that the tick which has just ended asked for.
pub(super) async fn start_requested(cx: &mut Context, world: WorldId) {
    let names = std::mem::take(&mut cx.worlds[world].starting);
    let wanted: Vec<_> = names.iter().filter_map(|name| cx.registry.startable(name)).collect();
    start(cx, world, &wanted).await;
}

/// Queues the additions and removals of subsystems that a world's commands asked for in a pause.
pub(super) fn queue_deferred(state: &mut State, world: WorldId) {
    state.worlds[world].deferred.drain(..).for_each(|(_, request)| state.requests.enqueue(request));
}

async fn initialize(cx: &mut Context, home: WorldId, id: SubsystemId) {
    let step = Step { subsystem: id, ..cx.step(StepKind::Initialize, home) };
    let mut failure = check_dependencies(cx, home, id).err();
    if failure.is_none() && id != SubsystemId::WORLD_MANAGER {
        if let Some(world) = cx.worlds.find_mut(home) {
            world.initializing = id;
        }
        failure = cx.give(step).await.failure;
    }
    let state = &mut **cx;
    let roster = match state.worlds.find_mut(home) {
        Some(world) => {
            world.initializing = SubsystemId::NONE;
            self_test::clear_baseline(world);
            if failure.is_some() {
                world.end_parts_of(id);
            }
            &mut world.roster
        }
        None => &mut state.globals,
    };
    match failure {
        None => roster.enter(id, &state.registry),
        Some(cause) => {
            roster.fail(id);
            cx.report(step, cause).await;
        }
    }
}

fn check_dependencies(state: &State, home: WorldId, id: SubsystemId) -> Result<()> {
    let is_down = |&&needed: &&SubsystemId| state.roster(state.home(needed, home)).status(needed) != Status::Running;
    if let Some(&needed) = state.registry.get(id)?.needs.iter().find(is_down) {
        let (name, needed) = (state.registry.name(id), state.registry.name(needed));
        refuse!(HostFailed, "`{name}` cannot start, since `{needed}` is not running");
    }
    Ok(())
}

/// Stops a subsystem in one world, or among the globals.
pub(super) async fn stop(cx: &mut Context, home: WorldId, id: SubsystemId) {
    if id == SubsystemId::WORLD_MANAGER || cx.roster(home).status(id) != Status::Running {
        return cx.roster_mut(home).leave(id);
    }
    let step = Step { subsystem: id, ..cx.step(StepKind::Deinitialize, home) };
    let failure = cx.give(step).await.failure;
    cx.roster_mut(home).leave(id);
    cx.worlds.find_mut(home).into_iter().for_each(self_test::clear_baseline);
    if let Some(cause) = failure {
        cx.report(step, cause).await;
    }
}

/// Stops every subsystem of a world, or every global one, in reverse start order.
pub(super) async fn stop_all(cx: &mut Context, home: WorldId) {
    while let Some(last) = cx.roster_mut(home).forget_failures().last().map(|instance| instance.id) {
        stop(cx, home, last).await;
    }
}

/// Stops a subsystem everywhere, and forgets it.
pub(super) async fn remove(cx: &mut Context, id: SubsystemId) {
    let worlds: Vec<_> = cx.worlds.from(WorldId::NONE).rev().map(|world| world.id).collect();
    for home in worlds.into_iter().chain([WorldId::NONE]) {
        stop(cx, home, id).await;
    }
    cx.registry.forget(id);
    cx.share_subscriptions();
}

pub(super) async fn destroy_world(cx: &mut Context, id: WorldId) {
    replays::end(cx, id, String::new()).await;
    modes::change(cx, id, None).await;
    stop_all(cx, id).await;
    queue_deferred(cx, id);
    let step = cx.step(StepKind::WorldDestroyed, id);
    cx.worlds.remove(id);
    cx.give(step).await;
}
