//! The parts that hold tables, and reading their columns a block at a time.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::column::Cells;
use super::storage::Table;
use crate::base::Result;
use crate::base::codec::State;
use crate::base::events::EventQueue;
use crate::base::tracked::ChangeLog;
use crate::refuse;

/// How many rows the bulk loops take at a time: few enough to stay in the first-level cache.
pub(super) const BLOCK: usize = 512;

/// A buffer for one block. It is initialised on first use, since most operations borrow their cells and never need it.
#[derive(Default)]
pub(super) struct Scratch<T>(Option<[T; BLOCK]>);

impl<T: Copy + Default> Scratch<T> {
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [T] {
        self.room_of(count, T::default())
    }

    /// The first `count` elements. They hold `value` on the first call, and stale data on later ones.
    #[inline]
    pub fn room_of(&mut self, count: usize, value: T) -> &mut [T] {
        #[expect(clippy::unnecessary_lazy_evaluations, reason = "a block is large, and is filled only once")]
        &mut self.0.get_or_insert_with(|| [value; BLOCK])[..count]
    }
}

/// What a store holds: state that saves, hashes and rolls back, with any number of tables in it.
pub trait Part: State + Duplicate + Any + Send + Sync {
    /// What a save calls this type of part.
    fn kind(&self) -> &'static str;

    /// Its tables. A table's index here is its *slot*.
    fn tables(&self) -> &[Table] {
        &[]
    }

    /// The same, to add or write columns.
    fn tables_mut(&mut self) -> &mut [Table] {
        &mut []
    }

    /// One of the tables.
    #[inline]
    fn table(&self, slot: u32) -> &Table {
        &self.tables()[slot as usize]
    }

    /// One of the tables, to add or write columns.
    #[inline]
    fn table_mut(&mut self, slot: u32) -> &mut Table {
        &mut self.tables_mut()[slot as usize]
    }

    /// Whether [`drop_rows`](Self::drop_rows) works.
    fn can_drop_rows(&self) -> bool {
        false
    }

    /// Removes all of the rows or none. Only the store calls it, since the links to them must follow.
    fn drop_rows(&mut self, _ids: &[u32]) -> Result<()> {
        refuse!(WrongState, "the rows of a {} cannot be removed", self.kind())
    }

    /// Fills `out` with a [built-in column](Table::add_built_in), from the row at index `start` on.
    /// A fixed-point cell is given as its bits.
    fn read_built_in(&self, _slot: u32, _built_in: u32, _start: usize, _out: &mut [i64]) {}

    /// Borrows a whole built-in column of ids, if the part stores it in that form. This saves a copy when it is used as
    /// keys.
    fn lend_built_in(&self, _slot: u32, _built_in: u32) -> Option<&[u16]> {
        None
    }

    /// The array behind a built-in column, if it has a cell for each row. Without it, finding changes takes a scan.
    fn built_in_log(&self, _slot: u32, _built_in: u32) -> Option<&dyn ChangeLog> {
        None
    }

    /// Switches the part to a new knowledge. The store remaps the beings in its tables. After an error the part must be
    /// dropped.
    fn reload(&mut self, _reload: &mut super::Reload<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether reading a file may give the rows of a table other ids.
    fn renumbers(&self, _slot: u32) -> bool {
        false
    }

    /// Right after a load, the new id of the row that had `id` in the file, or with `is_saved` false in the part
    /// before.
    fn renumbered_row(&self, id: u32, _is_saved: bool) -> u32 {
        id
    }

    /// A number that changes when something outside snapshots does, such as a population's machines. Views then copy
    /// the part again.
    fn edition(&self) -> usize {
        0
    }

    /// Lends the part's event queue, if it has one, for the world to drain.
    fn with_events(&self, _take: &mut dyn FnMut(&mut EventQueue)) {}

    /// Called once a frame, for upkeep that does not affect the state.
    fn begin_frame(&self) {}
}

/// Clones a type-erased [`Part`].
pub trait Duplicate {
    fn duplicate(&self) -> Arc<dyn Part>;
}

impl<T: Part + Clone> Duplicate for T {
    fn duplicate(&self) -> Arc<dyn Part> {
        Arc::new(self.clone())
    }
}

impl Part for Table {
    fn kind(&self) -> &'static str {
        "table"
    }

    fn tables(&self) -> &[Table] {
        std::slice::from_ref(self)
    }

    fn tables_mut(&mut self) -> &mut [Table] {
        std::slice::from_mut(self)
    }

    fn can_drop_rows(&self) -> bool {
        true
    }

    fn drop_rows(&mut self, ids: &[u32]) -> Result<()> {
        self.remove_rows(ids, |_| {})
    }
}

/// One table of a locked part.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub host: &'a dyn Part,
    pub slot: u32,
}

impl<'a> View<'a> {
    pub fn table(self) -> &'a Table {
        self.host.table(self.slot)
    }

    /// The lanes of a block of `cells`, borrowed if they can be.
    #[inline]
    pub fn lanes<'s>(self, cells: &'s Cells, block: Range<usize>, scratch: &'s mut Scratch<i64>) -> &'s [i64] {
        if let Cells::Wide(cells) = cells {
            return &cells[block];
        }
        let lanes = scratch.room(block.len());
        self.load(cells, block.start, lanes);
        lanes
    }

    /// Fills `lanes` with those of `cells` from `start` on.
    pub fn load(self, cells: &Cells, start: usize, lanes: &mut [i64]) {
        match cells {
            Cells::BuiltIn(number) => self.host.read_built_in(self.slot, *number, start, lanes),
            stored => stored.load(start, lanes),
        }
    }

    #[inline]
    pub fn lane(self, cells: &Cells, index: usize) -> i64 {
        if !matches!(cells, Cells::BuiltIn(_)) {
            return cells.lane(index);
        }
        let mut lane = [0];
        self.load(cells, index, &mut lane);
        lane[0]
    }
}

/// The index ranges of a table's blocks.
pub(super) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}
