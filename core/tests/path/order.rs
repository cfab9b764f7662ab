//! The order on paths is pinned: replays depend on it.

use std::collections::HashMap;

use keel_core::path::{Options, tie_break};

use crate::maps::{find, grid, one_way};

#[test]
fn tie_breaks_and_the_path_across_a_uniform_grid_never_change() {
    assert_eq!([tie_break(1, 2), tie_break(2, 1), tie_break(u32::MAX, 13_350)], [994_410, 815_809, 355_132]);
    assert_eq!(find(&grid(5, 5), 1, 25, 0).provinces, [1, 6, 11, 16, 17, 22, 23, 24, 25]);
}

#[test]
fn equal_sums_go_to_the_lower_id_nearest_the_goal_in_both_directions() {
    // Two paths 1-a-b-2 whose sums are equal, where the one with the lower `b` has the higher `a`.
    let mut seen = HashMap::new();
    let candidates = (10..20_000).map(|a| (a, 50_000 - a));
    let sum = |(a, b)| tie_break(1, a) + tie_break(a, b) + tie_break(b, 2);
    let (loser, winner) = candidates.into_iter().find_map(|pair| Some((seen.insert(sum(pair), pair)?, pair))).unwrap();
    assert!(winner.1 < loser.1 && winner.0 > loser.0);

    // Unequal legs make each path the first to arrive in turn.
    for [early, late] in [["1", "3"], ["3", "1"]] {
        let finder = one_way(&[
            (1, winner.0, early),
            (winner.0, winner.1, "1"),
            (winner.1, 2, late),
            (1, loser.0, late),
            (loser.0, loser.1, "1"),
            (loser.1, 2, early),
        ]);
        let mut flow = Vec::new();
        finder.flow_field(2, &Options::default(), &mut flow).unwrap();
        assert_eq!(flow.iter().find(|reached| reached.province == 1).unwrap().via, winner.0);
        assert_eq!(find(&finder, 1, 2, 0).provinces, [1, winner.0, winner.1, 2]);
        finder.clear_cache();
        finder.prepare(0, None).unwrap();
        assert_eq!(find(&finder, 1, 2, 0).provinces, [1, winner.0, winner.1, 2]);
    }
}
