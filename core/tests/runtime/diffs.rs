//! Where two files first differ.

use keel_core::map::ProvinceField;
use keel_core::runtime::StepKind::*;
use keel_core::save::{self, SaveFile};
use keel_core::table::{Shared, Table};

use crate::game::{CONQUER, Change, Game, scripted};
use crate::replays::recorded;
use crate::saves::with_units;

fn diff(left: &[u8], right: &[u8]) -> String {
    let found = save::diff(&SaveFile::open(left).unwrap(), &SaveFile::open(right).unwrap()).unwrap();
    found.map_or_else(String::new, |found| found.to_string())
}

#[test]
fn the_first_differing_part_and_field_are_named_with_both_values() {
    let changes: [(Change, &str); 8] = [
        (|game| game.clock().write().unwrap().set_paused(true), ""),
        (|game| game.run_to(1), "clock.tick: 0 against 1"),
        (|game| game.add_men(2, -4), "armies.columns.men[1] (row 2): 0 against -4"),
        (
            |game| game.map.write().unwrap().map.set(ProvinceField::Owner, 8, 2).unwrap(),
            "map.provinces.owner[7]: 0 against 2",
        ),
        (|game| game.treasury = 0x300, "contributions.Economy[1]: 0 against 3"),
        (
            |game| game.world().adopt("ports", &Shared::new(Table::default())).unwrap(),
            "ports: nothing against something",
        ),
        (|game| game.order(5, 1, CONQUER, 1), "commands.tick[0]: nothing against 5"),
        // Peers may differ in their waiting commands, so what is hashed comes first.
        (|game| (game.order(5, 1, CONQUER, 1), game.add_men(1, 1)).1, "armies.columns.men[0] (row 1): 0 against 1"),
    ];
    let plain = Game::new().save();
    for (change, expected) in changes {
        let mut game = Game::new();
        change(&mut game);
        assert_eq!(diff(&plain, &game.save()), expected);
    }
}

#[test]
fn beings_are_compared_by_name() {
    let [a, b] = [("a", r#"{"Pike": {"$Unit": {}}}"#), ("b", r#"{"Bow": {"$Unit": {}}}"#)];
    let file = with_units(&[a, b], ["Pike", "Bow", "Bow"]).save();
    assert_eq!(diff(&file, &with_units(&[b, a], ["Pike", "Bow", "Bow"]).save()), "");
    assert_eq!(
        diff(&file, &with_units(&[b, a], ["Bow", "Pike", "Pike"]).save()),
        "armies.columns.unit[0] (row 1): `Pike` against `Bow`"
    );
}

#[test]
fn a_snapshot_of_a_past_tick_can_be_handed_in() {
    let mut game = scripted();
    game.run_to(40);
    game.runtime.snapshot(game.id, 1).unwrap();
    let then = game.save();
    game.run_to(50);
    game.runtime.save_snapshot(game.id, 1, b"").unwrap();
    let file = game.notice(Saved);
    assert_eq!((diff(&then, &file), diff(&file, &then)), (String::new(), String::new()));
    game.load(&file);
    assert!(game.save() == then);
}

#[test]
fn two_replays_differ_at_their_first_command_or_hash() {
    let with = |change: fn(&mut Game)| {
        let play = |game: &mut Game| {
            game.run_to(30);
            change(game);
            game.run_to(60);
        };
        recorded(scripted(), play).1
    };
    let plain = with(|_| {});
    assert_eq!(diff(&plain, &with(|_| {})), "");
    assert!(diff(&plain, &with(|game| game.add_men(1, 1))).starts_with("replay.hashes[30] (tick 31): "));
    let found = diff(&plain, &with(|game| game.order(40, 5, CONQUER, 1)));
    assert!(
        found.starts_with("replay.commands[4] (tick 40): ")
            && found.ends_with("tick 40 player 5 sequence 1 kind 1 bytes [01]")
    );
    assert_eq!(diff(&scripted().save(), &plain), "file: a save against a replay");
}
