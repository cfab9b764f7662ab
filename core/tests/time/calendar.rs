use keel_core::base::ErrorKind::{InvalidArgument, LimitExceeded};
use keel_core::time::{Calendar, CalendarDescription, Date, Era, Month, Unit};
use proptest::prelude::*;

use crate::assert_refused;
use crate::model::{Day, any_calendar, each_kind, era, month};

#[test]
fn every_day_round_trips_for_ten_thousand_years_either_side_of_year_one() {
    for calendar in each_kind() {
        for direction in [1, -1] {
            let mut day = Day::first(&calendar);
            while day.date.year.abs() <= 10_001 {
                assert!(calendar.to_hours(day.date) == Ok(day.first_hour), "{}", day.date);
                assert!(calendar.to_date(day.first_hour) == Ok(day.date), "{}", day.date);
                if direction > 0 { day.forward() } else { day.back() }
            }
        }
    }
}

#[test]
fn the_built_in_calendars_have_their_lengths() {
    let (standard, simplified) = (Calendar::standard(), Calendar::simplified());
    assert_eq!([standard.days_per_year(), simplified.days_per_year()], [365, 360]);
    assert_eq!([2, 4, 12].map(|month| standard.days_in_month(month).unwrap()), [28, 30, 31]);
    assert_eq!(standard.day_of_year(Date::new(2000, 3, 1, 0)), Ok(60));
    assert_eq!(simplified.check(Date::new(1, 2, 30, 23)), Ok(()));
}

#[test]
fn a_date_that_does_not_exist_is_refused_or_clamped() {
    let calendar = Calendar::standard();
    for (date, words, clamped) in [
        (Date::new(2000, 2, 29, 0), "no day 29 in month 2", Date::new(2000, 2, 28, 0)),
        (Date::new(1, 13, 40, 0), "no month 13", Date::new(1, 12, 31, 0)),
        (Date::new(1, 0, 0, -1), "no month 0", Date::EPOCH),
        (Date::new(1, 1, 1, 24), "no hour 24", Date::new(1, 1, 1, 23)),
    ] {
        assert_refused(calendar.to_hours(date), InvalidArgument, words);
        assert_eq!(calendar.clamp(date), clamped);
    }
    assert_refused(calendar.to_hours(Date::new(i32::MIN, 1, 1, 0)), LimitExceeded, "±1000000000 years");
}

#[test]
fn the_largest_calendar_reaches_both_ends_of_time_and_no_further() {
    let months = vec![month("", 1000); 1000];
    let description = CalendarDescription { months, hours_per_day: 1000, week_length: 1000, ..Default::default() };
    let calendar = Calendar::new(description).unwrap();
    let (first, last) = (Date::new(-Date::MAX_YEAR, 1, 1, 0), Date::new(Date::MAX_YEAR, 1000, 1000, 999));
    for (end, other, outward) in [(first, last, -1), (last, first, 1)] {
        let hours = calendar.to_hours(end).unwrap();
        assert_eq!(calendar.to_date(hours), Ok(end));
        assert_refused(calendar.to_date(hours + outward), LimitExceeded, "limit");
        assert_eq!(calendar.between(other, end, Unit::Year), Ok(outward * 2_000_000_000));
        for unit in Unit::ALL {
            assert_refused(calendar.add(end, outward, unit), LimitExceeded, "limit");
            assert_refused(calendar.add(end, i64::MIN, unit), LimitExceeded, "limit");
            assert_refused(calendar.add(end, i64::MAX, unit), LimitExceeded, "limit");
        }
    }
}

#[test]
fn a_faulty_description_is_refused_with_its_place() {
    type Change = fn(&mut CalendarDescription);
    let cases: [(Change, _, _); 17] = [
        (|it| it.months.clear(), InvalidArgument, "months: there must be from 1"),
        (|it| it.months = vec![Month::default(); 1001], LimitExceeded, "1001 months"),
        (|it| it.months[1].days = 0, InvalidArgument, "months[1]: there must be"),
        (|it| it.months[1].days = u32::MAX, LimitExceeded, "days in a month"),
        (|it| it.months[2].name = "JAN".into(), InvalidArgument, "months[2]: an earlier month is also named `JAN`"),
        (|it| it.months[2].name.clear(), InvalidArgument, "needs a name"),
        (|it| it.months[2].name = "3".into(), InvalidArgument, "needs a letter"),
        (|it| it.months[2].name = "March ".into(), InvalidArgument, "a space at one end"),
        (|it| it.months[2].name = "m".repeat(129), LimitExceeded, "129 bytes"),
        (|it| it.hours_per_day = 0, InvalidArgument, "hoursPerDay"),
        (|it| it.week_length = 1001, LimitExceeded, "weekLength"),
        (|it| it.week_length = 6, InvalidArgument, "6 days, but 7 are named"),
        (|it| it.eras.push(era("New", None)), InvalidArgument, "eras[2]: every era but the first needs"),
        (|it| it.eras.push(era("New", Some(1))), InvalidArgument, "earliest first"),
        (|it| it.eras.push(era("ad", Some(9))), InvalidArgument, "an earlier era"),
        (|it| it.eras[0].offset = Some(i32::MIN), LimitExceeded, "eras[0]"),
        (|it| it.eras = vec![Era::default(); 1001], LimitExceeded, "1001 eras"),
    ];
    for (change, kind, words) in cases {
        let mut description = Calendar::standard().description().clone();
        change(&mut description);
        assert_refused(Calendar::new(description), kind, words);
    }
}

proptest! {
    #[test]
    fn conversions_agree_with_the_model(calendar in any_calendar(), days in -3000..3000i64, hour in 0..1000i32) {
        let day = Day::at(&calendar, days);
        let date = Date { hour: hour % calendar.hours_per_day(), ..day.date };
        let hours = day.first_hour + i64::from(date.hour);
        prop_assert_eq!((calendar.to_hours(date), calendar.to_date(hours)), (Ok(hours), Ok(date)));
        prop_assert_eq!(calendar.weekday(date), Ok(day.weekday));

        let mut new_year = day.clone();
        new_year.walk((1 - calendar.day_of_year(date).unwrap()).into());
        prop_assert_eq!(new_year.date, Date::new(date.year, 1, 1, 0));
    }

    #[test]
    fn adding_agrees_with_the_model(calendar in any_calendar(), days in -900..900i64, amount in -60..60i64) {
        let day = Day::at(&calendar, days);
        let add = |amount, unit| calendar.add(day.date, amount, unit).unwrap();
        prop_assert_eq!(add(amount, Unit::Day), Day::at(&calendar, days + amount).date);
        prop_assert_eq!(add(amount * i64::from(calendar.hours_per_day()), Unit::Hour), add(amount, Unit::Day));
        prop_assert_eq!(add(amount, Unit::Week), add(amount * i64::from(calendar.week_length()), Unit::Day));
        prop_assert_eq!(add(amount, Unit::Month), day.clone().months_later(amount));
        prop_assert_eq!(add(amount, Unit::Year), Date { year: day.date.year + amount as i32, ..day.date });
    }

    #[test]
    fn between_is_the_most_that_can_be_added(calendar in any_calendar(), ends in any::<[i16; 2]>()) {
        let [from, to] = ends.map(|hours| calendar.to_date(hours.into()).unwrap());
        prop_assert_eq!(from.cmp(&to), ends[0].cmp(&ends[1]));
        let direction = if to < from { -1 } else { 1 };
        let passes = |date: Date| if to < from { date < to } else { date > to };
        for unit in Unit::ALL {
            let count = calendar.between(from, to, unit).unwrap();
            prop_assert!(count * direction >= 0 && !passes(calendar.add(from, count, unit).unwrap()));
            prop_assert!(passes(calendar.add(from, count + direction, unit).unwrap()));
        }
    }

    #[test]
    fn any_four_numbers_clamp_to_a_date(calendar in any_calendar(), parts in any::<[i32; 4]>(), shift in 0..32u32) {
        let [year, month, day, hour] = parts.map(|part| part >> shift);
        let date = Date { year, month, day, hour };
        prop_assert_eq!(calendar.check(calendar.clamp(date)), Ok(()));
        prop_assert_eq!(calendar.check(date).is_ok(), calendar.clamp(date) == date);
    }
}
