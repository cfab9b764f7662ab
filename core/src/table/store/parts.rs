//! What a store's lock guards: the parts by name, and how they take a saved state together.

use std::any::Any;
use std::sync::Arc;

use super::SavedParts;
use super::shared::{Handle, Shared};
use crate::base::codec::{Losses, Snapshot, StateWriter};
use crate::base::{Result, names};
use crate::knowledge::Knowledge;
use crate::table::Part;

/// Which beings a store takes.
#[derive(Clone, Default)]
pub(super) enum Beings {
    /// Any id: the part is standalone, and is checked when a world adopts it.
    #[default]
    Unchecked,
    /// None: the world has no knowledge to name them in a save.
    Refused,
    Known(Arc<Knowledge>),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    /// Shared only while it is lent to a cost callback, or while a load is tried.
    pub part: Arc<dyn Part>,
    /// `None` for a standalone part, whose handle owns the store.
    pub handle: Option<Handle>,
    /// The part's state at the end of its set-up, which is what a new game starts with.
    pub baseline: Option<Arc<Snapshot>>,
    /// The store's count of writes when this part was last taken to be changed.
    pub last_write: u64,
}

/// The parts of a store. A part keeps its index for as long as it is there.
#[derive(Default)]
pub struct Parts {
    pub(super) entries: Vec<Option<Entry>>,
    /// The indexes in order of folded name, so that the order of adoption decides nothing.
    pub(super) by_name: Vec<usize>,
    pub(super) beings: Beings,
    /// A view's parts refuse every write.
    pub(super) read_only: bool,
    /// Counts the times that a part was taken to be changed.
    pub(super) writes: u64,
    /// What a binding calls the world.
    pub(in crate::table) tag: u64,
}

impl Parts {
    /// The parts with their names, in the order that is hashed and saved.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &dyn Part)> + Clone {
        self.by_name.iter().map(|&index| (&*self.entry(index).name, self.part_at(index)))
    }

    /// The part of that name.
    pub fn get(&self, name: &str) -> Option<&dyn Part> {
        self.find(name).map(|index| self.part_at(index))
    }

    /// Writes each part as a group.
    pub fn write_state(&self, out: &mut StateWriter<'_>) {
        self.iter().for_each(|(name, part)| out.group(name, |out| part.write_state(out)));
    }

    pub(in crate::table) fn knowledge(&self) -> Option<&Arc<Knowledge>> {
        match &self.beings {
            Beings::Known(knowledge) => Some(knowledge),
            Beings::Unchecked | Beings::Refused => None,
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.iter().copied().find(|&index| names::same(&self.entry(index).name, name))
    }

    #[inline]
    pub(super) fn entry(&self, index: usize) -> &Entry {
        self.entries[index].as_ref().expect("an index is used only while its part is there")
    }

    #[inline]
    pub(super) fn entry_mut(&mut self, index: usize) -> &mut Entry {
        self.writes += 1;
        self.entries[index].as_mut().expect("an index is used only while its part is there")
    }

    #[inline]
    pub(crate) fn part_at(&self, index: usize) -> &dyn Part {
        &*self.entry(index).part
    }

    /// A part to change. If it is still lent out, the borrower keeps the old one and the store continues with a copy.
    #[inline]
    pub(crate) fn part_mut(&mut self, index: usize) -> &mut dyn Part {
        let writes = self.writes + 1;
        let Entry { part, last_write, .. } = self.entry_mut(index);
        *last_write = writes;
        if Arc::strong_count(part) > 1 {
            *part = part.duplicate();
        }
        Arc::get_mut(part).expect("a part is shared only under the store's lock")
    }

    pub(super) fn shared<T: Part>(&self, index: usize) -> Option<Shared<T>> {
        let part: &dyn Any = self.part_at(index);
        self.entry(index).handle.clone().filter(|_| part.is::<T>()).map(Shared::from_handle)
    }

    pub(super) fn insert(&mut self, entry: Entry) -> usize {
        let index = self.entries.iter().position(Option::is_none).unwrap_or(self.entries.len());
        self.entries.resize(self.entries.len().max(index + 1), None);
        self.entries[index] = Some(entry);
        self.list(index);
        index
    }

    /// Inserts a part into the index by name.
    pub(super) fn list(&mut self, index: usize) {
        self.writes += 1;
        let folded = names::fold(&self.entry(index).name);
        let rank = self.by_name.partition_point(|&other| names::fold(&self.entry(other).name) < folded);
        self.by_name.insert(rank, index);
    }

    pub(super) fn remove(&mut self, index: usize) -> Option<Entry> {
        self.writes += 1;
        self.by_name.retain(|&other| other != index);
        self.entries[index].take()
    }

    /// Destroys a part, without updating links into it.
    pub(super) fn release(&mut self, index: usize) {
        if let Some(Entry { part, handle: Some(handle), .. }) = self.remove(index) {
            handle.end_with(part);
        }
    }

    pub(super) fn release_all(&mut self) {
        (0..self.entries.len()).for_each(|index| self.release(index));
    }

    /// A copy-on-write copy of all parts.
    pub(super) fn copy(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            by_name: self.by_name.clone(),
            beings: self.beings.clone(),
            read_only: false,
            writes: self.writes + 1,
            tag: self.tag,
        }
    }

    pub(super) fn is_being_set_up(&self) -> bool {
        self.entries.iter().flatten().any(|entry| entry.baseline.is_none())
    }

    pub(super) fn end_set_up(&mut self) {
        for Entry { part, baseline, .. } in self.entries.iter_mut().flatten() {
            baseline.get_or_insert_with(|| Arc::new(StateWriter::lone_snapshot(|out| part.write_state(out))));
        }
    }

    pub(super) fn restore<'a>(&mut self, saved: impl SavedParts<'a>) -> Result<()> {
        let (mut count, mut restored) = (0, 0);
        for saved in saved {
            let (name, kind, state) = saved?;
            if let Some(index) = self.find_saved(count, name, kind) {
                self.part_mut(index).read_state(state, &mut Losses::default())?;
                restored += 1;
            }
            count += 1;
        }
        if [count, self.by_name.len()] != [restored; 2] {
            self.mend_links(&mut Losses::default());
        }
        Ok(())
    }

    pub(super) fn load<'a>(&mut self, saved: impl SavedParts<'a>, losses: &mut Losses) -> Result<()> {
        for index in self.by_name.clone() {
            if let Some(baseline) = self.entry(index).baseline.clone() {
                self.part_mut(index).read_state(baseline.reader(), &mut Losses::default())?;
            }
        }
        self.end_set_up();
        self.mark_links();
        let mut is_new = vec![true; self.entries.len()];
        for (rank, saved) in saved.enumerate() {
            let (name, kind, state) = saved?;
            let Some(index) = self.find_saved(rank, name, kind) else { continue };
            let mut within = Losses::default();
            let read = self.part_mut(index).read_state(state, &mut within);
            let name = &self.entry(index).name;
            read.map_err(|cause| cause.within(format_args!("the {kind} `{name}`")))?;
            for (all, own) in [(&mut losses.0, within.0), (&mut losses.1, within.1)] {
                all.extend(own.iter().map(|what| format!("{what} in `{name}`")));
            }
            is_new[index] = false;
        }
        for &index in self.by_name.iter().filter(|&&index| is_new[index]) {
            losses.added(self.part_at(index).kind(), &self.entry(index).name);
        }
        self.follow_renumbering(&is_new);
        self.mend_saved_links(losses, |index, column| is_new[index] || column.is_new);
        self.drop_non_members(losses, |index, is_new_column| is_new[index] || is_new_column);
        Ok(())
    }

    /// Finds a saved part by name and kind. It tries the saved `rank` first, which is usually right.
    fn find_saved(&self, rank: usize, name: &str, kind: &str) -> Option<usize> {
        let in_place = self.by_name.get(rank).copied().filter(|&index| self.entry(index).name == name);
        in_place.or_else(|| self.find(name)).filter(|&index| self.part_at(index).kind() == kind)
    }
}
