//! Plain Rust loops with early exits. Each does only what its machine needs, over ids and the same arrays, and
//! allocates nothing.

use crate::work::{Condition, Inputs, Operator, Transition, Work};

const LEVELS: usize = 3;
const DEPTH_PENALTY: f32 = 1000.0;
const MOST_SIGNALS: usize = 8;

type Signals<'a> = [&'a [f32]; MOST_SIGNALS];

pub struct Peer<'a> {
    work: &'a Work,
    inputs: &'a Inputs,
    steps: usize,
    pub states: Vec<u32>,
    /// For each agent, a timer for each level.
    timers: Vec<[u32; LEVELS]>,
    /// For each agent, the child last active of each state with history.
    history: Vec<[u8; 16]>,
    history_slots: Vec<usize>,
    /// Each state's ancestors and itself, outermost first, and then zeros.
    paths: Vec<([u32; LEVELS], usize)>,
}

fn is_true(condition: &Condition, signals: &Signals<'_>, agent: usize, holds: bool) -> bool {
    let (signal, value) =
        (signals[condition.signal][agent], if holds { condition.exit_value } else { condition.value });
    match condition.operator {
        Operator::Less => signal < value,
        Operator::LessOrEqual => signal <= value,
        Operator::Greater => signal > value,
        Operator::GreaterOrEqual => signal >= value,
    }
}

impl<'a> Peer<'a> {
    pub fn new(work: &'a Work, inputs: &'a Inputs) -> Self {
        let mut paths = vec![([0; LEVELS], 0)];
        for (id, state) in (1..).zip(&work.states[1..]) {
            let (mut path, depth) = paths[state.parent as usize];
            path[depth] = id;
            paths.push((path, depth + 1));
        }
        let history_slots =
            (0..work.states.len()).map(|id| work.states[..id].iter().filter(|state| state.history).count());
        let (timers, history) = (vec![[0; LEVELS]; inputs.count()], vec![[0; 16]; inputs.count()]);
        Self {
            work,
            inputs,
            steps: 0,
            states: inputs.first_states.clone(),
            timers,
            history,
            history_slots: history_slots.collect(),
            paths,
        }
    }

    /// Calls `changed` with the agent, its old state and its new one.
    pub fn step(&mut self, changed: impl FnMut(u32, u32, u32)) {
        let signals = std::array::from_fn(|signal| self.inputs.signal(signal % self.work.signal_count, self.steps));
        if self.work.masked {
            self.step_nested(&signals, changed)
        } else {
            self.step_flat(&signals, changed)
        }
        self.steps += 1;
    }

    fn step_flat(&mut self, signals: &Signals<'_>, mut changed: impl FnMut(u32, u32, u32)) {
        for (agent, state) in self.states.iter_mut().enumerate() {
            let mut best: Option<&Transition> = None;
            for transition in &self.work.states[*state as usize].transitions {
                if best.is_none_or(|best| transition.priority > best.priority)
                    && transition.all.iter().all(|condition| is_true(condition, signals, agent, false))
                {
                    best = Some(transition);
                }
            }
            if let Some(best) = best {
                changed(agent as u32, *state, best.target);
                *state = best.target;
            }
        }
    }

    fn step_nested(&mut self, signals: &Signals<'_>, mut changed: impl FnMut(u32, u32, u32)) {
        let (states, events) = (&self.work.states, self.inputs.events(self.steps));
        // Each candidate that passes: its score, how many levels it keeps, and its target unless it holds.
        let mut passing = [(0.0, 0, 0); 8];
        for (agent, state) in self.states.iter_mut().enumerate() {
            let (timers, history) = (&mut self.timers[agent], &mut self.history[agent]);
            timers.iter_mut().for_each(|timer| *timer = timer.saturating_add(1));
            let ((path, depth), mut count) = (self.paths[*state as usize], 0);
            for rank in 0..=depth {
                let level = (depth - rank) % depth;
                let (source, levels_above) = if rank == 0 { (0, 0) } else { (path[level], rank - 1) };
                for transition in &states[source as usize].transitions {
                    let (target_path, target_depth) = &self.paths[transition.target as usize];
                    let holds = path[target_depth - 1] == transition.target && !transition.reenter;
                    let is_true = |condition| is_true(condition, signals, agent, holds);
                    if events[agent] & transition.event == transition.event
                        && timers[level] >= transition.after
                        && self.inputs.viable[agent] >> (transition.target - 1) & 1 != 0
                        && transition.all.iter().all(is_true)
                        && (transition.any.is_empty() || transition.any.iter().any(is_true))
                        && !transition.none.iter().any(is_true)
                    {
                        let mut score = transition.priority - DEPTH_PENALTY * levels_above as f32;
                        transition
                            .influences
                            .iter()
                            .for_each(|&(signal, weight)| score += signals[signal][agent] * weight);
                        let shared =
                            (0..target_depth - 1).take_while(|&level| path[level] == target_path[level]).count();
                        passing[count] =
                            if holds { (score, *target_depth, 0) } else { (score, shared, transition.target) };
                        count += 1;
                    }
                }
            }
            let mut best = (f32::NEG_INFINITY, 0, 0);
            for (index, &(score, kept, target)) in passing[..count].iter().enumerate() {
                let vetoes = |(other, hold): (usize, &(f32, usize, u32))| {
                    hold.2 == 0 && hold.1 > kept && (hold.0 > score || (hold.0 == score && other < index))
                };
                if target != 0 && score > best.0 && !passing[..count].iter().enumerate().any(vetoes) {
                    best = (score, kept, target);
                }
            }
            if let (_, kept, mut target @ 1..) = best {
                for level in (kept..depth - 1).filter(|&level| states[path[level] as usize].history) {
                    history[self.history_slots[path[level] as usize]] = path[level + 1] as u8;
                }
                while states[target as usize].initial != 0 {
                    let parent = &states[target as usize];
                    let last = if parent.history { history[self.history_slots[target as usize]] } else { 0 };
                    target = if last == 0 { parent.initial } else { last.into() };
                }
                timers[kept..].fill(0);
                changed(agent as u32, *state, target);
                *state = target;
            }
        }
    }
}
