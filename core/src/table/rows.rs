use std::ops::Range;

use foldhash::HashMap;

use crate::base::Result;
use crate::base::tracked::{Follower, Image, Tracked};
use crate::{error, refuse};

/// The most rows that a table holds at once.
pub const MOST_ROWS: usize = 1 << 25;

const ABSENT: u32 = u32::MAX;

/// Reads the log of the ids, to keep the id-to-index map right through a rollback.
const OWN_FOLLOWER: Follower = Follower(0);

/// The rows of a bulk call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// Their ids, or nothing for every row in storage order.
    pub ids: Option<&'a [u32]>,
    /// Skips an id that names no row, which then reads as zero. Without it, such an id fails the call.
    pub skip_gone: bool,
}

impl<'a> Selection<'a> {
    /// Rows that must all be there.
    pub fn of(ids: Option<&'a [u32]>) -> Self {
        Self { ids, skip_gone: false }
    }
}

/// The ids of a table's rows in storage order, and the map from id to index.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    ids: Tracked<u32>,
    last_id: u32,
    // A direct id-to-index array for low ids only. Ids are never reused, so an array for all would grow without bound.
    near: Vec<u32>,
    far: HashMap<u32, u32>,
}

impl Rows {
    pub fn ids(&self) -> &Tracked<u32> {
        &self.ids
    }

    /// How many ids a selection has, or a refusal if one must name a row and does not.
    pub fn count(&self, rows: Selection<'_>) -> Result<usize> {
        let Some(ids) = rows.ids else { return Ok(self.ids.len()) };
        let checked = if rows.skip_gone { &[] } else { ids };
        checked.iter().try_for_each(|&id| self.require(id).map(drop)).map(|()| ids.len())
    }

    /// The index of each row of a selection that is there.
    pub fn indexes(&self, rows: Selection<'_>) -> impl Iterator<Item = usize> {
        let all = 0..if rows.ids.is_none() { self.ids.len() } else { 0 };
        all.chain(rows.ids.unwrap_or_default().iter().filter_map(|&id| self.index_of(id)))
    }

    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    /// Whether the ids run 1, 2, 3 and so on, as they do until a row is removed.
    pub fn are_numbered_in_turn(&self) -> bool {
        self.ids.iter().zip(1..).fold(0, |differences, (id, wanted)| differences | (id ^ wanted)) == 0
    }

    pub fn direct_index(&self) -> Option<&[u32]> {
        self.far.is_empty().then_some(&self.near)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.ids.copy_bytes(bytemuck::cast_slice(&other.ids));
        self.near.clone_from(&other.near);
        self.far.clone_from(&other.far);
        self.last_id = other.last_id;
    }

    #[inline(always)]
    pub fn index_of(&self, id: u32) -> Option<usize> {
        match self.near.get(id as usize) {
            Some(&index) if index != ABSENT => Some(index as usize),
            _ if self.far.is_empty() => None,
            _ => self.far_index_of(id),
        }
    }

    #[inline(never)]
    fn far_index_of(&self, id: u32) -> Option<usize> {
        self.far.get(&id).map(|&index| index as usize)
    }

    #[inline]
    pub fn require(&self, id: u32) -> Result<usize> {
        self.index_of(id).ok_or_else(|| error!(NotFound, "there is no row {id}"))
    }

    pub fn add(&mut self, count: usize) -> Result<Range<u32>> {
        if count > MOST_ROWS - self.ids.len() {
            refuse!(LimitExceeded, "a table holds at most {MOST_ROWS} rows");
        }
        let Some(end) = self.last_id.checked_add(count as u32 + 1) else {
            refuse!(LimitExceeded, "a table gives out at most {} row ids, which are never reused", u32::MAX - 1);
        };
        let added = self.last_id + 1..end;
        added.clone().for_each(|id| self.push(id));
        self.last_id = end - 1;
        Ok(added)
    }

    /// Refuses unless every id names a row, and none stands twice.
    pub fn check_distinct(&mut self, ids: &[u32]) -> Result<()> {
        // Rows are marked by a zero in place of their id, so the check needs no memory.
        let marked = ids
            .iter()
            .take_while(|&&id| {
                self.index_of(id).is_some_and(|index| std::mem::take(&mut self.ids.unlogged()[index]) != 0)
            })
            .count();
        for &id in &ids[..marked] {
            let index = self.require(id)?;
            self.ids.unlogged()[index] = id;
        }
        match ids.get(marked) {
            None => Ok(()),
            Some(&id) => self.require(id).and_then(|_| refuse!(InvalidArgument, "row {id} is listed twice")),
        }
    }

    /// The last row takes the place of the one at `index`.
    pub fn swap_remove(&mut self, index: usize) {
        let id = self.ids.swap_remove(index);
        self.unlist(id);
        if let Some(moved) = self.ids.get(index) {
            *self.far.get_mut(moved).unwrap_or_else(|| &mut self.near[*moved as usize]) = index as u32;
        }
    }

    /// Takes other rows. Ids given out later lie above `last_id` and above all of these.
    pub fn replace(&mut self, ids: impl ExactSizeIterator<Item = u32>, last_id: u32) -> Result<()> {
        if ids.len() > MOST_ROWS {
            refuse!(LimitExceeded, "a table holds at most {MOST_ROWS} rows");
        }
        self.ids.copy_bytes(&[]);
        self.far.clear();
        self.near.clear();
        self.near.resize(ids.len() * 2, ABSENT);
        self.last_id = last_id;
        for id in ids {
            if id == 0 || self.index_of(id).is_some() {
                refuse!(InvalidArgument, "row id {id} is zero or given twice");
            }
            self.push(id);
            self.last_id = self.last_id.max(id);
        }
        Ok(())
    }

    /// Restores the rows of a snapshot, in time proportional to the rows that differ.
    pub fn restore(&mut self, image: &Image, last_id: u32) {
        self.last_id = last_id;
        if self.ids.is(image) {
            return;
        }
        let mut ids = std::mem::take(&mut self.ids);
        ids.edits(OWN_FOLLOWER, |_, _| {});
        ids.restore(image);
        let followed = ids.edits(OWN_FOLLOWER, |index, before| {
            if self.index_of(before) == Some(index) {
                self.unlist(before);
            }
            ids.get(index).into_iter().for_each(|&id| self.list(id, index));
        });
        if !followed {
            self.far.clear();
            self.near.fill(ABSENT);
            ids.iter().enumerate().for_each(|(index, &id)| self.list(id, index));
        }
        ids.unfollow(OWN_FOLLOWER);
        self.ids = ids;
    }

    /// Resets the last id given out to an earlier value, keeping the rows.
    pub fn rewind(&mut self, last_id: u32) {
        if last_id < self.last_id {
            self.last_id = self.ids.iter().copied().fold(last_id, u32::max);
        } else {
            self.last_id = last_id;
        }
    }

    fn push(&mut self, id: u32) {
        self.list(id, self.ids.len());
        self.ids.push(id);
    }

    /// Records a row's index under its id.
    fn list(&mut self, id: u32, index: usize) {
        let slot = id as usize;
        if slot >= self.near.len() && slot <= index * 4 + 4096 {
            self.near.resize(slot + 1, ABSENT);
        }
        match self.near.get_mut(slot) {
            Some(near) if self.far.is_empty() || !self.far.contains_key(&id) => *near = index as u32,
            _ => drop(self.far.insert(id, index as u32)),
        }
    }

    fn unlist(&mut self, id: u32) {
        if self.far.remove(&id).is_none() {
            self.near[id as usize] = ABSENT;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_run_out_at_their_limit() {
        let mut rows = Rows::default();
        rows.rewind(u32::MAX - 2);
        assert!(rows.add(2).unwrap_err().message().contains("4294967294"));
        assert_eq!(rows.add(1).unwrap(), u32::MAX - 1..u32::MAX);
        assert!(rows.add(1).is_err());
    }
}
