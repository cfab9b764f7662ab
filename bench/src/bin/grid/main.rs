//! Paths on grids beside Godot's `AStarGrid2D`. A side as an argument, 256 or 1024, runs only grids of that size.

mod godot;
mod keel;
mod workloads;

use std::process::ExitCode;

use keel_bench::{Report, count_allocations, seconds};
use keel_core::base::{Fixed, Result};
use keel_core::grid::{BLOCKED, Costs, Flow, Grid, Layout, Scratch};
use keel_core::refuse;

use workloads::{Ground, Range, Workload};

const LARGE: u32 = 1024;

fn compare(report: &mut Report, ground: Ground, side: u32, layout: Layout, range: Range) -> Result<()> {
    // Fewer of the queries that take the peer long. In a maze, near cells can be far apart on foot.
    let queries = match (range, ground) {
        (Range::Far, _) if side == LARGE => 50,
        (Range::Far, _) | (_, Ground::Maze) => 200,
        (Range::Near, _) => 2000,
    };
    let workload = Workload::new(ground, side, layout, range, queries)?;
    let (keel, mut peer) = (keel::play(&workload)?, godot::play(&workload, false)?.query);
    // Godot's jumps ignore weights.
    if ground != Ground::Patches {
        peer = peer.min(godot::play(&workload, true)?.query);
    }
    let goal = match (range, ground) {
        (Range::Near, _) => 3.0,
        (Range::Far, Ground::Patches) => 5.0,
        (Range::Far, _) => 15.0,
    };
    let times = format!("{:.1} us against {:.1}", keel * 1e6, peer * 1e6);
    report.at_least(&format!("{range:?}, {ground:?}, {side}, {layout:?}: {times}"), peer / keel, goal);
    if range == Range::Far {
        report.at_most(
            "  the worst call after an edit, over the worst before",
            keel::worst_after_over_before(&workload),
            2.0,
        );
    }
    Ok(())
}

fn new_grid(report: &mut Report) -> Result<()> {
    let workload = Workload::new(Ground::Open, LARGE, Layout::Square8, Range::Near, 10)?;
    let (peer, create) = (godot::play(&workload, false)?, || Grid::new(Costs::new(workload.shape, Fixed::ONE)));
    let (time, bytes) = (seconds(create), count_allocations(create).1.peak_bytes as f64);
    let what = format!("A new grid of 1024: {:.1} ms against {:.1}", time * 1e3, peer.creation * 1e3);
    report.at_least(&what, peer.creation / time, 1.0);
    let what = format!("Its share of the peer's memory: {:.1} MB against {:.1}", bytes / 1e6, peer.bytes / 1e6);
    report.at_most(&what, bytes / peer.bytes, 0.25);
    Ok(())
}

/// A goal in a ring of walls. The first query also labels the regions.
fn walled_in(report: &mut Report, ground: Ground) -> Result<()> {
    let (mut costs, mut scratch) =
        (Workload::new(ground, LARGE, Layout::Square8, Range::Far, 0)?.costs(), Scratch::default());
    let shape = *costs.shape();
    let (from, goal) = (LARGE + 1, 551 * LARGE + 551);
    [from, goal].into_iter().for_each(|cell| costs.set(cell, Fixed::ONE));
    let ring = (500..=600).flat_map(|at| [(at, 500), (at, 600), (500, at), (600, at)]);
    ring.filter_map(|(x, y)| shape.cell(x, y)).for_each(|cell| costs.set(cell, BLOCKED));
    let mut is_found = false;
    let [first, later] = [(); 2].map(|()| seconds(|| is_found |= costs.path(&mut scratch, from, goal).is_some()));
    if is_found {
        refuse!(Desync, "a path goes through a wall");
    }
    let flood = seconds(|| costs.flow(&mut scratch, &[from], &mut Flow::default()));
    let what =
        format!("A walled-in goal, {ground:?}: {:.0} us, then {:.0}; share of a flood", first * 1e6, later * 1e6);
    report.at_most(&what, first / flood, 0.25);
    Ok(())
}

fn run() -> Result<ExitCode> {
    let named: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let mut report = Report::new("Grids: times as fast as AStarGrid2D in its better mode, in the first play");
    for side in [256, LARGE].into_iter().filter(|side| named.is_empty() || named.contains(side)) {
        for range in [Range::Far, Range::Near] {
            for ground in [Ground::Open, Ground::Rooms, Ground::Maze, Ground::Patches] {
                compare(&mut report, ground, side, Layout::Square8, range)?;
                compare(&mut report, ground, side, Layout::Square4, range)?;
            }
        }
    }
    new_grid(&mut report)?;
    walled_in(&mut report, Ground::Rooms)?;
    walled_in(&mut report, Ground::Patches)?;
    Ok(report.finish())
}

fn main() -> ExitCode {
    run().unwrap_or_else(|refusal| {
        eprintln!("error: {refusal}");
        ExitCode::FAILURE
    })
}
