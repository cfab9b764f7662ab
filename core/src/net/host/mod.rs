//! The host: it keeps the time, gives each command its tick, and tells every guest.

mod checks;
mod lag;
mod orders;
mod peer;
mod requests;
mod seats;

use self::checks::Checks;
use self::lag::PlayTime;
use self::orders::PendingOrder;
use self::peer::{Peer, Stage};
use self::seats::{LeaveReason, Seats};
use super::channel::{Channel, Packet};
use super::handshake::Handshake;
use super::limits::{LONGEST_BACKLOG, MOST_STRANGERS};
use super::message::ToGuest;
use super::notices::{NoticeKind, Notices, one_line};
use super::roster::Roster;
use super::timeline::{Command, Timeline, check_command};
use super::wire::Wire;
use super::{LONGEST_FRAME, MILLISECOND, MatchInfo, MatchOptions, MatchState, Pace};
use crate::base::Result;
use crate::refuse;
use crate::runtime::{Stamp, World};

/// How long ticks without commands may wait to be sent, so that an idle guest gets about 30 packets a second.
pub(super) const SEND_INTERVAL: u64 = 30 * MILLISECOND;
/// How many pieces of states are compressed in one frame.
const PIECES_A_FRAME: usize = 3;

pub(super) struct Host {
    options: MatchOptions,
    terms: Handshake,
    pub player: u32,
    pub has_ended: bool,
    /// The nanoseconds since the match began.
    now: u64,
    /// The last tick that has begun, and so takes no more commands.
    tick: u64,
    pace: Pace,
    pub timeline: Timeline,
    peers: Vec<Peer>,
    seats: Seats,
    roster: Roster,
    checks: Checks,
    play_time: PlayTime,
    unsent: UnsentTicks,
    wants_apply: bool,
    /// The earliest time for the next capture of the state.
    next_capture: u64,
    pending_order: PendingOrder,
}

/// The ticks that guests have not been told of.
#[derive(Default)]
struct UnsentTicks {
    ticks: u32,
    checks: Vec<u8>,
    /// When they must be sent.
    due: u64,
}

impl Host {
    pub fn new(world: &World, options: MatchOptions) -> Result<Self> {
        let player = if options.watch { 0 } else { options.player.max(1) };
        let (seats, mut roster) = (Seats::new(options.max_players, player)?, Roster::default());
        roster.set(player, true);
        let terms = Handshake::of(world, &options);
        let clock = world.clock().read();
        Ok(Self {
            options,
            terms,
            player,
            has_ended: false,
            now: 0,
            tick: clock.tick(),
            pace: Pace::of(&clock),
            timeline: Timeline::default(),
            peers: Vec::new(),
            seats,
            roster,
            checks: Checks::default(),
            play_time: PlayTime::default(),
            unsent: UnsentTicks::default(),
            wants_apply: false,
            next_capture: 0,
            pending_order: PendingOrder::Other,
        })
    }

    pub fn info(&self) -> MatchInfo {
        MatchInfo {
            state: if self.has_ended { MatchState::Alone } else { MatchState::Hosting },
            player: self.player,
            rollback: self.options.rollback,
            confirmed_tick: self.tick,
            input_delay: self.options.input_delay,
            lagging_player: self.roster.lagging.first().unwrap_or(0),
            progress: 1.0,
            ..MatchInfo::default()
        }
    }

    pub fn connect(&mut self, connection: u64) -> Result<()> {
        if self.has_ended {
            refuse!(WrongState, "the match has ended");
        } else if self.channel(connection).is_some() {
            refuse!(AlreadyExists, "connection {connection} is open already");
        }
        let mut strangers = self.peers.iter_mut().filter(|peer| peer.is_stranger() && peer.channel.is_open());
        if let Some(oldest) = strangers.next()
            && strangers.count() + 1 >= MOST_STRANGERS
        {
            oldest.close("too many connections are waiting to join");
        }
        self.peers.push(Peer::new(connection, self.now, &self.options));
        Ok(())
    }

    /// The channel of a connection, unless it is finished.
    pub fn channel(&mut self, connection: u64) -> Option<&mut Channel> {
        let mut peers = self.peers.iter_mut();
        peers.find(|peer| peer.connection == connection && !peer.channel.is_finished()).map(|peer| &mut peer.channel)
    }

    pub fn next_packet(&mut self, most: usize) -> Option<Packet<'_>> {
        let peer = self.peers.iter_mut().find(|peer| peer.channel.has_packet())?;
        peer.channel.next_packet(peer.connection, most)
    }

    pub fn submit(&mut self, stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        let (scheduled, next) = (stamp.tick != 0, self.tick + 1);
        if scheduled && stamp.tick < next {
            refuse!(InvalidArgument, "a command for tick {} is late: the next is {next}", stamp.tick);
        }
        let tick = if scheduled { stamp.tick } else { next + u64::from(self.options.input_delay) };
        let player = if stamp.player == 0 { self.player } else { stamp.player };
        check_command(tick, self.tick, bytes.len(), self.timeline.cost_of(player))?;
        if self.timeline.total_cost() > LONGEST_BACKLOG / 2 {
            refuse!(LimitExceeded, "the commands that wait in a match hold at most {} bytes", LONGEST_BACKLOG / 2);
        }
        self.add_command(tick, Command { player, scheduled, kind, bytes: bytes.into() }, None);
        Ok(Stamp { tick, player, sequence: 0 })
    }

    pub fn apply_commands(&mut self) {
        self.wants_apply = true;
    }

    pub fn kick(&mut self, player: u32, reason: &str, notices: &mut Notices) -> Result<()> {
        let Some(index) = self.peers.iter().position(|peer| player != 0 && peer.player == player && peer.is_in())
        else {
            refuse!(NotFound, "no guest is player {player}");
        };
        let reason = if reason.is_empty() { "the host has dropped the guest" } else { reason };
        self.drop_peer(index, reason, LeaveReason::Expelled, notices);
        Ok(())
    }

    pub fn end(&mut self, world: &mut World, notices: &mut Notices, reason: &str) {
        self.send_ticks();
        self.peers.iter_mut().for_each(|peer| peer.close(reason));
        (self.has_ended, self.timeline, self.roster) = (true, Timeline::default(), Roster::default());
        world.free_driver_snapshots(|_| false);
        notices.push(NoticeKind::Ended, self.player, 0, self.tick, reason);
    }

    /// Gives every guest the state that the host program has just loaded or restored.
    pub fn start_over(&mut self, world: &mut World) {
        self.tick = world.clock().read().tick();
        (self.timeline, self.checks, self.play_time, self.unsent) = Default::default();
        self.roster.check_all();
        self.peers.iter_mut().filter(|peer| peer.is_in()).for_each(|peer| peer.wait_for_state(true));
    }

    pub fn begin_frame(&mut self, world: &mut World, notices: &mut Notices, elapsed: u64) -> Result<()> {
        self.now += elapsed.min(LONGEST_FRAME);
        self.peers.retain(|peer| !(matches!(peer.stage, Stage::Gone) && peer.channel.is_finished()));
        self.share_pace(world);
        for index in 0..self.peers.len() {
            self.peers[index].allowance.refill(elapsed);
            self.read(index, world, notices);
            self.watch(index, notices);
        }
        self.send_pieces();
        let oldest = self.peers.iter().filter(|peer| peer.follows()).map(|peer| peer.tick).min();
        self.checks.forget_before(oldest.unwrap_or(u64::MAX), world);
        world.clock().write()?.feed(self.time_to_feed(elapsed));
        Ok(())
    }

    /// `sender` is the index of the guest that sent the command, and that guest's id for it.
    fn add_command(&mut self, tick: u64, command: Command, sender: Option<(usize, u64)>) {
        for (index, peer) in self.peers.iter_mut().enumerate().filter(|(_, peer)| peer.follows()) {
            let echo = sender.filter(|sender| sender.0 == index).map_or(0, |sender| sender.1);
            peer.send_command(tick, &command, echo);
        }
        self.timeline.add(tick, command);
    }

    /// Sends a message to the guests that follow the game, after flushing the unsent ticks.
    fn tell_followers(&mut self, message: ToGuest<'_>) {
        self.send_ticks();
        self.peers.iter_mut().filter(|peer| peer.follows()).for_each(|peer| peer.channel.send(message));
    }

    /// Gives the game a notice, and every guest the same.
    fn announce(&mut self, kind: NoticeKind, index: usize, tick: u64, text: &str, notices: &mut Notices) {
        let (Peer { player, connection, .. }, text) = (&self.peers[index], &*one_line(text));
        notices.push(kind, *player, *connection, tick, text);
        let news = ToGuest::News { kind: kind as u32, player: *player, tick, text };
        let is_for_all = *player != 0;
        for (other, peer) in self.peers.iter_mut().enumerate().filter(|(_, peer)| peer.is_in()) {
            if is_for_all || (other == index && kind == NoticeKind::Desync) {
                peer.channel.send(news);
            }
        }
    }

    fn share_pace(&mut self, world: &World) {
        let pace = Pace::of(&world.clock().read());
        if std::mem::replace(&mut self.pace, pace) != pace {
            self.tell_followers(ToGuest::Pace { speed: pace.speed, paused: pace.paused });
        }
    }

    /// Sends the ticks that have run, and with them the answers to the guests' pings.
    fn send_ticks(&mut self) {
        let UnsentTicks { ticks, checks, due } = &mut self.unsent;
        for peer in self.peers.iter_mut().filter(|peer| peer.is_in()) {
            if *ticks > 0 && peer.follows() {
                peer.channel.send(ToGuest::Ticks { count: *ticks, checks });
            }
            if let Some((time, came)) = peer.ping.take() {
                peer.channel.send(ToGuest::Pong { time, held: ((self.now - came) / MILLISECOND) as u32 });
            }
        }
        if std::mem::take(ticks) > 0 {
            *due = self.now + SEND_INTERVAL;
        }
        checks.clear();
    }

    fn note_check(&mut self, hash: u32) {
        (self.unsent.ticks, hash).write(&mut self.unsent.checks);
    }

    /// Serves the most advanced transfer first, so that few states are held in memory at once.
    fn send_pieces(&mut self) {
        for _ in 0..PIECES_A_FRAME {
            let ready =
                self.peers.iter_mut().filter(|peer| matches!(&peer.stage, Stage::Loading(state) if state.can_send()));
            let Some(Peer { stage: Stage::Loading(state), channel, .. }) = ready.max_by_key(|peer| peer.pieces_sent())
            else {
                return;
            };
            state.send_piece(channel);
        }
    }

    fn drop_peer(&mut self, index: usize, reason: &str, parting: LeaveReason, notices: &mut Notices) {
        let peer = &mut self.peers[index];
        let (player, had_joined) = (peer.player, peer.has_joined);
        peer.close(reason);
        self.seats.vacate(player, parting, self.now);
        if had_joined {
            self.roster.set(player, false);
            self.announce(NoticeKind::PlayerLeft, index, self.tick, reason, notices);
        } else {
            notices.push(NoticeKind::Refused, 0, self.peers[index].connection, self.tick, reason);
        }
    }
}
