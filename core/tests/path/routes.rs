//! Requests, statuses and the cost callback.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::map::ProvinceField;
use keel_core::path::{Basis, Charge, Options, PricedStep, Request, Route, Status, Verdict};
use keel_core::table::Shared;

use crate::maps::{add_profile, find, find_with, grid, number, one_way, refused};

#[test]
fn free_parallel_and_one_way_edges_count_as_documented() {
    let finder =
        one_way(&[(1, 2, "10"), (1, 3, "7"), (1, 3, "5"), (3, 2, "0.25"), (2, 4, "0"), (4, 2, "0"), (4, 4, "1")]);
    let route = find(&finder, 1, 4, 0);
    assert_eq!((route.cost, route.provinces), (number("5.25"), vec![1, 3, 2, 4]));
    assert_eq!(route.leg_costs, ["5", "0.25", "0"].map(number));
    let stay = find(&finder, 3, 3, 0);
    assert_eq!((stay.status, stay.cost, stay.provinces), (Status::Found, Fixed::ZERO, vec![3]));
}

#[test]
fn each_way_to_fail_has_its_status() {
    let finder = one_way(&[(1, 2, "2000000000"), (2, 3, "2000000000"), (4, 1, "1")]);
    let within = |cost| Options { max_cost: Some(number(cost)), ..Options::default() };
    // Twice, so that the second answer comes from the cache.
    for _ in 0..2 {
        let statuses = [(9, 1), (1, 0), (1, 3), (1, 4)].map(|(start, goal)| find(&finder, start, goal, 0).status);
        assert_eq!(statuses, [Status::InvalidStart, Status::InvalidGoal, Status::Overflow, Status::NoRoute]);
        assert_eq!(find_with(&finder, 4, 1, within("1")).status, Status::Found);
        for (start, goal) in [(4, 1), (1, 3), (1, 4)] {
            assert_eq!(
                find_with(&finder, start, goal, within("0.9")),
                Route { status: Status::OverBudget, ..Route::default() }
            );
        }
    }
}

#[test]
fn the_highest_cost_is_found_and_one_step_more_overflows() {
    let mut finder = one_way(&[(1, 2, &Fixed::MAX.to_string()), (2, 3, "2")]);
    let profile = add_profile(&mut finder, "dear");
    finder.set_charge(profile, Basis::Province, 3, Charge::times(Fixed::MAX).unwrap()).unwrap();
    assert_eq!(
        (find(&finder, 1, 2, profile).cost, find(&finder, 1, 3, profile).status),
        (Fixed::MAX, Status::Overflow)
    );
}

#[test]
fn forbidden_provinces_block_and_avoided_ones_cost_ten_times() {
    let finder = one_way(&[(1, 2, "1"), (2, 4, "1"), (1, 3, "5"), (3, 4, "5")]);
    let cost = |forbidden, avoided, avoid_factor| {
        let route = find_with(&finder, 1, 4, Options { forbidden, avoided, avoid_factor, ..Options::default() });
        (route.status == Status::Found).then_some(route.cost.floor())
    };
    assert_eq!([cost(&[], &[], None), cost(&[2], &[], None), cost(&[1], &[], None)], [Some(2), Some(10), Some(2)]);
    assert_eq!([cost(&[3], &[2, 2], None), cost(&[], &[2], Some(number("3")))], [Some(11), Some(4)]);
    assert_eq!([cost(&[4], &[], None), cost(&[2, 3], &[2], None)], [None, None]);
}

#[test]
fn bad_options_are_refused_and_spoil_a_whole_batch() {
    let finder = grid(2, 2);
    let none = Options::default();
    for (options, kind, cause) in [
        (Options::profile(7), ErrorKind::NotFound, "no profile 7"),
        (Options { forbidden: &[1, 99], ..none }, ErrorKind::NotFound, "no province 99"),
        (Options { avoided: &[0], ..none }, ErrorKind::NotFound, "no province 0"),
        (Options { max_cost: Some(number("-1")), ..none }, ErrorKind::InvalidArgument, "maximum cost"),
        (Options { avoid_factor: Some(number("0.5")), ..none }, ErrorKind::InvalidArgument, "at least 1"),
    ] {
        let (requests, mut routes) =
            ([Request::new(1, 4, 0), Request { start: 1, goal: 4, options }], vec![Route::default(); 2]);
        refused(finder.find_path(&requests[1], &mut routes[0]), kind, cause);
        refused(finder.find_paths(|index| requests[index], &mut routes), kind, "request 1");
        assert_eq!(routes[0], Route::default());
        assert_eq!(find(&finder, 2, 1, 0).cost, Fixed::ONE);
    }
}

#[test]
fn equally_near_goals_go_to_the_lowest_id_even_beyond_a_free_edge() {
    let (finder, mut route) = (one_way(&[(1, 9, "1"), (9, 5, "0"), (1, 7, "1"), (1, 2, "1.5")]), Route::default());
    for (goals, status, path) in [
        (&[9, 7, 5, 2][..], Status::Found, &[1, 9, 5][..]),
        (&[9, 1], Status::Found, &[1]),
        (&[], Status::NoRoute, &[]),
        (&[9, 44], Status::InvalidGoal, &[]),
    ] {
        finder.find_nearest(1, goals, &Options::default(), &mut route).unwrap();
        assert_eq!((route.status, &route.provinces[..]), (status, path));
    }
}

#[test]
fn an_unreachable_goal_is_answered_without_searching_the_whole_map() {
    let mut finder = grid(80, 80);
    let army = add_profile(&mut finder, "army");
    finder.set_charge(army, Basis::Owner, 1, Charge::BLOCKED).unwrap();
    // A closed country around the last corner, and later along the middle row too.
    [6400 - 2, 6400 - 81, 6400 - 160].iter().for_each(|&id| finder.map.set(ProvinceField::Owner, id, 1).unwrap());
    let walled_in = find(&finder, 1, 6400, army);
    assert!(walled_in.status == Status::NoRoute && walled_in.explored <= 256, "{walled_in:?}");
    assert_eq!(find(&finder, 1, 6398, army).explored, 0);

    (3201..=3280).for_each(|id| finder.map.set(ProvinceField::Owner, id, 1).unwrap());
    finder.prepare(army, None).unwrap();
    let halved = find(&finder, 1, 5000, army);
    assert_eq!((halved.status, halved.explored), (Status::NoRoute, 0));
}

#[test]
fn a_callback_prices_blocks_and_aborts() {
    let (finder, mut route) = (one_way(&[(1, 2, "1"), (2, 4, "1"), (1, 3, "5"), (3, 4, "5")]), Route::default());
    finder.prepare(0, None).unwrap();
    assert_eq!(find(&finder, 1, 4, 0).provinces, [1, 2, 4]);
    let mut priced = |options: Options<'_>, price: &dyn Fn(PricedStep) -> Verdict| {
        finder.find_priced(1, &[4], &options, price, &mut route).map(|()| (route.status, route.cost.to_f64()))
    };
    let (none, dear) = (Options::default(), Fixed::from_int(1 << 30));
    let reversed = |step: PricedStep| Verdict::Cost(Fixed::from_int(5) - step.cost);
    assert_eq!(priced(none, &reversed), Ok((Status::Found, 0.0)));
    assert_eq!(priced(Options { forbidden: &[3], avoided: &[2], ..none }, &reversed), Ok((Status::Found, 44.0)));
    assert_eq!(
        priced(none, &|step| if step.to == 4 { Verdict::Block } else { Verdict::Cost(dear) }),
        Ok((Status::NoRoute, 0.0))
    );
    assert_eq!(priced(none, &|_| Verdict::Cost(dear)), Ok((Status::Overflow, 0.0)));
    assert_eq!(priced(none, &|_| Verdict::Abort), Ok((Status::Aborted, 0.0)));
    refused(priced(none, &|_| Verdict::Cost(-Fixed::ONE)), ErrorKind::InvalidArgument, "from 1 to 2");
    assert_eq!(find(&finder, 1, 4, 0).provinces, [1, 2, 4]);
}

#[test]
fn a_callback_can_read_and_search_but_not_write() {
    let (shared, mut route) = (Shared::new(grid(3, 3)), Route::default());
    let price = |step: PricedStep| {
        let edge = shared.read().map.edge(step.edge).unwrap();
        assert_eq!((edge.from, edge.to, edge.kind), (step.from, step.to, step.kind));
        assert_eq!(shared.write().err().unwrap().kind(), ErrorKind::Busy);
        Verdict::Cost(find(&shared.read(), step.to, 9, 0).cost)
    };
    shared.lend().find_priced(1, &[9], &Options::default(), price, &mut route).unwrap();
    assert_eq!(route.leg_costs, ["3", "2", "1", "0"].map(number));
}
