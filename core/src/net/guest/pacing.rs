//! How many ticks a guest runs in a frame. It decides when they run and never what they do, so floats are safe here.
//!
//! A guest aims for an offset from the host's tick. In lockstep it stays behind by a jitter buffer. With rollback it
//! runs ahead by the time that a command takes to reach the host. The clock is fed slightly more or less time to reach
//! that offset.

use super::Guest;
use crate::base::Result;
use crate::net::host::SEND_INTERVAL;
use crate::net::limits::MOST_PREDICTED;
use crate::net::{MILLISECOND, SECOND};
use crate::runtime::World;

/// The time constant of the correction, in seconds.
const SETTLING_TIME: f64 = 0.3;
/// A guest that is behind runs at most this many times as fast as the game.
const FASTEST_CATCH_UP: f64 = 3.0;
/// When it is further behind, it runs the backlog divided by this in each frame, so that any backlog clears soon.
const BACKLOG_SHARE: u64 = 64;
/// How many seconds beyond one tick the host is assumed to keep running when no message arrives.
const LONGEST_GUESS: f64 = 0.1;
/// The weight of a new sample in the smoothed round trip.
const WEIGHT: f64 = 0.125;

#[derive(Default)]
pub(super) struct Pacing {
    /// The smoothed round trip and its mean deviation, in seconds.
    round_trip: Option<(f64, f64)>,
    /// When the host last confirmed ticks.
    ticks_came: u64,
    ticks_per_second: f64,
    /// Whether a tick is due that could not run yet.
    is_owed: bool,
    /// The tick to reach in this frame.
    pub goal: u64,
}

impl Pacing {
    /// Records the answer to a ping sent at `time`, which the host delayed by `held` milliseconds.
    pub fn note_answer(&mut self, now: u64, time: u64, held: u32) {
        let measure = (now / MILLISECOND).saturating_sub(time).saturating_sub(held.into()) as f64 / 1000.0;
        let (mean, deviation) = self.round_trip.get_or_insert((measure, 0.0));
        *deviation += WEIGHT * ((measure - *mean).abs() - *deviation);
        *mean += WEIGHT * (measure - *mean);
    }

    pub fn note_ticks(&mut self, now: u64) {
        self.ticks_came = now;
    }

    pub fn round_trip_in_milliseconds(&self) -> u32 {
        (self.round_trip.unwrap_or_default().0 * 1000.0).round() as u32
    }

    /// The ticks by which a command is late in lockstep.
    pub fn lockstep_delay(&self) -> u32 {
        ((self.round_trip.unwrap_or_default().0 + self.buffer()) * self.ticks_per_second).round() as u32
    }

    /// The jitter buffer: the seconds that lockstep stays behind the confirmed tick, so that it seldom has to wait.
    fn buffer(&self) -> f64 {
        seconds(SEND_INTERVAL) + 2.0 * self.round_trip.unwrap_or_default().1
    }

    /// The ticks that rollback runs ahead of the confirmed tick.
    fn lead(&self, input_delay: u32) -> f64 {
        let (mean, deviation) = self.round_trip.unwrap_or_default();
        (mean + 2.0 * deviation) * self.ticks_per_second + 1.0 - f64::from(input_delay)
    }
}

impl Guest {
    /// Sets the frame's goal.
    pub(super) fn plan_ticks(&mut self, world: &World, elapsed: u64) -> Result<()> {
        let (mut clock, pacing) = (world.clock().write()?, &mut self.pacing);
        let (present, confirmed) = (self.history.present(), self.history.confirmed);
        let (rate, elapsed) = (self.pace.ticks_per_second(clock.rate()), seconds(elapsed));
        pacing.ticks_per_second = rate;
        let backlog = confirmed.saturating_sub(present) / BACKLOG_SHARE;
        let (earned, last) = if self.pace.stands_still() {
            ((elapsed * rate * FASTEST_CATCH_UP).ceil().max(1.0) as u64, confirmed)
        } else {
            let host = (seconds(self.now - pacing.ticks_came) * rate).min(1.0 + LONGEST_GUESS * rate);
            let behind = -pacing.buffer() * rate;
            let aim = if self.options.rollback { pacing.lead(self.options.input_delay).max(behind) } else { behind };
            // Where the frame would end with no correction, counted from the confirmed tick.
            let own = (i128::from(present) - i128::from(confirmed)) as f64 + f64::from(u8::from(pacing.is_owed));
            let error = (host + aim - (own + clock.progress().to_f64() + elapsed * rate)) / rate;
            let correction = error * (elapsed / SETTLING_TIME).min(1.0);
            let fed = (elapsed + correction).clamp(0.0, elapsed * FASTEST_CATCH_UP);
            let earned = clock.feed((fed * SECOND as f64) as u64) + u64::from(pacing.is_owed);
            (earned, confirmed + if self.options.rollback { MOST_PREDICTED } else { 0 })
        };
        clock.drop_waiting_ticks();
        let wanted = present + earned.saturating_add(backlog).min(clock.max_ticks_per_frame().into());
        (pacing.goal, pacing.is_owed) = (wanted.min(last), wanted > last && !self.pace.stands_still());
        Ok(())
    }
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / SECOND as f64
}
