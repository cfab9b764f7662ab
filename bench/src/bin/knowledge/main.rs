//! Building, opening and reading 100,000 beings.
//!
//! An argument among `build`, `scale`, `open` and `read` runs that part alone.

mod reads;
mod workload;

use std::process::ExitCode;

use keel_bench::{Report, best_of, count_allocations, seconds};
use keel_core::base::hash::hash_bytes;
use keel_core::base::threads;
use keel_core::knowledge::Knowledge;

use workload::Workload;

const BEINGS: u64 = 100_000;
const PER_FILE: u64 = 1000;

/// The best time of each runner, which gives its own, so that dropping a result is left out.
fn take_turns<const N: usize>(rounds: usize, runners: [&dyn Fn() -> f64; N]) -> [f64; N] {
    (0..rounds).fold([f64::INFINITY; N], |best, _| std::array::from_fn(|index| best[index].min(runners[index]())))
}

fn build_on(count: usize, workload: &Workload) -> f64 {
    threads::set_limit(count);
    threads::map(count, |_| ());
    seconds(|| workload.build())
}

fn builds(report: &mut Report) {
    for (what, per_file, declares) in
        [("in 200 files", PER_FILE, false), ("in 2 files", BEINGS, false), ("with a schema", PER_FILE, true)]
    {
        let workload = Workload::new(BEINGS, per_file, declares);
        let parse = || seconds(|| workload.parse_with_serde());
        // The peer runs apart, since the heap that it leaves in pieces would slow whatever came next.
        let [alone, threaded] = take_turns(5, [&|| build_on(1, &workload), &|| build_on(2, &workload)]);
        let [peer] = take_turns(4, [&parse]);
        let (_, heap) = count_allocations(|| workload.build());
        report.figure(&format!("{BEINGS} beings {what}"), format!("{:.1} MB", workload.bytes() as f64 / 1e6));
        report.time("  serde_json to Value", peer);
        report.time("  the whole build on one thread", alone);
        report.time("  the whole build on two", threaded);
        report.figure("  allocations", heap.count);
        report.at_most("  one thread, times serde_json", alone / peer, 1.5);
        report.at_least("  speed-up from the second thread", alone / threaded, 1.05);
        report.at_most(
            "  peak memory with the input, times the input",
            heap.peak_bytes as f64 / workload.bytes() as f64,
            8.0,
        );
    }
}

fn scaling(report: &mut Report) {
    let [small, medium, large] =
        [BEINGS / 10, BEINGS, BEINGS * 10].map(|beings| Workload::new(beings, PER_FILE, false));
    let [small, medium, large] =
        take_turns(3, [&|| build_on(1, &small), &|| build_on(1, &medium), &|| build_on(1, &large)]);
    for (what, time) in [("10,000 beings", small), ("100,000 beings", medium), ("1,000,000 beings", large)] {
        report.time(what, time);
    }
    report.at_most("  100,000, times 10,000", medium / small, 13.0);
    report.at_most("  1,000,000, times 100,000", large / medium, 13.0);
}

fn opening(report: &mut Report, baked: &[u8]) {
    let copy = || seconds(|| (baked.to_vec(), hash_bytes(baked)));
    let open = || seconds(|| Knowledge::open(baked).expect("the file is sound"));
    let [peer, ours] = take_turns(9, [&copy, &open]);
    report.figure("the baked file", format!("{:.1} MB", baked.len() as f64 / 1e6));
    report.time("  a copy and a checksum", peer);
    report.time("  open, with every check", ours);
    report.at_most("  times the copy and checksum", ours / peer, 5.0);
    let workload = Workload::new(BEINGS, PER_FILE, false);
    let hash = |knowledge: Knowledge| best_of(1, || knowledge.content_hash());
    report.time("the content hash of a built knowledge, when first asked", hash(workload.build()));
}

fn main() -> ExitCode {
    const PARTS: [&str; 4] = ["build", "scale", "open", "read"];
    let chosen: Vec<String> = std::env::args().filter(|argument| PARTS.contains(&argument.as_str())).collect();
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|it| it == part);
    let mut report = Report::new("Knowledge");
    if wants("scale") {
        scaling(&mut report);
    }
    if wants("open") || wants("read") {
        let baked = Workload::new(BEINGS, PER_FILE, false).build().bake();
        if wants("open") {
            opening(&mut report, &baked);
        }
        if wants("read") {
            reads::measure(&mut report, &baked, BEINGS as u32);
        }
    }
    if wants("build") {
        builds(&mut report);
    }
    report.finish()
}
