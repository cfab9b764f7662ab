//! Peers that break the rules. Their messages are written out here, which also pins the protocol.

use keel_core::base::ErrorKind;
use keel_core::net::limits::*;
use keel_core::net::{Match, MatchState, NoticeKind::*};
use keel_core::runtime::Stamp;

use crate::game::{Game, PAY};
use crate::network::Network;
use crate::{lockstep, refused};

fn number(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

/// A message of a tag and numbers, and perhaps then bytes.
fn message(numbers: &[u64], bytes: Option<&[u8]>) -> Vec<u8> {
    let mut body: Vec<_> = numbers.iter().flat_map(|&one| number(one)).collect();
    body.extend(bytes.into_iter().flat_map(|bytes| [number(bytes.len() as u64), bytes.into()].concat()));
    [number(body.len() as u64), body].concat()
}

fn command(tick: u64, size: usize) -> Vec<u8> {
    message(&[2, 1, tick, 1, PAY.into()], Some(&vec![0; size]))
}

#[test]
fn a_guest_that_breaks_a_rule_is_dropped_with_the_reason_and_the_others_play_on() {
    type Forge = fn(u64) -> Vec<u8>;
    let cases: [(Forge, &str); 12] = [
        (|_| command(5, 1), "a command for tick 5, which it knows to be past"),
        (|now| command(now + FARTHEST_TICK + 5, 1), "more than 65536 ticks after"),
        (|_| command(u64::MAX, 1), "more than 65536 ticks after"),
        (|now| command(now + 5, LONGEST_COMMAND + 1), "the limit in a match is 65536"),
        (|now| command(now + 5, 0).repeat(30_000), "is flooding it"),
        (|_| message(&[3], None).repeat(30_000), "is flooding it"),
        (|_| vec![0; 4 << 20], "more bytes came at once"),
        (|_| number(1 << 40), "longer than the limit"),
        (|_| message(&[99], None), "no message of a match"),
        (|_| message(&[0, 1], Some(b"")), "says hello first, and once"),
        (|now| message(&[5, 1, 1, 1, now + 100, 0], None), "claims to be at tick"),
        (|now| message(&[6, 1, now + 100], None), "claims to be out of step"),
    ];
    for (forge, reason) in cases {
        let mut network = Network::playing(lockstep(), &[20, 20]);
        let bytes = forge(network.host.tick());
        network.host.net().receive(1, &bytes);
        network.run(500);
        network.guest(0).heard_once(Ended, reason);
        network.guest(1).heard_once(PlayerLeft, reason);
        network.guest(1).submit(PAY, &[1]).unwrap();
        network.run(500);
        network.agree();
        assert_eq!(network.host.gold(3), 1);
    }
}

#[test]
fn commands_cannot_pile_up_at_the_host() {
    let mut network = Network::playing(lockstep(), &[20]);
    let tick = network.host.tick() + 60_000;
    for _ in 0..33 {
        network.host.net().receive(1, &command(tick, LONGEST_COMMAND));
        network.run(1100);
    }
    network.host.heard_once(PlayerLeft, "waiting commands hold at most");
}

#[test]
fn the_sender_is_the_connections_player_and_a_watcher_has_none() {
    let mut network = Network::playing(lockstep(), &[20]);
    network.add(Game::new(), keel_core::net::MatchOptions { watch: true, ..lockstep() }, 20);
    network.run(1000);
    let tick = network.host.tick() + 5;
    (1..=3).for_each(|connection| network.host.net().receive(connection, &command(tick, 0)));
    network.run(500);
    assert_eq!(network.host.applied, [(tick, 2, vec![])]);
    network.guest(1).heard_once(Ended, "although it watches");
}

#[test]
fn an_honest_guest_is_refused_its_own_mistakes_and_stays_in() {
    let mut network = Network::playing(lockstep(), &[20]);
    let guest = network.guest(0);
    let mut submit =
        |tick, player, sequence, size| guest.world().submit(Stamp { tick, player, sequence }, PAY, &vec![0; size]);
    refused(submit(0, 1, 0, 0), ErrorKind::InvalidArgument, "this peer is player 2, and cannot act for player 1");
    refused(submit(5, 2, 0, 0), ErrorKind::InvalidArgument, "a command for tick 5 is late");
    refused(submit(0, 0, 1, 0), ErrorKind::InvalidArgument, "a match gives each command its sequence");
    refused(submit(1 << 20, 0, 0, 0), ErrorKind::LimitExceeded, "more than 65536 ticks");
    refused(submit(0, 0, 0, LONGEST_COMMAND + 1), ErrorKind::LimitExceeded, "the limit in a match");
    // It sends all that it may, and a stall brings eight seconds of that at once.
    network.guests[0].stalled_until = network.now + 8000 * crate::network::MS;
    let mut sent = 0;
    for _ in 0..720 {
        sent += std::iter::from_fn(|| network.guest(0).submit(PAY, &[0; 1000]).ok()).count();
        network.frame();
    }
    refused(network.guest(0).submit(PAY, &[0; 2000]), ErrorKind::LimitExceeded, "a guest sends at most");
    network.run(1000);
    network.agree_without_trouble();
    assert_eq!(network.host.applied.len(), sent);
}

#[test]
fn strangers_are_few_and_brief() {
    let mut network = Network::new(Game::new(), lockstep());
    (100..200).for_each(|connection| network.host.net().connect(connection).unwrap());
    refused(network.host.net().connect(199), ErrorKind::AlreadyExists, "connection 199 is open already");
    network.host.net().receive(199, b"GET / HTTP/1.1\r\n".repeat(9).as_slice());
    network.host.net().receive(198, &message(&[0, 77], Some(b"from the future")));
    network.add(Game::new(), lockstep(), 20);
    network.run(11_000);
    assert_eq!(network.guest(0).info().state, MatchState::Joined);
    let refusals = network.host.heard(Refused);
    assert_eq!(refusals.len(), MOST_STRANGERS - 1);
    assert!(
        refusals[0].1.ends_with("protocol 1, and the guest's 77") && refusals[1].1.contains("no message of a match")
    );
}

#[test]
fn a_hosts_state_and_messages_are_checked() {
    let welcome = message(&[0, 2, 9, 0, 0, 1], None);
    let state = |size: usize| [welcome.clone(), message(&[7, 1, 0, size as u64, 0, 0], None)].concat();
    // A deflate block that is stored as it is.
    let piece = |bytes: &[u8]| {
        let size = bytes.len() as u16;
        message(&[8], Some(&[&[1][..], &size.to_le_bytes(), &(!size).to_le_bytes(), bytes].concat()))
    };
    let mut other = Game::new();
    other.runtime.save(other.id, b"").unwrap();
    other.pull();
    let mut damaged = other.file.clone();
    damaged[600] ^= 1;
    for (bytes, reason) in [
        (state(LARGEST_STATE + 1), "the limit in a match is 268435456"),
        ([state(10), piece(&[0; 11])].concat(), "a piece of the host's state is damaged"),
        ([state(damaged.len()), piece(&damaged)].concat(), "does not match its checksum"),
        ([state(10), message(&[2, 0, 0, 1, 0, 1], Some(b""))].concat(), "makes no sense here"),
        (message(&[5, 1], Some(b"")), "makes no sense here"),
    ] {
        let mut guest = Game::new();
        guest.set_gold(11, 42);
        Match::join(guest.world(), lockstep()).unwrap();
        guest.net().receive(0, &bytes);
        guest.frame(0);
        guest.heard_once(Ended, reason);
        assert_eq!(guest.gold(11), 42);
    }
}

#[test]
fn what_waits_on_either_side_is_bounded() {
    let mut network = Network::new(Game::new(), lockstep());
    for connection in 0..MOST_NOTICES as u64 + 10 {
        network.host.net().connect(connection).unwrap();
        network.host.net().receive(connection, &number(LONGEST_HELLO as u64 + 1));
        network.host.runtime.begin_phase(keel_core::runtime::Phase::OnUpdate, 0).unwrap();
        while network.host.runtime.next_step().is_some() {}
    }
    network.frame();
    assert_eq!((network.host.notices.len(), network.host.notices[0].connection), (MOST_NOTICES, 10));
    assert!(network.host.notices[0].text.ends_with("longer than the limit of 1048576 bytes"));

    let mut network = Network::playing(lockstep(), &[20]);
    let tick = network.host.tick() + 1000;
    let commands = message(&[2, tick, 1, 1, 0, 1], Some(&[0; LONGEST_COMMAND])).repeat(256);
    let guest = network.guest(0);
    for _ in 0..=LONGEST_BACKLOG / commands.len() {
        guest.net().receive(0, &commands);
        guest.frame(0);
    }
    guest.heard_once(Ended, "more than 134217728 bytes of the host's commands wait");
}
