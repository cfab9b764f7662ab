//! Keeps links valid through a load that renumbers rows, as it may a map's countries.

use super::parts::Parts;
use crate::base::names;
use crate::table::{ColumnType, ItemType, Target};

/// A flag bit on links that the game wrote, to tell them from those that the file loads. Renumbered tables have low
/// ids.
const FROM_THE_GAME: u32 = 1 << 31;

impl Parts {
    /// Flags the existing links into tables that may be renumbered. Call it before a file is read.
    pub(super) fn mark_links(&mut self) {
        self.translate_links(|_, _, id| id | FROM_THE_GAME);
    }

    /// Renumbers the links after a file has been read. `is_new` marks, by index, the parts that the file lacked.
    pub(super) fn follow_renumbering(&mut self, is_new: &[bool]) {
        self.translate_links(|parts, target, id| match (id & !FROM_THE_GAME, id & FROM_THE_GAME == 0) {
            (id, _) if is_new[target] => id,
            (id, is_saved) => parts.part_at(target).renumbered_row(id, is_saved),
        });
    }

    fn translate_links(&mut self, new_id: impl Fn(&Self, usize, u32) -> u32) {
        let slots = |index: usize| (0..self.part_at(index).tables().len() as u32).map(move |slot| (index, slot));
        let tables: Vec<_> = self.by_name.iter().copied().flat_map(slots).collect();
        let targets = tables.iter().copied().filter(|&(index, slot)| self.part_at(index).renumbers(slot));
        for (target, target_slot) in targets.collect::<Vec<_>>() {
            let target_name = self.entry(target).name.clone();
            // Each row has an id from 1 to the number of rows, in the file and in the game.
            let highest = self.part_at(target).table(target_slot).ids().len() as u32;
            let [saved, own] =
                [0, FROM_THE_GAME].map(|mark| Vec::from_iter((0..=highest).map(|id| new_id(self, target, id | mark))));
            for &(index, slot) in &tables {
                let points_there = |item: &ItemType| match &item.target {
                    Target::Table { part, slot } if item.scalar == ColumnType::Link && *slot == target_slot => {
                        if part.is_empty() { index == target } else { names::same(part, &target_name) }
                    }
                    _ => false,
                };
                if !self.part_at(index).table(slot).linking.is_empty() {
                    self.part_mut(index).table_mut(slot).translate_ids(points_there, |id| {
                        let ids = if id & FROM_THE_GAME == 0 { &saved } else { &own };
                        ids.get((id & !FROM_THE_GAME) as usize).copied().unwrap_or(id)
                    });
                }
            }
        }
    }
}
