//! A tick: commands, calendar steps, tick steps, events, the hash.

use super::Runtime;
use super::tape::Tape;
use super::task::{Request, Work};
use crate::base::codec::Snapshot;
use crate::base::{Error, Result};
use crate::save::diff_states;
use crate::subsystem::{Step, StepKind, WorldId};
use crate::time::Unit;
use crate::world::{Extent, MOST_EVENTS, Run};
use crate::{error, refuse};

/// What the self-test keeps between the two runs of a tick.
#[derive(Debug, Default)]
pub(super) struct SelfTest {
    pub before: Snapshot,
    after_first: Vec<u8>,
    first_hash: u64,
}

impl Runtime {
    /// At the next safe point, applies the commands that wait for the next tick, without running it. This
    /// is how a paused game obeys orders. They see the world as they would have at the start of that tick.
    pub fn apply_commands(&mut self, world: WorldId) -> Result<()> {
        if self.world(world)?.replaying {
            refuse!(WrongState, "the world is playing a replay, which supplies the commands");
        }
        self.request(world, Request::ApplyCommands(world))
    }

    pub(super) fn begin_early_commands(&mut self, world: WorldId) -> Result<()> {
        if !self.world(world)?.replaying {
            self.take_commands(world, true)?;
            self.schedule_in(world, [Work::Command(0), Work::CommandsApplied]);
        }
        Ok(())
    }

    pub(super) fn end_early_commands(&mut self, world: WorldId) -> Result<()> {
        let world = self.world_mut(world)?;
        world.tick_under_way = None;
        world.settle();
        Ok(())
    }

    /// Feeds the clock, and begins a tick if one is due.
    pub(super) fn begin_due_tick(&mut self, world: WorldId, elapsed: Option<u64>) -> Result<bool> {
        let Some(slot) = self.worlds.find_mut(world) else { return Ok(false) };
        let mut clock = slot.world.clock().write()?;
        match elapsed {
            Some(elapsed) => _ = clock.feed(elapsed),
            None => clock.advance(std::mem::take(&mut slot.ordered))?,
        }
        if clock.due() == 0 {
            return Ok(false);
        }
        drop(clock);
        let self_test = slot.world.self_test;
        self.take_commands(world, false)?;
        self.schedule_in(world, [Work::RunTick]);
        if self_test {
            self.capture(world, &[], Work::KeepRewindPoint);
        }
        Ok(true)
    }

    /// Closes the next tick to new commands, and makes its commands the batch.
    pub(super) fn take_commands(&mut self, world: WorldId, early: bool) -> Result<()> {
        let slot = self.worlds.get_mut(world)?;
        // Whatever happened since the last tick carries that tick's number.
        slot.world.collect_events();
        let tick = slot.world.clock().read().tick() + 1;
        slot.world.tick_under_way = Some(tick);
        slot.world.store().begin_tick();
        let commands = &mut slot.world.commands;
        commands.take_due(tick, early);
        match &mut slot.tape {
            Some(Tape::Playing { replay, mark }) => replay.supply(mark, tick, commands),
            Some(Tape::Recording(recording)) => recording.replay.add_commands(&commands.batch),
            None => {}
        }
        Ok(())
    }

    pub(super) fn keep_rewind_point(&mut self, world: WorldId) -> Result<()> {
        self.check_unspoiled().map_err(|cause| cause.within("the self-test passes this tick over"))?;
        let slot = self.worlds.get_mut(world)?;
        slot.world.snapshot(&mut slot.self_test.before);
        slot.world.set_run(Run::First);
        Ok(())
    }

    pub(super) fn give_command(&mut self, world: WorldId, index: usize) -> Result<()> {
        // After each command, so that the order of events is the same however a pause splits the commands.
        self.world_mut(world)?.collect_events();
        let Some(command) = self.world(world)?.commands.batch.get(index) else { return Ok(()) };
        let stamp = command.stamp;
        let step = Step {
            tick: stamp.tick,
            id: command.kind,
            subject: stamp.player,
            sequence: stamp.sequence,
            early: command.early,
            ..Step::new(StepKind::Command, world)
        };
        self.schedule_in(world, [Work::Command(index + 1)]);
        self.begin_round(step);
        if self.round.is_none() {
            let player = stamp.player;
            refuse!(NotFound, "player {player}'s command is lost: no running subsystem wants Command steps");
        }
        self.attached.extend_from_slice(&self.worlds.get(world)?.world.commands.batch[index].bytes);
        Ok(())
    }

    pub(super) fn move_clock(&mut self, id: WorldId) -> Result<()> {
        let world = self.world_mut(id)?;
        let moved = world.clock().write().and_then(|mut clock| {
            // The tick has begun, so it goes on even if one of its commands has paused the clock.
            let due = (world.run != Run::Second).then(|| clock.take_tick()).flatten();
            due.map_or_else(|| clock.force_tick(), Ok)
        });
        let tick = moved.inspect_err(|_| {
            world.tick_under_way = None;
            world.settle();
            world.set_run(Run::Only);
        })?;
        tick.events().for_each(|event| world.show(event));
        let hashed = self.is_hashed(id, tick.number)?.then_some(Work::Round(StepKind::Hash));
        let calendar = tick.boundaries.map(|unit| Work::Round(calendar_step(unit)));
        let work = calendar.chain([Work::Round(StepKind::Tick), Work::NextEvent]).chain(hashed);
        self.schedule_in(id, work.chain([Work::EndTick]));
        Ok(())
    }

    pub(super) fn give_event(&mut self, id: WorldId) -> Result<()> {
        let world = self.world_mut(id)?;
        if world.unheard.len() == 0 {
            world.collect_events();
        }
        let Some(event) = world.unheard.front().map(|front| front.event) else {
            world.unheard.compact();
            return match std::mem::take(&mut world.unheard.dropped) {
                0 => Ok(()),
                lost => refuse!(
                    LimitExceeded,
                    "subscribers missed {lost} events: a part's queue was full, or the tick passed {MOST_EVENTS}"
                ),
            };
        };
        let step = Step::new(StepKind::Event, id);
        self.schedule_in(id, [Work::NextEvent]);
        self.begin_round(Step {
            id: event.kind.0,
            subject: event.subject,
            before: event.before,
            after: event.after,
            ..step
        });
        let unheard = &mut self.worlds.get_mut(id)?.world.unheard;
        self.attached.extend_from_slice(unheard.front().map_or(&[], |front| front.payload));
        unheard.pop();
        Ok(())
    }

    pub(super) fn end_tick(&mut self, id: WorldId) -> Result<Option<Step>> {
        let step = Step { repeat: false, ..self.step(StepKind::TickEnded, id) };
        let hashed = self.is_hashed(id, step.tick)?;
        let slot = self.worlds.get_mut(id)?;
        slot.world.hashes_as_version_1 =
            matches!(&slot.tape, Some(Tape::Playing { replay, .. }) if replay.version == 1);
        let hash = if hashed { slot.world.take_hash(step.tick) } else { 0 };
        match slot.world.run {
            Run::First => {
                slot.world.write(&mut slot.self_test.after_first, Extent::Hashed);
                slot.self_test.first_hash = hash;
                slot.world.set_run(Run::Second);
                self.begin_rewind(id);
                return Ok(None);
            }
            Run::Second if hash != slot.self_test.first_hash => {
                let mut after_second = Vec::new();
                slot.world.write(&mut after_second, Extent::Hashed);
                let place = diff_states(&slot.self_test.after_first, &after_second).ok().flatten();
                let place = place.map_or_else(String::new, |place| format!(", first at {place}"));
                self.report_desync(step, error!(Desync, "tick {} came out otherwise when run again{place}", step.tick));
            }
            _ => {}
        }
        self.close_tick(Step { hash, ..step }).map(Some)
    }

    pub(super) fn close_tick(&mut self, step: Step) -> Result<Step> {
        let world = self.world_mut(step.world)?;
        world.collect_events();
        world.set_run(Run::Only);
        world.commands.close_tick();
        world.tick_under_way = None;
        world.settle();
        let starts = (!world.starting.is_empty()).then_some(Work::StartWanted);
        self.advance_tape(step)?;
        self.schedule_in(step.world, starts);
        Ok(self.bare(step))
    }

    pub(super) fn report_desync(&mut self, step: Step, cause: Error) {
        if let Some(slot) = self.worlds.find_mut(step.world) {
            slot.first_desync.get_or_insert(step.tick);
        }
        self.report(step, cause);
    }

    fn is_hashed(&self, world: WorldId, tick: u64) -> Result<bool> {
        let slot = self.worlds.get(world)?;
        Ok(tick.is_multiple_of(slot.world.hash_interval.into()) || slot.tape.is_some() || slot.world.run != Run::Only)
    }
}

fn calendar_step(unit: Unit) -> StepKind {
    [StepKind::Hour, StepKind::Day, StepKind::Week, StepKind::Month, StepKind::Year][unit as usize]
}
