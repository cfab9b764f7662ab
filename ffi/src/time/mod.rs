//! The clock and the calendars.

mod calendar;
mod clock;
mod date;
mod ticks;

pub use calendar::*;
pub use clock::*;
pub use date::*;
pub use ticks::*;
