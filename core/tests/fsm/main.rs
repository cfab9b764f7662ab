//! State machines: the rules by example, and every kernel against a model of them.

mod baking;
mod completion;
mod formulas;
mod kernels;
mod model;
mod population;
mod rows;
mod rules;

use std::sync::Arc;

use keel_core::base::Diagnostics;
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::table::Part;

/// A knowledge of machines, each given as its name and its `StateGroup`.
fn knowledge_of(machines: &[(&str, &str)]) -> Knowledge {
    let beings = machines.iter().map(|(name, group)| format!(r#""{name}": {{"$Brain": {{"StateGroup": {group}}}}}"#));
    Pipeline::build_json(&format!("{{{}}}", beings.collect::<Vec<_>>().join(",\n"))).unwrap()
}

fn bake(group: &str) -> Machine {
    Machine::bake_named(&knowledge_of(&[("M", group)]), "M", &mut Diagnostics::default()).unwrap()
}

fn population_of(machines: &[(&str, &str)], count: usize) -> Population {
    let knowledge = knowledge_of(machines);
    let bake = |(name, _): &(&str, &str)| Machine::bake_named(&knowledge, name, &mut Diagnostics::default());
    let mut population = Population::new(machines.iter().map(|machine| Arc::new(bake(machine).unwrap()))).unwrap();
    population.spawn(count).unwrap();
    population
}

fn write_signal(population: &mut Population, name: &str, values: &[f32]) {
    let column = population.find_signal(name).unwrap();
    population.table_mut(0).write(column, None, values.into()).unwrap();
}

fn state_names(population: &Population, machine: usize) -> Vec<&str> {
    let name = |&state: &u32| population.machine(machine).unwrap().state_name(state).unwrap();
    population.states(machine).unwrap().iter().map(name).collect()
}
