//! Maps and shorthands that the tests share.

use keel_core::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use keel_core::base::{ErrorKind, Fixed, Result};
use keel_core::map::{Colour, EdgeList, NewEdge, Terrain};
use keel_core::path::{Acceleration, Charge, Options, Pathfinder, ProfileOptions, Request, Route, Settings};

pub fn number(text: &str) -> Fixed {
    text.parse().unwrap()
}

pub fn times(text: &str) -> Charge {
    Charge::times(number(text)).unwrap()
}

/// With four countries, and three terrains that cost 1, 2 and 1.3.
pub fn furnished(list: EdgeList) -> Pathfinder {
    let mut map = list.build().unwrap();
    for (name, cost) in [("plain", "1"), ("hill", "2"), ("wood", "1.3")] {
        map.add_terrain(Terrain { move_cost: number(cost), ..Terrain::new(name) }).unwrap();
    }
    for tag in ["A", "B", "C", "D"] {
        map.add_country(tag, Colour::default()).unwrap();
    }
    Pathfinder::new(map)
}

pub fn one_way(edges: &[(u32, u32, &str)]) -> Pathfinder {
    furnished(EdgeList::one_way(edges.iter().map(|&(from, to, length)| (from, to, number(length)))))
}

/// Provinces are numbered row by row from 1, and every edge has length 1.
pub fn grid_edges(width: u32, height: u32) -> EdgeList {
    let mut list = EdgeList::default();
    for id in 1..=width * height {
        let neighbours = [(id % width != 0, id + 1), (id + width <= width * height, id + width)];
        neighbours.iter().filter(|(exists, _)| *exists).for_each(|&(_, to)| list.both_ways(NewEdge::border(id, to)));
    }
    list
}

pub fn grid(width: u32, height: u32) -> Pathfinder {
    furnished(grid_edges(width, height))
}

pub fn uncached(acceleration: Acceleration) -> Settings {
    Settings { acceleration, cache_capacity: 0, ..Settings::default() }
}

pub fn add_profile(finder: &mut Pathfinder, name: &str) -> u32 {
    finder.add_profile(name, ProfileOptions::default()).unwrap()
}

pub fn find_with(finder: &Pathfinder, start: u32, goal: u32, options: Options<'_>) -> Route {
    let mut route = Route::default();
    finder.find_path(&Request { start, goal, options }, &mut route).unwrap();
    route
}

pub fn find(finder: &Pathfinder, start: u32, goal: u32, profile: u32) -> Route {
    find_with(finder, start, goal, Options::profile(profile))
}

pub fn save(finder: &Pathfinder) -> Vec<u8> {
    let mut bytes = Vec::new();
    finder.write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

pub fn load(finder: &mut Pathfinder, bytes: &[u8]) -> Result<()> {
    finder.read_state(StateReader::new(bytes), &mut Losses::default())
}

pub fn snapshot(part: &Pathfinder) -> Snapshot {
    let mut snapshot = Snapshot::default();
    part.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
    snapshot
}

pub fn roll_back(part: &mut Pathfinder, snapshot: &Snapshot) {
    part.read_state(snapshot.reader(), &mut Losses::default()).unwrap();
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let refusal = result.unwrap_err();
    assert!(refusal.kind() == kind && refusal.message().contains(cause), "{refusal:?}");
}
