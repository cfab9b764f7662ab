//! Recording and playing replays.

use super::Runtime;
use super::capture::checked_note;
use super::task::{Request, Work};
use super::worlds::Slot;
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::save::{self, FileKind, Header, Mark, Replay};
use crate::subsystem::{Step, StepKind, WorldId};
use crate::world::Extent;

pub(super) enum Tape {
    Recording(Box<Recording>),
    Playing { replay: Box<Replay>, mark: Mark },
}

pub(super) struct Recording {
    header: Header,
    start: Vec<u8>,
    pub replay: Replay,
}

impl Tape {
    pub fn mark(&self) -> Mark {
        match self {
            Self::Recording(recording) => recording.replay.end(),
            Self::Playing { mark, .. } => *mark,
        }
    }
}

impl Slot {
    /// Changes the tape. No snapshot lies on the new one.
    pub fn replace_tape(&mut self, tape: Option<Tape>) -> Option<Tape> {
        self.snapshots.iter_mut().flatten().for_each(|snapshot| snapshot.mark = None);
        self.played = None;
        self.world.replaying = matches!(tape, Some(Tape::Playing { .. }));
        std::mem::replace(&mut self.tape, tape)
    }

    /// Stops a replay at its end or at a desync. Its snapshots still lie on it, so that a viewer can seek back.
    fn halt_replay(&mut self) -> Result<()> {
        if let Some(Tape::Playing { replay, .. }) = self.tape.take_if(|tape| matches!(tape, Tape::Playing { .. })) {
            (self.played, self.world.replaying) = (Some(replay), false);
        }
        self.world.clock().write()?.set_paused(true);
        Ok(())
    }

    /// Follows a rollback: a recording forgets what was undone, and a replay goes on from there.
    pub fn wind_tape(&mut self, to: Mark) {
        match &mut self.tape {
            Some(Tape::Recording(recording)) => {
                recording.replay.cut(to);
                for snapshot in self.snapshots.iter_mut().flatten() {
                    snapshot.mark.take_if(|mark| *mark > to);
                }
            }
            Some(Tape::Playing { mark, .. }) => *mark = to,
            None => {
                self.tape = self.played.take().map(|replay| Tape::Playing { replay, mark: to });
                self.world.replaying = self.tape.is_some();
            }
        }
    }

    /// Notes the commands that wait, in case the recording ends before it is asked again.
    pub fn note_waiting_commands(&mut self) {
        if let Some(Tape::Recording(recording)) = &mut self.tape {
            recording.replay.waiting.clear();
            self.world.commands.write(&mut StateWriter::to_bytes(&mut recording.replay.waiting));
        }
    }
}

impl Runtime {
    /// Starts recording a replay at the next safe point, after ending any that is being recorded or played.
    pub fn record(&mut self, world: WorldId, note: &[u8]) -> Result<()> {
        self.request(world, Request::Record(world, checked_note(note)?))
    }

    /// At the next safe point, ends the recording, whose file comes attached to `Recorded`, or stops playing a
    /// replay, so that the game can be taken over from there. With neither going on it does nothing.
    pub fn end_replay(&mut self, world: WorldId) -> Result<()> {
        self.request(world, Request::EndTape(world))
    }

    /// Whether the world is recording once the requests that wait have been served, if they all succeed.
    pub fn will_record(&self, world: WorldId) -> Result<bool> {
        let outcome = |request: &Request| match *request {
            Request::Record(id, _) if id == world => Some(true),
            Request::EndTape(id) | Request::Load(id, _) if id == world => Some(false),
            _ => None,
        };
        Ok(self.requests.iter().rev().find_map(outcome).unwrap_or(self.world_status(world)?.recording))
    }

    pub(super) fn begin_recording(&mut self, world: WorldId, note: Vec<u8>) {
        self.note = note;
        self.capture(world, &[StepKind::Hash], Work::KeepRecordingStart);
        self.schedule_in(world, [Work::EndTape]);
    }

    pub(super) fn keep_recording_start(&mut self, world: WorldId) -> Result<()> {
        self.check_unspoiled().map_err(|cause| cause.within("nothing is being recorded"))?;
        let slot = self.worlds.get_mut(world)?;
        let mut start = Vec::new();
        slot.world.write(&mut start, Extent::Save);
        let header = Header::describe(FileKind::Replay, &slot.world, &start, std::mem::take(&mut self.note))?;
        slot.replace_tape(Some(Tape::Recording(Box::new(Recording { header, start, replay: Replay::default() }))));
        Ok(())
    }

    pub(super) fn end_tape(&mut self, world: WorldId) -> Result<Option<Step>> {
        self.worlds.get_mut(world)?.note_waiting_commands();
        self.cut_tape(world)
    }

    /// Ends the tape without looking at the world, which a load may have replaced.
    pub(super) fn cut_tape(&mut self, world: WorldId) -> Result<Option<Step>> {
        let slot = self.worlds.get_mut(world)?;
        let Some(Tape::Recording(recording)) = slot.replace_tape(None) else { return Ok(None) };
        let Recording { mut header, start, replay } = *recording;
        header.last_tick += replay.end().ticks as u64;
        let knowledge = slot.world.knowledge().map(|known| &**known);
        self.attached = save::seal(&header, &start, knowledge, |out| replay.write(out))?;
        Ok(Some(self.step(StepKind::Recorded, world)))
    }

    /// Records or checks the hash of the tick that has just ended.
    pub(super) fn advance_tape(&mut self, step: Step) -> Result<()> {
        let slot = self.worlds.get_mut(step.world)?;
        match &mut slot.tape {
            Some(Tape::Recording(recording)) => recording.replay.add_tick(&slot.world),
            Some(Tape::Playing { replay, mark }) => {
                if let Err(cause) = replay.verify(*mark, &slot.world) {
                    slot.halt_replay()?;
                    self.report_desync(step, cause);
                    return Ok(());
                }
                mark.ticks += 1;
                self.schedule_in(step.world, [Work::CheckReplayEnd]);
            }
            None => {}
        }
        Ok(())
    }

    /// After the last tick, applies the commands that were recorded in the pause that followed it.
    pub(super) fn check_replay_end(&mut self, world: WorldId) -> Result<()> {
        if let Some(Tape::Playing { replay, mark }) = &self.worlds.get(world)?.tape
            && mark.ticks >= replay.end().ticks
        {
            self.take_commands(world, true)?;
            self.schedule_in(world, [Work::Command(0), Work::CommandsApplied, Work::EndReplay]);
        }
        Ok(())
    }

    pub(super) fn finish_replay(&mut self, world: WorldId) -> Result<()> {
        let slot = self.worlds.get_mut(world)?;
        let Some(Tape::Playing { replay, .. }) = &slot.tape else { return Ok(()) };
        let tick = slot.world.clock().read().tick();
        let waiting = slot.world.commands.read(StateReader::new(&replay.waiting), tick);
        slot.halt_replay().and(waiting)?;
        self.schedule_in(world, [Work::Notify(StepKind::ReplayEnded, 0)]);
        Ok(())
    }
}
