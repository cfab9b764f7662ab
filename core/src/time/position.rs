//! The part of a clock that is game state, as opposed to pacing.

use std::sync::Arc;

use super::{Boundaries, Calendar, Clock, Date, Tick, Unit};
use crate::base::Result;
use crate::refuse;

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
