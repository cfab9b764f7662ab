//! Plays a workload on Keel, and checks every cost against plain Dijkstra.

use keel_core::base::{Fixed, Result};
use keel_core::grid::{Costs, Scratch};
use keel_core::refuse;

use crate::workloads::{QUERIES_PER_EDIT, Workload};

/// The seconds for each query in the first play on a new grid, with its share of the edits and repairs.
pub fn play(workload: &Workload) -> Result<f64> {
    let (mut costs, mut scratch) = (workload.costs(), Scratch::default());
    let mut found = Vec::with_capacity(workload.rounds.len() * QUERIES_PER_EDIT);
    let seconds = keel_bench::seconds(|| {
        for round in &workload.rounds {
            found.extend(round.queries.map(|(from, to)| costs.path(&mut scratch, from, to).map(|path| path.cost)));
            costs.set(round.edit.0, round.edit.1);
        }
    });

    let mut costs = workload.costs();
    for (round, found) in workload.rounds.iter().zip(found.chunks(QUERIES_PER_EDIT)) {
        for (&(from, to), &found) in round.queries.iter().zip(found) {
            let plain = dijkstra(&costs, from, to);
            if found != plain {
                refuse!(Desync, "from {from} to {to}, Keel's cost is {found:?} and Dijkstra's {plain:?}");
            }
        }
        costs.set(round.edit.0, round.edit.1);
    }
    Ok(seconds / found.len() as f64)
}

/// The worst call just after an edit, over the worst of the same queries just before it.
///
/// A call counts with its least time in three plays, each on a new grid. That keeps the repairs, which every play has,
/// and drops interruptions by the system, which can take longer than a whole query.
pub fn worst_after_over_before(workload: &Workload) -> f64 {
    let plays = [(); 3].map(|()| calls_around_edits(workload));
    let [before, after] = [0, 1].map(|side| {
        let least = |call: usize| plays.iter().map(|play| play[side][call]).fold(f64::INFINITY, f64::min);
        (0..plays[0][side].len()).map(least).fold(0.0, f64::max)
    });
    after / before
}

/// The seconds of each call before an edit, and of the edit and each call after it. The grid is warm, so that no first
/// call's extra work hides a repair.
fn calls_around_edits(workload: &Workload) -> [Vec<f64>; 2] {
    let (mut costs, mut scratch) = (workload.costs(), Scratch::default());
    let [mut before, mut after] = [Vec::new(), Vec::new()];
    for round in &workload.rounds {
        let mut time = |costs: &Costs| {
            round.queries.map(|(from, to)| keel_bench::seconds(|| costs.path(&mut scratch, from, to).is_some()))
        };
        time(&costs);
        before.extend(time(&costs));
        after.push(keel_bench::seconds(|| costs.set(round.edit.0, round.edit.1)));
        after.extend(time(&costs));
    }
    [before, after]
}

fn dijkstra(costs: &Costs, from: u32, to: u32) -> Option<Fixed> {
    let steps = |&cell: &u32| {
        let around = costs.shape().neighbours(cell);
        (0..around.len())
            .filter_map(move |index| Some((around[index], costs.step_cost(cell, around[index])?.to_bits())))
    };
    pathfinding::prelude::dijkstra(&from, steps, |&cell| cell == to).map(|(_, cost)| Fixed::from_bits(cost))
}
