//! State machines: the batch step through the C ABI, beside Rust loops that are written for one machine.

mod branch_free;
mod host;
mod peer;
mod work;

use std::process::ExitCode;

use branch_free::BranchFree;
use host::{Baked, Batch, Crowd};
use keel::fsm::KeelStateChange;
use keel_bench::{Report, best_of, count_allocations, race};
use keel_core::fsm::Kernel;
use peer::Peer;
use work::{Inputs, Work};

const AGENTS: usize = 100_000;
const ROUNDS: usize = 60;

fn main() -> ExitCode {
    host::limit_threads(1);
    let kernel = Kernel::best_for(AGENTS).name();
    let mut report = Report::new(&format!("State machines: {AGENTS} agents, {kernel}, times for one agent's step"));
    for (name, work) in [("8 states", Work::flat()), ("64 states", Work::nested())] {
        let (baked, inputs) = (Baked::new(&work), work.inputs(AGENTS));
        let mut bench = Bench { report: &mut report, name, work: &work, baked: &baked, inputs: &inputs };
        bench.batch();
        bench.population();
        bench.scaling();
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

impl<'a> Bench<'a> {
    fn label(&self, what: &str) -> String {
        format!("{}: {what}", self.name)
    }

    fn time(&self, what: &str, seconds: f64) {
        self.report.time(&self.label(what), seconds / AGENTS as f64);
    }

    /// Only the flat machine has one, since the nested one would have to judge every feature for every agent.
    fn branch_free(&self) -> Option<BranchFree<'a>> {
        (!self.work.masked).then(|| BranchFree::new(self.work, self.inputs))
    }

    /// Holds Keel to the faster peer. The goals are for the flat machine, and for the nested one.
    fn compare(&mut self, what: &str, [keel, early_exits, branch_free]: [f64; 3], goals: [f64; 2]) {
        self.time(what, keel);
        self.time("  a loop with early exits", early_exits);
        let (peer, goal) = if self.work.masked {
            (early_exits, goals[1])
        } else {
            self.time("  a loop with no branch", branch_free);
            (early_exits.min(branch_free), goals[0])
        };
        self.report.at_least(&self.label("  times as fast as the faster loop"), peer / keel, goal);
    }

    fn batch(&mut self) {
        let (mut peer, mut batch) = (Peer::new(self.work, self.inputs), Batch::new(self.baked, self.inputs));
        let mut strong = self.branch_free();
        let mut step_strong = || strong.iter_mut().for_each(|strong| strong.step(|_, _, _| {}));
        let times = race(ROUNDS, [&mut || batch.step(), &mut || peer.step(|_, _, _| {}), &mut step_strong]);
        let is_same = peer.states == batch.states && strong.is_none_or(|strong| strong.states == batch.states);
        assert!(is_same, "Keel and the loops disagree");
        self.compare("keel_machine_step, over the caller's arrays", times, [1.5, 4.0]);
        let allocations = count_allocations(|| batch.step()).1.count;
        self.report.at_most(&self.label("  allocations"), allocations as f64, 0.0);
    }

    fn population(&mut self) {
        let (mut crowd, mut changes) = (Crowd::new(self.baked, self.inputs), vec![KeelStateChange::default(); AGENTS]);
        let (mut peer, mut strong) = (Peer::new(self.work, self.inputs), self.branch_free());
        let (mut count, mut listed, mut strongly_listed, mut strong_count) =
            (0, Vec::new(), vec![(0, 0, 0); AGENTS], 0);
        let mut frame = || {
            crowd.feed();
            crowd.step();
            count = crowd.list(&mut changes);
        };
        let mut step_peer = || {
            listed.clear();
            peer.step(|agent, from, to| listed.push((agent, from, to)));
        };
        let mut step_strong = || strong.iter_mut().for_each(|it| strong_count = it.step_listing(&mut strongly_listed));
        let times = race(ROUNDS, [&mut frame, &mut step_peer, &mut step_strong]);
        let allocations = count_allocations(&mut frame).1.count;
        // That was one step more than the loops have taken.
        step_peer();
        step_strong();
        self.compare("a population, with signals written and changes listed", times, [1.0, 2.0]);
        self.report.at_most(&self.label("  allocations"), allocations as f64, 0.0);
        self.report.figure(&self.label("  agents that change in a step"), format!("{}%", count * 100 / AGENTS));
        // A population has no masks of viable states, so only the flat machine's changes can be compared.
        let own = changes[..count].iter().map(|change| (change.agent - 1, change.from_state, change.to_state));
        let is_same = strong.is_none() || (listed == strongly_listed[..strong_count] && own.eq(listed));
        assert!(is_same, "Keel and the loops list different changes");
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
}
