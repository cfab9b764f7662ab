//! The peers among Rust's crates. Both get the same whole-number costs as Keel, and must match them exactly.

use keel_bench::seconds;
use keel_core::base::Result;

use crate::workloads::{EIGHTHS, Workload};

/// Each province's neighbours by index, with the length of the edge to each.
fn neighbours(workload: &Workload<'_>) -> Vec<Vec<(u32, u64)>> {
    let mut neighbours = vec![Vec::new(); workload.finder.map.province_count()];
    for edge in workload.finder.map.edges() {
        let length = if workload.counts_steps() { 1 << 32 } else { edge.length.to_bits() as u64 };
        neighbours[edge.from as usize - 1].push((edge.to - 1, length));
    }
    neighbours
}

/// The seconds for each query of the `pathfinding` crate's A*, which estimates by the straight line.
pub fn pathfinding(workload: &Workload<'_>) -> Result<f64> {
    let (neighbours, centres) = (neighbours(workload), &workload.world.centres);
    let longest = workload.finder.map.edge_lengths().iter().map(|length| length.to_f64()).fold(0.0, f64::max);
    // A shade under the truth, so that rounding never makes it an overestimate.
    let scale = 0.999_999 * f64::from(u32::MAX) / if workload.counts_steps() { longest } else { 1.0 };
    let mut total = 0.0;
    workload.replay(|query, weights, _| {
        let (goal, target) = (query.goal - 1, centres[query.goal as usize - 1]);
        let successors = |&province: &u32| {
            let open = neighbours[province as usize].iter().filter(|&&(to, _)| weights[to as usize] > 0);
            open.map(|&(to, length)| (to, length * u64::from(weights[to as usize]) / u64::from(EIGHTHS)))
        };
        let estimate = |&province: &u32| {
            let centre = centres[province as usize];
            let (across, down) = (f64::from(centre.x.abs_diff(target.x)), f64::from(centre.y.abs_diff(target.y)));
            ((across * across + down * down).sqrt() * scale) as u64
        };
        let mut found = None;
        total +=
            seconds(|| found = pathfinding::prelude::astar(&(query.start - 1), successors, estimate, |&at| at == goal));
        assert_eq!(found.map(|(_, cost)| cost), Some(query.cost.to_bits() as u64));
    })?;
    Ok(total / workload.queries().count() as f64)
}

/// The contraction hierarchy of the `fast_paths` crate, for a workload whose costs never change.
pub struct FastPaths<'a> {
    workload: &'a Workload<'a>,
    graph: fast_paths::FastGraph,
    calculator: fast_paths::PathCalculator,
    pub seconds_to_prepare: f64,
}

impl<'a> FastPaths<'a> {
    pub fn prepare(workload: &'a Workload<'a>) -> Self {
        let (mut input, weights) =
            (fast_paths::InputGraph::new(), workload.travellers[0].weights(&workload.finder.map));
        for (from, edges) in neighbours(workload).into_iter().enumerate().filter(|&(from, _)| weights[from] > 0) {
            for (to, length) in edges.into_iter().filter(|&(to, _)| weights[to as usize] > 0) {
                input.add_edge(
                    from,
                    to as usize,
                    (length * u64::from(weights[to as usize]) / u64::from(EIGHTHS)) as usize,
                );
            }
        }
        input.freeze();
        let start = std::time::Instant::now();
        let graph = fast_paths::prepare(&input);
        let seconds_to_prepare = start.elapsed().as_secs_f64();
        Self { workload, calculator: fast_paths::create_calculator(&graph), graph, seconds_to_prepare }
    }

    /// The seconds for each query.
    pub fn play(&mut self) -> f64 {
        let mut total = 0.0;
        for query in self.workload.queries() {
            let mut found = None;
            total += seconds(|| {
                found = self.calculator.calc_path(&self.graph, query.start as usize - 1, query.goal as usize - 1)
            });
            assert_eq!(found.map(|path| path.get_weight()), Some(query.cost.to_bits() as usize));
        }
        total / self.workload.queries().count() as f64
    }
}
