//! Referential integrity: ids are checked when they are written, and never dangle.

use std::cell::RefCell;
use std::collections::BinaryHeap;

use super::parts::{Beings, Parts};
use super::shared::Writing;
use crate::base::codec::Losses;
use crate::base::{BeingId, Result, names};
use crate::refuse;
use crate::table::column::Column;
use crate::table::host::{Scratch, View, blocks};
use crate::table::{ColumnId, ColumnSpec, ColumnType, ItemType, Part, Selection, Table, Target};

thread_local! {
    // Kept between calls, so that repeated calls do not allocate.
    static WORK: RefCell<Removal> = const { RefCell::new(Removal { queued: BinaryHeap::new(), ids: Vec::new(), found: Vec::new() }) };
}

struct Removal {
    /// The rows that a cascade will remove, each as its part's rank by name and its id.
    queued: BinaryHeap<(usize, u32)>,
    /// The rows that have just been removed from one table, ascending.
    ids: Vec<u32>,
    found: Vec<u32>,
}

impl Writing<'_> {
    /// Refuses an id for a column of the locked part that names no row or being.
    pub fn check_ids(&self, column: &str, item: &ItemType, mut ids: impl Iterator<Item = i64>) -> Result<()> {
        if item.scalar != ColumnType::Link {
            return self.parts.check_being_ids(column, item, ids);
        }
        let target = self.parts.target(self.index, item).map(|(part, slot)| self.parts.part_at(part).table(slot));
        match ids.find(|&id| id != 0 && target.and_then(|table| table.index_of(id as u32)).is_none()) {
            Some(id) => refuse!(NotFound, "column `{column}` holds {item}, and there is no row {id} to link to"),
            None => Ok(()),
        }
    }

    /// Refuses to copy a column into one of the locked part if it holds an id that would be refused there.
    pub(in crate::table) fn check_copy(
        &self,
        slot: u32,
        target: ColumnId,
        source: View<'_>,
        column: ColumnId,
    ) -> Result<()> {
        let table = self.part().table(slot);
        let (spec, copied) = (table.column_spec(target)?, source.table().column(column)?);
        if !matches!(spec.column_type, ColumnType::Link | ColumnType::Being) || !copied.spec.column_type.is_reference()
        {
            return Ok(());
        }
        let mut scratch = Scratch::default();
        blocks(source.table().ids().len()).try_for_each(|block| {
            let ids = source.lanes(&copied.cells, block, &mut scratch).iter().copied();
            self.check_ids(table.name_of(target), &spec.item, ids)
        })
    }
}

impl Parts {
    /// Refuses a column that this store cannot check or save.
    pub(in crate::table) fn check_column(&self, name: &str, spec: &ColumnSpec) -> Result<()> {
        if matches!(self.beings, Beings::Refused) && spec.holds(ColumnType::Being) {
            refuse!(
                WrongState,
                "column `{name}` holds beings, which a save keeps by name; create the world with its knowledge"
            );
        }
        let first = spec.first.as_chunks().0.iter().map(|&lane| i64::from_le_bytes(lane));
        let mut lane_types = spec.lane_types().enumerate();
        lane_types
            .try_for_each(|(at, item)| self.check_being_ids(name, item, first.clone().skip(at).step_by(spec.stride())))
    }

    /// Refuses to adopt a part that holds a being which this store would have rejected.
    pub(super) fn check_beings(&self, part: &dyn Part) -> Result<()> {
        for table in part.tables().iter().filter(|table| table.has_beings()) {
            for (id, name, spec) in table.specs() {
                self.check_column(name, spec)?;
                for (at, item) in spec.lane_types().enumerate().filter(|(_, item)| item.scalar == ColumnType::Being) {
                    let mut checked = Ok(());
                    table.scan_ids(id, [at == 0, at == 1], |being| {
                        if checked.is_ok() {
                            checked = self.check_being_ids(name, item, [being.into()].into_iter());
                        }
                        false
                    });
                    checked?;
                }
            }
        }
        Ok(())
    }

    fn check_being_ids(&self, column: &str, item: &ItemType, ids: impl Iterator<Item = i64>) -> Result<()> {
        let (ColumnType::Being, Beings::Known(knowledge)) = (item.scalar, &self.beings) else { return Ok(()) };
        let concept = match &item.target {
            Target::Concept(name) => Some((knowledge.require_concept(name)?, name)),
            _ => None,
        };
        for being in ids.filter(|&id| id != 0).map(|id| BeingId(id as u32)) {
            if being.0 > knowledge.being_count() {
                refuse!(NotFound, "column `{column}` holds beings, and the knowledge has no being {}", being.0);
            } else if let Some((_, concept)) = concept.filter(|&(concept, _)| !knowledge.is_member(being, concept)) {
                let name = knowledge.being_name(being).unwrap_or_default();
                refuse!(
                    WrongType,
                    "column `{column}` holds beings of the concept `{concept}`, and `{name}` is not one"
                );
            }
        }
        Ok(())
    }

    /// The index of the part and the slot of the table that links in the part at `from` point into, if it is there.
    fn target(&self, from: usize, item: &ItemType) -> Option<(usize, u32)> {
        let Target::Table { part, slot } = &item.target else { return None };
        let index = if part.is_empty() { from } else { self.find(part)? };
        ((*slot as usize) < self.part_at(index).tables().len()).then_some((index, *slot))
    }

    pub(super) fn remove_rows(&mut self, part: usize, rows: Selection<'_>) -> Result<()> {
        WORK.with_borrow_mut(|work| {
            self.part_at(part).table(0).select_for_removal(rows, &mut work.ids);
            self.part_mut(part).drop_rows(&work.ids)?;
            work.queued.clear();
            self.unlink(part, work);
            self.cascade(work);
            Ok(())
        })
    }

    /// Clears the links to rows that the part itself has removed.
    pub(crate) fn cut_links(&mut self, part: usize, ids: impl Iterator<Item = u32>) {
        WORK.with_borrow_mut(|work| {
            work.ids.clear();
            work.ids.extend(ids);
            work.queued.clear();
            self.unlink(part, work);
            self.cascade(work);
        });
    }

    /// Clears the links to the removed rows in `work.ids`, and queues the rows that cascade.
    fn unlink(&mut self, removed_from: usize, Removal { queued, ids, found }: &mut Removal) {
        ids.sort_unstable();
        self.for_each_link_column(|parts, rank, slot, id| {
            let (index, name) = (parts.by_name[rank], &parts.entry(removed_from).name);
            let (part, table) = (parts.part_at(index), parts.part_at(index).table(slot));
            let column = &table.columns[id.0 as usize - 1];
            let lanes = column.lanes_where(|item| match &item.target {
                Target::Table { part, slot: 0 } if part.is_empty() => index == removed_from,
                Target::Table { part, slot: 0 } => names::same(part, name),
                _ => false,
            });
            found.clear();
            if lanes.contains(&true) {
                table.find_referrers(id, lanes, ids, found);
            }
            if column.spec.cascade && part.can_drop_rows() {
                queued.extend(found.iter().map(|&row| (rank, row)));
            } else if !found.is_empty() {
                found.sort_unstable();
                found.dedup();
                parts.part_mut(index).table_mut(slot).cut_ids(id, lanes, found, |id| ids.binary_search(&id).is_ok());
            }
        });
    }

    /// Removes the queued rows, and those that they cascade to. The order decides where rows are stored, and so the
    /// hash: the last part by name goes first, and its rows by ascending id.
    fn cascade(&mut self, work: &mut Removal) {
        while let Some(&(rank, _)) = work.queued.peek() {
            let part = self.by_name[rank];
            work.ids.clear();
            while work.queued.peek().is_some_and(|queued| queued.0 == rank) {
                work.ids.extend(work.queued.pop().map(|queued| queued.1));
            }
            work.ids.sort_unstable();
            work.ids.dedup();
            self.part_mut(part).drop_rows(&work.ids).expect("doomed rows are there until their part's turn");
            self.unlink(part, work);
        }
    }

    /// Treats every link to a row that is not there as if that row had just been removed, and lists those columns.
    pub(super) fn mend_links(&mut self, losses: &mut Losses) {
        self.mend_saved_links(losses, |_, _| false);
    }

    /// Like [`mend_links`](Self::mend_links). A column for which `is_new` holds was filled by the set-up rather than
    /// the file, so its dangling links are no loss and do not cascade.
    pub(super) fn mend_saved_links(&mut self, losses: &mut Losses, is_new: impl Fn(usize, &Column) -> bool) {
        let mut work = Removal { queued: BinaryHeap::new(), ids: Vec::new(), found: Vec::new() };
        self.for_each_link_column(|parts, rank, slot, id| {
            let index = parts.by_name[rank];
            for at in 0..2 {
                let (part, lanes) = (parts.part_at(index), [at == 0, at == 1]);
                let (table, spec) = (part.table(slot), &part.table(slot).columns[id.0 as usize - 1].spec);
                let Some(item) = spec.lane_types().nth(at).filter(|item| item.scalar == ColumnType::Link) else {
                    continue;
                };
                let target = parts.target(index, item).map(|(part, slot)| parts.part_at(part).table(slot));
                let mut gone = Vec::new();
                let rows = table.scan_ids(id, lanes, |id| {
                    let is_gone = target.and_then(|table| table.index_of(id)).is_none();
                    gone.extend(is_gone.then_some(id));
                    is_gone
                });
                // A table that is missing altogether is reported separately, or has yet to be adopted.
                let is_saved = !is_new(index, &table.columns[id.0 as usize - 1]);
                if target.is_some() && is_saved && !rows.is_empty() {
                    let (column, part) = (table.name_of(id), &parts.entry(index).name);
                    losses.0.push(format!("what {} of the rows link to by column `{column}` in `{part}`", rows.len()));
                }
                if spec.cascade && is_saved && part.can_drop_rows() {
                    work.queued.extend(rows.iter().map(|&row| (rank, row)));
                } else if !rows.is_empty() {
                    gone.sort_unstable();
                    parts
                        .part_mut(index)
                        .table_mut(slot)
                        .cut_ids(id, lanes, &rows, |id| gone.binary_search(&id).is_ok());
                }
            }
        });
        self.cascade(&mut work);
    }

    /// Takes out of each column the beings that have left its concept, and lists them. Those in a column that `is_new`,
    /// by its part's index and its own flag, come from the set-up and are no loss.
    pub(crate) fn drop_non_members(&mut self, losses: &mut Losses, is_new: impl Fn(usize, bool) -> bool) {
        let Some(knowledge) = self.knowledge().cloned() else { return };
        for index in self.by_name.clone() {
            for slot in 0..self.part_at(index).tables().len() as u32 {
                let table = self.part_at(index).table(slot);
                let beings = table.non_members(&knowledge);
                for &(id, _, being) in &beings {
                    let (column, part) = (table.name_of(id), &self.entry(index).name);
                    if !column.starts_with('$') && !is_new(index, table.columns[id.0 as usize - 1].is_new) {
                        let being = knowledge.being_name(being).unwrap_or_default();
                        losses.0.push(format!(
                            "being `{being}` in column `{column}` in `{part}`, since it lacks that column's concept"
                        ));
                    }
                }
                if !beings.is_empty() {
                    self.part_mut(index).table_mut(slot).drop_beings(&beings);
                }
            }
        }
    }

    /// Visits each column that holds links, with its part's rank by name and its table's slot.
    fn for_each_link_column(&mut self, mut visit: impl FnMut(&mut Self, usize, u32, ColumnId)) {
        for rank in 0..self.by_name.len() {
            let index = self.by_name[rank];
            for slot in 0..self.part_at(index).tables().len() as u32 {
                let linking = |table: &Table, at: usize| table.linking.get(at).copied();
                let mut at = 0;
                while let Some(id) = linking(self.part_at(index).table(slot), at) {
                    visit(self, rank, slot, id);
                    at += 1;
                }
            }
        }
    }
}
