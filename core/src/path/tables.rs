//! A pathfinder as a part of a store. Its tables are its map's.

use super::Pathfinder;
use crate::base::Result;
use crate::base::events::EventQueue;
use crate::base::tracked::ChangeLog;
use crate::table::{Part, Reload, Table};

impl Part for Pathfinder {
    fn kind(&self) -> &'static str {
        self.map.kind()
    }

    fn tables(&self) -> &[Table] {
        self.map.tables()
    }

    fn tables_mut(&mut self) -> &mut [Table] {
        self.map.tables_mut()
    }

    fn edition(&self) -> usize {
        self.map.terrain_count()
    }

    fn with_events(&self, take: &mut dyn FnMut(&mut EventQueue)) {
        take(&mut self.map.lock_events());
    }

    fn begin_frame(&self) {
        self.next_frame();
    }

    fn reload(&mut self, reload: &mut Reload<'_>) -> Result<()> {
        self.map.reload(reload)?;
        self.profiles.drop_charges_for_gaps(&self.map);
        Ok(())
    }

    fn renumbers(&self, slot: u32) -> bool {
        self.map.renumbers(slot)
    }

    fn renumbered_row(&self, id: u32, is_saved: bool) -> u32 {
        self.map.renumbered_row(id, is_saved)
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
