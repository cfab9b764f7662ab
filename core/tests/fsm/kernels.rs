//! Every kernel, and the explanation, against the model, over seeded random machines.

use std::io::Write;

use keel_core::base::{Fixed, Random};
use keel_core::fsm::{Agents, Change, Kernel, Machine, Signal, Verdict, Words, WordsMut};

use crate::bake;
use crate::model::{Inputs, Model, Shape, below, random_signal};

const SMALL: Shape =
    Shape { states: 6, signals: 3, events: 0, transitions: 2, conditions: 2, influences: 0, remembers: false };
const FULL: Shape =
    Shape { states: 12, signals: 6, events: 3, transitions: 3, conditions: 3, influences: 2, remembers: true };

/// What a step writes.
#[derive(Clone, Debug, PartialEq)]
struct Memory {
    states: Vec<u32>,
    timers: Vec<u32>,
    history: Vec<u32>,
}

/// What a step reads.
struct Round {
    signals: Vec<Vec<f32>>,
    events: Option<Vec<u32>>,
    viable: Option<Vec<u32>>,
    viable_for_all: Option<Vec<u32>>,
    elapsed: u32,
}

impl Round {
    fn random(random: &mut Random, machine: &Machine, count: usize) -> Self {
        let mut mask = |words: usize, one_in: usize| {
            (below(random, one_in) == 0)
                .then(|| (0..words).map(|_| (random.next_u64() | random.next_u64()) as u32).collect())
        };
        Self {
            events: mask(count * machine.event_words(), 1),
            viable: mask(count * machine.viable_words(), 6),
            viable_for_all: mask(machine.viable_words(), 6),
            signals: machine.signals().map(|_| (0..count).map(|_| random_signal(random)).collect()).collect(),
            elapsed: [0, 1, 1, 1, 1, 2, 3, u32::MAX - 1][below(random, 8)],
        }
        .sometimes_without_events(random)
    }

    fn sometimes_without_events(self, random: &mut Random) -> Self {
        Self { events: self.events.filter(|_| below(random, 5) > 0), ..self }
    }

    fn with_agents<R>(&self, machine: &Machine, memory: &mut Memory, work: impl FnOnce(&Agents<'_>) -> R) -> R {
        work(&Agents {
            count: memory.states.len(),
            states: WordsMut::new(&mut memory.states, 1),
            signals: &self.signals.iter().map(|values| Signal::new(values)).collect::<Vec<_>>(),
            timers: WordsMut::new(&mut memory.timers, machine.timer_count()),
            history: WordsMut::new(&mut memory.history, machine.history_count()),
            events: self.events.as_deref().map(|words| Words::new(words, machine.event_words())),
            viable: self.viable.as_deref().map(|words| Words::new(words, machine.viable_words())),
            viable_for_all: self.viable_for_all.as_deref().map(|words| Words::new(words, machine.viable_words())),
        })
    }
}

fn has_bit(mask: &Option<Vec<u32>>, first_word: usize, id: usize) -> Option<bool> {
    mask.as_ref().map(|words| words[first_word + (id - 1) / 32] >> ((id - 1) % 32) & 1 != 0)
}

/// Runs a crowd through some steps, and returns how many transitions it took.
fn check_machine(random: &mut Random, shape: Shape, count: usize, steps: usize) -> usize {
    let model = Model::random(random, shape);
    let json = model.to_json();
    let machine = bake(&json);
    let signals: Vec<_> = (0..shape.signals).map(|signal| machine.find_signal(&format!("X{signal}"))).collect();
    let events: Vec<_> = (0..shape.events).map(|event| machine.find_event(&format!("E{event}"))).collect();
    let mut crowd = vec![model.spawn(); count];
    // Agents that have not started may hold anything.
    let (timers, history) = (vec![9; count * machine.timer_count()], vec![1; count * machine.history_count()]);
    let mut memory = Memory { states: vec![0; count], timers, history };
    let mut taken_in_all = 0;
    for _ in 0..steps {
        let round = Round::random(random, &machine, count);
        let mut wanted = Vec::new();
        for (index, agent) in crowd.iter_mut().enumerate() {
            let inputs = Inputs {
                signal: &|signal| round.signals[signals[signal].clone().unwrap() as usize - 1][index],
                has_event: &|event| {
                    let id = events[event].clone().unwrap() as usize;
                    has_bit(&round.events, index * machine.event_words(), id) == Some(true)
                },
                is_viable: &|state| {
                    has_bit(&round.viable, index * machine.viable_words(), state) != Some(false)
                        && has_bit(&round.viable_for_all, 0, state) != Some(false)
                },
            };
            let from = agent.state as u32;
            let taken = model.step(agent, &inputs, round.elapsed);
            if index < 4 {
                let explained =
                    round.with_agents(&machine, &mut memory, |agents| machine.explain(agents, index, round.elapsed));
                let winners =
                    explained.unwrap().candidates.into_iter().filter(|judged| judged.verdict == Verdict::Taken);
                assert!(
                    winners.map(|judged| judged.transition).eq(taken.iter().map(|taken| taken.transition)),
                    "{json}"
                );
            }
            let Some(taken) = taken else { continue };
            let (to, transition) = (agent.state as u32, taken.transition);
            let route = machine.route(from, to, transition).unwrap();
            assert!(route.exits().eq(taken.exits) && route.entries().eq(taken.entries), "{json}");
            wanted.push(Change { agent: index as u32, from, to, transition, score: taken.score.into() });
        }
        taken_in_all += wanted.len();
        let mut results = Vec::new();
        for kernel in Kernel::available() {
            let (mut reporting, mut silent, mut changes) = (memory.clone(), memory.clone(), Vec::new());
            let mut report = |some: &mut [Change]| changes.extend_from_slice(some);
            let step = |agents: &Agents<'_>, report| machine.step_with(kernel, agents, round.elapsed, report).unwrap();
            round.with_agents(&machine, &mut reporting, |agents| step(agents, Some(&mut report)));
            round.with_agents(&machine, &mut silent, |agents| step(agents, None));
            assert_eq!(changes, wanted, "{kernel:?} on {json}");
            results.extend([reporting, silent]);
        }
        memory = results.pop().unwrap();
        assert!(results.iter().all(|result| *result == memory), "{json}");
        assert!(memory.states.iter().map(|&state| state as usize).eq(crowd.iter().map(|agent| agent.state)), "{json}");
    }
    taken_in_all
}

/// `KEEL_FSM_ROUNDS` multiplies the number of machines, for a longer search.
fn check_machines(seed: u64, machines: usize, shape: impl Fn(&mut Random) -> Shape, counts: &[usize], steps: usize) {
    let rounds = std::env::var("KEEL_FSM_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut random = Random::new(seed);
    let taken = counts.iter().cycle().take(machines * rounds).map(|&count| {
        let shape = shape(&mut random);
        check_machine(&mut random, shape, count, steps)
    });
    assert!(taken.sum::<usize>() > 500, "the machines hardly moved");
}

#[test]
fn the_processors_own_kernel_is_tested_and_the_others_are_reported() {
    #[cfg(target_arch = "x86_64")]
    let own = match (is_x86_feature_detected!("avx512vbmi2"), is_x86_feature_detected!("avx2")) {
        (true, _) => "AVX-512",
        (_, true) => "AVX2",
        _ => "portable",
    };
    #[cfg(not(target_arch = "x86_64"))]
    let own = if cfg!(target_arch = "aarch64") { "NEON" } else { "portable" };
    assert_eq!([Kernel::available().last().unwrap().name(), Kernel::best_for(1000).name()], [own; 2]);
    // Tables and paths choose their kernels by the same tests of the processor.
    for name in ["AVX2", "AVX-512", "NEON"] {
        if Kernel::available().all(|kernel| kernel.name() != name) {
            // Written directly, since the test harness hides `eprintln!` in a test that passes.
            writeln!(std::io::stderr(), "NOT TESTED: the {name} kernels, which this processor cannot run.").unwrap();
        }
    }
}

#[test]
fn machines_without_influences_at_ragged_lengths() {
    let shape = |random: &mut Random| Shape {
        signals: [1, 3, 7, 14][below(random, 4)],
        events: below(random, 3),
        remembers: below(random, 2) == 0,
        states: 1 + below(random, 12),
        ..SMALL
    };
    check_machines(1, 80, shape, &[0, 1, 7, 8, 9, 31, 63, 64, 65, 130], 5);
}

#[test]
fn machines_with_every_feature_at_ragged_lengths() {
    check_machines(
        2,
        40,
        |random| Shape { states: 1 + below(random, 14), signals: 1 + below(random, 22), ..FULL },
        &[1, 5, 17, 33, 64, 70, 100],
        7,
    );
}

#[test]
fn batches_of_several_blocks() {
    check_machines(3, 2, |_| FULL, &[4200, 2048], 2);
    check_machines(5, 6, |_| Shape { remembers: true, events: 1, ..SMALL }, &[2100, 1024], 3);
}

#[test]
fn machines_of_hundreds_of_states_and_masks_of_several_words() {
    check_machines(4, 2, |_| Shape { states: 300, events: 70, ..FULL }, &[150], 8);
}

#[test]
fn a_ring_of_simple_states_turns_at_every_width_of_state_id() {
    for count in [3, 15, 16, 33, 65, 95, 96, 129] {
        let state = |id: u32| {
            let (next, conditions) = (id % count + 1, r#"{"all": [{"signal": "X", "op": ">", "value": 0}]}"#);
            format!(r#""S{id}": {{"transitions": [{{"targetState": "S{next}", "conditions": {conditions}}}]}}"#)
        };
        let ring = (1..=count).map(state).collect::<Vec<_>>().join(",");
        let machine = bake(&format!(r#"{{"defaultState": "S1", "states": {{{ring}}}}}"#));
        let before: Vec<u32> = (0..1100).map(|agent| agent % count + 1).collect();
        let pushes: Vec<f32> = (0..1100).map(|agent| (agent % 7) as f32).collect();
        let turn = |(&state, &push): (&u32, &f32)| if push > 0.0 { state % count + 1 } else { state };
        let wanted: Vec<u32> = before.iter().zip(&pushes).map(turn).collect();
        for kernel in Kernel::available() {
            let mut states = before.clone();
            let (signals, words) = (&[Signal::new(&pushes)], WordsMut::new(&mut states, 1));
            let agents = Agents { count: before.len(), states: words, signals, ..Agents::default() };
            // Asking for changes keeps the lookup kernel from going first.
            machine.step_with(kernel, &agents, 1, Some(&mut |_| {})).unwrap();
            assert_eq!(states, wanted, "{kernel:?} with {count} states");
        }
    }
}

#[test]
fn states_that_read_more_signals_than_a_kernel_holds() {
    check_machines(
        5,
        6,
        |_| Shape { states: 4, signals: 900, transitions: 12, conditions: 30, influences: 0, ..FULL },
        &[60],
        8,
    );
}

#[test]
fn signals_of_other_types_round_to_nearest() {
    let conditions = r#""conditions": {"all": [{"signal": "X", "op": "==", "value": 16777220}]}"#;
    for influences in ["[]", r#"[{"signal": "X", "weight": 1}]"#] {
        let transition = format!(r#"{{"targetState": "B", "influences": {influences}, {conditions}}}"#);
        let machine = bake(&format!(
            r#"{{"defaultState": "A", "states": {{"A": {{}}, "B": {{}}}}, "transitions": [{transition}]}}"#
        ));
        // Floats lie 2 apart here, and a tie goes to the even one.
        let whole = [16_777_218, 16_777_219, 16_777_221, 16_777_222];
        let just_below = whole.map(|value| Fixed::from_bits((i64::from(value) << 32) - 1));
        let (wide, double, unsigned) = (whole.map(i64::from), whole.map(f64::from), whole.map(|value| value as u64));
        let cases = [
            (Signal::new::<i32>(&whole), [1, 2, 2, 1]),
            (Signal::new(&wide), [1, 2, 2, 1]),
            (Signal::new(&double), [1, 2, 2, 1]),
            (Signal::new(&unsigned), [1, 2, 2, 1]),
            (Signal::new(&just_below), [1, 1, 2, 1]),
            (Signal::shared(&16_777_219u32), [2; 4]),
        ];
        for (kernel, (signal, wanted)) in Kernel::available().flat_map(|kernel| cases.map(|case| (kernel, case))) {
            let mut states = [0; 4];
            let agents =
                Agents { count: 4, states: WordsMut::new(&mut states, 1), signals: &[signal], ..Agents::default() };
            machine.step_with(kernel, &agents, 1, None).unwrap();
            assert_eq!(states, wanted, "{kernel:?} {signal:?}");
        }
    }
}
