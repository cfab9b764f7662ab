//! Searches whose caller gives the entry costs agree with the documented rules.

use keel_core::base::{ErrorKind, Fixed, Random};
use keel_core::map::{Crossing, EdgeList, NewEdge, Point};
use keel_core::path::{Basis, Charge, EntrySearch, Options, Status};

use crate::maps::{add_profile, grid, number, one_way, refused};
use crate::oracle::{answer, best_paths};
use crate::properties::{Dice, PALETTES, edit, random_finder};

#[test]
fn paths_nearest_goals_and_reach_equal_those_of_a_profile_with_the_same_costs() {
    let mut search = EntrySearch::default();
    for seed in 0..60 {
        let (mut dice, palette) = (Dice(Random::new(seed)), PALETTES[seed as usize % 4]);
        let mut finder = random_finder(&mut dice, 9, palette);
        (0..20).for_each(|_| edit(&mut dice, &mut finder, palette));
        let (ids, least) = (finder.map.province_ids().to_vec(), dice.pick(&["0", "0.3", "1"]));
        let entry: Vec<Fixed> = ids.iter().map(|_| number(dice.pick(&[least, least, "1", "1", "2.5", "-1"]))).collect();
        let options = Options::profile(add_profile(&mut finder, "twin"));
        let charges = ids.iter().zip(&entry).map(|(&id, &cost)| (id, Charge::times(cost).unwrap_or(Charge::BLOCKED)));
        finder.set_charges(options.profile, Basis::Province, charges).unwrap();

        let (map, from, cost_of) = (&finder.map, dice.below(ids.len()), |at: u32| Some(entry[at as usize]));
        let (best, mut by_cost) = (best_paths(&finder, ids[from as usize], &options), Vec::new());
        for (to, id) in (0..).zip(&ids) {
            let wanted = answer(best.get(id), &options);
            let found = search.path(map, cost_of, number(least), from, to).unwrap();
            assert_eq!(found.is_some(), wanted.status == Status::Found, "seed {seed}");
            let Some((cost, path)) = found else { continue };
            assert_eq!((cost, path.iter().map(|&at| ids[at as usize]).collect()), (wanted.cost, wanted.provinces));
            let steps = path.windows(2).map(|step| EntrySearch::step_cost(map, step[0], step[1], cost_of(step[1])));
            assert!(steps.map(|cost| cost.unwrap().unwrap()).eq(wanted.leg_costs));
            by_cost.push((to, cost));
        }
        by_cost.sort_by_key(|&(_, cost)| cost);
        let budget = dice.pick(&by_cost).1;
        assert_eq!(search.reach(map, cost_of, from, budget), &by_cost[..by_cost.partition_point(|at| at.1 <= budget)]);

        let is_goal = |at: u32| at.is_multiple_of(5);
        let lowest = by_cost.iter().find(|&&(at, _)| is_goal(at)).map(|&(_, cost)| cost);
        let tied = by_cost.iter().filter(|&&(at, cost)| is_goal(at) && Some(cost) == lowest).map(|&(at, _)| at);
        let tied: Vec<u32> = tied.collect();
        assert_eq!(search.nearest(map, cost_of, from, is_goal).unwrap(), lowest.map(|cost| (cost, &tied[..])));
    }
}

/// Enough searches on one map make a copy of its graph, which must follow edits and never serve another map.
#[test]
fn a_busy_search_follows_edits_and_tells_a_map_from_its_clone() {
    let (mut maps, mut search, mut random) = (vec![grid(6, 6).map], EntrySearch::default(), Random::new(1));
    maps.push(maps[0].clone());
    for turn in 0..200 {
        let map = &mut maps[turn / 20 % 2];
        let edge = 1 + random.below(map.edge_count() as u64) as u32;
        map.set_edge_length(edge, random.fraction()).unwrap();
        map.set_edge_open(edge, turn % 7 != 0).unwrap();
        let (cost_of, mut fresh) = (|at: u32| Some(Fixed::from_int((1 + at % 3).into())), EntrySearch::default());
        let wanted = fresh.path(map, cost_of, Fixed::ZERO, 0, 35).unwrap();
        assert_eq!(search.path(map, cost_of, Fixed::ZERO, 0, 35).unwrap(), wanted, "turn {turn}");
    }
}

#[test]
fn the_nearest_goal_ends_the_search() {
    let (finder, mut search, mut asked) = (grid(30, 30), EntrySearch::default(), 0);
    let is_goal = |at| {
        asked += 1;
        at == 2 || at == 31
    };
    let found = search.nearest(&finder.map, |_| Some(Fixed::ONE), 0, is_goal).unwrap();
    assert_eq!((found, asked), (Some((number("2"), &[2, 31][..])), 6));
}

#[test]
fn a_cost_that_does_not_fit_is_an_error_and_a_missing_step_is_none() {
    let (map, mut search) = (one_way(&[(1, 2, "2000000000"), (2, 3, "1")]).map, EntrySearch::default());
    let (two, cause) = (Some(number("2")), "from province 1 costs more");
    refused(EntrySearch::step_cost(&map, 0, 1, two), ErrorKind::Overflow, cause);
    refused(search.path(&map, |_| two, Fixed::ZERO, 0, 2), ErrorKind::Overflow, cause);
    refused(search.nearest(&map, |_| two, 0, |at| at == 2), ErrorKind::Overflow, cause);
    assert_eq!(
        [(0, 2, two), (1, 2, None)].map(|(a, b, cost)| EntrySearch::step_cost(&map, a, b, cost)),
        [Ok(None), Ok(None)]
    );
    assert!(search.reach(&map, |_| two, 0, number("-1")).is_empty());
}

#[test]
fn distances_and_neighbours_go_by_index() {
    let mut list = EdgeList::default();
    list.provinces = vec![10, 20];
    list.centres = vec![Point::default(), Point { x: number("3"), y: number("-4") }];
    list.edges = vec![NewEdge::border(10, 20); 2];
    let map = list.build().unwrap();
    assert_eq!((map.distance_at(0, 1), map.neighbours_at(0, Crossing::Any).collect()), (Ok(number("5")), vec![1]));
    refused(grid(2, 2).map.distance_at(0, 1), ErrorKind::InvalidArgument, "no centres");
}
