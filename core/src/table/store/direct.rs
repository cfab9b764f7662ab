//! The store as the rules engine uses it: one lock for a whole stage of a tick.

use std::sync::Arc;

use super::{Parts, Store, loans};
use crate::base::Result;
use crate::base::codec::{Losses, StateWriter};
use crate::table::Part;

impl Store {
    /// Locks the parts to change any of them. It first waits for the loans of the one that `may_be_lent`.
    pub(crate) fn with_parts<R>(
        &self,
        may_be_lent: Option<usize>,
        work: impl FnOnce(&mut Parts) -> Result<R>,
    ) -> Result<R> {
        let mut parts = self.0.parts.write();
        if may_be_lent
            .and_then(|index| parts.entries[index].as_ref())
            .is_some_and(|entry| Arc::strong_count(&entry.part) > 1)
        {
            drop(parts);
            let _turn = self.0.loans.wait(loans::PATIENCE_OF_A_WRITE);
            parts = self.0.parts.write();
        }
        work(&mut parts)
    }
}

impl Parts {
    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.find(name)
    }

    /// A number that grows whenever a part may have changed.
    pub(crate) fn writes(&self) -> u64 {
        self.writes
    }

    /// What [`writes`](Self::writes) was when a part was last taken to be changed.
    pub(crate) fn last_write(&self, index: usize) -> u64 {
        self.entries[index].as_ref().map_or(self.writes, |entry| entry.last_write)
    }

    /// Shares a part for reading while others are changed. Drop it before changing that part.
    pub(crate) fn hold(&self, index: usize) -> Arc<dyn Part> {
        Arc::clone(&self.entry(index).part)
    }

    pub(crate) fn link_columns(&self) -> usize {
        self.iter().flat_map(|(_, part)| part.tables()).map(|table| table.linking.len()).sum()
    }

    /// Gives other ids to the links into a part's first table.
    pub(crate) fn renumber_links(&mut self, target: &str, new_id: impl Fn(u32) -> u32) {
        for index in self.by_name.clone() {
            let own = self.entry(index).name.clone();
            self.part_mut(index).tables_mut().iter_mut().for_each(|table| table.renumber_links(&own, target, &new_id));
        }
    }

    /// Renames a part, and has `change` change it and then its baseline.
    pub(crate) fn reshape(
        &mut self,
        name: &str,
        new_name: &str,
        mut change: impl FnMut(&mut dyn Part) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = self.find(name) else { return Ok(()) };
        if self.find(new_name).is_some_and(|other| other != index) {
            crate::refuse!(AlreadyExists, "the world has a part `{new_name}` already");
        }
        let baseline = self.entry(index).baseline.clone().map(|baseline| (baseline, self.part_at(index).duplicate()));
        change(self.part_mut(index))?;
        if let Some((baseline, mut copy)) = baseline {
            let part = Arc::get_mut(&mut copy).expect("nobody else has a new copy");
            part.read_state(baseline.reader(), &mut Losses::default())?;
            change(part)?;
            self.entry_mut(index).baseline = Some(Arc::new(StateWriter::lone_snapshot(|out| part.write_state(out))));
        }
        self.by_name.retain(|&other| other != index);
        self.entry_mut(index).name = new_name.into();
        self.list(index);
        Ok(())
    }
}
