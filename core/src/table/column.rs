//! A column's type, and how its cells are stored.

use std::fmt;
use std::ops::Range;

use super::arithmetic::rescale;
use super::changes::ChangeTracker;
use super::host::Scratch;
use super::links::Referrers;
use super::schema::ColumnSpec;
use crate::base::Fixed;
use crate::base::codec::FieldType;
use crate::base::tracked::{ChangeLog, Lists, Tracked};

/// A column's number in its table, from 1. It outlasts loads and rollbacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnId(pub u32);

/// What a column holds. The numbers are part of the save format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ColumnType {
    /// A 32-bit integer.
    Int32 = 1,
    /// A 64-bit integer.
    Int64 = 2,
    /// Q32.32 fixed point.
    Fixed = 3,
    /// A being's id, saved as its name.
    Being = 4,
    /// A plain id, which names no table and is never checked.
    Row = 5,
    /// An `f32` for a state machine. Operations write it but never read it.
    Signal = 6,
    /// 0 or 1.
    Bool = 7,
    /// Hours since the start of year 1. A load into a changed calendar keeps the year, month, day and hour.
    Date = 8,
    /// The id of a row of one table, or 0. It never names a row that is gone.
    Link = 9,
    /// UTF-8.
    Text = 10,
    /// Items in the order that they were added.
    List = 11,
    /// Values by key, in order of key. A value is never zero.
    Map = 12,
}

impl ColumnType {
    /// Every type, in the order of its number.
    pub const ALL: [Self; 12] = {
        use ColumnType::*;
        [Int32, Int64, Fixed, Being, Row, Signal, Bool, Date, Link, Text, List, Map]
    };

    /// Whether cells have variable length: text, lists and maps.
    pub fn is_collection(self) -> bool {
        matches!(self, Self::Text | Self::List | Self::Map)
    }

    /// Whether the column holds an id, on which arithmetic makes no sense.
    pub(super) fn is_reference(self) -> bool {
        matches!(self, Self::Being | Self::Row | Self::Link)
    }

    /// The number of fractional bits in a cell.
    pub(super) fn fraction_bits(self) -> u32 {
        if self == Self::Fixed { 32 } else { 0 }
    }

    /// How a state holds a cell or an item.
    pub(super) fn field_type(self) -> FieldType {
        match self {
            Self::Int32 => FieldType::I32,
            Self::Int64 => FieldType::I64,
            Self::Fixed => FieldType::Fixed,
            Self::Being => FieldType::Being,
            Self::Row | Self::Link => FieldType::U32,
            Self::Signal => FieldType::F32,
            Self::Bool => FieldType::U8,
            Self::Date => FieldType::Date,
            Self::Text => FieldType::Texts,
            Self::List | Self::Map => FieldType::Group,
        }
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
            Self::Bool => "bools",
            Self::Date => "dates",
            Self::Link => "links",
            Self::Text => "text",
            Self::List => "lists",
            Self::Map => "maps",
        })
    }
}

#[derive(Debug)]
pub(super) struct Column {
    pub spec: ColumnSpec,
    pub cells: Cells,
    /// False for a column that the last snapshot or save lacked, until it is written. Its id still works and its cells
    /// hold their default, but saves and hashes leave it out, so that the hash is what it was before the column was
    /// added.
    pub in_state: bool,
    /// A load added it, and the host has not declared it since.
    pub is_undeclared: bool,
    /// The last loaded file lacked it, so it still holds what the game's set-up wrote.
    pub is_new: bool,
    /// A reload has taken it out of the rules. Its id and its name are refused until it is declared again.
    pub is_dropped: bool,
    pub watch: parking_lot::Mutex<Option<Box<ChangeTracker>>>,
    pub referrers: parking_lot::Mutex<Referrers>,
}

impl Column {
    pub fn new(spec: ColumnSpec, cells: Cells) -> Self {
        Self {
            spec,
            cells,
            in_state: true,
            is_undeclared: false,
            is_new: false,
            is_dropped: false,
            watch: Default::default(),
            referrers: Default::default(),
        }
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        let Self { in_state, is_undeclared, is_new, is_dropped, .. } = *self;
        Self { in_state, is_undeclared, is_new, is_dropped, ..Self::new(self.spec.clone(), self.cells.clone()) }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// The part's own data, by the order in which it declared such columns.
    BuiltIn(u32),
    Narrow(Tracked<i32>),
    Wide(Tracked<i64>),
    Ids(Tracked<u32>),
    Signals(Tracked<f32>),
    Bools(Tracked<u8>),
    Lists(Box<Lists>),
}

/// Runs `$body` on fixed-size cells of any type. Other kinds of cell go to the arms that follow.
macro_rules! with_cells {
    ($column:expr, $cells:ident => $body:expr $(, $other:pat => $otherwise:expr)+) => {
        match $column {
            Cells::Narrow($cells) => $body,
            Cells::Wide($cells) => $body,
            Cells::Ids($cells) => $body,
            Cells::Signals($cells) => $body,
            Cells::Bools($cells) => $body,
            $($other => $otherwise),+
        }
    };
}
pub(super) use with_cells;

/// A stored cell. Its *lane* is the cell widened to 64 bits; a signal's is its bits.
pub(super) trait Cell: bytemuck::Pod {
    fn lane(self) -> i64;
    /// Saturates a number that does not fit.
    fn of(lane: i64) -> Self;
}

macro_rules! cell_types {
    ($($rust:ty: $widen:expr, $narrow:expr;)*) => {$(
        impl Cell for $rust {
            #[inline]
            fn lane(self) -> i64 {
                $widen(self)
            }

            #[inline]
            fn of(lane: i64) -> Self {
                $narrow(lane)
            }
        }
    )*};
}
cell_types! {
    i32: i64::from, |lane: i64| lane.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    i64: i64::from, i64::from;
    u32: i64::from, |lane| lane as u32;
    f32: |signal: f32| signal.to_bits().into(), |lane| f32::from_bits(lane as u32);
    u8: i64::from, |lane| u8::from(lane > 0);
}

impl Cells {
    /// `rows` cells of the column's default.
    pub fn new(spec: &ColumnSpec, rows: usize) -> Self {
        let zeros = if spec.first.is_empty() { rows } else { 0 };
        let mut cells = match spec.column_type {
            ColumnType::Int32 => Self::Narrow(Tracked::zeroed(zeros)),
            ColumnType::Int64 | ColumnType::Fixed | ColumnType::Date => Self::Wide(Tracked::zeroed(zeros)),
            ColumnType::Being | ColumnType::Row | ColumnType::Link => Self::Ids(Tracked::zeroed(zeros)),
            ColumnType::Signal => Self::Signals(Tracked::zeroed(zeros)),
            ColumnType::Bool => Self::Bools(Tracked::zeroed(zeros)),
            ColumnType::Text | ColumnType::List | ColumnType::Map => Self::Lists(Box::new(Lists::new(zeros))),
        };
        cells.resize(rows, spec);
        cells
    }

    /// Drops cells from the end, or appends cells of the default.
    pub fn resize(&mut self, rows: usize, spec: &ColumnSpec) {
        with_cells!(self, cells => cells.resize(rows, Cell::of(spec.first_lane())),
            Cells::Lists(lists) => {
                (rows..lists.digests().len()).rev().for_each(|index| lists.swap_remove(index));
                lists.grow(rows, &spec.first);
            },
            Cells::BuiltIn(_) => {}
        );
    }

    pub fn swap_remove(&mut self, index: usize) {
        with_cells!(self, cells => _ = cells.swap_remove(index),
            Cells::Lists(lists) => lists.swap_remove(index),
            Cells::BuiltIn(_) => {}
        );
    }

    pub fn change_log(&self) -> Option<&dyn ChangeLog> {
        with_cells!(self, cells => Some(cells), Cells::Lists(lists) => Some(lists.digests()), Cells::BuiltIn(_) => None)
    }

    /// Fills `lanes` from `start` on. The lane of a text, a list or a map is its hash.
    pub fn load(&self, start: usize, lanes: &mut [i64]) {
        with_cells!(self, cells => lanes.iter_mut().zip(&cells[start..]).for_each(|(lane, cell)| *lane = cell.lane()),
            Cells::Lists(lists) => lanes.copy_from_slice(bytemuck::cast_slice(&lists.digests()[start..][..lanes.len()])),
            Cells::BuiltIn(_) => {}
        );
    }

    /// One stored lane.
    #[inline(always)]
    pub fn lane(&self, index: usize) -> i64 {
        with_cells!(self, cells => cells[index].lane(),
            Cells::Lists(lists) => lists.digests()[index] as i64,
            Cells::BuiltIn(_) => 0
        )
    }

    /// Writes one lane, as a logged single write.
    #[inline]
    pub fn set(&mut self, index: usize, lane: i64) {
        with_cells!(self, cells => cells.set(index, Cell::of(lane)), _ => {});
    }

    /// Writes lanes at some indexes, in order.
    #[inline]
    pub fn set_many(&mut self, writes: &[(usize, i64)]) {
        with_cells!(self, cells => cells.set_many(writes.iter().map(|&(index, lane)| (index, Cell::of(lane)))), _ => {});
    }

    /// Copies one cell from a column of the same type.
    pub fn copy_cell(&mut self, index: usize, source: &Self, source_index: usize) {
        match (self, source) {
            (Self::Lists(lists), Self::Lists(source)) => lists.set(index, source.get(source_index)),
            (cells, _) => cells.set(index, source.lane(source_index)),
        }
    }

    /// Changes the lanes of a block, in place if they can be, as part of a rewrite of the whole column.
    #[inline]
    pub(super) fn edit(&mut self, block: Range<usize>, scratch: &mut Scratch<i64>, change: impl FnOnce(&mut [i64])) {
        if let Self::Wide(cells) = self {
            return change(&mut cells.edit()[block]);
        }
        let lanes = scratch.room(block.len());
        self.load(block.start, lanes);
        change(lanes);
        self.store(block.start, lanes);
    }

    /// Stores lanes from `start` on, as part of a rewrite of the whole column.
    pub fn store(&mut self, start: usize, lanes: &[i64]) {
        with_cells!(self,
            cells => cells.edit()[start..].iter_mut().zip(lanes).for_each(|(cell, &lane)| *cell = Cell::of(lane)),
            _ => {}
        );
    }

    /// Gives every cell one lane.
    pub fn fill(&mut self, lane: i64) {
        with_cells!(self, cells => cells.edit().fill(Cell::of(lane)), _ => {});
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
