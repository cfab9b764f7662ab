//! Finds and clears the links in one table.

use foldhash::HashMap;

use super::changes::followers;
use super::column::{Cells, Column, ColumnId};
use super::schema::ItemType;
use super::storage::Table;

/// After this many removals have scanned a column, it is worth building an index of it.
const SCANS_BEFORE_INDEX: u32 = 4;
/// The most ids for which comparing each with every cell beats a search.
const FEW: usize = 4;

/// A reverse index: the rows that may link to each id. Entries are never removed before a rebuild, so each hit is
/// checked.
#[derive(Debug, Default)]
pub(super) struct Referrers {
    /// By id, one more than the index of its latest entry.
    latest: HashMap<u32, u32>,
    /// A row, and one more than the index of the entry before it for the same id.
    entries: Vec<(u32, u32)>,
    /// The number of entries at which the index is rebuilt, or 0 if there is no index.
    limit: usize,
    scans: u32,
}

impl Column {
    /// The ids in one cell, from the lanes that `is_wanted` picks.
    fn ids(&self, index: usize, is_wanted: [bool; 2]) -> impl Iterator<Item = u32> {
        let (alone, lanes) = match &self.cells {
            Cells::Lists(lists) => (None, lists.lanes(index)),
            cells => (Some(cells.lane(index)), &[][..]),
        };
        let lanes = alone.into_iter().chain(lanes.iter().copied());
        let wanted = lanes.zip(is_wanted.into_iter().take(self.spec.stride()).cycle());
        wanted.filter_map(|(lane, is_wanted)| (is_wanted && lane != 0).then_some(lane as u32))
    }

    /// Which lanes of an entry have a type that `is_wanted`.
    pub(super) fn lanes_where(&self, is_wanted: impl Fn(&ItemType) -> bool) -> [bool; 2] {
        let mut wanted = self.spec.lane_types().map(is_wanted);
        [(); 2].map(|()| wanted.next().unwrap_or(false))
    }
}

impl Table {
    /// Fills the empty list with the rows whose chosen `lanes` in a column link to one of `ids`, which must be sorted.
    pub(super) fn find_referrers(&self, id: ColumnId, lanes: [bool; 2], ids: &[u32], found: &mut Vec<u32>) {
        let column = &self.columns[id.0 as usize - 1];
        let names_one = |index: usize| column.ids(index, lanes).any(|id| ids.binary_search(&id).is_ok());
        let mut referrers = column.referrers.lock();
        if referrers.update(self, id) {
            // A row is looked at once, however many of the ids its list may hold.
            found.extend(ids.iter().flat_map(|&id| referrers.rows(id)));
            found.sort_unstable();
            found.dedup();
            return found.retain(|&row| self.index_of(row).is_some_and(names_one));
        }
        let has = |cells: &[u32], id: u32| cells.iter().fold(false, |any, &cell| any | (cell == id));
        for block in super::host::blocks(self.ids().len()) {
            let may_have_one = match &column.cells {
                Cells::Ids(cells) if ids.len() <= FEW => ids.iter().any(|&id| has(&cells[block.clone()], id)),
                _ => true,
            };
            if may_have_one {
                found.extend(block.filter(|&index| names_one(index)).map(|index| self.ids()[index]));
            }
        }
    }

    /// The rows whose `lanes` in a column hold an id that `is_hit`, in storage order. It is asked about every id.
    pub(super) fn scan_ids(&self, id: ColumnId, lanes: [bool; 2], mut is_hit: impl FnMut(u32) -> bool) -> Vec<u32> {
        let (column, rows) = (&self.columns[id.0 as usize - 1], self.ids().iter().enumerate());
        let hits = rows.filter(|&(index, _)| column.ids(index, lanes).fold(false, |any, id| is_hit(id) | any));
        hits.map(|(_, &row)| row).collect()
    }

    /// In some rows of a column, clears each id in `lanes` for which `is_gone` holds. A list or a map drops the entry.
    pub(super) fn cut_ids(&mut self, id: ColumnId, lanes: [bool; 2], rows: &[u32], is_gone: impl Fn(u32) -> bool) {
        let column = &mut self.columns[id.0 as usize - 1];
        let stride = column.spec.stride();
        let is_cut = |entry: &[i64]| entry.iter().zip(lanes).any(|(&lane, wanted)| wanted && is_gone(lane as u32));
        for index in rows.iter().filter_map(|&row| self.rows.index_of(row)) {
            match &mut column.cells {
                Cells::Lists(lists) => lists.retain(index, stride, |entry| !is_cut(entry)),
                cells if is_cut(&[cells.lane(index)]) => cells.set(index, 0),
                _ => {}
            }
        }
    }
}

impl Referrers {
    /// Brings the index up to date, and returns false if a scan is cheaper for now.
    fn update(&mut self, table: &Table, id: ColumnId) -> bool {
        let (column, [of_cells, of_ids]) = (&table.columns[id.0 as usize - 1], followers(id, 1));
        let lanes = column.lanes_where(|lane| lane.scalar == super::ColumnType::Link);
        let was_built = self.limit > 0;
        let mut note = |index: usize| {
            if let Some(&row) = table.ids().get(index).filter(|_| was_built) {
                self.note(column, lanes, index, row);
            }
        };
        let cells_followed = column.cells.change_log().is_some_and(|log| log.changed_cells(of_cells, &mut note));
        if !(table.rows.ids().edits(of_ids, |index, _| note(index)) && cells_followed) {
            (self.limit, self.scans) = (0, 0);
        }
        if self.entries.len() < self.limit {
            return true;
        } else if self.scans < SCANS_BEFORE_INDEX {
            self.scans += 1;
            return false;
        }
        self.latest.clear();
        self.entries.clear();
        table.ids().iter().enumerate().for_each(|(index, &row)| self.note(column, lanes, index, row));
        self.limit = 2 * self.entries.len() + table.ids().len() + 64;
        true
    }

    fn note(&mut self, column: &Column, lanes: [bool; 2], index: usize, row: u32) {
        for id in column.ids(index, lanes) {
            let earlier = self.latest.insert(id, self.entries.len() as u32 + 1);
            self.entries.push((row, earlier.unwrap_or(0)));
        }
    }

    fn rows(&self, id: u32) -> impl Iterator<Item = u32> {
        let entry = |number: u32| number.checked_sub(1).map(|index| self.entries[index as usize]);
        let latest = self.latest.get(&id).and_then(|&number| entry(number));
        std::iter::successors(latest, move |&(_, earlier)| entry(earlier)).map(|(row, _)| row)
    }
}
