//! The protocol. On a connection each message follows its length, and ends where its last field does.
//!
//! `Hello` and `Goodbye` keep their form in every version, so that peers of different versions can report the mismatch.

use super::wire::{Wire, messages};
use crate::time::Ratio;

/// Rises with any other change to the messages or their meaning.
pub(super) const PROTOCOL: u32 = 1;

messages! {
    /// A message from a guest.
    enum ToHost {
        /// The first message. `terms` is a `Handshake`, encoded as that version of the protocol does.
        0 Hello { protocol: u32, terms: &'a [u8] }
        /// The last message.
        1 Goodbye { reason: &'a str }
        /// A command of the guest's player. Ids ascend. Unless it is `scheduled`, `tick` is only the earliest that it
        /// may apply at.
        2 Command { id: u64, tick: u64, scheduled: bool, kind: u32, bytes: &'a [u8] }
        /// Asks for the waiting commands to be applied in a pause.
        3 Apply {}
        /// Asks for another speed, or to pause or resume.
        4 Pace { speed: Option<Ratio>, paused: Option<bool> }
        /// Says which state the guest has heard of last, how many of its pieces have come, and once that is loaded,
        /// the last tick that is known to be right. `time` comes back in a `Pong`.
        5 Progress { transfer: u32, pieces: u32, tick: Option<u64>, time: u64 }
        /// The hash of that tick differed, and the guest waits for a state.
        6 OutOfStep { transfer: u32, tick: u64 }
        /// Where the state that repaired the guest differed from its own.
        7 Report { difference: &'a str }
    }
}

messages! {
    /// A message from the host.
    enum ToGuest {
        /// The first message to a guest that is let in.
        0 Welcome { player: u32, ticket: u64, rollback: bool, input_delay: u32, hash_interval: u32 }
        /// The last message.
        1 Goodbye { reason: &'a str }
        /// A command for a tick that has not run. `echo` is its id for the guest that sent it, and else 0.
        2 Command { tick: u64, scheduled: bool, player: u32, echo: u64, kind: u32, bytes: &'a [u8] }
        /// The commands that are not scheduled move to the next tick, and its commands apply now.
        3 Apply {}
        /// The speed and the pause from now on.
        4 Pace { speed: Ratio, paused: bool }
        /// So many more ticks have run. `checks` has pairs of a tick among them, counted from 1, and its short hash.
        5 Ticks { count: u32, checks: &'a [u8] }
        /// Answers a `Progress`, which waited `held` milliseconds at the host.
        6 Pong { time: u64, held: u32 }
        /// A save of that tick follows in pieces. A `repair` goes on with the commands and ticks that the guest has
        /// been sent. Otherwise those are void, the commands that wait come again, and the loaded world must have `hash`.
        7 State { transfer: u32, tick: u64, size: u32, hash: u64, repair: bool }
        /// The next piece of it, compressed.
        8 Piece { bytes: &'a [u8] }
        /// News of a player, as a `NoticeKind`.
        9 News { kind: u32, player: u32, tick: u64, text: &'a str }
    }
}

/// The part of a tick's hash that is sent. A desync persists, so a later tick catches the rare one that this misses.
pub(super) fn short_hash(hash: u64) -> u32 {
    hash as u32
}
