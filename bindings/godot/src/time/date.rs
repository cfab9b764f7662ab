use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::time::{Calendar, Date};

use super::KeelCalendar;
use crate::bridge::{Answer, Any, required, text};
use crate::enums::date::Unit;

/// An hour of a [KeelCalendar]. It never changes, and prints as `11 November 1444 AD`.
///
/// To compare dates, use `to_hours`.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelDate {
    /// The year, counted through zero whatever the eras.
    #[var(no_set)]
    year: i32,
    /// The month, from 1.
    #[var(no_set)]
    month: i32,
    /// The day of the month, from 1.
    #[var(no_set)]
    day: i32,
    /// The hour of the day, from 0.
    #[var(no_set)]
    hour: i32,
    pub calendar: Arc<Calendar>,
}

impl KeelDate {
    pub fn wrap(calendar: &Arc<Calendar>, Date { year, month, day, hour }: Date) -> Gd<Self> {
        Gd::from_object(Self { year, month, day, hour, calendar: Arc::clone(calendar) })
    }

    /// A `KeelDate`, or a text that `calendar` reads.
    pub fn argument(date: &Any, calendar: &Calendar) -> Result<Date> {
        match date.0.try_to::<Gd<Self>>() {
            Ok(date) => Ok(date.bind().date()),
            Err(_) => calendar.parse(&date.as_text().ok_or_else(|| date.mismatch("a date", "a KeelDate or a string"))?),
        }
    }

    fn date(&self) -> Date {
        Date::new(self.year, self.month, self.day, self.hour)
    }
}

#[godot_api]
impl IRefCounted for KeelDate {
    fn to_string(&self) -> GString {
        text(self.calendar.format(self.date(), "").unwrap_or_default())
    }
}

#[godot_api]
impl KeelDate {
    /// The date as text, by a pattern such as `{day:2} {monthName} {eraYear} {era}`.
    #[func]
    fn format(&self, #[opt(default = "")] pattern: GString) -> Answer<GString> {
        Ok(text(self.calendar.format(self.date(), &pattern.to_string())?))
    }

    /// The date so many units later, or earlier if negative.
    #[func]
    fn add(&self, amount: i64, unit: Unit) -> Answer<Gd<KeelDate>> {
        Ok(Self::wrap(&self.calendar, self.calendar.add(self.date(), amount, unit.get()?)?))
    }

    /// The whole units from this date to another, which are negative if that is earlier.
    #[func]
    fn until(&self, other: Option<Gd<KeelDate>>, unit: Unit) -> Answer<i64> {
        Ok(self.calendar.between(self.date(), required(other)?.bind().date(), unit.get()?)?)
    }

    /// The hours since the start of year 1.
    #[func]
    fn to_hours(&self) -> Answer<i64> {
        Ok(self.calendar.to_hours(self.date())?)
    }

    /// The calendar that it is a date of.
    #[func]
    fn get_calendar(&self) -> Gd<KeelCalendar> {
        KeelCalendar::wrap(Arc::clone(&self.calendar))
    }

    /// The day of the week, from 1.
    #[func]
    fn get_weekday(&self) -> Answer<i64> {
        Ok(self.calendar.weekday(self.date())?.into())
    }

    /// The day of the year, from 1.
    #[func]
    fn get_day_of_year(&self) -> Answer<i64> {
        Ok(self.calendar.day_of_year(self.date())?.into())
    }
}
