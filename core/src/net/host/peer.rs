//! What the host knows of one connection.

use std::collections::VecDeque;

use crate::net::MatchOptions;
use crate::net::channel::{Channel, TokenBucket};
use crate::net::limits::{BURST, BYTES_A_SECOND, LONGEST_HELLO};
use crate::net::message::ToGuest;
use crate::net::notices::one_line;
use crate::net::timeline::Command;
use crate::net::transfer::Sending;

pub(super) enum Stage {
    /// It has not sent `Hello`.
    AwaitingHello,
    /// It waits for the present state, and gets no ticks or commands meanwhile.
    Waiting,
    /// It waits for the state of the tick at which it desynced.
    OutOfStep,
    Loading(Sending),
    /// It has the state, and the game does not wait for it.
    CatchingUp,
    /// It is a player whom the game waits for.
    Playing,
    /// It has been dropped. Its `Goodbye` may still be waiting to be sent.
    Gone,
}

pub(super) struct Peer {
    pub connection: u64,
    pub channel: Channel,
    pub stage: Stage,
    pub player: u32,
    /// Whether it has ever loaded a state, so that the others know of it.
    pub has_joined: bool,
    pub allowance: TokenBucket,
    /// When bytes last came from it.
    pub heard: u64,
    /// When it last made progress on what the host is waiting for.
    pub progressed: u64,
    /// The last tick that it has verified, or that of the state that it is being sent.
    pub tick: u64,
    /// The number of the last state transfer to it.
    pub transfer: u32,
    /// Whether it has acknowledged that transfer. Until then, the ticks that it reports belong to its old state.
    pub knows_transfer: bool,
    /// Whether its commands until then are for a game that the host has since replaced by a load.
    pub is_in_old_game: bool,
    /// The tick of its last command that was not scheduled. The next must not overtake it.
    pub last_command_tick: u64,
    /// An unanswered ping: the guest's timestamp, and when it arrived.
    pub ping: Option<(u64, u64)>,
    /// The times of its desyncs in the last minute.
    pub repairs: VecDeque<u64>,
    /// The tick of a desync that it has yet to report on.
    pub unreported: Option<u64>,
}

impl Peer {
    pub fn new(connection: u64, now: u64, options: &MatchOptions) -> Self {
        // Allow twice the rate: after a stall, all that an honest guest sent meanwhile arrives at once, with its
        // progress reports.
        let per_second = 2 * BYTES_A_SECOND;
        let burst = BURST + per_second * (options.timeout as usize).div_ceil(1000);
        Self {
            connection,
            channel: Channel::new(burst + LONGEST_HELLO),
            stage: Stage::AwaitingHello,
            player: 0,
            has_joined: false,
            allowance: TokenBucket::new(burst, per_second),
            heard: now,
            progressed: now,
            tick: 0,
            transfer: 0,
            knows_transfer: false,
            is_in_old_game: false,
            last_command_tick: 0,
            ping: None,
            repairs: VecDeque::new(),
            unreported: None,
        }
    }

    pub fn is_stranger(&self) -> bool {
        matches!(self.stage, Stage::AwaitingHello)
    }

    /// Whether it has been admitted, and not dropped.
    pub fn is_in(&self) -> bool {
        !matches!(self.stage, Stage::AwaitingHello | Stage::Gone)
    }

    /// Whether it is sent the ticks and the commands.
    pub fn follows(&self) -> bool {
        self.is_in() && !matches!(self.stage, Stage::Waiting)
    }

    pub fn pieces_sent(&self) -> u32 {
        if let Stage::Loading(state) = &self.stage { state.sent } else { 0 }
    }

    /// Makes it wait for the present state, which may be that of `another_game`.
    pub fn wait_for_state(&mut self, another_game: bool) {
        self.is_in_old_game |= another_game;
        (self.stage, self.last_command_tick) = (Stage::Waiting, 0);
        self.begin_transfer();
    }

    pub fn begin_transfer(&mut self) {
        (self.transfer, self.knows_transfer) = (self.transfer.wrapping_add(1), false);
    }

    pub fn send_command(&mut self, tick: u64, command: &Command, echo: u64) {
        let &Command { player, scheduled, kind, ref bytes } = command;
        self.channel.send(ToGuest::Command { tick, scheduled, player, echo, kind, bytes });
    }

    pub fn close(&mut self, reason: &str) {
        self.channel.close(ToGuest::Goodbye { reason: &one_line(reason) });
        self.stage = Stage::Gone;
    }
}
