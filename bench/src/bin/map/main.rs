//! The map: scanning its image beside decoding it, and the calls that a game makes every frame.

mod calls;
mod scan;

use std::process::ExitCode;

use keel_bench::Report;
use keel_core::base::Result;
use keel_mapgen::{GeneratedMap, Plan};

fn main() -> Result<ExitCode> {
    let mut report = Report::new("Map of 13,350 provinces on 5632 x 2048 pixels, one thread");
    keel_core::base::threads::set_limit(1);
    let generated = GeneratedMap::new(Plan::BENCHMARK)?;
    let map = scan::run(&generated, &mut report)?;
    calls::run(map, &generated, &mut report)?;
    scan::run_huge(&report);
    Ok(report.finish())
}
