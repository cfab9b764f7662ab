//! Numbers as spreadsheets show them, where `.` and `,` may each be the decimal mark or stand between thousands.

use std::borrow::Cow;

use super::without_comment;

/// The error code for a number such as `15.000`, whose column does not show which mark is the decimal one.
pub const AMBIGUOUS_NUMBER: &str = "doubtful-number";

const MARKS: [char; 2] = ['.', ','];
/// Characters that can only be thousands separators.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '\u{2019}'];

/// A cell that is read as a number.
#[derive(Debug, PartialEq, Eq)]
pub enum Number<'a> {
    /// In the form that Rust parses.
    Plain(Cow<'a, str>),
    /// It has two readings. The message names both.
    Ambiguous(String),
}

/// A number's text in pieces.
struct NumberParts<'a> {
    is_negative: bool,
    digits: &'a str,
    exponent: Option<i32>,
    is_percent: bool,
}

impl<'a> NumberParts<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let percent = cell.strip_suffix(['%', '％']).or_else(|| cell.strip_prefix('%')).map(str::trim);
        let rest = percent.unwrap_or(cell);
        let negative = rest.strip_prefix(['-', '\u{2212}']);
        let rest = negative.or_else(|| rest.strip_prefix('+')).unwrap_or(rest);
        if !rest.starts_with(|first: char| first.is_ascii_digit() || MARKS.contains(&first)) {
            return None;
        }
        let (digits, exponent) = match rest.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, Some(exponent.parse().ok()?)),
            None => (rest, None),
        };
        Some(Self { is_negative: negative.is_some(), digits, exponent, is_percent: percent.is_some() })
    }

    /// Whether it is a number if `decimal` is the decimal mark.
    fn fits(&self, decimal: char) -> bool {
        let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, ""));
        let is_grouped = |mark: char| {
            let mut groups = whole.split(mark);
            (MARKS.contains(&mark) || SPACERS.contains(&mark))
                && self.exponent.is_none()
                && groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
                && groups.all(|group| group.len() == 3 && are_digits(group))
        };
        whole.len() + fraction.len() > 0
            && are_digits(fraction)
            && whole.chars().find(|letter| !letter.is_ascii_digit()).is_none_or(is_grouped)
    }

    fn plain(&self, decimal: char) -> String {
        let kept = self
            .digits
            .chars()
            .filter_map(|it| if it == decimal { Some('.') } else { it.is_ascii_digit().then_some(it) });
        let text: String = self.is_negative.then_some('-').into_iter().chain(kept).collect();
        // An exponent moves the point exactly, where a division would round twice.
        match (self.exponent, self.is_percent) {
            (None, false) => text,
            (exponent, is_percent) => {
                format!("{text}e{}", i64::from(exponent.unwrap_or(0)) - 2 * i64::from(is_percent))
            }
        }
    }
}

/// The evidence in one column for which character is its decimal mark.
#[derive(Clone, Copy, Debug)]
pub struct Marks {
    commas_separate: bool,
    /// Whether the column must hold numbers. In other columns, `100 200` could be two numbers.
    is_numeric: bool,
    /// For each of [`MARKS`], whether some cell is a number only if that is the decimal mark.
    is_decimal: [bool; 2],
}

impl Marks {
    /// For a column of a sheet whose cells are split by `separator`.
    pub fn new(separator: u8, is_numeric: bool) -> Self {
        Self { commas_separate: separator == b',', is_numeric, is_decimal: [false; 2] }
    }

    /// For a column that must hold numbers, with all its cells.
    pub fn of<'a>(separator: u8, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut marks = Self::new(separator, true);
        cells.into_iter().for_each(|cell| _ = marks.note(cell));
        marks
    }

    /// Splits a cell into its parts, and says for each of [`MARKS`] whether it could be the decimal mark.
    fn spell<'a>(&self, cell: &'a str) -> Option<(NumberParts<'a>, [bool; 2])> {
        let spelling = NumberParts::of(cell).filter(|it| self.is_numeric || !it.digits.contains(' '))?;
        let fits = MARKS.map(|mark| spelling.fits(mark));
        fits.contains(&true).then_some((spelling, fits))
    }

    /// Takes note of a cell, and returns whether it is a number under either mark.
    pub fn note(&mut self, cell: &str) -> bool {
        let Some((_, [point, comma])) = self.spell(cell) else { return false };
        self.is_decimal = [self.is_decimal[0] || point && !comma, self.is_decimal[1] || comma && !point];
        true
    }

    /// Whether some cells have a decimal point and others a decimal comma.
    pub fn are_mixed(&self) -> bool {
        !self.commas_separate && self.is_decimal == [true; 2]
    }

    /// Reads a cell. Every cell of the column must have been [noted](Self::note) first.
    pub fn read<'a>(&self, cell: &'a str) -> Option<Number<'a>> {
        if !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Number::Plain(cell.into()));
        }
        let (spelling, fits) = self.spell(cell)?;
        let is_open = spelling.digits.contains(if self.commas_separate { &MARKS[1..] } else { &MARKS[..] });
        let decimal = match if fits == [true; 2] && is_open { self.is_decimal } else { [fits[0], !fits[0]] } {
            [true, false] => '.',
            [false, false] if self.commas_separate => '.',
            [false, true] if self.commas_separate => return None,
            [false, true] => ',',
            _ => return Some(Number::Ambiguous(ambiguity(cell, spelling.digits))),
        };
        Some(Number::Plain(spelling.plain(decimal).into()))
    }
}

fn ambiguity(cell: &str, digits: &str) -> String {
    let [thousands, decimal] = [digits.replace(MARKS, ""), format!("{digits}0")].map(|it| cell.replace(digits, &it));
    format!(
        "`{cell}` may be thousands or a decimal, and its column does not show which; \
         write `{thousands}` for the one, or `{decimal}` for the other"
    )
}

/// Reads a column that can only hold whole numbers, such as ids.
#[derive(Clone, Copy, Debug)]
pub struct WholeNumbers {
    commas_separate: bool,
    /// Whether some cell shows that the column is not formatted to three decimal places.
    is_settled: bool,
}

impl WholeNumbers {
    /// For a column with these cells, in a sheet whose cells are split by `separator`.
    pub fn of<'a>(separator: u8, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let is_settled = cells.into_iter().any(|cell| Self::is_one(cell) && !ends_in_three_zeros(cell));
        Self { commas_separate: separator == b',', is_settled }
    }

    /// Whether a cell could be a whole number, under either decimal mark.
    pub fn is_one(cell: &str) -> bool {
        whole_number(cell, false).is_some()
    }

    /// A cell's number, if it holds one. The error is the message for one such as `15.000` that is ambiguous.
    pub fn read(&self, cell: &str) -> Result<Option<i64>, String> {
        match whole_number(cell, self.commas_separate) {
            Some(1000..1_000_000) if !self.commas_separate && !self.is_settled && ends_in_three_zeros(cell) => {
                Err(ambiguity(without_comment(cell), without_comment(cell)))
            }
            number => Ok(number),
        }
    }
}

fn ends_in_three_zeros(cell: &str) -> bool {
    without_comment(cell).strip_suffix("000").is_some_and(|rest| rest.ends_with(MARKS))
}

/// Reads `12`, `12.0`, `1,200`, `1.2E+03` and `12x`, but nothing in which a digit would be lost, such as `12.5`.
fn whole_number(cell: &str, decimal_point: bool) -> Option<i64> {
    if let Ok(plain) = cell.parse() {
        return Some(plain);
    }
    let cell = without_comment(cell).trim_start_matches('\'');
    if cell.contains(['e', 'E'])
        && let Ok(number) = cell.replacen(',', ".", 1).parse::<f64>()
    {
        return (number as i64 as f64 == number && number.abs() <= f64::from(u32::MAX)).then_some(number as i64);
    }
    let (sign, cell) =
        cell.strip_prefix(['-', '\u{2212}']).map_or((1, cell.trim_start_matches('+')), |rest| (-1, rest));
    let leading_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, mut rest) = cell.split_at(leading_digits(cell));
    let mut number: i64 = digits.parse().ok()?;
    let groups = |mark: char| ",' \u{A0}\u{202F}\u{2019}".contains(mark) || mark == '.' && !decimal_point;
    while let Some(group) = rest.strip_prefix(groups).filter(|&group| digits.len() <= 3 && leading_digits(group) == 3) {
        number = number.checked_mul(1000)?.checked_add(group[..3].parse().ok()?)?;
        rest = &group[3..];
    }
    let stray = rest.strip_prefix(['.', ',']).map_or(rest, |fraction| fraction.trim_start_matches('0'));
    (!stray.contains(char::is_numeric)).then_some(sign * number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_settles_its_marks_or_leaves_them_open() {
        for (separator, cells, expected) in [
            (b';', "7|15.000", "7|?"),
            (b';', "1,125", "?"),
            (b'\t', "-12,500|1.000", "?|?"),
            (b';', "1.125|1.5", "1.125|1.5"),
            (b';', "1,125|0,125", "1.125|0.125"),
            (b';', "15.000|2,5", "15000|2.5"),
            (b'\t', "15,000|1,234,567", "15000|1234567"),
            (b';', "1,5|2.5|1.000", "1.5|2.5|?"),
            (b';', "1.234,5|1 234,5|1'234.5|\u{2212},5", "1234.5|1234.5|1234.5|-.5"),
            (b';', "15%|2,5\u{A0}%|%7|1,5E+03", "15e-2|2.5e-2|7e-2|1.5e3"),
            (b',', "15.000|1,200", "15.000|1200"),
            (b',', "2.5|1,200|1,234.5", "2.5|1200|1234.5"),
            (b',', "1,5|1,200", "-|-"),
            (b',', "1,5|2.5|1,200", "-|2.5|?"),
            (b';', "1.2.3|12,34,567|1e|.|%|1.000.|1 2|x1", "-|-|-|-|-|-|-|-"),
        ] {
            let marks = Marks::of(separator, cells.split('|'));
            let read = cells.split('|').map(|cell| match marks.read(cell) {
                Some(Number::Plain(text)) => text,
                Some(Number::Ambiguous(_)) => "?".into(),
                None => "-".into(),
            });
            assert_eq!(read.collect::<Vec<_>>().join("|"), expected, "{cells}");
        }
    }

    #[test]
    fn stray_characters_go_but_digits_are_never_lost() {
        for cell in
            ["1200", "+1200", "1200.", "1200x", "1200.00", "1200,0", "1,200", "1.200", "1 200", "1200 # 5", "1.2E+03"]
        {
            assert_eq!(whole_number(cell, false), Some(1200), "{cell}");
        }
        for cell in ["", "x1", "12.5", "1e-3", "1e30", "#N/A", "1 2", "12x3", "1200,300", "99999999999999999999", "-"] {
            assert_eq!(whole_number(cell, false), None, "{cell}");
        }
        assert_eq!([whole_number("1.000", true), whole_number("1.200", true)], [Some(1), None]);
        assert_eq!(whole_number("-1.0", true), Some(-1));
    }
}
