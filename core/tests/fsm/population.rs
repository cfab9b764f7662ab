//! Populations: ids, side-by-side machines, threads, reloads and saved state.

use keel_core::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use keel_core::base::{Diagnostics, ErrorKind, Random, Result, threads};
use keel_core::fsm::{Agents, Change, Kernel, Population, Signal, Words, WordsMut};
use keel_core::knowledge::Pipeline;
use keel_core::table::{Part, Shared, TableRef};

use crate::model::{Inputs, Model, Shape, below, random_signal};
use crate::{knowledge_of, population_of, state_names, write_signal};

const SHAPE: Shape =
    Shape { states: 10, signals: 4, events: 2, transitions: 4, conditions: 2, influences: 1, remembers: true };

const WORKER: &str = r#"{"defaultState": "Work", "states": {
    "Work": {"initial": "Dig", "history": true, "transitions": [{"targetState": "Rest", "event": "Bell"}]},
    "Dig": {"parent": "Work", "transitions": [{"targetState": "Haul", "conditions": {"all": [{"signal": "Load", "op": ">", "value": 1}]}}]},
    "Haul": {"parent": "Work"},
    "Rest": {"transitions": [{"targetState": "Work", "after": 3}]}}}"#;

/// The same behaviour, with other ids, another timer and another signal and event.
const WORKER_REORDERED: &str = r#"{"defaultState": "Work",
  "transitions": [{"targetState": "Rest", "event": "Whistle", "after": 100, "influences": [{"signal": "Age", "weight": 1}]}],
  "states": {
    "REST": {"transitions": [{"targetState": "Work", "after": 3}]},
    "Haul": {"parent": "Work"},
    "Dig": {"parent": "Work", "transitions": [{"targetState": "Haul", "conditions": {"all": [{"signal": "Load", "op": ">", "value": 1}]}}]},
    "Work": {"initial": "Dig", "history": true, "transitions": [{"targetState": "Rest", "event": "Bell"}]}}}"#;

const IDLER: &str =
    r#"{"defaultState": "Dig", "states": {"Rest": {}, "Dig": {"transitions": [{"targetState": "Rest", "after": 9}]}}}"#;

const MOOD: &str = r#"{"defaultState": "Calm", "states": {"Calm": {}, "Cross": {}}, "transitions": [
    {"targetState": "Calm", "event": "Pay"}, {"targetState": "Calm", "event": "BELL"},
    {"targetState": "Cross", "conditions": {"all": [{"signal": "load", "op": ">", "value": 5}]}}]}"#;

pub fn saved(population: &Population) -> Vec<u8> {
    let mut bytes = Vec::new();
    population.write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

pub fn load(population: &mut Population, bytes: &[u8]) -> Result<Vec<String>> {
    let mut losses = Losses::default();
    population.read_state(StateReader::new(bytes), &mut losses).map(|()| losses.0)
}

fn ring(population: &mut Population, agents: Option<&[u32]>) {
    population.send_event(population.find_event("bell").unwrap(), agents).unwrap();
}

/// Agent 1 has rested for two units and remembers `Haul`, 2 hauls with a bell pending, and 3 may not haul.
fn busy_workers() -> Population {
    let mut workers = population_of(&[("Worker", WORKER)], 3);
    workers.set_viable(0, 3, Some(&[3]), false).unwrap();
    write_signal(&mut workers, "Load", &[2.0; 3]);
    workers.step(1).unwrap();
    ring(&mut workers, Some(&[1]));
    workers.step(1).unwrap();
    workers.step(2).unwrap();
    ring(&mut workers, Some(&[2]));
    assert_eq!(state_names(&workers, 0), ["Rest", "Haul", "Dig"]);
    workers
}

#[test]
fn a_crowd_that_comes_and_goes_follows_the_model_and_survives_rollbacks() {
    let mut random = Random::new(11);
    let mut taken = 0;
    for _ in 0..8 {
        let model = Model::random(&mut random, SHAPE);
        let mut population = population_of(&[("M", &model.to_json())], 0);
        let mut crowd = std::collections::BTreeMap::new();
        for _ in 0..12 {
            let spawned = population.spawn(below(&mut random, 20)).unwrap();
            crowd.extend(spawned.map(|id| (id, (model.spawn(), [true; SHAPE.states + 1]))));
            let mut some =
                |one_in| -> Vec<u32> { crowd.keys().copied().filter(|_| below(&mut random, one_in) == 0).collect() };
            let (leaving, masked, hearers) = (some(8), some(3), [some(2), some(2)]);
            let (state, viable) = (1 + below(&mut random, 3), below(&mut random, 2) == 0);
            population.set_viable(0, state as u32, Some(&masked), viable).unwrap();
            masked.iter().for_each(|id| crowd.get_mut(id).unwrap().1[state] = viable);
            for (event, hearers) in hearers.iter().enumerate() {
                if let Ok(event) = population.find_event(&format!("E{event}")) {
                    population.send_event(event, Some(hearers)).unwrap();
                }
            }
            population.drop_rows(&leaving).unwrap();
            crowd.retain(|id, _| !leaving.contains(id));
            let signals =
                [(); SHAPE.signals].map(|()| crowd.keys().map(|_| random_signal(&mut random)).collect::<Vec<_>>());
            for (signal, values) in signals.iter().enumerate() {
                if population.find_signal(&format!("X{signal}")).is_ok() {
                    write_signal(&mut population, &format!("X{signal}"), values);
                }
            }

            let before = saved(&population);
            population.spawn(3).and_then(|_| population.step(5)).unwrap();
            assert_eq!((load(&mut population, &before), saved(&population)), (Ok(Vec::new()), before));

            population.step(1).unwrap();
            let mut wanted = Vec::new();
            for (index, &id) in population.agents().iter().enumerate() {
                let (agent, viable) = crowd.get_mut(&id).unwrap();
                let (from, has_event) = (agent.state as u32, |event: usize| hearers[event].contains(&id));
                let inputs = Inputs {
                    signal: &|signal| signals[signal][index],
                    has_event: &has_event,
                    is_viable: &|state| viable[state],
                };
                wanted.extend(model.step(agent, &inputs, 1).map(|_| (id, from, agent.state as u32)));
                assert_eq!(population.state_of(0, id), Ok(agent.state as u32));
            }
            taken += wanted.len();
            assert!(population.changes(0).unwrap().map(|change| (change.agent, change.from, change.to)).eq(wanted));
        }
    }
    assert!(taken > 300, "the machines hardly moved");
}

#[test]
fn every_thread_count_gives_what_the_interpreter_gives() {
    const COUNT: usize = 100_003;
    let mut random = Random::new(12);
    let mut start = population_of(&[("M", &Model::random(&mut random, SHAPE).to_json())], COUNT);
    let machine = start.machine(0).unwrap().clone();
    let columns: Vec<Vec<_>> =
        machine.signals().map(|_| (0..COUNT).map(|_| random_signal(&mut random)).collect()).collect();
    machine.signals().zip(&columns).for_each(|(name, values)| write_signal(&mut start, name, values));
    let mut states: Vec<_> = (0..COUNT).map(|_| 1 + below(&mut random, SHAPE.states) as u32).collect();
    states.iter().zip(1..).for_each(|(&state, id)| start.set_state(0, state, Some(&[id])).unwrap());
    states.copy_from_slice(start.states(0).unwrap());
    let thirds: Vec<_> = (1..=COUNT as u32).step_by(3).collect();
    start.send_event(1, Some(&thirds)).and(start.set_viable(0, 2, Some(&thirds), false)).unwrap();

    let bytes = saved(&start);
    let own = StateReader::new(&bytes).group("machines").unwrap().group("M").unwrap();
    let [mut timers, mut history, events, viable] = ["timers", "history", "events", "viable"]
        .map(|name| own.values::<u32>(name).unwrap().iter().collect::<Vec<_>>());
    let agents = Agents {
        count: COUNT,
        states: WordsMut::new(&mut states, 1),
        signals: &columns.iter().map(|values| Signal::new(values)).collect::<Vec<_>>(),
        timers: WordsMut::new(&mut timers, machine.timer_count()),
        history: WordsMut::new(&mut history, machine.history_count()),
        events: Some(Words::new(&events, 1)),
        viable: Some(Words::new(&viable, 1)),
        viable_for_all: None,
    };
    let mut wanted = Vec::new();
    let mut report =
        |some: &mut [Change]| wanted.extend(some.iter().map(|change| Change { agent: change.agent + 1, ..*change }));
    machine.step_with(Kernel::PLAIN, &agents, 2, Some(&mut report)).unwrap();
    assert!(wanted.len() > COUNT / 10);

    let results = [1, 2, 3].map(|limit| {
        threads::set_limit(limit);
        let mut population = start.clone();
        population.step(2).unwrap();
        assert!(population.changes(0).unwrap().eq(wanted.iter().copied()) && population.states(0).unwrap() == states);
        saved(&population)
    });
    threads::set_limit(0);
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn machines_side_by_side_share_signals_and_events_and_show_in_the_table() {
    let mut crowd = population_of(&[("Worker", WORKER), ("Mood", MOOD)], 3);
    write_signal(&mut crowd, "LOAD", &[0.0, 2.0, 9.0]);
    crowd.step(1).unwrap();
    assert_eq!([state_names(&crowd, 0), state_names(&crowd, 1)], [["Dig", "Haul", "Haul"], ["Calm", "Calm", "Cross"]]);
    assert!(crowd.agents_in(0, 1).unwrap().eq([1, 2, 3]) && crowd.agents_in(0, 3).unwrap().eq([2, 3]));
    ring(&mut crowd, None);
    assert!(crowd.explain(1, 3, 1).unwrap().to_string().contains("#3 any state -> Cross, score 0: holds"));
    crowd.step(1).unwrap();
    assert_eq!([state_names(&crowd, 0), state_names(&crowd, 1)], [["Rest"; 3], ["Calm"; 3]]);
    crowd.step(1).unwrap();

    let column = crowd.table(0).find_column("Mood.state").unwrap();
    let (table, mut cells) = (TableRef::of(&Shared::new(crowd), 0), [0u32; 3]);
    table.read(column, None, (&mut cells[..]).into()).unwrap();
    assert_eq!(cells, [1, 1, 2]);
    assert_eq!(table.write(column, None, cells[..].into()).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_forced_state_is_entered_as_any_other_and_the_shared_mask_binds_everyone() {
    let mut workers = busy_workers();
    workers.set_state(0, 4, Some(&[1, 2])).and(workers.step(2)).unwrap();
    assert_eq!(state_names(&workers, 0), ["Rest", "Rest", "Dig"], "resting began anew");
    workers.set_viable(0, 1, None, false).and(workers.step(9)).unwrap();
    assert_eq!(workers.changes(0).unwrap().len(), 0);
    workers.set_state(0, 1, None).unwrap();
    assert_eq!(state_names(&workers, 0), ["Haul", "Haul", "Dig"]);
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut workers = busy_workers();
    let before = saved(&workers);
    let refusals = [
        (workers.drop_rows(&[1, 9]), ErrorKind::NotFound),
        (workers.drop_rows(&[1, 1]), ErrorKind::InvalidArgument),
        (workers.send_event(1, Some(&[3, 9])), ErrorKind::NotFound),
        (workers.send_event(0, None), ErrorKind::NotFound),
        (workers.set_state(0, 5, None), ErrorKind::NotFound),
        (workers.set_state(1, 1, None), ErrorKind::NotFound),
        (workers.set_viable(0, 1, Some(&[1, 0]), false), ErrorKind::NotFound),
        (workers.spawn(usize::MAX).map(drop), ErrorKind::LimitExceeded),
        (
            workers.reload(&knowledge_of(&[("Other", IDLER)]), &mut Diagnostics::default()).map(drop),
            ErrorKind::NotFound,
        ),
        (workers.reload(&knowledge_of(&[("Worker", "{}")]), &mut Diagnostics::default()).map(drop), ErrorKind::BadData),
        (Population::new([]).map(drop), ErrorKind::InvalidArgument),
        (Population::new(workers.machines().cycle().take(2).cloned()).map(drop), ErrorKind::AlreadyExists),
        (Population::new(workers.machines().cycle().cloned()).map(drop), ErrorKind::LimitExceeded),
    ];
    for (index, (result, kind)) in refusals.into_iter().enumerate() {
        assert_eq!(result.unwrap_err().kind(), kind, "refusal {index}");
    }
    assert_eq!(saved(&workers), before);
}

#[test]
fn states_timers_history_events_and_masks_follow_their_names_through_a_reload_or_a_load() {
    let mut reloaded = busy_workers();
    let mut loaded = population_of(&[("worker", WORKER_REORDERED)], 0);
    assert_eq!(load(&mut loaded, &saved(&reloaded)), Ok(Vec::new()));
    assert_eq!(reloaded.reload(&knowledge_of(&[("worker", WORKER_REORDERED)]), &mut Diagnostics::default()), Ok(0));
    for mut workers in [reloaded, loaded] {
        assert_eq!(state_names(&workers, 0), ["REST", "Haul", "Dig"]);
        workers.step(1).unwrap();
        assert_eq!(state_names(&workers, 0), ["Haul", "REST", "Dig"]);
    }
}

#[test]
fn agents_whose_state_is_gone_go_to_the_default_and_are_reported() {
    let (mut workers, mut found) = (busy_workers(), Diagnostics::default());
    let mut loaded = population_of(&[("Mood", MOOD), ("Worker", IDLER)], 7);
    assert_eq!(load(&mut loaded, &saved(&workers)).unwrap(), ["state `Worker.Haul`", "pending event `Worker.Bell`"]);
    assert_eq!([state_names(&loaded, 0), state_names(&loaded, 1)], [["Calm"; 3], ["Rest", "Dig", "Dig"]]);
    assert_eq!(load(&mut busy_workers(), &saved(&loaded)).unwrap(), ["state machine `Mood`"]);

    assert_eq!(workers.reload(&knowledge_of(&[("Worker", IDLER)]), &mut found), Ok(1));
    assert_eq!(state_names(&workers, 0), ["Rest", "Dig", "Dig"]);
    assert!(workers.changes(0).unwrap().eq([Change { agent: 2, to: 2, ..Change::default() }]));
    assert_eq!(found.as_slice()[0].message, "machine `Worker` has lost the state `Haul`; agents moved to `Dig`: 1");
}

#[test]
fn a_renamed_machine_keeps_its_agents() {
    let json = format!(r#"{{"Miner": {{"$renamedFrom": "Worker", "$Brain": {{"StateGroup": {WORKER}}}}}}}"#);
    let (mut workers, before) = (busy_workers(), saved(&busy_workers()));
    assert_eq!(workers.reload(&Pipeline::build_json(&json).unwrap(), &mut Diagnostics::default()), Ok(0));
    let mut miners = Population::new(workers.machines().cloned()).unwrap();
    assert_eq!((load(&mut miners, &before), saved(&miners)), (Ok(Vec::new()), saved(&workers)));
    assert_eq!(state_names(&miners, 0), ["Rest", "Haul", "Dig"]);
}

#[test]
fn a_renamed_state_keeps_its_agents_timers_and_history() {
    // The transitions still use the former names, as an old mod's would.
    let renamed = WORKER
        .replace(r#""Haul": {"#, r#""Carry": {"$renamedFrom": ["Lug", "haul"], "#)
        .replace(r#""Rest": {"#, r#""Sleep": {"$renamedFrom": "Rest", "#);
    let (mut reloaded, mut loaded) = (busy_workers(), population_of(&[("Worker", &renamed)], 0));
    assert_eq!(load(&mut loaded, &saved(&reloaded)), Ok(Vec::new()));
    assert_eq!(reloaded.reload(&knowledge_of(&[("Worker", &renamed)]), &mut Diagnostics::default()), Ok(0));
    for mut workers in [reloaded, loaded] {
        assert_eq!(state_names(&workers, 0), ["Sleep", "Carry", "Dig"]);
        workers.step(1).unwrap();
        assert_eq!(state_names(&workers, 0), ["Carry", "Sleep", "Dig"]);
    }
}

#[test]
fn a_damaged_state_is_refused_or_leaves_a_population_that_runs() {
    let (workers, mut refused) = (busy_workers(), 0);
    let (good, start) = (saved(&workers), StateWriter::lone_snapshot(|out| workers.write_state(out)));
    for (at, byte) in (0..good.len()).flat_map(|at| [0, 2, 5, 255].map(|byte| (at, byte))) {
        let (mut damaged, mut population) = (good.clone(), workers.clone());
        damaged[at] = byte;
        match load(&mut population, &damaged) {
            Ok(_) => population.step(3).unwrap(),
            Err(refusal) => refused += usize::from(refusal.kind() == ErrorKind::Corrupt),
        }
        population.read_state(start.reader(), &mut Losses::default()).unwrap();
        assert_eq!((load(&mut population, &good), saved(&population)), (Ok(Vec::new()), good.clone()), "byte {at}");
    }
    assert!(refused > good.len());
}

#[test]
fn a_stepped_population_hashes_and_rolls_back_like_a_copy_of_it() {
    let hash = |population: &Population| {
        let mut hasher = keel_core::base::hash::Hasher::new();
        population.write_state(&mut StateWriter::to_hash(&mut hasher));
        hasher.digest()
    };
    let (mut workers, mut random, mut kept) = (busy_workers(), Random::new(4), Vec::new());
    workers.spawn(4000).unwrap();
    for round in 0..120 {
        // Few agents move in most rounds, so that both ways of logging a step are tried.
        let some: Vec<_> = workers.agents().iter().copied().filter(|_| random.below(400) == 0).collect();
        let state = 1 + random.below(workers.machine(0).unwrap().state_count().into()) as u32;
        match random.below(4) {
            0 => workers.set_state(0, state, Some(&some)),
            1 => workers.send_event(1, Some(&some)),
            2 => workers.set_viable(0, state, Some(&some), round % 3 == 0),
            _ => workers.drop_rows(&some),
        }
        .unwrap();
        workers.step(random.below(3) as u32).unwrap();
        assert_eq!(hash(&workers), hash(&workers.clone()));
        let mut snapshot = Snapshot::default();
        workers.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
        kept.push((snapshot, saved(&workers)));
        if round % 5 == 4 {
            let (snapshot, then) = &kept[kept.len() - 1 - random.below(5) as usize];
            workers.read_state(snapshot.reader(), &mut Losses::default()).unwrap();
            assert!(saved(&workers) == *then && snapshot.to_bytes().unwrap() == *then);
        }
    }
}
