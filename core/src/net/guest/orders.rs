//! What a guest has its world do in a frame: load a state, roll back mispredictions, compare hashes, and run ticks.

use super::history::{History, SLOTS, UnverifiedTick};
use super::{Guest, Stage};
use crate::base::Result;
use crate::net::message::{ToHost, short_hash};
use crate::net::notices::{NoticeKind, Notices, one_line};
use crate::refuse;
use crate::runtime::World;
use crate::runtime::driver::{Attempt, Captured, Order, compare};

/// The order under way.
#[derive(Clone, Copy)]
pub(super) enum PendingOrder {
    /// A tick, with the hash of its commands.
    Tick([u64; 2]),
    /// Saving the desynced tick, to diff it against the host's.
    KeepOwnState,
    Load,
    Other,
}

impl Guest {
    pub fn next_order(&mut self, world: &mut World) -> Option<Order> {
        let order = match self.stage {
            Stage::Playing => self.play(world),
            _ => self.take_state(),
        };
        let Some((order, pending_order)) = order else {
            self.end_frame(world);
            return None;
        };
        self.pending_order = pending_order;
        Some(order)
    }

    pub fn finish_order(&mut self, world: &mut World, notices: &mut Notices, result: Result<Captured>) -> Result<()> {
        match self.pending_order {
            PendingOrder::Tick(commands) => {
                result?;
                let history = &mut self.history;
                if world.clock().read().tick() != history.present() + 1 {
                    refuse!(LimitExceeded, "the clock has stopped at tick {}", history.present());
                }
                history.runs.push_back(UnverifiedTick { commands, hash: world.hash().hash });
            }
            PendingOrder::KeepOwnState => self.kept_file = Some(result?.file),
            PendingOrder::Load => {
                result.map_err(|cause| cause.within("the host's game does not load here"))?;
                self.finish_load(world, notices)?;
            }
            PendingOrder::Other => result.map(drop)?,
        }
        Ok(())
    }

    pub fn drop_predictions(&mut self) -> Option<Order> {
        let history = &mut self.history;
        // A recording cannot roll back to a snapshot from before it began, so the next prediction takes a new one.
        history.has_snapshot = false;
        if !matches!(self.stage, Stage::Playing) || history.runs.is_empty() {
            return None;
        }
        // Verify the last tick first if it was no prediction, since there is no snapshot before it to roll back to.
        if history.present() <= history.confirmed && history.first_wrong_tick(self.options.player).is_none() {
            return None;
        }
        let order;
        (order, self.pending_order) = self.roll_back(self.history.verified);
        self.history.has_snapshot = false;
        Some(order)
    }

    fn play(&mut self, world: &mut World) -> Option<(Order, PendingOrder)> {
        let player = self.options.player;
        if std::mem::take(&mut self.history.is_doubtful)
            && let Some(wrong) = self.history.first_wrong_tick(player)
        {
            return Some(self.roll_back(wrong - 1));
        }
        if let Some(tick) = self.verify() {
            return self.go_out_of_step(tick);
        }
        let (present, history) = (self.history.present(), &mut self.history);
        if present > history.confirmed && self.pace.stands_still() {
            // Roll back to the confirmed tick, so that all peers show the same one during a pause.
            let confirmed = history.confirmed;
            history.front = confirmed;
            return Some(self.roll_back(confirmed));
        }
        if let Some(order) = self.roster.next_order(world) {
            return Some((order, PendingOrder::Other));
        }
        let next = present + 1;
        if history.timeline.give_batch(next, world) {
            history.has_snapshot = false;
            return Some((Order::ApplyEarly, PendingOrder::Other));
        }
        if next > self.pacing.goal || history.runs.len() == SLOTS - 1 {
            return None;
        }
        let attempt = Attempt { repeat: next <= history.farthest, predicted: next > history.confirmed };
        if attempt.predicted && !std::mem::replace(&mut history.has_snapshot, true) {
            return Some((Order::Snapshot(History::slot_of(present)), PendingOrder::Other));
        }
        history.give_commands(next, world);
        (history.farthest, history.front) = (history.farthest.max(next), history.front.max(next));
        history.has_snapshot = false;
        Some((Order::Tick(attempt), PendingOrder::Tick(history.hash_of_commands(next, player))))
    }

    fn roll_back(&mut self, tick: u64) -> (Order, PendingOrder) {
        let history = &mut self.history;
        history.runs.truncate((tick - history.verified) as usize);
        (history.has_snapshot, self.rollbacks) = (true, self.rollbacks + 1);
        (Order::RollBack(History::slot_of(tick)), PendingOrder::Other)
    }

    /// Compares the ticks that the host has confirmed with its hashes, and returns the first that differs.
    fn verify(&mut self) -> Option<u64> {
        let history = &mut self.history;
        while let Some(run) = history.runs.front().filter(|_| history.verified < history.confirmed) {
            let tick = history.verified + 1;
            if history.checks.front().is_some_and(|&check| check.0 == tick && check.1 != short_hash(run.hash)) {
                return Some(tick);
            }
            history.runs.pop_front();
            history.verify_through(tick);
        }
        None
    }

    /// Handles a desync: asks the host for its state of this tick, and rolls back to its own to compare them.
    fn go_out_of_step(&mut self, tick: u64) -> Option<(Order, PendingOrder)> {
        self.channel.send(ToHost::OutOfStep { transfer: self.transfer.number, tick });
        (self.stage, self.desync, self.kept_file) = (Stage::Waiting, Some(tick), None);
        let is_past_it = self.history.present() > tick;
        if is_past_it { Some(self.roll_back(tick)) } else { self.take_state() }
    }

    fn take_state(&mut self) -> Option<(Order, PendingOrder)> {
        match &mut self.stage {
            Stage::Waiting if self.desync.is_some() && self.kept_file.is_none() => {
                Some((Order::Capture, PendingOrder::KeepOwnState))
            }
            Stage::Receiving(state) if state.is_complete() => {
                let file = std::mem::take(&mut state.file);
                self.stage = Stage::Waiting;
                self.report_desync(&file);
                Some((Order::Load(file, (!self.transfer.repair).then_some(self.transfer.hash)), PendingOrder::Load))
            }
            _ => None,
        }
    }

    fn report_desync(&mut self, hosts: &[u8]) {
        if self.desync.take().is_some() {
            let difference = match self.kept_file.take() {
                Some(own) => compare(hosts, &own),
                None => "the host no longer has that tick to compare".into(),
            };
            self.channel.send(ToHost::Report { difference: &one_line(&difference) });
        }
    }

    fn finish_load(&mut self, world: &mut World, notices: &mut Notices) -> Result<()> {
        let tick = self.transfer.tick;
        if world.clock().read().tick() != tick {
            refuse!(Corrupt, "the host's state is not of the tick that it announced");
        }
        let history = &mut self.history;
        history.runs.clear();
        history.verify_through(tick);
        (history.has_snapshot, history.front, self.pacing.goal) = (false, tick, tick);
        (self.stage, self.kept_file, self.has_joined) = (Stage::Playing, None, true);
        *world.hash_interval() = self.hash_intervals[0];
        if !self.transfer.repair {
            world.doubt_predictions();
            world.settle_predictions(u64::MAX, self.options.report_outcomes);
            self.roster.set(self.options.player, true);
            notices.push(NoticeKind::Joined, self.options.player, 0, tick, "");
        }
        self.roster.check_all();
        self.report_progress();
        self.show_pace(world)
    }

    fn end_frame(&mut self, world: &mut World) {
        if matches!(self.stage, Stage::Playing) {
            let (verified, present) = (self.history.verified, self.history.present());
            world.settle_predictions(verified, self.options.report_outcomes);
            let age = |slot| (History::slot_of(present) + SLOTS - slot) % SLOTS;
            world.free_driver_snapshots(|slot| slot < SLOTS && age(slot) as u64 <= present - verified);
        }
        if self.now >= self.next_report && !matches!(self.stage, Stage::SentHello) {
            self.report_progress();
        }
    }
}
