//! Guests that run ahead of the host.

use keel_core::net::MatchOptions;
use keel_core::net::limits::MOST_PREDICTED;
use keel_core::runtime::Certainty::{self, *};
use keel_core::runtime::StepKind;
use keel_core::save::Header;

use crate::game::{CLAIM, Game, PAY};
use crate::network::{MS, Network};
use crate::rollback;

fn certainties(game: &Game) -> Vec<(u32, Certainty)> {
    game.events.iter().map(|(event, certainty)| (event.subject, *certainty)).collect()
}

#[test]
fn a_guest_sees_its_own_command_at_once_and_corrects_itself_for_anothers() {
    let mut network = Network::playing(rollback(), &[65, 65]);
    let stamp = network.guest(0).submit(PAY, &[5]).unwrap();
    network.frame();
    assert_eq!([network.guest(0).gold(2), network.guest(1).gold(2), network.host.gold(2)], [5, 0, 0]);
    network.run(500);
    assert_eq!(network.host.applied, [(stamp.tick, 2, vec![5])]);
    assert_eq!([0, 1].map(|index| network.guest(index).info().rollbacks), [0, 1]);
    let again = network.guest(1).steps.iter().filter(|step| step.kind == StepKind::TickEnded && step.repeat);
    let again: Vec<_> = again.map(|step| (step.tick, step.predicted)).collect();
    assert!(again[0].0 == stamp.tick && (7..=11).contains(&again.len()) && again[again.len() - 1].1, "{again:?}");
    network.agree_without_trouble();
}

#[test]
fn an_event_comes_once_however_often_its_tick_runs_and_wherever_its_command_ends_up() {
    let mut network = Network::playing(rollback(), &[65]);
    network.guests[0].stalled_until = network.now + 300 * MS;
    let stamp = network.guest(0).submit(PAY, &[5]).unwrap();
    for _ in 0..5 {
        network.host.submit(PAY, &[1]).unwrap();
        network.run(100);
    }
    network.agree_without_trouble();
    assert!(network.host.applied.iter().any(|applied| applied.1 == 2 && applied.0 > stamp.tick), "it came late");
    let seen = certainties(network.guest(0));
    assert_eq!((seen[0], seen.len()), ((2, Predicted), 6), "{seen:?}");
    assert!(network.host.events.iter().all(|event| event.1 == Certain));
}

#[test]
fn a_predicted_event_is_confirmed_or_cancelled() {
    let mut network = Network::playing(MatchOptions { report_outcomes: true, ..rollback() }, &[65, 65]);
    network.guest(0).submit(CLAIM, &[]).unwrap();
    network.run(50);
    network.guest(1).submit(CLAIM, &[]).unwrap();
    network.run(1000);
    assert_eq!(certainties(network.guest(0)), [(2, Predicted), (2, Confirmed)]);
    let loser = certainties(network.guest(1));
    assert_eq!(loser.iter().filter(|seen| seen.0 == 3).collect::<Vec<_>>(), [&(3, Predicted), &(3, Cancelled)]);
    assert_eq!(loser.iter().filter(|seen| matches!(seen, (2, Certain | Confirmed))).count(), 1);
    network.agree_without_trouble();
}

#[test]
fn a_predicted_event_whose_command_applies_in_a_pause_is_confirmed_there() {
    let mut network = Network::playing(MatchOptions { report_outcomes: true, ..rollback() }, &[65]);
    network.guest(0).submit(PAY, &[5]).unwrap();
    network.frame();
    network.host.pause(true);
    let guest = network.guest(0);
    guest.runtime.apply_commands(guest.id).unwrap();
    network.run(1000);
    assert_eq!(certainties(network.guest(0)), [(2, Predicted), (2, Confirmed)]);
}

#[test]
fn a_guest_guesses_only_so_far_and_saves_no_guess() {
    let mut network = Network::playing(rollback(), &[400]);
    network.run(5000);
    let guest = network.guest(0);
    let (confirmed, ahead) = (guest.info().confirmed_tick, guest.tick());
    assert_eq!(ahead, confirmed + MOST_PREDICTED);
    guest.runtime.save(guest.id, b"").unwrap();
    guest.pull();
    assert_eq!(guest.tick(), ahead);
    let saved = Header::read(&guest.file).unwrap().hash;
    assert_eq!((saved.tick, saved.hash), (confirmed, network.host.hashes[&confirmed]));
}
