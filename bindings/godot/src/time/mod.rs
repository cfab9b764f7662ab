//! Calendars, dates and the clock.

mod calendar;
mod clock;
mod date;
mod settings;

pub use calendar::KeelCalendar;
pub use clock::{KeelClock, period_signal};
pub use date::KeelDate;
pub use settings::{CLOCK_OPTIONS, clock_settings, ratio};
