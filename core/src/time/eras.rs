//! Converts between a calendar's own years and the years of its eras.

use super::Calendar;

impl Calendar {
    /// The index of the era that a year lies in, if there are eras, and the number that it is shown as.
    pub fn era_of(&self, year: i32) -> (Option<usize>, i64) {
        let Some((_, later)) = self.description().eras.split_first() else {
            return (None, year.into());
        };
        let index = later.partition_point(|era| era.from <= Some(year));
        let (offset, direction) = self.era_scale(index);
        (Some(index), offset + direction * i64::from(year))
    }

    /// The year that an era shows as `shown`, if the era has one.
    pub(super) fn year_in_era(&self, index: usize, shown: i64) -> Option<i32> {
        let (offset, direction) = self.era_scale(index);
        let year = i32::try_from(shown.checked_sub(offset)?.checked_mul(direction)?).ok()?;
        (self.era_of(year).0 == Some(index)).then_some(year)
    }

    /// A year is shown as `offset + direction * year`.
    fn era_scale(&self, index: usize) -> (i64, i64) {
        let eras = &self.description().eras;
        let start_of = |index: usize| eras.get(index).and_then(|era| era.from).unwrap_or(1);
        let (default, direction) =
            if eras[index].backward { (start_of(index + 1), -1) } else { (1 - start_of(index), 1) };
        (eras[index].offset.unwrap_or(default).into(), direction)
    }
}
