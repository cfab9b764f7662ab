//! The two machines and their crowds, from fixed seeds.

use keel_core::base::Random;
use serde_json::{Value, json};

pub const EVENTS: u32 = 4;
/// Each step reads the inputs from another offset, so that an agent never sees the same values twice running.
const OFFSETS: usize = 61;
const OFFSET_STEP: usize = 16;

#[derive(Clone, Copy)]
pub enum Operator {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub signal: usize,
    pub operator: Operator,
    pub value: f32,
    pub exit_value: f32,
}

#[derive(Clone, Default)]
pub struct Transition {
    pub target: u32,
    pub priority: f32,
    pub all: Vec<Condition>,
    pub any: Vec<Condition>,
    pub none: Vec<Condition>,
    pub influences: Vec<(usize, f32)>,
    pub after: u32,
    /// Its bit, or 0.
    pub event: u32,
    pub reenter: bool,
}

/// State 0 holds the transitions from any state.
#[derive(Clone, Default)]
pub struct State {
    pub parent: u32,
    pub initial: u32,
    pub history: bool,
    pub transitions: Vec<Transition>,
}

pub struct Work {
    pub states: Vec<State>,
    pub signal_count: usize,
    /// Whether agents get events and masks of viable states.
    pub masked: bool,
}

/// What the agents read.
pub struct Inputs {
    signals: Vec<Vec<f32>>,
    pub events: Vec<u32>,
    pub viable: Vec<u64>,
    pub first_states: Vec<u32>,
}

struct Dice(Random, usize);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u64) as usize
    }

    fn fraction(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    fn conditions(&mut self, count: usize) -> Vec<Condition> {
        let operators = [Operator::Less, Operator::LessOrEqual, Operator::Greater, Operator::GreaterOrEqual];
        let condition = |_| {
            let value = self.fraction();
            Condition { signal: self.below(self.1), operator: operators[self.below(4)], value, exit_value: value }
        };
        (0..count).map(condition).collect()
    }

    fn hysteresis(&mut self) -> Vec<Condition> {
        vec![Condition { signal: self.below(self.1), operator: Operator::Less, value: 0.05, exit_value: 0.3 }]
    }

    fn influences(&mut self) -> Vec<(usize, f32)> {
        (0..2).map(|_| (self.below(self.1), self.fraction() * 20.0)).collect()
    }

    fn leading_to(&mut self, target: usize) -> Transition {
        Transition { target: target as u32, priority: self.below(10) as f32, ..Transition::default() }
    }

    fn event(&mut self) -> u32 {
        1 << self.below(EVENTS as usize)
    }
}

impl Work {
    /// 8 states, each with 3 transitions of 2 conditions, over 4 signals.
    pub fn flat() -> Self {
        let mut dice = Dice(Random::new(8), 4);
        let mut states = vec![State::default(); 9];
        for (index, state) in states[1..].iter_mut().enumerate() {
            for _ in 0..3 {
                let other = 1 + (index + 1 + dice.below(7)) % 8;
                state.transitions.push(Transition { all: dice.conditions(2), ..dice.leading_to(other) });
            }
        }
        Self { states, signal_count: 4, masked: false }
    }

    /// 4 states of 3 of 4, which makes 64, over 8 signals and 4 events. A leaf has 8 candidates.
    pub fn nested() -> Self {
        let mut dice = Dice(Random::new(64), 8);
        let alarm = Transition { priority: 50.0, all: dice.hysteresis(), ..dice.leading_to(1) };
        let order = Transition { priority: 60.0, event: 1, ..dice.leading_to(17) };
        let mut states = vec![State { transitions: vec![alarm, order], ..State::default() }];
        for top in (1..=64).step_by(16) {
            let tire =
                Transition { priority: 2020.0, after: 6, all: dice.conditions(1), ..dice.leading_to((top + 16) % 64) };
            states.push(State { parent: 0, initial: top as u32 + 1, history: true, transitions: vec![tire] });
            for middle in (top + 1..top + 16).step_by(5) {
                let stay = Transition { priority: 1015.0, all: dice.hysteresis(), ..dice.leading_to(middle) };
                let anywhere = 1 + dice.below(64);
                let wander = Transition {
                    priority: 995.0,
                    all: dice.conditions(2),
                    influences: dice.influences(),
                    ..dice.leading_to(anywhere)
                };
                let history = dice.below(2) == 0;
                states.push(State {
                    parent: top as u32,
                    initial: middle as u32 + 1,
                    history,
                    transitions: vec![stay, wander],
                });
                for leaf in middle + 1..middle + 5 {
                    let (sibling, cousin) = (middle + 1 + (leaf - middle) % 4, top + dice.below(16));
                    let transitions = vec![
                        Transition {
                            all: dice.conditions(2),
                            influences: dice.influences(),
                            ..dice.leading_to(sibling)
                        },
                        Transition {
                            any: dice.conditions(2),
                            none: dice.conditions(1),
                            after: 2,
                            ..dice.leading_to(cousin)
                        },
                        Transition { event: dice.event(), reenter: true, ..dice.leading_to(leaf) },
                    ];
                    states.push(State { parent: middle as u32, transitions, ..State::default() });
                }
            }
        }
        Self { states, signal_count: 8, masked: true }
    }

    /// A data file with this machine as the being `Brain`.
    pub fn to_json(&self) -> String {
        let name = |state: u32| if state == 0 { String::new() } else { format!("S{state:02}") };
        let transitions = |state: &State| {
            state.transitions.iter().map(|transition| transition.to_json(name(transition.target))).collect::<Value>()
        };
        let states = (1..).zip(&self.states[1..]).map(|(id, state)| {
            let (parent, initial) = (name(state.parent), name(state.initial));
            (name(id), json!({"parent": parent, "initial": initial, "history": state.history, "transitions": transitions(state)}))
        });
        let group = json!({"defaultState": name(1), "states": states.collect::<Value>(), "transitions": transitions(&self.states[0])});
        json!({"Brain": {"$Machine": {"StateGroup": group}}}).to_string()
    }

    /// Uniform signals and leaf states. If masked, an event for one agent in 8, and one state in 16 not viable.
    pub fn inputs(&self, count: usize) -> Inputs {
        let (mut dice, padded) = (Dice(Random::new(1), 0), count + OFFSETS * OFFSET_STEP);
        let leaves: Vec<_> =
            (1..).zip(&self.states[1..]).filter(|(_, state)| state.initial == 0).map(|leaf| leaf.0).collect();
        let masks = if self.masked { padded } else { 0 };
        Inputs {
            signals: (0..self.signal_count).map(|_| (0..padded).map(|_| dice.fraction()).collect()).collect(),
            events: (0..masks).map(|_| if dice.below(8) == 0 { dice.event() } else { 0 }).collect(),
            viable: (0..masks).map(|_| (0..4).fold(0, |mask, _| mask | dice.0.next_u64())).collect(),
            first_states: (0..count).map(|_| leaves[dice.below(leaves.len())]).collect(),
        }
    }
}

impl Transition {
    fn to_json(&self, target: String) -> Value {
        let conditions = |list: &[Condition]| -> Value {
            let each = list.iter().map(|&Condition { signal, operator, value, exit_value }| {
                let (symbol, exit) =
                    (["<", "<=", ">", ">="][operator as usize], (exit_value != value).then_some(exit_value));
                json!({"signal": format!("X{signal}"), "op": symbol, "value": value, "exitValue": exit})
            });
            each.collect()
        };
        let influences =
            self.influences.iter().map(|(signal, weight)| json!({"signal": format!("X{signal}"), "weight": weight}));
        json!({
            "targetState": target, "priority": self.priority, "after": self.after, "reenter": self.reenter,
            "conditions": {"all": conditions(&self.all), "any": conditions(&self.any), "none": conditions(&self.none)},
            "influences": influences.collect::<Value>(),
            "event": (self.event != 0).then(|| format!("E{}", self.event.ilog2())),
        })
    }
}

impl Inputs {
    pub fn count(&self) -> usize {
        self.first_states.len()
    }

    pub fn signal(&self, signal: usize, step: usize) -> &[f32] {
        self.window(&self.signals[signal], step)
    }

    /// Empty if the work has no events.
    pub fn events(&self, step: usize) -> &[u32] {
        self.window(&self.events, step)
    }

    /// The part of an input that a step reads.
    pub fn window<'a, T>(&self, input: &'a [T], step: usize) -> &'a [T] {
        input.get(step % OFFSETS * OFFSET_STEP..).and_then(|rest| rest.get(..self.count())).unwrap_or_default()
    }
}
