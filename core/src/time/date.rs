use std::fmt;

/// An hour of a [`Calendar`](super::Calendar). Valid dates of one calendar compare in the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    /// The year, counted through zero whatever the eras: 0 is the year before 1.
    pub year: i32,
    /// The month, from 1.
    pub month: i32,
    /// The day of the month, from 1.
    pub day: i32,
    /// The hour of the day, from 0.
    pub hour: i32,
}

impl Date {
    /// The first hour of year 1, from which hours and weeks are counted.
    pub const EPOCH: Self = Self::new(1, 1, 1, 0);
    /// The last year of every calendar. The first is its negative.
    pub const MAX_YEAR: i32 = 1_000_000_000;

    /// A date that no calendar has checked yet.
    pub const fn new(year: i32, month: i32, day: i32, hour: i32) -> Self {
        Self { year, month, day, hour }
    }
}

impl Default for Date {
    fn default() -> Self {
        Self::EPOCH
    }
}

/// `1444-11-11 06:00`, which needs no calendar and which every calendar parses.
impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{:02}-{:02} {:02}:00", self.year, self.month, self.day, self.hour)
    }
}

/// A period of a calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Unit {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    /// All of them, in the order in which their steps fire.
    pub const ALL: [Self; 5] = [Self::Hour, Self::Day, Self::Week, Self::Month, Self::Year];

    pub(super) fn plural(self) -> &'static str {
        ["hours", "days", "weeks", "months", "years"][self as usize]
    }
}
