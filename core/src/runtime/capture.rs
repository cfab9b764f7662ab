//! Saves and snapshots.

use super::Runtime;
use super::tape::Tape;
use super::task::{Request, Work};
use super::worlds::Slot;
use crate::base::events::EventKind;
use crate::base::{Result, codec};
use crate::save::{self, FileKind, Header, LONGEST_NOTE, Mark};
use crate::subsystem::{Step, StepKind, WorldId};
use crate::world::Extent;
use crate::{error, refuse};

/// The most snapshots that a world keeps. Their slots count from 1.
pub const MOST_SNAPSHOTS: u32 = 4096;

#[derive(Debug, Default)]
pub(super) struct Snapshot {
    pub state: codec::Snapshot,
    /// Its place in the replay that is being recorded or played, if it lies on it.
    pub mark: Option<Mark>,
}

impl Slot {
    pub fn snapshot(&mut self, slot: u32) -> Result<&mut Snapshot> {
        let taken = self.snapshots.get_mut(slot_index(slot)?).and_then(Option::as_mut);
        taken.ok_or_else(|| error!(NotFound, "no snapshot has been taken in slot {slot}"))
    }
}

impl Runtime {
    /// Saves a world at the next safe point. The file's bytes come attached to `Saved`.
    pub fn save(&mut self, world: WorldId, note: &[u8]) -> Result<()> {
        self.request(world, Request::Save(world, None, checked_note(note)?))
    }

    /// As [`save`](Self::save), but of a snapshot: the way to hand in the state of a past tick for a diff.
    pub fn save_snapshot(&mut self, world: WorldId, slot: u32, note: &[u8]) -> Result<()> {
        self.check_snapshot(world, slot)?;
        self.request(world, Request::Save(world, Some(slot), checked_note(note)?))
    }

    /// Keeps a world's state in memory at the next safe point, in place of what the slot held.
    pub fn snapshot(&mut self, world: WorldId, slot: u32) -> Result<()> {
        slot_index(slot)?;
        self.request(world, Request::Snapshot(world, slot))
    }

    /// Rolls a world back to a snapshot at the next safe point. The waiting commands become those of then.
    pub fn restore(&mut self, world: WorldId, slot: u32) -> Result<()> {
        self.check_snapshot(world, slot)?;
        self.request(world, Request::Restore(world, slot))
    }

    /// Has the subsystems write their states, and run more rounds, and then goes on with `then`.
    pub(super) fn capture(&mut self, world: WorldId, more: &[StepKind], then: Work) {
        self.spoiled = None;
        let rounds = [StepKind::Save].iter().chain(more).map(|&kind| Work::Round(kind));
        self.schedule_in(world, rounds.chain([then]));
    }

    pub(super) fn check_unspoiled(&mut self) -> Result<()> {
        self.spoiled.take().map_or(Ok(()), Err)
    }

    pub(super) fn keep_snapshot(&mut self, world: WorldId, number: u32) -> Result<()> {
        self.check_unspoiled().map_err(|cause| cause.within("no snapshot was taken"))?;
        let (slot, index) = (self.worlds.get_mut(world)?, slot_index(number)?);
        if slot.snapshots.len() <= index {
            slot.snapshots.resize_with(index + 1, || None);
        }
        let snapshot = slot.snapshots[index].get_or_insert_default();
        slot.world.snapshot(&mut snapshot.state);
        snapshot.mark = slot.tape.as_ref().map(Tape::mark);
        self.schedule_in(world, [Work::Notify(StepKind::SnapshotTaken, number)]);
        Ok(())
    }

    pub(super) fn begin_save(&mut self, world: WorldId, snapshot: Option<u32>, note: Vec<u8>) -> Result<()> {
        self.note = note;
        match snapshot {
            Some(number) => {
                self.worlds.get_mut(world)?.snapshot(number)?;
                self.schedule_in(world, [Work::SealSave(snapshot)]);
            }
            None => self.capture(world, &[StepKind::Hash], Work::SealSave(None)),
        }
        Ok(())
    }

    pub(super) fn seal_save(&mut self, world: WorldId, snapshot: Option<u32>) -> Result<Step> {
        self.check_unspoiled().map_err(|cause| cause.within("nothing was saved"))?;
        let slot = self.worlds.get_mut(world)?;
        let mut state = Vec::new();
        match snapshot {
            Some(number) => state = slot.snapshot(number)?.state.to_bytes()?,
            None => slot.world.write(&mut state, Extent::Save),
        }
        let header = Header::describe(FileKind::Save, &slot.world, &state, std::mem::take(&mut self.note))?;
        self.attached = save::seal(&header, &state, slot.world.knowledge().map(|known| &**known), |_| {})?;
        slot.world.announce(EventKind::GAME_SAVED, 0, 0);
        Ok(Step { id: snapshot.unwrap_or(0), ..self.step(StepKind::Saved, world) })
    }

    fn check_snapshot(&mut self, world: WorldId, slot: u32) -> Result<()> {
        let under_way = self.agenda.contains(&super::task::Task(world, Work::KeepSnapshot(slot)));
        if !under_way && !self.requests.contains(&Request::Snapshot(world, slot)) {
            self.worlds.get_mut(world)?.snapshot(slot)?;
        }
        Ok(())
    }
}

pub(super) fn checked_note(note: &[u8]) -> Result<Vec<u8>> {
    if note.len() > LONGEST_NOTE {
        refuse!(LimitExceeded, "the note has {} bytes, and the limit is {LONGEST_NOTE}", note.len());
    }
    Ok(note.into())
}

fn slot_index(slot: u32) -> Result<usize> {
    match slot {
        0 => refuse!(InvalidArgument, "snapshot slots count from 1"),
        1..=MOST_SNAPSHOTS => Ok(slot as usize - 1),
        _ => refuse!(LimitExceeded, "snapshot slot {slot} is past the limit of {MOST_SNAPSHOTS}"),
    }
}
