use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, MultiplayerPeer, SceneMultiplayer};
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::net::{HOST_CONNECTION, Match, MatchInfo, MatchOptions, MatchState, Notice, NoticeKind};
use keel_core::{error, refuse};

use super::transport::Transport;
use crate::bridge::driver::{self, Calls};
use crate::bridge::{Answer, Emitter, nanoseconds, narrow, refusal, text};
use crate::enums::r#match::State;
use crate::runtime::{KeelRuntime, WorldRef};

/// A multiplayer game over any `MultiplayerPeer`: lockstep or rollback, late joining, and desyncs that are repaired.
///
/// Call `host` on one machine and `join` on the others, each with the main world set up as for a new game. From then
/// on, the commands that you submit to that world, its speed and its pause reach every peer. The exported properties
/// are read when a match begins. Freeing the node leaves the match.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct KeelMatch {
    /// The runtime whose main world plays. If it is not set, that is this node's parent.
    #[export]
    runtime: Option<Gd<KeelRuntime>>,
    /// The version of the game's own code. A guest with another is refused.
    #[export]
    version: GString,
    /// Whether this peer has no player: a watcher, or a host that only serves.
    #[export]
    watch: bool,
    /// The player to be. With 0, the host is 1 and a guest is any that is free.
    #[export(range = (0.0, 64.0))]
    wanted_player: i64,
    /// Whether `KeelRuntime.event_raised` gives a predicted event again, once it is confirmed or cancelled.
    #[export]
    report_outcomes: bool,
    /// The seconds of silence after which a peer counts as gone.
    #[export(range = (0.5, 600.0, 0.1))]
    #[init(val = f64::from(MatchOptions::default().timeout) / 1000.0)]
    timeout: f64,

    /// Whether guests run ahead and correct themselves, in place of lockstep.
    #[export_group(name = "Host")]
    #[export]
    rollback: bool,
    /// The least ticks that every peer's commands wait.
    #[export(range = (0.0, 255.0))]
    min_input_delay: i64,
    /// The most players, the host's own included.
    #[export(range = (1.0, 64.0))]
    #[init(val = MatchOptions::default().max_players.into())]
    max_players: i64,
    /// The most watchers.
    #[export(range = (0.0, 256.0))]
    #[init(val = MatchOptions::default().max_watchers.into())]
    max_watchers: i64,
    /// The seconds that a player may fall behind before the game stands still.
    #[export(range = (0.25, 600.0, 0.05))]
    #[init(val = f64::from(MatchOptions::default().max_lag) / 1000.0)]
    max_lag: f64,
    /// Whether only the host sets the speed and the pause.
    #[export]
    host_sets_pace: bool,

    /// What gets this guest its player back after a drop. `join` shows it; store it to come back after a restart.
    #[var]
    ticket: i64,
    /// Who plays here, or 0 for a watcher or a host that only serves. It stays when the match ends.
    #[var(get, no_set)]
    player: PhantomVar<i64>,

    /// The world of the match that is going on, and its transport unless that is being polled.
    world: Option<WorldRef>,
    transport: Option<Transport>,
    /// The transports of ended matches, which still have goodbyes to send.
    closing: Vec<Transport>,
    info: MatchInfo,
    driven: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for KeelMatch {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !self.driven && !Engine::singleton().is_editor_hint() => {
                self.driven = true;
                // One driver receives before a frame's ticks, and the other sends after everything else.
                for priority in [i32::MIN, i32::MAX] {
                    let calls = Calls { method: "_keel_frame", ready: None, physics: 0, idle: 0 };
                    driver::attach(&mut self.base_mut(), calls, [priority; 2]);
                }
            }
            NodeNotification::PREDELETE => {
                if let (Some(world), Some(mut transport)) = (self.world.take(), self.transport.take()) {
                    _ = world.with(|world| {
                        Match::leave(world);
                        Match::of(world).map(|own| transport.exchange(own))
                    });
                    transport.send();
                }
            }
            _ => {}
        }
    }
}

#[godot_api(no_typed_signals)]
impl KeelMatch {
    /// This guest has loaded the host's game, at first or after the host has loaded another.
    #[signal]
    fn joined();

    /// The match is over for this peer, and the world goes on alone. A guest that did not leave by choice is paused.
    #[signal]
    fn ended(reason: GString);

    /// Another player is in the game. The host also hears of watchers, as player 0.
    #[signal]
    fn player_joined(player: i64);

    /// Another player has gone.
    #[signal]
    fn player_left(player: i64, reason: GString);

    /// This host has turned away a peer, by the id that its `MultiplayerPeer` gives it.
    #[signal]
    fn refused(peer_id: i64, reason: GString);

    /// The game is slowing for a player.
    #[signal]
    fn lagging(player: i64);

    /// That player has caught up.
    #[signal]
    fn caught_up(player: i64);

    /// A guest's game differed from the host's, and has been replaced by it. The report says where.
    #[signal]
    fn desynced(player: i64, tick: i64, report: GString);

    /// Lets others join the world as it stands, over a peer that is a server. The match polls that peer and closes it
    /// at the end, unless it is `multiplayer.multiplayer_peer`, which it shares with your RPCs.
    #[func(gd_self)]
    fn host(this: Gd<Self>, peer: Option<Gd<MultiplayerPeer>>) -> Answer {
        Ok(Self::begin(this, peer, true)?)
    }

    /// Begins to join a host, over a peer that is a client and may still be connecting. `joined` or `ended` follows.
    #[func(gd_self)]
    fn join(this: Gd<Self>, peer: Option<Gd<MultiplayerPeer>>) -> Answer {
        Ok(Self::begin(this, peer, false)?)
    }

    /// Ends the match for this peer, if there is one.
    #[func(gd_self)]
    fn leave(this: Gd<Self>) {
        let world = this.bind().world.clone();
        if let Some(world) = world {
            // If the world is gone, so is its match, which the next poll notices.
            _ = world.with(|world| {
                Match::leave(world);
                Ok(())
            });
        }
        Self::poll(this);
    }

    /// Drops a player from this host's match. Every peer hears the reason.
    #[func]
    fn kick(&self, player: i64, #[opt(default = "")] reason: GString) -> Answer {
        let world = self.world.as_ref().ok_or_else(|| error!(WrongState, "no match is going on"))?;
        Ok(world.with(|world| Match::of(world)?.kick(narrow(player, "a player")?, &reason.to_string()))?)
    }

    /// Receives, sends and emits the signals. Each frame does so; call it if you run the runtime's phases yourself.
    #[func(gd_self)]
    fn poll(mut this: Gd<Self>) {
        let mut closing = std::mem::take(&mut this.bind_mut().closing);
        closing.retain_mut(Transport::linger);
        this.bind_mut().closing.extend(closing);
        let world = this.bind().world.clone();
        let transport = this.bind_mut().transport.take();
        let (Some(world), Some(mut transport)) = (world, transport) else { return };
        transport.poll();
        let (notices, info) = exchange(&world, &mut transport).unwrap_or_else(|gone| {
            let (kind, text) = (NoticeKind::Ended, gone.message().into());
            (vec![Notice { kind, player: 0, connection: 0, tick: 0, text }], MatchInfo::default())
        });
        transport.send();
        let emitter = Emitter(this.instance_id());
        this.bind_mut().keep(transport, info);
        notices.into_iter().for_each(|notice| announce(&emitter, notice));
    }

    /// How the world stands to the match.
    #[func]
    fn get_state(&self) -> State {
        State::of(self.info.state)
    }

    #[func]
    fn get_player(&self) -> i64 {
        self.info.player.into()
    }

    /// How many ticks later a command applies here than it would alone.
    #[func]
    fn get_input_delay(&self) -> i64 {
        self.info.input_delay.into()
    }

    /// The seconds from this guest to the host and back.
    #[func]
    fn get_round_trip(&self) -> f64 {
        f64::from(self.info.round_trip) / 1000.0
    }

    /// The last tick that can no longer change here.
    #[func]
    fn get_confirmed_tick(&self) -> i64 {
        self.info.confirmed_tick as i64
    }

    /// A player whom the game is slowing for, or 0.
    #[func]
    fn get_lagging_player(&self) -> i64 {
        self.info.lagging_player.into()
    }

    /// How much of the host's state has arrived, from 0 to 1.
    #[func]
    fn get_progress(&self) -> f64 {
        self.info.progress
    }

    /// How many times this guest has rolled back.
    #[func]
    fn get_rollback_count(&self) -> i64 {
        self.info.rollbacks as i64
    }

    #[func(gd_self)]
    fn _keel_frame(this: Gd<Self>, _tag: i64, _delta: f64) {
        Self::poll(this);
    }
}

impl KeelMatch {
    fn begin(mut this: Gd<Self>, peer: Option<Gd<MultiplayerPeer>>, is_host: bool) -> Result<()> {
        let peer = crate::bridge::required(peer)?;
        let (wanted, maker) = if is_host { ("server", "create_server") } else { ("client", "create_client") };
        let status = peer.get_connection_status();
        let is_server = status == ConnectionStatus::CONNECTED && peer.get_unique_id() == 1;
        if status == ConnectionStatus::DISCONNECTED || is_server != is_host {
            refuse!(InvalidArgument, "the peer must be a {wanted}, as after `{maker}` has succeeded");
        } else if this.bind().world.is_some() {
            refuse!(WrongState, "a match is going on already; leave that one first");
        } else if this.bind().closing.iter().any(|old| old.uses(&peer) && !old.is_shared()) {
            refuse!(WrongState, "that peer is being closed with the last match; create a new one");
        }
        let (world, options) = (this.bind().main_world()?, this.bind().options()?);
        let info = world.with(|world| {
            if is_host { Match::host(world, options) } else { Match::join(world, options) }?;
            Ok(Match::info(world))
        })?;
        let scene = this.get_multiplayer().and_then(|scene| scene.try_cast::<SceneMultiplayer>().ok());
        let scene = scene.filter(|scene| scene.get_multiplayer_peer().as_ref() == Some(&peer));
        let mut node = this.bind_mut();
        node.world = Some(world);
        node.keep(Transport::new(peer, scene, is_host), info);
        Ok(())
    }

    fn main_world(&self) -> Result<WorldRef> {
        let runtime = self.runtime.clone().filter(Gd::is_instance_valid);
        let runtime = runtime.or_else(|| self.base().get_parent()?.try_cast().ok());
        let runtime =
            runtime.ok_or_else(|| error!(WrongState, "set `runtime`, or make this a child of a KeelRuntime"))?;
        let world = runtime.bind().main_world();
        world.ok_or_else(|| error!(WrongState, "the runtime has no world; a child of it can await `started`"))
    }

    fn options(&self) -> Result<MatchOptions> {
        let milliseconds = |seconds, what| narrow((nanoseconds(seconds)? / 1_000_000) as i64, what);
        Ok(MatchOptions {
            version: self.version.to_string(),
            watch: self.watch,
            player: narrow(self.wanted_player, "`wanted_player`")?,
            ticket: self.ticket as u64,
            report_outcomes: self.report_outcomes,
            timeout: milliseconds(self.timeout, "`timeout`")?,
            rollback: self.rollback,
            input_delay: narrow(self.min_input_delay, "`min_input_delay`")?,
            max_players: narrow(self.max_players, "`max_players`")?,
            max_watchers: narrow(self.max_watchers, "`max_watchers`")?,
            max_lag: milliseconds(self.max_lag, "`max_lag`")?,
            host_sets_pace: self.host_sets_pace,
        })
    }

    fn keep(&mut self, transport: Transport, info: MatchInfo) {
        if info.ticket != 0 {
            self.ticket = info.ticket as i64;
        }
        self.info = info;
        if info.state == MatchState::Alone {
            self.world = None;
            self.closing.push(transport);
        } else {
            self.transport = Some(transport);
        }
    }
}

/// Fails if the world is gone.
fn exchange(world: &WorldRef, transport: &mut Transport) -> Result<(Vec<Notice>, MatchInfo)> {
    let is_down = transport.is_down();
    world.with(|world| {
        if is_down && Match::info(world).state == MatchState::Hosting {
            Match::leave(world);
        }
        let own = Match::of(world)?;
        transport.exchange(own);
        if is_down {
            own.disconnect(HOST_CONNECTION);
        }
        Ok((std::iter::from_fn(|| own.next_notice()).collect(), Match::info(world)))
    })
}

fn announce(node: &Emitter, Notice { kind, player, connection, tick, text: words }: Notice) {
    if kind == NoticeKind::Desync {
        refusal::log_warning(&words);
    }
    let words = text(words);
    match kind {
        NoticeKind::Joined => node.emit("joined", &[]),
        NoticeKind::Ended => node.emit("ended", vslice![words]),
        NoticeKind::PlayerJoined => node.emit("player_joined", vslice![player]),
        NoticeKind::PlayerLeft => node.emit("player_left", vslice![player, words]),
        NoticeKind::Refused => node.emit("refused", vslice![connection as i32, words]),
        NoticeKind::Lagging => node.emit("lagging", vslice![player]),
        NoticeKind::CaughtUp => node.emit("caught_up", vslice![player]),
        NoticeKind::Desync => node.emit("desynced", vslice![player, tick as i64, words]),
    }
}
