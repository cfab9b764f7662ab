use keel::time::*;

use crate::*;

fn calendar(options: KeelCalendarOptions) -> KeelStatus {
    unsafe { keel_calendar_create(&options, &mut 0) }
}

fn standard() -> KeelCalendar {
    got(|out| unsafe { keel_calendar_create(null(), out) })
}

fn with_months(months: &[KeelMonth]) -> KeelStatus {
    let (month_count, month_stride) = (months.len(), size_of::<KeelMonth>());
    calendar(KeelCalendarOptions { months: months.as_ptr(), month_count, month_stride, ..Default::default() })
}

/// A number is its own input.
fn number(limit: usize, far: usize, call: impl Fn(usize) -> KeelStatus) {
    bounded(limit, far, |number| number, |&number| call(number));
}

#[test]
fn years() {
    for sign in [1, -1] {
        number(1_000_000_000, i32::MAX as usize, |year| unsafe {
            keel_calendar_make_date(standard(), sign * year as i32, 1, 1, 0, &mut 0)
        });
    }
}

#[test]
fn the_parts_of_a_calendar() {
    let (month, plain) = (KeelMonth { days: 1, ..Default::default() }, KeelCalendarOptions::default());
    number(1000, 100_000, |count| with_months(&vec![month; count]));
    number(1000, u32::MAX as usize, |days| with_months(&[KeelMonth { days: days as u32, ..month }]));
    number(1000, u32::MAX as usize, |hours| calendar(KeelCalendarOptions { hours_per_day: hours as u32, ..plain }));
    number(1000, u32::MAX as usize, |days| calendar(KeelCalendarOptions { week_length: days as u32, ..plain }));
    number(1000, 100_000, |era_count| {
        let names: Vec<_> = (0..era_count).map(|index| format!("Age{index}")).collect();
        let era = |(name, first_year): (&String, i32)| KeelEra {
            has_first_year: (first_year > 0).into(),
            first_year,
            name: chars(name),
            name_length: name.len(),
            ..Default::default()
        };
        let eras: Vec<_> = names.iter().zip(0..).map(era).collect();
        calendar(KeelCalendarOptions { eras: eras.as_ptr(), era_count, era_stride: size_of::<KeelEra>(), ..plain })
    });
    bounded(128, 1 << 20, letters, |name| {
        with_months(&[KeelMonth { name: chars(name), name_length: name.len(), ..month }])
    });
}

#[test]
fn patterns_and_dates_to_parse() {
    bounded(1024, 1 << 20, letters, |pattern| unsafe {
        keel_calendar_format(standard(), 0, chars(pattern), pattern.len(), [0; 2000].as_mut_ptr(), 2000, null_mut())
    });
    let padded = |size| format!("1444.11.11{}", " ".repeat(size - 10));
    bounded(1024, 1 << 20, padded, |date| unsafe { keel_calendar_parse(standard(), chars(date), date.len(), &mut 0) });
}

#[test]
fn ticks() {
    number(1_000_000_000, u32::MAX as usize, |ticks| unsafe {
        keel_clock_create(&KeelClockOptions { ticks_per_hour: ticks as u32, ..Default::default() }, &mut 0)
    });
    let clock = got(|out| unsafe { keel_clock_create(null(), out) });
    number(i64::MAX as usize, usize::MAX, |tick| keel_clock_restore(clock, tick as u64, 0, 0));
}
