//! Unchecked access to tables for the rules engine, which keeps links and types valid by itself.

use super::column::{Cell, Cells, ColumnId, ColumnType, with_cells};
use super::schema::{ColumnSpec, Target};
use super::storage::Table;
use crate::base::tracked::{Follower, Lists, Tracked};
use crate::base::{Result, names};

/// The rules engine's readers of the change logs of a column's cells and of a table's ids.
pub(crate) const CELL_FOLLOWER: Follower = Follower(2);
pub(crate) const ID_FOLLOWER: Follower = Follower(1);

impl ColumnSpec {
    /// Adds an encoded default and former names to the declaration.
    pub(crate) fn with(self, first: Vec<u8>, former_names: Vec<String>) -> Self {
        Self { first, former_names, ..self }
    }
}

impl Table {
    #[inline(always)]
    pub(crate) fn cells_at(&self, index: usize) -> &Cells {
        &self.columns[index].cells
    }

    #[inline(always)]
    pub(crate) fn cells_at_mut(&mut self, index: usize) -> &mut Cells {
        &mut self.columns[index].cells
    }

    pub(crate) fn tracked_ids(&self) -> &Tracked<u32> {
        self.rows.ids()
    }

    /// An array from id to row index, with `u32::MAX` for no row. `None` if some row's id is too high for the array.
    pub(crate) fn direct_index(&self) -> Option<&[u32]> {
        self.rows.direct_index()
    }

    pub(crate) fn last_id(&self) -> u32 {
        self.rows.last_id()
    }

    /// Says whether hosts are unable to add or remove rows, and whether a removal may run `on remove` rules.
    pub(crate) fn govern_rows(&mut self, are_fixed: bool, have_hooks: bool) {
        (self.is_of_rules, self.has_fixed_rows, self.has_remove_hooks) = (true, are_fixed, have_hooks);
    }

    /// Swap-removes a row, without updating links to it.
    pub(crate) fn drop_row(&mut self, index: usize) {
        self.rows.swap_remove(index);
        self.columns.iter_mut().for_each(|column| column.cells.swap_remove(index));
    }

    /// Lets an empty table give out its ids again.
    pub(crate) fn restart_ids(&mut self) {
        self.rows.rewind(0);
    }

    /// Fills the empty list with the rows whose chosen `lanes` in a column link to the row `id`.
    pub(crate) fn referrers_of(&self, index: usize, lanes: [bool; 2], id: u32, found: &mut Vec<u32>) {
        self.find_referrers(ColumnId(index as u32 + 1), lanes, &[id], found);
    }

    /// Copies another table's rows, but no columns. [`copy_cells`](Self::copy_cells) brings those.
    pub(crate) fn copy_rows(&mut self, other: &Self) {
        self.rows.copy_from(&other.rows);
        while self.columns.len() < other.columns.len() {
            self.columns.push(super::column::Column::new(ColumnSpec::plain(ColumnType::Int64), Cells::BuiltIn(0)));
        }
    }

    pub(crate) fn copy_cells(&mut self, other: &Self, index: usize) {
        use bytemuck::cast_slice;
        match (&mut self.columns[index].cells, &other.columns[index].cells) {
            (Cells::Wide(own), Cells::Wide(other)) => own.copy_bytes(cast_slice(other)),
            (Cells::Ids(own), Cells::Ids(other)) => own.copy_bytes(cast_slice(other)),
            (Cells::Bools(own), Cells::Bools(other)) => own.copy_bytes(other),
            (Cells::Lists(own), Cells::Lists(other)) => Lists::copy_from(own, other),
            (own, other) => *own = other.clone(),
        }
    }

    /// Replaces the rows by ids 1 to `count`. Each copies the cells of the old row that `source` maps it to, or else
    /// gets defaults.
    pub(crate) fn rearrange(&mut self, count: u32, source: impl Fn(u32) -> Option<u32>) -> Result<()> {
        super::storage::check_cells(count as usize, self.columns.len())?;
        let sources: Vec<_> = (1..=count).map(|id| self.index_of(source(id)?)).collect();
        self.rows.replace((0..count).map(|index| index + 1), count)?;
        for column in &mut self.columns {
            let old = std::mem::replace(&mut column.cells, Cells::new(&column.spec, sources.len()));
            for (index, source) in sources.iter().enumerate() {
                source.iter().for_each(|&source| column.cells.copy_cell(index, &old, source));
            }
        }
        Ok(())
    }

    /// Gives other ids to the links into a part's first table. `own` is the name of this table's part.
    pub(crate) fn renumber_links(&mut self, own: &str, target: &str, new_id: impl FnMut(u32) -> u32) {
        let is_target = |part: &str| names::same(if part.is_empty() { own } else { part }, target);
        self.translate_ids(|item| matches!(&item.target, Target::Table { part, .. } if is_target(part)), new_id);
    }

    /// Makes the links into a part follow its new name.
    pub(crate) fn follow_rename(&mut self, old: &str, new: &str) {
        let items =
            self.columns.iter_mut().flat_map(|column| column.spec.key.iter_mut().chain([&mut column.spec.item]));
        for item in items {
            if let Target::Table { part, .. } = &mut item.target
                && names::same(part, old)
            {
                *part = new.into();
            }
        }
    }

    /// Declares a column. With `anew`, an existing column loses its cells and may change its type.
    pub(crate) fn declare_for_rules(&mut self, name: &str, spec: ColumnSpec, anew: bool) -> Result<()> {
        let stored =
            self.names.find(name).filter(|&index| !matches!(self.columns[index as usize].cells, Cells::BuiltIn(_)));
        let Some(index) = stored.filter(|_| anew) else { return self.declare(name, spec).map(drop) };
        self.replace_column(index, spec);
        Ok(())
    }

    /// Returns and clears the flag that says that the last loaded file lacked a column.
    pub(crate) fn take_newness(&mut self, index: usize) -> bool {
        std::mem::take(&mut self.columns[index].is_new)
    }

    /// Gives a column another name, unless that is taken. It keeps its id.
    pub(crate) fn rename_column(&mut self, old: &str, new: &str) {
        if let (Some(renamed), None) = (self.names.find(old), self.names.find(new)) {
            let mut names = crate::base::names::NameTable::default();
            for (name, index) in self.names.iter().zip(0..) {
                names.intern(if index == renamed { new } else { name });
            }
            self.names = names;
        }
    }

    /// Takes a column out of the table. No other column gets its id.
    pub(crate) fn drop_column(&mut self, name: &str) {
        if let Some(index) = self.names.find(name) {
            self.replace_column(index, ColumnSpec::plain(ColumnType::Bool));
            let column = &mut self.columns[index as usize];
            (column.in_state, column.is_dropped) = (false, true);
        }
    }

    /// Whether a column of this name is part of the state, or could be.
    pub(crate) fn is_declared(&self, name: &str) -> bool {
        self.names
            .find(name)
            .map(|index| &self.columns[index as usize])
            .is_some_and(|it| it.in_state && !it.is_undeclared)
    }
}

impl Cells {
    /// Like [`Tracked::edits`]. The old value is given as a lane, which for a collection is its hash.
    pub(crate) fn edits(&self, follower: Follower, mut visit: impl FnMut(usize, i64)) -> bool {
        with_cells!(self, cells => cells.edits(follower, |index, before| visit(index, before.lane())),
            Cells::Lists(lists) => lists.digests().edits(follower, |index, before| visit(index, before as i64)),
            Cells::BuiltIn(_) => true
        )
    }

    /// Notes that cells have been written with nothing logged.
    pub(crate) fn note_rewrite(&mut self) {
        with_cells!(self, cells => _ = cells.edit(), _ => {});
    }

    pub(crate) fn skip_edits(&self, follower: Follower) {
        with_cells!(self, cells => cells.skip_edits(follower),
            Cells::Lists(lists) => lists.digests().skip_edits(follower),
            Cells::BuiltIn(_) => {}
        );
    }
}
