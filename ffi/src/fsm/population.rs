//! Agents that Keel owns.

use std::ffi::c_char;

use keel_core::fsm::Population;
use keel_core::fsm::limits::MOST_MACHINES;
use keel_core::table::{Selection, Shared};

use super::agents::{KeelStateChange, write_changes};
use super::machine::{KeelMachine, MACHINES};
use crate::abi::{
    Buffer, KeelStatus, Out, OutStruct, Outcome, Registry, chosen_rows, flag, growable, guard, slice, text,
};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};
use crate::table::{KeelTable, table_handle};

/// Agents that each run the same machines side by side, with their states, timers, history and signals.
/// A `machine_index` is a machine's position, from 0, in the list that the population was made with.
pub type KeelPopulation = u64;

pub(crate) static POPULATIONS: Registry<Shared<Population>> = Registry::new(0x21, "population");

/// The size of a population.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelPopulationInfo {
    /// `sizeof(KeelPopulationInfo)`.
    pub struct_size: u32,
    /// How many agents there are.
    pub agent_count: u32,
    /// How many machines each runs.
    pub machine_count: u32,
}
growable!(KeelPopulationInfo);

/// Makes a population with no agents, which the caller destroys unless a world adopts it. It keeps the machines
/// alive. `KEEL_ERROR_ALREADY_EXISTS` if a machine is listed twice, and `KEEL_ERROR_INVALID_ARGUMENT` if one has a
/// `when`, which only rules can compute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_create(
    machines: *const KeelMachine,
    machine_count: usize,
    population: *mut KeelPopulation,
) -> KeelStatus {
    guard(|| {
        let (handles, population) = (slice(machines, machine_count, "machines")?, Out::new(population, "population")?);
        let machines = handles.iter().take(MOST_MACHINES + 1).map(|&machine| Ok(MACHINES.get(machine)?.clone()));
        let machines = machines.collect::<Outcome<Vec<_>>>()?;
        population.set(POPULATIONS.insert(Shared::new(Population::new(machines)?))?)
    })
}

/// Destroys a population and its table. `KEEL_ERROR_WRONG_STATE` if a world has adopted it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_population_destroy(population: KeelPopulation) -> KeelStatus {
    POPULATIONS.destroy(population)
}

/// The numbers of agents and machines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_get_info(
    population: KeelPopulation,
    info: *mut KeelPopulationInfo,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let population = population.read();
        let (agent_count, machine_count) = (population.agents().len() as u32, population.machines().len() as u32);
        OutStruct::new(info, "info")?.set(KeelPopulationInfo { agent_count, machine_count, ..Default::default() })
    })
}

/// A new handle, which the caller destroys, to a machine as the population runs it now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_create_from_population(
    population: KeelPopulation,
    machine_index: u32,
    machine: *mut KeelMachine,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let (out, machine) =
            (Out::new(machine, "machine")?, population.read().machine(machine_index as usize)?.clone());
        out.set(MACHINES.insert(machine)?)
    })
}

/// The table whose rows are the agents; it ends with the population. Each signal is a column of its name, to write
/// with the table calls, and each machine's current state is the built-in column `NAME.state`. The game may add its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_get_table(population: KeelPopulation, table: *mut KeelTable) -> KeelStatus {
    POPULATIONS.with(population, |population| Out::new(table, "table")?.set(table_handle(population, 0)?))
}

/// Adds `count` agents in the default states, with all columns zero. Their ids are `first_agent`, which may be null,
/// and those that follow it. Ids are never reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_spawn(
    population: KeelPopulation,
    count: usize,
    first_agent: *mut u32,
) -> KeelStatus {
    POPULATIONS.with(population, |population| Out::optional(first_agent).set(population.write()?.spawn(count)?.start))
}

/// Removes some agents, or `KEEL_ALL_ROWS`; none if one is refused. The last row of the table takes the place of each.
/// Links to them become none, or take their own rows along.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_despawn(
    population: KeelPopulation,
    agents: *const u32,
    agent_count: usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        Ok(population.remove_rows(Selection::of(chosen_rows(agents, agent_count, "agents")?))?)
    })
}

/// The population's id for an event of any of its machines. It holds until a reload.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_find_event(
    population: KeelPopulation,
    name: *const c_char,
    name_length: usize,
    event: *mut u32,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        Out::new(event, "event")?.set(population.read().find_event(text(name, name_length, "name")?)?)
    })
}

/// Sends an event to some agents, or to `KEEL_ALL_ROWS`, for the next step of each machine that knows it.
/// `KEEL_ERROR_LIMIT_EXCEEDED` if a machine has `runToCompletion` and an agent's queue is full.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_send_event(
    population: KeelPopulation,
    event: u32,
    agents: *const u32,
    agent_count: usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        Ok(population.write()?.send_event(event, chosen_rows(agents, agent_count, "agents")?)?)
    })
}

/// Moves some agents, or `KEEL_ALL_ROWS`, as a transition with `reenter` would. It is not listed among the changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_set_state(
    population: KeelPopulation,
    machine_index: u32,
    state: u32,
    agents: *const u32,
    agent_count: usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        Ok(population.write()?.set_state(machine_index as usize, state, chosen_rows(agents, agent_count, "agents")?)?)
    })
}

/// Allows or forbids a state as a target, in the masks of some agents. `KEEL_ALL_ROWS` sets the mask that all share,
/// those spawned later too. A target is viable if both masks allow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_set_viable(
    population: KeelPopulation,
    machine_index: u32,
    state: u32,
    agents: *const u32,
    agent_count: usize,
    viable: u32,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        Ok(population.write()?.set_viable(
            machine_index as usize,
            state,
            chosen_rows(agents, agent_count, "agents")?,
            flag(viable),
        )?)
    })
}

/// Adds `elapsed` units to the timers (1 counts steps), and steps every machine of every agent once. Pending events
/// then lapse. A large crowd is shared among Keel's threads. `KEEL_ERROR_LIMIT_EXCEEDED` if a machine has
/// `runToCompletion` and an agent would not come to rest; nothing is stepped then.
#[unsafe(no_mangle)]
pub extern "C" fn keel_population_step(population: KeelPopulation, elapsed: u32) -> KeelStatus {
    POPULATIONS.with(population, |population| Ok(population.write()?.step(elapsed)?))
}

/// One machine's transitions in the last step, in the order that the table's rows had. After a reload they are the
/// agents that it moved, and after a load or a rollback there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_list_changes(
    population: KeelPopulation,
    machine_index: u32,
    changes: *mut KeelStateChange,
    capacity: usize,
    stride: usize,
    needed: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let population = population.read();
        let listed = population.changes(machine_index as usize)?;
        write_changes((changes, capacity, stride, needed), listed.len(), listed)
    })
}

/// The current states of some agents, or of `KEEL_ALL_ROWS` in the order of the table's rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_get_states(
    population: KeelPopulation,
    machine_index: u32,
    agents: *const u32,
    agent_count: usize,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let (population, buffer) = (population.read(), Buffer::new(buffer, capacity, needed)?);
        let states = population.states(machine_index as usize)?;
        let Some(agents) = chosen_rows(agents, agent_count, "agents")? else { return buffer.set(states) };
        population.check_agents(agents)?;
        buffer.set_from(agents.iter().map(|&agent| population.state_of(machine_index as usize, agent).unwrap_or(0)))
    })
}

/// The agents for which a state is active, as their current state or an ancestor of it, in the order of the table's rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_list_agents_in(
    population: KeelPopulation,
    machine_index: u32,
    state: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let (population, buffer) = (population.read(), Buffer::new(buffer, capacity, needed)?);
        let agents = population.agents_in(machine_index as usize, state)?;
        buffer.claim(agents.clone().count())?.write(0, agents);
        Ok(())
    })
}

/// Bakes each machine again from another knowledge. Agents keep their states, timers, history, events and masks by
/// name. Those whose state is gone go to the default: each such state is a warning in `diagnostics` (or zero), each such
/// agent is among the changes, and `moved` (or null) counts them. Ids of states and events may change; those of agents
/// and columns do not. `KEEL_ERROR_NOT_FOUND` if a machine is gone, and `KEEL_ERROR_BAD_DATA` if one has errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_population_reload(
    population: KeelPopulation,
    knowledge: KeelKnowledge,
    diagnostics: KeelDiagnostics,
    moved: *mut usize,
) -> KeelStatus {
    POPULATIONS.with(population, |population| {
        let knowledge = KNOWLEDGE.get(knowledge)?;
        Out::optional(moved)
            .set(collect_diagnostics(diagnostics, |found| Ok(population.write()?.reload(&knowledge, found)?))?)
    })
}
