//! The cache of routes is never stale.

use keel_core::map::{Crossing, ProvinceField, WATER};
use keel_core::path::{Basis, Charge, Options, Settings};

use crate::maps::{add_profile, find, find_with, grid, one_way, times};

#[test]
fn a_ship_never_gets_an_armys_cached_path() {
    let mut atlas = one_way(&[(1, 2, "1"), (2, 4, "1"), (1, 3, "1"), (3, 4, "1")]);
    atlas.map.set(ProvinceField::Flags, 3, WATER).unwrap();
    let [army, ship] = ["army", "ship"].map(|name| add_profile(&mut atlas, name));
    atlas.set_charge(army, Basis::FlagSet, WATER.into(), Charge::BLOCKED).unwrap();
    atlas.set_charge(ship, Basis::FlagClear, WATER.into(), times("5")).unwrap();
    for cached in [false, true] {
        let routes =
            [army, ship].map(|profile| find(&atlas, 1, 4, profile)).map(|route| (route.provinces[1], route.cached));
        assert_eq!(routes, [(2, cached), (3, cached)]);
    }
}

#[test]
fn a_newly_opened_shortcut_is_taken_at_once() {
    let mut atlas = one_way(&[(1, 2, "1"), (2, 3, "1"), (1, 3, "1")]);
    let canal = atlas.map.find_edge(1, 3, Crossing::Any).unwrap().unwrap();
    for (open, path) in [(false, &[1, 2, 3][..]), (true, &[1, 3]), (false, &[1, 2, 3])] {
        atlas.map.set_edge_open(canal, open).unwrap();
        assert_eq!(find(&atlas, 1, 3, 0).provinces, path);
        atlas.prepare(0, None).unwrap();
        assert!(find(&atlas, 1, 3, 0).cached);
    }
}

#[test]
fn only_what_can_change_a_route_outdates_it() {
    let mut atlas = grid(3, 3);
    let [army, other] = ["army", "other"].map(|name| add_profile(&mut atlas, name));
    atlas.set_charge(army, Basis::Owner, 1, times("2")).unwrap();
    find(&atlas, 1, 9, army);
    atlas.map.set(ProvinceField::Development, 9, 5).unwrap();
    atlas.set_charge(other, Basis::Owner, 1, times("3")).unwrap();
    atlas.set_charge(army, Basis::Owner, 1, times("2")).unwrap();
    assert!(find(&atlas, 1, 9, army).cached);
    atlas.map.set(ProvinceField::Owner, 9, 1).unwrap();
    assert_eq!(find(&atlas, 1, 9, army).cost.floor(), 5);
    atlas.set_charge(army, Basis::Owner, 1, times("4")).unwrap();
    assert_eq!(find(&atlas, 1, 9, army).cost.floor(), 7);

    find(&atlas, 1, 9, 0);
    atlas.map.set(ProvinceField::Owner, 5, 2).unwrap();
    assert!(find(&atlas, 1, 9, 0).cached, "the default profile does not look at borders");
}

#[test]
fn the_least_recently_used_route_makes_room() {
    let mut atlas = grid(3, 3);
    atlas.configure(Settings { cache_capacity: 2, ..Settings::default() });
    assert_eq!(
        [2, 3, 2, 4, 2, 3].map(|goal| find(&atlas, 1, goal, 0).cached),
        [false, false, true, false, true, false]
    );
    let counts = atlas.statistics();
    assert_eq!([counts.cache_hits, counts.cache_misses, counts.cache_evictions, counts.cache_entries], [2, 4, 2, 2]);
    atlas.configure(Settings { cache_capacity: 1, ..Settings::default() });
    assert_eq!([3, 2, 2].map(|goal| find(&atlas, 1, goal, 0).cached), [true, false, true]);
}

#[test]
fn routes_expire_are_cleared_and_can_pass_the_cache_by() {
    let mut atlas = grid(3, 3);
    atlas.configure(Settings { cache_frames: 2, ..Settings::default() });
    let by_frame = [(); 4].map(|()| (find(&atlas, 1, 9, 0).cached, atlas.next_frame()).0);
    assert_eq!(by_frame, [false, true, false, true]);
    find(&atlas, 1, 9, 0);
    assert!(!find_with(&atlas, 1, 9, Options { skip_cache: true, ..Options::default() }).cached);
    assert!(!find_with(&atlas, 1, 9, Options { avoided: &[5], ..Options::default() }).cached);
    assert!(find(&atlas, 1, 9, 0).cached);
    atlas.clear_cache();
    assert!(!find(&atlas, 1, 9, 0).cached);
}
