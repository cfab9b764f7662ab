//! What a cell of text, a list or a map may hold, and its limits.

use std::borrow::Cow;

use bytemuck::cast_slice;

use super::convert::widen_entries;
use super::{LONGEST_TEXT, MOST_ITEMS};
use crate::base::Result;
use crate::base::tracked::{Lists, MOST_LIST_BYTES};
use crate::refuse;
use crate::table::{ColumnSpec, ColumnType, FirstValue};

impl ColumnSpec {
    /// Whether a collection stores such an entry. A null being or row is never an item or a key, and a map has no zero
    /// values.
    pub(in crate::table) fn keeps(&self, entry: &[i64]) -> bool {
        let is_id = |scalar| matches!(scalar, ColumnType::Being | ColumnType::Link);
        self.lane_types().zip(entry).all(|(lane_type, &lane)| lane != 0 || !is_id(lane_type.scalar))
            && entry.get(1) != Some(&0)
    }

    /// Normalises a cell or a default from a file, since its beings may have new ids or be gone.
    pub(in crate::table) fn checked_cell<'c>(&self, cell: &'c [u8]) -> Result<Cow<'c, [u8]>> {
        let limit = match self.column_type {
            ColumnType::Text => LONGEST_TEXT,
            other => size_of::<i64>() * self.stride() * if other.is_collection() { MOST_ITEMS } else { 1 },
        };
        if cell.len() > limit {
            refuse!(Corrupt, "a saved cell of {self} is longer than any can be");
        } else if self.column_type == ColumnType::Text || cell.is_empty() {
            return Ok(cell.into());
        }
        let lanes: &[i64] = cast_slice(cell);
        if !lanes
            .iter()
            .zip(self.lane_types().cycle())
            .all(|(&lane, lane_type)| lane_type.scalar != ColumnType::Bool || lane <= 1)
        {
            refuse!(Corrupt, "a saved cell of {self} holds something else");
        }
        Ok(cast_slice(&self.kept_entries(lanes)).to_vec().into())
    }

    /// The entries that a cell [`keeps`](Self::keeps), with those of a map in order of key.
    pub(in crate::table) fn kept_entries(&self, lanes: &[i64]) -> Vec<i64> {
        let mut entries: Vec<_> = lanes.chunks_exact(self.stride()).filter(|entry| self.keeps(entry)).collect();
        if self.key.is_some() {
            entries.sort_by_key(|entry| entry[0]);
        }
        let (Some(key), scalar) = (&self.key, self.item.scalar) else { return entries.concat() };
        // Two beings may have been renamed to one, in which case their values are added.
        let adds = key.scalar == ColumnType::Being
            && matches!(scalar, ColumnType::Int32 | ColumnType::Int64 | ColumnType::Fixed);
        let merged = entries.chunk_by(|a, b| a[0] == b[0]).map(|same| {
            let sum = same
                .iter()
                .take(if adds { usize::MAX } else { 1 })
                .fold(0i64, |sum, entry| sum.saturating_add(entry[1]));
            [same[0][0], if scalar == ColumnType::Int32 { sum.clamp(i32::MIN.into(), i32::MAX.into()) } else { sum }]
        });
        merged.filter(|entry| entry[1] != 0).flatten().collect()
    }
}

/// Encodes a column's default as a cell.
pub(in crate::table) fn encode_cell(spec: &ColumnSpec, value: FirstValue<'_>) -> Result<Vec<u8>> {
    let mut lanes = Vec::new();
    match (value, spec.column_type) {
        (FirstValue::Zero, _) => {}
        (FirstValue::Text(text), ColumnType::Text) => return check_text(text).map(|()| text.into()),
        (FirstValue::Entries(keys, values), ColumnType::Map) => widen_entries(spec, Some(keys), values, &mut lanes)?,
        (FirstValue::Values(items), ColumnType::List) => widen_entries(spec, None, items, &mut lanes)?,
        (FirstValue::Values(value), scalar) if !scalar.is_collection() => {
            widen_entries(spec, None, value, &mut lanes)?;
            match lanes[..] {
                [0] => lanes.clear(),
                [_] => {}
                _ => refuse!(InvalidArgument, "{} values were given in place of one", lanes.len()),
            }
        }
        _ => refuse!(WrongType, "it does not suit {spec}"),
    }
    check_no_none(spec, &lanes).and(check_length(lanes.len() / spec.stride()))?;
    spec.checked_cell(cast_slice(&lanes)).map(Cow::into_owned)
}

/// Refuses if adding `size` bytes to each of `cells` cells could pass the column's limit.
pub(in crate::table) fn check_room(lists: &Lists, cells: usize, size: usize, name: &str) -> Result<()> {
    if !lists.has_room(cells, size) {
        refuse!(LimitExceeded, "the cells of column `{name}` hold at most {MOST_LIST_BYTES} bytes together");
    }
    Ok(())
}

pub(super) fn check_text(text: &str) -> Result<()> {
    if text.len() > LONGEST_TEXT {
        refuse!(LimitExceeded, "the text has {} bytes, and the limit is {LONGEST_TEXT}", text.len());
    }
    Ok(())
}

pub(super) fn check_length(items: usize) -> Result<()> {
    if items > MOST_ITEMS {
        refuse!(LimitExceeded, "a list or a map holds at most {MOST_ITEMS} items");
    }
    Ok(())
}

/// Refuses 0 for a being or a link that is a list's item or a map's key.
pub(super) fn check_no_none(spec: &ColumnSpec, lanes: &[i64]) -> Result<()> {
    if lanes.iter().step_by(spec.stride()).any(|&lane| !spec.keeps(&[lane])) {
        refuse!(InvalidArgument, "0 names no being or row, and cannot be an item or a key");
    }
    Ok(())
}
