//! Dates, durations and periods, by the world's calendar.

use std::sync::Arc;

use crate::rules::arithmetic::{Math, Outcome, Undefined, mul_div};
use crate::syntax::tree::{Period, Unit};
use crate::time::{self, Boundaries, Calendar, Clock, Date};

/// The moment that rules run at.
#[derive(Clone, Debug)]
pub struct Time {
    pub tick: i64,
    pub hours: i64,
    pub date: Date,
    /// The periods that begin with this tick.
    pub boundaries: Boundaries,
    pub calendar: Arc<Calendar>,
    pub ticks_per_hour: i64,
}

impl Time {
    /// Where a clock stands.
    pub fn of(clock: &Clock) -> Self {
        Self::at(
            clock,
            time::Tick { number: clock.tick(), date: clock.date(), hours: clock.hours(), ..Default::default() },
        )
    }

    pub fn at(clock: &Clock, time::Tick { number, date, hours, boundaries }: time::Tick) -> Self {
        let (calendar, ticks_per_hour) = (Arc::clone(clock.calendar()), clock.ticks_per_hour().into());
        Self { tick: number as i64, hours, date, boundaries, calendar, ticks_per_hour }
    }

    /// See [`Op::Length`](crate::rules::expr::Op::Length).
    pub fn length(&self, unit: Unit) -> i64 {
        let (calendar, months) = (&self.calendar, i64::from(self.calendar.months_per_year()));
        let day = self.ticks_per_hour * i64::from(calendar.hours_per_day());
        match unit {
            Unit::Tick => months,
            Unit::Hour => months * self.ticks_per_hour,
            Unit::Day => months * day,
            Unit::Week => (months * day).saturating_mul(calendar.week_length().into()),
            Unit::Month => day.saturating_mul(calendar.days_per_year().into()),
            Unit::Year => (months * day).saturating_mul(calendar.days_per_year().into()),
        }
    }

    /// A fixed amount of one unit as the nearest whole number of another.
    fn whole(&self, amount: i64, from: Unit, to: Unit) -> Outcome {
        let twice = crate::rules::arithmetic::divide(
            i128::from(amount) * i128::from(self.length(from)),
            i128::from(self.length(to)) << 31,
        )?;
        Ok((twice >> 1) + (twice & 1))
    }

    pub fn date_of(&self, hours: i64) -> Result<Date, Undefined> {
        if hours == self.hours { Ok(self.date) } else { self.calendar.to_date(hours).map_err(|_| Undefined::NoResult) }
    }

    pub fn part(&self, hours: i64, unit: Unit) -> Outcome {
        let date = self.date_of(hours)?;
        Ok(i64::from(match unit {
            Unit::Year => date.year,
            Unit::Month => date.month,
            Unit::Day => date.day,
            Unit::Week => self.calendar.weekday(date).map_err(|_| Undefined::NoResult)?,
            Unit::Hour | Unit::Tick => date.hour,
        }))
    }

    /// Whole months keep the day of the month. What is left over goes by the average month.
    pub fn add(&self, hours: i64, amount: i64, unit: Unit) -> Outcome {
        if unit < Unit::Month {
            return Math::Add.apply(hours, self.whole(amount, unit, Unit::Hour)?);
        }
        let months = mul_div(amount, self.length(unit), self.length(Unit::Month))?;
        let (whole, rest) = (months / (1 << 32), months % (1 << 32));
        let moved = self
            .calendar
            .add(self.date_of(hours)?, whole, time::Unit::Month)
            .and_then(|date| self.calendar.to_hours(date));
        Math::Add.apply(moved.map_err(|_| Undefined::NoResult)?, self.whole(rest, Unit::Month, Unit::Hour)?)
    }

    /// The ticks from now until a duration has passed, at least one.
    pub fn wait(&self, amount: i64, unit: Unit) -> Outcome {
        let ticks = match unit {
            Unit::Month | Unit::Year => {
                Math::Multiply.apply(self.add(self.hours, amount, unit)? - self.hours, self.ticks_per_hour)
            }
            _ => self.whole(amount, unit, Unit::Tick),
        };
        ticks.map(|ticks| ticks.max(1))
    }

    /// The date so many ticks from now, to the hour.
    pub fn hours_in(&self, ticks: i64) -> i64 {
        self.hours.saturating_add(ticks / self.ticks_per_hour)
    }

    /// About how much of a period has passed, `share` of a tick from now. It is only for drawing.
    pub fn share_of(&self, Period { count, unit }: Period, share: f32) -> f32 {
        let ticks = count as f64 * self.length(unit) as f64 / self.length(Unit::Tick) as f64;
        let passed = if unit == Unit::Tick {
            self.tick
        } else {
            self.hours * self.ticks_per_hour + self.tick % self.ticks_per_hour
        };
        (((passed as f64).rem_euclid(ticks) + f64::from(share)) / ticks) as f32
    }

    /// Whether a period begins with this tick.
    #[inline]
    pub fn begins(&self, Period { count, unit }: Period) -> bool {
        let Some(of_calendar) = (unit as usize).checked_sub(1).map(|index| time::Unit::ALL[index]) else {
            return count == 1 || self.tick % count == 0;
        };
        let (days, years) =
            (|| self.hours.div_euclid(self.calendar.hours_per_day().into()), i64::from(self.date.year) - 1);
        let passed = || match unit {
            Unit::Tick | Unit::Hour => self.hours,
            Unit::Day => days(),
            Unit::Week => days().div_euclid(self.calendar.week_length().into()),
            Unit::Month => years * i64::from(self.calendar.months_per_year()) + i64::from(self.date.month) - 1,
            Unit::Year => years,
        };
        self.boundaries.contains(of_calendar) && (count == 1 || passed() % count == 0)
    }
}
