use std::sync::Arc;

use keel_core::time::{Calendar, Clock, ClockSettings, Date, Unit};

use crate::Dice;

pub fn run(calendar: &Arc<Calendar>, dice: &mut Dice) {
    for _ in 0..3 {
        let [year, month, day, hour] = [500, 1, 1, 0].map(|usual| dice.odd_number(usual, 4) as i32);
        let date = calendar.clamp(Date::new(year, month, day, hour));
        let hours = calendar.to_hours(date).expect("a clamped date should be valid");
        assert_eq!(calendar.to_date(hours), Ok(date));
        let text = calendar.format(date, "").unwrap();
        // Names can make a date read two ways, so only the lack of a panic is certain.
        _ = (calendar.parse(&text), calendar.weekday(date), calendar.day_of_year(date));
        let unit = dice.pick(&Unit::ALL);
        if let Ok(later) = calendar.add(date, dice.odd_number(1, 8) as i64, unit) {
            calendar.between(date, later, unit).unwrap();
        }
        let settings = ClockSettings { calendar: calendar.clone(), start: date, ..ClockSettings::default() };
        let blank = Clock::new(settings).unwrap();
        let mut clock = blank.clone();
        (0..30).for_each(|_| _ = clock.force_tick());
        calendar.check(clock.date()).unwrap();
        super::round_trip(&clock, blank);
    }
}
