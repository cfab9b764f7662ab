//! The clock and the calendars.
//!
//! A [`Calendar`] is immutable and gives meaning to a [`Date`]. A [`Clock`] turns real time into
//! ticks: [`feed`](Clock::feed) it once a frame, then [`take_tick`](Clock::take_tick) until none is due.

mod aspect;
mod calendar;
mod clock;
mod clock_state;
mod date;
mod description;
mod eras;
mod format;
mod pace;
mod parse;
mod position;
mod ratio;
mod tick;

pub use aspect::check_calendars;
pub use calendar::Calendar;
pub use clock::{Clock, ClockSettings};
pub use date::{Date, Unit};
pub use description::{CalendarDescription, Era, Month};
pub use ratio::Ratio;
pub use tick::{Boundaries, Tick};
