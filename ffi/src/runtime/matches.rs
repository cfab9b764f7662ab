//! Multiplayer. `docs/multiplayer.md` describes it.

use std::ffi::{c_char, c_void};

use keel_core::base::Result;
use keel_core::net::{Match, MatchOptions};
use keel_core::refuse;

use super::{KeelWorld, with_world};
use crate::abi::{
    KeelStatus, OutStruct, Outcome, TextBuffer, bytes, flag, growable, optional_text, output, read_struct, text,
};

/// The world plays alone: it has been in no match, or its match has ended.
pub const KEEL_MATCH_ALONE: u32 = 0;
/// The world is the host's.
pub const KEEL_MATCH_HOSTING: u32 = 1;
/// The world is a guest's, and stands still until the host's state has come.
pub const KEEL_MATCH_JOINING: u32 = 2;
/// The world is a guest's, and has the host's state.
pub const KEEL_MATCH_JOINED: u32 = 3;

/// This guest has loaded the host's game, at first or after the host has loaded another.
pub const KEEL_NOTICE_JOINED: u32 = 1;
/// The match is over for this peer, and the text says why.
pub const KEEL_NOTICE_ENDED: u32 = 2;
/// Another player is in the game. The host also hears of watchers, as player 0.
pub const KEEL_NOTICE_PLAYER_JOINED: u32 = 3;
/// One has gone, and the text says why.
pub const KEEL_NOTICE_PLAYER_LEFT: u32 = 4;
/// The host has closed a connection that never got into the game, and the text says why.
pub const KEEL_NOTICE_REFUSED: u32 = 5;
/// The game is slowing for a player.
pub const KEEL_NOTICE_LAGGING: u32 = 6;
/// That player has caught up.
pub const KEEL_NOTICE_CAUGHT_UP: u32 = 7;
/// A guest's game differed from the host's, and has been replaced by it. The text says where.
pub const KEEL_NOTICE_DESYNC: u32 = 8;

/// How a peer hosts or joins. A guest ignores the options that are the host's.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMatchOptions {
    /// `sizeof(KeelMatchOptions)`.
    pub struct_size: u32,
    /// Whether this peer has no player: a watcher, or a host that only serves.
    pub watch: u32,
    /// A guest's ticket from an earlier connection; by default that of the world's last match.
    pub ticket: u64,
    /// The version of the game's own code. A guest with another is refused.
    pub version: *const c_char,
    /// Its length.
    pub version_length: usize,
    /// The player to be; by default 1 for the host, and any that is free for a guest.
    pub player: u32,
    /// Whether a predicted event comes again, once it is confirmed or cancelled.
    pub report_outcomes: u32,
    /// The milliseconds of silence after which a peer counts as gone; 10,000 by default.
    pub timeout: u32,
    /// Whether guests run ahead and correct themselves, in place of lockstep. It is the host's.
    pub rollback: u32,
    /// The least ticks that every peer's commands wait. It is the host's.
    pub input_delay: u32,
    /// The most players, the host's own included; 8 by default. It is the host's.
    pub max_players: u32,
    /// The most watchers; 8 by default. It is the host's.
    pub max_watchers: u32,
    /// Whether watchers are refused. It is the host's.
    pub no_watchers: u32,
    /// The milliseconds that a player may fall behind before the game stands still; 1,000 by default. It is the host's.
    pub max_lag: u32,
    /// Whether only the host sets the speed and the pause. It is the host's.
    pub host_sets_pace: u32,
}

/// What is going on in a match.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMatchInfo {
    /// `sizeof(KeelMatchInfo)`.
    pub struct_size: u32,
    /// How the world stands to it: a `KEEL_MATCH_*`.
    pub state: u32,
    /// Who plays here, or zero for a watcher or a host that only serves.
    pub player: u32,
    /// 1 if guests run ahead and correct themselves.
    pub rollback: u32,
    /// What gets this guest its player back after a drop. Keep it secret.
    pub ticket: u64,
    /// The last tick that can no longer change here.
    pub confirmed_tick: u64,
    /// How many times this guest has rolled back.
    pub rollbacks: u64,
    /// How much of the host's state has arrived, from 0 to 1.
    pub progress: f64,
    /// How many ticks later a command applies here than it would alone.
    pub input_delay: u32,
    /// The milliseconds from this guest to the host and back.
    pub round_trip: u32,
    /// A player whom the game is slowing for, or zero.
    pub lagging_player: u32,
    /// Zero.
    pub reserved: u32,
}

/// Bytes for the transport to send, reliably and in order.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPacket {
    /// `sizeof(KeelPacket)`.
    pub struct_size: u32,
    /// 1 if they are the last, so that the connection is to be closed once they have gone.
    pub close: u32,
    /// Where to. A guest's one connection is 1.
    pub connection: u64,
    /// How many bytes there are; zero if nothing waits.
    pub size: u64,
}

/// One piece of a match's news.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelNotice {
    /// `sizeof(KeelNotice)`.
    pub struct_size: u32,
    /// What it is about: a `KEEL_NOTICE_*`.
    pub kind: u32,
    /// The player that it is about, or zero.
    pub player: u32,
    /// Zero.
    pub reserved: u32,
    /// On the host, that player's connection.
    pub connection: u64,
    /// The tick of a desync, or else the last confirmed one.
    pub tick: u64,
}
growable!(KeelMatchOptions, KeelMatchInfo, KeelPacket, KeelNotice);

unsafe fn match_options(options: *const KeelMatchOptions) -> Outcome<MatchOptions> {
    let (given, defaults) = (read_struct(options, "options")?, MatchOptions::default());
    let or = |value: u32, default: u32| if value == 0 { default } else { value };
    Ok(MatchOptions {
        version: optional_text(given.version, given.version_length, "version")?.unwrap_or_default().into(),
        watch: flag(given.watch),
        player: given.player,
        ticket: given.ticket,
        report_outcomes: flag(given.report_outcomes),
        timeout: or(given.timeout, defaults.timeout),
        rollback: flag(given.rollback),
        input_delay: given.input_delay,
        max_players: or(given.max_players, defaults.max_players),
        max_watchers: if flag(given.no_watchers) { 0 } else { or(given.max_watchers, defaults.max_watchers) },
        max_lag: or(given.max_lag, defaults.max_lag),
        host_sets_pace: flag(given.host_sets_pace),
    })
}

/// The whole body of an export that works on a world's match.
fn with_match(world: KeelWorld, body: impl FnOnce(&mut Match) -> Outcome) -> KeelStatus {
    with_world(world, |runtime, world| body(Match::of(runtime.world_mut(world)?)?))
}

/// Lets others join a world as it stands. From now on the commands that you submit to it, its speed and its pause reach
/// every peer. `options` may be null. `KEEL_ERROR_WRONG_STATE` in a match or a replay; `KEEL_ERROR_BUSY` in a tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_host(world: KeelWorld, options: *const KeelMatchOptions) -> KeelStatus {
    with_world(world, |runtime, world| Ok(Match::host(runtime.world_mut(world)?, match_options(options)?)?))
}

/// Begins to join a host, with a world that is set up as for a new game. `KEEL_NOTICE_JOINED` or `KEEL_NOTICE_ENDED`
/// follows. It is refused as `keel_match_host` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_join(world: KeelWorld, options: *const KeelMatchOptions) -> KeelStatus {
    with_world(world, |runtime, world| Ok(Match::join(runtime.world_mut(world)?, match_options(options)?)?))
}

/// Ends a world's match, if it is in one. The world goes on alone. Send the packets that are left, which say goodbye.
#[unsafe(no_mangle)]
pub extern "C" fn keel_match_leave(world: KeelWorld) -> KeelStatus {
    with_world(world, |runtime, world| Ok(runtime.world_mut(world).map(Match::leave)?))
}

/// Tells the host of a new connection, under any number of yours. A guest needs no telling.
/// `KEEL_ERROR_ALREADY_EXISTS` if that one is open. `KEEL_ERROR_WRONG_STATE` once the match has ended, and like the
/// calls below, for a world that has been in no match.
#[unsafe(no_mangle)]
pub extern "C" fn keel_match_connect(world: KeelWorld, connection: u64) -> KeelStatus {
    with_match(world, |own| Ok(own.connect(connection)?))
}

/// Tells of a connection that has closed or could not be made. A guest has only one, whatever its number.
#[unsafe(no_mangle)]
pub extern "C" fn keel_match_disconnect(world: KeelWorld, connection: u64) -> KeelStatus {
    with_match(world, |own| {
        own.disconnect(connection);
        Ok(())
    })
}

/// Takes the next bytes from a connection, split or joined anywhere. They are read in the world's next frame, and a
/// peer whose bytes are wrong is dropped then. Those from a connection that is not open are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_receive(
    world: KeelWorld,
    connection: u64,
    data: *const c_void,
    size: usize,
) -> KeelStatus {
    with_match(world, |own| bytes(data, size, "data").map(|data| own.receive(connection, data)))
}

/// Takes as many of the bytes that wait for one connection as fit. Call it after each frame until `size` in `packet` is
/// zero. `KEEL_ERROR_INVALID_ARGUMENT` if `capacity` is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_next_packet(
    world: KeelWorld,
    buffer: *mut c_void,
    capacity: usize,
    packet: *mut KeelPacket,
) -> KeelStatus {
    with_match(world, |own| {
        let (out, mut buffer) = (OutStruct::new(packet, "packet")?, output(buffer.cast(), capacity, "buffer")?);
        check_capacity(capacity)?;
        let Some(next) = own.next_packet(capacity) else { return out.set(KeelPacket::default()) };
        buffer.copy(0, next.bytes);
        let (close, size) = (next.close.into(), next.bytes.len() as u64);
        out.set(KeelPacket { close, connection: next.connection, size, ..Default::default() })
    })
}

fn check_capacity(capacity: usize) -> Result<()> {
    if capacity == 0 {
        refuse!(InvalidArgument, "a packet needs room for at least 1 byte");
    }
    Ok(())
}

/// Takes the oldest notice, with its text of up to 2,048 bytes. Call it after each frame until `kind` in `notice` is
/// zero. One whose text does not fit stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_next_notice(
    world: KeelWorld,
    notice: *mut KeelNotice,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    with_match(world, |own| {
        let (out, buffer) = (OutStruct::new(notice, "notice")?, TextBuffer::new(buffer, capacity, needed)?);
        buffer.set(own.first_notice().map_or("", |first| &first.text))?;
        out.set(own.next_notice().map_or_else(KeelNotice::default, |next| KeelNotice {
            kind: next.kind as u32,
            player: next.player,
            connection: next.connection,
            tick: next.tick,
            ..Default::default()
        }))
    })
}

/// Drops a player from the host's match. Every peer hears the reason, and the player's ticket is void.
/// `KEEL_ERROR_NOT_FOUND` if no guest is that player; `KEEL_ERROR_WRONG_STATE` on a guest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_kick(
    world: KeelWorld,
    player: u32,
    reason: *const c_char,
    reason_length: usize,
) -> KeelStatus {
    with_match(world, |own| Ok(own.kick(player, text(reason, reason_length, "reason")?)?))
}

/// What is going on in a world's match. All is zero for a world that has been in none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_match_get_info(world: KeelWorld, info: *mut KeelMatchInfo) -> KeelStatus {
    with_world(world, |runtime, world| {
        let (out, now) = (OutStruct::new(info, "info")?, Match::info(runtime.world_mut(world)?));
        out.set(KeelMatchInfo {
            state: now.state as u32,
            player: now.player,
            rollback: now.rollback.into(),
            ticket: now.ticket,
            confirmed_tick: now.confirmed_tick,
            rollbacks: now.rollbacks,
            progress: now.progress,
            input_delay: now.input_delay,
            round_trip: now.round_trip,
            lagging_player: now.lagging_player,
            ..Default::default()
        })
    })
}
