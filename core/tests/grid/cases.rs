//! Small grids whose answers can be checked by eye.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::grid::{BLOCKED, Costs, Layout, Scratch, Shape};

use crate::oracle::{number, walked};

fn drawn(layout: Layout, rows: &[&str]) -> Costs {
    let mut costs = Costs::new(Shape::new(rows[0].len() as u32, rows.len() as u32, layout).unwrap(), Fixed::ONE);
    (0..).zip(rows.concat().chars()).filter(|&(_, mark)| mark == '#').for_each(|(cell, _)| costs.set(cell, BLOCKED));
    costs
}

#[test]
fn a_diagonal_does_not_slip_between_walls() {
    let (costs, scratch) = (drawn(Layout::Square8, &[".#.", "#..", "..."]), &mut Scratch::default());
    assert_eq!(costs.cost(scratch, 0, 8), None);
    assert_eq!(format!("{:.6}", costs.cost(scratch, 4, 8).unwrap()), "1.414214");
    assert_eq!(costs.cost(scratch, 2, 4), Some(number("2")));
    assert_eq!(costs.cost(scratch, 1, 0), Some(Fixed::ONE), "a blocked cell can be left");
}

#[test]
fn a_sum_stops_at_the_highest_cost() {
    let mut costs = Costs::new(Shape::new(90, 90, Layout::Square8).unwrap(), Fixed::ONE);
    [1, 90, 91].into_iter().for_each(|cell| costs.set(cell, number("2147483600")));
    let mut scratch = Scratch::default();
    let path = costs.path(&mut scratch, 0, 8099).unwrap();
    assert_eq!((path.cost, walked(&costs, path.cells), path.cells.last()), (Fixed::MAX, Fixed::MAX, Some(&8099)));
}

#[test]
fn a_wall_hides_what_is_behind_it_but_not_itself() {
    let costs = drawn(Layout::Square4, &["..#..", "..#..", "....."]);
    assert_eq!(costs.field_of_view(&mut Scratch::default(), 0, number("9")), [0, 1, 2, 5, 6, 7, 10, 11, 12]);
}

#[test]
fn a_path_is_straight_again_after_a_detour() {
    let shape = Shape::new(40, 40, Layout::Square4).unwrap();
    let mut costs = Costs::new(shape, Fixed::ONE);
    [(3, 2), (2, 3)].into_iter().for_each(|(x, y)| costs.set(y * 40 + x, BLOCKED));
    let mut scratch = Scratch::default();
    let path = costs.path(&mut scratch, 2 * 40 + 2, 39 * 40 + 39).unwrap();
    assert_eq!(path.cost, number("76"));
    assert!(path.cells.iter().map(|&cell| shape.xy(cell)).all(|(x, y)| x.abs_diff(y) <= 4), "{path:?}");
}

#[test]
fn hexes_have_the_neighbours_of_their_layout() {
    let around = |layout, cell| Shape::new(4, 4, layout).unwrap().sorted_neighbours(cell).to_vec();
    assert_eq!(around(Layout::HexOddRows, 5), [1, 2, 4, 6, 9, 10]);
    assert_eq!(around(Layout::HexEvenRows, 5), [0, 1, 4, 6, 8, 9]);
    assert_eq!(around(Layout::HexOddColumns, 5), [1, 4, 6, 8, 9, 10]);
    assert_eq!(around(Layout::HexEvenColumns, 5), [0, 1, 2, 4, 6, 9]);
}

#[test]
fn edges_wrap_where_they_can() {
    let shape = Shape::new(5, 3, Layout::Square4).unwrap().wrapping(true, false).unwrap();
    assert_eq!((shape.cell(-1, 1), shape.cell(0, 3), shape.distance(0, 4)), (Some(9), None, Fixed::ONE));
    let refused =
        |layout, height| Shape::new(4, height, layout).unwrap().wrapping(false, true).unwrap_err().to_string();
    assert_eq!(refused(Layout::HexOddRows, 5), "these hexes need an even height to wrap, not 5");
    assert_eq!(refused(Layout::Square8, 2), "a grid that wraps needs a height of 3 or more, not 2");
    assert_eq!(Shape::new(4097, 4096, Layout::Square4).unwrap_err().kind(), ErrorKind::LimitExceeded);
}
