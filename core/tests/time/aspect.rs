//! Calendars described in data.

use std::sync::Arc;

use keel_core::base::ErrorKind::{BadData, NotFound};
use keel_core::base::{BeingId, Diagnostics, NamedBytes, Result};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::time::{Calendar, Date, check_calendars};

use crate::assert_refused;

fn calendar_of(knowledge: &Knowledge, being: &str) -> Result<Arc<Calendar>> {
    Calendar::from_knowledge(knowledge, knowledge.require_being(being)?, &mut Diagnostics::default())
}

/// The aspect begins at the start of line 2.
fn with_aspect(aspect: &str) -> Knowledge {
    Pipeline::build_json(&format!("{{\"Mine\": {{\"$Rules\": {{}}, \"Calendar\":\n{aspect}}}}}")).unwrap()
}

fn checked(knowledge: &Knowledge) -> Vec<String> {
    let mut diagnostics = Diagnostics::default();
    check_calendars(knowledge, &mut diagnostics);
    diagnostics.into_iter().map(|diagnostic| diagnostic.to_string()).collect()
}

fn manual_example() -> &'static str {
    include_str!("../../../docs/time.md").split("```json").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_manuals_calendar_shows_what_the_manual_says() {
    let knowledge = Pipeline::build_json(manual_example()).unwrap();
    assert_eq!(checked(&knowledge), [""; 0]);
    let calendar = calendar_of(&knowledge, "Reckoning").unwrap();
    assert_eq!([calendar.days_per_year(), calendar.hours_per_day(), calendar.week_length()], [125, 20, 5]);
    for (year, text) in [(0, "3 Thaw 1 BF"), (1, "3 Thaw 1 First Age"), (612, "3 Thaw 113 Second Age")] {
        assert!(include_str!("../../../docs/time.md").contains(text));
        assert_eq!(calendar.format(Date::new(year, 2, 3, 0), "").unwrap(), text);
    }
    assert_eq!(calendar.parse("5 har 2 first age"), Ok(Date::new(2, 3, 5, 0)));
}

#[test]
fn only_the_months_are_needed() {
    let calendar = calendar_of(&with_aspect(r#"{"MONTHS": [10, 20.0, {"Days": 5}]}"#), "Mine").unwrap();
    assert_eq!([calendar.days_per_year(), calendar.hours_per_day(), calendar.week_length()], [35, 24, 7]);
}

#[test]
fn a_mod_patches_a_calendar() {
    let patch = r#"{"Reckoning": {"Calendar": {"months": {"$append": [{"name": "Dusk", "days": 9}]}}}}"#;
    let knowledge = Pipeline::new()
        .add_source("base", vec![NamedBytes::new("a.json", manual_example())])
        .add_source("mod", vec![NamedBytes::new("b.json", patch)])
        .build(&mut Diagnostics::default())
        .unwrap();
    assert_eq!(calendar_of(&knowledge, "Reckoning").unwrap().days_per_year(), 134);
}

#[test]
fn each_fault_is_reported_once_at_its_place() {
    let too_many = format!(r#"{{"months": [{}]}}"#, ["1"; 1001].join(","));
    for (aspect, column, words) in [
        (r#"{"months": [1], "hoursPerDy": 9}"#, 17, "unknown key `hoursPerDy`; did you mean `hoursPerDay`?"),
        (r#"{"months": [1, {"dais": 2}]}"#, 17, "did you mean `days`?"),
        (r#"{"months": 12}"#, 12, "expected a list, found 12"),
        (r#"{"months": [1, "May"]}"#, 16, "expected a number of days"),
        (r#"{"months": [30.5]}"#, 13, "expected a whole number, found 30.5"),
        (r#"{"months": [-1]}"#, 13, "-1 is out of range"),
        (r#"{"months": [1, 0]}"#, 16, "months[1]: there must be from 1 to 1000 days"),
        (r#"{"hoursPerDay": 5}"#, 1, "months: there must be"),
        (r#"{"months": [1], "weekLength": 2, "weekdays": ["One"]}"#, 46, "2 days, but 1 are named"),
        (r#"{"months": [1], "eras": ["AD"]}"#, 26, "expected an object"),
        (r#"{"months": [1], "eras": [{"name": "A", "backward": 1}]}"#, 52, "expected true or false"),
        (r#"{"months": [1], "eras": [{"name": "A"}, {"name": "B"}]}"#, 41, "needs `from`"),
        (&too_many, 12, "1001 months are past the limit of 1000"),
    ] {
        let knowledge = with_aspect(aspect);
        let found = checked(&knowledge);
        let start = format!("data.json:2:{column}: error: calendar `Mine`: ");
        assert!(matches!(&found[..], [one] if one.starts_with(&start) && one.contains(words)), "{aspect}: {found:?}");
        assert_refused(calendar_of(&knowledge, "Mine"), BadData, &found[0]);
    }
}

#[test]
fn all_faults_are_collected() {
    assert_eq!(checked(&with_aspect(r#"{"months": [0, 5000], "hoursPerDay": 0}"#)).len(), 3);
}

#[test]
fn a_being_that_describes_no_calendar_is_refused_only_when_asked_for_one() {
    let knowledge = Pipeline::build_json(r#"{"A": {"$Rules": {}}, "B": {"$Rules": {"Calendar": "Julian"}}}"#).unwrap();
    assert_eq!(checked(&knowledge), [""; 0]);
    assert_refused(calendar_of(&knowledge, "A"), NotFound, "`A` has no `Calendar` aspect");
    assert_refused(calendar_of(&knowledge, "B"), BadData, "expected an object");
    assert_refused(
        Calendar::from_knowledge(&knowledge, BeingId(9), &mut Diagnostics::default()),
        NotFound,
        "no being 9",
    );
}
