//! Calendars, dates and the clock.

mod calendar;
mod clock;
mod date;

pub use calendar::KeelCalendar;
pub use clock::{CLOCK_OPTIONS, KeelClock, clock_settings, period_signal, ratio};
pub use date::KeelDate;

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![date::Unit::declaration()]
}
