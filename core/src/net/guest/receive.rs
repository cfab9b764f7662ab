//! Handles the host's messages. The host decides the game, but its messages are validated like any input.

use super::{Guest, Stage, Transfer};
use crate::base::Result;
use crate::net::Pace;
use crate::net::channel::Inbox;
use crate::net::limits::{FARTHEST_TICK, LONGEST_BACKLOG, LONGEST_COMMAND, LONGEST_INPUT_DELAY, MOST_PLAYERS};
use crate::net::message::ToGuest;
use crate::net::notices::{NoticeKind, Notices};
use crate::net::timeline::Command;
use crate::net::transfer::Receiving;
use crate::net::wire::Wire;
use crate::runtime::World;
use crate::time::Clock;
use crate::{error, refuse};

/// A command or a piece of a state, with room to spare.
const LONGEST_MESSAGE: usize = 2 * LONGEST_COMMAND;

impl Guest {
    pub(super) fn read(&mut self, world: &mut World, notices: &mut Notices) -> Result<()> {
        if self.channel.take_heard() {
            self.heard = self.now;
        }
        let mut inbox: Inbox = self.channel.open_inbox();
        while let Some((message, _)) = inbox.next(LONGEST_MESSAGE)? {
            self.take(message, world, notices)?;
            let history = &self.history;
            if history.timeline.total_cost() + history.checks.len() * size_of::<(u64, u32)>() > LONGEST_BACKLOG {
                refuse!(LimitExceeded, "more than {LONGEST_BACKLOG} bytes of the host's commands wait to be run");
            }
        }
        match (self.channel.keep(inbox), &self.stage) {
            (Err(cause), Stage::SentHello) => Err(cause.within("no host has answered")),
            (kept, _) => kept,
        }
    }

    fn take(&mut self, message: ToGuest<'_>, world: &mut World, notices: &mut Notices) -> Result<()> {
        let (has_transfer, confirmed) = (self.transfer.number != 0, self.history.confirmed);
        match (message, &mut self.stage) {
            (ToGuest::Goodbye { reason }, _) => refuse!(Io, "{reason}"),
            (ToGuest::Welcome { player, ticket, rollback, input_delay, hash_interval }, Stage::SentHello)
                if player <= MOST_PLAYERS && input_delay <= LONGEST_INPUT_DELAY && hash_interval != 0 =>
            {
                let options = &mut self.options;
                (options.player, options.ticket) = (player, ticket);
                (options.rollback, options.input_delay) = (rollback, input_delay);
                (self.hash_intervals[0], self.stage) = (hash_interval, Stage::Waiting);
            }
            (ToGuest::Welcome { .. }, _) | (_, Stage::SentHello) => return Err(out_of_place()),
            (ToGuest::Pong { time, held }, stage) => {
                // Ignore a pong that was queued behind a state transfer, since its delay is not typical.
                if !matches!(stage, Stage::Receiving(_)) {
                    self.pacing.note_answer(self.now, time, held);
                }
            }
            (ToGuest::News { kind, player, tick, text }, _) => self.take_news(kind, player, tick, text, notices),
            (ToGuest::State { transfer, tick, size, hash, repair }, _) => {
                self.begin_transfer(Transfer { number: transfer, tick, hash, repair, pieces: 0 }, size)?;
            }
            (ToGuest::Piece { bytes }, Stage::Receiving(state)) => {
                state.add_piece(bytes)?;
                (self.transfer.pieces, self.next_report) = (self.transfer.pieces + 1, 0);
            }
            (ToGuest::Pace { speed, paused }, _) if has_transfer => {
                self.pace = Pace { speed, paused };
                if self.has_joined {
                    self.show_pace(world)?;
                }
            }
            (ToGuest::Command { tick, scheduled, player, echo, kind, bytes }, _)
                if has_transfer && (confirmed + 1..=confirmed + FARTHEST_TICK).contains(&tick) =>
            {
                self.history.add(tick, Command { player, scheduled, kind, bytes: bytes.into() }, echo);
            }
            (ToGuest::Apply {}, _) if has_transfer => {
                self.history.timeline.close_batch(confirmed + 1);
                self.history.is_doubtful = true;
            }
            (ToGuest::Ticks { count, checks }, _) if has_transfer => self.take_ticks(count, checks)?,
            _ => return Err(out_of_place()),
        }
        Ok(())
    }

    fn begin_transfer(&mut self, transfer: Transfer, size: u32) -> Result<()> {
        let is_awaited = matches!(self.stage, Stage::Waiting) && self.desync == Some(transfer.tick);
        if transfer.number == 0 || transfer.tick > Clock::MAX_TICK || (transfer.repair && !is_awaited) {
            return Err(out_of_place());
        }
        if !transfer.repair {
            self.history.start_over(transfer.tick);
            self.kept_file = None;
        }
        (self.transfer, self.stage) = (transfer, Stage::Receiving(Receiving::new(size as usize)?));
        // Report at once, so that the host knows that later commands are meant for this state.
        self.report_progress();
        Ok(())
    }

    fn take_ticks(&mut self, count: u32, mut checks: &[u8]) -> Result<()> {
        let history = &mut self.history;
        let (first, mut previous) = (history.confirmed, 0);
        while !checks.is_empty() {
            let check = <(u32, u32)>::read(&mut checks).filter(|&(place, _)| previous < place && place <= count);
            let (place, hash) = check.ok_or_else(out_of_place)?;
            history.checks.push_back((first + u64::from(place), hash));
            previous = place;
        }
        history.confirmed =
            Some(first + u64::from(count)).filter(|&last| last <= Clock::MAX_TICK).ok_or_else(out_of_place)?;
        history.is_doubtful = true;
        self.pacing.note_ticks(self.now);
        Ok(())
    }

    fn take_news(&mut self, kind: u32, player: u32, tick: u64, text: &str, notices: &mut Notices) {
        use NoticeKind::*;
        let known = [PlayerJoined, PlayerLeft, Lagging, CaughtUp, Desync];
        let Some(kind) = known.into_iter().find(|&known| known as u32 == kind) else { return };
        match kind {
            PlayerJoined | PlayerLeft => self.roster.set(player, kind == PlayerJoined),
            Lagging | CaughtUp => self.roster.lagging.set(player, kind == Lagging),
            _ => {}
        }
        if kind != PlayerJoined || player != self.options.player {
            notices.push(kind, player, 0, tick, text);
        }
    }
}

fn out_of_place() -> crate::base::Error {
    error!(Corrupt, "the host has sent a message that makes no sense here")
}
