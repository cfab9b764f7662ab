//! A match with one peer that sends anything.
//!
//! An input is a byte of settings, and then what that peer sends in each frame, behind its length. The seeds are what
//! an honest peer sent in the same place, so most of an input still makes sense.

use keel_core::net::{Match, MatchOptions, MatchState, NoticeKind};
use keel_core::runtime::{Phase, Stamp};

use crate::game::Game;
use crate::mutate::bytes::{put_sized, take_sized};
use crate::{Dice, Outcome, Target};

const FRAMES: usize = 24;
const FRAME: u64 = 50_000_000;
const IS_HOST: u8 = 1;
const ROLLBACK: u8 = 2;
/// The connections of the honest guest and of the other.
const HONEST: u64 = 1;
const OTHER: u64 = 2;

/// The packets of a match, from a guest or from a host.
pub const PACKETS: Target = Target { seeds: || (0..4).map(record).collect(), mutate, run };

/// What a peer sent in each frame.
type Frames = Vec<Vec<u8>>;

struct Peer(Game);

impl Peer {
    fn host(settings: u8) -> Self {
        let mut host = Self(Game::under_way());
        Match::host(host.0.world(), MatchOptions { rollback: settings & ROLLBACK != 0, ..Default::default() }).unwrap();
        [HONEST, OTHER].into_iter().for_each(|connection| host.net().connect(connection).unwrap());
        host
    }

    /// It is set up as the host was, since a load must give the host's hash.
    fn guest() -> Self {
        let mut guest = Self(Game::under_way());
        Match::join(guest.0.world(), MatchOptions { report_outcomes: true, ..Default::default() }).unwrap();
        guest
    }

    fn net(&mut self) -> &mut Match {
        Match::of(self.0.world()).unwrap()
    }

    fn state(&mut self) -> MatchState {
        Match::info(self.0.world()).state
    }

    /// Runs a frame, and gives what is to be sent on the two connections.
    fn frame(&mut self) -> [Vec<u8>; 2] {
        self.0.runtime.begin_phase(Phase::OnUpdate, FRAME).unwrap();
        self.0.pull();
        let mut sent = [Vec::new(), Vec::new()];
        while let Some(packet) = self.net().next_packet(usize::MAX) {
            sent[packet.connection as usize - 1].extend(packet.bytes);
        }
        sent
    }

    /// Does a little of everything that a player can, and goes out of step once if it `errs`.
    fn play(&mut self, frame: usize, errs: bool) {
        let game = &mut self.0;
        _ = game.world().submit(Stamp { tick: if frame == 9 { 70 } else { 0 }, ..Stamp::default() }, 1, &[frame as u8]);
        match frame {
            8 if errs => _ = game.world().random().below(2),
            18 | 21 if errs => game.world().clock().write().unwrap().set_paused(frame == 18),
            19 => _ = game.runtime.apply_commands(game.id),
            _ => {}
        }
    }
}

/// A host and an honest guest.
struct Table {
    host: Peer,
    honest: Peer,
}

impl Table {
    fn new(settings: u8) -> Self {
        Self { host: Peer::host(settings), honest: Peer::guest() }
    }

    /// Gives the host what the other guest has sent, and returns the answer.
    fn frame(&mut self, from_other: &[u8]) -> Vec<u8> {
        let [said, _] = self.honest.frame();
        self.host.net().receive(HONEST, &said);
        self.host.net().receive(OTHER, from_other);
        let [to_honest, to_other] = self.host.frame();
        self.honest.net().receive(HONEST, &to_honest);
        to_other
    }
}

fn record(settings: u8) -> Vec<u8> {
    let (mut table, mut other, mut frames) = (Table::new(settings), Peer::guest(), Frames::new());
    for frame in 0..FRAMES {
        other.play(frame, true);
        let [said, _] = other.frame();
        table.honest.play(frame, false);
        let answer = table.frame(&said);
        other.net().receive(HONEST, &answer);
        frames.push(if settings & IS_HOST != 0 { answer } else { said });
    }
    join(settings, &frames)
}

fn run(input: &[u8]) -> Outcome {
    let (settings, frames) = split(input);
    let has_stayed = if settings & IS_HOST != 0 { follow(&frames) } else { host(settings, &frames) };
    if has_stayed { Outcome::Used } else { Outcome::Refused }
}

fn host(settings: u8, frames: &Frames) -> bool {
    let mut table = Table::new(settings);
    for (frame, bytes) in frames.iter().enumerate() {
        table.honest.play(frame, false);
        table.frame(bytes);
    }
    let notices: Vec<_> = std::iter::from_fn(|| table.host.net().next_notice()).collect();
    table.host.0.world().clock().write().unwrap().set_paused(true);
    for _ in 0..200 {
        table.frame(&[]);
        if table.honest.state() == MatchState::Joined && table.honest.0.world().hash() == table.host.0.world().hash() {
            let is_trouble = |kind| matches!(kind, NoticeKind::Desync | NoticeKind::PlayerLeft | NoticeKind::Refused);
            assert!(!notices.iter().any(|one| one.connection == HONEST && is_trouble(one.kind)), "{notices:?}");
            return !notices.iter().any(|one| matches!(one.kind, NoticeKind::PlayerLeft | NoticeKind::Refused));
        }
    }
    panic!("the honest guest is not in step with the host: {notices:?}");
}

fn follow(frames: &Frames) -> bool {
    let mut guest = Peer::guest();
    for (frame, bytes) in frames.iter().enumerate() {
        guest.play(frame, true);
        guest.frame();
        guest.net().receive(HONEST, bytes);
    }
    let has_stayed = guest.state() == MatchState::Joined;
    guest.0.save();
    Match::leave(guest.0.world());
    guest.0.tick(2);
    guest.0.save();
    has_stayed
}

fn split(input: &[u8]) -> (u8, Frames) {
    let (settings, mut rest) = input.split_first().unwrap_or((&0, &[]));
    (*settings, std::iter::from_fn(|| take_sized::<2>(&mut rest)).take(2 * FRAMES).map(Vec::from).collect())
}

fn join(settings: u8, frames: &Frames) -> Vec<u8> {
    let mut input = vec![settings];
    frames.iter().for_each(|frame| put_sized::<2>(&mut input, frame));
    input
}

/// Changes a number in one message, or drops, repeats or moves a message.
fn mutate(input: &mut Vec<u8>, dice: &mut Dice) {
    let (settings, mut frames) = split(input);
    let (from, to) = (dice.below(frames.len()), dice.below(frames.len()));
    let Some(mut rest) = frames.get(from).map(Vec::as_slice) else { return };
    let mut messages: Vec<Vec<u8>> = Vec::new();
    while let Some(body) = take_number(&mut rest).and_then(|length| rest.split_off(..usize::try_from(length).ok()?)) {
        messages.push(body.into());
    }
    let (index, mut copy) = (dice.below(messages.len()), None);
    match (messages.get_mut(index), dice.below(8)) {
        (None, _) => {}
        (Some(_), 0) => _ = messages.remove(index),
        (Some(_), 1) => copy = Some(messages.remove(index)),
        (Some(message), 2) => copy = Some(message.clone()),
        (Some(message), _) => change_field(message, dice),
    }
    frames[from] = messages.iter().flat_map(|body| framed(body)).collect();
    frames[to].extend(copy.iter().flat_map(|body| framed(body)));
    *input = join(settings, &frames);
}

fn change_field(message: &mut Vec<u8>, dice: &mut Dice) {
    let mut rest = &message[..];
    let reach = if dice.one_in(4) { rest.len() } else { rest.len().min(7) };
    (0..dice.below(reach)).for_each(|_| _ = take_number(&mut rest));
    let start = message.len() - rest.len();
    let old = take_number(&mut rest).unwrap_or(0);
    let width = dice.pick(&[1, 4, 8]);
    message.splice(start..message.len() - rest.len(), number(dice.odd_number(old, width)));
}

fn framed(body: &[u8]) -> Vec<u8> {
    [&number(body.len() as u64), body].concat()
}

fn number(value: u64) -> Vec<u8> {
    let last = value.max(1).ilog2() / 7;
    (0..=last).map(|place| (value >> (7 * place)) as u8 & 0x7f | u8::from(place < last) << 7).collect()
}

fn take_number(rest: &mut &[u8]) -> Option<u64> {
    let bytes = rest.split_off(..=rest.iter().position(|&byte| byte < 0x80)?)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 0x7f)))
}
