//! What operations read, and which columns they may read and write.

use std::ops::Range;

use super::column::{Cells, ColumnId, ColumnType};
use super::host::{Part, Scratch, View};
use crate::base::{Fixed, Result};
use crate::refuse;

/// One side of an [`Operation`](super::Operation).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A column of the same table.
    Column(ColumnId),
    /// The same whole number for every row.
    Int(i64),
    /// The same fixed-point number for every row.
    Fixed(Fixed),
}

impl Operand {
    pub(super) fn value_type(self, view: View<'_>) -> Result<ColumnType> {
        match self {
            Self::Column(column) => readable_type(view, column),
            Self::Int(_) => Ok(ColumnType::Int64),
            Self::Fixed(_) => Ok(ColumnType::Fixed),
        }
    }

    /// Converts a constant to fixed point if the other operand is, since equal types have the fastest loops.
    pub(super) fn beside(self, partner: ColumnType) -> Self {
        match self {
            Self::Int(whole) if partner == ColumnType::Fixed && i32::try_from(whole).is_ok() => {
                Self::Fixed(Fixed::from_bits(whole << 32))
            }
            other => other,
        }
    }
}

/// Reads an operand a block at a time.
pub(super) struct Reader<'a> {
    view: View<'a>,
    /// None for a constant.
    cells: Option<&'a Cells>,
    constant: i64,
    scratch: Scratch<i64>,
}

impl<'a> Reader<'a> {
    /// For an operand whose type has been checked.
    #[inline(always)]
    pub fn new(view: View<'a>, operand: Operand) -> Self {
        let (cells, constant) = match operand {
            Operand::Column(column) => (Some(view.table().cells(column)), 0),
            Operand::Int(value) => (None, value),
            Operand::Fixed(value) => (None, value.to_bits()),
        };
        Self { view, cells, constant, scratch: Scratch::default() }
    }

    #[inline]
    pub fn lanes(&mut self, block: Range<usize>) -> &[i64] {
        match self.cells {
            Some(cells) => self.view.lanes(cells, block, &mut self.scratch),
            None => self.scratch.room_of(block.len(), self.constant),
        }
    }

    /// The lanes of a column that [`rewrite`] has taken out.
    pub fn lanes_of(&mut self, taken: &Cells, block: Range<usize>) -> &[i64] {
        let lanes = self.scratch.room(block.len());
        taken.load(block.start, lanes);
        lanes
    }

    pub fn load(&self, start: usize, lanes: &mut [i64]) {
        match self.cells {
            Some(cells) => self.view.load(cells, start, lanes),
            None => lanes.fill(self.constant),
        }
    }
}

/// Moves the target's cells out of their table for the call, so that `write` can change them while it reads other
/// columns.
pub(super) fn rewrite(host: &mut dyn Part, slot: u32, target: ColumnId, write: impl FnOnce(View<'_>, &mut Cells)) {
    let mut taken = std::mem::replace(host.table_mut(slot).cells_mut(target), Cells::BuiltIn(0));
    write(View { host, slot }, &mut taken);
    *host.table_mut(slot).cells_mut(target) = taken;
}

pub(super) fn readable_type(view: View<'_>, column: ColumnId) -> Result<ColumnType> {
    match view.table().column_type(column)? {
        ColumnType::Signal => {
            refuse!(WrongType, "`{}` holds signals, which operations only write", view.table().name_of(column))
        }
        other if other.is_collection() => {
            refuse!(WrongType, "`{}` holds {other}, which operations do not read", view.table().name_of(column))
        }
        other => Ok(other),
    }
}

/// Refuses a column that cannot name rows.
pub(super) fn check_key(view: View<'_>, column: ColumnId) -> Result<()> {
    match view.table().column_type(column)? {
        ColumnType::Row | ColumnType::Link | ColumnType::Int32 | ColumnType::Int64 => Ok(()),
        other => refuse!(WrongType, "`{}` holds {other}, not the ids of rows", view.table().name_of(column)),
    }
}

/// A column of ids only takes copies of ids of its own kind.
pub(super) fn check_target(view: View<'_>, target: ColumnId, copied: Option<ColumnType>) -> Result<ColumnType> {
    let target_type = view.table().writable_type(target)?;
    let are_rows = [Some(target_type), copied].iter().all(|of| matches!(of, Some(ColumnType::Row | ColumnType::Link)));
    if target_type.is_collection() {
        refuse!(WrongType, "`{}` holds {target_type}, which operations do not write", view.table().name_of(target));
    } else if target_type.is_reference() && copied != Some(target_type) && !are_rows {
        refuse!(
            WrongType,
            "`{}` holds {target_type}, so only {target_type} can be copied into it",
            view.table().name_of(target)
        );
    }
    Ok(target_type)
}
