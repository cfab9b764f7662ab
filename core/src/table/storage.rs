use std::ops::Range;

use super::collections::check_room;
use super::column::{Cells, Column, ColumnId, ColumnType};
use super::rows::{MOST_ROWS, Rows};
use super::schema::ColumnSpec;
use crate::base::Result;
use crate::base::names::{NameTable, fold};
use crate::base::tracked::Lists;
use crate::{error, refuse};

/// The most columns that a table has.
pub const MOST_COLUMNS: usize = 4096;
/// The limit on rows times columns. Both limits at once would take a terabyte, and a failed allocation aborts the host.
pub const MOST_CELLS: usize = 1 << 30;

/// Dense columns over rows whose ids count from 1 and are never reused.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) rows: Rows,
    pub(super) names: NameTable,
    pub(super) columns: Vec<Column>,
    /// Column indexes by name, so that the state does not depend on the order of declaration.
    pub(super) by_name: Vec<u32>,
    /// The columns that hold links.
    pub(super) linking: Vec<ColumnId>,
    /// Rules have declared it.
    pub(super) is_of_rules: bool,
    /// Only rules may add and remove rows.
    pub(super) has_fixed_rows: bool,
    /// Removing one of its rows may run `on remove` rules.
    pub(super) has_remove_hooks: bool,
}

impl Table {
    /// A table whose rows have the given ids, in that order.
    pub fn with_rows(ids: impl ExactSizeIterator<Item = u32>) -> Result<Self> {
        let mut table = Self::default();
        table.rows.replace(ids, 0)?;
        Ok(table)
    }

    /// The rows' ids, in storage order.
    #[inline]
    pub fn ids(&self) -> &[u32] {
        self.rows.ids()
    }

    /// Where a row is stored now. Removing a row moves the last one.
    #[inline(always)]
    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.rows.index_of(id)
    }

    /// Appends rows of first values and returns their ids.
    pub fn add_rows(&mut self, count: usize) -> Result<Range<u32>> {
        // Past the limit on rows, report that limit rather than the one on cells.
        if count <= MOST_ROWS {
            check_cells(self.ids().len() + count, self.columns.len())?;
        }
        for (column, name) in self.columns.iter().zip(self.names.iter()) {
            if let Cells::Lists(lists) = &column.cells {
                check_room(lists, count, column.spec.first.len(), name)?;
            }
        }
        let added = self.rows.add(count)?;
        let length = self.ids().len();
        self.columns.iter_mut().for_each(|column| column.cells.resize(length, &column.spec));
        Ok(added)
    }

    /// Removes all of the rows or none. `removed` gets each index, for a part to `swap_remove` too. Links to
    /// them are left as they are, so a table in a store loses rows through its [`TableRef`](super::TableRef).
    pub fn remove_rows(&mut self, ids: &[u32], mut removed: impl FnMut(usize)) -> Result<()> {
        self.rows.check_distinct(ids)?;
        for &id in ids {
            let index = self.rows.require(id)?;
            self.rows.swap_remove(index);
            self.columns.iter_mut().for_each(|column| column.cells.swap_remove(index));
            removed(index);
        }
        Ok(())
    }

    /// Replaces `ids` by the rows of a selection, in the order that they are to be removed.
    pub(super) fn select_for_removal(&self, rows: super::Selection<'_>, ids: &mut Vec<u32>) {
        rows.ids.unwrap_or(self.ids()).clone_into(ids);
        if rows.skip_gone {
            // A row that is listed twice is gone the second time.
            ids.retain(|&id| self.index_of(id).is_some());
            ids.sort_unstable();
            ids.dedup();
        }
    }

    /// Adds a column of zeros, or returns the one that has this name and type already.
    pub fn add_column(&mut self, name: &str, column_type: ColumnType) -> Result<ColumnId> {
        self.add_like(name, &ColumnSpec::plain(column_type))
    }

    /// Adds a column, or gives one of this name and type the rest of the declaration. A load may have added it.
    pub(super) fn declare(&mut self, name: &str, spec: ColumnSpec) -> Result<ColumnId> {
        let is_blank = self.names.find(name).is_some_and(|index| !self.columns[index as usize].in_state);
        let is_fresh = is_blank || self.names.find(name).is_none();
        let (id, rows) = (self.add_like(name, &spec)?, self.ids().len());
        let column = &mut self.columns[id.0 as usize - 1];
        if is_blank && column.spec.first != spec.first {
            column.cells = Cells::new(&spec, rows);
        }
        column.spec = spec;
        if is_fresh {
            self.inherit(id);
        }
        Ok(id)
    }

    /// Adds a column, or returns the one that has this name and type already.
    pub(super) fn add_like(&mut self, name: &str, spec: &ColumnSpec) -> Result<ColumnId> {
        spec.check().map_err(|cause| cause.within(format_args!("column `{name}`")))?;
        if spec.column_type.is_collection() {
            check_room(&Lists::new(0), self.ids().len(), spec.first.len(), name)?;
        }
        let Some(index) = self.names.find(name) else { return self.push_column(name, spec.clone(), Cells::new) };
        if self.columns[index as usize].is_dropped {
            self.replace_column(index, spec.clone());
        }
        match &mut self.columns[index as usize] {
            Column { cells: Cells::BuiltIn(_), .. } => refuse!(AlreadyExists, "`{name}` is a built-in column"),
            column if column.spec.is_like(spec) => (column.in_state, column.is_undeclared) = (true, false),
            column => refuse!(AlreadyExists, "column `{name}` already holds {}", column.spec),
        }
        Ok(ColumnId(index + 1))
    }

    /// Gives a column's id to a new column of first values.
    pub(super) fn replace_column(&mut self, index: u32, spec: ColumnSpec) {
        self.linking.retain(|id| id.0 != index + 1);
        self.linking.extend(spec.holds(ColumnType::Link).then_some(ColumnId(index + 1)));
        let cells = Cells::new(&spec, self.ids().len());
        self.columns[index as usize] = Column::new(spec, cells);
    }

    /// Adds a read-only column that [`Part::read_built_in`](super::Part::read_built_in)
    /// serves. They are numbered from 0 in the order of these calls.
    pub fn add_built_in(&mut self, name: &str, column_type: ColumnType) -> Result<ColumnId> {
        if self.names.find(name).is_some() {
            refuse!(AlreadyExists, "there is already a column `{name}`");
        }
        let number = self.columns.iter().filter(|column| matches!(column.cells, Cells::BuiltIn(_))).count();
        self.push_column(name, ColumnSpec::plain(column_type), |_, _| Cells::BuiltIn(number as u32))
    }

    /// The column of that name.
    pub fn find_column(&self, name: &str) -> Result<ColumnId> {
        match self.names.find(name) {
            Some(index) => self.column(ColumnId(index + 1)).map(|_| ColumnId(index + 1)),
            None => Err(error!(NotFound, "there is no column `{name}`").suggesting(name, self.names.candidates())),
        }
    }

    /// How many columns there are; their ids run from 1 to this. It counts those that a reload has dropped.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// A column's name.
    pub fn column_name(&self, id: ColumnId) -> Result<&str> {
        self.column(id).map(|_| self.name_of(id))
    }

    /// A column's type.
    pub fn column_type(&self, id: ColumnId) -> Result<ColumnType> {
        self.column(id).map(|column| column.spec.column_type)
    }

    /// A column's whole declaration.
    pub fn column_spec(&self, id: ColumnId) -> Result<&ColumnSpec> {
        self.column(id).map(|column| &column.spec)
    }

    /// Whether a column is the host's own data, which is read-only here.
    pub fn is_built_in(&self, id: ColumnId) -> Result<bool> {
        self.column(id).map(|column| matches!(column.cells, Cells::BuiltIn(_)))
    }

    /// A signal column, in storage order.
    #[inline]
    pub fn signals(&self, id: ColumnId) -> Result<&[f32]> {
        match &self.column(id)?.cells {
            Cells::Signals(cells) => Ok(cells),
            _ => refuse!(WrongType, "column `{}` does not hold signals", self.name_of(id)),
        }
    }

    pub(super) fn name_of(&self, id: ColumnId) -> &str {
        self.names.get(id.0.wrapping_sub(1)).unwrap_or_default()
    }

    #[inline]
    pub(super) fn column(&self, id: ColumnId) -> Result<&Column> {
        match self.columns.get((id.0 as usize).wrapping_sub(1)) {
            Some(column) if !column.is_dropped => Ok(column),
            Some(_) => refuse!(NotFound, "there is no column `{}` since the rules were reloaded", self.name_of(id)),
            None => refuse!(NotFound, "there is no column {}", id.0),
        }
    }

    /// The type of a column that may be written.
    pub(super) fn writable_type(&self, id: ColumnId) -> Result<ColumnType> {
        if self.is_built_in(id)? {
            refuse!(
                InvalidArgument,
                "column `{}` is built in; it changes only through its own calls",
                self.name_of(id)
            );
        }
        self.column_type(id)
    }

    /// The cells of a column that is known to exist.
    #[inline]
    pub(super) fn cells(&self, id: ColumnId) -> &Cells {
        &self.columns[id.0 as usize - 1].cells
    }

    /// The cells of a column that [`writable_type`](Self::writable_type) has accepted.
    #[inline]
    pub(super) fn cells_mut(&mut self, id: ColumnId) -> &mut Cells {
        self.rows_and_cells(id).1
    }

    /// The same, with the rows to look ids up in.
    #[inline]
    pub(super) fn rows_and_cells(&mut self, id: ColumnId) -> (&Rows, &mut Cells) {
        let column = &mut self.columns[id.0 as usize - 1];
        column.in_state = true;
        (&self.rows, &mut column.cells)
    }

    fn push_column(
        &mut self,
        name: &str,
        spec: ColumnSpec,
        cells: impl FnOnce(&ColumnSpec, usize) -> Cells,
    ) -> Result<ColumnId> {
        if name.is_empty() {
            refuse!(InvalidArgument, "a column needs a name");
        } else if self.columns.len() == MOST_COLUMNS {
            refuse!(LimitExceeded, "a table has at most {MOST_COLUMNS} columns");
        }
        check_cells(self.ids().len(), self.columns.len() + 1)?;
        let (index, _) = self.names.intern(name);
        self.linking.extend(spec.holds(ColumnType::Link).then_some(ColumnId(index + 1)));
        let cells = cells(&spec, self.ids().len());
        self.columns.push(Column::new(spec, cells));
        let folded = fold(name);
        let rank = self.by_name.partition_point(|&other| fold(self.name_of(ColumnId(other + 1))) < folded);
        self.by_name.insert(rank, index);
        Ok(ColumnId(index + 1))
    }
}

pub(crate) fn check_cells(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MOST_CELLS {
        refuse!(LimitExceeded, "a table holds at most {MOST_CELLS} cells, not {rows} rows of {columns} columns");
    }
    Ok(())
}
