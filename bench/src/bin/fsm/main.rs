//! State machines: the batch step through the C ABI, beside a plain Rust loop.

mod host;
mod peer;
mod work;

use std::hint::black_box;
use std::process::ExitCode;

use host::{Baked, Batch, Crowd};
use keel::fsm::KeelStateChange;
use keel_bench::{Report, best_of, count_allocations, race, seconds};
use keel_core::fsm::Kernel;
use peer::Peer;
use work::{Inputs, Work};

const AGENTS: usize = 100_000;
const ROUNDS: usize = 60;

fn main() -> ExitCode {
    let kernel = Kernel::best_for(AGENTS).name();
    let mut report = Report::new(&format!("State machines: {AGENTS} agents, {kernel}, times for one agent's step"));
    for (name, work, goal) in [("8 states", Work::flat(), 10.0), ("64 states", Work::nested(), 4.0)] {
        host::limit_threads(1);
        let (baked, inputs) = (Baked::new(&work), work.inputs(AGENTS));
        let mut bench = Bench { report: &mut report, name, work: &work, baked: &baked, inputs: &inputs };
        bench.batch(goal);
        bench.listing();
        bench.scaling();
        bench.population();
    }
    report.finish()
}

struct Bench<'a> {
    report: &'a mut Report,
    name: &'a str,
    work: &'a Work,
    baked: &'a Baked,
    inputs: &'a Inputs,
}

/// The least that any step must do.
fn read_inputs(work: &Work, inputs: &Inputs, step: usize) -> u32 {
    let signals = (0..work.signal_count).map(|signal| bytemuck::cast_slice(inputs.signal(signal, step)));
    let others = [&inputs.first_states[..], inputs.events(step), bytemuck::cast_slice(&inputs.viable)];
    signals.chain(others).map(|words: &[u32]| words.iter().fold(0, |all, word| all ^ word)).fold(0, u32::wrapping_add)
}

impl Bench<'_> {
    fn label(&self, what: &str) -> String {
        format!("{}: {what}", self.name)
    }

    fn time(&self, what: &str, seconds: f64) {
        self.report.time(&self.label(what), seconds / AGENTS as f64);
    }

    fn batch(&mut self, goal: f64) {
        let (mut peer, mut batch, mut step) =
            (Peer::new(self.work, self.inputs), Batch::new(self.baked, self.inputs), 0);
        let mut read = || {
            step += 1;
            black_box(read_inputs(self.work, self.inputs, step));
        };
        let [plain, keel, reading] = race(ROUNDS, [&mut || peer.step(|_, _, _| {}), &mut || batch.step(), &mut read]);
        assert!(peer.states == batch.states, "Keel and the plain loop disagree");
        self.time("plain loop", plain);
        self.time("keel_machine_step", keel);
        self.time("only reading the inputs", reading);
        self.report.at_least(&self.label("times as fast as the plain loop"), plain / keel, goal);
        self.report.figure(&self.label("times as long as only reading the inputs"), format!("{:.2}", keel / reading));
        let allocations = count_allocations(|| batch.step()).1.count;
        self.report.at_most(&self.label("allocations in a step"), allocations as f64, 0.0);
    }

    fn listing(&mut self) {
        let (mut peer, mut batch) = (Peer::new(self.work, self.inputs), Batch::new(self.baked, self.inputs));
        let (mut wanted, mut changes, mut count) = (Vec::new(), vec![KeelStateChange::default(); AGENTS], 0);
        let mut step_peer = || {
            wanted.clear();
            peer.step(|agent, from, to| wanted.push((agent, from, to)));
        };
        let [plain, keel] = race(ROUNDS, [&mut step_peer, &mut || count = batch.step_listing(&mut changes)]);
        let listed = changes[..count].iter().map(|change| (change.agent, change.from_state, change.to_state));
        assert!(listed.eq(wanted), "Keel and the plain loop list different changes");
        self.report.figure(&self.label("agents that change in a step"), format!("{}%", count * 100 / AGENTS));
        self.time("plain loop, listing the changes", plain);
        self.time("keel_machine_step, listing the changes", keel);
    }

    fn scaling(&mut self) {
        let inputs = [AGENTS / 10, AGENTS, AGENTS * 10].map(|count| self.work.inputs(count));
        let (mut batches, mut best) =
            (inputs.each_ref().map(|inputs| Batch::new(self.baked, inputs)), [f64::INFINITY; 3]);
        // Turns, so that a slow spell hits all sizes; each long enough for a crowd to be in the cache if it fits.
        for _ in 0..10 {
            for (batch, best) in batches.iter_mut().zip(&mut best) {
                *best = best.min(best_of(30 * AGENTS / batch.states.len(), || batch.step()));
            }
        }
        let [small, middle, large] = best;
        self.report.at_most(&self.label("time of 100,000 agents over that of 10,000"), middle / small, 13.0);
        self.report.at_most(&self.label("time of 1,000,000 agents over that of 100,000"), large / middle, 13.0);
    }

    fn population(&mut self) {
        let (mut crowd, mut changes) = (Crowd::new(self.baked, self.inputs), vec![KeelStateChange::default(); AGENTS]);
        let mut frame = |crowd: &mut Crowd<'_>| {
            crowd.feed();
            crowd.step();
            crowd.list(&mut changes)
        };
        let step_alone = |crowd: &mut Crowd<'_>| {
            let times = (0..ROUNDS).map(|_| {
                crowd.feed();
                seconds(|| crowd.step())
            });
            times.fold(f64::INFINITY, f64::min)
        };
        self.time("keel_population_step", step_alone(&mut crowd));
        self.time("the same, writing all signals and reading the changes", best_of(ROUNDS, || frame(&mut crowd)));
        let allocations = count_allocations(|| frame(&mut crowd)).1.count;
        self.report.at_most(&self.label("allocations in all that"), allocations as f64, 0.0);
        host::limit_threads(0);
        self.time("keel_population_step, on every core", step_alone(&mut crowd));
    }
}
