//! The runtime's main loop: requests, then ticks, then the phase.

use super::coroutine::Context;
use super::state::State;
use super::{Phase, Step, StepKind, WorldId, driver, requests, tick};
use crate::base::Result;
use crate::time::Clock;

/// What is left of an open pass. It is kept in the state, and not in a procedure, so that an abort can drop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plan {
    /// Add `more` ticks to one world's clock, and run all that are due.
    Ticks { world: WorldId, more: u64 },
    /// Run the ticks of each world from `world` on, and then the phase. `fed` is set once `world` has had `elapsed`.
    Phase { phase: Phase, elapsed: u64, world: WorldId, fed: bool },
    /// The phase's steps are being broadcast.
    PhaseSteps,
}

/// Does all the work that the host pulls. The top of the loop is the safe point.
pub(super) async fn main_loop(cx: &mut Context) {
    loop {
        if let Some(request) = cx.requests.pop() {
            requests::serve(cx, request).await;
            continue;
        }
        match cx.plan.take() {
            Some(Plan::Ticks { world, more }) => run_requested_tick(cx, world, more).await,
            Some(Plan::Phase { phase, elapsed, world, fed }) => match cx.worlds.next_ticking(world, phase) {
                Some(id) if cx.worlds[id].side().is_some() => {
                    let order = driver::next_order(&mut cx.worlds[id], (id != world || !fed).then_some(elapsed));
                    let fed = order.is_some();
                    cx.plan = Some(Plan::Phase { phase, elapsed, world: if fed { id } else { id.next() }, fed });
                    if let Some(order) = order {
                        driver::run_order(cx, id, order).await;
                    }
                }
                Some(id) => {
                    let time = (id != world || !fed).then_some(elapsed);
                    let due = is_due(cx, id, |clock| Ok(time.into_iter().for_each(|time| _ = clock.feed(time))));
                    let fed = due == Ok(true);
                    cx.plan = Some(Plan::Phase { phase, elapsed, world: if fed { id } else { id.next() }, fed });
                    run_if_due(cx, id, due).await;
                }
                None => phase_steps(cx, phase, elapsed).await,
            },
            Some(Plan::PhaseSteps) | None => cx.suspend().await,
        }
    }
}

async fn run_requested_tick(cx: &mut Context, id: WorldId, more: u64) {
    let Some(world) = cx.worlds.find(id) else { return };
    let due = world.check_not_torn().and_then(|()| is_due(cx, id, |clock| clock.advance(more)));
    if due.is_ok() && cx.worlds[id].side().is_some() {
        let Some(order) = driver::next_order(&mut cx.worlds[id], None) else { return };
        cx.plan = Some(Plan::Ticks { world: id, more: 0 });
        return driver::run_order(cx, id, order).await;
    }
    cx.plan = (due == Ok(true)).then_some(Plan::Ticks { world: id, more: 0 });
    run_if_due(cx, id, due).await;
}

/// Whether a tick is due after `give` has added time or ticks to the clock.
fn is_due(state: &State, id: WorldId, give: impl FnOnce(&mut Clock) -> Result<()>) -> Result<bool> {
    let mut clock = state.worlds[id].clock().write()?;
    give(&mut clock)?;
    Ok(clock.due() > 0)
}

async fn run_if_due(cx: &mut Context, id: WorldId, due: Result<bool>) {
    match due {
        Ok(true) => tick::run(cx, id).await,
        Ok(false) => {}
        Err(cause) => cx.report_missing(StepKind::TickEnded, id, cause).await,
    }
}

/// Gives a phase to the global subsystems, and then to those of each active world.
async fn phase_steps(cx: &mut Context, phase: Phase, elapsed: u64) {
    cx.plan = Some(Plan::PhaseSteps);
    let mut next = Some(WorldId::NONE);
    while let Some(id) = next {
        if let Some(world) = cx.worlds.find(id).filter(|_| phase == Phase::OnUpdate) {
            world.begin_frame();
        }
        cx.log(id).await;
        next = cx.worlds.from(id.next()).find(|world| world.active).map(|world| world.id);
        cx.broadcast(Step { elapsed, ..Step::new(phase.step(), id) }).await;
        if cx.plan != Some(Plan::PhaseSteps) {
            return;
        }
    }
    cx.plan = None;
}

/// Drops the plan after an abort. The clocks still get their time and ticks, so none is lost.
pub(super) fn drop_plan(state: &mut State) -> Result<()> {
    match state.plan.take() {
        Some(Plan::Ticks { world, more }) => {
            state.worlds.find(world).map_or(Ok(()), |world| world.clock().write()?.advance(more))
        }
        Some(Plan::Phase { phase, elapsed, world, fed }) => {
            let unfed = state.worlds.from(if fed { world.next() } else { world });
            unfed.filter(|world| world.ticks_in(phase)).try_for_each(|world| {
                world.clock().write()?.feed(elapsed);
                Ok(())
            })
        }
        Some(Plan::PhaseSteps) | None => Ok(()),
    }
}
