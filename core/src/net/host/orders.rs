//! What the host has its world do in a frame.

use std::sync::Arc;

use super::Host;
use super::checks::{CHECKS_A_LAG, Check};
use super::peer::Stage;
use super::seats::LeaveReason;
use crate::base::Result;
use crate::net::MILLISECOND;
use crate::net::message::{ToGuest, short_hash};
use crate::net::notices::Notices;
use crate::net::transfer::{Sending, check_size};
use crate::refuse;
use crate::runtime::World;
use crate::runtime::driver::{Attempt, Captured, Order};

/// The least time between two captures of the state, so that guests who come and go cannot keep the host busy.
const CAPTURE_INTERVAL: u64 = 250 * MILLISECOND;
/// Once the unsent checks reach this many bytes, ticks are sent without waiting for the end of the frame.
const LONGEST_CHECKS: usize = 1024;

/// The order under way.
#[derive(Clone, Copy)]
pub(super) enum PendingOrder {
    Tick,
    Snapshot(Check),
    /// Capturing the current state, for the guests that wait for one.
    Capture,
    /// Capturing a checked tick, for the guests that desynced at it.
    Repair(Check),
    Other,
}

impl Host {
    pub fn next_order(&mut self, world: &mut World) -> Option<Order> {
        let order;
        (order, self.pending_order) = self.choose_order(world)?;
        Some(order)
    }

    fn choose_order(&mut self, world: &mut World) -> Option<(Order, PendingOrder)> {
        if let Some(check) = self.checks.wanted.take() {
            return Some((Order::Snapshot(check.slot), PendingOrder::Snapshot(check)));
        }
        self.share_pace(world);
        if let Some(order) = self.roster.next_order(world) {
            return Some((order, PendingOrder::Other));
        }
        if std::mem::take(&mut self.wants_apply) && self.pace.stands_still() {
            self.tell_followers(ToGuest::Apply {});
            self.peers.iter_mut().for_each(|peer| peer.last_command_tick = 0);
            self.timeline.close_batch(self.tick + 1);
            self.timeline.give_batch(self.tick + 1, world);
            return Some((Order::ApplyEarly, PendingOrder::Other));
        }
        if world.clock().read().due() > 0 && self.worst_lag() < 1.0 {
            self.tick += 1;
            let commands = self.timeline.at(self.tick);
            commands.iter().for_each(|command| command.give_to(world, self.tick));
            if !commands.is_empty() {
                self.unsent.due = 0;
            }
            self.timeline.forget_through(self.tick);
            return Some((Order::Tick(Attempt::default()), PendingOrder::Tick));
        }
        // In a running game, a pong waits to share a packet with the next ticks.
        let is_idle = self.unsent.ticks == 0 && self.now < self.unsent.due + super::SEND_INTERVAL;
        if self.now >= self.unsent.due && !is_idle {
            self.send_ticks();
        }
        self.choose_capture()
    }

    fn choose_capture(&mut self) -> Option<(Order, PendingOrder)> {
        if self.now < self.next_capture {
            return None;
        }
        let mut chosen = None;
        for peer in &mut self.peers {
            match (&peer.stage, chosen.is_none()) {
                (Stage::OutOfStep, true) => match self.checks.find(peer.tick) {
                    Some(check) => chosen = Some((Order::CaptureSnapshot(check.slot), PendingOrder::Repair(check))),
                    None => peer.wait_for_state(false),
                },
                (Stage::Waiting, true) => chosen = Some((Order::Capture, PendingOrder::Capture)),
                _ => {}
            }
        }
        chosen.inspect(|_| self.next_capture = self.now + CAPTURE_INTERVAL)
    }

    pub fn finish_order(&mut self, world: &mut World, notices: &mut Notices, result: Result<Captured>) -> Result<()> {
        match self.pending_order {
            PendingOrder::Tick => result.and_then(|_| self.finish_tick(world))?,
            // The subsystem's failure has been reported, and a guest that needs this tick gets a later one.
            PendingOrder::Snapshot(check) => result.into_iter().for_each(|_| self.checks.keep(check)),
            PendingOrder::Capture => self.send_state(result, None, notices),
            PendingOrder::Repair(check) => self.send_state(result, Some(check), notices),
            PendingOrder::Other => result.map(drop)?,
        }
        Ok(())
    }

    fn finish_tick(&mut self, world: &mut World) -> Result<()> {
        let (tick, rate) = (world.clock().read().tick(), world.clock().read().rate());
        if tick != self.tick {
            refuse!(LimitExceeded, "its clock has stopped at tick {tick}");
        }
        self.unsent.ticks += 1;
        self.play_time.add_tick(tick, self.pace.ticks_per_second(rate), self.max_lag());
        let is_hashed = tick.is_multiple_of((*world.hash_interval()).into());
        if is_hashed && self.play_time.now >= self.checks.due && self.peers.iter().any(|peer| peer.follows()) {
            self.checks.due = self.play_time.now.saturating_add(self.max_lag() / CHECKS_A_LAG);
            self.checks.want(tick);
            self.note_check(short_hash(world.hash().hash));
        }
        if self.unsent.checks.len() > LONGEST_CHECKS || self.unsent.ticks == u32::MAX {
            self.send_ticks();
        }
        Ok(())
    }

    /// Begins to send a state to all who wait for it: the present, or for a `repair` that of a checked tick.
    fn send_state(&mut self, captured: Result<Captured>, repair: Option<Check>, notices: &mut Notices) {
        self.send_ticks();
        let state =
            captured.and_then(|Captured { file, hash }| check_size(file.len()).map(|()| (Arc::new(file), hash)));
        for index in 0..self.peers.len() {
            let peer = &mut self.peers[index];
            match (&peer.stage, repair) {
                (Stage::Waiting, None) => peer.tick = self.tick,
                (Stage::OutOfStep, Some(check)) if check.tick == peer.tick => peer.begin_transfer(),
                _ => continue,
            }
            let (file, hash) = match &state {
                Ok((file, hash)) => (file, *hash),
                Err(cause) => {
                    self.drop_peer(
                        index,
                        &format!("the host cannot send its game: {cause}"),
                        LeaveReason::Dropped,
                        notices,
                    );
                    continue;
                }
            };
            let (transfer, tick, size) = (peer.transfer, peer.tick, file.len() as u32);
            peer.channel.send(ToGuest::State { transfer, tick, size, hash, repair: repair.is_some() });
            (peer.stage, peer.progressed) = (Stage::Loading(Sending::new(Arc::clone(file))), self.now);
            if repair.is_none() {
                peer.channel.send(ToGuest::Pace { speed: self.pace.speed, paused: self.pace.paused });
                self.timeline.after(self.tick).for_each(|(tick, command)| peer.send_command(tick, command, 0));
            }
        }
    }
}
