//! Saves and snapshots.

use super::coroutine::Context;
use super::world::World;
use super::{Step, StepKind, WorldId};
use crate::base::Result;
use crate::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use crate::base::events::EventKind;
use crate::save::{self, FORMAT_VERSION, FileKind, Header, Mark, Mod, TickHash};
use crate::{error, refuse};

/// The most snapshots that a world keeps. Their slots count from 1.
pub const MOST_SNAPSHOTS: u32 = 4096;

/// A world's snapshots: those that the host asked for, and those of its match.
#[derive(Default)]
pub(super) struct Snapshots(Vec<Slot>, Vec<Slot>);

#[derive(Default)]
pub(super) struct Slot {
    pub state: Snapshot,
    /// Its position in the replay that is being recorded or played, if it was taken during that.
    pub mark: Option<Mark>,
    taken: bool,
    /// How many requests wait to fill it.
    requested: u32,
}

impl Snapshots {
    pub fn slot(&mut self, number: u32) -> Result<&mut Slot> {
        match number {
            0 => refuse!(InvalidArgument, "snapshot slots count from 1"),
            1..=MOST_SNAPSHOTS => {}
            _ => refuse!(LimitExceeded, "snapshot slot {number} is past the limit of {MOST_SNAPSHOTS}"),
        }
        if self.0.len() < number as usize {
            self.0.resize_with(number as usize, Slot::default);
        }
        Ok(&mut self.0[number as usize - 1])
    }

    /// One of the match's own slots, which count from 0.
    pub fn driver_slot(&mut self, index: usize) -> &mut Slot {
        if self.1.len() <= index {
            self.1.resize_with(index + 1, Slot::default);
        }
        &mut self.1[index]
    }

    /// Empties the match's slots that are not `kept`.
    pub fn free_driver_slots(&mut self, kept: impl Fn(usize) -> bool) {
        for (_, slot) in self.1.iter_mut().enumerate().filter(|&(index, _)| !kept(index)) {
            StateWriter::to_snapshot(&mut slot.state);
        }
    }

    /// A slot that holds a snapshot.
    pub fn taken(&mut self, number: u32) -> Result<&mut Slot> {
        let slot = Some(self.slot(number)?).filter(|slot| slot.taken);
        slot.ok_or_else(|| error!(NotFound, "no snapshot has been taken in slot {number}"))
    }

    /// Those that have been taken, with their slots.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Snapshot)> {
        (1..).zip(&self.0).filter(|(_, slot)| slot.taken).map(|(number, slot)| (number, &slot.state))
    }

    /// Changes what a slot holds, or empties it.
    pub fn replace(&mut self, number: u32, state: Option<Snapshot>) {
        let slot = &mut self.0[number as usize - 1];
        (slot.taken, slot.state) = (state.is_some(), state.unwrap_or_default());
    }

    /// Notes that a request to fill a slot waits.
    pub fn note_request(&mut self, number: u32) -> Result<()> {
        self.slot(number).map(|slot| slot.requested += 1)
    }

    /// Refuses a slot that is empty, unless a request waits to fill it.
    pub fn check_taken_or_requested(&mut self, number: u32) -> Result<()> {
        if self.slot(number)?.requested > 0 { Ok(()) } else { self.taken(number).map(drop) }
    }

    pub fn states(&self) -> impl Iterator<Item = StateReader<'_>> + Clone {
        self.0.iter().chain(&self.1).map(|slot| slot.state.reader())
    }

    /// Clears each replay position that is `gone`.
    pub fn clear_marks(&mut self, gone: impl Fn(Mark) -> bool) {
        self.0.iter_mut().chain(&mut self.1).for_each(|slot| _ = slot.mark.take_if(|mark| gone(*mark)));
    }
}

/// Runs the `Save` steps, and then writes a snapshot to `state`. If a subsystem fails, `state` is unchanged.
pub(super) async fn capture(cx: &mut Context, id: WorldId, state: &mut Snapshot) -> Result<()> {
    save_subsystems(cx, id).await?;
    cx.worlds[id].snapshot(state);
    Ok(())
}

/// The world's state for a file, which also holds what the subsystems hash.
pub(super) async fn capture_for_file(cx: &mut Context, id: WorldId) -> Result<Vec<u8>> {
    save_subsystems(cx, id).await?;
    cx.broadcast(Step::new(StepKind::Hash, id)).await;
    Ok(cx.worlds[id].write_for_file())
}

pub(super) async fn save_subsystems(cx: &mut Context, id: WorldId) -> Result<()> {
    cx.worlds[id].check_not_torn()?;
    cx.try_broadcast(Step::new(StepKind::Save, id)).await
}

pub(super) async fn snapshot(cx: &mut Context, id: WorldId, number: u32) -> Result<()> {
    let mut state = std::mem::take(&mut cx.worlds[id].snapshots.slot(number)?.state);
    let captured = capture(cx, id, &mut state).await;
    let world = &mut cx.worlds[id];
    let slot = world.snapshots.slot(number)?;
    (slot.state, slot.requested) = (state, slot.requested - 1);
    captured.map_err(|cause| cause.within("no snapshot was taken"))?;
    (slot.taken, slot.mark) = (true, world.replay_state.mark());
    world.end_unneeded_parts();
    cx.notify(StepKind::SnapshotTaken, id, number).await;
    Ok(())
}

/// Saves the present, or the snapshot in a slot.
pub(super) async fn save(cx: &mut Context, id: WorldId, slot: Option<u32>, note: Vec<u8>, path: String) -> Result<()> {
    let state = match slot {
        Some(number) => cx.worlds[id].snapshots.taken(number)?.state.to_bytes()?,
        None => capture_for_file(cx, id).await.map_err(|cause| cause.within("nothing was saved"))?,
    };
    let world = &cx.worlds[id];
    let header = header(FileKind::Save, world, &state, note)?;
    let file = save::seal(&header, &state, world.knowledge().map(|known| &**known), |_| {})?;
    drop(state);
    let step = Step { id: slot.unwrap_or(0), ..cx.step(StepKind::Saved, id) };
    if deliver_file(cx, step, file, path).await {
        cx.worlds[id].announce(EventKind::GAME_SAVED, 0, 0);
    }
    Ok(())
}

/// Gives the host a file. Returns whether it was written, or else read by a host that keeps files itself.
pub(super) async fn deliver_file(cx: &mut Context, step: Step, file: Vec<u8>, path: String) -> bool {
    let kept = std::mem::replace(&mut cx.attached, file);
    cx.path = path;
    let done = cx.give(step).await;
    // Free the file's buffer: it is large, and rarely needed again.
    cx.attached = kept;
    cx.path.clear();
    let written = done.written.unwrap_or(done.read.get() && done.failure.is_none());
    if let Some(cause) = done.failure {
        cx.report(step, cause).await;
    }
    written
}

/// The header for a state that `world` wrote, now or earlier.
pub(super) fn header(kind: FileKind, world: &World, state: &[u8], note: Vec<u8>) -> Result<Header> {
    let state = StateReader::new(state);
    let mut clock = world.clock().read().clone();
    clock.read_state(state.group("clock")?, &mut Losses::default())?;
    let mut pacing = Vec::new();
    clock.write_pacing(&mut StateWriter::to_bytes(&mut pacing));
    Ok(Header {
        kind,
        format_version: FORMAT_VERSION,
        world: world.name().into(),
        tick: clock.tick(),
        last_tick: clock.tick(),
        date: clock.date(),
        date_text: clock.calendar().format(clock.date(), "")?,
        hash: TickHash { tick: state.value("hashed_tick")?, hash: state.value("hash")? },
        mods: world.knowledge().map_or_else(Vec::new, |knowledge| Mod::all_of(knowledge)),
        content_hash: world.knowledge().map(|knowledge| knowledge.content_hash()),
        gameplay_hash: world.knowledge().map(|knowledge| knowledge.gameplay_hash()),
        note,
        pacing,
    })
}
