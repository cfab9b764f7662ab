//! An atlas's tables are its map's.

use super::Atlas;
use crate::table::{Table, TableHost};

impl TableHost for Atlas {
    fn table(&self, slot: u32) -> &Table {
        self.map.table(slot)
    }

    fn table_mut(&mut self, slot: u32) -> &mut Table {
        self.map.table_mut(slot)
    }

    fn read_built_in(&self, slot: u32, built_in: u32, start: usize, out: &mut [i64]) {
        self.map.read_built_in(slot, built_in, start, out);
    }

    fn lend_built_in(&self, slot: u32, built_in: u32) -> Option<&[u16]> {
        self.map.lend_built_in(slot, built_in)
    }
}
