//! Guests whose games are not the host's.

use std::sync::Arc;

use keel_core::base::NamedBytes;
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::net::{MatchOptions, MatchState, NoticeKind::*};
use keel_core::table::{ColumnType, Shared, Table};

use crate::game::Game;
use crate::lockstep;
use crate::network::Network;

const BASE: (&str, &str) = (
    "base",
    r#"{"$aspects": {"Name": {"type": "string", "cosmetic": true}}, "Pike": {"$Unit": {}, "Name": "Pike", "Men": 5}}"#,
);
const MORE: (&str, &str) = ("more", r#"{"Pike": {"Men": {"$add": 1}}}"#);
const DOUBLE: (&str, &str) = ("double", r#"{"Pike": {"Men": {"$mul": 2}}}"#);
const FRENCH: (&str, &str) = ("french", r#"{"Pike": {"Name": "Pique"}}"#);

fn knowledge(mods: &[(&str, &str)]) -> Option<Arc<Knowledge>> {
    let mut pipeline = Pipeline::new();
    mods.iter().for_each(|&(name, text)| _ = pipeline.add_source(name, vec![NamedBytes::new("data.json", text)]));
    Some(Arc::new(pipeline.build(&mut Default::default()).unwrap()))
}

fn with(mods: &[(&str, &str)]) -> Game {
    Game::with(knowledge(mods), 60)
}

/// Checks that both ends hear why, and that the guest's own game is untouched and goes on.
#[track_caller]
fn is_refused(host: Game, guest: Game, options: MatchOptions, reason: &str) {
    let mut network = Network::new(host, lockstep());
    guest.set_gold(11, 42);
    network.add(guest, options, 20);
    network.run(1000);
    network.host.heard_once(Refused, reason);
    let guest = network.guest(0);
    guest.heard_once(Ended, reason);
    assert!(guest.gold(11) == 42 && guest.tick() > 30 && guest.info().state == MatchState::Alone);
}

#[test]
fn other_data_is_refused_by_the_names_of_the_mods() {
    let edited = ("more", r#"{"Pike": {"Men": {"$add": 2}}}"#);
    for (guests, reason) in [
        (&[BASE, MORE][..], "differ from the host's: only the host has mod `double`"),
        (&[BASE, MORE, DOUBLE, ("extra", MORE.1)], "differ from the host's: only the guest has mod `extra`"),
        (&[BASE, edited, DOUBLE], "differ from the host's: the files of mod `more` differ"),
        (&[BASE, DOUBLE, MORE], "mod `double` loads after `more` on the host and before it on the guest"),
    ] {
        is_refused(with(&[BASE, MORE, DOUBLE]), with(guests), lockstep(), reason);
    }
}

#[test]
fn another_version_clock_or_set_up_is_refused() {
    let newer = MatchOptions { version: "1.1".into(), ..lockstep() };
    is_refused(Game::new(), Game::new(), newer, "the host's game has version ``, and the guest's `1.1`");
    is_refused(
        Game::new(),
        Game::with(None, 50),
        lockstep(),
        "60/1 ticks a second and 1 an hour, and the guest's 50/1",
    );
    let mut host = Game::new();
    host.world().adopt("fleets", &Shared::new(Table::default())).unwrap();
    is_refused(
        host,
        Game::new(),
        lockstep(),
        "does not load here: nothing was loaded: the file names what the game no longer has: table `fleets`",
    );

    let mut network = Network::new(Game::new(), lockstep());
    let guest = Game::new();
    guest.towns.add_column("walls", ColumnType::Int32).unwrap();
    guest.set_gold(3, 77);
    network.run(500);
    network.add(guest, lockstep(), 20);
    network.run(1000);
    network.host.heard_once(Refused, "towns.columns.walls: nothing against something");
    assert_eq!(network.guest(0).gold(3), 77, "it keeps its own game");
}

#[test]
fn a_translation_is_no_reason_to_refuse_a_guest_or_a_replay() {
    let with_units = |mods| {
        let game = with(mods);
        let unit = game.towns.add_column("unit", ColumnType::Being).unwrap();
        game.towns.write(unit, Some(&[1]), [1u32].as_slice().into()).unwrap();
        game
    };
    let mut host = with_units(&[BASE, MORE]);
    host.runtime.record(host.id, b"").unwrap();
    let mut network = Network::new(host, lockstep());
    network.add(with_units(&[BASE, FRENCH, MORE]), lockstep(), 20);
    network.run(2000);
    network.agree_without_trouble();
    assert_eq!(network.guest(0).info().state, MatchState::Joined);
    network.host.runtime.end_replay(network.host.id).unwrap();
    network.host.pull();
    let mut replayed = Game::replay(&network.host.file, knowledge(&[BASE, FRENCH, MORE]));
    assert_eq!(replayed.world().hash(), network.host.world().hash());
}
