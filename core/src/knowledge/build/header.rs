//! Which rows of a sheet name its columns, and which titles cannot be fields.

use super::drafts::Drafts;
use super::faults::Faults;
use super::keys::KeyKind;
use crate::base::names::same;
use crate::knowledge::flat::{Node, role, tag};
use crate::sheet::{Row, Sheet};

/// In falling preference.
const KEY_COLUMNS: [&str; 3] = ["$key", "key", "id"];

pub const INTO_A_LIST: &str = "is a path into a list; to change items, head the column with the list's own path, and \
                               write {\"$$patch\": [{\"where\": {...}, \"set\": {...}}]} in its cells";

/// A column's title. A `#` that starts the header is part of the first one, unless that is the key or a directive.
pub fn title(header: Row<'_>, index: usize) -> &str {
    let bare = header.title(index);
    let is_known = bare.starts_with('$') || KEY_COLUMNS.iter().any(|key| same(key, bare));
    if is_known { bare } else { header.cell(index) }
}

/// The columns that could hold the key, the likeliest first.
pub fn key_columns(row: Row<'_>) -> impl Iterator<Item = usize> {
    let titled = move |key: &'static str| (0..row.cells().len()).filter(move |&index| same(row.title(index), key));
    KEY_COLUMNS.into_iter().flat_map(titled)
}

/// Whether a row starts as a comment does. `#` alone heads a column of row numbers.
pub fn is_commented(row: Row<'_>) -> bool {
    row.is_marked() && row.cell(0) != "#"
}

pub fn has_key(row: Row<'_>) -> bool {
    key_columns(row).next().is_some()
}

/// Whether a workbook's sheet is meant as data, even if its key column is missing.
pub fn names_beings(sheet: &Sheet<'_>) -> bool {
    let has_directive = |row: Row<'_>| row.cells().any(|cell| same(cell, "$concepts") || same(cell, "$inherits"));
    sheet.rows().any(|row| has_key(row) || has_directive(row))
}

/// The position of the first header. One that starts with `#` is a comment, unless a being stands right below it.
pub fn find(rows: &[Row<'_>]) -> Option<usize> {
    let mut commented = None;
    for (index, &row) in rows.iter().enumerate() {
        match (has_key(row), is_commented(row)) {
            (true, false) => return Some(index),
            // Of several commented rows, the widest is the header and the others are remarks.
            (true, true) if commented.is_none_or(|(_, before)| row.cells().len() >= before) => {
                commented = Some((index, row.cells().len()));
            }
            (false, false) => {
                let is_being = |&(header, _): &(usize, _)| {
                    key_columns(rows[header]).next().is_some_and(|key| !row.cell(key).is_empty())
                        && row.cells().filter(|cell| !cell.is_empty()).count() > 1
                };
                if let Some((header, _)) = commented.filter(is_being) {
                    return Some(header);
                }
            }
            _ => {}
        }
    }
    commented.map(|(header, _)| header).filter(|&header| rows[header..].iter().any(|row| !row.is_marked()))
}

/// Whether a row below a header starts another table. A being that is only called `Key` does not.
pub fn is_next(row: Row<'_>, header: Row<'_>, key: usize) -> bool {
    let is_directive = |cell: &str| cell.starts_with('$') && KeyKind::of(cell) != KeyKind::Concept;
    let is_title = |(index, cell): (usize, &str)| index != key && !cell.is_empty() && same(cell, header.cell(index));
    let is_repeat = || same(row.cell(key), header.cell(key)) && row.cells().enumerate().any(is_title);
    (row.cells().any(is_directive) || is_repeat()) && has_key(row)
}

/// Whether a path picks an item, as `Loot[0]` and `Parts[head].Armour` do. `Weight [kg]` only names a unit.
pub fn picks_an_item(path: &str) -> bool {
    let brackets = path.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    brackets.into_iter().any(|(within, after)| {
        let is_index = within.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'*');
        after.starts_with(['.', '[']) || within.contains('=') || is_index && !path.contains(" [")
    })
}

/// Reports a `value` that would replace a list only because a column's dotted path leads through that list.
#[cold]
pub fn refuse_path_into_list(drafts: &Drafts<'_>, value: &Node, faults: &mut Faults) {
    let flat = drafts.flat();
    // Tell the two apart by position: an object written as JSON follows its key, and one made by a path has its cell's
    // position.
    if value.tag == tag::OBJECT
        && matches!(flat.role_at(value.at), Some(role::SHEET | role::WORKSHEET))
        && value.key_gap == 0
    {
        let message = format!("`{}` is a list, so this cell's column {INTO_A_LIST}", flat.key(value.key));
        faults.error("bad-column", value.at, message);
    } else if value.tag == tag::OBJECT {
        let name = flat.key(value.key);
        let message = format!("this object replaces the list `{name}`; to change items, use `$$patch` or `$append`");
        faults.warning("path-as-key", value.at, message);
    }
}
