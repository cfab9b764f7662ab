use std::sync::Arc;

use keel_core::base::{Diagnostics, ErrorKind};
use keel_core::fsm::{Machine, Population, Verdict};
use keel_core::knowledge::Knowledge;
use keel_core::table::{Shared, TableRef};

use crate::Dice;

const SIGNALS: [f32; 12] = [0.0, 0.0, 1.0, 1.0, -1.0, 0.4, 0.5, 8.0, 12.0, f32::MAX, f32::INFINITY, f32::NAN];

pub fn run(machine: Arc<Machine>, knowledge: &Knowledge, dice: &mut Dice) {
    machine.to_mermaid();
    let is_found = knowledge.beings().any(|being| {
        knowledge.being_name(being) == Some(machine.name()) && knowledge.find_being(machine.name()) == Some(being)
    });
    let Ok(blank) = Population::new([machine]) else { return };
    let population = Shared::new(blank.clone());
    // More than the widest vector holds, and not a multiple of any.
    population.write().unwrap().spawn(19).unwrap();
    (0..5).for_each(|_| step(&population, dice));
    super::round_trip(&*population.read(), blank);
    // A forged baked file can hide a being from a search by its name.
    let reloaded = population.write().unwrap().reload(knowledge, &mut Diagnostics::default());
    assert!(reloaded.is_ok() || !is_found, "the same data should reload: {reloaded:?}");
}

/// Steps once with new signals and events, and holds a few agents to what was explained of them beforehand.
pub fn step(shared: &Shared<Population>, dice: &mut Dice) {
    let (machine, agents) = (shared.read().machine(0).unwrap().clone(), shared.read().agents().to_vec());
    for signal in machine.signals() {
        let column = shared.read().find_signal(signal).unwrap();
        let values: Vec<_> = agents.iter().map(|_| dice.pick(&SIGNALS)).collect();
        TableRef::of(shared, 0).write(column, None, values.as_slice().into()).unwrap();
    }
    let mut population = shared.write().unwrap();
    let some = &agents[..dice.below(agents.len())];
    _ = population.send_event(dice.below(machine.events().len() + 1) as u32, Some(some));
    let state = 1 + dice.below(machine.state_count() as usize) as u32;
    match dice.below(6) {
        0 => population.set_state(0, state, Some(some)).unwrap(),
        1 => population.set_viable(0, state, Some(some), false).unwrap(),
        _ => {}
    }
    let elapsed = dice.pick(&[0, 1, 1, 3, 30, u32::MAX]);
    let foresee = |&agent: &u32| {
        let explanation = population.explain(0, agent, elapsed).unwrap();
        let taken = [&explanation]
            .into_iter()
            .chain(&explanation.later)
            .flat_map(|it| &it.candidates)
            .find(|it| it.verdict == Verdict::Taken);
        (agent, taken.map(|candidate| candidate.transition), explanation.to_string())
    };
    let foreseen: Vec<_> = agents.iter().step_by(9).take(3).map(foresee).collect();
    if let Err(refusal) = population.step(elapsed) {
        assert!(machine.runs_to_completion() && refusal.kind() == ErrorKind::LimitExceeded, "{refusal}");
        return;
    }
    for (agent, transition, explanation) in foreseen {
        let change = population.changes(0).unwrap().find(|change| change.agent == agent);
        assert_eq!(change.map(|change| change.transition), transition, "{explanation}");
        machine.state_name(population.state_of(0, agent).unwrap()).unwrap();
    }
}
