//! Input delay, speed, pauses and lag.

use keel_core::base::ErrorKind;
use keel_core::net::{Match, MatchOptions, MatchState, NoticeKind::*};
use keel_core::runtime::{Stamp, StepKind};
use keel_core::time::Ratio;

use crate::game::{Game, PAY};
use crate::network::{MS, Network};
use crate::{lockstep, refused, rollback};

/// The frames from submitting a command to seeing it apply.
fn frames_to_apply(network: &mut Network, index: usize) -> u32 {
    let count = network.guest(index).applied.len();
    network.guest(index).submit(PAY, &[1]).unwrap();
    (1..600).find(|_| (network.frame(), network.guest(index).applied.len() > count).1).unwrap()
}

#[test]
fn each_guests_input_delay_follows_its_own_connection() {
    let mut network = Network::playing(lockstep(), &[10, 100]);
    for (delay, index) in [(10, 0), (100, 1), (200, 0), (20, 0)] {
        network.guests[index].delay = delay * MS;
        network.run(5000);
        let (told, measured) = (network.guest(index).info().input_delay, frames_to_apply(&mut network, index));
        let trip = (2 * delay * 60 / 1000) as u32;
        assert!((trip..trip + 8).contains(&measured) && told.abs_diff(measured) <= 3, "{delay}: {told} {measured}");
    }
    network.agree_without_trouble();
}

#[test]
fn the_least_input_delay_holds_for_the_host_too() {
    let mut network = Network::playing(MatchOptions { input_delay: 10, ..rollback() }, &[10]);
    assert_eq!(network.host.submit(PAY, &[1]).unwrap().tick, network.host.tick() + 11);
    network.run(500);
    assert_eq!(frames_to_apply(&mut network, 0), 11);
    network.run(500);
    assert_eq!(network.guest(0).info().rollbacks, 0);
}

#[test]
fn a_guest_ticks_evenly_through_jitter() {
    for options in [lockstep(), rollback()] {
        let mut network = Network::playing(options, &[50]);
        network.guests[0].jitter = 40 * MS;
        network.run(3000);
        let uneven = (0..600).filter(|_| {
            let before = network.guest(0).tick();
            network.frame();
            network.guest(0).tick() != before + 1
        });
        let uneven = uneven.count();
        assert!(uneven < 60, "{uneven}");
    }
}

#[test]
fn slow_and_fast_games_stay_in_step() {
    for (options, rate) in [(lockstep(), 1), (rollback(), 1), (lockstep(), 3000), (rollback(), 3000)] {
        let mut network = Network::new(Game::with(None, rate), options.clone());
        network.add(Game::with(None, rate), options, 30);
        network.run(1500);
        network.guest(0).submit(PAY, &[5]).unwrap();
        network.run(2600);
        assert_eq!((network.host.tick() / u64::from(rate), network.host.gold(2)), (4, 5));
        assert_eq!(network.host.heard(Lagging), []);
        network.agree_without_trouble();
    }
}

#[test]
fn any_player_sets_the_speed_and_the_pause_and_a_paused_game_obeys() {
    for options in [lockstep(), rollback()] {
        let mut network = Network::playing(options, &[30, 80]);
        network.guest(0).clock().write().unwrap().set_speed(Ratio::whole(3));
        network.run(1000);
        let before = network.guest(1).tick();
        network.run(1000);
        assert!((network.guest(1).tick() - before).abs_diff(180) < 10);

        let guest = network.guest(1);
        guest.submit(PAY, &[1]).unwrap();
        guest.pause(true);
        guest.submit(PAY, &[2]).unwrap();
        guest.world().submit(Stamp { tick: before + 1000, ..Stamp::default() }, PAY, &[4]).unwrap();
        guest.runtime.apply_commands(guest.id).unwrap();
        network.run(1000);
        let tick = network.host.tick();
        for game in network.guests.iter().map(|guest| &guest.game).chain([&network.host]) {
            assert_eq!((game.clock().read().is_paused(), game.tick(), game.gold(3)), (true, tick, 3));
        }
        network.host.submit(PAY, &[7]).unwrap();
        network.host.runtime.apply_commands(network.host.id).unwrap();
        network.host.pull();
        assert_eq!((network.host.gold(1), network.host.world().waiting_commands() > 0), (7, true));
        network.guest(0).pause(false);
        network.run(6000);
        assert_eq!(network.guest(0).gold(3), 7);
        network.agree_without_trouble();
    }
}

#[test]
fn a_pace_that_is_not_allowed_comes_back() {
    for (host_sets_pace, watch, speed) in [(true, false, 2), (false, true, 2), (false, false, 1001)] {
        let mut network = Network::new(Game::new(), MatchOptions { host_sets_pace, ..lockstep() });
        network.add(Game::new(), MatchOptions { watch, ..lockstep() }, 20);
        network.run(1000);
        network.guest(0).clock().write().unwrap().set_speed(Ratio::whole(speed));
        network.run(500);
        assert_eq!([network.host.clock(), network.guest(0).clock()].map(|one| one.read().speed()), [Ratio::ONE; 2]);
    }
}

#[test]
fn a_tick_that_pauses_the_game_pauses_it_once() {
    let mut network = Network::playing(rollback(), &[100]);
    let hook = |game: &mut Game, step: keel_core::runtime::Step| {
        if step.kind == StepKind::Tick && step.tick == 200 {
            game.pause(true);
        }
    };
    (network.host.hook, network.guest(0).hook) = (hook, hook);
    while !network.host.clock().read().is_paused() {
        network.frame();
    }
    assert_eq!(network.host.tick(), 200);
    network.host.pause(false);
    network.run(1000);
    assert!(network.host.tick() > 255);
    network.agree_without_trouble();
}

#[test]
fn the_game_waits_for_a_lagging_player_and_says_who_it_is() {
    let mut network = Network::playing(lockstep(), &[20, 20]);
    network.add(Game::new(), MatchOptions { watch: true, ..lockstep() }, 20);
    network.run(1000);
    let start = network.host.tick();
    network.guests[2].frozen_until = network.now + 3000 * MS;
    network.run(3000);
    assert_eq!(
        (network.host.tick() - start, network.host.heard(Lagging).len()),
        (180, 0),
        "a watcher is not waited for"
    );

    network.guests[1].frozen_until = network.now + 4000 * MS;
    network.run(3900);
    assert!(network.host.tick() - start - 180 <= 60);
    assert_eq!([network.host.info().lagging_player, network.guest(0).info().lagging_player], [3, 3]);
    network.run(3000);
    for game in [&network.host, &network.guests[0].game] {
        assert_eq!((game.heard(Lagging), game.heard(CaughtUp)), (vec![(3, "")], vec![(3, "")]));
    }
    network.agree_without_trouble();
}

#[test]
fn silence_ends_a_connection_and_a_long_frame_does_not() {
    let mut network = Network::playing(lockstep(), &[20, 20]);
    network.host.frame(60_000 * MS);
    network.run(1000);
    assert_eq!(network.host.heard(Lagging), []);
    network.guests[0].stalled_until = u64::MAX;
    network.run(11_000);
    network.host.heard_once(PlayerLeft, "has not been heard from for 10000 ms");
    network.guest(0).heard_once(Ended, "the host has not been heard from for 10000 ms");
    assert!(network.guest(0).clock().read().is_paused());
    assert_eq!([0, 1].map(|index| network.guest(index).info().state), [MatchState::Alone, MatchState::Joined]);
    network.agree();
}

#[test]
fn an_idle_player_moves_few_bytes() {
    for options in [lockstep(), rollback()] {
        let mut network = Network::playing(options, &[65]);
        (network.guests[0].bytes_moved, network.guests[0].packets_moved) = (0, 0);
        network.run(10_000);
        // With the headers of IP and UDP.
        let bytes = network.guests[0].bytes_moved + 28 * network.guests[0].packets_moved;
        assert!(bytes < 20_000, "{bytes}");
    }
}

#[test]
fn only_the_host_moves_the_world_and_its_guests_follow() {
    let mut network = Network::playing(rollback(), &[20]);
    let (host, id) = (&mut network.host, network.guests[0].game.id);
    host.submit(PAY, &[9]).unwrap();
    host.runtime.save(id, b"").unwrap();
    host.runtime.record(id, b"").unwrap();
    host.pull();
    let (save, tick) = (host.file.clone(), host.tick());
    host.runtime.end_replay(id).unwrap();
    host.pull();
    refused(host.runtime.play(id, &host.file, false), ErrorKind::WrongState, "leave that before playing a replay");
    refused(
        host.runtime.reload(id, &Default::default(), false, &mut Default::default()),
        ErrorKind::WrongState,
        "leave",
    );
    refused(Match::join(host.world(), lockstep()), ErrorKind::WrongState, "in a match already");
    let guest = network.guest(0);
    refused(guest.runtime.load(id, &save, false), ErrorKind::WrongState, "only the host may load");
    refused(guest.runtime.restore(id, 1), ErrorKind::WrongState, "only the host may restore");
    refused(guest.runtime.begin_ticks(id, 1), ErrorKind::WrongState, "only the host may order ticks");
    refused(guest.runtime.set_mode(id, Some("Duel")), ErrorKind::WrongState, "only the host may run a game mode");

    network.host.runtime.begin_ticks(id, 200).unwrap();
    network.host.pull();
    network.run(3000);
    assert!(network.guest(0).tick() > tick + 200);
    // This one is meant for a game that is about to be gone.
    network.guest(0).submit(PAY, &[1]).unwrap();
    network.host.runtime.load(id, &save, false).unwrap();
    network.run(1000);
    assert_eq!(network.guest(0).heard(Joined).len(), 2);
    assert_eq!([network.guest(0).gold(1), network.guest(0).gold(2)], [9, 0], "the save has the command that waited");
    network.agree_without_trouble();
}

#[test]
fn a_world_that_leaves_goes_on_alone_with_its_waiting_commands() {
    let mut network = Network::playing(lockstep(), &[20]);
    network.host.submit(PAY, &[3]).unwrap();
    Match::leave(network.host.world());
    network.host.submit(PAY, &[4]).unwrap();
    network.run(500);
    assert_eq!((network.host.gold(1), network.host.info().state), (7, MatchState::Alone));
    network.guest(0).heard_once(Ended, "the host has ended the match");
}

#[test]
fn a_command_from_another_thread_travels_even_during_a_tick() {
    let mut network = Network::playing(lockstep(), &[20]);
    network.guest(0).hook = |game, step| {
        if step.kind == StepKind::Tick && step.tick == 150 {
            std::thread::scope(|scope| scope.spawn(|| game.submit(PAY, &[6])).join().unwrap().unwrap());
        }
    };
    network.run(2000);
    assert_eq!(network.host.gold(2), 6);
    network.agree_without_trouble();
}
