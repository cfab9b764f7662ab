//! Reading and writing cells of text, lists and maps.

mod checks;
mod convert;

use std::cell::RefCell;

use self::checks::{check_length, check_no_none, check_text};
pub(super) use self::checks::{check_room, encode_cell};
use self::convert::{Narrow, Widen, widen_entries};
use crate::base::Result;
use crate::base::tracked::Lists;
use crate::refuse;
use crate::table::column::{Cells, ColumnId, ColumnType};
use crate::table::edits::{find_key, merge_entries, remove_items};
use crate::table::handle::TableRef;
use crate::table::rows::Selection;
use crate::table::schema::ColumnSpec;
use crate::table::storage::Table;
use crate::table::transfer::TableReader;
use crate::table::values::{Values, ValuesMut};

/// The most bytes in one cell of text.
pub const LONGEST_TEXT: usize = 1 << 20;
/// The most items in one list, and entries in one map.
pub const MOST_ITEMS: usize = 1 << 20;

const WORD: usize = size_of::<i64>();

thread_local! {
    // Kept between calls, so that repeated calls do not allocate.
    static LANES: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

/// What a write does to a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListEdit {
    /// It becomes these items.
    Replace,
    /// They are added at its end.
    Append,
    /// For each, the first equal item goes, if there is one.
    Remove,
}

/// What a write does to a map. An entry that becomes zero is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapEdit {
    /// It becomes these entries. Of two with one key, the later stands.
    Replace,
    /// These keys get these values.
    Set,
    /// The values are added to those of these keys, and saturate.
    Add,
}

impl<'a> TableReader<'a> {
    /// One cell of a column of text.
    pub fn text(&self, column: ColumnId, row: u32) -> Result<&'a str> {
        let table = self.0.table();
        let cell = table.collection(column, ColumnType::Text)?.1.get(table.rows.require(row)?);
        Ok(std::str::from_utf8(cell).unwrap_or_default())
    }

    /// How many items a list has, or entries a map.
    pub fn item_count(&self, column: ColumnId, row: u32) -> Result<usize> {
        self.entries(column, row).map(|(spec, lanes)| lanes.len() / spec.stride())
    }

    /// Copies a list's items, or a map's values in order of key, to the start of `out`.
    pub fn read_items(&self, column: ColumnId, row: u32, out: ValuesMut<'_>) -> Result<usize> {
        let (spec, lanes) = self.entries(column, row)?;
        let items = lanes.iter().copied().skip(spec.stride() - 1).step_by(spec.stride());
        self.copy_out(column, spec.item.scalar, items, out)
    }

    /// Copies a map's keys, ascending, and their values to the starts of two arrays.
    pub fn read_entries(
        &self,
        column: ColumnId,
        row: u32,
        keys: ValuesMut<'_>,
        values: ValuesMut<'_>,
    ) -> Result<usize> {
        let (key, value, entries) = self.map(column, row)?;
        self.copy_out(column, key, entries.iter().map(|entry| entry[0]), keys)?;
        self.copy_out(column, value, entries.iter().map(|entry| entry[1]), values)
    }

    /// Copies the value of each of `keys` in a map to the start of `out`: zero for a key that it lacks.
    pub fn look_up(&self, column: ColumnId, row: u32, keys: Values<'_>, out: ValuesMut<'_>) -> Result<usize> {
        let (key, value, entries) = self.map(column, row)?;
        LANES.with_borrow_mut(|lanes| {
            lanes.clear();
            keys.visit(Widen { to: key, lanes }).map_err(|cause| in_column(self.0.table(), column, cause))?;
            let found = lanes.iter().map(|&key| find_key(entries, key).map_or(0, |at| entries[at][1]));
            self.copy_out(column, value, found, out)
        })
    }

    fn entries(&self, column: ColumnId, row: u32) -> Result<(&'a ColumnSpec, &'a [i64])> {
        let table = self.0.table();
        let wanted = if table.column_type(column)? == ColumnType::Map { ColumnType::Map } else { ColumnType::List };
        let (spec, lists) = table.collection(column, wanted)?;
        Ok((spec, lists.lanes(table.rows.require(row)?)))
    }

    /// The types of a map's keys and values, and its entries.
    fn map(&self, column: ColumnId, row: u32) -> Result<(ColumnType, ColumnType, &'a [[i64; 2]])> {
        self.0.table().collection(column, ColumnType::Map)?;
        let (spec, lanes) = self.entries(column, row)?;
        Ok((spec.key.as_ref().unwrap_or(&spec.item).scalar, spec.item.scalar, lanes.as_chunks().0))
    }

    fn copy_out(
        &self,
        column: ColumnId,
        from: ColumnType,
        lanes: impl ExactSizeIterator<Item = i64> + Clone,
        out: ValuesMut<'_>,
    ) -> Result<usize> {
        out.visit(Narrow { from, lanes }).map_err(|cause| in_column(self.0.table(), column, cause))
    }
}

impl TableRef {
    /// Sets the text of each selected row.
    pub fn write_text(&self, column: ColumnId, rows: Selection<'_>, text: &str) -> Result<()> {
        self.writing(|part| {
            let table = part.table_mut(self.slot);
            let lists = table.collection(column, ColumnType::Text)?.1;
            table.rows.count(rows)?;
            check_text(text).map_err(|cause| in_column(table, column, cause))?;
            let size = text.len().next_multiple_of(WORD);
            let growth = table
                .rows
                .indexes(rows)
                .map(|index| size.saturating_sub(lists.get(index).len().next_multiple_of(WORD)));
            check_room(lists, 1, growth.fold(0, usize::saturating_add), table.name_of(column))?;
            table.edit_cells(column, rows, |lists, index| lists.set(index, text.as_bytes()));
            Ok(())
        })
    }

    /// Changes the list of each selected row.
    pub fn edit_list(&self, column: ColumnId, rows: Selection<'_>, edit: ListEdit, items: Values<'_>) -> Result<()> {
        let write = Write { column, rows, keys: None, items, adds: edit != ListEdit::Remove };
        self.edit_collection(write, edit == ListEdit::Replace, |lists, index, _, items| match edit {
            ListEdit::Replace | ListEdit::Append => {
                let end = lists.lanes(index).len();
                lists.splice(index, end..end, items);
            }
            ListEdit::Remove => remove_items(lists, index, items),
        })
    }

    /// Changes the map of each selected row. There is one value for each key.
    pub fn edit_map(
        &self,
        column: ColumnId,
        rows: Selection<'_>,
        edit: MapEdit,
        keys: Values<'_>,
        values: Values<'_>,
    ) -> Result<()> {
        let is_number = |scalar| matches!(scalar, ColumnType::Int32 | ColumnType::Int64 | ColumnType::Fixed);
        if edit == MapEdit::Add {
            self.inspect(|table| match table.collection(column, ColumnType::Map)?.0.item.scalar {
                scalar if is_number(scalar) => Ok(()),
                other => refuse!(WrongType, "the values of `{}` are {other}, which do not add", table.name_of(column)),
            })?;
        }
        let write = Write { column, rows, keys: Some(keys), items: values, adds: true };
        self.edit_collection(write, edit == MapEdit::Replace, |lists, index, value_type, lanes| {
            merge_entries(lists, index, lanes.as_chunks().0, |held, value| match (edit, value_type) {
                (MapEdit::Add, ColumnType::Int32) => (held as i32).saturating_add(value as i32).into(),
                (MapEdit::Add, _) => held.saturating_add(value),
                _ => value,
            });
        })
    }

    /// Validates the whole write, and then calls `edit` with each cell, the type of the items, and the caller's lanes.
    fn edit_collection(
        &self,
        Write { column, rows, keys, items, adds }: Write<'_>,
        replaces: bool,
        edit: impl Fn(&mut Lists, usize, ColumnType, &[i64]),
    ) -> Result<()> {
        let mut locked = self.part.write_store()?;
        LANES.with_borrow_mut(|lanes| {
            let table = locked.part().table(self.slot);
            let wanted = if keys.is_some() { ColumnType::Map } else { ColumnType::List };
            let ((spec, lists), name) = (table.collection(column, wanted)?, table.name_of(column));
            table.rows.count(rows)?;
            let (stride, item_type) = (spec.stride(), spec.item.scalar);
            widen_entries(spec, keys, items, lanes).map_err(|cause| in_column(table, column, cause))?;
            if adds {
                check_no_none(spec, lanes).map_err(|cause| in_column(table, column, cause))?;
                for (lane_type, start) in spec.lane_types().zip(0..) {
                    locked.check_ids(name, lane_type, lanes.iter().copied().skip(start).step_by(stride))?;
                }
                let repeats = if replaces || keys.is_some() { 1 } else { most_repeats(rows, lanes.len()) };
                let (mut growth, mut longest) = (0usize, 0);
                for held in table.rows.indexes(rows).map(|index| lists.lanes(index)) {
                    let is_new = |entry: &&[i64; 2]| find_key(held.as_chunks().0, entry[0]).is_err();
                    let added = match keys {
                        _ if replaces => lanes.len().saturating_sub(held.len()),
                        Some(_) => 2 * lanes.as_chunks().0.iter().filter(is_new).count(),
                        None => lanes.len(),
                    };
                    (growth, longest) =
                        (growth.saturating_add(added * WORD), longest.max(held.len() + repeats * added));
                    check_room(lists, 1, growth, name)?;
                }
                check_length(longest / stride).map_err(|cause| in_column(table, column, cause))?;
            }
            locked.part_mut().table_mut(self.slot).edit_cells(column, rows, |lists, index| {
                if replaces {
                    lists.splice(index, 0..lists.lanes(index).len(), &[]);
                }
                edit(lists, index, item_type, lanes);
            });
            Ok(())
        })
    }
}

struct Write<'a> {
    column: ColumnId,
    rows: Selection<'a>,
    keys: Option<Values<'a>>,
    items: Values<'a>,
    /// Whether the items may end up in a cell, and so must be checked.
    adds: bool,
}

/// An upper bound on how often one row repeats in a selection. It is computed exactly only if the limit could be
/// passed.
fn most_repeats(rows: Selection<'_>, items: usize) -> usize {
    let ids = rows.ids.unwrap_or(&[0]);
    if ids.len().saturating_mul(items) <= MOST_ITEMS / 16 {
        return ids.len();
    }
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0)
}

impl Table {
    fn collection(&self, id: ColumnId, wanted: ColumnType) -> Result<(&ColumnSpec, &Lists)> {
        let column = self.column(id)?;
        match &column.cells {
            Cells::Lists(lists) if column.spec.column_type == wanted => Ok((&column.spec, lists)),
            _ => refuse!(WrongType, "column `{}` holds {}, not {wanted}", self.name_of(id), column.spec),
        }
    }

    fn edit_cells(&mut self, column: ColumnId, selection: Selection<'_>, mut edit: impl FnMut(&mut Lists, usize)) {
        if let (rows, Cells::Lists(lists)) = self.rows_and_cells(column) {
            rows.indexes(selection).for_each(|index| edit(lists, index));
        }
    }
}

fn in_column(table: &Table, column: ColumnId, cause: crate::base::Error) -> crate::base::Error {
    cause.within(format_args!("column `{}`", table.name_of(column)))
}
