//! Reads derived columns, one value at a time or all at once.

use super::cache::FEW;
use super::{Flow, Vm};
use crate::rules::Backend;
use crate::rules::program::{Body, ColumnKind};
use crate::rules::types::Type;

impl Vm<'_> {
    #[inline(never)]
    pub fn derived(&mut self, column: usize, row: i64) -> i64 {
        let own = &self.program.columns[column];
        let ColumnKind::Derived { body, is_cached } = own.kind else { return 0 };
        let body = &self.program.bodies[body];
        match self.data.index_of(own.table, row) {
            Some(index) if is_cached && own.ty.is_on_heap() => self.derived_contents(column, body, index, row),
            Some(index) if is_cached => {
                self.data.caches[column].get(index).unwrap_or_else(|| self.miss(column, index, row))
            }
            Some(_) => self.run_for(body, row),
            None if body.is_lifted => self.run_apart(body, 0, 0),
            None => 0,
        }
    }

    /// A copy of a cached text or collection.
    #[inline(never)]
    fn derived_contents(&mut self, column: usize, body: &Body, index: usize, row: i64) -> i64 {
        let (mut copy, cache) = (self.heap.blank(), &mut self.data.caches[column]);
        cache.contents.resize_with(cache.values.len(), Default::default);
        if cache.get(index).is_none() {
            let (held, mark) = (self.held_faults, self.heap.mark());
            let found = self.run_for_cache(column, body, row);
            let mut contents = std::mem::take(&mut self.data.caches[column].contents[index]);
            let is_text = body.result == Type::Text;
            (if is_text { self.bytes(found) } else { &[] }).clone_into(&mut contents.text);
            (if is_text { &[] } else { self.lanes(found) }).clone_into(&mut contents.lanes);
            self.heap.go_back(mark);
            self.data.caches[column].contents[index] = contents;
            if self.held_faults == held && self.backend != Backend::Plain && self.flow != Flow::Stop {
                self.data.caches[column].put(index, 0);
            }
        }
        let contents = &self.data.caches[column].contents[index];
        copy.text.extend_from_slice(&contents.text);
        copy.lanes.extend_from_slice(&contents.lanes);
        self.step(copy.lanes.len() as u64 / 16 + copy.text.len() as u64 / 128, body.span);
        self.keep(copy, body.span)
    }

    /// Once many values have been asked for one by one, it is cheaper to work out the rest together.
    #[inline(never)]
    fn miss(&mut self, column: usize, index: usize, row: i64) -> i64 {
        let cache = &mut self.data.caches[column];
        cache.misses += 1;
        if cache.misses > cache.values.len() / FEW && cache.fresh <= cache.values.len() / 2 {
            cache.misses = 0;
            self.fill_on_blocks(column);
        }
        self.data.caches[column].get(index).unwrap_or_else(|| self.derive(column, index, row))
    }

    fn derive(&mut self, column: usize, index: usize, row: i64) -> i64 {
        let (Some(body), Flow::Go) = (self.program.columns[column].formula(), self.flow) else { return 0 };
        let held = self.held_faults;
        let value = self.run_for_cache(column, &self.program.bodies[body], row);
        if self.held_faults == held && self.backend != Backend::Plain {
            self.data.caches[column].put(index, value);
        }
        value
    }

    fn run_for_cache(&mut self, column: usize, body: &Body, row: i64) -> i64 {
        let before = self.data.unlinked_reads;
        let value = self.run_apart(body, row, 0);
        self.data.caches[column].has_read_unlinked |= self.data.unlinked_reads != before;
        value
    }

    /// Runs a body with limits of its own, so that it is all the same whether its value was cached. It gives 0 past one.
    pub fn run_apart(&mut self, body: &Body, row: i64, argument: i64) -> i64 {
        let outer = (
            std::mem::take(&mut self.spent),
            std::mem::take(&mut self.heap.held),
            std::mem::replace(&mut self.flow, Flow::Go),
        );
        let base = self.reserve(body.slots.max(2));
        (self.stack[base], self.stack[base + 1]) = (row, argument);
        let value = self.enter(body, base);
        let has_stopped = self.flow == Flow::Stop;
        (self.spent, self.heap.held, self.flow) = (outer.0, outer.1 + self.heap.held, outer.2);
        if has_stopped { 0 } else { value }
    }

    /// Works out the stale values of a cached column, but for those with a fault that is still to be reported.
    /// Without `one_by_one`, it does so only if that is cheap.
    pub fn refresh(&mut self, column: usize, one_by_one: bool) {
        if !self.data.caches[column].is_whole() {
            let (held, is_few) = (self.held_faults.replace(0), self.data.caches[column].has_few_stale());
            if is_few {
                self.patch_on_blocks(column);
            } else {
                self.fill_on_blocks(column);
            }
            if (is_few || one_by_one) && !self.data.caches[column].is_whole() {
                self.derive_stale(column, |_, _| {});
            }
            self.held_faults = held;
        }
        self.relist(column);
    }

    fn relist(&mut self, column: usize) {
        let cache = &mut self.data.caches[column];
        if cache.is_whole() {
            cache.stale.clear();
            cache.is_listed = true;
        }
    }

    /// Gives `take` the index and the value of each row that was stale, in order of id.
    pub fn derive_stale(&mut self, column: usize, mut take: impl FnMut(usize, i64)) {
        let (table, outer) = (self.program.columns[column].table, self.dice.row);
        let cache = &mut self.data.caches[column];
        let mut ids = std::mem::take(&mut cache.stale);
        if !cache.is_listed {
            ids.clear();
            ids.extend(
                self.data.tables[table]
                    .ids()
                    .iter()
                    .zip(&cache.stamps)
                    .filter(|row| *row.1 != cache.epoch)
                    .map(|row| *row.0),
            );
        }
        // The order shows only in which row a fault is reported for.
        if self.held_faults.is_none() {
            ids.sort_unstable();
        }
        for &id in &ids {
            if let Some(index) =
                self.data.index_of(table, id.into()).filter(|&index| self.data.caches[column].get(index).is_none())
            {
                self.dice.row = id;
                let value = self.derive(column, index, id.into());
                self.data.caches[column].values[index] = value;
                take(index, value);
            }
        }
        (self.data.caches[column].stale, self.dice.row) = (ids, outer);
        self.relist(column);
    }

    /// Makes every value of a cached column right, and reports any fault.
    pub fn derive_all(&mut self, column: usize) {
        if self.backend != Backend::Plain {
            self.refresh(column, true);
        }
        if !self.data.caches[column].is_whole() {
            self.derive_stale(column, |_, _| {});
        }
    }
}
