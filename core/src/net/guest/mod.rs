//! A guest: it runs the ticks that the host has confirmed, and in a rollback match runs ahead of them too.

mod history;
mod orders;
mod pacing;
mod receive;

use self::history::History;
use self::orders::PendingOrder;
use self::pacing::Pacing;
use super::channel::{Channel, TokenBucket};
use super::handshake::Handshake;
use super::limits::{BURST, BYTES_A_SECOND, LONGEST_BACKLOG, MESSAGE_COST};
use super::message::{PROTOCOL, ToHost};
use super::notices::{NoticeKind, Notices, one_line};
use super::roster::Roster;
use super::timeline::{Command, check_command};
use super::transfer::Receiving;
use super::wire::Wire;
use super::{LONGEST_FRAME, MILLISECOND, MatchInfo, MatchOptions, MatchState, Pace};
use crate::base::Result;
use crate::refuse;
use crate::runtime::{Stamp, World};

/// How often a guest reports its progress to the host.
const REPORT_INTERVAL: u64 = 100 * MILLISECOND;

enum Stage {
    /// It has sent `Hello`, and waits for `Welcome`.
    SentHello,
    /// It has been admitted, or has desynced, and waits for the host to announce a state.
    Waiting,
    Receiving(Receiving),
    Playing,
    Ended,
}

/// A state that the host has announced.
#[derive(Clone, Copy, Default)]
struct Transfer {
    number: u32,
    tick: u64,
    hash: u64,
    repair: bool,
    pieces: u32,
}

pub(super) struct Guest {
    /// The options that the host chooses arrive with its `Welcome`.
    pub options: MatchOptions,
    pub channel: Channel,
    allowance: TokenBucket,
    stage: Stage,
    has_joined: bool,
    /// The nanoseconds since it sent `Hello`.
    now: u64,
    /// When bytes last came.
    heard: u64,
    next_report: u64,
    /// The host's hash interval, and this world's own, which is restored when the match ends.
    hash_intervals: [u32; 2],
    transfer: Transfer,
    /// The tick of a desync that it has not reported on yet.
    desync: Option<u64>,
    /// A save to diff against: its own of the desynced tick, or the host's if that loaded to another hash.
    kept_file: Option<Vec<u8>>,
    history: History,
    pacing: Pacing,
    /// The host's pace.
    pace: Pace,
    /// The pace that the match last set on the clock. If the clock differs from it, the game has asked for a change.
    clock_pace: Pace,
    roster: Roster,
    rollbacks: u64,
    pending_order: PendingOrder,
}

impl Guest {
    pub fn new(world: &mut World, options: MatchOptions) -> Self {
        let (mut channel, mut terms) = (Channel::new(LONGEST_BACKLOG), Vec::new());
        Handshake::of(world, &options).write(&mut terms);
        channel.send(ToHost::Hello { protocol: PROTOCOL, terms: &terms });
        let pace = Pace::of(&world.clock().read());
        Self {
            options: MatchOptions { player: 0, rollback: false, input_delay: 0, ..options },
            channel,
            allowance: TokenBucket::new(BURST, BYTES_A_SECOND),
            stage: Stage::SentHello,
            has_joined: false,
            now: 0,
            heard: 0,
            next_report: 0,
            hash_intervals: [*world.hash_interval(); 2],
            transfer: Transfer::default(),
            desync: None,
            kept_file: None,
            history: History::default(),
            pacing: Pacing::default(),
            pace,
            clock_pace: pace,
            roster: Roster::default(),
            rollbacks: 0,
            pending_order: PendingOrder::Other,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Ended)
    }

    pub fn info(&self) -> MatchInfo {
        let MatchOptions { player, rollback, ticket, input_delay, .. } = self.options;
        MatchInfo {
            state: match self.stage {
                Stage::Ended => MatchState::Alone,
                _ if self.has_joined => MatchState::Joined,
                _ => MatchState::Joining,
            },
            player,
            rollback,
            ticket,
            confirmed_tick: self.history.verified,
            input_delay: if rollback { input_delay } else { input_delay.max(self.pacing.lockstep_delay()) },
            round_trip: self.pacing.round_trip_in_milliseconds(),
            lagging_player: self.roster.lagging.first().unwrap_or(0),
            progress: match &self.stage {
                Stage::Receiving(state) => state.progress(),
                Stage::Playing => 1.0,
                _ => 0.0,
            },
            rollbacks: self.rollbacks,
        }
    }

    pub fn submit(&mut self, stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        self.check_playing()?;
        let (player, scheduled, confirmed) = (self.options.player, stamp.tick != 0, self.history.confirmed);
        if ![0, player].contains(&stamp.player) {
            refuse!(InvalidArgument, "this peer is player {player}, and cannot act for player {}", stamp.player);
        } else if scheduled && stamp.tick <= confirmed {
            refuse!(InvalidArgument, "a command for tick {} is late: the host has run tick {confirmed}", stamp.tick);
        }
        let tick = if scheduled { stamp.tick } else { self.history.next_command_tick(self.options.input_delay) };
        check_command(tick, confirmed, bytes.len(), self.history.cost_of(player))?;
        self.spend(bytes.len())?;
        let id = self.history.add_own(tick, Command { player, scheduled, kind, bytes: bytes.into() });
        self.channel.send(ToHost::Command { id, tick, scheduled, kind, bytes });
        Ok(Stamp { tick, player, sequence: 0 })
    }

    pub fn apply_commands(&mut self, world: &World) -> Result<()> {
        self.check_playing()?;
        self.ask_for_pace(world);
        self.spend(0).map(|()| self.channel.send(ToHost::Apply {}))
    }

    pub fn visit_waiting(&self, tick: u64, visit: &mut dyn FnMut(Stamp, u32, &[u8])) {
        if matches!(self.stage, Stage::Playing) {
            self.history.visit_after(tick, visit);
        }
    }

    pub fn leave(&mut self, world: &mut World, notices: &mut Notices) {
        self.channel.close(ToHost::Goodbye { reason: "" });
        self.end(world, notices, "this peer has left the match");
    }

    /// Ends the match because of an error. A world that had joined is paused, so that it does not run on unnoticed.
    pub fn fail(&mut self, world: &mut World, notices: &mut Notices, reason: &str) {
        self.channel.close(ToHost::Goodbye { reason: &one_line(reason) });
        if let (true, Ok(mut clock)) = (self.has_joined, world.clock().write()) {
            clock.set_paused(true);
        }
        self.end(world, notices, reason);
    }

    pub fn begin_frame(&mut self, world: &mut World, notices: &mut Notices, elapsed: u64) -> Result<()> {
        self.now += elapsed.min(LONGEST_FRAME);
        self.allowance.refill(elapsed);
        self.ask_for_pace(world);
        self.read(world, notices)?;
        if self.now - self.heard > u64::from(self.options.timeout) * MILLISECOND {
            refuse!(Io, "the host has not been heard from for {} ms", self.options.timeout);
        }
        if matches!(self.stage, Stage::Playing) {
            self.plan_ticks(world, elapsed)?;
        }
        Ok(())
    }

    fn end(&mut self, world: &mut World, notices: &mut Notices, reason: &str) {
        notices.push(NoticeKind::Ended, self.options.player, 0, self.history.verified, reason);
        // The world continues from where it is, so its predictions become final.
        world.settle_predictions(u64::MAX, self.options.report_outcomes);
        world.free_driver_snapshots(|_| false);
        *world.hash_interval() = self.hash_intervals[1];
        (self.stage, self.kept_file, self.roster) = (Stage::Ended, None, Roster::default());
        self.history = History::starting_at(self.history.verified);
    }

    fn check_playing(&self) -> Result<()> {
        if self.options.watch {
            refuse!(WrongState, "this peer only watches the match");
        } else if !self.has_joined {
            refuse!(WrongState, "this peer has not joined the match yet");
        }
        Ok(())
    }

    /// Applies the rate limit locally, and refuses what the host would drop this peer for.
    fn spend(&mut self, bytes: usize) -> Result<()> {
        if !self.allowance.spend(bytes + MESSAGE_COST) {
            refuse!(LimitExceeded, "a guest sends at most {BURST} bytes at once, and {BYTES_A_SECOND} a second");
        }
        Ok(())
    }

    /// If the game has changed its clock's speed or pause, asks the host for that change.
    fn ask_for_pace(&mut self, world: &World) {
        let (wish, old) = (Pace::of(&world.clock().read()), self.clock_pace);
        if wish == old || !self.has_joined {
        } else if self.options.watch {
            _ = self.show_pace(world);
        } else if self.spend(0).is_ok() {
            let speed = (wish.speed != old.speed).then_some(wish.speed);
            self.channel.send(ToHost::Pace { speed, paused: (wish.paused != old.paused).then_some(wish.paused) });
            self.clock_pace = wish;
        }
    }

    /// Sets the clock to the host's pace.
    fn show_pace(&mut self, world: &World) -> Result<()> {
        self.pace.give_to(&mut *world.clock().write()?);
        self.clock_pace = self.pace;
        Ok(())
    }

    fn report_progress(&mut self) {
        let tick = matches!(self.stage, Stage::Playing).then_some(self.history.verified);
        let Transfer { number: transfer, pieces, .. } = self.transfer;
        self.channel.send(ToHost::Progress { transfer, pieces, tick, time: self.now / MILLISECOND });
        self.next_report = self.now + REPORT_INTERVAL;
    }
}
