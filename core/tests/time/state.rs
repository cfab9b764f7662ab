//! What a world saves and hashes of its clock.

use keel_core::base::ErrorKind::Corrupt;
use keel_core::base::Result;
use keel_core::base::codec::{Losses, State, StateReader, StateWriter};
use keel_core::time::{Calendar, CalendarDescription, Clock, Date};

use crate::{SECOND, assert_refused, clock_with, frame, ratio, run};

fn written(write: impl FnOnce(&mut StateWriter<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

fn state(clock: &Clock) -> Vec<u8> {
    written(|out| clock.write_state(out))
}

fn read(clock: &mut Clock, bytes: &[u8]) -> Result<Vec<String>> {
    let mut losses = Losses::default();
    clock.read_state(StateReader::new(bytes), &mut losses).map(|()| losses.0)
}

#[test]
fn pacing_and_names_stay_out_of_the_state() {
    let mut steady = clock_with(|_| ());
    frame(&mut steady, 2 * SECOND);

    let mut description = Calendar::standard().description().clone();
    description.months[0].name = "Januar".into();
    description.eras.clear();
    let mut hurried = clock_with(|it| (it.rate, it.calendar) = (ratio(1000, 7), Calendar::new(description).unwrap()));
    hurried.set_speed(ratio(5, 3));
    hurried.set_limit(Some(48));
    frame(&mut hurried, SECOND);
    assert_eq!(state(&steady), state(&hurried));
    hurried.set_paused(true);
    assert_eq!(state(&steady), state(&hurried));
}

#[test]
fn whatever_decides_the_game_is_in_the_state() {
    let short_weeks =
        CalendarDescription { week_length: 6, weekdays: vec![], ..Calendar::standard().description().clone() };
    let mut later = clock_with(|_| ());
    later.force_tick().unwrap();
    later.set_date(Date::EPOCH).unwrap();
    for other in [
        later,
        clock_with(|it| it.start.hour = 1),
        clock_with(|it| it.ticks_per_hour = 2),
        clock_with(|it| it.calendar = Calendar::simplified()),
        clock_with(|it| it.calendar = Calendar::new(short_weeks).unwrap()),
    ] {
        assert_ne!(state(&other), state(&clock_with(|_| ())));
    }
}

#[test]
fn a_restored_clock_goes_on_like_the_original() {
    let mut original = clock_with(|it| (it.start, it.ticks_per_hour) = (Date::new(-5, 12, 30, 3), 5));
    frame(&mut original, SECOND);
    let mut restored = clock_with(|it| it.ticks_per_hour = 5);
    assert_eq!(read(&mut restored, &state(&original)), Ok(vec![]));
    (0..2000).for_each(|_| assert_eq!(restored.force_tick(), original.force_tick()));
}

#[test]
fn a_save_with_other_ticks_per_hour_keeps_its_time_of_day_and_takes_this_pace() {
    let mut saved = clock_with(|it| (it.ticks_per_hour, it.rate) = (4, ratio(4, 1)));
    frame(&mut saved, 11 * SECOND / 4);
    let mut clock = clock_with(|it| (it.ticks_per_hour, it.rate) = (60, ratio(60, 1)));
    assert_eq!(read(&mut clock, &state(&saved)), Ok(vec![]));
    assert_eq!((clock.tick(), clock.hours(), clock.tick_of_hour(), clock.ticks_per_hour()), (11, 2, 45, 60));
    frame(&mut clock, SECOND);
    assert_eq!((clock.hours(), clock.tick_of_hour()), (3, 45));
}

#[test]
fn a_rollback_leaves_the_due_ticks_as_they_were() {
    let mut clock = clock_with(|_| ());
    let snapshot = state(&clock);
    clock.catch_up(10).unwrap();
    let tick = clock.take_tick().unwrap();
    read(&mut clock, &snapshot).unwrap();
    assert_eq!((clock.force_tick(), run(&mut clock), clock.tick()), (Ok(tick), 9, 10));
    assert!(clock.events().is_empty());
}

#[test]
fn a_changed_calendar_is_a_loss_and_the_date_is_clamped() {
    let saved = state(&clock_with(|it| it.start = Date::new(1444, 12, 31, 5)));
    let mut clock = clock_with(|it| it.calendar = Calendar::simplified());
    assert_eq!(read(&mut clock, &saved).unwrap(), ["calendar `365 days of 24 hours in 12 months and weeks of 7`"]);
    assert_eq!(clock.date(), Date::new(1444, 12, 30, 5));
}

#[test]
fn a_damaged_state_is_refused_or_still_a_valid_clock() {
    let bytes = state(&clock_with(|it| it.ticks_per_hour = 3));
    for index in 0..bytes.len() {
        assert_refused(read(&mut clock_with(|_| ()), &bytes[..index]), Corrupt, "saved");
        for flip in [1, 0x80, 0xFF] {
            let (mut clock, mut changed) = (clock_with(|_| ()), bytes.clone());
            changed[index] ^= flip;
            match read(&mut clock, &changed) {
                Err(refusal) => assert_eq!(refusal.kind(), Corrupt),
                Ok(_) => assert_eq!((frame(&mut clock, SECOND), clock.calendar().check(clock.date())), (24, Ok(()))),
            }
        }
    }
}

#[test]
fn a_save_keeps_speed_and_pause_and_drops_what_waited() {
    let saved = clock_with(|it| (it.speed, it.paused) = (ratio(2, 3), true));
    let mut clock = clock_with(|_| ());
    clock.feed(100 * SECOND + 1000);
    clock.read_pacing(StateReader::new(&written(|out| saved.write_pacing(out)))).unwrap();
    assert_eq!((clock.speed(), clock.is_paused(), clock.due(), clock.backlog()), (ratio(2, 3), true, 0, 0));
    assert_eq!((clock.progress().to_bits(), clock.events().len()), (0, 1));

    for (denominator, paused) in [(0u32, 0u8), (1, 2)] {
        let damaged = written(|out| {
            out.value("speed_numerator", 1u32);
            out.value("speed_denominator", denominator);
            out.value("paused", paused);
        });
        assert_refused(clock.read_pacing(StateReader::new(&damaged)), Corrupt, "damaged");
        assert_eq!(clock.speed(), ratio(2, 3));
    }
}
