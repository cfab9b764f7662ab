//! The game state and the player states: plain bytes for a replicator to read and write whole.

use std::collections::BTreeMap;

use crate::base::codec::{StateReader, StateWriter};
use crate::base::{Error, Result};
use crate::save::{read_packed, write_packed};
use crate::{error, refuse};

/// The most players in one world.
pub const MOST_PLAYERS: usize = 1 << 16;
/// The most bytes in a game state or a player state.
pub const LONGEST_STATE: usize = 1 << 28;

/// Who may change a state. Keel declares it, and a network layer enforces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Authority {
    /// Only the server. A game state starts so.
    Server = 1,
    /// The player that the state belongs to. A player state starts so.
    Owner = 2,
    /// Any client.
    Client = 3,
}

impl Authority {
    /// The authority with that number.
    pub fn from_number(number: u32) -> Result<Self> {
        let known = [Self::Server, Self::Owner, Self::Client].into_iter().find(|&known| known as u32 == number);
        known.ok_or_else(|| error!(InvalidArgument, "{number} is no authority; they are 1 to 3"))
    }
}

/// A game state or a player state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replicated {
    /// The game's own data.
    pub bytes: Vec<u8>,
    /// Who may change it.
    pub authority: Authority,
    /// Rises with every change, a load's and a rollback's too. It is not saved.
    pub revision: u64,
}

/// The states by player, with the game's under 0.
#[derive(Clone, Debug)]
pub(crate) struct States(BTreeMap<u32, Replicated>);

impl Default for States {
    fn default() -> Self {
        Self(BTreeMap::from([(0, Replicated { bytes: Vec::new(), authority: Authority::Server, revision: 0 })]))
    }
}

impl States {
    pub fn get(&self, player: u32) -> Result<&Replicated> {
        self.0.get(&player).ok_or_else(|| absent(player))
    }

    pub fn players(&self) -> impl ExactSizeIterator<Item = u32> {
        self.0.keys().copied().skip(1)
    }

    pub fn add(&mut self, player: u32) -> Result<()> {
        if player == 0 {
            refuse!(InvalidArgument, "players count from 1");
        }
        if self.0.contains_key(&player) {
            refuse!(AlreadyExists, "player {player} has joined already");
        }
        if self.0.len() > MOST_PLAYERS {
            refuse!(LimitExceeded, "a world holds at most {MOST_PLAYERS} players");
        }
        self.0.insert(player, Replicated { bytes: Vec::new(), authority: Authority::Owner, revision: 0 });
        Ok(())
    }

    pub fn remove(&mut self, player: u32) {
        self.0.remove(&player);
    }

    pub fn set(
        &mut self,
        player: u32,
        bytes: &[u8],
        authority: Option<Authority>,
        revision: Option<u64>,
    ) -> Result<()> {
        let state = self.0.get_mut(&player).ok_or_else(|| absent(player))?;
        if bytes.len() > LONGEST_STATE {
            refuse!(LimitExceeded, "a state has {} bytes, and the limit is {LONGEST_STATE}", bytes.len());
        }
        let authority = authority.unwrap_or(state.authority);
        let changed = state.bytes != bytes || state.authority != authority;
        bytes.clone_into(&mut state.bytes);
        state.authority = authority;
        state.revision = revision.unwrap_or(state.revision.saturating_add(changed.into()));
        Ok(())
    }

    pub fn write(&self, out: &mut StateWriter<'_>) {
        out.values_from("player", self.0.keys().copied());
        out.values_from("authority", self.0.values().map(|state| state.authority as u8));
        write_packed(out, self.0.values().map(|state| &*state.bytes));
    }

    pub fn read(&mut self, input: StateReader<'_>) -> Result<()> {
        let players = input.values::<u32>("player")?;
        if players.iter().next() != Some(0) || !players.iter().is_sorted_by(|a, b| a < b) {
            refuse!(Corrupt, "the saved players are out of order");
        }
        let mut kept = players.iter().peekable();
        self.0.retain(|player, _| {
            while kept.next_if(|saved| saved < player).is_some() {}
            kept.peek() == Some(player)
        });
        let authorities = input.exactly::<u8>("authority", players.len())?;
        let mut states = players.iter().zip(authorities.iter()).zip(read_packed(input, players.len())?);
        let read = states.try_for_each(|((player, authority), bytes)| {
            if !self.0.contains_key(&player) {
                self.add(player)?;
            }
            self.set(player, bytes, Some(Authority::from_number(authority.into())?), None)
        });
        read.map_err(|cause| error!(Corrupt, "among the saved players, {cause}"))
    }
}

fn absent(player: u32) -> Error {
    error!(NotFound, "player {player} has not joined")
}
