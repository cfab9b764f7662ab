//! Gather and group-by-sum, which follow a column of keys to the rows of another table.
//!
//! Both use an array with one element for "no row" and then one for each row of the other table. A *place* is an index
//! of that array.

use std::cell::Cell;

use super::arithmetic::rescale;
use super::column::{Cells, ColumnId, ColumnType, convert};
use super::handle::TableRef;
use super::host::{Scratch, View, blocks};
use super::kernel::{add_up, fetch};
use super::operand::{Operand, Reader, check_key, check_target, readable_type, rewrite};
use super::rows::Rows;
use crate::base::Result;

thread_local! {
    // Kept between calls, so that repeated calls do not allocate.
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
    /// Whether the other table's ids are 1, 2, 3 and so on, so that a key is its own place.
    numbered_in_turn: bool,
    lanes: Scratch<i64>,
    places: Scratch<u32>,
}

impl<'a> Keys<'a> {
    #[inline(always)]
    fn naming(rows: &'a Rows) -> Self {
        Self {
            rows,
            numbered_in_turn: rows.are_numbered_in_turn(),
            lanes: Scratch::default(),
            places: Scratch::default(),
        }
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
        let places = self.places.room(count);
        for (place, &key) in places.iter_mut().zip(view.lanes(keys, start..start + count, &mut self.lanes)) {
            let index = u32::try_from(key).ok().and_then(|id| self.rows.index_of(id));
            *place = index.map_or(0, |index| index as u32 + 1);
        }
        Places::Long(places)
    }
}

impl TableRef {
    /// Sets `target` to the cell of `column` in the row of `source` that `key` names, or to zero
    /// where it names none.
    pub fn gather(&self, target: ColumnId, key: ColumnId, source: &Self, column: ColumnId) -> Result<()> {
        self.part.writing_from(&source.part, |locked, other| {
            let there = View { host: other.unwrap_or(locked.part()), slot: source.slot };
            locked.check_copy(self.slot, target, there, column)?;
            let host = locked.part_mut();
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
                let mut scratch = Scratch::default();
                for block in blocks(here.table().ids().len()) {
                    let places = if key == target {
                        keys.look_up(here, cells, block.start, block.len())
                    } else {
                        keys.places(here, here.table().cells(key), block.start, block.len())
                    };
                    cells.edit(block, &mut scratch, |lanes| {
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
        self.part.writing_from(&source.part, |locked, other| {
            let host = locked.part_mut();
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
                let values = values.lanes(block);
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
