//! Maps from edge lists, and questions about their edges.

use std::collections::BTreeSet;

use keel_core::base::{ErrorKind, Fixed};
use keel_core::map::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

/// Province 1 often has enough edges to be hashed, and a factor makes the ids sparse.
fn edge_lists() -> impl Strategy<Value = EdgeList> {
    let edge = (prop_oneof![Just(1), 1..24u32], 1..24u32, 1..3u8, 0..3i64);
    (vec(edge, 1..70), prop_oneof![Just(1), Just(100_000_000)]).prop_map(|(edges, factor)| {
        let mut list = EdgeList::default();
        list.edges.extend(edges.into_iter().map(|(from, to, kind, length)| NewEdge {
            from: from * factor,
            to: to * factor,
            kind: EdgeKind(kind),
            length: Some(Fixed::from_int(length)),
        }));
        list
    })
}

/// Labels by repeating "take the lower label of the two ends" until nothing moves.
fn plain_regions(map: &Map, joins: impl Fn(&Edge) -> bool) -> Vec<u32> {
    let mut labels: Vec<_> = (0..map.province_count()).collect();
    for _ in 0..labels.len() {
        for edge in map.edges().filter(&joins) {
            let [a, b] = [edge.from, edge.to].map(|id| map.province_index(id).unwrap() as usize);
            [labels[a], labels[b]] = [labels[a].min(labels[b]); 2];
        }
    }
    let distinct = BTreeSet::from_iter(labels.clone());
    labels.iter().map(|label| distinct.range(..=label).count() as u32).collect()
}

fn is_passable(edge: &Edge) -> bool {
    edge.open && edge.kind != EdgeKind::IMPASSABLE
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn adjacency_answers_as_a_search_of_the_list_does(list in edge_lists(), closed in vec(1..70u32, 0..9)) {
        let mut given: Vec<_> = list.edges.iter().map(|edge| (edge.from, edge.to, edge.kind, edge.length)).collect();
        given.retain(|edge| edge.0 != edge.1);
        given.sort();
        let mut map = list.build().unwrap();
        prop_assert!(map.edges().map(|edge| (edge.from, edge.to, edge.kind, Some(edge.length))).eq(given));

        closed.into_iter().for_each(|id| drop(map.set_edge_open(id, false)));
        let edges: Vec<_> = map.edges().collect();
        for (&from, index) in map.province_ids().iter().zip(0..) {
            let entering = edges.iter().filter(|edge| edge.to == from).map(|edge| edge.id - 1);
            prop_assert!(entering.eq(map.adjacency().incoming(index).iter().copied()));
            for crossing in [Crossing::Any, Crossing::Passable] {
                let counts = |edge: &&Edge| edge.from == from && (crossing == Crossing::Any || is_passable(edge));
                let leaving: Vec<_> = edges.iter().filter(counts).collect();
                prop_assert!(map.neighbours(from, crossing).unwrap().eq(BTreeSet::from_iter(leaving.iter().map(|edge| edge.to))));
                for &to in map.province_ids() {
                    let first = leaving.iter().find(|edge| edge.to == to).map(|edge| edge.id);
                    prop_assert_eq!(map.find_edge(from, to, crossing).unwrap(), first);
                }
            }
        }
    }

    #[test]
    fn regions_and_statistics_match_a_plain_count(list in edge_lists(), values in vec(0..4i64, 24)) {
        let mut map = list.build().unwrap();
        let writes: Vec<_> = map.province_ids().iter().copied().zip(values).collect();
        map.set_many(ProvinceField::Flags, writes.iter().copied()).unwrap();
        map.set_many(ProvinceField::Development, writes.iter().map(|&(id, value)| (id, value / 2))).unwrap();
        let ends = |edge: &Edge| [edge.from, edge.to].map(|id| map.province(id).unwrap());
        let mut labels = vec![0; map.province_count()];

        let rule = RegionRule { same_flags: WATER, ..RegionRule::default() };
        let count = map.label_regions(rule, &mut labels).unwrap();
        let is_alike = |edge: &Edge| ends(edge)[0].flags % 2 == ends(edge)[1].flags % 2;
        prop_assert_eq!(&labels, &plain_regions(&map, |edge| is_passable(edge) && is_alike(edge)));
        prop_assert_eq!(Some(&count), labels.iter().max());

        let rule = RegionRule { crossing: Crossing::Any, same_field: Some(ProvinceField::Development), same_flags: 0 };
        map.label_regions(rule, &mut labels).unwrap();
        prop_assert_eq!(labels, plain_regions(&map, |edge| ends(edge)[0].development == ends(edge)[1].development));

        let figures = map.statistics();
        let pairs = BTreeSet::from_iter(map.edges().map(|edge| [edge.from.min(edge.to), edge.from.max(edge.to)]));
        prop_assert_eq!(figures.pairs as usize, pairs.len());
        prop_assert_eq!(figures.isolated as usize, map.province_count() - BTreeSet::from_iter(pairs.iter().flatten()).len());
        prop_assert_eq!(Some(figures.regions), plain_regions(&map, is_passable).into_iter().max());
    }
}

#[test]
fn a_closed_border_parts_a_region_in_both_directions() {
    let mut map = chain(3).build().unwrap();
    map.set_border_open(3, 2, false).unwrap();
    let figures = AdjacencyStatistics {
        provinces: 3,
        edges: 4,
        closed_edges: 2,
        pairs: 2,
        fewest_neighbours: 1,
        most_neighbours: 2,
        regions: 2,
        ..AdjacencyStatistics::default()
    };
    assert_eq!(map.statistics(), figures);
    assert_refused(map.set_border_open(1, 3, false), ErrorKind::NotFound, "no edge joins provinces 1 and 3");
}

fn between_centres(centres: [[Fixed; 2]; 2]) -> EdgeList {
    let mut list = chain(2);
    (list.provinces, list.lengths_from_centres) = (vec![2, 1], true);
    list.centres = centres.map(|[x, y]| Point { x, y }).to_vec();
    list
}

#[test]
fn a_length_is_given_or_measured() {
    let mut list = between_centres([[-1, 1], [2, 5]].map(|point| point.map(Fixed::from_int)));
    list.edges.push(NewEdge::border(2, 1).with_length(Fixed::ZERO));
    let map = list.build().unwrap();
    assert_eq!(map.edge_lengths(), [5, 0, 5].map(Fixed::from_int));
    assert_eq!(map.province_details(2).unwrap().centre.x, Fixed::from_int(-1));
    assert_refused(between_centres([[Fixed::MIN; 2], [Fixed::MAX; 2]]).build(), ErrorKind::Overflow, "too far apart");
}

#[test]
fn a_bad_list_is_refused_by_cause() {
    let built = |edit: fn(&mut EdgeList)| {
        let mut list = chain(2);
        edit(&mut list);
        list.build()
    };
    use ErrorKind::*;
    assert_refused(built(|list| list.edges.clear()), InvalidArgument, "at least one province");
    assert_refused(built(|list| list.edges[0].to = 0), InvalidArgument, "count from 1");
    assert_refused(built(|list| list.edges[0].length = Some(-Fixed::ONE)), InvalidArgument, "the edge 1 to 2");
    assert_refused(built(|list| list.edges[0].kind = EdgeKind(3)), NotFound, "kind of edge 3");
    assert_refused(built(|list| list.provinces = vec![1, 3]), NotFound, "no province 2");
    assert_refused(built(|list| list.provinces = vec![1, 2, 1]), AlreadyExists, "province 1 is given twice");
    assert_refused(built(|list| list.centres = vec![Point::default()]), InvalidArgument, "1 centres");
    assert_refused(built(|list| list.lengths_from_centres = true), InvalidArgument, "no centres");
    assert_refused(built(|list| list.provinces = (1..=1 << 22 | 1).collect()), LimitExceeded, "4194304 provinces");
}

#[test]
fn kinds_terrains_and_countries_stop_at_their_limits() {
    let mut list = chain(2);
    (3..=255).for_each(|id| assert_eq!(list.kind(&format!("kind {id}")), Ok(EdgeKind(id))));
    assert_refused(list.kind("one more"), ErrorKind::LimitExceeded, "255 kinds of edge");
    assert_eq!(list.kind("IMPASSABLE"), Ok(EdgeKind::IMPASSABLE));

    let mut map = list.build().unwrap();
    let motley = Terrain { colours: vec![Colour::default(); 257], ..Terrain::new("motley") };
    assert_refused(map.add_terrain(motley), ErrorKind::LimitExceeded, "256 colours");
    (1..=255).for_each(|id| assert_eq!(map.add_terrain(Terrain::new(id.to_string())), Ok(id)));
    assert_refused(map.add_terrain(Terrain::new("one more")), ErrorKind::LimitExceeded, "255 terrains");
    (1..=u16::MAX).for_each(|id| assert_eq!(map.add_country(&id.to_string(), Colour::default()), Ok(id)));
    assert_refused(map.add_country("one more", Colour::default()), ErrorKind::LimitExceeded, "65535 countries");
    map.set(ProvinceField::Owner, 1, u16::MAX).unwrap();
    map.set(ProvinceField::Terrain, 1, u8::MAX).unwrap();
    let saved = save(&map);
    assert_eq!(restore(&mut map, &saved), Ok(Vec::new()));
}
