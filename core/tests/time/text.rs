use keel_core::base::ErrorKind::{InvalidArgument, LimitExceeded};
use keel_core::time::{Calendar, CalendarDescription, Date, Era};
use proptest::prelude::*;

use crate::assert_refused;
use crate::model::{any_calendar, each_kind, era, fantasy, month};

#[test]
fn every_year_round_trips_as_text_for_ten_thousand_either_side_of_year_one() {
    for calendar in each_kind() {
        for year in -10_000..=10_001i32 {
            let turn = year.abs();
            let date = calendar.clamp(Date::new(year, turn % calendar.months_per_year() + 1, turn % 31 + 1, turn % 5));
            assert_eq!(calendar.parse(&calendar.format(date, "").unwrap()), Ok(date));
        }
    }
}

#[test]
fn years_are_shown_by_their_era() {
    let shown = |calendar: &Calendar, year| calendar.format(Date::new(year, 1, 2, 0), "").unwrap();
    let standard = Calendar::standard();
    assert_eq!([1, 0, -43].map(|year| shown(&standard, year)), ["2 January 1 AD", "2 January 1 BC", "2 January 44 BC"]);
    assert_eq!(
        [-21, -20, 299, 300].map(|year| shown(&fantasy(), year)),
        ["2 Moon 1 Before", "2 Moon 1 1st Age", "2 Moon 320 1st Age", "2 Moon 1 2nd Age"]
    );

    let eras = vec![Era { offset: Some(753), ..era("AUC", None) }];
    let roman = Calendar::new(CalendarDescription { eras, ..standard.description().clone() }).unwrap();
    assert_eq!(
        [1, -752, -760].map(|year| shown(&roman, year)),
        ["2 January 754 AUC", "2 January 1 AUC", "2 January -7 AUC"]
    );
    assert_eq!(roman.parse("15 March 710 AUC"), standard.parse("15 March 44 BC"));

    let bare = Calendar::new(CalendarDescription { months: vec![month("", 9)], ..Default::default() }).unwrap();
    assert_eq!(shown(&bare, -5), "-5-01-02");
}

#[test]
fn patterns_fill_in_every_field() {
    let format = |pattern| Calendar::standard().format(Date::new(-43, 3, 5, 6), pattern).unwrap();
    assert_eq!(format(""), "5 March 44 BC 06:00");
    assert_eq!(format("{year:4}.{month:2}.{DAY} {hour:2}h"), "-0043.03.5 06h");
    assert_eq!(format("{{{monthShort}}} é {monthName} {era} {eraYear} {dayOfYear}"), "{Mar} é March BC 44 64");
    assert_eq!(Calendar::standard().format(Date::new(1, 1, 14, 0), "{weekday} {weekdayName}").unwrap(), "7 Sunday");
    assert_eq!(fantasy().format(Date::new(1, 3, 1, 0), "{monthShort} {weekdayName}").unwrap(), "Été 1");
}

#[test]
fn a_name_that_looks_like_a_pattern_stays_text() {
    let calendar = Calendar::new(CalendarDescription { months: vec![month("{day}", 9)], ..Default::default() });
    assert_eq!(calendar.unwrap().format(Date::EPOCH, "").unwrap(), "1 {day} 1");
}

#[test]
fn a_faulty_pattern_is_refused() {
    let format = |pattern: &str| Calendar::standard().format(Date::EPOCH, pattern);
    assert_refused(format("{monht}"), InvalidArgument, "did you mean `month`?");
    assert_refused(format("{day"), InvalidArgument, "lone brace");
    assert_refused(format("day}"), InvalidArgument, "lone brace");
    assert_refused(format("{day:99999999}"), InvalidArgument, "up to 20 digits");
    assert_refused(format(&"x".repeat(1025)), LimitExceeded, "1025 bytes");
}

#[test]
fn dates_parse_as_people_write_them() {
    let calendar = Calendar::standard();
    let forms =
        |texts: &[&str], date| texts.iter().for_each(|text| assert_eq!(calendar.parse(text), Ok(date), "{text}"));
    forms(
        &["1444-11-02", "1444.11.2", " 1444/11/02\r\n", "1444. 11. 2.", "2 November 1444"],
        Date::new(1444, 11, 2, 0),
    );
    forms(
        &["NOV 2, 1444", "Nov. 2 1444 ad", "2-Nov-1444", "2. november AD 1444", "2Nov1444"],
        Date::new(1444, 11, 2, 0),
    );
    forms(&["1444.11.2.6", "1444-11-02T06:00:00", "2\u{a0}Nov 1444 AD, 6:00"], Date::new(1444, 11, 2, 6));
    forms(&["15 March 44 BC", "-43.3.15", "15 March -43", "15 March −43", "44-03-15 BC"], Date::new(-43, 3, 15, 0));
    assert_eq!(fantasy().parse("3 E\u{301}TE\u{301} 5"), Ok(Date::new(5, 3, 3, 0)));
}

#[test]
fn text_that_is_no_date_is_refused_with_the_reason() {
    let calendar = Calendar::standard();
    for (text, kind, words) in [
        ("", InvalidArgument, "year-month-day"),
        ("1444", InvalidArgument, "year-month-day"),
        ("01/02/2024", InvalidArgument, "no day 2024"),
        ("29 February 2000", InvalidArgument, "`29 February 2000` is not a date: there is no day 29"),
        ("2 Novmber 1444", InvalidArgument, "did you mean `November`?"),
        ("1 January 0 BC", InvalidArgument, "the era BC has no year 0"),
        ("1 January AD 5 BC", InvalidArgument, "year-month-day"),
        ("1444-11-02 06:30", InvalidArgument, "whole hours"),
        ("1444-11-02 6 pm", InvalidArgument, "named `pm`"),
        ("99999999999999999999999-1-1", LimitExceeded, "±1000000000 years"),
        (&"1".repeat(1025), LimitExceeded, "1025 bytes"),
    ] {
        assert_refused(calendar.parse(text), kind, words);
    }
}

proptest! {
    #[test]
    fn any_date_of_any_calendar_reads_back(calendar in any_calendar(), hours in any::<i32>(), shift in 2..32u32) {
        let date = calendar.to_date((hours >> shift).into()).unwrap();
        prop_assert_eq!(calendar.parse(&calendar.format(date, "").unwrap()), Ok(date));
        prop_assert_eq!(calendar.parse(&date.to_string()), Ok(date));
    }

    #[test]
    fn whatever_parses_is_a_date(text in "(-?[0-9]{1,2}[-. :]|[0-9]{20}|Mar |BC |−|é|T){0,6}") {
        let calendar = Calendar::standard();
        match calendar.parse(&text) {
            Ok(date) => prop_assert_eq!(calendar.check(date), Ok(())),
            Err(refusal) => prop_assert!(refusal.message().contains("is not a date")),
        }
    }
}

#[test]
fn the_manuals_fields_show_what_it_says() {
    let rows = include_str!("../../../docs/time.md").lines().filter(|line| line.starts_with("| `{"));
    let shown = rows.map(|row| row.split('`').collect::<Vec<_>>()).inspect(|cells| {
        assert_eq!(Calendar::standard().format(Date::new(-43, 3, 15, 0), cells[1]).unwrap(), cells[3]);
    });
    assert_eq!(shown.count(), 4);
}
