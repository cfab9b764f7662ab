//! Turns each sheet of an `.xlsx` workbook into text, which is what builds read and baked files keep.
//!
//! The text's first line is the sheet's name. Each later line is a row, with tabs between its cells. A cell of text
//! starts with [`TEXT`], and a formula without a result with [`FAILURE`]. Baked files hold this form.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};

use super::CellKind;
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Place};

const TEXT: char = '\'';
const FAILURE: char = '!';
/// What stands for a tab and a line end within a cell. XML cannot hold either.
const ESCAPES: [(char, &str); 2] = [('\t', "\u{1F}"), ('\n', "\u{1E}")];

const MOST_SHEETS: usize = 256;
/// The limit on both the unpacked XML and the text that is made from it.
const MOST_BYTES: u64 = 1 << 27;
/// A style takes far more memory than its XML does.
const MOST_STYLE_BYTES: u64 = 1 << 23;
/// The count includes the empty rows above a filled cell, and the empty cells to its left.
const MOST_CELLS: u64 = 1 << 22;

enum Fault {
    Damaged(String),
    Limit(&'static str, u64),
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(cause: E) -> Self {
        Self::Damaged(cause.to_string())
    }
}

fn within(count: u64, limit: u64, what: &'static str) -> Result<(), Fault> {
    if count > limit { Err(Fault::Limit(what, limit)) } else { Ok(()) }
}

/// The text of each sheet, in order.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<TextFile<'static>>, Box<Diagnostic>> {
    // The parser is not written against hostile files, and a mod must not bring the game down.
    let texts = std::panic::catch_unwind(|| check_size(bytes).and_then(|()| read_sheets(bytes)));
    let (code, message) = match texts.unwrap_or_else(|_| Err(Fault::Damaged("its parts do not fit".to_owned()))) {
        Ok(texts) => return Ok(texts.into_iter().map(|text| TextFile::new(name, text)).collect()),
        Err(Fault::Limit(what, limit)) => ("limit", format!("the workbook has more than the limit of {limit} {what}")),
        Err(Fault::Damaged(cause)) => {
            ("bad-workbook", format!("the workbook cannot be read ({cause}); save it again as .xlsx, with no password"))
        }
    };
    Err(Box::new(Diagnostic::error(code, Place::file(name), message)))
}

/// Unpacks every part once and drops it, since an archive may lie about its sizes.
fn check_size(bytes: &[u8]) -> Result<(), Fault> {
    let (mut archive, mut total) = (zip::ZipArchive::new(Cursor::new(bytes))?, 0u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let (size, is_styles) = (part.size(), part.name_raw().to_ascii_lowercase().ends_with(b"styles.xml"));
        total = total.saturating_add(size);
        within(total, MOST_BYTES, "bytes when it is unpacked")?;
        within(if is_styles { size } else { 0 }, MOST_STYLE_BYTES, "bytes of styles")?;
        if std::io::copy(&mut part.take(size + 1), &mut std::io::sink())? > size {
            return Err(Fault::Damaged("a part is longer than it says".to_owned()));
        }
    }
    Ok(())
}

fn read_sheets(bytes: &[u8]) -> Result<Vec<String>, Fault> {
    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    within(names.len() as u64, MOST_SHEETS as u64, "sheets")?;
    let (mut texts, mut cells, mut length) = (Vec::new(), 0, 0);
    for name in names {
        let mut reader = book.worksheet_cells_reader(&name)?;
        let (mut text, mut last) = (escape(&name), None);
        while let Some(cell) = reader.next_cell_with_formula_metadata()? {
            let Some(written) = write(&cell.value, cell.formula.is_some()) else { continue };
            let (row, column) = (u64::from(cell.pos.0) + 1, u64::from(cell.pos.1));
            let (last_row, last_column) = last.unwrap_or_default();
            if last.replace((row, column)) >= Some((row, column)) {
                return Err(Fault::Damaged(format!("the cells of `{name}` are out of order")));
            }
            let (rows, columns) = (row - last_row, if row == last_row { column - last_column } else { column });
            (cells, length) = (cells + rows + columns, length + written.len() as u64);
            within(cells, MOST_CELLS, "cells, with the empty ones above and to the left of others")?;
            within(length, MOST_BYTES, "bytes of text")?;
            text.extend(std::iter::repeat_n('\n', rows as usize).chain(std::iter::repeat_n('\t', columns as usize)));
            text += &written;
        }
        texts.push(text);
    }
    Ok(texts)
}

fn escape(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    ESCAPES.iter().fold(text, |text, &(letter, escape)| text.replace(letter, escape))
}

/// None for an empty cell.
fn write(value: &DataRef<'_>, has_formula: bool) -> Option<String> {
    let text = |text: &str| (!text.trim().is_empty()).then(|| format!("{TEXT}{}", escape(text)));
    match value {
        DataRef::Empty if has_formula => Some(format!("{FAILURE}=")),
        DataRef::Empty => None,
        DataRef::Error(error) => Some(format!("{FAILURE}{}", escape(&error.to_string()))),
        DataRef::Bool(truth) => Some(truth.to_string().to_uppercase()),
        DataRef::Int(number) => Some(number.to_string()),
        DataRef::Float(number) => Some(number_text(*number)),
        DataRef::DateTime(moment) => text(&moment_text(moment)),
        DataRef::SharedString(shared) => text(shared),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text(own),
    }
}

/// Rounds to 15 digits as a spreadsheet does, so that `=1.1*100` is exactly 110.
fn number_text(number: f64) -> String {
    let shown = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    if shown.abs() < 1e18 { shown.to_string() } else { format!("{shown:?}") }
}

/// `2024-05-17`, `2024-05-17 08:30:00`, or for a time or a duration `08:30:00`.
fn moment_text(moment: &ExcelDateTime) -> String {
    const DAY: f64 = 86_400.0;
    /// The first day of the year 10000.
    const END: f64 = 2_958_466.0;
    let days = moment.as_f64();
    let clock = |seconds: u64| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if !(0.0..END).contains(&days) {
        return number_text(days);
    } else if moment.is_duration() || days < 1.0 {
        return clock((days * DAY).round() as u64);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    match u64::from(hour) * 3600 + u64::from(minute) * 60 + u64::from(second) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        seconds => format!("{year:04}-{month:02}-{day:02} {}", clock(seconds)),
    }
}

/// A cell's type, read from its prefix in the sheet's text.
pub(super) fn held(raw: &str) -> CellKind {
    match raw.chars().next() {
        Some(TEXT) => CellKind::Text,
        Some(FAILURE) => CellKind::Failure,
        _ => CellKind::Value,
    }
}

/// What a cell holds. For a formula whose result was never saved, that is `=`.
pub(super) fn content(raw: &str) -> Cow<'_, str> {
    let restore =
        |text: Cow<'_, str>, &(letter, escape): &(char, &str)| text.replace(escape, &letter.to_string()).into();
    let content = Cow::Borrowed(raw.strip_prefix([TEXT, FAILURE]).unwrap_or(raw));
    if content.contains(char::is_control) { ESCAPES.iter().fold(content, restore) } else { content }
}

/// The name of the sheet that a text was made of.
pub fn sheet_name<'a>(file: &'a TextFile<'_>) -> &'a str {
    file.text().split('\n').next().unwrap_or_default()
}

/// The row, column and cell at an offset of a sheet's text.
pub fn place(file: &TextFile<'_>, at: usize) -> Place {
    let before = &file.text()[..file.text().floor_char_boundary(at)];
    let row = (file.place(at..at).line - 1).max(1);
    let column = before.rsplit('\n').next().unwrap_or_default().matches('\t').count() as u32 + 1;
    let places = std::iter::successors(Some(column - 1), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    let cell = format!("{}!{}{row}", sheet_name(file), letters.iter().rev().collect::<String>());
    Place { line: row, column, cell, ..Place::file(file.name()) }
}
