//! Notices a sheet whose `1.200` or `1,200`, read as a decimal, may have been meant as thousands.

/// The code of the warning.
pub const DOUBTFUL_NUMBER: &str = "doubtful-number";

/// What the numbers of one sheet show of `.` and `,`. `P` is where a cell stands.
#[derive(Debug)]
pub struct DecimalMarks<P> {
    separator: u8,
    /// Whether some number has the mark where it can only be a decimal one.
    is_decimal: [bool; 2],
    /// The first number that has it before three digits.
    doubtful: [Option<(P, String)>; 2],
}

impl<P> DecimalMarks<P> {
    /// For a sheet with this byte between its cells.
    pub fn new(separator: u8) -> Self {
        Self { separator, is_decimal: [false; 2], doubtful: [None, None] }
    }

    /// Takes note of a cell that is read as a number.
    pub fn note(&mut self, cell: &str, place: impl FnOnce() -> P) {
        // Where commas separate the cells, the point is the decimal mark.
        let Some((whole, fraction)) = (self.separator != b',').then(|| cell.split_once(['.', ','])).flatten() else {
            return;
        };
        let (mark, whole) = (usize::from(cell.contains(',')), whole.trim_start_matches(['+', '-', '−']));
        let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if !are_digits(whole) || !are_digits(fraction) {
            return;
        }
        if fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            self.doubtful[mark].get_or_insert_with(|| (place(), cell.to_owned()));
        } else {
            self.is_decimal[mark] = true;
        }
    }

    /// The first number that nothing else in the sheet settles, with a message.
    pub fn doubt(self) -> Option<(P, String)> {
        let ([point, comma], [point_is_decimal, comma_is_decimal]) = (self.doubtful, self.is_decimal);
        // Spreadsheets separate by `;` where the comma is the decimal mark.
        let comma_is_decimal = comma_is_decimal || self.separator == b';' && !point_is_decimal;
        let (place, cell) = point.filter(|_| !point_is_decimal).or(comma.filter(|_| !comma_is_decimal))?;
        let plain = cell.replace(['.', ','], "");
        Some((
            place,
            format!("`{cell}` is read as a decimal; write `{plain}` for thousands, or `{cell}0` to keep it so"),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_doubted_unless_the_sheet_settles_its_mark() {
        for (separator, cells, doubted) in [
            (b';', "7 1.000 1,5", Some(1)),
            (b';', "-12.500", Some(0)),
            (b';', "1.5 1,000", Some(1)),
            (b'\t', "1,000 2,000", Some(0)),
            (b';', "1.000 1.5", None),
            (b';', "1,125", None),
            (b'\t', "0.125 1.125 1,0000", None),
            (b',', "1.000", None),
        ] {
            let mut marks = DecimalMarks::new(separator);
            cells.split(' ').enumerate().for_each(|(index, cell)| marks.note(cell, || index));
            assert_eq!(marks.doubt().map(|doubt| doubt.0), doubted, "{cells}");
        }
    }
}
