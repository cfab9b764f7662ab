//! Joining late, coming back, and watching.

use keel_core::base::ErrorKind;
use keel_core::net::{Match, MatchOptions, MatchState, NoticeKind::*};
use keel_core::runtime::{Stamp, StepKind};
use keel_core::table::ColumnType;

use crate::game::{Game, PAY};
use crate::network::{FRAME, Network};
use crate::{lockstep, refused};

fn players(game: &mut Game) -> Vec<u32> {
    game.world().players().collect()
}

#[test]
fn a_large_state_comes_compressed_and_in_pieces_while_the_game_goes_on() {
    let large = || {
        let game = Game::new();
        game.towns.add_rows(50_000).unwrap();
        game.towns.add_column("walls", ColumnType::Int64).unwrap();
        game
    };
    let mut network = Network::new(large(), lockstep());
    network.run(500);
    network.add(large(), lockstep(), 50);
    refused(network.guest(0).submit(PAY, &[1]), ErrorKind::WrongState, "has not joined the match yet");
    let mut progress = vec![0.0];
    while network.guest(0).info().state == MatchState::Joining {
        network.host.submit(PAY, &[1]).unwrap();
        network.frame();
        progress.push(network.guest(0).info().progress);
    }
    progress.dedup();
    assert!(progress.len() > 5 && progress.is_sorted() && network.guests[0].bytes_moved < 300_000, "{progress:?}");
    assert_eq!(network.host.tick(), network.now / FRAME);
    network.agree_without_trouble();
}

#[test]
fn a_ticket_gets_a_player_back_and_keeps_the_seat_from_others() {
    for host_notices in [true, false] {
        let mut network = Network::playing(MatchOptions { max_players: 3, ..lockstep() }, &[20, 20]);
        network.cut(0, host_notices);
        network.run(500);
        network.guest(0).heard_once(Ended, "the connection was lost");
        network.add(Game::new(), MatchOptions { ticket: 12345, ..lockstep() }, 20);
        network.run(500);
        network.guest(2).heard_once(Ended, "the match is full");
        network.join(0, lockstep());
        network.run(1000);
        assert_eq!((network.guest(0).info().player, network.guest(1).heard(PlayerLeft).len()), (2, 1));
        assert_eq!(network.host.heard(PlayerJoined), [(2, ""), (3, ""), (2, "")]);

        // A program that starts anew brings the ticket that it has stored.
        let ticket = network.guest(1).info().ticket;
        network.add(Game::new(), MatchOptions { ticket, ..lockstep() }, 20);
        network.run(1000);
        network.guest(1).heard_once(Ended, "the player has connected again");
        assert_eq!((network.guest(3).info().player, players(network.guest(3))), (3, vec![1, 2, 3]));
        network.agree();
    }
}

#[test]
fn a_new_player_gets_the_seat_that_it_asks_for_or_else_an_unused_one() {
    let mut network = Network::playing(MatchOptions { max_players: 4, ..lockstep() }, &[20]);
    Match::leave(network.guest(0).world());
    for (wanted, given) in [(4, 4), (4, 0), (0, 3), (0, 2), (0, 0)] {
        let index = network.add(Game::new(), MatchOptions { player: wanted, ..lockstep() }, 20);
        network.run(1000);
        assert_eq!(network.guest(index).info().player, given);
    }
    network.host.heard_once(PlayerLeft, "the guest has left");
    network.guest(2).heard_once(Ended, "player 4 is not free");
}

#[test]
fn a_server_has_no_player_and_its_game_mode_sees_them_come_and_go() {
    let mut server = Game::new();
    server.runtime.set_mode(server.id, Some("Duel")).unwrap();
    server.hook = |game, step| {
        if step.kind == StepKind::PlayerJoin {
            game.world().submit(Stamp { player: step.subject, ..Stamp::default() }, PAY, &[50]).unwrap();
        }
    };
    let mut network = Network::new(server, MatchOptions { watch: true, ..lockstep() });
    for _ in 0..2 {
        let mut guest = Game::new();
        guest.runtime.set_mode(guest.id, Some("Duel")).unwrap();
        network.add(guest, lockstep(), 20);
        network.run(1000);
    }
    network.host.net().kick(1, "No\ncheating").unwrap();
    refused(network.host.net().kick(1, ""), ErrorKind::NotFound, "no guest is player 1");
    network.run(500);
    network.guest(0).heard_once(Ended, "No cheating");
    let guest = network.guest(1);
    assert_eq!((players(guest), guest.gold(1), guest.gold(2)), (vec![2], 50, 50));
    assert_eq!(guest.runtime.world_status(guest.id).unwrap().mode, None);
    assert_eq!(network.host.steps.iter().filter(|step| step.kind == StepKind::PlayerLeave).count(), 1);
    network.join(0, lockstep());
    network.run(1000);
    assert_eq!(network.guest(0).info().player, 3, "a ticket is void after a kick");
    network.agree();
}

#[test]
fn a_watcher_follows_and_cannot_act() {
    let mut network = Network::new(Game::new(), MatchOptions { max_watchers: 1, ..lockstep() });
    for _ in 0..2 {
        network.add(Game::new(), MatchOptions { watch: true, ..lockstep() }, 20);
        network.run(1000);
    }
    refused(network.guest(0).submit(PAY, &[1]), ErrorKind::WrongState, "only watches");
    network.guest(1).heard_once(Ended, "no room for another watcher");
    assert_eq!(players(network.guest(0)), [1]);
    network.agree();
}
