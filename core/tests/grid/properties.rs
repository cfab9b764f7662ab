//! Random grids and edits: every query gives the plain answer, whatever came before.

use std::collections::BTreeSet;

use keel_core::base::Fixed;
use keel_core::grid::{BLOCKED, Costs, Flow, Layout, Reached, Scratch, Shape, Territories};

use crate::oracle::{Dice, dijkstra, number, step, walked};

fn fresh(costs: &Costs) -> Costs {
    let mut fresh = Costs::new(*costs.shape(), BLOCKED);
    fresh.fill(costs.cells());
    fresh
}

/// Checks a few starts on each of many grids, with edits between them.
fn for_each_start(seeds: u64, most: usize, mut check: impl FnMut(&mut Dice, &Costs, &mut Scratch, u32)) {
    let mut scratch = Scratch::default();
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut dice = Dice::new(seed);
        let mut costs = dice.grid(most);
        for _ in 0..3 {
            let from = dice.below(costs.cells().len());
            check(&mut dice, &costs, &mut scratch, from);
            (0..dice.below(12)).for_each(|_| costs.set(dice.below(costs.cells().len()), dice.cost()));
        }
    }
}

fn check_paths(dice: &mut Dice, costs: &Costs, scratch: &mut Scratch, from: u32) {
    let (best, twin) = (dijkstra(costs, from), fresh(costs));
    for _ in 0..8 {
        let to = dice.below(best.len());
        assert_eq!(costs.cost(scratch, from, to), best[to as usize]);
        assert_eq!(costs.connected(from, to), best[to as usize].is_some());
        let path = costs.path(scratch, from, to);
        assert_eq!(path, twin.path(&mut Scratch::default(), from, to));
        assert_eq!(path.map(|path| path.cost), best[to as usize]);
        if let Some(path) = path {
            assert_eq!((path.cells[0], path.cells[path.cells.len() - 1]), (from, to));
            assert_eq!(walked(costs, path.cells), path.cost);
            assert!(path.cost == Fixed::MAX || BTreeSet::from_iter(path.cells).len() == path.cells.len());
        }
    }
    if costs.is_open(from) {
        let lowest = best.iter().position(Option::is_some).map(|cell| cell as u32);
        assert_eq!(costs.region(from), lowest);
    }
}

#[test]
fn paths_are_shortest_and_depend_on_the_costs_alone() {
    for_each_start(400, 14, check_paths);
}

#[test]
fn so_are_long_paths() {
    for_each_start(60, 100, check_paths);
}

#[test]
fn so_are_paths_through_dead_ends_that_edits_open_and_close() {
    let mut scratch = Scratch::default();
    for seed in 0..150 {
        println!("seed {seed}");
        let mut dice = Dice::new(seed);
        let mut costs = dice.dungeon(if seed % 10 == 0 { 90 } else { 20 });
        let count = costs.cells().len();
        for _ in 0..12 {
            let from = (0..20).map(|_| dice.below(count)).find(|&cell| costs.is_open(cell)).unwrap_or(0);
            check_paths(&mut dice, &costs, &mut scratch, from);
            (0..dice.below(10)).for_each(|_| costs.set(dice.below(count), dice.cost()));
        }
    }
}

/// Searches on large grids start in a window of their own, which these leave.
#[test]
fn so_are_paths_and_floods_on_large_grids() {
    let mut scratch = Scratch::default();
    for (seed, layout) in [(0, Layout::Square4), (1, Layout::Square8)] {
        let mut dice = Dice::new(seed);
        let mut costs = dice.patches(Shape::new(200, 170, layout).unwrap());
        (0..3000).for_each(|_| costs.set(dice.below(34_000), number(dice.pick(&["1", "3", "-1"]))));
        for from in [0, 17_100] {
            check_paths(&mut dice, &costs, &mut scratch, from);
            let (best, mut flow) = (dijkstra(&costs, from), Flow::default());
            let reached = costs.reach(&mut scratch, from, Fixed::MAX);
            assert!(reached.iter().all(|found| best[found.cell as usize] == Some(found.cost)));
            assert_eq!(reached.len(), best.iter().flatten().count());
            costs.flow(&mut scratch, &[33_999], &mut flow);
            assert_eq!(flow.costs[from as usize], best[33_999].unwrap_or(BLOCKED));
        }
    }
}

#[test]
fn an_approach_ends_on_the_nearest_cell_beside_a_blocked_goal() {
    for_each_start(150, 30, |dice, costs, scratch, from| {
        let (mut costs, to) = (costs.clone(), dice.below(costs.cells().len()));
        costs.set(to, Fixed::ONE);
        let mut ends = costs.shape().neighbours(to).to_vec();
        ends.retain(|&end| step(&costs, end, to).is_some());
        assert_eq!(costs.approach(scratch, from, to), costs.path(&mut Scratch::default(), from, to));
        costs.set(to, BLOCKED);
        let (best, path) = (dijkstra(&costs, from), costs.approach(scratch, from, to));
        let ends = if from == to { vec![to] } else { ends };
        assert_eq!(path.map(|path| path.cost), ends.iter().filter_map(|&end| best[end as usize]).min());
        if let Some(path) = path {
            assert!(path.cells[0] == from && ends.contains(path.cells.last().unwrap()));
            assert_eq!(walked(&costs, path.cells), path.cost);
        }
    });
}

#[test]
fn floods_go_nearest_first_and_then_by_cell() {
    for_each_start(200, 24, |dice, costs, scratch, from| {
        let best = dijkstra(costs, from);
        let mut all: Vec<_> =
            (0..).zip(&best).filter_map(|(cell, &cost)| Some(Reached { cost: cost?, cell })).collect();
        all.sort();
        let budget = dice.pick(&all).cost - Fixed::from_bits(dice.below(2).into());
        assert_eq!(costs.reach(scratch, from, budget), &all[..all.partition_point(|found| found.cost <= budget)]);

        let (rarity, mut tested) = (2 + dice.below(40), BTreeSet::new());
        all.retain(|found| found.cell % rarity == 1);
        let least = all.first().map_or(Fixed::MAX, |found| found.cost);
        all.retain(|found| found.cost == least);
        let is_goal = |cell: u32| {
            assert!(tested.insert(cell) && best[cell as usize].unwrap() <= least);
            cell % rarity == 1
        };
        assert_eq!(costs.all_nearest(scratch, from, is_goal), all);
        assert_eq!(costs.nearest(scratch, from, |cell| cell % rarity == 1), all.first().copied());
    });
}

#[test]
fn a_flow_leads_to_the_nearest_goal() {
    let (mut flow, mut reversed) = (Flow::default(), Flow::default());
    for_each_start(200, 20, |dice, costs, scratch, from| {
        let mut goals: Vec<u32> = (0..dice.below(5)).map(|_| dice.below(costs.cells().len())).collect();
        costs.flow(scratch, &goals, &mut flow);
        goals.reverse();
        costs.flow(scratch, &goals, &mut reversed);
        assert_eq!(flow, reversed);
        let best = dijkstra(costs, from);
        let least = goals.iter().filter_map(|&goal| best[goal as usize]).min();
        assert_eq!(flow.costs[from as usize], least.unwrap_or(BLOCKED));
        let next = |&cell: &u32| Some(flow.next[cell as usize]).filter(|&next| next != cell);
        let cells: Vec<u32> = std::iter::successors(Some(from), next).take(best.len() + 1).collect();
        assert_eq!(goals.contains(cells.last().unwrap()), least.is_some());
        assert_eq!(walked(costs, &cells), least.unwrap_or_default());
    });
}

#[test]
fn sight_is_mutual_and_a_view_is_all_that_is_seen() {
    for_each_start(300, 18, |dice, costs, scratch, from| {
        let (shape, radius) = (costs.shape(), number(dice.pick(&["-1", "0", "1.5", "4", "7.3", "2000000000"])));
        let cells = 0..shape.cell_count() as u32;
        let near: Vec<u32> = cells.clone().filter(|&cell| shape.distance(from, cell) <= radius).collect();
        assert_eq!(Vec::from_iter(shape.within(from, radius)), near);
        let seen: Vec<u32> = near.into_iter().filter(|&cell| costs.sees(from, cell)).collect();
        assert_eq!(costs.field_of_view(scratch, from, radius), seen);
        assert!(cells.into_iter().all(|cell| costs.sees(from, cell) == costs.sees(cell, from)));
    });
}

#[test]
fn steps_and_distances_agree_with_the_neighbours() {
    for_each_start(150, 9, |_, costs, _, from| {
        let (shape, neighbours) = (costs.shape(), costs.shape().sorted_neighbours(from));
        assert!(neighbours.is_sorted_by(|a, b| a < b));
        let reach = number(if shape.layout() == Layout::Square8 { "1.5" } else { "1" });
        for to in 0..shape.cell_count() as u32 {
            let is_next = neighbours.contains(&to);
            assert_eq!(is_next, to != from && shape.distance(from, to) <= reach);
            assert_eq!(costs.step_cost(from, to), is_next.then(|| step(costs, from, to)).flatten());
            assert!(shape.is_within(from, to, shape.distance(to, from)));
            assert!(!shape.is_within(from, to, shape.distance(to, from) - Fixed::from_bits(1)));
        }
    });
}

#[test]
fn open_ground_gives_straight_paths_and_hides_nothing() {
    let mut scratch = Scratch::default();
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let shape = dice.shape(40).wrapping(false, false).unwrap();
        let mut costs = Costs::new(shape, number("2"));
        let [from, to, road] = [(); 3].map(|()| dice.below(shape.cell_count()));
        assert!(costs.sees(from, to), "seed {seed}");
        // A cheaper cell far off weakens the estimate, and must not bend the path.
        if shape.distance(from, road) > shape.distance(from, to) * number("2") + number("4") {
            costs.set(road, Fixed::ZERO);
        }
        let place = |cell: u32| shape.centre(cell).map(Fixed::to_f64);
        let ([x, y], [to_x, to_y]) = (place(from), place(to));
        for [at_x, at_y] in
            costs.path(&mut scratch, from, to).iter().flat_map(|path| path.cells).map(|&cell| place(cell))
        {
            let area = (at_x - x) * (to_y - y) - (at_y - y) * (to_x - x);
            assert!(area.abs() <= (to_x - x).hypot(to_y - y), "seed {seed}");
        }
    }
}

#[test]
fn territories_give_the_nearest_goal_after_any_edits() {
    let (mut scratch, mut told) = (Scratch::default(), 0);
    for seed in 0..150 {
        let mut dice = Dice::new(seed);
        let (mut costs, mut territories) = (dice.grid(12), Territories::default());
        let mut goals = vec![0; costs.cells().len()];
        for round in 0..6 {
            for edit in 0..dice.below(4) {
                let (cell, number) = (dice.below(goals.len()), 1 + dice.below(9) * 100 + round * 4 + edit);
                goals[cell as usize] = number;
            }
            goals.iter_mut().for_each(|goal| *goal *= u32::from(dice.below(5) != 0));
            (0..dice.below(3)).for_each(|_| costs.set(dice.below(goals.len()), dice.cost()));
            if round % 2 == 0 {
                territories.follow(&costs, &goals);
            } else {
                territories.follow_costs(&costs);
                (0..).zip(&goals).for_each(|(cell, &goal)| territories.set_goal(cell, goal));
            }
            territories.repair(&costs);
            assert_eq!(territories.goal_count(), goals.iter().filter(|&&goal| goal != 0).count());
            for (cell, found) in (0..goals.len() as u32).filter_map(|cell| Some((cell, territories.goal(cell)?))) {
                let tied = costs.all_nearest(&mut scratch, cell, |cell| goals[cell as usize] != 0);
                assert_eq!(found, tied.iter().map(|it| goals[it.cell as usize]).min().unwrap_or(0), "seed {seed}");
                told += usize::from(found != 0);
            }
        }
    }
    assert!(told > 1000);
}
