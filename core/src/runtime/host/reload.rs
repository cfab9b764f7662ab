//! Giving a live world another knowledge.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Runtime;
use crate::base::codec::Snapshot;
use crate::base::{Diagnostics, Result};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::rules::{Engine, Reloaded};
use crate::runtime::loading::refuse_losses;
use crate::runtime::replays::{self, ReplayState};
use crate::runtime::{Phase, World, WorldId, self_test};
use crate::table::Reloading;

impl Runtime {
    /// Moves a world to another knowledge, at once and whole or not at all. Beings, terrains, countries and machines
    /// follow their names, in the parts, the snapshots and what set-up wrote. What is in use and gone is a loss, and
    /// refuses the call unless it is accepted.
    pub fn reload(
        &mut self,
        id: WorldId,
        knowledge: &Arc<Knowledge>,
        accept_losses: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let (mut snapshots, mut rules) = (Vec::new(), None);
        let world = self.world_to_reload(id)?;
        world.store().reload(knowledge, diagnostics, |reloading| {
            let losses = plan(world, knowledge, reloading, &mut snapshots, &mut rules)?;
            refuse_losses("the world uses what the new knowledge lacks", &losses, accept_losses).map(|()| true)
        })?;
        let world = self.world_mut(id)?;
        snapshots.into_iter().for_each(|(number, state)| world.snapshots.replace(number, state));
        world.carry_events_to(knowledge);
        world.knowledge = Some(Arc::clone(knowledge));
        replays::replace(world, ReplayState::Off);
        self_test::clear_baseline(world);
        let (old, time, seed) = (world.rules.take().map(|old| *old), world.rules_time(), world.random().state()[0]);
        let finished = rules.map(|rules| rules.finish(old, world.store(), &time, seed)).transpose();
        world.rules = finished.inspect_err(|cause| world.torn = Some(cause.clone()))?.flatten().map(Box::new);
        world.collect_from_rules();
        world.restart_history();
        world.start_rules()
    }

    /// What [`reload`](Self::reload) would lose. Nothing changes, and whatever else would refuse that refuses this.
    pub fn reload_losses(&self, id: WorldId, knowledge: &Arc<Knowledge>) -> Result<Vec<String>> {
        let (world, mut losses) = (self.world_to_reload(id)?, Vec::new());
        world.store().reload(knowledge, &mut Diagnostics::default(), |reloading| {
            losses = plan(world, knowledge, reloading, &mut Vec::new(), &mut None)?;
            Ok(false)
        })?;
        Ok(losses)
    }

    /// Refuses while anything outside the world's parts and snapshots holds the ids of its beings.
    fn world_to_reload(&self, id: WorldId) -> Result<&World> {
        let (world, step) = (self.world(id)?, self.state.current.as_ref().map(|current| current.step.kind));
        if step.is_some_and(|kind| Phase::from_step(kind).is_none()) || self.state.requests.will_load(id) {
            refuse!(Busy, "a world takes another knowledge between passes or in a phase, and while no load waits");
        } else if world.side().is_some() {
            refuse!(WrongState, "all peers of a match have one knowledge; leave the match first");
        } else if world.replay_state.mark().is_some() {
            refuse!(WrongState, "a replay holds one knowledge only; end the recording or the playing first");
        }
        world.check_not_torn().map(|()| world)
    }
}

/// Works out what becomes of the rules' tables and of each snapshot, and returns all the losses.
fn plan(
    world: &World,
    knowledge: &Arc<Knowledge>,
    reloading: &mut Reloading<'_>,
    reloaded: &mut Vec<(u32, Option<Snapshot>)>,
    rules: &mut Option<Reloaded>,
) -> Result<Vec<String>> {
    let rules = rules.insert(Engine::plan_reload(
        world.rules.as_deref(),
        knowledge,
        &mut reloading.next,
        &mut reloading.losses,
    )?);
    for (number, snapshot) in world.snapshots.iter() {
        if !rules.keeps_snapshots {
            reloading.losses.missing("snapshot of other tables, in slot", &number.to_string());
            reloaded.push((number, None));
            continue;
        }
        let snapshot = reloading.snapshot(snapshot)?;
        if snapshot.is_none() {
            reloading.losses.missing("snapshot of a part that has ended, in slot", &number.to_string());
        }
        reloaded.push((number, snapshot));
    }
    let mut seen = BTreeSet::new();
    Ok(reloading.losses.0.iter().filter(|&loss| seen.insert(loss)).cloned().collect())
}
