//! The self-test, which finds on one machine what would be a desync between two.
//!
//! It runs each tick, rewinds and runs it again. It also watches for writes between ticks, and for state that a
//! subsystem saves and does not hash.

use std::collections::BTreeSet;

use super::coroutine::Context;
use super::roster::Instance;
use super::world::{Run, World, WriteScope};
use super::{Step, StepKind, SubsystemId, WorldId, loading, saving, tick};
use crate::base::codec::Snapshot;
use crate::base::{Error, Result};
use crate::error;
use crate::save::diff_states;

/// What the self-test keeps from tick to tick.
#[derive(Default)]
pub(super) struct SelfTest {
    /// The baseline: the hashed state after the last tick, early command or load. There is none during set-up.
    baseline: Option<Vec<u8>>,
    /// The subsystems whose unhashed state has been reported. Once is enough, since every tick would say the same.
    reported: BTreeSet<SubsystemId>,
}

/// Runs the open tick twice, and adds what is wrong with it to `findings`.
pub(super) async fn run_twice(cx: &mut Context, id: WorldId, findings: &mut Vec<Error>) -> Result<Option<u64>> {
    findings.extend(write_between_ticks(cx, id).await);
    let mut start = Snapshot::default();
    if let Err(cause) = saving::capture(cx, id, &mut start).await {
        cx.report_missing(StepKind::TickEnded, id, cause.within("the self-test passes this tick over")).await;
        return tick::stages(cx, id).await;
    }
    let before = cx.worlds[id].roster.running.clone();

    cx.worlds[id].set_run(Run::First);
    tick::stages(cx, id).await?;
    let first = outcome(cx, id).await;

    cx.worlds[id].set_run(Run::Second);
    loading::rewind(cx, id, &start)
        .await
        .map_err(|cause| cause.within("the self-test could not rewind, so the world is stopped"))?;
    let hash = tick::stages(cx, id).await?;
    let second = outcome(cx, id).await;

    let world = &mut cx.worlds[id];
    let tick = world.now();
    let Some(test) = &mut world.self_test else { return Ok(hash) };
    if let Some(place) = difference(&first.hashed, &second.hashed) {
        findings.push(error!(Desync, "tick {tick} came out otherwise when run again, first at {place}"));
    } else {
        let unhashed = second.subsystems.iter().filter(|now| {
            let earlier = before.iter().chain(&first.subsystems).filter(|then| then.id == now.id);
            earlier.into_iter().any(|then| then.state != now.state && then.contribution == now.contribution)
        });
        findings.extend(unhashed.filter(|one| test.reported.insert(one.id)).map(|Instance { name, .. }| {
            error!(Desync, "`{name}` saves state that it does not hash: tick {tick} changed only its Save bytes")
        }));
    }
    test.baseline = Some(second.hashed);
    Ok(hash)
}

/// Reports a write since the last tick, ahead of something that may change the world. Returns whether there
/// was a baseline.
pub(super) async fn check_between_ticks(cx: &mut Context, id: WorldId) -> bool {
    let had_baseline = cx.worlds[id].self_test.as_ref().is_some_and(|test| test.baseline.is_some());
    if had_baseline && let Some(finding) = write_between_ticks(cx, id).await {
        let world = &mut cx.worlds[id];
        world.first_desync = world.first_desync.or(Some(world.now() + 1));
        cx.report_missing(StepKind::TickEnded, id, finding).await;
    }
    had_baseline
}

/// Records the present state, which the next tick must start from.
pub(super) async fn set_baseline(cx: &mut Context, id: WorldId) {
    if cx.worlds[id].is_self_testing() {
        cx.broadcast(Step::new(StepKind::Hash, id)).await;
        let world = &mut cx.worlds[id];
        let now = world.write(WriteScope::Hashed);
        world.self_test.iter_mut().for_each(|test| test.baseline = Some(now.clone()));
    }
}

/// Allows writes until the next tick, since a subsystem that starts or stops may change the world.
pub(super) fn clear_baseline(world: &mut World) {
    world.self_test.iter_mut().for_each(|test| test.baseline = None);
}

async fn write_between_ticks(cx: &mut Context, id: WorldId) -> Option<Error> {
    cx.broadcast(Step::new(StepKind::Hash, id)).await;
    let world = &mut cx.worlds[id];
    let baseline = world.self_test.as_mut()?.baseline.take()?;
    let (place, tick) = (difference(&baseline, &world.write(WriteScope::Hashed))?, world.clock().read().tick());
    Some(error!(Desync, "the world was written between ticks {tick} and {}, by no command, first at {place}", tick + 1))
}

/// The world at the end of one run.
struct Outcome {
    hashed: Vec<u8>,
    /// Empty if one of them failed to save.
    subsystems: Vec<Instance>,
}

async fn outcome(cx: &mut Context, id: WorldId) -> Outcome {
    let hashed = cx.worlds[id].write(WriteScope::Hashed);
    let saved = cx.try_broadcast(Step::new(StepKind::Save, id)).await;
    Outcome { hashed, subsystems: saved.map(|()| cx.worlds[id].roster.running.clone()).unwrap_or_default() }
}

fn difference(left: &[u8], right: &[u8]) -> Option<String> {
    (left != right).then(|| diff_states(left, right).ok()?.map(|place| place.to_string()))?
}
