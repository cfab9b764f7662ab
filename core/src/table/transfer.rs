//! Bulk reads and writes between a column and a caller's array.

use super::column::{Cells, ColumnId, ColumnType};
use super::host::{BLOCK, Scratch, TableRef, View, blocks};
use super::storage::Table;
use super::values::{Element, Values, ValuesMut, Visitor, VisitorMut};
use crate::base::{Output, Result};
use crate::refuse;

/// A table locked for reading, so that a caller can size its array and fill it in one go.
#[derive(Clone, Copy)]
pub struct TableReader<'a>(View<'a>);

impl TableReader<'_> {
    /// How many cells a read of `rows` gives.
    pub fn count(&self, rows: Option<&[u32]>) -> usize {
        rows.map_or(self.0.table().ids().len(), <[u32]>::len)
    }

    /// Copies the cells of `rows`, or of all rows in storage order, to the start of `out`.
    pub fn read(&self, column: ColumnId, rows: Option<&[u32]>, out: ValuesMut<'_>) -> Result<usize> {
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
        self.writing(|host| host.table_mut(self.slot).write(column, rows, values))
    }
}

impl Table {
    /// See [`TableRef::write`].
    pub fn write(&mut self, column: ColumnId, rows: Option<&[u32]>, values: Values<'_>) -> Result<()> {
        values.visit(Write { table: self, column, rows })
    }

    /// Sets a whole signal column, faster than the general way. `values` has one per row.
    fn write_signals<T: Element>(&mut self, column: ColumnId, values: &[T]) {
        if let Cells::Signals(cells) = self.cells_mut(column) {
            let signal = |value: T| f32::from_bits(value.to_lane(ColumnType::Signal).unwrap_or(0) as u32);
            super::kernel::convert(cells, values, signal);
        }
    }

    fn check_rows(&self, rows: Option<&[u32]>) -> Result<usize> {
        let Some(rows) = rows else { return Ok(self.ids().len()) };
        rows.iter().try_for_each(|&id| self.rows.require(id).map(drop)).map(|()| rows.len())
    }
}

struct Read<'a> {
    view: View<'a>,
    column: ColumnId,
    rows: Option<&'a [u32]>,
}

impl Read<'_> {
    fn for_each_block(&self, mut take: impl FnMut(usize, &[i64]) -> Result<()>) -> Result<()> {
        let table = self.view.table();
        let cells = &table.column(self.column)?.cells;
        match self.rows {
            Some(rows) => rows
                .iter()
                .enumerate()
                .try_for_each(|(at, &id)| take(at, &[self.view.lane(cells, table.rows.require(id)?)])),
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
        if !T::reads_from(from) {
            refuse!(WrongType, "column `{name}` holds {from}, which cannot be read as {}", T::NAME);
        }
        let count = self.rows.map_or(table.ids().len(), <[u32]>::len);
        if out.room() < count {
            refuse!(InvalidArgument, "{count} cells of `{name}` do not fit an array of {}", out.room());
        }
        self.for_each_block(|_, lanes| match lanes.iter().find(|&&lane| T::from_lane(lane, from).is_none()) {
            Some(lane) => refuse!(Overflow, "column `{name}` holds {lane}, which does not fit {}", T::NAME),
            None => Ok(()),
        })?;
        self.for_each_block(|start, lanes| {
            out.write(start, lanes.iter().map(|&lane| T::from_lane(lane, from).unwrap_or_default()));
            Ok(())
        })?;
        Ok(count)
    }
}

struct Write<'a> {
    table: &'a mut Table,
    column: ColumnId,
    rows: Option<&'a [u32]>,
}

impl Visitor for Write<'_> {
    type Output = Result<()>;

    fn visit<T: Element>(self, values: &[T]) -> Result<()> {
        let Self { table, column, rows } = self;
        let (to, name) = (table.writable_type(column)?, table.name_of(column));
        let count = table.check_rows(rows)?;
        if !T::writes_to(to) {
            refuse!(WrongType, "column `{name}` holds {to}, which cannot be written from {}", T::NAME);
        } else if values.len() != count {
            refuse!(InvalidArgument, "{} values were given for {count} cells of `{name}`", values.len());
        } else if to == ColumnType::Signal && rows.is_none() {
            table.write_signals(column, values);
            return Ok(());
        } else if let Some(index) = values.iter().position(|value| value.to_lane(to).is_none()) {
            refuse!(Overflow, "{} at index {index} does not fit column `{name}`, which holds {to}", values[index]);
        }
        let lane = |value: &T| value.to_lane(to).unwrap_or(0);
        if let Some(rows) = rows {
            for (&id, value) in rows.iter().zip(values) {
                let index = table.rows.require(id)?;
                table.cells_mut(column).store(index, &[lane(value)]);
            }
        } else {
            let (cells, mut lanes) = (table.cells_mut(column), [0; BLOCK]);
            for block in blocks(count) {
                lanes.iter_mut().zip(&values[block.clone()]).for_each(|(slot, value)| *slot = lane(value));
                cells.store(block.start, &lanes[..block.len()]);
            }
        }
        Ok(())
    }
}
