//! Dates from text.

use std::cmp::Reverse;

use super::calendar::beyond_the_years;
use super::{Calendar, CalendarDescription, Date};
use crate::base::Result;
use crate::base::names::{fold, hint};
use crate::{error, refuse};

const MAX_TEXT_BYTES: usize = 1024;

/// The folded names of a calendar with the index of what each names, longest first.
#[derive(Debug)]
pub(super) struct Vocabulary {
    months: Vec<(String, usize)>,
    eras: Vec<(String, usize)>,
}

#[derive(Clone, Copy)]
enum Piece {
    Year,
    MonthNumber,
    MonthName,
    Day,
    OptionalEra,
}

/// A date in numbers alone goes year first, so that no order has to be guessed.
const FORMS: [&[Piece]; 3] = {
    use Piece::*;
    [
        &[Day, MonthName, OptionalEra, Year, OptionalEra],
        &[MonthName, Day, OptionalEra, Year, OptionalEra],
        &[OptionalEra, Year, MonthNumber, Day, OptionalEra],
    ]
};

/// What a text says, before the calendar has checked it.
#[derive(Clone, Copy, Default)]
struct ParsedDate {
    era: Option<usize>,
    year: i64,
    month: i32,
    day: i32,
    hour: i32,
    within_hour: bool,
}

impl Calendar {
    /// Reads `1444-11-11`, `1444.11.11.6`, `1444/11/11 06:00`, `15 March 44 BC` or `Nov 11, 1444`.
    /// Names match in any case. A year without an era is the calendar's own, and may be negative.
    pub fn parse(&self, text: &str) -> Result<Date> {
        if text.len() > MAX_TEXT_BYTES {
            refuse!(LimitExceeded, "a date of {} bytes is past the limit of {MAX_TEXT_BYTES}", text.len());
        }
        let text = text.trim();
        let folded = fold(text);
        match FORMS.iter().find_map(|form| self.vocabulary.read(form, &folded, ParsedDate::default())) {
            Some(reading) => self.settle(reading),
            None => Err(error!(InvalidArgument, "{}", self.advice(text))),
        }
        .map_err(|refusal| refusal.within(format_args!("`{text}` is not a date")))
    }

    fn settle(&self, reading: ParsedDate) -> Result<Date> {
        let ParsedDate { era, year, month, day, hour, within_hour } = reading;
        if within_hour {
            refuse!(InvalidArgument, "a date holds whole hours");
        }
        let year = match era {
            None => i32::try_from(year).map_err(|_| beyond_the_years(format_args!("the year")))?,
            Some(index) => self.year_in_era(index, year).ok_or_else(|| {
                error!(InvalidArgument, "the era {} has no year {year}", self.description().eras[index].name)
            })?,
        };
        let date = Date { year, month, day, hour };
        self.check(date).map(|()| date)
    }

    /// Points at a misspelt name if there is one, and else shows the forms.
    fn advice(&self, text: &str) -> String {
        let CalendarDescription { months, eras, .. } = self.description();
        let names = || months.iter().map(|month| &*month.name).chain(eras.iter().map(|era| &*era.name));
        let Vocabulary { months, eras } = &self.vocabulary;
        let is_known = |word: &str| months.iter().chain(eras).any(|(name, _)| name.contains(word));
        match text.split(|letter: char| !letter.is_alphabetic()).find(|word| word.len() > 1 && !is_known(&fold(word))) {
            Some(word) => format!("no month or era is named `{word}`{}", hint(word, names())),
            None => "write year-month-day in numbers, or the day, the month's name and the year".into(),
        }
    }
}

impl Vocabulary {
    pub fn new(description: &CalendarDescription) -> Self {
        let months = description.months.iter().enumerate();
        Self {
            months: longest_first(months.flat_map(|(index, month)| [(index, &month.name), (index, &month.short_name)])),
            eras: longest_first(description.eras.iter().map(|era| &era.name).enumerate()),
        }
    }

    /// Matches all of `text`, with backtracking, since a name may hold spaces and digits or be a prefix of another.
    fn read(&self, form: &[Piece], text: &str, so_far: ParsedDate) -> Option<ParsedDate> {
        let Some((piece, later)) = form.split_first() else {
            return read_time(text, so_far);
        };
        let go_on = |rest: &str, reading| self.read(later, after_separator(rest), reading);
        match piece {
            Piece::Year => {
                let digits = text.strip_prefix(['-', '−']);
                let (size, rest) = read_number(digits.unwrap_or(text))?;
                go_on(rest, ParsedDate { year: if digits.is_some() { -size } else { size }, ..so_far })
            }
            Piece::MonthNumber => {
                read_small(text).and_then(|(month, rest)| go_on(rest, ParsedDate { month, ..so_far }))
            }
            Piece::Day => read_small(text).and_then(|(day, rest)| go_on(rest, ParsedDate { day, ..so_far })),
            Piece::MonthName => names_at(&self.months, text)
                .find_map(|(index, rest)| go_on(rest, ParsedDate { month: index as i32 + 1, ..so_far })),
            Piece::OptionalEra => names_at(&self.eras, text)
                .take_while(|_| so_far.era.is_none())
                .find_map(|(index, rest)| go_on(rest, ParsedDate { era: Some(index), ..so_far }))
                .or_else(|| self.read(later, text, so_far)),
        }
    }
}

fn longest_first<'a>(names: impl Iterator<Item = (usize, &'a String)>) -> Vec<(String, usize)> {
    let mut folded: Vec<_> =
        names.filter(|(_, name)| !name.is_empty()).map(|(index, name)| (fold(name).into_owned(), index)).collect();
    folded.sort_by_key(|(name, _)| Reverse(name.len()));
    folded
}

/// Each name that `text` begins with, unless it ends in the middle of a number, and what follows it.
fn names_at<'a>(names: &'a [(String, usize)], text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    names.iter().filter_map(move |(name, index)| {
        let rest = text.strip_prefix(name.as_str())?;
        (!(name.ends_with(is_digit) && rest.starts_with(is_digit))).then_some((*index, rest))
    })
}

/// Skips at most one punctuation mark, and then spaces. A dash after a space stays, since it is the sign of a year.
fn after_separator(text: &str) -> &str {
    text.strip_prefix(['-', '/', '.', ',']).unwrap_or(text).trim_start()
}

/// Nothing, `6`, `06:00`, or `T06:00:00`.
fn read_time(text: &str, so_far: ParsedDate) -> Option<ParsedDate> {
    if text.is_empty() {
        return Some(so_far);
    }
    let (hour, mut rest) = read_small(text.strip_prefix('t').unwrap_or(text))?;
    let mut within_hour = false;
    for _minutes_then_seconds in 0..2 {
        if let Some((count, after)) = rest.strip_prefix(':').and_then(read_number) {
            within_hour |= count != 0;
            rest = after;
        }
    }
    rest.is_empty().then_some(ParsedDate { hour, within_hour, ..so_far })
}

/// Leading digits. Too large a number saturates, to be refused later as out of range.
fn read_number(text: &str) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(i64::MAX), rest))
}

fn read_small(text: &str) -> Option<(i32, &str)> {
    read_number(text).map(|(number, rest)| (number.try_into().unwrap_or(i32::MAX), rest))
}
