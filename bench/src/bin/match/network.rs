//! A host and its guests in one process, on a network with a fixed delay.

use std::collections::VecDeque;

use keel_bench::seconds;
use keel_core::base::Result;
use keel_core::net::{HOST_CONNECTION, Match, MatchInfo, MatchOptions, NoticeKind};

use crate::games::Game;

pub const FRAMES_A_SECOND: u64 = 60;
const FRAME: u64 = 1_000_000_000u64.div_ceil(FRAMES_A_SECOND);
/// The headers of IP and UDP.
const PACKET_HEADERS: usize = 28;

pub struct Peer {
    pub game: Game,
    /// The frame that each packet arrives in, its connection and its bytes.
    coming: VecDeque<(u64, u64, Vec<u8>)>,
    /// The seconds of each frame: receiving, the ticks, and taking the packets.
    pub frames: Vec<f64>,
    /// The bytes that have come and gone, with the packets' headers.
    pub traffic: usize,
}

impl Peer {
    pub fn info(&mut self) -> MatchInfo {
        Match::info(self.game.world())
    }

    fn frame(&mut self, now: u64, sent: &mut Vec<(u64, Vec<u8>)>) -> Result<()> {
        while let Some((_, connection, bytes)) = self.coming.pop_front_if(|packet| packet.0 <= now) {
            self.traffic += bytes.len() + PACKET_HEADERS;
            Match::of(self.game.world())?.receive(connection, &bytes);
        }
        self.game.frame(FRAME)?;
        let own = Match::of(self.game.world())?;
        while let Some(packet) = own.next_packet(1200) {
            self.traffic += packet.bytes.len() + PACKET_HEADERS;
            sent.push((packet.connection, packet.bytes.into()));
        }
        while let Some(notice) = own.next_notice() {
            assert!(matches!(notice.kind, NoticeKind::Joined | NoticeKind::PlayerJoined), "{notice:?}");
        }
        Ok(())
    }
}

pub struct Network {
    /// The host, and then the guests, each at the index of its connection.
    pub peers: Vec<Peer>,
    /// The frames that bytes take each way.
    delay: u64,
    now: u64,
}

impl Network {
    /// `round_trip` is in milliseconds, and is rounded up to whole frames.
    pub fn new(mut host: Game, rollback: bool, round_trip: u64) -> Result<Self> {
        Match::host(host.world(), MatchOptions { rollback, max_players: 32, ..Default::default() })?;
        let mut network = Self { peers: Vec::new(), delay: (round_trip * FRAMES_A_SECOND).div_ceil(2000), now: 0 };
        network.add(host);
        Ok(network)
    }

    pub fn join(&mut self, mut guest: Game) -> Result<()> {
        Match::join(guest.world(), MatchOptions::default())?;
        let connection = self.peers.len() as u64;
        self.add(guest);
        Match::of(self.peers[0].game.world())?.connect(connection)
    }

    /// Forgets what has been measured, and runs so many seconds. `play` comes before each frame of each peer.
    pub fn run(&mut self, length: u64, mut play: impl FnMut(u64, usize, &mut Game) -> Result<()>) -> Result<()> {
        self.peers.iter_mut().for_each(|peer| (peer.frames, peer.traffic) = (Vec::new(), 0));
        let mut sent = Vec::new();
        for _ in 0..length * FRAMES_A_SECOND {
            self.now += 1;
            for index in 0..self.peers.len() {
                let (peer, mut ran) = (&mut self.peers[index], Ok(()));
                play(self.now, index, &mut peer.game)?;
                let time = seconds(|| ran = peer.frame(self.now, &mut sent));
                peer.frames.push(ran.map(|()| time)?);
                for (connection, bytes) in sent.drain(..) {
                    let (to, from) =
                        if index == 0 { (connection as usize, HOST_CONNECTION) } else { (0, index as u64) };
                    self.peers[to].coming.push_back((self.now + self.delay, from, bytes));
                }
            }
        }
        Ok(())
    }

    pub fn idle(&mut self, length: u64) -> Result<()> {
        self.run(length, |_, _, _| Ok(()))
    }

    fn add(&mut self, game: Game) {
        self.peers.push(Peer { game, coming: VecDeque::new(), frames: Vec::new(), traffic: 0 });
    }
}
