//! A grid in a store: saves, rollbacks, patches and the list of changes.

use keel_core::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use keel_core::base::{ErrorKind, Fixed};
use keel_core::grid::{BLOCKED, Costs, Grid, Layout, Scratch, Shape};
use keel_core::table::{Shared, Store};

use crate::oracle::{Dice, dijkstra, number};

fn plain(width: u32, height: u32) -> Grid {
    Grid::new(Costs::new(Shape::new(width, height, Layout::Square4).unwrap(), Fixed::ONE))
}

fn file_of(state: &impl State) -> Vec<u8> {
    let mut bytes = Vec::new();
    state.write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

#[test]
fn a_rollback_gives_the_old_answers_and_lists_what_it_changed() {
    let (mut scratch, mut ids) = (Scratch::default(), Vec::new());
    for seed in 0..60 {
        println!("seed {seed}");
        let mut dice = Dice::new(seed);
        let (mut grid, mut kept) = (Grid::new(dice.grid(50)), Vec::new());
        let count = grid.shape().cell_count();
        for _ in 0..8 {
            let mut snapshot = Snapshot::default();
            grid.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
            kept.push((snapshot, grid.costs().clone()));
            for _ in 0..dice.pick(&[0, 3, 20, 2000]) {
                grid.set_costs(Some(&[1 + dice.below(count)]), &[dice.cost()]).unwrap();
            }
            let (from, to) = (dice.below(count), dice.below(count));
            assert_eq!(grid.costs().connected(from, to), grid.costs().cost(&mut scratch, from, to).is_some());
            let (before, revision) = (grid.costs().cells().to_vec(), grid.changes(0, &mut ids).revision);
            let (snapshot, then) = &kept[dice.below(kept.len()) as usize];
            grid.read_state(snapshot.reader(), &mut Losses::default()).unwrap();
            assert_eq!(grid.costs().cells(), then.cells());
            assert_eq!(grid.costs().path(&mut scratch, from, to), then.path(&mut Scratch::default(), from, to));
            assert_eq!(grid.costs().connected(from, to), dijkstra(then, from)[to as usize].is_some());
            let changed = (1..).zip(before.iter().zip(then.cells())).filter(|(_, (a, b))| a != b).map(|(id, _)| id);
            let changes = grid.changes(revision, &mut ids);
            assert!(changes.everything || changed.eq(changes.changed.iter().copied()));
        }
    }
}

#[test]
fn a_revision_that_is_too_old_or_another_grids_lists_every_cell() {
    let (mut grid, mut ids) = (plain(300, 300), Vec::new());
    let first = grid.changes(0, &mut ids).revision;
    grid.set_costs(Some(&[7, 2, 7]), &[BLOCKED]).unwrap();
    assert_eq!(grid.changes(first, &mut ids).changed, [2, 7]);
    assert!(grid.clone().changes(first, &mut ids).everything);
    grid.set_costs(None, &[number("2")]).unwrap();
    assert_eq!(grid.changes(first, &mut ids).changed.len(), 90_000);
}

#[test]
fn a_save_of_another_size_keeps_the_places_that_both_have() {
    let mut old = plain(2, 2);
    old.set_costs(None, &["2", "3", "4", "-1"].map(number)).unwrap();
    let file = file_of(&old);
    let load = |width, height| {
        let (store, grid, mut losses) = (Store::new(None), Shared::new(plain(width, height)), Losses::default());
        store.adopt("land", &grid).unwrap();
        store.begin_tick();
        grid.write().unwrap().set_costs(None, &[number("9")]).unwrap();
        let parts = || std::iter::once(Ok(("land", "grid", StateReader::new(&file))));
        store.try_load(parts(), &mut losses).unwrap();
        store.load(parts(), false).unwrap();
        let costs: Vec<i64> = grid.read().costs().cells().iter().map(|cost| cost.floor()).collect();
        (costs, losses.0.concat(), losses.1.concat())
    };
    assert_eq!(load(2, 2), (vec![2, 3, 4, -1], String::new(), String::new()));
    assert_eq!(load(2, 3), (vec![2, 3, 4, -1, 1, 1], String::new(), "rows of the grid `2 to 2` in `land`".into()));
    assert_eq!(load(3, 1), (vec![2, 3, 1], "grid size `2 x 2` in `land`".into(), String::new()));
}

#[test]
fn a_forged_cost_is_refused() {
    let mut file = file_of(&plain(2, 2));
    *file.last_mut().unwrap() = 0x80;
    let refusal = plain(2, 2).read_state(StateReader::new(&file), &mut Losses::default()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Corrupt);
}
