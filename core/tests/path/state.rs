//! Profiles in saves and rollbacks.

use keel_core::base::ErrorKind;
use keel_core::base::codec::{Losses, State, StateReader};
use keel_core::map::{EdgeList, NewEdge, ProvinceField};
use keel_core::path::{Basis, Charge, Pathfinder};

use crate::maps::{add_profile, find, furnished, grid, load, roll_back, save, snapshot, times};

fn at_war() -> (Pathfinder, u32) {
    let mut finder = grid(8, 8);
    let army = add_profile(&mut finder, "army");
    finder.map.set(ProvinceField::Owner, 64, 2).unwrap();
    finder.set_charges(army, Basis::Owner, [(1, Charge::BLOCKED), (2, times("3"))].into_iter()).unwrap();
    finder.set_charge(army, Basis::Province, 20, times("0.5")).unwrap();
    (finder, army)
}

#[test]
fn a_load_brings_back_profiles_their_ids_and_their_paths() {
    let (mut saved, army) = at_war();
    let gone = add_profile(&mut saved, "gone");
    saved.remove_profile(gone).unwrap();
    let mut loaded = grid(8, 8);
    load(&mut loaded, &save(&saved)).unwrap();
    assert_eq!((save(&loaded), find(&loaded, 1, 64, army)), (save(&saved), find(&saved, 1, 64, army)));
    assert_eq!((loaded.profile_named("army"), loaded.copy_profile("navy", 0)), (Ok(army), Ok(gone + 1)));
}

#[test]
fn the_profiles_of_a_patched_game_keep_their_ids() {
    let (mut saved, army) = at_war();
    add_profile(&mut saved, "rebels");
    let mut loaded = grid(8, 8);
    for name in ["navy", "air", "army"] {
        let profile = add_profile(&mut loaded, name);
        loaded.set_charge(profile, Basis::EdgeKind, 1, times("9")).unwrap();
        find(&loaded, 1, 64, profile);
    }
    let navy_route = find(&loaded, 1, 64, 1);
    load(&mut loaded, &save(&saved)).unwrap();
    assert!(loaded.profile_ids().map(|id| loaded.profile_name(id).unwrap()).eq(["navy", "air", "army", "rebels"]));
    assert_eq!((find(&loaded, 1, 64, 1), find(&loaded, 1, 64, 3)), (navy_route, find(&saved, 1, 64, army)));
}

#[test]
fn a_profile_that_was_removed_and_made_again_loads_as_it_was_saved() {
    let ((mut saved, army), (mut loaded, _)) = (at_war(), at_war());
    saved.remove_profile(army).unwrap();
    let again = add_profile(&mut saved, "Army");
    load(&mut loaded, &save(&saved)).unwrap();
    assert_eq!((loaded.profile_named("army"), save(&loaded)), (Ok(again), save(&saved)));
}

#[test]
fn a_charge_follows_its_kind_of_edge_by_name() {
    let with_kinds = |names: &[&str]| {
        let mut list = EdgeList::default();
        names.iter().for_each(|name| _ = list.kind(name).unwrap());
        let kind = list.kind("ferry").unwrap();
        list.both_ways(NewEdge { kind, ..NewEdge::border(1, 2) });
        furnished(list)
    };
    let (mut saved, mut loaded) = (with_kinds(&["ferry", "tunnel"]), with_kinds(&["bridge", "FERRY"]));
    let army = add_profile(&mut saved, "army");
    for (name, charge) in [("ferry", "3"), ("tunnel", "7")] {
        let kind = saved.map.adjacency().kind_named(name).unwrap();
        saved.set_charge(army, Basis::EdgeKind, kind.0.into(), times(charge)).unwrap();
    }
    let mut losses = Losses::default();
    loaded.read_state(StateReader::new(&save(&saved)), &mut losses).unwrap();
    assert_eq!(losses.0, ["kind of edge `tunnel`"]);
    assert_eq!(find(&loaded, 1, 2, army), find(&saved, 1, 2, army));
}

#[test]
fn equal_profiles_are_saved_alike_however_they_came_about() {
    let ((plain, _), (mut roundabout, army)) = (at_war(), at_war());
    for charge in [times("7"), Charge::ONE] {
        roundabout.set_charge(army, Basis::Province, 60, charge).unwrap();
        roundabout.reset_charges(army, Basis::Terrain, charge).unwrap();
    }
    assert_eq!(save(&roundabout), save(&plain));
}

#[test]
fn a_rollback_keeps_the_cache_and_the_index_where_nothing_differs() {
    let (mut finder, army) = at_war();
    finder.prepare(army, None).unwrap();
    let (snapshot, before) = (snapshot(&finder), find(&finder, 1, 64, army));
    finder.map.set(ProvinceField::Development, 5, 9).unwrap();
    roll_back(&mut finder, &snapshot);
    assert!(find(&finder, 1, 64, army).cached && finder.prepare(army, Some(0)).unwrap());

    finder.set_charge(army, Basis::Owner, 2, times("50")).unwrap();
    finder.prepare(army, None).unwrap();
    assert_ne!(find(&finder, 1, 64, army), before);
    roll_back(&mut finder, &snapshot);
    assert_eq!(find(&finder, 1, 64, army), before);
    assert_eq!(finder.statistics().guided_searches, 3, "the shared index outlives the rollback");
}

#[test]
fn a_damaged_save_is_refused_or_loads_as_something_that_works() {
    let (mut finder, _) = at_war();
    add_profile(&mut finder, "arms");
    let (bytes, sound) = (save(&finder), snapshot(&finder));
    let start = bytes.windows(8).position(|name| name == b"profiles").unwrap();
    let mut refusals = 0;
    for (at, flip) in (start..bytes.len()).flat_map(|at| [(at, 0x0A), (at, 0x80)]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= flip;
        match load(&mut finder, &damaged) {
            Ok(()) => finder.profile_ids().for_each(|profile| assert!(find(&finder, 1, 1, profile).provinces == [1])),
            Err(refusal) => {
                assert_eq!(refusal.kind(), ErrorKind::Corrupt);
                refusals += 1;
            }
        }
        roll_back(&mut finder, &sound);
        assert_eq!(save(&finder), bytes);
    }
    assert!(refusals > 100);
}
