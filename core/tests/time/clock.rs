//! What ticks do to the date.

use keel_core::base::ErrorKind::{DivisionByZero, InvalidArgument, LimitExceeded, WrongState};
use keel_core::base::Fixed;
use keel_core::base::events::{Event, EventKind};
use keel_core::table::Shared;
use keel_core::time::{Clock, ClockSettings, Date, Ratio, Unit};
use proptest::prelude::*;

use crate::model::{Day, any_calendar};
use crate::{SECOND, assert_refused, clock_with, frame, ratio, run};

#[test]
fn a_new_year_fires_every_step_in_order_with_the_new_date() {
    let mut clock = clock_with(|it| it.start = Date::new(0, 12, 31, 23));
    let tick = clock.force_tick().unwrap();
    assert_eq!((tick.number, tick.date, tick.boundaries.bits()), (1, Date::EPOCH, 31));
    assert!(tick.boundaries.eq(Unit::ALL));
    let expected = (0x100..=0x104).map(|kind| Event { kind: EventKind(kind), subject: 0, before: -1, after: 0 });
    assert!(tick.events().eq(expected));
}

#[test]
fn setting_the_date_keeps_the_tick_and_begins_the_hour_again() {
    let mut clock = clock_with(|it| it.ticks_per_hour = 4);
    frame(&mut clock, SECOND / 4);
    assert_eq!((clock.tick(), clock.hours(), clock.tick_of_hour()), (6, 1, 2));
    assert_refused(clock.set_date(Date::new(1, 2, 30, 0)), InvalidArgument, "no day 30");
    assert_eq!((clock.hours(), clock.tick_of_hour()), (1, 2));

    clock.set_date(Date::new(1, 1, 3, 0)).unwrap();
    assert_eq!((clock.tick(), clock.hours(), clock.tick_of_hour()), (6, 48, 0));
    assert!(clock.events().drain(9).eq([Event { kind: EventKind::TIME_CHANGED, subject: 0, before: 1, after: 48 }]));
}

#[test]
fn only_real_changes_queue_events() {
    let mut clock = clock_with(|_| ());
    for _twice in 0..2 {
        clock.set_date(Date::EPOCH).unwrap();
        clock.set_speed(ratio(6, 2));
        clock.set_paused(true);
    }
    let event = |subject, before, after| {
        let [before, after] = [before, after].map(|speed| Fixed::from_int(speed).to_bits());
        Event { kind: EventKind::TIME_STATE_CHANGED, subject, before, after }
    };
    assert!(clock.events().drain(9).eq([event(0, 1, 3), event(1, 3, 3)]));
}

#[test]
fn the_clock_stops_at_the_end_of_the_calendar() {
    let mut clock = clock_with(|it| (it.start, it.ticks_per_hour) = (Date::new(Date::MAX_YEAR, 12, 31, 22), 3));
    assert_refused(clock.advance(6), LimitExceeded, "last year");
    assert_refused(clock.catch_up(u64::MAX), LimitExceeded, "last year");
    assert_eq!(frame(&mut clock, SECOND), 5);
    assert_refused(clock.force_tick(), LimitExceeded, "last year");
    assert_eq!((clock.tick(), clock.date().hour), (5, 23));
}

#[test]
fn faulty_settings_are_refused() {
    let new = |change: fn(&mut ClockSettings)| {
        let mut settings = ClockSettings::default();
        change(&mut settings);
        Clock::new(settings)
    };
    assert_refused(new(|it| it.rate = Ratio::whole(0)), InvalidArgument, "rate");
    assert_refused(new(|it| it.ticks_per_hour = 0), InvalidArgument, "at least 1 tick");
    assert_refused(new(|it| it.ticks_per_hour = u32::MAX), LimitExceeded, "ticks an hour");
    assert_refused(new(|it| it.max_ticks_per_frame = 0), InvalidArgument, "a frame");
    assert_refused(new(|it| it.start.month = 13), InvalidArgument, "no month 13");
    assert_refused(Ratio::new(1, 0), DivisionByZero, "1/0");
}

#[test]
fn only_its_world_drives_an_adopted_clock() {
    let clock = Shared::new(clock_with(|_| ()));
    assert_eq!(clock.drive().unwrap().feed(SECOND), 24);
    clock.adopt().unwrap();
    assert_refused(clock.drive().map(drop), WrongState, "belongs to a world");
    assert_eq!(run(&mut clock.write().unwrap()), 24);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn boundaries_agree_with_the_model(calendar in any_calendar(), days in -500..100i64, ticks_per_hour in 1..4u32) {
        let mut day = Day::at(&calendar, days);
        let mut clock = clock_with(|it| {
            (it.calendar, it.start, it.ticks_per_hour) = (calendar.clone(), day.date, ticks_per_hour);
        });
        let (mut hour, mut tick_of_hour) = (0, 0);
        for number in 1..=4000 {
            let mut expected = Vec::new();
            tick_of_hour += 1;
            if tick_of_hour == ticks_per_hour {
                (hour, tick_of_hour) = (hour + 1, 0);
                expected.push(Unit::Hour);
            }
            if hour == calendar.hours_per_day() {
                let before = day.date;
                hour = 0;
                day.forward();
                expected.push(Unit::Day);
                expected.extend((day.weekday == 1).then_some(Unit::Week));
                expected.extend(((before.year, before.month) != (day.date.year, day.date.month)).then_some(Unit::Month));
                expected.extend((before.year != day.date.year).then_some(Unit::Year));
            }
            let tick = clock.force_tick().unwrap();
            prop_assert_eq!((tick.number, tick.date), (number, Date { hour, ..day.date }));
            prop_assert_eq!(tick.hours, day.first_hour + i64::from(hour));
            prop_assert_eq!(tick.boundaries.collect::<Vec<_>>(), expected);
        }
    }
}
