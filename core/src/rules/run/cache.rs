//! The values of cached columns, and which of them a write makes stale.
//!
//! A fresh value has read only fresh ones. So staleness spreads from a write, and stops at what is stale already.

use super::data::{Data, lane};
use super::heap::Buffer;
use crate::rules::analysis::Hop;
use crate::rules::program::{Dependent, Program};

/// With fewer stale rows than one in so many, only those are worked out again.
pub const FEW: usize = 12;
/// Up to so many rows that link to a written one are always made stale one by one.
const MOST_FOLLOWED: usize = 64;

#[derive(Clone, Debug)]
pub struct Cache {
    pub values: Vec<i64>,
    /// By row, for a column of texts or collections, whose `values` mean nothing. It grows as rows are asked for.
    pub contents: Vec<Buffer>,
    /// A value is fresh while its stamp is `epoch`, so that one step makes all stale.
    pub stamps: Vec<u8>,
    pub epoch: u8,
    pub fresh: usize,
    /// The ids of the stale rows, and perhaps of others. It counts only while `is_listed`.
    pub stale: Vec<u32>,
    pub is_listed: bool,
    /// How many values have been asked for one by one since it was last filled.
    pub misses: usize,
    /// Whether a value has gone over the rows that link to none, which no index lists.
    pub has_read_unlinked: bool,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            contents: Vec::new(),
            stamps: Vec::new(),
            epoch: 1,
            fresh: 0,
            stale: Vec::new(),
            is_listed: false,
            misses: 0,
            has_read_unlinked: false,
        }
    }
}

impl Cache {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<i64> {
        (self.is_whole() || self.stamps[index] == self.epoch).then(|| self.values[index])
    }

    #[inline]
    pub fn put(&mut self, index: usize, value: i64) {
        self.fresh += usize::from(self.stamps[index] != self.epoch);
        (self.values[index], self.stamps[index]) = (value, self.epoch);
    }

    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.fresh == self.values.len()
    }

    pub fn has_few_stale(&self) -> bool {
        self.values.len() - self.fresh <= self.values.len() / FEW
    }

    pub fn reset(&mut self, rows: usize) {
        self.values.resize(rows, 0);
        self.stamps.resize(rows, 0);
        self.clear();
    }

    fn clear(&mut self) {
        if self.epoch == u8::MAX {
            self.stamps.fill(0);
        }
        (self.epoch, self.fresh, self.is_listed) = (self.epoch.wrapping_add(1).max(1), 0, false);
        self.has_read_unlinked = false;
    }

    pub fn add_row(&mut self, id: u32) {
        self.values.push(0);
        self.stamps.push(0);
        self.list(id);
    }

    pub fn drop_row(&mut self, index: usize) {
        if !self.contents.is_empty() {
            self.contents.resize_with(self.values.len(), Buffer::default);
            self.contents.swap_remove(index);
        }
        self.values.swap_remove(index);
        self.fresh -= usize::from(self.stamps.swap_remove(index) == self.epoch);
    }

    #[inline]
    fn list(&mut self, id: u32) {
        self.is_listed &= self.stale.len() <= self.values.len() / 4 + 16;
        if self.is_listed {
            self.stale.push(id);
        }
    }
}

impl Data {
    /// Follows a write to one cell of a watched column, whose index has been brought up to date.
    pub fn written(&mut self, program: &Program, column: usize, index: usize, before: i64) {
        self.enqueue(program, column, index);
        self.spread(program, column, index, before);
    }

    /// Makes stale what reads one cell.
    pub fn spread(&mut self, program: &Program, column: usize, index: usize, before: i64) {
        self.versions[column] += 1;
        for dependent in &program.columns[column].dependents {
            self.reach(program, column, dependent, index, before);
        }
    }

    /// The same in one column.
    #[inline]
    pub fn reach(&mut self, program: &Program, column: usize, dependent: &Dependent, index: usize, before: i64) {
        match dependent.steps.as_deref() {
            None => self.make_all_stale(program, dependent.column),
            Some(_) if self.caches[dependent.column].fresh == 0 => {}
            Some([]) => self.make_stale(program, dependent.column, index),
            Some(steps) => {
                self.walk_back(program, dependent.column, steps, index);
                // A row that has left one total for another changes both.
                if let [steps @ .., Hop::Back(link)] = steps
                    && *link as usize == column
                {
                    self.walk_back_from_target(program, dependent.column, steps, column, before);
                }
            }
        }
    }

    /// Notes that all the values of a cached column have been written, and are right but for those at some indexes.
    pub fn refilled(&mut self, program: &Program, column: usize, wrong: &[u32]) {
        let cache = &mut self.caches[column];
        let mut was_fresh = wrong.iter().filter(|&&index| cache.get(index as usize).is_some());
        // What has read a value that is lost now must not stay fresh, since no write would reach it.
        let has_lost_one = was_fresh.next().is_some();
        cache.stamps.fill(cache.epoch);
        (cache.fresh, cache.is_listed, cache.misses) = (cache.values.len(), true, 0);
        cache.stale.clear();
        for &index in wrong {
            if std::mem::take(&mut cache.stamps[index as usize]) != 0 {
                cache.fresh -= 1;
                cache.list(self.tables[program.columns[column].table].ids()[index as usize]);
            }
        }
        if has_lost_one {
            self.written_anywhere(program, column);
        }
    }

    /// Follows writes to any number of a column's cells.
    pub fn written_anywhere(&mut self, program: &Program, column: usize) {
        self.versions[column] += 1;
        program.columns[column].dependents.iter().for_each(|dependent| self.make_all_stale(program, dependent.column));
    }

    /// Follows a row's coming or going. Its links are none by then, and their own writes have said the rest.
    pub fn members_changed(&mut self, program: &Program, table: usize) {
        let members = program.tables[table].members;
        self.versions[members] += 1;
        for dependent in &program.columns[members].dependents {
            if dependent.steps.is_none() || self.caches[dependent.column].has_read_unlinked {
                self.make_all_stale(program, dependent.column);
            }
        }
    }

    /// From a row at the end of some steps, finds the rows at their start.
    fn walk_back(&mut self, program: &Program, column: usize, steps: &[Hop], index: usize) {
        match steps.split_last() {
            None => self.make_stale(program, column, index),
            Some((&Hop::Back(link), steps)) => {
                self.walk_back_from_target(
                    program,
                    column,
                    steps,
                    link as usize,
                    lane(self.cells(link as usize), index),
                );
            }
            Some((&Hop::Link(link), steps)) => {
                let link = link as usize;
                let count = self.linked(program, link, index).len();
                // Each later write would go over them all again.
                if count > MOST_FOLLOWED && count > self.caches[column].values.len() / 4 {
                    return self.make_all_stale(program, column);
                }
                for at in 0..count {
                    if let Some(index) = self.table_of(link).index_of(self.links[link].rows(index)[at]) {
                        self.walk_back(program, column, steps, index);
                    }
                }
            }
        }
    }

    /// The same from the row that a link names.
    fn walk_back_from_target(&mut self, program: &Program, column: usize, steps: &[Hop], link: usize, row: i64) {
        match program.columns[link].ty.table().and_then(|table| self.index_of(table, row)) {
            Some(index) => self.walk_back(program, column, steps, index),
            None if self.caches[column].has_read_unlinked => self.make_all_stale(program, column),
            None => {}
        }
    }

    #[inline]
    fn make_stale(&mut self, program: &Program, column: usize, index: usize) {
        let cache = &mut self.caches[column];
        if cache.stamps[index] == cache.epoch {
            (cache.stamps[index], cache.fresh) = (0, cache.fresh - 1);
            cache.list(self.tables[program.columns[column].table].ids()[index]);
            self.spread(program, column, index, 0);
        }
    }

    fn make_all_stale(&mut self, program: &Program, column: usize) {
        if self.caches[column].fresh > 0 || !program.columns[column].is_cached() {
            self.caches[column].clear();
            self.written_anywhere(program, column);
        }
    }
}
