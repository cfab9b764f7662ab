use std::ptr::{null, null_mut};

use keel::event::KeelEvent;
use keel::time::*;
use keel::*;

use crate::calendar::{format, parse, preset};
use crate::{filled, output};

const SECOND: u64 = 1_000_000_000;

fn create(options: KeelClockOptions) -> Result<KeelClock, KeelStatus> {
    output(|out| unsafe { keel_clock_create(&options, out) })
}

fn plain() -> KeelClock {
    output(|out| unsafe { keel_clock_create(null(), out) }).unwrap()
}

fn info(clock: KeelClock) -> KeelClockInfo {
    filled(|out| unsafe { keel_clock_get_info(clock, out) })
}

fn feed(clock: KeelClock, nanoseconds: u64) -> u64 {
    output(|out| unsafe { keel_clock_feed(clock, nanoseconds, out) }).unwrap()
}

fn take(clock: KeelClock, most: usize) -> Vec<KeelTick> {
    let mut ticks = vec![KeelTick::default(); most];
    let count =
        output(|out| unsafe { keel_clock_take_ticks(clock, ticks.as_mut_ptr(), most, size_of::<KeelTick>(), out) });
    ticks.truncate(count.unwrap());
    ticks
}

#[test]
fn zero_options_are_the_defaults() {
    let clock = plain();
    assert_eq!(feed(clock, 1000 * SECOND + SECOND / 32), 24);
    let found = info(clock);
    assert_eq!(
        [found.rate_numerator, found.rate_denominator, found.speed_numerator, found.speed_denominator],
        [24, 1, 1, 1]
    );
    assert_eq!((found.tick, found.date, found.ticks_per_hour, found.paused), (0, 0, 1, 0));
    assert_eq!([found.due, found.backlog, found.dropped_ticks, found.limit], [24, 0, 23_976, KEEL_CLOCK_NO_LIMIT]);
    assert_eq!(found.progress, 3 << 30);
}

#[test]
fn every_option_counts_and_the_calendar_outlives_its_handle() {
    let calendar = preset(KEEL_CALENDAR_SIMPLIFIED);
    let clock = create(KeelClockOptions {
        calendar,
        start: parse(calendar, "30 February 9").unwrap(),
        ticks_per_hour: 4,
        rate_numerator: 30,
        rate_denominator: 2,
        speed_numerator: 2,
        speed_denominator: 3,
        paused: 1,
        max_ticks_per_frame: 7,
        has_max_backlog: 1,
        ..Default::default()
    })
    .unwrap();
    assert_eq!((keel_calendar_destroy(calendar), feed(clock, SECOND)), (KEEL_OK, 0));
    assert_eq!((keel_clock_set_paused(clock, 0), feed(clock, SECOND), take(clock, 99).len()), (KEEL_OK, 7, 7));

    let found = info(clock);
    assert_eq!((found.backlog, found.dropped_ticks, found.tick_of_hour), (0, 3, 3));
    let calendar = output(|out| unsafe { keel_calendar_create_from_clock(clock, out) }).unwrap();
    assert_eq!(format(calendar, found.date, "").unwrap(), "30 February 9 AD 01:00");
}

#[test]
fn a_year_of_ticks_crosses_every_boundary() {
    let clock = plain();
    assert_eq!([keel_clock_advance(clock, 760), keel_clock_catch_up(clock, 8760)], [KEEL_OK; 2]);
    let ticks = [take(clock, 0), take(clock, 1), take(clock, 9000)].concat();
    assert!(ticks.iter().map(|tick| (tick.tick, tick.date)).eq((1..=8760).zip(1..)));
    let count = |unit| ticks.iter().filter(|tick| tick.boundaries & unit != 0).count();
    let units = [KEEL_TIME_HOUR, KEEL_TIME_DAY, KEEL_TIME_WEEK, KEEL_TIME_MONTH, KEEL_TIME_YEAR];
    assert_eq!(units.map(count), [8760, 365, 52, 12, 1]);
}

#[test]
fn the_limit_is_set_and_lifted() {
    let clock = plain();
    assert_eq!((keel_clock_set_limit(clock, 0), feed(clock, SECOND), info(clock).limit), (KEEL_OK, 0, 0));
    assert_eq!((keel_clock_set_limit(clock, KEEL_CLOCK_NO_LIMIT), feed(clock, 0)), (KEEL_OK, 24));
}

#[test]
fn changes_are_drained_as_events() {
    let clock = plain();
    let statuses = [keel_clock_set_speed(clock, 1, 2), keel_clock_set_date(clock, -5), keel_clock_set_paused(clock, 7)];
    assert_eq!(statuses, [KEEL_OK; 3]);
    let mut events = [KeelEvent::default(); 4];
    let count = output(|out| unsafe {
        keel_clock_drain_events(clock, events.as_mut_ptr(), 4, size_of::<KeelEvent>(), out, null_mut())
    });
    assert_eq!(count, Ok(3));
    assert_eq!(
        events.map(|event| (event.kind, event.subject, event.before, event.after))[..3],
        [
            (KEEL_EVENT_TIME_STATE_CHANGED, 0, 1 << 32, 1 << 31),
            (KEEL_EVENT_TIME_CHANGED, 0, 0, -5),
            (KEEL_EVENT_TIME_STATE_CHANGED, 1, 1 << 31, 1 << 31),
        ]
    );
}

#[test]
fn the_calendar_kinds_are_the_cores() {
    let kinds = [KEEL_EVENT_HOUR, KEEL_EVENT_DAY, KEEL_EVENT_WEEK, KEEL_EVENT_MONTH, KEEL_EVENT_YEAR];
    assert_eq!(keel_core::time::Unit::ALL.map(|unit| unit.event_kind().0), kinds);
}

#[test]
fn a_restored_clock_goes_on_from_there_up_to_the_last_tick() {
    let clock = create(KeelClockOptions { ticks_per_hour: 3, ..Default::default() }).unwrap();
    let last = i64::MAX as u64;
    assert_eq!((keel_clock_restore(clock, last - 1, 23, 2), feed(clock, SECOND)), (KEEL_OK, 1));
    let ticks: Vec<_> = take(clock, 9).iter().map(|tick| (tick.tick, tick.date, tick.boundaries)).collect();
    assert_eq!(ticks, [(last, 24, KEEL_TIME_HOUR | KEEL_TIME_DAY)]);
}

#[test]
fn a_refused_call_changes_nothing() {
    let clock = plain();
    feed(clock, SECOND);
    take(clock, 5);
    let before = format!("{:?}", info(clock));
    let (mut tick, mut count) = (KeelTick::default(), 0);
    for (status, expected) in [
        (keel_clock_set_speed(clock, 1, 0), KEEL_ERROR_DIVISION_BY_ZERO),
        (keel_clock_set_date(clock, i64::MAX), KEEL_ERROR_LIMIT_EXCEEDED),
        (keel_clock_advance(clock, u64::MAX), KEEL_ERROR_LIMIT_EXCEEDED),
        (keel_clock_catch_up(clock, 4), KEEL_ERROR_INVALID_ARGUMENT),
        (keel_clock_restore(clock, 0, 0, 1), KEEL_ERROR_INVALID_ARGUMENT),
        (keel_clock_restore(clock, u64::MAX, 0, 0), KEEL_ERROR_LIMIT_EXCEEDED),
        (
            unsafe { keel_clock_take_ticks(clock, &mut tick, 1, size_of::<KeelTick>(), null_mut()) },
            KEEL_ERROR_NULL_POINTER,
        ),
        (unsafe { keel_clock_take_ticks(clock, &mut tick, 1, 0, &mut count) }, KEEL_ERROR_UNSUPPORTED_STRUCT),
        (keel_calendar_destroy(clock), KEEL_ERROR_WRONG_HANDLE_KIND),
    ] {
        assert_eq!(status, expected);
    }
    assert_eq!(format!("{:?}", info(clock)), before);
    assert_eq!([keel_clock_destroy(clock), keel_clock_advance(clock, 1)], [KEEL_OK, KEEL_ERROR_STALE_HANDLE]);
}

#[test]
fn faulty_options_get_their_status() {
    let none = KeelClockOptions::default();
    assert_eq!(create(KeelClockOptions { calendar: plain(), ..none }), Err(KEEL_ERROR_WRONG_HANDLE_KIND));
    assert_eq!(create(KeelClockOptions { start: i64::MIN, ..none }), Err(KEEL_ERROR_LIMIT_EXCEEDED));
    assert_eq!(create(KeelClockOptions { ticks_per_hour: u32::MAX, ..none }), Err(KEEL_ERROR_LIMIT_EXCEEDED));
}
