//! A tick. [`stages`] has its order.

use super::coroutine::Context;
use super::world::{MOST_EVENTS, Run};
use super::{Step, StepKind, WorldId, lifecycle, replays, rewinding, self_test};
use crate::base::Result;
use crate::error;
use crate::time::Unit;

/// What a tick does to the game, in order. Returns its hash, if it is hashed.
///
/// A line with `.await` gives steps to the host. A stage of the core's own is a plain call at its place in the list,
/// and is then replayed and self-tested like the rest.
pub(super) async fn stages(cx: &mut Context, id: WorldId) -> Result<Option<u64>> {
    commands(cx, id).await?;
    let tick = cx.worlds[id].move_clock()?;
    cx.worlds[id].run_rules(tick)?;
    for unit in tick.boundaries {
        cx.round(Step::new(calendar_step(unit), id)).await;
    }
    cx.round(Step::new(StepKind::Tick, id)).await;
    events(cx, id).await;
    Ok(hash(cx, id, tick.number).await)
}

/// Runs the tick that is due, and tells the host how it ended.
pub(super) async fn run(cx: &mut Context, id: WorldId) {
    if cx.worlds[id].history.is_on() && cx.worlds[id].wants_checkpoint() {
        rewinding::take_checkpoint(cx, id).await;
    }
    cx.worlds[id].open_tick(false);
    // What its commands asked for in a pause waits for the end of the tick, as it would have without one.
    lifecycle::release_held(cx, id);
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
    findings.extend(replays::follow_tick(world).err());
    let ended = Step { hash, ..cx.step(StepKind::TickEnded, id) };
    if !findings.is_empty() {
        cx.worlds[id].first_desync.get_or_insert(ended.tick);
    }
    cx.give(ended).await;
    for finding in findings {
        cx.report(ended, finding).await;
    }
    if !cx.worlds[id].starting.is_empty() {
        lifecycle::start_asked_for(cx, id).await;
    }
    replays::finish_if_played(cx, id).await;
}

/// Applies the commands that wait for the next tick, without running it.
pub(super) async fn apply_early(cx: &mut Context, id: WorldId) {
    let watched = self_test::check_between_ticks(cx, id).await;
    cx.worlds[id].open_tick(true);
    let applied = commands(cx, id).await;
    cx.worlds[id].leave_tick();
    if let Err(cause) = applied {
        cx.report_missing(StepKind::Command, id, cause).await;
    }
    if watched {
        self_test::remember(cx, id).await;
    }
}

/// Lets modifiers lapse, and then applies the actions and the host's own commands.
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
            cx.round(step).await;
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
        if world.unheard.len() == 0 {
            world.collect_events();
        }
        let Some(front) = world.unheard.front() else { break };
        let (event, step) = (front.event, Step::new(StepKind::Event, id));
        state.attached.extend_from_slice(front.payload);
        world.unheard.pop();
        let step = Step { id: event.kind.0, subject: event.subject, before: event.before, after: event.after, ..step };
        cx.round(step).await;
    }
    let unheard = &mut cx.worlds[id].unheard;
    unheard.compact();
    let lost = std::mem::take(&mut unheard.dropped);
    if lost > 0 {
        let why = format!("a part's queue was full, or the tick passed {MOST_EVENTS}");
        cx.report_missing(StepKind::Event, id, error!(LimitExceeded, "subscribers missed {lost} events: {why}")).await;
    }
}

async fn hash(cx: &mut Context, id: WorldId, tick: u64) -> Option<u64> {
    let world = &cx.worlds[id];
    if !tick.is_multiple_of(world.hash_interval.into()) && world.tape.mark().is_none() && world.run == Run::Only {
        return None;
    }
    cx.round(Step::new(StepKind::Hash, id)).await;
    Some(cx.worlds[id].take_hash(tick))
}

fn calendar_step(unit: Unit) -> StepKind {
    [StepKind::Hour, StepKind::Day, StepKind::Week, StepKind::Month, StepKind::Year][unit as usize]
}
