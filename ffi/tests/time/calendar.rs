use std::ptr::{null, null_mut};

use keel::diagnostics::*;
use keel::knowledge::*;
use keel::time::*;
use keel::*;

use crate::{filled, output, text};

fn create(options: KeelCalendarOptions) -> Result<KeelCalendar, KeelStatus> {
    output(|out| unsafe { keel_calendar_create(&options, out) })
}

pub fn preset(preset: u32) -> KeelCalendar {
    create(KeelCalendarOptions { preset, ..Default::default() }).unwrap()
}

pub fn parse(calendar: KeelCalendar, written: &str) -> Result<KeelDate, KeelStatus> {
    output(|out| unsafe { keel_calendar_parse(calendar, written.as_ptr().cast(), written.len(), out) })
}

pub fn format(calendar: KeelCalendar, date: KeelDate, pattern: &str) -> Result<String, KeelStatus> {
    text(|buffer, capacity, needed| unsafe {
        keel_calendar_format(calendar, date, pattern.as_ptr().cast(), pattern.len(), buffer, capacity, needed)
    })
}

fn lengths(calendar: KeelCalendar) -> [i32; 4] {
    let info = filled(|out| unsafe { keel_calendar_get_info(calendar, out) });
    [info.months_per_year, info.days_per_year, info.hours_per_day, info.week_length]
}

#[test]
fn presets_supply_what_the_options_leave_out() {
    assert_eq!(lengths(output(|out| unsafe { keel_calendar_create(null(), out) }).unwrap()), [12, 365, 24, 7]);
    assert_eq!(lengths(preset(KEEL_CALENDAR_SIMPLIFIED)), [12, 360, 24, 7]);
    let daily = create(KeelCalendarOptions { hours_per_day: 1, week_length: 10, ..Default::default() }).unwrap();
    assert_eq!(lengths(daily), [12, 365, 1, 10]);
    assert_eq!(format(daily, 39, "{day} {monthName} {era} {weekdayName}").unwrap(), "9 February AD 10");
}

#[test]
fn a_calendar_is_described_by_plain_structs() {
    let name_length = KEEL_NUL_TERMINATED;
    let mut months = [(c"Frost", 3), (c"Thaw", 4)].map(|(name, days)| KeelMonth {
        name: name.as_ptr(),
        name_length,
        days,
        ..Default::default()
    });
    (months[1].short_name, months[1].short_name_length) = (c"Thx".as_ptr(), 2);
    let weekdays = [c"Sun", c"Moon"].map(|name| KeelWeekday { name: name.as_ptr(), name_length, ..Default::default() });
    let era = |name: &std::ffi::CStr| KeelEra { name: name.as_ptr(), name_length, ..Default::default() };
    let eras = [
        KeelEra { backward: 1, ..era(c"Old") },
        KeelEra { has_first_year: 1, first_year: 0, has_offset: 1, offset: 0, ..era(c"New") },
    ];
    let calendar = create(KeelCalendarOptions {
        preset: KEEL_CALENDAR_BLANK,
        hours_per_day: 10,
        months: months.as_ptr(),
        month_count: 2,
        month_stride: size_of::<KeelMonth>(),
        weekdays: weekdays.as_ptr(),
        weekday_count: 2,
        weekday_stride: size_of::<KeelWeekday>(),
        eras: eras.as_ptr(),
        era_count: 2,
        era_stride: size_of::<KeelEra>(),
        ..Default::default()
    })
    .unwrap();
    assert_eq!(lengths(calendar), [2, 7, 10, 2]);
    assert_eq!(format(calendar, -1, "{weekdayName} {monthShort} {eraYear} {era}").unwrap(), "Moon Th 0 New");
    assert_eq!(format(calendar, -71, "").unwrap(), "4 Thaw 1 Old 09:00");
}

#[test]
fn faulty_options_get_their_status() {
    let bytes = [0xFFu8];
    let months = [KeelMonth { name: bytes.as_ptr().cast(), name_length: 1, days: 1, ..Default::default() }];
    let none = KeelCalendarOptions::default();
    let one =
        KeelCalendarOptions { months: months.as_ptr(), month_count: 1, month_stride: size_of::<KeelMonth>(), ..none };
    for (options, status) in [
        (KeelCalendarOptions { preset: 3, ..none }, KEEL_ERROR_INVALID_ARGUMENT),
        (KeelCalendarOptions { preset: KEEL_CALENDAR_BLANK, ..none }, KEEL_ERROR_INVALID_ARGUMENT),
        (KeelCalendarOptions { hours_per_day: 1001, ..none }, KEEL_ERROR_LIMIT_EXCEEDED),
        (KeelCalendarOptions { month_count: 1001, ..one }, KEEL_ERROR_LIMIT_EXCEEDED),
        (KeelCalendarOptions { era_count: 1, ..none }, KEEL_ERROR_NULL_POINTER),
        (KeelCalendarOptions { month_stride: 0, ..one }, KEEL_ERROR_UNSUPPORTED_STRUCT),
        (one, KEEL_ERROR_INVALID_UTF8),
    ] {
        assert_eq!(create(options), Err(status), "{options:?}");
    }
}

#[test]
fn dates_are_made_clamped_and_split() {
    let calendar = preset(KEEL_CALENDAR_STANDARD);
    let make = |year, day| output(|out| unsafe { keel_calendar_make_date(calendar, year, 2, day, 5, out) });
    let date = make(-43, 28).unwrap();
    assert_eq!(date, (-44 * 365 + 58) * 24 + 5);
    assert_eq!(output(|out| unsafe { keel_calendar_clamp_date(calendar, -43, 2, 31, 5, out) }), Ok(date));
    assert_eq!([make(1, 29), make(i32::MAX, 1)], [Err(KEEL_ERROR_INVALID_ARGUMENT), Err(KEEL_ERROR_LIMIT_EXCEEDED)]);

    let mut parts = filled(|out| unsafe { keel_calendar_split_date(calendar, date, out) });
    assert_eq!([parts.year, parts.month, parts.day, parts.hour], [-43, 2, 28, 5]);
    assert_eq!((parts.weekday, parts.day_of_year, parts.days_in_month, parts.era, parts.era_year), (1, 59, 28, 1, 44));
    assert_eq!(unsafe { keel_calendar_split_date(calendar, i64::MIN, &mut parts) }, KEEL_ERROR_LIMIT_EXCEEDED);
}

#[test]
fn dates_move_and_are_counted_in_every_unit() {
    let calendar = preset(KEEL_CALENDAR_STANDARD);
    let start = parse(calendar, "31 Jan 2000").unwrap();
    let add = |amount, unit| output(|out| unsafe { keel_calendar_add(calendar, start, amount, unit, out) });
    for (unit, later) in [
        (KEEL_TIME_HOUR, "2000-01-31 03:00"),
        (KEEL_TIME_DAY, "2000-02-03"),
        (KEEL_TIME_WEEK, "2000-02-21"),
        (KEEL_TIME_MONTH, "2000-04-30"),
        (KEEL_TIME_YEAR, "2003-01-31"),
    ] {
        let end = parse(calendar, later).unwrap();
        assert_eq!(add(3, unit), Ok(end));
        assert_eq!(output(|out| unsafe { keel_calendar_count_between(calendar, start, end, unit, out) }), Ok(3));
        assert_eq!(add(i64::MAX, unit), Err(KEEL_ERROR_LIMIT_EXCEEDED));
    }
    assert_eq!([0, 3, 32].map(|unit| add(1, unit)), [Err(KEEL_ERROR_INVALID_ARGUMENT); 3]);
}

#[test]
fn text_is_sized_and_faults_in_it_are_refused() {
    let calendar = preset(KEEL_CALENDAR_STANDARD);
    let mut needed = 0;
    let status = unsafe { keel_calendar_format(calendar, 0, null(), KEEL_NUL_TERMINATED, null_mut(), 0, &mut needed) };
    assert_eq!((status, needed), (KEEL_ERROR_BUFFER_TOO_SMALL, "1 January 1 AD".len()));
    assert_eq!(format(calendar, 0, "{minute}"), Err(KEEL_ERROR_INVALID_ARGUMENT));
    assert_eq!(parse(calendar, "soon"), Err(KEEL_ERROR_INVALID_ARGUMENT));
    assert_eq!(keel_calendar_destroy(calendar), KEEL_OK);
    assert_eq!(parse(calendar, "1-1-1"), Err(KEEL_ERROR_STALE_HANDLE));
}

#[test]
fn a_calendar_comes_from_knowledge_or_its_faults_are_listed() {
    let json = r#"{ "Good": {"$Rules": {"Calendar": {"months": [3, 4]}}},
                    "Bad": {"$Rules": {"Calendar": {"months": [0], "hoursPerDay": 0}}},
                    "Other": {"$Rules": {}} }"#;
    let pipeline = filled(|out| unsafe { keel_pipeline_create(null(), out) });
    let (source, path, end) = (c"base".as_ptr(), c"a.json".as_ptr(), KEEL_NUL_TERMINATED);
    assert_eq!(
        unsafe { keel_pipeline_add_bytes(pipeline, source, end, path, end, json.as_ptr().cast(), json.len()) },
        KEEL_OK
    );
    let knowledge = filled(|out| unsafe { keel_pipeline_build(pipeline, 0, out) });
    let list = filled(|out| unsafe { keel_diagnostics_create(out) });
    let create = |being| output(|out| unsafe { keel_calendar_create_from_knowledge(knowledge, being, list, out) });

    assert_eq!(create(2), Err(KEEL_ERROR_BAD_DATA));
    assert_eq!(filled(|out| unsafe { keel_diagnostics_get_count(list, out) }), 2);
    assert_eq!(filled(|out| unsafe { keel_diagnostics_get(list, 1, out) }).line, 2);
    assert_eq!([0, 3, 4].map(create), [Err(KEEL_ERROR_NOT_FOUND); 3]);

    let calendar = create(1).unwrap();
    assert_eq!(keel_knowledge_destroy(knowledge), KEEL_OK);
    assert_eq!(lengths(calendar), [2, 7, 24, 7]);
}
