//! A calendar as plain data, and the rules that it must meet.

use super::Date;
use crate::base::names::NameTable;
use crate::base::{ErrorKind, Result};
use crate::refuse;

/// The most months, days in a month, hours in a day, days in a week and eras.
const MAX_COUNT: usize = 1000;
/// The most bytes in a name.
const MAX_NAME_BYTES: usize = 128;

/// What [`Calendar::new`](super::Calendar::new) builds from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CalendarDescription {
    /// The months of every year.
    pub months: Vec<Month>,
    /// The hours in a day.
    pub hours_per_day: u32,
    /// The days in a week.
    pub week_length: u32,
    /// A name for each day of the week, or none at all.
    pub weekdays: Vec<String>,
    /// The eras, earliest first. With none, a year is shown as its number.
    pub eras: Vec<Era>,
}

/// One month of the year.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Month {
    /// Its name. Either every month has one or none has.
    pub name: String,
    /// Its short name; empty for the same as `name`.
    pub short_name: String,
    /// Its length.
    pub days: u32,
}

/// A way to show a run of years. It lasts until the next era begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Era {
    /// Its name, such as `AD`.
    pub name: String,
    /// Its first year. The first era needs none, and also covers every earlier year.
    pub from: Option<i32>,
    /// A year is shown as `offset + year`, or `offset - year` if `backward`. By default the era's
    /// first year (its last, if `backward`) is shown as 1.
    pub offset: Option<i32>,
    /// Whether its years count down, as those BC do.
    pub backward: bool,
}

/// A validation error, with its place in the description as a path of the keys that data files use.
pub(super) struct Fault {
    pub kind: ErrorKind,
    pub key: &'static str,
    pub index: Option<usize>,
    pub message: String,
}

/// Days of 24 hours in weeks of 7, and no month yet.
impl Default for CalendarDescription {
    fn default() -> Self {
        Self { months: Vec::new(), hours_per_day: 24, week_length: 7, weekdays: Vec::new(), eras: Vec::new() }
    }
}

impl CalendarDescription {
    /// Refuses a list of months, weekdays or eras that is too long, so that it need not be read first.
    pub fn check_count(count: usize, what: &str) -> Result<()> {
        if count > MAX_COUNT {
            refuse!(LimitExceeded, "{count} {what} are past the limit of {MAX_COUNT}");
        }
        Ok(())
    }

    /// Changes the week. Giving only names also sets the length, and giving only a new length drops the old names.
    pub fn set_week(&mut self, length: Option<u32>, weekdays: Option<Vec<String>>) {
        let named = weekdays.as_ref().map(|names| names.len() as u32).filter(|&count| count > 0);
        let length = length.or(named).unwrap_or(self.week_length);
        if weekdays.is_some() || length != self.week_length {
            (self.week_length, self.weekdays) = (length, weekdays.unwrap_or_default());
        }
    }

    /// English names, BC and AD, and months of the given lengths.
    pub(super) fn english(lengths: [u32; 12]) -> Self {
        const MONTHS: &str = "January February March April May June July August September October November December";
        const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
        let month = |(name, days): (&str, u32)| Month { name: name.into(), short_name: name[..3].into(), days };
        Self {
            months: MONTHS.split(' ').zip(lengths).map(month).collect(),
            weekdays: WEEKDAYS.split(' ').map(String::from).collect(),
            eras: vec![
                Era { name: "BC".into(), backward: true, ..Era::default() },
                Era { name: "AD".into(), from: Some(1), ..Era::default() },
            ],
            ..Self::default()
        }
    }

    /// Every rule that the description breaks.
    pub(super) fn faults(&self) -> Vec<Fault> {
        let mut review = Validator::default();
        review.months(&self.months);
        review.at("hoursPerDay", None).count(self.hours_per_day as usize, "hours in a day");
        review.week(self.week_length as usize, &self.weekdays);
        review.eras(&self.eras);
        review.faults
    }
}

#[derive(Default)]
struct Validator {
    key: &'static str,
    index: Option<usize>,
    faults: Vec<Fault>,
}

impl Validator {
    fn months(&mut self, months: &[Month]) {
        if !self.at("months", None).count(months.len(), "months in a year") {
            return;
        }
        let named = months.iter().any(|month| !month.name.is_empty() || !month.short_name.is_empty());
        let mut taken = NameTable::default();
        for (index, month) in months.iter().enumerate() {
            self.at("months", Some(index)).count(month.days as usize, "days in a month");
            let earlier = taken.len();
            if named {
                self.unique_name(&month.name, "month", &mut taken, earlier);
            }
            if !month.short_name.is_empty() {
                self.unique_name(&month.short_name, "month", &mut taken, earlier);
            }
        }
    }

    fn week(&mut self, length: usize, weekdays: &[String]) {
        if !self.at("weekLength", None).count(length, "days in a week") || weekdays.is_empty() {
            return;
        }
        if weekdays.len() != length {
            let named = weekdays.len();
            return self.at("weekdays", None).invalid(format!("a week has {length} days, but {named} are named"));
        }
        for (index, name) in weekdays.iter().enumerate() {
            self.at("weekdays", Some(index)).name(name, "weekday");
        }
    }

    fn eras(&mut self, eras: &[Era]) {
        if eras.is_empty() || !self.at("eras", None).count(eras.len(), "eras") {
            return;
        }
        let mut taken = NameTable::default();
        let mut previous = None;
        for (index, era) in eras.iter().enumerate() {
            let earlier = taken.len();
            self.at("eras", Some(index)).unique_name(&era.name, "era", &mut taken, earlier);
            for year in [era.from, era.offset].into_iter().flatten() {
                if year.unsigned_abs() > Date::MAX_YEAR.unsigned_abs() {
                    self.report(
                        ErrorKind::LimitExceeded,
                        format!("{year} is past the limit of ±{} years", Date::MAX_YEAR),
                    );
                }
            }
            match (previous, era.from) {
                (_, None) if index > 0 => self.invalid("every era but the first needs `from`, its first year".into()),
                (Some(before), Some(from)) if from <= before => {
                    self.invalid(format!("eras go earliest first, but one from {from} follows one from {before}"));
                }
                _ => {}
            }
            previous = era.from.or(previous);
        }
    }

    /// Dates are parsed by these names, so none may be among the `earlier` first of `taken`.
    fn unique_name(&mut self, name: &str, owner: &str, taken: &mut NameTable, earlier: usize) {
        if self.name(name, owner) && (taken.intern(name).0 as usize) < earlier {
            self.invalid(format!("an earlier {owner} is also named `{name}`"));
        }
    }

    fn name(&mut self, name: &str, owner: &str) -> bool {
        if name.len() > MAX_NAME_BYTES {
            let message = format!("a name of {} bytes is past the limit of {MAX_NAME_BYTES}", name.len());
            self.report(ErrorKind::LimitExceeded, message);
        } else if name.is_empty() {
            self.invalid(format!("this {owner} needs a name"));
        } else if name.trim() != name || name.contains(char::is_control) {
            self.invalid(format!("the name {name:?} has a space at one end or a control character"));
        } else if name.chars().all(|letter| letter.is_ascii() && !letter.is_ascii_alphabetic()) {
            self.invalid(format!("the name `{name}` needs a letter, or it could not be told from a date's numbers"));
        } else {
            return true;
        }
        false
    }

    fn count(&mut self, count: usize, what: &str) -> bool {
        match CalendarDescription::check_count(count, what) {
            Ok(()) if count > 0 => return true,
            Ok(()) => self.invalid(format!("there must be from 1 to {MAX_COUNT} {what}, not 0")),
            Err(refusal) => self.report(refusal.kind(), refusal.to_string()),
        }
        false
    }

    fn at(&mut self, key: &'static str, index: Option<usize>) -> &mut Self {
        (self.key, self.index) = (key, index);
        self
    }

    fn invalid(&mut self, message: String) {
        self.report(ErrorKind::InvalidArgument, message);
    }

    fn report(&mut self, kind: ErrorKind, message: String) {
        self.faults.push(Fault { kind, key: self.key, index: self.index, message });
    }
}

impl Fault {
    /// Such as `months[2]`.
    pub fn path(&self) -> String {
        self.index.map_or_else(|| self.key.into(), |index| format!("{}[{index}]", self.key))
    }
}
