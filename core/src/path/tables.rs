//! An atlas as a part of a store. Its tables are its map's.

use super::Atlas;
use crate::base::events::EventQueue;
use crate::base::tracked::ChangeLog;
use crate::table::{Part, Table};

impl Part for Atlas {
    fn kind(&self) -> &'static str {
        self.map.kind()
    }

    fn tables(&self) -> &[Table] {
        self.map.tables()
    }

    fn tables_mut(&mut self) -> &mut [Table] {
        self.map.tables_mut()
    }

    fn with_events(&self, take: &mut dyn FnMut(&mut EventQueue)) {
        take(&mut self.map.lock_events());
    }

    fn begin_frame(&self) {
        self.next_frame();
    }

    fn built_in_log(&self, slot: u32, built_in: u32) -> Option<&dyn ChangeLog> {
        self.map.built_in_log(slot, built_in)
    }

    fn read_built_in(&self, slot: u32, built_in: u32, start: usize, out: &mut [i64]) {
        self.map.read_built_in(slot, built_in, start, out);
    }

    fn lend_built_in(&self, slot: u32, built_in: u32) -> Option<&[u16]> {
        self.map.lend_built_in(slot, built_in)
    }
}
