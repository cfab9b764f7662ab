//! Guests whose games part from the host's.

use keel_core::net::limits::MOST_REPAIRS;
use keel_core::net::{MatchOptions, NoticeKind::*};
use keel_core::runtime::{Step, StepKind};

use crate::game::{Game, PAY};
use crate::network::{MS, Network};
use crate::{lockstep, rollback};

fn plant(game: &mut Game, step: Step) {
    if step.kind == StepKind::Tick && step.tick == 300 {
        game.set_gold(12, 99);
        game.ledger += 1;
    }
}

#[test]
fn a_desync_is_named_by_tick_table_row_and_column_and_repaired_while_the_others_play_on() {
    for options in [lockstep(), rollback()] {
        let mut network = Network::playing(options, &[40, 90]);
        network.guest(1).hook = plant;
        for _ in 0..40 {
            network.guest(1).submit(PAY, &[1]).unwrap();
            network.run(100);
        }
        assert_eq!(network.host.tick(), network.now / crate::network::FRAME);
        network.run(1000);
        network.agree();
        assert_eq!(network.host.heard(PlayerLeft), []);
        let report = "player 3 was out of step at tick 300: the host against the guest, \
                      towns.columns.gold[11] (row 12): 0 against 99";
        for game in network.guests.iter().map(|guest| &guest.game).chain([&network.host]) {
            assert_eq!((game.heard(Desync), game.gold(12), game.gold(3)), (vec![(3, report)], 0, 40));
        }
    }
}

#[test]
fn a_write_on_the_host_reaches_its_guests_as_a_desync() {
    let mut network = Network::playing(lockstep(), &[40, 90]);
    network.host.set_gold(12, 99);
    network.run(2000);
    network.agree();
    assert_eq!(network.host.heard(PlayerLeft), []);
    assert_eq!(network.host.heard(Desync).iter().filter(|one| one.1.ends_with("(row 12): 99 against 0")).count(), 2);
}

#[test]
fn state_that_is_hashed_and_not_saved_is_named_as_that() {
    let mut network = Network::playing(lockstep(), &[40]);
    network.guest(0).hook = |game, step| {
        if step.kind == StepKind::Hash && step.tick == 200 {
            game.runtime.write_step(&[1]).unwrap();
        }
    };
    network.run(3000);
    network.host.heard_once(Desync, "a subsystem hashes something that it does not save");
}

#[test]
fn a_watcher_far_behind_is_repaired_with_the_present() {
    let mut network = Network::new(Game::new(), lockstep());
    network.add(Game::new(), MatchOptions { watch: true, ..lockstep() }, 20);
    network.run(4000);
    network.guest(0).hook = plant;
    network.guests[0].frozen_until = network.now + 5000 * MS;
    network.run(8000);
    network.agree();
    assert_eq!(network.host.heard(PlayerLeft), []);
    network.guest(0).heard_once(Desync, "a watcher was out of step at tick 300: the host no longer has that tick");
}

#[test]
fn a_guest_that_never_stays_in_step_is_dropped() {
    let mut network = Network::playing(lockstep(), &[20]);
    network.guest(0).hook = |game, step| game.ledger += u64::from(step.kind == StepKind::Tick);
    network.run(5000);
    assert_eq!(network.host.heard(Desync).len(), MOST_REPAIRS);
    network.guest(0).heard_once(Ended, "out of step more than 5 times in a minute");
}
