//! The part of a clock that decides the game, and how a clock is saved.

use std::sync::Arc;

use super::{Boundaries, Calendar, Clock, Date, Ratio, Tick, Unit};
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::{Error, Result};
use crate::{error, refuse};

/// Where in game time a clock stands.
#[derive(Clone, Debug)]
pub(super) struct Position {
    pub calendar: Arc<Calendar>,
    pub ticks_per_hour: u32,
    pub tick: u64,
    pub tick_of_hour: u32,
    pub date: Date,
    /// `date`, as hours since the epoch.
    pub hours: i64,
    last_hour: i64,
}

impl Position {
    pub fn new(calendar: Arc<Calendar>, date: Date, ticks_per_hour: u32) -> Result<Self> {
        const MOST: u32 = Clock::MAX_TICKS_PER_HOUR;
        match ticks_per_hour {
            0 => refuse!(InvalidArgument, "an hour must have at least 1 tick"),
            1..=MOST => {}
            _ => refuse!(LimitExceeded, "{ticks_per_hour} ticks an hour are past the limit of {MOST}"),
        }
        let (hours, last_hour) = (calendar.to_hours(date)?, *calendar.hour_range().end());
        Ok(Self { calendar, ticks_per_hour, tick: 0, tick_of_hour: 0, date, hours, last_hour })
    }

    pub fn move_to(&mut self, tick: u64, date: Date, tick_of_hour: u32) -> Result<()> {
        if tick > Clock::MAX_TICK {
            refuse!(LimitExceeded, "tick {tick} is past the limit of {}", Clock::MAX_TICK);
        }
        if tick_of_hour >= self.ticks_per_hour {
            refuse!(
                InvalidArgument,
                "the ticks of an hour run from 0 to {}, not {tick_of_hour}",
                self.ticks_per_hour - 1
            );
        }
        (self.hours, self.date) = (self.calendar.to_hours(date)?, date);
        (self.tick, self.tick_of_hour) = (tick, tick_of_hour);
        Ok(())
    }

    /// The ticks before the last tick or the calendar's end.
    pub fn ticks_left(&self) -> u64 {
        let in_later_hours = self.last_hour.abs_diff(self.hours).saturating_mul(self.ticks_per_hour.into());
        let in_this_hour = self.ticks_per_hour - 1 - self.tick_of_hour;
        in_later_hours.saturating_add(in_this_hour.into()).min(Clock::MAX_TICK - self.tick)
    }

    /// Moves on by a tick, unless time has ended.
    #[inline]
    pub fn step(&mut self) -> Option<Tick> {
        let ends_hour = self.tick_of_hour + 1 == self.ticks_per_hour;
        if self.tick == Clock::MAX_TICK || (ends_hour && self.hours == self.last_hour) {
            return None;
        }
        self.tick += 1;
        self.tick_of_hour += 1;
        let boundaries = if ends_hour { self.begin_hour() } else { Boundaries::default() };
        Some(Tick { number: self.tick, date: self.date, hours: self.hours, boundaries })
    }

    fn begin_hour(&mut self) -> Boundaries {
        self.tick_of_hour = 0;
        self.hours += 1;
        self.date.hour += 1;
        let hour = Boundaries::default().with(Unit::Hour, true);
        if self.date.hour < self.calendar.hours_per_day() {
            return hour;
        }
        self.date = self.calendar.date_at(self.hours);
        hour.with(Unit::Day, true)
            .with(Unit::Week, self.calendar.days_into_week(self.date) == 0)
            .with(Unit::Month, self.date.day == 1)
            .with(Unit::Year, self.date.day == 1 && self.date.month == 1)
    }
}

/// A calendar counts by its lengths alone, so players who name their months differently stay in step.
/// If the lengths have changed since a save, that is a loss, and the saved date is clamped.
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
        self.position = position;
        Ok(())
    }
}

impl Clock {
    /// Puts a clock that works alone back where it once stood. The pacing stays, and no event is queued.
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
