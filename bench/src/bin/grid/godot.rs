//! Plays a workload on `AStarGrid2D` in a real, headless Godot.

use keel_core::base::{Fixed, Result};
use keel_core::grid::Layout;
use keel_core::{error, refuse};
use serde_json::json;

use crate::workloads::{QUERIES_PER_EDIT, Workload};

/// What Godot measured.
pub struct Peer {
    /// The seconds for each query, with its share of the edits.
    pub query: f64,
    /// The seconds to make the grid.
    pub creation: f64,
    pub bytes: f64,
}

pub fn play(workload: &Workload, jumps: bool) -> Result<Peer> {
    let weight = |cost: Fixed| cost.floor().max(0) as u8;
    let cells = workload
        .rounds
        .iter()
        .flat_map(|round| round.queries.iter().flat_map(|&(from, to)| [from, to]).chain([round.edit.0]));
    let task = json!({
        "side": workload.shape.width(),
        "diagonals": workload.shape.layout() == Layout::Square8,
        "jumps": jumps,
        "cells": cells.collect::<Vec<_>>(),
        "edits": workload.rounds.iter().map(|round| weight(round.edit.1)).collect::<Vec<_>>(),
    });
    let weights: Vec<u8> = workload.cells.iter().copied().map(weight).collect();
    let answer = keel_bench::run_in_godot(include_str!("astar_grid.gd"), &task, &[("weights.bin", &weights)])?;
    let figure = |name: &str| answer[name].as_f64().ok_or_else(|| error!(Io, "Godot gave no `{name}`"));
    let queries = (workload.rounds.len() * QUERIES_PER_EDIT) as f64;
    if figure("found")? != queries {
        refuse!(Desync, "Godot found {} of {queries} paths", answer["found"]);
    }
    Ok(Peer { query: figure("play")? / 1e6 / queries, creation: figure("creation")? / 1e6, bytes: figure("bytes")? })
}
