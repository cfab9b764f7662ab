//! A world's link to the match that drives it.

use std::thread::ThreadId;

use super::predictions::Predictions;
use super::{World, WriteScope};
use crate::base::Result;
use crate::refuse;
use crate::runtime::driver::{Attempt, Driver, Side};
use crate::runtime::{Step, StepKind};
use crate::save::Stamp;
use crate::time::Ratio;

#[derive(Default)]
pub(crate) struct MatchLink {
    /// It stays after its match has ended, for the last bytes and notices.
    driver: Option<Box<dyn Driver>>,
    /// The thread that pulls the steps of the order under way.
    thread: Option<ThreadId>,
    /// Whether the host is in a step that every peer runs alike.
    in_shared_step: bool,
    /// A guest's speed and pause before the tick under way.
    pace: Option<(Ratio, bool)>,
    pub(in crate::runtime) attempt: Attempt,
    pub(super) predictions: Predictions,
}

impl World {
    /// This peer's side, if the world is in a match.
    #[inline]
    pub(crate) fn side(&self) -> Option<Side> {
        self.link.driver.as_ref()?.side()
    }

    pub(crate) fn driver(&mut self) -> Option<&mut dyn Driver> {
        self.link.driver.as_deref_mut()
    }

    /// Runs `work` with the driver taken out of the world, so that both can be borrowed.
    pub(crate) fn with_driver<T>(&mut self, work: impl FnOnce(&mut dyn Driver, &mut Self) -> T) -> Option<T> {
        let mut driver = self.link.driver.take()?;
        let result = work(&mut *driver, self);
        self.link.driver = Some(driver);
        Some(result)
    }

    pub(crate) fn set_driver(&mut self, driver: Box<dyn Driver>) -> Result<()> {
        let name = &self.name;
        if self.side().is_some() {
            refuse!(WrongState, "the world `{name}` is in a match already; leave that one first");
        } else if self.is_replaying() {
            refuse!(WrongState, "the world `{name}` is playing a replay; end it before a match begins");
        } else if self.current_tick.is_some() || self.link.thread.is_some() {
            refuse!(Busy, "a match begins between passes or in a phase, and not in a tick or a load");
        }
        self.check_not_torn()?;
        self.link = MatchLink { driver: Some(driver), ..MatchLink::default() };
        Ok(())
    }

    /// Frees the driver's snapshots, but for those in the slots that it has `kept`.
    pub(crate) fn free_driver_snapshots(&mut self, kept: impl Fn(usize) -> bool) {
        self.snapshots.free_driver_slots(kept);
    }

    pub(crate) fn hash_interval(&mut self) -> &mut u32 {
        &mut self.hash_interval
    }

    /// Notes which step the host is running as it calls the world.
    #[inline]
    pub(in crate::runtime) fn note_step(&mut self, step: Option<&Step>) {
        use StepKind::*;
        self.link.in_shared_step = step.is_some_and(|step| {
            step.world == self.id
                && matches!(
                    step.kind,
                    Command | Hour | Day | Week | Month | Year | Tick | Event | Initialize | Deinitialize | Load
                )
        });
    }

    /// The driver, if a command submitted now must be sent to the peers. One from a shared step is made by each peer.
    pub(super) fn driver_for_commands(&mut self) -> Option<&mut dyn Driver> {
        self.side()?;
        let is_pulling = |thread| thread == std::thread::current().id();
        let is_shared = self.link.in_shared_step && self.link.thread.is_none_or(is_pulling);
        self.driver().filter(|_| !is_shared)
    }

    /// The player that 0 stands for outside the game's own steps: this peer's in a match, or in a fork of one.
    pub(super) fn own_player(&mut self) -> u32 {
        let inherited = self.parent.as_ref().map_or(0, |parent| parent.player);
        self.driver_for_commands().map_or(inherited, |driver| driver.own_player())
    }

    /// Queues a command that came through the match. A full queue is full on every peer, so all leave it out.
    pub(crate) fn take_command(&mut self, tick: u64, player: u32, kind: u32, bytes: &[u8]) {
        _ = self.commands.push(Stamp { tick, player, sequence: 0 }, kind, bytes);
    }

    /// How many commands the driver holds.
    pub(super) fn commands_in_match(&self) -> usize {
        let mut count = 0;
        self.link.driver.iter().for_each(|driver| driver.visit_waiting(self.now(), &mut |_, _, _| count += 1));
        count
    }

    /// The state for a file, with the commands that the driver holds among those that wait.
    pub(in crate::runtime) fn write_for_file(&mut self) -> Vec<u8> {
        if self.side().is_none() {
            return self.write(WriteScope::Save);
        }
        let own = self.commands.clone();
        self.with_driver(|driver, world| world.take_waiting(driver));
        let state = self.write(WriteScope::Save);
        self.commands = own;
        state
    }

    /// Queues the commands that a driver holds.
    pub(crate) fn take_waiting(&mut self, driver: &dyn Driver) {
        let now = self.now();
        driver.visit_waiting(now, &mut |stamp, kind, bytes| self.take_command(stamp.tick, stamp.player, kind, bytes));
    }

    /// The hash of the world as it is now, without replacing that of the last tick.
    pub(in crate::runtime) fn present_hash(&mut self) -> u64 {
        let last = self.hash;
        let hash = self.take_hash(0);
        self.hash = last;
        hash
    }

    pub(in crate::runtime) fn begin_order(&mut self) {
        self.link.thread = Some(std::thread::current().id());
    }

    pub(in crate::runtime) fn end_order(&mut self) {
        (self.link.thread, self.link.attempt) = (None, Attempt::default());
    }

    pub(in crate::runtime) fn begin_attempt(&mut self, attempt: Attempt) {
        self.collect_events();
        self.link.attempt = attempt;
        if self.side() == Some(Side::Guest) {
            let clock = self.clock.read();
            self.link.pace = Some((clock.speed(), clock.is_paused()));
            self.link.predictions.set_predicting(Some(attempt.predicted));
        }
    }

    /// Undoes what a guest's tick did to the speed and the pause. The host runs that tick too, and sends both.
    pub(super) fn end_attempt(&mut self) {
        let Some((speed, paused)) = self.link.pace.take() else { return };
        self.collect_events();
        self.link.predictions.set_predicting(None);
        if let Ok(mut clock) = self.clock.write() {
            clock.set_speed(speed);
            clock.set_paused(paused);
        }
    }

    /// Notes that the world has been rolled back to its present tick.
    pub(in crate::runtime) fn undo_predictions(&mut self) {
        let tick = self.now();
        self.link.predictions.undo_after(tick);
    }

    /// Confirms or cancels the predicted events up to `tick`. With `report`, the interface gets each again.
    pub(crate) fn settle_predictions(&mut self, tick: u64, report: bool) {
        let interface = &mut self.interface_events;
        self.link.predictions.settle(tick, |event| {
            if report {
                interface.offer(event);
            }
        });
    }

    /// Notes that no predicted event will be confirmed, unless a later tick raises it again.
    pub(crate) fn doubt_predictions(&mut self) {
        self.link.predictions.undo_after(0);
    }
}
