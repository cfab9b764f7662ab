use keel::fsm::*;

use crate::data::build;
use crate::*;

fn group(transitions: &str, states: &str) -> String {
    let keys = format!(r#""defaultState": "S0", "transitions": [{transitions}], "states": {{{states}}}"#);
    format!(r#"{{"M": {{"$Brain": {{"StateGroup": {{{keys}}}}}}}}}"#)
}

fn plain_states(count: usize) -> String {
    joined(count, ",", |index| format!(r#""S{index}": {{}}"#))
}

fn bake(text: &str, machine: &mut KeelMachine) -> KeelStatus {
    build("a.json", text, |knowledge| unsafe { keel_machine_create_from_knowledge(knowledge, 1, 0, machine) })
}

/// Bakes a machine, and steps a few agents of it.
#[expect(clippy::ptr_arg, reason = "it is given what `bounded` makes")]
fn runs(text: &String) -> KeelStatus {
    let mut machine = 0;
    let status = bake(text, &mut machine);
    if status == KEEL_OK {
        let population = got(|out| unsafe { keel_population_create(&machine, 1, out) });
        ok(unsafe { keel_population_spawn(population, 100, null_mut()) });
        ok(keel_population_step(population, 1));
        ok(keel_population_destroy(population));
        ok(keel_machine_destroy(machine));
    }
    status
}

fn with_signals(count: usize) -> String {
    let influences = joined(count, ",", |index| format!(r#"{{"signal": "N{index}", "weight": 1}}"#));
    group(&format!(r#"{{"targetState": "S1", "influences": [{influences}]}}"#), &plain_states(2))
}

fn population_of(text: &str) -> KeelPopulation {
    let mut machine = 0;
    ok(bake(text, &mut machine));
    got(|out| unsafe { keel_population_create(&machine, 1, out) })
}

#[test]
#[ignore = "slow"]
fn states_and_transitions() {
    bounded(65_535, 1_000_000, |count| group("", &plain_states(count)), runs);
    let transitions = |count| joined(count, ",", |index| format!(r#"{{"targetState": "S1", "priority": {index}}}"#));
    bounded(65_535, 1_000_000, |count| group(&transitions(count), &plain_states(2)), runs);
}

#[test]
#[ignore = "slow"]
fn signals_and_events() {
    bounded(4096, 500_000, with_signals, |text| bake(text, &mut 0));
    ok(runs(&with_signals(4095)));
    let events = |count| joined(count, ",", |index| format!(r#"{{"targetState": "S1", "event": "N{index}"}}"#));
    bounded(4096, 60_000, |count| group(&events(count), &plain_states(2)), runs);
}

#[test]
fn formulas() {
    let formulas = |count| joined(count, ",", |index| format!(r#"{{"targetState": "S1", "when": "n > {index}"}}"#));
    bounded(4096, 10_000, |count| group(&formulas(count), &plain_states(2)), |text| bake(text, &mut 0));
}

/// A population of a machine with `runToCompletion`.
fn completing(transitions: &str, states: &str, count: usize) -> KeelPopulation {
    let population =
        population_of(&group(transitions, states).replace(r#""states""#, r#""runToCompletion": true, "states""#));
    ok(unsafe { keel_population_spawn(population, count, null_mut()) });
    population
}

const BLINK: &str = r#""S0": {"transitions": [{"targetState": "S0", "after": 1, "reenter": true}]}"#;

#[test]
fn running_to_completion() {
    let listener = completing(r#"{"targetState": "S1", "event": "Go"}"#, &plain_states(2), 1);
    fills(32, 0, |_| unsafe { keel_population_send_event(listener, 1, &1, 1) });
    let link = |index| format!(r#""S{index}": {{"transitions": [{{"targetState": "S{}"}}]}}"#, index + 1);
    bounded(256, 2000, |count| completing("", &joined(count, ",", link), 1), |&chain| keel_population_step(chain, 1));
    let lamp = completing("", BLINK, 1);
    bounded(65_536, u32::MAX as usize, |units| units as u32, |&units| keel_population_step(lamp, units));
}

#[test]
#[ignore = "slow"]
fn changes_in_a_step() {
    bounded(
        1 << 24,
        1 << 30,
        |count| completing("", BLINK, count.div_ceil(4096)),
        |&lamps| keel_population_step(lamps, 4096),
    );
}

#[test]
fn levels() {
    let child = |index| format!(r#""S{}": {{"parent": "S{index}"}}"#, index + 1);
    bounded(1024, 20_000, |levels| group("", &format!(r#""S0": {{}}, {}"#, joined(levels - 1, ",", child))), runs);
}

#[test]
#[ignore = "slow"]
fn terms() {
    let transitions = |count| joined(count, ",", |index| format!(r#"{{"targetState": "S{}"}}"#, index % 2048));
    bounded_by_product(|states, each| group(&transitions(each), &plain_states(states)));
}

fn bounded_by_product(machine: impl Fn(usize, usize) -> String) {
    ok(runs(&machine(2048, 2047)));
    for text in [machine(2048, 2049), machine(65_535, 65_535)] {
        past(1 << 22, || runs(&text));
    }
}

#[test]
fn after() {
    let waiting = |units| group(&format!(r#"{{"targetState": "S1", "after": {units}}}"#), &plain_states(2));
    bounded(i32::MAX as usize, usize::MAX / 2, waiting, runs);
}

#[test]
fn machines_in_a_population() {
    let machines = |count| {
        let text = group("", &plain_states(1));
        let one = |index| got(|out| bake(&text.replace(r#""M""#, &format!(r#""M{index}""#)), unsafe { &mut *out }));
        (0..257).map(one).collect::<Vec<KeelMachine>>().into_iter().cycle().take(count).collect::<Vec<_>>()
    };
    bounded(256, 100_000, machines, |all| unsafe { keel_population_create(all.as_ptr(), all.len(), &mut 0) });
}

#[test]
#[ignore = "slow"]
fn agents() {
    let population = population_of(&with_signals(1));
    bounded(1 << 25, 1 << 27, |count| count, |&count| unsafe { keel_population_spawn(population, count, &mut 0) });
    ok(keel_population_step(population, 1));
    let (last, mut state) = (1 << 25, 0);
    ok(unsafe { keel_population_get_states(population, 0, &last, 1, &mut state, 1, null_mut()) });
    assert_eq!(state, 2);
}

#[test]
fn bytes_of_a_population() {
    let population = population_of(&with_signals(128));
    past(1 << 33, || unsafe { keel_population_spawn(population, 1 << 24, null_mut()) });
}
