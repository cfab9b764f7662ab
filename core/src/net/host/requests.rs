//! Handles the guests' messages, none of which is trusted.

use super::Host;
use super::peer::Stage;
use super::seats::LeaveReason;
use crate::base::{ErrorKind, Result};
use crate::net::SECOND;
use crate::net::channel::Inbox;
use crate::net::handshake::Handshake;
use crate::net::limits::{FASTEST, LONGEST_COMMAND, LONGEST_HELLO, MESSAGE_COST, MOST_REPAIRS, MOST_WAITING_BYTES};
use crate::net::message::{PROTOCOL, ToGuest, ToHost};
use crate::net::notices::{NoticeKind, Notices};
use crate::net::timeline::{Command, check_command};
use crate::net::wire::Wire;
use crate::runtime::World;
use crate::time::Ratio;
use crate::{error, refuse};

impl Host {
    /// Reads all that a guest has sent, and drops it at its first fault.
    pub(super) fn read(&mut self, index: usize, world: &mut World, notices: &mut Notices) {
        let peer = &mut self.peers[index];
        if peer.channel.take_heard() {
            peer.heard = self.now;
        }
        let mut inbox = peer.channel.open_inbox();
        let read = self.read_messages(index, &mut inbox, world, notices);
        let peer = &mut self.peers[index];
        if !matches!(peer.stage, Stage::Gone)
            && let Err(cause) = read.and_then(|()| peer.channel.keep(inbox))
        {
            let parting = if cause.kind() == ErrorKind::Io { LeaveReason::Dropped } else { LeaveReason::Expelled };
            self.drop_peer(index, cause.message(), parting, notices);
        }
    }

    fn read_messages(
        &mut self,
        index: usize,
        inbox: &mut Inbox,
        world: &mut World,
        notices: &mut Notices,
    ) -> Result<()> {
        loop {
            let peer = &mut self.peers[index];
            let longest = match peer.stage {
                Stage::Gone => return Ok(()),
                Stage::AwaitingHello => LONGEST_HELLO,
                _ => LONGEST_COMMAND + 2 * MESSAGE_COST,
            };
            let Some((message, length)) = inbox.next(longest)? else { return Ok(()) };
            if !peer.is_stranger() && !peer.allowance.spend(length + MESSAGE_COST) {
                refuse!(LimitExceeded, "the guest has sent more than a match allows, and is flooding it");
            }
            self.take(index, message, world, notices)?;
        }
    }

    fn take(&mut self, index: usize, message: ToHost<'_>, world: &mut World, notices: &mut Notices) -> Result<()> {
        let peer = &mut self.peers[index];
        match (message, peer.is_stranger()) {
            (ToHost::Goodbye { reason: "" }, _) => {
                self.drop_peer(index, "the guest has left", LeaveReason::Left, notices)
            }
            (ToHost::Goodbye { reason }, _) => {
                self.drop_peer(index, &format!("the guest has given up: {reason}"), LeaveReason::Dropped, notices);
            }
            (ToHost::Hello { protocol, terms }, true) => self.greet(index, protocol, terms, world, notices)?,
            (ToHost::Hello { .. }, false) | (_, true) => refuse!(WrongState, "a guest says hello first, and once"),
            (ToHost::Progress { transfer, pieces, tick, time }, _) => {
                peer.ping = Some((time, self.now));
                if transfer == peer.transfer {
                    self.note_progress(index, pieces, tick, notices)?;
                }
            }
            (ToHost::OutOfStep { transfer, .. }, _) if transfer != peer.transfer => {}
            (ToHost::OutOfStep { tick, .. }, _) => self.note_desync(index, tick)?,
            (ToHost::Report { difference }, _) => {
                let Some(tick) = peer.unreported.take() else { return Ok(()) };
                let who = if peer.player == 0 { "a watcher".into() } else { format!("player {}", peer.player) };
                let report = format!("{who} was out of step at tick {tick}: {difference}");
                self.announce(NoticeKind::Desync, index, tick, &report, notices);
            }
            _ if peer.player == 0 || !peer.has_joined => {
                refuse!(WrongState, "the guest has tried to play, although it watches or has not joined");
            }
            (ToHost::Command { id, tick, scheduled, kind, bytes }, _) => {
                let command = Command { player: peer.player, scheduled, kind, bytes: bytes.into() };
                self.take_command(index, id, tick, command)?;
            }
            (ToHost::Apply {}, _) => self.wants_apply = true,
            (ToHost::Pace { speed, paused }, _) => self.change_pace(index, speed, paused, world)?,
        }
        Ok(())
    }

    fn greet(
        &mut self,
        index: usize,
        protocol: u32,
        mut terms: &[u8],
        world: &mut World,
        notices: &mut Notices,
    ) -> Result<()> {
        if protocol != PROTOCOL {
            refuse!(UnsupportedVersion, "the host's Keel speaks protocol {PROTOCOL}, and the guest's {protocol}");
        }
        let terms = Handshake::read(&mut terms).ok_or_else(|| error!(Corrupt, "the guest's hello is damaged"))?;
        self.terms.admit(&terms)?;
        let (player, ticket) = self.seat(&terms, notices)?;
        let (rollback, input_delay) = (self.options.rollback, self.options.input_delay);
        let peer = &mut self.peers[index];
        peer.player = player;
        peer.wait_for_state(false);
        peer.channel.send(ToGuest::Welcome {
            player,
            ticket,
            rollback,
            input_delay,
            hash_interval: *world.hash_interval(),
        });
        for (kind, players) in
            [(NoticeKind::PlayerJoined, self.roster.present), (NoticeKind::Lagging, self.roster.lagging)]
        {
            for player in players.iter() {
                peer.channel.send(ToGuest::News { kind: kind as u32, player, tick: self.tick, text: "" });
            }
        }
        Ok(())
    }

    /// The player that a guest becomes, and its ticket.
    fn seat(&mut self, terms: &Handshake, notices: &mut Notices) -> Result<(u32, u64)> {
        if terms.watch {
            let most = self.options.max_watchers;
            if self.peers.iter().filter(|peer| peer.is_in() && peer.player == 0).count() >= most as usize {
                refuse!(LimitExceeded, "the match has no room for another watcher: it takes {most}");
            }
            return Ok((0, 0));
        }
        let holder = self.seats.holder(terms.ticket).filter(|player| [0, *player].contains(&terms.player));
        let Some(player) = holder else { return self.seats.take(terms.player, self.now) };
        // A guest often reconnects before the host has noticed that its old connection is dead.
        if let Some(old) = self.peers.iter().position(|peer| peer.is_in() && peer.player == player) {
            self.drop_peer(old, "the player has connected again", LeaveReason::Dropped, notices);
        }
        self.seats.take_back(player);
        Ok((player, terms.ticket))
    }

    fn note_progress(&mut self, index: usize, pieces: u32, tick: Option<u64>, notices: &mut Notices) -> Result<()> {
        let peer = &mut self.peers[index];
        match &mut peer.stage {
            Stage::Waiting => refuse!(WrongState, "the guest speaks of a state that it was not sent"),
            Stage::OutOfStep => return Ok(()),
            Stage::Loading(state) => {
                (peer.knows_transfer, peer.is_in_old_game) = (true, false);
                if state.acknowledge(pieces)? {
                    peer.progressed = self.now;
                }
                if tick.is_some() && state.is_complete() {
                    (peer.stage, peer.progressed) = (Stage::CatchingUp, self.now);
                    self.welcome_to_game(index, notices);
                }
            }
            _ => {}
        }
        let (peer, Some(tick)) = (&mut self.peers[index], tick) else { return Ok(()) };
        if !(peer.tick..=self.tick).contains(&tick) || matches!(peer.stage, Stage::Loading(_)) {
            refuse!(InvalidArgument, "the guest claims to be at tick {tick}, which it cannot be");
        }
        if std::mem::replace(&mut peer.tick, tick) < tick && matches!(peer.stage, Stage::Playing) {
            peer.progressed = self.now;
        }
        Ok(())
    }

    fn welcome_to_game(&mut self, index: usize, notices: &mut Notices) {
        let peer = &mut self.peers[index];
        if !std::mem::replace(&mut peer.has_joined, true) {
            self.seats.note_played(peer.player);
            self.roster.set(peer.player, true);
            self.announce(NoticeKind::PlayerJoined, index, self.tick, "", notices);
        }
    }

    fn note_desync(&mut self, index: usize, tick: u64) -> Result<()> {
        let peer = &mut self.peers[index];
        if !matches!(peer.stage, Stage::CatchingUp | Stage::Playing) || !(peer.tick + 1..=self.tick).contains(&tick) {
            refuse!(InvalidArgument, "the guest claims to be out of step at tick {tick}, which it cannot be");
        }
        peer.repairs.retain(|&then| self.now - then < 60 * SECOND);
        if peer.repairs.len() == MOST_REPAIRS {
            refuse!(
                Desync,
                "the guest has gone out of step more than {MOST_REPAIRS} times in a minute, last at tick {tick}"
            );
        }
        peer.repairs.push_back(self.now);
        (peer.stage, peer.tick, peer.unreported) = (Stage::OutOfStep, tick, Some(tick));
        Ok(())
    }

    fn take_command(&mut self, index: usize, id: u64, wished: u64, command: Command) -> Result<()> {
        let peer = &mut self.peers[index];
        if peer.is_in_old_game {
            return Ok(());
        } else if peer.knows_transfer && wished <= peer.tick {
            refuse!(InvalidArgument, "the guest has sent a command for tick {wished}, which it knows to be past");
        }
        // Do not count the commands that the host itself submitted for this player, which the guest may not know of.
        let waiting = self.timeline.cost_of(peer.player).saturating_sub(MOST_WAITING_BYTES);
        check_command(wished, self.tick, command.bytes.len(), waiting)?;
        // A command that arrives too late for its tick applies at the next one.
        let mut tick = wished.max(self.tick + 1);
        if !command.scheduled {
            tick = tick.max(peer.last_command_tick);
            peer.last_command_tick = tick;
        }
        self.add_command(tick, command, Some((index, id)));
        Ok(())
    }

    fn change_pace(&mut self, index: usize, speed: Option<Ratio>, paused: Option<bool>, world: &World) -> Result<()> {
        let mut pace = self.pace;
        if !self.options.host_sets_pace {
            let allowed = Ratio::new(1, FASTEST)?..=Ratio::whole(FASTEST);
            pace.speed = speed.filter(|speed| speed.numerator() == 0 || allowed.contains(speed)).unwrap_or(pace.speed);
            pace.paused = paused.unwrap_or(pace.paused);
        }
        if pace != self.pace {
            pace.give_to(&mut *world.clock().write()?);
            self.share_pace(world);
        } else if self.peers[index].follows() {
            // Always answer with the pace, since the guest's clock shows what it asked for until then.
            self.send_ticks();
            self.peers[index].channel.send(ToGuest::Pace { speed: pace.speed, paused: pace.paused });
        }
        Ok(())
    }
}
