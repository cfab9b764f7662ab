//! The clock and the calendars.
