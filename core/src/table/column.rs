use std::fmt;
use std::ops::Range;

use super::arithmetic::rescale;
use super::host::Scratch;
use crate::base::Fixed;

/// A column's number in its table, from 1. It outlasts loads and rollbacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnId(pub u32);

/// What a column holds. A new cell is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// A 32-bit integer.
    Int32,
    /// A 64-bit integer.
    Int64,
    /// Q32.32 fixed point.
    Fixed,
    /// A being's id, saved as its name.
    Being,
    /// The id of a row, usually of another table.
    Row,
    /// An `f32` for a state machine. Operations write it but never read it.
    Signal,
}

impl ColumnType {
    /// Whether the column holds an id, on which arithmetic makes no sense.
    pub(super) fn is_reference(self) -> bool {
        matches!(self, Self::Being | Self::Row)
    }

    /// The bits of a cell that lie below the point.
    pub(super) fn fraction_bits(self) -> u32 {
        if self == Self::Fixed { 32 } else { 0 }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Int32 => "32-bit integers",
            Self::Int64 => "64-bit integers",
            Self::Fixed => "fixed point",
            Self::Being => "beings",
            Self::Row => "rows",
            Self::Signal => "signals",
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub column_type: ColumnType,
    pub cells: Cells,
    /// False for a column that the last loaded state lacked, until it is written. Its id still
    /// works, but the state leaves it out, so that it hashes as it did when it was saved.
    pub in_state: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// The host's own data, by the order in which it declared such columns.
    BuiltIn(u32),
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
    Ids(Vec<u32>),
    Signals(Vec<f32>),
}

/// Runs `$body` on the stored cells, whatever their type.
macro_rules! with_cells {
    ($column:expr, $cells:ident => $body:expr) => {
        match $column {
            Cells::BuiltIn(_) => {}
            Cells::Narrow($cells) => {
                $body;
            }
            Cells::Wide($cells) => {
                $body;
            }
            Cells::Ids($cells) => {
                $body;
            }
            Cells::Signals($cells) => {
                $body;
            }
        }
    };
}

impl Cells {
    pub fn new(column_type: ColumnType, rows: usize) -> Self {
        match column_type {
            ColumnType::Int32 => Self::Narrow(vec![0; rows]),
            ColumnType::Int64 | ColumnType::Fixed => Self::Wide(vec![0; rows]),
            ColumnType::Being | ColumnType::Row => Self::Ids(vec![0; rows]),
            ColumnType::Signal => Self::Signals(vec![0.0; rows]),
        }
    }

    pub fn resize(&mut self, rows: usize) {
        with_cells!(self, cells => cells.resize(rows, Default::default()));
    }

    pub fn swap_remove(&mut self, index: usize) {
        with_cells!(self, cells => cells.swap_remove(index));
    }

    /// Fills `lanes` from `start` on. A lane is a cell widened to 64 bits; a signal's is its bits.
    pub fn load(&self, start: usize, lanes: &mut [i64]) {
        fn widen<T: Copy>(cells: &[T], lanes: &mut [i64], convert: impl Fn(T) -> i64) {
            lanes.iter_mut().zip(cells).for_each(|(lane, &cell)| *lane = convert(cell));
        }
        match self {
            Self::BuiltIn(_) => {}
            Self::Narrow(cells) => widen(&cells[start..], lanes, i64::from),
            Self::Wide(cells) => lanes.copy_from_slice(&cells[start..start + lanes.len()]),
            Self::Ids(cells) => widen(&cells[start..], lanes, i64::from),
            Self::Signals(cells) => widen(&cells[start..], lanes, |signal| signal.to_bits().into()),
        }
    }

    /// Changes the lanes of a block, in place if they can be.
    #[inline]
    pub fn edit(&mut self, block: Range<usize>, scratch: &mut Scratch<i64>, change: impl FnOnce(&mut [i64])) {
        if let Self::Wide(cells) = self {
            return change(&mut cells[block]);
        }
        let lanes = scratch.room(block.len());
        self.load(block.start, lanes);
        change(lanes);
        self.store(block.start, lanes);
    }

    /// Stores lanes from `start` on.
    pub fn store(&mut self, start: usize, lanes: &[i64]) {
        fn narrow<T>(cells: &mut [T], lanes: &[i64], convert: impl Fn(i64) -> T) {
            cells.iter_mut().zip(lanes).for_each(|(cell, &lane)| *cell = convert(lane));
        }
        match self {
            Self::BuiltIn(_) => {}
            Self::Narrow(cells) => {
                narrow(&mut cells[start..], lanes, |lane| lane.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
            }
            Self::Wide(cells) => cells[start..start + lanes.len()].copy_from_slice(lanes),
            Self::Ids(cells) => narrow(&mut cells[start..], lanes, |lane| lane as u32),
            Self::Signals(cells) => narrow(&mut cells[start..], lanes, |lane| f32::from_bits(lane as u32)),
        }
    }
}

/// The one NaN that is stored, since CPUs differ in the NaN they make and state is hashed.
#[inline]
pub(super) fn canonical(signal: f32) -> f32 {
    if signal.is_nan() { f32::from_bits(0x7FC0_0000) } else { signal }
}

/// The lane of the signal nearest to a lane of an integer or fixed column.
#[inline]
pub(super) fn signal_lane(lane: i64, from: ColumnType) -> i64 {
    let signal = if from == ColumnType::Fixed { Fixed::from_bits(lane).to_f32() } else { lane as f32 };
    signal.to_bits().into()
}

/// Turns lanes of one type into lanes of another.
pub(super) fn convert(lanes: &mut [i64], from: ColumnType, to: ColumnType) {
    if to == ColumnType::Signal {
        lanes.iter_mut().for_each(|lane| *lane = signal_lane(*lane, from));
    } else if from.fraction_bits() != to.fraction_bits() {
        lanes.iter_mut().for_each(|lane| *lane = rescale((*lane).into(), from.fraction_bits(), to.fraction_bits()));
    }
}
