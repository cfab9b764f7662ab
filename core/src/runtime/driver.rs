//! How a multiplayer match takes over a world's ticks.
//!
//! The match lies in a higher layer and runs no host code. It gives one [`Order`] at a time, and the main loop carries
//! each out, with a safe point between two.

use std::any::Any;

use super::coroutine::Context;
use super::loading::{self, Load};
use super::requests::Work;
use super::world::{World, WriteScope};
use super::{Step, StepKind, WorldId, modes, replays, saving, tick};
use crate::base::Result;
use crate::base::events::EventKind;
use crate::refuse;
use crate::save::{self, FileKind, SaveFile, Stamp};

/// What decides when a world ticks, and with which commands.
pub(crate) trait Driver: Any + Send {
    /// This peer's side in the match, or none once the match has ended.
    fn side(&self) -> Option<Side>;

    /// This peer's player.
    fn own_player(&self) -> u32;

    /// Begins a frame that comes so many nanoseconds after the last.
    fn begin_frame(&mut self, world: &mut World, elapsed: u64);

    /// What to do next, if anything is left to do in this frame.
    fn next_order(&mut self, world: &mut World) -> Option<Order>;

    /// Takes the result of the last order.
    fn finish_order(&mut self, world: &mut World, result: Result<Captured>);

    /// Takes a command that was submitted outside the game's own steps.
    fn submit(&mut self, stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp>;

    /// Takes a request to apply the waiting commands in a pause.
    fn apply_commands(&mut self, world: &World) -> Result<()>;

    /// Visits the commands that it holds for ticks after `tick`.
    fn visit_waiting(&self, tick: u64, visit: &mut dyn FnMut(Stamp, u32, &[u8]));

    /// The order that takes the world back to its last confirmed tick, if it is ahead of that.
    fn drop_predictions(&mut self) -> Option<Order>;

    /// Learns that the host program has loaded or restored another state.
    fn world_replaced(&mut self, world: &mut World);
}

/// Whether a peer orders the commands or follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Host,
    Guest,
}

/// Whether a tick of a match is a repeat, a prediction or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attempt {
    /// It has run before, and was rolled back.
    pub repeat: bool,
    /// It may yet be rolled back.
    pub predicted: bool,
}

/// One piece of work that needs the host's code to run. Slots are the driver's own snapshots, from 0.
pub(crate) enum Order {
    Tick(Attempt),
    /// Applies the next tick's commands without running it.
    ApplyEarly,
    Snapshot(usize),
    RollBack(usize),
    /// Gives the present state's file and hash.
    Capture,
    /// Gives the file of a snapshot.
    CaptureSnapshot(usize),
    /// Loads a save. If a hash is given and the result has another, the world goes back to what it was.
    Load(Vec<u8>, Option<u64>),
    Join(u32),
    Leave(u32),
}

/// What an order gives back.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Captured {
    pub file: Vec<u8>,
    pub hash: u64,
}

/// Asks a world's driver for an order, after beginning a frame if there is `elapsed` time.
pub(super) fn next_order(world: &mut World, elapsed: Option<u64>) -> Option<Order> {
    world.check_not_torn().ok()?;
    world.with_driver(|driver, world| {
        elapsed.into_iter().for_each(|elapsed| driver.begin_frame(world, elapsed));
        driver.next_order(world)
    })?
}

pub(super) async fn run_order(cx: &mut Context, id: WorldId, order: Order) {
    cx.worlds[id].begin_order();
    let result = perform(cx, id, order).await;
    let world = &mut cx.worlds[id];
    world.end_order();
    world.with_driver(|driver, world| driver.finish_order(world, result));
}

/// Serves a request to go on with the driver's orders outside a frame.
pub(super) async fn resume(cx: &mut Context, id: WorldId) {
    if let Some(order) = next_order(&mut cx.worlds[id], None) {
        run_order(cx, id, order).await;
        cx.requests.push_unnumbered(id, Work::Drive);
    }
}

/// Refuses to do `what` in a guest's world.
pub(super) fn check_not_guest(world: &World, what: &str) -> Result<()> {
    if world.side() == Some(Side::Guest) {
        refuse!(WrongState, "the world `{}` is a guest in a match, where only the host may {what}", world.name());
    }
    Ok(())
}

/// Refuses a load that would take a world out of step with its match.
pub(super) fn check_load(world: &World, is_replay: bool) -> Result<()> {
    if is_replay && world.side().is_some() {
        refuse!(WrongState, "the world `{}` is in a match; leave that before playing a replay", world.name());
    }
    check_not_guest(world, "load a save")
}

/// Tells a host's match that a load or a restore has replaced the world's state.
pub(super) fn note_replaced(world: &mut World) {
    if world.side() == Some(Side::Host) {
        world.with_driver(|driver, world| driver.world_replaced(world));
    }
}

/// Goes back to the last confirmed tick ahead of a request that makes a file, so that no file holds a prediction.
pub(super) async fn prepare_for(cx: &mut Context, id: WorldId, work: &Work) {
    let Some(world) = cx.worlds.find_mut(id) else { return };
    let makes_file = match work {
        Work::Save { slot: None, .. } | Work::Record { .. } => true,
        Work::EndReplay { .. } | Work::DestroyWorld => world.status().recording,
        _ => false,
    };
    if makes_file && let Some(Some(order)) = world.with_driver(|driver, _| driver.drop_predictions()) {
        run_order(cx, id, order).await;
        cx.requests.push_unnumbered(id, Work::Drive);
    }
}

async fn perform(cx: &mut Context, id: WorldId, order: Order) -> Result<Captured> {
    let mut captured = Captured::default();
    match order {
        Order::Tick(attempt) => {
            cx.worlds[id].begin_attempt(attempt);
            tick::run(cx, id).await;
            cx.worlds[id].check_not_torn()?;
        }
        Order::ApplyEarly => {
            cx.worlds[id].begin_attempt(Attempt::default());
            tick::apply_early(cx, id).await;
        }
        Order::Snapshot(slot) => snapshot(cx, id, slot).await?,
        Order::RollBack(slot) => roll_back(cx, id, slot).await?,
        Order::Capture => captured = capture(cx, id).await?,
        Order::CaptureSnapshot(slot) => {
            let state = cx.worlds[id].snapshots.driver_slot(slot).state.to_bytes()?;
            captured.file = seal(&cx.worlds[id], &state)?;
        }
        Order::Load(file, hash) => load(cx, id, file, hash).await?,
        Order::Join(player) => {
            let world = &mut cx.worlds[id];
            world.states.add(player)?;
            world.announce(EventKind::PLAYER_JOINED, player, 0);
            modes::join(cx, id, player).await;
        }
        Order::Leave(player) => modes::leave(cx, id, player).await,
    }
    Ok(captured)
}

async fn snapshot(cx: &mut Context, id: WorldId, slot: usize) -> Result<()> {
    let mut state = std::mem::take(&mut cx.worlds[id].snapshots.driver_slot(slot).state);
    let captured = saving::capture(cx, id, &mut state).await;
    let world = &mut cx.worlds[id];
    let slot = world.snapshots.driver_slot(slot);
    (slot.state, slot.mark) = (state, world.replay_state.mark());
    world.end_unneeded_parts();
    captured
}

async fn roll_back(cx: &mut Context, id: WorldId, slot: usize) -> Result<()> {
    let world = &mut cx.worlds[id];
    // The list of players comes from the match and not from ticks, so a rollback keeps it.
    let players = std::mem::take(&mut world.states);
    let state = std::mem::take(&mut world.snapshots.driver_slot(slot).state);
    let loaded = loading::load_snapshot(cx, id, &state, false).await;
    let world = &mut cx.worlds[id];
    let slot = world.snapshots.driver_slot(slot);
    let mark = slot.mark;
    (slot.state, world.states) = (state, players);
    world.end_unneeded_parts();
    world.publish_to_views();
    loaded?;
    mark.into_iter().for_each(|mark| replays::seek(world, mark));
    world.undo_predictions();
    cx.notify(StepKind::Restored, id, 0).await;
    loading::after_load(cx, id).await;
    Ok(())
}

async fn load(cx: &mut Context, id: WorldId, file: Vec<u8>, hash: Option<u64>) -> Result<()> {
    let opened = SaveFile::open(&file)?;
    if opened.header.kind != FileKind::Save {
        refuse!(WrongType, "this is a replay, and a save is needed");
    }
    let mut load = Load::new(&cx.worlds[id], &opened, false)?;
    load.expected = hash.map(|hash| Captured { file, hash });
    modes::change(cx, id, None).await;
    loading::load(cx, id, load).await
}

async fn capture(cx: &mut Context, id: WorldId) -> Result<Captured> {
    saving::save_subsystems(cx, id).await?;
    let hash = present_hash(cx, id).await;
    let state = cx.worlds[id].write(WriteScope::Save);
    Ok(Captured { file: seal(&cx.worlds[id], &state)?, hash })
}

/// Refuses a world that has loaded a host's state and is not as the host's was.
pub(super) async fn check_loaded(cx: &mut Context, id: WorldId, hosts: &Captured) -> Result<()> {
    if present_hash(cx, id).await != hosts.hash {
        let difference = compare(&hosts.file, &capture(cx, id).await?.file);
        refuse!(Desync, "it becomes another game, as with another map or set-up: {difference}");
    }
    Ok(())
}

/// Where two saves of one tick first differ.
pub(crate) fn compare(hosts: &[u8], own: &[u8]) -> String {
    // The rest of a save is not hashed, and may differ between peers that agree.
    const NOT_HASHED: [&str; 4] = ["commands", "players", "hashed_tick", "hash"];
    match SaveFile::open(hosts).and_then(|hosts| save::diff(&hosts, &SaveFile::open(own)?)) {
        Ok(Some(found)) if !NOT_HASHED.contains(&&*found.part) => format!("the host against the guest, {found}"),
        Ok(_) => "the saved states agree, so a subsystem hashes something that it does not save".into(),
        Err(cause) => format!("the states cannot be compared: {cause}"),
    }
}

async fn present_hash(cx: &mut Context, id: WorldId) -> u64 {
    cx.broadcast(Step::new(StepKind::Hash, id)).await;
    cx.worlds[id].present_hash()
}

fn seal(world: &World, state: &[u8]) -> Result<Vec<u8>> {
    let header = saving::header(FileKind::Save, world, state, Vec::new())?;
    save::seal(&header, state, world.knowledge().map(|known| &**known), |_| {})
}
