//! Writes, with the events, revisions and lists of provinces that follow from them.

use std::collections::BTreeSet;

use keel_core::base::events::EventKind;
use keel_core::base::{ErrorKind, Fixed};
use keel_core::map::ProvinceField::{Controller, Development, Flags, Owner};
use keel_core::map::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

const PROVINCES: u32 = 70;

/// A chain with three countries, a land terrain and a water terrain, and no event waiting.
pub fn peopled() -> Map {
    let mut map = chain(PROVINCES).build().unwrap();
    ["A", "B", "C"].into_iter().for_each(|tag| _ = map.add_country(tag, Colour::default()).unwrap());
    map.add_terrain(Terrain { flags: 2, ..Terrain::new("Hills") }).unwrap();
    map.add_terrain(Terrain { flags: WATER, ..Terrain::new("Sea") }).unwrap();
    drained(&mut map);
    map
}

fn drained(map: &mut Map) -> Vec<(EventKind, u32, i64, i64)> {
    map.events().drain(usize::MAX).map(|event| (event.kind, event.subject, event.before, event.after)).collect()
}

/// What is drawn of each province, what paths read of it, and each edge.
#[derive(Clone)]
struct Seen {
    revision: u64,
    looks: Vec<(ProvinceState, [Option<Colour>; 2])>,
    movement: Vec<ProvinceState>,
    edges: Vec<Edge>,
}

fn see(map: &Map) -> Seen {
    let states = (0..PROVINCES).map(|index| map.province_at(index));
    let colour = |id| map.country(id).ok().map(|country| country.colour);
    Seen {
        revision: map.revision(),
        looks: states.clone().map(|state| (state, [state.owner, state.controller].map(colour))).collect(),
        movement: states.map(|state| ProvinceState { development: 0, ..state }).collect(),
        edges: map.edges().collect(),
    }
}

fn differing<T: PartialEq>(before: &[T], after: &[T]) -> BTreeSet<u32> {
    (0..before.len() as u32).filter(|&at| before[at as usize] != after[at as usize]).collect()
}

fn sorted(indexes: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut indexes: Vec<_> = indexes.collect();
    indexes.sort_unstable();
    indexes
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn changes_and_holdings_match_a_comparison_of_whole_maps(
        steps in vec((0..11usize, prop_oneof![1..4u32, 1..=PROVINCES], 0..3u8), 1..50),
    ) {
        let mut map = peopled();
        let (mut history, mut kept) = (vec![see(&map)], (snapshot(&map), save(&map)));
        for (action, id, value) in steps {
            match action {
                0..5 => map.set(ProvinceField::ALL[action], id, value).unwrap(),
                5 => map.set_edge_open(id, value == 0).unwrap(),
                6 => map.set_edge_length(id, Fixed::from_int(value.into())).unwrap(),
                7 => map.set_country_colour(id as u16 % 3 + 1, Colour::rgb(value, 0, 0)).unwrap(),
                8 => kept = (snapshot(&map), save(&map)),
                9 => _ = map.add_country(&format!("R{value}"), Colour::rgb(0, value, 0)),
                _ => {
                    roll_back(&mut map, &kept.0);
                    prop_assert_eq!(&save(&map), &kept.1);
                }
            }
            history.push(see(&map));
            let [before, after] = history.last_chunk().unwrap();
            prop_assert!(after.revision >= before.revision);
            let moved = before.movement != after.movement || before.edges != after.edges;
            prop_assert_eq!(map.movement_revision() > before.revision, moved);
            for field in ProvinceField::ALL {
                let value = |(state, _): &(ProvinceState, _)| [state.owner, state.controller, state.development, state.terrain.into(), state.flags.into()][field as usize];
                prop_assert_eq!(map.field_revision(field) > before.revision, before.looks.iter().map(value).ne(after.looks.iter().map(value)));
            }
            let toggled = before.edges.iter().zip(&after.edges).any(|(before, after)| before.open != after.open);
            prop_assert_eq!([false, true].map(|lengths| map.edge_revision(lengths) > before.revision), [toggled, before.edges != after.edges]);
        }

        let [mut looks, mut movement, mut edges] = [const { BTreeSet::new() }; 3];
        for step in history.windows(2).rev() {
            looks.extend(differing(&step[0].looks, &step[1].looks));
            movement.extend(differing(&step[0].movement, &step[1].movement));
            edges.extend(differing(&step[0].edges, &step[1].edges));
            let since = step[0].revision;
            prop_assert_eq!(sorted(map.provinces_changed_since(since)), Vec::from_iter(looks.clone()));
            prop_assert_eq!(sorted(map.movement_changed_since(since)), Vec::from_iter(movement.clone()));
            prop_assert_eq!(sorted(map.edges_changed_since(since)), Vec::from_iter(edges.clone()));
        }
        prop_assert!(map.provinces_changed_since(0).eq(0..PROVINCES));
        for country in 0..=map.country_count() as u16 {
            for (holding, holders) in [(Holding::Owned, map.owners()), (Holding::Controlled, map.controllers())] {
                let scanned = (1..=PROVINCES).filter(|&id| holders[id as usize - 1] == country);
                prop_assert_eq!(map.holdings(country, holding).unwrap(), Vec::from_iter(scanned));
            }
        }
    }
}

#[test]
fn the_controller_follows_the_owner_unless_the_province_is_occupied() {
    let mut map = peopled();
    for (field, country) in [(Owner, 1), (Owner, 1), (Controller, 2), (Owner, 3)] {
        map.set(field, 7, country).unwrap();
    }
    use events::{CONTROLLER_CHANGED as CONTROLLER, OWNER_CHANGED as OWNER};
    assert_eq!(drained(&mut map), [(OWNER, 7, 0, 1), (CONTROLLER, 7, 0, 1), (CONTROLLER, 7, 1, 2), (OWNER, 7, 1, 3)]);
}

#[test]
fn a_new_terrain_swaps_its_flags_and_leaves_the_games_own() {
    let mut map = peopled();
    for (field, value) in [(Flags, 64), (ProvinceField::Terrain, 1), (ProvinceField::Terrain, 2)] {
        map.set(field, 7, value).unwrap();
    }
    assert_eq!(map.province(7).unwrap(), ProvinceState { terrain: 2, flags: 64 | WATER, ..ProvinceState::default() });
    assert_eq!(
        drained(&mut map)[3..],
        [(events::TERRAIN_CHANGED, 7, 1, 2), (events::PROVINCE_FLAGS_CHANGED, 7, 66, 65)]
    );
}

#[test]
fn every_other_change_is_announced_once() {
    let mut map = chain(2).build().unwrap();
    map.add_country("A", Colour::rgb(0, 0, 1)).unwrap();
    for _ in 0..2 {
        map.set(Development, 2, 9).unwrap();
        map.set_country_colour(1, Colour::rgb(0, 1, 0)).unwrap();
        map.set_country_flags(1, u32::MAX).unwrap();
        map.set_edge_open(2, false).unwrap();
        map.set_edge_length(1, Fixed::ZERO).unwrap();
    }
    assert!(!map.events().is_empty());
    let wanted = [
        (events::PROVINCES_LOADED, 0, 0, 2),
        (events::COUNTRY_ADDED, 1, 0, 0),
        (events::DEVELOPMENT_CHANGED, 2, 0, 9),
        (events::COUNTRY_COLOUR_CHANGED, 1, 1, 256),
        (events::COUNTRY_FLAGS_CHANGED, 1, 0, u32::MAX.into()),
        (events::EDGE_OPEN_CHANGED, 2, 1, 0),
        (events::EDGE_LENGTH_CHANGED, 1, 1 << 32, 0),
    ];
    assert_eq!(drained(&mut map), wanted);
}

#[test]
fn a_refused_write_changes_nothing() {
    use ErrorKind::*;
    let mut map = peopled();
    let before = (save(&map), map.revision());
    let mut second = |field, id, value| map.set_many(field, [(1, 1), (id, value)].into_iter());
    assert_refused(second(Owner, 71, 1), NotFound, "no province 71");
    assert_refused(second(Owner, 2, 4), NotFound, "province 2: the map has no country 4");
    assert_refused(second(Controller, 2, 65_537), NotFound, "no country 65537");
    assert_refused(second(ProvinceField::Terrain, 2, 257), NotFound, "no terrain 257");
    assert_refused(second(Development, 2, 65_536), InvalidArgument, "from 0 to 65535");
    assert_refused(second(Flags, 2, -1), InvalidArgument, "from 0 to 255");
    assert_refused(map.set_edges_open([(1, false), (0, false)].into_iter()), NotFound, "no edge 0");
    assert_refused(map.set_edge_lengths([(1, Fixed::ZERO), (2, Fixed::MIN)].into_iter()), InvalidArgument, "edge 2");
    assert_refused(map.add_country("a", Colour::default()), AlreadyExists, "country `a`");
    assert_refused(map.add_country("", Colour::default()), InvalidArgument, "needs a tag");
    let lost = CountryDetails { capital: 71, ..CountryDetails::default() };
    assert_refused(map.add_country_with("D", Country::default(), lost), NotFound, "no province 71");
    assert_refused(map.add_terrain(Terrain::new("SEA")), AlreadyExists, "terrain `SEA`");
    assert_refused(map.terrain_named("Hils"), NotFound, "did you mean `Hills`");
    assert_eq!(((save(&map), map.revision()), map.events().len()), (before, 0));
}

#[test]
fn a_queue_that_nobody_drains_counts_what_it_drops() {
    let mut map = peopled();
    map.set_many(Development, (0..65_540).map(|step| (1, 1 + step % 2))).unwrap();
    assert_eq!((map.events().len(), map.events().take_dropped()), (65_536, 4));
}
