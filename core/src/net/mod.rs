//! Multiplayer. A [`Match`] keeps the worlds of several peers in step, and does no I/O: bytes go in, and bytes for each
//! connection come out.
//!
//! One peer, the host, gives each command its tick and keeps the time. It never predicts. A guest runs the ticks that
//! the host has confirmed, and in a rollback match also runs ahead of them. A match does all its work in the frames of
//! its world, as that world's [`Driver`]; the calls here only queue.
//!
//! To read it, start at `message`, which is the protocol, and go on to `host` and `guest`.

mod channel;
mod guest;
mod handshake;
mod host;
pub mod limits;
mod message;
mod notices;
mod options;
mod roster;
mod timeline;
mod transfer;
mod wire;

use std::any::Any;

pub use channel::Packet;
pub use notices::{Notice, NoticeKind};
pub use options::MatchOptions;

use self::guest::Guest;
use self::host::Host;
use self::notices::Notices;
use crate::base::Result;
use crate::runtime::driver::{Captured, Driver, Order, Side};
use crate::runtime::{Stamp, World};
use crate::time::{Clock, Ratio};
use crate::{error, refuse};

/// The number that a guest's packets give its one connection.
pub const HOST_CONNECTION: u64 = 1;

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1_000_000_000;
/// A longer frame counts as only this long towards timeouts, since it was this peer that stalled.
const LONGEST_FRAME: u64 = SECOND / 2;

/// A world's role in its match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum MatchState {
    /// It plays alone: it has been in no match, or its match has ended.
    #[default]
    Alone = 0,
    /// It is the host.
    Hosting = 1,
    /// It is a guest that waits for the host's state, and stands still.
    Joining = 2,
    /// It is a guest that has the host's state.
    Joined = 3,
}

/// The status of a match.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MatchInfo {
    /// The world's role in it.
    pub state: MatchState,
    /// Who plays here, or 0 for a watcher or a host that only serves.
    pub player: u32,
    /// Whether guests run ahead of the host and correct themselves.
    pub rollback: bool,
    /// The ticket with which this guest can rejoin as its player after a drop.
    pub ticket: u64,
    /// The last tick that can no longer change here.
    pub confirmed_tick: u64,
    /// The ticks from submitting a command to seeing it apply, beyond the one that it takes alone.
    pub input_delay: u32,
    /// The milliseconds from this guest to the host and back.
    pub round_trip: u32,
    /// A player whom the game is slowing for, or 0.
    pub lagging_player: u32,
    /// How much of the host's state has arrived, from 0 to 1.
    pub progress: f64,
    /// How many times this guest has rolled back.
    pub rollbacks: u64,
}

/// One peer's side of a multiplayer game. It belongs to a world.
pub struct Match {
    role: Role,
    notices: Notices,
}

enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
}

/// Speed and pause, which all peers share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pace {
    speed: Ratio,
    paused: bool,
}

impl Pace {
    fn of(clock: &Clock) -> Self {
        Self { speed: clock.speed(), paused: clock.is_paused() }
    }

    fn stands_still(self) -> bool {
        self.paused || self.speed.numerator() == 0
    }

    fn give_to(self, clock: &mut Clock) {
        clock.set_speed(self.speed);
        if self.paused != clock.is_paused() {
            clock.set_paused(self.paused);
        }
    }

    /// The ticks in a real second while the game runs. A speed of 0 counts as 1.
    fn ticks_per_second(self, rate: Ratio) -> f64 {
        let value = |ratio: Ratio| f64::from(ratio.numerator()) / f64::from(ratio.denominator());
        value(rate) * if self.speed.numerator() == 0 { 1.0 } else { value(self.speed) }
    }
}

impl Match {
    /// Lets others join a world as it stands.
    pub fn host(world: &mut World, options: MatchOptions) -> Result<()> {
        options.check()?;
        let role = Role::Host(Box::new(Host::new(world, options)?));
        world.set_driver(Box::new(Self { role, notices: Notices::default() }))
    }

    /// Begins to join a host. With no ticket in the options, it uses that of the world's last match.
    pub fn join(world: &mut World, mut options: MatchOptions) -> Result<()> {
        options.check()?;
        if options.ticket == 0 {
            options.ticket = Self::info(world).ticket;
        }
        let role = Role::Guest(Box::new(Guest::new(world, options)));
        world.set_driver(Box::new(Self { role, notices: Notices::default() }))
    }

    /// Ends a world's match, if it is in one. The world goes on alone, and the `Goodbye` messages are queued.
    pub fn leave(world: &mut World) {
        world.with_driver(|driver, world| {
            if let Some(own) = (driver as &mut dyn Any).downcast_mut::<Self>().filter(|own| own.side().is_some()) {
                world.take_waiting(own);
                match &mut own.role {
                    Role::Host(host) => host.end(world, &mut own.notices, "the host has ended the match"),
                    Role::Guest(guest) => guest.leave(world, &mut own.notices),
                }
            }
        });
    }

    /// A world's match, which may have ended.
    pub fn of(world: &mut World) -> Result<&mut Self> {
        let own = world.driver().and_then(|driver| (driver as &mut dyn Any).downcast_mut());
        own.ok_or_else(|| error!(WrongState, "this world has been in no match; host or join one first"))
    }

    /// What is going on in a world's match, if it has one.
    pub fn info(world: &mut World) -> MatchInfo {
        Self::of(world).map_or(MatchInfo::default(), |own| match &own.role {
            Role::Host(host) => host.info(),
            Role::Guest(guest) => guest.info(),
        })
    }

    /// Tells the host of a new connection, under any number that no open one has. A guest needs no telling.
    pub fn connect(&mut self, connection: u64) -> Result<()> {
        match &mut self.role {
            Role::Host(host) => host.connect(connection),
            Role::Guest(_) => Ok(()),
        }
    }

    /// Tells of a connection that has closed. A guest has only one, whatever its number.
    pub fn disconnect(&mut self, connection: u64) {
        self.channel(connection).into_iter().for_each(channel::Channel::lose);
    }

    /// Takes the next bytes from a connection, split anywhere. Those from one that is not open are ignored.
    pub fn receive(&mut self, connection: u64, bytes: &[u8]) {
        self.channel(connection).into_iter().for_each(|channel| channel.receive(bytes));
    }

    /// Gives up to `most` of the bytes that wait to be sent on one connection.
    pub fn next_packet(&mut self, most: usize) -> Option<Packet<'_>> {
        match &mut self.role {
            Role::Host(host) => host.next_packet(most),
            Role::Guest(guest) => guest.channel.next_packet(HOST_CONNECTION, most),
        }
    }

    /// Drops a player from the host's match. The player hears the reason, and the ticket is void.
    pub fn kick(&mut self, player: u32, reason: &str) -> Result<()> {
        match &mut self.role {
            Role::Host(host) => host.kick(player, reason, &mut self.notices),
            Role::Guest(_) => refuse!(WrongState, "only the host drops players"),
        }
    }

    /// The oldest notice that has not been taken.
    pub fn first_notice(&self) -> Option<&Notice> {
        self.notices.first()
    }

    /// Takes that notice.
    pub fn next_notice(&mut self) -> Option<Notice> {
        self.notices.take()
    }

    fn channel(&mut self, connection: u64) -> Option<&mut channel::Channel> {
        match &mut self.role {
            Role::Host(host) => host.channel(connection),
            Role::Guest(guest) => Some(&mut guest.channel),
        }
    }
}

impl Driver for Match {
    fn side(&self) -> Option<Side> {
        match &self.role {
            Role::Host(host) => (!host.has_ended).then_some(Side::Host),
            Role::Guest(guest) => (!guest.has_ended()).then_some(Side::Guest),
        }
    }

    fn own_player(&self) -> u32 {
        match &self.role {
            Role::Host(host) => host.player,
            Role::Guest(guest) => guest.options.player,
        }
    }

    fn begin_frame(&mut self, world: &mut World, elapsed: u64) {
        let begun = match &mut self.role {
            Role::Host(host) => host.begin_frame(world, &mut self.notices, elapsed),
            Role::Guest(guest) => guest.begin_frame(world, &mut self.notices, elapsed),
        };
        self.end_on_failure(world, begun);
    }

    fn next_order(&mut self, world: &mut World) -> Option<Order> {
        self.side()?;
        match &mut self.role {
            Role::Host(host) => host.next_order(world),
            Role::Guest(guest) => guest.next_order(world),
        }
    }

    fn finish_order(&mut self, world: &mut World, result: Result<Captured>) {
        let finished = match (self.side(), &mut self.role) {
            (None, _) => return world.free_driver_snapshots(|_| false),
            (_, Role::Host(host)) => host.finish_order(world, &mut self.notices, result),
            (_, Role::Guest(guest)) => guest.finish_order(world, &mut self.notices, result),
        };
        self.end_on_failure(world, finished);
    }

    fn submit(&mut self, stamp: Stamp, kind: u32, bytes: &[u8]) -> Result<Stamp> {
        if stamp.sequence != 0 {
            refuse!(InvalidArgument, "a match gives each command its sequence, so leave that 0");
        }
        match &mut self.role {
            Role::Host(host) => host.submit(stamp, kind, bytes),
            Role::Guest(guest) => guest.submit(stamp, kind, bytes),
        }
    }

    fn apply_commands(&mut self, world: &World) -> Result<()> {
        match &mut self.role {
            Role::Host(host) => host.apply_commands(),
            Role::Guest(guest) => guest.apply_commands(world)?,
        }
        Ok(())
    }

    fn visit_waiting(&self, tick: u64, visit: &mut dyn FnMut(Stamp, u32, &[u8])) {
        match (self.side(), &self.role) {
            (None, _) => {}
            (_, Role::Host(host)) => host.timeline.visit_after(tick, visit),
            (_, Role::Guest(guest)) => guest.visit_waiting(tick, visit),
        }
    }

    fn drop_predictions(&mut self) -> Option<Order> {
        match &mut self.role {
            Role::Host(_) => None,
            Role::Guest(guest) => guest.drop_predictions(),
        }
    }

    fn world_replaced(&mut self, world: &mut World) {
        if let Role::Host(host) = &mut self.role {
            host.start_over(world);
        }
    }
}

impl Match {
    fn end_on_failure(&mut self, world: &mut World, result: Result<()>) {
        let Err(cause) = result else { return };
        match &mut self.role {
            Role::Host(host) => host.end(world, &mut self.notices, &format!("the host cannot go on: {cause}")),
            Role::Guest(guest) => guest.fail(world, &mut self.notices, cause.message()),
        }
    }
}
