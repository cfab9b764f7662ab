//! When the index is prepared, what it saves, and that it copes with any shape of map.

use keel_core::base::{Fixed, Random};
use keel_core::map::{Crossing, EdgeList, NewEdge, Point, ProvinceField};
use keel_core::path::{Acceleration, Basis, Charge, Pathfinder, Settings};

use crate::maps::{add_profile, find, furnished, grid_edges, times, uncached};

const SIDE: u32 = 36;
const LAST: u32 = SIDE * SIDE;

/// Edges of random lengths, so that the best path is the only one that the index leaves to explore.
fn rugged_edges() -> EdgeList {
    let (mut list, mut random) = (grid_edges(SIDE, SIDE), Random::new(1));
    list.edges.iter_mut().for_each(|edge| edge.length = Some(Fixed::ONE + random.fraction()));
    list
}

fn rugged(settings: Settings) -> Pathfinder {
    let mut finder = furnished(rugged_edges());
    finder.configure(settings);
    finder
}

/// The memory that the index takes with one profile prepared.
fn memory_for_one() -> u64 {
    let finder = rugged(Settings::default());
    finder.prepare(0, None).unwrap();
    finder.statistics().index_bytes
}

/// The same map with centres one apart, so that no edge is shorter than the straight line.
fn rugged_with_centres(settings: Settings) -> Pathfinder {
    let (mut list, at) = (rugged_edges(), |place: u32| Fixed::from_int(place.into()));
    list.provinces = (1..=LAST).collect();
    list.centres = (0..LAST).map(|cell| Point { x: at(cell % SIDE), y: at(cell / SIDE) }).collect();
    let mut finder = furnished(list);
    finder.configure(settings);
    finder
}

fn is_direct(finder: &Pathfinder, profile: u32) -> bool {
    let route = find(finder, 1, LAST, profile);
    route.explored as usize <= 2 * route.provinces.len()
}

fn add_country_profile(finder: &mut Pathfinder, name: &str, enemy: u32) -> u32 {
    let profile = add_profile(finder, name);
    finder.set_charge(profile, Basis::Owner, enemy, times("20")).unwrap();
    profile
}

/// Gives country 1 a band across the map.
fn invade(finder: &mut Pathfinder, row: u32) {
    finder.map.set_many(ProvinceField::Owner, (1..=SIDE).map(|column| (row * SIDE + column, 1))).unwrap();
}

#[test]
fn a_few_queries_prepare_nothing_and_many_prepare_a_little_each() {
    let finder = rugged(uncached(Acceleration::Automatic));
    assert!((0..3).all(|_| !is_direct(&finder, 0)) && finder.statistics().index_bytes == 0);
    let slow = (0..200).take_while(|_| !is_direct(&finder, 0)).count();
    assert!((10..200).contains(&slow), "{slow}");
    assert!(finder.statistics().index_bytes > 0);
}

#[test]
fn on_request_only_prepare_prepares_and_it_can_go_slice_by_slice() {
    let mut finder = rugged(uncached(Acceleration::OnRequest));
    assert!((0..60).all(|_| !is_direct(&finder, 0)));
    let slices = (0..200).take_while(|_| !finder.prepare(0, Some(1)).unwrap()).count();
    assert!((10..200).contains(&slices) && is_direct(&finder, 0), "{slices}");

    finder.configure(uncached(Acceleration::Off));
    assert!(finder.prepare(0, None).unwrap() && !is_direct(&finder, 0) && finder.statistics().index_bytes == 0);
}

#[test]
fn a_dearer_edge_leaves_the_index_in_use_and_a_cheaper_one_is_repaired_by_queries() {
    let mut finder = rugged(uncached(Acceleration::Automatic));
    finder.prepare(0, None).unwrap();
    finder.map.set_edge_open(500, false).unwrap();
    assert!(is_direct(&finder, 0));
    finder.map.set_edge_length(900, Fixed::ZERO).unwrap();
    let slow = (0..20).take_while(|_| !is_direct(&finder, 0)).count();
    assert!(slow <= 2, "{slow}");
}

#[test]
fn countries_share_an_index_that_moving_borders_leave_alone() {
    let mut finder = rugged(uncached(Acceleration::OnRequest));
    finder.prepare(0, None).unwrap();
    let bytes = finder.statistics().index_bytes;
    for country in 0..20 {
        let profile = add_country_profile(&mut finder, &format!("country {country}"), 1 + country % 4);
        finder.map.set(ProvinceField::Owner, 100 + country * 50, 1 + country % 3).unwrap();
        find(&finder, 1, LAST, profile);
    }
    assert_eq!((finder.statistics().guided_searches, finder.statistics().index_bytes), (20, bytes));
}

#[test]
fn a_busy_profile_gets_its_own_index_if_there_is_memory_and_gives_it_back() {
    for (index_memory, gets_one) in [(1 << 30, true), (memory_for_one(), false)] {
        let mut finder = rugged(Settings { index_memory, ..uncached(Acceleration::Automatic) });
        finder.prepare(0, None).unwrap();
        let (bytes, army) = (finder.statistics().index_bytes, add_country_profile(&mut finder, "army", 1));
        invade(&mut finder, 2);
        assert_eq!((0..40).any(|_| is_direct(&finder, army)), gets_one);
        assert_eq!(finder.statistics().index_bytes > bytes, gets_one);
        finder.remove_profile(army).unwrap();
        assert_eq!(finder.statistics().index_bytes, bytes);
    }
}

#[test]
fn groups_that_memory_has_no_room_for_share_one_index() {
    let mut finder = rugged(Settings { index_memory: memory_for_one(), ..uncached(Acceleration::OnRequest) });
    finder.map.set_many(ProvinceField::Terrain, (1..=LAST).map(|id| (id, i64::from(id / 100 % 2)))).unwrap();
    let profiles = [(0, "2"), (1, "0.5"), (1, "3")].map(|(terrain, factor)| {
        let profile = add_profile(&mut finder, factor);
        finder.set_charge(profile, Basis::Terrain, terrain, times(factor)).unwrap();
        profile
    });
    let plain = profiles.map(|profile| find(&finder, 1, LAST, profile));
    profiles.iter().for_each(|&profile| assert!(finder.prepare(profile, None).unwrap()));
    assert_eq!(profiles.map(|profile| find(&finder, 1, LAST, profile)), plain);
    assert_eq!(finder.statistics().guided_searches, 3);
}

#[test]
fn a_group_takes_the_memory_of_a_profiles_own_index() {
    let mut finder = rugged(uncached(Acceleration::OnRequest));
    let (army, navy) = (add_country_profile(&mut finder, "army", 1), add_profile(&mut finder, "navy"));
    finder.set_charge(navy, Basis::Terrain, 2, Charge::BLOCKED).unwrap();
    invade(&mut finder, 2);
    finder.prepare(army, None).unwrap();
    let index_memory = finder.statistics().index_bytes;
    finder.configure(Settings { index_memory, ..finder.settings() });
    assert!(is_direct(&finder, army));
    finder.prepare(navy, None).unwrap();
    assert!(is_direct(&finder, navy) && !is_direct(&finder, army));
    assert_eq!(finder.statistics().index_bytes, index_memory);
}

#[test]
fn the_index_never_passes_its_cap_and_falls_back_on_smaller_kinds() {
    let routes = |finder: &Pathfinder| [100, 340, 500, 700].map(|start| find(finder, start, LAST - start / 2, 0));
    let (wanted, whole) = (routes(&rugged(uncached(Acceleration::Off))), memory_for_one());
    // One finder goes through every cap, so that lowering and raising it are tried too.
    let mut finder = rugged(uncached(Acceleration::Automatic));
    let armies = [1, 2, 3].map(|enemy| add_country_profile(&mut finder, &enemy.to_string(), enemy));
    let explored = [whole, whole - 1, whole / 4, 1, 2 * whole].map(|index_memory| {
        finder.configure(Settings { index_memory, ..finder.settings() });
        assert!(finder.statistics().index_bytes <= index_memory);
        assert!(finder.prepare(0, None).unwrap() && armies.iter().all(|&army| finder.prepare(army, None).unwrap()));
        let (found, bytes) = (routes(&finder), finder.statistics().index_bytes);
        assert!(found == wanted && bytes <= index_memory && (bytes > 0) == (index_memory > 1), "{bytes}");
        found.iter().map(|route| route.explored).sum::<u32>()
    });
    let [hierarchy, landmarks, few_landmarks, nothing, again] = explored;
    assert!(hierarchy < landmarks && landmarks <= few_landmarks && few_landmarks < nothing, "{explored:?}");
    assert_eq!(again, hierarchy);
}

#[test]
fn a_cold_map_and_one_with_a_shortened_edge_are_searched_by_their_centres() {
    let mut finders = [Acceleration::OnRequest, Acceleration::Off].map(|how| rugged_with_centres(uncached(how)));
    let (start, goal) = (SIDE * (SIDE / 2) + 8, SIDE * (SIDE / 2) + 28);
    let compare = |finders: &[Pathfinder; 2]| {
        let [steered, plain] = finders.each_ref().map(|finder| find(finder, start, goal, 0));
        assert!(steered == plain && 2 * steered.explored < plain.explored, "{} {}", steered.explored, plain.explored);
    };
    compare(&finders);
    finders[0].prepare(0, None).unwrap();
    for finder in &mut finders {
        let edge = finder.map.find_edge(start + 5, start + 6, Crossing::Any).unwrap().unwrap();
        finder.map.set_edge_length(edge, Fixed::ZERO).unwrap();
    }
    compare(&finders);
    assert_eq!(finders[0].statistics().guided_searches, 0);
}

#[test]
fn near_goals_need_no_bounds_from_the_index_and_never_build_a_hierarchy() {
    let finder = rugged_with_centres(uncached(Acceleration::Automatic));
    assert!((1..LAST - SIDE).filter(|id| id % SIDE != 0).all(|id| find(&finder, id, id + SIDE + 1, 0).explored < 16));
    assert!((1..memory_for_one() / 4).contains(&finder.statistics().index_bytes));
    finder.prepare(0, None).unwrap();
    find(&finder, 1, 3, 0);
    assert_eq!(finder.statistics().guided_searches, 0);
    assert!(is_direct(&finder, 0));
}

#[test]
fn one_huge_step_at_either_end_does_not_make_the_rest_of_a_search_slow() {
    let mut finder = rugged(uncached(Acceleration::OnRequest));
    for (from, to) in [(1, 2), (1, 1 + SIDE), (2, 1), (1 + SIDE, 1)] {
        let edge = finder.map.find_edge(from, to, Crossing::Any).unwrap().unwrap();
        finder.map.set_edge_length(edge, Fixed::from_int(1_000_000)).unwrap();
    }
    for route in [find(&finder, 1, LAST, 0), find(&finder, LAST, 1, 0)] {
        assert!(route.explored > LAST / 2 && route.explored < 2 * LAST, "{}", route.explored);
    }
}

#[test]
fn chains_stars_cliques_dust_and_tangles_all_get_an_index_of_bounded_size() {
    let mut random = Random::new(2);
    let mut any = || 1 + random.below(1500) as u32;
    let shapes: [Vec<(u32, u32)>; 6] = [
        (1..1500).map(|id| (id, id + 1)).collect(),
        (2..=1500).map(|id| (1, id)).collect(),
        (1..=40).flat_map(|a| (1..a).map(move |b| (a, b))).collect(),
        (1..700).map(|id| (2 * id, 2 * id + 1)).collect(),
        (0..6000).map(|_| (any(), any())).collect(),
        (1..=40).flat_map(|hub| (41..=300).map(move |id| (hub, id))).collect(),
    ];
    for pairs in shapes {
        let mut list = EdgeList::default();
        pairs.iter().for_each(|&(a, b)| list.both_ways(NewEdge::border(a, b)));
        let [mut plain, indexed] = [(); 2].map(|()| furnished(list.clone()));
        plain.configure(uncached(Acceleration::Off));
        assert!(indexed.prepare(0, None).unwrap());
        for (&(start, _), &(_, goal)) in pairs.iter().zip(pairs.iter().rev()).step_by(pairs.len() / 9) {
            assert_eq!(find(&indexed, start, goal, 0), find(&plain, start, goal, 0));
        }
        let (counts, size) = (indexed.statistics(), 2000 * plain.map.province_count() + 20 * plain.map.edge_count());
        assert!(counts.guided_searches > 0 && counts.index_bytes < size as u64, "{counts:?}");
    }
}
