//! A host and its guests on a network that delays bytes, splits them anywhere, and may stall or break.

use std::collections::VecDeque;

use keel_core::base::Random;
use keel_core::net::{Match, MatchOptions, MatchState, NoticeKind};

use crate::game::Game;

pub const FRAME: u64 = 16_666_667;
pub const MS: u64 = 1_000_000;

/// Bytes on their way, each with the time that it arrives. No bytes mean that the connection closes.
type Line = VecDeque<(u64, Vec<u8>)>;

pub struct Guest {
    pub game: Game,
    pub connection: u64,
    /// The time that bytes take each way, and the most that is added at random.
    pub delay: u64,
    pub jitter: u64,
    /// Until then no bytes arrive.
    pub stalled_until: u64,
    /// Until then the guest's program does not run.
    pub frozen_until: u64,
    pub bytes_moved: usize,
    pub packets_moved: usize,
    last_frame: u64,
    up: Line,
    down: Line,
}

pub struct Network {
    pub host: Game,
    pub guests: Vec<Guest>,
    pub now: u64,
    pub random: Random,
    connections: u64,
}

impl Network {
    pub fn new(mut host: Game, options: MatchOptions) -> Self {
        Match::host(host.world(), options).unwrap();
        Self { host, guests: Vec::new(), now: 0, random: Random::new(1), connections: 0 }
    }

    /// A match with a guest that has joined and settled for each delay, in milliseconds each way.
    pub fn playing(options: MatchOptions, delays: &[u64]) -> Self {
        let mut network = Self::new(Game::new(), options.clone());
        for &delay in delays {
            network.add(Game::new(), options.clone(), delay);
            network.run(1000);
        }
        network.run(1000);
        assert!(network.guests.iter_mut().all(|guest| guest.game.info().state == MatchState::Joined));
        network
    }

    pub fn add(&mut self, game: Game, options: MatchOptions, delay: u64) -> usize {
        let (up, down) = Default::default();
        self.guests.push(Guest {
            game,
            connection: 0,
            delay: delay * MS,
            jitter: 0,
            stalled_until: 0,
            frozen_until: 0,
            bytes_moved: 0,
            packets_moved: 0,
            last_frame: self.now,
            up,
            down,
        });
        self.join(self.guests.len() - 1, options);
        self.guests.len() - 1
    }

    /// Gives a guest a new connection. The host is not told that the old one is dead.
    pub fn join(&mut self, index: usize, options: MatchOptions) {
        self.connections += 1;
        let guest = &mut self.guests[index];
        (guest.connection, guest.up, guest.down) = (self.connections, Line::new(), Line::new());
        Match::join(guest.game.world(), options).unwrap();
        self.host.net().connect(guest.connection).unwrap();
    }

    /// Breaks a guest's connection, and loses what was on it.
    pub fn cut(&mut self, index: usize, host_notices: bool) {
        let guest = &mut self.guests[index];
        guest.game.net().disconnect(0);
        if host_notices {
            self.host.net().disconnect(guest.connection);
        }
        (guest.connection, guest.up, guest.down) = (0, Line::new(), Line::new());
    }

    pub fn guest(&mut self, index: usize) -> &mut Game {
        &mut self.guests[index].game
    }

    pub fn run(&mut self, milliseconds: u64) {
        (0..(milliseconds * MS).div_ceil(FRAME)).for_each(|_| self.frame());
    }

    pub fn frame(&mut self) {
        self.now += FRAME;
        for guest in self.guests.iter_mut().filter(|guest| self.now >= guest.stalled_until) {
            deliver(&mut guest.up, self.now, self.host.net(), guest.connection);
        }
        self.host.frame(FRAME);
        while let Some(packet) = self.host.net().next_packet(packet_size(&mut self.random)) {
            if let Some(guest) = self.guests.iter_mut().find(|guest| guest.connection == packet.connection) {
                let arrival = self.now + guest.delay + self.random.below(guest.jitter + 1);
                guest.down.push_back((arrival, packet.bytes.into()));
                guest.down.extend(packet.close.then_some((arrival, Vec::new())));
                (guest.bytes_moved, guest.packets_moved) =
                    (guest.bytes_moved + packet.bytes.len(), guest.packets_moved + 1);
            }
        }
        for guest in self.guests.iter_mut().filter(|guest| self.now >= guest.frozen_until) {
            if self.now >= guest.stalled_until {
                deliver(&mut guest.down, self.now, guest.game.net(), 0);
            }
            guest.game.frame(self.now - std::mem::replace(&mut guest.last_frame, self.now));
            while let Some(packet) = guest.game.net().next_packet(packet_size(&mut self.random)) {
                let arrival = self.now + guest.delay + self.random.below(guest.jitter + 1);
                guest.up.push_back((arrival, packet.bytes.into()));
                guest.up.extend(packet.close.then_some((arrival, Vec::new())));
                (guest.bytes_moved, guest.packets_moved) =
                    (guest.bytes_moved + packet.bytes.len(), guest.packets_moved + 1);
            }
        }
    }

    /// Pauses, waits, and checks that every guest that is in the match has the host's tick and hash.
    #[track_caller]
    pub fn agree(&mut self) {
        self.host.pause(true);
        self.run(3000);
        let hash = self.host.world().hash();
        for Guest { game, .. } in &mut self.guests {
            if game.info().state != MatchState::Alone {
                assert_eq!((game.world().hash(), game.ledger), (hash, self.host.ledger), "{:#?}", game.notices);
            }
        }
    }

    /// The same, and that nobody has gone out of step or been dropped on the way.
    #[track_caller]
    pub fn agree_without_trouble(&mut self) {
        self.agree();
        for kind in [NoticeKind::Desync, NoticeKind::PlayerLeft, NoticeKind::Refused] {
            assert_eq!(self.host.heard(kind), []);
        }
    }
}

fn packet_size(random: &mut Random) -> usize {
    if random.below(16) == 0 { random.below(12) as usize + 1 } else { 60_000 }
}

fn deliver(line: &mut Line, now: u64, to: &mut Match, connection: u64) {
    while let Some((_, bytes)) = line.pop_front_if(|packet| packet.0 <= now) {
        if bytes.is_empty() { to.disconnect(connection) } else { to.receive(connection, &bytes) }
    }
}
