//! For a column of links, the rows that link to each row.

use super::data::Data;
use crate::rules::program::Program;

/// Up to this many rows, a list is kept in order as it changes. A longer one is put right when it is next read.
const SHORT: usize = 256;

#[derive(Clone, Debug, Default)]
struct Linked {
    ids: Vec<u32>,
    /// How many changes have left `ids` out of order, or with rows that link elsewhere now.
    changes: u32,
}

#[derive(Clone, Debug, Default)]
pub struct LinkIndex {
    /// By the index of the row that is linked to. Those from `targets` on are spare.
    lists: Vec<Linked>,
    targets: usize,
    is_built: bool,
}

impl LinkIndex {
    /// Call [`Data::linked`] first.
    #[inline]
    pub fn rows(&self, target: usize) -> &[u32] {
        &self.lists[target].ids
    }

    pub fn forget(&mut self) {
        self.is_built = false;
    }

    pub fn add_target(&mut self) {
        if self.is_built {
            self.targets += 1;
            self.lists.resize_with(self.lists.len().max(self.targets), Linked::default);
            let list = &mut self.lists[self.targets - 1];
            list.ids.clear();
            list.changes = 0;
        }
    }

    pub fn drop_target(&mut self, index: usize) {
        if self.is_built {
            self.targets -= 1;
            self.lists.swap(index, self.targets);
        }
    }
}

impl Data {
    /// The ids of the rows whose link names the row at an index, ascending.
    #[inline]
    pub fn linked(&mut self, program: &Program, link: usize, target: usize) -> &[u32] {
        if !self.links[link].is_built || self.links[link].lists[target].changes > 0 {
            self.mend_index(program, link, target);
        }
        self.links[link].rows(target)
    }

    #[inline(never)]
    fn mend_index(&mut self, program: &Program, link: usize, target: usize) {
        let (mut index, targets) =
            (std::mem::take(&mut self.links[link]), &self.tables[program.columns[link].ty.table().unwrap_or_default()]);
        if !index.is_built {
            (index.is_built, index.targets) = (true, 0);
            targets.ids().iter().for_each(|_| index.add_target());
            let cells = self.cells(link);
            for (at, &id) in self.table_of(link).ids().iter().enumerate() {
                if let Some(list) = targets.index_of(cells.lane(at) as u32).map(|target| &mut index.lists[target]) {
                    list.changes |= u32::from(list.ids.last().is_some_and(|&last| last > id));
                    list.ids.push(id);
                }
            }
        }
        let (list, id) = (&mut index.lists[target], i64::from(targets.ids()[target]));
        if std::mem::take(&mut list.changes) > 0 {
            list.ids.retain(|&row| self.read(link, row.into()) == id);
            list.ids.sort_unstable();
            list.ids.dedup();
        }
        self.links[link] = index;
    }

    /// Follows a write to a link.
    pub fn relink(&mut self, program: &Program, link: usize, index: usize, before: i64) {
        let (true, Some(targets)) = (self.links[link].is_built, program.columns[link].ty.table()) else { return };
        let (id, after) = (self.table_of(link).ids()[index], self.cells(link).lane(index));
        for (target, is_added) in [(before, false), (after, true)] {
            let Some(target) = self.index_of(targets, target) else { continue };
            let list = &mut self.links[link].lists[target];
            if list.changes == 0 && (list.ids.len() <= SHORT || list.ids.last().is_some_and(|&last| last <= id)) {
                match (list.ids.binary_search(&id), is_added) {
                    (Ok(at), false) => _ = list.ids.remove(at),
                    (Err(at), true) => list.ids.insert(at, id),
                    _ => {}
                }
                continue;
            }
            list.ids.extend(is_added.then_some(id));
            list.changes += 1;
            if list.changes as usize > list.ids.len() / 2 {
                self.mend_index(program, link, target);
            }
        }
    }
}
