//! A table as hosts hold it: its columns' declarations, and adding and removing rows.

use std::ops::Range;
use std::sync::Arc;

use super::collections::encode_cell;
use super::column::{ColumnId, ColumnType};
use super::host::Part;
use super::rows::Selection;
use super::schema::{ColumnSpec, ItemType, Target};
use super::storage::Table;
use super::store::{Handle, Membership, Shared, Writing};
use super::values::Values;
use crate::base::Result;
use crate::knowledge::Knowledge;
use crate::refuse;

/// One table of a shared part, with the calls that all tables have in common.
#[derive(Clone)]
pub struct TableRef {
    pub(super) part: Handle,
    pub(super) slot: u32,
    own: Option<Shared<Table>>,
}

/// How a host declares a column.
#[derive(Clone, Copy)]
pub struct ColumnOptions<'a> {
    /// What a cell is.
    pub column_type: ColumnType,
    /// A map's keys.
    pub key: ItemOptions<'a>,
    /// A list's items, a map's values, or else the cell itself.
    pub item: ItemOptions<'a>,
    /// For a link: remove the row when its target is removed. Otherwise the link becomes none.
    pub cascade: bool,
    /// What a new cell holds.
    pub first: FirstValue<'a>,
    /// The names that saves may know it by.
    pub former_names: &'a [&'a str],
}

/// How a host declares a cell, an item or a key.
#[derive(Clone, Copy, Default)]
pub struct ItemOptions<'a> {
    /// The type of an item or a key.
    pub scalar: Option<ColumnType>,
    /// The table that a link points into. It is of the same part, or one world has adopted both.
    pub table: Option<&'a TableRef>,
    /// The concept that a being must have.
    pub concept: Option<&'a str>,
}

/// What a new cell holds.
#[derive(Clone, Copy, Debug)]
pub enum FirstValue<'a> {
    /// Zero, none or empty.
    Zero,
    /// For a column of text.
    Text(&'a str),
    /// One value, or a list's items.
    Values(Values<'a>),
    /// A map's keys and values.
    Entries(Values<'a>, Values<'a>),
}

impl ColumnOptions<'_> {
    /// A column of zeros.
    pub fn new(column_type: ColumnType) -> Self {
        let (key, item) = Default::default();
        Self { column_type, key, item, cascade: false, first: FirstValue::Zero, former_names: &[] }
    }
}

impl TableRef {
    /// A table of its own, whose rows the caller adds and removes.
    pub fn new(table: Shared<Table>) -> Self {
        Self { own: Some(table.clone()), ..Self::of(&table, 0) }
    }

    /// A table of a map or a population, which decides what rows there are.
    pub fn of<T: Part>(part: &Shared<T>, slot: u32) -> Self {
        Self { part: part.handle().clone(), slot, own: None }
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
        (self.part.identity(), self.slot)
    }

    /// Whether the part that holds the table has ended.
    pub fn has_ended(&self) -> bool {
        self.part.membership() == Membership::Ended
    }

    /// Whether a panic interrupted a write to the part.
    pub fn is_poisoned(&self) -> bool {
        self.part.is_poisoned()
    }

    /// The knowledge whose beings its columns hold, if it is in a world or a view that has one.
    pub fn knowledge(&self) -> Option<Arc<Knowledge>> {
        self.part.read_store().0.knowledge().cloned()
    }

    /// Looks at the rows and columns.
    pub fn inspect<R>(&self, look: impl FnOnce(&Table) -> Result<R>) -> Result<R> {
        self.reading(|part| look(part.table(self.slot)))
    }

    /// See [`Table::add_column`].
    pub fn add_column(&self, name: &str, column_type: ColumnType) -> Result<ColumnId> {
        let mut locked = self.part.write_store()?;
        locked.parts.check_column(name, &ColumnSpec::plain(column_type))?;
        locked.part_mut().table_mut(self.slot).add_column(name, column_type)
    }

    /// Adds a column. One that has this name and type already keeps its cells, and takes the other options.
    pub fn declare_column(&self, name: &str, options: &ColumnOptions<'_>) -> Result<ColumnId> {
        let mut locked = self.part.write_store()?;
        let spec = resolve(&locked, options).map_err(|cause| cause.within(format_args!("column `{name}`")))?;
        locked.parts.check_column(name, &spec)?;
        locked.part_mut().table_mut(self.slot).declare(name, spec)
    }

    /// See [`Table::add_rows`].
    pub fn add_rows(&self, count: usize) -> Result<Range<u32>> {
        self.check_rows_are_free()?;
        self.own()?.write()?.add_rows(count)
    }

    /// Removes all of the rows or none. Links to them become none, or cascade.
    pub fn remove_rows(&self, ids: &[u32]) -> Result<()> {
        self.remove_selected(Selection::of(Some(ids)))
    }

    /// The same for any selection.
    pub fn remove_selected(&self, rows: Selection<'_>) -> Result<()> {
        self.check_rows_are_free()?;
        if self.has_remove_hooks() {
            refuse!(WrongState, "this table has `on remove` rules, so its rows are removed through its world");
        }
        self.own()?.remove_rows(rows)
    }

    /// Whether removing a row may run `on remove` rules. Its world must then do it, with `World::remove_rows`.
    pub fn has_remove_hooks(&self) -> bool {
        self.inspect(|table| Ok(table.has_remove_hooks)).unwrap_or(false)
    }

    /// What a binding has given to [`Store::set_tag`](super::Store::set_tag), or 0.
    pub fn store_tag(&self) -> u64 {
        self.part.read_store().0.tag
    }

    /// The name of its part, and the rows that [`remove_selected`](Self::remove_selected) would remove, in order.
    pub(crate) fn plan_removal(&self, rows: Selection<'_>) -> Result<(String, Vec<u32>)> {
        self.check_rows_are_free()?;
        let mut locked = self.part.write_store()?;
        let table = locked.part_mut().table_mut(self.slot);
        let mut ids = Vec::new();
        table.select_for_removal(rows, &mut ids);
        table.rows.check_distinct(&ids)?;
        Ok((locked.name().into(), ids))
    }

    fn check_rows_are_free(&self) -> Result<()> {
        if self.own()?.read().has_fixed_rows {
            refuse!(
                WrongState,
                "the rules decide what rows this table has: it is a grid, the globals, or `from` a concept"
            );
        }
        Ok(())
    }

    pub(super) fn reading<R>(&self, work: impl FnOnce(&dyn Part) -> Result<R>) -> Result<R> {
        let (parts, index) = self.part.read_store();
        work(parts.part_at(index))
    }

    pub(super) fn writing<R>(&self, work: impl FnOnce(&mut dyn Part) -> Result<R>) -> Result<R> {
        work(self.part.write_store()?.part_mut())
    }
}

/// Turns a host's options into a declaration for a table of the locked part.
fn resolve(locked: &Writing<'_>, options: &ColumnOptions<'_>) -> Result<ColumnSpec> {
    let item_type = |item: ItemOptions<'_>, scalar: ColumnType| {
        let target = match (item.table, item.concept) {
            (Some(_), Some(_)) => {
                refuse!(InvalidArgument, "a link has a table and a being a concept; nothing has both")
            }
            (Some(table), None) => Target::Table { part: locked.name_for_link(&table.part)?.into(), slot: table.slot },
            (None, Some(concept)) => Target::Concept(concept.into()),
            (None, None) => Target::Any,
        };
        Ok(ItemType { scalar, target })
    };
    let ColumnOptions { column_type, key, item, cascade, .. } = *options;
    if matches!(column_type, ColumnType::List | ColumnType::Map) && item.scalar.is_none() {
        refuse!(InvalidArgument, "{column_type} need a type of item");
    } else if cascade && locked.part().tables().iter().any(|table| table.is_of_rules) {
        // Such a removal would pass the rules by, and with them their `on remove` hooks.
        refuse!(InvalidArgument, "this is a table of the rules, so only they can give it a link that cascades");
    } else if cascade && !locked.part().can_drop_rows() {
        refuse!(InvalidArgument, "the rows of a {} cannot be removed, so no link cascades", locked.part().kind());
    }
    let mut spec = ColumnSpec {
        key: key.scalar.map(|scalar| item_type(key, scalar)).transpose()?,
        item: item_type(item, item.scalar.unwrap_or(column_type))?,
        cascade,
        former_names: options.former_names.iter().map(|&name| name.into()).collect(),
        ..ColumnSpec::plain(column_type)
    };
    spec.check()?;
    spec.first = encode_cell(&spec, options.first).map_err(|cause| cause.within("its first value"))?;
    Ok(spec)
}
