//! How a match begins.

use super::limits::{LONGEST_INPUT_DELAY, LONGEST_VERSION, MOST_PLAYERS, MOST_WATCHERS};
use crate::base::Result;
use crate::refuse;

/// The longest timeout and lag, in milliseconds.
const LONGEST_WAIT: u32 = 600_000;

/// How a peer hosts or joins. A guest ignores those that are the host's to choose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchOptions {
    /// The version of the game's own code. Peers with different ones are refused.
    pub version: String,
    /// Whether this peer has no player: a watcher, or a host that only serves.
    pub watch: bool,
    /// The player to be, or 0 for any that is free.
    pub player: u32,
    /// A guest's ticket from an earlier connection, or 0.
    pub ticket: u64,
    /// Whether a predicted event comes again, once it is confirmed or cancelled.
    pub report_outcomes: bool,
    /// The milliseconds of silence after which a peer counts as gone.
    pub timeout: u32,
    /// The host's: whether guests run ahead and correct themselves.
    pub rollback: bool,
    /// The host's: the least ticks that every peer's commands wait.
    pub input_delay: u32,
    /// The host's: the most players, its own included.
    pub max_players: u32,
    /// The host's: the most watchers.
    pub max_watchers: u32,
    /// The host's: how many milliseconds a player may fall behind before the game stands still.
    pub max_lag: u32,
    /// The host's: whether it alone sets the speed and the pause.
    pub host_sets_pace: bool,
}

impl Default for MatchOptions {
    fn default() -> Self {
        Self {
            version: String::new(),
            watch: false,
            player: 0,
            ticket: 0,
            report_outcomes: false,
            timeout: 10_000,
            rollback: false,
            input_delay: 0,
            max_players: 8,
            max_watchers: 8,
            max_lag: 1000,
            host_sets_pace: false,
        }
    }
}

impl MatchOptions {
    pub(super) fn check(&self) -> Result<()> {
        for (name, value, most) in [
            ("version's length", self.version.len(), LONGEST_VERSION as u32),
            ("player", self.player as usize, MOST_PLAYERS),
            ("timeout", self.timeout as usize, LONGEST_WAIT),
            ("input_delay", self.input_delay as usize, LONGEST_INPUT_DELAY),
            ("max_players", self.max_players as usize, MOST_PLAYERS),
            ("max_watchers", self.max_watchers as usize, MOST_WATCHERS),
            ("max_lag", self.max_lag as usize, LONGEST_WAIT),
        ] {
            if value > most as usize {
                refuse!(LimitExceeded, "a match's {name} is {value}, and the limit is {most}");
            }
        }
        if self.timeout < 500 || self.max_lag < 250 {
            refuse!(InvalidArgument, "a match's timeout is at least 500 milliseconds, and its max_lag at least 250");
        } else if self.max_players == 0 {
            refuse!(InvalidArgument, "a match needs room for at least 1 player");
        } else if self.watch && self.player != 0 {
            refuse!(InvalidArgument, "a peer that watches cannot be player {}", self.player);
        }
        Ok(())
    }
}
