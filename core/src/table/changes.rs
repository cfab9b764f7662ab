//! Which rows of a column have changed since a revision, for a renderer.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::column::{Cells, ColumnId};
use super::host::{Scratch, View, blocks};
use super::transfer::TableReader;
use crate::base::Result;
use crate::base::tracked::Follower;

/// The counter is process-wide, so that a copy of a table treats revisions from before the copy as too old.
static REVISIONS: AtomicU64 = AtomicU64::new(1);

/// The answer of [`TableReader::changes`].
#[derive(Clone, Copy, Debug)]
pub struct RowChanges<'a> {
    /// The revision to ask with next time.
    pub revision: u64,
    /// The revision asked with was 0 or too old, so `changed` has every row, and any other has been removed.
    pub everything: bool,
    /// The rows that were added or whose cell changed, ascending.
    pub changed: &'a [u32],
    /// The rows that were removed, ascending.
    pub removed: &'a [u32],
}

/// A copy of a column from the last query, and a log of the changes that earlier queries found.
#[derive(Debug, Default)]
pub(super) struct ChangeTracker {
    ids: Vec<u32>,
    lanes: Vec<i64>,
    /// The revision and the id of each change, oldest first.
    log: VecDeque<(u64, u32)>,
    revision: u64,
    /// The oldest revision that the log is complete from.
    horizon: u64,
    // Kept between calls, so that repeated calls do not allocate.
    displaced: HashMap<u32, i64>,
    arrived: Vec<(u32, i64)>,
    answer: Vec<u32>,
}

impl TableReader<'_> {
    /// Gives `take` the rows that differ in a column since an earlier answer's revision. A cell that was written with
    /// the value it had has not changed. The first question about a column makes the table keep a copy of it.
    pub fn changes<R>(&self, column: ColumnId, since: u64, take: impl FnOnce(RowChanges<'_>) -> R) -> Result<R> {
        let table = self.0.table();
        let mut watch = table.column(column)?.watch.lock();
        let watch = watch.get_or_insert_default();
        watch.update(self.0, column);
        let ChangeTracker { log, answer, revision, horizon, .. } = &mut **watch;
        let everything = !(*horizon..=*revision).contains(&since);
        answer.clear();
        match everything {
            true => answer.extend_from_slice(table.ids()),
            false => answer.extend(log.range(log.partition_point(|change| change.0 <= since)..).map(|change| change.1)),
        }
        answer.sort_unstable();
        answer.dedup();
        let is_gone = |id: &u32| table.index_of(*id).is_none();
        if answer.iter().any(is_gone) {
            answer.sort_unstable_by_key(|id| (is_gone(id), *id));
        }
        let (changed, removed) = answer.split_at(answer.partition_point(|id| !is_gone(id)));
        Ok(take(RowChanges { revision: *revision, everything, changed, removed }))
    }
}

/// The followers of a column's cells and of its table's ids. Each column has two, and `which` is 0 or 1.
pub(super) fn followers(column: ColumnId, which: usize) -> [Follower; 2] {
    [Follower(which), Follower(2 * column.0 as usize + which)]
}

impl ChangeTracker {
    fn update(&mut self, view: View<'_>, column: ColumnId) {
        let table = view.table();
        let (ids, cells, logged) = (table.rows.ids(), table.cells(column), self.log.len());
        let cell_log = match cells {
            Cells::BuiltIn(number) => view.host.built_in_log(view.slot, *number),
            stored => stored.change_log(),
        };
        let next = REVISIONS.fetch_add(1, Ordering::Relaxed);
        let (is_new, [of_cells, of_ids]) = (self.revision == 0, followers(column, 0));
        if is_new {
            self.ids.extend_from_slice(ids);
            self.lanes.resize(ids.len(), 0);
            view.load(cells, 0, &mut self.lanes);
            (self.horizon, self.revision) = (next, next);
        }
        let kept = ids.len().min(self.ids.len());
        self.displaced.extend(self.ids.drain(kept..).zip(self.lanes.drain(kept..)));
        self.ids.resize(ids.len(), 0);
        self.lanes.resize(ids.len(), 0);

        let mut look_at = |index: usize| {
            ids.get(index).into_iter().for_each(|&id| self.compare(index, id, view.lane(cells, index), next));
        };
        let cells_followed = cell_log.is_some_and(|log| log.changed_cells(of_cells, &mut look_at));
        if !(ids.edits(of_ids, |index, _| look_at(index)) && cells_followed) {
            let mut scratch = Scratch::default();
            for block in blocks(ids.len()) {
                let lanes = view.lanes(cells, block.clone(), &mut scratch);
                if *lanes != self.lanes[block.clone()] || ids[block.clone()] != self.ids[block.clone()] {
                    block.zip(lanes).for_each(|(index, &lane)| self.compare(index, ids[index], lane, next));
                }
            }
        }
        // A row that has only moved has not changed.
        let arrived = self.arrived.drain(..).filter(|(id, lane)| self.displaced.remove(id) != Some(*lane));
        self.log.extend(arrived.map(|(id, _)| (next, id)));
        self.log.extend(self.displaced.drain().map(|(id, _)| (next, id)));
        // Trim the log only when it grows, so that a caller who retries with a larger buffer gets the same answer.
        if self.log.len() == logged {
            return;
        }
        self.revision = next;
        // Drop old entries once the log is longer than the table, since listing every row is then cheaper.
        let excess = self.log.len().saturating_sub(ids.len() + 1024).min(logged);
        self.horizon = self.log.drain(..excess).next_back().map_or(self.horizon, |(revision, _)| revision);
    }

    #[inline]
    fn compare(&mut self, index: usize, id: u32, lane: i64, revision: u64) {
        let (old_id, old_lane) = (std::mem::replace(&mut self.ids[index], id), self.lanes[index]);
        self.lanes[index] = lane;
        if old_id != id {
            self.displaced.extend((old_id != 0).then_some((old_id, old_lane)));
            self.arrived.push((id, lane));
        } else if old_lane != lane {
            self.log.push_back((revision, id));
        }
    }
}
