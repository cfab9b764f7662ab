use std::ops::Range;
use std::sync::Arc;

use super::column::{Cells, ColumnId, ColumnType};
use super::storage::Table;
use crate::base::{Membership, Result, Shared};
use crate::refuse;

/// How many rows the bulk loops take at a time: few enough to stay in the first-level cache.
pub(super) const BLOCK: usize = 512;

/// Room for a block. Most operations borrow their cells and never use it, so it is cleared only when first asked for.
#[derive(Default)]
pub(super) struct Scratch<T>(Option<[T; BLOCK]>);

impl<T: Copy + Default> Scratch<T> {
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [T] {
        self.room_of(count, T::default())
    }

    /// What was left in it, or the first time `value` throughout.
    #[inline]
    pub fn room_of(&mut self, count: usize, value: T) -> &mut [T] {
        #[expect(clippy::unnecessary_lazy_evaluations, reason = "a block is large, and is filled only once")]
        &mut self.0.get_or_insert_with(|| [value; BLOCK])[..count]
    }
}

/// A part that has tables. `slot` tells them apart, with numbers of the part's own choosing.
pub trait TableHost: Send + Sync + 'static {
    /// One of the tables.
    fn table(&self, slot: u32) -> &Table;

    /// One of the tables, to add or write columns.
    fn table_mut(&mut self, slot: u32) -> &mut Table;

    /// Fills `out` with a [built-in column](Table::add_built_in), from the row at index `start` on.
    /// A fixed-point cell is given as its bits.
    fn read_built_in(&self, slot: u32, built_in: u32, start: usize, out: &mut [i64]);

    /// A whole built-in column of ids, if the host stores it as these. It spares keys a copy.
    fn lend_built_in(&self, _slot: u32, _built_in: u32) -> Option<&[u16]> {
        None
    }
}

impl TableHost for Table {
    fn table(&self, _: u32) -> &Table {
        self
    }

    fn table_mut(&mut self, _: u32) -> &mut Table {
        self
    }

    fn read_built_in(&self, _: u32, _: u32, _: usize, out: &mut [i64]) {
        out.fill(0);
    }
}

/// One table of a locked host.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub host: &'a dyn TableHost,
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
        if let Cells::Wide(cells) = cells {
            return cells[index];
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

/// A [`Shared`] host whose type has been forgotten.
trait AnyHost: Send + Sync {
    fn read(&self, work: &mut dyn FnMut(&dyn TableHost) -> Result<()>) -> Result<()>;
    fn write(&self, work: &mut dyn FnMut(&mut dyn TableHost) -> Result<()>) -> Result<()>;
    fn condition(&self) -> (Membership, bool);
}

impl<T: TableHost> AnyHost for Shared<T> {
    fn read(&self, work: &mut dyn FnMut(&dyn TableHost) -> Result<()>) -> Result<()> {
        work(&*Shared::read(self))
    }

    fn write(&self, work: &mut dyn FnMut(&mut dyn TableHost) -> Result<()>) -> Result<()> {
        work(&mut *Shared::write(self)?)
    }

    fn condition(&self) -> (Membership, bool) {
        (self.membership(), self.is_poisoned())
    }
}

/// One table of a shared part, with the calls that all tables have in common.
#[derive(Clone)]
pub struct TableRef {
    host: Arc<dyn AnyHost>,
    identity: usize,
    pub(super) slot: u32,
    own: Option<Shared<Table>>,
}

impl TableRef {
    /// A table of its own, whose rows the caller adds and removes.
    pub fn new(table: Shared<Table>) -> Self {
        Self { own: Some(table.clone()), ..Self::of(&table, 0) }
    }

    /// A table of a map or a population, which decides what rows there are.
    pub fn of<T: TableHost>(host: &Shared<T>, slot: u32) -> Self {
        Self { host: Arc::new(host.clone()), identity: host.identity(), slot, own: None }
    }

    /// The table as a part that a world can adopt. Refused for a table of another part.
    pub fn own(&self) -> Result<&Shared<Table>> {
        match &self.own {
            Some(table) => Ok(table),
            None => refuse!(WrongState, "this table and its rows belong to a map or a population"),
        }
    }

    /// Equal for all references to one table.
    pub fn identity(&self) -> (usize, u32) {
        (self.identity, self.slot)
    }

    /// Whether the part that holds the table has ended.
    pub fn has_ended(&self) -> bool {
        self.host.condition().0 == Membership::Ended
    }

    /// Whether a panic cut a write to the part short.
    pub fn is_poisoned(&self) -> bool {
        self.host.condition().1
    }

    /// Looks at the rows and columns.
    pub fn inspect<R>(&self, look: impl FnOnce(&Table) -> Result<R>) -> Result<R> {
        self.reading(|host| look(host.table(self.slot)))
    }

    /// See [`Table::add_column`].
    pub fn add_column(&self, name: &str, column_type: ColumnType) -> Result<ColumnId> {
        self.writing(|host| host.table_mut(self.slot).add_column(name, column_type))
    }

    /// See [`Table::add_rows`].
    pub fn add_rows(&self, count: usize) -> Result<Range<u32>> {
        self.own()?.write()?.add_rows(count)
    }

    /// See [`Table::remove_rows`].
    pub fn remove_rows(&self, ids: &[u32]) -> Result<()> {
        self.own()?.write()?.remove_rows(ids, |_| {})
    }

    pub(super) fn reading<R>(&self, work: impl FnOnce(&dyn TableHost) -> Result<R>) -> Result<R> {
        let (mut work, mut result) = (Some(work), None);
        self.host.read(&mut |host| work.take().map(|work| work(host)).transpose().map(|done| result = done))?;
        Ok(result.expect("a host runs the work that it is given"))
    }

    pub(super) fn writing<R>(&self, work: impl FnOnce(&mut dyn TableHost) -> Result<R>) -> Result<R> {
        let (mut work, mut result) = (Some(work), None);
        self.host.write(&mut |host| work.take().map(|work| work(host)).transpose().map(|done| result = done))?;
        Ok(result.expect("a host runs the work that it is given"))
    }

    /// Locks this table to write and `source` to read. `work` gets no second host if they share one.
    pub(super) fn writing_from(
        &self,
        source: &Self,
        work: impl FnOnce(&mut dyn TableHost, Option<&dyn TableHost>) -> Result<()>,
    ) -> Result<()> {
        // Two threads that go opposite ways must take the locks in one order.
        match self.identity.cmp(&source.identity) {
            std::cmp::Ordering::Equal => self.writing(|host| work(host, None)),
            std::cmp::Ordering::Less => self.writing(|host| source.reading(|other| work(host, Some(other)))),
            std::cmp::Ordering::Greater => source.reading(|other| self.writing(|host| work(host, Some(other)))),
        }
    }
}
