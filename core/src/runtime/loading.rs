//! Loading a state into a world: from a file, from a snapshot, or for the self-test's second run.
//!
//! Each starts the subsystems that the state had running, stops those that it had not, swaps the state in and gives
//! the `Load` steps. A file is also checked first, and has a backup to go back to. A world that is left half way is
//! *torn*, and stands still until a load or a restore succeeds.

use std::collections::BTreeSet;

use super::coroutine::Context;
use super::replays::{self, ReplayState};
use super::roster::Instance;
use super::state::State;
use super::world::{Commands, World};
use super::{Registry, Step, StepKind, SubsystemId, WorldId, driver, lifecycle, modes, saving, self_test};
use crate::base::codec::{Losses, Snapshot, StateReader};
use crate::base::events::EventKind;
use crate::base::{Error, Result, names};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::rules::Patch;
use crate::save::{FileKind, Mark, Replay, SaveFile};

/// How many losses a refusal spells out.
const LISTED_LOSSES: usize = 20;

/// A file whose checksums hold, ready to be loaded.
#[derive(Debug, PartialEq)]
pub(super) struct Load {
    state: Vec<u8>,
    pacing: Vec<u8>,
    replay: Option<Replay>,
    /// The beings that are gone.
    losses: Losses,
    accept_losses: bool,
    /// What the rules must do after the load, if the file was made with other rules.
    patch: Option<Patch>,
    /// Whether waiting events name beings by the ids of other data.
    has_stale_events: bool,
    /// In a match: the host's file, and the hash that loading it must give.
    pub expected: Option<driver::Captured>,
}

impl Load {
    pub fn new(world: &World, file: &SaveFile<'_>, accept_losses: bool) -> Result<Self> {
        let (header, knowledge) = (&file.header, world.knowledge().map(|known| &**known));
        let (calendar, mut losses) = (world.clock().read().calendar().clone(), Losses::default());
        let state = file.state_for(knowledge, &calendar, &mut losses)?;
        let translated =
            world.rules.as_ref().map(|rules| rules.translate(world.store(), &state, &mut losses)).transpose()?;
        let (state, patch) = translated.map_or((state, None), |(state, patch)| (state, Some(patch)));
        if StateReader::new(&state).group("clock")?.value::<u64>("tick")? != header.tick {
            refuse!(Corrupt, "the {}'s header and clock disagree", header.kind.name());
        }
        let replay = (header.kind == FileKind::Replay).then(|| file.replay()).transpose()?;
        if let Some(replay) = &replay {
            let last_tick = header.tick.saturating_add(replay.end().ticks as u64);
            Commands::default().read(StateReader::new(&replay.waiting), last_tick)?;
        }
        let has_stale_events = patch.is_some()
            && header.gameplay_hash.is_some()
            && World::has_events_with_beings(StateReader::new(&state))?
            && header.gameplay_hash != knowledge.map(Knowledge::gameplay_hash);
        if has_stale_events {
            losses.0.push("the beings of the events that wait for subsystems".into());
        }
        let pacing = header.pacing.clone();
        Ok(Self { state, pacing, replay, losses, accept_losses, patch, has_stale_events, expected: None })
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Tries the file on copies of the world's parts. Once the subsystems that it needs have been `started`, one that
    /// is not running is a loss too.
    pub fn check(&self, world: &World, registry: &Registry, started: bool) -> Result<Losses> {
        let (state, mut losses) = (StateReader::new(&self.state), self.losses.clone());
        world.clock().read().clone().read_pacing(StateReader::new(&self.pacing))?;
        let will_start =
            |name: &str| !started && registry.startable(name).is_some() && world.roster.named(name).is_none();
        world.check_state(state, &mut losses, will_start)?;
        for (name, has_state) in saved_subsystems(state)? {
            let registered = registry.startable(name).and_then(|id| registry.get(id).ok());
            let fits = registered.is_some_and(|found| !has_state || found.options.steps.has(StepKind::Save));
            if !fits || (started && world.roster.named(name).is_none()) {
                losses.missing("subsystem", name);
            }
        }
        for system in world.roster.wanting(StepKind::Save).filter(|system| !system.on_demand) {
            if !saved_subsystems(state)?.any(|(name, _)| names::same(name, &system.name)) {
                losses.added("subsystem", &system.name);
            }
        }
        let mut seen = BTreeSet::new();
        losses.0.retain(|loss| seen.insert(loss.clone()));
        // Leave Keel's own columns and tables out of the additions, and the columns of a table that is new itself.
        let is_new = |added: &str| {
            added.rsplit_once(" in ").is_some_and(|(_, table)| self.losses.1.contains(&format!("table {table}")))
        };
        losses.1.retain(|added| self.patch.is_none() || !(added.contains("`$") || is_new(added)));
        refuse_losses("the file names what the game no longer has", &losses.0, self.accept_losses)?;
        Ok(losses)
    }

    /// Refuses a file that does not fit, unless a subsystem may yet start and adopt the parts that seem to be missing.
    pub fn check_early(&self, state: &State, id: WorldId) -> Result<()> {
        use StepKind::{Deinitialize, Failed, Initialize, Load, Save};
        let (world, step) = (&state.worlds[id], state.current.as_ref().map(|current| current.step.kind));
        let settled = state.requests.is_empty()
            && (step.is_none() || world.starting.is_empty())
            && !matches!(step, Some(Initialize | Deinitialize | Save | Load | Failed))
            && to_start(state, id, StateReader::new(&self.state))?.is_empty();
        if settled { self.check(world, &state.registry, false).map(drop) } else { Ok(()) }
    }
}

/// Refuses with a sentence that begins with `cause`, unless there is no loss or they are `accepted`.
pub(super) fn refuse_losses(cause: &str, losses: &[String], accepted: bool) -> Result<()> {
    if !losses.is_empty() && !accepted {
        let (listed, rest) = losses.split_at(losses.len().min(LISTED_LOSSES));
        let rest = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        refuse!(MissingContent, "{cause}: {}{rest}", listed.join(", "));
    }
    Ok(())
}

/// Loads a save, or the start of a replay.
pub(super) async fn load(cx: &mut Context, id: WorldId, load: Load) -> Result<()> {
    let loaded = load_file_or_undo(cx, id, &load).await;
    drop(load.state);
    let world = &mut cx.worlds[id];
    world.end_unneeded_parts();
    world.publish_to_views();
    let losses = loaded?;

    (world.first_desync, world.torn) = (None, None);
    if load.has_stale_events {
        world.forget_beings_of_events();
    }
    world.restart_history();
    if load.replay.is_none() {
        world.clock().write()?.read_pacing(StateReader::new(&load.pacing))?;
    }
    let replay_state =
        load.replay.map_or(ReplayState::Off, |replay| ReplayState::Playing(Box::new(replay), Mark::default()));
    let old_replay = replays::replace(world, replay_state);
    driver::note_replaced(world);
    world.announce(EventKind::GAME_LOADED, 0, losses.0.len() as i64);
    replays::deliver_recording(cx, id, &old_replay, String::new()).await;
    modes::reconcile_players(cx, id).await;
    cx.attached.extend_from_slice(losses.lines().as_bytes());
    cx.notify(StepKind::Loaded, id, 0).await;
    after_load(cx, id).await;
    Ok(())
}

/// Rolls a world back to a snapshot.
pub(super) async fn restore(cx: &mut Context, id: WorldId, number: u32) -> Result<()> {
    let world = &mut cx.worlds[id];
    let mark = world.snapshots.taken(number)?.mark;
    if mark.is_none() && world.replay_state.mark().is_some() {
        replays::end(cx, id, String::new()).await;
    }
    replays::note_waiting_commands(&mut cx.worlds[id]);
    let state = std::mem::take(&mut cx.worlds[id].snapshots.taken(number)?.state);
    let loaded = load_snapshot(cx, id, &state, false).await;
    let world = &mut cx.worlds[id];
    world.snapshots.taken(number)?.state = state;
    world.end_unneeded_parts();
    world.publish_to_views();
    loaded.map_err(|cause| cause.within("the restore is incomplete, so the world is stopped"))?;

    mark.into_iter().for_each(|mark| replays::seek(world, mark));
    driver::note_replaced(world);
    world.announce(EventKind::GAME_RESTORED, number, 0);
    modes::reconcile_players(cx, id).await;
    cx.notify(StepKind::Restored, id, number).await;
    after_load(cx, id).await;
    Ok(())
}

/// Goes back to the start of the open tick, for the self-test. The waiting commands stay, since other threads may
/// have submitted some meanwhile.
pub(super) async fn rewind(cx: &mut Context, id: WorldId, state: &Snapshot) -> Result<()> {
    load_snapshot(cx, id, state, true).await?;
    cx.worlds[id].end_unneeded_parts();
    cx.notify(StepKind::Restored, id, 0).await;
    Ok(())
}

/// The work after the `Loaded` or `Restored` notice.
pub(super) async fn after_load(cx: &mut Context, id: WorldId) {
    let world = &cx.worlds[id];
    if world.deferred.first().is_some_and(|&(tick, _)| tick != world.now() + 1) {
        // The tick that they were waiting for is no longer the next.
        lifecycle::queue_deferred(cx, id);
    }
    self_test::set_baseline(cx, id).await;
    replays::finish_if_played(cx, id).await;
}

async fn load_file_or_undo(cx: &mut Context, id: WorldId, load: &Load) -> Result<Losses> {
    // A torn world has nothing worth going back to.
    let mut backup = cx.worlds[id].torn.is_none().then(Snapshot::default);
    if let Some(backup) = &mut backup {
        let captured = saving::capture(cx, id, backup).await;
        captured.map_err(|cause| cause.within("nothing was loaded, since no backup could be taken"))?;
    }
    replays::note_waiting_commands(&mut cx.worlds[id]);
    cx.worlds[id].store().unsettle();

    let mut touched = false;
    let loaded = load_file(cx, id, load, &mut touched).await.map_err(|cause| cause.within("nothing was loaded"));
    if let (Err(cause), Some(backup), true) = (&loaded, &backup, touched)
        && let Err(second) = load_snapshot(cx, id, backup, false).await
    {
        let message = format!("{cause}; and going back failed too, so the world is stopped: {second}");
        return Err(Error::new(cause.kind(), message));
    }
    loaded
}

/// `touched` is set once the world has changed, so that a failure needs the backup.
async fn load_file(cx: &mut Context, id: WorldId, load: &Load, touched: &mut bool) -> Result<Losses> {
    let state = StateReader::new(&load.state);
    let wanted = to_start(cx, id, state)?;
    *touched = !wanted.is_empty();
    lifecycle::start(cx, id, &wanted).await;
    *touched |= cx.worlds[id].bring_back_parts(state)?;
    let losses = load.check(&cx.worlds[id], &cx.registry, true)?;
    *touched = true;
    apply_state(cx, id, state, false).await?;
    load.patch.iter().try_for_each(|patch| cx.worlds[id].patch_rules(patch))?;
    if let Some(hosts) = &load.expected {
        driver::check_loaded(cx, id, hosts).await?;
    }
    Ok(losses)
}

/// Loads one of the world's own snapshots. It takes no backup, so a failure leaves the world torn.
pub(super) async fn load_snapshot(
    cx: &mut Context,
    id: WorldId,
    snapshot: &Snapshot,
    keep_commands: bool,
) -> Result<()> {
    let state = snapshot.reader();
    let loaded = async {
        let wanted = to_start(cx, id, state)?;
        if !wanted.is_empty() {
            lifecycle::start(cx, id, &wanted).await;
            if let Some(&stopped) = to_start(cx, id, state)?.first() {
                refuse!(HostFailed, "`{}` did not start again", cx.registry.name(stopped));
            }
        }
        cx.worlds[id].bring_back_parts(state)?;
        apply_state(cx, id, state, keep_commands).await
    };
    let failure = loaded.await.err();
    cx.worlds[id].torn.clone_from(&failure);
    cx.worlds[id].roll_history_back(snapshot.tag);
    failure.map_or(Ok(()), Err)
}

async fn apply_state(cx: &mut Context, id: WorldId, state: StateReader<'_>, keep_commands: bool) -> Result<()> {
    for subsystem in to_stop(cx, id, state)? {
        lifecycle::stop(cx, id, subsystem).await;
        cx.worlds[id].end_parts_of(subsystem);
    }
    cx.worlds[id].read(state, keep_commands)?;
    cx.try_broadcast(Step::new(StepKind::Load, id)).await
}

/// The subsystems that run in a saved state and not in the world.
fn to_start(runtime: &State, id: WorldId, state: StateReader<'_>) -> Result<Vec<SubsystemId>> {
    let stopped = saved_subsystems(state)?.filter(|(name, _)| runtime.roster(id).named(name).is_none());
    let unique: BTreeSet<_> = stopped.filter_map(|(name, _)| runtime.registry.startable(name)).collect();
    Ok(unique.into_iter().collect())
}

/// The on-demand subsystems that do not run in a saved state and that no other needs, in stop order.
fn to_stop(runtime: &State, id: WorldId, state: StateReader<'_>) -> Result<Vec<SubsystemId>> {
    let (running, saved) = (&runtime.roster(id).running, saved_subsystems(state)?);
    let is_extra = |one: &Instance| one.on_demand && !saved.clone().any(|(name, _)| names::same(name, &one.name));
    if !running.iter().any(is_extra) {
        return Ok(Vec::new());
    }
    let kept = runtime.registry.with_dependencies(running.iter().filter(|one| !is_extra(one)).map(|one| one.id));
    Ok(running.iter().rev().map(|one| one.id).filter(|id| !kept.contains(id)).collect())
}

/// The subsystems that run in a saved state, each with whether it saved bytes. A name may come twice.
fn saved_subsystems(state: StateReader<'_>) -> Result<impl Iterator<Item = (&str, bool)> + Clone> {
    let with_state = state.group("subsystems")?.fields().map_while(|field| Some((field.ok()?.name, true)));
    Ok(with_state.chain(state.texts("on_demand")?.map(|name| (name, false))))
}
