//! Dates as text.

use std::fmt::Write;

use super::{Calendar, Date};
use crate::base::Result;
use crate::base::names::{hint, same};
use crate::{error, refuse};

const MAX_PATTERN_BYTES: usize = 1024;
const MAX_WIDTH: usize = 20;

/// What a field of a pattern stands for.
#[derive(Clone, Copy)]
enum Part<'a> {
    Number(i64),
    Name(&'a str),
}

impl Calendar {
    /// A date as text. See [`format_into`](Self::format_into).
    pub fn format(&self, date: Date, pattern: &str) -> Result<String> {
        let mut text = String::new();
        self.format_into(date, pattern, &mut text)?;
        Ok(text)
    }

    /// Appends a date to `out`, by a pattern such as `{day:2} {monthName} {eraYear} {era}`.
    ///
    /// The empty pattern gives a form that [`parse`](Self::parse) reads back: `11 November 1444 AD`,
    /// followed by ` 06:00` unless the hour is 0. After a refusal `out` may hold a part of the text.
    pub fn format_into(&self, date: Date, pattern: &str, out: &mut impl Write) -> Result<()> {
        if pattern.len() > MAX_PATTERN_BYTES {
            refuse!(LimitExceeded, "a pattern of {} bytes is past the limit of {MAX_PATTERN_BYTES}", pattern.len());
        }
        let parts = self.parts(date)?;
        if !pattern.is_empty() {
            return fill(pattern, &parts, out);
        }
        let description = self.description();
        let named = !description.months[0].name.is_empty();
        let day = if named { "{day} {monthName} {eraYear}" } else { "{eraYear}-{month:2}-{day:2}" };
        let era = if description.eras.is_empty() { "" } else { " {era}" };
        let hour = if date.hour == 0 { "" } else { " {hour:2}:00" };
        [day, era, hour].into_iter().try_for_each(|piece| fill(piece, &parts, out))
    }

    fn parts(&self, date: Date) -> Result<[(&'static str, Part<'_>); 11]> {
        let (day_of_year, weekday) = (self.day_of_year(date)?, self.weekday(date)?);
        let description = self.description();
        let month = &description.months[date.month as usize - 1];
        let (era, era_year) = self.era_of(date.year);
        let number = |value: i32| Part::Number(value.into());
        let month_name = name_or(&month.name, number(date.month));
        let weekday_name = description.weekdays.get(weekday as usize - 1).map_or("", String::as_str);
        Ok([
            ("year", number(date.year)),
            ("month", number(date.month)),
            ("day", number(date.day)),
            ("hour", number(date.hour)),
            ("era", Part::Name(era.map_or("", |index| &description.eras[index].name))),
            ("eraYear", Part::Number(era_year)),
            ("monthName", month_name),
            ("monthShort", name_or(&month.short_name, month_name)),
            ("weekday", number(weekday)),
            ("weekdayName", name_or(weekday_name, number(weekday))),
            ("dayOfYear", number(day_of_year)),
        ])
    }
}

fn name_or<'a>(name: &'a str, otherwise: Part<'a>) -> Part<'a> {
    if name.is_empty() { otherwise } else { Part::Name(name) }
}

fn fill(pattern: &str, parts: &[(&str, Part<'_>)], out: &mut impl Write) -> Result<()> {
    let mut rest = pattern;
    while !rest.is_empty() {
        let (part, width, length) = if rest.starts_with("{{") || rest.starts_with("}}") {
            (Part::Name(&rest[..1]), 0, 2)
        } else if let Some((field, _)) = rest.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
            let (part, width) = read_field(field, parts)?;
            (part, width, field.len() + 2)
        } else {
            match rest.find(['{', '}']).unwrap_or(rest.len()) {
                0 => refuse!(InvalidArgument, "the pattern `{pattern}` has a lone brace; write it twice to show it"),
                length => (Part::Name(&rest[..length]), 0, length),
            }
        };
        match part {
            Part::Name(name) => out.write_str(name),
            Part::Number(value) => write!(out, "{value:0width$}", width = width + usize::from(value < 0)),
        }
        .map_err(|_| error!(LimitExceeded, "there is no room for the date's text"))?;
        rest = &rest[length..];
    }
    Ok(())
}

/// `name` or `name:digits`.
fn read_field<'a>(field: &str, parts: &[(&str, Part<'a>)]) -> Result<(Part<'a>, usize)> {
    let (name, width) = field.split_once(':').unwrap_or((field, "0"));
    let Some(&(_, part)) = parts.iter().find(|(known, _)| same(known, name)) else {
        let hint = hint(name, parts.iter().map(|&(known, _)| known));
        refuse!(InvalidArgument, "a date has no field `{name}`{hint}");
    };
    match width.parse() {
        Ok(width @ ..=MAX_WIDTH) => Ok((part, width)),
        _ => refuse!(
            InvalidArgument,
            "in `{{{field}}}`, the colon must be followed by a width of up to {MAX_WIDTH} digits"
        ),
    }
}
