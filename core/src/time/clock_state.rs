//! A clock in saves, snapshots and hashes.

use std::sync::Arc;

use super::position::Position;
use super::{Clock, Date, Ratio};
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::{Error, Result};
use crate::error;

/// Only a calendar's lengths are state, so players who name their months differently stay in step. If the lengths have
/// changed since a save, that is a loss, and the saved date is clamped. The number of ticks in an hour is not loaded,
/// since this game's rate and rules are made for its own.
impl State for Clock {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        let Position { calendar, ticks_per_hour, tick, tick_of_hour, date, .. } = &self.position;
        out.value("tick", *tick);
        out.values("date", &[date.year, date.month, date.day, date.hour]);
        out.value("tick_of_hour", *tick_of_hour);
        out.value("ticks_per_hour", *ticks_per_hour);
        out.values("calendar", calendar.lengths());
    }

    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let calendar = Arc::clone(self.calendar());
        let mut parts = input.exactly("date", 4)?.iter();
        let [year, month, day, hour] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let mut date = Date { year, month, day, hour };

        let lengths = input.values::<u16>("calendar")?;
        if !lengths.equals(calendar.lengths()) {
            losses.missing("calendar", &describe_lengths(lengths.iter())?);
            date = calendar.clamp(date);
        }

        let mut position = Position::new(calendar, date, input.value("ticks_per_hour")?).map_err(damaged)?;
        position.move_to(input.value("tick")?, date, input.value("tick_of_hour")?).map_err(damaged)?;
        let ticks_per_hour = self.ticks_per_hour();
        let into_hour = u64::from(position.tick_of_hour) * u64::from(ticks_per_hour);
        position.tick_of_hour = (into_hour / u64::from(position.ticks_per_hour)) as u32;
        position.ticks_per_hour = ticks_per_hour;
        self.position = position;
        Ok(())
    }
}

impl Clock {
    /// Resets a standalone clock to an earlier position. The pacing stays, and no event is queued.
    pub fn restore(&mut self, tick: u64, date: Date, tick_of_hour: u32) -> Result<()> {
        self.position.move_to(tick, date, tick_of_hour)
    }

    /// Writes speed and pause, which a save keeps but a hash or a snapshot must not.
    pub fn write_pacing(&self, out: &mut StateWriter<'_>) {
        out.value("speed_numerator", self.speed().numerator());
        out.value("speed_denominator", self.speed().denominator());
        out.value("paused", u8::from(self.is_paused()));
    }

    /// Takes the written speed and pause, and drops the ticks and the part of a tick that were waiting.
    /// The limit stays. A refusal changes nothing.
    pub fn read_pacing(&mut self, input: StateReader<'_>) -> Result<()> {
        let speed = Ratio::new(input.value("speed_numerator")?, input.value("speed_denominator")?).map_err(damaged)?;
        match input.value::<u8>("paused")? {
            paused @ (0 | 1) => self.restart_pacing(speed, paused == 1),
            other => return Err(damaged(error!(Corrupt, "`paused` is {other}"))),
        }
        Ok(())
    }
}

fn describe_lengths(mut lengths: impl ExactSizeIterator<Item = u16>) -> Result<String> {
    let (Some(hours), Some(week), months @ 1..) = (lengths.next(), lengths.next(), lengths.len()) else {
        return Err(damaged(error!(Corrupt, "its calendar has no months")));
    };
    let days: u64 = lengths.map(u64::from).sum();
    Ok(format!("{days} days of {hours} hours in {months} months and weeks of {week}"))
}

fn damaged(cause: Error) -> Error {
    error!(Corrupt, "the saved clock is damaged: {cause}")
}
