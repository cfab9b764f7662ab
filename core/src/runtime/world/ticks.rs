//! The parts of a tick that run no host code: opening it, moving the clock, and closing it.

use super::World;
use crate::base::Result;
use crate::runtime::Phase;
use crate::runtime::replays::ReplayState;
use crate::time::Tick;

/// Which run of a tick is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Run {
    /// The self-test is off.
    Only,
    First,
    Second,
}

/// A tick that takes no more commands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenTick {
    pub tick: u64,
    /// Only its commands are being applied, in a pause.
    early: bool,
}

impl World {
    /// Whether it is fed time and ticks in this phase.
    pub(crate) fn ticks_in(&self, phase: Phase) -> bool {
        self.active && self.tick_phase == phase && self.torn.is_none()
    }

    /// The tick under way, or else the last.
    pub(crate) fn now(&self) -> u64 {
        self.current_tick.map_or_else(|| self.clock.read().tick(), |open| open.tick)
    }

    pub(crate) fn is_applying_early(&self) -> bool {
        self.current_tick.is_some_and(|open| open.early)
    }

    /// Closes the next tick to new commands, and makes its commands the batch.
    pub(crate) fn open_tick(&mut self, early: bool) {
        // Whatever happened since the last tick carries that tick's number.
        self.collect_events();
        if self.history.is_on() {
            self.log_tick_start(early);
        }
        let tick = self.now() + 1;
        self.current_tick = Some(OpenTick { tick, early });
        self.store.begin_tick();
        let commands = &mut self.commands;
        commands.take_due(tick, early);
        match &mut self.replay_state {
            ReplayState::Playing(replay, mark) => {
                commands.clear_batch();
                replay.supply(mark, tick, |stamp, kind, early, bytes| commands.add_to_batch(stamp, kind, early, bytes));
            }
            ReplayState::Recording(recording) => {
                for command in &commands.batch {
                    recording.replay.add_command(command.stamp, command.kind, command.early, &command.bytes);
                }
            }
            ReplayState::Off | ReplayState::Played(_) => {}
        }
    }

    /// Moves the clock to the open tick, even if one of the tick's commands has paused it.
    pub(crate) fn move_clock(&mut self) -> Result<Tick> {
        let mut clock = self.clock.write()?;
        let due = (self.run != Run::Second).then(|| clock.take_tick()).flatten();
        let tick = due.map_or_else(|| clock.force_tick(), Ok)?;
        drop(clock);
        // Nobody draws a fork, and these would soon crowd the game's own events out of its queue.
        if self.parent.is_none() {
            tick.events().for_each(|event| self.raise(event));
        }
        Ok(tick)
    }

    /// Ends the open tick. Unless it `ran`, the stamps of its commands stay taken.
    pub(crate) fn close_tick(&mut self, ran: bool) {
        self.collect_events();
        self.set_run(Run::Only);
        if ran {
            self.commands.close_tick();
        }
        self.leave_tick();
    }

    /// Ends the open tick, or the applying of its commands in a pause.
    pub(crate) fn leave_tick(&mut self) {
        self.end_attempt();
        if self.history.is_on() {
            self.log_tick_end();
        }
        self.current_tick = None;
        self.publish_to_views();
    }

    pub(crate) fn set_run(&mut self, run: Run) {
        if self.run != Run::Only && run != Run::Second {
            self.first_run_stamps.clear();
        }
        self.run = run;
    }
}
