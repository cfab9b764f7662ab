//! A calendar as a child would keep it, with no division, and calendars to try it on.

use std::sync::Arc;

use keel_core::time::{Calendar, CalendarDescription, Date, Era, Month};
use proptest::prelude::*;

/// A day, and all that can be known about it by counting from the first of year 1.
#[derive(Clone)]
pub struct Day<'a> {
    shape: &'a CalendarDescription,
    pub date: Date,
    pub first_hour: i64,
    pub weekday: i32,
}

impl<'a> Day<'a> {
    pub fn first(calendar: &'a Calendar) -> Self {
        Self { shape: calendar.description(), date: Date::new(1, 1, 1, 0), first_hour: 0, weekday: 1 }
    }

    pub fn at(calendar: &'a Calendar, days: i64) -> Self {
        let mut day = Self::first(calendar);
        day.walk(days);
        day
    }

    pub fn walk(&mut self, days: i64) {
        (0..days.abs()).for_each(|_| if days > 0 { self.forward() } else { self.back() });
    }

    pub fn forward(&mut self) {
        self.first_hour += i64::from(self.shape.hours_per_day);
        self.weekday = if self.weekday == self.shape.week_length as i32 { 1 } else { self.weekday + 1 };
        self.date.day += 1;
        if self.date.day > self.month_length() {
            self.turn_month(1);
            self.date.day = 1;
        }
    }

    pub fn back(&mut self) {
        self.first_hour -= i64::from(self.shape.hours_per_day);
        self.weekday = if self.weekday == 1 { self.shape.week_length as i32 } else { self.weekday - 1 };
        self.date.day -= 1;
        if self.date.day == 0 {
            self.turn_month(-1);
            self.date.day = self.month_length();
        }
    }

    /// The same day so many months on, or that month's last.
    pub fn months_later(mut self, months: i64) -> Date {
        (0..months.abs()).for_each(|_| self.turn_month(months.signum() as i32));
        Date { day: self.date.day.min(self.month_length()), ..self.date }
    }

    fn turn_month(&mut self, by: i32) {
        let (Date { year, month, .. }, last) = (self.date, self.shape.months.len() as i32);
        (self.date.year, self.date.month) = match month + by {
            0 => (year - 1, last),
            next if next > last => (year + 1, 1),
            next => (year, next),
        };
    }

    fn month_length(&self) -> i32 {
        self.shape.months[self.date.month as usize - 1].days as i32
    }
}

pub fn month(name: &str, days: u32) -> Month {
    Month { name: name.into(), days, ..Month::default() }
}

pub fn era(name: &str, from: Option<i32>) -> Era {
    Era { name: name.into(), from, ..Era::default() }
}

/// Uneven months, a short day and week, and names that hold spaces, digits and each other.
pub fn fantasy() -> Arc<Calendar> {
    let description = CalendarDescription {
        months: vec![month("Moon", 9), month("Moon 2", 1), month("Été", 17), month("Year's End", 4)],
        hours_per_day: 10,
        week_length: 5,
        weekdays: Vec::new(),
        eras: vec![Era { backward: true, ..era("Before", None) }, era("1st Age", Some(-20)), era("2nd Age", Some(300))],
    };
    Calendar::new(description).unwrap()
}

pub fn each_kind() -> [Arc<Calendar>; 3] {
    [Calendar::standard(), Calendar::simplified(), fantasy()]
}

pub fn any_calendar() -> impl Strategy<Value = Arc<Calendar>> {
    let described = (prop::collection::vec(1..40u32, 1..15), 1..30u32, 1..12u32, any::<bool>(), -50..50i32).prop_map(
        |(lengths, hours_per_day, week_length, named, from)| {
            let name = |index| if named { format!("{index}月") } else { String::new() };
            Calendar::new(CalendarDescription {
                months: lengths.into_iter().zip(1..).map(|(days, index)| month(&name(index), days)).collect(),
                hours_per_day,
                week_length,
                weekdays: Vec::new(),
                eras: [era("A", None), era("AA", Some(from))].into_iter().take(from.rem_euclid(3) as usize).collect(),
            })
            .unwrap()
        },
    );
    prop_oneof![1 => prop::sample::select(each_kind().to_vec()), 3 => described]
}
