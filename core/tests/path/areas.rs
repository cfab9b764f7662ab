//! Ranges, flow fields and cost tables. The property tests hold them equal to single routes.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::path::{NO_ROUTE, Options};

use crate::maps::{find, grid, number, one_way, refused};

#[test]
fn a_range_holds_what_the_budget_buys_by_cost_and_then_id() {
    let (options, mut reached) = (Options { max_cost: Some(Fixed::ONE), ..Options::default() }, Vec::new());
    grid(3, 3).range(5, &options, &mut reached).unwrap();
    let listed: Vec<_> = reached.iter().map(|one| (one.province, one.via, one.cost.floor())).collect();
    assert_eq!(listed, [(5, 0, 0), (2, 5, 1), (4, 5, 1), (6, 5, 1), (8, 5, 1)]);
}

#[test]
fn a_cost_table_is_the_same_by_rows_by_columns_and_by_indexed_pairs() {
    let finder = grid(12, 12);
    for (starts, goals) in [(&[1, 77][..], &[144, 1, 30][..]), (&[144, 1, 30], &[1, 77]), (&[], &[1])] {
        let wanted: Vec<_> = starts.iter().flat_map(|&from| goals.iter().map(move |&to| (from, to))).collect();
        let wanted: Vec<_> = wanted.into_iter().map(|(from, to)| find(&finder, from, to, 0).cost).collect();
        for slices in [Some(0), None] {
            let (fresh, mut costs) = (grid(12, 12), vec![NO_ROUTE; wanted.len()]);
            fresh.prepare(0, slices).unwrap();
            fresh.cost_table(starts, goals, &Options::default(), &mut costs).unwrap();
            assert_eq!(costs, wanted);
        }
    }
}

#[test]
fn an_overflow_is_refused_only_where_it_matters() {
    let finder = one_way(&[(1, 2, "2000000000"), (2, 3, "2000000000"), (4, 1, "1")]);
    let (options, mut reached, mut costs) = (Options::default(), Vec::new(), [Fixed::ZERO; 2]);
    refused(finder.range(1, &options, &mut reached), ErrorKind::Overflow, "province 1");
    refused(finder.flow_field(3, &options, &mut reached), ErrorKind::Overflow, "province 3");
    refused(finder.cost_table(&[1], &[2, 3], &options, &mut costs), ErrorKind::Overflow, "from 1 to 3");
    finder.cost_table(&[1], &[2, 4], &options, &mut costs).unwrap();
    assert_eq!(costs, [number("2000000000"), NO_ROUTE]);
    finder.range(1, &Options { max_cost: Some(Fixed::MAX), ..options }, &mut reached).unwrap();
    assert_eq!(reached.len(), 2);
}

#[test]
fn unknown_provinces_and_a_table_of_the_wrong_size_are_refused() {
    let (finder, options) = (grid(2, 2), Options::default());
    refused(finder.range(9, &options, &mut Vec::new()), ErrorKind::NotFound, "no province 9");
    refused(finder.flow_field(0, &options, &mut Vec::new()), ErrorKind::NotFound, "no province 0");
    refused(finder.cost_table(&[1], &[8], &options, &mut [NO_ROUTE]), ErrorKind::NotFound, "no province 8");
    refused(finder.cost_table(&[1], &[2, 3], &options, &mut [NO_ROUTE]), ErrorKind::InvalidArgument, "1 by 2");
}
