//! Bulk reads and writes between a column and a caller's array.

use super::column::{Cells, ColumnId, ColumnType};
use super::handle::TableRef;
use super::host::{BLOCK, Scratch, View, blocks};
use super::rows::Selection;
use super::storage::Table;
use super::store::Writing;
use super::values::{Element, Values, ValuesMut, Visitor, VisitorMut};
use crate::base::{Output, Result};
use crate::refuse;

/// How many listed rows a write looks up at a time.
const SCATTER: usize = 128;

/// A table locked for reading, so that a caller can size its array and fill it in one go.
#[derive(Clone, Copy)]
pub struct TableReader<'a>(pub(super) View<'a>);

impl TableReader<'_> {
    /// The rows and columns.
    pub fn table(&self) -> &Table {
        self.0.table()
    }

    /// How many cells a read of `rows` gives.
    pub fn count(&self, rows: Option<&[u32]>) -> usize {
        rows.map_or(self.0.table().ids().len(), <[u32]>::len)
    }

    /// Copies the cells of `rows`, or of all rows in storage order, to the start of `out`.
    pub fn read(&self, column: ColumnId, rows: Option<&[u32]>, out: ValuesMut<'_>) -> Result<usize> {
        self.read_selected(column, Selection::of(rows), out)
    }

    /// The same for any selection.
    pub fn read_selected(&self, column: ColumnId, rows: Selection<'_>, out: ValuesMut<'_>) -> Result<usize> {
        out.visit(Read { view: self.0, column, rows })
    }
}

impl TableRef {
    /// Runs `work` with the table locked for reading.
    pub fn read_with<R>(&self, work: impl FnOnce(TableReader<'_>) -> R) -> Result<R> {
        self.reading(|host| Ok(work(TableReader(View { host, slot: self.slot }))))
    }

    /// See [`TableReader::read`].
    pub fn read(&self, column: ColumnId, rows: Option<&[u32]>, out: ValuesMut<'_>) -> Result<usize> {
        self.read_with(|reader| reader.read(column, rows, out))?
    }

    /// Sets the cells of `rows`, or of all rows in storage order, to one value each.
    pub fn write(&self, column: ColumnId, rows: Option<&[u32]>, values: Values<'_>) -> Result<()> {
        self.write_selected(column, Selection::of(rows), values)
    }

    /// The same for any selection.
    pub fn write_selected(&self, column: ColumnId, rows: Selection<'_>, values: Values<'_>) -> Result<()> {
        values.visit(Write {
            to: Destination::Stored(self.part.write_store()?, self.slot),
            column,
            rows,
            one_value: false,
        })
    }

    /// Sets the cells of a selection to the one value in `value`.
    pub fn fill(&self, column: ColumnId, rows: Selection<'_>, value: Values<'_>) -> Result<()> {
        value.visit(Write {
            to: Destination::Stored(self.part.write_store()?, self.slot),
            column,
            rows,
            one_value: true,
        })
    }
}

impl Table {
    /// As [`TableRef::write`], for a table that is in no store. Nothing can check ids there, so it refuses them.
    pub fn write(&mut self, column: ColumnId, rows: Option<&[u32]>, values: Values<'_>) -> Result<()> {
        values.visit(Write { to: Destination::Unshared(self), column, rows: Selection::of(rows), one_value: false })
    }

    /// Sets a whole signal column, faster than the general way. `values` has one per row.
    fn write_signals<T: Element>(&mut self, column: ColumnId, values: &[T]) {
        if let Cells::Signals(cells) = self.cells_mut(column) {
            let signal = |value: T| f32::from_bits(value.to_lane(ColumnType::Signal).unwrap_or(0) as u32);
            super::kernel::convert(cells.edit(), values, signal);
        }
    }
}

struct Read<'a> {
    view: View<'a>,
    column: ColumnId,
    rows: Selection<'a>,
}

impl Read<'_> {
    fn for_each_block(&self, mut take: impl FnMut(usize, &[i64]) -> Result<()>) -> Result<()> {
        let table = self.view.table();
        let cells = &table.column(self.column)?.cells;
        match self.rows.ids {
            Some(ids) => ids.iter().enumerate().try_for_each(|(at, &id)| match table.index_of(id) {
                None if self.rows.skip_gone => take(at, &[0]),
                _ => take(at, &[self.view.lane(cells, table.rows.require(id)?)]),
            }),
            None => {
                let mut scratch = Scratch::default();
                blocks(table.ids().len())
                    .try_for_each(|block| take(block.start, self.view.lanes(cells, block, &mut scratch)))
            }
        }
    }
}

impl VisitorMut for Read<'_> {
    type Output = Result<usize>;

    fn visit<T: Element>(self, mut out: Output<'_, T>) -> Result<usize> {
        let table = self.view.table();
        let (from, name) = (table.column_type(self.column)?, table.name_of(self.column));
        let count = self.rows.ids.map_or(table.ids().len(), <[u32]>::len);
        check_array(&out, name, from, count)?;
        self.for_each_block(|_, lanes| check_lanes::<T>(name, from, lanes))?;
        self.for_each_block(|start, lanes| {
            out.write(start, lanes.iter().map(|&lane| T::from_fitting_lane(lane, from)));
            Ok(())
        })?;
        Ok(count)
    }
}

fn check_array<T: Element>(out: &Output<'_, T>, name: &str, from: ColumnType, count: usize) -> Result<()> {
    if !T::reads_from(from) {
        refuse!(WrongType, "column `{name}` holds {from}, which cannot be read as {}", T::NAME);
    } else if out.room() < count {
        refuse!(InvalidArgument, "{count} cells of `{name}` do not fit an array of {}", out.room());
    }
    Ok(())
}

#[inline]
fn check_lanes<T: Element>(name: &str, from: ColumnType, lanes: &[i64]) -> Result<()> {
    match lanes.iter().find(|&&lane| T::from_lane(lane, from).is_none()) {
        Some(lane) => refuse!(Overflow, "column `{name}` holds {lane}, which does not fit {}", T::NAME),
        None => Ok(()),
    }
}

impl ValuesMut<'_> {
    /// Takes the cells of a column that no table stores, converted and refused as by [`TableReader::read`].
    pub fn fill(self, name: &str, from: ColumnType, lanes: &[i64]) -> Result<()> {
        self.visit(Convert { name, from, lanes })
    }
}

struct Convert<'a> {
    name: &'a str,
    from: ColumnType,
    lanes: &'a [i64],
}

impl VisitorMut for Convert<'_> {
    type Output = Result<()>;

    fn visit<T: Element>(self, mut out: Output<'_, T>) -> Result<()> {
        let Self { name, from, lanes } = self;
        check_array(&out, name, from, lanes.len())?;
        check_lanes::<T>(name, from, lanes)?;
        out.write(0, lanes.iter().map(|&lane| T::from_fitting_lane(lane, from)));
        Ok(())
    }
}

enum Destination<'a> {
    /// A table of the locked part, by its slot.
    Stored(Writing<'a>, u32),
    Unshared(&'a mut Table),
}

struct Write<'a> {
    to: Destination<'a>,
    column: ColumnId,
    rows: Selection<'a>,
    one_value: bool,
}

impl Visitor for Write<'_> {
    type Output = Result<()>;

    fn visit<T: Element>(self, values: &[T]) -> Result<()> {
        let Self { to: mut destination, column, rows, one_value } = self;
        let table = match &destination {
            Destination::Stored(locked, slot) => locked.part().table(*slot),
            Destination::Unshared(table) => table,
        };
        let (to, name) = (table.writable_type(column)?, table.name_of(column));
        let count = table.rows.count(rows)?;
        if !T::writes_to(to) {
            refuse!(WrongType, "column `{name}` holds {to}, which cannot be written from {}", T::NAME);
        } else if one_value && values.len() != 1 {
            refuse!(InvalidArgument, "{} values were given for `{name}` in place of one", values.len());
        } else if !one_value && values.len() != count {
            refuse!(InvalidArgument, "{} values were given for {count} cells of `{name}`", values.len());
        } else if to != ColumnType::Signal
            && let Some(index) = values.iter().position(|value| value.to_lane(to).is_none())
        {
            refuse!(Overflow, "{} at index {index} does not fit column `{name}`, which holds {to}", values[index]);
        }
        let lane = |value: &T| value.to_lane(to).unwrap_or(0);
        if matches!(to, ColumnType::Link | ColumnType::Being) {
            let Destination::Stored(locked, _) = &destination else {
                refuse!(WrongState, "column `{name}` holds {to}, which only a store can check");
            };
            // Do not check the value for a skipped row, which may link to another row that is gone too.
            let is_written =
                |&(at, _): &(usize, _)| one_value || rows.ids.is_none_or(|ids| table.index_of(ids[at]).is_some());
            let ids = values.iter().enumerate().filter(is_written).map(|(_, value)| lane(value));
            locked.check_ids(name, &table.column_spec(column)?.item, ids)?;
        }
        let table = match &mut destination {
            Destination::Stored(locked, slot) => locked.part_mut().table_mut(*slot),
            Destination::Unshared(table) => table,
        };
        match rows.ids {
            Some(ids) => {
                let (rows, cells) = table.rows_and_cells(column);
                let value_at = |at: usize| lane(&values[if one_value { 0 } else { at }]);
                if let &[id] = ids {
                    rows.index_of(id).into_iter().for_each(|index| cells.set(index, value_at(0)));
                    return Ok(());
                }
                let mut writes = [(0, 0); SCATTER];
                for (ids, start) in ids.chunks(SCATTER).zip((0..).step_by(SCATTER)) {
                    let found =
                        ids.iter().zip(start..).filter_map(|(&id, at)| Some((rows.index_of(id)?, value_at(at))));
                    let count = writes.iter_mut().zip(found).map(|(slot, write)| *slot = write).count();
                    cells.set_many(&writes[..count]);
                }
            }
            None if one_value => table.cells_mut(column).fill(lane(&values[0])),
            None if to == ColumnType::Signal => table.write_signals(column, values),
            None => {
                let (cells, mut lanes) = (table.cells_mut(column), [0; BLOCK]);
                for block in blocks(count) {
                    lanes.iter_mut().zip(&values[block.clone()]).for_each(|(slot, value)| *slot = lane(value));
                    cells.store(block.start, &lanes[..block.len()]);
                }
            }
        }
        Ok(())
    }
}
