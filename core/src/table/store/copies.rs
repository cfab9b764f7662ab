//! Writable copies of a store, for forks.

use std::sync::Arc;

use super::Store;
use super::parts::{Entry, Parts};
use super::shared::Handle;
use crate::table::{Part, Table};

/// The parts that a store had at some moment.
pub(crate) struct PartHandles(Vec<Handle>);

impl Store {
    /// A copy of every part, at the same index.
    pub(crate) fn duplicate(&self) -> Self {
        self.with_new_handles(|part| part.duplicate())
    }

    /// The same parts in a new store, for one that is about to be dropped. Their old handles end with that.
    pub(crate) fn salvage(&self) -> Self {
        self.with_new_handles(Arc::clone)
    }

    pub(crate) fn handles(&self) -> PartHandles {
        let parts = self.read();
        PartHandles(parts.by_name.iter().filter_map(|&index| parts.entry(index).handle.clone()).collect())
    }

    /// Whether a snapshot of this store is all that a copy lacks, given the parts that the copy was made of.
    pub(crate) fn can_update(&self, copy: &Self, originals: &PartHandles) -> bool {
        let (own, copy) = (self.read(), copy.read());
        let form = |part: &dyn Part| (part.tables().iter().map(Table::column_count).sum::<usize>(), part.edition());
        let is_same = |(&index, original): (&usize, &Handle)| {
            own.entry(index).handle.as_ref().map(Handle::identity) == Some(original.identity())
                && form(own.part_at(index)) == form(copy.part_at(index))
        };
        own.knowledge().map(Arc::as_ptr) == copy.knowledge().map(Arc::as_ptr)
            && own.by_name == copy.by_name
            && own.by_name.len() == originals.0.len()
            && own.by_name.iter().zip(&originals.0).all(is_same)
    }

    fn with_new_handles(&self, copy: impl Fn(&Arc<dyn Part>) -> Arc<dyn Part>) -> Self {
        let (own, store) = (self.read(), Self::new(None));
        let mut entries = vec![None; own.entries.len()];
        for &index in &own.by_name {
            let (entry, handle) = (own.entry(index), Some(Handle::adopted(&store.0, index)));
            entries[index] = Some(Entry { part: copy(&entry.part), handle, ..entry.clone() });
        }
        let (by_name, beings) = (own.by_name.clone(), own.beings.clone());
        *store.0.parts.write() = Parts { entries, by_name, beings, read_only: false, writes: own.writes + 1, tag: 0 };
        store
    }
}
