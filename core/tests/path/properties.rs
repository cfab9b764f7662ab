//! Random maps, edits and profiles, with many ties: every way to an answer gives the very same path.

use keel_core::base::codec::Snapshot;
use keel_core::base::{Fixed, Random, threads};
use keel_core::map::{EdgeKind, EdgeList, NewEdge, Point, ProvinceField};
use keel_core::path::{Acceleration, Basis, Charge, NO_ROUTE, Options, Pathfinder, ProfileOptions, Request, Route};
use keel_core::path::{Settings, Status, Verdict};

use crate::maps::{find_with, furnished, grid_edges, number, roll_back, save, snapshot, times, uncached};
use crate::oracle::{answer, best_paths};

const PROFILES: u32 = 4;

pub struct Dice(pub Random);

impl Dice {
    pub fn below(&mut self, bound: usize) -> u32 {
        self.0.below(bound as u64) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len()) as usize]
    }

    fn provinces(&mut self, finder: &Pathfinder, count: u32) -> Vec<u32> {
        (0..count).map(|_| self.pick(finder.map.province_ids())).collect()
    }

    fn length(&mut self, palette: &[&str]) -> Fixed {
        number(self.pick(palette))
    }

    fn charge(&mut self) -> Charge {
        match self.pick(&["1", "1", "2", "2", "3", "0.5", "1.1", "0.7", "0", "1000", "blocked"]) {
            "blocked" => Charge::BLOCKED,
            factor => times(factor),
        }
    }
}

/// The lengths that one map's edges take: all ties, many ties, free edges, and costs that overflow.
pub const PALETTES: [&[&str]; 5] =
    [&["1"], &["1", "2"], &["0", "0", "1"], &["0.1", "0.2", "0.3", "77.7"], &["0.000001", "1", "1", "900000000"]];

/// A grid with sparse ids, holes, one-way and parallel edges, and a few portals. Most have centres.
pub fn random_finder(dice: &mut Dice, side: usize, palette: &[&str]) -> Pathfinder {
    let (width, height, spacing) = (2 + dice.below(side), 2 + dice.below(side), dice.pick(&[1, 1, 100_003]));
    let mut list = EdgeList::default();
    list.provinces = (1..=width * height + 1).map(|id| id * spacing).collect();
    if dice.below(4) != 0 {
        let at = |place: u32| Fixed::from_int(place.into());
        list.centres = (0..=width * height).map(|cell| Point { x: at(cell % width), y: at(cell / width) }).collect();
    }
    let kinds = [EdgeKind::BORDER; 12].into_iter().chain([list.kind("sea").unwrap(), EdgeKind::IMPASSABLE]);
    let (kinds, holes) = (kinds.collect::<Vec<_>>(), dice.pick(&[3, 10, 1000]));
    let mut ends: Vec<_> =
        grid_edges(width, height).edges.iter().map(|edge| (edge.from * spacing, edge.to * spacing)).collect();
    ends.retain(|_| dice.below(holes) != 0);
    for _ in 0..dice.pick(&[0, 1, 4]) {
        let portal = (dice.pick(&list.provinces), dice.pick(&list.provinces));
        ends.push(portal);
        ends.push(dice.pick(&ends));
    }
    ends.push((spacing, 2 * spacing));
    for (from, to) in ends {
        list.edges.push(NewEdge { from, to, kind: dice.pick(&kinds), length: Some(dice.length(palette)) });
    }
    let mut finder = furnished(list);
    for profile in 0..PROFILES {
        let options = ProfileOptions { terrain_costs: profile % 2 == 1, ignore_lengths: dice.below(4) == 0 };
        finder.add_profile(&format!("profile {profile}"), options).unwrap();
    }
    (0..finder.map.province_count() / 2).for_each(|_| edit_province(dice, &mut finder));
    (0..6).for_each(|_| edit_profile(dice, &mut finder));
    finder
}

fn edit_province(dice: &mut Dice, finder: &mut Pathfinder) {
    let (field, province) = (dice.pick(&ProvinceField::ALL), dice.pick(finder.map.province_ids()));
    finder.map.set(field, province, dice.below(4)).unwrap();
}

fn edit_profile(dice: &mut Dice, finder: &mut Pathfinder) {
    let (profile, basis) = (1 + dice.below(PROFILES as usize), dice.pick(&Basis::ALL));
    let key = match basis {
        Basis::Terrain | Basis::Owner | Basis::Controller => dice.below(4),
        Basis::FlagSet | Basis::FlagClear => dice.pick(&[1, 2]),
        Basis::EdgeKind => dice.pick(&[2, 3]),
        Basis::Province => dice.pick(finder.map.province_ids()),
    };
    match dice.below(12) {
        0 => finder.reset_charges(profile, basis, times(dice.pick(&["1", "2"]))).unwrap(),
        _ => finder.set_charge(profile, basis, key, dice.charge()).unwrap(),
    }
}

pub fn edit(dice: &mut Dice, finder: &mut Pathfinder, palette: &[&str]) {
    let edge = 1 + dice.below(finder.map.edge_count());
    match dice.below(6) {
        0 => finder.map.set_edge_open(edge, dice.below(2) == 0).unwrap(),
        1 => finder.map.set_edge_length(edge, dice.length(palette)).unwrap(),
        2 => edit_profile(dice, finder),
        _ => edit_province(dice, finder),
    }
}

fn random_options<'a>(dice: &mut Dice, marked: &'a [u32]) -> Options<'a> {
    let mut options = Options::profile(dice.below(PROFILES as usize + 1));
    if dice.below(4) == 0 {
        (options.forbidden, options.avoided) = (&marked[..2], &marked[1..]);
        options.avoid_factor = dice.pick(&[None, Some(number("1.7"))]);
    }
    options.max_cost = (dice.below(5) == 0).then(|| Fixed::from_int(dice.below(12).into()));
    options
}

/// The same state under every setting, each brought along by the same edits and loads.
fn twins(finder: &Pathfinder) -> Vec<Pathfinder> {
    let on_request = uncached(Acceleration::OnRequest);
    let probe = finder.clone();
    probe.prepare(0, None).unwrap();
    let memory_for_one = probe.statistics().index_bytes;
    let settings = [
        uncached(Acceleration::Off),
        on_request,
        Settings { landmarks_only: true, ..on_request },
        Settings { index_memory: memory_for_one, ..on_request },
        Settings { cache_capacity: 16, ..Settings::default() },
        Settings { index_memory: memory_for_one / 3, ..on_request },
        Settings { index_memory: 1, ..on_request },
    ];
    let twin = |settings| {
        let mut twin = finder.clone();
        twin.configure(settings);
        twin
    };
    settings.map(twin).into()
}

/// Changes every twin alike: edits, a rollback, or some preparation, whole or in part.
fn churn(dice: &mut Dice, twins: &mut [Pathfinder], saves: &mut Vec<Snapshot>, palette: &[&str]) {
    let (seed, edits, rollback) = (dice.0.next_u64(), dice.pick(&[0, 0, 1, 1, 8]), dice.below(saves.len() * 8));
    let (profile, slices) = (dice.below(PROFILES as usize + 1), dice.pick(&[None, None, Some(1), Some(0)]));
    for twin in twins.iter_mut() {
        twin.prepare(profile, slices).unwrap();
        let mut same = Dice(Random::new(seed));
        (0..edits).for_each(|_| edit(&mut same, twin, palette));
        saves.get(rollback as usize).into_iter().for_each(|past| roll_back(twin, past));
    }
    saves.push(snapshot(&twins[0]));
    assert!(twins.iter().all(|twin| save(twin) == save(&twins[0])), "indexes and caches are no part of the state");
}

#[test]
fn every_kind_of_query_obeys_the_documented_order() {
    let mut statuses = Vec::new();
    for seed in 0..60 {
        let (mut dice, palette) = (Dice(Random::new(seed)), PALETTES[seed as usize % PALETTES.len()]);
        let mut twins = twins(&random_finder(&mut dice, 8, palette));
        let mut saves = vec![snapshot(&twins[0])];
        for _ in 0..8 {
            churn(&mut dice, &mut twins, &mut saves, palette);
            let (marked, goals) = (dice.provinces(&twins[0], 4), dice.provinces(&twins[0], 4));
            let (start, options) = (dice.pick(twins[0].map.province_ids()), random_options(&mut dice, &marked));
            let best = best_paths(&twins[0], start, &options);
            let wanted: Vec<Route> = goals.iter().map(|goal| answer(best.get(goal), &options)).collect();
            let nearest = goals.iter().filter_map(|goal| Some((best.get(goal)?.cost, goal))).min();
            let mut route = Route::default();
            for twin in &twins {
                twin.prepare(options.profile, Some(dice.below(2) * 100)).unwrap();
                assert!(
                    goals.iter().map(|&goal| find_with(twin, start, goal, options)).eq(wanted.clone()),
                    "seed {seed}"
                );
                twin.find_nearest(start, &goals, &options, &mut route).unwrap();
                assert_eq!(route, answer(nearest.map(|(_, goal)| &best[goal]), &options), "seed {seed}");
            }
            statuses.extend(wanted.iter().map(|route| route.status));
            if options.max_cost.is_some() || palette != PALETTES[4] {
                check_areas(&twins[1], start, &goals, &options, &wanted);
            }
        }
    }
    for status in [Status::Found, Status::NoRoute, Status::OverBudget, Status::Overflow] {
        assert!(statuses.contains(&status), "no case gave {status:?}");
    }
}

/// A range, a flow field, a cost table and a callback that changes nothing all agree with `wanted`.
fn check_areas(finder: &Pathfinder, start: u32, goals: &[u32], options: &Options<'_>, wanted: &[Route]) {
    let (mut range, mut flow) = (Vec::new(), Vec::new());
    let follow = |list: &[keel_core::path::Reached], from: u32| {
        let entry = |id: u32| list.iter().find(|reached| reached.province == id);
        let ids = std::iter::successors(entry(from), |reached| entry(reached.via)).map(|reached| reached.province);
        (entry(from).map_or(Fixed::ZERO, |reached| reached.cost), ids.collect::<Vec<_>>())
    };
    finder.range(start, options, &mut range).unwrap();
    assert!(range.is_sorted_by_key(|reached| (reached.cost, reached.province)));
    for (&goal, wanted) in goals.iter().zip(wanted) {
        assert_eq!(follow(&range, goal), (wanted.cost, wanted.provinces.iter().rev().copied().collect()));
        finder.flow_field(goal, options, &mut flow).unwrap();
        assert_eq!(follow(&flow, start), (wanted.cost, wanted.provinces.clone()));
        if options.avoided.is_empty() && wanted.cost < Fixed::from_int(1000) {
            let mut route = Route::default();
            finder.find_priced(start, &[goal], options, |step| Verdict::Cost(step.cost), &mut route).unwrap();
            assert_eq!(&route, wanted);
        }
    }
    let cost = |route: &Route| if route.status == Status::Found { route.cost } else { NO_ROUTE };
    let (mut row, mut column) = ([Fixed::ZERO; 4], [Fixed::ZERO; 4]);
    finder.cost_table(&[start], goals, options, &mut row).unwrap();
    assert!(row.into_iter().eq(wanted.iter().map(cost)));
    finder.cost_table(goals, &[start], options, &mut column).unwrap();
    assert!(column.into_iter().eq(goals.iter().map(|&from| cost(&find_with(finder, from, start, *options)))));
}

#[test]
fn indexes_caches_and_threads_never_change_a_path_on_larger_maps() {
    let mut guided = [0; 6];
    for seed in 100..110 {
        let (mut dice, palette) = (Dice(Random::new(seed)), PALETTES[seed as usize % PALETTES.len()]);
        let mut twins = twins(&random_finder(&mut dice, 36, palette));
        let (mut saves, ends) = (vec![snapshot(&twins[0])], dice.provinces(&twins[0], 5));
        for round in 0..14 {
            churn(&mut dice, &mut twins, &mut saves, palette);
            let marked = dice.provinces(&twins[0], 6);
            let request = |_| Request {
                start: dice.pick(&ends),
                goal: dice.pick(&ends),
                options: random_options(&mut dice, &marked),
            };
            let requests: Vec<Request<'_>> = (0..10).map(request).collect();
            let wanted: Vec<Route> =
                requests.iter().map(|one| find_with(&twins[0], one.start, one.goal, one.options)).collect();
            threads::set_limit([1, 3][round % 2]);
            for twin in &twins[1..] {
                let mut routes = vec![Route::default(); requests.len()];
                twin.find_paths(|index| requests[index], &mut routes).unwrap();
                assert_eq!(routes, wanted, "seed {seed}, round {round}, {:?}", twin.settings());
            }
        }
        guided.iter_mut().zip(&twins).for_each(|(count, twin)| *count += twin.statistics().guided_searches);
        assert!(twins[4].statistics().cache_hits > 0);
    }
    assert!(guided[0] == 0 && guided[1..].iter().all(|&count| count > 20), "the indexes were hardly used: {guided:?}");
}
