//! Keel's first play of a workload, beside the flat-array A*.

use keel_bench::Report;
use keel_core::base::{Fixed, Result};
use keel_core::path::Acceleration;
use keel_mapgen::GeneratedMap;

use crate::flat;
use crate::runner::{Runner, settings};
use crate::workloads::Workload;

/// Each play starts from a new pathfinder and a new peer. The median counts.
const PLAYS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// Nobody asks for the index, and whatever Keel does about it is timed.
    Cold,
    /// The first traveller's index is ready.
    Prepared,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare(report: &mut Report, what: &str, workload: &Workload<'_>, start: Start, goal: Option<f64>) -> Result<()> {
    let (mut keel, mut peer, mut expanded) = (Vec::new(), Vec::new(), 0);
    for _ in 0..PLAYS {
        let mut runner = Runner::new(workload, settings(Acceleration::Automatic));
        if start == Start::Prepared {
            runner.prepare();
        }
        keel.push(runner.play()?);
        peer.push(flat::play(workload)?);
        expanded = runner.finder.statistics().explored / runner.finder.statistics().searches;
    }
    let (keel, peer) = (median(keel), median(peer));
    println!("\n {what}, {}", if start == Start::Cold { "never prepared" } else { "prepared" });
    report.time(&format!("Keel: a query, which expands {expanded} provinces"), keel);
    report.time("flat-array A*: a query", peer);
    match goal {
        Some(goal) => report.at_least("times as fast as flat-array A*", peer / keel, goal),
        None => report.figure("times as fast as flat-array A*", format!("{:.2}", peer / keel)),
    }
    Ok(())
}

pub fn near(report: &mut Report, world: &GeneratedMap) -> Result<()> {
    for (steps, queries, goal) in [(2, 50_000, 0.8), (10, 10_000, 1.5)] {
        let (what, workload) = (format!("Goals within {steps} steps"), Workload::nearby(world, steps, false, queries)?);
        compare(report, &what, &workload, Start::Cold, Some(goal))?;
        compare(report, &what, &workload, Start::Prepared, Some(goal))?;
        let uniform = Workload::nearby(world, steps, true, queries)?;
        compare(report, &format!("{what}, with uniform costs"), &uniform, Start::Cold, None)?;
    }
    Ok(())
}

pub fn far(report: &mut Report, world: &GeneratedMap) -> Result<()> {
    compare(report, "Far goals", &Workload::terrain(world, 1000)?, Start::Prepared, Some(20.0))?;
    compare(report, "Far goals, with uniform costs", &Workload::uniform(world, 300)?, Start::Prepared, None)?;
    compare(report, "The first 20 far goals", &Workload::terrain(world, 20)?, Start::Cold, None)?;

    // The peer's straight line would overestimate here, so plain Dijkstra stands in for it.
    println!("\n Far goals, and an edge's length is halved before each");
    let workload = Workload::shortened_edges(world, 100, Fixed::from_int(2))?;
    for (what, acceleration) in [
        ("Keel, repairing its index", Acceleration::Automatic),
        ("Keel, by the centres alone", Acceleration::OnRequest),
        ("plain Dijkstra", Acceleration::Off),
    ] {
        let mut runner = Runner::new(&workload, settings(acceleration));
        runner.prepare();
        report.time(what, runner.play()?);
    }
    Ok(())
}

pub fn in_turn(report: &mut Report, world: &GeneratedMap) -> Result<()> {
    let (what, workload) = ("200 profiles in turn, with borders moving", Workload::countries(world, false, 5)?);
    compare(report, what, &workload, Start::Prepared, Some(6.0))?;
    compare(report, what, &workload, Start::Cold, None)?;
    let workload = Workload::countries(world, true, 5)?;
    compare(report, "The same, each with its own charges for terrain", &workload, Start::Prepared, None)
}
