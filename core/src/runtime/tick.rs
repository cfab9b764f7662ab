//! A tick. [`stages`] has its order.

use super::coroutine::Context;
use super::world::{MOST_EVENTS, Run};
use super::{Step, StepKind, WorldId, lifecycle, replays, rewinding, self_test};
use crate::base::Result;
use crate::error;
use crate::time::Unit;

/// What a tick does to the game, in order. Returns its hash, if it is hashed.
///
/// A line with `.await` gives steps to the host. To add a stage that needs no host code, add a plain call here:
/// replays and the self-test then cover it.
pub(super) async fn stages(cx: &mut Context, id: WorldId) -> Result<Option<u64>> {
    commands(cx, id).await?;
    let tick = cx.worlds[id].move_clock()?;
    cx.worlds[id].run_rules(tick)?;
    for unit in tick.boundaries {
        cx.broadcast(Step::new(calendar_step(unit), id)).await;
    }
    cx.broadcast(Step::new(StepKind::Tick, id)).await;
    events(cx, id).await;
    Ok(hash(cx, id, tick.number).await)
}

/// Runs the tick that is due, and tells the host how it ended.
pub(super) async fn run(cx: &mut Context, id: WorldId) {
    if cx.worlds[id].history.is_on() && cx.worlds[id].wants_checkpoint() {
        rewinding::take_checkpoint(cx, id).await;
    }
    cx.worlds[id].open_tick(false);
    // Queued now, so that they are served after this tick, just as if its commands had not been applied in a pause.
    lifecycle::queue_deferred(cx, id);
    let mut findings = Vec::new();
    let ran = match cx.worlds[id].is_self_testing() {
        true => self_test::run_twice(cx, id, &mut findings).await,
        false => stages(cx, id).await,
    };
    let world = &mut cx.worlds[id];
    world.close_tick(ran.is_ok());
    cx.log(id).await;
    let world = &mut cx.worlds[id];
    let hash = match ran {
        Ok(hash) => hash.unwrap_or(0),
        Err(cause) => return cx.report_missing(StepKind::TickEnded, id, cause).await,
    };
    findings.extend(replays::record_or_verify_tick(world).err());
    let ended = Step { hash, ..cx.step(StepKind::TickEnded, id) };
    if !findings.is_empty() {
        cx.worlds[id].first_desync.get_or_insert(ended.tick);
    }
    cx.give(ended).await;
    for finding in findings {
        cx.report(ended, finding).await;
    }
    if !cx.worlds[id].starting.is_empty() {
        lifecycle::start_requested(cx, id).await;
    }
    replays::finish_if_played(cx, id).await;
}

/// Applies the commands that wait for the next tick, without running it.
pub(super) async fn apply_early(cx: &mut Context, id: WorldId) {
    let had_baseline = self_test::check_between_ticks(cx, id).await;
    cx.worlds[id].open_tick(true);
    let applied = commands(cx, id).await;
    cx.worlds[id].leave_tick();
    if let Err(cause) = applied {
        cx.report_missing(StepKind::Command, id, cause).await;
    }
    if had_baseline {
        self_test::set_baseline(cx, id).await;
    }
}

/// Removes expired modifiers, and then applies the actions and the host's own commands.
async fn commands(cx: &mut Context, id: WorldId) -> Result<()> {
    cx.worlds[id].begin_rules()?;
    for index in 0.. {
        let state = &mut **cx;
        let world = &mut state.worlds[id];
        // After each command, so that the order of events is the same however a pause splits the commands.
        world.collect_events();
        if index == world.commands.batch.len() {
            break;
        } else if world.apply_action(index)? {
            continue;
        }
        let command = &world.commands.batch[index];
        let step = Step {
            tick: command.stamp.tick,
            id: command.kind,
            subject: command.stamp.player,
            sequence: command.stamp.sequence,
            early: command.early,
            ..Step::new(StepKind::Command, id)
        };
        if world.roster.wanting(StepKind::Command).next().is_some() {
            state.attached.extend_from_slice(&command.bytes);
            cx.broadcast(step).await;
        } else {
            let player = step.subject;
            let lost = error!(NotFound, "player {player}'s command is lost: no running subsystem wants Command steps");
            cx.report_missing(StepKind::Command, id, lost).await;
        }
    }
    Ok(())
}

/// Gives the subscribers each event, including those that they raise meanwhile.
async fn events(cx: &mut Context, id: WorldId) {
    loop {
        let state = &mut **cx;
        let world = &mut state.worlds[id];
        if world.subscriber_events.len() == 0 {
            world.collect_events();
        }
        let Some(front) = world.subscriber_events.front() else { break };
        let (event, step) = (front.event, Step::new(StepKind::Event, id));
        state.attached.extend_from_slice(front.payload);
        world.subscriber_events.pop();
        let step = Step { id: event.kind.0, subject: event.subject, before: event.before, after: event.after, ..step };
        cx.broadcast(step).await;
    }
    let subscriber_events = &mut cx.worlds[id].subscriber_events;
    subscriber_events.compact();
    let lost = std::mem::take(&mut subscriber_events.dropped);
    if lost > 0 {
        let why = format!("a part's queue was full, or the tick passed {MOST_EVENTS}");
        cx.report_missing(StepKind::Event, id, error!(LimitExceeded, "subscribers missed {lost} events: {why}")).await;
    }
}

async fn hash(cx: &mut Context, id: WorldId, tick: u64) -> Option<u64> {
    let world = &cx.worlds[id];
    if !tick.is_multiple_of(world.hash_interval.into()) && world.replay_state.mark().is_none() && world.run == Run::Only
    {
        return None;
    }
    cx.broadcast(Step::new(StepKind::Hash, id)).await;
    Some(cx.worlds[id].take_hash(tick))
}

fn calendar_step(unit: Unit) -> StepKind {
    [StepKind::Hour, StepKind::Day, StepKind::Week, StepKind::Month, StepKind::Year][unit as usize]
}
