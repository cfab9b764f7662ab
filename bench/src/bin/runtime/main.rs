//! Snapshots, restores and hashes beside a plain copy and a plain hash, and the cost of a step.

mod campaign;
mod forks;
mod steps;
mod store;

use std::hint::black_box;
use std::process::ExitCode;

use keel_bench::{Report, best_of, count_allocations, race};
use keel_core::base::hash::hash_bytes;
use keel_core::base::threads;

use campaign::Campaign;

const ROUNDS: usize = 200;

fn main() -> ExitCode {
    let mut report = Report::new("Runtime: 13,350 provinces and 100,000 agents");
    let mut campaign = Campaign::new();
    state(&mut report, &mut campaign);
    steady_frames(&mut report, &mut campaign);
    steps::measure(&mut report);
    store::measure(&mut report);
    forks::measure(&mut report);
    report.finish()
}

fn state(report: &mut Report, campaign: &mut Campaign) {
    // Two states a month apart, so that every restore has something to undo.
    for slot in [1, 2] {
        campaign.play(30 * 24);
        campaign.request(|runtime, world| runtime.snapshot(world, slot));
    }
    let file = campaign.save();
    let mut copy = file.clone();
    report.figure("size of the state", format_args!("{} bytes", file.len()));

    let (shared, mut slot) = (std::cell::RefCell::new(campaign), 1);
    let [plain_copy, snapshot, restore, plain_hash, hash] = race(
        ROUNDS,
        [
            &mut || black_box(&mut copy).copy_from_slice(black_box(&file)),
            &mut || shared.borrow_mut().request(|runtime, world| runtime.snapshot(world, 3)),
            &mut || {
                slot = 3 - slot;
                shared.borrow_mut().request(|runtime, world| runtime.restore(world, slot));
            },
            &mut || _ = black_box(hash_bytes(black_box(&file))),
            &mut || shared.borrow_mut().idle_tick(),
        ],
    );
    report.time("memcpy", plain_copy);
    report.time("snapshot", snapshot);
    report.time("restore", restore);
    report.time("raw XXH3", plain_hash);
    report.time("an idle tick with its hash", hash);
    report.at_most("snapshot / memcpy", snapshot / plain_copy, 5.0);
    report.at_most("restore / memcpy", restore / plain_copy, 5.0);
    report.at_most("hash / raw XXH3", hash / plain_hash, 2.0);

    let campaign = shared.into_inner();
    report.time("save to memory", best_of(20, || campaign.save()));
    report
        .time("load from memory", best_of(20, || campaign.request(|runtime, world| runtime.load(world, &file, false))));
}

fn steady_frames(report: &mut Report, campaign: &mut Campaign) {
    // Each stretch is over two game months, so that it meets every kind of step.
    const FRAMES: u32 = 2000;
    let [alone, threaded] = [1, 0].map(|limit| {
        threads::set_limit(limit);
        (0..FRAMES).for_each(|frame| campaign.frame(frame));
        count_allocations(|| (0..FRAMES).for_each(|frame| campaign.frame(frame))).1.count
    });
    report.at_most("allocations in 2,000 frames with rollbacks, on one thread", alone as f64, 0.0);
    report.at_most("the same with Keel's threads", threaded as f64, 0.0);
}
