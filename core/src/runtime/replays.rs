//! Recording and playing replays.

use super::coroutine::Context;
use super::world::World;
use super::{StepKind, WorldId, saving, tick};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::save::{self, FileKind, Header, Mark, Replay};

/// What a world is doing about replays.
#[derive(Default)]
pub(super) enum Tape {
    #[default]
    Off,
    Recording(Box<Recording>),
    Playing(Box<Replay>, Mark),
    /// Stopped at its end or at a desync. Its snapshots still lie on it, so that a viewer can seek back.
    Played(Box<Replay>),
}

pub(super) struct Recording {
    header: Header,
    start: Vec<u8>,
    pub replay: Replay,
}

impl Tape {
    /// How far the recording or the playing has come, if one is going on.
    pub fn mark(&self) -> Option<Mark> {
        match self {
            Self::Recording(recording) => Some(recording.replay.end()),
            Self::Playing(_, mark) => Some(*mark),
            Self::Off | Self::Played(_) => None,
        }
    }
}

pub(super) async fn record(cx: &mut Context, id: WorldId, note: Vec<u8>) -> Result<()> {
    end(cx, id, String::new()).await;
    let start = saving::capture_for_file(cx, id).await.map_err(|cause| cause.within("nothing is being recorded"))?;
    let world = &mut cx.worlds[id];
    let header = saving::header(FileKind::Replay, world, &start, note)?;
    replace(world, Tape::Recording(Box::new(Recording { header, start, replay: Replay::default() })));
    Ok(())
}

/// Ends the playing or the recording. A recording is handed to the host, to be written to `path` unless that is empty.
/// If it cannot be written it goes on, so that the host can try another path.
pub(super) async fn end(cx: &mut Context, id: WorldId, path: String) {
    let world = &mut cx.worlds[id];
    note_waiting_commands(world);
    let tape = replace(world, Tape::Off);
    let has_path = !path.is_empty();
    if !hand_over(cx, id, &tape, path).await && has_path && matches!(tape, Tape::Recording(_)) {
        cx.worlds[id].tape = tape;
    }
}

/// Gives the host the replay of a tape that has been replaced, if that was a recording. Returns whether it was kept.
pub(super) async fn hand_over(cx: &mut Context, id: WorldId, tape: &Tape, path: String) -> bool {
    let Tape::Recording(recording) = tape else { return false };
    let Recording { header, start, replay } = &**recording;
    let header = Header { last_tick: header.tick + replay.end().ticks as u64, ..header.clone() };
    let step = cx.step(StepKind::Recorded, id);
    match save::seal(&header, start, cx.worlds[id].knowledge().map(|known| &**known), |out| replay.write(out)) {
        Ok(file) => saving::hand_over(cx, step, file, path).await,
        Err(cause) => {
            cx.report(step, cause).await;
            false
        }
    }
}

/// Changes the tape. No snapshot lies on the new one.
pub(super) fn replace(world: &mut World, tape: Tape) -> Tape {
    world.snapshots.unmark(|_| true);
    world.history.leave_replay();
    std::mem::replace(&mut world.tape, tape)
}

/// Notes the commands that wait, for a recording that is about to end. A torn world's cannot be trusted.
pub(super) fn note_waiting_commands(world: &mut World) {
    if let (Tape::Recording(recording), None) = (&mut world.tape, &world.torn) {
        recording.replay.waiting.clear();
        world.commands.write(&mut StateWriter::to_bytes(&mut recording.replay.waiting));
    }
}

/// Follows a rollback: a recording forgets what was undone, and a replay goes on from there.
pub(super) fn wind(world: &mut World, to: Mark) {
    world.tape = match std::mem::take(&mut world.tape) {
        Tape::Recording(mut recording) => {
            recording.replay.cut(to);
            world.snapshots.unmark(|mark| mark > to);
            Tape::Recording(recording)
        }
        Tape::Playing(replay, _) | Tape::Played(replay) => Tape::Playing(replay, to),
        Tape::Off => Tape::Off,
    };
}

/// Records the hash of the tick that has just ended, or checks it. A desync stops the replay.
pub(super) fn follow_tick(world: &mut World) -> Result<()> {
    let (hash, mut tape) = (world.hash(), std::mem::take(&mut world.tape));
    let mut checked = Ok(());
    match &mut tape {
        Tape::Recording(recording) => recording.replay.add_tick(hash.hash, world.section_hashes()),
        Tape::Playing(replay, mark) => {
            checked = replay.verify(*mark, hash, world.section_hashes(), world.section_names());
            mark.ticks += 1;
        }
        Tape::Off | Tape::Played(_) => {}
    }
    world.tape = tape;
    checked.or_else(|desync| halt(world).and(Err(desync)))
}

/// After a replay's last tick, applies the commands that were recorded in the pause that followed it, and stops.
pub(super) async fn finish_if_played(cx: &mut Context, id: WorldId) {
    if !matches!(&cx.worlds[id].tape, Tape::Playing(replay, mark) if mark.ticks >= replay.end().ticks) {
        return;
    }
    tick::apply_early(cx, id).await;
    let world = &mut cx.worlds[id];
    let (tick, Tape::Playing(replay, _)) = (world.now(), &world.tape) else { return };
    let waiting = world.commands.read(StateReader::new(&replay.waiting), tick);
    match halt(world).and(waiting) {
        Ok(()) => cx.notify(StepKind::ReplayEnded, id, 0).await,
        Err(cause) => cx.report_missing(StepKind::ReplayEnded, id, cause).await,
    }
}

fn halt(world: &mut World) -> Result<()> {
    world.tape = match std::mem::take(&mut world.tape) {
        Tape::Playing(replay, _) => Tape::Played(replay),
        other => other,
    };
    world.clock().write()?.set_paused(true);
    Ok(())
}
