//! A saved date is a count of hours, which means another day once the calendar's lengths have changed.

use crate::base::Result;
use crate::base::codec::{FieldType, StateReader};
use crate::time::{Calendar, Date};

/// Remaps each saved date to the same year, month and day in `calendar`, or else to the nearest valid day.
pub(super) fn translate(state: &mut [u8], calendar: &Calendar) -> Result<()> {
    let saved = StateReader::new(state).group("clock")?.values::<u16>("calendar")?;
    if saved.equals(calendar.lengths()) {
        return Ok(());
    }
    // Tolerate a damaged calendar here. The clock refuses it later.
    let lengths: Vec<i64> = saved.iter().map(|length| length.max(1).into()).collect();
    let [hours_per_day, _week, months @ ..] = &lengths[..] else { return Ok(()) };
    let month_ends: Vec<i64> =
        months.iter().scan(0, |end, days| Some(*end + days).inspect(|&next| *end = next)).collect();
    let Some(days_per_year) = month_ends.last() else { return Ok(()) };
    for place in StateReader::new(state).places_of(FieldType::Date)? {
        for cell in state[place].as_chunks_mut().0 {
            let hours = i64::from_le_bytes(*cell);
            let days = hours.div_euclid(*hours_per_day);
            let (year, day) = (days.div_euclid(*days_per_year), days.rem_euclid(*days_per_year));
            let month = month_ends.partition_point(|&end| end <= day);
            let parts = [year.saturating_add(1), month as i64 + 1, day - month_ends[month] + months[month] + 1];
            let [year, month, day] = parts.map(|part| part.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
            let date = calendar.clamp(Date { year, month, day, hour: hours.rem_euclid(*hours_per_day) as i32 });
            *cell = calendar.to_hours(date)?.to_le_bytes();
        }
    }
    Ok(())
}
