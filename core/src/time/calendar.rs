use std::ops::RangeInclusive;
use std::sync::Arc;

use super::parse::Vocabulary;
use super::{CalendarDescription, Date, Unit};
use crate::base::{Error, Result};
use crate::{error, refuse};

/// The shape and the names of a year. Every year is alike: there are no leap years.
#[derive(Debug)]
pub struct Calendar {
    description: CalendarDescription,
    /// The days of the year before each month, and then the days of the whole year.
    days_before: Vec<i32>,
    lengths: Vec<u16>,
    pub(super) vocabulary: Vocabulary,
}

impl Calendar {
    /// Real months, 365 days, English names, BC and AD.
    pub fn standard() -> Arc<Self> {
        Self::build(CalendarDescription::english([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]))
    }

    /// As [`standard`](Self::standard), with twelve months of 30 days.
    pub fn simplified() -> Arc<Self> {
        Self::build(CalendarDescription::english([30; 12]))
    }

    /// Any other calendar. The first fault of the description is refused.
    pub fn new(description: CalendarDescription) -> Result<Arc<Self>> {
        match description.faults().first() {
            Some(fault) => Err(Error::new(fault.kind, &fault.message).within(fault.path())),
            None => Ok(Self::build(description)),
        }
    }

    fn build(description: CalendarDescription) -> Arc<Self> {
        let mut days_before = vec![0];
        for (index, month) in description.months.iter().enumerate() {
            days_before.push(days_before[index] + month.days as i32);
        }
        let months = description.months.iter().map(|month| month.days);
        let lengths = [description.hours_per_day, description.week_length].into_iter().chain(months);
        let lengths = lengths.map(|length| length as u16).collect();
        Arc::new(Self { vocabulary: Vocabulary::new(&description), days_before, lengths, description })
    }

    /// What it was built from: its months, lengths, names and eras.
    pub fn description(&self) -> &CalendarDescription {
        &self.description
    }

    /// The months in a year.
    pub fn months_per_year(&self) -> i32 {
        self.description.months.len() as i32
    }

    /// The days in a year.
    pub fn days_per_year(&self) -> i32 {
        self.days_before[self.description.months.len()]
    }

    /// The hours in a day.
    pub fn hours_per_day(&self) -> i32 {
        self.description.hours_per_day as i32
    }

    /// The days in a week.
    pub fn week_length(&self) -> i32 {
        self.description.week_length as i32
    }

    /// The days in a month, which counts from 1.
    pub fn days_in_month(&self, month: i32) -> Result<i32> {
        if !(1..=self.months_per_year()).contains(&month) {
            refuse!(InvalidArgument, "there is no month {month}: months run from 1 to {}", self.months_per_year());
        }
        Ok(self.month_length(month))
    }

    /// Refuses a date that the calendar does not have, and says why.
    pub fn check(&self, date: Date) -> Result<()> {
        let Date { year, month, day, hour } = date;
        if year.unsigned_abs() > Date::MAX_YEAR.unsigned_abs() {
            return Err(beyond_the_years(format_args!("year {year}")));
        }
        let days = self.days_in_month(month)?;
        if !(1..=days).contains(&day) {
            refuse!(InvalidArgument, "there is no day {day} in month {month}: its days run from 1 to {days}");
        }
        if !(0..self.hours_per_day()).contains(&hour) {
            refuse!(InvalidArgument, "there is no hour {hour}: hours run from 0 to {}", self.hours_per_day() - 1);
        }
        Ok(())
    }

    /// The date with each part brought into its range, so that 31 February is the 28th.
    pub fn clamp(&self, date: Date) -> Date {
        let month = date.month.clamp(1, self.months_per_year());
        Date {
            year: date.year.clamp(-Date::MAX_YEAR, Date::MAX_YEAR),
            month,
            day: date.day.clamp(1, self.month_length(month)),
            hour: date.hour.clamp(0, self.hours_per_day() - 1),
        }
    }

    /// The hours from [`Date::EPOCH`] to a date: the one number by which events and the C ABI give it.
    pub fn to_hours(&self, date: Date) -> Result<i64> {
        self.check(date)?;
        Ok(self.hours_of(date))
    }

    /// The date so many hours after [`Date::EPOCH`].
    pub fn to_date(&self, hours: i64) -> Result<Date> {
        if !self.hour_range().contains(&hours) {
            return Err(beyond_the_years(format_args!("the date {hours}")));
        }
        Ok(self.date_at(hours))
    }

    /// The day of the year, from 1.
    pub fn day_of_year(&self, date: Date) -> Result<i32> {
        self.check(date)?;
        Ok(self.days_before[date.month as usize - 1] + date.day)
    }

    /// The day of the week, from 1. Year 1 begins on the first, and weeks run on across months and years.
    pub fn weekday(&self, date: Date) -> Result<i32> {
        self.check(date)?;
        Ok(self.days_into_week(date) + 1)
    }

    /// The date `amount` units later, or earlier if negative. Months keep the day, or end on their last.
    pub fn add(&self, date: Date, amount: i64, unit: Unit) -> Result<Date> {
        self.check(date)?;
        let moved = match self.length_of(unit) {
            Length::Hours(each) => amount
                .checked_mul(each)
                .and_then(|hours| hours.checked_add(self.hours_of(date)))
                .filter(|hours| self.hour_range().contains(hours))
                .map(|hours| self.date_at(hours)),
            Length::Months(each) => amount.checked_mul(each).and_then(|months| self.add_months(date, months)),
        };
        moved.ok_or_else(|| beyond_the_years(format_args!("{date} plus {amount} {}", unit.plural())))
    }

    /// The most whole units that [`add`](Self::add) can move `from` towards `to` without passing it.
    /// Negative if `to` is the earlier.
    pub fn between(&self, from: Date, to: Date, unit: Unit) -> Result<i64> {
        let hours = self.to_hours(to)? - self.to_hours(from)?;
        Ok(match self.length_of(unit) {
            Length::Hours(each) => hours / each,
            Length::Months(each) => {
                let landing = self.clamp(Date { year: to.year, month: to.month, ..from });
                let passes = if hours < 0 { landing < to } else { landing > to };
                (self.months_of(to) - self.months_of(from) - i64::from(passes) * hours.signum()) / each
            }
        })
    }

    /// The part of the calendar that affects a game: the length of a day, of a week, and of each month.
    pub(crate) fn lengths(&self) -> &[u16] {
        &self.lengths
    }

    /// The first and last hour that a date can name.
    pub(super) fn hour_range(&self) -> RangeInclusive<i64> {
        let year = i64::from(self.days_per_year()) * i64::from(self.hours_per_day());
        let years = i64::from(Date::MAX_YEAR);
        -(years + 1) * year..=years * year - 1
    }

    // From here on, dates and months are taken to be valid.

    fn hours_of(&self, date: Date) -> i64 {
        self.days_of(date) * i64::from(self.hours_per_day()) + i64::from(date.hour)
    }

    pub(super) fn days_into_week(&self, date: Date) -> i32 {
        self.days_of(date).rem_euclid(self.week_length().into()) as i32
    }

    pub(super) fn date_at(&self, hours: i64) -> Date {
        let (days, hour) = split(hours, self.hours_per_day());
        let (years, day) = split(days, self.days_per_year());
        let month = self.days_before.partition_point(|&before| before <= day);
        Date::new(years as i32 + 1, month as i32, day - self.days_before[month - 1] + 1, hour)
    }

    fn month_length(&self, month: i32) -> i32 {
        self.description.months[month as usize - 1].days as i32
    }

    fn days_of(&self, date: Date) -> i64 {
        let this_year = self.days_before[date.month as usize - 1] + date.day - 1;
        i64::from(date.year - 1) * i64::from(self.days_per_year()) + i64::from(this_year)
    }

    fn months_of(&self, date: Date) -> i64 {
        i64::from(date.year) * i64::from(self.months_per_year()) + i64::from(date.month - 1)
    }

    fn add_months(&self, date: Date, months: i64) -> Option<Date> {
        let (year, month) = split(self.months_of(date).checked_add(months)?, self.months_per_year());
        (year.unsigned_abs() <= Date::MAX_YEAR as u64)
            .then(|| self.clamp(Date { year: year as i32, month: month + 1, ..date }))
    }

    fn length_of(&self, unit: Unit) -> Length {
        match unit {
            Unit::Hour => Length::Hours(1),
            Unit::Day => Length::Hours(self.hours_per_day().into()),
            Unit::Week => Length::Hours((self.hours_per_day() * self.week_length()).into()),
            Unit::Month => Length::Months(1),
            Unit::Year => Length::Months(self.months_per_year().into()),
        }
    }
}

enum Length {
    Hours(i64),
    Months(i64),
}

/// Whole periods, rounded down, and what is left.
fn split(count: i64, period: i32) -> (i64, i32) {
    (count.div_euclid(period.into()), count.rem_euclid(period.into()) as i32)
}

pub(super) fn beyond_the_years(what: std::fmt::Arguments<'_>) -> Error {
    error!(LimitExceeded, "{what} is past the limit of ±{} years", Date::MAX_YEAR)
}
