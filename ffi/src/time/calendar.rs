//! Making calendars.

use std::ffi::c_char;
use std::sync::Arc;

use keel_core::base::BeingId;
use keel_core::refuse;
use keel_core::time::{Calendar, CalendarDescription, Era, Month};

use crate::abi::{
    Growable, KeelStatus, Out, OutStruct, Outcome, Registry, flag, growable, guard, optional_text, read_struct,
    read_structs,
};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};

/// The lengths and names of a year. It never changes, so any thread may read it.
pub type KeelCalendar = u64;

pub(crate) static CALENDARS: Registry<Arc<Calendar>> = Registry::new(0x50, "calendar");

/// Real months, 365 days with no leap years, English names, BC and AD.
pub const KEEL_CALENDAR_STANDARD: u32 = 0;
/// As the standard one, with twelve months of 30 days.
pub const KEEL_CALENDAR_SIMPLIFIED: u32 = 1;
/// Days of 24 hours in weeks of 7, with no names and no eras. It needs `months`.
pub const KEEL_CALENDAR_BLANK: u32 = 2;

/// One month of a calendar.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMonth {
    /// `sizeof(KeelMonth)`.
    pub struct_size: u32,
    /// Its length, from 1 to 1,000.
    pub days: u32,
    /// Its name. Either every month has one or none has.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
    /// Its short name; by default the same as `name`.
    pub short_name: *const c_char,
    /// The bytes in `short_name`, or `KEEL_NUL_TERMINATED`.
    pub short_name_length: usize,
}

/// One day of a calendar's week.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelWeekday {
    /// `sizeof(KeelWeekday)`.
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// Its name.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
}

/// A way to show a run of years. It lasts until the next era begins.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelEra {
    /// `sizeof(KeelEra)`.
    pub struct_size: u32,
    /// Whether its years count down, as those BC do.
    pub backward: u32,
    /// Whether `first_year` is given. Every era but the first needs it.
    pub has_first_year: u32,
    /// Its first year. The first era also covers every earlier one.
    pub first_year: i32,
    /// Whether `offset` is given. If not, its first year (its last, if `backward`) is shown as 1.
    pub has_offset: u32,
    /// A year is shown as `offset + year`, or as `offset - year` if `backward`.
    pub offset: i32,
    /// Its name, such as `AD`.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
}

/// A calendar to start from, and the parts of it to replace.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelCalendarOptions {
    /// `sizeof(KeelCalendarOptions)`.
    pub struct_size: u32,
    /// The `KEEL_CALENDAR_*` that supplies whatever is left zero here.
    pub preset: u32,
    /// The hours in a day, up to 1,000.
    pub hours_per_day: u32,
    /// The days in a week, up to 1,000; by default as many as are named.
    pub week_length: u32,
    /// The months of the year.
    pub months: *const KeelMonth,
    /// How many there are, up to 1,000.
    pub month_count: usize,
    /// `sizeof(KeelMonth)`.
    pub month_stride: usize,
    /// The names of the days of the week.
    pub weekdays: *const KeelWeekday,
    /// How many there are.
    pub weekday_count: usize,
    /// `sizeof(KeelWeekday)`.
    pub weekday_stride: usize,
    /// The eras, earliest first.
    pub eras: *const KeelEra,
    /// How many there are, up to 1,000.
    pub era_count: usize,
    /// `sizeof(KeelEra)`.
    pub era_stride: usize,
}

/// The lengths of a calendar. `keel_calendar_split_date` gives a month's, and `keel_calendar_format` the names.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelCalendarInfo {
    /// `sizeof(KeelCalendarInfo)`.
    pub struct_size: u32,
    /// The months in a year.
    pub months_per_year: i32,
    /// The days in a year.
    pub days_per_year: i32,
    /// The hours in a day.
    pub hours_per_day: i32,
    /// The days in a week.
    pub week_length: i32,
}
growable!(KeelMonth, KeelWeekday: reserved, KeelEra, KeelCalendarOptions, KeelCalendarInfo);

unsafe fn owned_text(pointer: *const c_char, length: usize, name: &str) -> Outcome<String> {
    Ok(optional_text(pointer, length, name)?.unwrap_or_default().into())
}

/// A list of the options, or `None` if it is left to the preset.
unsafe fn read_list<T: Growable, U>(
    (pointer, count, stride): (*const T, usize, usize),
    name: &str,
    convert: impl Fn(T) -> Outcome<U>,
) -> Outcome<Option<Vec<U>>> {
    CalendarDescription::check_count(count, name)?;
    let list = read_structs(pointer, count, stride, name)?.map(|item| convert(item?));
    (count > 0).then(|| list.collect()).transpose()
}

unsafe fn describe(options: KeelCalendarOptions) -> Outcome<CalendarDescription> {
    let mut description = match options.preset {
        KEEL_CALENDAR_STANDARD => Calendar::standard().description().clone(),
        KEEL_CALENDAR_SIMPLIFIED => Calendar::simplified().description().clone(),
        KEEL_CALENDAR_BLANK => CalendarDescription::default(),
        other => refuse!(InvalidArgument, "{other} is no KEEL_CALENDAR_*"),
    };
    let months = read_list((options.months, options.month_count, options.month_stride), "months", |month| {
        Ok(Month {
            name: owned_text(month.name, month.name_length, "a month's name")?,
            short_name: owned_text(month.short_name, month.short_name_length, "a month's short_name")?,
            days: month.days,
        })
    })?;
    let weekdays = read_list((options.weekdays, options.weekday_count, options.weekday_stride), "weekdays", |day| {
        owned_text(day.name, day.name_length, "a weekday's name")
    })?;
    let eras = read_list((options.eras, options.era_count, options.era_stride), "eras", |era| {
        Ok(Era {
            name: owned_text(era.name, era.name_length, "an era's name")?,
            from: flag(era.has_first_year).then_some(era.first_year),
            offset: flag(era.has_offset).then_some(era.offset),
            backward: flag(era.backward),
        })
    })?;
    description.set_week(Some(options.week_length).filter(|&days| days > 0), weekdays);
    Ok(CalendarDescription {
        months: months.unwrap_or(description.months),
        hours_per_day: if options.hours_per_day > 0 { options.hours_per_day } else { description.hours_per_day },
        eras: eras.unwrap_or(description.eras),
        ..description
    })
}

/// Makes a calendar, which the caller destroys; with no options, the standard one.
/// `KEEL_ERROR_INVALID_ARGUMENT` or `KEEL_ERROR_LIMIT_EXCEEDED` names the part at fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_create(
    options: *const KeelCalendarOptions,
    calendar: *mut KeelCalendar,
) -> KeelStatus {
    guard(|| {
        let out = Out::new(calendar, "calendar")?;
        out.set(CALENDARS.insert(Calendar::new(describe(read_struct(options, "options")?)?)?)?)
    })
}

/// Makes the calendar that a being's `Calendar` aspect describes. The caller destroys it, and it may
/// outlive the knowledge. `KEEL_ERROR_NOT_FOUND` if there is no such being or aspect, and
/// `KEEL_ERROR_BAD_DATA` if the aspect has faults, which `diagnostics` (or zero) then lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_create_from_knowledge(
    knowledge: KeelKnowledge,
    being: u32,
    diagnostics: KeelDiagnostics,
    calendar: *mut KeelCalendar,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let out = Out::new(calendar, "calendar")?;
        let made =
            collect_diagnostics(diagnostics, |found| Ok(Calendar::from_knowledge(knowledge, BeingId(being), found)?))?;
        out.set(CALENDARS.insert(made)?)
    })
}

/// Destroys a calendar's handle. Clocks that use the calendar keep it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_calendar_destroy(calendar: KeelCalendar) -> KeelStatus {
    CALENDARS.destroy(calendar)
}

/// The lengths of the year, the day and the week.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_get_info(calendar: KeelCalendar, info: *mut KeelCalendarInfo) -> KeelStatus {
    CALENDARS.with(calendar, |calendar| {
        OutStruct::new(info, "info")?.set(KeelCalendarInfo {
            months_per_year: calendar.months_per_year(),
            days_per_year: calendar.days_per_year(),
            hours_per_day: calendar.hours_per_day(),
            week_length: calendar.week_length(),
            ..Default::default()
        })
    })
}
