//! Assigns players to guests, and issues the tickets with which a guest can rejoin as its player.

use std::hash::{BuildHasher, RandomState};

use crate::base::Result;
use crate::net::SECOND;
use crate::refuse;

/// How long the seat of a player who has dropped out is reserved.
const KEPT_FOR: u64 = 60 * SECOND;

/// Why a guest has left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeaveReason {
    /// By choice. Its ticket holds until another takes the seat.
    Left,
    /// By accident. Its seat is kept for a while.
    Dropped,
    /// For breaking the rules, or by the host's choice. Its ticket is void.
    Expelled,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    /// 0 if there is none.
    ticket: u64,
    is_taken: bool,
    /// Whether anybody has played on it.
    is_used: bool,
    /// When another guest may take it.
    free_from: u64,
}

pub(super) struct Seats {
    seats: Vec<Seat>,
    /// Keyed by the system's randomness, so that no guest can derive another's ticket from its own.
    secret: RandomState,
    issued: u64,
}

impl Seats {
    /// `host` is the host's own player, or 0.
    pub fn new(count: u32, host: u32) -> Result<Self> {
        if host > count {
            refuse!(InvalidArgument, "the host cannot be player {host} in a match of {count} players");
        }
        let seat = |player| Seat { is_taken: player == host, ..Seat::default() };
        Ok(Self { seats: (1..=count).map(seat).collect(), secret: RandomState::new(), issued: 0 })
    }

    /// The player that a ticket is for.
    pub fn holder(&self, ticket: u64) -> Option<u32> {
        (1..).zip(&self.seats).find(|(_, seat)| ticket != 0 && seat.ticket == ticket).map(|(player, _)| player)
    }

    /// Takes the seat of a ticket's holder.
    pub fn take_back(&mut self, player: u32) {
        self.seats[player as usize - 1].is_taken = true;
    }

    /// Takes the `wanted` seat, or with 0 one that nobody has played on if there is one. Returns it and its ticket.
    pub fn take(&mut self, wanted: u32, now: u64) -> Result<(u32, u64)> {
        let count = self.seats.len();
        let free = (1..).zip(&mut self.seats).filter(|(_, seat)| !seat.is_taken && seat.free_from <= now);
        let fitting = free.filter(|&(player, _)| wanted == 0 || player == wanted);
        let Some((player, seat)) = fitting.min_by_key(|(_, seat)| (seat.is_used, seat.free_from)) else {
            match wanted {
                0 => {
                    refuse!(LimitExceeded, "the match is full: all {count} players are taken, or kept for their return")
                }
                _ => refuse!(AlreadyExists, "player {wanted} is not free in this match of {count} players"),
            }
        };
        self.issued += 1;
        // A ticket fits in a signed integer, for hosts that have no other, and is never 0.
        (seat.is_taken, seat.ticket) = (true, self.secret.hash_one(self.issued) >> 1 | 1);
        Ok((player, seat.ticket))
    }

    pub fn note_played(&mut self, player: u32) {
        self.seat(player).into_iter().for_each(|seat| seat.is_used = true);
    }

    pub fn vacate(&mut self, player: u32, parting: LeaveReason, now: u64) {
        let Some(seat) = self.seat(player) else { return };
        seat.is_taken = false;
        if seat.is_used {
            seat.free_from = now + if parting == LeaveReason::Dropped { KEPT_FOR } else { 0 };
        }
        if parting == LeaveReason::Expelled {
            seat.ticket = 0;
        }
    }

    fn seat(&mut self, player: u32) -> Option<&mut Seat> {
        self.seats.get_mut((player as usize).checked_sub(1)?)
    }
}
