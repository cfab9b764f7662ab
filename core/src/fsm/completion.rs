//! The step of a machine with `runToCompletion`, whose result does not depend on how time is cut into steps.
//!
//! An agent first takes transitions until none passes, which is to *settle*. It then gets each queued event, and
//! settles again. Last, time advances from one timer's expiry to the next.

use smallvec::SmallVec;

use super::agents::mask_position;
use super::interpreter::Agent;
use super::limits::{MOST_CHAINED, MOST_CHANGES, MOST_CHANGES_OF_AGENT};
use super::{Agents, Change, Machine, Report, WordsMut};
use crate::base::{Error, Result};
use crate::error;

type Memory = SmallVec<[u32; 32]>;

/// Why an agent could not finish its step.
pub(super) enum Overrun {
    /// It never settled. These are the states of the cycle.
    Ring(Vec<u32>),
    /// Its timers expired too often.
    TooManyChanges,
}

/// Called just before an agent gets an event or takes a transition.
pub(super) type Observer<'a> = Option<&'a mut dyn FnMut(Agent<'_>)>;

/// One agent's step, made on a copy of its memory.
struct Run<'a, 'w> {
    agent: Agent<'a>,
    /// The mask behind the agent's events, which holds one event at a time.
    mask: WordsMut<'a>,
    changes: &'a mut SmallVec<[Change; 8]>,
    watch: Observer<'w>,
    overrun: Option<Overrun>,
}

/// The result of one agent's step, before it is stored.
#[derive(Default)]
pub(super) struct Outcome {
    /// Its state, timers and history.
    memory: Memory,
    pub changes: SmallVec<[Change; 8]>,
    /// An endless chain of transitions is undone. After too many changes, the rest of the elapsed time is dropped.
    pub overrun: Option<Overrun>,
}

impl Agent<'_> {
    fn arrays(&self) -> [(WordsMut<'_>, usize); 3] {
        let (agents, machine) = (self.agents, self.machine);
        [(agents.states, 1), (agents.timers, machine.timer_count()), (agents.history, machine.history_count())]
    }

    fn copy_memory(self, copy: &mut Memory) {
        copy.clear();
        for (array, width) in self.arrays() {
            copy.extend((0..width).map(|word| array.get(self.index, word)));
        }
    }

    fn set_memory(self, copy: &[u32]) {
        let mut copy = copy.iter();
        for (array, width) in self.arrays() {
            (0..width).zip(&mut copy).for_each(|(word, &value)| array.set(self.index, word, value));
        }
    }

    /// The events in its queue.
    fn queued(self) -> impl Iterator<Item = u32> {
        let words =
            (0..self.machine.event_words()).filter_map(move |word| Some(self.agents.events?.get(self.index, word)));
        words.take_while(|&event| event != 0)
    }

    /// Simulates its next step, and changes nothing.
    pub(super) fn simulate(self, elapsed: u32, outcome: &mut Outcome, watch: Observer<'_>) {
        let (machine, Outcome { memory, changes, overrun }) = (self.machine, outcome);
        self.copy_memory(memory);
        changes.clear();
        let (state, rest) = memory.split_at_mut(1);
        let (timers, history) = rest.split_at_mut(machine.timer_count());
        let mut mask = Memory::from_elem(0, machine.events().len().div_ceil(32));
        let [states, timers, history, mask] = [state, timers, history, &mut mask].map(WordsMut::shared);
        let agents = Agents { states, timers, history, events: Some(mask.read_only()), ..*self.agents };
        let mut run = Run { agent: Agent { agents: &agents, ..self }, mask, changes, watch, overrun: None };
        if run.state() == 0 {
            run.agent.start();
        }
        run.settle();
        self.queued().filter(|&event| event as usize <= machine.events().len()).for_each(|event| run.receive(event));
        run.pass(elapsed);
        *overrun = run.overrun;
    }
}

/// The states of a chain's last cycle, from the lowest id and back to it, or all its states if it has no cycle.
fn ring_in(chain: &[Change]) -> Vec<u32> {
    let last = chain.last().map_or(0, |change| change.to);
    let Some(start) = chain.iter().rposition(|change| change.from == last) else {
        return chain.iter().map(|change| change.from).collect();
    };
    let states = chain[start..].iter().map(|change| change.from);
    let lowest = states.clone().min();
    states.cycle().skip_while(|&state| Some(state) != lowest).take(chain.len() - start + 1).collect()
}

impl Run<'_, '_> {
    fn state(&self) -> u32 {
        self.agent.agents.states.get(self.agent.index, 0)
    }

    fn show(&mut self) {
        self.watch.iter_mut().for_each(|watch| watch(self.agent));
    }

    /// Takes transitions until none passes. A chain that does not end is undone.
    fn settle(&mut self) {
        let (mut before, first) = (Memory::new(), self.changes.len());
        while let Some(choice) = self.agent.decide(self.state()) {
            if self.changes.len() == first {
                self.agent.copy_memory(&mut before);
            } else if self.changes.len() == first + MOST_CHAINED {
                self.overrun = Some(Overrun::Ring(ring_in(&self.changes[first..])));
                self.changes.truncate(first);
                return self.agent.set_memory(&before);
            }
            self.show();
            self.changes.push(self.agent.take(self.state(), choice));
        }
    }

    fn receive(&mut self, event: u32) {
        let (word, bit) = mask_position(event);
        self.mask.set(0, word, bit);
        self.show();
        let choice = self.agent.decide(self.state());
        self.mask.set(0, word, 0);
        if let Some(choice) = choice {
            self.changes.push(self.agent.take(self.state(), choice));
            self.settle();
        }
    }

    /// Lets time pass, and stops wherever an `after` is reached.
    fn pass(&mut self, mut remaining: u32) {
        let (agent, machine) = (self.agent, self.agent.machine);
        while remaining > 0 {
            let transitions = machine.candidates.of(self.state()).iter().map(|it| machine.transition_of(it));
            let waits = transitions.map(|transition| transition.after.saturating_sub(agent.waited(transition)));
            let next = waits.filter(|&wait| wait > 0).min().filter(|&wait| wait <= remaining);
            agent.advance_timers(next.unwrap_or(remaining));
            let Some(wait) = next else { return };
            remaining -= wait;
            self.settle();
            if self.changes.len() > MOST_CHANGES_OF_AGENT {
                self.overrun = Some(Overrun::TooManyChanges);
                return;
            }
        }
    }
}

impl Machine {
    /// A dry run of a checked batch, which returns how many changes the step would make. It fails if an agent could not
    /// finish, and `name` describes that agent in the message.
    pub(super) fn dry_run(&self, agents: &Agents<'_>, elapsed: u32, name: impl Fn(usize) -> String) -> Result<usize> {
        let (mut outcome, mut count) = (Outcome::default(), 0);
        for index in 0..agents.count {
            let agent = Agent { machine: self, agents, index };
            if let Some(event) = agent.queued().find(|&event| event as usize > self.events().len()) {
                return Err(error!(NotFound, "machine `{}` has no event {event}", self.name()).within(name(index)));
            }
            agent.simulate(elapsed, &mut outcome, None);
            if let Some(overrun) = &outcome.overrun {
                return Err(self.overrun_error(overrun).within(name(index)));
            }
            count += outcome.changes.len();
            if count > MOST_CHANGES {
                let name = self.name();
                crate::refuse!(
                    LimitExceeded,
                    "machine `{name}` makes at most {MOST_CHANGES} changes in a step; take shorter steps"
                );
            }
        }
        Ok(count)
    }

    /// Steps a checked batch, and returns the first agent that could not finish.
    pub(super) fn complete(
        &self,
        agents: &Agents<'_>,
        elapsed: u32,
        mut report: Report<'_>,
    ) -> Option<(usize, Overrun)> {
        let (mut outcome, mut first) = (Outcome::default(), None);
        for index in 0..agents.count {
            let agent = Agent { machine: self, agents, index };
            agent.simulate(elapsed, &mut outcome, None);
            agent.set_memory(&outcome.memory);
            if let Some(report) = report.as_mut().filter(|_| !outcome.changes.is_empty()) {
                report(&mut outcome.changes);
            }
            first = first.or(outcome.overrun.take().map(|overrun| (index, overrun)));
        }
        first
    }

    pub(super) fn overrun_error(&self, overrun: &Overrun) -> Error {
        const MOST_NAMED: usize = 9;
        let name = self.name();
        let Overrun::Ring(states) = overrun else {
            return error!(
                LimitExceeded,
                "machine `{name}` takes at most {MOST_CHANGES_OF_AGENT} transitions for one agent in a step; take shorter steps"
            );
        };
        let names = states.iter().take(MOST_NAMED).map(|&state| self.source_name(state));
        let ring = names.chain((states.len() > MOST_NAMED).then_some("...")).collect::<Vec<_>>().join(" -> ");
        error!(
            LimitExceeded,
            "machine `{name}` does not come to rest within {MOST_CHAINED} transitions: {ring}; give one of them an \
             `event` or an `after`, or conditions that exclude the others"
        )
    }
}
