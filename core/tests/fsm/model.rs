//! Random machines, and the rules written out as the manual gives them, sharing nothing with the core.

use std::collections::BTreeMap;

use keel_core::base::Random;
use serde_json::{Value, json};

const OPERATORS: [&str; 8] = ["<", "<=", ">", ">=", "==", "=", "!=", "<>"];
const LISTS: [&str; 3] = ["all", "any", "none"];
/// Few, so that signals often equal thresholds and scores often tie.
const NUMBERS: [f32; 9] = [-2.0, -0.1, -0.0, 0.0, 0.1, 1.0, 2.0, 3.0e38, -3.0e38];
const DEPTH_PENALTY: f32 = 1.0;

/// How large a machine is, and what it may use.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub states: usize,
    pub signals: usize,
    pub events: usize,
    pub transitions: usize,
    pub conditions: usize,
    pub influences: usize,
    pub remembers: bool,
}

struct Condition {
    list: &'static str,
    signal: usize,
    operator: &'static str,
    value: f32,
    exit_value: Option<f32>,
}

struct Transition {
    source: usize,
    target: usize,
    priority: f32,
    conditions: Vec<Condition>,
    influences: Vec<(usize, f32)>,
    after: u32,
    event: Option<usize>,
    reenter: bool,
}

/// State 0 is the group, and state `n` is called `Sn`.
pub struct Model {
    parents: Vec<usize>,
    initials: Vec<usize>,
    history: Vec<bool>,
    default_state: usize,
    transitions: Vec<Transition>,
}

#[derive(Clone, Default)]
pub struct Agent {
    pub state: usize,
    now: u64,
    entered_at: BTreeMap<usize, u64>,
    last_child: BTreeMap<usize, usize>,
}

/// What one agent gets in one step.
pub struct Inputs<'a> {
    pub signal: &'a dyn Fn(usize) -> f32,
    pub has_event: &'a dyn Fn(usize) -> bool,
    pub is_viable: &'a dyn Fn(usize) -> bool,
}

pub struct Taken {
    pub transition: u32,
    pub score: f32,
    pub exits: Vec<u32>,
    pub entries: Vec<u32>,
}

pub fn below(random: &mut Random, bound: usize) -> usize {
    random.below(bound as u64) as usize
}

fn one_of<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[below(random, choices.len())]
}

pub fn random_signal(random: &mut Random) -> f32 {
    let odd = [f32::NAN, -f32::NAN, f32::from_bits(0x7F80_0001), f32::from_bits(!0), f32::INFINITY, f32::NEG_INFINITY];
    match below(random, 8) {
        0 => one_of(random, &odd),
        1 => one_of(random, &[0.1f32.next_up(), 1.0f32.next_down(), (-2.0f32).next_down(), f32::MAX, f32::MIN]),
        _ => one_of(random, &NUMBERS),
    }
}

impl Transition {
    fn random(random: &mut Random, source: usize, shape: Shape) -> Self {
        let mut conditions: Vec<_> = (0..below(random, shape.conditions + 1))
            .map(|_| Condition {
                list: one_of(random, &["all", "any", "any", "none"]),
                signal: below(random, shape.signals),
                operator: one_of(random, &OPERATORS),
                value: one_of(random, &NUMBERS),
                exit_value: (below(random, 2) == 0).then(|| one_of(random, &NUMBERS)),
            })
            .collect();
        conditions.sort_by_key(|condition| condition.list);
        let influences = 0..below(random, shape.influences + 1);
        Self {
            source,
            target: 1 + below(random, shape.states),
            priority: one_of(random, &[0.0, 0.0, 1.0, 2.0]),
            conditions,
            influences: influences.map(|_| (below(random, shape.signals), one_of(random, &NUMBERS))).collect(),
            after: if shape.remembers { one_of(random, &[0, 0, 0, 0, 1, 2, 4, i32::MAX as u32]) } else { 0 },
            event: (shape.events > 0 && below(random, 3) == 0).then(|| below(random, shape.events)),
            reenter: below(random, 5) == 0,
        }
    }

    fn to_json(&self) -> Value {
        let mut lists = json!({});
        for list in LISTS {
            let own = self.conditions.iter().filter(|condition| condition.list == list);
            lists[list] = own
                .map(|condition| {
                    let Condition { signal, operator, value, exit_value, .. } = condition;
                    json!({"signal": format!("X{signal}"), "op": operator, "value": value, "exitValue": exit_value})
                })
                .collect();
        }
        let influences =
            self.influences.iter().map(|(signal, weight)| json!({"signal": format!("X{signal}"), "weight": weight}));
        json!({
            "targetState": format!("S{}", self.target), "priority": self.priority, "conditions": lists,
            "influences": influences.collect::<Value>(), "after": self.after, "reenter": self.reenter,
            "event": self.event.map(|event| format!("E{event}")),
        })
    }

    fn conditions_pass(&self, holds: bool, inputs: &Inputs<'_>) -> bool {
        let [all, any, none] = LISTS.map(|list| {
            let own = self.conditions.iter().filter(|condition| condition.list == list);
            let truths = own.map(|condition| {
                let signal = (inputs.signal)(condition.signal);
                let value = if holds { condition.exit_value.unwrap_or(condition.value) } else { condition.value };
                match condition.operator {
                    "<" => signal < value,
                    "<=" => signal <= value,
                    ">" => signal > value,
                    ">=" => signal >= value,
                    "==" | "=" => signal == value,
                    _ => !signal.is_nan() && signal != value,
                }
            });
            truths.collect::<Vec<_>>()
        });
        !all.contains(&false) && (any.is_empty() || any.contains(&true)) && !none.contains(&true)
    }
}

impl Model {
    pub fn random(random: &mut Random, shape: Shape) -> Self {
        let all = 0..=shape.states;
        // Parents are taken from later states, so that the file's order is not the tree's.
        let parent = |state: usize| match shape.states - state {
            later if later == 0 || state == 0 || below(random, 3) == 0 => 0,
            later => state + 1 + below(random, later.min(6)),
        };
        let parents: Vec<_> = all.clone().map(parent).collect();
        let initial = |state| (1..state).find(|&child| parents[child] == state && below(random, 3) > 0).unwrap_or(0);
        let initials = all.clone().map(initial).collect();
        let history = all.clone().map(|state| state > 0 && shape.remembers && below(random, 2) == 0).collect();
        let mut transitions = Vec::new();
        for source in all {
            transitions
                .extend((0..below(random, shape.transitions + 1)).map(|_| Transition::random(random, source, shape)));
        }
        Self { parents, initials, history, default_state: 1 + below(random, shape.states), transitions }
    }

    pub fn to_json(&self) -> String {
        let name = |state: usize| if state == 0 { String::new() } else { format!("S{state}") };
        let transitions = |source| -> Value {
            self.transitions.iter().filter(|transition| transition.source == source).map(Transition::to_json).collect()
        };
        let states = (1..self.parents.len()).map(|state| {
            let (parent, initial, history) =
                (name(self.parents[state]), name(self.initials[state]), self.history[state]);
            let body =
                json!({"parent": parent, "initial": initial, "history": history, "transitions": transitions(state)});
            format!(r#""S{state}": {body}"#)
        });
        let (states, default_state, any) = (states.collect::<Vec<_>>().join(",\n"), self.default_state, transitions(0));
        format!(
            r#"{{"defaultState": "S{default_state}", "depthPenalty": {DEPTH_PENALTY}, "transitions": {any}, "states": {{{states}}}}}"#
        )
    }

    /// Innermost first.
    fn active(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&state| Some(self.parents[state])).take_while(|&state| state != 0).collect()
    }

    fn descend(&self, agent: &Agent, mut state: usize) -> usize {
        loop {
            match agent.last_child.get(&state).filter(|_| self.history[state]).copied().unwrap_or(self.initials[state])
            {
                0 => return state,
                child => state = child,
            }
        }
    }

    pub fn spawn(&self) -> Agent {
        Agent { state: self.descend(&Agent::default(), self.default_state), ..Agent::default() }
    }

    fn exits(&self, state: usize, transition: &Transition) -> Vec<usize> {
        let staying = self.active(self.parents[transition.target]);
        self.active(state).into_iter().filter(|state| !staying.contains(state)).collect()
    }

    pub fn step(&self, agent: &mut Agent, inputs: &Inputs<'_>, elapsed: u32) -> Option<Taken> {
        agent.now += u64::from(elapsed);
        let active = self.active(agent.state);
        let mut passing = Vec::new();
        for (source, levels) in [(0, 0)].into_iter().chain(active.iter().copied().zip(0u16..)) {
            let first = self.transitions.partition_point(|transition| transition.source < source);
            for (id, transition) in
                (first as u32 + 1..).zip(&self.transitions[first..]).take_while(|own| own.1.source == source)
            {
                let holds = active.contains(&transition.target) && !transition.reenter;
                let waited = agent.now - agent.entered_at.get(&source).unwrap_or(&0);
                let mut score = transition.priority - DEPTH_PENALTY * f32::from(levels);
                transition.influences.iter().for_each(|&(signal, weight)| score += (inputs.signal)(signal) * weight);
                if (inputs.is_viable)(transition.target)
                    && waited >= u64::from(transition.after)
                    && transition.event.is_none_or(inputs.has_event)
                    && transition.conditions_pass(holds, inputs)
                    && !score.is_nan()
                {
                    passing.push((id, transition, score, holds));
                }
            }
        }
        passing.sort_by(|a, b| b.2.partial_cmp(&a.2).unwrap());
        let mut held = Vec::new();
        for (id, transition, score, holds) in passing {
            let exits = self.exits(agent.state, transition);
            if holds {
                held.push(transition.target);
            } else if !exits.iter().any(|state| held.contains(state)) {
                let exited = active.windows(2).filter(|pair| exits.contains(&pair[1]));
                agent.last_child.extend(exited.map(|pair| (pair[1], pair[0])));
                agent.state = self.descend(agent, transition.target);
                let is_entered = |state: &usize| exits.contains(state) || !active.contains(state);
                let entries: Vec<_> = self.active(agent.state).into_iter().rev().filter(is_entered).collect();
                agent.entered_at.extend(entries.iter().map(|&state| (state, agent.now)));
                let [exits, entries] =
                    [exits, entries].map(|states| states.iter().map(|&state| state as u32).collect());
                return Some(Taken { transition: id, score, exits, entries });
            }
        }
        None
    }
}
