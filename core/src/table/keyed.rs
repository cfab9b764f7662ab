//! Operations that follow a column of keys to the rows of another table.
//!
//! Both work on an array of *places*: one for "no row", and then one for each row of the other table.

use std::cell::Cell;

use super::arithmetic::rescale;
use super::column::{Cells, ColumnId, ColumnType, convert};
use super::host::{BLOCK, TableRef, View, blocks};
use super::operand::{Operand, Reader, check_key, check_target, readable_type, rewrite};
use super::rows::Rows;
use crate::base::Result;

thread_local! {
    // Kept between calls, so that a steady call does not allocate.
    static PLACES: Cell<Vec<i64>> = const { Cell::new(Vec::new()) };
    static CARRIES: Cell<Vec<i32>> = const { Cell::new(Vec::new()) };
}

/// The places of a block of keys. Any past the last place stands for no row too.
enum Places<'a> {
    Short(&'a [u16]),
    Long(&'a [u32]),
}

/// Runs `$body` on the places, whatever their type.
macro_rules! with_places {
    ($places:expr, $list:ident => $body:expr) => {
        match $places {
            Places::Short($list) => $body,
            Places::Long($list) => $body,
        }
    };
}

/// Turns keys into places.
struct Keys<'a> {
    rows: &'a Rows,
    /// Then a key is its own place.
    numbered_in_turn: bool,
    lanes: [i64; BLOCK],
    places: [u32; BLOCK],
}

impl<'a> Keys<'a> {
    #[inline(always)]
    fn naming(rows: &'a Rows) -> Self {
        Self { rows, numbered_in_turn: rows.are_numbered_in_turn(), lanes: [0; BLOCK], places: [0; BLOCK] }
    }

    /// The places of some of `keys`, which are borrowed if they can be.
    fn places<'s>(&'s mut self, view: View<'s>, keys: &'s Cells, start: usize, count: usize) -> Places<'s> {
        if self.numbered_in_turn {
            if let Cells::Ids(ids) = keys {
                return Places::Long(&ids[start..start + count]);
            } else if let Cells::BuiltIn(number) = keys
                && let Some(ids) = view.host.lend_built_in(view.slot, *number)
            {
                return Places::Short(&ids[start..start + count]);
            }
        }
        self.look_up(view, keys, start, count)
    }

    fn look_up(&mut self, view: View<'_>, keys: &Cells, start: usize, count: usize) -> Places<'_> {
        for (place, &key) in self.places.iter_mut().zip(view.lanes(keys, start, &mut self.lanes[..count])) {
            let index = u32::try_from(key).ok().and_then(|id| self.rows.index_of(id));
            *place = index.map_or(0, |index| index as u32 + 1);
        }
        Places::Long(&self.places[..count])
    }
}

impl TableRef {
    /// Sets `target` to the cell of `column` in the row of `source` that `key` names, or to zero
    /// where it names none.
    pub fn gather(&self, target: ColumnId, key: ColumnId, source: &Self, column: ColumnId) -> Result<()> {
        self.writing_from(source, |host, other| {
            let (here, there) =
                (View { host, slot: self.slot }, View { host: other.unwrap_or(host), slot: source.slot });
            let from = readable_type(there, column)?;
            let to = check_target(here, target, Some(from))?;
            check_key(here, key)?;
            let mut values = PLACES.take();
            // Copied first, since the source may be the very column that is written.
            values.resize(there.table().ids().len() + 1, 0);
            values[0] = 0;
            there.load(there.table().cells(column), 0, &mut values[1..]);
            convert(&mut values, from, to);
            rewrite(host, self.slot, target, |here, cells| {
                let mut keys = Keys::naming(&other.unwrap_or(here.host).table(source.slot).rows);
                let mut scratch = [0; BLOCK];
                for block in blocks(here.table().ids().len()) {
                    let places = if key == target {
                        keys.look_up(here, cells, block.start, block.len())
                    } else {
                        keys.places(here, here.table().cells(key), block.start, block.len())
                    };
                    cells.edit(block.start, &mut scratch[..block.len()], |lanes| {
                        with_places!(places, places => fetch(lanes, places, &values));
                    });
                }
            });
            PLACES.set(values);
            Ok(())
        })
    }

    /// Sets `target` in each row to the sum of `value` over the rows of `source` whose `key` names it.
    pub fn sum_by(&self, target: ColumnId, source: &Self, key: ColumnId, value: Operand) -> Result<()> {
        self.writing_from(source, |host, other| {
            let (here, there) =
                (View { host, slot: self.slot }, View { host: other.unwrap_or(host), slot: source.slot });
            let (from, to) = (value.value_type(there)?, check_target(here, target, None)?);
            check_key(there, key)?;
            let (mut sums, mut carries) = (PLACES.take(), CARRIES.take());
            sums.clear();
            sums.resize(here.table().ids().len() + 1, 0);
            carries.clear();
            carries.resize(sums.len(), 0);
            let (mut keys, mut values) = (Keys::naming(&here.table().rows), Reader::new(there, value));
            for block in blocks(there.table().ids().len()) {
                let places = keys.places(there, there.table().cells(key), block.start, block.len());
                let values = values.lanes(block.start, block.len());
                with_places!(places, places => add_up(&mut sums, &mut carries, places, values));
            }
            let worked = if to == ColumnType::Signal { from } else { to };
            for (sum, &carry) in sums.iter_mut().zip(&carries) {
                let whole = i128::from(*sum) + (i128::from(carry) << 64);
                *sum = rescale(whole, from.fraction_bits(), worked.fraction_bits());
            }
            convert(&mut sums, worked, to);
            host.table_mut(self.slot).cells_mut(target).store(0, &sums[1..]);
            PLACES.set(sums);
            CARRIES.set(carries);
            Ok(())
        })
    }
}

/// The loops below do this many rows a round, since a round of one is mostly the loop's own work.
const UNROLLED: usize = 8;

#[inline(never)]
fn fetch<P: Copy + Into<u32>>(lanes: &mut [i64], places: &[P], values: &[i64]) {
    let fetch = |lanes: &mut [i64], places: &[P]| {
        for (lane, &place) in lanes.iter_mut().zip(places) {
            *lane = values.get(place.into() as usize).copied().unwrap_or(0);
        }
    };
    let ((lanes, last_lanes), (places, last_places)) =
        (lanes.as_chunks_mut::<UNROLLED>(), places.as_chunks::<UNROLLED>());
    lanes.iter_mut().zip(places).for_each(|(lanes, places)| fetch(lanes, places));
    fetch(last_lanes, last_places);
}

/// A sum wraps, and its carry counts the times that it did so, up or down.
#[inline(never)]
fn add_up<P: Copy + Into<u32>>(sums: &mut [i64], carries: &mut [i32], places: &[P], values: &[i64]) {
    #[cold]
    fn carry(carries: &mut [i32], place: usize, value: i64) {
        carries[place] += value.signum() as i32;
    }
    let mut add = |places: &[P], values: &[i64]| {
        for (&place, &value) in places.iter().zip(values) {
            if let Some(sum) = sums.get_mut(place.into() as usize) {
                let wrapped;
                (*sum, wrapped) = sum.overflowing_add(value);
                if wrapped {
                    carry(carries, place.into() as usize, value);
                }
            }
        }
    };
    let ((places, last_places), (values, last_values)) =
        (places.as_chunks::<UNROLLED>(), values.as_chunks::<UNROLLED>());
    places.iter().zip(values).for_each(|(places, values)| add(places, values));
    add(last_places, last_values);
}
