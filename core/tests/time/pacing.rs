//! When ticks are due.

use keel_core::base::ErrorKind::InvalidArgument;
use keel_core::base::{Fixed, Random};
use keel_core::time::{Clock, Date, Ratio};
use proptest::prelude::*;

use crate::{SECOND, assert_refused, clock_with, frame, ratio, run};

/// Ten ticks a second, at most 5 a frame, with a backlog of 20.
fn capped() -> Clock {
    clock_with(|it| (it.rate, it.max_ticks_per_frame, it.max_backlog) = (Ratio::whole(10), 5, 20))
}

#[test]
fn a_third_of_the_speed_for_a_year_loses_no_tick() {
    // A game year is 8,760 ticks, which at 8 a second take 1,095 seconds.
    for frames_per_second in [30, 60, 144] {
        let mut clock = clock_with(|it| it.speed = ratio(1, 3));
        let end_of = |frame: u64| frame * SECOND / frames_per_second;
        for number in 1..=1095 * frames_per_second {
            frame(&mut clock, end_of(number) - end_of(number - 1));
            assert_eq!(clock.tick(), end_of(number) * 8 / SECOND);
        }
        assert_eq!((clock.tick(), clock.date(), clock.progress()), (8760, Date::new(2, 1, 1, 0), Fixed::ZERO));
    }
}

#[test]
fn a_third_of_the_speed_for_a_real_year_of_uneven_frames_loses_no_tick() {
    let mut clock = clock_with(|it| (it.speed, it.max_ticks_per_frame) = (ratio(1, 3), u32::MAX));
    let (mut random, mut left) = (Random::new(3), 365 * 86_400 * SECOND);
    while left > 0 {
        let nanoseconds = random.below(300 * SECOND).min(left);
        clock.feed(nanoseconds);
        left -= nanoseconds;
    }
    assert_eq!((clock.due(), clock.progress()), (365 * 86_400 * 8, Fixed::ZERO));
}

#[test]
fn the_cap_defers_ticks_and_a_full_backlog_counts_what_it_drops() {
    let mut clock = capped();
    assert_eq!([2 * SECOND, 0, 0, 0, 0].map(|time| frame(&mut clock, time)), [5, 5, 5, 5, 0]);
    assert_eq!(clock.dropped_ticks(), 0);
    assert_eq!((frame(&mut clock, 10 * SECOND), clock.backlog(), clock.dropped_ticks()), (5, 20, 75));
}

#[test]
fn by_default_a_stall_counts_as_one_second() {
    let mut clock = clock_with(|_| ());
    assert_eq!([100 * SECOND, 0, SECOND].map(|time| frame(&mut clock, time)), [24, 0, 24]);
    assert_eq!(clock.dropped_ticks(), 99 * 24);
    // A speed that no frame can keep up with still runs as many ticks as it may.
    clock.set_speed(ratio(1000, 1));
    assert_eq!([SECOND / 60, 0].map(|time| frame(&mut clock, time)), [240, 0]);
}

#[test]
fn by_default_the_limit_holds_back_up_to_one_frame_of_ticks() {
    let mut clock = clock_with(|_| ());
    clock.set_limit(Some(0));
    assert_eq!((frame(&mut clock, SECOND), clock.backlog()), (0, 24));
    (0..100).for_each(|_| _ = frame(&mut clock, SECOND));
    clock.set_limit(None);
    assert_eq!([0, 0].map(|time| frame(&mut clock, time)), [240, 0]);
}

#[test]
fn slowing_drops_the_backlog_and_speeding_up_does_not() {
    let mut clock = capped();
    clock.feed(2 * SECOND);
    clock.set_speed(ratio(3, 2));
    assert_eq!((clock.due(), clock.backlog()), (5, 15));
    clock.set_speed(ratio(4, 3));
    assert_eq!((clock.due(), clock.backlog()), (5, 0));
}

#[test]
fn a_pause_inside_a_tick_makes_it_the_last() {
    let mut clock = capped();
    clock.feed(2 * SECOND + SECOND / 20);
    clock.take_tick().unwrap();
    clock.set_paused(true);
    assert_eq!((clock.take_tick(), frame(&mut clock, 9 * SECOND)), (None, 0));
    clock.set_paused(false);
    assert_eq!(clock.progress(), "0.5".parse().unwrap());
    assert_eq!([0, SECOND / 20].map(|time| frame(&mut clock, time)), [0, 1]);
}

#[test]
fn advancing_ignores_pause_and_cap_but_not_another_pause() {
    let mut clock = capped();
    clock.set_paused(true);
    clock.advance(30).unwrap();
    clock.advance(12).unwrap();
    assert_eq!(frame(&mut clock, SECOND), 42);
    clock.advance(9).unwrap();
    clock.take_tick().unwrap();
    clock.set_paused(true);
    assert_eq!((run(&mut clock), clock.tick()), (0, 43));
}

#[test]
fn catching_up_counts_the_ticks_that_already_wait() {
    let mut clock = capped();
    clock.feed(SECOND);
    clock.catch_up(7).unwrap();
    clock.catch_up(7).unwrap();
    assert_eq!((run(&mut clock), clock.backlog()), (7, 3));
    clock.catch_up(100).unwrap();
    assert_eq!((frame(&mut clock, 0), clock.tick(), clock.backlog()), (93, 100, 0));
    assert_refused(clock.catch_up(99), InvalidArgument, "already at 100");
}

#[test]
fn the_limit_holds_ticks_back_until_it_is_raised() {
    let mut clock = capped();
    clock.set_limit(Some(3));
    assert_eq!([SECOND, 0].map(|time| frame(&mut clock, time)), [3, 0]);
    clock.advance(2).unwrap();
    assert_eq!((run(&mut clock), clock.backlog()), (0, 9));
    clock.set_limit(None);
    assert_eq!([0, 0, 0].map(|time| frame(&mut clock, time)), [7, 2, 0]);

    clock.feed(SECOND);
    clock.set_limit(Some(1));
    assert_eq!((run(&mut clock), clock.force_tick().unwrap().number), (0, 13));
}

fn any_term() -> impl Strategy<Value = u32> {
    prop_oneof![1..10u32, 1..=u32::MAX, u32::MAX - 9..=u32::MAX]
}

fn any_ratio() -> impl Strategy<Value = Ratio> {
    (any_term(), any_term()).prop_map(|(numerator, denominator)| ratio(numerator, denominator))
}

fn any_amount() -> impl Strategy<Value = u64> {
    prop_oneof![0..50u64, 0..9 * SECOND, any::<u64>(), Just(u64::MAX)]
}

fn earned(clock: &Clock) -> u128 {
    [clock.tick(), clock.due(), clock.backlog(), clock.dropped_ticks()].into_iter().map(u128::from).sum()
}

proptest! {
    #[test]
    fn no_split_into_frames_changes_the_count(
        rate in any_ratio(),
        speed in any_ratio(),
        frames in prop::collection::vec(0..SECOND / 50, 1..50),
    ) {
        let mut split = clock_with(|it| (it.rate, it.speed) = (rate, speed));
        let mut whole = split.clone();
        let total = frames.iter().sum();
        whole.feed(total);
        frames.into_iter().for_each(|nanoseconds| _ = frame(&mut split, nanoseconds));

        let exact = u128::from(total) * u128::from(rate.numerator()) * u128::from(speed.numerator())
            / (u128::from(SECOND) * u128::from(rate.denominator()) * u128::from(speed.denominator()));
        prop_assert_eq!((earned(&split), earned(&whole)), (exact, exact));
        prop_assert_eq!(split.progress(), whole.progress());
    }

    #[test]
    fn changes_of_speed_lose_nothing(spells in prop::collection::vec((0..9u32, 1..=10u32, 0..SECOND), 1..40)) {
        // Every denominator up to 10 divides 2,520.
        const PARTS: u128 = 2520 * SECOND as u128;
        let (mut clock, mut parts) = (clock_with(|_| ()), 0);
        for (numerator, denominator, nanoseconds) in spells {
            clock.set_speed(ratio(numerator, denominator));
            frame(&mut clock, nanoseconds);
            parts += u128::from(nanoseconds) * u128::from(24 * numerator * (2520 / denominator));
        }
        prop_assert_eq!(u128::from(clock.tick()), parts / PARTS);
        prop_assert_eq!(clock.progress().to_bits() as u128, ((parts % PARTS) << 32) / PARTS);
    }

    /// Tests run with overflow checks, so a wrapped number would panic here.
    #[test]
    fn no_input_overflows_or_passes_the_limit(
        rate in any_ratio(),
        sizes in (1..=Clock::MAX_TICKS_PER_HOUR, any_term(), any_term()),
        calls in prop::collection::vec((0..8, any_amount(), any_ratio()), 1..60),
    ) {
        let mut clock = clock_with(|it| {
            it.rate = rate;
            (it.ticks_per_hour, it.max_ticks_per_frame, it.max_backlog) = sizes;
        });
        for (call, amount, speed) in calls {
            let progress = clock.progress();
            match call {
                0 => clock.set_speed(speed),
                1 => clock.set_limit(Some(amount)),
                2 => clock.set_paused(amount % 3 == 0),
                3 => _ = clock.advance(amount),
                4 => _ = clock.catch_up(amount),
                5 => _ = clock.calendar().to_date(amount as i64).and_then(|date| clock.set_date(date)),
                _ => _ = clock.feed(amount),
            }
            prop_assert!(call > 5 || (0..=5).contains(&(progress - clock.progress()).to_bits()));
            prop_assert!(clock.progress() < Fixed::ONE && clock.backlog() < u64::MAX);
            let due = clock.due();
            let tick = clock.take_tick();
            prop_assert_eq!(tick.is_some(), due > 0);
            prop_assert!(tick.is_none_or(|tick| tick.number <= clock.limit().unwrap_or(Clock::MAX_TICK)));
        }
    }
}
