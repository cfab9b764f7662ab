//! Tracks who is in the match, and keeps the world's players in line with that.

use crate::runtime::World;
use crate::runtime::driver::Order;

/// A set of the players of a match.
#[derive(Clone, Copy, Default)]
pub(super) struct Players(u64);

impl Players {
    pub fn set(&mut self, player: u32, is_in: bool) {
        let bit = Self::bit(player);
        self.0 = if is_in { self.0 | bit } else { self.0 & !bit };
    }

    pub fn has(self, player: u32) -> bool {
        self.0 & Self::bit(player) != 0
    }

    pub fn first(self) -> Option<u32> {
        (self.0 != 0).then(|| self.0.trailing_zeros() + 1)
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        (1..=u64::BITS).filter(move |&player| self.has(player))
    }

    /// Player 0 is nobody, and is in no set.
    fn bit(player: u32) -> u64 {
        1u64.checked_shl(player.wrapping_sub(1)).unwrap_or(0)
    }
}

#[derive(Default)]
pub(super) struct Roster {
    pub present: Players,
    /// Those whom the game is slowing for.
    pub lagging: Players,
    /// Those who have ever been present. The match leaves the world's other players alone.
    known: Players,
    /// Those whose presence in the world may be out of date.
    unchecked: Players,
}

impl Roster {
    pub fn set(&mut self, player: u32, is_present: bool) {
        self.present.set(player, is_present);
        self.lagging.set(player, false);
        self.known.set(player, true);
        self.unchecked.set(player, true);
    }

    /// Marks every player for checking, after a load has replaced the world's players.
    pub fn check_all(&mut self) {
        self.unchecked = self.known;
    }

    /// The next join or leave that the world lacks.
    pub fn next_order(&mut self, world: &World) -> Option<Order> {
        loop {
            let player = self.unchecked.first()?;
            self.unchecked.set(player, false);
            match (self.present.has(player), world.state(player).is_ok()) {
                (true, false) => return Some(Order::Join(player)),
                (false, true) => return Some(Order::Leave(player)),
                _ => {}
            }
        }
    }
}
