//! Runs a workload on `AStar2D` in a real, headless Godot.

use keel_core::base::Result;
use keel_core::{error, refuse};
use serde_json::json;

use crate::workloads::Workload;

const SCRIPT: &str = include_str!("astar.gd");
/// Godot's costs are 32-bit floats, so it may take a route that is dearer by about this share.
const TOLERANCE: f64 = 1e-4;

/// The seconds for each query, in the best of `plays`. A change of traveller costs Godot nothing, as if
/// it had a graph for each.
pub fn play(workload: &Workload<'_>, plays: usize) -> Result<f64> {
    let (mut steps, mut before) = (Vec::new(), workload.travellers[0].weights(&workload.finder.map));
    let first_weights = before.clone();
    workload.replay(|query, weights, may_differ| {
        let changed = (0..weights.len()).filter(|&index| may_differ && weights[index] != before[index]);
        let changes: Vec<u32> = changed.flat_map(|index| [index as u32 + 1, weights[index]]).collect();
        before.copy_from_slice(weights);
        steps.push(json!({"changes": changes, "start": query.start, "goal": query.goal}));
    })?;
    let task = json!({
        "centres": workload.world.centres.iter().flat_map(|centre| [centre.x, centre.y]).collect::<Vec<_>>(),
        "pairs": workload.world.pairs.iter().flat_map(|&(a, b)| [a, b]).collect::<Vec<_>>(),
        "weights": first_weights,
        "counts_steps": workload.counts_steps(),
        "times_changes": workload.travellers.len() == 1,
        "steps": steps,
        "plays": plays,
    });
    let answer = keel_bench::run_in_godot(SCRIPT, &task, &[])?;
    let costs = answer["costs"].as_array().map_or(&[][..], Vec::as_slice);
    for (index, query) in workload.queries().enumerate() {
        let (ours, theirs) = (query.cost.to_f64(), costs.get(index).and_then(serde_json::Value::as_f64));
        if theirs.is_none_or(|theirs| (theirs - ours).abs() > ours * TOLERANCE) {
            refuse!(Desync, "from {} to {}, Keel's cost is {ours} and Godot's {theirs:?}", query.start, query.goal);
        }
    }
    let microseconds = answer["microseconds"].as_f64().ok_or_else(|| error!(Io, "Godot gave no time"))?;
    Ok(microseconds / 1e6 / costs.len() as f64)
}
