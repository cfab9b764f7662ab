//! Recording and playing replays.

use super::coroutine::Context;
use super::world::World;
use super::{StepKind, WorldId, saving, tick};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::save::{self, FileKind, Header, Mark, Replay};

/// Whether a world is recording or playing a replay.
#[derive(Default)]
pub(super) enum ReplayState {
    #[default]
    Off,
    Recording(Box<Recording>),
    Playing(Box<Replay>, Mark),
    /// Stopped at its end or at a desync. Snapshots keep their positions in it, so that a viewer can seek back.
    Played(Box<Replay>),
}

pub(super) struct Recording {
    header: Header,
    start: Vec<u8>,
    pub replay: Replay,
}

impl ReplayState {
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
    replace(world, ReplayState::Recording(Box::new(Recording { header, start, replay: Replay::default() })));
    Ok(())
}

/// Ends the playing or the recording. A recording is handed to the host, to be written to `path` unless that is empty.
/// If it cannot be written it goes on, so that the host can try another path.
pub(super) async fn end(cx: &mut Context, id: WorldId, path: String) {
    let world = &mut cx.worlds[id];
    note_waiting_commands(world);
    let replay_state = replace(world, ReplayState::Off);
    let has_path = !path.is_empty();
    if !deliver_recording(cx, id, &replay_state, path).await
        && has_path
        && matches!(replay_state, ReplayState::Recording(_))
    {
        cx.worlds[id].replay_state = replay_state;
    }
}

/// Gives the host the file of a recording that has ended. Returns whether the host stored it.
pub(super) async fn deliver_recording(cx: &mut Context, id: WorldId, replay_state: &ReplayState, path: String) -> bool {
    let ReplayState::Recording(recording) = replay_state else { return false };
    let Recording { header, start, replay } = &**recording;
    let header = Header { last_tick: header.tick + replay.end().ticks as u64, ..header.clone() };
    let step = cx.step(StepKind::Recorded, id);
    match save::seal(&header, start, cx.worlds[id].knowledge().map(|known| &**known), |out| replay.write(out)) {
        Ok(file) => saving::deliver_file(cx, step, file, path).await,
        Err(cause) => {
            cx.report(step, cause).await;
            false
        }
    }
}

/// Sets the replay state and returns the old one. The snapshots lose their positions in the old replay.
pub(super) fn replace(world: &mut World, replay_state: ReplayState) -> ReplayState {
    world.snapshots.clear_marks(|_| true);
    world.history.leave_replay();
    std::mem::replace(&mut world.replay_state, replay_state)
}

/// Notes the commands that wait, for a recording that is about to end. A torn world's cannot be trusted.
pub(super) fn note_waiting_commands(world: &mut World) {
    if let (ReplayState::Recording(recording), None) = (&mut world.replay_state, &world.torn) {
        recording.replay.waiting.clear();
        world.commands.write(&mut StateWriter::to_bytes(&mut recording.replay.waiting));
    }
}

/// Follows a rollback: a recording forgets what was undone, and a replay goes on from there.
pub(super) fn seek(world: &mut World, to: Mark) {
    world.replay_state = match std::mem::take(&mut world.replay_state) {
        ReplayState::Recording(mut recording) => {
            recording.replay.cut(to);
            world.snapshots.clear_marks(|mark| mark > to);
            ReplayState::Recording(recording)
        }
        ReplayState::Playing(replay, _) | ReplayState::Played(replay) => ReplayState::Playing(replay, to),
        ReplayState::Off => ReplayState::Off,
    };
}

/// Records the hash of the tick that has just ended, or checks it. A desync stops the replay.
pub(super) fn record_or_verify_tick(world: &mut World) -> Result<()> {
    let (hash, mut replay_state) = (world.hash(), std::mem::take(&mut world.replay_state));
    let mut checked = Ok(());
    match &mut replay_state {
        ReplayState::Recording(recording) => recording.replay.add_tick(hash.hash, world.section_hashes()),
        ReplayState::Playing(replay, mark) => {
            checked = replay.verify(*mark, hash, world.section_hashes(), world.section_names());
            mark.ticks += 1;
        }
        ReplayState::Off | ReplayState::Played(_) => {}
    }
    world.replay_state = replay_state;
    checked.or_else(|desync| stop_playing(world).and(Err(desync)))
}

/// After a replay's last tick, applies the commands that were recorded in the pause that followed it, and stops.
pub(super) async fn finish_if_played(cx: &mut Context, id: WorldId) {
    if !matches!(&cx.worlds[id].replay_state, ReplayState::Playing(replay, mark) if mark.ticks >= replay.end().ticks) {
        return;
    }
    tick::apply_early(cx, id).await;
    let world = &mut cx.worlds[id];
    let (tick, ReplayState::Playing(replay, _)) = (world.now(), &world.replay_state) else { return };
    let waiting = world.commands.read(StateReader::new(&replay.waiting), tick);
    match stop_playing(world).and(waiting) {
        Ok(()) => cx.notify(StepKind::ReplayEnded, id, 0).await,
        Err(cause) => cx.report_missing(StepKind::ReplayEnded, id, cause).await,
    }
}

fn stop_playing(world: &mut World) -> Result<()> {
    world.replay_state = match std::mem::take(&mut world.replay_state) {
        ReplayState::Playing(replay, _) => ReplayState::Played(replay),
        other => other,
    };
    world.clock().write()?.set_paused(true);
    Ok(())
}
