use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::{Diagnostics, Result};
use keel_core::time::{Calendar, Date};

use super::KeelDate;
use crate::bridge::{Answer, Any, narrow, required, strings};
use crate::knowledge::{KeelKnowledge, log_diagnostics};

/// The shape and the names of a year. It never changes, and has no leap years.
///
/// A new one is the standard calendar: real months, 365 days, BC and AD.
#[derive(GodotClass)]
#[class(tool, init)]
pub struct KeelCalendar {
    #[init(val = Calendar::standard())]
    pub(super) calendar: Arc<Calendar>,
}

impl KeelCalendar {
    pub fn wrap(calendar: Arc<Calendar>) -> Gd<Self> {
        Gd::from_object(Self { calendar })
    }
}

fn date_of([year, month, day, hour]: [i64; 4]) -> Result<Date> {
    Ok(Date::new(narrow(year, "a year")?, narrow(month, "a month")?, narrow(day, "a day")?, narrow(hour, "an hour")?))
}

#[godot_api]
impl KeelCalendar {
    /// The standard calendar with twelve months of 30 days.
    #[func]
    fn create_simplified() -> Gd<Self> {
        Self::wrap(Calendar::simplified())
    }

    /// The calendar that a being's `Calendar` aspect describes. For one made in a script, see `KeelKnowledge.from_data`.
    #[func]
    fn from_knowledge(knowledge: Option<Gd<KeelKnowledge>>, being: Any) -> Answer<Gd<Self>> {
        let (knowledge, mut diagnostics) = (required(knowledge)?, Diagnostics::default());
        let being = knowledge.bind().being(&being)?;
        let calendar = Calendar::from_knowledge(&knowledge.bind().shared(), being, &mut diagnostics);
        log_diagnostics(&diagnostics);
        Ok(Self::wrap(calendar?))
    }

    /// A date, or null if the calendar does not have it. Year 0 is the one before 1.
    #[func]
    fn make_date(&self, year: i64, month: i64, day: i64, #[opt(default = 0)] hour: i64) -> Answer<Gd<KeelDate>> {
        let date = date_of([year, month, day, hour])?;
        self.calendar.check(date)?;
        Ok(KeelDate::wrap(&self.calendar, date))
    }

    /// A date with each part brought into its range, so that 31 February is the 28th.
    #[func]
    fn clamp_date(&self, year: i64, month: i64, day: i64, #[opt(default = 0)] hour: i64) -> Answer<Gd<KeelDate>> {
        let date = date_of([year, month, day, hour].map(|part| part.clamp(i32::MIN.into(), i32::MAX.into())))?;
        Ok(KeelDate::wrap(&self.calendar, self.calendar.clamp(date)))
    }

    /// Reads `1444-11-11`, `1444.11.11.6`, `15 March 44 BC` or `Nov 11, 1444`.
    #[func]
    fn parse_date(&self, text: GString) -> Answer<Gd<KeelDate>> {
        Ok(KeelDate::wrap(&self.calendar, self.calendar.parse(&text.to_string())?))
    }

    /// The date so many hours after the start of year 1: the reverse of `KeelDate.to_hours`.
    #[func]
    fn date_from_hours(&self, hours: i64) -> Answer<Gd<KeelDate>> {
        Ok(KeelDate::wrap(&self.calendar, self.calendar.to_date(hours)?))
    }

    /// The names of the months, which are empty if they have none.
    #[func]
    fn get_month_names(&self) -> PackedStringArray {
        strings(self.calendar.description().months.iter().map(|month| &month.name))
    }

    /// The names of the days of the week, if they have any.
    #[func]
    fn get_weekday_names(&self) -> PackedStringArray {
        strings(&self.calendar.description().weekdays)
    }

    /// The days in a month, which counts from 1.
    #[func]
    fn get_days_in_month(&self, month: i64) -> Answer<i64> {
        Ok(self.calendar.days_in_month(narrow(month, "a month")?)?.into())
    }

    /// The months in a year.
    #[func]
    fn get_months_per_year(&self) -> i64 {
        self.calendar.months_per_year().into()
    }

    /// The days in a year.
    #[func]
    fn get_days_per_year(&self) -> i64 {
        self.calendar.days_per_year().into()
    }

    /// The days in a week.
    #[func]
    fn get_week_length(&self) -> i64 {
        self.calendar.week_length().into()
    }

    /// The hours in a day.
    #[func]
    fn get_hours_per_day(&self) -> i64 {
        self.calendar.hours_per_day().into()
    }
}
