//! The cache of routes is never stale.

use keel_core::map::{Crossing, ProvinceField, WATER};
use keel_core::path::{Basis, Charge, Options, ProfileOptions, Settings};

use crate::maps::{add_profile, find, find_with, grid, number, one_way, times};

#[test]
fn a_ship_never_gets_an_armys_cached_path() {
    let mut finder = one_way(&[(1, 2, "1"), (2, 4, "1"), (1, 3, "1"), (3, 4, "1")]);
    finder.map.set(ProvinceField::Flags, 3, WATER).unwrap();
    let [army, ship] = ["army", "ship"].map(|name| add_profile(&mut finder, name));
    finder.set_charge(army, Basis::FlagSet, WATER.into(), Charge::BLOCKED).unwrap();
    finder.set_charge(ship, Basis::FlagClear, WATER.into(), times("5")).unwrap();
    for cached in [false, true] {
        let routes =
            [army, ship].map(|profile| find(&finder, 1, 4, profile)).map(|route| (route.provinces[1], route.cached));
        assert_eq!(routes, [(2, cached), (3, cached)]);
    }
}

#[test]
fn a_newly_opened_shortcut_is_taken_at_once() {
    let mut finder = one_way(&[(1, 2, "1"), (2, 3, "1"), (1, 3, "1")]);
    let canal = finder.map.find_edge(1, 3, Crossing::Any).unwrap().unwrap();
    for (open, path) in [(false, &[1, 2, 3][..]), (true, &[1, 3]), (false, &[1, 2, 3])] {
        finder.map.set_edge_open(canal, open).unwrap();
        assert_eq!(find(&finder, 1, 3, 0).provinces, path);
        finder.prepare(0, None).unwrap();
        assert!(find(&finder, 1, 3, 0).cached);
    }
}

#[test]
fn only_what_can_change_a_route_outdates_it() {
    let mut finder = grid(3, 3);
    let [army, other] = ["army", "other"].map(|name| add_profile(&mut finder, name));
    finder.set_charge(army, Basis::Owner, 1, times("2")).unwrap();
    find(&finder, 1, 9, army);
    finder.map.set(ProvinceField::Development, 9, 5).unwrap();
    finder.set_charge(other, Basis::Owner, 1, times("3")).unwrap();
    finder.set_charge(army, Basis::Owner, 1, times("2")).unwrap();
    assert!(find(&finder, 1, 9, army).cached);
    finder.map.set(ProvinceField::Owner, 9, 1).unwrap();
    assert_eq!(find(&finder, 1, 9, army).cost.floor(), 5);
    finder.set_charge(army, Basis::Owner, 1, times("4")).unwrap();
    assert_eq!(find(&finder, 1, 9, army).cost.floor(), 7);

    find(&finder, 1, 9, 0);
    finder.map.set(ProvinceField::Owner, 5, 2).unwrap();
    assert!(find(&finder, 1, 9, 0).cached, "the default profile does not look at borders");
}

#[test]
fn a_route_stays_cached_through_changes_that_its_profile_does_not_read() {
    let fields = [ProvinceField::Owner, ProvinceField::Controller, ProvinceField::Terrain, ProvinceField::Flags];
    for (basis, read) in [Basis::Owner, Basis::Controller, Basis::Terrain, Basis::FlagSet].into_iter().zip(fields) {
        let mut finder = grid(3, 3);
        // An occupied province keeps its controller when its owner changes.
        finder.map.set(ProvinceField::Controller, 9, 3).unwrap();
        let profile =
            finder.add_profile("army", ProfileOptions { ignore_lengths: true, terrain_costs: false }).unwrap();
        finder.set_charge(profile, basis, 1, times("2")).unwrap();
        find(&finder, 1, 9, profile);
        for field in fields {
            finder.map.set(field, 9, 1).unwrap();
            assert_eq!(find(&finder, 1, 9, profile).cached, field != read, "{basis:?} after {field:?}");
        }
        finder.map.set_edge_length(1, number("7")).unwrap();
        assert!(find(&finder, 1, 9, profile).cached);
        finder.map.set_edge_open(1, false).unwrap();
        assert!(!find(&finder, 1, 9, profile).cached);
    }
}

#[test]
fn the_least_recently_used_route_makes_room() {
    let mut finder = grid(3, 3);
    finder.configure(Settings { cache_capacity: 2, ..Settings::default() });
    assert_eq!(
        [2, 3, 2, 4, 2, 3].map(|goal| find(&finder, 1, goal, 0).cached),
        [false, false, true, false, true, false]
    );
    let counts = finder.statistics();
    assert_eq!([counts.cache_hits, counts.cache_misses, counts.cache_evictions, counts.cache_entries], [2, 4, 2, 2]);
    finder.configure(Settings { cache_capacity: 1, ..Settings::default() });
    assert_eq!([3, 2, 2].map(|goal| find(&finder, 1, goal, 0).cached), [true, false, true]);
}

#[test]
fn routes_expire_are_cleared_and_can_pass_the_cache_by() {
    let mut finder = grid(3, 3);
    finder.configure(Settings { cache_frames: 2, ..Settings::default() });
    let by_frame = [(); 4].map(|()| (find(&finder, 1, 9, 0).cached, finder.next_frame()).0);
    assert_eq!(by_frame, [false, true, false, true]);
    find(&finder, 1, 9, 0);
    assert!(!find_with(&finder, 1, 9, Options { skip_cache: true, ..Options::default() }).cached);
    assert!(!find_with(&finder, 1, 9, Options { avoided: &[5], ..Options::default() }).cached);
    assert!(find(&finder, 1, 9, 0).cached);
    finder.clear_cache();
    assert!(!find(&finder, 1, 9, 0).cached);
}
