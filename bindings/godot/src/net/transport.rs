//! Carries a match's bytes over a `MultiplayerPeer`.
//!
//! A peer of the match's own is polled here, and its packets are the match's bytes. The scene's peer belongs to the
//! scene's multiplayer, which also carries the game's RPCs and outlasts the match. There, each packet begins with a mark
//! and the number of the guest's attempt to join, so that other bytes and those of an earlier match are passed over.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{MultiplayerPeer, SceneMultiplayer, Time, WebSocketMultiplayerPeer};
use godot::prelude::*;
use keel_core::net::Match;

const SERVER: i32 = 1;
const MARK: &[u8] = b"KEEL";
/// The largest message that every implementation of WebRTC carries.
const PACKET_SIZE: usize = 16_000;
/// The most bytes sent to one peer in a frame, since WebSocket and WebRTC drop what overflows their buffers of 64 KiB.
const BYTES_A_FRAME: usize = 32_000;
/// How long a connection stays open after its goodbye, which closing it at once would lose.
const LINGER: Duration = Duration::from_millis(300);

/// An event from a signal of the peer or of the scene's multiplayer.
enum Signalled {
    Connected(i32),
    Disconnected(i32),
    Packet(i32, PackedByteArray),
}

#[derive(Default)]
struct Remote {
    /// The number of the guest's attempt to join, in the scene's multiplayer.
    attempt: u32,
    unsent: VecDeque<PackedByteArray>,
    /// When its last packet was queued.
    closed: Option<Instant>,
}

pub struct Transport {
    peer: Gd<MultiplayerPeer>,
    scene: Option<Gd<SceneMultiplayer>>,
    is_host: bool,
    remotes: BTreeMap<i32, Remote>,
    signalled: Rc<RefCell<Vec<Signalled>>>,
    listeners: Vec<(Gd<Object>, &'static str, Callable)>,
}

impl Transport {
    /// `scene` is the multiplayer that `peer` belongs to, if any.
    pub fn new(peer: Gd<MultiplayerPeer>, scene: Option<Gd<SceneMultiplayer>>, is_host: bool) -> Self {
        let (remotes, signalled, listeners) = Default::default();
        let mut own = Self { peer, scene, is_host, remotes, signalled, listeners };
        if !is_host {
            let attempt = own.scene.as_ref().map_or(0, |_| Time::singleton().get_ticks_usec() as u32);
            own.remotes.insert(SERVER, Remote { attempt, ..Remote::default() });
        }
        own.listen("peer_disconnected", |id, _| Some(Signalled::Disconnected(id)));
        match own.scene {
            Some(_) => own.listen("peer_packet", |id, bytes| Some(Signalled::Packet(id, bytes?.try_to().ok()?))),
            None => own.listen("peer_connected", |id, _| Some(Signalled::Connected(id))),
        }
        own
    }

    pub fn uses(&self, peer: &Gd<MultiplayerPeer>) -> bool {
        self.peer == *peer
    }

    pub fn is_shared(&self) -> bool {
        self.scene.is_some()
    }

    /// Polls the peer. It may run scripts, so nothing of the world's may be borrowed.
    pub fn poll(&mut self) {
        if self.scene.is_some() || self.is_down() {
            return;
        }
        self.peer.poll();
        while self.peer.get_available_packet_count() > 0 {
            let packet = Signalled::Packet(self.peer.get_packet_peer(), self.peer.get_packet());
            self.signalled.borrow_mut().push(packet);
        }
    }

    pub fn is_down(&self) -> bool {
        self.peer.get_connection_status() == ConnectionStatus::DISCONNECTED
    }

    /// Gives the match what has come, and takes what it has to send.
    pub fn exchange(&mut self, own: &mut Match) {
        let mut gone = Vec::new();
        for signalled in self.signalled.take() {
            match signalled {
                Signalled::Connected(id) => self.open(id, 0, own),
                Signalled::Packet(id, bytes) => self.receive(id, bytes.as_slice(), own),
                Signalled::Disconnected(id) => gone.push(id),
            }
        }
        // Handle disconnections after the packets, since a peer reports its last packets late.
        for id in gone {
            self.remotes.remove(&id).into_iter().for_each(|remote| own.disconnect(connection(id, remote.attempt)));
        }
        while let Some(packet) = own.next_packet(PACKET_SIZE) {
            let Some(remote) = self.remotes.get_mut(&(packet.connection as i32)) else { continue };
            let head = self.scene.as_ref().map_or_else(Vec::new, |_| [MARK, &remote.attempt.to_le_bytes()].concat());
            remote.unsent.push_back([&head, packet.bytes].concat().into());
            remote.closed = packet.close.then(Instant::now);
        }
    }

    /// Sends what there is room for, and closes the connections that are done.
    pub fn send(&mut self) {
        if self.peer.get_connection_status() != ConnectionStatus::CONNECTED {
            return;
        }
        let known = self.scene.as_ref().map(|scene| scene.get_peers());
        let is_enet = self.peer.is_class("ENetMultiplayerPeer");
        for (&id, remote) in
            self.remotes.iter_mut().filter(|(id, _)| known.as_ref().is_none_or(|all| all.contains(**id)))
        {
            let mut room = if is_enet { usize::MAX } else { BYTES_A_FRAME.saturating_sub(buffered(&self.peer, id)) };
            while let Some(bytes) = remote.unsent.pop_front_if(|bytes| bytes.len() <= room) {
                room -= bytes.len();
                if let Some(scene) = &mut self.scene {
                    scene.send_bytes_ex(&bytes).id(id).mode(TransferMode::RELIABLE).done();
                } else {
                    self.peer.set_target_peer(id);
                    self.peer.set_transfer_mode(TransferMode::RELIABLE);
                    self.peer.put_packet(&bytes);
                }
            }
        }
        if self.is_host && self.scene.is_none() {
            self.remotes.extract_if(.., |_, remote| remote.is_done()).for_each(|(id, _)| self.peer.disconnect_peer(id));
        }
    }

    /// Keeps sending after the match has ended. Returns false once the goodbyes have had time to arrive.
    pub fn linger(&mut self) -> bool {
        self.poll();
        for signalled in self.signalled.take() {
            if let Signalled::Disconnected(id) = signalled {
                self.remotes.remove(&id);
            }
        }
        self.send();
        let is_waiting = |remote: &Remote| remote.closed.is_some() && !remote.is_done();
        self.peer.get_connection_status() == ConnectionStatus::CONNECTED && self.remotes.values().any(is_waiting)
    }

    fn listen(&mut self, signal: &'static str, hear: fn(i32, Option<&Variant>) -> Option<Signalled>) {
        let mut source = self.scene.clone().map_or_else(|| self.peer.clone().upcast::<Object>(), Gd::upcast);
        let queue = Rc::clone(&self.signalled);
        let listener = Callable::from_fn(signal, move |arguments: &[&Variant]| {
            let id = arguments.first().and_then(|id| id.try_to().ok());
            queue.borrow_mut().extend(id.and_then(|id| hear(id, arguments.get(1).copied())));
        });
        source.connect(signal, &listener);
        self.listeners.push((source, signal, listener));
    }

    /// Tells the host of a guest, unless it knows of this attempt.
    fn open(&mut self, id: i32, attempt: u32, own: &mut Match) {
        let old = self.remotes.get(&id).map(|remote| remote.attempt);
        if self.is_host && old != Some(attempt) {
            old.into_iter().for_each(|old| own.disconnect(connection(id, old)));
            self.remotes.insert(id, Remote { attempt, ..Remote::default() });
            // It is refused only once the match has ended.
            _ = own.connect(connection(id, attempt));
        }
    }

    fn receive(&mut self, id: i32, packet: &[u8], own: &mut Match) {
        let opened = match self.scene {
            Some(_) => packet.strip_prefix(MARK).and_then(<[u8]>::split_first_chunk),
            None => Some((&[0; 4], packet)),
        };
        let Some((attempt, bytes)) = opened.map(|(attempt, bytes)| (u32::from_le_bytes(*attempt), bytes)) else {
            return;
        };
        self.open(id, attempt, own);
        if self.remotes.get(&id).is_some_and(|remote| remote.attempt == attempt) {
            own.receive(connection(id, attempt), bytes);
        }
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.listeners.iter_mut().for_each(|(source, signal, listener)| source.disconnect(*signal, listener));
        if self.scene.is_none() {
            self.peer.close();
        }
    }
}

impl Remote {
    fn is_done(&self) -> bool {
        self.closed.is_some_and(|closed| closed.elapsed() > LINGER)
    }
}

fn connection(id: i32, attempt: u32) -> u64 {
    u64::from(attempt) << 32 | u64::from(id as u32)
}

/// The bytes that wait in a WebSocket's buffer, or 0 for any other peer.
fn buffered(peer: &Gd<MultiplayerPeer>, id: i32) -> usize {
    let socket = peer.clone().try_cast::<WebSocketMultiplayerPeer>().ok().and_then(|peer| peer.get_peer(id));
    socket.map_or(0, |socket| socket.get_current_outbound_buffered_amount() as usize)
}
