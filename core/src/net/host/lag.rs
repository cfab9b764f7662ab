//! How far each guest is behind, and what the host does about it.

use std::collections::VecDeque;

use super::Host;
use super::peer::Stage;
use super::seats::LeaveReason;
use crate::net::notices::{NoticeKind, Notices};
use crate::net::{MILLISECOND, SECOND};

/// The least play time between two marks.
const MARK_INTERVAL: u64 = 15 * MILLISECOND;
/// A guest that exceeds the allowed lag by this much is sent the current state, which is quicker than catching up.
const FARTHEST_BEHIND: u64 = 60 * SECOND;
/// The fractions of the allowed lag at which the game begins to slow, and at which a player has caught up.
const LAGGING: f64 = 0.75;
const CAUGHT_UP: f64 = 0.5;

/// The time that the ticks so far would have taken at their speeds. Lag is measured in it, so that neither a pause nor
/// a change of speed makes a guest seem late.
#[derive(Default)]
pub(super) struct PlayTime {
    pub now: u64,
    /// Ticks, and the time at which each had run.
    marks: VecDeque<(u64, u64)>,
}

impl PlayTime {
    pub fn add_tick(&mut self, tick: u64, ticks_per_second: f64, max_lag: u64) {
        self.now = self.now.saturating_add((SECOND as f64 / ticks_per_second).ceil() as u64);
        if self.marks.back().is_none_or(|&(_, time)| self.now - time >= MARK_INTERVAL) {
            self.marks.push_back((tick, self.now));
        }
        while self.marks.get(1).is_some_and(|&(_, time)| self.now - time > FARTHEST_BEHIND + max_lag) {
            self.marks.pop_front();
        }
    }

    /// How long ago the tick after this one ran.
    fn since(&self, tick: u64) -> u64 {
        let next = self.marks.get(self.marks.partition_point(|&(marked, _)| marked <= tick));
        next.map_or(0, |&(_, time)| self.now - time)
    }
}

impl Host {
    pub(super) fn max_lag(&self) -> u64 {
        u64::from(self.options.max_lag) * MILLISECOND
    }

    /// The lag of the slowest player, as a share of what is allowed.
    pub(super) fn worst_lag(&self) -> f64 {
        let playing = self.peers.iter().filter(|peer| matches!(peer.stage, Stage::Playing));
        playing
            .map(|peer| peer.tick)
            .min()
            .map_or(0.0, |tick| self.play_time.since(tick) as f64 / self.max_lag() as f64)
    }

    /// How much of a frame's time the clock is fed.
    pub(super) fn time_to_feed(&self, elapsed: u64) -> u64 {
        if !self.peers.iter().any(|peer| matches!(peer.stage, Stage::Playing)) {
            return elapsed;
        }
        // Cap the frame, since catching up on the host's own stall would make its guests seem to lag.
        let elapsed = elapsed.min(self.max_lag() / 4);
        (elapsed as f64 * ((1.0 - self.worst_lag()) / (1.0 - LAGGING)).clamp(0.0, 1.0)) as u64
    }

    /// Follows one guest's lag, and drops it if it keeps the host waiting.
    pub(super) fn watch(&mut self, index: usize, notices: &mut Notices) {
        let (now, timeout, max_lag) = (self.now, u64::from(self.options.timeout) * MILLISECOND, self.max_lag());
        let peer = &mut self.peers[index];
        let behind = self.play_time.since(peer.tick);
        let (lag, was_lagging) = (behind as f64 / max_lag as f64, self.roster.lagging.has(peer.player));
        let is_slow = now - peer.progressed > timeout / 2;
        match peer.stage {
            Stage::Gone => return,
            Stage::CatchingUp if behind > FARTHEST_BEHIND + max_lag => peer.wait_for_state(false),
            // Start waiting for a guest that has caught up, or that cannot do so by itself.
            Stage::CatchingUp if peer.player != 0 && (lag < CAUGHT_UP || is_slow) => {
                (peer.stage, peer.progressed) = (Stage::Playing, now);
            }
            _ => {}
        }
        let is_lagging = matches!(peer.stage, Stage::Playing) && lag > if was_lagging { CAUGHT_UP } else { LAGGING };
        let awaited = match &peer.stage {
            Stage::AwaitingHello => Some("said hello"),
            Stage::Loading(state) if !state.waits_for_host() => Some("taken the host's state"),
            Stage::Playing if is_lagging => Some("run a tick"),
            _ => None,
        };
        if awaited.is_none() && !matches!(peer.stage, Stage::CatchingUp) {
            peer.progressed = now;
        }
        let missed = match awaited {
            _ if now - peer.heard > timeout => Some("been heard from"),
            awaited => awaited.filter(|_| now - peer.progressed > timeout),
        };
        if let Some(missed) = missed {
            let reason = format!("the guest has not {missed} for {} ms", self.options.timeout);
            self.drop_peer(index, &reason, LeaveReason::Dropped, notices);
        } else if is_lagging != was_lagging {
            self.roster.lagging.set(peer.player, is_lagging);
            let kind = if is_lagging { NoticeKind::Lagging } else { NoticeKind::CaughtUp };
            self.announce(kind, index, self.tick, "", notices);
        }
    }
}
