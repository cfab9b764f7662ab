//! Which id each country or terrain gets when a save and the game number them differently.

/// The country or terrain that gets one id: its index in the save, and in the running game.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub saved: Option<usize>,
    pub present: Option<usize>,
}

/// Which side keeps its ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::map) enum Keep {
    /// The game. What only the save has gets the next ids.
    Present,
    /// The save. What only the game has gets the next ids.
    Saved,
    /// The save, and what only the game has is dropped, as in a rollback.
    OnlySaved,
}

/// The ids after a load. In every direction, 0 stays 0.
#[derive(Debug)]
pub(crate) struct Numbering {
    /// By id minus one.
    pub(super) slots: Vec<Slot>,
    of_saved: Vec<u32>,
    of_present: Vec<u32>,
}

impl Numbering {
    /// `matches` has, for each saved one, its index among the game's `present`. A saved one with no match is
    /// dropped, unless `keeps_unmatched`.
    pub(super) fn new(matches: &[Option<usize>], present: usize, keep: Keep, keeps_unmatched: bool) -> Self {
        let mut ours: Vec<_> = (0..present).map(|at| Slot { saved: None, present: Some(at) }).collect();
        let theirs = matches.iter().enumerate().map(|(at, &present)| Slot { saved: Some(at), present });
        theirs.clone().for_each(|slot| slot.present.into_iter().for_each(|at| ours[at] = slot));
        let slots: Vec<_> = match keep {
            Keep::Present => {
                ours.into_iter().chain(theirs.filter(|slot| keeps_unmatched && slot.present.is_none())).collect()
            }
            Keep::Saved => theirs.chain(ours.into_iter().filter(|slot| slot.saved.is_none())).collect(),
            Keep::OnlySaved => theirs.collect(),
        };
        let (mut of_saved, mut of_present) = (vec![0; matches.len() + 1], vec![0; present + 1]);
        for (slot, id) in slots.iter().zip(1..) {
            slot.saved
                .filter(|_| keeps_unmatched || slot.present.is_some())
                .into_iter()
                .for_each(|at| of_saved[at + 1] = id);
            slot.present.into_iter().for_each(|at| of_present[at + 1] = id);
        }
        Self { slots, of_saved, of_present }
    }

    /// The id of what the save calls `id`: 0 if it is gone, and `None` if the save has no such id.
    pub fn of_saved(&self, id: u32) -> Option<u32> {
        self.of_saved.get(id as usize).copied()
    }

    /// The id of what the game called `id` before the load.
    pub fn of_present(&self, id: u32) -> u32 {
        self.of_present.get(id as usize).copied().unwrap_or_default()
    }

    /// Whether the save lacks what has `id` after the load.
    pub fn is_new(&self, id: u32) -> bool {
        id.checked_sub(1).is_some_and(|index| self.slots[index as usize].saved.is_none())
    }

    /// Whether the save and the game have the same ones under the same ids.
    pub fn changes_nothing(&self) -> bool {
        self.of_saved == self.of_present && self.moved().next().is_none()
    }

    /// The highest id.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The ids, after the load, of those that only the save has.
    pub fn only_saved(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().zip(1..).filter(|(slot, _)| slot.present.is_none()).map(|(_, id)| id)
    }

    /// The ids, after the load, of those that the game numbered otherwise.
    pub fn moved(&self) -> impl Iterator<Item = u32> {
        self.of_present.iter().zip(0..).filter(|&(&now, before)| now != before).map(|(&now, _)| now)
    }
}
