//! Converting, moving, parsing and formatting dates.

use std::ffi::c_char;

use keel_core::refuse;
use keel_core::time::{Date, Unit};

use super::{CALENDARS, KeelCalendar};
use crate::abi::{KeelStatus, Out, OutStruct, Outcome, TextBuffer, growable, optional_text, text};

/// The hours since the start of year 1 in some calendar, so dates compare and subtract as integers.
/// A date more than 1,000,000,000 years from year 0 gets `KEEL_ERROR_LIMIT_EXCEEDED`.
pub type KeelDate = i64;

/// An hour.
pub const KEEL_TIME_HOUR: u32 = 1;
/// A day.
pub const KEEL_TIME_DAY: u32 = 2;
/// A week.
pub const KEEL_TIME_WEEK: u32 = 4;
/// A month. Adding months keeps the day, or ends on the month's last.
pub const KEEL_TIME_MONTH: u32 = 8;
/// A year.
pub const KEEL_TIME_YEAR: u32 = 16;

/// All that a calendar says of a date.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelDateParts {
    /// `sizeof(KeelDateParts)`.
    pub struct_size: u32,
    /// The year, counted through zero whatever the eras: 0 is 1 BC.
    pub year: i32,
    /// The month, from 1.
    pub month: i32,
    /// The day of the month, from 1.
    pub day: i32,
    /// The hour of the day, from 0.
    pub hour: i32,
    /// The day of the week, from 1.
    pub weekday: i32,
    /// The day of the year, from 1.
    pub day_of_year: i32,
    /// The length of the month.
    pub days_in_month: i32,
    /// The era, from 1; zero if the calendar has none.
    pub era: u32,
    /// The year as that era shows it.
    pub era_year: i32,
}
growable!(KeelDateParts);

fn unit_of(unit: u32) -> Outcome<Unit> {
    match Unit::ALL.get(unit.trailing_zeros() as usize) {
        Some(&found) if unit.is_power_of_two() => Ok(found),
        _ => refuse!(InvalidArgument, "{unit} is no KEEL_TIME_*"),
    }
}

/// The date of a year, a month and a day (from 1) and an hour (from 0).
/// `KEEL_ERROR_INVALID_ARGUMENT` if the calendar has no such date.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_make_date(
    calendar: KeelCalendar,
    year: i32,
    month: i32,
    day: i32,
    hour: i32,
    date: *mut KeelDate,
) -> KeelStatus {
    CALENDARS
        .with(calendar, |calendar| Out::new(date, "date")?.set(calendar.to_hours(Date { year, month, day, hour })?))
}

/// As `keel_calendar_make_date`, but brings each part into its range: 31 February gives the 28th.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_clamp_date(
    calendar: KeelCalendar,
    year: i32,
    month: i32,
    day: i32,
    hour: i32,
    date: *mut KeelDate,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        Out::new(date, "date")?.set(calendar.to_hours(calendar.clamp(Date { year, month, day, hour }))?)
    })
}

/// The year, month, day, hour, weekday and era of a date.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_split_date(
    calendar: KeelCalendar,
    date: KeelDate,
    parts: *mut KeelDateParts,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        let date @ Date { year, month, day, hour } = calendar.to_date(date)?;
        let (era, era_year) = calendar.era_of(year);
        OutStruct::new(parts, "parts")?.set(KeelDateParts {
            year,
            month,
            day,
            hour,
            weekday: calendar.weekday(date)?,
            day_of_year: calendar.day_of_year(date)?,
            days_in_month: calendar.days_in_month(month)?,
            era: era.map_or(0, |index| index as u32 + 1),
            // A year and an offset are each within a thousand million of zero.
            era_year: era_year as i32,
            ..Default::default()
        })
    })
}

/// The date `amount` of a `KEEL_TIME_*` later, or earlier if negative. Months keep the day of the
/// month, or end on their last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_add(
    calendar: KeelCalendar,
    date: KeelDate,
    amount: i64,
    unit: u32,
    result: *mut KeelDate,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        let moved = calendar.add(calendar.to_date(date)?, amount, unit_of(unit)?)?;
        Out::new(result, "result")?.set(calendar.to_hours(moved)?)
    })
}

/// How many whole `KEEL_TIME_*` units lie from `start` to `end`, such as an age in years.
/// Negative if `end` is the earlier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_count_between(
    calendar: KeelCalendar,
    start: KeelDate,
    end: KeelDate,
    unit: u32,
    count: *mut i64,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        Out::new(count, "count")?.set(calendar.between(
            calendar.to_date(start)?,
            calendar.to_date(end)?,
            unit_of(unit)?,
        )?)
    })
}

/// Reads a date such as `1444-11-11`, `1444.11.11.6`, `15 March 44 BC` or `Nov 11, 1444 06:00`.
/// `KEEL_ERROR_INVALID_ARGUMENT` says why a text is not one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_parse(
    calendar: KeelCalendar,
    written: *const c_char,
    written_length: usize,
    date: *mut KeelDate,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        let parsed = calendar.parse(text(written, written_length, "written")?)?;
        Out::new(date, "date")?.set(calendar.to_hours(parsed)?)
    })
}

/// Writes a date by a pattern such as `{day:2} {monthName} {eraYear} {era}`; docs/time.md lists the
/// fields. No pattern gives `11 November 1444 AD`, and ` 06:00` after it unless the hour is 0.
/// `KEEL_ERROR_INVALID_ARGUMENT` for an unknown field or a lone brace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_format(
    calendar: KeelCalendar,
    date: KeelDate,
    pattern: *const c_char,
    pattern_length: usize,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        let pattern = optional_text(pattern, pattern_length, "pattern")?.unwrap_or_default();
        let date = calendar.to_date(date)?;
        TextBuffer::new(buffer, capacity, needed)?.compose(|out| calendar.format_into(date, pattern, out))
    })
}
