use std::cell::Cell;
use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::{Diagnostics, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::table::{Selection, Shared, TableRef};

use super::changes::KeelStateChanges;
use super::machine::{KeelMachine, state_id, state_name};
use crate::bridge::{Answer, Any, ints, living, narrow, required, text};
use crate::knowledge::{KeelKnowledge, log_diagnostics};
use crate::table::KeelTable;

/// A crowd of agents that run the same state machines, all stepped by one call.
///
/// Write their signals to `table`, call `step`, and read `get_changes`. Where a call takes `agents`, null stands for
/// all. Where it takes `machine`, that is an index into the machines that the population was created with.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelPopulation {
    /// The agents as rows, with a column for each signal. Add your own columns to it.
    #[var(no_set)]
    pub table: Option<Gd<KeelTable>>,
    population: Shared<Population>,
    /// The last object that was returned. It is reused once no script holds it, since making an object is slow.
    changes: Cell<Option<Gd<KeelStateChanges>>>,
}

impl KeelPopulation {
    pub fn share(population: Shared<Population>) -> Gd<Self> {
        let table = Some(KeelTable::wrap(TableRef::of(&population, 0)));
        Gd::from_object(Self { table, population, changes: Cell::new(None) })
    }

    pub fn part(&self) -> Result<&Shared<Population>> {
        living(&self.population, "population")
    }

    fn machine(&self, index: i64) -> Result<(usize, Arc<Machine>)> {
        let index = narrow(index, "a machine's index")?;
        Ok((index, Arc::clone(self.part()?.read().machine(index)?)))
    }
}

#[godot_api]
impl KeelPopulation {
    /// A population with no agents yet, of one [KeelMachine] or an array of them that run side by side.
    #[func]
    fn create(machines: Any) -> Answer<Gd<Self>> {
        let machine = |one: &Any| match one.0.try_to::<Gd<KeelMachine>>() {
            Ok(machine) => Ok(Arc::clone(&machine.bind().machine)),
            Err(_) => Err(one.mismatch("a machine", "a KeelMachine")),
        };
        let machines =
            machines.items().unwrap_or_else(|| vec![machines]).iter().map(machine).collect::<Result<Vec<_>>>()?;
        Ok(Self::share(Shared::new(Population::new(machines)?)))
    }

    /// One of the machines, as it is since the last `reload`.
    #[func]
    fn get_machine(&self, #[opt(default = 0)] machine: i64) -> Answer<Gd<KeelMachine>> {
        Ok(Gd::from_object(KeelMachine { machine: self.machine(machine)?.1 }))
    }

    /// Adds agents in the default states, and returns their ids, which are never used again.
    #[func]
    fn spawn(&self, #[opt(default = 1)] count: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.part()?.write()?.spawn(narrow(count, "a count of agents")?)?))
    }

    /// Removes one agent or several: all of them or none.
    #[func]
    fn despawn(&self, agents: Any) -> Answer {
        Ok(self.part()?.remove_rows(Selection::of(Some(&agents.ids("the agents")?)))?)
    }

    /// The agents' ids, in the order of the table's rows.
    #[func]
    fn get_agents(&self) -> Answer<PackedInt64Array> {
        Ok(ints(self.part()?.read().agents().iter().copied()))
    }

    /// Steps every machine of every agent once, after adding `elapsed` to their timers.
    #[func]
    fn step(&self, #[opt(default = 1)] elapsed: i64) -> Answer {
        Ok(self.part()?.write()?.step(narrow(elapsed, "the elapsed units")?)?)
    }

    /// The transitions of the last step.
    #[func]
    fn get_changes(&self, #[opt(default = 0)] machine: i64) -> Answer<Gd<KeelStateChanges>> {
        let unused = self.changes.take().filter(|changes| changes.get_reference_count() == 1);
        let mut changes = unused.unwrap_or_else(KeelStateChanges::none);
        changes.bind_mut().refill(&self.part()?.read(), narrow(machine, "a machine's index")?)?;
        self.changes.set(Some(changes.clone()));
        Ok(changes)
    }

    /// Sends an event, which counts in the next step only. With `runToCompletion`, events count in the order sent.
    #[func]
    fn send_event(&self, event: StringName, #[opt(default = Any::default())] agents: Any) -> Answer {
        let agents = agents.ids_or_all("the agents")?;
        let mut population = self.part()?.write()?;
        let event = population.find_event(&event.to_string())?;
        Ok(population.send_event(event, agents.as_deref())?)
    }

    /// Allows or forbids a state as a target: for some agents, or else in a mask that all share. Both must allow it.
    #[func]
    fn set_viable(
        &self,
        state: Any,
        viable: bool,
        #[opt(default = Any::default())] agents: Any,
        #[opt(default = 0)] machine: i64,
    ) -> Answer {
        let ((index, machine), agents) = (self.machine(machine)?, agents.ids_or_all("the agents")?);
        Ok(self.part()?.write()?.set_viable(index, state_id(&machine, &state)?, agents.as_deref(), viable)?)
    }

    /// Moves agents to a state. It is not listed among the changes.
    #[func]
    fn set_state(
        &self,
        state: Any,
        #[opt(default = Any::default())] agents: Any,
        #[opt(default = 0)] machine: i64,
    ) -> Answer {
        let ((index, machine), agents) = (self.machine(machine)?, agents.ids_or_all("the agents")?);
        Ok(self.part()?.write()?.set_state(index, state_id(&machine, &state)?, agents.as_deref())?)
    }

    /// The id of an agent's current state.
    #[func]
    fn get_state(&self, agent: i64, #[opt(default = 0)] machine: i64) -> Answer<i64> {
        Ok(self.part()?.read().state_of(narrow(machine, "a machine's index")?, narrow(agent, "an agent")?)?.into())
    }

    /// The name of an agent's current state.
    #[func]
    fn get_state_name(&self, agent: i64, #[opt(default = 0)] machine: i64) -> Answer<StringName> {
        Ok(state_name(&self.machine(machine)?.1, self.get_state(agent, machine)? as u32)?)
    }

    /// Whether a state is an agent's current one, or an ancestor of it.
    #[func]
    fn is_in_state(&self, agent: i64, state: Any, #[opt(default = 0)] machine: i64) -> Answer<bool> {
        let (current, (_, machine)) = (self.get_state(agent, machine)?, self.machine(machine)?);
        Ok(machine.is_active(current as u32, state_id(&machine, &state)?)?)
    }

    /// Every agent's current state, in the order of `get_agents`.
    #[func]
    fn get_states(&self, #[opt(default = 0)] machine: i64) -> Answer<PackedInt64Array> {
        Ok(ints(self.part()?.read().states(narrow(machine, "a machine's index")?)?.iter().copied()))
    }

    /// The agents for which `is_in_state` holds, in the order of `get_agents`.
    #[func]
    fn get_agents_in(&self, state: Any, #[opt(default = 0)] machine: i64) -> Answer<PackedInt64Array> {
        let (index, machine) = self.machine(machine)?;
        Ok(ints(self.part()?.read().agents_in(index, state_id(&machine, &state)?)?))
    }

    /// What an agent's next step would do and why, as text. Nothing changes.
    #[func]
    fn explain(
        &self,
        agent: i64,
        #[opt(default = 1)] elapsed: i64,
        #[opt(default = 0)] machine: i64,
    ) -> Answer<GString> {
        let (agent, elapsed) = (narrow(agent, "an agent")?, narrow(elapsed, "the elapsed units")?);
        Ok(text(self.part()?.read().explain(narrow(machine, "a machine's index")?, agent, elapsed)?.to_string()))
    }

    /// Bakes each machine again from another knowledge. Agents keep their states by name; those whose state is
    /// gone go to the default, and their number is returned.
    #[func]
    fn reload(&self, knowledge: Option<Gd<KeelKnowledge>>) -> Answer<i64> {
        let (knowledge, mut diagnostics) = (required(knowledge)?.bind().shared(), Diagnostics::default());
        let moved = self.part()?.write()?.reload(&knowledge, &mut diagnostics);
        log_diagnostics(&diagnostics);
        Ok(moved? as i64)
    }
}
