//! Making a world become a state: from a save, a replay, a snapshot or the self-test's rewind.
//!
//! All go the same way: start the subsystems that the state had running, try the state on copies if it comes
//! from a file, stop the subsystems that it lacked, swap, and give the `Load` steps.

use std::collections::BTreeSet;

use super::Runtime;
use super::tape::Tape;
use super::task::{Request, Work};
use crate::base::codec::{Losses, Snapshot, StateReader};
use crate::base::events::EventKind;
use crate::base::{Error, Result, names};
use crate::refuse;
use crate::save::{FileKind, Mark, Replay, SaveFile};
use crate::subsystem::{Step, StepKind, SubsystemId, WorldId};

/// How many losses a refusal spells out.
const LISTED_LOSSES: usize = 20;

/// A file whose checksums hold, ready to be loaded.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Load {
    state: Vec<u8>,
    pacing: Vec<u8>,
    replay: Option<Replay>,
    /// The beings that are gone.
    losses: Losses,
    accept_losses: bool,
}

#[derive(Debug, Default)]
enum Source {
    #[default]
    Rewind,
    Snapshot(u32),
    File(Box<Load>),
    /// The backup, after a file failed for this reason.
    Undo(Error),
}

/// The load under way.
#[derive(Debug, Default)]
pub(super) struct Loading {
    source: Source,
    /// The state of a file.
    file: Vec<u8>,
    /// Any other state, moved here from wherever it is kept, except that a snapshot stays in its slot.
    state: Snapshot,
    backup: Snapshot,
    /// Whether the world has been changed, so that a failure needs the backup.
    touched: bool,
}

impl Loading {
    pub fn can_be_undone(&self) -> bool {
        matches!(self.source, Source::File(_))
    }
}

impl Runtime {
    /// Loads a save at the next safe point. A damaged file is refused at once, and so, unless other work is
    /// waiting, is one that does not fit the world. Else `Loaded` follows, or `Failed` with the world as it was.
    pub fn load(&mut self, world: WorldId, file: &[u8], accept_losses: bool) -> Result<()> {
        self.request_load(world, file, FileKind::Save, accept_losses)
    }

    /// As [`load`](Self::load), for a replay. The world's ticks then take their commands from it and are checked
    /// against its hashes, until `ReplayEnded`, or `Failed` at the first desync. Either pauses the clock.
    pub fn play(&mut self, world: WorldId, file: &[u8], accept_losses: bool) -> Result<()> {
        self.request_load(world, file, FileKind::Replay, accept_losses)
    }

    /// What a save or a replay names that the world, as it is now, lacks. Nothing changes.
    pub fn losses(&self, world: WorldId, file: &[u8]) -> Result<Losses> {
        let load = self.prepare(world, &SaveFile::open(file)?, true)?;
        self.try_load(world, &load, StateReader::new(&load.state), false)
    }

    fn request_load(&mut self, world: WorldId, file: &[u8], kind: FileKind, accept_losses: bool) -> Result<()> {
        let file = SaveFile::open(file)?;
        if file.header.kind != kind {
            refuse!(WrongType, "this is a {}, and a {} is needed", file.header.kind.name(), kind.name());
        }
        let load = self.prepare(world, &file, accept_losses)?;
        // A subsystem that has yet to start may adopt the very parts that seem to be missing.
        let settled = self.requests.is_empty() && self.agenda.iter().all(|task| !task.1.may_start_subsystems());
        if settled
            && self.world(world)?.initializing == SubsystemId::NONE
            && self.to_start(world, StateReader::new(&load.state))?.is_empty()
        {
            self.try_load(world, &load, StateReader::new(&load.state), false)?;
        }
        self.request(world, Request::Load(world, Box::new(load)))
    }

    fn prepare(&self, world: WorldId, file: &SaveFile<'_>, accept_losses: bool) -> Result<Load> {
        let mut losses = Losses::default();
        let calendar = self.world(world)?.clock().read().calendar().clone();
        let state = file.state_for(self.world(world)?.knowledge().map(|known| &**known), &calendar, &mut losses)?;
        if StateReader::new(&state).group("clock")?.value::<u64>("tick")? != file.header.tick {
            refuse!(Corrupt, "the {}'s header and clock disagree", file.header.kind.name());
        }
        let replay = (file.header.kind == FileKind::Replay).then(|| file.replay()).transpose()?;
        Ok(Load { state, pacing: file.header.pacing.clone(), replay, losses, accept_losses })
    }

    /// Validates a file against the world. Once `started`, a subsystem that is not running is a loss too.
    fn try_load(&self, id: WorldId, load: &Load, state: StateReader<'_>, started: bool) -> Result<Losses> {
        let (world, mut losses) = (self.world(id)?, load.losses.clone());
        world.clock().read().clone().read_pacing(StateReader::new(&load.pacing))?;
        let will_start =
            |name: &str| !started && self.registry.startable(name).is_some() && world.roster.named(name).is_none();
        world.try_state(state, &mut losses, will_start)?;
        for (name, has_state) in saved_subsystems(state)? {
            let registered = self.registry.startable(name).and_then(|id| self.registry.get(id).ok());
            let fits = registered.is_some_and(|found| !has_state || found.options.steps.has(StepKind::Save));
            if !fits || (started && world.roster.named(name).is_none()) {
                losses.missing("subsystem", name);
            }
        }
        let mut seen = BTreeSet::new();
        losses.0.retain(|loss| seen.insert(loss.clone()));
        if !losses.0.is_empty() && !load.accept_losses {
            let (listed, rest) = losses.0.split_at(losses.0.len().min(LISTED_LOSSES));
            let rest = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            refuse!(MissingContent, "the file names what the game no longer has: {}{rest}", listed.join(", "));
        }
        Ok(losses)
    }

    pub(super) fn begin_load(&mut self, world: WorldId, mut load: Load) {
        let file = std::mem::take(&mut load.state);
        self.loading = Loading { source: Source::File(Box::new(load)), file, ..Loading::default() };
        self.capture(world, &[], Work::KeepBackup);
    }

    pub(super) fn keep_backup(&mut self, world: WorldId) -> Result<()> {
        // A subsystem too broken to save has been reported, and is no reason to refuse the way out.
        self.spoiled = None;
        let slot = self.worlds.get_mut(world)?;
        slot.note_waiting_commands();
        slot.world.snapshot(&mut self.loading.backup);
        slot.world.store().unsettle();
        self.schedule_in(world, [Work::StartForLoad]);
        Ok(())
    }

    pub(super) fn begin_restore(&mut self, world: WorldId, number: u32) -> Result<()> {
        let slot = self.worlds.get_mut(world)?;
        let leaves_tape = slot.snapshot(number)?.mark.is_none() && slot.tape.is_some();
        self.loading.source = Source::Snapshot(number);
        self.schedule_in(world, leaves_tape.then_some(Work::EndTape).into_iter().chain([Work::StartForLoad]));
        Ok(())
    }

    pub(super) fn begin_rewind(&mut self, world: WorldId) {
        self.loading.source = Source::Rewind;
        self.schedule_in(world, [Work::StartForLoad]);
    }

    /// Does one stage. Each schedules the next, and a failure goes straight to the end.
    pub(super) fn continue_load(&mut self, world: WorldId, stage: Work) {
        self.swap_in_state(world);
        let (file, snapshot) = (std::mem::take(&mut self.loading.file), std::mem::take(&mut self.loading.state));
        let state = if self.loading.can_be_undone() { StateReader::new(&file) } else { snapshot.reader() };
        let done = match stage {
            Work::StartForLoad => self.start_for_load(world, state),
            Work::TryLoad => self.try_and_stop(world, state),
            _ => self.swap(world, state),
        };
        (self.loading.file, self.loading.state) = (file, snapshot);
        self.swap_in_state(world);
        if let Err(cause) = done {
            self.spoiled = Some(cause);
            self.schedule_in(world, [Work::EndLoad]);
        }
    }

    /// Exchanges `loading.state` with the state that the world's slot keeps, if that is the source.
    fn swap_in_state(&mut self, world: WorldId) {
        let kept = self.worlds.find_mut(world).and_then(|slot| match self.loading.source {
            Source::Rewind => Some(&mut slot.self_test.before),
            Source::Snapshot(number) => slot.snapshot(number).ok().map(|snapshot| &mut snapshot.state),
            Source::File(_) | Source::Undo(_) => None,
        });
        if let Some(kept) = kept {
            std::mem::swap(kept, &mut self.loading.state);
        }
    }

    fn to_start(&self, world: WorldId, state: StateReader<'_>) -> Result<Vec<SubsystemId>> {
        let roster = self.roster(world)?;
        let stopped = saved_subsystems(state)?.filter(|(name, _)| roster.named(name).is_none());
        let unique: BTreeSet<_> = stopped.filter_map(|(name, _)| self.registry.startable(name)).collect();
        Ok(unique.into_iter().collect())
    }

    fn start_for_load(&mut self, world: WorldId, state: StateReader<'_>) -> Result<()> {
        let wanted = self.to_start(world, state)?;
        self.schedule_in(world, [Work::TryLoad]);
        if !wanted.is_empty() {
            self.loading.touched = true;
            self.begin_start(world, &wanted)?;
        }
        Ok(())
    }

    fn try_and_stop(&mut self, world: WorldId, state: StateReader<'_>) -> Result<()> {
        if let Source::File(load) = &self.loading.source {
            let losses = self.try_load(world, load, state, true)?;
            if let Source::File(load) = &mut self.loading.source {
                load.losses = losses;
            }
        }
        self.loading.touched = true;
        let (running, saved) = (&self.roster(world)?.running, saved_subsystems(state)?);
        let is_extra = |one: &&crate::subsystem::Instance| {
            one.on_demand && !saved.clone().any(|(name, _)| names::same(name, &one.name))
        };
        let mut stops = Vec::new();
        if running.iter().any(|one| is_extra(&one)) {
            let kept = self.registry.with_needs(running.iter().filter(|one| !is_extra(one)).map(|one| one.id));
            let extra = running.iter().rev().filter(|one| !kept.contains(&one.id));
            stops.extend(extra.flat_map(|one| [Work::Deinitialize(one.id), Work::EndParts(one.id)]));
        }
        self.schedule_in(world, stops.into_iter().chain([Work::SwapLoad]));
        Ok(())
    }

    fn swap(&mut self, world: WorldId, state: StateReader<'_>) -> Result<()> {
        let keep_commands = matches!(self.loading.source, Source::Rewind);
        self.world_mut(world)?.read(state, keep_commands)?;
        self.spoiled = None;
        self.schedule_in(world, [Work::Round(StepKind::Load), Work::EndLoad]);
        Ok(())
    }

    pub(super) fn end_load(&mut self, world: WorldId) -> Result<Option<Step>> {
        let failure = self.spoiled.take();
        let Loading { source, backup, touched, .. } = std::mem::take(&mut self.loading);
        if !(matches!(source, Source::File(_)) && failure.is_some() && touched) {
            self.world(world)?.settle();
        }
        match (source, failure) {
            (Source::File(load), None) => return self.end_file(world, *load),
            (Source::File(_), Some(cause)) if touched => {
                self.loading = Loading { source: Source::Undo(cause), state: backup, ..Loading::default() };
                self.schedule_in(world, [Work::StartForLoad]);
            }
            (Source::File(_), Some(cause)) | (Source::Undo(cause), None) => {
                self.report(self.step(StepKind::Loaded, world), cause.within("nothing was loaded"));
            }
            (Source::Undo(cause), Some(second)) => {
                let message = format!("nothing was loaded: {cause}; and going back failed too: {second}");
                self.report(self.step(StepKind::Loaded, world), Error::new(cause.kind(), message));
            }
            (Source::Snapshot(number), failure) => self.end_restore(world, number, failure)?,
            (Source::Rewind, failure) => return self.end_rewind(world, failure),
        }
        Ok(None)
    }

    fn end_rewind(&mut self, world: WorldId, failure: Option<Error>) -> Result<Option<Step>> {
        let step = Step { repeat: false, ..self.step(StepKind::TickEnded, world) };
        let rewound = self.world(world)?.tick_under_way != Some(step.tick);
        if let Some(cause) = failure {
            self.report(step, cause.within("the self-test could not rewind"));
        }
        if !rewound {
            return self.close_tick(Step { hash: self.world(world)?.hash().hash, ..step }).map(Some);
        }
        self.schedule_in(world, [Work::RunTick]);
        Ok(None)
    }

    fn end_restore(&mut self, world: WorldId, number: u32, failure: Option<Error>) -> Result<()> {
        let slot = self.worlds.get_mut(world)?;
        if let Some(mark) = slot.snapshot(number)?.mark {
            slot.wind_tape(mark);
        }
        slot.world.announce(EventKind::GAME_RESTORED, number, 0);
        self.schedule_in(world, [Work::CheckReplayEnd]);
        match failure {
            Some(cause) => self.report(self.step(StepKind::Restored, world), cause.within("the restore is incomplete")),
            None => self.schedule_in(world, [Work::Notify(StepKind::Restored, number)]),
        }
        self.reconcile_players(world)
    }

    fn end_file(&mut self, world: WorldId, load: Load) -> Result<Option<Step>> {
        let recorded = self.cut_tape(world)?;
        let slot = self.worlds.get_mut(world)?;
        slot.first_desync = None;
        match load.replay {
            Some(replay) => {
                slot.replace_tape(Some(Tape::Playing { replay: Box::new(replay), mark: Mark::default() }));
            }
            None => slot.world.clock().write()?.read_pacing(StateReader::new(&load.pacing))?,
        }
        slot.world.announce(EventKind::GAME_LOADED, 0, load.losses.0.len() as i64);
        self.note = load.losses.lines().into_bytes();
        self.schedule_in(world, [Work::NotifyLoaded, Work::CheckReplayEnd]);
        self.reconcile_players(world)?;
        Ok(recorded)
    }

    pub(super) fn notify_loaded(&mut self, world: WorldId) -> Step {
        self.attached = std::mem::take(&mut self.note);
        self.step(StepKind::Loaded, world)
    }
}

/// The subsystems that a state needs running, and whether it holds bytes of theirs. One may come twice.
fn saved_subsystems(state: StateReader<'_>) -> Result<impl Iterator<Item = (&str, bool)> + Clone> {
    let with_state = state.group("subsystems")?.fields().map_while(|field| Some((field.ok()?.name, true)));
    Ok(with_state.chain(state.texts("on_demand")?.map(|name| (name, false))))
}
