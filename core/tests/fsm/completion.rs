//! Machines with `runToCompletion`.

use keel_core::base::codec::{Losses, Snapshot, State, StateWriter};
use keel_core::base::{Diagnostics, ErrorKind, Random};
use keel_core::fsm::Population;
use keel_core::fsm::limits::{MOST_CHANGES_OF_AGENT, MOST_QUEUED_EVENTS};

use crate::model::{Model, Shape, below, random_signal};
use crate::population::{load, saved};
use crate::{knowledge_of, population_of, state_names, write_signal};

pub const ARCHER: &str = r#"{"runToCompletion": true, "defaultState": "Idle", "states": {
    "Idle": {"transitions": [{"targetState": "Draw", "event": "press"}]},
    "Draw": {"transitions": [{"targetState": "Shoot", "event": "release"}]},
    "Shoot": {"transitions": [{"targetState": "Recover"}]},
    "Recover": {"transitions": [{"targetState": "Nock", "after": 30}]},
    "Nock": {"transitions": [{"targetState": "Idle", "after": 20}]}}}"#;

pub const RING: &str = r#"{"runToCompletion": true, "defaultState": "Start", "states": {
    "Start": {"transitions": [{"targetState": "A", "after": 1}]},
    "A": {"transitions": [{"targetState": "B", "conditions": {"all": [{"signal": "X", "op": ">", "value": 0}]}}]},
    "B": {"transitions": [{"targetState": "A"}]}}}"#;

pub fn completing(group: &str) -> String {
    group.replacen('{', r#"{"runToCompletion": true, "#, 1)
}

fn send(population: &mut Population, events: &[&str]) {
    events.iter().for_each(|name| population.send_event(population.find_event(name).unwrap(), None).unwrap());
}

/// The states that a step's changes lead to.
fn step(population: &mut Population, elapsed: u32) -> Vec<String> {
    population.step(elapsed).unwrap();
    let name = |state| population.machine(0).unwrap().state_name(state).unwrap().to_owned();
    population.changes(0).unwrap().map(|change| name(change.to)).collect()
}

#[test]
fn events_queue_transitions_chain_and_timers_carry_over() {
    let mut archer = population_of(&[("M", ARCHER)], 1);
    send(&mut archer, &["release", "press", "release", "press"]);
    let told = archer.explain(0, 1, 45).unwrap().to_string();
    let decisions: Vec<_> = told.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(
        decisions,
        ["in Idle", "then in Idle", "then in Draw", "then in Shoot", "then in Recover", "then in Recover"]
    );
    assert_eq!(step(&mut archer, 45), ["Draw", "Shoot", "Recover", "Nock"]);
    assert!(archer.explain(0, 1, 4).unwrap().to_string().ends_with("after 20: waited 19"));
    assert_eq!(step(&mut archer, 4), [""; 0]);
    assert_eq!(step(&mut archer, 1), ["Idle"]);
}

#[test]
fn one_long_step_equals_any_shorter_ones() {
    const SHAPE: Shape =
        Shape { states: 8, signals: 3, events: 3, transitions: 2, conditions: 2, influences: 1, remembers: true };
    let mut random = Random::new(31);
    let (mut compared, mut by_timers) = (0, 0);
    for _ in 0..400 {
        let mut whole = population_of(&[("M", &completing(&Model::random(&mut random, SHAPE).to_json()))], 1);
        let machine = whole.machine(0).unwrap().clone();
        for _ in 0..10 {
            machine.signals().for_each(|name| write_signal(&mut whole, name, &[random_signal(&mut random)]));
            for _ in 0..below(&mut random, 4).min(machine.events().len()) {
                whole.send_event(1 + below(&mut random, machine.events().len()) as u32, None).unwrap();
            }
            let (mut parts, first) = (whole.clone(), below(&mut random, 9) as u32);
            let second = [first, below(&mut random, 9) as u32][below(&mut random, 2)];
            let mut changes = Vec::new();
            let in_parts = [first, second].into_iter().try_for_each(|elapsed| {
                parts
                    .step(elapsed)
                    .map(|()| changes.extend(parts.changes(0).unwrap().map(|it| (it.from, it.to, it.transition))))
            });
            assert_eq!(whole.step(first + second), in_parts);
            if in_parts.is_ok() {
                assert!(whole.changes(0).unwrap().map(|it| (it.from, it.to, it.transition)).eq(changes));
                by_timers += parts.changes(0).unwrap().len();
                // An empty step clears the lists of changes, which are saved too.
                whole.step(0).and(parts.step(0)).unwrap();
                assert_eq!(saved(&whole), saved(&parts));
                compared += 1;
            }
        }
    }
    assert!(compared > 1500 && by_timers > 200, "{compared} steps, {by_timers} changes in a second part");
}

#[test]
fn a_ring_is_named_and_changes_nothing() {
    let mut crowd = population_of(&[("Archer", ARCHER), ("M", RING)], 3);
    send(&mut crowd, &["press"]);
    write_signal(&mut crowd, "X", &[0.0, 1.0, 0.0]);
    let before = saved(&crowd);
    assert!(crowd.explain(1, 2, 1).unwrap().to_string().contains("A -> B -> A"));
    let refusal = crowd.step(1).unwrap_err();
    assert!(
        refusal
            .message()
            .starts_with("agent 2: machine `M` does not come to rest within 256 transitions: A -> B -> A;"),
        "{refusal}"
    );
    assert_eq!((refusal.kind(), saved(&crowd)), (ErrorKind::LimitExceeded, before));
    write_signal(&mut crowd, "X", &[0.0; 3]);
    assert_eq!(step(&mut crowd, 1), ["Draw"; 3]);
}

#[test]
fn a_full_queue_and_an_overlong_step_are_refused() {
    let mut archers = population_of(&[("M", ARCHER)], 2);
    archers.send_event(1, Some(&[2; MOST_QUEUED_EVENTS])).unwrap();
    let before = saved(&archers);
    for agents in [None, Some(&[1; MOST_QUEUED_EVENTS + 1][..])] {
        assert_eq!(archers.send_event(2, agents).unwrap_err().kind(), ErrorKind::LimitExceeded);
    }
    assert_eq!(saved(&archers), before);

    let blink = r#"{"defaultState": "A", "states": {"A": {"transitions": [{"targetState": "A", "after": 1, "reenter": true}]}}}"#;
    let mut lamp = population_of(&[("M", &completing(blink))], 1);
    assert!(lamp.step(u32::MAX).unwrap_err().message().contains("take shorter steps"));
    assert_eq!(step(&mut lamp, MOST_CHANGES_OF_AGENT as u32).len(), MOST_CHANGES_OF_AGENT);
}

#[test]
fn a_queue_survives_saves_rollbacks_and_patches() {
    let mut archer = population_of(&[("M", ARCHER)], 1);
    send(&mut archer, &["press", "release"]);
    let (bytes, mut snapshot) = (saved(&archer), Snapshot::default());
    archer.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
    let played = step(&mut archer, 1);
    archer.read_state(snapshot.reader(), &mut Losses::default()).unwrap();
    assert_eq!((saved(&archer), step(&mut archer.clone(), 1)), (bytes.clone(), played));
    // The events trade ids.
    let patch = ARCHER.replace(
        r#""states""#,
        r#""transitions": [{"targetState": "Idle", "event": "release", "after": 99}], "states""#,
    );
    let mut patched = population_of(&[("M", &patch)], 0);
    assert_eq!(load(&mut patched, &bytes), Ok(Vec::new()));
    archer.reload(&knowledge_of(&[("M", &patch)]), &mut Diagnostics::default()).unwrap();
    for mut population in [archer, patched] {
        assert_eq!(step(&mut population, 1), ["Draw", "Shoot", "Recover"]);
    }

    let mut plain = population_of(&[("M", &ARCHER.replace("true", "false"))], 0);
    assert_eq!(load(&mut plain, &bytes), Ok(Vec::new()));
    let mut back = population_of(&[("M", ARCHER)], 0);
    assert_eq!((load(&mut back, &saved(&plain)), saved(&back)), (Ok(Vec::new()), bytes.clone()));
    plain.step(1).unwrap();
    assert_eq!(state_names(&plain, 0), ["Draw"]);
    let mut lacking = population_of(&[("M", &ARCHER.replace("release", "loose"))], 0);
    assert_eq!(load(&mut lacking, &bytes), Ok(vec!["pending event `M.release`".to_owned()]));
}
