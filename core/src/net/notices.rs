//! What a match tells the game.

use std::collections::VecDeque;

use super::limits::{LONGEST_TEXT, MOST_NOTICES};

/// What a notice is about. The numbers are those of the C ABI and of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NoticeKind {
    /// This guest has loaded the host's game, at first or after the host has loaded another.
    Joined = 1,
    /// The match is over for this peer, and the text says why.
    Ended = 2,
    /// Another player is in the game. The host also hears of watchers, as player 0.
    PlayerJoined = 3,
    /// One has gone, and the text says why.
    PlayerLeft = 4,
    /// The host has closed a connection that never got into the game, and the text says why.
    Refused = 5,
    /// The game is slowing for a player.
    Lagging = 6,
    /// That player has caught up.
    CaughtUp = 7,
    /// A guest's game differed from the host's and has been replaced by it. The text says where.
    Desync = 8,
}

/// Something that happened in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// What it is about.
    pub kind: NoticeKind,
    /// The player that it is about, or 0.
    pub player: u32,
    /// On the host, that player's connection.
    pub connection: u64,
    /// The tick of a desync, or else the last confirmed one.
    pub tick: u64,
    /// A reason or a report, on one line, or nothing.
    pub text: String,
}

#[derive(Default)]
pub(super) struct Notices(VecDeque<Notice>);

impl Notices {
    pub fn push(&mut self, kind: NoticeKind, player: u32, connection: u64, tick: u64, text: &str) {
        if self.0.len() == MOST_NOTICES {
            self.0.pop_front();
        }
        self.0.push_back(Notice { kind, player, connection, tick, text: one_line(text) });
    }

    pub fn first(&self) -> Option<&Notice> {
        self.0.front()
    }

    pub fn take(&mut self) -> Option<Notice> {
        self.0.pop_front()
    }
}

/// Sanitises a text that may come from a peer, for a log.
pub(super) fn one_line(text: &str) -> String {
    cut(text, LONGEST_TEXT).replace(char::is_control, " ")
}

pub(super) fn cut(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}
