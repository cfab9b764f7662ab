//! Operations on whole columns, so that a script runs an economy in a few calls.

use std::cell::RefCell;

use super::arithmetic::{Operation, Scales, apply_block, rescale};
use super::column::{ColumnId, ColumnType, signal_lane};
use super::host::{BLOCK, TableHost, TableRef, View, blocks};
use super::storage::Table;
use crate::base::{Fixed, Result};
use crate::refuse;

/// One side of an [`Operation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A column of the same table.
    Column(ColumnId),
    /// The same whole number for every row.
    Int(i64),
    /// The same fixed-point number for every row.
    Fixed(Fixed),
}

thread_local! {
    // Kept between calls, so that a steady call does not allocate.
    static GATHERED: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
    static SUMS: RefCell<Vec<i128>> = const { RefCell::new(Vec::new()) };
}

impl Operand {
    fn value_type(self, view: View<'_>) -> Result<ColumnType> {
        match self {
            Self::Column(column) => readable_type(view, column),
            Self::Int(_) => Ok(ColumnType::Int64),
            Self::Fixed(_) => Ok(ColumnType::Fixed),
        }
    }

    /// Scratch for [`lanes`](Self::lanes), which a constant fills once.
    fn scratch(self) -> [i64; BLOCK] {
        match self {
            Self::Column(_) => [0; BLOCK],
            Self::Int(value) => [value; BLOCK],
            Self::Fixed(value) => [value.to_bits(); BLOCK],
        }
    }

    fn lanes<'s>(self, view: View<'s>, start: usize, scratch: &'s mut [i64]) -> Result<&'s [i64]> {
        match self {
            Self::Column(column) => Ok(view.lanes(&view.table().column(column)?.cells, start, scratch)),
            _ => Ok(scratch),
        }
    }
}

fn readable_type(view: View<'_>, column: ColumnId) -> Result<ColumnType> {
    match view.table().column_type(column)? {
        ColumnType::Signal => {
            refuse!(WrongType, "`{}` holds signals, which operations only write", view.table().name_of(column))
        }
        other => Ok(other),
    }
}

/// Refuses a column that cannot name rows.
fn check_key(view: View<'_>, column: ColumnId) -> Result<()> {
    match view.table().column_type(column)? {
        ColumnType::Row | ColumnType::Int32 | ColumnType::Int64 => Ok(()),
        other => refuse!(WrongType, "`{}` holds {other}, not the ids of rows", view.table().name_of(column)),
    }
}

/// A column of ids only takes copies of ids of its own kind.
fn check_target(view: View<'_>, target: ColumnId, copied: Option<ColumnType>) -> Result<ColumnType> {
    let target_type = view.table().writable_type(target)?;
    if target_type.is_reference() && copied != Some(target_type) {
        refuse!(
            WrongType,
            "`{}` holds {target_type}, so only {target_type} can be copied into it",
            view.table().name_of(target)
        );
    }
    Ok(target_type)
}

/// Turns lanes of one type into lanes of the target's.
fn convert(lanes: &mut [i64], from: ColumnType, to: ColumnType) {
    if to == ColumnType::Signal {
        lanes.iter_mut().for_each(|lane| *lane = signal_lane(*lane, from));
    } else if from.fraction_bits() != to.fraction_bits() {
        lanes.iter_mut().for_each(|lane| *lane = rescale((*lane).into(), from.fraction_bits(), to.fraction_bits()));
    }
}

#[inline]
fn row_index(table: &Table, key: i64) -> Option<usize> {
    table.index_of(u32::try_from(key).ok()?)
}

impl TableRef {
    /// Sets `target` to `left operation right` in every row. The result is exact, then rounded down
    /// to the target's type and saturated. For a signal it is worked out in fixed point, or as an
    /// integer if the operands are integers and it is no quotient.
    pub fn compute(&self, target: ColumnId, operation: Operation, left: Operand, right: Operand) -> Result<()> {
        self.writing(|host| compute(host, self.slot, target, operation, left, right))
    }

    /// Brings every cell of `target` between `low` and `high`. Where they cross, `high` stands.
    pub fn clamp(&self, target: ColumnId, low: Operand, high: Operand) -> Result<()> {
        self.writing(|host| {
            high.value_type(View { host, slot: self.slot })?;
            if high == Operand::Column(target) {
                return check_target(View { host, slot: self.slot }, target, None).map(drop);
            }
            compute(host, self.slot, target, Operation::Max, Operand::Column(target), low)?;
            compute(host, self.slot, target, Operation::Min, Operand::Column(target), high)
        })
    }

    /// Sets `target` to the cell of `column` in the row of `source` that `key` names, or to zero
    /// where it names none.
    pub fn gather(&self, target: ColumnId, key: ColumnId, source: &Self, column: ColumnId) -> Result<()> {
        self.writing_from(source, |host, other| {
            GATHERED.with_borrow_mut(|gathered| {
                let (here, there) =
                    (View { host, slot: self.slot }, View { host: other.unwrap_or(host), slot: source.slot });
                let from = readable_type(there, column)?;
                let to = check_target(here, target, Some(from))?;
                check_key(here, key)?;
                // Copied first, since the source may be the very column that is written.
                gathered.clear();
                let (mut scratch, mut out) = ([0; BLOCK], [0; BLOCK]);
                for block in blocks(there.table().ids().len()) {
                    gathered.extend_from_slice(Operand::Column(column).lanes(
                        there,
                        block.start,
                        &mut scratch[..block.len()],
                    )?);
                }
                convert(gathered, from, to);
                for block in blocks(here.table().ids().len()) {
                    let source_table = other.unwrap_or(host).table(source.slot);
                    let keys = Operand::Column(key).lanes(
                        View { host, slot: self.slot },
                        block.start,
                        &mut scratch[..block.len()],
                    )?;
                    for (slot, &key) in out.iter_mut().zip(keys) {
                        *slot = row_index(source_table, key).map_or(0, |index| gathered[index]);
                    }
                    host.table_mut(self.slot).cells_mut(target).store(block.start, &out[..block.len()]);
                }
                Ok(())
            })
        })
    }

    /// Sets `target` in each row to the sum of `value` over the rows of `source` whose `key` names it.
    pub fn sum_by(&self, target: ColumnId, source: &Self, key: ColumnId, value: Operand) -> Result<()> {
        self.writing_from(source, |host, other| {
            SUMS.with_borrow_mut(|sums| {
                let (here, there) =
                    (View { host, slot: self.slot }, View { host: other.unwrap_or(host), slot: source.slot });
                let (from, to) = (value.value_type(there)?, check_target(here, target, None)?);
                check_key(there, key)?;
                let table = here.table();
                sums.clear();
                sums.resize(table.ids().len(), 0);
                let (mut key_scratch, mut value_scratch) = ([0; BLOCK], value.scratch());
                for block in blocks(there.table().ids().len()) {
                    let keys = Operand::Column(key).lanes(there, block.start, &mut key_scratch[..block.len()])?;
                    let values = value.lanes(there, block.start, &mut value_scratch[..block.len()])?;
                    for (&key, &value) in keys.iter().zip(values) {
                        if let Some(index) = row_index(table, key) {
                            sums[index] += i128::from(value);
                        }
                    }
                }
                let worked = if to == ColumnType::Signal { from } else { to };
                let (cells, mut out) = (host.table_mut(self.slot).cells_mut(target), [0; BLOCK]);
                for block in blocks(sums.len()) {
                    let out = &mut out[..block.len()];
                    for (slot, &sum) in out.iter_mut().zip(&sums[block.clone()]) {
                        *slot = rescale(sum, from.fraction_bits(), worked.fraction_bits());
                    }
                    convert(out, worked, to);
                    cells.store(block.start, out);
                }
                Ok(())
            })
        })
    }
}

fn compute(
    host: &mut dyn TableHost,
    slot: u32,
    target: ColumnId,
    operation: Operation,
    left: Operand,
    right: Operand,
) -> Result<()> {
    let right = if operation == Operation::Copy { Operand::Int(0) } else { right };
    let view = View { host, slot };
    let (left_type, right_type) = (left.value_type(view)?, right.value_type(view)?);
    let to = check_target(view, target, (operation == Operation::Copy).then_some(left_type))?;
    let has_fraction = operation == Operation::Divide || [left_type, right_type].contains(&ColumnType::Fixed);
    let worked = match to {
        ColumnType::Signal if has_fraction => ColumnType::Fixed,
        ColumnType::Signal => ColumnType::Int64,
        other => other,
    };
    let scales =
        Scales { left: left_type.fraction_bits(), right: right_type.fraction_bits(), result: worked.fraction_bits() };
    let rows = view.table().ids().len();
    let (mut left_scratch, mut right_scratch, mut out) = (left.scratch(), right.scratch(), [0; BLOCK]);
    if operation == Operation::Divide {
        for block in blocks(rows) {
            let divisors = right.lanes(view, block.start, &mut right_scratch[..block.len()])?;
            if let Some(at) = divisors.iter().position(|&divisor| divisor == 0) {
                refuse!(DivisionByZero, "the divisor of row {} is zero", view.table().ids()[block.start + at]);
            }
        }
    }
    for block in blocks(rows) {
        let (view, out) = (View { host, slot }, &mut out[..block.len()]);
        let lefts = left.lanes(view, block.start, &mut left_scratch[..block.len()])?;
        let rights = right.lanes(view, block.start, &mut right_scratch[..block.len()])?;
        apply_block(operation, lefts, rights, scales, out);
        convert(out, worked, to);
        host.table_mut(slot).cells_mut(target).store(block.start, out);
    }
    Ok(())
}
